"""Choosing among action values. An action that is not allowed has the value −∞."""

import math

from numpy.random import Generator

from gluerl.spaces import Floats

ANY_ALLOWED = -1e308


def largest(q: Floats, actions: int) -> float:
    best = q[0]
    for action in range(1, actions):
        best = max(best, q[action])
    return float(best)


def epsilon_greedy(
    q: Floats, actions: int, good_enough: float, epsilon: float, rng: Generator, restricted: bool = False
) -> int:
    """With probability ε any action; otherwise one of those whose value is `good_enough`, all equally likely."""
    choice, best, ties = 0, q[0], 0
    for action in range(actions):  # Without branches, which the processor could not predict.
        choice, best = action if q[action] > best else choice, max(best, q[action])
        ties += int(q[action] >= good_enough)
    if epsilon > 0.0 and rng.random() < epsilon:
        return any_of(q, actions, ANY_ALLOWED, rng) if restricted else int(rng.random() * actions)
    return choice if ties == 1 else any_of(q, actions, good_enough, rng)


def any_of(q: Floats, actions: int, good_enough: float, rng: Generator) -> int:
    choice = ties = 0
    for action in range(actions):
        if q[action] >= good_enough:
            ties += 1
            if ties == 1 or rng.random() * ties < 1.0:
                choice = action
    return choice


def share_equally(q: Floats, actions: int, good_enough: float, p: Floats) -> None:
    """Write into p the distribution that is uniform over the actions whose value is `good_enough`."""
    ties = 0
    for action in range(actions):
        ties += int(q[action] >= good_enough)
    for action in range(actions):
        p[action] = 1.0 / ties if q[action] >= good_enough else 0.0


def blend_in_uniform(q: Floats, actions: int, epsilon: float, p: Floats) -> None:
    """p ← (1 − ε)p + ε · the uniform distribution over the allowed actions."""
    allowed = 0
    for action in range(actions):
        allowed += int(q[action] > -math.inf)
    for action in range(actions):
        if q[action] > -math.inf:
            p[action] = (1.0 - epsilon) * p[action] + epsilon / allowed
