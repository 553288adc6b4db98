"""The bytes of every message. A frame is a code, a size and a payload, all big-endian."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from gluerl.errors import ProtocolError
from gluerl.protocol.layout import MOST_ITEMS, Value

HEADER = struct.Struct(">iI")
COUNTS = struct.Struct(">III")
LENGTH = struct.Struct(">I")
LARGEST_PAYLOAD = 32 * 2**20
"""Enough for an observation and an action that each have the most ints, doubles and chars."""

ROLES = {"experiment": 1, "agent": 2, "environment": 3}
TERMINATE = 35
GOING_ON, TERMINAL, CUT_OFF = 0, 1, 2
"""The terminal flag. RL-Glue's server takes any but the first two for a cut-off."""


class FrameError(ProtocolError):
    """A payload does not match its layout. The message goes on from "sent a frame that"."""


class Format:
    """A payload: first some numbers, in `struct`'s notation, and then some values."""

    def __init__(self, numbers: str = "", values: int = 0) -> None:
        self.numbers, self.count, self.values = struct.Struct(f">{numbers}"), len(numbers), range(values)

    def pack(self, items: Sequence[Any]) -> bytes:
        payload = self.numbers.pack(*items[: self.count])
        for value in items[self.count :]:
            ints, doubles, chars = value.ints, value.doubles, value.chars
            counts = len(ints), len(doubles), len(chars)
            payload += _value_struct(*counts).pack(*counts, *ints, *doubles, chars)
        return payload

    def unpack(self, payload: bytes | bytearray) -> tuple[Any, ...]:
        """Surplus bytes are ignored, as they are by RL-Glue."""
        try:
            items, offset = self.numbers.unpack_from(payload), self.numbers.size
            for _ in self.values:
                ints, doubles, chars = COUNTS.unpack_from(payload, offset)
                layout = _value_struct(ints, doubles, chars)
                fields = layout.unpack_from(payload, offset)
                items += (Value(fields[3 : 3 + ints], fields[3 + ints : -1], fields[-1]),)
                offset += layout.size
        except struct.error:
            raise _too_short(payload) from None
        return items


class Text(Format):
    """A payload of one string. Bytes that are not UTF-8 become surrogates, and so pass through intact."""

    def pack(self, items: Sequence[Any]) -> bytes:
        data = str.encode(items[0], "utf-8", "surrogateescape")
        return LENGTH.pack(len(data)) + data

    def unpack(self, payload: bytes | bytearray) -> tuple[Any, ...]:
        end = LENGTH.size + int.from_bytes(payload[: LENGTH.size])
        if len(payload) < end:
            raise _too_short(payload)
        return (payload[LENGTH.size : end].decode("utf-8", "surrogateescape"),)


@lru_cache(maxsize=256)
def _value_struct(ints: int, doubles: int, chars: int) -> struct.Struct:
    if max(ints, doubles, chars) > MOST_ITEMS:
        raise FrameError(
            f"has {ints:,} ints, {doubles:,} doubles and {chars:,} chars in a value, "
            f"where the limit is {MOST_ITEMS:,} of each"
        )
    return struct.Struct(f">III{ints}i{doubles}d{chars}s")


def _too_short(payload: bytes | bytearray) -> FrameError:
    return FrameError(f"is shorter than its layout: the payload ends after {len(payload):,} bytes")


@dataclass(frozen=True, slots=True)
class Call:
    """A request and its reply, which carry the same code."""

    code: int
    name: str
    request: Format
    reply: Format

    def frame(self, layout: Format, items: Sequence[Any]) -> bytes:
        try:
            payload = layout.pack(items)
            if len(payload) > LARGEST_PAYLOAD:
                raise FrameError(f"has {len(payload):,} bytes, where the limit is {LARGEST_PAYLOAD:,}")
        except FrameError as error:
            raise ProtocolError(f"{self.name} cannot send a frame that {error}.") from None
        except (struct.error, TypeError, UnicodeEncodeError) as error:
            raise ProtocolError(f"{self.name} can send only 32-bit ints, doubles, bytes and text: {error}.") from None
        return HEADER.pack(self.code, len(payload)) + payload


NOTHING, TEXT, VALUE, REWARD, INT = Format(), Text(), Format(values=1), Format("d"), Format("i")
REWARD_VALUE, FLAG_REWARD_VALUE = Format("d", 1), Format("id", 1)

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
RL_START = Call(21, "RL_start", NOTHING, Format(values=2))
RL_STEP = Call(22, "RL_step", NOTHING, Format("id", 2))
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
