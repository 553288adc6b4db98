"""Bad input gets one clear message, the same at every speed."""

import math

import numpy as np
import pytest

from gluerl import Box, Discrete, Environment, GlueError, ParameterError, ProtocolError, Step, TaskSpec, compiled, run
from gluerl.agents import RandomAgent, SarsaLambda
from gluerl.environments import MountainCar, ShipSteering
from support.plugins import Corridor, Rightward, Scripted

PLANE = TaskSpec(Box([0, 0], [1, 1]), Discrete(2))


@compiled
class Fixed(Environment):
    def __init__(self, reward, observation):
        self.reward, self.observation = reward, observation

    def env_init(self, rng):
        return PLANE

    def env_start(self):
        return 0.5, 0.5

    def env_step(self, action):
        return Step(self.reward, self.observation, False)


@compiled
class Stubborn(Rightward):
    def __init__(self, action):
        self.action = action

    def agent_start(self, observation):
        return self.action


@pytest.mark.parametrize("compile_", [True, False])
@pytest.mark.parametrize(
    ("agent", "environment", "message"),
    [
        (Stubborn(2), Corridor(), "Stubborn chose the illegal action 2, but .* 0 to 1"),
        (Stubborn(-1), Corridor(), "illegal action -1"),
        (Stubborn(1.0), Corridor(), r"illegal action 1\.0"),
        (Stubborn(None), Corridor(), "illegal action None"),
        (Stubborn(5.0), ShipSteering(), r"illegal action .*5\..*Box"),
        (Stubborn(math.nan), ShipSteering(), "illegal action .*nan"),
        (Rightward(), Fixed(math.inf, (0.5, 0.5)), "At step 1: Fixed returned the reward inf"),
        (Rightward(), Fixed(0.0, (0.5, math.nan)), r"At step 1: Fixed returned the observation \(0.5, nan\)"),
        (Rightward(), Fixed(0.0, np.zeros(3)), "promises 2 finite"),
        (Rightward(), Fixed(0.0, np.zeros((2, 1))), "flat array"),
    ],
)
def test_what_breaks_the_task_spec_is_named(agent, environment, message, compile_):
    with pytest.raises(ProtocolError, match=message):
        run(agent, environment, steps=1, compile=compile_)


@pytest.mark.parametrize(
    ("environment", "message"),
    [
        (Scripted(None, 0), "must return TaskSpec"),
        (Scripted(PLANE, None), "flat array"),
        (Scripted(PLANE, (0, 0), None), r"must return Step\(reward, observation, terminal\)"),
        (Scripted(PLANE, (0, 0), ((0, 0), 1.0, False, False, {})), "must return Step"),
        (Scripted(PLANE, (0, 0), ((0, 0), 1.0, False)), r"returned the reward \(0, 0\)"),
        (Scripted(TaskSpec(Discrete(3), Discrete(2)), 3), "observation 3, but .* 0 to 2"),
        (Corridor, r"write Corridor\(\)"),
        (Rightward(), "The agent comes first"),
    ],
)
def test_a_broken_environment_is_named(environment, message):
    with pytest.raises(ProtocolError, match=message):
        run(RandomAgent(), environment, steps=2, compile=False)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Say how long"),
        ({"steps": -1}, "steps must be a whole number of at least 0"),
        ({"episodes": 1.5}, "episodes must be a whole number"),
        ({"episode": 1}, "Did you mean 'episodes'"),
        ({"steps": 1, "seed": -1}, "seed must"),
        ({"steps": 1, "max_episode_steps": 0}, "max_episode_steps must"),
        ({"steps": 1, "callback": print}, "every_steps"),
        ({"steps": 1, "every_steps": 1}, "callback"),
    ],
)
def test_bad_options_are_refused_before_anything_is_forgotten(options, message):
    agent = SarsaLambda()
    run(agent, Corridor(), steps=5, compile=False)
    with pytest.raises(ParameterError, match=message):
        run(agent, Corridor(), **options)
    assert agent.weights.any()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Discrete(0), "at least 1"),
        (lambda: Box([0, 0], [1, 1, 1]), "equally long"),
        (lambda: Box([1], [0]), "low <= high"),
        (lambda: Box([math.nan], [0]), "low <= high"),
        (lambda: Box([[0]], [[1]]), "flat"),
        (lambda: TaskSpec(3, Discrete(2)), "observations must be"),
        (lambda: TaskSpec(Discrete(2), Discrete(2), discount=2), "at most 1"),
        (lambda: Corridor(lenght=3), "Corridor has no parameter 'lenght'. Did you mean 'length'"),
        (lambda: compiled(len), "goes on classes"),
    ],
)
def test_bad_declarations(make, message):
    with pytest.raises(GlueError, match=message):
        make()


def test_a_step_in_gymnasiums_order_is_told_ours():
    class Swapped(MountainCar):
        def env_step(self, action):
            return np.zeros(2), -1.0, False

    with pytest.raises(ProtocolError, match=r"The order is Step\(reward, observation, terminal\)"):
        run(RandomAgent(), Swapped(), steps=1, compile=False)
