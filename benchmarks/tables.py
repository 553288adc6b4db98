"""Markdown tables, and the figures in them."""

from collections.abc import Iterable, Sequence

from benchmarks.timing import Series


def table(caption: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Rows are printed as they come, since each may take seconds."""
    print(f"{caption}\n\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |")
    print()


def figure(number: float) -> str:
    """Three significant digits, with no exponent."""
    return f"{float(f'{number:.3g}'):,.10f}".rstrip("0").rstrip(".")


def count(number: float) -> str:
    scale, suffix = next(unit for unit in ((1e6, "M"), (1e3, "k"), (1, "")) if number >= unit[0] or unit[0] == 1)
    return figure(number / scale) + suffix


def rate(series: Series) -> str:
    return count(1 / series.cost)


def nanoseconds(series: Series) -> str:
    return figure(1e9 * series.cost)


def seconds(series: Series) -> str:
    return f"{figure(series.cost)} s"


def fallback(series: Series, expected: str | None) -> str:
    """Nothing, unless the job ran at another speed than it should have."""
    speed = getattr(series.outcome, "speed", None)
    return "" if speed is None or expected in (None, speed) else f" **{speed}**"
