"""Settles the types of a surveyed object's attributes, and compiles its entry methods for them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

from numba.core import types

from gluerl.compilation import cache
from gluerl.compilation.bytecode import digest
from gluerl.compilation.executables import Entry, RefusedError, compiling, executable, typed
from gluerl.compilation.kinds import Kind, join, required, shows_as
from gluerl.compilation.nodes import varies
from gluerl.compilation.objects import Object, Widths, object_type
from gluerl.compilation.refusals import Refusal
from gluerl.compilation.survey import Survey
from gluerl.progress import announce_compilation

Signatures: TypeAlias = dict[str, tuple[Kind, ...]]
"""The argument types of each entry method."""

MOST_ROUNDS = 50


@dataclass
class Program:
    first: Widths
    """The types that the attributes had when it was compiled."""
    widths: Widths
    objects: dict[str, Object]
    methods: dict[str, Callable[..., Any]]


_programs: dict[str, list[Program]] = {}
_refused: dict[str, Refusal] = {}


def program_for(survey: Survey, signatures: Signatures, gil: bool) -> Program:
    key = digest(survey.root.shape, {name: [kind.name for kind in kinds] for name, kinds in signatures.items()}, gil)
    present = _present_widths(survey)
    for program in _programs.get(key, ()):
        if _suits(present, program.first, program.widths):
            return program
    attempt = digest(key, sorted((name, kind.name) for name, kind in present.items()))
    if attempt in _refused:
        raise RefusedError(_refused[attempt])

    def entries(widths: Widths) -> tuple[dict[str, Object], dict[str, Entry]]:
        objects: dict[str, Object] = {}
        root = object_type(survey.root, widths, objects)
        members: Any = survey.root.members
        return objects, {name: Entry(members[name].target, (root, *kinds), gil) for name, kinds in signatures.items()}

    with compiling():
        settled = cache.load(key) or []
        first, widths = next((pair for pair in settled if _suits(present, *pair)), (present, None))
        units: dict[str, Any] = {}
        if widths is None:
            announce_compilation()
            try:
                widths, units = _widen(present, lambda widths: entries(widths)[1])
            except RefusedError as error:
                if not error.refusal.firm:
                    _refused[attempt] = error.refusal
                raise
        objects, methods = entries(widths)
        program = Program(first, widths, objects, {n: executable(e, units.get(n)) for n, e in methods.items()})
        if units:
            cache.save(key, [*settled, (first, widths)])
    _programs.setdefault(key, []).append(program)
    return program


def _present_widths(survey: Survey) -> Widths:
    widths: Widths = {}
    for node in survey.nodes.values():
        for name, found in node.fields.items():
            if node.shape and varies(found):
                joined = join(widths.get((node.shape, name), found.kind), found.kind)
                if joined is None:
                    raise RefusedError(Refusal(f"two {node.cls.__name__} objects hold different types in `{name}`"))
                widths[node.shape, name] = joined
    return widths


def _suits(present: Widths, first: Widths, widths: Widths) -> bool:
    """Whether widening from the present types would end where it did before, as it does after a run of the code."""
    return all(between(kind, first[key], widths[key]) for key, kind in present.items())


def between(kind: Kind, narrow: Kind, wide: Kind) -> bool:
    if kind == types.none:
        return kind in (narrow, wide) or isinstance(wide, types.Optional)
    return kind in (narrow, wide) or shows_as(kind, required(wide))


def _widen(present: Widths, entries: Callable[[Widths], dict[str, Entry]]) -> tuple[Widths, dict[str, Any]]:
    from gluerl.compilation import rewrites, units, widening  # noqa: F401

    units.forget_refusals()
    widths = dict(present)
    for _ in range(MOST_ROUNDS):
        found, wider = {name: typed(entry) for name, entry in entries(widths).items()}, dict(widths)
        for unit in found.values():
            widening.merge(wider, unit.wanted)
        # While an attribute is wrongly taken for None, so is all that is computed from it. Settle those first.
        discovered = {key: kind for key, kind in wider.items() if widths.get(key) == types.none != kind}
        wider = widening.assign_strays(widths, wider)
        if wider != widths:
            widths = widths | discovered if discovered else wider
        else:
            if refusals := [unit.refusal for unit in found.values() if unit.refusal]:
                raise RefusedError(max(refusals, key=lambda refusal: refusal.firm))
            return widths, found
    raise RefusedError(Refusal("the types of its attributes never settle"))
