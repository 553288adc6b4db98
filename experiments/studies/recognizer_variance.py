"""Recognizers against explicit target policies, on one stream of PuddleWorld.

The behaviour takes the middle two actions of each quadrant four times as often as the outer two. A recognizer of the
first quadrant keeps those proportions, which gives the least variance of ratios of any policy on those actions. The
other methods are told the behaviour's probabilities, and a target: that same policy, or one further from the behaviour.
Each method is tuned on a seed of its own, and each target has its own truth.

The error mixes the ratios' variance with the speed of the update and the features' bias. So one solver, least squares
with λ = 0, is also run on every target, to show how far its predictions differ from run to run.

    error.png  Each method's error against steps (the median and the quartiles of the runs), and that spread.
"""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from gluerl import Box
from gluerl.agents import ActionSet, EmphaticTDLambda, GTDLambda, Halving, PerDecisionTDLambda, RecognizerModel
from gluerl.environments import PuddleWorld
from gluerl.experiments import (
    COLOURS,
    follow,
    in_parallel,
    log_spaced,
    new_figure,
    output_folder,
    print_table,
    rms,
    save_figure,
    whole,
    write_summary,
)
from gluerl.experiments.studies.wandering import BETA, RECOGNIZED, TILES, Wandering, centres, truth
from gluerl.spaces import Floats

SHARES = (1, 4, 4, 1)
TARGETS = {"the recognizer's policy": SHARES, "the even policy": (1, 1, 1, 1), "the outer policy": (4, 1, 1, 4)}
OWN = next(iter(TARGETS))
STEPPED = {"Importance-sampling TD": PerDecisionTDLambda, "GTD": GTDLambda, "Emphatic TD": EmphaticTDLambda}
STABILISED, SOLVED, WEIGHTED = (
    "Recognizer, stabilised",
    "Recognizer, least squares",
    "Importance-sampling least squares",
)
METHODS = [(SOLVED, OWN), (STABILISED, OWN), *((name, target) for target in TARGETS for name in (WEIGHTED, *STEPPED))]
ALPHAS = [1.6 / 4**k for k in range(10)]
LAMBDAS = (0.0, 0.6)
GTD_RATIOS = (1e-4, 1e-2, 1.0)  # Of its second step size to its first.


