"""What an environment tells an agent about the task before it starts."""

from dataclasses import dataclass

from gluerl.errors import ParameterError
from gluerl.parameters import flag, real
from gluerl.spaces import Box, Discrete, Space


@dataclass(frozen=True)
class TaskSpec:
    """The spaces of a task, its discount, and whether its episodes end (`episodic=False` is a continuing task)."""

    observations: Space
    actions: Space
    discount: float = 1.0
    episodic: bool = True

    def __post_init__(self) -> None:
        for name in ("observations", "actions"):
            if not isinstance(space := getattr(self, name), Discrete | Box):
                raise ParameterError(
                    f"TaskSpec's {name} must be gluerl's Discrete(n) or Box(low, high); got {space!r}."
                )
        object.__setattr__(self, "discount", real("discount", self.discount, 0, 1))
        object.__setattr__(self, "episodic", flag("episodic", self.episodic))
