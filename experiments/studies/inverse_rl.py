"""Inverse RL on a grid: the recovered reward, and cloning against apprenticeship.

After Ng & Russell (2000) and Abbeel & Ng (2004). Every policy is scored exactly, by its value under the true reward.

    rewards.png     The true reward, and those that the linear programme recovers from the teacher's policy.
    comparison.png  Value against the number of demonstrations, on the teacher's grid and after walls are added.
"""

from pathlib import Path
from typing import Any

import numpy as np

from gluerl import FiniteModel, run
from gluerl.agents import (
    apprenticeship,
    behavioural_cloning,
    inverse_rl,
    policy_evaluation,
    policy_iteration,
    value_iteration,
)
from gluerl.environments import Gridworld
from gluerl.environments.gridworld import MOVES
from gluerl.experiments import (
    COLOURS,
    mean_and_error,
    new_figure,
    output_folder,
    print_table,
    save_figure,
    whole,
    write_summary,
)

OPEN, WALLED = "....G\n.....\n.....\n.....\nS....", "....G\n.###.\n.....\n##...\nS...."
WORLDS = {"Same dynamics": OPEN, "Walls added": WALLED}
METHODS = ("Cloning", "Apprenticeship")
PENALTIES = (0, 1, 5)
DEMONSTRATIONS = (1, 2, 4, 8, 16, 32)
LENGTH = 60  # Steps in a demonstration. Later ones would hold 0.2% of the discounted sum.


def main(out: Path, *, seed: int = 0, runs: int = 20) -> None:
    """Each point averages `runs` sets of demonstrations, seeded from `seed` upwards."""
    seed, runs, out = whole("seed", seed, 0), whole("runs", runs, 2), output_folder(out)
    grids = {name: Gridworld(text, slip=0.3, continuing=True) for name, text in WORLDS.items()}
    grid = grids["Same dynamics"]
    model, teacher = grid.model(), value_iteration(grid.model())
    recovered = {penalty: inverse_rl(model, teacher, penalty=penalty) for penalty in PENALTIES}

    shares = np.array([[trial(grids, teacher, count, seed + i) for count in DEMONSTRATIONS] for i in range(runs)])
    curves = {
        world: {method: mean_and_error(shares[:, :, w, m]) for m, method in enumerate(METHODS)}
        for w, world in enumerate(WORLDS)
    }
    panels = {"True reward, and the teacher": (grid.rewards, teacher.policy)}
    panels |= {f"Recovered with λ = {penalty}": (plan.rewards, plan.policy) for penalty, plan in recovered.items()}
    draw_rewards(panels, out / "rewards.png")
    draw_comparison(curves, grids["Walls added"], runs, out / "comparison.png")

    programmes = [
        {
            "penalty": penalty,
            "objective": plan.objective,
            "rewards": plan.rewards,
            "share_of_best_value": value(model, plan.policy) / value(model, teacher.policy),
        }
        for penalty, plan in recovered.items()
    ]
    settings = {"seed": seed, "runs": runs, "demonstrations": DEMONSTRATIONS, "length": LENGTH}
    write_summary(out / "summary.json", {"settings": settings, "programmes": programmes, "share_of_best_value": curves})
    rows = [
        [f"{world}: {method.lower()}", *(f"{share:.0%}" for share in mean)]
        for world, methods in curves.items()
        for method, (mean, _) in methods.items()
    ]
    print_table(["Share of the best value, by demonstrations", *map(str, DEMONSTRATIONS)], rows)
    print(f"\nFigures and summary.json are in {out}")


def value(model: FiniteModel, policy: Any) -> float:
    return float(model.start @ policy_evaluation(model, policy).values)


def trial(grids: dict[str, Gridworld], teacher: Any, count: int, seed: int) -> list[list[float]]:
    """Each method's share of the best value in each world. The demonstrations are always from the open grid."""
    options: dict[str, Any] = {"max_episode_steps": LENGTH, "transitions": True, "compile": False, "progress": False}
    shown = run(teacher, grids["Same dynamics"], episodes=count, seed=seed, **options)
    assert shown.transitions is not None
    clone, shares = behavioural_cloning(shown.transitions, shown.task), []
    for model in (grid.model() for grid in grids.values()):
        best, apprentice = value(model, policy_iteration(model).policy), apprenticeship(model, shown.transitions)
        mixed = apprentice.mixture @ [value(model, agent.policy) for agent in apprentice.policies]
        shares.append([value(model, clone.policy) / best, float(mixed) / best])
    return shares


def draw_rewards(panels: dict[str, Any], path: Path) -> None:
    figure = new_figure(12, 3.3)
    for axes, (title, (rewards, policy)) in zip(figure.subplots(1, len(panels)), panels.items(), strict=True):
        image = axes.imshow(rewards.reshape(5, 5), origin="lower", cmap="RdBu", vmin=-1, vmax=1, alpha=0.75)
        (y, x), (dx, dy) = np.divmod(np.arange(25), 5), np.array(MOVES)[policy].T
        axes.quiver(x, y, dx, dy, pivot="middle", scale=11, width=0.012)
        axes.set(title=title, xticks=(), yticks=())
    figure.colorbar(image, ax=figure.axes, label="reward", shrink=0.85)
    save_figure(figure, path)


def draw_comparison(curves: dict[str, Any], walled: Gridworld, runs: int, path: Path) -> None:
    figure = new_figure(12, 3.8)
    *plots, picture = figure.subplots(1, 3, width_ratios=(3, 3, 2))
    for axes, (world, methods) in zip(plots, curves.items(), strict=True):
        for colour, (method, (mean, error)) in zip(COLOURS, methods.items(), strict=False):
            axes.errorbar(DEMONSTRATIONS, mean, error, color=colour, marker="o", capsize=3, label=method)
        axes.axhline(1, color="grey", linestyle=":", label="Optimal policy")
        axes.set_xscale("log", base=2)
        axes.set_xticks(DEMONSTRATIONS, map(str, DEMONSTRATIONS))
        axes.set(title=world, xlabel="demonstrations on the open grid", ylim=(0, 1.05))
    plots[0].set_ylabel(f"share of the best value (± s.e., {runs} runs)")
    plots[0].legend(loc="lower right")
    walled.draw(picture).set_title("The added walls")
    save_figure(figure, path)


if __name__ == "__main__":
    main(Path("results/inverse-rl"))
