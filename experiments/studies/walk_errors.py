"""What the studies of the 19-state walk share: a method's early error, against its step size and one parameter."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from gluerl.environments import RandomWalk
from gluerl.experiments import (
    Results,
    new_figure,
    output_folder,
    plot_sensitivity,
    print_table,
    save_figure,
    summary_table,
    sweep,
    whole,
    write_summary,
)

EPISODES, TRUTH = 10, np.linspace(-0.9, 0.9, 19)
POINTS = 8
UNLEARNED = math.sqrt(np.mean(TRUTH**2))


def lines(parameter: str, largest: Mapping[Any, float], **fixed: Any) -> list[dict[str, Any]]:
    """A grid: for each value of the parameter, evenly spaced step sizes up to the largest that is worth showing."""
    return [
        {parameter: value, "alpha": round(top * point / POINTS, 6), **fixed}
        for value, top in largest.items()
        for point in range(1, POINTS + 1)
    ]


def compare(panels: Mapping[str, Any], parameter: str, out: Path, seed: int, runs: int) -> None:
    """Sweep each panel's (agent, grid), and write error.png and summary.json."""
    seed, runs = whole("seed", seed, 0), whole("runs", runs, 2)
    out = output_folder(out)

    seeds = range(seed, seed + runs)
    results = sweep(panels, RandomWalk, seeds=seeds, episodes=EPISODES, measure=rms_error, every_episodes=1)
    columns = ["agent", parameter, "alpha", "mean", "low", "high", "diverged", "failed"]
    scores = summary_table(results, "rms_error").select(columns).to_pylist()

    best = {}
    for row in sorted((row for row in scores if not row["diverged"] + row["failed"]), key=lambda row: -row["mean"]):
        best[row["agent"], row[parameter]] = row
    draw(results, {title: min(best[key]["mean"] for key in best if key[0] == title) for title in panels}, out)
    settings = {"seed": seed, "runs": runs, "episodes": EPISODES}
    write_summary(out / "summary.json", {"settings": settings, "rms_error": scores})
    rows = [[key[0], f"{key[1]:g}", f"{best[key]['alpha']:g}", f"{best[key]['mean']:.3f}"] for key in sorted(best)]
    print_table(("Method", parameter.rstrip("_"), "Best alpha", f"RMS error over {runs} runs"), rows)
    print(f"\nThe figure and summary.json are in {out}")


def rms_error(agent: Any) -> float:
    difference = agent.weights[0] - TRUTH
    return math.sqrt(difference @ difference / len(TRUTH))


def draw(results: Results, lowest: dict[str, float], out: Path) -> None:
    figure = new_figure(6 * len(lowest), 4.6)
    for axes, (title, least) in zip(figure.subplots(1, len(lowest), squeeze=False)[0], lowest.items(), strict=True):
        plot_sensitivity(results.where(agent=title), "alpha", "rms_error", band=None, axes=axes)
        axes.set(xscale="linear", xlim=(0, None), ylim=(least - 0.02, UNLEARNED + 0.01))
        axes.set(title=title, ylabel=f"RMS error, over the first {EPISODES} episodes")
    save_figure(figure, out / "error.png", dpi=100)
