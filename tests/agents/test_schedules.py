import pytest

from gluerl import ParameterError, run
from gluerl.agents import Exponential, Halving, Harmonic, Linear, PerEpisode, SarsaLambda, TDLambda
from support.plugins import Corridor


@pytest.mark.parametrize(
    ("schedule", "values"),
    [
        (Linear(1, 0.2, 4), {0: 1, 1: 0.8, 4: 0.2, 9: 0.2}),
        (Exponential(1, 0.5, end=0.2), {0: 1, 2: 0.4}),
        (Harmonic(0.6, 10), {0: 0.6, 20: 0.2}),
        (
            Halving(1),
            {99_999: 1, 100_000: 1 / 2, 199_999: 1 / 2, 200_000: 1 / 4, 12_800_000: 1 / 256, 25_599_999: 1 / 256},
        ),
    ],
)
def test_values(schedule, values):
    assert {t: schedule(t) for t in values} == pytest.approx(values)


@pytest.mark.parametrize("compile_", [True, False])
@pytest.mark.parametrize(
    ("alpha", "values"),
    [
        # Two episodes of two steps, with γ = 0: each visit moves V towards −1 by α.
        (Linear(0.8, 0, 4), [-0.8 - 0.4 * 0.2, -0.6 - 0.2 * 0.4]),
        (PerEpisode(lambda episode: 0.5 / (1 + episode)), [-0.625, -0.625]),
        (Exponential(0.8, 0.5), [-0.8 - 0.2 * 0.2, -0.4 - 0.1 * 0.6]),
    ],
)
def test_a_schedule_counts_steps_or_episodes_across_resumed_runs(alpha, values, compile_):
    agent, environment = TDLambda(alpha=alpha, gamma=0, policy=lambda observation, rng: 1), Corridor(3)
    for resume in (False, True):
        result = run(agent, environment, episodes=1, resume=resume, compile=compile_)
    assert result.speed == ("compiled" if compile_ else "plain")
    assert [agent.value(0), agent.value(1)] == pytest.approx(values)


def test_a_schedule_that_leaves_the_range_is_refused():
    with pytest.raises(ParameterError, match="first value of epsilon's schedule"):
        SarsaLambda(epsilon=Linear(2, 0, 10))
    with pytest.raises(ParameterError, match=r"At step 3: A schedule gave -0\.5"):
        run(SarsaLambda(epsilon=Linear(0.5, -0.5, 2)), Corridor(), steps=9)
