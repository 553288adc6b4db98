"""A recognizer learned by action elimination on a finite task (Even-Dar, Mannor & Mansour 2006).

The bounds are empirical Bernstein ones (Maurer & Pontil 2009). Hoeffding's would pay for the whole range of values
at every sample, where these pay for the spread that the data show.
"""

from typing import Any

import numpy as np

from gluerl import Discrete, ParameterError, TaskError, TaskSpec, Transitions, compiled
from gluerl.agents.least_squares.samples import checked_samples
from gluerl.finite_model import MOST_PAIRS
from gluerl.parameters import real, suggesting, whole
from gluerl.spaces import Floats

MOST_SWEEPS = 10_000  # The bounds hold after any number.
SETTLED = 1e-9
SIZES = np.unique(np.floor(1.1 ** np.arange(400)).astype(np.int64))


@compiled
class Survivors:
    """The recognizer of the actions that may be optimal.

    Attributes:
        lower, upper: The bounds on Q*[s, a]. Both are −∞ for an action that the task does not allow.
        kept: c[s, a]. It is false where `upper` is below another action's `lower`.
    """

    accepts_tuples = True

    def __init__(self, lower: Floats, upper: Floats) -> None:
        self.lower, self.upper = lower, upper
        self.kept = (upper >= lower.max(axis=1, keepdims=True)) & np.isfinite(upper)

    def setup(self, task: TaskSpec) -> None:
        mine = tuple(map(Discrete, self.kept.shape))
        if (task.observations, task.actions) != mine:
            raise TaskError(
                f"These actions were eliminated for the spaces {mine}, but the task has {task.observations} and "
                f"{task.actions}. Eliminate with that task."
            )

    def __call__(self, observation: int, action: int) -> float:
        return 1.0 if self.kept[observation, action] else 0.0

    def __repr__(self) -> str:
        return f"<Survivors: {self.kept.sum():,} of {np.isfinite(self.upper).sum():,} state-action pairs>"


@suggesting
def eliminate_actions(
    transitions: Transitions,
    task: TaskSpec | None = None,
    *,
    rewards: tuple[float, float] | None = None,
    values: tuple[float, float] | None = None,
    gamma: float | None = None,
    failure: float = 0.05,
) -> Survivors:
    """Bound Q*, and recognize the actions that the bounds leave in the running.

    With probability 1 − `failure` every optimal action is kept, however often a growing log is looked at.

    Args:
        transitions: From any behaviour.
        rewards: The least and the most that a step can pay. The task's, if it declares them.
        values: The least and the most that Q* can be. They follow from `rewards` if γ < 1.
        gamma: The task's discount, unless given.
    """
    log, task, gamma = checked_samples(transitions, task, gamma)
    if not (isinstance(task.observations, Discrete) and isinstance(task.actions, Discrete)):
        raise TaskError(
            f"Confidence bounds need Discrete observations and actions, but the task has {task.observations} and "
            f"{task.actions}. Use eliminate_actions_linear for a Box of observations."
        )
    shape = task.observations.n, task.actions.n
    whole("states × actions", shape[0] * shape[1], 1, MOST_PAIRS)
    declared = task.rewards if rewards is None else rewards
    least, most = _range("rewards", declared, "that a step can pay, which no log can prove")
    if log.reward.min() < least or log.reward.max() > most:
        raise ParameterError(f"The log's rewards run from {log.reward.min():g} to {log.reward.max():g}. Widen rewards.")
    ends = task.episodic or bool(log.terminal.any())
    if values is None and gamma < 1:
        values = least / (1 - gamma), most / (1 - gamma)
        values = (min(values[0], least), max(values[1], most)) if ends else values
    low, high = _range("values", values, "that Q* can be, since there is no discount")

    allowed = np.ones(shape, np.bool_)
    if task.allowed is not None:
        allowed = np.array([[bool(task.allowed(s, a)) for a in range(shape[1])] for s in range(shape[0])])
    outcomes = Outcomes(log, shape, gamma, chance("failure", failure))
    lower, upper = np.full(shape, low), np.full(shape, high)
    for _ in range(MOST_SWEEPS):
        v_low, v_high = (q.max(axis=1, where=allowed, initial=low) for q in (lower, upper))
        floor, ceiling = v_low.min(initial=0.0 if ends else high), v_high.max(initial=0.0 if ends else low)
        below, above = outcomes.bounds(v_low, v_high, most - least + gamma * (ceiling - floor))
        gain = max((below - lower).max(), (upper - above).max())
        lower, upper = np.maximum(lower, below), np.minimum(upper, above)
        if (lower > upper + SETTLED * (high - low)).any():
            raise ParameterError("The log contradicts the range of values. Widen values, or check gamma.")
        if gain <= SETTLED * (high - low):
            break
    return Survivors(np.where(allowed, np.minimum(lower, upper), -np.inf), np.where(allowed, upper, -np.inf))


