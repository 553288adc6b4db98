"""Checks of a sweep's seeds, budget and shard."""

import itertools
import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from gluerl.errors import ParameterError
from gluerl.experiments.sweeps.plans import Numbers
from gluerl.experiments.sweeps.schema import Budget
from gluerl.parameters import whole

MOST_RUNS = 10_000_000


def checked_seeds(seeds: Any, settings: int, first: int = 0) -> Numbers:
    """A count stands for that many seeds from `first` on."""
    most = MOST_RUNS // settings
    if not _is_several(seeds):
        seeds = range(first, first + whole("seeds", seeds))
    listed = seeds if isinstance(seeds, range) else list(itertools.islice(seeds, most + 1))
    if len(listed[: most + 1]) > most:
        raise ParameterError(
            f"seeds: {settings:,} settings may have up to {most:,} seeds each, as the limit is {MOST_RUNS:,} runs. "
            "Split the study."
        )
    if not listed:
        raise ParameterError("seeds is empty. Give a count, such as 30, or the seeds themselves.")
    if isinstance(listed, range):
        for end in listed[0], listed[-1]:
            whole("Each of seeds", end, 0)
        return np.arange(listed.start, listed.stop, listed.step, dtype=np.int64)
    return np.unique(np.array([whole("Each of seeds", seed, 0) for seed in listed], np.int64))


def checked_budget(measuring: bool, **given: Any) -> Budget:
    if given["steps"] is None and given["episodes"] is None:
        raise ParameterError("Say how long each run is: give steps or episodes.")
    counts: dict[str, Any] = {}
    for name, value in given.items():
        if value is None:
            continue
        if name.startswith("every_") and not measuring:
            raise ParameterError(f"{name} says when to measure, so it needs measure too.")
        if name.startswith("every_") and _is_several(value):
            counts[name] = sorted({whole(f"Each of {name}", mark, 0) for mark in value})
        else:
            counts[name] = whole(name, value)
    return Budget(**counts)


def share(shard: Any) -> slice:
    """Which of the runs a shard takes. Shard N of N is shard 0, so job arrays may count from 0 or from 1."""
    if shard is None:
        return slice(None)
    text = "/".join(map(str, shard)) if isinstance(shard, tuple) else str(shard)
    if match := re.fullmatch(r"\s*(\d{1,9})\s*/\s*(\d{1,9})\s*", text):
        index, count = map(int, match.groups())
        if count and index <= count:
            return slice(index % count, None, count)
    raise ParameterError(f"shard must be I/N, such as 3/10, with I from 1 to N or from 0 to N - 1; got {shard!r}.")


def _is_several(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str)
