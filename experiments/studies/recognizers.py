"""Frank & Precup's PuddleWorld study: an option's reward model, learned off-policy with a recognizer.

The agent wanders at random. It learns what it would collect by taking only the four actions that lead up and to the
right, stopping with probability 0.05 a step. All methods see the same stream, and are scored against rollouts.

    model.png     The world beside the learned model (the paper's Figure 1), and the truth.
    learning.png  The recognition probability and the estimate at one state, learned against exact mu (Figure 2).
    error.png     Each method's error against steps.
"""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from gluerl import Box
from gluerl.agents import ActionSet, RecognizerModel, RolloutValues, TileCoding, rollout_values
from gluerl.environments import PuddleWorld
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

RECOGNIZED = [0, 1, 2, 3]
MU = len(RECOGNIZED) / 16
BETA = 0.05
PROBE = (0.5, 0.5)  # The state that Figure 2 watches.

PAPER_TILES = TileCoding(tilings=4, tiles=3.25)  # Four tilings of 4 × 4.
FINE_TILES = TileCoding(tilings=8, tiles=7.125)  # Eight of 8 × 8.
LEARNERS: dict[str, dict[str, Any]] = {
    "published": {"features": PAPER_TILES, "method": "published"},
    "published, exact mu": {"features": PAPER_TILES, "method": "published", "exact_mu": True},
    "stabilised": {"features": PAPER_TILES, "method": "stabilised"},
    "stabilised, exact mu": {"features": PAPER_TILES, "method": "stabilised", "exact_mu": True},
    "least squares": {"features": PAPER_TILES, "method": "least-squares"},
    "least squares, fine tiles": {"features": FINE_TILES, "method": "least-squares"},
}


def main(out: Path, *, seed: int = 0, steps: int = 25_600_000, grid: int = 40, rollouts: int = 500) -> None:
    """Learn for `steps`. The error is taken over `grid` × `grid` states, with `rollouts` from each."""
    seed, steps = whole("seed", seed, 0), whole("steps", steps, 1000)
    grid, rollouts = whole("grid", grid, 2, 1000), whole("rollouts", rollouts, 2)
    out = output_folder(out)

    centres = (np.arange(grid) + 0.5) / grid
    states = [(x, y) for y in centres for x in centres]
    true_values = partial(rollout_values, PuddleWorld(), ActionSet(RECOGNIZED), beta=BETA, seed=seed)
    jobs: dict[str, Any] = {name: partial(learn, settings, states, steps, seed) for name, settings in LEARNERS.items()}
    done: dict[str, Any] = in_parallel({"truth": partial(true_values, states, rollouts=rollouts), **jobs})
    truth, histories = done["truth"], {name: done[name] for name in LEARNERS}
    probe = true_values([PROBE], rollouts=20 * rollouts)

    draw_model(histories, truth, grid, out / "model.png")
    draw_learning(histories, probe, out / "learning.png")
    draw_error(histories, truth, out / "error.png")
    summary = {
        "settings": {"seed": seed, "steps": steps, "grid": grid, "rollouts": rollouts},
        **slowest(done.values()),
        "rollout_standard_error": rms(truth.standard_error),
        "probe": {"state": PROBE, "value": probe.mean[0], "standard_error": probe.standard_error[0]},
        "learners": {
            name: error_summary(name, histories, truth) | {"mu_at_probe": history.final("mu")}
            for name, history in histories.items()
        },
    }
    write_summary(out / "summary.json", summary)
    print_errors("PuddleWorld", summary, out)


