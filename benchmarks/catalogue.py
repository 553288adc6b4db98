"""A case for every agent, environment and feature map. A label is the class's name, and perhaps a comma and more."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from gluerl import agents, environments
from gluerl.agents import ActionSet, RandomAgent, SarsaLambda, TileCoding
from gluerl.environments import Bicycle, ChainWalk, Gridworld, MountainCar, TwoLinkArm


class Case(NamedTuple):
    agent: Callable[[], Any]
    environment: Callable[[], Any] = MountainCar
    gymnasium: str | None = "MountainCar-v0"
    """One of Gymnasium's tasks that suits the agent."""


def exported(kind: str) -> set[str]:
    """The names of the package's "agents", "environments" or "features"."""
    method = {"agents": "agent_step", "environments": "env_step", "features": "encode"}[kind]
    package = environments if kind == "environments" else agents
    return {name for name in package.__all__ if hasattr(getattr(package, name), method)} - {"Features"}


def lacking(kind: str) -> list[str]:
    return sorted(exported(kind) - {label.split(",")[0] for label in CASES[kind]})


def agent(name: str, *arguments: Any, **parameters: Any) -> Callable[[], Any]:
    return partial(getattr(agents, name), *arguments, **parameters)


def on(features: Callable[[], Any], *task: Any, **parameters: Any) -> Case:
    return Case(lambda: SarsaLambda(features(), **parameters), *task)


def scaled(observation):
    return 1.0, observation[0], observation[1] / 0.07


def scaled_with_action(observation, action):
    return 1.0, observation[0], (action - 1) * observation[1] / 0.07


def towards_rest(observation):
    return -0.1 * observation[2:4]


def inverse_control():
    return agents.InverseControl(agents.InverseModel(controlled=[2, 3]), towards_rest)


def recognizer():
    return agents.RecognizerModel(ActionSet([0, 1]))


CONTROL = "SarsaLambda Sarsa QLearning ExpectedSarsa NStepSarsa MonteCarloControl WatkinsQLambda PengQLambda "
CONTROL += "TrueOnlineSarsaLambda ActorCritic"
PREDICTION = "TDLambda TrueOnlineTDLambda NStepTD MonteCarlo OfflineTDLambda LambdaReturn PerDecisionTDLambda "
PREDICTION += "GTDLambda EmphaticTDLambda"
TINY = 1e-6
"""A step size that is small enough for the longest episode's summed update."""

AGENTS = {
    **{name: Case(agent(name)) for name in CONTROL.split()},
    **{name: Case(agent(name, alpha=TINY)) for name in PREDICTION.split()},
    "SarsaLambda, `MLP(16)`": Case(lambda: SarsaLambda(approximator=agents.MLP(16), alpha=1e-4)),
    "LSTDLambda": Case(agent("LSTDLambda")),
    "RecognizerModel": Case(recognizer),
    "OptionModels, two": Case(agent("OptionModels", [ActionSet([0]), ActionSet([0, 1])])),
    "WithPassenger": Case(lambda: agents.WithPassenger(SarsaLambda(), recognizer())),
    "RandomAgent": Case(RandomAgent),
    "TabularAgent, on a chain": Case(agent("TabularAgent", [0, 1] * 8), partial(ChainWalk, 16), "FrozenLake-v1"),
    "CertaintyEquivalence, on a grid": Case(agent("CertaintyEquivalence", warm_up=1), Gridworld, "FrozenLake-v1"),
    "LookAhead": Case(lambda: agents.LookAhead(agents.ForwardModel(), warm_up=5)),
    "LQR, on the arm": Case(agent("LQR", gamma=0.9), TwoLinkArm, "Pendulum-v1"),
    "InverseControl, on the arm": Case(inverse_control, TwoLinkArm, None),
}

TASKS = "MountainCar PuddleWorld EpisodicPuddleWorld ShipSteering Bicycle TwoLinkArm RandomWalk Gridworld "
TASKS += "ChainWalk Baird"
ENVIRONMENTS = {
    **{name: Case(RandomAgent, getattr(environments, name)) for name in TASKS.split()},
    "FiniteEnvironment, of the grid": Case(RandomAgent, lambda: environments.FiniteEnvironment(Gridworld().model())),
}

OFFSETS = np.random.default_rng(0).random((8, 2))
FEATURES = {
    "TileCoding": on(TileCoding),
    "TileCoding, own offsets": on(partial(TileCoding, offsets=OFFSETS)),
    "Hashed, tiles": on(lambda: agents.Hashed(TileCoding())),
    "Hashed, at first sight": on(lambda: agents.Hashed(TileCoding(), slots="first-sight")),
    "Concatenation, of a bias and tiles": on(lambda: agents.Bias() + TileCoding()),
    "Bias": on(agents.Bias),
    "OneHot, on a grid": on(agents.OneHot, Gridworld, "FrozenLake-v1"),
    "StateAggregation, on a grid": on(partial(agents.StateAggregation, 8), Gridworld, "FrozenLake-v1"),
    "IrregularTiling": on(partial(agents.IrregularTiling, [[-0.9, -0.5, -0.3, 0.1], [-0.02, 0.0, 0.02]])),
    "LogStripes": on(agents.LogStripes),
    "DiagonalStripes": on(partial(agents.DiagonalStripes, [1, 10], 0.2)),
    "CoarseCoding, 16 × 16": on(partial(agents.CoarseCoding, 16)),
    "CoarseCoding, 128 × 128": on(partial(agents.CoarseCoding, 128)),
    "RadialBasis, 8 × 8": on(partial(agents.RadialBasis, 8)),
    "Fourier, order 3": on(partial(agents.Fourier, 3)),
    "Polynomial, degree 3": on(partial(agents.Polynomial, 3), alpha=TINY),
    "BicycleBasis, on the bicycle": on(agents.BicycleBasis, Bicycle, "Acrobot-v1", alpha=TINY**2),
    "FunctionFeatures, three": on(partial(agents.FunctionFeatures, scaled), alpha=TINY),
    "StateActionFeatures, three": on(partial(agents.StateActionFeatures, scaled_with_action, 3), alpha=TINY),
}

CASES = {"agents": AGENTS, "environments": ENVIRONMENTS, "features": FEATURES}
