"""The eligibility traces of options that are learned off-policy, and the weights k with which states enter them."""

from typing import Any

import numpy as np

from gluerl import compiled
from gluerl.agents.features import FeatureVector

TRACES = ("published", "plain", "truncated", "emphatic")


@compiled(boundscheck=False)
class OptionTrace:
    """With g the restart weight, and the new k in the second equation:

        published    k ← ργ′k + g(s′)    e ← λργ′e + k φ(s′)
        emphatic     the same k          e ← λργ′e + (λg + (1 − λ)k) φ(s′)
        plain        k = g(s′)           e ← λργ′e + k φ(s′)
        truncated    k = g(s′)           e ← λ min(1, ρ) γ′e + k φ(s′)

    Whenever k passes `cut`, both start afresh in s′. A rejected action has ρ = 0, so it uses neither and erases both.
    A state therefore enters only once its action is recognized, and a rejection costs nothing.
    """

    def __init__(self, store: Any, options: int, kind: str, cut: float) -> None:
        self.store, self.cut = store, cut  # `OptionWeights` or `ListedTraces`.
        self.follows_on = kind in ("published", "emphatic")
        self.emphatic, self.truncated = kind == "emphatic", kind == "truncated"
        self.k, self.rho, self.gamma = np.zeros(options), np.zeros(options), np.zeros(options)
        self.norm = np.zeros(options)  # ‖e‖₁; an upper bound on it if features can be negative.
        self.now, self.due = 0, np.full(options, -1)  # An option's ρ and γ′ hold only for the moment that is due.

    def enter(self, o: int, x: FeatureVector, lambda_: float, g: float) -> float:
        """Bring k and e up to the state x, and return ‖e‖₁."""
        rho, gamma = self.rho[o], self.gamma[o] * (self.due[o] == self.now)
        k = rho * gamma * self.k[o] + g if self.follows_on else g
        decay = lambda_ * (min(1.0, rho) if self.truncated else rho) * gamma
        if k > self.cut:
            k, decay = g, 0.0
        amount = lambda_ * g + (1.0 - lambda_) * k if self.emphatic else k
        self.store.renew(o, decay, amount, x)
        self.k[o], self.norm[o] = k, decay * self.norm[o] + amount * x.norm()
        return float(self.norm[o])

    def leave(self, o: int, rho: float, gamma: float) -> None:
        self.rho[o], self.gamma[o], self.due[o] = rho, gamma, self.now + 1
