"""A run's whole state, written now and then, so that it can go on in another process as if it had never stopped."""

import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from gluerl.driver import Budget
from gluerl.errors import StorageError
from gluerl.measurements import Measurements
from gluerl.parameters import real
from gluerl.recording import Records
from gluerl.storage import archive
from gluerl.storage.decoding import Decoder
from gluerl.storage.encoding import Encoder
from gluerl.storage.files import PathLike, as_path
from gluerl.storage.saving import naming_damage
from gluerl.storage.settings import settings

LOOP = ("steps", "episodes", "endings", "length", "total", "running", "waiting", "action")
LOG = ("window", "windows", "filled", "partial")
MEASUREMENTS = ("values", "counts")


class Checkpoint:
    def __init__(
        self, path: PathLike, seconds: float, plugins: dict[str, Any], options: dict[str, Any], budget: Budget
    ) -> None:
        """Made before the plug-ins are initialised, so that a file for another run is refused with nothing lost."""
        self.path, self.seconds, self.plugins = as_path(path), real("checkpoint_seconds", seconds, 0), plugins
        self.due_at, self.signal = 0.0, 0
        self.settings = dict(pair for name, value in (options | plugins).items() for pair in settings(value, name))
        self.stored = archive.read(self.path, "checkpoint") if os.path.exists(self.path) else None
        if self.stored:
            content = self.stored[0]
            theirs = content["settings"]
            for name in sorted(self.settings.keys() & theirs.keys(), key=len):
                if self.settings[name] != theirs[name]:
                    raise StorageError(
                        f"{path} belongs to another run: its {name} is {theirs[name]}, not {self.settings[name]}. "
                        "Use another path, or delete it to start afresh."
                    )
            if content["steps"] > budget.steps or content["episodes"] + content["running"] > budget.episodes:
                raise StorageError(f"{path} is already past this budget, at step {content['steps']:,}. Raise it.")

    @property
    def due(self) -> bool:
        return bool(self.signal) or time.monotonic() >= self.due_at

    def begin(self, records: Records, measurements: Measurements) -> None:
        """Take up the stored run, if there is one."""
        self.records, self.measurements = records, measurements
        if not self.stored:
            return self.save()  # What cannot be stored shows now, not after an hour.
        (content, arrays), self.stored = self.stored, None
        with naming_damage(self.path):
            decoder = Decoder(content["nodes"], arrays)
            for role, plugin in self.plugins.items():
                decoder.decode(content[role], plugin, role)
            state = decoder.decode(content["run"], None, "the run")
        decoder.commit()
        for part, holder in self.holders().items():
            vars(holder).update(state[part])
        for tape, rows in zip(records.tapes(), state["tapes"], strict=True):
            tape.restore(rows)
        measurements.catch_up(content["steps"], content["episodes"])
        self.due_at = time.monotonic() + self.seconds

    def holders(self) -> dict[str, Any]:
        holders = {"loop": self.records.loop, "log": self.records.log, "measurements": self.measurements}
        return holders | ({"recorder": self.records.recorder} if self.records.recorder else {})

    def save(self) -> None:
        names = {"loop": LOOP, "log": LOG, "measurements": MEASUREMENTS, "recorder": ("count", "latest")}
        state: dict[str, Any] = {p: {n: getattr(holder, n) for n in names[p]} for p, holder in self.holders().items()}
        state["tapes"] = [tape.rows().copy() for tape in self.records.tapes()]
        encoder, loop = Encoder(), self.records.loop
        content = {role: encoder.encode(plugin, role) for role, plugin in self.plugins.items()}
        content |= {"run": encoder.encode(state, "what the callback returned"), "nodes": encoder.nodes}
        content |= {"settings": self.settings, "steps": loop.steps, "episodes": loop.episodes, "running": loop.running}
        archive.write(self.path, "checkpoint", content, encoder.arrays)
        self.due_at = time.monotonic() + self.seconds
        self.pass_on_signal()

    @contextmanager
    def holding_signals(self) -> Iterator[None]:
        """Ctrl-C and SIGTERM wait for the next checkpoint, which they bring forward. A second one does not wait."""
        in_main_thread = threading.current_thread() is threading.main_thread()
        numbers = [n for n in (signal.SIGINT, signal.SIGTERM) if in_main_thread and signal.getsignal(n) is not None]
        self.handlers = {number: signal.signal(number, self.hear) for number in numbers}
        try:
            yield
        finally:
            self.release_signals()
        self.pass_on_signal()

    def hear(self, number: int, frame: object) -> None:
        self.signal = number
        self.release_signals()

    def release_signals(self) -> None:
        for number, handler in self.handlers.items():
            signal.signal(number, handler)

    def pass_on_signal(self) -> None:
        number, self.signal = self.signal, 0
        if number:
            signal.raise_signal(number)
