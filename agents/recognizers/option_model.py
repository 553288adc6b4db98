"""What has been learned of one option, and how far the data bear it out."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from gluerl import ParameterError, ProtocolError, TaskError
from gluerl.agents.features import FeatureVector
from gluerl.agents.recognizers.least_squares import DURATION, ENDING, REWARD, dot
from gluerl.agents.recognizers.option_weights import SAMPLES
from gluerl.agents.recognizers.solution import Solution, solution
from gluerl.parameters import real
from gluerl.spaces import Floats

if TYPE_CHECKING:
    from gluerl.agents.recognizers.option_models import OptionModels

FEWEST_SAMPLES = 30
LEAST_MU = 0.01
MOST_LOST = 0.05
MOST_TRANSITION_FEATURES = 2**13  # F is dense: 512 MB.


@dataclass(frozen=True)
class Support:
    """The data behind a prediction. It is true if there is no `problem`."""

    visits: float
    """The steps that had the rarest of this state's features."""
    samples: float
    """Likewise, the recognized steps."""
    mu: float
    """The share of recognized steps among those with this state's features."""
    problem: str
    """Why the prediction is not to be trusted, or ""."""

    def __bool__(self) -> bool:
        return not self.problem


@dataclass(frozen=True)
class Interval:
    """A confidence interval for sampling error. It does not cover what the features cannot represent."""

    value: float
    low: float
    high: float
    standard_error: float


