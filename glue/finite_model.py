"""Finite Markov decision processes, stored sparsely."""

import copy
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gluerl.action_sets import ActionTable, Mask, action_mask
from gluerl.arrays import SLACK, distributions, finite_array, indices
from gluerl.errors import ParameterError, TaskError
from gluerl.initialisation import clean_up, initialise_environment
from gluerl.markov_chains import discounted_sum, idle_states
from gluerl.parameters import Configurable, real, whole
from gluerl.spaces import Discrete, Floats
from gluerl.task import TaskSpec

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Sparse: TypeAlias = "csr_array[np.float64, tuple[int, int]]"
Ints: TypeAlias = NDArray[np.int64]

MOST_PAIRS = 2**28


class FiniteModel(Configurable):
    """For each state and action, a list of outcomes: a probability, a next state, a reward and whether it ends there.

    Args:
        transitions: P(s′ | s, a), as an array [s, a, s′] or as a SciPy sparse matrix with the rows s · actions + a.
        rewards: An array [s], for leaving s; or [s, a]; or [s, a, s′], which may be sparse like `transitions`.
        discount: γ.
        start: The first state, or the probability of each.
        terminal: The states that end an episode when entered. Their own rows are not read.
        allowed: A function of (state, action), or a table of its answers. The rows of the other pairs are not read,
            and a state that allows no action is terminal.

    Attributes:
        states, actions: How many there are.
        transitions: The sparse matrix of the outcomes that go on, so a row sums to 1 less its chance of ending.
        rewards: The expected reward [s, a].
        endings: The chance of ending [s, a].
        start: The probability of each first state.
        allowed: Whether a policy may take each [s, a]; and `restricted`, whether any is forbidden.
        first, probability, next_state, reward, terminal: The outcomes. Row i has those from first[i] to first[i + 1].
    """

    def __init__(
        self,
        transitions: Any,
        rewards: Any,
        discount: float,
        start: ArrayLike = 0,
        terminal: ArrayLike = (),
        allowed: Any = None,
    ) -> None:
        from scipy.sparse import coo_array, csr_array, issparse

        if not issparse(transitions):
            table = finite_array("transitions", transitions)
            if table.ndim != 3 or table.shape[0] != table.shape[2] or not table.size:
                raise ParameterError(f"transitions must have the shape (states, actions, states); got {table.shape}.")
            transitions = table.reshape(-1, len(table))
        matrix = coo_array(transitions)
        rows, states = matrix.shape
        if not rows or not states or rows % states:
            raise ParameterError(f"Sparse transitions need the shape (states · actions, states); got {matrix.shape}.")
        actions = rows // states
        state, action = np.divmod(matrix.row, actions)
        if bool(issparse(rewards)) and rewards.shape == matrix.shape:
            reward = np.ravel(csr_array(rewards)[matrix.row, matrix.col]) if matrix.nnz else matrix.data
        else:
            table = finite_array("rewards", rewards)
            if not table.ndim or table.shape != (states, actions, states)[: table.ndim]:
                shapes = f"({states},), ({states}, {actions}) or ({states}, {actions}, {states})"
                raise ParameterError(f"rewards must have the shape {shapes}; got {table.shape}.")
            reward = table[(state, action, matrix.col)[: table.ndim]]
        ends = np.unique(indices("terminal", terminal, states))
        live = ~np.isin(state, ends)
        resting: tuple[Any, ...] = (ends[:, None], np.arange(actions), 1.0, ends[:, None], 0.0)
        outcomes = [
            np.append(column[live], np.broadcast_to(rest, (len(ends), actions)))
            for column, rest in zip((state, action, matrix.data, matrix.col, reward), resting, strict=True)
        ]
        self._store(states, actions, [*outcomes, np.isin(outcomes[3], ends)], discount, start, allowed)

    @classmethod
    def from_outcomes(
        cls,
        states: int,
        actions: int,
        *,
        state: ArrayLike,
        action: ArrayLike,
        probability: ArrayLike,
        next_state: ArrayLike,
        reward: ArrayLike,
        terminal: ArrayLike = False,
        discount: float,
        start: ArrayLike = 0,
        allowed: Any = None,
    ) -> "FiniteModel":
        """The model with these outcomes, in any order. The six arrays are broadcast together, and repeats add up."""
        model = cls.__new__(cls)
        outcomes = [state, action, probability, next_state, reward, terminal]
        model._store(whole("states", states), whole("actions", actions), outcomes, discount, start, allowed)
        return model

    def _store(
        self, states: int, actions: int, outcomes: list[Any], discount: float, start: ArrayLike, allowed: Any
    ) -> None:
        from scipy.sparse import csr_array

        pairs = whole("states × actions", states * actions, 1, MOST_PAIRS)
        self.states, self.actions, self.discount = states, actions, real("discount", discount, 0, 1)
        self.start = _start(start, states)
        row, *columns = _by_row(states, actions, *outcomes)
        self.allowed: Mask = np.broadcast_to(True, (states, actions))
        if allowed is not None:
            mask = action_mask(allowed, states, actions)
            row, *columns = _within(mask, row, *columns)
            self.allowed = mask | ~mask.any(axis=1, keepdims=True)  # A policy names an action in terminal states too.
        self.restricted = not self.allowed.all()
        self.probability, self.next_state, self.reward, self.terminal = columns
        sums = np.bincount(row, self.probability, pairs)
        if (wrong := np.abs(sums - 1) > SLACK).any():
            state, action = divmod(int(wrong.argmax()), actions)
            raise ParameterError(
                f"The probabilities of state {state} and action {action} sum to {sums[wrong][0]:.9g}, not 1. "
                "Give each pair all its outcomes, and mark those that end the episode as terminal."
            )
        self.probability /= sums[row]
        self.first = np.searchsorted(row, np.arange(pairs + 1, dtype=row.dtype))
        self.rewards = np.add.reduceat(self.probability * self.reward, self.first[:-1]).reshape(states, actions)
        self.endings = np.add.reduceat(self.probability * self.terminal, self.first[:-1]).reshape(states, actions)
        first = self.first.astype(np.int32) if len(row) < 2**31 else self.first.copy()
        parts = self.probability * ~self.terminal, self.next_state.copy(), first
        self.transitions: Sparse = csr_array(parts, shape=(pairs, states))
        self.transitions.sum_duplicates()
        self.transitions.eliminate_zeros()
        for array in self.start, self.rewards, self.endings, self.allowed, self.first, *columns:
            array.flags.writeable = False  # They must go on agreeing with one another.

    @property
    def task(self) -> TaskSpec:
        spaces, allowed = (Discrete(self.states), Discrete(self.actions)), ActionTable(self.allowed)
        return TaskSpec(*spaces, self.discount, bool(self.terminal.any()), allowed=allowed if self.restricted else None)

    def uniform_policy(self) -> Floats:
        """π[s, a] for the allowed actions, all equally likely."""
        return np.asarray(self.allowed / self.allowed.sum(axis=1, keepdims=True))

    def moves(self, policy: Floats) -> Sparse:
        """P_π(s, s′) = Σ_a π[s, a] P(s′|s, a)."""
        from scipy.sparse import csr_array

        rows = np.flatnonzero(policy).astype(np.int32)
        parts = policy.ravel()[rows], (rows // self.actions, rows)
        return csr_array(parts, shape=(self.states, policy.size)) @ self.transitions

    def values(self, policy: Floats) -> Floats:
        """V = (I − γP_π)⁻¹ r_π, for probabilities π[s, a]. `policy_evaluation` checks its input, and calls this."""
        moves = self.moves(policy)
        if self.discount == 1:
            moves.data *= np.repeat(~idle_states(self, policy, moves, "the policy"), np.diff(moves.indptr))
        return discounted_sum(moves, self.discount, (policy * self.rewards).sum(axis=1))

    def with_rewards(self, rewards: ArrayLike) -> "FiniteModel":
        """The same dynamics, paying `rewards[s]` for leaving s, or `rewards[s, a]`."""
        table = finite_array("rewards", rewards)
        if table.shape not in ((self.states,), self.rewards.shape):
            raise ParameterError(f"rewards need the shape {(self.states,)} or {self.rewards.shape}; got {table.shape}.")
        model = copy.copy(self)
        model.rewards = np.broadcast_to(table.reshape(self.states, -1).copy(), self.rewards.shape)
        model.reward = np.repeat(model.rewards, np.diff(self.first))
        return model

    def with_allowed(self, allowed: Any) -> "FiniteModel":
        """The same model, with only those of its actions that `allowed` admits."""
        mask = action_mask(allowed, self.states, self.actions) & self.allowed
        if np.array_equal(mask, self.allowed):
            return self
        pairs = np.divmod(np.repeat(np.arange(mask.size), np.diff(self.first)), self.actions)
        outcomes, model = [*pairs, self.probability, self.next_state, self.reward, self.terminal], copy.copy(self)
        model._store(self.states, self.actions, outcomes, self.discount, self.start, mask)
        return model

    def __repr__(self) -> str:
        return f"<FiniteModel: {self.states:,} states, {self.actions:,} actions, discount {self.discount:g}>"


def _by_row(
    states: int, actions: int, state: Any, action: Any, probability: Any, next_state: Any, reward: Any, terminal: Any
) -> list[NDArray[Any]]:
    """New arrays of the possible outcomes, sorted by row: the row, probability, next state, reward and terminal."""
    state, action = indices("state", state, states, np.int32), indices("action", action, actions, np.int32)
    probability = finite_array("probability", probability)
    next_state = indices("next_state", next_state, states, np.int32)
    if probability.min(initial=0) < 0:
        raise ParameterError(f"Probabilities cannot be negative; got {probability.min():g}.")
    rest = probability, next_state, finite_array("reward", reward), indices("terminal", terminal, 2, np.bool_)
    try:
        columns = np.broadcast_arrays(np.atleast_1d(state * actions + action), *rest)
    except ValueError:
        shapes = ", ".join(str(column.shape) for column in (state, action, *rest))
        raise ParameterError(f"The outcomes' arrays must have shapes that broadcast together; got {shapes}.") from None
    possible = columns[1] > 0
    row, *others = (column[possible] for column in columns)
    order = np.argsort(row, kind="stable") if (row[1:] < row[:-1]).any() else slice(None)
    return [column[order] for column in (row, *others)]


def _within(mask: Mask, *columns: NDArray[Any]) -> list[NDArray[Any]]:
    """The columns of `_by_row`, with each forbidden pair staying put, and an ending wherever no action is allowed."""
    kept, forbidden = mask.ravel()[columns[0]], np.flatnonzero(~mask)
    resting: tuple[Any, ...] = forbidden, 1.0, forbidden // mask.shape[1], 0.0, False
    places = np.searchsorted(columns[0][kept], forbidden)
    row, probability, next_state, reward, terminal = (
        np.insert(column[kept], places, rest) for column, rest in zip(columns, resting, strict=True)
    )
    return [row, probability, next_state, reward, terminal | ~np.asarray(mask.any(axis=1))[next_state]]


def _start(start: ArrayLike, states: int) -> Floats:
    chances = finite_array("start", start)
    if not chances.ndim:
        return np.bincount([whole("start", chances.item(), 0, states - 1)], minlength=states).astype(np.float64)
    if chances.shape != (states,):
        raise ParameterError(f"start must be a state, or {states:,} probabilities; got the shape {chances.shape}.")
    return distributions("start", chances)


def model_of(source: Any) -> FiniteModel:
    """A model; or that of an environment, held to the actions that its task allows."""
    has_model = not isinstance(source, type) and callable(getattr(source, "model", None))
    model = source.model() if has_model else source
    if not isinstance(model, FiniteModel):
        raise ParameterError(f"Expected a FiniteModel, or an environment with a model() method; got {model!r:.80}.")
    if not hasattr(source, "env_init") or (task := _task_of(source, model)).allowed is None:
        return model
    if (task.observations, task.actions) != (Discrete(model.states), Discrete(model.actions)):
        raise TaskError(
            f"The task's allowed actions are for {task.observations} and {task.actions}, but its model is {model}. "
            "Pass the model itself, with an allowed= of its own."
        )
    return model.with_allowed(task.allowed)


def _task_of(environment: Any, model: FiniteModel) -> TaskSpec:
    """Only `env_init` tells the task. A copy is asked, since the environment may be in the middle of a run."""
    try:
        spare = copy.deepcopy(environment, {id(model): model})
    except TypeError as error:
        raise ParameterError(
            f"{type(environment).__name__} cannot be copied, to ask which actions it allows: {error}. Pass its model()."
        ) from None
    task = initialise_environment(spare, np.random.SeedSequence(0), np.random.default_rng(0))
    clean_up(None, spare)
    return task
