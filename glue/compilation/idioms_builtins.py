"""What compiled code runs in the place of the calls that `builtin_calls` finds."""

import operator
from typing import Any

import numpy as np

from gluerl.compilation.idioms_sequences import opened
from gluerl.compilation.kinds import Arrays, Container


def tuple_of(items: Any) -> Any:
    if isinstance(items, Container):
        return opened(None, items)
    return tuple(items) if isinstance(items, tuple) else opened(None, items)


def first(items: Any, *default: Any) -> Any:
    if items:
        return items[0]
    if len(default) > 0:
        return default[0]
    raise StopIteration


def mapped(function: Any, items: Any) -> Any:
    return [function(item) for item in items]


def sum_of(items: Any, start: Any = 0) -> Any:
    if not isinstance(items, Arrays):
        total = start
        for item in items:
            total = total + item
        return total
    if len(items) == 0:
        raise ValueError("compiled code cannot sum an empty list of arrays: test for that first")
    array = start + items[0]
    for index in range(1, len(items)):
        array = array + items[index]
    return array


def max_or(iterable: Any, default: Any) -> Any:
    items = list(iterable)
    return max(items) if items else default


def min_or(iterable: Any, default: Any) -> Any:
    items = list(iterable)
    return min(items) if items else default


def _best(iterable: Any, key: Any, beats: Any) -> Any:
    """The first of the best."""
    items = list(iterable)
    if not items:
        raise ValueError("max() or min() of an empty sequence")
    scores = [key(item) for item in items]
    best = 0
    for index in range(1, len(items)):
        if beats(scores[index], scores[best]):
            best = index
    return items[best]


def max_by(iterable: Any, key: Any) -> Any:
    return _best(iterable, key, operator.gt)


def min_by(iterable: Any, key: Any) -> Any:
    return _best(iterable, key, operator.lt)


def sorted_by(iterable: Any, key: Any, reverse: bool = False) -> Any:
    """A merge sort, which is stable as Python's is. Numba's is not."""
    items = list(iterable)
    scores = [key(item) for item in items]
    order, width = list(range(len(items))), 1
    while width < len(order):
        merged = order[:0]
        for start in range(0, len(order), 2 * width):
            left, right = start, min(start + width, len(order))
            middle, end = right, min(right + width, len(order))
            while left < middle or right < end:
                overtakes = left == middle
                if left < middle and right < end:
                    earlier, later = scores[order[left]], scores[order[right]]
                    overtakes = earlier < later if reverse else later < earlier
                merged.append(order[right if overtakes else left])
                left, right = left + (not overtakes), right + overtakes
        order, width = merged, 2 * width
    return [items[index] for index in order]


def sort_by(items: Any, key: Any, reverse: bool = False) -> None:
    for index, item in enumerate(sorted_by(items, key, reverse)):
        items[index] = item


def clear(collection: Any) -> None:
    if isinstance(collection, list):
        del collection[:]  # Numba's `clear` does not release the items.
    else:
        collection.clear()


def check_enough(values: Any, needed: int) -> None:
    if len(values) < needed:
        raise ValueError("not enough values to unpack")


def to_list(array: Any) -> Any:
    if array.ndim == 2:
        return [list(row) for row in array]
    return list(_flat(array))


def _flat(array: Any) -> Any:
    (_,) = array.shape
    return array


def append(array: Any, values: Any, axis: Any = None) -> Any:
    return np.append(np.asarray(stacked(array)), np.asarray(stacked(values)), axis)


def stacked(items: Any) -> Any:
    """Something that Numba's `np.asarray` takes."""
    if isinstance(items, Container):
        return _rows(list(items))
    return _rows(items)


def copied(items: Any) -> Any:
    return items.copy() if isinstance(items, np.ndarray) else stacked(items)


def _rows(items: Any) -> Any:
    if not isinstance(items, Arrays):
        return items
    result = np.empty((len(items), *items[0].shape), items[0].dtype)
    for index in range(len(items)):
        if items[index].shape != items[0].shape:
            raise ValueError("the arrays have different shapes")
        result[index] = items[index]
    return result
