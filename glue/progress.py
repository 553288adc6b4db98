"""A progress bar for runs that last, on terminals only, and a word while they compile."""

import sys
import time
from contextvars import ContextVar
from typing import Any

PATIENCE = 1.0  # Seconds before the bar appears.
REFRESH = 0.1

_watched = ContextVar("watched", default=False)


def announce_compilation() -> None:
    """Once in a run that someone is watching."""
    if _watched.get():
        _watched.set(False)
        print("Compiling. It takes some seconds, and the result is kept for later runs.", file=sys.stderr, flush=True)


class Progress:
    def __init__(self, label: str, steps: int | None, episodes: int | None, wanted: bool) -> None:
        self.label, self.steps, self.episodes = label, steps, episodes
        terminal = wanted and bool(sys.stderr) and sys.stderr.isatty()
        self.due = time.perf_counter() + PATIENCE if terminal else float("inf")
        self.watching = _watched.set(terminal or (wanted and "ipykernel" in sys.modules))
        self.bar: Any = None

    def show(self, steps: int, episodes: int) -> None:
        if (now := time.perf_counter()) < self.due:
            return
        self.due = now + REFRESH
        if self.bar is None:
            self.open()
        done = max(steps / self.steps if self.steps else 0, episodes / self.episodes if self.episodes else 0)
        counts = f"{steps:,} steps" + f", {episodes:,} episodes" * (episodes > 0)
        self.bar.update(self.task, completed=done, counts=counts, refresh=True)

    def open(self) -> None:
        from rich import progress
        from rich.console import Console

        self.bar = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TextColumn("{task.fields[counts]}"),
            progress.TimeRemainingColumn(),
            console=Console(stderr=True),
            auto_refresh=False,
            transient=True,
            redirect_stdout=sys.stdout.isatty(),  # Output on its way to a file must still get there.
        )
        self.task = self.bar.add_task(self.label, total=1, counts="")
        self.bar.start()

    def close(self) -> None:
        _watched.reset(self.watching)
        if self.bar is not None:
            self.bar.stop()
