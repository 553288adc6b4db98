"""Sampled look-ahead: model-predictive control by random shooting."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gluerl import Box, Discrete, FiniteModel, ParameterError, TaskError, TaskSpec
from gluerl.agents.models.agent import ModelAgent
from gluerl.agents.models.counted import CountedModel
from gluerl.agents.models.forward import ForwardModel
from gluerl.arrays import finite_array, indices
from gluerl.parameters import real, require_function, whole
from gluerl.spaces import Floats

MOST_STEPS = 10**7
"""The limit on horizon × candidates × rollouts."""
RUNAWAY = 1e12
"""A simulated observation beyond this has left all that a model can know."""


class LookAhead(ModelAgent):
    """Simulates candidate sequences of actions, takes the first action of the best, and plans again at the next step.

    Discrete sequences are all tried if there are at most `candidates`. Otherwise they are drawn uniformly, and the
    rest of the last step's best is among them. Your functions get arrays with a row for each simulation, and return
    one entry for each.

    Args:
        model: A `ForwardModel`, `CountedModel` or `FiniteModel`, or a function of (observations, actions) that
            returns the next observations. Simulated observations are held within the task's ranges.
        horizon: The steps in a sequence.
        candidates: How many sequences.
        hold: Each action of a sequence lasts this many steps, which lets few candidates see far.
        rollouts: How often each is simulated. Left out, 20 for a finite model, whose outcomes are random, or else 1.
        reward: A function of (observations, actions, next observations), in place of the model's.
        terminal: A function of the next observations: whether they end the episode. Left out, the model says.
        value: A function of the last observations: what they are worth. Left out, 0.
        gamma: The discount. Left out, it is the task's.
        update_every, warm_up, epsilon, explorer: How it learns on-line, as in `ModelAgent`.
    """

    def __init__(
        self,
        model: ForwardModel | CountedModel | FiniteModel | Callable[[Any, Any], ArrayLike],
        horizon: int = 10,
        candidates: int = 200,
        *,
        hold: int = 1,
        rollouts: int | None = None,
        reward: Callable[[Any, Any, Any], ArrayLike] | None = None,
        terminal: Callable[[Any], ArrayLike] | None = None,
        value: Callable[[Any], ArrayLike] | None = None,
        gamma: float | None = None,
        update_every: int | None = None,
        warm_up: int | None = None,
        epsilon: float = 0.0,
        explorer: Any = None,
    ) -> None:
        self.finite = isinstance(model, CountedModel | FiniteModel)
        if not (self.finite or isinstance(model, ForwardModel)):
            require_function("model, unless it is a forward or a finite one,", model, "observations", "actions")
            if reward is None:
                raise ParameterError("A model that is a function knows no rewards. Give LookAhead a reward function.")
        super().__init__(model, update_every, warm_up, epsilon, explorer)
        self.horizon, self.candidates = whole("horizon", horizon), whole("candidates", candidates, 2)
        self.hold = whole("hold", hold, 1, self.horizon)
        self.rollouts = (20 if self.finite else 1) if rollouts is None else whole("rollouts", rollouts)
        whole("horizon × candidates × rollouts", self.horizon * self.candidates * self.rollouts, 1, MOST_STEPS)
        self.reward = None if reward is None else require_function("reward", reward, "states", "actions", "next_states")
        self.terminal = None if terminal is None else require_function("terminal", terminal, "observations")
        self.value = None if value is None else require_function("value", value, "observations")
        self.gamma = None if gamma is None else real("gamma", gamma, 0, 1)

    def setup(self, task: TaskSpec) -> None:
        if isinstance(task.actions, Box) and not task.actions.bounded:
            raise TaskError(f"LookAhead draws actions from their range, which must be finite; got {task.actions}.")
        if isinstance(self.model, FiniteModel):
            ours = self.model.task
            if (ours.observations, ours.actions) != (task.observations, task.actions):
                raise TaskError(f"The model is {self.model}, but the task has {task.observations} and {task.actions}.")
        self._discount = task.discount if self.gamma is None else self.gamma
        self._best: Any = None

    def replan(self) -> None:
        if self.finite:
            table = self.learned.model(self._discount) if isinstance(self.learned, CountedModel) else self.learned
            if table.restricted:
                raise TaskError("LookAhead needs a model that allows every action in every state. Use value_iteration.")
            self._first = table.first[:-1].reshape(table.states, -1)
            self._last_outcome = table.first[1:].reshape(table.states, -1) - 1
            self._outcomes = table.next_state, table.reward, table.terminal
            self._cumulative = np.cumsum(table.probability)  # Row i's outcomes share the interval (i, i + 1].

    def act(self, observation: Any) -> Any:
        sequences = self._sequences()
        self._best = sequences[self.returns(observation, sequences).argmax()]
        return self._best[0] if isinstance(self.task.actions, Box) else int(self._best[0])

    def _sequences(self) -> Any:
        space, choices = self.task.actions, -(-self.horizon // self.hold)
        lasting = np.arange(self.horizon) // self.hold
        if isinstance(space, Box):
            sequences = self.rng.uniform(space.low, space.high, (self.candidates, choices, space.size))[:, lasting]
        elif choices < 32 and space.n**choices <= self.candidates:
            return np.indices([space.n] * choices).reshape(choices, -1).T[:, lasting]
        else:
            sequences = np.asarray(self.rng.integers(space.n, size=(self.candidates, choices))[:, lasting])
        if self._best is not None:
            sequences[0, :-1] = self._best[1:]
        return sequences

    def returns(self, observation: Any, sequences: Any) -> Floats:
        """The mean simulated return of each sequence, from an array [sequence, step] of actions."""
        sequences = np.repeat(sequences, self.rollouts, axis=0)
        count = len(sequences)
        states, totals, weights = np.repeat([observation], count, axis=0), np.zeros(count), np.ones(count)
        for actions in sequences.swapaxes(0, 1):
            following, rewards, endings = self._simulate(states, actions)
            if self.reward is not None:
                rewards = answer("reward", self.reward(states, actions, following), (count,))
            if self.terminal is not None:
                endings = answer("terminal", self.terminal(following), (count,))
            totals += weights * rewards
            weights *= self._discount * (1.0 - endings)
            states = following
        if self.value is not None:
            totals += weights * answer("value", self.value(states), (count,))
        return np.asarray(totals.reshape(-1, self.rollouts).mean(axis=1))

    def _simulate(self, states: Any, actions: Any) -> tuple[Any, Any, Any]:
        """The next observations, the rewards and the chances of ending."""
        space, rewards, endings = self.task.observations, 0.0, 0.0
        if self.finite:
            # Every sequence meets the same luck, or the luckiest would win.
            luck = np.tile(self.rng.random(self.rollouts), len(states) // self.rollouts)
            drawn = np.searchsorted(self._cumulative, states * self._first.shape[1] + actions + luck)
            drawn = np.clip(drawn, self._first[states, actions], self._last_outcome[states, actions])
            return self._outcomes[0][drawn], self._outcomes[1][drawn], self._outcomes[2][drawn]
        if isinstance(self.learned, ForwardModel):
            following = self.learned.predict(states, actions)
            if self.reward is None or (self.terminal is None and self.task.episodic):
                rewards, endings = self.learned.outcomes(states, actions)  # type: ignore[assignment]
        else:
            following = answer("model", self.learned(states, actions), states.shape)
        if isinstance(space, Discrete):
            return indices("What model returns", following, space.n), rewards, endings
        return np.clip(following, np.maximum(space.low, -RUNAWAY), np.minimum(space.high, RUNAWAY)), rewards, endings


def answer(name: str, value: Any, shape: tuple[int, ...]) -> Floats:
    """What one of the user's functions returned."""
    array = finite_array(f"What {name} returns", value)
    if array.shape not in ((), shape, (*shape, 1)):
        raise ParameterError(
            f"{name} is given {shape[0]:,} rows, and must return the shape {shape}; got {array.shape}."
        )
    return array.reshape(shape) if array.ndim else np.full(shape, array)
