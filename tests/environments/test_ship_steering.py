import math

import numpy as np
import pytest

from gluerl import Box, Discrete, TaskSpec
from gluerl.environments import ShipSteering

EAST, NORTH, WEST, SOUTH = 0, math.pi / 2, -math.pi, -math.pi / 2
TOP_RATE = math.pi / 12
STRAIGHT = np.zeros(1)


@pytest.mark.parametrize(("field", "size"), [("small", 150), ("large", 1000)])
@pytest.mark.parametrize(("kind", "actions"), [("continuous", Box(-TOP_RATE, TOP_RATE)), ("discrete", Discrete(5))])
def test_the_task(field, size, kind, actions):
    observations = Box([0, 0, -math.pi, -TOP_RATE], [size, size, math.pi, TOP_RATE])
    assert ShipSteering(field, kind).env_init(np.random.default_rng(0)) == TaskSpec(observations, actions, 0.99)


@pytest.mark.parametrize(
    ("kind", "action"), [("continuous", np.array([-TOP_RATE])), ("continuous", np.array([-9.0])), ("discrete", 0)]
)
def test_ten_steps_hard_to_starboard(started, episode, kind, action):
    steps = episode(started(ShipSteering(actions=kind)), lambda _: action, limit=10)
    assert steps[-1].observation == pytest.approx((3.853727, 17.244253, 0.924338, -0.184868), abs=5e-7)
    assert [step.reward for step in steps] == [-1] * 10


@pytest.mark.parametrize("action", np.arange(5))
def test_the_five_turn_rates(started, action):
    step = started(ShipSteering(actions="discrete", start=(75, 75, 0, 0))).env_step(action)
    assert step.observation[3] == pytest.approx((action - 2) * math.pi / 24 * (1 - 0.96**3))


@pytest.mark.parametrize("sign", [1, -1])
def test_the_heading_wraps(started, sign):
    step = started(ShipSteering(start=(75, 75, sign * 3.1, sign * 0.2))).env_step(np.array([sign * 0.2]))
    assert step.observation[2] == pytest.approx(sign * (3.22 - math.tau))


@pytest.mark.parametrize(
    ("start", "end"),
    [((149, 9, EAST), (150, 9)), ((9, 149, NORTH), (9, 150)), ((1, 9, WEST), (0, 9)), ((9, 1, SOUTH), (9, 0))],
)
def test_leaving_the_field(started, start, end):
    step = started(ShipSteering(start=(*start, 0))).env_step(STRAIGHT)
    assert (step.reward, step.terminal) == (-100, True)
    assert step.observation[:2] == pytest.approx(end)


@pytest.mark.parametrize(
    ("field", "start", "end"),
    [
        ("small", (109, 110, EAST), (110.2, 110)),  # The ship stops at the tick that crosses.
        ("small", (110, 110.5, SOUTH), (110, 109.9)),
        ("small", (119, 100, EAST), (120.2, 100)),  # Touching a post counts.
        ("large", (351, 399, NORTH), (351, 400.2)),
        ("large", (449, 401.5, SOUTH), (449, 399.7)),
        ("large", (349, 400, EAST), (350.2, 400)),
    ],
)
def test_passing_the_gate(started, field, start, end):
    step = started(ShipSteering(field, start=(*start, 0))).env_step(STRAIGHT)
    assert (step.reward, step.terminal) == (0, True)
    assert step.observation[:2] == pytest.approx(end)


@pytest.mark.parametrize(
    ("field", "start"),
    [
        ("small", (119, 99.9, EAST)),
        ("small", (105, 105, EAST)),
        ("small", (115, 115, EAST)),
        ("large", (349.9, 399, NORTH)),
        ("large", (450.1, 399, NORTH)),
        ("large", (100, 400, EAST)),  # In line with the gate, but far from it.
        ("large", (109, 110, EAST)),
    ],
)
def test_missing_the_gate(started, field, start):
    step = started(ShipSteering(field, start=(*start, 0))).env_step(STRAIGHT)
    assert (step.reward, step.terminal) == (-1, False)


def test_a_ship_circles_until_it_is_cut_off(started, episode):
    ship, helm = started(ShipSteering(start=(50, 50, 0, TOP_RATE))), np.array([TOP_RATE])
    assert len(episode(ship, lambda _: helm, limit=5001)) == 5001
    ship.cutoff = 20
    for _ in range(2):
        assert [step[2:] for step in episode(ship, lambda _: helm)] == [(False, False)] * 19 + [(False, True)]


def test_ending_at_the_cutoff_is_an_ending(started):
    assert started(ShipSteering(start=(149, 9, EAST, 0), cutoff=1)).env_step(STRAIGHT)[2:] == (True, False)
