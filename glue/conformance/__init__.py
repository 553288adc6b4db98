"""One call that tells whether a plug-in keeps the rules. Both checks work on copies, and raise `ConformanceError`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from gluerl.compilation.marker import is_compiled
from gluerl.conformance.probes import Abrupt, BoxExplorer, DiscreteExplorer, FlagWatcher, probe_tasks
from gluerl.conformance.trials import (
    ROUNDING,
    ConformanceError,
    Report,
    check_compiled,
    check_seeding,
    copies,
    restoring_global_state,
    trial,
)
from gluerl.errors import TaskError
from gluerl.initialisation import clean_up
from gluerl.spaces import Box
from gluerl.task import TaskSpec
from gluerl.transitions import Transitions

__all__ = ["ConformanceError", "Report", "check_agent", "check_environment"]

EXPLORING_STEPS, EXPLORING_LIMIT = 4000, 1000


@restoring_global_state()
def check_environment(environment: Any, *, compile: bool = True) -> Report:
    """Check an environment's task spec, bounds, endings and seeding under random actions, and compiled against plain.

    Args:
        environment: An instance, a class, or a function that builds one.
        compile: False skips the comparison of a `@compiled` class with its plain self, which takes seconds.
    """
    make, report = copies(environment, "environment")
    task = _check_spec(report, make)
    explorer = BoxExplorer if isinstance(task.actions, Box) else DiscreteExplorer

    with report.blaming("bounds", "Under random actions"):
        steps = trial(explorer(), make(), EXPLORING_STEPS, EXPLORING_LIMIT).transitions
    _check_bounds(report, task, steps)
    with report.blaming("ending"):
        trial(explorer(), FlagWatcher(make()), EXPLORING_STEPS, EXPLORING_LIMIT)
    _check_endings(report, task, steps)

    def make_pair() -> tuple[Any, Any]:
        return explorer(), make()

    check_seeding(report, make_pair, "env_init")
    if compile and is_compiled(make()):
        check_compiled(report, make_pair)
    return report


@restoring_global_state()
def check_agent(agent: Any, environment: Any = None, *, compile: bool = True) -> Report:
    """Check an agent's actions, its handling of endings and cut-offs, its seeding, and compiled against plain.

    Args:
        agent: An instance, a class, or a function that builds one.
        environment: The task to check it on, likewise. Otherwise it meets four small tasks, with Discrete and Box
            observations and actions, and may refuse all but one by raising `TaskError` in `agent_init`.
        compile: False skips the comparison of a `@compiled` class with its plain self, which takes seconds.
    """
    make, report = copies(agent, "agent")
    if environment is None:
        offered = {f"a task with {kind}": probe for kind, probe in probe_tasks().items()}
    else:
        offered = {check_environment(environment, compile=False).name: environment}  # Its faults are not the agent's.
    worlds = {name: copies(world, "environment")[0] for name, world in offered.items()}
    tasks = _accepted_tasks(report, make, worlds)

    def pairs(name: str) -> Callable[[], tuple[Any, Any]]:
        return lambda: (make(), worlds[name]())

    for name, task in tasks.items():
        with report.blaming("actions", f"On {name}"):
            trial(make(), worlds[name]())
        report.passed["actions"] = "every action is legal"
        _check_early_endings(report, pairs(name), name, task)
        check_seeding(report, pairs(name), "agent_init")
    if compile and is_compiled(make()):
        name = next(iter(tasks))
        check_compiled(report, pairs(name), f" on {name}")
    return report


def _task_of(environment: Any) -> Any:
    task = environment.env_init(np.random.default_rng(0))
    clean_up(None, environment)
    return task


def _check_spec(report: Report, make: Callable[[], Any]) -> TaskSpec:
    with report.blaming("spec", "In env_init"):
        task = _task_of(make())
    if not isinstance(task, TaskSpec):
        raise report.failure("spec", f"env_init must return TaskSpec(observations=..., actions=...); got {task!r}.")
    kind = "episodic" if task.episodic else "continuing"
    report.passed["spec"] = f"{kind}, observations {task.observations}, actions {task.actions}"
    return task


def _check_bounds(report: Report, task: TaskSpec, steps: Transitions) -> None:
    """A run holds Discrete observations to their space, but lets those of a Box stray."""
    if isinstance(box := task.observations, Box):
        seen = np.concatenate([steps.observation, steps.next_observation[~steps.terminal]])  # None acts on an ending.
        outside = ~np.isclose(seen, seen.clip(box.low, box.high), ROUNDING, 1e-12)
        for row, axis in np.argwhere(outside)[:1]:
            raise report.failure(
                "bounds",
                f"The observation {seen[row].tolist()} lies outside {box} on axis {axis}. "
                "Clip it, or widen the Box in the task spec.",
            )
    report.passed["bounds"] = f"{len(steps):,} random steps gave observations within the spec and finite rewards"


def _check_endings(report: Report, task: TaskSpec, steps: Transitions) -> None:
    endings = int(steps.terminal.sum())
    if endings and not task.episodic:
        raise report.failure(
            "ending",
            f"Its task spec says episodic=False, but step {steps.terminal.argmax() + 1} is terminal. "
            "Declare episodic=True, or return truncated=True for a mere cut-off.",
        )
    report.passed["ending"] = f"the flags are booleans, and {endings:,} of {len(steps):,} steps were terminal"
    if task.episodic and not endings:
        report.remarks.append(
            f"Random actions ended no episode within {EXPLORING_LIMIT:,} steps. That is to be expected of a hard task; "
            "one that never ends should declare episodic=False."
        )
    stops = np.flatnonzero(steps.terminal | steps.truncated)[:-1]
    restarts = steps.observation[stops + 1]
    carries_on = np.array_equal(restarts, steps.next_observation[stops]) and (restarts != steps.observation[0]).any()
    if task.episodic and carries_on:
        report.remarks.append("Every episode starts where the one before stopped. Does env_start reset the state?")


def _accepted_tasks(
    report: Report, make: Callable[[], Any], worlds: dict[str, Callable[[], Any]]
) -> dict[str, TaskSpec]:
    accepted, refusals = {}, {}
    repair = "Raise TaskError for a task that does not suit the agent, or check it with an environment that does."
    for name, make_world in worlds.items():
        task = _task_of(make_world())
        with report.blaming("tasks", f"In agent_init for {name}", repair):
            agent = make()
            try:
                agent.agent_init(task, np.random.default_rng(0))
            except TaskError as error:
                refusals[name] = error
            else:
                accepted[name] = task
                clean_up(agent, None)
    if not accepted:
        name, refusal = next(iter(refusals.items()))
        scope = f"every probe task, such as {name}" if len(worlds) > 1 else name
        raise report.failure("tasks", f"It refuses {scope}: {refusal} Check it with an environment that suits it.")
    report.passed["tasks"] = "accepts " + "; ".join(accepted)
    report.remarks += [f"It refuses {name}." for name in refusals]
    return accepted


def _check_early_endings(report: Report, make_pair: Callable[[], tuple[Any, Any]], name: str, task: TaskSpec) -> None:
    for limit in (1, 3):
        repair = "An episode may stop without agent_end, so begin each one afresh in agent_start."
        with report.blaming("ending", f"On {name}, with episodes cut off at step {limit}", repair):
            trial(*make_pair(), steps=60, limit=limit)
    if task.episodic:
        repair = "agent_end may come straight after agent_start."
        with report.blaming("ending", f"On {name}, in episodes of one step", repair):
            agent, environment = make_pair()
            trial(agent, Abrupt(environment), steps=20)
    report.passed["ending"] = "it survives cut-offs" + " and episodes of one step" * task.episodic
