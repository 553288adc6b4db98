"""Where runs take place on one machine: in the calling thread, in threads, or in processes."""

import os
import signal
import threading
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future
from contextlib import suppress
from functools import partial
from typing import Any

from gluerl.errors import GlueError, ParameterError
from gluerl.experiments.parallel import StoppableThreads, cores_each
from gluerl.experiments.sweeps import parcels
from gluerl.experiments.sweeps.parcels import Parcel
from gluerl.experiments.sweeps.plans import Batch, Numbers, Plan

STARTUP = 2.0  # Roughly the seconds that a process needs to import Numba and load machine code.
BUSY_ENOUGH = 0.85
THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


class Pool(ABC):
    slots = 1
    """How many batches to have under way. One in hand for each worker hides the time in transit."""

    @abstractmethod
    def submit(self, numbers: Numbers) -> Future[Batch]: ...

    def collect(self, future: Future[Batch], waiting: int) -> Batch | None:
        """The finished batch, or None if its worker died. `waiting` runs have not been submitted yet."""
        return future.result()

    def close(self) -> None:  # noqa: B027
        """Stop at once, abandoning whatever is under way."""


class Here(Pool):
    """One run after another, where breakpoints work."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan

    def submit(self, numbers: Numbers) -> Future[Batch]:
        future: Future[Batch] = Future()
        future.set_result(self.plan.perform(numbers))
        return future


class Processes(Pool):
    def __init__(self, parcel: Parcel, workers: int) -> None:
        self.parcel, self.workers, self.slots = parcel, workers, 2 * workers
        self.start()

    def start(self) -> None:
        from loky import ProcessPoolExecutor

        # Libraries read these as they load, so they reach those that the user's plug-ins import, too.
        limit = os.environ.get("OMP_NUM_THREADS", str(cores_each(self.workers)))
        limits = {name: os.environ.get(name, limit) for name in THREAD_LIMITS}
        self.executor = ProcessPoolExecutor(
            self.workers, initializer=_serve, initargs=(self.parcel, os.getpid()), env=limits
        )

    def submit(self, numbers: Numbers) -> Future[Batch]:
        try:
            future: Future[Batch] = self.executor.submit(_perform, numbers)
        except BrokenExecutor:
            self.close()
            self.start()
            if error := self.executor.submit(int).exception():  # Then no run is to blame.
                raise GlueError("Worker processes cannot start. Run with one worker.") from error
            future = self.executor.submit(_perform, numbers)
        return future

    def collect(self, future: Future[Batch], waiting: int) -> Batch | None:
        return None if isinstance(future.exception(), BrokenExecutor) else future.result()

    def close(self) -> None:
        self.executor.shutdown(kill_workers=True)


class Threads(Pool):
    """Compiled runs release the GIL, and threads cost nothing to start.

    Runs that are so short, or measured so often, that the threads wait for each other move on to processes.
    """

    def __init__(self, plan: Plan, workers: int, pack: Callable[[], Parcel]) -> None:
        self.plan, self.workers, self.slots = plan, workers, 2 * workers
        self.pack: Callable[[], Parcel] | None = pack
        self.threads = StoppableThreads(workers)
        self.processes: Processes | None = None
        self.recent: deque[tuple[int, float, float]] = deque(maxlen=self.slots)

    def submit(self, numbers: Numbers) -> Future[Batch]:
        if self.processes:
            return self.processes.submit(numbers)
        return self.threads.submit(partial(self.plan.perform, numbers))

    def collect(self, future: Future[Batch], waiting: int) -> Batch | None:
        if self.processes:
            return self.processes.collect(future, waiting)
        batch = future.result()
        self.recent.append((len(batch.numbers), batch.seconds, batch.busy_seconds))
        runs, seconds, busy = map(sum, zip(*self.recent, strict=True))
        idle_ahead = (seconds - busy) / runs * waiting / self.workers
        if self.pack and seconds > 0.2 * self.workers and busy < BUSY_ENOUGH * seconds and idle_ahead > STARTUP:
            pack, self.pack = self.pack, None
            with suppress(ParameterError):  # What cannot travel stays here.
                self.processes = Processes(pack(), self.workers)
        return batch

    def close(self) -> None:
        self.threads.close()
        if self.processes:
            self.processes.close()


_worker: dict[str, Any] = {}


def _serve(parcel: Parcel, parent: int) -> None:
    def end_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    _worker["parcel"] = parcel
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to answer.
    if os.name == "posix":  # Elsewhere a dead parent keeps its number.
        threading.Thread(target=end_with_parent, daemon=True).start()


def _perform(numbers: Numbers) -> Batch:
    return parcels.perform(_worker["parcel"], numbers)
