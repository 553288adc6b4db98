import numpy as np
import pytest

from gluerl import Box, Discrete, DivergedError, ParameterError, Step, TaskSpec, run
from gluerl.agents import EmphaticTDLambda, GTDLambda, PerDecisionTDLambda, PerState, Policy, StochasticPolicy
from support import prediction as defined
from support.plugins import Corridor, Scripted
from support.prediction import Awkward, Process, learned

PI, B = (0.9, 0.0, 0.5, 1.0, 0.3, 0.6), (0.5, 0.3, 0.8, 0.7, 0.5, 0.2)
METHODS = PerDecisionTDLambda, GTDLambda, EmphaticTDLambda


def pi(s, a):
    return PI[s] if a else 1 - PI[s]


def b(s, a):
    return B[s] if a else 1 - B[s]


@pytest.mark.parametrize("lambdas", [(0,) * 6, (0.8,) * 6, (1,) * 6, (0.9, 0, 1, 0.5, 0.02, 1)], ids=str)
@pytest.mark.parametrize(
    ("kind", "extra"),
    [(PerDecisionTDLambda, {}), (GTDLambda, {"beta": 0.03}), (EmphaticTDLambda, {"interest": lambda s: s / 5})],
)
def test_it_equals_the_dense_update_through_endings_and_cutoffs(kind, extra, lambdas):
    policies = {"policy": StochasticPolicy(pi), "behaviour": StochasticPolicy(b)}
    weights, episodes = learned(kind, alpha=0.01, lambda_=PerState(lambda s: lambdas[s]), **policies, **extra)
    expected = defined.backward_view(episodes, lambda s, a: pi(s, a) / b(s, a), lambdas.__getitem__, 0.01, **extra)
    assert weights == pytest.approx(expected, abs=1e-10)


def test_gtd_keeps_its_inner_products_through_a_long_episode():
    agent = GTDLambda(Awkward(), alpha=1e-4, beta=1e-4, lambda_=1, gamma=0.999)
    task = TaskSpec(Discrete(6), Discrete(1))
    steps = [Step(1.0, state, False) for state in np.random.default_rng(0).integers(6, size=5000).tolist()]
    run(agent, Scripted(task, 0, *steps), steps=5000, compile=False)
    e, w = agent.w.traces[0], agent.w.weights[0]
    assert (agent.e_w, agent.e_e) == pytest.approx((e @ w, e @ e), rel=1e-9)


class Ramp(Policy):
    """The density a/2 on [0, 2], whose mean is 4/3."""

    def act(self, observation, rng):
        return 2 * np.sqrt(rng.random(1))

    def probability(self, observation, action):
        return action[0] / 2


class PaysTheAction(Scripted):
    def env_step(self, action):
        return Step(float(action[0]), 0, True)


def test_continuous_actions_are_weighted_by_their_densities():
    agent = PerDecisionTDLambda(policy=Ramp(), alpha=lambda t: 1 / (t + 2))
    run(agent, PaysTheAction(TaskSpec(Discrete(1), Box([0], [2])), 0), steps=10_000, compile=False)
    assert agent.value(0) == pytest.approx(4 / 3, abs=0.03)


@pytest.mark.parametrize("kind", METHODS)
def test_frozen_it_follows_the_target_policy(kind):
    agent = kind(policy=StochasticPolicy(lambda s, a: a))
    assert run(agent, Corridor(), episodes=5, compile=False).steps > 25
    assert run(agent, Corridor(), episodes=5, learn=False, compile=False).steps == 25


def test_gtd_says_when_beta_is_to_blame():
    with pytest.raises(DivergedError, match="Lower beta"):
        run(GTDLambda(Awkward(), alpha=0, beta=50), Process(), steps=10_000, compile=False)


@pytest.mark.parametrize(
    ("kind", "parameters", "message"),
    [
        (PerDecisionTDLambda, {"policy": lambda s, rng: 1}, "policy that tells its probabilities"),
        (PerDecisionTDLambda, {"behaviour": lambda s, rng: 1}, "behaviour that tells its probabilities"),
        (PerDecisionTDLambda, {"behaviour": StochasticPolicy(lambda s, a: a)}, "action 0, but the behaviour never"),
        (PerDecisionTDLambda, {"policy": StochasticPolicy(lambda s, a: 0.4)}, "sum to 0.8"),
        (GTDLambda, {"beta": -1}, "beta must be"),
        (EmphaticTDLambda, {"interest": 2}, "function of"),
        (EmphaticTDLambda, {"interest": lambda s: -1}, "at least 0"),
    ],
)
def test_bad_parameters_are_named(kind, parameters, message):
    with pytest.raises(ParameterError, match=message):
        run(kind(**parameters), Process(), steps=10, compile=False)
