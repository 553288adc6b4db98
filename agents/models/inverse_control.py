"""Control by an inverse model: decide on a change, and ask the model which action makes it."""

from collections.abc import Callable
from typing import Any

from numpy.typing import ArrayLike

from gluerl.agents.models.agent import ModelAgent
from gluerl.agents.models.inverse import InverseModel
from gluerl.parameters import require_function


class InverseControl(ModelAgent):
    """Takes the action that an inverse model gives for a desired change, within the task's range.

    Args:
        model: An `InverseModel`, or a function of (observation, change), such as an analytical model.
        desired: A function of the observation: the change that the next step should make.
        update_every, warm_up, epsilon, explorer: How it learns on-line, as in `ModelAgent`.
    """

    def __init__(
        self,
        model: InverseModel | Callable[[Any, Any], Any],
        desired: Callable[[Any], ArrayLike],
        *,
        update_every: int | None = None,
        warm_up: int | None = None,
        epsilon: float = 0.0,
        explorer: Any = None,
    ) -> None:
        if not isinstance(model, InverseModel):
            require_function("model, unless it is an InverseModel,", model, "observation", "change")
        super().__init__(model, update_every, warm_up, epsilon, explorer)
        self.desired = require_function("desired", desired, "observation")

    def act(self, observation: Any) -> Any:
        invert = self.learned.predict if isinstance(self.learned, InverseModel) else self.learned
        return invert(observation, self.desired(observation))
