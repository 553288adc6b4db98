"""Which columns of a file hold which field of the transitions."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from typing import NamedTuple

from gluerl.errors import StorageError

VECTORS = ("observation", "action", "next_observation")
FLAGS = ("terminal", "truncated")
FIELDS = ("observation", "action", "reward", "next_observation", *FLAGS)
SPELLINGS = {field.replace("_", ""): field for field in FIELDS} | {"terminated": "terminal"}
NEEDED = "observation, action, reward and next_observation (vectors as observation_0, observation_1, ...)"


class Source(NamedTuple):
    places: list[int]
    """The field's columns, in the order of its axes."""
    numbered: bool


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def recognise(name: str) -> tuple[str, int] | None:
    """The field that a column's name means, and its number or −1. Case, spaces and punctuation do not count."""
    match = re.fullmatch(r"([a-z]+)(\d{0,9})", _plain(name))
    if match and (field := SPELLINGS.get(match[1])) and (field in VECTORS or not match[2]):
        return field, int(match[2] or -1)
    return None


def sources(names: Sequence[str]) -> dict[str, Source]:
    found: dict[str, dict[int, int]] = {}
    for place, name in enumerate(names):
        if meaning := recognise(name):
            places = found.setdefault(meaning[0], {})
            if meaning[1] in places or (places and -1 in (meaning[1], *places)):
                other = names[places.get(meaning[1], min(places.values()))]
                raise StorageError(f"the columns {other!r} and {name!r} both give the {meaning[0]}. Rename one.")
            places[meaning[1]] = place
    others = {_plain(name): name for name in names if not recognise(name)}
    for field in FIELDS:
        if field not in found:
            _excuse(field, others)
        elif (numbers := sorted(found[field]))[0] > 1 or numbers[-1] - numbers[0] >= len(numbers):
            raise StorageError(f"the {field} columns are numbered {numbers}. Number them from 0, without gaps.")
    widths = len(found["observation"]), len(found["next_observation"])
    if widths[0] != widths[1]:
        raise StorageError("observation has {} column(s), but next_observation has {}.".format(*widths))
    return {field: Source([at[number] for number in sorted(at)], -1 not in at) for field, at in found.items()}


def _excuse(field: str, others: dict[str, str]) -> None:
    """Refuse the lack of a field, unless it is optional and no other column seems meant for it."""
    near = get_close_matches(_plain(field), others, 1, 0.8 if field in FLAGS else 0.6)
    near += [name for name in ("done", "dones") if field == "terminal" and name in others]
    if field not in FLAGS:
        guess = f" Is it {others[near[0]]!r}?" if near else ""
        raise StorageError(f"there is no column {field!r}.{guess} The header needs {NEEDED}.")
    if near:
        raise StorageError(
            f"the column {others[near[0]]!r} may mean {field!r}. Call it 'terminal' if it marks real endings, "
            "'truncated' if it marks cut-offs, or something unlike them to have it left out."
        )
