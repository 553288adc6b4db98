"""Tracking with a two-link arm: learned inverse dynamics against an analytical model that is inexact.

After the joint-space example in Hendrich's lecture slides. Every controller asks for the same change of the joints'
speeds, with soft feedback; they differ in the model that turns it into torques. The inexact one knows nothing of the
payload or of friction. The models learn from that controller's own attempts, with noise added to its torques.

    tracking.png  The hand's path under each model.
    learning.png  The error in each lap, as a model learns on-line.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from gluerl import run
from gluerl.agents import (
    InverseControl,
    InverseModel,
    KernelRegression,
    LocallyWeighted,
    Polynomial,
    RandomAgent,
    Regressor,
    Ridge,
)
from gluerl.environments import TwoLinkArm
from gluerl.experiments import COLOURS, new_figure, output_folder, print_table, save_figure, whole, write_summary

ARM, BELIEVED = TwoLinkArm(), TwoLinkArm(payload=0, friction=0)
STEP = ARM.step_seconds
LAP = round(ARM.lap / STEP)
STIFFNESS, DAMPING = 100.0, 20.0
NOISE = np.array([3.0, 1.0])  # N·m.
REGRESSORS: dict[str, Regressor] = {
    "Linear": Ridge(),
    "Cubic": Ridge(Polynomial(3), ridge=1e-4),
    "Locally weighted": LocallyWeighted(neighbours=100),
    "Kernel": KernelRegression(width=[2, 2, 8, 8, 4, 8], ridge=1e-6),
}


def main(out: Path, *, seed: int = 0, samples: int = 1500, laps: int = 10) -> None:
    """Off-line models get `samples` transitions. On-line ones get one noisy lap, then learn for `laps` more."""
    seed, samples, laps = whole("seed", seed, 0), whole("samples", samples, 150, 5000), whole("laps", laps, 2, 30)
    out = output_folder(out)

    recorded: Any = run(RandomAgent(babble), TwoLinkArm(), steps=samples, seed=seed, transitions=True, compile=False)
    models: dict[str, Any] = {"Inexact analytical": analytical(BELIEVED), "Exact analytical": analytical(ARM)}
    models |= {name: inverse(each).fit(recorded.transitions, recorded.task) for name, each in REGRESSORS.items()}
    rides = {name: ride(InverseControl(model, desired), 3, seed) for name, model in models.items()}
    learners = {
        name: InverseControl(inverse(each), desired, update_every=10, warm_up=LAP, explorer=babble)
        for name, each in REGRESSORS.items()
    }
    summary: dict[str, Any] = {
        "settings": {"seed": seed, "samples": samples, "laps": laps, "stiffness": STIFFNESS, "damping": DAMPING},
        "last_lap_error": {name: lap_errors(steps)[-1] for name, steps in rides.items()},
        "on_line_errors": {name: lap_errors(ride(agent, 1 + laps, seed)) for name, agent in learners.items()},
    }

    draw_tracking(rides, out / "tracking.png")
    draw_learning(summary, out / "learning.png")
    write_summary(out / "summary.json", summary)
    on_line = {name: errors[-1] for name, errors in summary["on_line_errors"].items()}
    rows = [[name, error, on_line.get(name)] for name, error in summary["last_lap_error"].items()]
    print_table(("Model", "Fixed", "Learning on-line"), rows)
    print(
        f"\nRMS distance from the target's angles in the last lap, in degrees.\nFigures and summary.json are in {out}"
    )


def desired(observation: Any) -> Any:
    """The change of the two speeds: the target's own, plus feedback on the errors in angle and in speed."""
    phase = observation[4]
    now, then = np.array(ARM.target(phase)), np.array(ARM.target(phase + 1 / LAP))
    error = now - observation[:4]
    return then[2:] - now[2:] + STEP * (STIFFNESS * error[:2] + DAMPING * error[2:])


def analytical(arm: TwoLinkArm) -> Callable[[Any, Any], Any]:
    """That arm's equations. A torque holds for a whole step, so they are taken at its middle."""

    def torques(observation: Any, change: Any) -> Any:
        middle = observation[:4] + np.append(STEP * (observation[2:4] + change / 4), change) / 2
        return arm.inverse_dynamics(middle, change / STEP)

    return torques


def babble(observation: Any, rng: np.random.Generator) -> Any:
    """The inexact controller, with noise."""
    torques = analytical(BELIEVED)(observation, desired(observation)) + rng.normal(0, NOISE)
    return np.clip(torques, [-30, -15], [30, 15])


def inverse(regressor: Regressor) -> InverseModel:
    """Torques, from the angles, the speeds and the speeds' change."""
    return InverseModel(regressor, observed=[0, 1, 2, 3], controlled=[2, 3])


def ride(agent: InverseControl, laps: int, seed: int) -> Any:
    return run(agent, TwoLinkArm(), steps=laps * LAP, seed=seed, transitions=True, compile=False).transitions


def lap_errors(steps: Any) -> Any:
    return np.degrees(np.sqrt(-steps.reward.reshape(-1, LAP).mean(axis=1)))


def draw_tracking(rides: dict[str, Any], path: Path) -> None:
    figure = new_figure(10, 7.6)
    panels = figure.subplots(2, 3, sharex=True, sharey=True).flat
    for axes, (name, steps) in zip(panels, rides.items(), strict=True):
        ARM.draw(axes, steps.next_observation[-LAP:])
        learned = ", learned" * (name in REGRESSORS)
        axes.set_title(f"{name}{learned}: {lap_errors(steps)[-1]:.2g}° off", size="medium")
        axes.label_outer()
    figure.legend(axes.get_legend_handles_labels()[0], ["target", "hand"], loc="outside upper center", ncols=2)
    save_figure(figure, path)


def draw_learning(summary: dict[str, Any], path: Path) -> None:
    figure = new_figure(7.5, 4.2)
    axes = figure.subplots()
    for (name, errors), colour in zip(summary["on_line_errors"].items(), COLOURS, strict=False):
        axes.plot(errors, "o-", color=colour, markersize=4, label=name)
    for name, style in ("Inexact analytical", "--"), ("Exact analytical", ":"):
        axes.axhline(summary["last_lap_error"][name], color="#444444", linestyle=style, linewidth=1, label=name)
    axes.set(title="Learning the inverse model on-line", yscale="log", ylabel="RMS error in the angles (degrees)")
    axes.set_xlabel("lap (in lap 0 the inexact controller explores)")
    axes.locator_params(axis="x", integer=True)
    axes.grid(alpha=0.25)
    figure.legend(loc="outside right center", frameon=False)
    save_figure(figure, path)


if __name__ == "__main__":
    main(Path("results/arm"))
