"""Taking in recorded transitions, and drawing second successors for them."""

import copy
from itertools import groupby
from typing import Any

import numpy as np
from numpy.random import SeedSequence

from gluerl import ParameterError, TaskError, TaskSpec, Transitions
from gluerl.checked import CheckedEnvironment
from gluerl.compilation import call
from gluerl.initialisation import check_seed, clean_up, generators, initialise_environment, require_methods
from gluerl.parameters import real
from gluerl.transitions import checked_transitions

PRODUCTS_A_CALL = 2**24  # Little enough that Ctrl-C is heard.


def checked_samples(
    transitions: Transitions, task: TaskSpec | None, gamma: float | None
) -> tuple[Transitions, TaskSpec, float]:
    samples, described = checked_transitions(transitions, task)
    if task is None and gamma is None:
        raise ParameterError("Transitions do not say what the discount is. Give gamma=..., or task=result.task.")
    return samples, described, real("gamma", described.discount if gamma is None else gamma, 0, 1)


def add_all(adder: Any, rows: int, active: int, compile: bool) -> None:
    """Call `adder.add_rows(start, stop)` until all rows are in, where each has up to `active` features."""
    batch = 1 + PRODUCTS_A_CALL // (active * active + 256)
    for start in range(0, rows, batch):
        call(adder, "add_rows", start, min(start + batch, rows), compile=compile)


def resample(environment: Any, transitions: Transitions, *, seed: int = 0) -> Transitions:
    """Take each recorded action again from its observation, for a second and independent outcome.

    Args:
        environment: One whose episodes begin at its attribute `start`, and whose observation is its whole state.
            A copy of it is run.
    """
    require_methods(environment, "environment")
    if not hasattr(environment, "start") or callable(environment.start):
        raise TaskError(f"resample needs {type(environment).__name__} to begin its episodes at an attribute `start`.")
    # A stream of its own: with the seed of the run that recorded them, the outcomes would repeat the first ones.
    world, seeds = copy.deepcopy(environment), SeedSequence([check_seed(seed), 2])
    task = initialise_environment(world, seeds, generators(seeds)[1])
    samples, _ = checked_transitions(transitions, task)
    checked, starts = CheckedEnvironment(world, task, tuples=False), samples.observation.tolist()
    steps: list[Any] = [None] * len(samples)
    actions = list(samples.action.copy()) if samples.action.ndim == 2 else samples.action.tolist()
    for start, rows in groupby(sorted(range(len(samples)), key=starts.__getitem__), starts.__getitem__):
        world.start = start  # Once for each state, since an environment may do much to check it.
        for row in rows:
            checked.env_start()
            steps[row] = checked.env_step(actions[row])
    clean_up(None, world)
    reward, next_observation, terminal, _ = map(np.array, zip(*steps, strict=True))
    return Transitions(samples.observation, samples.action, reward, next_observation, terminal, ~terminal)
