"""`gluerl report`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from gluerl.errors import ParameterError
from gluerl.experiments.cli import options
from gluerl.experiments.cli.failures import reported
from gluerl.experiments.html_report.page import check_page, write_report
from gluerl.experiments.sweeps import load
from gluerl.storage.files import prepare_file


def report_command(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The results of a sweep.")],
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Where to write. [default: DIR.html]")] = None,
    metric: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Such as episode_lengths. [default: the return or reward, and measurements]"),
    ] = None,
    best: Annotated[
        str | None, typer.Option(metavar="highest|lowest", help="Which end of --metric ranks first.")
    ] = None,
    first: Annotated[str | None, typer.Option(metavar="N", help="Score only the first N episodes or steps.")] = None,
    last: Annotated[str | None, typer.Option(metavar="N", help="Score only the last N.")] = None,
    stopped: Annotated[
        str,
        typer.Option(metavar="void|omit|SCORE", help="What a run that diverged or failed does to its setting's mean."),
    ] = "void",
    traceback: options.Traceback = False,
) -> None:
    """Write a sweep's tables and figures as one HTML page."""
    with reported(traceback):
        choices: dict[str, Any] = {"best": best, "stopped": _treatment(stopped)}
        choices |= {"first": options.count("--first", first), "last": options.count("--last", last)}
        results = load(folder)
        # Beside the folder, since pandas would take a page inside it for one more Parquet file.
        named = folder if folder.name not in ("", "..") else folder.resolve()
        out = out or named.with_name(f"{named.name}.html")
        check_page(out)
        prepare_file(out)
        write_report(results, out, metric, title=named.name, **choices)
        print(f"Wrote {out}")


def _treatment(text: str) -> str | float:
    try:
        return text if text in ("void", "omit") else float(text)
    except ValueError:
        raise ParameterError(f"--stopped must be void, omit or a number; got {text!r}.") from None
