"""What the linear agents have in common: features, a clock, and the parameters α, γ and λ."""

import copy
from typing import Any, cast

from numpy.random import Generator

from gluerl import Agent, ParameterError, ProtocolError, TaskSpec, compiled
from gluerl.agents.approximators.base import Approximator, approximator_parameter
from gluerl.agents.approximators.gradient_learner import GradientLearner, Unencoded
from gluerl.agents.defaults import Chosen
from gluerl.agents.features import Features, FeatureVector
from gluerl.agents.features.base import feature_map
from gluerl.agents.features.usual import fitted
from gluerl.agents.schedules import Clock, Scheduled, scheduled
from gluerl.agents.traces import LinearLearner
from gluerl.checked import accepts_tuples, observation_check
from gluerl.parameters import Setting, left_out, optional, real
from gluerl.spaces import Floats

ALPHA_LIMIT = 1e100
AS_ITS_FEATURES_DO = property(lambda agent: accepts_tuples(agent.encoder))
"""The `accepts_tuples` of an agent that shows observations to nothing else."""


def features_parameter(name: str, value: Any) -> Features | None:
    if isinstance(value, Approximator):
        raise ParameterError(f"{type(value).__name__} is not a feature map. Pass it as approximator=...")
    return None if value is None else feature_map(name, value)


@compiled
class LinearAgent(Agent):
    """After `agent_init`, `encoder` is the agent's own copy of its features, fitted to the task."""

    features: Setting[Features | None] = Setting(features_parameter)
    alpha: Setting[Any] = Setting(optional, scheduled, ALPHA_LIMIT)
    gamma: Setting[Any] = Setting(optional, real, 0, 1)
    lambda_: Setting[Scheduled] = Setting(scheduled, 1)
    approximator: Setting[Approximator | None] = Setting(approximator_parameter)
    learner: LinearLearner

    def __init__(
        self,
        features: Features | None,
        alpha: Scheduled | None,
        gamma: float | None,
        lambda_: Scheduled,
        initial_value: float = 0.0,
        approximator: Approximator | None = None,
    ) -> None:
        self.features, self.alpha, self.gamma, self.lambda_ = features, alpha, gamma, lambda_
        self.initial_value, self.approximator = real("initial_value", initial_value), approximator

    def agent_init(self, task: TaskSpec, rng: Generator) -> None:
        if self.approximator is None:
            self.encoder: Features = fitted(self.features, task.observations)
        elif self.features is None:
            self.encoder = cast(Features, Unencoded(task.observations))
        else:
            raise ParameterError("An approximator takes the place of features. Give one or the other.")
        self.x, self.x_next = self.encoder.vector(), self.encoder.vector()
        self.task, self.rng, self.clock, self.learning = task, rng, Clock(), True
        if left_out(self.alpha):
            self.alpha = self.default_alpha()
        if left_out(self.gamma):
            self.gamma = Chosen(task.discount)

    def agent_freeze(self, frozen: bool) -> None:
        self.learning = not frozen

    def default_alpha(self) -> Any:
        return Chosen(0.1 / self.encoder.active if self.approximator is None else 0.01)

    def new_learner(self, actions: int, traces: str) -> LinearLearner:
        if self.approximator is not None:
            return cast(LinearLearner, self.new_gradient_learner(copy.copy(self.approximator), actions, traces))
        learner = LinearLearner(self.encoder, actions, traces)
        if self.initial_value and self.x.binary and self.x.full:
            learner.weights = self.initial_value / self.encoder.active
        elif self.initial_value:
            learner.offset = self.initial_value  # No weights need give the same value everywhere.
        return learner

    def new_gradient_learner(self, approximator: Approximator, actions: int, traces: str) -> GradientLearner:
        if traces != "accumulating":
            raise ParameterError(f'{traces} traces need binary features. An approximator needs traces="accumulating".')
        theta = approximator.setup(self.task.observations, actions, self.rng)
        return GradientLearner(approximator, theta, actions, self.initial_value)

    def begin_episode(self) -> None:
        self.learner.require_sound()
        self.learner.cut()
        self.clock.episodes += self.learning

    def step_size(self) -> float:
        return self.clock.read(self.alpha, ALPHA_LIMIT)

    def trace_decay(self) -> float:
        return self.clock.read(self.lambda_, 1.0)

    def move_on(self) -> None:
        """s ← s′."""
        self.x, self.x_next = self.x_next, self.x

    @property
    def weights(self) -> Floats:
        """A read-only copy of θ, one row an action. To set them, assign to `learner.weights`."""
        return self.learner.weights

    def admit(self, observation: Any) -> Any:
        """A user's query, in the form in which a run would deliver it."""
        if not hasattr(self, "learner"):
            raise ProtocolError(f"This {type(self).__name__} has not met a task yet: run it first.")
        self.learner.require_sound()
        return observation_check(self.task.observations, "Asked about the observation", tuples=False).admit(observation)

    def phi(self, observation: Any) -> FeatureVector:
        """The features of a user's query, in a vector of their own."""
        observation, x = self.admit(observation), self.encoder.vector()
        self.encoder.encode(observation, x)
        return x
