"""Behavioural cloning: supervised learning of the teacher's action from the observation (Pomerleau 1989)."""

import copy
from typing import Any

import numpy as np

from gluerl import Discrete, ParameterError, TaskSpec, Transitions
from gluerl.action_sets import action_mask
from gluerl.agents.demonstrations.clones import Classifier, Controller, LinearScores, RegressedScores
from gluerl.agents.features import Features
from gluerl.agents.features.usual import fitted
from gluerl.agents.random_agent import RandomAgent
from gluerl.agents.tabular_agent import TabularAgent
from gluerl.blas import blas_threads
from gluerl.finite_model import MOST_PAIRS, Ints
from gluerl.parameters import real, suggesting, whole
from gluerl.spaces import Floats
from gluerl.transitions import checked_transitions


@suggesting
def behavioural_cloning(
    demonstrations: Transitions,
    task: TaskSpec | None = None,
    features: Features | None = None,
    *,
    ridge: float | None = None,
    regressor: Any = None,
) -> RandomAgent:
    """An agent that acts as the teacher did.

    A Discrete task gets a table of the most frequent actions, drawing among equals and so among all in a state that
    was never visited. Otherwise Discrete actions get a softmax classifier, and Box actions ridge regression.

    Args:
        task: Left out, it is the least one that holds the demonstrations.
        features: What the classifier or regression is linear in. Left out, a Box is tile-coded.
        ridge: Their penalty on the squared weights, 0.001 unless given.
        regressor: Anything with `fit` and `predict`, to use in their place. A copy of it is fitted to the actions or,
            if they are Discrete, to an indicator of each.
    """
    samples, task = checked_transitions(demonstrations, task)
    states, actions, targets = task.observations, task.actions, samples.action
    clone = Classifier if isinstance(actions, Discrete) else Controller
    if regressor is not None:
        if features is not None or ridge is not None:
            raise ParameterError("A regressor takes the place of features and ridge. Give those to the regressor.")
        if isinstance(regressor, type) or not (hasattr(regressor, "fit") and hasattr(regressor, "predict")):
            raise ParameterError(f"regressor must have fit and predict, as LocallyWeighted() does; got {regressor!r}.")
        regressor = copy.deepcopy(regressor)
        targets = (targets[:, None] == np.arange(actions.n)) * 1.0 if isinstance(actions, Discrete) else targets
        regressor.fit(samples.observation.reshape(len(samples), -1), targets)
        return RandomAgent(clone(RegressedScores(regressor), task))
    if features is None and ridge is None and isinstance(states, Discrete) and isinstance(actions, Discrete):
        return TabularAgent(most_frequent(samples, states.n, actions.n, task.allowed))
    encoder, ridge = fitted(features, states), real("ridge", 1e-3 if ridge is None else ridge, 0, above=True)
    phi = encoder.matrix(samples.observation, sparse=True)
    if isinstance(actions, Discrete):
        weights, bias = softmax_classifier(phi, targets, actions.n, ridge), np.zeros(actions.n)
    else:
        weights, bias = ridge_regression(phi, targets, ridge)
    return RandomAgent(clone(LinearScores(encoder, weights, bias), task))


def most_frequent(samples: Transitions, states: int, actions: int, allowed: Any) -> Floats:
    pairs = whole("states × actions", states * actions, 1, MOST_PAIRS)
    counts = np.bincount(samples.observation * actions + samples.action, minlength=pairs).reshape(states, actions)
    if allowed is not None:
        counts[~action_mask(allowed, states, actions)] = -1
    best = counts == counts.max(axis=1, keepdims=True)
    return np.asarray(best / best.sum(axis=1, keepdims=True))


@blas_threads(1)
def softmax_classifier(phi: Any, chosen: Ints, actions: int, ridge: float) -> Floats:
    """The W that minimises −Σ log softmax(φᵀW)[a] + ridge · ‖W‖²."""
    from scipy.optimize import minimize
    from scipy.special import log_softmax

    used, rows = np.unique(phi.indices), np.arange(len(chosen))
    weights = np.zeros((phi.shape[1], actions))
    phi = phi[:, used]
    scales = np.sqrt(phi.power(2).sum(axis=0) + 2 * ridge)[:, None]  # So that features of any size converge alike.

    def loss(flat: Floats) -> tuple[float, Floats]:
        w = flat.reshape(-1, actions) / scales
        logs = log_softmax(phi @ w, axis=1)
        errors = np.exp(logs)
        errors[rows, chosen] -= 1
        return ridge * np.sum(w**2) - logs[rows, chosen].sum(), ((phi.T @ errors + 2 * ridge * w) / scales).ravel()

    best = minimize(loss, np.zeros(len(used) * actions), jac=True, method="L-BFGS-B", options={"maxiter": 1000})
    weights[used] = best.x.reshape(-1, actions) / scales
    return weights


@blas_threads(1)
def ridge_regression(phi: Any, targets: Floats, ridge: float) -> tuple[Floats, Floats]:
    """The W and b that minimise Σ ‖φᵀW + b − a‖² + ridge · ‖W‖². Sparse features stay sparse."""
    from scipy.sparse.linalg import LinearOperator, lsqr

    mean, bias = phi.mean(axis=0), targets.mean(axis=0)
    operator: Any = LinearOperator
    centred = operator(phi.shape, lambda w: phi @ w - mean @ w, lambda y: y @ phi - mean * y.sum(), dtype=np.float64)
    options: dict[str, Any] = {"damp": ridge**0.5, "atol": 1e-12, "btol": 1e-12, "conlim": 1e16, "iter_lim": 5000}
    weights = np.column_stack([lsqr(centred, column, **options)[0] for column in (targets - bias).T])
    return weights, bias - mean @ weights
