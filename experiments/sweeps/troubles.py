"""Says how many runs diverged or failed, and why."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from gluerl.experiments.sweeps.results import Results

log = logging.getLogger("gluerl")


def example(results: Results, status: str) -> str:
    """The first run that has this status, and what stopped it."""
    [first] = results.where(status=status).runs.slice(0, 1).to_pylist()
    values = [f"{name}={first[name]}" for name in (*results.parameters, "seed") if first[name] is not None]
    return f"{first['agent']} on {first['environment']} with {', '.join(values)}: {first['error']}"


def warn_of_troubles(results: Results) -> None:
    lines = [
        f"{count:,} of {len(results):,} runs {status}, such as {example(results, status)}"
        for status, count in results.counts.items()
        if count and status != "ok"
    ]
    if lines:
        log.warning("%s", "\n".join(lines))


@contextmanager
def troubles_unannounced() -> Iterator[None]:
    """For a caller that reports them itself."""

    def is_other(record: logging.LogRecord) -> bool:
        return record.funcName != warn_of_troubles.__name__

    log.addFilter(is_other)
    try:
        yield
    finally:
        log.removeFilter(is_other)
