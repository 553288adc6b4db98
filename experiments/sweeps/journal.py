"""Keeps finished runs, saving them every second whatever the rest of the sweep is doing."""

import threading
from collections import deque
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from gluerl.experiments.sweeps import storage
from gluerl.experiments.sweeps.grids import Setting
from gluerl.experiments.sweeps.plans import Batch, Plan
from gluerl.experiments.sweeps.schema import Header, Parameter
from gluerl.experiments.sweeps.storage import Part

if TYPE_CHECKING:
    import pyarrow as pa

PERIOD = 1.0


class Journal:
    """`header.code` holds the fingerprints that every file carries. Each adds those of its own parameter values."""

    def __init__(self, plan: Plan, header: Header, folder: Path | None) -> None:
        self.plan, self.header, self.folder = plan, header, folder
        self.parts: list[Part] = []
        self.unsaved: deque[Batch] = deque()
        self.error: Exception | None = None
        self.closing = threading.Event()
        self.saver = threading.Thread(target=self._keep_saving)

    def __enter__(self) -> Self:
        self.saver.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.closing.set()
        self.saver.join()
        if self.error:
            raise self.error

    def add(self, batch: Batch) -> None:
        if self.error:
            raise self.error
        self.unsaved.append(batch)

    def _keep_saving(self) -> None:
        try:
            while not self.closing.wait(PERIOD):
                self._save()
            self._save()
        except Exception as error:
            self.error = error

    def _save(self) -> None:
        import pyarrow as pa

        if not (batches := [self.unsaved.popleft() for _ in range(len(self.unsaved))]):
            return
        numbers = np.concatenate([batch.numbers for batch in batches])
        present, which = np.unique(numbers // len(self.plan.seeds), return_inverse=True)
        settings = [self.plan.settings[number] for number in present]
        schema = self.header.scalars()
        columns = {name: pa.array(cells, schema.field(name).type).take(which) for name, cells in self._cells(settings)}
        for name in batches[0].scalars:
            columns[name] = pa.array([x for batch in batches for x in batch.scalars[name]], schema.field(name).type)
        for name in batches[0].lists:
            columns[name] = pa.chunked_array([_lists(*batch.lists[name]) for batch in batches])
        table = pa.table(columns)
        if self.folder is None:
            self.parts.append(Part(table))
        else:
            header = replace(self.header, code=self.header.code | value_fingerprints(settings))
            self.parts.append(storage.write(self.folder, table, header))

    def _cells(self, settings: list[Setting]) -> list[tuple[str, list[Any]]]:
        return [
            ("setting", [each.id for each in settings]),
            ("agent", [each.agent.label for each in settings]),
            ("environment", [each.environment.label for each in settings]),
            *((name, [_cell(each, column) for each in settings]) for name, column in self.header.parameters.items()),
        ]


def value_fingerprints(settings: list[Setting]) -> dict[str, str]:
    variants = {id(variant): variant for each in settings for variant in (each.agent, each.environment)}
    return {name: str(value.fingerprint) for each in variants.values() for name, value in each.code().items()}


def _cell(setting: Setting, parameter: Parameter) -> Any:
    if (value := getattr(setting, parameter.role).values.get(parameter.name)) is None:
        return None
    if parameter.type == "string":
        return value.label
    return float(value.value) if parameter.type == "float64" else value.value


def _lists(offsets: Any, items: Any) -> "pa.Array":
    import pyarrow as pa

    return pa.ListArray.from_arrays(pa.array(offsets, pa.int32()), items)
