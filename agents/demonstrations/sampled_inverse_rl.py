"""Inverse RL from sampled trajectories (Ng & Russell 2000, section 5)."""

from typing import Any

import numpy as np

from gluerl.agents.demonstrations.apprentice import Apprentice, Search
from gluerl.agents.demonstrations.inverse_rl import maximise
from gluerl.agents.demonstrations.solvers import inner_solver
from gluerl.agents.features import Features
from gluerl.parameters import suggesting, whole
from gluerl.spaces import Floats


@suggesting
def sampled_inverse_rl(
    environment: Any,
    teacher: Any,
    features: Features | None = None,
    *,
    solver: Any = None,
    gamma: float | None = None,
    max_iterations: int = 30,
    seed: int = 0,
) -> Apprentice:
    """Choose the reward that most favours the teacher over the policies so far, add its best policy, and repeat.

    The method has no guarantee of convergence, so the result is the reward whose policy came nearest to the teacher's
    feature expectations, with that one policy. The arguments are those of `apprenticeship`.
    """
    limit = whole("max_iterations", max_iterations)
    search = Search(inner_solver(environment, features, gamma, solver, seed), teacher)
    distances, matched = [float(np.linalg.norm(search.gaps[0]))], False
    while not matched and len(distances) <= limit:
        gap = search.attempt(favouring_reward(search.gaps))
        distances.append(min(distances[-1], float(np.linalg.norm(gap))))
        matched = distances[-1] <= 1e-9 * distances[0]
    return search.result(np.eye(len(distances))[search.nearest()], distances, matched)


def favouring_reward(gaps: Floats) -> Floats:
    """The w with |wᵢ| ≤ 1 that maximises Σ_j p(wᵀ(f_E − f(π_j))), where p(x) = min(x, 2x)."""
    from scipy.sparse import csr_array

    policies, size = gaps.shape
    scaled, one = gaps / (np.abs(gaps).max() or 1.0), np.eye(policies)
    reach = (np.abs(scaled).max(axis=0) > 1e-9).astype(np.float64)  # A feature that tells no policy apart pays 0.
    bounds = np.vstack([np.column_stack([-reach, reach]), [(-np.inf, np.inf)] * policies])
    constraints = csr_array(np.block([[-scaled, one], [-2 * scaled, one]]))
    return maximise(np.repeat([0.0, 1.0], [size, policies]), constraints, bounds)[0][:size]
