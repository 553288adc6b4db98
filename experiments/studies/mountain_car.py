"""Sarsa(lambda) and Watkins's Q(lambda) on Mountain Car: learning curves and cost-to-go surfaces.

After Sutton & Barto (2018), sections 10.1 and 12.7. The agents explore, because greedy ones would hardly differ.

    learning.png    Steps per episode, over independent runs.
    cost_to_go.png  -max Q(s, a), at three stages of one long run.
"""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from gluerl import DivergedError, Result, run
from gluerl.agents import SarsaLambda, TileCoding, WatkinsQLambda
from gluerl.environments import MountainCar
from gluerl.experiments import (
    COLOURS,
    History,
    follow,
    in_parallel,
    mean_and_error,
    new_figure,
    output_folder,
    print_table,
    save_figure,
    slowest,
    whole,
    write_summary,
)

TILES = TileCoding(tilings=8, tiles=8)
SETTINGS: dict[str, Any] = {"alpha": 0.5 / 8, "lambda_": 0.9, "epsilon": 0.1, "traces": "replacing"}
AGENTS = {"Sarsa": SarsaLambda, "Watkins Q": WatkinsQLambda}
CUTOFF = 5000  # Steps, after which an episode is abandoned.
POSITIONS, VELOCITIES = np.meshgrid(np.linspace(-1.2, 0.5, 50), np.linspace(-0.07, 0.07, 50))


def main(out: Path, *, seed: int = 0, steps: int = 1_000_000, runs: int = 100, episodes: int = 100) -> None:
    """The curves average `runs` runs of `episodes`, seeded from `seed` upwards. The surfaces take `steps`."""
    seed, steps = whole("seed", seed, 0), whole("steps", steps, 1000)
    runs, episodes = whole("runs", runs, 2), whole("episodes", episodes, 20)
    out = output_folder(out)

    done = in_parallel({(name, i): partial(learn, name, episodes, seed + i) for i in range(runs) for name in AGENTS})
    surfaces = in_parallel({name: partial(survey, name, steps, seed) for name in AGENTS})
    agents = {name: summarise([done[name, i] for i in range(runs)], surfaces[name]) for name in AGENTS}

    draw_learning(agents, runs, out / "learning.png")
    draw_cost_to_go(surfaces, steps, out / "cost_to_go.png")
    summary = {
        "settings": {"seed": seed, "steps": steps, "runs": runs, "episodes": episodes, **SETTINGS},
        **slowest([*(result for result, _ in done.values()), *surfaces.values()]),
        "agents": agents,
    }
    write_summary(out / "summary.json", summary)
    report(summary, out)


def learn(name: str, episodes: int, seed: int) -> tuple[Result, bool]:
    """One run, and whether it diverged."""
    agent = AGENTS[name](TILES, **SETTINGS)
    try:
        return run(agent, MountainCar(cutoff=CUTOFF), episodes=episodes, seed=seed, progress=False), False
    except DivergedError as error:
        if error.result is None:
            raise
        return error.result, True


