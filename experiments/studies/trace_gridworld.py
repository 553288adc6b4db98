"""What one episode teaches one-step Sarsa and Sarsa(lambda) in a gridworld, and how soon each learns the way.

After the demonstration in Hendrich's lecture slides. The only reward is 1, at the goal. The pair taken j steps before
the last ends the first episode with the value alpha (gamma lambda)^j.

    traces.png    One path, and the action values that each method has raised by its end.
    learning.png  Steps per episode, over independent runs.
"""

from pathlib import Path
from typing import Any

import numpy as np

from gluerl import run
from gluerl.agents import SarsaLambda
from gluerl.environments import Gridworld
from gluerl.environments.gridworld import MOVES
from gluerl.experiments import (
    COLOURS,
    Results,
    mean_and_error,
    new_figure,
    output_folder,
    plot_learning_curves,
    print_table,
    save_figure,
    sweep,
    whole,
    write_summary,
)

SETTINGS: dict[str, Any] = {"alpha": 0.5, "gamma": 0.95, "epsilon": 0.1, "traces": "replacing"}
LAMBDAS = {"One-step Sarsa": 0.0, "Sarsa(λ)": 0.9}
ROUTE = ["urdl".index(letter) for letter in "urruurrrrrdddddlluu"]


class Guided(SarsaLambda):
    """Follows ROUTE. While all values are 0, Sarsa acts at random, so this is an episode that it might have had."""

    def explore(self) -> int:
        self.taken = getattr(self, "taken", 0) + 1
        return ROUTE[self.taken - 1]


def main(out: Path, *, seed: int = 0, runs: int = 200, episodes: int = 50) -> None:
    """The curves average `runs` runs of `episodes`, seeded from `seed` upwards."""
    seed, runs, episodes = whole("seed", seed, 0), whole("runs", runs, 2), whole("episodes", episodes, 2)
    out = output_folder(out)

    grids = {name: (SarsaLambda, {"lambda_": lambda_, **SETTINGS}) for name, lambda_ in LAMBDAS.items()}
    results = sweep(grids, Gridworld, seeds=range(seed, seed + runs), episodes=episodes)
    curves = {name: mean_and_error(list(results.where(agent=name).curves("episode_lengths"))) for name in LAMBDAS}
    agents = {name: first_episode(name) | {"curve": curves[name]} for name in LAMBDAS}

    draw_traces(agents, out / "traces.png")
    draw_learning(results, out / "learning.png")
    settings = {"seed": seed, "runs": runs, "episodes": episodes, "route": ROUTE, **SETTINGS}
    speed = ", ".join(results.runs["speed"].unique().to_pylist())
    write_summary(out / "summary.json", {"settings": settings, "speed": speed, "agents": agents})
    shown = sorted({2, min(10, episodes), episodes})
    print_table(
        ("Agent", "Values raised", *(f"Steps in episode {number}" for number in shown)),
        [[name, each["raised"], *(each["curve"][0][number - 1] for number in shown)] for name, each in agents.items()],
    )
    print(f"\nValues raised by a first episode of {len(ROUTE)} steps. Steps are means of {runs} runs.")
    print(f"Figures and summary.json are in {out}")


def first_episode(name: str) -> dict[str, Any]:
    agent = Guided(lambda_=LAMBDAS[name], **SETTINGS)
    seen = run(agent, Gridworld(), episodes=1, transitions=True, compile=False).transitions
    assert seen is not None
    return {
        "path": np.append(seen.observation, seen.next_observation[-1]),
        "values_along_path": agent.weights[seen.action, seen.observation],
        "raised": np.count_nonzero(agent.weights),
    }


def draw_traces(agents: dict[str, Any], path: Path) -> None:
    figure, world = new_figure(11, 3.3), Gridworld()
    first, *others = figure.subplots(1, 1 + len(agents))
    states = next(iter(agents.values()))["path"]
    world.draw(first, states).set_title("The path taken")
    for axes, (name, each) in zip(others, agents.items(), strict=True):
        world.draw(axes).set_title(f"Values raised by {name.replace('One', 'one')}")
        for state, action, value in zip(states, ROUTE, each["values_along_path"], strict=False):
            if value > 0:
                size = 0.9 * np.sqrt(value / SETTINGS["alpha"])  # So that the area is in proportion to the value.
                move = size * np.array(MOVES[action])
                shape = {"width": 0.25 * size, "head_width": 0.7 * size, "head_length": 0.5 * size, "linewidth": 0}
                axes.arrow(*(world.cell(state) - move / 2), *move, color=COLOURS[0], length_includes_head=True, **shape)
    for axes in first, *others:
        axes.set(xticks=[], yticks=[], xlabel="", ylabel="")
    save_figure(figure, path)


def draw_learning(results: Results, path: Path) -> None:
    figure = new_figure(6.5, 4.2)
    axes = plot_learning_curves(results, "episode_lengths", axes=figure.add_subplot())
    axes.axhline(5, color="grey", linestyle=":")
    axes.annotate("the shortest path", (1, 5), (0, 3), textcoords="offset points", color="grey")
    title = "Gridworld: α = {alpha}, γ = {gamma}, ε = {epsilon}, {traces} traces".format(**SETTINGS)
    axes.set(title=title, yscale="log", ylim=(4, None))
    save_figure(figure, path)


if __name__ == "__main__":
    main(Path("results/trace-gridworld"))
