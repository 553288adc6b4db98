"""Inverse RL in a finite model, as a linear programme (Ng & Russell 2000, section 3)."""

from typing import Any

import numpy as np

from gluerl import FiniteModel, ParameterError, TaskError, Transitions, compiled
from gluerl.agents.demonstrations.cloning import behavioural_cloning
from gluerl.agents.demonstrations.expectations import discount, teacher_table
from gluerl.agents.planning import Plan, policy_iteration
from gluerl.agents.planning.policy_evaluation import probabilities
from gluerl.finite_model import Ints, model_of
from gluerl.parameters import real, suggesting
from gluerl.spaces import Floats


@compiled
class Recovered(Plan):
    """An optimal plan for the recovered `rewards[s]`. `objective` is the programme's optimum."""

    def __init__(self, plan: Plan, rewards: Floats, objective: float) -> None:
        super().__init__(plan.policy, plan.values, plan.q, plan.iterations)
        self.rewards, self.objective = rewards, objective


@suggesting
def inverse_rl(
    model: FiniteModel, teacher: Any, *, penalty: float = 1.0, r_max: float = 1.0, gamma: float | None = None
) -> Recovered:
    """Find the reward R(s) under which the teacher is optimal by the widest margins.

        maximise    Σ t(s) − λ Σ u(s)
        subject to  0 ≤ t(s) ≤ (P*(s) − P_a(s)) V   for each allowed a but the teacher's
                    |R(s)| ≤ u(s) ≤ R_max,   where R = (I − γP*) V

    The paper's unknown is R. With V in its place no inverse is needed, and the programme stays sparse.

    Args:
        model: A finite model, or an environment that has one. Its rewards are never read.
        teacher: An action for each state; or a planner's result; or `Transitions` that visit every state.
        penalty: λ. A larger one gives fewer non-zero rewards, and in the end none.
        r_max: The largest |R(s)|.
        gamma: The model's discount, unless given. It must be below 1.
    """
    from scipy.sparse import block_array, eye_array

    model, penalty, r_max = model_of(model), real("penalty", penalty, 0), real("r_max", r_max, 0, above=True)
    gamma, n = discount(gamma, model.task), model.states
    if model.actions == 1:
        raise TaskError("With only one action, a teacher's choices say nothing about the reward.")
    chosen = probabilities(_actions(teacher, model), model.actions)
    rivals = (chosen == 0) & model.allowed
    moves, one, others = model.moves(chosen), eye_array(n, format="csr"), np.flatnonzero(rivals)
    margins, reward = moves[others // model.actions] - model.transitions[others], one - gamma * moves
    rows: Any = [[-margins, one[others // model.actions], None], [reward, None, -one], [-reward, None, -one]]
    bounds = np.repeat([(-np.inf, np.inf), (0, np.inf), (0, 1)], n, axis=0)  # Of V, t and u, in units of R_max.
    bounds[n + np.flatnonzero(~rivals.any(axis=1))] = 0  # Where the teacher has no choice, there is no margin.
    solution, objective = maximise(np.repeat([0, 1, -penalty], n), block_array(rows), bounds)
    rewards = r_max * np.asarray(reward @ solution[:n])
    rewards[np.abs(rewards) < 1e-9 * r_max] = 0.0
    if not rewards.any():
        raise ParameterError(
            f"With penalty={penalty:g} the best reward is 0 everywhere, which explains nothing. "
            + ("Lower the penalty." if penalty else "No reward of the state alone sets this teacher apart.")
        )
    recovered = model.with_rewards(rewards)
    recovered.discount = gamma
    return Recovered(policy_iteration(recovered), rewards, r_max * objective)


def maximise(gains: Floats, constraints: Any, bounds: Any) -> tuple[Floats, float]:
    """The x that maximises gainsᵀx subject to constraints · x ≤ 0, and that maximum."""
    from scipy.optimize import linprog

    answer = linprog(-gains, constraints, np.zeros(constraints.shape[0]), bounds=bounds)
    if answer.x is None or answer.fun is None or not answer.success:
        raise TaskError(f"The linear programme could not be solved: {answer.message} Try a smaller discount.")
    return answer.x, -answer.fun


def _actions(teacher: Any, model: FiniteModel) -> Ints:
    if isinstance(teacher, Transitions):
        clone = behavioural_cloning(teacher, model.task)
        unseen = np.setdiff1d(np.flatnonzero((model.endings < 1).any(axis=1)), teacher.observation)
        if len(unseen):
            raise TaskError(
                f"inverse_rl needs the teacher's action everywhere, but {len(unseen):,} state(s), such as "
                f"{unseen[0]}, are never visited. Use sampled_inverse_rl or apprenticeship."
            )
        return np.asarray(clone.policy.argmax(axis=1))
    table = teacher_table(teacher, model)
    if table.ndim == 2 and table.max(axis=1).min() < 1:
        raise TaskError("inverse_rl needs one action for each state. For a random teacher, use apprenticeship.")
    return np.asarray(table if table.ndim == 1 else table.argmax(axis=1))
