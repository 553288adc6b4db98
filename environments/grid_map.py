"""Reads the text that a gridworld is drawn in."""

import math
import os
import re
import unicodedata
from pathlib import Path
from typing import NamedTuple

from gluerl import ParameterError

FLOOR, WALL, START, GOAL = ".", "#", "S", "G"
MOST_CELLS = 2**22
SEPARATORS = " \t,;"
LEGEND = re.compile(r"(\S)\s*=\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)(?:[\s,;]+(end))?", re.IGNORECASE)
SEPARATED = re.compile(r"[^\s,;](?:(?: *[\t,;] *| +)[^\s,;])*")


class GridMap(NamedTuple):
    rows: tuple[str, ...]
    """One character a cell, top row first."""
    rewards: dict[str, float]
    """For each symbol."""
    endings: str
    """The symbols that end an episode."""


def read_map(path: object) -> GridMap:
    if not isinstance(path, str | os.PathLike):
        raise ParameterError(f"file must be the path of a map; got {path!r}.")
    try:
        with Path(path).open(encoding="utf-8-sig") as file:
            return parse_map(file.read(4 * MOST_CELLS + 1), str(path))
    except OSError as error:
        raise ParameterError(f"Cannot read the map {path}: {error.strerror}.") from None
    except UnicodeError:
        raise ParameterError(f"The map {path} is not UTF-8 text. Save it as UTF-8.") from None


def parse_map(text: object, source: str = "The map") -> GridMap:
    """Rows of cells, and legend lines such as `X = -10` or `X = -10 end`."""
    if not isinstance(text, str):
        raise ParameterError(f"A map is text, with one line a row; got {text!r}. For a path, use file=.")
    if len(text) > 4 * MOST_CELLS:
        raise ParameterError(f"{source} is too long: the limit is {4 * MOST_CELLS:,} characters.")
    rows: dict[int, str] = {}
    rewards: dict[str, float] = {}
    endings = GOAL
    # Editors turn three dots into an ellipsis, and put in their own spaces and minus signs.
    for number, typed in enumerate(unicodedata.normalize("NFKC", text).replace("−", "-").splitlines(), 1):
        line, where = typed.lstrip(" \t").rstrip(SEPARATORS), f"{source}, line {number}"
        if "=" in line:
            symbol, reward, ends = _legend(line, where, rewards)
            rewards[symbol], endings = reward, endings + symbol * ends
        elif line:
            rows[number] = _row(line, where)
    floor = rewards.get(FLOOR, 0.0)
    rewards = {FLOOR: floor, START: floor, GOAL: 1.0, WALL: 0.0} | rewards
    _check(rows, rewards, source)
    return GridMap(tuple(rows.values()), rewards, endings)


def _legend(line: str, where: str, known: dict[str, float]) -> tuple[str, float, bool]:
    if not (match := LEGEND.fullmatch(line)) or not math.isfinite(float(match[2])):
        raise ParameterError(f"{where}: cannot read {line!r}. Write a reward as `X = -0.5`, or `X = -0.5 end`.")
    symbol, ends = match[1], bool(match[3])
    if symbol in known:
        raise ParameterError(f"{where}: {symbol!r} already has a reward. Remove one of the two.")
    if symbol in WALL + SEPARATORS or (ends and symbol == START):
        raise ParameterError(f"{where}: {symbol!r} cannot {'end an episode' if ends else 'have a reward'}.")
    return symbol, float(match[2]), ends


def _row(line: str, where: str) -> str:
    cells = re.sub(f"[{SEPARATORS}]", "", line)
    if cells != line and not SEPARATED.fullmatch(line):
        raise ParameterError(
            f"{where}: cannot read {line[:60]!r} as a row. A cell is one character, and an empty one is `{FLOOR}`. "
            "Separate all of a row's cells, or none."
        )
    return cells


def _check(rows: dict[int, str], rewards: dict[str, float], source: str) -> None:
    first = next(iter(rows), 0)
    for number, row in rows.items():
        if unknown := sorted(set(row) - set(rewards), key=row.index):
            advice = " If this is a path, use file=." if len(rows) == 1 else ""
            raise ParameterError(
                f"{source}, line {number}: {unknown[0]!r} is none of {FLOOR} (floor), {WALL} (wall), {START} (start) "
                f"and {GOAL} (goal). Give it a reward, in a line such as `{unknown[0]} = -1`.{advice}"
            )
        if len(row) != len(rows[first]):
            raise ParameterError(
                f"{source}, line {number}: this row has {len(row)} cells, but line {first} has {len(rows[first])}. "
                f"Fill empty cells with `{FLOOR}`."
            )
    if sum(map(len, rows.values())) > MOST_CELLS:
        raise ParameterError(f"{source} is too large: the limit is {MOST_CELLS:,} cells.")
    if not any(START in row for row in rows.values()):
        raise ParameterError(f"{source} has no start. Mark a cell with {START}.")
