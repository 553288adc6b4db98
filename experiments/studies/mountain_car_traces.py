"""Sarsa(lambda) on Mountain Car: early learning for each step size, lambda and kind of trace.

After Singh & Sutton (1996), and Sutton & Barto (2018), section 12.7. The agents are greedy: values that start at 0 are
optimistic, which is all the exploration that they need.

    traces.png  Steps per episode against the step size, with a line for each lambda and a panel for each trace.
"""

from pathlib import Path
from typing import Any

from gluerl.agents import SarsaLambda, TileCoding
from gluerl.environments import MountainCar
from gluerl.experiments import (
    new_figure,
    output_folder,
    plot_sensitivity,
    print_table,
    save_figure,
    summary_table,
    whole,
    write_summary,
)
from gluerl.experiments.sweeps import Results, sweep

TILINGS = 8
TITLES = {
    "accumulating": "Accumulating traces",
    "replacing": "Replacing traces",
    "clearing": "Replacing, and clearing the other actions",
}
GRID: dict[str, Any] = {
    "traces": list(TITLES),
    "lambda_": [0.0, 0.5, 0.8, 0.9, 0.95, 0.99],
    "step": [0.1, 0.2, 0.3, 0.5, 0.75, 1.0, 1.25, 1.5, 1.75],  # α times the number of tilings.
}
CUTOFF = 5000  # Steps, after which an episode is abandoned.


def main(out: Path, *, seed: int = 0, runs: int = 30, episodes: int = 20) -> None:
    """Each setting has `runs` runs of `episodes`, seeded from `seed` upwards."""
    seed, runs, episodes = whole("seed", seed, 0), whole("runs", runs, 2), whole("episodes", episodes)
    out = output_folder(out)

    seeds = range(seed, seed + runs)
    results = sweep(sarsa, MountainCar, agent_grid=GRID, seeds=seeds, episodes=episodes, max_episode_steps=CUTOFF)
    table = summary_table(results, "episode_lengths").select([*GRID, "mean", "low", "high", "diverged", "failed"])
    scores = table.to_pylist()

    draw(results, episodes, min(row["mean"] for row in sound(scores)), out / "traces.png")
    settings = {"seed": seed, "runs": runs, "episodes": episodes, "tilings": TILINGS, "cutoff": CUTOFF}
    write_summary(out / "summary.json", {"settings": settings, "steps_per_episode": scores})
    report(scores, runs, episodes, out)


def sarsa(traces: str, lambda_: float, step: float) -> SarsaLambda:
    return SarsaLambda(TileCoding(TILINGS, tiles=8), alpha=step / TILINGS, lambda_=lambda_, epsilon=0, traces=traces)


def sound(scores: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """One run that stopped voids its setting's mean."""
    return [row for row in scores if not row["diverged"] + row["failed"]]


def report(scores: list[dict[str, Any]], runs: int, episodes: int, out: Path) -> None:
    def best(traces: str, lambda_: float) -> str | None:
        rows = [row for row in sound(scores) if (row["traces"], row["lambda_"]) == (traces, lambda_)]
        return "{mean:.0f} at {step:.2f}".format(**min(rows, key=lambda row: row["mean"])) if rows else None

    print(f"Sarsa(lambda) on Mountain Car, {runs} runs of {episodes} episodes\n")
    print_table(("lambda", *TITLES), [[str(each), *(best(kind, each) for kind in TITLES)] for each in GRID["lambda_"]])
    print(f"\nThe fewest steps per episode, and the alpha x {TILINGS} that gives them.")
    print(f"The figure and summary.json are in {out}")


def draw(results: Results, episodes: int, lowest: float, path: Path) -> None:
    figure = new_figure(13, 4.8)
    panels = figure.subplots(1, len(TITLES), sharey=True)
    for axes, (traces, title) in zip(panels, TITLES.items(), strict=True):
        plot_sensitivity(results.where(traces=traces), "step", "episode_lengths", axes=axes)
        axes.set(title=title, xlabel=f"α × {TILINGS} tilings", ylabel="", ylim=(0.85 * lowest, 2.9 * lowest))
        axes.get_legend().remove()
    lines = panels[0].get_lines()
    figure.legend(lines, [f"λ = {each:g}" for each in GRID["lambda_"]], loc="outside right upper", frameon=False)
    panels[0].set(ylabel=f"steps per episode, over the first {episodes}")
    save_figure(figure, path, dpi=100)


if __name__ == "__main__":
    main(Path("results/mountain-car-traces"))
