"""SMDP value iteration on linear option models (Sutton, Precup & Singh 1999; Sorg & Singh 2010)."""

import copy
import math
from typing import Any

import numpy as np

from gluerl import Discrete, DivergedError, ParameterError, TaskError, Transitions
from gluerl.agents.recognizers.hierarchical import HierarchicalAgent
from gluerl.agents.recognizers.option_models import OptionModels
from gluerl.agents.recognizers.visits import LoggedBehaviour, Visits, action_counts
from gluerl.blas import blas_threads
from gluerl.parameters import real, suggesting, whole
from gluerl.spaces import Floats
from gluerl.transitions import checked_transitions

STATES_A_FEATURE = 10
FEWEST_STATES = 4000
CANDIDATES = 20  # Rows of the log looked at, for each state that is drawn.
RIDGE = 1e-10  # Features may depend on each other.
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
            in which none can start, or a feature on which none counts, is taken to be as bad as the worst.
        tolerance: It stops when no value changes by more than this share of the largest.
        max_iterations: The sweeps after which to give up, with a `DivergedError`.
    """
    if not isinstance(learner, OptionModels):
        raise ParameterError(f"plan_options needs OptionModels that have learned; got {type(learner).__name__}.")
    tolerance, limit = real("tolerance", tolerance, 0, above=True), whole("max_iterations", max_iterations)
    fewest = real("fewest", fewest, 0, above=True)
    if not hasattr(learner, "task"):
        raise ParameterError("These OptionModels have learned nothing yet. Run them, or fit them to a log, first.")
    log = None if transitions is None else checked_transitions(transitions, learner.task)[0]
    planner = Planner(learner, log, fewest)
    weights, sweeps = planner.sweep(tolerance, limit)
    if planner.change > tolerance:
        raise DivergedError(
            f"After {sweeps:,} sweeps the values still change by {planner.change:.3g} of the largest. Use finer "
            "features, more data or a lower gamma. With a discount of 1, the options must reach an ending."
        )
    encoder, task = copy.copy(learner.encoder), learner.task
    behaviour = learner.behaviour if behaviour is None else behaviour
    if behaviour is None and log is not None and isinstance(task.actions, Discrete):
        behaviour = LoggedBehaviour(encoder, action_counts(encoder, log, task.actions.n))
    agent = HierarchicalAgent(learner, planner.visits, behaviour, interrupt)
    agent.weights, agent.iterations = weights, sweeps
    return agent


class Planner:
    """The models, and the states at which V is fitted."""

    def __init__(self, learner: OptionModels, log: Transitions | None, fewest: float) -> None:
        models = learner.models
        self.successors, self.rewards = [each.transition for each in models], np.array([m.weights for m in models])
        self.encoder = learner.encoder
        self.visits, self.change = Visits(learner.census.samples, fewest), math.inf

        states, repertoire = _states(learner, log), learner.repertoire
        phi, possible = self.encoder.matrix(states, sparse=True), np.ones((len(states), len(models)), np.bool_)
        for o, model in enumerate(models):
            if repertoire.candidates.tried[o] or model.initiation is not None:
                possible[:, o] = [repertoire.can_start(o, state) for state in states]
        counts = possible & (abs(phi) @ ~self.visits.enough.T == 0)
        if not counts.any():
            raise TaskError(f"No option that can start has {fewest:g} recognized steps in any state. Gather more data.")
        # A state with too little data is left to its neighbours: it may lie in the goal, where no step begins.
        visited = abs(phi) @ (learner.census.visits < fewest) == 0
        fitted = np.flatnonzero(counts.any(axis=1) | (visited & ~possible.any(axis=1)))
        self.phi, self.counts = phi[fitted], counts[fitted]

    def sweep(self, tolerance: float, limit: int) -> tuple[Floats, int]:
        """Each option's θ + Fw, and the sweeps made. The last one's relative `change` says whether it settled."""
        from scipy.linalg import cho_factor, cho_solve

        phi, known = self.phi, self.counts.any(axis=1)
        gram = (phi.T @ phi).toarray()
        unseen = (gram.diagonal() == 0) & self.encoder.binary
        gram[np.diag_indices_from(gram)] += RIDGE * gram.diagonal().max()
        factors, w, values = cho_factor(gram, overwrite_a=True), np.zeros(phi.shape[1]), np.zeros(phi.shape[0])
        sweeps, size, self.change = 0, 0.0, math.inf
        with blas_threads(1):
            while self.change > tolerance and size < RUNAWAY and sweeps < limit:
                u = self.rewards + [f @ w for f in self.successors]
                best = (phi @ u.T).max(axis=1, where=self.counts, initial=-np.inf)
                before, values = values, np.where(known, best, best[known].min())
                sweeps, size = sweeps + 1, np.abs(values).max()
                self.change = np.abs(values - before).max() / (size or 1.0)
                w = cho_solve(factors, phi.T @ values, check_finite=False)
                w[unseen] = values.min() / self.encoder.active
        return u, sweeps


def _states(learner: OptionModels, log: Transitions | None) -> Any:
    space, count = learner.task.observations, max(FEWEST_STATES, STATES_A_FEATURE * learner.encoder.size)
    rng = np.random.default_rng(0)
    if isinstance(space, Discrete):
        return np.arange(space.n) if space.n <= count or log is None else np.unique(log.observation)
    if log is None:
        if not space.bounded:
            raise TaskError("States cannot be drawn from a Box that has no bounds. Give plan_options the transitions.")
        return rng.uniform(space.low, space.high, (count, space.size))
    # Rare states matter as much to a plan as common ones, so they are drawn more often.
    states = log.observation[rng.choice(len(log), min(CANDIDATES * count, len(log)), replace=False)]
    rarity = abs(learner.encoder.matrix(states, sparse=True)) @ (1 / (1 + learner.census.visits))
    return states[np.argsort(-rarity / rng.exponential(size=len(states)))[:count]]
