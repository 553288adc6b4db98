"""Scores learners against rollouts. Each `History` holds the "values" that one predicted for the rollouts' states."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from gluerl.experiments.history import History
from gluerl.experiments.reports import print_table
from gluerl.experiments.statistics import rms

if TYPE_CHECKING:
    from gluerl.agents import RolloutValues


def error_curve(history: History, truth: "RolloutValues") -> list[float]:
    return [rms(values - truth.mean) for values in history["values"]]


def error_summary(name: str, histories: dict[str, History], truth: "RolloutValues") -> dict[str, Any]:
    """One learner's errors, and its gap to the one named "NAME, exact mu" if there is one."""
    history, twin = histories[name], histories.get(f"{name}, exact mu")
    values, exact = history.final("values"), twin.final("values") if twin else None
    return {
        "diverged_at": history.diverged_at,
        "error": None if values is None else rms(values - truth.mean),
        "gap_to_exact_mu": None if values is None or exact is None else rms(values - exact),
        "curve": {"steps": history.steps, "error": error_curve(history, truth)},
    }


def print_errors(task: str, summary: dict[str, Any], out: Path) -> None:
    rows = []
    for name, each in summary["learners"].items():
        error = each["error"] if each["diverged_at"] is None else f"diverged at step {each['diverged_at']:,}"
        rows.append((name, error, each["gap_to_exact_mu"]))
    print(f"{task}, {summary['settings']['steps']:,} steps, {summary['speed']}", *summary["notes"], "", sep="\n")
    print_table(("Method", "RMS error", "Gap to exact mu"), rows)
    print(f"\nThe errors include the rollouts' own standard error, {summary['rollout_standard_error']:.1f}.")
    print(f"Figures and summary.json are in {out}")
