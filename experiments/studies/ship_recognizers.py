"""Recognizers on ship steering: the reward model of steering for the gate, learned from steering at random.

Frank & Precup mention the task but give no set-up, so this one is ours. The recognizer depends on the state, and
so does the probability of being recognized. The error is taken over states that the behaviour visits.

    model.png  The learned model beside the truth, for a ship heading north-east.
    error.png  Error against steps, and the learned values against the true ones.
"""

import math
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from gluerl import run
from gluerl.agents import RandomAgent, RecognizerModel, RolloutValues, TileCoding, rollout_values
from gluerl.environments import ShipSteering
from gluerl.experiments import (
    COLOURS,
    History,
    error_curve,
    error_summary,
    follow,
    in_parallel,
    log_spaced,
    new_figure,
    output_folder,
    print_errors,
    rms,
    save_figure,
    slowest,
    whole,
    write_summary,
)

BETA = 0.05
FIELD, GATE = 150.0, (110.0, 110.0)  # In metres.
SPACING = 100  # Steps between the states at which the error is taken: longer than most voyages.

TILES = TileCoding(tilings=8, tiles=(5.125, 5.125, 8, 2.125), wrap=[2])  # Eight tilings of 6 × 6 × 8 × 3.
LEARNERS: dict[str, dict[str, Any]] = {
    "stabilised": {"method": "stabilised"},
    "stabilised, exact mu": {"method": "stabilised", "exact_mu": True},
    "published": {"method": "published"},
    "published, exact mu": {"method": "published", "exact_mu": True},
}


def towards_gate(observation: Any, action: int) -> float:
    """Within 30° of the gate's bearing, recognize the three gentlest turns; otherwise, the two towards it."""
    bearing = math.atan2(GATE[1] - observation[1], GATE[0] - observation[0])
    off_course = (bearing - observation[2] + math.pi) % math.tau - math.pi
    if abs(off_course) <= math.pi / 6:
        return 1.0 if 1 <= action <= 3 else 0.0
    return 1.0 if (action - 2) * off_course > 0 else 0.0


def ship() -> ShipSteering:
    return ShipSteering(actions="discrete", start="uniform")


def main(
    out: Path, *, seed: int = 0, steps: int = 6_400_000, states: int = 2000, grid: int = 30, rollouts: int = 200
) -> None:
    """Learn for `steps`. Take the error over `states`, and draw `grid` × `grid` more, with `rollouts` from each."""
    seed, steps, states = whole("seed", seed, 0), whole("steps", steps, 1000), whole("states", states, 2, 100_000)
    grid, rollouts = whole("grid", grid, 2, 1000), whole("rollouts", rollouts, 2)
    out = output_folder(out)

    sample = visited(states, seed + 1)  # Not the stream that is learned from.
    centres = FIELD * (np.arange(grid) + 0.5) / grid
    chart = [(x, y, math.pi / 4, 0.0) for y in centres for x in centres]
    agents = {name: RecognizerModel(towards_gate, TILES, beta=BETA, **each) for name, each in LEARNERS.items()}
    true_values = partial(rollout_values, ship(), towards_gate, beta=BETA, rollouts=rollouts, seed=seed)
    jobs: dict[str, Any] = {name: partial(learn, agent, sample, steps, seed) for name, agent in agents.items()}
    jobs |= {"truth": partial(true_values, sample), "chart": partial(true_values, chart)}
    done = in_parallel(jobs)
    truth, histories = done["truth"], {name: done[name] for name in LEARNERS}

    stable = histories["stabilised"].diverged_at is None
    learned = np.array([agents["stabilised"].value(state) for state in chart]) if stable else None
    draw_model(learned, done["chart"], grid, out / "model.png")
    draw_error(histories, truth, out / "error.png")
    summary = {
        "settings": {"seed": seed, "steps": steps, "states": states, "grid": grid, "rollouts": rollouts},
        **slowest(done.values()),
        "rollout_standard_error": rms(truth.standard_error),
        "learners": {name: error_summary(name, histories, truth) for name in histories},
    }
    write_summary(out / "summary.json", summary)
    print_errors("Ship steering", summary, out)


def visited(count: int, seed: int) -> Any:
    """States that the behaviour passes through."""
    transitions = run(RandomAgent(), ship(), steps=count * SPACING, seed=seed, transitions=True).transitions
    assert transitions is not None
    return transitions.observation[SPACING - 1 :: SPACING]


def learn(agent: RecognizerModel, sample: Any, steps: int, seed: int) -> History:
    features = cache(lambda: agent.encoder.matrix(sample, sparse=True))  # The encoder exists once the run has begun.

    def measure(agent: RecognizerModel) -> dict[str, Any]:
        return {"values": features() @ agent.weights[0]}

    return follow(agent, ship(), measure, at=log_spaced(min(1000, steps // 10), steps), seed=seed)


def draw_model(learned: Any, truth: RolloutValues, grid: int, path: Path) -> None:
    figure = new_figure(8, 3.9)
    figure.suptitle("A ship heading north-east, and not turning")
    panels = figure.subplots(1, 2, sharey=True)
    scale = {"vmin": -100, "vmax": 0, "origin": "lower", "extent": (0, FIELD, 0, FIELD), "cmap": "magma"}
    for axes, title, values in zip(
        panels, ("Learned: stabilised", "True: rollouts"), (learned, truth.mean), strict=True
    ):
        if values is None:
            axes.text(FIELD / 2, FIELD / 2, "diverged", ha="center")
        else:
            image = axes.imshow(values.reshape(grid, grid), **scale)
        ship().draw(axes).set_title(title)
        axes.label_outer()
    panels[0].legend(loc="lower left")
    figure.colorbar(image, cax=panels[-1].inset_axes((1.05, 0, 0.05, 1)), label="reward until the option stops")
    save_figure(figure, path)


def draw_error(histories: dict[str, History], truth: RolloutValues, path: Path) -> None:
    figure = new_figure(10, 4.2)
    curves, scatter = figure.subplots(1, 2, width_ratios=(3, 2))
    for name, history in histories.items():
        text = history.label(name).replace("mu", "μ")
        colour = COLOURS[0] if LEARNERS[name]["method"] == "published" else COLOURS[1]
        style = "--" if LEARNERS[name].get("exact_mu") else "-"
        curves.plot(history.steps, error_curve(history, truth), style, color=colour, label=text)
    curves.axhline(rms(truth.standard_error), color="black", linestyle=":", label="standard error of the rollouts")
    curves.set(title="Error", xscale="log", yscale="log", xlabel="steps", ylabel="RMS error against rollouts")
    curves.grid(alpha=0.25)
    curves.legend(loc="lower left", bbox_to_anchor=(0, 0.08), frameon=False, fontsize="small")

    if (values := histories["stabilised"].final("values")) is None:
        scatter.text(0.5, 0.5, "diverged", ha="center", transform=scatter.transAxes)
    else:
        scatter.scatter(truth.mean, values, s=6, color=COLOURS[1], alpha=0.4, linewidths=0)
    scatter.axline((0, 0), slope=1, color="black", linewidth=1)
    scatter.set(title="Stabilised, at the end", xlabel="true value", ylabel="learned value")
    save_figure(figure, path)


if __name__ == "__main__":
    main(Path("results/ship-recognizers"))
