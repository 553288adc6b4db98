"""Holds compiled code to what plain Python does."""

from collections import deque

import numpy as np

from gluerl import run
from support.plugins import Corridor

DATA = int | float | str | tuple | list | dict | set | deque | np.ndarray | np.generic | None


def assert_compiles_alike(make_agent, make_environment=Corridor, steps=40):
    outcomes = []
    for compile_ in (True, False):
        agent, environment = make_agent(), make_environment()
        result = run(agent, environment, steps=steps, seed=3, compile=compile_, transitions=True)
        assert result.speed == ("compiled" if compile_ else "plain"), result.notes
        outcomes.append([data_of(agent), data_of(environment), vars(result.transitions)])
    np.testing.assert_equal(*outcomes)


def data_of(plugin):
    return {name: spelt_out(value) for name, value in vars(plugin).items() if isinstance(value, DATA)}


def spelt_out(value):
    """With the order of each dict, and what `==` overlooks."""
    if isinstance(value, dict):
        return type(value), [(key, spelt_out(item)) for key, item in value.items() if isinstance(item, DATA)]
    return (value.maxlen, list(value)) if isinstance(value, deque) else value
