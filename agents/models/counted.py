"""The maximum-likelihood model of a finite task (Sutton & Barto 2018, sections 6.3 and 8.1)."""

import numpy as np

from gluerl import Discrete, FiniteModel, TaskError, TaskSpec, Transitions
from gluerl.agents.models.base import LearnedModel
from gluerl.finite_model import MOST_PAIRS, Ints
from gluerl.parameters import real, whole


class CountedModel(LearnedModel):
    """P̂(s′|s, a) = n(s, a, s′)/n(s, a), with the mean reward of each outcome. Planners take it as it is.

    Args:
        gamma: The discount. Left out, it is the task's.
        unvisited_reward: A pair that was never tried stays put, and pays this. Where rewards are negative, 0 draws a
            plan to such pairs; a low value keeps it to what is known.

    Attributes:
        visits: n[s, a].
    """

    def __init__(self, gamma: float | None = None, unvisited_reward: float = 0.0) -> None:
        self.gamma = None if gamma is None else real("gamma", gamma, 0, 1)
        self.unvisited_reward = real("unvisited_reward", unvisited_reward)

    def setup(self, task: TaskSpec) -> None:
        if not (isinstance(task.observations, Discrete) and isinstance(task.actions, Discrete)):
            raise TaskError(
                f"CountedModel needs Discrete observations and actions, but the task has {task.observations} and "
                f"{task.actions}. Use ForwardModel for a Box."
            )
        states, actions = task.observations.n, task.actions.n
        whole("states × actions", states * actions, 1, MOST_PAIRS)
        self.visits = np.zeros((states, actions), np.int64)
        self._starts = np.zeros(states)
        self._goes_on_from = -1
        # The outcomes so far: (s, a, s′, terminal) as one number, how often each came, and its summed reward.
        self._shape = states, actions, states, 2
        self._keys: Ints = np.zeros(0, np.int64)
        self._counts, self._totals = np.zeros(0), np.zeros(0)

    def add(self, transitions: Transitions) -> None:
        state, action = transitions.observation, transitions.action
        np.add.at(self.visits, (state, action), 1)
        starts = transitions.episode_starts()
        starts[0] = state[0] != self._goes_on_from
        np.add.at(self._starts, state[starts], 1)
        stopped = transitions.terminal[-1] or transitions.truncated[-1]
        self._goes_on_from = -1 if stopped else int(transitions.next_observation[-1])

        keys = np.ravel_multi_index((state, action, transitions.next_observation, transitions.terminal), self._shape)
        self._keys, places = np.unique(np.append(self._keys, keys), return_inverse=True)
        self._counts = np.bincount(places, np.append(self._counts, np.ones(len(keys)))).astype(np.float64)
        self._totals = np.bincount(places, np.append(self._totals, transitions.reward)).astype(np.float64)

    def model(self, gamma: float | None = None) -> FiniteModel:
        """The estimate, with this discount if one is given. It starts where the recorded episodes did."""
        self.require_fitted()
        if gamma is None and self.gamma is None and self.inferred:
            raise TaskError("Transitions hold no discount. Give one, CountedModel(gamma=0.95), or fit with a task.")
        state, action, following, terminal = np.unravel_index(self._keys, self._shape)
        idle, untried = np.nonzero(self.visits == 0)
        return FiniteModel.from_outcomes(
            *self.visits.shape,
            state=np.append(state, idle),
            action=np.append(action, untried),
            probability=np.append(self._counts / self.visits[state, action], np.ones(len(idle))),
            next_state=np.append(following, idle),
            reward=np.append(self._totals / self._counts, np.full(len(idle), self.unvisited_reward)),
            terminal=np.append(terminal, np.zeros_like(idle)),
            discount=next(each for each in (gamma, self.gamma, self.task.discount) if each is not None),
            start=self._starts / self._starts.sum(),
            allowed=self.task.allowed,
        )
