"""The inner problem of inverse RL: find a good policy for the reward wᵀφ, and its feature expectations."""

import copy
import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.random import Generator, SeedSequence

from gluerl import Environment, FiniteModel, ParameterError, Step, TaskError, TaskSpec, Transitions, compiled, run
from gluerl.agents.demonstrations import expectations
from gluerl.agents.features import Features
from gluerl.agents.features.usual import fitted
from gluerl.agents.planning import policy_iteration
from gluerl.agents.random_agent import RandomAgent
from gluerl.agents.tabular_agent import TabularAgent
from gluerl.checked import CheckedEnvironment, accepts_tuples
from gluerl.finite_model import model_of
from gluerl.initialisation import check_seed, clean_up, initialise_environment, require_methods
from gluerl.parameters import Configurable, require_function, whole
from gluerl.spaces import Floats

NEGLIGIBLE = 1e-4
"""Episodes are cut off when γᵗ has fallen to this."""


class Learning(Configurable):
    """Solves each guessed reward by training a fresh copy of an agent.

    Args:
        agent: Any learner that has `agent_freeze`. Leave its `gamma` out, and it gets the right one.
        episodes: How long it trains for each reward.
        max_episode_steps: Left out, episodes last until γᵗ is 10⁻⁴.
        rollouts: How many episodes of the frozen agent estimate its feature expectations.
    """

    def __init__(
        self, agent: Any, episodes: int = 1000, max_episode_steps: int | None = None, rollouts: int = 200
    ) -> None:
        require_methods(agent, "agent")
        if not hasattr(agent, "agent_freeze"):
            raise TaskError(f"Learning needs {type(agent).__name__} to define agent_freeze(frozen).")
        self.agent, self.episodes, self.rollouts = agent, whole("episodes", episodes), whole("rollouts", rollouts)
        self.max_episode_steps = None if max_episode_steps is None else whole("max_episode_steps", max_episode_steps)


@compiled
class LinearReward(Environment):
    """Another environment's dynamics, paying wᵀφ(s) for leaving s."""

    def __init__(self, environment: Any, encoder: Features, weights: Floats, gamma: float) -> None:
        self.environment, self.encoder, self.weights, self.gamma = environment, encoder, weights, gamma

    def env_init(self, rng: Generator) -> TaskSpec:
        task: TaskSpec = self.environment.env_init(rng)
        self.checked = CheckedEnvironment(self.environment, task, accepts_tuples(self.encoder))
        self.x, self.due = self.encoder.vector(), 0.0
        return replace(task, discount=self.gamma, rewards=(None, None))

    def env_start(self) -> Any:
        observation = self.checked.env_start()
        self.due = self.reward(observation)
        return observation

    def env_step(self, action: Any) -> Step:
        _, observation, terminal, truncated = self.checked.env_step(action)
        reward, self.due = self.due, 0.0 if terminal else self.reward(observation)
        return Step(reward, observation, terminal, truncated)

    def env_cleanup(self) -> None:
        clean_up(None, self.environment)

    def reward(self, observation: Any) -> float:
        self.encoder.encode(observation, self.x)
        return self.x.dot(self.weights)


class ByPlanning:
    exact = True

    def __init__(self, source: Any, features: Features | None, gamma: float | None, planner: Any) -> None:
        if not isinstance(source, FiniteModel) and not hasattr(source, "model"):
            raise TaskError(f"{type(source).__name__} has no model() to plan with. Give solver=Learning(agent).")
        self.model, self.planner = copy.copy(model_of(source)), planner
        self.model.discount = self.gamma = expectations.discount(gamma, self.model.task)
        self.task = self.model.task
        self.encoder = fitted(features, self.task.observations)
        self.phi = self.encoder.matrix(np.arange(self.model.states), sparse=True)

    def expectations_of(self, teacher: Any) -> Floats:
        return expectations.feature_expectations(teacher, self.model, self.encoder)

    def solve(self, weights: Floats) -> tuple[Any, Floats]:
        """With no reward to go by, the policy is uniform."""
        if weights.any():
            table = expectations.teacher_table(self.planner(self.model.with_rewards(self.phi @ weights)), self.model)
        else:
            table = self.model.uniform_policy()
        return TabularAgent(table), expectations.discounted_visits(self.model, table, self.gamma) @ self.phi


class ByLearning:
    exact = False

    def __init__(self, source: Any, features: Features | None, gamma: float | None, how: Learning, seed: int) -> None:
        if isinstance(source, FiniteModel):
            raise ParameterError("A learner needs an environment. Wrap the model: FiniteEnvironment(model).")
        require_methods(source, "environment")
        self.environment, self.how, self.seeds = source, how, np.random.default_rng(check_seed(seed))
        self.task = initialise_environment(source, SeedSequence(seed), np.random.default_rng(seed))
        clean_up(None, source)
        self.gamma = expectations.discount(gamma, self.task)
        self.encoder = fitted(features, self.task.observations)
        self.limit = how.max_episode_steps or math.ceil(math.log(NEGLIGIBLE, max(self.gamma, NEGLIGIBLE)))

    def expectations_of(self, teacher: Any) -> Floats:
        source = self.task if isinstance(teacher, Transitions) else self.environment
        return expectations.feature_expectations(teacher, source, self.encoder, gamma=self.gamma)

    def solve(self, weights: Floats) -> tuple[Any, Floats]:
        agent = copy.deepcopy(self.how.agent) if weights.any() else RandomAgent()
        world = LinearReward(self.environment, self.encoder, weights, self.gamma)
        options: dict[str, Any] = {"max_episode_steps": self.limit, "progress": False}
        seed = int(self.seeds.integers(2**62))
        run(agent, world, episodes=self.how.episodes if weights.any() else 0, seed=seed, cleanup=False, **options)
        rollouts = run(agent, world, episodes=self.how.rollouts, learn=False, transitions=True, **options).transitions
        return agent, self.expectations_of(rollouts)


def inner_solver(
    source: Any, features: Features | None, gamma: float | None, solver: Any, seed: int
) -> ByPlanning | ByLearning:
    if isinstance(solver, Learning) or hasattr(solver, "agent_init"):
        return ByLearning(source, features, gamma, solver if isinstance(solver, Learning) else Learning(solver), seed)
    planner = policy_iteration if solver is None else require_function("solver", solver, "model")
    return ByPlanning(source, features, gamma, planner)
