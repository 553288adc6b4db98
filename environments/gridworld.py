"""Gridworlds, drawn as text."""

from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from gluerl import Discrete, Environment, ParameterError, ProtocolError, Step, TaskSpec, compiled
from gluerl.engine import NEVER
from gluerl.environments import drawing
from gluerl.environments.grid_map import FLOOR, START, WALL, parse_map, read_map
from gluerl.environments.settings import Source
from gluerl.finite_model import FiniteModel, Ints
from gluerl.parameters import Setting, flag, optional, real, whole

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOVES = ((0, 1), (1, 0), (0, -1), (-1, 0))
"""(Δx, Δy) of up, right, down and left."""

TRACE_MAP = """
    ..........
    ..........
    ..........
    ..........
    .S....G...
    ..........
    ..........
    ..........
"""


@compiled(boundscheck=False)
class Gridworld(Environment):
    """Walk from cell to cell, on a map that is drawn as text.

    In the map, `.` is floor, `#` a wall, `S` a start and `G` a goal. A line such as `X = -5` gives the reward of
    a symbol, and `X = -5 end` also makes it end the episode, as G does.

    Observations: The cell, y · width + x, with (0, 0) at the bottom left. Walls have numbers too.
    Actions: 0 to 3 move up, right, down and left. A move into a wall or the border stays put.
    Rewards: That of the cell where the move ends. Unless the map says otherwise, 1 for G and 0 for the floor and S.
    Start: Any S, all equally likely; or `start`.
    End: In a goal.
    Source: The default map is ours, after the demonstration of Sarsa(λ) in Hendrich's lecture slides.

    Args:
        map: The text.
        file: The path of a UTF-8 file that holds it, instead.
        slip: The probability that the action is replaced by one drawn from all four.
        continuing: Nothing ends an episode, and each step pays the reward of the cell being left.
        start: The state in which every episode begins.
        cutoff: Cut off each episode after this many steps.
    """

    slip = Setting(real, 0, 1)
    discount = Setting(real, 0, 1)
    continuing = Source(flag)
    start = Source(optional, whole, 0)
    cutoff = Source(optional, whole)

    def __init__(
        self,
        map: str | None = None,
        *,
        file: str | PathLike[str] | None = None,
        slip: float = 0.0,
        continuing: bool = False,
        discount: float = 0.9,
        start: int | None = None,
        cutoff: int | None = None,
    ) -> None:
        if map is not None and file is not None:
            raise ParameterError("Give the map as text or as a file, not both.")
        self.layout = parse_map(TRACE_MAP if map is None else map) if file is None else read_map(file)
        self.width, self.height = len(self.layout.rows[0]), len(self.layout.rows)
        self.slip, self.continuing, self.discount, self.start, self.cutoff = slip, continuing, discount, start, cutoff
        self._derive()

    def _derive(self) -> None:
        symbols = list("".join(reversed(self.layout.rows)))
        self.rewards = np.array([self.layout.rewards[symbol] for symbol in symbols])
        self.walls = np.isin(symbols, WALL)
        self.terminal = np.isin(symbols, list(self.layout.endings)) & (not self.continuing)
        self.neighbours = self._neighbours()
        self.step_limit = self.cutoff or NEVER
        self.starts = np.flatnonzero(np.isin(symbols, START))
        if self.start is not None:
            self.starts = np.array([whole("start", self.start, 0, len(symbols) - 1)])
            if self.walls[self.start] or self.terminal[self.start]:
                raise ParameterError(f"start cannot be {self.start}: {self.cell(self.start)} is a wall or goal.")
        if not (self.continuing or self.cutoff):
            self._require_an_ending()

    def _neighbours(self) -> Ints:
        states = np.arange(len(self.walls))[:, None]
        dx, dy = np.transpose(MOVES)
        x, y = (
            np.clip(states % self.width + dx, 0, self.width - 1),
            np.clip(states // self.width + dy, 0, self.height - 1),
        )
        targets = y * self.width + x
        return np.where(self.walls[targets] | self.walls[states], states, targets)

    def _require_an_ending(self) -> None:
        frontier, can_end = np.flatnonzero(self.terminal).tolist(), self.terminal.copy()
        while frontier:
            for state in self.neighbours[frontier.pop()].tolist():
                if not can_end[state]:
                    can_end[state] = True
                    frontier.append(state)
        if stuck := self.starts[~can_end[self.starts]].tolist():
            raise ParameterError(
                f"No goal can be reached from the start at {self.cell(stuck[0])}, so an episode would never end. "
                "Open a way to a G, or pass continuing=True or a cutoff."
            )

    def env_init(self, rng: Generator) -> TaskSpec:
        self.rng = rng
        self.state = self.steps = 0
        return TaskSpec(Discrete(len(self.walls)), Discrete(4), self.discount, episodic=not self.continuing)

    def env_start(self) -> int:
        self.state, self.steps = int(self.starts[int(self.rng.random() * len(self.starts))]), 0
        return self.state

    def env_step(self, action: int) -> Step:
        if not 0 <= action < 4:
            raise ProtocolError("Gridworld's actions are 0 to 3; got {}.", action)
        slips = self.slip > 0.0 and self.rng.random() < self.slip
        reward, following, ends = self.move(self.state, int(self.rng.random() * 4) if slips else int(action))
        self.state, terminal = int(following), bool(ends)
        self.steps += 1
        return Step(float(reward), self.state, terminal, self.steps >= self.step_limit and not terminal)

    def move(self, state: Any, direction: Any) -> tuple[Any, Any, Any]:
        """The rule of the world, once any slip is settled: (reward, next state, terminal). It takes arrays too."""
        following = self.neighbours[state, direction]
        return self.rewards[state if self.continuing else following], following, self.terminal[following]

    def model(self) -> FiniteModel:
        states = len(self.walls)
        state, action, direction = np.ix_(np.arange(states), np.arange(4), np.arange(4))
        reward, following, terminal = self.move(state, direction)
        over = (self.walls | self.terminal)[state]  # No episode goes on from these, so their values are 0.
        return FiniteModel.from_outcomes(
            states,
            4,
            state=state,
            action=action,
            probability=self.slip / 4 + (1 - self.slip) * (direction == action),
            next_state=np.where(over, state, following),
            reward=np.where(over, 0.0, reward),
            terminal=terminal | (over & (not self.continuing)),
            discount=self.discount,
            start=np.bincount(self.starts, minlength=states) / len(self.starts),
        )

    def cell(self, state: int) -> tuple[int, int]:
        """A state's (x, y)."""
        return state % self.width, state // self.width

    def state_at(self, x: int, y: int) -> int:
        return whole("y", y, 0, self.height - 1) * self.width + whole("x", x, 0, self.width - 1)

    def draw(self, axes: "Axes | None" = None, trajectory: ArrayLike | None = None) -> "Axes":
        """Draw the map, and a sequence of observations on it. Cells are green or blue if they pay more or less."""
        from matplotlib.colors import ListedColormap
        from matplotlib.ticker import MaxNLocator

        (visited,) = drawing.columns(trajectory, 1)
        axes = drawing.axes_or_new(axes)
        kinds = np.where(self.walls, 2, np.sign(self.rewards - self.layout.rewards[FLOOR]))
        colours = ListedColormap([(drawing.WATER, 0.45), "white", (drawing.GOAL, 0.6), drawing.INK])
        small = max(self.width, self.height) <= 40  # In a larger map, lines and letters would run together.
        borders = np.arange(self.width + 1) - 0.5, np.arange(self.height + 1) - 0.5
        lines: dict[str, Any] = {"edgecolors": drawing.GROUND if small else "none", "linewidth": 0.6}
        axes.pcolormesh(*borders, kinds.reshape(self.height, self.width), cmap=colours, vmin=-1, vmax=2, **lines)
        for y, row in enumerate(reversed(self.layout.rows) if small else ()):
            for x, symbol in enumerate(row):
                if symbol not in (FLOOR, WALL):
                    axes.text(x - 0.44, y + 0.42, symbol, va="top", size="small", weight="bold", parse_math=False)
        drawing.draw_path(axes, visited % self.width, visited // self.width)
        axes.set(aspect="equal", xlabel="x", ylabel="y")
        for axis in axes.xaxis, axes.yaxis:
            axis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        return axes
