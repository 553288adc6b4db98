import random
import struct

import pytest

from gluerl import Value
from gluerl.protocol import frames
from support.wire import frame, step, text, value

CALLS = [call for call in vars(frames).values() if isinstance(call, frames.Call)]
REFUSALS = frames.FrameError, struct.error


def random_value(rng):
    ints = tuple(rng.randint(-(2**31), 2**31 - 1) for _ in range(rng.randrange(4)))
    doubles = tuple(rng.choice([rng.gauss(0, 1), 5e-324, float("-inf")]) for _ in range(rng.randrange(4)))
    return ints, doubles, rng.randbytes(rng.randrange(4))


def test_a_step_reply_byte_by_byte():
    data = bytes.fromhex("0000000d 0000001c 00000000 3ff0000000000000 00000001 00000000 00000000 00000007")
    assert frames.ENV_STEP.reply.pack(13, (0, 1.0, Value((7,)))) == data
    assert frames.ENV_STEP.reply.unpack(data) == (0, 1.0, Value((7,)))


def test_random_steps_match_frames_made_by_hand_and_no_prefix_is_accepted():
    rng, layout = random.Random(0), frames.RL_STEP.reply
    for _ in range(500):
        parts = random_value(rng), random_value(rng)
        items = (rng.randrange(3), rng.random(), *(Value(*part) for part in parts))
        data = frame(22, step(*items[:2], *(value(*part) for part in parts)))
        assert layout.pack(22, items) == data
        assert layout.unpack(data) == layout.unpack(data + b"surplus") == items
        for end in range(8, len(data)):
            with pytest.raises(struct.error):
                layout.unpack(data[:end])


def test_any_bytes_pass_through_a_string():
    rng = random.Random(1)
    for _ in range(2000):
        data = frame(10, text(rng.randbytes(rng.randrange(12))))
        assert frames.TEXT.pack(10, frames.TEXT.unpack(data)) == data


def test_noise_is_refused_or_else_read_from_its_own_bytes():
    rng, accepted = random.Random(2), 0
    for _ in range(20_000):
        layout = getattr(rng.choice(CALLS), rng.choice(["request", "reply"]))
        payload = bytes(rng.choices([0, 1, 2, 255], [40, 3, 1, 1], k=rng.randrange(60)))
        try:
            items = layout.unpack(frame(0, payload))
        except REFUSALS:
            continue
        accepted += 1
        assert payload.startswith(layout.pack(0, items)[8:])
    assert 5000 < accepted < 19_000


@pytest.mark.parametrize("counts", [(1_000_001, 0, 0), (0, 2**32 - 1, 0), (0, 0, 1_000_001)])
def test_counts_above_the_limit_are_refused_unread(counts):
    with pytest.raises(frames.FrameError, match="limit is 1,000,000"):
        frames.VALUE.unpack(frame(5, struct.pack(">III", *counts)))
