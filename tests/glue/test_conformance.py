import copy
import math
import random
import threading
from fractions import Fraction

import numpy as np
import pytest

import gluerl.environments
from gluerl import (
    Box,
    Discrete,
    GlueError,
    Step,
    TaskError,
    TaskSpec,
    check_agent,
    check_environment,
    compiled,
    run,
)
from gluerl.agents import ActionSet, Linear, RandomAgent, RecognizerModel, SarsaLambda
from gluerl.conformance import ConformanceError
from gluerl.environments import MountainCar, PuddleWorld, RandomWalk, ShipSteering


def shipped(package, method):
    classes = [getattr(package, name) for name in package.__all__]
    return [cls for cls in classes if hasattr(cls, method)]


class Drift:
    """A sound environment, for the broken ones to depart from."""

    spec = TaskSpec(Box([-1.0], [1.0]), Discrete(2))

    def env_init(self, rng):
        self.rng = rng
        return self.spec

    def env_start(self):
        self.x = 0.0
        return [self.x]

    def noise(self):
        return self.rng.random()

    def env_step(self, action):
        self.x = min(1.0, max(-1.0, self.x + 0.3 * (action - self.noise())))
        return Step(-1.0, [self.x], abs(self.x) == 1.0)


class Bandit:
    """A sound agent, likewise."""

    def agent_init(self, task, rng):
        if not isinstance(task.actions, Discrete):
            raise TaskError("Bandit needs Discrete actions.")
        self.rng, self.q = rng, np.zeros(task.actions.n)

    def noise(self):
        return self.rng.random(len(self.q))

    def agent_start(self, observation):
        self.action = int(np.argmax(self.q + self.noise()))
        return self.action

    def agent_step(self, reward, observation):
        self.agent_end(reward)
        return self.agent_start(observation)

    def agent_end(self, reward):
        self.q[self.action] += 0.1 * (reward - self.q[self.action])


def variant(base, **members):
    return type("Broken", (base,), members)


def altering(**fields):
    return variant(Drift, env_step=lambda self, action: Drift.env_step(self, action)._replace(**fields))


def failure(check, *arguments, **options):
    with pytest.raises(ConformanceError) as caught:
        check(*arguments, **options)
    return str(caught.value)


@pytest.mark.parametrize("environment", shipped(gluerl.environments, "env_step"))
def test_shipped_environments_pass(environment):
    if environment is gluerl.environments.FiniteEnvironment:
        environment = environment(RandomWalk().model())
    assert list(check_environment(environment, compile=False).passed) == ["spec", "bounds", "ending", "seeding"]


@pytest.mark.parametrize("method", ["published", "stabilised", "least-squares"])
def test_an_agent_can_be_checked_on_its_own_task(method):
    report = check_agent(RecognizerModel(ActionSet([12, 13]), method=method), PuddleWorld(), compile=False)
    assert report.passed["tasks"] == "accepts PuddleWorld"


@pytest.mark.parametrize("form", [lambda cls: cls, lambda cls: cls(), lambda cls: lambda: cls()])
def test_classes_instances_and_factories_are_accepted(form):
    assert str(check_environment(form(Drift))).startswith("Drift passed.")
    assert str(check_agent(form(Bandit))).startswith("Bandit passed.")


def test_the_objects_passed_in_are_not_disturbed():
    agent, environment = SarsaLambda(), RandomWalk(5)
    run(agent, environment, episodes=5, compile=False)
    twins = copy.deepcopy((agent, environment))
    check_agent(agent, environment, compile=False)
    ours, theirs = (run(*pair, episodes=20, resume=True, compile=False) for pair in ((agent, environment), twins))
    assert ours.episode_lengths.tolist() == theirs.episode_lengths.tolist()
    assert np.array_equal(agent.weights, twins[0].weights)


def test_global_random_state_is_left_as_it_was():
    before = random.getstate()
    failure(check_environment, variant(Drift, noise=lambda self: random.random()))
    assert random.getstate() == before


class Seeder(Drift):
    def env_init(self, rng):
        random.seed(0)
        return super().env_init(rng)


class OwnGenerator(Drift):
    def __init__(self):
        self.own = np.random.default_rng(1)

    def noise(self):
        return self.own.random()


class Tiring(Drift):
    def __init__(self):
        self.steps = 0

    def env_step(self, action):
        self.steps += 1
        return super().env_step(action)._replace(reward=-0.001 * self.steps)


