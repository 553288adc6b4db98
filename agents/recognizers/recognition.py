"""The recognition probabilities μ(s) = Σₐ b(s, a) c(s, a) of many options, learned together."""

import math

import numpy as np

from gluerl import DivergedError, compiled
from gluerl.agents.features import FeatureVector
from gluerl.agents.traces.linear_learner import RUNAWAY
from gluerl.spaces import Floats

LARGEST_LOGIT = 30.0  # Keeps c/μ̂ finite.
MANY = 8  # Options from which on the loops over them are worth running in vector registers.


@compiled(boundscheck=False, constants=("options",))
class LearnedRecognition:
    """Logistic regression on whether the behaviour's actions were recognized. It never sees the behaviour policy.

    μ̂ = 1 / (1 + exp(−wᵀφ(s)));   w += α′ (c − μ̂) φ(s)
    """

    def __init__(self, size: int, options: int) -> None:
        self.options, self.w = options, np.zeros(size * options)  # A feature's weights are neighbours.
        self.lanes = options

    @property
    def count(self) -> int:
        """The compiler unrolls a loop whose length is constant, and vectorises one whose length is not."""
        return self.options if self.options < MANY else self.lanes

    def estimate(self, x: FeatureVector, mu: Floats) -> None:
        w, options = self.w, self.count
        for o in range(options):
            mu[o] = 0.0
        for k in range(x.count):
            first, value = x.index(k) * self.options, x.value(k)
            for o in range(options):
                mu[o] += w[first + o] * value
        for o in range(options):
            z = -min(max(mu[o], -LARGEST_LOGIT), LARGEST_LOGIT)
            mu[o] = np.divide(1.0, 1.0 + (math.exp(z) if self.options < MANY else exp(z)))  # `/` would test for 0.

    def learn(self, x: FeatureVector, alpha: float, c: Floats, mu: Floats) -> None:
        w, options = self.w, self.count
        if not alpha * x.norm() < RUNAWAY:
            raise DivergedError("The recognition probability has diverged. Lower mu_alpha, or scale the features.")
        for k in range(x.count):
            first, value = x.index(k) * self.options, x.value(k)
            for o in range(options):
                w[first + o] += alpha * (c[o] - mu[o]) * value

    @property
    def weights(self) -> Floats:
        """A copy of w, one row an option."""
        return self.w.reshape(-1, self.options).T.copy()


def exp(z: float) -> float:
    """(e^(z/64))⁶⁴ by Taylor's series, which vectorises as a library call does not. Good to 10⁻⁶ up to |z| = 30."""
    t = z * (1 / 64)
    e = 1 / 120 + t * (1 / 720 + t * (1 / 5040 + t * (1 / 40320)))
    e = 1 + t * (1 + t * (1 / 2 + t * (1 / 6 + t * (1 / 24 + t * e))))
    e = (e * e) * (e * e)
    e = (e * e) * (e * e)
    return (e * e) * (e * e)
