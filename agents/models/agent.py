"""The loop of model-based control: act by a plan, record what happens, update the model, plan again."""

import copy
from abc import abstractmethod
from typing import Any

import numpy as np
from numpy.random import Generator

from gluerl import Agent, Box, ParameterError, TaskError, TaskSpec, Transitions
from gluerl.agents.models.base import LearnedModel, UndeterminedError
from gluerl.agents.policies.fixed import policy_parameter, set_up_policy
from gluerl.arrays import finite_array
from gluerl.parameters import Setting, real, whole

WARM_UP = 100
PATIENCE = 1000
"""For this many steps after the warm-up, a learner whose model allows no plan explores. Then it gives up."""


class ModelAgent(Agent):
    """Plans with a model, and may go on learning it.

    Args:
        model: It is never changed: each run begins with a copy, `agent.learned`.
        update_every: Add the new transitions to the model, and plan again, after this many steps. Left out, a fitted
            model stays as it is, and one with no transitions is updated every `default_period` steps.
        warm_up: Explore for this many steps first. Left out, it is 100 for a model with no transitions, or else 0.
        epsilon: The probability of exploring at each later step.
        explorer: The policy that explores. Left out, it is uniform.
    """

    default_period = 10
    honours_allowed = False
    epsilon = Setting(real, 0, 1)

    def __init__(
        self, model: Any, update_every: int | None, warm_up: int | None, epsilon: float, explorer: Any
    ) -> None:
        if update_every is not None and not isinstance(model, LearnedModel):
            raise ParameterError(f"update_every needs a model that learns; a {type(model).__name__} stays as it is.")
        self.model, self.epsilon, self.explorer = model, epsilon, policy_parameter("explorer", explorer)
        self.update_every = None if update_every is None else whole("update_every", update_every)
        self.warm_up = None if warm_up is None else whole("warm_up", warm_up, 0)

    def setup(self, task: TaskSpec) -> None:
        """Fit the task. Raise `TaskError` if it does not suit."""

    def replan(self) -> None:
        """`self.learned` is new, or has changed."""

    @abstractmethod
    def act(self, observation: Any) -> Any:
        """The plan's action."""

    def agent_init(self, task: TaskSpec, rng: Generator) -> None:
        if task.allowed is not None and not self.honours_allowed:
            raise TaskError(f"{type(self).__name__} needs a task that allows every action in every state.")
        learns = isinstance(self.model, LearnedModel)
        empty = learns and not self.model.samples
        self.task, self.rng, self.learned = task, rng, copy.deepcopy(self.model) if learns else self.model
        if empty:
            self.learned.task, self.learned.inferred = task, False
            self.learned.setup(task)
        elif learns:
            self.learned.require_suits(task)
        self._period = self.update_every or self.default_period * empty
        self._warm_up = max(empty, WARM_UP * empty if self.warm_up is None else self.warm_up)
        self._steps, self._frozen, self._planned = 0, False, False
        self._explorer: Any = None
        self._pending: list[tuple[Any, ...]] = []
        self.setup(task)
        if not self._period:
            self.replan()
            self._planned = True

    def agent_start(self, observation: Any) -> Any:
        try:
            action = self._explore(observation) if self._exploring() else self._follow_plan(observation)
        except UndeterminedError:
            if self._frozen or not self._period or self._steps >= self._warm_up + PATIENCE:
                raise
            action = self._explore(observation)
        if isinstance(box := self.task.actions, Box):
            action = finite_array("The action", action).ravel()
            if action.size != box.size:
                raise TaskError(f"The model or the explorer gave the action {action}, but the task's lie in {box}.")
            action = np.clip(action, box.low, box.high)
        self._last = observation, copy.copy(action)
        return action

    def agent_step(self, reward: float, observation: Any) -> Any:
        self._record(reward, observation, False)
        return self.agent_start(observation)

    def agent_end(self, reward: float) -> None:
        self._record(reward, self._last[0], True)

    def agent_freeze(self, frozen: bool) -> None:
        self._frozen = frozen
        if frozen:
            self._learn()

    def _record(self, reward: float, observation: Any, terminal: bool) -> None:
        if self._frozen:
            return
        self._steps += 1
        if self._period:
            self._pending.append((*self._last, reward, observation, terminal, False))
            if len(self._pending) >= self._period or self._steps == self._warm_up:
                self._learn()

    def _learn(self) -> None:
        if self._pending:
            self.learned.update(Transitions(*map(np.array, zip(*self._pending, strict=True))), self.task)
            self._pending, self._planned = [], False

    def _exploring(self) -> bool:
        if self._frozen:
            return False
        return self._steps < self._warm_up or (self.epsilon > 0 and self.rng.random() < self.epsilon)

    def _explore(self, observation: Any) -> Any:
        if self._explorer is None:  # Not before, since uniform actions need bounds that a plan can do without.
            self._explorer = set_up_policy(self.explorer, self.task)
        return self._explorer.act(observation, self.rng)

    def _follow_plan(self, observation: Any) -> Any:
        if not self._planned:
            self.replan()
            self._planned = True
        return self.act(observation)
