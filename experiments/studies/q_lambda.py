"""Watkins's Q(lambda), Peng's Q(lambda) and Sarsa(lambda) on Mountain Car, while they explore.

After Watkins (1989) and Peng & Williams (1996). Watkins's method cuts its trace at each action that is not greedy, so
it gains least from a long trace, and bears a larger step size. Greedy agents would not differ at all.

    q_lambda.png  Learning curves; and steps per episode as lambda, epsilon and alpha vary in turn.
"""

from pathlib import Path
from typing import Any

from gluerl.agents import PengQLambda, SarsaLambda, WatkinsQLambda
from gluerl.environments import MountainCar
from gluerl.experiments import (
    new_figure,
    output_folder,
    plot_learning_curves,
    plot_sensitivity,
    print_table,
    save_figure,
    summary_table,
    whole,
    write_summary,
)
from gluerl.experiments.sweeps import Results, sweep

AGENTS = {"Watkins": WatkinsQLambda, "Peng": PengQLambda, "Sarsa": SarsaLambda}
CENTRE: dict[str, Any] = {"lambda_": 0.9, "epsilon": 0.2, "alpha": 0.05}
VARIED = {
    "lambda_": [0.0, 0.2, 0.4, 0.6, 0.8, 0.9, 0.95],
    "epsilon": [0.0, 0.1, 0.2, 0.3, 0.4, 0.5],
    "alpha": [0.025, 0.05, 0.075, 0.1, 0.125],
}
SYMBOLS = {"lambda_": "λ", "epsilon": "ε", "alpha": "α"}
TICKS = (150, 200, 300, 500, 1000, 2000)
CUTOFF = 5000  # Steps, after which an episode is abandoned.


def main(out: Path, *, seed: int = 0, runs: int = 30, episodes: int = 50) -> None:
    """Each setting has `runs` runs of `episodes`, seeded from `seed` upwards."""
    seed, runs, episodes = whole("seed", seed, 0), whole("runs", runs, 2), whole("episodes", episodes)
    out = output_folder(out)

    others = [{name: value} for name, values in VARIED.items() for value in values if value != CENTRE[name]]
    grid = [CENTRE | change | {"traces": "replacing"} for change in [{}, *others]]
    seeds = range(seed, seed + runs)
    results = sweep(AGENTS, MountainCar, agent_grid=grid, seeds=seeds, episodes=episodes, max_episode_steps=CUTOFF)
    table = summary_table(results, "episode_lengths")
    scores = table.select(["agent", *CENTRE, "mean", "low", "high", "diverged", "failed"]).to_pylist()

    draw(results, episodes, out / "q_lambda.png")
    settings = {"seed": seed, "runs": runs, "episodes": episodes, "cutoff": CUTOFF, **grid[0]}
    write_summary(out / "summary.json", {"settings": settings, "steps_per_episode": scores})
    report(scores, grid, runs, episodes, out)


def report(scores: list[dict[str, Any]], grid: list[dict[str, Any]], runs: int, episodes: int, out: Path) -> None:
    def cell(row: dict[str, Any]) -> str:
        stopped = row["diverged"] + row["failed"]
        return f"{stopped} stopped" if stopped else f"{row['mean']:.0f}"

    cells = {(row["agent"], *(row[name] for name in CENTRE)): cell(row) for row in scores}
    points = [[setting[name] for name in CENTRE] for setting in grid]
    print(f"Mountain Car, {runs} runs of {episodes} episodes: steps per episode\n")
    print_table(
        ("lambda", "epsilon", "alpha", *AGENTS),
        [[*map(str, point), *(cells[name, *point] for name in AGENTS)] for point in points],
    )
    print(f"\nThe figure and summary.json are in {out}")


def draw(results: Results, episodes: int, path: Path) -> None:
    def by_agent(fixed: dict[str, Any]) -> dict[str, Results]:
        return {name: results.where(agent=name, **fixed) for name in AGENTS}

    def title(fixed: dict[str, Any]) -> str:
        return ", ".join(f"{SYMBOLS[name]} = {value}" for name, value in fixed.items())

    figure = new_figure(10, 7.5)
    curves, *panels = figure.subplots(2, 2).flat
    plot_learning_curves(by_agent(CENTRE), "episode_lengths", axes=curves)
    curves.set(title=title(CENTRE), yscale="log")
    curves.set_yticks(TICKS, map(str, TICKS))
    curves.tick_params(which="minor", labelleft=False)
    for axes, varied in zip(panels, VARIED, strict=True):
        fixed = {name: value for name, value in CENTRE.items() if name != varied}
        plot_sensitivity(by_agent(fixed), varied, "episode_lengths", axes=axes)
        axes.set(title=title(fixed), ylabel=f"steps per episode, first {episodes}")
    save_figure(figure, path, dpi=100)


if __name__ == "__main__":
    main(Path("results/q-lambda"))
