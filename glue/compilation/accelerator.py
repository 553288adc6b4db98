"""Runs the loop as machine code, with as many of its sides inlined as can be, and keeps the Python objects right."""

from collections.abc import Iterator
from contextlib import contextmanager

from numba.core import types

from gluerl.checked import Checks
from gluerl.compilation.foreign import stand_ins
from gluerl.compilation.loans import Loan
from gluerl.compilation.marker import is_compiled
from gluerl.compilation.mirror import Mirror
from gluerl.compilation.readers import Holder
from gluerl.compilation.tripwire import Tripwire, reached_from
from gluerl.errors import GlueError
from gluerl.loop import Advance, Loop
from gluerl.result import Speed

ADVANCE = {"advance": (types.int64,) * 3}
ITEMS_A_STEP = 8
"""About this many items of collections go to machine code and back in the time of one simple step in Python."""
FREE_STEPS, MOST_DEBT = 40, 10_000
BURDENED = (
    "Not compiled between frequent stops: copying or checking the lists, dicts and global arrays at each callback "
    "or rl_episode took longer than the steps did. Keep arrays in attributes, or stop less often."
)


class Accelerator:
    def __init__(self, loop: Loop, checks: Checks, inline: bool = True) -> None:
        self.loop, self.checks = loop, checks
        self.plugins = {"agent": checks.agent, "environment": checks.environment}
        sides = [side for side, plugin in self.plugins.items() if inline and is_compiled(plugin)]
        self.choices = ["both", *sides] if len(sides) == 2 else sides or ["neither"]
        """What might be inlined, best first."""
        self.notes = [f"{type(p).__name__} is not @compiled." for p in self.plugins.values() if not is_compiled(p)]
        self.own_sides = self.sides = loop.agent, loop.environment
        self.loan: Loan | None = None
        self.toll = self.debt = 0
        """In plain steps: what the latest loan cost, and by how much the loans have outweighed the steps in them."""

    @property
    def speed(self) -> Speed:
        choice = self.choices[0] if self.choices and BURDENED not in self.notes else "neither"
        return "plain" if choice == "neither" else "compiled" if choice == "both" else "half-compiled"

    def head_start(self) -> int:
        """How many steps to take in Python first, since the next stop may come too soon for a loan to pay.

        It goes by counts and not by the clock, so that a seed gives the same rounding each time.
        """
        if self.debt <= MOST_DEBT or not self.toll:
            return 0
        self.note(BURDENED)
        return self.toll

    @contextmanager
    def engaged(self) -> Iterator[Advance]:
        """Lend the objects to machine code. They are up to date again afterwards, however it ends."""
        present, first_step = (self.loop.agent, self.loop.environment), self.loop.steps
        try:
            mirror = self.prepare()
            if mirror is None:
                yield self.loop.advance
            elif self.choices[0] == "both":
                assert self.loan
                try:
                    yield mirror.methods["advance"]
                except GeneratorExit:  # The caller stopped early.
                    pass
                finally:
                    self.loan.end()
                mirror.check_captures(hasty=True)
            else:
                with self.watching(mirror):
                    yield mirror.methods["advance"]
        except Exception as error:
            if not isinstance(error, GlueError) and self.speed != "plain":
                error.add_note("If this came from compiled code, compile=False will show the line.")
            raise
        finally:
            self.loop.agent, self.loop.environment = present
            self.debt = min(2 * MOST_DEBT, max(0, self.debt + self.toll - (self.loop.steps - first_step)))

    def prepare(self) -> Mirror | None:
        loop = self.loop
        while self.choices:
            inlined = self.choices[0]
            if not self.loan:
                if inlined != "both":
                    self.sides = stand_ins(*self.own_sides, self.checks, inlined)
                likeness = inlined, *map(type, self.plugins.values())
                self.loan = Loan(loop, ADVANCE, inlined != "both", likeness)
            loop.agent, loop.environment = self.sides
            if not (mirror := self.loan.attempt()):
                self.give_up(self.loan.note)
                continue
            others = [plugin for side, plugin in self.plugins.items() if inlined not in (side, "both")]
            collections = mirror.twins.known, mirror.twins.frozen
            reached, work = reached_from(others, mirror) if any(collections) else (set(), 0)
            if all(reached.isdisjoint(ids) for ids in collections):
                self.toll = max(0, (mirror.burden + work) // ITEMS_A_STEP - FREE_STEPS)
                return mirror
            self.give_up("Not compiled: the plain side and the compiled side share a list, dict or set.")
        loop.agent, loop.environment = self.own_sides
        return None

    def give_up(self, note: str) -> None:
        self.choices, self.loan, self.toll = self.choices[1:], None, 0
        self.note(note)

    def note(self, note: str) -> None:
        if note not in self.notes:
            self.notes.append(note)

    @contextmanager
    def watching(self, mirror: Mirror) -> Iterator[None]:
        """Python runs in the midst of the machine code, and may touch what that has borrowed."""
        loan, side, loop = self.loan, self.choices[0], self.loop
        own = {id(loop), id(loop.log)}
        stand_in = getattr(loop, side, None)
        assert loan

        def show_counts() -> None:
            counts.disarm()
            mirror.pull(own)
            counts.arm()

        def hand_back() -> None:
            nonlocal loan
            assert stand_in
            plugin.disarm()
            counts.disarm()
            mirror.pull()
            counts.arm()
            loan, stand_in.lent[0], self.choices = None, False, []
            self.give_up(f"Not compiled: plain code uses the {side}'s attributes while it runs.")

        borrowed = {id(part) for part in mirror.plugins if not isinstance(part, Holder)} - own
        counts = Tripwire(mirror, own, show_counts)
        plugin = Tripwire(mirror, borrowed if stand_in else set(), hand_back)
        try:
            yield
        except GeneratorExit:  # The caller stopped early.
            pass
        finally:
            plugin.disarm()
            counts.disarm()
            if loan:
                loan.end()
            else:
                mirror.pull(own)
        if loan:
            mirror.check_captures()