def stages(steps: int) -> list[int]:
    return [steps // 1000, steps // 100, steps]


def survey(name: str, steps: int, seed: int) -> History:
    def measure(agent: Any) -> dict[str, Any]:
        states = zip(POSITIONS.flat, VELOCITIES.flat, strict=True)
        return {"cost": np.reshape([-agent.action_values(state).max() for state in states], POSITIONS.shape)}

    return follow(AGENTS[name](TILES, **SETTINGS), MountainCar(cutoff=CUTOFF), measure, at=stages(steps), seed=seed)


def summarise(runs: list[tuple[Result, bool]], long_run: History) -> dict[str, Any]:
    """Each figure is a (mean, standard error) of steps per episode. One diverged run voids them all."""
    diverged_at = [result.steps for result, diverged in runs if diverged]
    summary: dict[str, Any] = {"diverged_at": diverged_at, "long_run_diverged_at": long_run.diverged_at}
    if diverged_at:
        return summary | dict.fromkeys(("cut_off_episodes", "first_20", "last_20", "curve"))
    lengths = np.array([result.episode_lengths for result, _ in runs])
    return summary | {
        "cut_off_episodes": sum(result.episode_truncated.sum() for result, _ in runs),
        "first_20": mean_and_error(lengths[:, :20].mean(axis=1)),
        "last_20": mean_and_error(lengths[:, -20:].mean(axis=1)),
        "curve": mean_and_error(lengths),
    }


def label(name: str) -> str:
    return f"{name}({SETTINGS['lambda_']})"


def report(summary: dict[str, Any], out: Path) -> None:
    rows = []
    for name, each in summary["agents"].items():
        if each["diverged_at"]:
            rows.append([label(name), f"diverged in {len(each['diverged_at'])} runs", "-"])
        else:
            rows.append([label(name), *("{:.1f} +- {:.1f}".format(*each[part]) for part in ("first_20", "last_20"))])
    print(f"Mountain Car, {summary['settings']['runs']} runs, {summary['speed']}", *summary["notes"], "", sep="\n")
    print_table(("Agent", "First 20 episodes", "Last 20 episodes"), rows)
    print("\nSteps per episode: the mean over runs, and its standard error.")
    print(f"Figures and summary.json are in {out}")


def draw_learning(agents: dict[str, Any], runs: int, path: Path) -> None:
    figure = new_figure(6.5, 4.2)
    axes = figure.subplots()
    for (name, each), colour in zip(agents.items(), COLOURS, strict=False):
        if each["diverged_at"]:
            axes.plot([], [], color=colour, label=f"{label(name)}: diverged")
            continue
        mean, error = each["curve"]
        episode = np.arange(1, len(mean) + 1)
        axes.plot(episode, mean, color=colour, linewidth=1.2, label=label(name))
        axes.fill_between(episode, mean - 2 * error, mean + 2 * error, color=colour, alpha=0.25, linewidth=0)
    title = "Mountain Car: α = {alpha}, ε = {epsilon}, {traces} traces".format(**SETTINGS)
    axes.set(title=title, xlabel="episode", ylabel="steps per episode", yscale="log", ylim=(100, None))
    ticks = [tick for tick in (100, 200, 500, 1000, 2000, 5000) if tick <= axes.get_ylim()[1]]
    axes.set_yticks(ticks, map(str, ticks))
    axes.tick_params(which="minor", labelleft=False)
    axes.grid(alpha=0.25)
    axes.legend(title=f"Mean of {runs} runs; bands are ± 2 standard errors", frameon=False, alignment="left")
    save_figure(figure, path)


def draw_cost_to_go(surfaces: dict[str, History], steps: int, path: Path) -> None:
    figure = new_figure(12, 3.7 * len(surfaces))
    rows = figure.subplots(len(surfaces), 3, squeeze=False, subplot_kw={"projection": "3d"})
    for row, (name, history) in zip(rows, surfaces.items(), strict=True):
        for i, (axes, stage) in enumerate(zip(row, stages(steps), strict=True)):
            if i < len(history.steps):
                axes.plot_surface(POSITIONS, VELOCITIES, history["cost"][i], cmap="viridis", antialiased=False)
            else:
                axes.text2D(0.5, 0.5, "diverged", ha="center", transform=axes.transAxes)
            axes.set(title=f"{label(name)} after {stage:,} steps", xlabel="position", ylabel="velocity")
            axes.set(zlabel="cost to go", xticks=(-1.2, -0.5, 0.5), yticks=(-0.07, 0, 0.07))
            axes.view_init(elev=35, azim=-60)
            axes.set_box_aspect((4, 4, 3), zoom=0.85)
            axes.locator_params(axis="z", nbins=4)
            axes.tick_params(labelsize="small", pad=0)
    save_figure(figure, path)


if __name__ == "__main__":
    main(Path("results/mountain-car"))
