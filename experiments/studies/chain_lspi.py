"""LSPI on the chain walks of 4, 20 and 50 states: the fixed point against the Bellman residual.

After Lagoudakis & Parr (2003), section 9.1. Each sample set is one walk of random actions.

    iterations.png  The 20-state chain's action values after each iteration, beside the optimal ones.
    methods.png     What each method ends with, on each chain.
"""

from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from gluerl import run
from gluerl.agents import Bias, Polynomial, RadialBasis, RandomAgent, lspi, policy_iteration, resample
from gluerl.environments import ChainWalk
from gluerl.experiments import (
    COLOURS,
    new_figure,
    output_folder,
    print_table,
    save_figure,
    slowest,
    whole,
    write_summary,
)

CHAINS = {4: (500, Polynomial(2)), 20: (5000, Polynomial(4)), 50: (10_000, Bias() + RadialBasis(10, sigma=4))}
METHODS = ("fixed point", "residual, one successor", "residual, two successors")
TIE = 1e-4  # An action whose optimal value is this near the best is optimal too.


def main(out: Path, *, seed: int = 0, sets: int = 100) -> None:
    """Each chain gets `sets` sample sets, seeded from `seed` upwards."""
    seed, sets = whole("seed", seed, 0), whole("sets", sets)
    out = output_folder(out)

    optimal = {states: policy_iteration(ChainWalk(states).model()).q for states in CHAINS}
    trials = {states: [learn(states, seed + i) for i in range(sets)] for states in CHAINS}
    summary = {
        "settings": {"seed": seed, "sets": sets},
        **slowest(trials[states][0]["walk"] for states in CHAINS),
        "chains": {
            states: {method: summarise([each[method] for each in trials[states]], q) for method in METHODS}
            for states, q in optimal.items()
        },
    }
    draw_iterations(trials[20][0]["fixed point"], optimal[20], out / "iterations.png")
    draw_methods({states: trials[states][0] for states in CHAINS}, optimal, out / "methods.png")
    write_summary(out / "summary.json", summary)
    report(summary, out)


def learn(states: int, seed: int) -> dict[str, Any]:
    steps, features = CHAINS[states]
    walk = run(RandomAgent(), ChainWalk(states), steps=steps, seed=seed, transitions=True, progress=False)
    assert walk.transitions is not None
    second = resample(ChainWalk(states), walk.transitions, seed=seed)
    options: list[dict[str, Any]] = [{}, {"method": "residual"}, {"method": "residual", "second": second}]
    policies = [lspi(walk.transitions, features, task=walk.task, **each) for each in options]
    return {"walk": walk, **dict(zip(METHODS, policies, strict=True))}


def table(policy: Any, states: int) -> Any:
    return np.array([policy.action_values(state) for state in range(states)])


def wrong(q: Any, optimal: Any) -> Any:
    """Where the greedy action is not an optimal one."""
    return optimal[np.arange(len(q)), q.argmax(axis=1)] < optimal.max(axis=1) - TIE


def summarise(policies: list[Any], optimal: Any) -> dict[str, Any]:
    counts = np.array([wrong(table(policy, len(optimal)), optimal).sum() for policy in policies])
    return {
        "optimal": (counts == 0).sum(),
        "wrong_states": counts.mean(),
        "status": Counter(policy.status for policy in policies),
        "iterations": np.mean([policy.iterations for policy in policies]),
    }


def report(summary: dict[str, Any], out: Path) -> None:
    print(
        f"Chain walks, {summary['settings']['sets']} sample sets, {summary['speed']}", *summary["notes"], "", sep="\n"
    )
    rows = [
        (
            f"{states}, {method}",
            each["optimal"],
            each["wrong_states"],
            each["status"]["converged"],
            each["status"]["cycling"],
        )
        for states, methods in summary["chains"].items()
        for method, each in methods.items()
    ]
    print_table(("States, method", "Optimal", "Mean states wrong", "Converged", "Cycling"), rows)
    print(f"\nFigures and summary.json are in {out}")


def draw_values(axes: Any, q: Any, optimal: Any, title: str) -> None:
    states, mistakes = np.arange(len(q)), wrong(q, optimal)
    for action, name in enumerate(("left", "right")):
        axes.plot(states, q[:, action], color=COLOURS[action], label=f"Q(s, {name})")
        axes.plot(states, optimal[:, action], ":", color=COLOURS[action], label=f"Q*(s, {name})")
    axes.plot(states[mistakes], q.max(axis=1)[mistakes], "kx", markersize=5, label="wrong action")
    axes.set_title(f"{title}: {mistakes.sum()} wrong", fontsize="medium")
    axes.locator_params(axis="x", integer=True)


def finish(figure: Any, title: str, path: Path) -> None:
    figure.suptitle(title)
    figure.supxlabel("state", fontsize="medium")
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside right center", frameon=False)
    save_figure(figure, path)


def draw_iterations(policy: Any, optimal: Any, path: Path) -> None:
    rows = -(-policy.iterations // 3)
    figure = new_figure(11, 0.7 + 2.3 * rows)
    for iteration in range(1, policy.iterations + 1):
        q = table(policy.after(iteration), len(optimal))
        draw_values(figure.add_subplot(rows, 3, iteration), q, optimal, f"Iteration {iteration}")
    finish(figure, f"LSPI on the {len(optimal)}-state chain, from always going left: {policy.status}", path)


def draw_methods(trials: dict[int, Any], optimal: dict[int, Any], path: Path) -> None:
    figure = new_figure(12, 7.5)
    for row, states in zip(figure.subplots(len(CHAINS), len(METHODS), sharey="row"), CHAINS, strict=True):
        row[0].set_ylabel(f"{states} states, {CHAINS[states][0]:,} samples")
        for axes, method in zip(row, METHODS, strict=True):
            draw_values(axes, table(trials[states][method], states), optimal[states], method.capitalize())
    finish(figure, "The last action values of each method, on one sample set", path)


if __name__ == "__main__":
    main(Path("results/chain-lspi"))
