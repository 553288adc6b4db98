"""Spreads runs over the cores.

It uses threads: compiled runs release the GIL, what one thread compiles serves all, and jobs need not be picklable.
"""

import sys
import threading
from collections.abc import Callable, Hashable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from contextlib import ExitStack, closing, contextmanager
from typing import TypeVar

from gluerl.blas import blas_threads
from gluerl.parameters import whole

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")


def in_parallel(jobs: Mapping[Key, Callable[[], Value]], workers: int | None = None) -> dict[Key, Value]:
    """Call each job, starting them in order, and return the results under the same keys.

    A terminal shows the progress. An exception in one job, or Ctrl-C, stops the others. Each job needs an agent and
    an environment of its own, and `progress=False` in its runs.

    Args:
        workers: How many jobs run at once: one for each core, unless given.
    """
    workers = min(worker_count(workers), len(jobs) or 1)
    with progress_bar(len(jobs)) as advance, closing(StoppableThreads(workers)) as threads:
        futures = {key: threads.submit(job) for key, job in jobs.items()}
        for future in as_completed(futures.values()):
            future.result()
            advance(1)
    return {key: future.result() for key, future in futures.items()}


def worker_count(workers: int | None) -> int:
    from loky import cpu_count

    return int(cpu_count()) if workers is None else whole("workers", workers)


def cores_each(workers: int) -> int:
    """How many threads a worker's linear algebra may use."""
    return max(1, worker_count(None) // workers)


class Abandoned(BaseException):
    """Raised inside a job whose result is no longer wanted."""


class StoppableThreads:
    def __init__(self, workers: int) -> None:
        self.executor = ThreadPoolExecutor(workers)
        self.busy: set[int] = set()
        self.undo = ExitStack()
        self.undo.enter_context(blas_threads(cores_each(workers)))

    def submit(self, job: Callable[[], Value]) -> Future[Value]:
        return self.executor.submit(self._work, job)

    def _work(self, job: Callable[[], Value]) -> Value:
        self.busy.add(threading.get_ident())
        try:
            return job()
        finally:
            self.busy.discard(threading.get_ident())

    def close(self) -> None:
        """Only the main thread hears Ctrl-C. This passes it on, and each run stops at the end of its stretch."""
        import ctypes

        with self.undo:
            self.executor.shutdown(wait=False, cancel_futures=True)
            for thread in list(self.busy):
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(Abandoned))
            self.executor.shutdown()


@contextmanager
def progress_bar(runs: int, done: int = 0, wanted: bool = True) -> Iterator[Callable[[int], object]]:
    """Gives a function to call with each number of runs that finish. It shows on a terminal or in a notebook."""
    if not (wanted and sys.stderr and (sys.stderr.isatty() or "ipykernel" in sys.modules)):
        yield lambda runs: None
        return
    from tqdm import tqdm

    layout = "{n:,}/{total:,} runs |{bar}| {elapsed} so far, {remaining} left"
    with tqdm(total=runs, initial=done, bar_format=layout, delay=0.5, leave=False, smoothing=0) as bar:
        yield bar.update
