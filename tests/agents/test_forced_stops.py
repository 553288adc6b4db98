"""An option stops where it has no action. On this line each step moves on by one, so the truth is a count of steps."""

import numpy as np
import pytest

from gluerl import Box, Discrete, Step, TaskError, TaskSpec, Transitions, compiled, run
from gluerl.agents import (
    ActionSet,
    Fourier,
    FunctionFeatures,
    Option,
    OptionModels,
    RecognizerModel,
    TileCoding,
    plan_options,
)

LENGTH, WALL = 8, 5  # Nothing is recognized from 5 to 6.
STARTS = np.arange(WALL) + 0.5
TO_THE_WALL = WALL - np.arange(WALL)
TILES = TileCoding(tilings=2, tiles=LENGTH)


@compiled
class Ring:
    def __init__(self, actions):
        self.actions, self.position = actions, 0.0

    def env_init(self, rng):
        self.rng = rng
        return TaskSpec(Box(0, LENGTH), self.actions, episodic=False)

    def env_start(self):
        return (self.position,)

    def env_step(self, action):
        self.position = (int(self.position) + 1) % LENGTH + self.rng.random()
        return Step(1.0, (self.position,), False)


def ring_log(actions):
    """`actions(at_wall, rng)` chooses for all rows at once."""
    rng, never = np.random.default_rng(0), np.zeros(rows := 16_000, bool)
    states = (np.arange(rows + 1) % LENGTH + rng.random(rows + 1))[:, None]
    return Transitions(states[:-1], actions(states[:-1, 0] // 1 == WALL, rng), np.ones(rows), states[1:], never, never)


def uniform(at_wall, rng):
    return rng.random((len(at_wall), 1))


def shy(at_wall, rng):
    return rng.integers(2, size=len(at_wall)) * ~at_wall


def out_of_range(state, action):
    low = 1.5 if int(state[0]) == WALL else 0.5
    return 1.0 if low <= action[0] <= low + 0.3 else 0.0


def empty(state, action):
    return 1.0 if 0.6 <= action[0] <= (0.4 if int(state[0]) == WALL else 0.9) else 0.0


def graded(state, action):
    return 0.0 if int(state[0]) == WALL else action[0]


def fitted(recognizer, log, features=TILES, actions=None, **settings):
    agent = RecognizerModel(recognizer, features, beta=0, method="least-squares", **settings)
    return agent.fit(log, TaskSpec(Box(0, LENGTH), actions or Box(0, 1)), compile=False)


def values(model):
    return [model.value([state]) for state in STARTS]


@pytest.mark.parametrize("recognizer", [out_of_range, empty, graded])
def test_it_stops_where_no_continuous_action_is_recognized(recognizer):
    # The wall shares its tile with the states before it, so the data alone could not show it.
    model = fitted(recognizer, ring_log(uniform)[:4000], TileCoding(1, 1), gamma=0.5).model
    assert model.value([1]) == pytest.approx(1 / (1 - 0.5 * 6 / 7), abs=0.02)
    assert [model.termination_probability([state]) for state in (4.99, 5.01)] == [0, 1]
    assert model.support([5.5]).problem == "no action is recognized"


def test_it_stops_where_the_behaviour_takes_no_recognized_action():
    agent = fitted(ActionSet([1]), ring_log(shy), actions=Discrete(2))
    assert values(agent) == pytest.approx(TO_THE_WALL, abs=0.01)
    assert [agent.duration([state]) for state in STARTS] == pytest.approx(TO_THE_WALL, abs=0.01)
    assert [agent.model.can_start([state]) for state in (4.5, 5.5, 6.5)] == [True, False, True]
    assert [agent.support([state]).problem for state in (0.5, 5.5)] == ["", "mu is near 0"]


def test_global_features_stop_there_too():
    found, told = (
        fitted(ActionSet([1]), ring_log(shy), Fourier(3), Discrete(2)),
        RecognizerModel(ActionSet([1]), Fourier(3), beta=lambda s: int(s[0]) == WALL, method="least-squares"),
    )
    assert values(found) == pytest.approx(values(told.fit(ring_log(shy), found.task, compile=False)))


def test_a_set_that_slips_between_the_probes_is_not_taken_for_none():
    def exactly_one(state, action):
        return float(action[0] == 1)

    agent = fitted(exactly_one, ring_log(lambda at_wall, rng: 1.0 * shy(at_wall, rng)[:, None]))
    assert values(agent) == pytest.approx(TO_THE_WALL, abs=0.01)


def test_too_few_visits_to_tell_are_reported():
    agent = fitted(ActionSet([1]), ring_log(shy)[:1000], actions=Discrete(2), gamma=0.9)
    assert agent.support([2.5]).problem == "the option may be forced to stop"


@pytest.mark.parametrize("space", [Box(-np.inf, np.inf), Box([-5] * 10, [3] * 10)], ids=["unbounded", "ten axes"])
def test_states_that_cannot_be_tiled_are_searched_along_each_axis(space):
    log = ring_log(shy)
    states, following = (np.tile(each - WALL, space.size) for each in (log.observation, log.next_observation))
    log = Transitions(states, log.action, log.reward, following, log.terminal, log.truncated)
    agent = RecognizerModel(ActionSet([1]), FunctionFeatures(lambda s: np.array([1.0, s[0]])), method="least-squares")
    model = agent.fit(log, TaskSpec(space, Discrete(2)), compile=False).model
    assert [model.termination_probability([s] * space.size) for s in (-0.5, 0.95, 1.5)] == pytest.approx(
        [0.05, 1, 0.05]
    )


def shy_policy(state, rng):
    return int(rng.random() < 0.5 and int(state[0]) != WALL)


def test_a_stream_refuses_an_answer_until_its_early_mistakes_have_faded():
    agent, world = (
        RecognizerModel(ActionSet([1]), TILES, beta=0, method="least-squares", behaviour=shy_policy),
        Ring(Discrete(2)),
    )
    run(agent, world, steps=8000)
    with pytest.raises(TaskError, match="only late on where the option has no recognized action"):
        agent.value([0.5])
    assert agent.support([0.5]).problem == "forced stops were found late"
    assert run(agent, world, steps=2_000_000, resume=True).speed == "compiled"
    assert values(agent) == pytest.approx(TO_THE_WALL, abs=0.01)


def test_a_plan_leaves_an_option_where_its_model_stops():
    def low_at_the_wall(state, action):
        return float(int(state[0]) == WALL and action[0] < 0.2)

    log, task = ring_log(uniform), TaskSpec(Box(0, LENGTH), Box(0, 1))
    learner = OptionModels([Option(empty, 0), Option(low_at_the_wall, 0)], TILES, gamma=0.9).fit(log, task)
    plan = plan_options(learner, log)
    steps = run(plan, Ring(Box(0, 1)), steps=40, transitions=True, compile=False).transitions
    assert np.array_equal(steps.action[:, 0] < 0.2, steps.observation[:, 0] // 1 == WALL)
    assert plan.value([2.5]) == pytest.approx(10, abs=0.05)
