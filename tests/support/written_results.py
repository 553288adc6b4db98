"""Sweep results with values chosen by hand, so that statistics of them can be worked by hand too."""

import numpy as np
import pyarrow as pa

from gluerl.experiments.sweeps import Budget, load, storage
from gluerl.experiments.sweeps.schema import Header, Parameter

TYPES = {float: "float64", int: "int64", str: "string"}


def one_run(returns, lengths=None, *, seed=0, agent="A", cut=False, status="ok", parameters=None, **columns):
    lengths = [1] * len(returns) if lengths is None else list(lengths)
    return {
        "setting": f"{agent} {parameters} {columns.get('environment')}",
        "agent": agent,
        "environment": "World",
        "parameters": parameters or {},
        "seed": seed,
        "status": status,
        "error": None if status == "ok" else f"It {status}.",
        "steps": sum(lengths),
        "episodes": len(lengths),
        "total_reward": float(sum(returns)) if status == "ok" else np.nan,
        "episodic": True,
        "episode_lengths": lengths,
        "episode_returns": [float(each) for each in returns],
        "episode_truncated": [cut and i == len(lengths) - 1 for i in range(len(lengths))],
        **columns,
    }


def written(folder, runs, measurements=(), **budget):
    parameters = {
        name: Parameter("agent", name, TYPES[type(value)]) for run in runs for name, value in run["parameters"].items()
    }
    header = Header("0.1.0", "3", Budget(**budget), list(measurements), parameters)
    rows = [dict.fromkeys(header.curves(), ()) | run | run["parameters"] for run in runs]
    for row in rows:
        for name in measurements:
            row[f"{name}_shape"], row[name] = np.shape(row[name]), np.ravel(row[name]).tolist()
    lists = [pa.field(name, pa.list_(pa.type_for_alias(kind))) for name, kind in header.curves().items()]
    folder.mkdir(exist_ok=True)
    storage.write(folder, pa.Table.from_pylist(rows, pa.schema([*header.scalars(), *lists])), header)
    return load(folder)
