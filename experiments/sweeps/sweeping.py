"""`sweep`: every setting on every seed, doing only what is missing."""

import logging
import os
from collections.abc import Iterable
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from gluerl.errors import ParameterError
from gluerl.experiments.parallel import progress_bar, worker_count
from gluerl.experiments.sweeps import cluster, grids, parcels
from gluerl.experiments.sweeps.arguments import checked_budget, checked_seeds, share
from gluerl.experiments.sweeps.batching import batches
from gluerl.experiments.sweeps.fingerprints import Fingerprints
from gluerl.experiments.sweeps.grids import Grid, Plugins
from gluerl.experiments.sweeps.journal import Journal
from gluerl.experiments.sweeps.ledger import Ledger
from gluerl.experiments.sweeps.measures import Measure, Measures
from gluerl.experiments.sweeps.plans import Numbers, Plan
from gluerl.experiments.sweeps.pools import Here, Pool, Processes, Threads
from gluerl.experiments.sweeps.results import Results, Rows, Store
from gluerl.measurements import Marks
from gluerl.parameters import check_keywords, flag, suggesting, whole

MOST_WORKERS = 1024


@suggesting
def sweep(
    agent: Plugins,
    environment: Plugins,
    *,
    agent_grid: Grid = None,
    environment_grid: Grid = None,
    seeds: int | Iterable[int] = 1,
    steps: int | None = None,
    episodes: int | None = None,
    max_episode_steps: int | None = None,
    window: int | None = None,
    measure: Measure = None,
    every_steps: Marks = None,
    every_episodes: Marks = None,
    out: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    scheduler: Any = None,
    shard: str | tuple[int, int] | None = None,
    compile: bool = True,
    progress: bool = True,
) -> Results:
    """Run every setting on every seed. Each run equals `run(agent(**...), environment(**...), seed=seed, ...)`.

    A run that diverges or raises is recorded as such, and the rest go on; one warning at the end counts them.
    A `CompileError` is raised instead of being recorded.

    Args:
        agent, environment: A class or any factory; or several, in a list or in a dict by label. `(factory, grid)`
            gives one of them a grid of its own.
        agent_grid, environment_grid: `{"alpha": [0.1, 0.2], ...}` for every combination, or a list of settings,
            `[{"alpha": 0.1, ...}, ...]`. A parameter's values may also be one value, or a dict by label.
        seeds: How many, counting from 0; or the seeds themselves.
        steps, episodes, max_episode_steps, window, compile: As in `run`.
        measure: A function of (agent) or (agent, environment) that gives a number or an array; or several, by name.
        every_steps, every_episodes: When to measure, as in `run`. Without them, it is once, at the end.
        out: The folder of the results. Runs that it holds are not repeated. Without it, they stay in memory.
        workers: How many runs take place at once: one for each core, unless given.
        scheduler: A Dask client or a scheduler's address, to run there in place of here.
        shard: "I/N" does the I-th of N equal shares, for job arrays that write to one folder.
        progress: Show a bar, on a terminal or in a notebook.
    """
    options = Options(out, workers, scheduler, shard, progress)
    measures = Measures(measure)
    budget = checked_budget(
        bool(measures.functions),
        steps=steps,
        episodes=episodes,
        max_episode_steps=max_episode_steps,
        window=window,
        every_steps=every_steps,
        every_episodes=every_episodes,
    )
    agents, environments = grids.entries("agent", agent), grids.entries("environment", environment)
    fingerprints = Fingerprints(entry.factory for entry in (*agents.values(), *environments.values()))
    agent_variants = grids.variants("agent", agents, agent_grid, fingerprints)
    environment_variants = grids.variants("environment", environments, environment_grid, fingerprints)
    settings = grids.settings(agent_variants, environment_variants)
    plan = Plan(settings, checked_seeds(seeds, len(settings)), budget, measures, flag("compile", compile))
    return Study(plan, fingerprints, options).carry_out()


@dataclass(frozen=True)
class Options:
    """How a sweep runs, which has no bearing on its results."""

    out: str | os.PathLike[str] | None
    workers: int | None
    scheduler: Any
    shard: str | tuple[int, int] | None
    progress: bool

    def __post_init__(self) -> None:
        if not isinstance(self.out, str | os.PathLike | None) or self.out == "":
            raise ParameterError(f"out must be the path of a folder; got {self.out!r}.")
        if self.workers is not None:
            whole("workers", self.workers, 1, MOST_WORKERS)
            if self.scheduler is not None:
                raise ParameterError("A Dask cluster has workers of its own. Give either workers or scheduler.")
        if share(self.shard).step and self.out is None:
            raise ParameterError("Shards meet in a folder, so shard needs out too.")
        flag("progress", self.progress)


