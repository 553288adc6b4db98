"""The policies that behavioural cloning fits."""

from typing import Any

import numpy as np
from numpy.random import Generator

from gluerl import Box, TaskSpec, compiled
from gluerl.agents.features import Features
from gluerl.agents.policies.fixed import Policy, require_alike
from gluerl.spaces import Floats


@compiled
class LinearScores:
    """φ(s)ᵀW + b."""

    def __init__(self, encoder: Features, weights: Floats, bias: Floats) -> None:
        self.encoder, self.weights, self.bias, self.x = encoder, weights, bias, encoder.vector()

    def scores(self, observation: Any) -> Floats:
        self.encoder.encode(observation, self.x)
        scores = self.bias.copy()
        for k in range(self.x.count):
            for output in range(len(scores)):
                scores[output] += self.weights[self.x.index(k), output] * self.x.value(k)
        return scores


class RegressedScores:
    def __init__(self, regressor: Any) -> None:
        self.regressor = regressor

    def scores(self, observation: Any) -> Floats:
        return np.array(self.regressor.predict(np.reshape(observation, (1, -1))), np.float64).ravel()


@compiled
class Classifier(Policy):
    """Takes the allowed action that scores highest, the first among equals."""

    def __init__(self, function: LinearScores | RegressedScores, task: TaskSpec) -> None:
        self.function, self.task = function, task

    def setup(self, task: TaskSpec) -> None:
        require_alike(self.task, task)
        self.allowed = task.allowed

    def act(self, observation: Any, rng: Generator) -> int:
        scores = self.function.scores(observation)
        if self.allowed is not None:
            for action in range(len(scores)):
                if not self.allowed(observation, action):
                    scores[action] = -np.inf
        return int(np.argmax(scores))


@compiled
class Controller(Policy):
    """Takes the scores as its action, clipped to the task's Box."""

    def __init__(self, function: LinearScores | RegressedScores, task: TaskSpec) -> None:
        self.function, self.task = function, task

    def setup(self, task: TaskSpec) -> None:
        require_alike(self.task, task)
        assert isinstance(task.actions, Box)
        self.low, self.high = task.actions.low, task.actions.high

    def act(self, observation: Any, rng: Generator) -> Floats:
        action = self.function.scores(observation)
        for axis in range(len(action)):
            action[axis] = min(max(action[axis], self.low[axis]), self.high[axis])
        return action
