"""n-step returns at a cost a step that does not depend on n.

The window's rewards lie on two sides of a boundary. An older step notes the discounted sum from itself up to the
boundary, and a newer one that from the boundary up to itself. Any sum that begins at the oldest step is two such notes
joined. When the older side runs out the boundary moves to the present, so each reward is summed twice in all.
"""

from typing import Any

from gluerl import compiled
from gluerl.agents.features.base import Features
from gluerl.agents.traces.episode_store import EpisodeStore

SUM, DISCOUNT = 0, 1


@compiled(boundscheck=False, constants=("width",))
class NStepWindow(EpisodeStore):
    """An `EpisodeStore` that gives the n-step returns of its oldest step. It uses the notes itself.

    After each `pay` and `push`, if `paid` has reached n: `learn` step 0 from `n_step_return`, and `drop_oldest`.
    At an ending or a cut-off, do the same until `paid` is 0.
    """

    def __init__(self, features: Features) -> None:
        super().__init__(features, notes=2)
        self.older = self.summed = 0  # The steps before the boundary, and all those with notes.

    def clear(self) -> None:
        super().clear()
        self.older = self.summed = 0

    def drop_oldest(self) -> None:
        super().drop_oldest()
        self.older -= 1
        self.summed -= 1

    def n_step_return(self, learner: Any, n: int, gamma: float) -> float:
        """r₁ + … + γⁿ⁻¹rₙ + γⁿV(sₙ), or Q(sₙ, aₙ), from the oldest step. It stops short where the episode does."""
        self.sum_rewards(gamma)
        n, older = min(n, self.paid), self.older
        total, discount = self.note(0, SUM), self.note(0, DISCOUNT)
        if n > older:
            total += discount * self.note(n - 1, SUM)
            discount *= self.note(n - 1, DISCOUNT)
        elif n < older:
            discount = self.note(older - n, DISCOUNT)
            total -= discount * self.note(n, SUM)
        return total + discount * self.value(learner, n)

    def sum_rewards(self, gamma: float) -> None:
        total, discount = 0.0, 1.0
        if self.older <= 0:
            self.older = self.summed = self.paid
            for t in range(self.paid - 1, -1, -1):
                total, discount = self.reward(t) + gamma * total, gamma * discount
                self.set_note(t, total, SUM)
                self.set_note(t, discount, DISCOUNT)
        for t in range(self.summed, self.paid):
            total, discount = (self.note(t - 1, SUM), self.note(t - 1, DISCOUNT)) if t > self.older else (0.0, 1.0)
            self.set_note(t, total + discount * self.reward(t), SUM)
            self.set_note(t, gamma * discount, DISCOUNT)
        self.summed = self.paid
