"""Intervals against hand calculations, and their coverage by simulation. Run with -s to see the coverage."""

import math

import numpy as np
import pytest
from scipy import stats

from gluerl import ParameterError
from gluerl.experiments import confidence_interval, paired_difference, tolerance_interval

TRIALS = 2000
NOISE = 4 * math.sqrt(0.95 * 0.05 / TRIALS)
DISTRIBUTIONS = {"normal": stats.norm(), "uniform": stats.uniform(), "exponential": stats.expon()}


def trials(name, runs):
    """Each column is an experiment of its own."""
    return DISTRIBUTIONS[name].rvs((runs, TRIALS), random_state=np.random.default_rng(0))


def coverage(found, truth):
    return np.mean((found.low <= truth) & (truth <= found.high))


@pytest.mark.parametrize("runs", [3, 10, 30, 100])
@pytest.mark.parametrize("name", DISTRIBUTIONS)
def test_confidence_intervals_cover_the_mean(name, runs):
    sample, mean = trials(name, runs), DISTRIBUTIONS[name].mean()
    covered = coverage(confidence_interval(sample), mean)
    print(f"\nconfidence, {name}, {runs} runs: {covered:.1%}")
    if name == "normal" or (name == "uniform" and runs >= 10) or runs >= 100:
        assert covered == pytest.approx(0.95, abs=NOISE)
    else:  # No interval is exact for few runs of this shape. Ours must do as well as the textbook's.
        low, high = stats.ttest_1samp(sample, mean).confidence_interval()
        assert np.mean((low <= mean) & (mean <= high)) - NOISE < covered < 0.95 + NOISE


def test_another_level_covers_as_it_says():
    assert coverage(confidence_interval(trials("normal", 20), 0.5), 0) == pytest.approx(0.5, abs=2 / TRIALS**0.5)


@pytest.mark.parametrize("runs", [22, 30, 100])
@pytest.mark.parametrize("name", ["normal", "exponential"])
def test_tolerance_intervals_hold_their_proportion(name, runs):
    found, cdf = tolerance_interval(trials(name, runs)), DISTRIBUTIONS[name].cdf
    held = np.mean(cdf(found.high) - cdf(found.low) >= 0.8)
    print(f"\ntolerance, {name}, {runs} runs: {held:.1%}")
    assert held > 0.95 - NOISE


def test_tolerance_intervals_are_the_narrowest_that_will_do():
    # The share between the r-th lowest and highest of n is Beta(n − 2r + 1, 2r).
    r = max(r for r in range(1, 50) if stats.beta.sf(0.8, 100 - 2 * r + 1, 2 * r) >= 0.95)
    found = tolerance_interval(np.arange(100, 0, -1))
    assert (found.low, found.high) == (r, 101 - r)
    assert found.band == "tolerance interval for 80% of runs at 95% confidence"


def test_too_few_runs_for_a_tolerance_interval_are_told_how_many_it_takes():
    assert tolerance_interval(range(93), 0.95).high == 92  # The well-known size for 95% and 95%.
    with pytest.raises(ParameterError, match=r"needs 93 runs; got 92.*proportion=0.94 "):
        tolerance_interval(range(92), 0.95)


def test_pairing_covers_the_difference_and_removes_the_shared_noise():
    shared, own = np.split(trials("normal", 60), 2)
    found = paired_difference(100 * shared + own + 3, 100 * shared)
    print(f"\npaired, 30 runs: {coverage(found, 3):.1%}")
    assert coverage(found, 3) == pytest.approx(0.95, abs=NOISE)
    assert np.mean(found.high - found.low) == pytest.approx(2 * 2.045 / math.sqrt(30), rel=0.05)


def test_few_runs_get_students_interval_and_say_so():
    assert str(confidence_interval([1, 2, 3])) == "2.000 [-0.4841, 4.484] (95% Student-t confidence interval; 3 runs)"
    assert confidence_interval(range(10), 0.9).band == "90% bootstrap confidence interval"


@pytest.mark.parametrize("interval", [confidence_interval, tolerance_interval])
def test_one_run_gets_no_interval(interval):
    found = interval([7.0])
    assert (found.mean, found.band, str(found)) == (7, "", "7.000 (1 run)")
    assert np.isnan([found.low, found.high]).all()


def test_equal_runs_and_enormous_ones_are_no_trouble():
    found = confidence_interval([[5.0, 1e300 * (1 + run % 2)] for run in range(20)])
    assert (found.low[0], found.high[0]) == (5, 5)
    assert 1e300 < found.low[1] < 1.5e300 < found.high[1] < 2e300


@pytest.mark.parametrize(
    ("stopped", "mean", "words"),
    [("void", np.nan, "2 diverged"), ("omit", 2, "2 diverged, left out"), (-4, -1, "2 diverged, counted as -4")],
)
def test_a_stopped_run_is_never_dropped_in_silence(stopped, mean, words):
    found = confidence_interval([1, np.nan, 3, np.inf], stopped=stopped)
    assert found.mean == pytest.approx(mean, nan_ok=True)
    assert str(found).endswith(f"4 runs; {words})")


def test_omitting_every_run_leaves_no_mean():
    assert str(confidence_interval([np.nan], stopped="omit")) == "no mean (1 run; 1 diverged, left out)"


@pytest.mark.parametrize(
    ("runs", "options", "words"),
    [
        ([], {}, "at least one run"),
        ([[1, 2], [3]], {}, "equally long"),
        ([1, 2], {"level": 95}, "between 0 and 1"),
        ([1, 2], {"method": "bootstrp"}, "Did you mean"),
        ([1, 2], {"stopped": "drop"}, "void, omit"),
    ],
)
def test_bad_input_is_refused(runs, options, words):
    with pytest.raises(ParameterError, match=words):
        confidence_interval(runs, **options)
