"""Reads and writes the text of task specs: version 3.0, and for reading also the older colon format."""

import math
import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from gluerl.errors import TaskError
from gluerl.protocol.layout import MOST_ITEMS, Layout, Range

VERSION = "RL-Glue-3.0"
STANDARD = re.compile(rf"\s*VERSION\s+{re.escape(VERSION)}(?!\S)", re.IGNORECASE)
COLONS = re.compile(r"\s*(2|2\.0|3|3\.0)\s*:\s*[ec]\s*:")
EXTRA = re.compile(r"(?<=[\s)])EXTRAS?(?:\s|\Z)", re.IGNORECASE)
TOKEN = re.compile(r"[()]|[^\s()]+")
NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?", re.ASCII)
SPECIAL = {"UNSPEC": None, "NEGINF": -math.inf, "POSINF": math.inf}
COLON_SPECIAL = {"": None, "-inf": -math.inf, "inf": math.inf, "+inf": math.inf}
COLON_SPACE = re.compile(r"(\d+)_\[([if,]*)\](.*)", re.ASCII)
COLON_RANGE = re.compile(r"\[(?:([^\[\],]*),([^\[\],]*))?\]")


class Contents(NamedTuple):
    problem_type: str
    discount: float
    observations: Layout
    actions: Layout
    rewards: Range
    extra: str


def read(text: str) -> Contents | None:
    """None if the text is empty or in a private format."""
    if start := STANDARD.match(text):
        return _read_standard(text[start.end() :])
    return _read_colons(text) if COLONS.match(text) else None


def write(contents: Contents) -> str:
    problem_type, discount, observations, actions, rewards, extra = contents
    words = ["VERSION", VERSION, "PROBLEMTYPE", problem_type, "DISCOUNTFACTOR", repr(discount)]
    words += ["OBSERVATIONS", *_space_words(observations), "ACTIONS", *_space_words(actions)]
    return " ".join([*words, "REWARDS", _range_text(rewards, 1), "EXTRA", extra])


def is_word(text: str) -> bool:
    return bool(TOKEN.fullmatch(text))


def _space_words(layout: Layout) -> Iterator[str]:
    for keyword, ranges in ("INTS", layout.ints), ("DOUBLES", layout.doubles):
        if ranges:
            yield keyword
            yield from (_range_text(ends, sum(1 for _ in same)) for ends, same in groupby(ranges))
    if layout.chars:
        yield f"CHARCOUNT {layout.chars}"


def _range_text(ends: Range, repeat: int) -> str:
    names = {end: name for name, end in SPECIAL.items()}
    return f"({f'{repeat} ' * (repeat > 1)}{' '.join(names.get(end, repr(end)) for end in ends)})"


def _fault(cause: str) -> TaskError:
    return TaskError(f"The task spec cannot be read: {cause}.")


def _shown(word: str) -> str:
    return repr(word[:40]) if word else "the end"


def _number(word: str, whole: bool = False) -> float:
    number = float(word) if NUMBER.fullmatch(word) else math.nan
    if not math.isfinite(number) or (whole and not number.is_integer()):
        raise _fault(f"expected a {'whole ' * whole}number, but found {_shown(word)}")
    return int(number) if whole else number


def _count(word: str, room: int = MOST_ITEMS) -> int:
    count = int(_number(word, whole=True))
    if not 0 <= count <= room:
        raise _fault(f"a space has 0 to {MOST_ITEMS:,} dimensions of each kind, and the count {count:,} breaks that")
    return count


def _range(words: list[str], whole: bool, special: dict[str, float | None]) -> Range:
    low, high = (special[word] if word in special else _number(word, whole) for word in words)
    if low == math.inf or high == -math.inf or (low is not None and high is not None and low > high):
        raise _fault(f"the range from {low} to {high} is empty")
    return low, high


class _Tokens:
    def __init__(self, text: str) -> None:
        self.rest = (match[0] for match in TOKEN.finditer(text))
        self.ahead = next(self.rest, "")

    def take(self) -> str:
        word, self.ahead = self.ahead, next(self.rest, "")
        return word

    def accept(self, keyword: str) -> bool:
        return self.ahead.upper() == keyword and bool(self.take())

    def after(self, keyword: str) -> "_Tokens":
        if not self.accept(keyword):
            raise _fault(f"expected {keyword}, but found {_shown(self.ahead)}")
        return self

    def ranges(self, whole: bool) -> tuple[Range, ...]:
        ranges: list[Range] = []
        while self.accept("("):
            words = [self.take().upper(), self.take().upper()]
            words = ["1", *words] if self.ahead == ")" else [*words, self.take().upper()]
            ranges += [_range(words[1:], whole, SPECIAL)] * _count(words[0], MOST_ITEMS - len(ranges))
            self.after(")")
        return tuple(ranges)

    def space(self) -> Layout:
        ints = doubles = chars = None
        while True:
            if ints is None and self.accept("INTS"):
                ints = self.ranges(whole=True)
            elif doubles is None and self.accept("DOUBLES"):
                doubles = self.ranges(whole=False)
            elif chars is None and self.accept("CHARCOUNT"):
                chars = _count(self.take())
            else:
                return Layout(ints or (), doubles or (), chars or 0)


def _read_standard(text: str) -> Contents:
    body, extra = [*EXTRA.split(text, maxsplit=1), ""][:2]
    tokens = _Tokens(body)
    problem_type = tokens.after("PROBLEMTYPE").take()
    discount = _number(tokens.after("DISCOUNTFACTOR").take())
    if not 0 <= discount <= 1:
        raise _fault(f"the discount factor must be from 0 to 1, but is {discount}")
    observations = tokens.after("OBSERVATIONS").space()
    actions = tokens.after("ACTIONS").space()
    rewards = tokens.after("REWARDS").ranges(whole=False)
    if len(rewards) != 1:
        raise _fault(f"REWARDS takes one range, but has {len(rewards)}")
    if tokens.ahead:
        raise _fault(f"expected EXTRA, but found {_shown(tokens.ahead)}")
    return Contents(problem_type, discount, observations, actions, rewards[0], extra)


def _read_colons(text: str) -> Contents:
    """version:kind:observations:actions[:reward[:extra]], which has no discount."""
    fields = [*text.split(":", 5), "", "", ""]
    kind, observations, actions, rewards = ("".join(field.split()) for field in fields[1:5])
    problem_type = "episodic" if kind == "e" else "continuing"
    spaces = _colon_space(observations), _colon_space(actions)
    return Contents(problem_type, 1.0, *spaces, _colon_range(rewards or "[]", whole=False), fields[5])


def _colon_space(text: str) -> Layout:
    if not (match := COLON_SPACE.fullmatch(text)):
        raise _fault(f"expected a space such as 2_[i,f]_[0,9]_[-1,1], but found {_shown(text)}")
    count, kinds = _count(match[1]), match[2].split(",") if match[2] else []
    rest, *ranges = match[3].split("_")
    if rest or not count == len(kinds) == len(ranges) or not set(kinds) <= {"i", "f"}:
        raise _fault(f"{_shown(text)} needs one type and one range for each of its {count} dimension(s)")
    pairs = list(zip(kinds, ranges, strict=True))
    ints, doubles = (tuple(_colon_range(ends, kind == "i") for kind, ends in pairs if kind == each) for each in "if")
    return Layout(ints, doubles)


def _colon_range(text: str, whole: bool) -> Range:
    if not (match := COLON_RANGE.fullmatch(text)):
        raise _fault(f"expected a range such as [0,9], but found {_shown(text)}")
    return _range([end.lower() for end in match.groups("")], whole, COLON_SPECIAL)