def learn(settings: dict[str, Any], states: list[tuple[float, float]], steps: int, seed: int) -> History:
    features = settings["features"].fitted(Box([0, 0], [1, 1])).matrix(states, sparse=True)

    def measure(agent: RecognizerModel) -> dict[str, Any]:
        values = features @ agent.weights[0]
        return {"values": values, "probe": agent.value(PROBE), "mu": agent.recognition_probability(PROBE)}

    agent = RecognizerModel(ActionSet(RECOGNIZED), beta=BETA, **settings)
    return follow(agent, PuddleWorld(), measure, at=log_spaced(min(1000, steps // 10), steps), seed=seed)


def draw_model(histories: dict[str, History], truth: RolloutValues, grid: int, path: Path) -> None:
    shown = ("stabilised", "least squares, fine tiles")
    models = {name.capitalize(): histories[name].final("values") for name in shown} | {"Truth, by rollouts": truth.mean}
    figure = new_figure(12, 3.3)
    world, *panels = figure.subplots(1, 4, sharey=True)
    PuddleWorld().draw(world).set_title("PuddleWorld")
    for heading in (np.array(RECOGNIZED) + 0.5) * np.pi / 8:
        world.arrow(0.65, 0.12, 0.2 * np.cos(heading), 0.2 * np.sin(heading), head_width=0.02, color="black")
    world.text(0.75, 0.05, "recognized actions", ha="center", fontsize="small")
    world.text(0.93, 0.97, "goal", ha="right", va="center", fontsize="small")

    scale = {"vmin": truth.mean.min(), "vmax": truth.mean.max(), "origin": "lower", "extent": (0, 1, 0, 1)}
    for axes, (title, values) in zip(panels, models.items(), strict=True):
        axes.set(title=title, xlabel="x", aspect="equal")
        if values is None:
            axes.text(0.5, 0.5, "diverged", ha="center")
        else:
            image = axes.imshow(values.reshape(grid, grid), **scale)
    figure.colorbar(image, cax=panels[-1].inset_axes((1.05, 0, 0.05, 1)), label="reward until the option stops")
    save_figure(figure, path)


def draw_learning(histories: dict[str, History], probe: RolloutValues, path: Path) -> None:
    figure = new_figure(12, 3.5)
    first, *panels = figure.subplots(1, 3, sharex=True)
    first.plot(histories["stabilised"].steps, histories["stabilised"]["mu"], color=COLOURS[0], label="learned")
    first.axhline(MU, color=COLOURS[1], linestyle="--", label="exact")
    first.set(title=f"Recognition probability at {PROBE}", xscale="log", xlabel="steps", ylabel="μ")
    first.legend(frameon=False)
    for axes, method in zip(panels, ("stabilised", "published"), strict=True):
        learned, exact = histories[method], histories[f"{method}, exact mu"]
        axes.plot(learned.steps, learned["probe"], color=COLOURS[0], label=learned.label("learned μ"))
        axes.plot(exact.steps, exact["probe"], "--", color=COLOURS[1], label=exact.label("exact μ"))
        axes.axhline(probe.mean[0], color="black", linestyle=":", label="true value")
        axes.set(title=f"Estimate at {PROBE}: {method}", xlabel="steps", ylabel="reward until the option stops")
        if max(np.abs(run["probe"]).max(initial=0) for run in (learned, exact)) > 5000:  # A spike would hide the rest.
            axes.set_yscale("symlog", linthresh=1000, linscale=2)
            axes.set_yticks([tick for tick in axes.get_yticks() if not 0 < abs(tick) < 1000])
            axes.autoscale(axis="y")
            axes.set_ylabel("reward (logarithmic beyond ±1000)")
        axes.legend(frameon=False)
    save_figure(figure, path)


def draw_error(histories: dict[str, History], truth: RolloutValues, path: Path) -> None:
    figure = new_figure(7, 4.4)
    axes = figure.subplots()
    axes.set_prop_cycle(color=COLOURS)
    for name, history in histories.items():
        if not LEARNERS[name].get("exact_mu"):
            axes.plot(history.steps, error_curve(history, truth), label=history.label(name))
    axes.axhline(rms(truth.mean), color="grey", linestyle="--", linewidth=1, label="predicting 0")
    axes.axhline(rms(truth.standard_error), color="black", linestyle=":", label="standard error of the rollouts")
    axes.set(xscale="log", yscale="log", xlabel="steps", ylabel="RMS error against rollouts")
    axes.grid(alpha=0.25)
    figure.legend(loc="outside upper center", ncols=3, frameon=False, fontsize="small")
    save_figure(figure, path)


if __name__ == "__main__":
    main(Path("results/recognizers"))
