"""Rollouts against dynamic programming, linear solves and reference values; and the dynamic programming itself."""

import math

import numpy as np
import pytest

from gluerl import Discrete, ParameterError, Step, TaskError, TaskSpec
from gluerl.agents import ActionSet, StochasticPolicy, rollout_values
from gluerl.environments import MountainCar, PuddleWorld, RandomWalk, ShipSteering
from gluerl.experiments.studies.ship_recognizers import towards_gate
from support.puddle_truth import POINTS, rms, swirl, true_model

UP_AND_RIGHT = ActionSet([0, 1, 2, 3])
# From an independent prototype, by a finer lattice and by rollouts.
REFERENCE = {
    (0.1, 0.1): 308.4,
    (0.2, 0.5): 372.6,
    (0.5, 0.5): 889.4,
    (0.9, 0.1): 512.7,
    (0.9, 0.9): 1834.3,
    (1, 1): 2000,
}


class Counter:
    """Counts its steps from `start`, and pays the number of the action. It is not compiled."""

    start = 0

    def env_init(self, rng):
        return TaskSpec(Discrete(10_000), Discrete(3), episodic=False)

    def env_start(self):
        self.count = self.start
        return self.count

    def env_step(self, action):
        self.count += 1
        return Step(float(action), self.count, False)


def everything(observation, action):
    return 1.0


def test_the_lattice_gives_the_reference_values():
    v = true_model()
    # The reference is good to 1, and this lattice, half as fine, to as much again.
    assert v(list(REFERENCE)) == pytest.approx(list(REFERENCE.values()), abs=2)
    assert (v(POINTS).mean(), v(POINTS).std(), rms(v(POINTS))) == pytest.approx((738, 390, 834.5), abs=1)
    assert rms(true_model(swirl)(POINTS) - v(POINTS)) == pytest.approx(64, abs=1)


@pytest.mark.parametrize("swirling", [False, True])
def test_rollouts_differ_from_the_lattice_by_their_standard_error(swirling):
    states, behaviour = POINTS[::13], StochasticPolicy(swirl) if swirling else None
    truth = rollout_values(PuddleWorld(), UP_AND_RIGHT, states, behaviour=behaviour, rollouts=100)
    assert (truth.speed, truth.notes) == ("compiled", ())
    scores = (truth.mean - (true_model(swirl) if swirling else true_model())(states)) / truth.standard_error
    assert rms(scores) == pytest.approx(1, abs=4 / math.sqrt(2 * len(states)))
    assert abs(scores.mean()) < 4 / math.sqrt(len(states))


def test_rollouts_give_the_reference_values_of_puddle_world():
    truth = rollout_values(PuddleWorld(), UP_AND_RIGHT, REFERENCE, rollouts=20_000)
    assert (truth.standard_error < 1.5).all()
    assert (abs(truth.mean - list(REFERENCE.values())) < 1 + 4 * truth.standard_error).all()


def test_rollouts_give_the_reference_values_of_the_ship():
    states = [(75, 75, math.pi / 4, 0), (20, 75, math.pi, 0), (140, 75, 0, 0)]
    truth = rollout_values(ShipSteering(actions="discrete"), towards_gate, states, rollouts=20_000)
    assert truth.mean == pytest.approx([-15.0, -65.5, -81.9], abs=0.5)


def test_an_option_that_never_stops_by_itself_ends_with_the_episode():
    truth = rollout_values(RandomWalk(5), everything, range(5), beta=0, rollouts=300, compile=False)
    assert (abs(truth.mean - np.arange(1, 6) / 6) < 4 * truth.standard_error).all()


def test_a_graded_recognizer_weights_the_actions_and_gamma_discounts():
    truth = rollout_values(Counter(), lambda s, a: (0.0, 1.0, 0.25)[a], [0], beta=0.2, gamma=0.5, compile=False)
    assert truth.standard_error[0] < 0.02
    assert truth.mean[0] == pytest.approx((0.8 * 1 + 0.2 * 2) / (1 - 0.5 * 0.8), abs=4 * truth.standard_error[0])


def test_the_option_stops_where_beta_is_one_even_if_nothing_is_recognized_there():
    world = Counter()
    truth = rollout_values(world, lambda s, a: a == 2 and s < 5, [0, 4], beta=lambda s: s == 5, compile=False)
    assert (truth.mean.tolist(), truth.standard_error.tolist()) == ([10, 2], [0, 0])
    assert vars(world) == {}


def test_a_seed_gives_the_same_values_at_any_speed_and_each_state_its_own_chances():
    def values(**options):
        return rollout_values(PuddleWorld(), UP_AND_RIGHT, [(0.3, 0.3)] * 2, rollouts=5, **options).mean.tolist()

    assert values(seed=1) == values(seed=1, compile=False)
    assert len({*values(seed=1), *values(seed=2)}) == 4


def test_a_state_where_nothing_is_recognized_is_an_error():
    def on_the_left(observation, action):
        return 1.0 if observation[0] < 0.5 else 0.0

    with pytest.raises(TaskError, match=r"None of 1,000,000 actions .* was recognized in .*0\.75"):
        rollout_values(PuddleWorld(), on_the_left, [(0.75, 0.5)])


def test_an_option_that_never_stops_is_an_error():
    with pytest.raises(TaskError, match="still running after 1,000,000 steps"):
        rollout_values(PuddleWorld(), UP_AND_RIGHT, [(0.5, 0.5)], beta=0)


def test_a_time_limit_is_not_taken_for_an_ending():
    with pytest.raises(TaskError, match="Remove its time limit"):
        rollout_values(MountainCar(cutoff=10), everything, [(-0.5, 0)], compile=False)


def test_an_environment_without_a_start_is_refused():
    world = type("Startless", (), {name: getattr(Counter, name) for name in ("env_init", "env_start", "env_step")})
    with pytest.raises(TaskError, match="Startless to begin its episodes at an attribute `start`"):
        rollout_values(world(), everything, [0])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"states": []}, "at least one start state"),
        ({"states": (0.5, 0.5)}, "start must be 2 numbers"),
        ({"states": [(0.5, 2)]}, "start's y"),
        ({"rollouts": 1}, "rollouts must be"),
        ({"beta": 2}, "beta must be"),
        ({"seed": -1}, "seed must be"),
        ({"recognizer": [0, 1]}, "recognizer must be a function"),
        ({"behavior": None}, "Did you mean 'behaviour'"),
    ],
)
def test_bad_parameters_are_named(options, message):
    with pytest.raises(ParameterError, match=message):
        rollout_values(PuddleWorld(), **{"recognizer": UP_AND_RIGHT, "states": [(0.5, 0.5)]} | options)