class GymOrder(Drift):
    spec = TaskSpec(Discrete(5), Discrete(2))

    def env_start(self):
        return 0

    def env_step(self, action):
        return 1, 0, {}


@pytest.mark.parametrize(
    ("environment", "words"),
    [
        (variant(Drift, env_start=None), ["interface", "lacks env_start"]),
        (Bandit, ["not an environment"]),
        (variant(Drift, __init__=lambda self, size: None), ["size", "Pass an instance"]),
        (variant(Drift, spec=None), ["spec check", "must return TaskSpec"]),
        (variant(Drift, env_init=lambda self, rng: TaskSpec(5, 2)), ["spec check", "Discrete(n) or Box"]),
        (variant(Drift, env_init=lambda self: None), ["spec check", "TypeError"]),
        (variant(Drift, spec=TaskSpec(Box([-0.5], [1.0]), Discrete(2))), ["bounds check", "axis 0", "widen the Box"]),
        (variant(Drift, env_start=lambda self: setattr(self, "x", 0) or [2.0]), ["[2.0] lies outside"]),
        (variant(GymOrder, env_start=lambda self: 5), ["observation 5", "0 to 4"]),
        (altering(observation=[math.nan]), ["nan", "finite"]),
        (altering(observation=[0.0, 0.0]), ["promises 1"]),
        (altering(reward=math.inf), ["reward inf"]),
        (variant(Drift, env_step=lambda self, action: None), ["must return Step"]),
        (variant(Drift, env_step=lambda self, action: [(0.0, [0.0], False)][action]), ["IndexError"]),
        (altering(terminal=None), ["ending check", "terminal=None"]),
        (altering(truncated="no"), ["ending check", "truncated='no'"]),
        (GymOrder, ["terminal={}", "Step(reward, observation, terminal"]),
        (variant(Drift, spec=TaskSpec(Box([-1], [1]), Discrete(2), 0.9, False)), ["episodic=False", "truncated=True"]),
        (variant(Drift, noise=lambda self: np.random.rand()), ["global generator of np.random", "rng"]),  # noqa: NPY002
        (variant(Drift, noise=lambda self: random.random()), ["global generator of random"]),
        (Seeder, ["global generator of random"]),
        (variant(Drift, noise=lambda self: np.random.default_rng().random()), ["same seed differ", "at step 1"]),
        (OwnGenerator, ["second env_init does not start afresh"]),
        (Tiring, ["second env_init", "the reward is -0.001 against -1.001"]),
    ],
)
def test_broken_environments_are_noticed(environment, words):
    message = failure(check_environment, environment)
    assert [word for word in words if word not in message] == [], message


class Remembering(Bandit):
    def __init__(self):
        self.kept = np.zeros(4)

    def agent_init(self, task, rng):
        super().agent_init(task, rng)
        self.q = self.kept


class RememberingPredictor(RandomAgent):
    """Its actions never show what it has learned."""

    total = 0.0

    def agent_end(self, reward):
        self.total += reward

    def value(self, observation):
        return self.total


class NeedsAnEnding(Bandit):
    open = False

    def agent_start(self, observation):
        assert not self.open
        self.open = True
        return 0

    def agent_step(self, reward, observation):
        return 0

    def agent_end(self, reward):
        self.open = False


class NeedsAStep(Bandit):
    def agent_start(self, observation):
        self.rewards = []
        return 0

    def agent_step(self, reward, observation):
        self.rewards.append(reward)
        return 0

    def agent_end(self, reward):
        self.mean = sum(self.rewards) / len(self.rewards)


class Refusing(Bandit):
    def agent_init(self, task, rng):
        raise TaskError("I need nine actions.")


class AlwaysZero(RandomAgent):
    def agent_start(self, observation):
        return 0 * super().agent_start(observation)


@pytest.mark.parametrize(
    ("agent", "words"),
    [
        (variant(Bandit, agent_end=None), ["lacks agent_end"]),
        (Drift, ["not an agent"]),
        (Refusing, ["refuses every probe task", "I need nine actions."]),
        (variant(Bandit, agent_init=lambda self, task, rng: task.observations.n), ["Box obs", "Raise TaskError"]),
        (variant(Bandit, agent_start=lambda self, observation: 4), ["actions check", "illegal action 4"]),
        (variant(Bandit, agent_start=lambda self, observation: 1.0), ["illegal action 1.0"]),
        (variant(Bandit, agent_step=lambda self, reward, observation: None), ["illegal action None"]),
        (AlwaysZero, ["Box actions", "illegal action"]),
        (NeedsAnEnding, ["ending check", "cut off", "agent_start"]),
        (NeedsAStep, ["ZeroDivisionError"]),
        (variant(Bandit, noise=lambda self: np.random.rand(4)), ["global generator of np.random"]),  # noqa: NPY002
        (variant(Bandit, noise=lambda self: np.random.default_rng().random(4)), ["same seed differ"]),
        (Remembering, ["second agent_init does not start afresh", "__init__"]),
        (RememberingPredictor, ["second agent_init", "value(first observation)"]),
        (SarsaLambda(alpha=50.0), ["diverged"]),
    ],
)
def test_broken_agents_are_noticed(agent, words):
    message = failure(check_agent, agent, compile=False)
    assert [word for word in words if word not in message] == [], message


