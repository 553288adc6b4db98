"""Turns whatever goes wrong in a command into one message and an exit status."""

import os
import re
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import typer

from gluerl.errors import GlueError
from gluerl.experiments.sweeps import ResultsWarning
from gluerl.experiments.user_code import user_lines

FAILED, INTERRUPTED = 1, 130
RUN_KEYWORD = re.compile(r"\b(steps|episodes|max_episode_steps)=\.\.\.")


@contextmanager
def reported(show_traceback: bool, offer_no_compile: bool = False) -> Iterator[None]:
    """`offer_no_compile` says that the command has that option, and that it was not given."""
    try:
        with warnings.catch_warnings(action="always", category=ResultsWarning):
            warnings.showwarning = partial(_show_warning, warnings.showwarning)
            yield
    except KeyboardInterrupt:
        raise typer.Exit(INTERRUPTED) from None
    except Exception as error:
        if show_traceback:
            traceback.print_exception(error)
        else:
            print(f"Error: {describe(error, offer_no_compile)}", file=sys.stderr)
        raise typer.Exit(FAILED) from None


def _show_warning(usually: Callable[..., None], message: Warning | str, *details: Any) -> None:
    """Ours are about the user's files, so a line of our source would tell them nothing."""
    if isinstance(message, ResultsWarning):
        print(f"Warning: {message}", file=sys.stderr)
    else:
        usually(message, *details)


def describe(error: BaseException, offer_no_compile: bool) -> str:
    place = _place(error)
    if isinstance(error, GlueError):
        # The library's advice is worded for Python.
        message = RUN_KEYWORD.sub(lambda match: f"--{match[1].replace('_', '-')} N", str(error))
        message = message.replace("compile=False", "--no-compile") if offer_no_compile else message
        message = message.replace(
            "TileCoding(low=[...], high=[...])", '-a "features=TileCoding(low=[...], high=[...])"'
        )
        return f"{message} ({place})" if place else message
    if isinstance(error, OSError) and error.strerror and not place:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    text = error.msg if isinstance(error, SyntaxError) else str(error)
    headline = ": ".join([type(error).__name__, *text.strip().splitlines()[:1]]).rstrip(".")
    if place:
        return f"{place}: {headline}. Add --traceback to see it all."
    if offer_no_compile:
        return f"{headline}. Compiled code keeps no line numbers: add --no-compile to find the line."
    return f"{headline}. Add --traceback to see it all."


def _place(error: BaseException) -> str | None:
    """The innermost line of the user's own code that led to the error, or to its cause."""
    if isinstance(error, SyntaxError) and error.filename and os.path.isfile(error.filename):
        return f"{_short(error.filename)}, line {error.lineno}"
    frames = [(code, line) for code, line in user_lines(error) if os.path.isfile(code.co_filename)]
    if not frames:
        return _place(error.__cause__) if error.__cause__ else None
    own = [(code, line) for code, line in frames if "site-packages" not in code.co_filename]
    code, line = own[-1] if own else frames[0]
    return f"{_short(code.co_filename)}, line {line}" + f", in {code.co_name}" * (code.co_name != "<module>")


def _short(filename: str) -> Path:
    path = Path(filename)
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
