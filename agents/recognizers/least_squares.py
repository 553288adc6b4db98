"""The least-squares form of the recognizer update, after LSTD(λ) (Boyan 2002)."""

import numpy as np

from gluerl import DivergedError, TaskError, compiled
from gluerl.agents.features import FeatureVector
from gluerl.agents.traces import LinearLearner

MOST_FEATURES = 2**14  # A is dense: 2 GB.


@compiled(boundscheck=False)
class LeastSquares:
    """A += ρ e (φ − γ′φ′)ᵀ;   b += ρ r e;   θ = (A + εI)⁻¹ b."""

    def __init__(self, size: int, ridge: float) -> None:
        if size > MOST_FEATURES:
            raise TaskError(
                f"{size:,} features are too large for memory: least squares keeps a square matrix, of at most "
                f'{MOST_FEATURES:,} features. Use fewer, or method="stabilised".'
            )
        self.a, self.b, self.ridge = np.zeros((size, size)), np.zeros(size), ridge
        self.solved = True

    def accumulate(
        self, learner: LinearLearner, rho: float, reward: float, x: FeatureVector, gamma: float, x_next: FeatureVector
    ) -> None:
        a = self.a
        for n in range(learner.traced_count):
            i, trace = learner.trace(n)
            weight = rho * trace
            learner.require_finite(weight)
            self.b[i] += weight * reward
            for k in range(x.count):
                a[i, x.index(k)] += weight * x.value(k)
            for k in range(x_next.count):
                a[i, x_next.index(k)] -= weight * gamma * x_next.value(k)
        self.solved = False

    def solve(self, learner: LinearLearner) -> None:
        """Bring the learner's weights up to date."""
        if not self.solved:
            seen = np.flatnonzero(self.a.any(axis=1) | (self.b != 0))  # Any other weight is 0.
            a = self.a[np.ix_(seen, seen)]
            a[np.diag_indices_from(a)] += self.ridge
            theta = np.zeros(len(self.b))
            theta[seen] = np.linalg.solve(a, self.b[seen])
            if not np.isfinite(theta).all():
                raise DivergedError('The least-squares solution has diverged. Use traces="truncated".')
            learner.weights, self.solved = theta, True
