"""The errors that GlueRL raises on purpose. Each message names the cause and the repair."""

from collections.abc import Iterable
from difflib import SequenceMatcher, get_close_matches
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gluerl.result import Result


class GlueError(Exception):
    """The base of them all.

    Compiled code cannot format numbers, so the message may be a template: `GlueError("got {}", value)`.
    """

    step: int | None = None
    """How many environment steps had been taken, if the error interrupted a run."""
    result: "Result | None" = None
    """What `run` had recorded until then."""

    def __str__(self) -> str:
        template, *values = self.args or ("",)
        message = str(template).format(*values) if values else str(template)
        return message if self.step is None else f"At step {self.step:,}: {message}"


class ParameterError(GlueError, ValueError):
    """A parameter is out of range or of the wrong kind."""


class UnknownParameterError(ParameterError, TypeError):
    """A parameter's name is misspelt."""


class TaskError(GlueError, ValueError):
    """An agent or a feature map cannot handle the task."""


class ProtocolError(GlueError, ValueError):
    """A plug-in or an experiment broke the rules: an illegal action, a NaN, a step before the start."""


class CompileError(GlueError, TypeError):
    """A `@compiled` class holds something that cannot become machine code."""

    def _render_traceback_(self) -> list[str]:
        """What IPython shows in the place of a traceback. The message already names the line at fault."""
        return [f"{type(self).__name__}: {self}"]


class DivergedError(GlueError, ArithmeticError):
    """A learner's weights have grown without bound."""


class StorageError(GlueError):
    """A file cannot be written or read, or is not the file that was asked for."""


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or two that are about as near, or lists them all."""
    known = list(known)
    if nearest := get_close_matches(name.lower(), known, n=2):
        likeness = [SequenceMatcher(None, each, name.lower()).ratio() for each in nearest]
        offered = nearest if likeness[0] - likeness[-1] < 0.03 else nearest[:1]
        return f"Did you mean {' or '.join(map(repr, offered))}?"
    return f"Choose from: {', '.join(known)}." if known else "There are none."
