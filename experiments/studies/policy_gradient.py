"""Finite-difference policy gradient, on a linear policy for Mountain Car and an autopilot for the ship.

After the policy-search part of Hendrich's lecture slides. Both policies start with all parameters at zero.

    learning.png  The return against iterations, and an episode before and after, for each task.
    ascent.png    The autopilot's two parameters climbing the return.
"""

import math
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from gluerl import run
from gluerl.agents import LinearPolicy, ParameterisedPolicy, RandomAgent, policy_gradient
from gluerl.environments import MountainCar, ShipSteering
from gluerl.experiments import (
    COLOURS,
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

CUTOFF, EPISODES = 500, 50
CAR, SHIP = "Mountain Car", "Ship steering"
WORLDS: dict[str, Any] = {CAR: MountainCar, SHIP: partial(ShipSteering, start="uniform")}
SHOWN: dict[str, Any] = {
    CAR: partial(MountainCar, start=(-0.5, 0)),
    SHIP: partial(ShipSteering, start=(30, 40, 2.0, 0)),
}
DELTAS = {CAR: 0.1, SHIP: 0.02}


def autopilot(theta: Any, observation: Any, rng: Any) -> Any:
    """Turn by θ₀ times the angle to the gate's middle, plus θ₁ times the present turn rate."""
    x, y, heading, turn_rate = observation
    angle = (math.atan2(110 - y, 110 - x) - heading + math.pi) % math.tau - math.pi
    return np.array([min(max(theta[0] * angle + theta[1] * turn_rate, -math.pi / 12), math.pi / 12)])


def policy(task: str, theta: Any = None) -> Any:
    if task == CAR:
        return LinearPolicy(theta=theta)
    return ParameterisedPolicy(autopilot, (0, 0) if theta is None else theta)


def main(out: Path, *, seed: int = 0, runs: int = 10, iterations: int = 60, grid: int = 25) -> None:
    """Each task gets `runs` searches, seeded from `seed` upwards. The return is mapped at `grid` x `grid` points."""
    seed, runs = whole("seed", seed, 0), whole("runs", runs, 2)
    iterations, grid = whole("iterations", iterations), whole("grid", grid, 2, 300)
    out = output_folder(out)

    done = in_parallel({(task, i): partial(search, task, iterations, seed + i) for i in range(runs) for task in WORLDS})
    searches = {task: [done[task, i] for i in range(runs)] for task in WORLDS}
    summary = {
        "settings": {"seed": seed, "runs": runs, "iterations": iterations, "grid": grid, "episodes": EPISODES},
        **slowest(done.values()),
        "tasks": {task: summarise(each) for task, each in searches.items()},
    }
    draw_learning(searches, out / "learning.png")
    draw_ascent(searches[SHIP], grid, seed, out / "ascent.png")
    write_summary(out / "summary.json", summary)
    report(summary, out)


def search(task: str, iterations: int, seed: int) -> Any:
    settings: dict[str, Any] = {"episodes": EPISODES, "max_episode_steps": CUTOFF, "delta": DELTAS[task]}
    return policy_gradient(policy(task), WORLDS[task](), iterations=iterations, seed=seed, progress=False, **settings)


def summarise(searches: list[Any]) -> dict[str, Any]:
    """`before`, `after` and `curve` are each a (mean, standard error) of the return."""
    returns = np.array([each.returns for each in searches])
    return {
        "before": mean_and_error(returns[:, 0]),
        "after": mean_and_error(returns[:, -1]),
        "improved": (returns[:, -1] > returns[:, 0]).sum(),
        "curve": mean_and_error(returns),
        "theta": [each.theta for each in searches],
    }


def report(summary: dict[str, Any], out: Path) -> None:
    print(f"Policy gradient, {summary['settings']['runs']} runs, {summary['speed']}", *summary["notes"], "", sep="\n")
    rows = [
        (task, *("{:.1f} +- {:.1f}".format(*each[when]) for when in ("before", "after")), each["improved"])
        for task, each in summary["tasks"].items()
    ]
    print_table(("Task", "Return before", "Return after", "Runs that improved"), rows)
    print(f"\nFigures and summary.json are in {out}")


def draw_learning(searches: dict[str, list[Any]], path: Path) -> None:
    figure = new_figure(12, 7.4)
    for (curves, *episodes), (task, each) in zip(figure.subplots(2, 3), searches.items(), strict=True):
        returns = np.array([one.returns for one in each])
        curves.plot(returns.T, color=COLOURS[5], linewidth=0.6)[0].set_label("one run")
        curves.plot(returns.mean(axis=0), color=COLOURS[0], linewidth=2, label="mean")
        curves.set(title=task, xlabel="iteration", ylabel="return" if task == CAR else "discounted return")
        curves.grid(alpha=0.25)
        curves.legend(frameon=False, loc="lower right")
        for axes, when, theta in zip(episodes, ("Before", "After"), each[0].history[[0, -1]], strict=True):
            world = SHOWN[task](cutoff=CUTOFF)
            steps = run(RandomAgent(policy(task, theta)), world, episodes=1, transitions=True).transitions
            assert steps is not None
            world.draw(axes, np.concatenate([steps.observation[:1], steps.next_observation]))
            axes.locator_params(axis="x", nbins=5)
            axes.set_title(f"{when}: {'ends' if steps.terminal[-1] else 'cut off'} after {len(steps)} steps")
    save_figure(figure, path)


def ship_return(theta: Any, seed: int) -> float:
    agent = RandomAgent(policy(SHIP, theta))
    result = run(agent, WORLDS[SHIP](), episodes=4 * EPISODES, max_episode_steps=CUTOFF, seed=seed, progress=False)
    sailing, gamma = result.episode_lengths - 1, result.task.discount  # All but the last reward are −1.
    weight = gamma**sailing
    return float(np.mean(weight * (result.episode_returns + sailing) - (1 - weight) / (1 - gamma)))


def draw_ascent(searches: list[Any], grid: int, seed: int, path: Path) -> None:
    visited = np.concatenate([each.history for each in searches])
    x, y = np.linspace(visited.min(axis=0) - 0.05, visited.max(axis=0) + 0.05, grid).T
    figure = new_figure(7, 5)
    axes = figure.subplots()
    surface = axes.contourf(x, y, [[ship_return((a, b), seed) for a in x] for b in y], levels=20, cmap="viridis")
    for each in searches:
        axes.plot(*each.history.T, color=COLOURS[1], linewidth=0.8)
        axes.plot(*each.theta, "o", color=COLOURS[1], markeredgecolor="white", zorder=3)
    axes.plot(0, 0, "o", color="white", markeredgecolor=COLOURS[1])
    axes.set(xlabel="θ₀, the gain on the angle to the gate", ylabel="θ₁, the gain on the turn rate")
    axes.set_title(f"The ship's autopilot: {len(searches)} ascents from zero")
    figure.colorbar(surface, label="discounted return")
    save_figure(figure, path)


if __name__ == "__main__":
    main(Path("results/policy-gradient"))
