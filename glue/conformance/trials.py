"""The checks that agents and environments have in common, and the report that they add to."""

import copy
import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gluerl.compilation.marker import is_compiled
from gluerl.errors import GlueError
from gluerl.initialisation import REQUIRED, require_methods
from gluerl.notebooks import ShownAsText
from gluerl.result import Result
from gluerl.running import run
from gluerl.transitions import Transitions

STEPS, EPISODE_LIMIT = 1000, 250
SHORT_STEPS, SHORT_EPISODE_LIMIT = 200, 20  # Chaos can double a rounding error at every step.
ROUNDING = 1e-6


class ConformanceError(GlueError):
    """A plug-in failed `check_agent` or `check_environment`. An exception that it raised is the `__cause__`."""


@dataclass
class Report(ShownAsText):
    """What a plug-in passed, and what is legal but worth a look."""

    name: str
    passed: dict[str, str] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        rows = [*self.passed.items(), *(("remark", remark) for remark in self.remarks)]
        return "\n".join([f"{self.name} passed.", *(f"  {check:<9} {text}" for check, text in rows)])

    def failure(self, check: str, message: str) -> ConformanceError:
        return ConformanceError(f"{self.name} failed the {check} check. {message}")

    @contextmanager
    def blaming(self, check: str, situation: str = "", repair: str = "") -> Iterator[None]:
        """Turn whatever the plug-in raises into a failure of this check."""
        try:
            yield
        except ConformanceError:
            raise
        except GlueError as error:
            raise self.failure(check, f"{situation}: {error}" if situation else str(error)) from error
        except Exception as error:
            raised = f"{situation + ', it' if situation else 'It'} raised {type(error).__name__}: {error}"
            raise self.failure(check, f"{raised.rstrip('.')}. {repair}".rstrip()) from error


def copies(plugin: Any, role: str) -> tuple[Callable[[], Any], Report]:
    """A source of new plug-ins like this instance, class or factory, and an empty report on them."""
    is_factory = isinstance(plugin, type) or (callable(plugin) and not hasattr(plugin, REQUIRED[role][0]))
    make = plugin if is_factory else partial(copy.deepcopy, plugin)
    report = Report(getattr(plugin, "__name__", type(plugin).__name__))
    if is_factory:
        situation, repair = "When built without arguments", "Pass an instance, or a function that builds one."
    else:
        situation, repair = "When copied", "Pass its class, or a function that builds one."
    with report.blaming("interface", situation, repair):
        example = make()
    report.name = type(example).__name__
    with report.blaming("interface"):
        require_methods(example, role)
    return make, report


def _global_states() -> tuple[Any, Any]:
    return random.getstate(), np.random.get_state()  # noqa: NPY002


@contextmanager
def restoring_global_state() -> Iterator[None]:
    python, numpy = _global_states()
    try:
        yield
    finally:
        random.setstate(python)
        np.random.set_state(numpy)  # noqa: NPY002


@dataclass(frozen=True)
class Trial:
    """A run, and what the agent says that it learned, since a prediction agent's actions do not show it."""

    result: Result
    transitions: Transitions
    estimates: dict[str, NDArray[np.float64]]

    def difference(self, other: "Trial", tolerance: float = 0.0) -> str | None:
        """Where the two first part, if they do."""
        ours, theirs = vars(self.transitions), vars(other.transitions)
        first = {}
        for name in ours:
            same = np.isclose(ours[name], theirs[name], tolerance, tolerance).reshape(len(ours[name]), -1).all(axis=1)
            if not same.all():
                first[name] = int(same.argmin())
        if first:
            name = min(first, key=first.__getitem__)
            one, another = ours[name][first[name]].tolist(), theirs[name][first[name]].tolist()
            return f"at step {first[name] + 1}, the {name.replace('_', ' ')} is {one} against {another}"
        for name in sorted(self.estimates.keys() & other.estimates.keys()):
            one, another = self.estimates[name], other.estimates[name]
            if not np.allclose(one, another, tolerance, tolerance, equal_nan=True):
                return f"at the end, {name}(first observation) is {one.tolist()} against {another.tolist()}"
        return None


def trial(agent: Any, environment: Any, steps: int = STEPS, limit: int = EPISODE_LIMIT, compile: bool = False) -> Trial:
    result = run(
        agent, environment, steps=steps, max_episode_steps=limit, transitions=True, compile=compile, progress=False
    )
    assert result.transitions is not None
    estimates = {}
    for name in ("value", "action_values"):
        with suppress(Exception):  # These names are only a custom: the agent may lack them, or mean something else.
            estimates[name] = np.array(getattr(agent, name)(result.transitions.observation[0]), dtype=np.float64)
    return Trial(result, result.transitions, estimates)


def check_seeding(report: Report, make_pair: Callable[[], tuple[Any, Any]], init: str) -> None:
    """`init` is the name of the plug-in's initialisation method."""
    repair = f"Draw all randomness from the rng that {init} receives"
    random.random(), np.random.random()  # noqa: NPY002  # Or seeding them again, as in earlier trials, would not show.
    before = _global_states()
    with report.blaming("seeding"):
        pair = make_pair()
        first = trial(*pair)
    for module, old, new in zip(("random", "np.random"), before, _global_states(), strict=True):
        if not all(map(np.array_equal, old, new)):
            raise report.failure("seeding", f"It uses the global generator of {module}, which no seed sets. {repair}.")
    with report.blaming("seeding", "In a second instance"):
        twin = trial(*make_pair())
    if difference := first.difference(twin):
        raise report.failure(
            "seeding",
            f"Two runs with the same seed differ: {difference}. {repair}, and keep no state in the class or module.",
        )
    with report.blaming("seeding", f"After a second {init}", f"{init} must set everything up anew."):
        again = trial(*pair)
    if difference := first.difference(again):
        raise report.failure(
            "seeding",
            f"A second {init} does not start afresh: {difference}. "
            f"Whatever changes during a run, the generator included, must be set in {init} and not only in __init__.",
        )
    report.passed["seeding"] = f"a seed repeats the run, {init} starts afresh, and global random state is untouched"


def check_compiled(report: Report, make_pair: Callable[[], tuple[Any, Any]], where: str = "") -> None:
    with report.blaming("compiled"):
        plain, fast = (trial(*make_pair(), SHORT_STEPS, SHORT_EPISODE_LIMIT, compile) for compile in (False, True))
    if difference := plain.difference(fast, ROUNDING):
        raise report.failure(
            "compiled",
            f"Plain and compiled runs differ: {difference}. Look for whole numbers beyond 64 bits and for ties that "
            "rounding decides, or remove @compiled.",
        )
    report.remarks += fast.result.notes
    if fast.result.speed == ("compiled" if all(map(is_compiled, make_pair())) else "half-compiled"):
        report.passed["compiled"] = f"{SHORT_STEPS} steps{where} agree with plain Python up to rounding"
    else:
        report.remarks.append(f"The run{where} was only {fast.result.speed}, so its compiled form is unchecked.")
