"""The softmax (Boltzmann) distribution over action values. An action that is not allowed has the value −∞."""

import math

from numpy.random import Generator

from gluerl.agents.policies.epsilon_greedy import largest
from gluerl.spaces import Floats


def softmax(q: Floats, actions: int, temperature: float, p: Floats) -> None:
    """Write p(a) ∝ exp(q(a) / τ)."""
    best, total = largest(q, actions), 0.0  # With the best taken off, no exponential overflows.
    for action in range(actions):
        p[action] = math.exp((float(q[action]) - best) / temperature)
        total += p[action]
    for action in range(actions):
        p[action] /= total


def draw(p: Floats, actions: int, rng: Generator) -> int:
    """An action with the probabilities p. Rounding never selects one whose probability is 0."""
    point, total, choice = rng.random(), 0.0, 0
    for action in range(actions):
        if total <= point and p[action] > 0.0:
            choice = action
        total += p[action]
    return choice
