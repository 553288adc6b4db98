"""LSPI learns to ride a bicycle to a goal 1 km away, from short random episodes.

After Lagoudakis & Parr (2003), section 9.3, who report that about 95% of rides arrive after 5,000 episodes.

    rides.png     A ride after each iteration, on the smallest and the largest sample set; every set's last ride.
    arrivals.png  The share of rides that arrive, against the number of training episodes.
"""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from gluerl import run
from gluerl.agents import BicycleBasis, RandomAgent, lspi
from gluerl.environments import Bicycle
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

EPISODE_STEPS, RIDE_STEPS, ITERATIONS = 20, 72_000, 12
SHARES = (8, 4, 2, 1)  # The sizes of the sample sets are the largest's, divided by these.


def main(out: Path, *, seed: int = 0, episodes: int = 20_000, sets: int = 10, rides: int = 20) -> None:
    """There are `sets` sample sets of each size up to `episodes`, seeded from `seed`. Each policy makes `rides`."""
    seed, episodes = whole("seed", seed, 0), whole("episodes", episodes, 80, 10**6)
    sets, rides = whole("sets", sets, 2), whole("rides", rides)
    out = output_folder(out)

    sizes = [episodes // share for share in SHARES]
    done = in_parallel({(n, i): partial(learn, n, rides, seed + i) for n in reversed(sizes) for i in range(sets)})
    trials = {n: [done[n, i] for i in range(sets)] for n in sizes}
    summary = {
        "settings": {"seed": seed, "episodes": episodes, "sets": sets, "rides": rides, "iterations": ITERATIONS},
        **slowest(trial["rides"] for trial in done.values()),
        "sizes": [summarise(n, trials[n]) for n in sizes],
    }
    draw_rides({n: [trial["policy"] for trial in trials[n]] for n in sizes}, seed, out / "rides.png")
    draw_arrivals(summary, out / "arrivals.png")
    write_summary(out / "summary.json", summary)
    report(summary, out)


def learn(episodes: int, rides: int, seed: int) -> dict[str, Any]:
    trainer = Bicycle(start="random", cutoff=EPISODE_STEPS)
    samples = run(RandomAgent(), trainer, episodes=episodes, seed=seed, transitions=True, progress=False)
    assert samples.transitions is not None
    policy = lspi(samples.transitions, BicycleBasis(), task=samples.task, iterations=ITERATIONS)
    bicycle = Bicycle(cutoff=RIDE_STEPS)
    result = run(
        policy,
        bicycle,
        episodes=rides,
        seed=seed + 2**32,
        callback=lambda _: bicycle.arrived,
        every_episodes=1,
        progress=False,
    )
    return {"policy": policy, "rides": result, "arrived": np.array(result.measurements)}


def summarise(episodes: int, trials: list[dict[str, Any]]) -> dict[str, Any]:
    arrived = np.array([trial["arrived"] for trial in trials])
    lengths = np.array([trial["rides"].episode_lengths for trial in trials])
    return {
        "episodes": episodes,
        "arrived": arrived.mean(),
        "standard_error": mean_and_error(arrived.mean(axis=1))[1],
        "arrived_by_set": arrived.mean(axis=1),
        "median_steps": float(np.median(lengths[arrived])) if arrived.any() else None,
        "status": [trial["policy"].status for trial in trials],
        "iterations": [trial["policy"].iterations for trial in trials],
    }


def report(summary: dict[str, Any], out: Path) -> None:
    print("Bicycle, {sets} sample sets, {rides} rides each,".format(**summary["settings"]), summary["speed"])
    print(*summary["notes"], sep="\n")
    rows = [
        (f"{each['episodes']:,}", f"{each['arrived']:.1%}", each["median_steps"], each["status"].count("converged"))
        for each in summary["sizes"]
    ]
    print_table(("Training episodes", "Rides that arrive", "Their median steps", "Sets that converge"), rows)
    print(f"\nFigures and summary.json are in {out}")


def draw_ride(axes: Any, policy: Any, seed: int, label: str | None = None, **style: Any) -> None:
    bicycle = Bicycle(cutoff=RIDE_STEPS)
    steps = run(policy, bicycle, episodes=1, seed=seed + 2**32, transitions=True, progress=False).transitions
    assert steps is not None
    x, y = Bicycle.path(np.concatenate([steps.observation[:1], steps.next_observation])).T
    ending = "arrives" if bicycle.arrived else "falls" if steps.terminal[-1] else "is stopped"
    axes.plot(x, y, label=label and f"{label}: {ending} after {len(steps):,} steps", **style)
    if ending == "falls":
        axes.plot(x[-1], y[-1], "x", color=style["color"], zorder=5)


def draw_rides(policies: dict[int, list[Any]], seed: int, path: Path) -> None:
    from matplotlib import colormaps

    figure = new_figure(10.5, 9)
    *by_iteration, by_set = panels = figure.subplots(3, 1)
    for axes, episodes in zip(by_iteration, (min(policies), max(policies)), strict=True):
        first = policies[episodes][0]
        for iteration, colour in enumerate(colormaps["plasma"](np.linspace(0.85, 0, first.iterations)), 1):
            draw_ride(axes, first.after(iteration), seed, str(iteration), color=colour, linewidth=1.3)
        axes.set_title(f"A ride after each iteration of LSPI, on {episodes:,} random episodes")
        axes.legend(title="Iteration", frameon=False, fontsize="small", loc="upper left", bbox_to_anchor=(1, 1))
    for i, policy in enumerate(policies[max(policies)]):
        draw_ride(by_set, policy, seed + i, color=COLOURS[0], linewidth=0.8)
    by_set.set_title(f"The last policy of each sample set of {max(policies):,} episodes")
    for axes in panels:
        Bicycle().draw(axes).set_adjustable("datalim")
    save_figure(figure, path)


def draw_arrivals(summary: dict[str, Any], path: Path) -> None:
    figure = new_figure(6.5, 4.2)
    axes = figure.subplots()
    sizes = np.array([each["episodes"] for each in summary["sizes"]])
    by_set = 100 * np.array([each["arrived_by_set"] for each in summary["sizes"]])
    spread = np.outer(sizes, np.geomspace(0.9, 1 / 0.9, by_set.shape[1]))
    axes.plot(spread.ravel(), by_set.ravel(), ".", color=COLOURS[5], label="one sample set")
    axes.plot(sizes, by_set.mean(axis=1), "o-", color=COLOURS[0], label="mean")
    axes.plot(5000, 95, "D", color=COLOURS[1], label="Lagoudakis & Parr")
    axes.set(title="Bicycle: rides that reach the goal", xscale="log", ylim=(-4, 104), ylabel="% of rides")
    axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
    axes.set_xlabel(f"training episodes, of at most {EPISODE_STEPS} steps")
    axes.minorticks_off()
    axes.grid(alpha=0.25)
    axes.legend(frameon=False, loc="lower right")
    save_figure(figure, path)


if __name__ == "__main__":
    main(Path("results/bicycle"))
