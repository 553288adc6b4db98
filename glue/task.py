"""What an environment tells an agent about the task before it starts."""

import math
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from gluerl.action_sets import action_set
from gluerl.errors import ParameterError, TaskError
from gluerl.parameters import flag, real
from gluerl.protocol import spec_text
from gluerl.protocol.layout import Layout, Range, Undeclared
from gluerl.spaces import Box, Discrete, Space


@dataclass(frozen=True)
class TaskSpec:
    """The spaces of a task, its discount, and whether its episodes end (`episodic=False` is a continuing task).

    `TaskSpec.parse(text)` and `str(task)` speak RL-Glue's task spec 3.0, which the other fields come from.
    """

    observations: Space
    actions: Space
    discount: float = 1.0
    episodic: bool = True
    _: KW_ONLY
    allowed: Callable[[Any, int], bool] | None = field(default=None, repr=False, compare=False)
    """Whether an action may be taken, as a function of (observation, action), if that depends on the state."""
    rewards: Range = field(default=(None, None), repr=False)
    extra: str = field(default="", repr=False)
    problem_type: str = field(default="", repr=False)
    observation_layout: Layout = field(default=Layout(), repr=False)
    """The ints, doubles and chars behind `observations`. Its `encode` gives back an observation's own dimensions."""
    action_layout: Layout = field(default=Layout(), repr=False)
    _source: str | None = field(default=None, init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        for name, layout_name in ("observations", "observation_layout"), ("actions", "action_layout"):
            if not isinstance(space := getattr(self, name), Discrete | Box):
                raise ParameterError(
                    f"TaskSpec's {name} must be gluerl's Discrete(n) or Box(low, high); got {space!r}."
                )
            layout = getattr(self, layout_name)
            if layout is getattr(TaskSpec, layout_name) or layout.space != space:
                object.__setattr__(self, layout_name, Layout.of(space))
        object.__setattr__(self, "allowed", action_set(self.allowed, self.actions))
        object.__setattr__(self, "discount", real("discount", self.discount, 0, 1))
        object.__setattr__(self, "episodic", flag("episodic", self.episodic))
        object.__setattr__(self, "rewards", _reward_range(self.rewards))
        if not isinstance(self.extra, str):
            raise ParameterError(f"TaskSpec's extra must be text; got {self.extra!r}.")
        if not isinstance(self.problem_type, str) or not spec_text.is_word(self.problem_type or "episodic"):
            raise ParameterError(f"TaskSpec's problem_type must be one word; got {self.problem_type!r}.")
        if not self.problem_type or self.episodic != _is_episodic(self.problem_type):
            object.__setattr__(self, "problem_type", "episodic" if self.episodic else "continuing")

    @staticmethod
    def parse(text: str, *, strict: bool = True) -> "TaskSpec":
        """Read version 3.0 or the older colon format. Any other text gives an `OpaqueTask`.

        A mistake in either format is a `TaskError`: at once or, with `strict=False`, when the contents are needed.
        """
        try:
            contents = spec_text.read(text)
        except TaskError as error:
            if strict:
                raise
            return OpaqueTask(text, str(error))
        if contents is None:
            return OpaqueTask(text)
        problem_type, discount, observations, actions, rewards, extra = contents
        task = TaskSpec(
            observations.space,
            actions.space,
            discount,
            _is_episodic(problem_type),
            rewards=rewards,
            extra=extra,
            problem_type=problem_type,
            observation_layout=observations,
            action_layout=actions,
        )
        object.__setattr__(task, "_source", text)
        return task

    @property
    def text(self) -> str:
        """The very text that was parsed, or else `str(task)`."""
        return str(self) if self._source is None else self._source

    def __str__(self) -> str:
        layouts = self.observation_layout, self.action_layout
        return spec_text.write(spec_text.Contents(self.problem_type, self.discount, *layouts, self.rewards, self.extra))


class OpaqueTask(TaskSpec):
    """An empty or private task spec. Observations and actions are `Value`s, and to ask for a space is a `TaskError`."""

    _complaint: str

    def __init__(self, text: str, complaint: str = "") -> None:
        form = f"in a private format, {text[:60]!r}" if text.strip() else "empty"
        vars(self).update(_source=text, _complaint=complaint or f"The task spec is {form}.")
        vars(self).update(observation_layout=Undeclared(), action_layout=Undeclared())

    def _refuse(self) -> Any:
        raise TaskError(
            f"{self._complaint} This agent needs to know the observations and actions: "
            "have the environment declare them in task spec 3.0."
        )

    observations = actions = discount = property(_refuse)

    @property
    def version(self) -> str | None:
        """The word after VERSION, by which a private format names itself."""
        words = self.text.split(maxsplit=2)
        return words[1] if len(words) > 1 and words[0] == "VERSION" else None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, OpaqueTask) and self.text == other.text

    def __hash__(self) -> int:
        return hash(self.text)

    def __str__(self) -> str:
        return self._source or ""

    def __repr__(self) -> str:
        return f"TaskSpec.parse({self.text!r})"


UNDECLARED = OpaqueTask("")


def declared_spaces(task: TaskSpec) -> tuple[Space | None, Space | None]:
    """The observations and the actions, or None for each if the task spec does not say."""
    return (None, None) if isinstance(task, OpaqueTask) else (task.observations, task.actions)


def _is_episodic(problem_type: str) -> bool:
    return problem_type.lower() != "continuing"


def _reward_range(rewards: Any) -> Range:
    try:
        low, high = (None if end is None else float(end) for end in rewards)
        if (-math.inf if low is None else low) <= (math.inf if high is None else high):
            return low, high
    except (TypeError, ValueError):
        pass
    raise ParameterError(f"TaskSpec's rewards must be (low, high), with None for an unknown end; got {rewards!r}.")
