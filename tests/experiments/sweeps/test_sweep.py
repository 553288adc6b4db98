import math
import os
import threading
from functools import partial

import numpy as np
import pytest

from gluerl import CompileError, GlueError, ParameterError, compiled, run
from gluerl.agents import Linear, TDLambda, TileCoding
from gluerl.environments import RandomWalk
from gluerl.experiments import sweep
from gluerl.experiments.sweeps import pools
from gluerl.experiments.sweeps.labels import label
from gluerl.experiments.sweeps.schema import CURVES
from support.sweeping import Dice, Steady, dice_total, logged

serial = partial(sweep, episodes=3, workers=1)


def weights(agent):
    return agent.weights


@pytest.mark.parametrize("workers", [1, 2])
def test_each_compiled_run_equals_run(workers):
    grid = {"alpha": [0.1, 0.3], "lambda_": np.array([0.0, 0.5])}
    options = {"episodes": 6, "window": 50, "every_episodes": [0, 4]}
    results = sweep(TDLambda, RandomWalk, agent_grid=grid, seeds=[7, 2], measure=weights, workers=workers, **options)
    rows = results.runs.to_pylist()
    assert [(r["alpha"], r["lambda_"], r["seed"]) for r in rows] == [
        (alpha, lambda_, seed) for alpha in (0.1, 0.3) for lambda_ in (0, 0.5) for seed in (2, 7)
    ]
    curves = {name: list(results.curves(name)) for name in (*CURVES, "weights")}
    for n, row in enumerate(rows):
        agent = TDLambda(alpha=row["alpha"], lambda_=row["lambda_"])
        alone = run(agent, RandomWalk(), seed=row["seed"], callback=weights, **options)
        assert (row["status"], row["speed"], row["steps"]) == ("ok", "compiled", alone.steps)
        np.testing.assert_array_equal(curves["weights"][n], alone.measurements, strict=True)
        for name in CURVES:
            np.testing.assert_array_equal(curves[name][n], getattr(alone, name), strict=True)


def test_tiny_compiled_runs_move_on_to_processes(monkeypatch):
    monkeypatch.setattr(pools, "STARTUP", 0)
    measure = {"pid": lambda agent: os.getpid() + 0 * sum(range(100_000))}
    results = sweep(TDLambda, RandomWalk, seeds=400, episodes=1, measure=measure, workers=2)
    pids = {int(curve[0]) for curve in results.curves("pid")}
    assert os.getpid() in pids
    assert len(pids) > 1
    assert results.runs == sweep(TDLambda, RandomWalk, seeds=400, episodes=1, workers=1).runs


def test_a_local_plain_class_runs_in_other_processes(tmp_path):
    class Local(Steady):
        pass

    grids = {"agent_grid": {"action": [1, 2]}, "environment_grid": {"log": str(tmp_path / "log")}}
    results = sweep(Local, Dice, **grids, seeds=20, episodes=3, workers=2)
    assert results.runs["total_reward"].to_pylist() == [dice_total(k, action) for action in (1, 2) for k in range(20)]
    assert len(logged(tmp_path / "log")) == 40
    assert os.getpid() not in dict(logged(tmp_path / "log"))


def test_agents_with_their_own_grids_meet_the_same_randomness():
    agents = {"one": Steady, "many": (Steady, [{"action": 2}, {"action": 4, "extra": "x"}])}
    results = serial(agents, Dice, seeds=3)
    totals = [each.runs["total_reward"].to_numpy() for each in results.by_setting()]
    np.testing.assert_array_equal(totals, np.outer([2, 4, 1], totals[2]))
    assert results.settings["extra"].to_pylist() == [None, "x", None]
    assert len(results.where(agent="many", extra=None)) == 3


def test_failures_are_recorded_while_the_rest_go_on():
    results = serial(Steady, Dice, agent_grid=[{}, {"trouble": "raise"}, {"action": 99}], measure=lambda a: a.ends)
    assert results.counts == {"ok": 1, "diverged": 0, "failed": 2}
    [row] = results.where(trouble="raise").runs.to_pylist()
    assert row["error"].startswith("KeyError: 'lost' (sweeping.py, line ")
    assert (row["error_step"], math.isnan(row["total_reward"])) == (2, True)
    assert [curve.tolist() for curve in results.curves("measurement")] == [[], [], [3]]


def test_divergence_keeps_its_step_and_its_curve():
    results = sweep(TDLambda, RandomWalk, agent_grid={"alpha": 50}, episodes=50, workers=1)
    with pytest.raises(GlueError) as alone:
        run(TDLambda(alpha=50), RandomWalk(), episodes=50)
    [row] = results.runs.to_pylist()
    assert (row["status"], row["error"], row["error_step"]) == ("diverged", str(alone.value), alone.value.step)
    assert next(results.curves("episode_lengths")).tolist() == alone.value.result.episode_lengths.tolist()