def test_episodes_of_one_step_are_tried_on_a_task_that_has_none():
    assert "in episodes of one step" in failure(check_agent, NeedsAStep, Drift)


def test_an_agent_that_refuses_the_given_task_fails():
    assert "refuses ShipSteering: Bandit needs Discrete actions." in failure(check_agent, Bandit, ShipSteering)


def test_an_agent_is_not_blamed_for_its_environment():
    assert failure(check_agent, Bandit, Tiring).startswith("Tiring failed")


def test_the_plug_ins_exception_is_the_cause():
    with pytest.raises(GlueError) as caught:
        check_agent(NeedsAStep)
    assert isinstance(caught.value.__cause__, ZeroDivisionError)


def test_what_cannot_be_copied_is_checked_through_its_class():
    locked = variant(Drift, __init__=lambda self: setattr(self, "lock", threading.Lock()))
    assert "Pass its class" in failure(check_environment, locked())
    assert "seeding" in check_environment(locked).passed


def test_refused_tasks_and_hard_tasks_are_only_remarked_on():
    assert check_agent(Bandit).remarks == [
        "It refuses a task with Discrete observations and Box actions.",
        "It refuses a task with Box observations and Box actions.",
    ]
    assert "ended no episode" in check_environment(MountainCar, compile=False).remarks[0]
    assert check_environment(Drift).remarks == []


def test_a_start_that_resets_nothing_is_remarked_on():
    class Stuck(Drift):
        def env_init(self, rng):
            self.x = 0.0
            return super().env_init(rng)

        def env_start(self):
            return [self.x]

    assert "Does env_start reset" in check_environment(Stuck).remarks[0]


def test_single_precision_and_terminal_observations_may_stray():
    class Edge(Drift):
        spec = TaskSpec(Box([-0.07], [0.07]), Box([-math.inf, 3.0], [math.inf, math.inf]))

        def env_step(self, action):
            terminal = self.noise() < 0.1
            return Step(0.0, [9.0] if terminal else np.float32([0.07]), terminal)

    assert float(np.float32(0.07)) > 0.07
    assert "bounds" in check_environment(Edge).passed


@compiled
class Chaotic:
    """The logistic map, or with `overflow` a number that outgrows 64 bits."""

    def __init__(self, overflow):
        self.overflow = overflow

    def env_init(self, rng):
        self.rng, self.x, self.big = rng, 0.0, 1
        return TaskSpec(Box([0.0], [1.0]), Discrete(2))

    def env_start(self):
        self.x, self.big = self.rng.random(), 1
        return (self.x,)

    def env_step(self, action):
        self.x = min(1.0, 4.0 * (self.x**3 - self.x**4) / self.x**2) if self.x > 1e-9 else 0.3
        self.big = self.big * 1000 if self.overflow else 1
        return Step(float(self.big % 7), (self.x,), self.rng.random() < 0.01)


def test_compiled_agrees_with_plain_despite_chaos():
    assert "compiled" in check_environment(Chaotic(overflow=False)).passed


def test_a_compiled_run_that_departs_from_plain_is_noticed():
    assert "runs differ: at step 7, the reward" in failure(check_environment, Chaotic(overflow=True))  # 1000⁷ > 2⁶³.


def test_a_shipped_agent_agrees_with_its_compiled_self():
    assert "on MountainCar agree" in check_agent(SarsaLambda, MountainCar).passed["compiled"]


def test_a_plug_in_that_falls_back_to_plain_is_not_said_to_have_compiled():
    class Undecorated(Linear):
        def __call__(self, t):
            return float(Fraction(1, 1 + t))

    report = check_agent(SarsaLambda(epsilon=Undecorated(1, 0, 1)), MountainCar)
    assert "compiled" not in report.passed
    assert "its compiled form is unchecked" in report.remarks[-1]