class OptionModel:
    """With T the step at which the option stops, and expectations under its policy π = bc/μ from s:

        value(s) = E[Σ γᵗ rₜ₊₁]     duration(s) = E[Σ γᵗ]     termination_features(s) = E[γᵀ φ(s_T)]

    The sums run over t < T. The end of an episode stops the option, and has no features.
    """

    def __init__(self, learner: "OptionModels", index: int) -> None:
        self.learner, self.index, option = learner, index, learner.option(index)
        self.recognizer, self.beta, self.initiation = option.recognizer, option.beta, option.initiation
        self.name = option.name or f"option {index}"

    def value(self, observation: Any) -> float:
        """The expected reward from here until the option stops."""
        x = self._ending_from(observation)
        return dot(self.theta(), x) if self.learner.least_squares else self.learner.learner.value(self.index, x)

    def duration(self, observation: Any) -> float:
        """The expected number of steps until the option stops, discounted as rewards are."""
        x = self._ending_from(observation)
        return dot(self.duration_weights, x)

    def termination_features(self, observation: Any) -> Floats:
        """The expected φ(s) where the option stops, discounted. With tabular features, each state's chance."""
        x = self._ending_from(observation)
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
        return (self.initiation is None or bool(self.initiation(observation))) and self._has_action(observation)

    def termination_probability(self, observation: Any) -> float:
        """β(observation), or 1 where the option can take no action."""
        observation = self.learner.admit(observation)
        return 1.0 - self.learner.continuation(self.index, observation) if self._has_action(observation) else 1.0

    @property
    def weights(self) -> Floats:
        """θ, with value(s) = θᵀφ(s)."""
        self._require_ending()
        return self.theta()

    @property
    def duration_weights(self) -> Floats:
        self._require_ending()
        return self._solution("A duration").weights[:, DURATION]

    @property
    def transition(self) -> Floats:
        """F, with termination_features(s) = Fᵀφ(s). So the option is worth φ(s)ᵀ(θ + Fw) if V(s) = wᵀφ(s)."""
        solved, system, size = self._solution("A transition model"), self.learner.system, self.learner.encoder.size
        self._require_ending()
        if not system.full:
            raise ParameterError("The features at termination were not learned. Pass full=True.")
        if size > MOST_TRANSITION_FEATURES:
            raise TaskError(f"A transition model is dense, and takes at most {MOST_TRANSITION_FEATURES:,} features.")
        dead = self._dead_ends()
        if (key := f"transition {dead.tolist()}") not in solved.known:
            stops = system.stops.block(self.index).toarray()
            stops[:, dead] -= system.a.block(self.index)[:, dead].toarray()
            solved.known[key] = solved.solver(size)(stops)
            solved.known[key].flags.writeable = False
        return solved.known[key]

    def support(self, observation: Any) -> Support:
        """Whether the data can support a prediction for this state, and if not, why."""
        learner, x = self.learner, self.learner.phi(observation)
        active = x.indices[: x.count][x.values[: x.count] != 0]
        visits, samples = learner.recognition.visits[active], learner.learner.column(SAMPLES)[self.index, active]
        least, fewest = (float(counts.min()) if len(counts) else 0.0 for counts in (visits, samples))
        mu, problem = min(1.0, float(samples.sum() / visits.sum())) if visits.any() else 0.0, ""
        if self.initiation is not None and not self.initiation(learner.admit(observation)):
            problem = "outside the initiation set"
        elif not learner.has_action(self.index, learner.admit(observation)):
            problem = "no action is recognized"
        elif least < FEWEST_SAMPLES:
            problem = "hardly visited"
        elif mu < LEAST_MU:
            problem = "mu is near 0"
        elif fewest < FEWEST_SAMPLES:
            problem = "few recognized actions"
        elif self._never_ends(x):
            problem = "the option never ends"
        elif learner.least_squares and abs(1 - dot(self._accounted(), x)) > MOST_LOST:
            problem = "the option leads out of the data"
        return Support(least, fewest, mu, problem)

    def interval(self, observation: Any, level: float = 0.95) -> Interval:
        """The value with its confidence interval, which is unbounded where there is no `support`.

        The error of θ is A⁻¹Σρδe to first order, and the variance of that sum is estimated by batch means.
        """
        from scipy.special import stdtrit

        if not 0 < real("level", level) < 1:
            raise ParameterError(f"level must lie between 0 and 1, such as 0.95; got {level!r}.")
        x, solved = self.learner.phi(observation), self._solution("An interval")
        if self.learner.checked_at != self.learner.clock.steps:
            raise ProtocolError("Intervals come from a log. Use fit(transitions, intervals=True).")
        value, residuals = self.value(observation), self.learner.system.residuals[self.index]
        if not self.support(observation):
            return Interval(value, -math.inf, math.inf, math.inf)
        batches = residuals.shape[1]
        if "errors" not in solved.known:
            solved.known["errors"] = solved.solver(batches)(residuals)
        errors = x.values[: x.count] @ solved.known["errors"][x.indices[: x.count]]
        error = float(errors.std(ddof=1)) * math.sqrt(batches)
        reach = error * float(stdtrit(batches - 1, (1 + level) / 2))
        return Interval(value, value - reach, value + reach, error)

    def theta(self) -> Floats:
        """θ as it stands, even if the option has not yet been seen to end."""
        self._require_task()
        if self.learner.least_squares:
            return self._solution("").weights[:, REWARD]
        return self.learner.learner.theta(self.index)

    def _require_task(self) -> None:
        if not hasattr(self.learner, "learner"):
            raise ProtocolError(f"This {type(self.learner).__name__} has not met a task yet: run or fit it first.")
        self.learner.learner.require_sound()

    def _solution(self, what: str) -> Solution:
        if not self.learner.least_squares:
            raise ParameterError(f'{what} needs method="least-squares".')
        self._require_task()
        return solution(self.learner.system, self.index, self.learner.ridge)

    def _has_action(self, observation: Any) -> bool:
        x = self.learner.phi(observation)
        return self.learner.has_action(self.index, observation) and int(x.indices[0]) not in self._dead_ends()

    def _dead_ends(self) -> Any:
        """The states of a table in which the behaviour, often seen, has never taken a recognized action."""
        learner, x = self.learner, self.learner.x
        if not (x.binary and x.full and x.capacity == 1):
            return np.zeros(0, np.int64)
        never = learner.learner.column(SAMPLES)[self.index] == 0
        return np.flatnonzero(never & (learner.recognition.visits >= FEWEST_SAMPLES))

    def _accounted(self) -> Floats:
        """The weights of the chance that the option ends within the data, which should be 1."""
        solved, dead = self._solution(""), self._dead_ends()
        if not len(dead):
            return solved.weights[:, ENDING]
        if (key := f"accounted {dead.tolist()}") not in solved.known:
            lost = -self.learner.system.a.block(self.index)[:, dead].sum(axis=1)
            solved.known[key] = solved.weights[:, ENDING] + solved.solver(1)(lost[:, None])[:, 0]
        return solved.known[key]

    def _never_ends(self, x: FeatureVector | None) -> bool:
        learner = self.learner
        if x is not None and learner.least_squares:
            return dot(self._solution("").weights[:, DURATION], x) > 0 and abs(dot(self._accounted(), x)) < 1e-9
        return bool(learner.samples[self.index] and not learner.endings[self.index] and not len(self._dead_ends()))

    def _require_ending(self, x: FeatureVector | None = None) -> None:
        self._require_task()
        if self._never_ends(x):
            raise TaskError(
                f"In the data so far {self.name} never ends{' from this state' * (x is not None)}, so its model has "
                "no limit. Raise beta, lower gamma, or gather data in which it ends."
            )

    def _ending_from(self, observation: Any) -> FeatureVector:
        x = self.learner.phi(observation)
        self._require_ending(x)
        return x
