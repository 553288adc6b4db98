"""Holds a plan against a folder: whether they are of one study, and which runs are there already."""

import sys
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from gluerl.experiments.sweeps import storage
from gluerl.experiments.sweeps.journal import value_fingerprints
from gluerl.experiments.sweeps.parcels import installed_version
from gluerl.experiments.sweeps.plans import Numbers, Plan
from gluerl.experiments.sweeps.schema import RESERVED, Header, Parameter, ResultsError, merged, widest
from gluerl.experiments.sweeps.storage import Part
from gluerl.storage.files import output_folder

if TYPE_CHECKING:
    import pyarrow as pa


class Ledger:
    """`code` has the fingerprints of the plug-ins and measurements."""

    def __init__(self, plan: Plan, code: dict[str, str], folder: Path | None) -> None:
        import pyarrow as pa

        self.plan = plan
        self.ids = pa.array([setting.id for setting in plan.settings])
        self.parts: list[Part] = []
        python = "{}.{}".format(*sys.version_info)  # Bytecode, and so every fingerprint, depends on it.
        header = Header(installed_version(), python, plan.budget, list(plan.measures.functions), code=code)
        if folder:
            contents = storage.scan(output_folder(folder), set_aside=True)
            if contents.parts:
                self.parts, old = contents.parts, merged(contents.headers)
                if difference := old.difference(replace(header, code=code | value_fingerprints(plan.settings))):
                    raise ResultsError(
                        f"{folder} holds runs of another study: {difference}. "
                        "Old and new runs are never mixed, so choose another folder."
                    )
                header = replace(header, parameters=old.parameters)
        self.header = replace(header, parameters=_columns(plan, header))

    def missing(self, wanted: Numbers) -> Numbers:
        import pyarrow as pa

        done = np.zeros(len(self.plan.settings) * len(self.plan.seeds) + 1, bool)
        # Looking up costs as much as the plan is large, so it is done for many files at once.
        tables, rows = [], 0
        for part in self.parts:
            tables.append(part.read(["setting", "seed"]))
            rows += len(tables[-1])
            if rows >= len(self.ids) + len(self.plan.seeds) or part is self.parts[-1]:
                done[self.numbers(pa.concat_tables(tables))] = True
                tables, rows = [], 0
        return wanted[~done[wanted]]

    def numbers(self, runs: "pa.Table") -> Numbers:
        """The number of each run in the plan, or −1."""
        import pyarrow as pa
        import pyarrow.compute as pc

        setting = pc.index_in(runs["setting"], self.ids).fill_null(-1).to_numpy().astype(np.int64)
        seed = pc.index_in(runs["seed"], pa.array(self.plan.seeds)).fill_null(-1).to_numpy()
        return np.where((setting < 0) | (seed < 0), -1, setting * len(self.plan.seeds) + seed)


def _columns(plan: Plan, header: Header) -> dict[str, Parameter]:
    """Those that the folder has, widened, and then the new ones. A name that is taken gets its role in front."""
    names = {(each.role, each.name): column for column, each in header.parameters.items()}
    types: dict[tuple[str, str], set[str]] = defaultdict(set)
    for each in header.parameters.values():
        types[each.role, each.name].add(each.type)
    for role in ("agent", "environment"):
        for setting in plan.settings:
            for name, value in getattr(setting, role).values.items():
                types[role, name].add(value.type)
    for role, name in [key for key in types if key not in names]:
        shared = ("agent", name) in types and ("environment", name) in types
        column = f"{role}_{name}" if shared else name
        while column in {*RESERVED, *header.curves(), *names.values()}:
            column = f"{role}_{column}"
        names[role, name] = column
    return {column: Parameter(*key, widest(types[key])) for key, column in names.items()}
