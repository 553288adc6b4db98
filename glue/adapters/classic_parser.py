"""The classic codec's `TaskSpecVRLGLUE3.TaskSpecParser`, as a view of our own parser's result."""

from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any

from gluerl.protocol.layout import Range
from gluerl.protocol.spec_text import SPECIAL, VERSION
from gluerl.task import OpaqueTask, TaskSpec

WORDS = {end: word for word, end in SPECIAL.items()}


def _getter(read: Callable[[TaskSpec], Any]) -> Callable[["TaskSpecParser"], Any]:
    """As in the original, the answer is "" if the spec is not valid."""

    @wraps(read)
    def get(parser: "TaskSpecParser") -> Any:
        return read(parser.task) if parser.valid else ""

    return get


def _pairs(ranges: Iterable[Range]) -> list[list[Any]]:
    return [[WORDS.get(end, end) for end in ends] for ends in ranges]


def _section(task: TaskSpec, keyword: str, following: str) -> str:
    return str(task).partition(f" {keyword} ")[2].partition(f" {following} ")[0]


def _in_full(section: str) -> str:
    """The original writes out the parts of a space that are absent."""
    ranges, _, chars = section.partition("CHARCOUNT")
    ints, _, doubles = (part.strip() for part in ranges.removeprefix("INTS").partition("DOUBLES"))
    return f"INTS {ints or '(0 0 0)'} DOUBLES {doubles or '(0 0 0)'} CHARCOUNT {chars.strip() or 0}"


class TaskSpecParser:
    """Ranges come as [low, high], with "UNSPEC", "NEGINF" or "POSINF" for an end that is not a number."""

    def __init__(self, ts: str) -> None:
        self.ts, self.task = ts, TaskSpec.parse(ts, strict=False)
        self.valid = not isinstance(self.task, OpaqueTask)
        self.last_error = "" if self.valid else f"this is not a task spec of version {VERSION}"

    def Validate(self) -> bool:
        return self.valid

    def getVersion(self) -> str:
        return (self.task.version or "") if isinstance(self.task, OpaqueTask) else VERSION

    def isSpecial(self, maxOrMin: object) -> bool:
        return isinstance(maxOrMin, str) and maxOrMin in SPECIAL

    getProblemType = _getter(lambda task: task.problem_type)
    getDiscountFactor = _getter(lambda task: task.discount)
    getExtra = _getter(lambda task: task.extra.strip())
    getIntObservations = _getter(lambda task: _pairs(task.observation_layout.ints))
    getDoubleObservations = _getter(lambda task: _pairs(task.observation_layout.doubles))
    getCharCountObservations = _getter(lambda task: task.observation_layout.chars)
    getIntActions = _getter(lambda task: _pairs(task.action_layout.ints))
    getDoubleActions = _getter(lambda task: _pairs(task.action_layout.doubles))
    getCharCountActions = _getter(lambda task: task.action_layout.chars)
    getRewardRange = _getter(lambda task: _pairs([task.rewards]))
    getObservations = _getter(lambda task: _in_full(_section(task, "OBSERVATIONS", "ACTIONS")))
    getActions = _getter(lambda task: _in_full(_section(task, "ACTIONS", "REWARDS")))
    getReward = _getter(lambda task: _section(task, "REWARDS", "EXTRA"))
