"""Initialises plug-ins with their generators, and remembers enough to resume them."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator, SeedSequence

from gluerl.errors import ProtocolError, TaskError
from gluerl.parameters import whole
from gluerl.task import TaskSpec, declared_spaces

REQUIRED = {
    "agent": ("agent_init", "agent_start", "agent_step", "agent_end"),
    "environment": ("env_init", "env_start", "env_step"),
}
NOTE = "_initialisation"  # Kept on the plug-in itself, so that a copy of it can resume too.


@dataclass
class Initialisation:
    task: TaskSpec
    seeds: SeedSequence
    rng: Generator


def require_methods(plugin: object, role: str) -> None:
    if isinstance(plugin, type):
        raise ProtocolError(f"The {role} must be an instance, not a class: write {plugin.__name__}().")
    if missing := [name for name in REQUIRED[role] if not callable(getattr(plugin, name, None))]:
        swapped = any(hasattr(plugin, names[0]) for other, names in REQUIRED.items() if other != role)
        advice = " The agent comes first, then the environment." * swapped
        raise ProtocolError(f"{type(plugin).__name__} is not an {role}: it lacks {', '.join(missing)}.{advice}")


def check_seed(seed: object) -> int:
    return whole("seed", seed, 0, 2**128)


def generators(seeds: SeedSequence) -> tuple[Generator, Generator]:
    """The next pair of independent generators: the agent's and the environment's."""
    agent, environment = seeds.spawn(2)
    return np.random.default_rng(agent), np.random.default_rng(environment)


def initialisation(plugin: object) -> Initialisation | None:
    """How the plug-in was last initialised, if it was."""
    try:
        return object.__getattribute__(plugin, NOTE)  # type: ignore[no-any-return]
    except AttributeError:
        return None


def _note(plugin: object, note: Initialisation | None) -> None:
    """Not through `__dict__`: merely asking for that makes CPython slower at all of an object's attributes."""
    with suppress(AttributeError):  # It has only slots.
        object.__setattr__(plugin, NOTE, note)


def initialise_environment(environment: Any, seeds: SeedSequence, rng: Generator) -> TaskSpec:
    _note(environment, None)
    task: TaskSpec = environment.env_init(rng)
    if not isinstance(task, TaskSpec):
        raise ProtocolError(
            f"{type(environment).__name__}.env_init must return TaskSpec(observations=..., actions=...); got {task!r}."
        )
    _note(environment, Initialisation(task, seeds, rng))
    return task


def initialise_agent(agent: Any, task: TaskSpec, seeds: SeedSequence, rng: Generator) -> None:
    _note(agent, None)
    agent.agent_init(task, rng)
    _note(agent, Initialisation(task, seeds, rng))


def initialise(agent: Any, environment: Any, seeds: SeedSequence) -> TaskSpec:
    """Start both sides afresh, as RL_init does."""
    agent_rng, environment_rng = generators(seeds)
    task = initialise_environment(environment, seeds, environment_rng)
    initialise_agent(agent, task, seeds, agent_rng)
    return task


def carry_on(agent: Any, environment: Any, seed: int | None) -> TaskSpec:
    """Keep what the agent has learned. The generators continue, unless the seed is a new one."""
    learned, world = initialisation(agent), initialisation(environment)
    if learned is None:
        raise ProtocolError(f"There is nothing to resume: this {type(agent).__name__} has not run yet.")
    reseed = seed is not None and seed != learned.seeds.entropy
    if reseed or world is None:
        seeds = SeedSequence(seed) if reseed else learned.seeds
        agent_rng, environment_rng = generators(seeds)
        if world is None:
            task = initialise_environment(environment, seeds, environment_rng)
        else:
            task, world.rng.bit_generator.state = world.task, environment_rng.bit_generator.state
        if reseed:
            learned.seeds, learned.rng.bit_generator.state = seeds, agent_rng.bit_generator.state
    else:
        task = world.task
    if declared_spaces(task) != declared_spaces(learned.task):
        raise TaskError(
            f"This {type(agent).__name__} learned with observations {learned.task.observations} and actions "
            f"{learned.task.actions}, but {type(environment).__name__} has {task.observations} and {task.actions}. "
            "Start afresh, with resume=False."
        )
    return task


def clean_up(agent: Any, environment: Any) -> None:
    try:
        if hasattr(environment, "env_cleanup"):
            environment.env_cleanup()
    finally:
        if hasattr(agent, "agent_cleanup"):
            agent.agent_cleanup()