def main(
    out: Path, *, seed: int = 0, runs: int = 20, steps: int = 400_000, grid: int = 12, rollouts: int = 1000
) -> None:
    """Tune on `seed`, and measure on the next `runs` seeds, at `grid` × `grid` states with `rollouts` from each."""
    seed, runs, steps = whole("seed", seed, 0), whole("runs", runs, 2), whole("steps", steps, 1000)
    grid, rollouts, out = whole("grid", grid, 2, 1000), whole("rollouts", rollouts, 2), output_folder(out)
    truths = {target: truth(Wandering(shares), grid, rollouts, seed) for target, shares in TARGETS.items()}
    marks, phi = log_spaced(steps // 64, steps, 1), TILES.fitted(Box([0, 0], [1, 1])).matrix(centres(grid))

    def misses(name: str, target: str, setting: dict[str, float], seed: int, at: list[int]) -> Floats:
        """Prediction minus truth, at each step count and state. It is infinite once a run has diverged."""

        def measure(agent: Any) -> dict[str, Floats]:
            return {"miss": phi @ agent.weights[0] - truths[target].mean}

        found = np.full((len(at), len(phi)), np.inf)
        history = follow(learner(name, target, steps, **setting), PuddleWorld(), measure, at, seed)
        for row, miss in zip(found, history["miss"], strict=False):
            row[:] = miss
        return found

    methods = []
    for name, target in METHODS:
        choices = settings(name)
        tried = in_parallel({k: partial(misses, name, target, each, seed, [steps]) for k, each in enumerate(choices)})
        best = choices[int(np.argmin([rms(each) for each in tried.values()]))]
        found = in_parallel({k: partial(misses, name, target, best, seed + 1 + k, marks) for k in range(runs)})
        errors = [[rms(miss) for miss in each] for each in found.values()]
        low, median, high = np.quantile(errors, (0.25, 0.5, 0.75), axis=0, method="nearest")
        method = {"method": name, "target": target, "setting": best, "low": low, "median": median, "high": high}
        if name in (SOLVED, WEIGHTED):
            method["spread"] = rms(np.std([each[-1] for each in found.values()], axis=0, ddof=1))
            method["ratio_variance"] = ratio_variance(target)
        methods.append(method)

    floor = rms(truths[OWN].standard_error)
    draw(marks, methods, floor, out / "error.png")
    sizes = {"seed": seed, "runs": runs, "steps": steps, "grid": grid, "rollouts": rollouts}
    summary = {"settings": sizes, "rollout_standard_error": floor, "steps": marks, "methods": methods}
    write_summary(out / "summary.json", summary)
    rows = [[e["method"], e["target"], e["median"][-1], e.get("ratio_variance"), e.get("spread")] for e in methods]
    print_table(("Method", "Target", "Median RMS error", "Variance of ratios", "Spread over runs"), rows)
    print(f"\nThe errors include the rollouts' own, {floor:.1f}. The figure and summary.json are in {out}")


def settings(name: str) -> list[dict[str, float]]:
    """What a method is tuned over."""
    if name in (SOLVED, WEIGHTED):
        return [{"lambda_": 0.0}]
    extras = [{"ratio": ratio} for ratio in GTD_RATIOS] if name == "GTD" else [{}]
    return [
        {"lambda_": lambda_, "alpha": alpha, **extra} for lambda_ in LAMBDAS for alpha in ALPHAS for extra in extras
    ]


def learner(name: str, target: str, steps: int, lambda_: float, alpha: float = 0.0, ratio: float = 0.0) -> Any:
    shared: dict[str, Any] = {"features": TILES, "behaviour": Wandering(SHARES), "lambda_": lambda_}
    if name == SOLVED:
        return RecognizerModel(ActionSet(RECOGNIZED), beta=BETA, method="least-squares", **shared)
    if name == WEIGHTED:  # With c in proportion to π/b and μ exact, c/μ is the ordinary ratio π/b.
        grades = np.divide(TARGETS[target], SHARES)
        weighted = ActionSet(RECOGNIZED, grades / grades.max())
        return RecognizerModel(weighted, beta=BETA, method="least-squares", exact_mu=True, **shared)
    shared["alpha"] = Halving(alpha, first=steps // 4)
    if name == STABILISED:
        return RecognizerModel(ActionSet(RECOGNIZED), beta=BETA, **shared)
    if name == "GTD":
        shared["beta"] = Halving(alpha * ratio, first=steps // 4)
    return STEPPED[name](policy=target_policy(target), gamma=1 - BETA, **shared)


def ratio_variance(target: str) -> float:
    """Σ π²/b − 1."""
    return float((target_policy(target).base ** 2 / Wandering(SHARES).base).sum() - 1)


def target_policy(target: str) -> Wandering:
    return Wandering([*TARGETS[target], *[0] * 12])


def draw(marks: list[int], methods: list[dict[str, Any]], floor: float, path: Path) -> None:
    figure = new_figure(11, 7.5)
    *curves, last = figure.subplots(2, 2).flat
    colours = dict(zip((SOLVED, STABILISED, *STEPPED, WEIGHTED), (*COLOURS[:5], "dimgrey"), strict=True))
    panels = dict(zip(TARGETS, curves, strict=True))
    for each in methods:
        axes, name = panels[each["target"]], each["method"]
        axes.plot(marks, each["median"], "--" if name in (WEIGHTED, "GTD") else "-", color=colours[name], label=name)
        axes.fill_between(marks, each["low"], np.minimum(each["high"], 1e6), color=colours[name], alpha=0.2, lw=0)
    for target, axes in panels.items():
        axes.axhline(floor, color="black", linestyle=":", label="Error of the rollouts")
        axes.set(title=f"Predicting {target}, {':'.join(map(str, TARGETS[target]))}", ylim=(floor / 1.5, 2000))
        axes.set(xscale="log", yscale="log", xlabel="steps", ylabel="RMS error against rollouts")
        axes.grid(alpha=0.25)

    solved = [each for each in methods if "spread" in each]
    told = ["Recognizer" if each["method"] == SOLVED else "IS, " + each["target"].split()[1] for each in solved]
    names = [f"{name}\nVar(ρ) = {each['ratio_variance']:.3g}" for name, each in zip(told, solved, strict=True)]
    bars = last.barh(names, [each["spread"] for each in solved], color=[colours[each["method"]] for each in solved])
    last.bar_label(bars, fmt="%.1f", padding=3)
    last.set(title="Least squares: the spread over runs", xlabel="RMS standard deviation of predictions over runs")
    last.invert_yaxis()
    last.spines[["top", "right"]].set_visible(False)
    figure.legend(*panels[OWN].get_legend_handles_labels(), loc="outside upper center", ncols=4, frameon=False)
    save_figure(figure, path, dpi=100)


if __name__ == "__main__":
    main(Path("results/recognizer-variance"))
