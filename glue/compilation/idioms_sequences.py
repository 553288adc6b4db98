"""Deques, and tuples whose length is known only at run time. These classes only hold the methods, which `containers`
binds."""

import operator
from typing import Any

import numpy as np
from numba.core import types
from numba.extending import intrinsic

from gluerl.compilation.conversions import as_item, blank_value, conversion
from gluerl.compilation.idioms_dict import Sized
from gluerl.compilation.kinds import NUMBERS, Container, Kind, Unfilled, describe, is_open, is_tuple, join
from gluerl.compilation.refusals import because

LIMIT, HEAD = 0, 1
PRIME_1, PRIME_2, PRIME_5 = map(np.uint64, (11400714785074694791, 14029467366897019727, 2870177450012600261))


class Sequence(Sized):
    def __contains__(self: Any, wanted: Any) -> bool:
        return self.count(wanted) > 0  # type: ignore[no-any-return]

    def count(self: Any, wanted: Any) -> int:
        return len([1 for item in self if item == wanted])

    def _after(self: Any, position: int, length: int) -> int:
        if len(self) != length:
            raise RuntimeError("deque mutated during iteration")
        return position + 1 if position + 1 < length else -1

    def _at(self: Any, position: int) -> Any:
        return self[position]


class Deque(Sequence):
    """`_state` holds the limit on its length, or -1, and the position in `_items` of its head."""

    def __len__(self: Any) -> Any:
        return len(self._items) - self._state[HEAD]

    def __getitem__(self: Any, index: int) -> Any:
        return self._items[self._position(index)]

    def __setitem__(self: Any, index: int, item: Any) -> None:
        self._items[self._position(index)] = as_item(self, item)

    @property
    def maxlen(self: Any) -> Any:
        return None if self._state[LIMIT] < 0 else self._state[LIMIT]

    def append(self: Any, item: Any) -> None:
        self._items.append(as_item(self, item))
        if 0 <= self._state[LIMIT] < len(self):
            self.popleft()

    def appendleft(self: Any, item: Any) -> None:
        if self._state[HEAD] == 0:  # Make room for many, so that each costs little.
            length = len(self._items)
            for _ in range(length + 1):
                self._items.append(as_item(self, item))
            for position in range(length):
                self._items[length + 1 + position] = self._items[position]
            self._state[HEAD] = length + 1
        self._state[HEAD] -= 1
        self[0] = item
        if 0 <= self._state[LIMIT] < len(self):
            self.pop()

    def extend(self: Any, items: Any) -> None:
        for item in list(items):
            self.append(item)

    def pop(self: Any) -> Any:
        if not self:
            raise IndexError("pop from an empty deque")
        return self._items.pop()

    def popleft(self: Any) -> Any:
        if not self:
            raise IndexError("pop from an empty deque")
        item = self[0]
        self._state[HEAD] += 1
        if self._state[HEAD] > 2 * len(self) + 8:
            self._tidy()
        return item

    def clear(self: Any) -> None:
        self._state[HEAD] = len(self._items)
        self._tidy()

    def _position(self: Any, index: int) -> Any:
        if not -len(self) <= index < len(self):
            raise IndexError("deque index out of range")
        return index if index < 0 else self._state[HEAD] + index

    def _tidy(self: Any) -> Any:
        length = len(self)
        for position in range(length):
            self._items[position] = self[position]
        del self._items[length:]
        self._state[HEAD] = 0
        return self._state[:HEAD]

    def _adopt(self: Any, limit: Any) -> None:
        self._state.append(limit[0])
        self._state.append(0)

    def _copy_from(self: Any, other: Any) -> None:
        self._adopt(other._state)
        if not isinstance(other, Unfilled):
            self.extend(other)


class Tuple(Sequence):
    def __len__(self: Any) -> int:
        return len(self._items)

    def __getitem__(self: Any, index: Any) -> Any:
        return self._items[index] if isinstance(index, int) else opened(None, self._items[index])

    def _hash(self: Any) -> Any:
        """CPython's, which is xxHash, so that `hash(coordinates) % size` finds the same tile."""
        code = PRIME_5
        for item in self._items:
            code += np.uint64(hash(item)) * PRIME_2
            code = ((code << np.uint64(31)) | (code >> np.uint64(33))) * PRIME_1
        result = np.int64(code + (np.uint64(len(self)) ^ PRIME_5 ^ np.uint64(3527539)))
        return 1546275796 if result == -1 else result

    def index(self: Any, wanted: Any) -> Any:
        return self._items.index(wanted)

    def _copy_from(self: Any, other: Any) -> None:
        for item in other:
            self._items.append(item)


def common_kind(*kinds: Kind) -> Kind | None:
    """The type of tuple that holds the items of all these tuples."""
    if not all(map(is_tuple, kinds)):
        return None
    item = join(*(item for kind in kinds for item in ([kind.dtype] if is_open(kind) else kind)))
    return Container("tuple", item) if item in NUMBERS else None


@intrinsic
def opened(typing_context: Any, nothing: Kind, items: Kind) -> Any:
    """`tuple(items)`."""
    item = items.iterator_type.yield_type if isinstance(items, types.IterableType) else items
    number = next((kind for kind in NUMBERS if isinstance(item, type(kind))), None)
    if number is None:
        raise because(f"tuple(...) takes only numbers here, and is given {describe(item)}. Flatten it, or use a list")
    return conversion(nothing, items, Container("tuple", number))


@intrinsic
def _like(typing_context: Any, other: Kind, value: Kind) -> Any:
    return conversion(other, value, common_kind(other, value))


@intrinsic
def blank_deque(typing_context: Any, items: Kind) -> Any:
    kind = Container("deque", types.none if items == types.none else items.iterator_type.yield_type)
    return kind(items), lambda context, builder, *_: blank_value(context, builder, kind)


def new_deque(iterable: Any = None, maxlen: Any = None) -> Any:
    if maxlen is not None:
        if maxlen < 0:
            raise ValueError("maxlen must be non-negative")
    result = blank_deque(iterable)
    result._adopt((-1 if maxlen is None else maxlen,))
    if iterable is not None:
        result.extend(iterable)
    return result


def _comparison(compare: Any) -> Any:
    return lambda first, second: compare(_like(second, first)._items, _like(first, second)._items)


def _add(first: Any, second: Any) -> Any:
    return opened(None, _like(second, first)._items + _like(first, second)._items)


PAIRED = {
    **{
        each: _comparison(each)
        for each in (operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge)
    },
    operator.add: _add,
    operator.iadd: _add,
}
"""The operators that take a tuple of any length on either side."""
FLAVOURS = {"deque": Deque, "tuple": Tuple}
