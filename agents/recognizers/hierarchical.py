"""The agent that chooses among options, and follows each until it stops (Sutton, Precup & Singh 1999)."""

import copy
import math
from typing import Any

import numpy as np
from numpy.random import Generator

from gluerl import Box, TaskError, TaskSpec, compiled
from gluerl.agents.recognizers.option_models import OptionModels
from gluerl.agents.recognizers.repertoire import Repertoire
from gluerl.agents.recognizers.rollouts import TargetPolicy
from gluerl.agents.recognizers.visits import Visits
from gluerl.checked import accepts_tuples, observation_check
from gluerl.parameters import flag
from gluerl.spaces import Floats


@compiled
class Running:
    """The recognizer of the option that is running."""

    def __init__(self, repertoire: Repertoire) -> None:
        self.repertoire, self.option = repertoire, 0

    def __call__(self, observation: Any, action: Any) -> float:
        return self.repertoire.recognizes(self.option, observation, action)


@compiled
class HierarchicalAgent(TargetPolicy):
    """Starts the option with the highest Q(s, o) = uₒᵀφ(s), and draws the behaviour's actions that it recognizes.

    An option that the data hardly hold in s is started only if no other can be. `plan_options` makes this agent.

    Attributes:
        options: What it chooses among.
        weights: u, one row an option.
        iterations: The sweeps of value iteration.
        interrupt: Whether it leaves a running option as soon as another is worth more.
    """

    recognizer: Running

    def __init__(self, learner: OptionModels, visits: Visits, behaviour: Any, interrupt: bool) -> None:
        self.options = [learner.option(o) for o in range(learner.count)]
        self.encoder, self.task, self.visits = copy.copy(learner.encoder), learner.task, visits
        self.dead_ends, self.tried = copy.deepcopy(learner.dead_ends), learner.repertoire.candidates.tried.copy()
        self.meet(self.task)
        super().__init__(self.recognizer, behaviour)
        self.interrupt, self.x = flag("interrupt", interrupt), self.encoder.vector()
        self.weights: Floats = np.zeros((learner.count, self.encoder.size))
        self.iterations = 0

    def meet(self, task: TaskSpec) -> None:
        self.repertoire, self.allowed = Repertoire(self.options, task), task.allowed
        self.repertoire.candidates.tried &= self.tried | (task.allowed is not None)
        self.recognizer = Running(self.repertoire)

    @property
    def accepts_tuples(self) -> bool:
        parts = [part for each in self.options for part in each.functions]
        return self.allowed is None and all(map(accepts_tuples, (self.actor, self.encoder, *parts)))

    def setup(self, task: TaskSpec) -> None:
        def outline(each: TaskSpec) -> list[Any]:
            return [space.size if isinstance(space, Box) else space for space in (each.observations, each.actions)]

        if outline(task) != outline(self.task):
            raise TaskError(
                f"The options were modelled with {self.task.observations} and {self.task.actions}, but the task has "
                f"{task.observations} and {task.actions}. Fit them with that task."
            )

    def agent_init(self, task: TaskSpec, rng: Generator) -> None:
        self.setup(task)
        self.meet(task)
        super().agent_init(task, rng)

    def best(self, observation: Any) -> int:
        """The option to start, or −1 if none can."""
        self.encoder.encode(observation, self.x)
        best, top, trusted = -1, -math.inf, False
        for o in range(len(self.weights)):
            value, known = self.x.dot(self.weights[o]), self.visits.suffice(o, self.x)
            if (value > top if known == trusted else known) and self.repertoire.can_start(o, observation):
                best, top, trusted = o, value, known
        return best

    def continuation(self, observation: Any) -> float:
        """The chance that the running option goes on. It stops where its model does."""
        o = self.recognizer.option
        self.encoder.encode(observation, self.x)
        self.dead_ends.arrive(observation, self.x)
        if self.dead_ends.is_dead(o) or not self.repertoire.has_action(o, observation):
            return 0.0
        return self.repertoire.continuation(o, observation)

    def agent_start(self, observation: Any) -> Any:
        if (best := self.best(observation)) < 0:
            raise TaskError("No option can start in {}. Add one that can, or widen an initiation set.", observation)
        self.recognizer.option = best
        return super().agent_start(observation)

    def agent_step(self, reward: float, observation: Any) -> Any:
        if self.rng.random() >= self.continuation(observation):
            return self.agent_start(observation)
        if self.interrupt and (best := self.best(observation)) >= 0:
            gain = self.x.dot(self.weights[best]) - self.x.dot(self.weights[self.recognizer.option])
            if gain > 0.0 and self.visits.suffice(best, self.x):
                self.recognizer.option = best
        return super().agent_start(observation)

    def agent_freeze(self, frozen: bool) -> None:
        pass

    def choice(self, observation: Any) -> int | None:
        """The number of the option that it would start here, if any can."""
        best = self.best(self.admit(observation))
        return None if best < 0 else best

    def option_values(self, observation: Any) -> Floats:
        """Q(observation, ·), with −∞ for the options that cannot start there."""
        self.encoder.encode(observation := self.admit(observation), self.x)
        can_start = [self.repertoire.can_start(o, observation) for o in range(len(self.options))]
        return np.where(can_start, self.weights @ self.x.dense(), -np.inf)

    def value(self, observation: Any) -> float:
        """The planned return from here, without interruptions."""
        best = self.choice(observation)
        return -math.inf if best is None else self.x.dot(self.weights[best])

    def admit(self, observation: Any) -> Any:
        return observation_check(self.task.observations, "Asked about the observation", False).admit(observation)

    def __repr__(self) -> str:
        return f"<HierarchicalAgent: {len(self.options)} options, planned in {self.iterations} sweeps>"