class Outcomes:
    """Each pair's n samples of X = r + γV*(s′), whose mean is Q*. With B the range of X,

        |mean(X) − Q*| ≤ sd(X) √(2ℓ/(n − 1)) + 7Bℓ / 3(n − 1),   ℓ = ln(4 |S||A| k(k + 1) / failure)

    for all pairs and all k at once, where n is the k-th of `SIZES`. Samples past that n wait for the next size: to
    cover every n would cost more than they bring.
    """

    def __init__(self, log: Transitions, shape: tuple[int, int], gamma: float, failure: float) -> None:
        self.shape, pairs = shape, shape[0] * shape[1]
        pair, layout = log.observation * shape[1] + log.action, (pairs, shape[0], 2)
        seen = np.bincount(pair, minlength=pairs)
        k = np.maximum(np.searchsorted(SIZES, seen, side="right"), 1)
        visits, order = SIZES[k - 1], np.argsort(pair.astype(np.min_scalar_type(pairs)), kind="stable")
        rows = order[np.arange(len(log)) < np.repeat(np.cumsum(seen) - seen + visits, seen)]
        reward = log.reward[rows]
        keys = np.ravel_multi_index((pair[rows], log.next_observation[rows], log.terminal[rows]), layout)
        keys, outcome, counts = np.unique(keys, return_inverse=True, return_counts=True)
        self.pair, self.following, terminal = np.unravel_index(keys, layout)
        self.gamma, self.reward = gamma * (1 - terminal), np.bincount(outcome, reward) / counts
        self.reward_variance = np.bincount(outcome, (reward - self.reward[outcome]) ** 2) / counts
        self.share, self.known, self.n = counts / visits[self.pair], visits > 1, np.maximum(visits, 2.0)
        self.ell = np.log(4 * pairs * k * (k + 1) / failure)

    def mean(self, of_outcomes: Floats) -> Any:
        return np.bincount(self.pair, self.share * of_outcomes, len(self.n))

    def bounds(self, v_low: Floats, v_high: Floats, width: float) -> tuple[Floats, Floats]:
        """Bounds on Q*, given some on V*. X is within `doubt` of `middle`, which also bounds its deviation."""
        middle = self.reward + self.gamma * (v_high + v_low)[self.following] / 2
        doubt = self.gamma * (v_high - v_low)[self.following] / 2
        mean = self.mean(middle)
        spread = np.sqrt(self.mean((middle - mean[self.pair]) ** 2 + self.reward_variance))
        spread += np.sqrt(self.mean(doubt**2))
        ratio = self.ell / (self.n - 1)
        reach = np.where(self.known, self.mean(doubt) + spread * np.sqrt(2 * ratio) + 7 / 3 * width * ratio, np.inf)
        return (mean - reach).reshape(self.shape), (mean + reach).reshape(self.shape)


def chance(name: str, value: float) -> float:
    if not 0 < real(name, value) < 1:
        raise ParameterError(f"{name} must lie strictly between 0 and 1; got {value!r}.")
    return float(value)


def _range(name: str, given: Any, meaning: str) -> tuple[float, float]:
    try:
        low, high = map(float, given)
        if -np.inf < low <= high < np.inf:
            return low, high
    except (TypeError, ValueError):
        pass
    raise ParameterError(f"Give {name}=(low, high): the least and the most {meaning}. Got {given!r}.")
