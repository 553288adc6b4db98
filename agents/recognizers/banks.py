"""One part of each of many options, behind one call that takes the option's number.

Compiled code has no lists of functions. Neighbours that differ only in their numbers share an array, and the rest
form a balanced tree.
"""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np

from gluerl import TaskSpec, compiled
from gluerl.agents.policies.fixed import count_actions
from gluerl.agents.recognizers import option
from gluerl.agents.recognizers.action_set import ActionInterval, ActionSet, inside


@compiled(boundscheck=False)
class Numbers:
    def __init__(self, numbers: Sequence[float]) -> None:
        self.numbers = np.array(numbers, np.float64)

    def at(self, o: int, observation: Any, action: Any) -> float:
        return float(self.numbers[o])


@compiled(boundscheck=False)
class Sets:
    def __init__(self, sets: Sequence[ActionSet], actions: int) -> None:
        self.table = np.zeros((actions, len(sets)))
        for o, each in enumerate(sets):
            self.table[each.actions, o] = each.member[each.actions]

    def at(self, o: int, observation: Any, action: int) -> float:
        return float(self.table[action, o])


@compiled(boundscheck=False)
class Intervals:
    def __init__(self, intervals: Sequence[ActionInterval]) -> None:
        self.low, self.high = np.array([each.low for each in intervals]), np.array([each.high for each in intervals])

    def at(self, o: int, observation: Any, action: Any) -> float:
        return inside(self.low[o], self.high[o], action)


@compiled
class OfObservation:
    def __init__(self, function: Any) -> None:
        self.function = function

    def at(self, o: int, observation: Any, action: Any) -> float:
        return float(self.function(observation))


@compiled
class OfAction:
    def __init__(self, function: Any) -> None:
        self.function = function

    def at(self, o: int, observation: Any, action: Any) -> float:
        return option.recognition(self.function, observation, action)


@compiled
class Fork:
    def __init__(self, left: Any, right: Any, split: int) -> None:
        self.left, self.right, self.split = left, right, split

    def at(self, o: int, observation: Any, action: Any) -> Any:
        if o < self.split:
            return self.left.at(o, observation, action)
        return self.right.at(o - self.split, observation, action)


def is_fixed(recognizer: Any) -> bool:
    """Whether it recognizes the same actions in every state."""
    return type(recognizer) in (ActionSet, ActionInterval)


def of_recognizers(recognizers: Sequence[Any], task: TaskSpec) -> Any:
    def leaf(run: list[Any]) -> Any:
        if type(run[0]) is ActionSet:
            return Sets(run, count_actions("ActionSet", task))
        return Intervals(run) if is_fixed(run[0]) else OfAction(run[0])

    runs = [list(run) for _, run in groupby(recognizers, lambda each: is_fixed(each) or id(each))]
    return _tree([(leaf(run), len(run)) for run in runs])


def of_states(parts: Sequence[Any]) -> Any:
    """Each part is a number, or a function of the observation."""
    runs = [list(run) for _, run in groupby(parts, lambda each: callable(each) and id(each))]
    return _tree([(OfObservation(run[0]) if callable(run[0]) else Numbers(run), len(run)) for run in runs])


def _tree(leaves: list[tuple[Any, int]]) -> Any:
    if len(leaves) == 1:
        return leaves[0][0]
    left, right = leaves[: len(leaves) // 2], leaves[len(leaves) // 2 :]
    return Fork(_tree(left), _tree(right), sum(count for _, count in left))
