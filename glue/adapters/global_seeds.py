"""Older code draws from `random` and `np.random`. A run seeds them, and afterwards puts the caller's states back."""

# ruff: noqa: NPY002

import random
import threading
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.random import Generator

_displaced: WeakKeyDictionary[object, Any] = WeakKeyDictionary()
"""For each borrower, oldest first, the states that it found."""
_lock = threading.Lock()


def draw_seed(rng: Generator) -> int:
    """A seed that every library accepts."""
    return int(rng.integers(2**31))


def borrow(borrower: object, rng: Generator) -> None:
    """Seed both global generators, unless the borrower has them already."""
    with _lock:
        if borrower not in _displaced:
            _displaced[borrower] = random.getstate(), np.random.get_state(legacy=False)
            random.seed(draw_seed(rng))
            np.random.seed(draw_seed(rng))


def give_back(borrower: object) -> None:
    with _lock:
        if borrower not in _displaced:
            return
        borrowers = list(_displaced)
        later = borrowers[borrowers.index(borrower) + 1 :]
        python, numpy = states = _displaced.pop(borrower)
        if later:
            _displaced[later[0]] = states  # It is still drawing, and will put these back in its turn.
        else:
            random.setstate(python)
            np.random.set_state(numpy)
