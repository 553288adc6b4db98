"""The agent that chooses among options, and follows each until it stops (Sutton, Precup & Singh 1999)."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.random import Generator

from gluerl import Box, Discrete, TaskError, TaskSpec, compiled
from gluerl.agents.features import Features
from gluerl.agents.recognizers import banks, option
from gluerl.agents.recognizers.least_squares import dot
from gluerl.agents.recognizers.option import Option
from gluerl.agents.recognizers.rollouts import TargetPolicy
from gluerl.agents.recognizers.visits import Visits
from gluerl.checked import accepts_tuples, observation_check
from gluerl.parameters import flag
from gluerl.spaces import Floats


@compiled
class Repertoire:
    """Some options. As a recognizer it is that of the one that is `running`."""

    def __init__(self, options: Sequence[Option], task: TaskSpec) -> None:
        recognizers = [each.recognizer for each in options]
        self.recognizers = banks.of_recognizers(recognizers, task)
        self.betas = banks.of_states([each.beta for each in options])
        self.initiations = banks.of_states([each.initiation or 1.0 for each in options])
        parts = [part for each in options for part in vars(each).values() if callable(part)]
        self.accepts_tuples = task.allowed is None and all(map(accepts_tuples, parts))
        self.choices = task.actions.n if isinstance(task.actions, Discrete) else None
        self.allowed, self.running = task.allowed, 0

    def __call__(self, observation: Any, action: Any) -> float:
        return float(self.recognizers.at(self.running, observation, action))

    def can_act(self, o: int, observation: Any) -> bool:
        if self.choices is None:
            return True
        found = False
        for action in range(self.choices):
            if not found and self.recognizers.at(o, observation, action) > 0.0:
                found = True
                if self.allowed is not None:
                    found = bool(self.allowed(observation, action))
        return found

    def can_start(self, o: int, observation: Any) -> bool:
        return bool(self.initiations.at(o, observation, 0)) and self.can_act(o, observation)

    def continuation(self, observation: Any) -> float:
        if not self.can_act(self.running, observation):
            return 0.0
        return option.going_on(self.betas.at(self.running, observation, 0), observation)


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

    def __init__(
        self, options: list[Option], encoder: Features, task: TaskSpec, visits: Visits, behaviour: Any, interrupt: bool
    ) -> None:
        self.repertoire = Repertoire(options, task)
        super().__init__(self.repertoire, behaviour)
        self.options, self.encoder, self.task, self.visits = options, encoder, task, visits
        self.interrupt, self.x = flag("interrupt", interrupt), encoder.vector()
        self.weights: Floats = np.zeros((len(options), encoder.size))
        self.iterations = 0

    @property
    def accepts_tuples(self) -> bool:
        return all(map(accepts_tuples, (self.actor, self.repertoire, self.encoder)))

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
        self.recognizer = self.repertoire = Repertoire(self.options, task)
        super().agent_init(task, rng)

    def best(self, observation: Any) -> int:
        """The option to start, or −1 if none can."""
        self.encoder.encode(observation, self.x)
        best, top, trusted = -1, -math.inf, False
        for o in range(len(self.weights)):
            value, known = dot(self.weights[o], self.x), self.visits.suffice(o, self.x)
            if (value > top if known == trusted else known) and self.repertoire.can_start(o, observation):
                best, top, trusted = o, value, known
        return best

    def agent_start(self, observation: Any) -> Any:
        if (best := self.best(observation)) < 0:
            raise TaskError("No option can start in {}. Add one that can, or widen an initiation set.", observation)
        self.repertoire.running = best
        return super().agent_start(observation)

    def agent_step(self, reward: float, observation: Any) -> Any:
        if self.rng.random() >= self.repertoire.continuation(observation):
            return self.agent_start(observation)
        if self.interrupt and (best := self.best(observation)) >= 0:
            gain = dot(self.weights[best], self.x) - dot(self.weights[self.repertoire.running], self.x)
            if gain > 0.0 and self.visits.suffice(best, self.x):
                self.repertoire.running = best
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
        return -math.inf if best is None else dot(self.weights[best], self.x)

    def admit(self, observation: Any) -> Any:
        return observation_check(self.task.observations, "Asked about the observation", False).admit(observation)

    def __repr__(self) -> str:
        return f"<HierarchicalAgent: {len(self.options)} options, planned in {self.iterations} sweeps>"
