"""What has been learned of one option."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from gluerl import ParameterError, ProtocolError, TaskError
from gluerl.agents.features import FeatureVector
from gluerl.agents.recognizers.evidence import Evidence, Support
from gluerl.agents.recognizers.intervals import Interval
from gluerl.agents.recognizers.least_squares import DURATION, REWARD
from gluerl.agents.recognizers.solution import Solution
from gluerl.parameters import real
from gluerl.spaces import Floats

if TYPE_CHECKING:
    from gluerl.agents.recognizers.option_models import OptionModels

MOST_TRANSITION_FEATURES = 2**13  # F is dense: 512 MB.


class OptionModel:
    """With T the step at which the option stops, and expectations under its policy π = bc/μ from s:

        value(s) = E[Σ γᵗ rₜ₊₁]     duration(s) = E[Σ γᵗ]     termination_features(s) = E[γᵀ φ(s_T)]

    The sums run over t < T. The end of an episode stops the option, and has no features.
    """

    def __init__(self, learner: "OptionModels", index: int) -> None:
        self.learner, self.index, self.evidence = learner, index, Evidence(learner, index)

    recognizer = property(lambda self: self.learner.option(self.index).recognizer)
    beta = property(lambda self: self.learner.option(self.index).beta)
    initiation = property(lambda self: self.learner.option(self.index).initiation)
    name = property(lambda self: self.learner.name(self.index))

    def value(self, observation: Any) -> float:
        """The expected reward from here until the option stops."""
        x = self._modelled(observation)
        return x.dot(self.theta()) if self.learner.least_squares else self.learner.learner.value(self.index, x)

    def duration(self, observation: Any) -> float:
        """The expected number of steps until the option stops, discounted as rewards are."""
        x = self._modelled(observation)
        return x.dot(self.duration_weights)

    def termination_features(self, observation: Any) -> Floats:
        """The expected φ(s) where the option stops, discounted. With tabular features, each state's chance."""
        x = self._modelled(observation)
        features: Floats = x.values[: x.count] @ self.transition[x.indices[: x.count]]
        return features

    def recognition_probability(self, observation: Any) -> float:
        """μ̂(observation): how often the behaviour takes a recognized action there."""
        x, mu = self.learner.phi(observation), np.zeros(self.learner.count)
        self.learner.estimate(self.learner.admit(observation), x, mu)
        return float(mu[self.index])

    def can_start(self, observation: Any) -> bool:
        """Whether the state is in the initiation set, and has an action that the option can take."""
        observation = self.learner.admit(observation)
        return self.learner.repertoire.initiates(self.index, observation) and self._has_action(observation)

    def termination_probability(self, observation: Any) -> float:
        """β(observation), or 1 where the option can take no action."""
        observation = self.learner.admit(observation)
        return 1.0 - self.learner.continuation(self.index, observation) if self._has_action(observation) else 1.0

    @property
    def weights(self) -> Floats:
        """θ, with value(s) = θᵀφ(s)."""
        self._require_model()
        return self.theta()

    @property
    def duration_weights(self) -> Floats:
        self._require_model()
        return self._solution("A duration").weights[:, DURATION]

    @property
    def transition(self) -> Floats:
        """F, with termination_features(s) = Fᵀφ(s). So the option is worth φ(s)ᵀ(θ + Fw) if V(s) = wᵀφ(s)."""
        solved, system, size = self._solution("A transition model"), self.learner.system, self.learner.encoder.size
        self._require_model()
        if not system.full:
            raise ParameterError("The features at termination were not learned. Pass full=True.")
        if size > MOST_TRANSITION_FEATURES:
            raise TaskError(f"A transition model is dense, and takes at most {MOST_TRANSITION_FEATURES:,} features.")

        def work_out() -> Floats:
            stops, dead = system.stops.block(self.index).toarray(), self.evidence.dead_states()
            stops[:, dead] -= system.a.block(self.index)[:, dead].toarray()
            transition = solved.solver(size)(stops)
            transition.flags.writeable = False
            return transition

        return solved.once("transition", work_out)

    def support(self, observation: Any) -> Support:
        """Whether the data can support a prediction for this state, and if not, why."""
        return self.evidence.support(self.learner.admit(observation), self.learner.phi(observation))

    def interval(self, observation: Any, level: float = 0.95) -> Interval:
        """The value with its confidence interval, which is unbounded where there is no `support`."""
        if not 0 < real("level", level) < 1:
            raise ParameterError(f"level must lie between 0 and 1, such as 0.95; got {level!r}.")
        self._solution("An interval")
        learner, errors = self.learner, self.learner.errors
        if errors is None or errors.steps != learner.clock.steps:
            raise ProtocolError("Intervals come from a log. Use fit(transitions, intervals=True).")
        value = self.value(observation)
        if not self.support(observation):
            return Interval(value, -math.inf, math.inf, math.inf, math.inf)
        return errors.interval(self.index, learner.admit(observation), learner.phi(observation), value, level)

    def theta(self) -> Floats:
        """θ as it stands, even if the option has not yet been seen to end."""
        self._require_task()
        if self.learner.least_squares:
            return self.learner.solution(self.index).weights[:, REWARD]
        return self.learner.learner.theta(self.index)

    def _require_task(self) -> None:
        if not hasattr(self.learner, "learner"):
            raise ProtocolError(f"This {type(self.learner).__name__} has not met a task yet: run or fit it first.")
        self.learner.learner.require_sound()

    def _solution(self, what: str) -> Solution:
        if not self.learner.least_squares:
            raise ParameterError(f'{what} needs method="least-squares".')
        self._require_task()
        return self.learner.solution(self.index)

    def _has_action(self, observation: Any) -> bool:
        dead = self.evidence.is_dead_end(observation, self.learner.phi(observation))
        return not dead and self.learner.has_action(self.index, observation)

    def _require_model(self) -> None:
        self._require_task()
        self.evidence.require_model()

    def _modelled(self, observation: Any) -> FeatureVector:
        x = self.learner.phi(observation)
        self.evidence.require_model(x)
        return x
