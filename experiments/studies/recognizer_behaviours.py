"""One recognizer under uniform, state-dependent and drifting behaviour, whose probabilities it is never told.

The behaviour is part of the option, so each has its own true model, and the drifting one has another at every step.
Least squares weighs all the past alike. The stabilised update, at constant step sizes, forgets it.

    behaviours.png  For each behaviour, the learned and true recognition probability, and each learner's error.
"""

import math
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from gluerl.agents import ActionSet, RecognizerModel
from gluerl.environments import PuddleWorld
from gluerl.experiments import (
    COLOURS,
    follow,
    in_parallel,
    new_figure,
    output_folder,
    print_table,
    rms,
    save_figure,
    whole,
    write_summary,
)
from gluerl.experiments.studies.wandering import BETA, RECOGNIZED, TILES, Wandering, centres, truth

PROBES = ((0.8, 0.2), (0.2, 0.8))
LEARNERS: dict[str, dict[str, Any]] = {
    "Least squares": {"method": "least-squares", "mu_alpha": 0.001},
    "Stabilised": {"method": "stabilised", "alpha": 0.025, "mu_alpha": 0.001},
}


def main(
    out: Path, *, seed: int = 0, steps: int = 3_200_000, points: int = 16, grid: int = 12, rollouts: int = 400
) -> None:
    """Measure at `points` times in `steps`, at `grid` × `grid` states with `rollouts` from each."""
    seed, steps, points = whole("seed", seed, 0), whole("steps", steps, 1000), whole("points", points, 2, 1000)
    grid, rollouts, out = whole("grid", grid, 2, 1000), whole("rollouts", rollouts, 2), output_folder(out)
    marks = [steps * (k + 1) // points for k in range(points)]
    behaviours = {
        "Uniform": Wandering(),
        "State-dependent": Wandering(swirl=1.2),
        "Drifting": Wandering(lean=0.8, turn=math.tau / steps),
    }
    jobs = {name: partial(study, each, marks, grid, rollouts, seed) for name, each in behaviours.items()}
    found = in_parallel(jobs)

    draw(marks, found, out / "behaviours.png")
    sizes = {"seed": seed, "steps": steps, "points": points, "grid": grid, "rollouts": rollouts}
    write_summary(out / "summary.json", {"settings": sizes, "steps": marks, "probes": PROBES, "behaviours": found})
    rows = [
        [name, f"{each['mu_error']:.3f}", *(np.mean(e[points // 2 :]) for e in each["errors"].values()), each["floor"]]
        for name, each in found.items()
    ]
    print_table(("RMS errors, second half", "mu", *LEARNERS, "The rollouts' own"), rows)
    print(f"\nThe figure and summary.json are in {out}")


def study(behaviour: Wandering, marks: list[int], grid: int, rollouts: int, seed: int) -> dict[str, Any]:
    states, moments = centres(grid), [behaviour.frozen(step) for step in marks]
    truths = [truth(each, grid, rollouts, seed) for each in (moments if behaviour.turn else moments[:1])]
    values, places = np.array([each.mean for each in truths]), [*PROBES, *states]
    mu = np.array([[sum(each.probability(s, a) for a in RECOGNIZED) for s in places] for each in moments])

    def measure(agent: RecognizerModel) -> dict[str, Any]:
        return {"values": list(map(agent.value, states)), "mu": list(map(agent.recognition_probability, places))}

    errors = {}
    for name, settings in LEARNERS.items():
        agent = RecognizerModel(ActionSet(RECOGNIZED), TILES, beta=BETA, behaviour=behaviour, **settings)
        history = follow(agent, PuddleWorld(), measure, marks, seed)
        errors[name] = [rms(each) for each in history["values"] - values]
    learned = history["mu"]  # The same for both learners.
    return {
        "errors": errors,
        "floor": rms(truths[0].standard_error),
        "mu_error": rms((learned - mu)[len(marks) // 2 :, len(PROBES) :]),
        "true_mu": mu[:, : len(PROBES)].T,
        "learned_mu": learned[:, : len(PROBES)].T,
    }


def draw(marks: list[int], found: dict[str, Any], path: Path) -> None:
    figure, x = new_figure(12, 6), np.array(marks) / 1e6
    panels = figure.subplots(2, len(found), sharex=True, sharey="row")
    for (top, bottom), (name, each) in zip(panels.T, found.items(), strict=True):
        for probe, true, learned, colour in zip(PROBES, each["true_mu"], each["learned_mu"], COLOURS[2:], strict=False):
            top.plot(x, true, color=colour, label=f"true at {probe}")
            top.plot(x, learned, "o", color=colour, markersize=4, label="learned")
        for (learner, errors), colour in zip(each["errors"].items(), COLOURS, strict=False):
            bottom.plot(x, errors, color=colour, label=learner)
        bottom.axhline(each["floor"], color="black", linestyle=":", label="Error of the rollouts")
        top.set(title=name, ylim=(0, 0.5))
        bottom.set(yscale="log", xlabel="millions of steps")
        bottom.grid(alpha=0.25, which="both")
    for axes, label in zip(panels[:, 0], ("recognition probability μ", "RMS error of the model"), strict=True):
        axes.set_ylabel(label)
        axes.legend(frameon=False, fontsize="small", ncols=2)
    save_figure(figure, path, dpi=100)


if __name__ == "__main__":
    main(Path("results/recognizer-behaviours"))
