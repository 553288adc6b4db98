"""Least-squares policy iteration (Lagoudakis & Parr 2003)."""

import copy
import logging
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from gluerl import ParameterError, TaskError, TaskSpec, Transitions, compiled
from gluerl.agents.features import Features
from gluerl.agents.features.usual import fitted
from gluerl.agents.least_squares.greedy import GreedyAgent
from gluerl.agents.least_squares.lstdq import LSTDQ
from gluerl.agents.least_squares.samples import add_all, checked_samples
from gluerl.agents.least_squares.system import require_solved
from gluerl.checked import accepts_tuples
from gluerl.parameters import choice, optional, real, suggesting, whole
from gluerl.spaces import Floats
from gluerl.transitions import checked_transitions

METHODS = ("fixed-point", "residual")
ITERATIONS = 50


@compiled
class Solution(GreedyAgent):
    """LSPI's last policy. It is an agent, so `run` takes it as it is.

    Attributes:
        history: The initial weights, and then those after each iteration.
        period: How many iterations ago the last weights were met before, or 0 if they are new.
    """

    def __init__(self, encoder: Features, task: TaskSpec, history: list[Floats], period: int) -> None:
        super().__init__(encoder, task, history[-1])
        self.history, self.period = np.array(history), period

    @property
    def accepts_tuples(self) -> bool:
        return accepts_tuples(self.encoder)

    @property
    def iterations(self) -> int:
        return len(self.history) - 1

    @property
    def status(self) -> Literal["converged", "cycling", "unfinished"]:
        return "unfinished" if self.period == 0 else "converged" if self.period == 1 else "cycling"

    def after(self, iteration: int) -> GreedyAgent:
        """The policy as it was after this many iterations."""
        weights = self.history[whole("iteration", iteration, 0, self.iterations)]
        return GreedyAgent(copy.deepcopy(self.encoder), self.task, weights)

    def __repr__(self) -> str:
        cycle = f" among {self.period} policies" * (self.period > 1)
        return f"<LSPI: {self.status}{cycle} after {self.iterations} iteration{'s' * (self.iterations > 1)}>"


@suggesting
def lspi(
    transitions: Transitions,
    features: Features | None = None,
    *,
    task: TaskSpec | None = None,
    gamma: float | None = None,
    method: str = "fixed-point",
    second: Transitions | None = None,
    ridge: float | None = None,
    iterations: int | None = None,
    tolerance: float = 1e-5,
    initial: ArrayLike = 0.0,
    compile: bool = True,
) -> Solution:
    """Evaluate the greedy policy on a fixed set of samples, and repeat until the weights recur.

    Args:
        transitions: From any behaviour that tries every action. Their order does not matter.
        features: Tabular for a Discrete task and tile coding for a Box, unless given.
        task: Gives the features their ranges, and the discount. Without it the data's ranges serve.
        gamma: The task's discount, unless given.
        method: "fixed-point" is LSTDQ. "residual" minimises the Bellman residual, which is biased where
            transitions are random, unless there is a `second`.
        second: An independent outcome of each row's observation and action, such as `resample` draws.
        ridge: ε in (A + εI) w = b. Left out, it is 1 for overlapping tiles. For other features the solution is then
            exact, and they may depend on each other.
        iterations: The most to make. Left out, it is 50, and reaching that logs a warning.
        tolerance: Weights recur when none differs by more than this share of the largest.
        initial: The weights whose greedy policy is evaluated first. Zeros mean action 0 everywhere.
    """
    samples, task, gamma = checked_samples(transitions, task, gamma)
    ridge, tolerance = optional("ridge", ridge, real, 0), real("tolerance", tolerance, 0, 1)
    limit = ITERATIONS if iterations is None else whole("iterations", iterations)
    policy = GreedyAgent(fitted(features, task.observations), task)
    if ridge is None and policy.x.binary and policy.x.full and policy.x.capacity > 1:
        ridge = 1.0  # Without it, rarely visited tiles take wild values, which the greedy policy seeks out.
    history = [_initial_weights(initial, policy.weights.shape)]
    if not (policy.values.paired or policy.values.restricted):
        _require_every_action(samples, policy.values.actions)
    evaluation = LSTDQ(policy, samples, _second_outcomes(method, samples, second, task), gamma)

    period, solved = 0, True
    while not period and len(history) <= limit:
        policy.learner.weights = history[-1]
        evaluation.system.clear()
        add_all(evaluation, len(samples), policy.x.capacity, compile)
        w, solved = evaluation.system.solve(ridge)  # A policy that never ends gets huge values, and is improved on.
        recurs = [np.abs(w - earlier.ravel()).max() <= tolerance * np.abs(w).max() for earlier in reversed(history)]
        period = recurs.index(True) + 1 if any(recurs) else 0
        history.append(w.reshape(history[0].shape))
    require_solved(solved)
    if not period and iterations is None:
        logging.getLogger("gluerl").warning(
            "LSPI has not settled after %d iterations, so its policy may be poor. "
            "Lower gamma, use coarser features, or collect samples that cover more of the task.",
            limit,
        )
    return Solution(policy.encoder, task, history, period)


def _initial_weights(initial: ArrayLike, shape: tuple[int, ...]) -> Floats:
    try:
        return np.broadcast_to(np.asarray(initial, np.float64), shape)
    except (TypeError, ValueError):
        raise ParameterError(f"initial must be weights of the shape {shape}: (actions, features).") from None


def _require_every_action(samples: Transitions, actions: int) -> None:
    if untried := np.flatnonzero(np.bincount(samples.action, minlength=actions) == 0)[:10].tolist():
        raise TaskError(
            f"No transition takes the action(s) {untried}, so nothing is known of their values. "
            "Record some that do, and check that actions are numbered from 0."
        )


def _second_outcomes(
    method: str, samples: Transitions, second: Transitions | None, task: TaskSpec
) -> Transitions | None:
    residual = choice("method", method, METHODS) == "residual"
    if second is None:
        return samples if residual else None
    if not residual:
        raise ParameterError('The fixed point needs no second successors. Leave them out, or give method="residual".')
    second, _ = checked_transitions(second, task)
    if not (np.array_equal(second.observation, samples.observation) and np.array_equal(second.action, samples.action)):
        raise ParameterError("second must have the transitions' own observations and actions, row by row.")
    return second
