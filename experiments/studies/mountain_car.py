"""Sarsa(lambda) and Watkins's Q(lambda) on Mountain Car: learning curves and cost-to-go surfaces.

After Sutton & Barto (2018), sections 10.1 and 12.7. The agents explore, because greedy ones would hardly differ.

    learning.png    Steps per episode, over independent runs.
    cost_to_go.png  -max Q(s, a), at three stages of one long run.
"""

from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from gluerl import Box
from gluerl.agents import SarsaLambda, TileCoding, WatkinsQLambda
from gluerl.environments import MountainCar
from gluerl.experiments import (
    Estimate,
    Results,
    aligned,
    confidence_interval,
    new_figure,
    output_folder,
    paired_difference,
    plot_learning_curves,
    plot_values,
    save_figure,
    scores,
    state_values,
    sweep,
    whole,
    write_summary,
)

TILES = TileCoding(tilings=8, tiles=8)
SETTINGS: dict[str, Any] = {"alpha": 0.5 / 8, "lambda_": 0.9, "epsilon": 0.1, "traces": "replacing"}
AGENTS = {"Sarsa(λ)": SarsaLambda, "Watkins's Q(λ)": WatkinsQLambda}
CUTOFF = 5000  # Steps, after which an episode is abandoned.
STATES = Box([-1.2, -0.07], [0.5, 0.07])
METRIC = "episode_lengths"
SPANS: dict[str, dict[str, Any]] = {"first_20": {"first": 20}, "last_20": {"last": 20}}


def main(out: Path, *, seed: int = 0, steps: int = 1_000_000, runs: int = 100, episodes: int = 100) -> None:
    """The curves average `runs` runs of `episodes`, seeded from `seed` upwards. The surfaces take `steps`."""
    seed, steps = whole("seed", seed, 0), whole("steps", steps, 1000)
    runs, episodes = whole("runs", runs, 2), whole("episodes", episodes, 20)
    out, stages = output_folder(out), [steps // 1000, steps // 100, steps]

    study = partial(sweep, AGENTS, MountainCar, agent_grid={"features": TILES, **SETTINGS}, max_episode_steps=CUTOFF)
    short = study(seeds=range(seed, seed + runs), episodes=episodes)
    long = study(seeds=[seed], steps=steps, measure=cost_to_go, every_steps=stages)
    draw_learning(short, out / "learning.png")
    draw_cost_to_go(long, stages, out / "cost_to_go.png")

    each = {name: short.where(agent=name) for name in AGENTS}
    agents = {name: measure(results, episodes) for name, results in each.items()}
    first, second = list(each.values())[:2]
    difference = {span: paired_difference(first, second, METRIC, **part) for span, part in SPANS.items()}
    summary = {
        "settings": {"seed": seed, "steps": steps, "runs": runs, "episodes": episodes, **SETTINGS},
        "speed": ", ".join(short.runs["speed"].drop_null().unique().to_pylist()),
        "agents": {name: plain(found) for name, found in agents.items()},
        "difference": plain(difference),
        "long_runs": long.runs.select(["agent", "status", "error"]).to_pylist(),
    }
    write_summary(out / "summary.json", summary)
    print(f"Mountain Car, {summary['speed']}: steps per episode")
    for name, found in (agents | {"The first minus the second, paired by seed": difference}).items():
        print(f"\n{name}", *(f"  {span.replace('_', ' ') + ' episodes':18} {found[span]}" for span in SPANS), sep="\n")
    print(f"\nFigures and summary.json are in {out}")


def cost_to_go(agent: Any) -> Any:
    return -state_values(agent, STATES, resolution=50)


def measure(results: Results, episodes: int) -> dict[str, Estimate]:
    spans = {span: confidence_interval(scores(results, METRIC, **part)) for span, part in SPANS.items()}
    return spans | {"curve": confidence_interval(aligned(results, METRIC, points=episodes))}


def plain(estimates: dict[str, Estimate]) -> dict[str, Any]:
    return {key: asdict(estimate) for key, estimate in estimates.items()}


def draw_learning(results: Results, path: Path) -> None:
    figure = new_figure(6.5, 4.4)
    axes = plot_learning_curves(results, METRIC, axes=figure.add_subplot())
    title = "Mountain Car: α = {alpha}, λ = {lambda_}, ε = {epsilon}, {traces} traces".format(**SETTINGS)
    axes.set(title=title, yscale="log", ylim=(100, max(200, axes.get_ylim()[1])))
    ticks = [tick for tick in (100, 200, 500, 1000, 2000, 5000) if tick <= axes.get_ylim()[1]]
    axes.set_yticks(ticks, map(str, ticks))
    axes.tick_params(which="minor", labelleft=False)
    save_figure(figure, path)


def draw_cost_to_go(results: Results, stages: list[int], path: Path) -> None:
    figure = new_figure(12, 3.7 * len(results))
    rows = figure.subplots(len(results), len(stages), squeeze=False, subplot_kw={"projection": "3d"})
    for row, run, costs in zip(rows, results.runs.to_pylist(), results.curves("cost_to_go"), strict=True):
        for axes, stage in zip(row, stages, strict=True):
            axes.set_title(f"{run['agent']} after {stage:,} steps")
        for axes, cost in zip(row, costs, strict=False):
            plot_values(cost, STATES, names=("position", "velocity"), quantity="cost to go", surface=True, axes=axes)
        for axes in row[len(costs) :]:
            axes.text2D(0.5, 0.5, run["status"], ha="center", transform=axes.transAxes)
    save_figure(figure, path)


if __name__ == "__main__":
    main(Path("results/mountain-car"))
