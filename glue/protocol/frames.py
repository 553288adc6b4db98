"""The bytes of every message. A frame is a code, a size and a payload, all big-endian."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from gluerl.errors import ProtocolError
from gluerl.protocol.layout import MOST_ITEMS, Value

HEADER = struct.Struct(">iI")
LARGEST_PAYLOAD = 32 * 2**20
"""Enough for an observation and an action that each have the most ints, doubles and chars."""

ROLES = {"experiment": 1, "agent": 2, "environment": 3}
TERMINATE = 35
GOING_ON, TERMINAL, CUT_OFF = 0, 1, 2
"""The terminal flag. RL-Glue's server takes any but the first two for a cut-off."""


class FrameError(ProtocolError):
    """A frame is over a limit. The message goes on from "a frame that …"."""


class Format:
    """A payload of numbers, in `struct`'s notation. Surplus bytes are ignored, as they are by RL-Glue.

    Both methods deal in whole frames, and raise `FrameError` or `struct.error` for what does not fit.
    """

    def __init__(self, numbers: str = "") -> None:
        self.numbers, self.head = numbers, struct.Struct(f">iI{numbers}")

    def pack(self, code: int, items: Sequence[Any]) -> bytes:
        return self.head.pack(code, self.head.size - 8, *items)

    def unpack(self, frame: bytes) -> tuple[Any, ...]:
        return self.head.unpack_from(frame)[2:]


class Text(Format):
    """One string. Bytes that are not UTF-8 become surrogates, and so pass through intact."""

    def __init__(self) -> None:
        super().__init__("I")

    def pack(self, code: int, items: Sequence[Any]) -> bytes:
        data = str.encode(items[0], "utf-8", "surrogateescape")
        if 4 + len(data) > LARGEST_PAYLOAD:
            raise FrameError(f"has {4 + len(data):,} bytes, where the limit is {LARGEST_PAYLOAD:,}")
        return self.head.pack(code, 4 + len(data), len(data)) + data

    def unpack(self, frame: bytes) -> tuple[Any, ...]:
        (data,) = struct.unpack_from(f"{super().unpack(frame)[0]}s", frame, self.head.size)
        return (data.decode("utf-8", "surrogateescape"),)


class OneValue(Format):
    """Some numbers and then a value. Every step is made of these, so each is one call of a remembered `Struct`."""

    def __init__(self, numbers: str = "") -> None:
        super().__init__(numbers)
        self.counts = struct.Struct(f">{self.head.size}xIII").unpack_from
        self.layout = lru_cache(maxsize=256)(self._layout)

    def _layout(self, ints: int, doubles: int, chars: int) -> tuple[struct.Struct, int, slice, slice, slice]:
        """The frame's `Struct`, the payload's size, and where the numbers, ints and doubles are among the fields."""
        if max(ints, doubles, chars) > MOST_ITEMS:
            raise FrameError(
                f"has {ints:,} ints, {doubles:,} doubles and {chars:,} chars in a value, "
                f"where the limit is {MOST_ITEMS:,} of each"
            )
        whole, first = struct.Struct(f"{self.head.format}III{ints}i{doubles}d{chars}s"), 5 + len(self.numbers)
        return whole, whole.size - 8, slice(2, first - 3), slice(first, first + ints), slice(first + ints, -1)

    def pack(self, code: int, items: Sequence[Any]) -> bytes:
        value = items[-1]
        ints, doubles, chars = len(value.ints), len(value.doubles), len(value.chars)
        whole, size, _, _, _ = self.layout(ints, doubles, chars)
        return whole.pack(code, size, *items[:-1], ints, doubles, chars, *value.ints, *value.doubles, value.chars)

    def unpack(self, frame: bytes) -> tuple[Any, ...]:
        whole, _, numbers, ints, doubles = self.layout(*self.counts(frame))
        fields = whole.unpack_from(frame)
        return (*fields[numbers], Value(fields[ints], fields[doubles], fields[-1]))


class TwoValues(OneValue):
    """Some numbers, an observation and an action."""

    def pack(self, code: int, items: Sequence[Any]) -> bytes:
        payload = super().pack(code, items[:-1])[8:] + VALUE.pack(code, items[-1:])[8:]
        return HEADER.pack(code, len(payload)) + payload

    def unpack(self, frame: bytes) -> tuple[Any, ...]:
        first_size = self.layout(*self.counts(frame))[1]
        return super().unpack(frame) + VALUE.unpack(frame[first_size:])  # The first's last bytes pass for a header.


@dataclass(frozen=True, slots=True)
class Call:
    """A request and its reply, which carry the same code."""

    code: int
    name: str
    request: Format
    reply: Format


NOTHING, REWARD, INT, TEXT = Format(), Format("d"), Format("i"), Text()
VALUE, REWARD_VALUE, FLAG_REWARD_VALUE = OneValue(), OneValue("d"), OneValue("id")

AGENT_INIT = Call(4, "agent_init", TEXT, NOTHING)
AGENT_START = Call(5, "agent_start", VALUE, VALUE)
AGENT_STEP = Call(6, "agent_step", REWARD_VALUE, VALUE)
AGENT_END = Call(7, "agent_end", REWARD, NOTHING)
AGENT_CLEANUP = Call(8, "agent_cleanup", NOTHING, NOTHING)
AGENT_MESSAGE = Call(10, "agent_message", TEXT, TEXT)

ENV_INIT = Call(11, "env_init", NOTHING, TEXT)
ENV_START = Call(12, "env_start", NOTHING, VALUE)
ENV_STEP = Call(13, "env_step", VALUE, FLAG_REWARD_VALUE)
ENV_CLEANUP = Call(14, "env_cleanup", NOTHING, NOTHING)
ENV_MESSAGE = Call(19, "env_message", TEXT, TEXT)

RL_INIT = Call(20, "RL_init", NOTHING, TEXT)
RL_START = Call(21, "RL_start", NOTHING, TwoValues())
RL_STEP = Call(22, "RL_step", NOTHING, TwoValues("id"))
RL_CLEANUP = Call(23, "RL_cleanup", NOTHING, NOTHING)
RL_RETURN = Call(24, "RL_return", NOTHING, REWARD)
RL_NUM_STEPS = Call(25, "RL_num_steps", NOTHING, INT)
RL_NUM_EPISODES = Call(26, "RL_num_episodes", NOTHING, INT)
RL_EPISODE = Call(27, "RL_episode", Format("I"), INT)
RL_AGENT_MESSAGE = Call(33, "RL_agent_message", TEXT, TEXT)
RL_ENV_MESSAGE = Call(34, "RL_env_message", TEXT, TEXT)
RL_ENV_START = Call(36, "RL_env_start", NOTHING, VALUE)
RL_ENV_STEP = Call(37, "RL_env_step", VALUE, FLAG_REWARD_VALUE)
RL_AGENT_START = Call(38, "RL_agent_start", VALUE, VALUE)
RL_AGENT_STEP = Call(39, "RL_agent_step", REWARD_VALUE, VALUE)
RL_AGENT_END = Call(40, "RL_agent_end", REWARD, NOTHING)
