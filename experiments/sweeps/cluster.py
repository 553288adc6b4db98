"""Runs on a Dask cluster. Dask places the batches, and repeats those of a worker that is lost."""

import time
from concurrent.futures import CancelledError, Future
from contextlib import ExitStack
from typing import Any

from gluerl.errors import GlueError, ParameterError
from gluerl.experiments.sweeps import parcels
from gluerl.experiments.sweeps.parcels import Parcel
from gluerl.experiments.sweeps.plans import Batch, Numbers
from gluerl.experiments.sweeps.pools import Pool

FEWEST_SLOTS = 16  # An adaptive cluster grows only if it sees work waiting.
LOST = "The Dask scheduler is gone, or has cancelled the sweep. Run it again: it does only what is missing."


def connect(scheduler: Any, finish: ExitStack) -> Any:
    """The client that was given, or one for the address, which lasts until `finish`."""
    try:
        from distributed import Client
    except ImportError:
        raise GlueError('A scheduler needs Dask: pip install "gluerl[dask]".') from None
    if isinstance(scheduler, Client):
        return scheduler
    if not isinstance(scheduler, str) or not scheduler:
        raise ParameterError(
            f"scheduler must be a Dask Client, or an address as in tcp://host:8786; got {scheduler!r}."
        )
    try:
        return finish.enter_context(Client(scheduler, set_as_default=False))
    except (OSError, ValueError) as error:
        raise GlueError(f"Cannot reach a Dask scheduler at {scheduler}: {error}. Check the address.") from None


class Cluster(Pool):
    def __init__(self, client: Any, parcel: Parcel) -> None:
        self.client, self.executor = client, client.get_executor(pure=False)
        # A task, unlike scattered data, outlives the workers that hold it.
        self.parcel = client.submit(Parcel, *parcel, key=f"gluerl-plan-{parcel.token}")
        self.counted = -float("inf")
        self.count_workers()

    def count_workers(self) -> None:
        if time.monotonic() > self.counted + 1:
            self.slots = max(FEWEST_SLOTS, 2 * sum(self.client.nthreads().values()))
            self.counted = time.monotonic()

    def submit(self, numbers: Numbers) -> Future[Batch]:
        if self.client.status != "running":
            raise GlueError(LOST)
        future: Future[Batch] = self.executor.submit(parcels.perform, self.parcel, numbers)
        return future

    def collect(self, future: Future[Batch], waiting: int) -> Batch | None:
        from distributed import KilledWorker

        try:
            batch = future.result()
            self.count_workers()
        except KilledWorker:
            return None
        except (CancelledError, OSError) as error:
            raise GlueError(LOST) from error
        return batch

    def close(self) -> None:
        if self.client.status == "running":
            self.executor.shutdown(wait=False)
