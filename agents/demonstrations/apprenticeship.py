"""Apprenticeship learning (Abbeel & Ng 2004), in its max-margin and projection forms."""

from typing import Any

import numpy as np

from gluerl.agents.demonstrations.apprentice import Apprentice, Search
from gluerl.agents.demonstrations.solvers import inner_solver
from gluerl.agents.features import Features
from gluerl.parameters import choice, real, suggesting, whole
from gluerl.spaces import Floats


@suggesting
def apprenticeship(
    environment: Any,
    teacher: Any,
    features: Features | None = None,
    *,
    method: str = "max-margin",
    solver: Any = None,
    gamma: float | None = None,
    tolerance: float = 1e-3,
    max_iterations: int = 100,
    seed: int = 0,
) -> Apprentice:
    """Find a mixture of policies whose feature expectations f̄ are near the teacher's, f_E.

    For any true reward wᵀφ with ‖w‖ ≤ 1, its value is then within ‖f_E − f̄‖ of the teacher's.

    Args:
        environment: An environment or a finite model. Its rewards are never read.
        teacher: Demonstrations, as `Transitions`; or a tabular policy, or a planner's result.
        features: The reward's φ. Left out, they are tabular for Discrete observations and tile-coded for a Box.
        method: "max-margin" or "projection".
        solver: A planner, `policy_iteration` unless given; or a learning agent, alone or in `Learning(...)`.
        gamma: The task's discount, unless given. It must be below 1.
        tolerance: Stop when ‖f_E − f̄‖ is at most this.
        seed: For a learning solver.
    """
    remix = METHODS[choice("method", method, list(METHODS))]
    tolerance, limit = real("tolerance", tolerance, 0), whole("max_iterations", max_iterations)
    search = Search(inner_solver(environment, features, gamma, solver, seed), teacher)
    mixture, w = np.ones(1), search.gaps[0]  # Always w = f_E − f̄.
    distances, stuck = [float(np.linalg.norm(w))], False
    while distances[-1] > tolerance and not stuck and len(distances) <= limit:
        search.attempt(w / distances[-1])
        mixture = remix(search.gaps, mixture)
        w = mixture @ search.gaps
        distances.append(float(np.linalg.norm(w)))
        # A sample's f_E may be out of every policy's reach. A learner that fails once may do better next time.
        stuck = search.solver.exact and distances[-1] >= distances[-2] * (1 - 1e-12)
    return search.result(mixture, distances, distances[-1] <= tolerance or stuck)


def projection(gaps: Floats, mixture: Floats) -> Floats:
    """f̄ ← f̄ + clip(dᵀw / dᵀd, 0, 1) · d, where d = f(π) − f̄ leads to the newest policy."""
    w = mixture @ gaps[:-1]
    d = w - gaps[-1]
    step = np.clip(d @ w / (d @ d), 0, 1) if d @ d else 0.0
    return np.append((1 - step) * mixture, step)


def max_margin(gaps: Floats, _: Floats) -> Floats:
    """The mixture nearest to the teacher. By duality, its gap is along the w that maximises min_j wᵀ(f_E − f(π_j)).

    That is a least-distance programme, which is one non-negative least squares (Lawson & Hanson 1974, chapter 23).
    """
    from scipy.optimize import nnls

    matrix = np.vstack([gaps.T / np.linalg.norm(gaps[0]), np.ones(len(gaps))])
    shares = nnls(matrix, np.append(np.zeros(gaps.shape[1]), 1.0), maxiter=100 * len(gaps))[0]
    return np.asarray(shares / shares.sum())


METHODS = {"max-margin": max_margin, "projection": projection}
