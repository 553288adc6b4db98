"""The linear-quadratic regulator (Kalman 1960)."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gluerl import Box, ParameterError, TaskError, TaskSpec
from gluerl.agents.models.agent import ModelAgent
from gluerl.agents.models.base import UndeterminedError
from gluerl.agents.models.forward import ForwardModel
from gluerl.arrays import finite_array
from gluerl.blas import blas_threads
from gluerl.parameters import real
from gluerl.spaces import Floats


class LQR(ModelAgent):
    """Minimises Σ γᵗ(xᵀQx + vᵀRv) for s′ = As + Bu + c, by u = bias − Kx.

    Here x = s − target, and v = u − u*, where u* is the action that best holds s at the target. The task's rewards are
    not used. Actions are clipped to the task's range, which the plan does not foresee.

    Args:
        model: A linear `ForwardModel`, or the matrices (A, B) or (A, B, c). Left out, it is learned on-line.
        state_cost, action_cost: Q and R, each as a matrix, its diagonal or one number for all of that.
        target: The state to reach and hold.
        gamma: The cost's discount. Below 1, the best policy may let the state run away.
        update_every, warm_up, epsilon, explorer: How it learns on-line, as in `ModelAgent`.

    Attributes:
        gain, cost_to_go: K and P.
        bias: The action at the target.
    """

    def __init__(
        self,
        model: ForwardModel | Sequence[ArrayLike] | None = None,
        state_cost: ArrayLike = 1.0,
        action_cost: ArrayLike = 1.0,
        target: ArrayLike = 0.0,
        gamma: float = 1.0,
        *,
        update_every: int | None = None,
        warm_up: int | None = None,
        epsilon: float = 0.0,
        explorer: Any = None,
    ) -> None:
        model = ForwardModel() if model is None else model
        if not (isinstance(model, ForwardModel) or (isinstance(model, tuple | list) and len(model) in (2, 3))):
            raise ParameterError(f"model must be a ForwardModel, or the matrices (A, B); got {model!r:.80}.")
        super().__init__(model, update_every, warm_up, epsilon, explorer)
        self.state_cost, self.action_cost, self.target = state_cost, action_cost, target
        self.gamma = real("gamma", gamma, 0, 1)

    def setup(self, task: TaskSpec) -> None:
        if not (isinstance(task.observations, Box) and isinstance(task.actions, Box)):
            raise TaskError(
                f"LQR needs Box observations and actions, but the task has {task.observations} and {task.actions}. "
                "LookAhead takes any."
            )
        self._q = cost_matrix("state_cost", self.state_cost, task.observations.size, definite=False)
        self._r = cost_matrix("action_cost", self.action_cost, task.actions.size, definite=True)
        self._target = vector("target", self.target, task.observations.size)

    def _matrices(self) -> tuple[Floats, Floats, Floats]:
        if isinstance(self.learned, ForwardModel):
            return self.learned.matrices()
        (a, b, *rest), n, m = self.model, len(self._q), len(self._r)
        return shaped("A", a, n, n), shaped("B", b, n, m), vector("c", rest[0] if rest else 0.0, n)

    @blas_threads(1)
    def replan(self) -> None:
        (a, b, c), gamma, identity = self._matrices(), self.gamma, np.eye(len(self._q))
        p, k = riccati(math.sqrt(gamma) * a, math.sqrt(gamma) * b, self._q, self._r)
        drift = (a - identity) @ self._target + c
        hold = np.linalg.lstsq(b, -drift)[0]
        drift += b @ hold  # What no action cancels. It adds 2·slopeᵀx to the cost to go.
        closed = gamma * (a - b @ k).T
        slope = np.linalg.lstsq(identity - closed, closed @ p @ drift)[0]
        self.bias = hold - np.linalg.solve(self._r + gamma * b.T @ p @ b, gamma * b.T @ (p @ drift + slope))
        self.gain, self.cost_to_go = k, p

    def act(self, observation: Floats) -> Floats:
        miss = observation - self._target
        if isinstance(self.learned, ForwardModel):
            miss = self.learned.short_way(miss)
        return np.asarray(self.bias - self.gain @ miss)


def riccati(a: Floats, b: Floats, q: Floats, r: Floats) -> tuple[Floats, Floats]:
    """The stabilising P and K of P = Q + AᵀP(A − BK), K = (R + BᵀPB)⁻¹BᵀPA."""
    from scipy.linalg import solve_discrete_are

    try:
        p = solve_discrete_are(a, b, q, r)
        k = np.linalg.solve(r + b.T @ p @ b, b.T @ p @ a)
        if np.abs(np.linalg.eigvals(a - b @ k)).max() < 1 + 1e-9:
            return np.asarray(p, np.float64), np.asarray(k, np.float64)
    except (np.linalg.LinAlgError, ValueError):
        pass
    raise UndeterminedError(
        "The Riccati equation has no solution: the model has a motion that does not die out, and that no action "
        "reaches or no cost sees. Check the model and state_cost, or lower gamma."
    )


def shaped(name: str, value: Any, rows: int, columns: int) -> Floats:
    array = finite_array(name, value)
    flat = array.ndim < 2 and 1 in (rows, columns) and array.size == rows * columns
    if not flat and array.shape != (rows, columns):
        raise TaskError(f"For this task, {name} must have the shape {rows, columns}; got {array.shape}.")
    return array.reshape(rows, columns)


def vector(name: str, value: Any, size: int) -> Floats:
    array = finite_array(name, value)
    if array.shape not in ((), (size,)):
        raise TaskError(f"For this task, {name} must be one number or {size}; got the shape {array.shape}.")
    return array * np.ones(size)


def cost_matrix(name: str, value: Any, size: int, definite: bool) -> Floats:
    array = finite_array(name, value)
    matrix = np.diag(vector(name, array, size)) if array.ndim < 2 else shaped(name, array, size, size)
    matrix = (matrix + matrix.T) / 2  # The same quadratic form.
    least, most = np.linalg.eigvalsh(matrix)[[0, -1]]
    if least <= 0 if definite else least < -1e-12 * most:
        rule = "above 0 for every action but 0" if definite else "at least 0 for every state"
        raise ParameterError(f"{name} must give a cost {rule}, but it has the eigenvalue {least:g}.")
    return matrix
