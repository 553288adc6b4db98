"""Chooses what to compile, the whole loop or one side of it, and keeps the Python objects right."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

from numba.core import types

from gluerl.compilation.executables import RefusedError
from gluerl.compilation.kinds import kind_of
from gluerl.compilation.marker import is_compiled
from gluerl.compilation.mirror import Mirror, mirror_of
from gluerl.compilation.programs import Signatures
from gluerl.compilation.tripwire import Tripwire, shares_a_list
from gluerl.errors import CompileError, GlueError
from gluerl.loop import Loop
from gluerl.result import Speed

Advance = Callable[[int, int, int], tuple[int, int]]


class Accelerator:
    def __init__(self, loop: Loop, agent: object, environment: object, observation: Any) -> None:
        self.loop, self.plugins = loop, {"agent": agent, "environment": environment}
        seen, action, reward = kind_of(observation), kind_of(loop.action), types.float64
        self.signatures: dict[str, Signatures] = {
            "loop": {"advance": (types.int64,) * 3},
            "agent": {"agent_start": (seen,), "agent_step": (reward, seen), "agent_end": (reward,), "agent_cutoff": ()},
            "environment": {"env_start": (), "env_step": (action,)},
        }
        sides = [side for side, plugin in self.plugins.items() if is_compiled(plugin)]
        self.choices = ["loop", *sides] if len(sides) == 2 else sides
        """What might compile, best first."""
        self.notes = [f"{type(p).__name__} is not @compiled." for p in self.plugins.values() if not is_compiled(p)]
        self.mirror: Mirror | None = None

    @property
    def speed(self) -> Speed:
        return "plain" if not self.choices else "compiled" if self.choices[0] == "loop" else "half-compiled"

    @contextmanager
    def engaged(self) -> Iterator[Advance]:
        """Lend the objects to machine code. They are up to date again afterwards, however it ends."""
        mirror = self.prepare()
        if mirror is None:
            yield self.loop.advance
            return
        whole = self.choices[0] == "loop"
        try:
            with self.whole(mirror) if whole else self.one_side(mirror, self.choices[0]) as advance:
                yield advance
        except Exception as error:
            if not isinstance(error, GlueError):
                error.add_note("If this came from compiled code, compile=False will show the line.")
            raise
        except GeneratorExit:  # The caller stopped early.
            self.require_unchanged_captures()
            raise
        self.require_unchanged_captures()

    def require_unchanged_captures(self) -> None:
        if self.mirror and (name := self.mirror.changed_capture()):
            raise CompileError(
                f"`{name}` changed during the run, but compiled code reads globals and closure variables only once. "
                "Keep it in an attribute of the object that reads it, or pass compile=False."
            )

    def prepare(self) -> Mirror | None:
        if self.mirror and not self.mirror.push(self.root()):
            self.mirror = None
        while self.choices and not self.mirror:
            part = self.choices[0]
            try:
                likeness = part, *map(type, self.plugins.values()), *self.signatures[part].values()
                self.mirror = mirror_of(self.root(), self.signatures[part], part != "loop", likeness)
            except RefusedError as error:
                if error.refusal.firm:
                    raise error.refusal.error() from None
                self.give_up(f"Not compiled: {error.refusal.summary}")
            else:
                others = [plugin for side, plugin in self.plugins.items() if part not in (side, "loop")]
                if any(shares_a_list(other, self.mirror) for other in others):
                    self.give_up("Not compiled: the plain side and the compiled side share a list.")
        return self.mirror

    def root(self) -> object:
        return self.loop if self.choices[0] == "loop" else getattr(self.loop, self.choices[0])

    def give_up(self, note: str) -> None:
        self.choices, self.mirror = self.choices[1:], None
        if note not in self.notes:
            self.notes.append(note)

    @contextmanager
    def whole(self, mirror: Mirror) -> Iterator[Advance]:
        try:
            yield mirror.methods["advance"]
        finally:
            mirror.pull()

    @contextmanager
    def one_side(self, mirror: Mirror, side: str) -> Iterator[Advance]:
        plain = getattr(self.loop, side)

        def hand_back() -> None:
            if getattr(self.loop, side) is not plain:
                tripwire.disarm()
                setattr(self.loop, side, plain)
                mirror.pull()

        def alarm() -> None:
            hand_back()
            self.give_up(f"Not compiled: plain code uses the {side}'s attributes while it runs.")
            self.choices = []

        tripwire = Tripwire(mirror, alarm)
        setattr(self.loop, side, SimpleNamespace(**mirror.methods))
        try:
            yield self.loop.advance
        finally:
            hand_back()
