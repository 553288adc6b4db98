"""Value iteration (Bellman 1957; Sutton & Barto 2018, section 4.4)."""

import numpy as np

from gluerl import DivergedError, FiniteModel
from gluerl.agents.planning.plan import Plan, greedy, look_ahead, rewards_on_offer
from gluerl.agents.planning.reachability import ending_policy
from gluerl.finite_model import Sparse, model_of
from gluerl.markov_chains import idle_states
from gluerl.parameters import real, suggesting, whole
from gluerl.spaces import Floats

CHECK_EVERY = 8
"""Sweeps between two measurements of the change, each of which costs half a sweep."""


@suggesting
def value_iteration(model: FiniteModel, tolerance: float = 1e-9, max_iterations: int = 100_000) -> Plan:
    """Sweep V ← max_a Q_V, and act greedily, breaking ties by the lowest action.

    Args:
        model: A finite model, or an environment that has one.
        tolerance: With γ < 1, the values end within this of V*, rounding aside. With γ = 1 it bounds only the last
            sweep's change, and ties go to an action that leads to an ending.
        max_iterations: The sweeps after which to give up, with a `DivergedError`.
    """
    model, tolerance = model_of(model), real("tolerance", tolerance, 0, above=True)
    limit, gamma = whole("max_iterations", max_iterations), model.discount
    values, sweeps = np.zeros(model.states), 0
    if gamma == 1:
        uniform = model.uniform_policy()
        idle_states(model, uniform, model.moves(uniform), "every policy")
        if model.rewards.min() < 0 < model.rewards.max():
            # From 0, a state that can wait for free would count a gain and for ever put off the loss that follows.
            values, sweeps = _sweep(model.with_rewards(np.minimum(model.rewards, 0)), values, tolerance, limit)
    values, more = _sweep(model, values, tolerance if gamma in (0, 1) else tolerance * (1 - gamma) / gamma, limit)
    q = look_ahead(model, values)
    policy = ending_policy(model, greedy(q, tolerance)) if gamma == 1 else greedy(q).argmax(axis=1)
    return Plan(policy, values, q, sweeps + more)


def _sweep(model: FiniteModel, start: Floats, enough: float, limit: int) -> tuple[Floats, int]:
    """The values once a sweep changes them little enough, and the number of sweeps."""
    backup, extended = _backup(model), np.append(start, 1.0)
    values = extended[:-1]
    for sweep in range(1, limit + 1):
        checking = sweep % CHECK_EVERY == 0 or sweep == limit
        before = values.copy() if checking else values
        (backup @ extended).reshape(model.actions, model.states).max(axis=0, out=values)
        if checking:
            change = np.abs(values - before).max()
            if change <= enough or change <= 2 * np.spacing(max(values.max(), -values.min())):
                return values, sweep
    hint = " With a discount of 1, a cycle that pays has no finite value." * (model.discount == 1)
    raise DivergedError(
        f"After {limit:,} sweeps the values still change by {change:.3g}. "
        f"Raise max_iterations, or use policy_iteration.{hint}"
    )


def _backup(model: FiniteModel) -> Sparse:
    """[γP | r] with one block of rows for each action, so that one product with (V, 1) gives Q."""
    from scipy.sparse import csr_array, hstack

    by_action = np.arange(model.rewards.size, dtype=np.int32).reshape(model.rewards.shape).T.ravel()
    moves = model.transitions[by_action]
    moves.data *= model.discount
    backup: Sparse = hstack([moves, csr_array(rewards_on_offer(model).T.reshape(-1, 1))], format="csr")
    return backup
