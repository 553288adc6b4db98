"""What apprenticeship and sampled inverse RL return: a reward, and a mixture of policies that runs as an agent."""

from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from gluerl import Agent, TaskSpec, compiled
from gluerl.agents.features import Features
from gluerl.agents.planning.policy_evaluation import probabilities
from gluerl.agents.policies.fixed import count_actions, require_alike
from gluerl.agents.policies.softmax import draw
from gluerl.agents.tabular_agent import TabularAgent
from gluerl.initialisation import initialisation
from gluerl.spaces import Floats


class Apprentice(Agent):
    """Draws one of its policies at the start of each episode, and learns nothing more.

    Attributes:
        policies, mixture: The agents, and the probability of each.
        reward_weights: w, of the reward wᵀφ(s) whose policy came nearest to the teacher.
        feature_expectations: The mixture's.
        distances: Between those and the teacher's, at first and after each iteration.
        converged: Whether the method came to its end before `max_iterations`.
    """

    def __init__(self, search: "Search", mixture: Floats, distances: list[float], converged: bool) -> None:
        used = np.flatnonzero(mixture)
        self.policies, self.mixture = [search.policies[i] for i in used], mixture[used]
        self.reward_weights = search.rewards[search.nearest()]
        self.feature_expectations = search.teacher - mixture @ search.gaps
        self.distances, self.converged = np.array(distances), converged
        self.task: TaskSpec = search.solver.task
        self.encoder: Features = search.solver.encoder

    def rewards(self, observations: ArrayLike) -> Floats:
        """The recovered reward for leaving each of these observations."""
        return np.asarray(self.encoder.matrix(observations, sparse=True) @ self.reward_weights)

    def agent_init(self, task: TaskSpec, rng: Generator) -> None:
        require_alike(self.task, task)
        self.rng, self.drawn, self.thresholds = rng, 0, np.cumsum(self.mixture)[:-1]
        self.prepare()

    def prepare(self) -> None:
        """To initialise a learner would wipe it, so it is frozen, and its generator restarted from the run's."""
        for policy, fresh in zip(self.policies, self.rng.spawn(len(self.policies)), strict=True):
            policy.agent_freeze(True)
            if note := initialisation(policy):
                note.rng.bit_generator.state = fresh.bit_generator.state

    def agent_start(self, observation: Any) -> Any:
        self.drawn = int(np.searchsorted(self.thresholds, self.rng.random()))
        return self.first_action(observation)

    def first_action(self, observation: Any) -> Any:
        return self.policies[self.drawn].agent_start(observation)

    def agent_step(self, reward: float, observation: Any) -> Any:
        return self.policies[self.drawn].agent_step(reward, observation)

    def agent_end(self, reward: float) -> None:
        self.policies[self.drawn].agent_end(reward)

    def agent_cutoff(self) -> None:
        if hasattr(policy := self.policies[self.drawn], "agent_cutoff"):
            policy.agent_cutoff()

    def agent_freeze(self, frozen: bool) -> None:
        pass


@compiled
class TabularApprentice(Apprentice):
    """An apprentice whose policies are tables. Stacked in one array, they compile."""

    def prepare(self) -> None:
        actions = count_actions("An apprentice", self.task)
        self.chances = np.array([probabilities(agent.policy, actions) for agent in self.policies])

    def first_action(self, observation: int) -> int:
        return self.agent_step(0.0, observation)

    def agent_step(self, reward: float, observation: int) -> int:
        return draw(self.chances[self.drawn, observation], self.chances.shape[2], self.rng)

    def agent_end(self, reward: float) -> None:
        pass

    def agent_cutoff(self) -> None:
        pass


class Search:
    """The rewards tried so far, their policies, and each one's gap f_E − f(π). It begins with the uniform policy."""

    def __init__(self, solver: Any, teacher: Any) -> None:
        self.solver, self.teacher = solver, solver.expectations_of(teacher)
        self.rewards: list[Floats] = []
        self.policies: list[Any] = []
        self.gaps = np.zeros((0, len(self.teacher)))
        self.attempt(np.zeros(len(self.teacher)))

    def attempt(self, weights: Floats) -> Floats:
        """Solve for this reward, and return the gap."""
        policy, features = self.solver.solve(weights)
        self.rewards.append(weights)
        self.policies.append(policy)
        self.gaps = np.vstack([self.gaps, self.teacher - features])
        return np.asarray(self.gaps[-1])

    def nearest(self) -> int:
        return int(np.linalg.norm(self.gaps, axis=1).argmin())

    def result(self, mixture: Floats, distances: list[float], converged: bool) -> Apprentice:
        kind = TabularApprentice if isinstance(self.policies[0], TabularAgent) else Apprentice
        return kind(self, mixture, distances, converged)
