import gc

import numpy as np
import pytest

from gluerl import CompileError, ParameterError, compiled
from gluerl.compilation import call


@compiled
class Accumulator:
    def __init__(self):
        self.total, self.table, self.lookup = 0, np.arange(4.0), {0: 1, 1: "one"}

    def add(self, values, scale):
        self.total += scale * values.sum()
        return self.table[1:], self.total

    def look(self):
        return self.lookup[0]


def test_a_method_runs_on_the_objects_own_state():
    accumulator = Accumulator()
    call(accumulator, "add", np.ones(3), 0.5)
    view, total = call(accumulator, "add", np.ones(2), np.float32(2))
    assert total == accumulator.total == 5.5
    del accumulator
    gc.collect()
    assert view.tolist() == [1, 2, 3]


def test_what_cannot_be_called_is_refused():
    with pytest.raises(CompileError, match="`lookup` is a dict"):
        call(Accumulator(), "look")
    with pytest.raises(ParameterError, match="numbers, arrays or tuples"):
        call(Accumulator(), "add", {}, 1)
