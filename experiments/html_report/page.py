"""The page as a whole: what was run, what went wrong, and a section for each environment and metric."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from xml.etree.ElementTree import Element

from gluerl.errors import ParameterError
from gluerl.experiments.html_report.markup import Number, document, table, tag
from gluerl.experiments.html_report.sections import Section
from gluerl.experiments.statistics.comparisons import Direction
from gluerl.experiments.statistics.intervals import Stopped, losses, plural
from gluerl.experiments.statistics.metrics import Metric
from gluerl.experiments.statistics.settings import name, settings_of, spell, varying
from gluerl.experiments.sweeps.results import Results
from gluerl.storage.files import PathLike, as_path, replacing

MOST_ERRORS = 50
MOST_VALUES = 20


def write_report(
    results: Results,
    path: PathLike,
    metric: str | None = None,
    *,
    title: str = "Results",
    best: Direction | None = None,
    first: int | None = None,
    last: int | None = None,
    stopped: Stopped = "void",
) -> None:
    """Write the page.

    Args:
        metric: What to report. The default is the return or reward, and every measurement that is a number.
        best: Which end of the metric to rank first. The default is the highest reward, and the lowest measurement.
        first, last, stopped: As for `summary_table`.
    """
    check_page(path := as_path(path))
    if best is not None and metric is None:
        raise ParameterError("Say which metric `best` applies to.")
    Metric(results, metric, None)
    body = [*_overview(results), *_trouble(results)]
    for environment in results.runs["environment"].unique().to_pylist():
        runs = results.where(environment=environment)
        for each in [metric] if metric else [Metric(runs, None, None).name, *_numeric_measurements(runs)]:
            order = best or ("lowest" if each in runs.measurements else None)
            span = (first, last) if metric or Metric(runs, each, None).has_curve else (None, None)
            body += Section(runs, each, order, *span, stopped).elements(environment)
    with replacing(path) as draft:
        draft.write_text(document(title, body), encoding="utf-8", errors="replace")


def check_page(path: Path) -> None:
    if path.suffix.lower() not in (".html", ".htm"):
        raise ParameterError(f"The report needs a file name that ends in .html; got {path}.")


def _numeric_measurements(results: Results) -> list[str]:
    def numeric(measurement: str) -> bool:
        taken = next((each for each in results.curves(measurement) if len(each)), None)
        return taken is not None and taken.size == len(taken)

    return list(filter(numeric, results.measurements))


def _overview(results: Results) -> Iterator[Element]:
    counts = results.counts
    outcome = losses(counts["diverged"], counts["failed"]) or "all finished"
    yield tag("p", f"{plural(len(results), 'run')} of {plural(len(results.settings), 'setting')}: {outcome}.")
    facts = []
    for column in ("agent", "environment", *results.parameters, "seed"):
        values = sorted(results.runs[column].unique().drop_null().to_pylist())
        if len(values) > MOST_VALUES or (column == "seed" and len(values) > 3):
            facts.append((column, f"{len(values):,} values, from {spell(values[0])} to {spell(values[-1])}"))
        else:
            facts.append((column, ", ".join(map(spell, values))))
    budget = {key: value for key, value in vars(results.budget).items() if value is not None}
    facts += [(key, f"{value:,}" if isinstance(value, int) else str(value)) for key, value in budget.items()]
    facts += [("measurements", ", ".join(results.measurements))] * bool(results.measurements)
    yield table(("Study", f"Run by GlueRL {results.version}"), facts)


def _trouble(results: Results) -> Iterator[Element]:
    for file in results.damaged:
        yield tag("p", f"{file.name} is damaged, and its runs are left out. Run the sweep again.", class_="warning")
    stopped = results.take(results.runs["status"].to_numpy() != "ok")
    if not len(stopped):
        return
    columns, rows = ["agent", *(each for each in varying(settings_of(results)) if each != "agent")], []
    for runs in islice(stopped.by_setting(), MOST_ERRORS):
        first = runs.runs.slice(0, 1).to_pylist()[0]
        counts = (Number(f"{runs.counts[status]:,}") for status in ("diverged", "failed"))
        rows.append((name(first, columns), *counts, Number(first["seed"]), str(first["error"])))
    yield tag("h2", "Runs that stopped")
    yield table(("Setting", "Diverged", "Failed", "First seed", "Its error"), rows)
    if others := len(stopped.settings) - len(rows):
        yield tag("p", f"The scores below count those of {plural(others, 'more setting')}.")