class Study:
    """A plan, and how to carry it out."""

    def __init__(self, plan: Plan, fingerprints: Fingerprints, options: Options) -> None:
        self.plan, self.fingerprints, self.options = plan, fingerprints, options
        self.variants = {id(each): each for setting in plan.settings for each in setting[1:]}.values()

    def carry_out(self) -> Results:
        plan, options = self.plan, self.options
        sources = {f"the {each.role} {each.label}": each.factory for each in self.variants}
        sources |= {f"the measurement {name}": function for name, function in plan.measures.functions.items()}
        code = {name: self.fingerprints.of(source) for name, source in sources.items()}
        values = {name: each for variant in self.variants for name, each in variant.code().items()}
        watched = [(sources[name], code[name]) for name in code]
        watched += [(each.value, str(each.fingerprint)) for each in values.values()]
        wanted = np.arange(len(plan.settings) * len(plan.seeds))[share(options.shard)]
        folder = None if options.out is None else Path(options.out).expanduser().absolute()
        with ExitStack() as finish:
            finish.callback(self.fingerprints.overlook_changes, watched)
            for variant in self.variants:
                grids.try_building(variant)
            ledger = Ledger(plan, code, folder)
            journal = finish.enter_context(Journal(plan, ledger.header, folder))
            if len(missing := ledger.missing(wanted)):
                pool = finish.enter_context(closing(self._pool(len(missing), finish)))
                advance = finish.enter_context(progress_bar(len(wanted), len(wanted) - len(missing), options.progress))
                for batch in batches(plan, missing, pool):
                    journal.add(batch)
                    advance(len(batch.numbers))
        store = Store(ledger.header, ledger.parts + journal.parts, rerun=self.rerun)
        results = Results(store, partial(_asked_for, store, ledger, wanted))
        # One column settles the usual case, without building and sorting the whole table.
        if any(part.read(["status"])["status"].unique().to_pylist() != ["ok"] for part in store.parts):
            _warn_of_troubles(results)
        return results

    def rerun(self, settings: set[str], seeds: int | Iterable[int], **changes: Any) -> Results:
        check_keywords("rerun", Options, changes)
        chosen = [setting for setting in self.plan.settings if setting.id in settings]
        plan = replace(self.plan, settings=chosen, seeds=checked_seeds(seeds, len(chosen), self.plan.seeds.max() + 1))
        fresh: dict[str, Any] = {"out": None, "shard": None}
        if changes.keys() & {"workers", "scheduler"}:
            fresh |= {"workers": None, "scheduler": None}
        return Study(plan, self.fingerprints.anew(), replace(self.options, **fresh | changes)).carry_out()

    def _pool(self, runs: int, finish: ExitStack) -> Pool:
        plan, options = self.plan, self.options
        pack = partial(parcels.pack, plan, self.fingerprints.modules)
        if options.scheduler is not None:
            client = cluster.connect(options.scheduler, finish)
            plan.warm_up()
            return cluster.Cluster(client, pack())
        workers, all_compiled = worker_count(options.workers), plan.warm_up()
        if workers == 1:
            return Here(plan)
        workers = min(workers, runs)
        return Threads(plan, workers, pack) if all_compiled else Processes(pack(), workers)


def _asked_for(store: Store, ledger: Ledger, wanted: Numbers) -> Rows:
    """The folder may hold other settings and seeds as well."""
    rows = store.rows()
    asked = np.flatnonzero(np.isin(ledger.numbers(rows.table), wanted))
    return rows if len(asked) == len(rows.table) else rows.take(asked)


def _warn_of_troubles(results: Results) -> None:
    """Say how many runs diverged and failed, with the first cause of each."""
    lines = []
    for status, count in results.counts.items():
        if count and status != "ok":
            [first] = results.where(status=status).runs.slice(0, 1).to_pylist()
            values = [f"{name}={first[name]}" for name in (*results.parameters, "seed") if first[name] is not None]
            example = f"{first['agent']} on {first['environment']} with {', '.join(values)}: {first['error']}"
            lines.append(f"{count:,} of {len(results):,} runs {status}, such as {example}")
    if lines:
        logging.getLogger("gluerl").warning("%s", "\n".join(lines))
