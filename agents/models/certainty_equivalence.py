"""Certainty-equivalent control: plan as if the counted model were the truth."""

from typing import Any

from gluerl import ParameterError, TaskSpec
from gluerl.agents.models.agent import ModelAgent
from gluerl.agents.models.counted import CountedModel
from gluerl.agents.planning import value_iteration
from gluerl.agents.planning.plan import greedy

NEARLY_ONE = 0.999
TOLERANCE = 1e-6


class CertaintyEquivalence(ModelAgent):
    """Counts transitions as it goes, and acts by value iteration on the counts.

    Where the task has no discount and the model names none, it plans with 0.999: early counts can show a cycle
    with no way out, whose undiscounted value is infinite. Ties break at random, so it wanders until it finds a reward.

    Args:
        model: The counts to begin with, and their settings. Left out, there are none.
        update_every, warm_up, epsilon, explorer: How it learns on-line, as in `ModelAgent`.

    Attributes:
        plan: The latest result of `value_iteration`.
    """

    honours_allowed = True

    def __init__(
        self,
        model: CountedModel | None = None,
        *,
        update_every: int = 100,
        warm_up: int | None = None,
        epsilon: float = 0.1,
        explorer: Any = None,
    ) -> None:
        if not isinstance(model, CountedModel | None):
            raise ParameterError(f"model must be a CountedModel; got {model!r:.80}.")
        super().__init__(model or CountedModel(), update_every, warm_up, epsilon, explorer)

    def setup(self, task: TaskSpec) -> None:
        self.learned.task, given = task, self.learned.gamma
        self.gamma = given if given is not None else NEARLY_ONE if task.discount == 1 else task.discount

    def replan(self) -> None:
        self.plan = value_iteration(self.learned.model(self.gamma), TOLERANCE)
        self._best = greedy(self.plan.q)

    def act(self, observation: int) -> int:
        best = self._best[observation].nonzero()[0]
        return int(best[int(self.rng.random() * len(best))])
