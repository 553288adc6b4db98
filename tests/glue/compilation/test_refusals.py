"""What cannot compile is refused briefly, and what Python would raise is raised."""

import math
import random
import sys
import traceback
from types import SimpleNamespace

import numpy as np
import pytest

from gluerl import CompileError, compiled, run
from gluerl.agents import TDLambda
from support.plugins import Corridor, Rightward

SHARED_RNG = np.random.default_rng(0)
GLOBAL_TABLE = np.zeros(9)
MOVES = {1: (0, 1), 2: (1, 0)}


class Undecorated:
    def advise(self):
        return 1


def recursive(n):
    return 1 if n == 0 else recursive(n - 1)


def rolls_dice():
    return np.random.randint(2)  # noqa: NPY002


@compiled
class Doing(Rightward):
    """Calls `deed(self, observation)` on each step."""

    def __init__(self, deed):
        self.deed, self.values, self.lookup, self.part = deed, np.zeros(3), {1: 1, 2: "two"}, Undecorated()
        self.numbers, self.pair, self.unset, self.counts = [1, 2], (1, 2), None, [3]

    def agent_step(self, reward, observation):
        self.deed(self, observation)
        return 1


def retypes(self, s):
    self.values = s


def writes_global(self, s):
    GLOBAL_TABLE[s] = 1


def truncates(self, s):
    local = [0, 0]
    local[0] = 0.5


def imports(self, s):
    import os  # noqa: F401


def counter():
    count = 0

    def counts(self, s):
        nonlocal count
        count += 1

    return counts


def aliases(self, s):
    self.numbers.append(0.5)
    self.numbers = counts_of(self)  # A copy as floats would no longer be the same list.


def counts_of(self):
    return self.counts


def catches(self, s):
    try:
        self.values[0] = 1 / s
    except ZeroDivisionError:
        self.values[0] = 0


def mixes(self, s):
    return self.values if s > 1 else 1.0


@pytest.mark.parametrize(
    ("deed", "line", "cause"),
    [
        (lambda self, s: np.random.rand(), 0, "would ignore the run's seed. Draw from the `rng`"),  # noqa: NPY002
        (lambda self, s: random.random(), 0, "`rng`"),
        (lambda self, s: SHARED_RNG.random(), 0, "`rng`"),
        (lambda self, s: self.lookup[s], 0, "`lookup` is a dict whose items are of mixed types"),
        (lambda self, s: self.part.advise(), 0, "Undecorated, which is not @compiled"),
        (lambda self, s: Undecorated(), 0, "cannot make objects"),
        (lambda self, s: self.valuse, 0, "`valuse` is not defined"),
        (lambda self, s: hasattr(self, "x"), 0, "test `is None`"),
        (lambda self, s: np.polyfit(self.values, self.values, 1), 0, "np.polyfit|polyfit"),
        (lambda self, s: enumerate(v for v in self.values), 0, "list comprehension"),
        (lambda self, s: self.values[tuple(self.values)], 0, "an index holds floats"),
        (lambda self, s: str(s / 2), 0, "a float can become text only in an f-string that is raised or printed"),
        (lambda self, s: list({s, 1}), 0, "the order of a set"),
        (lambda self, s: MOVES.pop(s), 0, "a global dict cannot change"),
        (lambda self, s: lambda: s, 0, "can be called or passed on, but not kept"),
        (lambda self, s: np.add.at(self.values, s, 1), 0, "np.add.at do not compile"),
        (lambda self, s: np.r_[self.values, s], 0, "Use np.append"),
        (aliases, 2, "`numbers` holds a list.float. and is given a list.int."),
        (catches, 3, "`except` cannot name the error"),
        (retypes, 1, "`values` holds a 1-D array of float64 and is given an int"),
        (writes_global, 1, "cannot change"),
        (truncates, 2, "a float is put into a list.int."),
        (imports, 1, "top of the file"),
        (mixes, 1, "two types"),
        (counter(), 2, "`nonlocal` variable cannot change"),
    ],
)
def test_a_refusal_is_short_and_gives_the_file_the_line_and_the_way_out(deed, line, cause):
    with pytest.raises(CompileError, match=cause) as refusal:
        run(Doing(deed), Corridor(), steps=3)
    message = str(refusal.value)
    assert f"{__file__}, line {deed.__code__.co_firstlineno + line}:" in message
    assert "compile=False" in message
    assert len(message.splitlines()) == 3
    assert len(message) < 600


