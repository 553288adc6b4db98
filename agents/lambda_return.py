"""The off-line λ-return algorithm: the forward view of TD(λ) (Sutton & Barto 2018, section 12.1)."""

from typing import Any

from numpy.random import Generator
from numpy.typing import ArrayLike

from gluerl import TaskSpec, compiled
from gluerl.agents.features import Features
from gluerl.agents.forward_view_agent import ForwardViewAgent
from gluerl.agents.prediction_agent import PredictionAgent
from gluerl.agents.schedules import Scheduled
from gluerl.agents.traces.episode_store import EpisodeStore
from gluerl.agents.traces.per_state import Lambda
from gluerl.parameters import choice

STEP, LAMBDA, OVERLAP = 0, 1, 2
NEGLIGIBLE_WEIGHT = 1e-15
SMALLEST_DIVISOR = 1e-4
MAGNIFIED = 1e6  # Keeps the small entries that the learner would drop from a trace, since division brings them back.


@compiled
class LambdaReturn(ForwardViewAgent):
    """When an episode stops, moves each of its states' values towards the λ-return.

        Gₜ = r + γ[(1 − λ)V(sₜ₊₁) + λGₜ₊₁];   θ += α(Gₜ − V(sₜ))φ(sₜ)

    It takes the parameters of `PredictionAgent`, and:

    Args:
        updates: "summed" takes every increment from the V that the episode began with, and has a default α ten times
            smaller. "sequential" updates t = 0, 1, … in turn, each from the latest V.
    """

    accepts_tuples = property(PredictionAgent.parts_accept_tuples)

    def __init__(
        self,
        features: Features | None = None,
        *,
        alpha: Scheduled | None = None,
        lambda_: Lambda = 0.8,
        gamma: float | None = None,
        updates: str = "summed",
        policy: Any = None,
        initial_value: float = 0.0,
        initial_weights: ArrayLike | None = None,
    ) -> None:
        super().__init__(features, alpha, lambda_, gamma, policy, initial_value, initial_weights)
        self.updates = choice("updates", updates, ("summed", "sequential"))

    def default_alpha(self) -> Any:
        return self.cautious_alpha() if self.updates == "summed" else super().default_alpha()

    def agent_init(self, task: TaskSpec, rng: Generator) -> None:
        super().agent_init(task, rng)
        self.store, self.summed = EpisodeStore(self.encoder, notes=3), self.updates == "summed"

    def remember(self, observation: Any) -> None:
        self.store.push(self.x)
        self.store.set_note(self.store.count - 1, self.lambda_at(observation), LAMBDA)

    def learn_the_rest(self) -> None:
        if self.summed:
            self.learn_summed(self.step_size())
        else:
            self.learn_in_turn(self.step_size())

    def lambda_after(self, t: int) -> float:
        """λ(sₜ₊₁), or 0 where the episode stops."""
        return self.store.note(t + 1, LAMBDA) if t + 1 < self.store.paid else 0.0

    def learn_summed(self, alpha: float) -> None:
        store = self.store
        target, value = 0.0, store.value(self.learner, store.paid)
        for t in range(store.paid - 1, -1, -1):
            lambda_ = self.lambda_after(t)
            target = store.reward(t) + self.gamma * ((1.0 - lambda_) * value + lambda_ * target)
            value = store.value(self.learner, t)
            store.set_note(t, alpha * (target - value), STEP)
        store.apply_notes(self.learner)

    def learn_in_turn(self, alpha: float) -> None:
        """Working out each Gₜ afresh would take time T², so the recursion is solved for Gₜ₊₁ instead.

        That divides by γλ, which magnifies rounding: G is worked out afresh whenever the divisors have added up.
        """
        store, learner = self.store, self.learner
        self.note_overlaps()
        target = divisor = 0.0
        for t in range(store.paid):
            if divisor < SMALLEST_DIVISOR:
                target, divisor = self.lambda_return(t), 1.0
            x, lambda_ = store.phi(t), self.lambda_after(t)
            step = alpha * (target - learner.value(x))
            learner.add(x, 0, step)
            divisor *= self.gamma * lambda_
            if divisor >= SMALLEST_DIVISOR:
                target += step * store.note(t, OVERLAP) - store.reward(t)
                target = (target / self.gamma - (1.0 - lambda_) * store.value(learner, t + 1)) / lambda_

    def note_overlaps(self) -> None:
        """φ(sₜ)ᵀ∇Gₜ: how far step t's update moves its own target. ∇Gₜ is a trace that runs backwards."""
        store, learner = self.store, self.learner
        for t in range(store.paid - 1, -1, -1):
            lambda_ = self.lambda_after(t)
            learner.decay(self.gamma * lambda_)
            if t + 1 < store.count:
                learner.mark(store.phi(t + 1), 0, MAGNIFIED * self.gamma * (1.0 - lambda_))
            store.set_note(t, learner.trace_dot(store.phi(t)) / MAGNIFIED, OVERLAP)

    def lambda_return(self, t: int) -> float:
        """Gₜ under the present weights."""
        total, weight = 0.0, 1.0
        while weight > NEGLIGIBLE_WEIGHT:
            lambda_, next_value = self.lambda_after(t), self.store.value(self.learner, t + 1)
            total += weight * (self.store.reward(t) + self.gamma * (1.0 - lambda_) * next_value)
            weight *= self.gamma * lambda_
            t += 1
        return total
