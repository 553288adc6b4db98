"""Recognizers against explicit target policies, on one stream of PuddleWorld.

The behaviour takes the middle two actions of each quadrant four times as often as the outer two. A recognizer of the
first quadrant keeps those proportions, which gives the least variance of ratios of any policy on those actions.
Importance-sampling TD, GTD and emphatic TD are told the behaviour's probabilities, and a target: that same policy, or
the even one. Each method's step size is tuned on a seed of its own, and each target has its own truth.

    error.png  Each method's error against steps: the median of the runs, and their range.
"""

import math
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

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
TARGETS = {"the recognizer's policy": SHARES, "the even policy": (1, 1, 1, 1)}
OWN = next(iter(TARGETS))
EXPLICIT = {"Importance-sampling TD": PerDecisionTDLambda, "GTD": GTDLambda, "Emphatic TD": EmphaticTDLambda}
STABILISED, SOLVED = "Recognizer, stabilised", "Recognizer, least squares"
METHODS = [(name, OWN) for name in (SOLVED, STABILISED)] + [(name, target) for target in TARGETS for name in EXPLICIT]
ALPHAS = [0.4 / 4**k for k in range(9)]
LAMBDAS = (0.0, 0.6)


def main(
    out: Path, *, seed: int = 0, runs: int = 5, steps: int = 400_000, grid: int = 12, rollouts: int = 1000
) -> None:
    """Tune on `seed`, and measure on the next `runs` seeds, at `grid` × `grid` states with `rollouts` from each."""
    seed, runs, steps = whole("seed", seed, 0), whole("runs", runs), whole("steps", steps, 1000)
    grid, rollouts, out = whole("grid", grid, 2, 1000), whole("rollouts", rollouts, 2), output_folder(out)
    truths = {target: truth(Wandering(shares), grid, rollouts, seed) for target, shares in TARGETS.items()}
    marks = log_spaced(steps // 64, steps, 1)

    def errors(name: str, target: str, setting: tuple[float, ...], seed: int, at: list[int]) -> Floats:
        def measure(agent: Any) -> dict[str, float]:
            return {"error": rms([agent.value(state) for state in centres(grid)] - truths[target].mean)}

        found = follow(learner(name, target, steps, *setting), PuddleWorld(), measure, at, seed)["error"]
        return np.append(found, np.full(len(at) - len(found), np.inf))  # After it diverges.

    methods = []
    for name, target in METHODS:
        settings = [(lambda_, alpha) for lambda_ in LAMBDAS for alpha in ([math.nan] if name == SOLVED else ALPHAS)]
        tried = in_parallel({each: partial(errors, name, target, each, seed, [steps]) for each in settings})
        best = settings[int(np.argmin(list(tried.values())))]
        jobs = {k: partial(errors, name, target, best, seed + 1 + k, marks) for k in range(runs)}
        curves = np.array(list(in_parallel(jobs).values()))
        spread = {"least": curves.min(axis=0), "median": np.median(curves, axis=0), "most": curves.max(axis=0)}
        methods.append({"method": name, "target": target, "lambda": best[0], "alpha": best[1], **spread})

    variances = {target: ratio_variance(shares) for target, shares in TARGETS.items()}
    floor = rms(truths[OWN].standard_error)
    draw(marks, methods, variances, floor, out / "error.png")
    sizes = {"seed": seed, "runs": runs, "steps": steps, "grid": grid, "rollouts": rollouts}
    summary = {"settings": sizes, "ratio_variance": variances, "rollout_standard_error": floor, "steps": marks}
    write_summary(out / "summary.json", {**summary, "methods": methods})
    rows = [
        [each["method"], each["target"], f"{each['lambda']:g}", f"{each['alpha']:.2g}".replace("nan", "")]
        + [each[key][-1] for key in ("median", "least", "most")]
        for each in methods
    ]
    print_table(("Method", "Target", "lambda", "alpha", "Median RMS error", "Least", "Most"), rows)
    print(f"\nThe errors include the rollouts' own, {floor:.1f}. The figure and summary.json are in {out}")


def learner(name: str, target: str, steps: int, lambda_: float, alpha: float) -> Any:
    shared: dict[str, Any] = {"features": TILES, "behaviour": Wandering(SHARES), "lambda_": lambda_}
    if name == SOLVED:
        return RecognizerModel(ActionSet(RECOGNIZED), beta=BETA, method="least-squares", **shared)
    shared["alpha"] = Halving(alpha, first=steps // 4)
    if name == STABILISED:
        return RecognizerModel(ActionSet(RECOGNIZED), beta=BETA, **shared)
    if name == "GTD":
        shared["beta"] = Halving(alpha / 100, first=steps // 4)
    return EXPLICIT[name](policy=on_recognized(TARGETS[target]), gamma=1 - BETA, **shared)


def on_recognized(shares: tuple[int, ...]) -> Wandering:
    return Wandering([*shares, *[0] * 12])


def ratio_variance(shares: tuple[int, ...]) -> float:
    """Σ π²/b − 1."""
    return float((on_recognized(shares).base ** 2 / Wandering(SHARES).base).sum() - 1)


def draw(
    marks: list[int], methods: list[dict[str, Any]], variances: dict[str, float], floor: float, path: Path
) -> None:
    figure, colours = new_figure(11, 4.2), dict(zip((SOLVED, STABILISED, *EXPLICIT), COLOURS, strict=False))
    panels = dict(zip(TARGETS, figure.subplots(1, len(TARGETS), sharey=True), strict=True))
    for each in methods:
        axes, colour = panels[each["target"]], colours[each["method"]]
        axes.plot(marks, each["median"], color=colour, label=each["method"])
        axes.fill_between(marks, each["least"], np.minimum(each["most"], 1e6), color=colour, alpha=0.2, linewidth=0)
    for target, axes in panels.items():
        axes.axhline(floor, color="black", linestyle=":", label="Error of the rollouts")
        title = f"Predicting {target}: Var(ρ) = {variances[target]:.3g}"
        axes.set(title=title, xscale="log", yscale="log", xlabel="steps", ylim=(floor / 1.5, 2000))
        axes.grid(alpha=0.25)
    panels[OWN].set_ylabel("RMS error against rollouts")
    figure.legend(*panels[OWN].get_legend_handles_labels(), loc="outside upper center", ncols=3, frameon=False)
    save_figure(figure, path, dpi=100)


if __name__ == "__main__":
    main(Path("results/recognizer-variance"))
