"""Feeds a pool with batches that are long enough to be worth sending, and short enough to be saved soon."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait

from gluerl.experiments.sweeps.plans import LONGEST_BATCH, Batch, Numbers, Plan
from gluerl.experiments.sweeps.pools import Pool

MOST_RUNS = 5000


def batches(plan: Plan, numbers: Numbers, pool: Pool) -> Iterator[Batch]:
    """Each of the runs exactly once, as they finish."""
    queue = deque([numbers])
    suspects: deque[Numbers] = deque()  # Runs that were under way when a worker died. Each is tried alone.
    flying: dict[Future[Batch], Numbers] = {}
    size, alone = 1, False
    while queue or suspects or flying:
        if not flying:
            alone = bool(suspects)
            if alone:
                suspect = suspects.popleft()
                flying[pool.submit(suspect)] = suspect
        while queue and len(flying) < pool.slots and not (suspects or alone):
            # Batches shrink towards the end, so that the workers finish together.
            count = max(1, min(size, sum(map(len, queue)) // pool.slots))
            first = queue.popleft()
            if len(first) > count:
                queue.appendleft(first[count:])
            flying[pool.submit(first[:count])] = first[:count]
        for future in wait(flying, timeout=1.0, return_when=FIRST_COMPLETED).done:  # Windows hears Ctrl-C only between.
            sent = flying.pop(future)
            if batch := pool.collect(future, sum(map(len, queue))):
                done = len(batch.numbers)
                size = min(MOST_RUNS, int(0.5 * LONGEST_BATCH * done / (batch.seconds + 1e-9)))
                if done < len(sent):
                    queue.appendleft(sent[done:])
                yield batch
            elif alone:
                yield plan.crashed(sent)
            else:
                suspects.extend(sent.reshape(-1, 1))
