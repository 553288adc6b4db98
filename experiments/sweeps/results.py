"""The results of a sweep: a table with one row a run, and each run's curves, read when asked for."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gluerl.errors import ParameterError
from gluerl.experiments.sweeps import storage
from gluerl.experiments.sweeps.labels import label
from gluerl.experiments.sweeps.matching import matches
from gluerl.experiments.sweeps.schema import CURVES, IDENTITY, STATUSES, Header, ResultsError, merged, shape_column
from gluerl.experiments.sweeps.storage import Part
from gluerl.parameters import choice
from gluerl.storage.files import PathLike, as_path

if TYPE_CHECKING:
    import pyarrow as pa

Rerun: TypeAlias = Callable[..., "Results"]


class Rows(NamedTuple):
    """Runs, and for each the part and the row of it that hold its curves."""

    table: "pa.Table"
    part: NDArray[np.int64]
    row: NDArray[np.int64]

    def take(self, rows: NDArray[np.int64]) -> "Rows":
        return Rows(self.table.take(rows), self.part[rows], self.row[rows])


class Store:
    """What all selections from one sweep share."""

    def __init__(
        self, header: Header, parts: Sequence[Part], damaged: Sequence[Path] = (), rerun: Rerun | None = None
    ) -> None:
        self.header, self.parts, self.damaged, self.rerun = header, parts, tuple(damaged), rerun
        self.lists = lru_cache(maxsize=8)(self._lists)
        self.rows = cache(self._rows)

    def _lists(self, part: int, column: str) -> tuple[NDArray[Any], NDArray[Any]]:
        lists = self.parts[part].read([column])[column].combine_chunks()
        return lists.offsets.to_numpy(), lists.values.to_numpy(zero_copy_only=False)

    def item(self, part: int, row: int, column: str) -> NDArray[Any]:
        offsets, values = self.lists(part, column)
        return values[offsets[row] : offsets[row + 1]].copy()  # A view would keep the whole file in memory.

    def _rows(self) -> Rows:
        import pyarrow as pa
        import pyarrow.compute as pc

        schema = self.header.scalars()
        tables = [_conform(part.read(schema.names), schema) for part in self.parts]
        table, sizes = pa.concat_tables([schema.empty_table(), *tables]), [len(each) for each in tables]
        part = np.repeat(np.arange(len(sizes)), sizes)
        row = np.arange(len(table)) - np.cumsum([0, *sizes])[part]
        keys = ["agent", "environment", *self.header.parameters, "setting", "seed"]
        order = pc.sort_indices(table, [(key, "ascending") for key in keys]).to_numpy()
        # Two sweeps at once may both have done a run. It counts once.
        settings, seeds = _numbered(table["setting"])[order], table["seed"].to_numpy()[order]
        repeats = np.flatnonzero((np.diff(settings) == 0) & (np.diff(seeds) == 0)) + 1
        return Rows(table, part, row).take(np.delete(order, repeats))


class Results:
    """The runs of a sweep, sorted by agent, environment, parameters and seed.

    `runs` is an Arrow table with one row a run:

        setting             A short text that is the same for runs that differ only in their seed.
        agent, environment  Their labels.
        (each parameter)    Numbers or booleans if all its values are, else labels. Null where it was not given.
        seed
        status              "ok", "diverged" or "failed".
        error, error_step   What stopped the run, and after how many steps, where that is known. Otherwise null.
        steps, episodes     How many there were, cut-off episodes included. Null where an error left them unknown.
        total_reward        NaN unless the status is "ok".
        episodic, speed     The kind of task, and `Result.speed`. Null where an error left them unknown.

    Attributes:
        parameters: The names of the parameters' columns.
        measurements: The names of the custom measurements.
        budget: The `steps`, `episodes`, `max_episode_steps`, `window`, `every_steps` and `every_episodes` of each run.
        code: The fingerprints of the plug-ins.
        version: The version of GlueRL that made the runs.
        damaged: The files whose runs are left out.
    """

    def __init__(self, store: Store, rows: Callable[[], Rows] | None = None) -> None:
        self._store, self._find_rows = store, rows or store.rows
        header = store.header
        self.parameters, self.measurements = tuple(header.parameters), tuple(header.measurements)
        self.budget, self.code, self.version, self.damaged = header.budget, header.code, header.version, store.damaged

    @cached_property
    def _rows(self) -> Rows:
        return self._find_rows()

    @property
    def runs(self) -> "pa.Table":
        return self._rows.table

    @cached_property
    def setting_numbers(self) -> NDArray[np.int64]:
        """For each run, its row of `settings`."""
        return _numbered(self.runs["setting"])

    @property
    def settings(self) -> "pa.Table":
        """One row a setting, in the order of `by_setting`: `setting`, `agent`, `environment` and the parameters."""
        first = np.unique(self.setting_numbers, return_index=True)[1]
        return self.runs.select([*IDENTITY, *self.parameters]).take(first)

    @property
    def counts(self) -> dict[str, int]:
        """How many runs have each status."""
        found = {each["values"]: each["counts"] for each in self.runs["status"].value_counts().to_pylist()}
        return {status: found.get(status, 0) for status in STATUSES}

    def __len__(self) -> int:
        return len(self.runs)

    def __repr__(self) -> str:
        counts = ", ".join(f"{count:,} {status}" for status, count in self.counts.items())
        return f"<Results of {len(self):,} runs of {len(self.settings):,} settings: {counts}>"

    def curves(self, name: str) -> Iterator[NDArray[Any]]:
        """One array for each row of `runs`, read as the iterator advances. A run that stopped has what it reached.

        Args:
            name: episode_lengths, episode_returns, episode_truncated, window_lengths, window_rewards,
                measurement_steps or measurement_episodes, as in `Result`; or the name of a measurement, whose array
                has a row for each time that it was taken.
        """
        choice("The curve", name, [*CURVES, *self.measurements])
        item = self._store.item
        places = zip(self._rows.part.tolist(), self._rows.row.tolist(), strict=True)
        if name in CURVES:
            return (item(*place, name) for place in places)
        return (item(*place, name).reshape(item(*place, shape_column(name))) for place in places)

    def take(self, rows: ArrayLike) -> "Results":
        """The runs at these row numbers, or where this mask is true."""
        try:
            taken = self._rows.take(np.arange(len(self))[np.atleast_1d(rows) if np.size(rows) else []])
        except IndexError as error:
            raise ParameterError(f"Give row numbers or a mask for these {len(self):,} runs: {error}.") from None
        return Results(self._store, lambda: taken)

    def where(self, **values: Any) -> "Results":
        """The runs with these values in these columns: `where(agent="Sarsa", alpha=0.1)`. None matches null.

        Numbers match up to rounding. A value that no run has is refused, unless it is a status.
        """
        wanted = np.ones(len(self), bool)
        for name, value in values.items():
            column = self.runs[choice("The column", name, self.runs.column_names)]
            found = column.combine_chunks().dictionary_encode(null_encoding="encode")
            wanted &= np.array(matches(name, value, found.dictionary.to_pylist()), bool)[found.indices.to_numpy()]
        return self.take(wanted)

    def by_setting(self) -> Iterator["Results"]:
        """The runs of each setting in turn."""
        numbers = self.setting_numbers
        groups = np.split(np.argsort(numbers, kind="stable"), np.cumsum(np.bincount(numbers)))
        return map(self.take, groups[:-1])

    def rerun(self, seeds: int | Iterable[int], **options: Any) -> "Results":
        """Run the settings of these runs again, in memory unless `out` is given.

        Args:
            seeds: How many fresh seeds, which follow the highest of the whole sweep; or the seeds themselves.
            options: `out`, `workers`, `scheduler`, `shard` and `progress`. Runs take place where the sweep's did.
        """
        if self._store.rerun is None:
            raise ResultsError(
                "Result files hold no code, so loaded results cannot be run again. Call sweep(...) with the same "
                "`out`, which repeats nothing, and use what it returns."
            )
        if not len(self):
            raise ParameterError("There are no runs here, so there are no settings to run again.")
        return self._store.rerun(set(self.runs["setting"].unique().to_pylist()), seeds, **options)


def load(folder: PathLike) -> Results:
    """All the runs that a folder holds so far. A damaged file is left out, with a warning that names it."""
    path = as_path(folder)
    if os.path.isfile(path):
        raise ResultsError(
            f"{folder} is a file, and gluerl.experiments.load reads the folder that a sweep was given as its `out`. "
            "For a saved agent, use gluerl.load."
        )
    contents = storage.scan(path)
    if not contents.parts:
        raise ResultsError(f"{folder} holds no results. Name the folder that a sweep was given as its `out`.")
    return Results(Store(merged(contents.headers), contents.parts, contents.damaged))


def _numbered(column: "pa.ChunkedArray") -> NDArray[np.int64]:
    """0 for the first value, 1 for the next that differs, and so on."""
    return np.asarray(column.combine_chunks().dictionary_encode().indices, np.int64)


def _conform(table: "pa.Table", schema: "pa.Schema") -> "pa.Table":
    """A file from before the grid grew may lack a parameter, or have numbers where there are now labels."""
    import pyarrow as pa

    def column(name: str, kind: "pa.DataType") -> Any:
        if name not in table.column_names:
            return pa.nulls(len(table), kind)
        if kind == pa.string() != table[name].type:
            return pa.array([None if value is None else label(value) for value in table[name].to_pylist()], kind)
        return table[name].cast(kind, safe=False)

    return pa.table([column(field.name, field.type) for field in schema], schema=schema)
