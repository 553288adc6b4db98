from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
from pyarrow import parquet

from gluerl import Box, Discrete, GlueError, StorageError, TaskSpec, Transitions, run
from gluerl.agents import RandomAgent
from gluerl.environments import RandomWalk, ShipSteering
from gluerl.transitions import checked_transitions

HEADER = "observation,action,reward,next_observation,terminal\n"
CLEAN = HEADER + "0,1,-1.5,1,false\n1,0,1250.25,2,true\n"
EXPECTED = [[0, 1], [1, 0], [-1.5, 1250.25], [1, 2], [False, True], [False, False]]
SAMPLE = Transitions(*map(np.array, EXPECTED))


def lists(transitions):
    return [column.tolist() for column in vars(transitions).values()]


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "steps.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return Transitions.read(tmp_path / "steps.csv", **options)

    return read


@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz", "a.parquet"])
@pytest.mark.parametrize("environment", [RandomWalk(5), ShipSteering()])
def test_a_file_keeps_every_bit(tmp_path, name, environment):
    steps = run(RandomAgent(), environment, steps=300, transitions=True, compile=False).transitions
    steps.write(tmp_path / name)
    again = Transitions.read(tmp_path / name)
    assert lists(again) == lists(steps)
    assert [column.dtype for column in vars(again).values()] == [column.dtype for column in vars(steps).values()]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t").replace(".", ","),
        CLEAN.replace(",", " , ").replace("true", "Yes"),
        CLEAN.replace("1250.25", '"1,250.25"').replace("-", "−"),
        CLEAN.replace(",", ";").replace(".", ",").replace("1250", "1.250"),
        "Reward, by step\n\n" + CLEAN.upper().replace("_", " "),
        CLEAN.replace("false\n", "0\n\n,,,,\n  \n").replace("true", "1,,"),
        CLEAN.replace("terminal", "terminated,note").replace("false", 'false,"a,\nb"'),
        CLEAN.replace("terminal", "terminal,note").replace("e\n", "e,café\n").encode("cp1252"),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, text):
    assert lists(read(text)) == EXPECTED


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        (HEADER, "no transitions"),
        ("a,b\n1,2\n", "no header"),
        (CLEAN.encode("utf-16"), "encoding='utf-16'"),
        (CLEAN.replace("reward", "rewrd"), "row 1.*no column 'reward'. Is it 'rewrd'"),
        (CLEAN.replace("terminal", "done"), "'done' may mean 'terminal'"),
        (CLEAN.replace("terminal", "Reward"), "both give the reward"),
        (CLEAN.replace("action", "action_2"), "without gaps"),
        ("Title\n\n" + CLEAN + "\n \n1,0,nan,2,true\n", "row 8, the column 'reward' holds 'nan'"),
        (CLEAN + "1,0,1e999,2,true\n", "row 4.*finite"),
        (CLEAN + "1,,0,2,true\n", "row 4, the column 'action' is empty"),
        (CLEAN + "1,0,0,2,maybe\n", "row 4.*true or false"),
        (CLEAN + "1,0,0,5,2,true\n", "row 4 has 6 cell"),
        (CLEAN + '1,0,"0,5",2,true\n', "row 4.*'0,5'"),
        (HEADER + '0,1,"1,250",1,0\n', "row 2.*decimal=','"),
        (HEADER.replace(",", ";") + "0;1;1.250;1;0\n", r"row 2.*decimal='\.'"),
        (HEADER.strip() + ',note\n0,1,0,1,0,"5 inch\n1,0,0,2,1,x\n', "row 2.*quote"),
    ],
)
def test_a_doubtful_file_is_refused_with_its_cause(read, text, message):
    with pytest.raises(StorageError, match=message):
        read(text)


def test_the_options_settle_a_doubt(read):
    assert read(HEADER + '0,1,"1,250",1,0\n', decimal=",").reward.tolist() == [1.25]
    assert lists(read(CLEAN.encode("utf-16"), encoding="utf-16")) == EXPECTED


def test_a_column_with_a_fraction_is_a_box(read):
    steps = read(HEADER + "0,1,0,0.5,0\n")
    assert (steps.observation.tolist(), steps.next_observation.tolist()) == ([[0.0]], [[0.5]])


def test_parquet_from_elsewhere(tmp_path):
    path = tmp_path / "a.parquet"
    columns = {"Observation": [[1, 2]], "action": [1], "reward": [2], "next observation": [[3.5, 4]], "terminal": [1]}
    parquet.write_table(pa.table(columns), path)
    assert lists(Transitions.read(path)) == [[[1, 2]], [1], [2], [[3.5, 4]], [True], [False]]
    parquet.write_table(pa.table(columns | {"reward": [np.inf]}), path)
    with pytest.raises(StorageError, match="row 1, the column 'reward'"):
        Transitions.read(path)
    path.write_text(CLEAN)
    for bad in path, tmp_path / "missing.csv", tmp_path:
        with pytest.raises(StorageError, match="Cannot read"):
            Transitions.read(bad)


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        (SAMPLE[:0], "no transitions"),
        (replace(SAMPLE, reward=[0, np.nan]), "Transition 1 .* finite"),
        (replace(SAMPLE, action=[0, 2]), "action 2, .* 0 to 1"),
        (replace(SAMPLE, action=[0.5, 1]), "action 0.5"),
        (replace(SAMPLE, observation=[[0, 0], [1, 1]]), "2 number"),
        (replace(SAMPLE, terminal=[0]), "equally long"),
        (None, "Expected Transitions"),
    ],
)
def test_bad_data_is_refused(steps, message):
    with pytest.raises(GlueError, match=message):
        checked_transitions(steps, TaskSpec(Discrete(3), Discrete(2)))


def test_the_least_task_and_actions_outside_a_box():
    assert checked_transitions(SAMPLE)[1] == TaskSpec(Discrete(3), Discrete(2))
    with pytest.raises(GlueError, match=r"action \[1\]"):
        checked_transitions(SAMPLE, TaskSpec(Discrete(3), Box(0, 0.5)))


def test_episodes_start_after_an_ending_or_a_jump():
    assert SAMPLE[np.array([0, 0, 1, 1])].episode_starts().tolist() == [True, True, False, True]
