"""Choosing among action values."""

from numpy.random import Generator

from gluerl.spaces import Floats


def largest(q: Floats, actions: int) -> float:
    best = q[0]
    for action in range(1, actions):
        best = max(best, q[action])
    return float(best)


def epsilon_greedy(q: Floats, actions: int, good_enough: float, epsilon: float, rng: Generator) -> int:
    """With probability ε any action; otherwise one of those whose value is `good_enough`, all equally likely."""
    if epsilon > 0.0 and rng.random() < epsilon:
        return int(rng.random() * actions)
    choice = ties = 0
    for action in range(actions):
        if q[action] >= good_enough:
            ties += 1
            if ties == 1 or rng.random() * ties < 1.0:
                choice = action
    return choice
