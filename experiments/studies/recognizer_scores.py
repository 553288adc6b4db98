"""How the two studies of Frank & Precup score their learners, each of which has measured "values" as it ran."""

from pathlib import Path
from typing import Any

from gluerl.agents import RolloutValues
from gluerl.experiments import History, print_table, rms


def errors(history: History, truth: RolloutValues) -> list[float]:
    return [rms(values - truth.mean) for values in history["values"]]


def label(name: str, history: History) -> str:
    return name if history.diverged_at is None else f"{name} (diverged at step {history.diverged_at:,})"


def summarise(name: str, histories: dict[str, History], truth: RolloutValues) -> dict[str, Any]:
    history, twin = histories[name], histories.get(f"{name}, exact mu")
    values, exact = history.final("values"), twin.final("values") if twin else None
    return {
        "diverged_at": history.diverged_at,
        "error": None if values is None else rms(values - truth.mean),
        "gap_to_exact_mu": None if values is None or exact is None else rms(values - exact),
        "curve": {"steps": history.steps, "error": errors(history, truth)},
    }


def report(task: str, summary: dict[str, Any], out: Path) -> None:
    rows = []
    for name, each in summary["learners"].items():
        error = each["error"] if each["diverged_at"] is None else f"diverged at step {each['diverged_at']:,}"
        rows.append((name, error, each["gap_to_exact_mu"]))
    print(f"{task}, {summary['settings']['steps']:,} steps, {summary['speed']}", *summary["notes"], "", sep="\n")
    print_table(("Method", "RMS error", "Gap to exact mu"), rows)
    print(f"\nThe errors include the rollouts' own standard error, {summary['rollout_standard_error']:.1f}.")
    print(f"Figures and summary.json are in {out}")
