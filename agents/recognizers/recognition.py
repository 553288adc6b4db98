"""The recognition probabilities μ(s) = Σₐ b(s, a) c(s, a) of many options, learned together."""

import math

import numpy as np

from gluerl import DivergedError, compiled
from gluerl.agents.features import FeatureVector
from gluerl.agents.traces.linear_learner import RUNAWAY
from gluerl.spaces import Floats

LARGEST_LOGIT = 30.0  # Keeps c/μ̂ finite.


@compiled(boundscheck=False, constants=("options",))
class LearnedRecognition:
    """Logistic regression on whether the behaviour's actions were recognized. It never sees the behaviour policy.

    μ̂ = 1 / (1 + exp(−wᵀφ(s)));   w += α′ (c − μ̂) φ(s)
    """

    def __init__(self, size: int, options: int) -> None:
        self.options, self.w = options, np.zeros(size * options)  # A feature's weights are neighbours.
        self.visits = np.zeros(size)  # Σ|φ|.
        self.errors = np.zeros(options)

    def estimate(self, x: FeatureVector, mu: Floats) -> None:
        w, options = self.w, self.options
        for o in range(options):
            mu[o] = 0.0
        for k in range(x.count):
            first, value = x.index(k) * options, x.value(k)
            for o in range(options):
                mu[o] += w[first + o] * value
        for o in range(options):
            mu[o] = 1.0 / (1.0 + math.exp(-max(mu[o], -LARGEST_LOGIT)))

    def learn(self, x: FeatureVector, alpha: float, c: Floats, mu: Floats) -> None:
        w, options, errors = self.w, self.options, self.errors
        if not alpha * x.norm() < RUNAWAY:
            raise DivergedError("The recognition probability has diverged. Lower mu_alpha, or scale the features.")
        for o in range(options):
            errors[o] = alpha * (c[o] - mu[o])
        for k in range(x.count):
            first, value = x.index(k) * options, x.value(k)
            self.visits[x.index(k)] += abs(value)
            for o in range(options):
                w[first + o] += errors[o] * value

    @property
    def weights(self) -> Floats:
        """A copy of w, one row an option."""
        return self.w.reshape(-1, self.options).T.copy()
