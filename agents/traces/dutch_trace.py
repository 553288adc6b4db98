"""The true online update (van Seijen & Sutton 2014), in the form that stays exact when α changes."""

from gluerl import compiled
from gluerl.agents.features.vector import FeatureVector
from gluerl.agents.traces.linear_learner import LinearLearner


@compiled
class DutchTrace:
    """Drives a learner with accumulating traces. With V = θᵀφ, and V_old the last step's V′:

        e += α(1 − eᵀφ)φ;   θ += (r + γV′ − V_old)e − α(V − V_old)φ;   e ← γλe

    V_old cancels while e is empty, so cutting the learner's trace is all that a new episode needs.
    """

    def __init__(self) -> None:
        self.old_value = 0.0

    def learn(
        self,
        learner: LinearLearner,
        x: FeatureVector,
        action: int,
        target: float,
        next_value: float,
        alpha: float,
        decay: float,
    ) -> None:
        """`next_value` is V′, taken before this update; `target` is r + γV′; `decay` is γλ."""
        value = learner.value(x, action)
        old_value = self.old_value if learner.traced_count else value
        learner.mark(x, action, alpha * (1.0 - learner.trace_dot(x, action)))
        learner.update(target - old_value)
        learner.add(x, action, -alpha * (value - old_value))
        learner.decay(decay)
        self.old_value = next_value
