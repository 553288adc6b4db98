"""Turns a plain plug-in's values into compiled code's, and back.

A reader takes the usual forms of a value itself, and has the plain check convert or refuse any other.
"""

import math
from typing import Any

import numpy as np

from gluerl.checked import NUMBERS, WHOLE_NUMBERS, Index, Vector
from gluerl.compilation import python_api as api
from gluerl.compilation.marker import compiled

SEQUENCES = (tuple, list)


class Holder:
    held: tuple[object, ...] = ()

    def hold(self, value: object) -> int:
        """The address of a Python object, which now lives as long as this does."""
        self.held += (value,)
        return id(value)


def converted() -> bool:
    if api.pending_error():
        api.clear_error()
        return False
    return True


@compiled
class Reader(Holder):
    value: Any

    def __init__(self, admit: Any) -> None:
        self.admit = self.hold(admit)

    def read(self, given: int) -> bool:
        """Put it in `value`, if it has one of the usual forms."""
        raise NotImplementedError

    def take(self, given: int) -> Any:
        if not self.read(given):
            admitted = api.call_with(self.admit, given)
            self.read(admitted)
            api.release(admitted)
        return self.value


@compiled
class Reward(Reader):
    def __init__(self, admit: Any) -> None:
        super().__init__(admit)
        self.usual = self.hold(NUMBERS)
        self.value = 0.0

    def read(self, given: int) -> bool:
        if not api.is_instance(given, self.usual):
            return False
        self.value = api.as_float(given)
        return self.value != -1.0 or converted()


@compiled
class Whole(Reader):
    def __init__(self, check: Index) -> None:
        super().__init__(check.admit)
        self.usual = self.hold(WHOLE_NUMBERS)
        self.value = 0

    def read(self, given: int) -> bool:
        if not api.is_instance(given, self.usual):
            return False
        self.value = api.as_int(given)
        return self.value != -1 or converted()

    def make(self, value: int) -> Any:
        return api.new_int(value)

    def keep(self, value: int) -> int:
        return value


@compiled(boundscheck=False, constants=("size", "tuples"))
class Numbers(Reader):
    def __init__(self, check: Vector) -> None:
        super().__init__(check.admit)
        self.size, self.tuples, self.value = check.size, isinstance(check.example, tuple), np.zeros(check.size)
        self.usual, self.array = self.hold(SEQUENCES), self.hold(np.ndarray)
        self.to_list, self.copy = self.hold(np.ndarray.tolist), self.hold(self.value.copy)

    def read(self, given: int) -> bool:
        if api.is_instance(given, self.usual):
            return self.read_sequence(given)
        if not api.is_instance(given, self.array):
            return False
        items = api.call_with(self.to_list, given)
        fits = bool(api.is_instance(items, self.usual)) and self.read_sequence(items)
        api.release(items)
        return fits

    def read_sequence(self, sequence: int) -> bool:
        items = api.as_tuple(sequence)
        fits: bool = api.length(items) == self.size
        for axis in range(self.size):
            if fits:
                self.value[axis] = api.as_float(api.borrow_item(items, axis))
                fits = (self.value[axis] != -1.0 or converted()) and math.isfinite(self.value[axis])
        api.release(items)
        return fits

    def make(self, vector: Any) -> Any:
        if self.tuples:
            made = api.new_tuple(self.size)
            for axis in range(self.size):
                api.give_item(made, axis, api.new_float(vector[axis]))
            return made
        self.keep(vector)
        return api.call(self.copy)

    def keep(self, vector: Any) -> Any:
        for axis in range(self.size):
            self.value[axis] = vector[axis]
        return self.value


def reader(check: Any) -> Whole | Numbers:
    return Whole(check) if isinstance(check, Index) else Numbers(check)
