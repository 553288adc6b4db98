"""The eligibility trace of an option that is learned off-policy, and the weight k with which states enter it."""

from gluerl import compiled
from gluerl.agents.features import FeatureVector
from gluerl.agents.traces import LinearLearner

TRACES = ("published", "plain", "truncated", "emphatic")


@compiled
class OptionTrace:
    """With g the restart weight, and the new k in the second equation:

        published    k ← ργ′k + g(s′)    e ← λργ′e + k φ(s′)
        emphatic     the same k          e ← λργ′e + (λg + (1 − λ)k) φ(s′)
        plain        k = g(s′)           e ← λργ′e + k φ(s′)
        truncated    k = g(s′)           e ← λ min(1, ρ) γ′e + k φ(s′)

    Whenever k passes `cut`, both start afresh in s′.
    """

    def __init__(self, learner: LinearLearner, kind: str, cut: float) -> None:
        self.learner, self.cut = learner, cut
        self.follows_on = kind in ("published", "emphatic")
        self.emphatic, self.truncated = kind == "emphatic", kind == "truncated"
        self.k = 0.0
        self.norm = 0.0  # ‖e‖₁; an upper bound on it if features can be negative.

    def restart(self, x: FeatureVector, g: float) -> None:
        self.k = g
        self.extend(0.0, x, g)

    def advance(self, x_next: FeatureVector, rho: float, gamma: float, lambda_: float, g: float) -> None:
        self.k = rho * gamma * self.k + g if self.follows_on else g
        decay = lambda_ * (min(1.0, rho) if self.truncated else rho) * gamma
        if self.k > self.cut:
            self.k, decay = g, 0.0
        self.extend(decay, x_next, lambda_ * g + (1.0 - lambda_) * self.k if self.emphatic else self.k)

    def extend(self, decay: float, x: FeatureVector, amount: float) -> None:
        self.learner.require_finite(amount)
        self.learner.decay(decay)
        self.learner.mark(x, 0, amount)
        self.norm = decay * self.norm + amount * x.norm()
