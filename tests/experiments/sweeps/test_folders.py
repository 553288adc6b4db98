import errno
import os
import shutil
from functools import partial

import duckdb
import pandas as pd
import pytest

import gluerl
from gluerl.experiments import load, sweep
from gluerl.experiments.sweeps import ResultsError, ResultsWarning, schema
from support.sweeping import Dice, Steady, dice_total, logged


@pytest.fixture
def out(tmp_path):
    return tmp_path / "résultats"


@pytest.fixture
def study(out, tmp_path):
    return partial(sweep, Steady, partial(Dice, log=str(tmp_path / "log")), episodes=3, workers=1, out=out)


def contents(folder):
    return {path: path.read_bytes() for path in folder.iterdir()}


def test_only_what_is_missing_is_run_and_nothing_is_overwritten(study, out, tmp_path):
    study(agent_grid={"action": [1]}, seeds=2)
    before = contents(out)
    grown = study(agent_grid={"action": [2, 1]}, seeds=3)
    assert len(study(agent_grid={"action": [2.0]}, seeds=[1])) == 1
    assert len(logged(tmp_path / "log")) == 6
    assert before.items() < contents(out).items()
    assert load(out).runs == grown.runs
    assert grown.runs["total_reward"].to_pylist() == [dice_total(k, action) for action in (1, 2) for k in range(3)]


def test_pandas_and_duckdb_read_a_folder_whose_types_have_grown(study, out):
    for values in ([1], [0.5], ["=1+1"]):
        study(agent_grid={"extra": values})
    expected = ["0.5", "1", "=1+1"]
    assert load(out).runs["extra"].to_pylist() == expected
    assert sorted(pd.read_parquet(out)["extra"]) == expected
    rows = duckdb.execute("select extra, len(episode_returns) from read_parquet(?) order by 1", [f"{out}/*.parquet"])
    assert rows.fetchall() == [(value, 3) for value in expected]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"episodes": 4}, "episodes was 3 and is now 4"),
        ({"measure": lambda agent: 0}, "measure was"),
        ({"agent_grid": {"extra": {"small": 2}}}, "extra=small"),
    ],
)
def test_another_study_is_refused(study, out, change, message):
    study(agent_grid={"extra": {"small": 1}})
    before = contents(out)
    with pytest.raises(ResultsError, match=message):
        study(**change)
    assert contents(out) == before


def test_files_of_two_studies_are_not_loaded_as_one(study, out, tmp_path):
    study()
    study(out=tmp_path / "other", episodes=4)
    shutil.copytree(tmp_path / "other", out, dirs_exist_ok=True)
    with pytest.raises(ResultsError, match="another study"):
        load(out)


def test_a_run_that_was_done_twice_counts_once(study, out, tmp_path):
    study(seeds=2)
    study(out=tmp_path / "other", seeds=3)
    shutil.copytree(tmp_path / "other", out, dirs_exist_ok=True)
    assert load(out).runs["seed"].to_pylist() == [0, 1, 2]


@pytest.mark.parametrize("first", [0, 1])
def test_shards_make_up_the_whole(study, out, tmp_path, first):
    assert sorted(len(study(seeds=10, shard=f"{i}/3")) for i in range(first, first + 3)) == [3, 3, 4]
    assert len(logged(tmp_path / "log")) == 10
    assert load(out).runs == study(seeds=10, out=None).runs


@pytest.mark.parametrize("damage", [lambda b: b"", lambda b: b[:-9], lambda b: b[:99] + bytes([b[99] ^ 1]) + b[100:]])
def test_a_damaged_file_is_named_and_loses_nothing_else(study, out, damage):
    study(seeds=2)
    [file] = out.iterdir()
    whole = study(seeds=5).runs
    file.write_bytes(damage(file.read_bytes()))
    with pytest.warns(ResultsWarning, match=file.name):
        rest = load(out)
    assert (rest.runs["seed"].to_pylist(), rest.damaged) == ([2, 3, 4], (file,))
    with pytest.warns(ResultsWarning, match=file.name):
        study(seeds=5)
    assert load(out).runs == whole
    assert len(pd.read_parquet(out)) == 5


def test_a_full_disk_loses_nothing_else(study, out, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    study(seeds=2)
    before = contents(out)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(ResultsError, match=r"runs-.*parquet: No space left"):
        study(seeds=4)
    assert contents(out) == before


def test_folders_that_cannot_be_used(study, out, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    with pytest.raises(gluerl.StorageError, match="a file stands where a folder is needed"):
        study(out=tmp_path / "file")
    with pytest.raises(ResultsError, match="holds no results"):
        load(tmp_path)
    with pytest.raises(ResultsError, match="Cannot read"):
        load(out)
    with monkeypatch.context() as future:
        future.setattr(schema, "FORMAT", 2)
        study()
    with pytest.raises(ResultsError, match="has format 2"):
        load(out)


def test_other_readers_pass_over_a_draft_that_a_kill_left(study, out, tmp_path, monkeypatch):
    study(seeds=2)
    killed = tmp_path / "killed"
    monkeypatch.setattr(os, "fsync", lambda descriptor: shutil.copytree(out, killed))
    study(seeds=3)
    [draft] = [path for path in killed.rglob("*") if path.is_file() and not (out / path.relative_to(killed)).exists()]
    draft.write_bytes(b"PAR1")
    assert len(load(killed)) == len(pd.read_parquet(killed)) == 2
    for pattern in (f"{killed}/*.parquet", f"{killed}/**/*.parquet"):
        assert duckdb.execute("select count(*) from read_parquet(?)", [pattern]).fetchall() == [(2,)]


def test_each_load_points_to_the_other(study, out, tmp_path):
    study()
    gluerl.save(Steady(), tmp_path / "agent")
    with pytest.raises(gluerl.StorageError, match=r"use gluerl\.experiments\.load"):
        gluerl.load(out)
    with pytest.raises(ResultsError, match=r"use gluerl\.load"):
        load(tmp_path / "agent")
