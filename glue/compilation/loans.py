"""Lends the same objects to machine code time after time, which is cheap while Python leaves them alone."""

import gc
import operator
from typing import Any

from gluerl.compilation.executables import RefusedError
from gluerl.compilation.mirror import Mirror, mirror_of
from gluerl.compilation.programs import Signatures
from gluerl.compilation.sources import is_built_in


class Loan:
    """With `hasty`, an edit to one of our own functions goes unseen until something else has changed too."""

    def __init__(self, root: object, signatures: Signatures, gil: bool, likeness: Any, hasty: bool = False) -> None:
        self.root, self.request, self.hasty = root, (signatures, gil, likeness), hasty
        self.mirror: Mirror | None = None
        self.snapshot: Snapshot | None = None
        self.note = ""

    def attempt(self) -> Mirror | None:
        """`begin`, or None with a `note` of why not. It is an error if a user promised that the code compiles."""
        try:
            return self.begin()
        except RefusedError as error:
            if error.refusal.firm:
                raise error.refusal.error() from None
            self.note = f"Not compiled: {error.refusal.summary}"
            return None

    def begin(self) -> Mirror:
        """A mirror that holds the objects' present state. It raises `RefusedError` if they cannot compile."""
        if self.mirror and self.snapshot and self.snapshot.holds():
            return self.mirror
        mirror, self.mirror, self.snapshot = self.mirror, None, None
        if mirror and mirror.push(self.root):
            if mirror.is_watchable:  # Only now, since most loans happen once.
                self.snapshot = Snapshot(mirror, self.hasty)
        else:
            mirror = mirror_of(self.root, *self.request)
        self.mirror = mirror
        return mirror

    def end(self) -> None:
        """Bring the objects up to date."""
        assert self.mirror
        self.mirror.pull()
        if self.snapshot:
            self.snapshot.take()


class Snapshot:
    """Everything that a mirror's objects and their code refer to, to be compared by identity."""

    def __init__(self, mirror: Mirror, hasty: bool) -> None:
        plugins, blueprint = mirror.plugins, mirror.blueprint
        classes = {cls for plugin in plugins for cls in type(plugin).__mro__[:-1] if not (hasty and is_built_in(cls))}
        self.holders = [
            *plugins,
            *(vars(plugin) for plugin in plugins if hasattr(plugin, "__dict__")),
            *gc.get_referents(*map(vars, classes)),
            *(
                getattr(plugins[n], link.name)
                for n, p in enumerate(blueprint.parts)
                for link in p.links
                if link.sequence
            ),
        ]
        self.mirror, self.hasty = mirror, hasty
        self.seen: list[Any] = []

    def take(self) -> None:
        self.seen = gc.get_referents(*self.holders)

    def holds(self) -> bool:
        now, seen, self.seen = gc.get_referents(*self.holders), self.seen, []
        same = len(now) == len(seen) and all(map(operator.is_, now, seen))
        return same and not self.mirror.changed_capture(self.hasty)
