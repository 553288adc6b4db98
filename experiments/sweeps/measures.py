"""A study's own measurements: functions of the agent, or of the agent and the environment."""

import copy
import inspect
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np

from gluerl.errors import ParameterError, ProtocolError
from gluerl.experiments.sweeps.labels import label, name_of
from gluerl.experiments.sweeps.schema import RESERVED, shape_column
from gluerl.spaces import Floats

Measure: TypeAlias = Callable[..., Any] | Mapping[str, Callable[..., Any]] | None


class Measures:
    def __init__(self, measure: Measure) -> None:
        if not isinstance(measure, Mapping):
            measure = {} if measure is None else {name_of(measure) or "measurement": measure}
        self.functions = {label(name): function for name, function in measure.items()}
        self.arguments = {name: _arguments(name, function) for name, function in self.functions.items()}
        for name in self.functions:
            if name in RESERVED or name in map(shape_column, self.functions):
                raise ParameterError(f'{name} is a column already. Choose another name: measure={{"my_{name}": ...}}.')

    def callback(self, environment: Any) -> Callable[[Any], dict[str, Floats]]:
        """What one run calls."""
        functions = copy.deepcopy(self.functions)
        shapes: dict[str, tuple[int, ...]] = {}

        def take(name: str, agent: Any) -> Floats:
            value = functions[name](*(agent, environment)[: self.arguments[name]])
            if (array := np.asarray(value)).dtype.kind not in "biuf":
                raise ProtocolError(f"The measurement {name} must be a number or an array of numbers; got {value!r}.")
            if shapes.setdefault(name, array.shape) != array.shape:
                raise ProtocolError(f"The measurement {name} changed its shape from {shapes[name]} to {array.shape}.")
            return array.astype(np.float64)  # A copy: the agent may go on changing its array.

        return lambda agent: {name: take(name, agent) for name in functions}


def _arguments(name: str, function: Any) -> int:
    for count in (1, 2):
        try:
            inspect.signature(function).bind(*range(count))
        except (TypeError, ValueError):
            continue
        return count
    raise ParameterError(f"measure: {name} must be a function of (agent) or (agent, environment); got {function!r}.")
