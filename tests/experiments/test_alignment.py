"""Curves, scores and comparisons of sweep results, against hand calculations."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from gluerl import ParameterError, run
from gluerl.agents import TDLambda
from gluerl.environments import RandomWalk
from gluerl.experiments import (
    aligned,
    best_setting,
    confidence_interval,
    paired_difference,
    rms,
    scores,
    state_values,
    summary_table,
    sweep,
)
from support.written_results import one_run, written

NAN = np.nan


def test_each_step_has_the_value_of_its_episode(tmp_path):
    results = written(tmp_path, [one_run([10, 20], [2, 4]), one_run([1, 2, 3], [3, 2, 1], seed=1)], steps=6)
    assert_array_equal(aligned(results), [[10, 10, 20, 20, 20, 20], [1, 1, 1, 2, 2, 3]])
    halves = aligned(results, points=2)
    assert_allclose(halves, [[40 / 3, 20], [1, 7 / 3]])
    assert (halves.x.tolist(), halves.unit, halves.width) == ([2, 5], "step", 3)
    assert_array_equal(aligned(results, by="episode"), [[10, 20], [1, 2]])
    assert_allclose(scores(results), [100 / 6, 10 / 6])
    assert_allclose(scores(results, first=3), [40 / 3, 1])
    assert_allclose(scores(results, last=2), [20, 2.5])
    assert_allclose(scores(results, "reward_per_step"), [30 / 6, 6 / 6])
    assert_allclose(scores(results, "episode_lengths", by="episode"), [3, 2])
    assert_array_equal(scores(results, "total_reward"), [30, 6])


def test_stretches_agree_with_a_value_for_every_step(tmp_path):
    rng = np.random.default_rng(0)
    lengths, returns = rng.integers(1, 40, 200), rng.normal(size=200)
    results = written(tmp_path, [one_run(returns, lengths.tolist())], steps=int(lengths.sum()))
    curve, steps = aligned(results, points=37), np.repeat(returns, lengths)
    assert_allclose(curve.values[0], [steps[i : i + curve.width].mean() for i in range(0, len(steps), curve.width)])


def test_the_episode_that_the_budget_cuts_neither_flatters_a_run_nor_hides_a_stuck_one(tmp_path):
    runs = [one_run([-4, -1], [4, 1], cut=True), one_run([-1, -4], [1, 4], cut=True, seed=1)]
    results = written(tmp_path, [*runs, one_run([-5], [5], cut=True, seed=2)], steps=5)
    assert_array_equal(aligned(results), [[-4] * 5, [-1, -4, -4, -4, -4], [-5] * 5])
    assert_array_equal(scores(results, by="episode"), [-4, -1, -5])


def test_a_continuing_task_goes_by_its_windows(tmp_path):
    run = one_run([9], [5], cut=True, episodic=False, window_lengths=[2, 2, 1], window_rewards=[2.0, 4.0, 3.0])
    results = written(tmp_path, [run], steps=5)
    assert_array_equal(aligned(results), [[1, 2, 3]])
    assert_array_equal(aligned(results, points=2), [[1.5, 3]])
    assert scores(results).values == pytest.approx([9 / 5])


def test_measurements_keep_their_counts_or_hold_until_the_next(tmp_path):
    runs = [
        one_run([0, 0], seed=seed, loss=loss, measurement_episodes=[0, 1, 2], measurement_steps=steps)
        for seed, (loss, steps) in enumerate([([9, 5, 3], [0, 1, 4]), ([9, 7, 1], [0, 2, 3])])
    ]
    results = written(tmp_path, runs, ["loss"], episodes=2, every_episodes=[0, 1, 2])
    assert_array_equal(aligned(results, "loss"), [[9, 5, 3], [9, 7, 1]])
    assert_array_equal(aligned(results, "loss", by="step"), [[9, 5, 5, 5], [9, 9, 7, 1]])
    assert_array_equal(scores(results, "loss", first=1), [5, 7])
    assert_array_equal(scores(results, "loss"), [4, 4])


def test_stopped_runs_end_the_mean_and_are_counted(tmp_path):
    runs = [one_run([1, 2, 3]), one_run([3, 4, 0], seed=1, status="diverged"), one_run([5, 0], seed=2, status="failed")]
    results = written(tmp_path, runs, episodes=3)
    assert_array_equal(confidence_interval(aligned(results)).mean, [3, NAN, NAN])
    assert_array_equal(confidence_interval(aligned(results), stopped="omit").mean, [1, 2, 3])
    (row,) = summary_table(results).to_pylist()
    assert (np.isnan(row["mean"]), row["runs"], row["diverged"], row["failed"]) == (True, 3, 1, 1)
    assert summary_table(results, stopped=-1)["mean"].to_pylist() == [0]


def test_pairs_go_by_seed(tmp_path):
    runs = [one_run([100 * seed + gain], agent=f"+{gain}", seed=seed) for gain in (0, 2) for seed in range(4)]
    results = written(tmp_path, runs, episodes=1)
    a, b = results.where(agent="+2"), results.where(agent="+0")
    found = paired_difference(a, b.take([3, 0, 2, 1]))
    assert (found.low, found.mean, found.high, found.runs) == (2, 2, 2, 4)
    with pytest.raises(ParameterError, match="seed 3"):
        paired_difference(a, b.take([0, 1, 2]))


def test_a_pair_stops_if_either_side_does():
    assert np.isnan(paired_difference([1, 2], [0, NAN]).mean)
    found = paired_difference([1, 2], [0, NAN], stopped=-3)
    assert (found.mean, found.diverged) == (3, 1)


def test_the_best_of_many_equal_settings_is_not_flattered(tmp_path):
    rng, groups = np.random.default_rng(0), 100
    runs = [
        one_run([rng.normal()], agent=str(group), parameters={"k": k}, seed=seed)
        for group in range(groups)
        for k in range(10)
        for seed in range(8)
    ]
    results = written(tmp_path, runs, episodes=1)
    found = [best_setting(results.where(agent=str(group)), hold_out=True) for group in range(groups)]
    noise = 4 * 0.5 / groups**0.5
    assert np.mean([each.estimate.mean for each in found]) == pytest.approx(0, abs=noise)
    # The expected highest of ten standard normals is 1.539, and a mean of four has half their spread.
    assert np.mean([each.selection.mean for each in found]) == pytest.approx(1.539 / 2, abs=noise)


@pytest.fixture
def three_settings(tmp_path):
    runs = [
        one_run([k], parameters={"k": k}, seed=seed, status="diverged" if (k, seed) == (3, 0) else "ok")
        for k in (1, 2, 3)
        for seed in range(4)
    ]
    return written(tmp_path, runs, episodes=1)


def test_a_setting_with_a_stopped_run_cannot_win(three_settings):
    found = best_setting(three_settings, hold_out=True)
    assert (found.setting["k"], found.excluded, found.results.runs["seed"].to_pylist()) == (2, 1, [2, 3])
    assert best_setting(three_settings, best="lowest", hold_out=True).setting["k"] == 1


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda results: confidence_interval(scores(results)), "3 settings, which cannot be pooled"),
        (lambda results: confidence_interval(results), r"scores\(results\)"),
        (lambda results: scores(results, "episode_return"), "Did you mean 'episode_returns'"),
        (lambda results: scores(results, first=2), "lasted 1 episode"),
        (lambda results: scores(results, first=1, last=1), "not both"),
        (lambda results: scores(results.where(status="failed")), "no runs"),
        (lambda results: aligned(results, "total_reward"), "no curve"),
        (lambda results: best_setting(results, "episode_lengths"), "lowest or the highest"),
        (lambda results: best_setting(results, seeds=[3, 4]), "Seed 3 took part"),
    ],
)
def test_bad_requests_are_refused(three_settings, call, words):
    with pytest.raises(ParameterError, match=words):
        call(three_settings)


def walk_error(agent, walk):
    return rms(state_values(agent) - walk.true_values())


def test_the_best_setting_of_a_sweep_is_run_again_on_fresh_seeds():
    study = {"episodes": 5, "compile": False}
    results = sweep(TDLambda, RandomWalk, agent_grid={"alpha": [0.0, 0.1]}, seeds=3, measure=walk_error, **study)
    found = best_setting(results, "walk_error", best="lowest", seeds=2)
    errors = []
    for seed in (3, 4):
        run(agent := TDLambda(alpha=0.1), walk := RandomWalk(), seed=seed, **study)
        errors.append(walk_error(agent, walk))
    assert (found.setting["alpha"], found.estimate.runs, found.selection.runs) == (0.1, 2, 3)
    assert found.estimate.mean == pytest.approx(np.mean(errors))
    with pytest.raises(ParameterError, match="taken once a run"):
        aligned(results, "walk_error")
