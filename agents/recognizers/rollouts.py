"""The true reward model of an option, estimated by following it: what `RecognizerModel` should be measured against."""

import copy
import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator, SeedSequence

from gluerl import Agent, Environment, ParameterError, Step, TaskError, TaskSpec, compiled, run
from gluerl.agents.policies.fixed import policy_parameter, set_up_policy
from gluerl.agents.recognizers import option
from gluerl.agents.recognizers.option import OfState, Recognizer
from gluerl.checked import CheckedEnvironment, accepts_tuples
from gluerl.initialisation import check_seed, require_methods
from gluerl.parameters import real, require_function, suggesting, whole
from gluerl.result import Speed
from gluerl.spaces import Floats

MOST_DRAWS = 1_000_000
MOST_STEPS = 1_000_000
SMALLEST_WEIGHT = 0.02


@dataclass(frozen=True)
class RolloutValues:
    """v(s) and its standard error, one entry a state. `speed` and `notes` are those of a `Result`."""

    mean: Floats
    standard_error: Floats
    speed: Speed
    notes: tuple[str, ...]


@suggesting
def rollout_values(
    environment: Any,
    recognizer: Recognizer,
    states: Iterable[Any],
    *,
    beta: OfState = 0.05,
    behaviour: Any = None,
    gamma: float = 1.0,
    rollouts: int = 1000,
    seed: int = 0,
    compile: bool = True,
) -> RolloutValues:
    """Estimate, without bias, the reward that an option collects from each state until it stops.

    Args:
        environment: One whose episodes begin at its attribute `start`. A copy of it is run.
        recognizer, beta, behaviour, gamma: The option, as given to `RecognizerModel`.
        states: The values that `start` takes in turn.
        rollouts: How many times the option is followed from each state.
    """
    require_methods(environment, "environment")
    if not hasattr(environment, "start") or callable(environment.start):
        raise TaskError(f"Rollouts need {type(environment).__name__} to begin its episodes at an attribute `start`.")
    if not isinstance(states, Iterable) or not (states := list(states)):
        raise ParameterError(f"states must be a sequence of at least one start state; got {states!r}.")
    rollouts, seeds = whole("rollouts", rollouts, 2), SeedSequence(check_seed(seed)).generate_state(len(states), "u8")
    agent = TargetPolicy(recognizer, behaviour)
    world = UntilOptionStops(copy.deepcopy(environment), beta, gamma)

    mean, deviation = np.empty((2, len(states)))
    for i, state in enumerate(states):
        world.environment.start = state
        result = run(agent, world, episodes=rollouts, seed=int(seeds[i]), compile=compile, progress=False)
        mean[i], deviation[i] = result.episode_returns.mean(), result.episode_returns.std(ddof=1)
    return RolloutValues(mean, deviation / math.sqrt(rollouts), result.speed, result.notes)


@compiled
class TargetPolicy(Agent):
    """Acts by π = b·c/μ. It draws from the behaviour until an action is recognized, so it needs neither b nor μ."""

    def __init__(self, recognizer: Recognizer, behaviour: Any) -> None:
        self.recognizer = require_function("recognizer", recognizer, "observation", "action")
        self.behaviour = policy_parameter("behaviour", behaviour)

    @property
    def accepts_tuples(self) -> bool:
        return accepts_tuples(self.actor) and accepts_tuples(self.recognizer)

    def agent_init(self, task: TaskSpec, rng: Generator) -> None:
        self.actor, self.rng = set_up_policy(self.behaviour, task), rng
        if hasattr(self.recognizer, "setup"):
            self.recognizer.setup(task)

    def agent_start(self, observation: Any) -> Any:
        for _ in range(MOST_DRAWS):
            action = self.actor.act(observation, self.rng)
            c = option.recognition(self.recognizer, observation, action)
            if c == 1.0 or (c > 0.0 and self.rng.random() < c):
                return action
        raise TaskError(
            "None of {:,} actions of the behaviour was recognized in {}, so the option has no policy there. "
            "Recognize an action there, or make beta 1 there and do not start there.",
            MOST_DRAWS,
            observation,
        )

    def agent_step(self, reward: float, observation: Any) -> Any:
        return self.agent_start(observation)

    def agent_end(self, reward: float) -> None:
        pass


@compiled
class UntilOptionStops(Environment):
    """Weights each reward by the probability that the option is still running, so that a return is a sample of v.

    That varies far less than sampling when the option stops. Only once the weight is small is the stop sampled,
    which ends the episode without the bias of a fixed horizon.
    """

    def __init__(self, environment: Any, beta: OfState, gamma: float) -> None:
        self.environment, self.beta = environment, option.of_state("beta", beta, 1)
        self.gamma = real("gamma", gamma, 0, 1)

    def env_init(self, rng: Generator) -> TaskSpec:
        task = self.environment.env_init(rng)
        self.checked = CheckedEnvironment(self.environment, task, tuples=not callable(self.beta))
        self.rng, self.weight, self.steps = rng, 1.0, 0
        return TaskSpec(task.observations, task.actions)

    def env_start(self) -> Any:
        self.weight, self.steps = 1.0, 0
        return self.checked.env_start()

    def env_step(self, action: Any) -> Step:
        reward, observation, terminal, truncated = self.checked.env_step(action)
        reward *= self.weight
        self.steps += 1
        if not terminal:
            self.weight *= self.gamma * option.continuation(self.beta, observation)
            if self.weight < SMALLEST_WEIGHT:
                terminal = self.rng.random() * SMALLEST_WEIGHT >= self.weight
                self.weight = SMALLEST_WEIGHT
        if not terminal and truncated:
            raise TaskError("The environment cut an episode off while the option was running. Remove its time limit.")
        if not terminal and self.steps == MOST_STEPS:
            raise TaskError("The option was still running after {:,} steps. Raise beta.", MOST_STEPS)
        return Step(reward, observation, terminal, False)

    def env_cleanup(self) -> None:
        if hasattr(self.environment, "env_cleanup"):
            self.environment.env_cleanup()
