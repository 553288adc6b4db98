"""Baird's counterexample: off-policy TD(0) diverges, and GTD(0) does not.

After Sutton & Barto (2018), sections 11.2 and 11.7. All the true values are 0, and the features can represent them.

    weights.png  Each method's weights in one run, and the errors of many.
"""

from pathlib import Path
from typing import Any

import numpy as np

from gluerl.agents import FunctionFeatures, GTDLambda, PerDecisionTDLambda, StochasticPolicy
from gluerl.environments import Baird
from gluerl.experiments import (
    COLOURS,
    new_figure,
    output_folder,
    plot_learning_curves,
    print_table,
    save_figure,
    sweep,
    whole,
    write_summary,
)

PHI, DISCOUNT, POINTS = Baird.feature_matrix(), 0.99, 200
AGENTS = {
    "Off-policy TD(0)": (PerDecisionTDLambda, {"alpha": 0.01}),
    "GTD(0)": (GTDLambda, {"alpha": 0.005, "beta": 0.05}),
}
SHARED = {
    "lambda_": 0,
    "features": FunctionFeatures(lambda state: PHI[state]),
    "policy": StochasticPolicy(Baird.target),
    "behaviour": StochasticPolicy(Baird.behaviour),
    "initial_weights": {"Baird's": Baird.initial_weights()},
}


def main(out: Path, *, seed: int = 0, runs: int = 100, steps: int = 1000) -> None:
    """The errors average `runs` runs of `steps`, seeded from `seed` upwards. The weights are the first run's."""
    seed, runs, steps = whole("seed", seed, 0), whole("runs", runs, 2), whole("steps", steps, POINTS)
    out, marks = output_folder(out), np.linspace(0, steps, POINTS + 1).astype(int)

    results = sweep(
        AGENTS,
        Baird,
        agent_grid=SHARED,
        seeds=range(seed, seed + runs),
        steps=steps,
        measure={"weights": lambda agent: agent.weights[0]},
        every_steps=marks[1:].tolist(),
    )
    weights = {name: np.full((runs, len(marks), PHI.shape[1]), np.nan) for name in AGENTS}
    for name, table in weights.items():
        for row, curve in zip(table, results.where(agent=name).curves("weights"), strict=True):
            row[: 1 + len(curve)] = [Baird.initial_weights(), *curve]
    errors = {name: errors_of(each) for name, each in weights.items()}

    draw(marks, weights, errors, out / "weights.png")
    ends = {name: {kind: each[:, [0, -1]].mean(axis=0) for kind, each in errors[name].items()} for name in AGENTS}
    agents = {name: {"weights": weights[name][0, -1], **ends[name]} for name in AGENTS}
    write_summary(out / "summary.json", {"settings": {"seed": seed, "runs": runs, "steps": steps}, "agents": agents})
    rows = [[name, *("{:.3g} -> {:.3g}".format(*pair) for pair in ends[name].values())] for name in AGENTS]
    print_table((f"After {steps:,} steps, over {runs} runs", "RMS value error", "RMS projected Bellman error"), rows)
    print(f"\nThe figure and summary.json are in {out}")


def errors_of(weights: Any) -> dict[str, Any]:
    """The features span all seven states, so projecting leaves the Bellman error as it is."""
    values = weights @ PHI.T
    residuals = {"value_error": values, "projected_bellman_error": DISCOUNT * values[..., -1:] - values}
    return {kind: np.sqrt(np.mean(each**2, axis=-1)) for kind, each in residuals.items()}


def draw(marks: Any, weights: dict[str, Any], errors: dict[str, Any], path: Path) -> None:
    figure = new_figure(12, 4.2)
    *panels, last = figure.subplots(1, len(AGENTS) + 1)
    for axes, (name, each) in zip(panels, weights.items(), strict=True):
        upper = axes.plot(marks, each[0, :, :6], color="grey", linewidth=0.8)
        lower, shared = (axes.plot(marks, each[0, :, i], color=COLOURS[i - 4])[0] for i in (6, 7))
        axes.legend([upper[0], lower, shared], ["$θ_0$ to $θ_5$", "$θ_6$", "$θ_7$"], frameon=False, fontsize="small")
        axes.set(title=f"{name}, one run", xlabel="step", ylabel="weight")
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
    plot_learning_curves({name: each["projected_bellman_error"] for name, each in errors.items()}, x=marks, axes=last)
    last.set(title="Many runs", xlabel="step", ylabel="RMS projected Bellman error", yscale="log")
    last.autoscale(axis="y")
    save_figure(figure, path, dpi=100)


if __name__ == "__main__":
    main(Path("results/baird"))
