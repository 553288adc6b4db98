"""Coarse coding of a square wave: the features' width matters much to early learning, and less in the end.

After Sutton & Barto (2018), example 9.3, with the set-up of Shangtong Zhang's replication. Fifty intervals cover
[0, 2), and each sample takes a step of 0.2 divided by the number that are active.

    approximations.png  One run's function as the samples grow, for each width.
    error.png           RMS error against samples, over independent runs.
"""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator

from gluerl import Agent, Box, Discrete, Environment, Step, TaskSpec, compiled
from gluerl.agents import CoarseCoding, LinearLearner
from gluerl.experiments import (
    COLOURS,
    mean_and_error,
    new_figure,
    output_folder,
    print_table,
    save_figure,
    sweep,
    whole,
    write_summary,
)

WIDTHS = (0.2, 0.4, 1.0)
SAMPLES = (10, 40, 160, 640, 2560, 10240)
INTERVALS, STEP = 50, 0.2
LINE = Box(0, 2)
POINTS = (np.arange(200) + 0.5) / 100


def wave(s: float) -> float:
    return 1.0 if 0.5 < s < 1.5 else 0.0


@compiled
class SquareWave(Environment):
    """Shows a random point, then pays the wave's height there."""

    def env_init(self, rng: Generator) -> TaskSpec:
        self.rng = rng
        return TaskSpec(LINE, Discrete(1), discount=0.0, episodic=False)

    def env_start(self) -> tuple[float]:
        self.s = 2 * self.rng.random()
        return (self.s,)

    def env_step(self, action: int) -> Step:
        reward = wave(self.s)
        return Step(reward, self.env_start(), False)


@compiled
class Fitter(Agent):
    """θ += (STEP / active features) · (r − θᵀφ) φ."""

    def __init__(self, width: float) -> None:
        self.width = width

    def agent_init(self, task: TaskSpec, rng: Generator) -> None:
        self.features = intervals(self.width)
        self.learner, self.x = LinearLearner(self.features), self.features.vector()

    def agent_start(self, observation: Any) -> int:
        self.features.encode(observation, self.x)
        return 0

    def agent_step(self, reward: float, observation: Any) -> int:
        self.agent_end(reward)
        return self.agent_start(observation)

    def agent_end(self, reward: float) -> None:
        self.learner.add(self.x, 0, STEP / max(self.x.count, 1) * (reward - self.learner.value(self.x)))


def intervals(width: float) -> CoarseCoding:
    return CoarseCoding(INTERVALS, radius=width / 2, low=width / 2, high=2 - width / 2).fitted(LINE)


@cache
def feature_matrix(width: float) -> Any:
    return intervals(width).matrix(POINTS)


def main(out: Path, *, seed: int = 0, runs: int = 30) -> None:
    """The errors average `runs` runs, seeded from `seed` upwards."""
    seed, runs = whole("seed", seed, 0), whole("runs", runs, 2)
    out = output_folder(out)

    options: dict[str, Any] = {"seeds": range(seed, seed + runs), "steps": SAMPLES[-1], "every_steps": SAMPLES}
    results = sweep(Fitter, SquareWave, agent_grid={"width": WIDTHS}, measure=fitted_values, **options)
    truth = np.array([wave(s) for s in POINTS])
    fits = {width: np.array(list(results.where(width=width).curves("fitted_values"))) for width in WIDTHS}
    errors = {width: mean_and_error(np.sqrt(np.square(fit - truth).mean(axis=2))) for width, fit in fits.items()}

    draw_approximations(fits, truth, out / "approximations.png")
    draw_error(errors, runs, out / "error.png")
    settings = {"seed": seed, "runs": runs, "intervals": INTERVALS, "step": STEP, "samples": SAMPLES}
    speed = ", ".join(results.runs["speed"].unique().to_pylist())
    write_summary(out / "summary.json", {"settings": settings, "speed": speed, "rms_error": errors})
    rows = [[width, *(f"{each:.3f}" for each in mean)] for width, (mean, _) in errors.items()]
    print_table(("Width", *(f"{count:,}" for count in SAMPLES)), rows)
    print(f"\nRMS error after so many samples: the mean of {runs} runs.")
    print(f"Figures and summary.json are in {out}")


def fitted_values(agent: Fitter) -> Any:
    return feature_matrix(agent.width) @ agent.learner.weights[0]


def draw_approximations(fits: dict[float, Any], truth: Any, path: Path) -> None:
    figure = new_figure(8, 6.5)
    columns = figure.subplots(len(SAMPLES), len(fits), sharex=True, sharey=True).T
    for column, (width, fit), colour in zip(columns, fits.items(), COLOURS, strict=False):
        for axes, count, values in zip(column, SAMPLES, fit[0], strict=True):
            axes.fill_between(POINTS, truth, step="mid", color="0.9")
            axes.plot(POINTS, values, color=colour, linewidth=1.3)
            axes.set(xlim=(0, 2), xticks=(0, 1, 2), yticks=(0, 1))
            if width == WIDTHS[0]:
                axes.set_ylabel(f"{count:,}\nsamples", rotation=0, ha="right", va="center")
        column[0].set_title(f"Width {width}")
    save_figure(figure, path)


def draw_error(errors: dict[float, Any], runs: int, path: Path) -> None:
    figure = new_figure(6.5, 4.2)
    axes = figure.subplots()
    for (width, (mean, error)), colour in zip(errors.items(), COLOURS, strict=False):
        axes.errorbar(SAMPLES, mean, 2 * error, color=colour, marker=".", label=f"Width {width}")
    axes.set(title="Coarse coding of a square wave", xlabel="samples", ylabel="RMS error", xscale="log", ylim=(0, None))
    axes.legend(title=f"Mean of {runs} runs, ± 2 standard errors", frameon=False, alignment="left")
    save_figure(figure, path)


if __name__ == "__main__":
    main(Path("results/feature-width"))