def test_a_run_that_kills_its_process_takes_no_other_with_it():
    results = sweep(Steady, Dice, agent_grid={"trouble": ["a", "die", "z"]}, episodes=3, workers=2)
    assert results.runs["status"].to_pylist() == ["ok", "failed", "ok"]


def test_no_run_leaves_a_trace_on_a_value():
    results = serial(
        Steady, Dice, agent_grid={"extra": [[]]}, seeds=3, measure=lambda a: a.extra.append(0) or len(a.extra)
    )
    assert [curve.tolist() for curve in results.curves("measurement")] == [[1]] * 3


def test_a_measurement_may_look_at_the_environment_and_must_be_numbers():
    measure = {"scale": lambda agent, environment: environment.scale or None}
    results = serial(Steady, Dice, environment_grid={"scale": [0, 5]}, measure=measure)
    assert "must be a number" in results.runs["error"][0].as_py()
    assert [curve.tolist() for curve in results.curves("scale")] == [[], [5]]


def test_rerun_takes_fresh_seeds():
    again = serial(Steady, Dice, agent_grid={"action": [1, 2]}, seeds=4).where(action=2, seed=0).rerun(2)
    assert again.runs["total_reward"].to_pylist() == [dice_total(4, 2), dice_total(5, 2)]


def test_clashing_names_get_their_role():
    grids = {"agent_grid": {"size": 1, "seed": 5}, "environment_grid": {"size": 2}}
    results = serial(lambda size, seed: Steady(), lambda size: Dice(), **grids)
    assert results.parameters == ("agent_size", "agent_seed", "environment_size")


def decaying(rate):
    def schedule(t):
        return rate**t

    return schedule


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (1.0, "1"),
        (np.float64(0.25), "0.25"),
        (None, "None"),
        ("e\u0301", "é"),
        (TileCoding(4, tiles=[3, 4]), "TileCoding(tilings=4, tiles=[3, 4])"),
        (Linear(1, 0, 10), "Linear(start=1, end=0, duration=10)"),
        (weights, "weights"),
        (decaying(0.5), "schedule(rate=0.5)"),
        (partial(decaying, rate=2), "decaying(rate=2)"),
    ],
)
def test_labels(value, text):
    assert label(value) == text


def test_values_without_names_are_told_apart():
    values = [lambda t: 1, lambda t: 2, np.zeros(500), np.ones(500), 1, 1.0, "1"]
    assert len(serial(Steady, Dice, agent_grid={"extra": values}).settings) == 6


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"agent": Steady()}, "without brackets"),
        ({"agent": Dice}, "not an agent"),
        ({"agent": [Steady, Steady]}, "Two agents are called Steady"),
        ({"agent": []}, "agent is empty"),
        ({"agent_grid": {"acton": [1]}}, r"Steady\(acton=1\).*Did you mean 'action'"),
        ({"agent": TDLambda, "agent_grid": {"alpha": [0.1, "big"]}}, r"TDLambda\(alpha=big\): alpha must be"),
        ({"agent_grid": {"extra": [None, "None"]}}, "both called None"),
        ({"agent_grid": {}}, "agent_grid is empty"),
        ({"agent_grid": {"action": []}}, "agent_grid: action has no values"),
        ({"agent_grid": [1, 2]}, "agent_grid must"),
        ({"agent_grid": {"action": range(1000), "extra": range(1000)}}, "1,000,000 settings.*100,000"),
        ({"agent_grid": {"action": range(10**12)}}, "limit of 100,000"),
        ({"seeds": 10**12}, "10,000,000 runs"),
        ({"seeds": "3"}, "seeds must be a whole number"),
        ({"seeds": [-1]}, "Each of seeds"),
        ({"seeds": []}, "seeds is empty"),
        ({"episodes": None}, "steps or episodes"),
        ({"every_steps": 5}, "needs measure"),
        ({"measure": {"steps": len}}, "a column already"),
        ({"measure": 3}, "must be a function"),
        ({"shard": "4/3"}, "shard must be I/N"),
        ({"workers": 0}, "workers must be"),
        ({"seed": 3}, "Did you mean 'seeds'"),
    ],
)
def test_bad_input_is_refused_before_any_work(change, message, tmp_path):
    with pytest.raises(ParameterError, match=message):
        serial(**{"agent": Steady, "environment": Dice, "out": tmp_path / "out"} | change)
    assert not (tmp_path / "out").exists()


