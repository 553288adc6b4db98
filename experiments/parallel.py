"""Spreads runs over the cores.

It uses threads: compiled runs release the GIL, what one thread compiles serves all, and jobs need not be picklable.
"""

import sys
import threading
from collections.abc import Callable, Hashable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from typing import TypeVar

from gluerl.parameters import whole

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")


class Abandoned(BaseException):
    """Raised inside a job whose result is no longer wanted."""


def in_parallel(jobs: Mapping[Key, Callable[[], Value]], workers: int | None = None) -> dict[Key, Value]:
    """Call each job, starting them in order, and return the results under the same keys.

    A terminal shows the progress. An exception in one job, or Ctrl-C, stops the others. Each job needs an agent and
    an environment of its own, and `progress=False` in its runs.

    Args:
        workers: How many jobs run at once: one for each core, unless given.
    """
    from loky import cpu_count

    workers = cpu_count() if workers is None else whole("workers", workers)
    busy: set[int] = set()

    def work(job: Callable[[], Value]) -> Value:
        busy.add(threading.get_ident())
        try:
            return job()
        finally:
            busy.discard(threading.get_ident())

    with _progress(len(jobs)) as advance, ThreadPoolExecutor(workers) as pool:
        try:
            futures = {key: pool.submit(work, job) for key, job in jobs.items()}
            for future in as_completed(futures.values()):
                future.result()
                advance()
        except BaseException:
            pool.shutdown(wait=False, cancel_futures=True)
            for thread in list(busy):
                abandon(thread)
            raise
    return {key: future.result() for key, future in futures.items()}


def abandon(thread: int) -> None:
    """Only the main thread hears Ctrl-C. This passes it on, and a run stops at the end of its stretch."""
    import ctypes

    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(Abandoned))


@contextmanager
def _progress(total: int) -> Iterator[Callable[[], None]]:
    if not (sys.stderr and sys.stderr.isatty()):
        yield lambda: None
        return
    from rich import progress
    from rich.console import Console

    columns = "Runs", progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeElapsedColumn()
    console = Console(stderr=True)
    with progress.Progress(*columns, console=console, transient=True, redirect_stdout=sys.stdout.isatty()) as bar:
        task = bar.add_task("", total=total)
        yield lambda: bar.advance(task)
