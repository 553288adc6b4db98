"""Policy gradient by finite differences (after Hendrich's lecture slides):   θ ← θ + αg."""

import copy
import logging
import math
from contextlib import ExitStack, closing
from typing import Any

import numpy as np
from numpy.random import SeedSequence
from numpy.typing import ArrayLike

from gluerl import DivergedError, ParameterError, compiled
from gluerl.agents.linear_agent import ALPHA_LIMIT
from gluerl.agents.policy_search.finite_differences import checked_delta, checked_theta, finite_difference_gradient
from gluerl.agents.policy_search.rollouts import Rollouts, Scorer
from gluerl.agents.random_agent import RandomAgent
from gluerl.agents.schedules import Clock, Scheduled, scheduled
from gluerl.checked import accepts_tuples
from gluerl.initialisation import check_seed, clean_up, generators, initialise_environment, require_methods
from gluerl.parameters import optional, real, suggesting, whole
from gluerl.progress import Progress
from gluerl.result import Speed
from gluerl.spaces import Floats

NEGLIGIBLE = 1e-6  # The discount's weight at which a rollout may stop.


@compiled
class Search(RandomAgent):
    """The policy that a search ended with. It is an agent, so `run` takes it as it is.

    Attributes:
        history: The initial θ, and then θ after each iteration.
        returns: J at each of those, all measured on one set of episodes that the search did not learn from.
        steps: How many environment steps it took in all.
        speed, notes: Those of the rollouts, as in a `Result`.
    """

    def __init__(
        self, policy: Any, history: Floats, returns: Floats, steps: int, speed: Speed, notes: tuple[str, ...]
    ) -> None:
        super().__init__(policy)
        self.history, self.returns, self.steps, self.speed, self.notes = history, returns, steps, speed, notes

    @property
    def accepts_tuples(self) -> bool:
        return accepts_tuples(self.actor)

    @property
    def theta(self) -> Floats:
        return np.asarray(self.policy.theta)

    def __repr__(self) -> str:
        return f"<Search: return {self.returns[0]:.4g} to {self.returns[-1]:.4g} in {len(self.returns) - 1} iterations>"


@suggesting
def policy_gradient(
    policy: Any,
    environment: Any,
    *,
    iterations: int = 100,
    episodes: int = 10,
    max_episode_steps: int | None = None,
    gamma: float | None = None,
    alpha: Scheduled | None = None,
    delta: ArrayLike = 0.1,
    perturbations: int | None = None,
    central: bool = True,
    seed: int = 0,
    compile: bool = True,
    progress: bool = True,
) -> Search:
    """Climb the expected discounted return J(θ) of a copy of the policy.

    Within an iteration, every θ is tried on the same episodes: the same random numbers for policy and environment.

    Args:
        policy: Any `Policy` that reads its parameters from an array `theta`, such as `LinearPolicy()` or
            `ParameterisedPolicy(function, theta)`.
        episodes: How many each value of J is the mean of.
        max_episode_steps: Where rollouts are cut off. Left out, it is where γᵗ falls to 10⁻⁶.
        gamma: The task's discount, unless given.
        alpha: The step size, or a schedule over the iterations. Left out, θ moves along g by a length that falls
            evenly from `delta` towards 0, whatever the scale of the rewards.
        delta, perturbations, central: As in `finite_difference_gradient`.
    """
    require_methods(environment, "environment")
    if isinstance(policy, type) or not hasattr(policy, "act"):
        raise ParameterError(
            f"policy must be one such as LinearPolicy() or ParameterisedPolicy(function, theta); got {policy!r}."
        )
    iterations, episodes = whole("iterations", iterations), whole("episodes", episodes, 1, 10**6)
    alpha, policy, clock = optional("alpha", alpha, scheduled, ALPHA_LIMIT), copy.deepcopy(policy), Clock()
    seeds = SeedSequence(check_seed(seed))
    rngs, directions = generators(seeds), generators(seeds)[0]
    task = initialise_environment(environment, seeds, rngs[1])
    with ExitStack() as finish:
        finish.callback(clean_up, None, environment)
        agent = Scorer(policy, real("gamma", task.discount if gamma is None else gamma, 0, 1))
        agent.agent_init(task, rngs[0])
        history = [checked_theta(getattr(policy, "theta", None))]
        if getattr(policy.theta, "dtype", None) != np.float64:  # Otherwise kept, as the policy may hold views of it.
            policy.theta = history[0].copy()
        scales = checked_delta(delta, history[0])
        rollouts = Rollouts(agent, environment, task, rngs, compile)
        j = finish.enter_context(rollouts.objective(_horizon(max_episode_steps, agent.gamma)))
        bar = finish.enter_context(closing(Progress("Policy gradient", None, None, progress)))

        for clock.steps in range(iterations):
            rollouts.redraw(episodes, seeds)
            g = finite_difference_gradient(
                j, history[-1], delta=scales, perturbations=perturbations, central=central, seed=directions
            )
            if alpha is None:
                step = (1 - clock.steps / iterations) * scales * _unit(scales * g)
            else:
                step = clock.read(alpha, ALPHA_LIMIT) * g
            if not np.abs(step).max() < ALPHA_LIMIT:
                raise DivergedError("The policy's parameters have diverged. Lower alpha, or leave it out.")
            history.append(history[-1] + step)
            bar.episodes = rollouts.episodes * iterations // (clock.steps + 1)
            bar.show(rollouts.steps, rollouts.episodes)

        rollouts.redraw(episodes, seeds)
        returns = np.array([j(theta) for theta in history])  # This leaves the last θ in the policy.
    if alpha != 0 and np.array_equal(history[0], history[-1]):
        logging.getLogger("gluerl").warning(
            "No perturbation changed the return, so θ has not moved. Raise delta or max_episode_steps."
        )
    return Search(policy, np.array(history), returns, rollouts.steps, rollouts.engine.speed, rollouts.engine.notes)


def _unit(vector: Floats) -> Floats:
    return vector / (np.linalg.norm(vector) or 1.0)


def _horizon(max_episode_steps: int | None, gamma: float) -> int:
    if max_episode_steps is not None:
        return whole("max_episode_steps", max_episode_steps)
    if gamma == 1:
        raise ParameterError("With no discount, a poor policy's episode may never end. Give max_episode_steps=....")
    return math.ceil(math.log(NEGLIGIBLE, gamma)) if gamma else 1