def test_what_cannot_travel_is_refused():
    lock = threading.Lock()
    with pytest.raises(ParameterError, match="one worker"):
        sweep(lambda: Steady(extra=lock), Dice, seeds=2, episodes=1, workers=2)


@compiled
class Uncompilable(Steady):
    def agent_init(self, task, rng):
        pass

    def agent_start(self, observation):
        return len(os.getcwd()) % 2


@pytest.mark.parametrize("workers", [1, 2])
def test_what_cannot_compile_is_raised_and_leaves_every_run_to_do(workers, tmp_path):
    study = partial(sweep, [Steady, Uncompilable], Dice, seeds=2, episodes=1, out=tmp_path)
    with pytest.raises(CompileError, match="compile=False"):
        study(workers=workers)
    assert not list(tmp_path.iterdir())
    assert study(workers=1, compile=False).counts == {"ok": 4, "diverged": 0, "failed": 0}


def test_a_compile_error_that_comes_late_is_not_recorded_either(tmp_path):
    def late(agent):
        raise CompileError("late")

    with pytest.raises(CompileError, match="late"):
        serial(Steady, Dice, measure=late, out=tmp_path)
    assert not list(tmp_path.iterdir())


def test_one_warning_counts_the_runs_that_stopped(caplog, tmp_path):
    def overflowing(agent):
        return math.exp(400 * agent.action)

    study = partial(serial, Steady, Dice, seeds=2, measure=overflowing, out=tmp_path)
    grid = [{}, {"action": 2}, {"trouble": "raise"}]
    for _ in range(2):
        caplog.clear()
        study(agent_grid=grid)
        [record] = caplog.records
        assert (record.name, record.levelname) == ("gluerl", "WARNING")
        diverged, failed = record.getMessage().splitlines()
        assert diverged.startswith("2 of 6 runs diverged, such as Steady on Dice with action=2, seed=0: OverflowError")
        assert failed.startswith("2 of 6 runs failed, such as Steady on Dice with trouble=raise, seed=0: KeyError")
    caplog.clear()
    study()
    assert not caplog.records


@pytest.mark.parametrize(
    ("values", "asked", "found"),
    [
        (np.arange(0.1, 0.35, 0.1), 0.3, [0.1 + 0.2]),
        (np.arange(-0.3, 0.35, 0.1), 0, [np.arange(-0.3, 0.35, 0.1)[3]]),
        ([0.3, 0.1 + 0.2], 0.3, [0.3]),
        ([0.1 + 0.2, "auto"], 0.3, ["0.30000000000000004"]),
        ([1e-20, 1e-19, 1], 1e-20, [1e-20]),
    ],
)
def test_where_matches_numbers_up_to_rounding(values, asked, found):
    assert serial(Steady, Dice, agent_grid={"extra": values}).where(extra=asked).runs["extra"].to_pylist() == found


def test_where_refuses_a_value_that_no_run_has():
    results = serial(Steady, Dice, agent_grid={"extra": [0.1, 0.2]}, seeds=[10**15])
    for wrong, message in [
        ({"extra": 0.1001}, "No run has extra=0.1001. Choose from: 0.1, 0.2."),
        ({"agent": "steady"}, "No run has agent='steady'. Choose from: 'Steady'."),
        ({"seed": 10**15 + 1}, "No run has seed"),
        ({"status": "faild"}, "No run has status"),
    ]:
        with pytest.raises(ParameterError, match=message):
            results.where(**wrong)
    assert len(results.where(status="failed")) == 0


def test_take_counts_rows_as_numpy_does():
    results = serial(Steady, Dice, seeds=3)
    for rows, seeds in ([-1, 0], [2, 0]), (1, [1]), ([True, False, True], [0, 2]), ([], []):
        assert results.take(rows).runs["seed"].to_pylist() == seeds
    for wrong in [3], [True], [0.5]:
        with pytest.raises(ParameterError, match="for these 3 runs"):
            results.take(wrong)


@pytest.mark.parametrize("compile", [False, True])
def test_any_exception_keeps_its_step_and_its_curves(compile):
    def fragile(agent):
        return 1 / (30 - agent.clock.steps)

    options = {"steps": 50, "max_episode_steps": 4, "every_steps": 10, "compile": compile}
    results = sweep(TDLambda, RandomWalk, measure=fragile, workers=1, **options)
    [row] = results.runs.to_pylist()
    assert (row["status"], row["error_step"], row["episodic"]) == ("failed", 30, True)
    assert next(results.curves("fragile")).tolist() == [1 / 20, 1 / 10]
    assert next(results.curves("episode_lengths")).tolist() == [4] * 7 + [2]
