"""What the one-step control methods have in common. Each adds the `agent_step` that names its target."""

from gluerl import compiled
from gluerl.agents.action_value_agent import ActionValueAgent
from gluerl.agents.approximators import Approximator
from gluerl.agents.features import Features
from gluerl.agents.schedules import Scheduled


@compiled
class OneStepAgent(ActionValueAgent):
    """It takes the parameters of `ActionValueAgent`, but for those of the trace."""

    def __init__(
        self,
        features: Features | None = None,
        *,
        alpha: Scheduled | None = None,
        epsilon: Scheduled | None = None,
        temperature: Scheduled | None = None,
        gamma: float | None = None,
        initial_value: float = 0.0,
        approximator: Approximator | None = None,
    ) -> None:
        super().__init__(
            features,
            alpha=alpha,
            lambda_=0.0,
            epsilon=epsilon,
            temperature=temperature,
            gamma=gamma,
            initial_value=initial_value,
            approximator=approximator,
        )

    def agent_end(self, reward: float) -> None:
        self.move_towards(reward)

    def move_towards(self, target: float) -> None:
        """θ += α(target − Q(s, a))φ(s, a)."""
        if self.learning:
            self.learner.add(self.x, self.row, self.step_size() * (target - self.learner.value(self.x, self.row)))
            self.clock.steps += 1
