"""Dicts and sets in compiled code. These classes only hold the methods, which `containers` binds.

As in CPython, entries lie in order of insertion (`_keys`, `_items`, `_hashes`), and an open-addressed table (`_slots`)
holds their positions. A deleted entry stays, with the hash GONE, until the table is next rebuilt. The table ends with
the number of entries that are not deleted.
"""

from typing import Any

from numba.core.imputils import impl_ret_borrowed
from numba.extending import intrinsic

from gluerl.compilation import units
from gluerl.compilation.conversions import as_item, as_key, blank_value, convert, default_kind
from gluerl.compilation.idioms_hash import hash_of
from gluerl.compilation.kinds import FACTORIES, Container, describe, is_mutable, join
from gluerl.compilation.refusals import because

GONE = VACANT = -1


def _view(flavour: str) -> Any:
    @intrinsic
    def view(typing_context: Any, table: Container) -> Any:
        kind = Container(flavour, table.dtype, table.keys)
        return kind(table), lambda context, builder, _, given: impl_ret_borrowed(context, builder, kind, given[0])

    return view


_keys_of, _values_of, _items_of = map(_view, ("keys", "values", "items"))


@intrinsic
def _default(typing_context: Any, table: Container) -> Any:
    """What a defaultdict's factory returns, as one of its values."""
    if join(table.dtype, default_kind(table)) != table.dtype:
        raise because(f"{describe(table)} makes {describe(default_kind(table))} by default. Keep to one type")

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        if table.detail in FACTORIES:
            made = is_mutable(table.dtype)
            return blank_value(context, builder, table.dtype) if made else context.get_constant_null(table.dtype)
        factory = units.unit(table.detail, ())
        value, kind = factory.call(context, builder, []), factory.signature.return_type
        result = convert(context, builder, value, kind, table.dtype)
        context.nrt.decref(builder, kind, value)
        return result

    return table.dtype(table), generate


@intrinsic
def _blank_like(typing_context: Any, table: Container) -> Any:
    return table(table), lambda context, builder, *_: blank_value(context, builder, table)


class Sized:
    def __bool__(self: Any) -> bool:
        return len(self) > 0

    def _is_empty(self: Any) -> bool:
        return len(self) == 0


class View(Sized):
    def __len__(self: Any) -> Any:
        return self._slots[-1] if self._slots else 0

    def _after(self: Any, position: int, length: int) -> int:
        if len(self) != length:
            raise RuntimeError("dictionary changed size during iteration")
        for later in range(position + 1, len(self._hashes)):
            if self._hashes[later] != GONE:
                return later
        return -1


class Values(View):
    def _at(self: Any, position: int) -> Any:
        return self._items[position]


class Items(View):
    def _at(self: Any, position: int) -> Any:
        return self._keys[position], self._items[position]


class Keys(View):
    def __contains__(self: Any, key: Any) -> Any:
        return self._find(as_key(self, key)) >= 0

    def _at(self: Any, position: int) -> Any:
        return self._keys[position]

    def _find(self: Any, key: Any) -> Any:
        """The position of its entry, or -1."""
        slots, code = self._slots, hash_of(key)
        if not slots:
            return -1
        slot = code & (len(slots) - 2)
        while slots[slot] != VACANT:
            if self._hashes[slots[slot]] == code and self._keys[slots[slot]] == key:
                return slots[slot]
            slot = (slot + 1) & (len(slots) - 2)
        return -1


def _enter(slots: list[int], code: int, position: int) -> None:
    slot = code & (len(slots) - 2)
    while slots[slot] != VACANT:
        slot = (slot + 1) & (len(slots) - 2)
    slots[slot] = position
    slots[-1] += 1


def _reindex(slots: list[int], hashes: list[int]) -> None:
    size = 8
    while size < 4 * len(hashes):
        size *= 2
    slots.clear()
    for _ in range(size):
        slots.append(VACANT)
    slots.append(0)
    for position in range(len(hashes)):
        _enter(slots, hashes[position], position)


def _drop_deleted(column: list[Any], hashes: list[int]) -> None:
    kept = 0
    for position in range(len(column)):
        if hashes[position] != GONE:
            column[kept] = column[position]
            kept += 1
    del column[kept:]


