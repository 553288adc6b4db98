"""SMDP value iteration on linear option models (Sutton, Precup & Singh 1999; Sorg & Singh 2010)."""

import copy
from typing import Any

import numpy as np

from gluerl import Discrete, DivergedError, ParameterError, TaskError, Transitions
from gluerl.agents.recognizers.hierarchical import HierarchicalAgent
from gluerl.agents.recognizers.option_models import OptionModels
from gluerl.agents.recognizers.option_weights import SAMPLES
from gluerl.agents.recognizers.visits import LoggedBehaviour, Visits, action_counts
from gluerl.parameters import real, suggesting, whole
from gluerl.spaces import Floats
from gluerl.transitions import checked_transitions

STATES_A_FEATURE = 10
FEWEST_STATES = 4000
RUNAWAY = 1e30


@suggesting
def plan_options(
    learner: OptionModels,
    transitions: Transitions | None = None,
    *,
    behaviour: Any = None,
    interrupt: bool = False,
    fewest: float = 5,
    tolerance: float = 1e-6,
    max_iterations: int = 10_000,
) -> HierarchicalAgent:
    """Sweep Q(s, o) = φ(s)ᵀ(θₒ + Fₒw), and fit V = wᵀφ to maxₒ Q by least squares. With a table, the fit is exact.

    Args:
        learner: It has learned full models, and gives the discount.
        transitions: The log that it learned from, if any. Its states are those at which V is fitted; otherwise they
            are drawn from the task's Box. Its Discrete actions also tell how the behaviour acts.
        behaviour: What the options draw their actions from. Unless given it is the learner's own, or else an
            estimate from `transitions`, or else uniform.
        interrupt: Whether the agent leaves a running option as soon as another is worth more.
        fewest: An option counts in a state if each of the state's features has this many recognized steps. A state
            in which none counts is taken to be as bad as the worst.
        tolerance: It stops when no value changes by more than this share of the largest.
        max_iterations: The sweeps after which to give up, with a `DivergedError`.
    """
    if not isinstance(learner, OptionModels):
        raise ParameterError(f"plan_options needs OptionModels that have learned; got {type(learner).__name__}.")
    tolerance, limit = real("tolerance", tolerance, 0, above=True), whole("max_iterations", max_iterations)
    fewest, models = real("fewest", fewest, 0, above=True), learner.models
    successors, rewards = [model.transition for model in models], np.array([model.weights for model in models])
    encoder, task = copy.copy(learner.encoder), learner.task
    log = None if transitions is None else checked_transitions(transitions, task)[0]
    behaviour = learner.behaviour if behaviour is None else behaviour
    if behaviour is None and log is not None and isinstance(task.actions, Discrete):
        behaviour = LoggedBehaviour(encoder, action_counts(encoder, log, task.actions.n))
    visits = Visits(learner.learner.column(SAMPLES), fewest)
    agent = HierarchicalAgent(
        [learner.option(o) for o in range(len(models))], encoder, task, visits, behaviour, interrupt
    )

    states = _states(learner, log)
    phi = encoder.matrix(states, sparse=True)
    counts = abs(phi) @ ~visits.enough.T == 0
    for row, o in np.argwhere(counts).tolist():
        counts[row, o] = agent.repertoire.can_start(o, states[row])
    if not counts.any():
        raise TaskError(f"No option that can start has {fewest:g} recognized steps in any state. Gather more data.")
    agent.weights, agent.iterations = _iterate(phi, counts, rewards, successors, tolerance, limit)
    return agent


def _iterate(
    phi: Any, counts: Any, rewards: Floats, successors: list[Floats], tolerance: float, limit: int
) -> tuple[Floats, int]:
    from scipy.linalg import cho_factor, cho_solve

    # Each sweep fits what is left of the error, so the ridge slows the weights of rare features and biases nothing.
    gram = (phi.T @ phi).toarray()
    gram[np.diag_indices_from(gram)] += 1e-6 * gram.diagonal().max()
    factors, known = cho_factor(gram, overwrite_a=True), counts.any(axis=1)
    w, values = np.zeros(phi.shape[1]), np.zeros(phi.shape[0])
    for sweep in range(1, limit + 1):
        u = rewards + [f @ w for f in successors]
        before, values = values, (phi @ u.T).max(axis=1, where=counts, initial=-np.inf)
        values[~known] = values[known].min()
        change, size = np.abs(values - before).max(), np.abs(values).max()
        if change <= tolerance * size:
            return u, sweep
        if not size < RUNAWAY:
            break
        w += cho_solve(factors, phi.T @ (values - phi @ w), check_finite=False)
    raise DivergedError(
        f"After {sweep:,} sweeps the values still change by {change:.3g}. Learn the models with a lower gamma or from "
        "more data, or raise max_iterations. With a discount of 1, the options must be able to end the episode."
    )


def _states(learner: OptionModels, log: Transitions | None) -> Any:
    space, count = learner.task.observations, max(FEWEST_STATES, STATES_A_FEATURE * learner.encoder.size)
    rng = np.random.default_rng(0)
    if isinstance(space, Discrete):
        return np.arange(space.n) if space.n <= count or log is None else np.unique(log.observation)
    if log is not None:
        return log.observation[rng.choice(len(log), min(count, len(log)), replace=False)]
    if not space.bounded:
        raise TaskError("States cannot be drawn from a Box that has no bounds. Give plan_options some transitions.")
    return rng.uniform(space.low, space.high, (count, space.size))