def test_no_long_traceback_buries_a_refusal_and_a_notebook_names_the_cell(monkeypatch):
    shell = SimpleNamespace(compile=SimpleNamespace(format_code_name={__file__: ("Cell", "In[7]")}.get))
    monkeypatch.setitem(sys.modules, "IPython", SimpleNamespace(get_ipython=lambda: shell))
    with pytest.raises(CompileError) as refusal:
        run(Doing(imports), Corridor(), steps=3)
    assert traceback.extract_tb(refusal.tb)[-1].name == "drive"  # Just below `run`.
    (shown,) = refusal.value._render_traceback_()
    assert shown.startswith(f"CompileError: Cannot compile Cell In[7], line {imports.__code__.co_firstlineno + 1}: ")


def test_a_tuple_of_another_length_than_was_judged_is_reported():
    def adds_to_a_row(self, s):
        self.table[tuple(self.place)] += 1

    agent = Doing(adds_to_a_row)
    agent.table, agent.place = np.zeros((2, 2)), np.array([1])
    with pytest.raises(CompileError, match=r"If it gives a row, add \[:\]"):
        run(agent, Corridor(), steps=3)


def test_recursion_is_refused():
    with pytest.raises(CompileError, match="Write it as a loop"):
        run(Doing(lambda self, s: recursive(s)), Corridor(), steps=3)


def test_global_randomness_is_refused_even_inside_a_built_in():
    with pytest.raises(CompileError, match=f"line {rolls_dice.__code__.co_firstlineno + 1}: `np.random`.*`rng`"):
        run(TDLambda(policy=lambda observation, rng: rolls_dice()), Corridor(), steps=3)


def test_a_misspelt_attribute_is_never_taken_for_none():
    @compiled
    class Typo(Rightward):
        def agent_step(self, reward, observation):
            return 0 if self.exploer else 1

    with pytest.raises(CompileError, match="`exploer` is not defined"):
        run(Typo(), Corridor(), steps=3)


def unassigned(self, s):
    if s > 1:
        target = 1.0
    self.values[0] = target


def too_early(self, s):
    self.values[self.unset] = 1
    self.values[0] = self.unset + 1
    self.unset = s


@pytest.mark.parametrize(
    ("deed", "error"),
    [
        (lambda self, s: self.values[s], IndexError),
        (lambda self, s: self.values[-s - 1], IndexError),
        (lambda self, s: self.values[np.array([s])], IndexError),
        (lambda self, s: self.numbers[s], IndexError),
        (lambda self, s: self.pair[s], IndexError),
        (lambda self, s: 1 / (s - 2), ZeroDivisionError),
        (lambda self, s: 7 % (s - 2), ZeroDivisionError),
        (lambda self, s: math.sqrt(1 - s), ValueError),
        (lambda self, s: MOVES[s], KeyError),
        (too_early, TypeError),
        (unassigned, UnboundLocalError),
    ],
)
def test_compiled_code_raises_what_python_would(deed, error):
    for compile_ in (False, True):
        with pytest.raises(error) as raised:
            run(Doing(deed), Corridor(), steps=4, compile=compile_)
        assert type(raised.value) is error


def test_an_int_to_a_negative_power_is_never_zero():
    with pytest.raises(ValueError, match="make the base a float"):
        run(Doing(lambda self, s: 2**-s), Corridor(), steps=3)


def test_an_int_beyond_64_bits_is_refused():
    agent = Doing(lambda self, s: self.huge + 1)
    agent.huge = 2**63
    with pytest.raises(CompileError, match="`huge` does not fit in 64 bits"):
        run(agent, Corridor(), steps=3)


def test_an_exception_class_of_the_users_own_is_caught_by_that_name():
    class OwnError(Exception):
        pass

    def complains(self, s):
        raise OwnError(s)

    with pytest.raises(OwnError, match="1"):
        run(Doing(complains), Corridor(), steps=3)