class Table(Keys):
    def clear(self: Any) -> None:
        for position in range(len(self._hashes)):
            self._hashes[position] = GONE
        self._tidy()

    def copy(self: Any) -> Any:
        result = _blank_like(self)
        result._copy_from(self)
        return result

    def _insert(self: Any, key: Any, item: Any) -> None:
        if 2 * len(self._hashes) >= len(self._slots):
            self._tidy()
        code = hash_of(key)
        _enter(self._slots, code, len(self._hashes))
        self._hashes.append(code)
        self._keys.append(key)
        self._items.append(item)

    def _delete(self: Any, position: int) -> Any:
        self._hashes[position] = GONE
        self._slots[-1] -= 1
        return self._items[position]

    def _position(self: Any, key: Any) -> Any:
        position = self._find(as_key(self, key))
        if position < 0:
            raise KeyError(key)
        return position

    def _tidy(self: Any) -> Any:
        _drop_deleted(self._keys, self._hashes)
        _drop_deleted(self._items, self._hashes)
        _drop_deleted(self._hashes, self._hashes)
        _reindex(self._slots, self._hashes)
        return self._keys

    def _adopt(self: Any, keys: Any) -> None:
        for key in keys:
            self._keys.append(key)
            self._hashes.append(hash_of(key))
        _reindex(self._slots, self._hashes)


class Set(Table):
    def add(self: Any, key: Any) -> None:
        if key not in self:
            self._insert(as_key(self, key), True)

    def discard(self: Any, key: Any) -> None:
        if key in self:
            self.remove(key)

    def remove(self: Any, key: Any) -> None:
        self._delete(self._position(key))

    def _copy_from(self: Any, other: Any) -> None:
        for key in _keys_of(other) if isinstance(other, Container) else other:
            self.add(key)


class Lookups:
    def get(self: Any, key: Any, default: Any = None) -> Any:
        return self[key] if key in self else default  # noqa: SIM401


class Dict(Table, Lookups):
    def __getitem__(self: Any, key: Any) -> Any:
        return self._items[self._position(key)]

    def __setitem__(self: Any, given: Any, item: Any) -> None:
        key = as_key(self, given)
        position = self._find(key)
        if position < 0:
            self._insert(key, as_item(self, item))
        else:
            self._items[position] = as_item(self, item)

    def __delitem__(self: Any, key: Any) -> None:
        self._delete(self._position(key))

    def setdefault(self: Any, key: Any, default: Any) -> Any:
        if key not in self:
            self[key] = default
        return self[key]

    def pop(self: Any, key: Any, *default: Any) -> Any:
        if len(default) > 0:
            if key not in self:
                return default[0]
        return self._delete(self._position(key))

    def keys(self: Any) -> Any:
        return _keys_of(self)

    def values(self: Any) -> Any:
        return _values_of(self)

    def items(self: Any) -> Any:
        return _items_of(self)

    def _copy_from(self: Any, other: Any) -> None:
        for key, item in other.items():
            self[key] = item


class DefaultDict(Dict):
    def __getitem__(self: Any, given: Any) -> Any:
        key = as_key(self, given)
        position = self._find(key)
        if position < 0:
            self._insert(key, _default(self))
        return self._items[position]  # The last, if it is new.


class Constant(Sized, Lookups):
    """A captured dict, as a tuple of keys and a tuple of values."""

    def __len__(self: Any) -> int:
        return len(self._keys)

    def __contains__(self: Any, key: Any) -> Any:
        return self._find(key) >= 0

    def __getitem__(self: Any, key: Any) -> Any:
        position = self._find(key)
        if position < 0:
            raise KeyError(key)
        return self._items[position]

    def keys(self: Any) -> Any:
        return self._keys

    def values(self: Any) -> Any:
        return self._items

    def items(self: Any) -> Any:
        return list(zip(self._keys, self._items))  # noqa: B905

    def _find(self: Any, key: Any) -> int:
        for position in range(len(self)):
            if self._keys[position] == key:
                return position
        return -1

    def _after(self: Any, position: int, length: int) -> int:
        return position + 1 if position + 1 < length else -1

    _at = Keys._at


FLAVOURS = {
    "dict": Dict,
    "defaultdict": DefaultDict,
    "constant": Constant,
    "set": Set,
    "keys": Keys,
    "values": Values,
    "items": Items,
}
