"""An episode as an animated GIF."""

from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from gluerl.errors import ParameterError
from gluerl.experiments.figures import new_figure
from gluerl.experiments.plots import style
from gluerl.parameters import whole
from gluerl.transitions import Transitions

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FRAMES, MOST_FRAMES = 100, 500
FRAMES_A_SECOND = 20
PAUSE = 30  # Frames for which the end stays in view.


def animate(
    environment: Any, transitions: Transitions, path: str | PathLike[str], *, title: str = "", frames: int = FRAMES
) -> None:
    """Write the first episode of `run(..., transitions=True).transitions` as a GIF of at most so many frames.

    It uses the environment's `draw(axes, trajectory)`. Without one, it plots the observations against the step.
    """
    from matplotlib.animation import PillowWriter

    frames = check_animation(Path(path), frames)
    if not isinstance(transitions, Transitions) or not len(transitions):
        raise ParameterError("There are no steps to show. Pass the `transitions` of run(..., transitions=True).")
    ends = np.flatnonzero(transitions.terminal | transitions.truncated)
    steps = int(ends[0]) + 1 if len(ends) else len(transitions)
    trajectory = np.concatenate([transitions.observation[:1], transitions.next_observation[:steps]])
    returns = np.append(0, np.cumsum(transitions.reward[:steps]))
    draw = getattr(environment, "draw", partial(_observations, steps=steps))

    figure = new_figure(6, 4.8)
    axes = figure.add_subplot()
    figure.suptitle(style.wrapped(title, 60), fontsize="medium")

    def show(step: int) -> None:
        axes.clear()
        draw(axes, trajectory[: step + 1])
        end = "" if step < steps else ", ended" if transitions.terminal[steps - 1] else ", cut off"
        axes.set_title(f"step {step:,}, return {returns[step]:,.6g}{end}", loc="left", fontsize="medium")

    # The whole episode settles the limits and the layout, so that nothing jumps between frames.
    show(steps)
    figure.draw_without_rendering()
    figure.set_layout_engine(None)
    fixed = {"xlim": axes.get_xlim(), "ylim": axes.get_ylim()}
    writer = PillowWriter(fps=FRAMES_A_SECOND)
    writer.setup(figure, Path(path), dpi=100)
    shown = np.linspace(0, steps, min(frames, steps + 1)).round().astype(int)
    for step in shown:
        show(step)
        axes.set(**fixed)
        for _ in range(PAUSE if step == steps else max(1, 2 * FRAMES_A_SECOND // len(shown))):
            writer.grab_frame()
    writer.finish()


def check_animation(path: Path, frames: int) -> int:
    if path.suffix.lower() != ".gif":
        raise ParameterError(f"The animation needs a file name that ends in .gif; got {path}.")
    return whole("frames", frames, 2, MOST_FRAMES)


def _observations(axes: "Axes", trajectory: Any, steps: int) -> None:
    columns = np.reshape(trajectory, (len(trajectory), -1)).T[: style.MOST_LINES]
    lines = [
        axes.plot(column, color=colour, marker="o", markevery=[-1], clip_on=False)[0]
        for column, colour in zip(columns, style.colours(len(columns)), strict=True)
    ]
    axes.set_xlim(0, steps)
    style.tidy(axes, "step", "observation")
    style.count_along_x(axes)
    if len(lines) > 1:
        style.legend(axes, lines, [f"observation[{axis}]" for axis in range(len(lines))], beside=True)
