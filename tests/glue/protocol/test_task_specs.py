import dataclasses
import itertools
import math
import pickle
import random

import numpy as np
import pytest

from gluerl import Box, Discrete, ParameterError, ProtocolError, TaskError, TaskSpec, Value
from gluerl.protocol.layout import Layout
from support.wire import RECORDED, needs_recordings

INF = math.inf


def spec(observations="INTS (0 3)", actions="INTS (0 1)", rest="REWARDS (-1 1) EXTRA", discount="1"):
    head = f"VERSION RL-Glue-3.0 PROBLEMTYPE episodic DISCOUNTFACTOR {discount}"
    return f"{head} OBSERVATIONS {observations} ACTIONS {actions} {rest}"


def test_every_part_is_read_and_written_back():
    text = (
        "VERSION RL-Glue-3.0 PROBLEMTYPE bandit DISCOUNTFACTOR 0.5 OBSERVATIONS INTS (2 -1 POSINF) "
        "DOUBLES (UNSPEC 0.25) CHARCOUNT 1 ACTIONS INTS (1 3) (5 6) REWARDS (NEGINF 0.0) EXTRA two  spaces ACTIONS ("
    )
    task = TaskSpec.parse(text)
    assert task.observations == Box([-1, -1, -INF, 0], [INF, INF, 0.25, 255])
    assert (task.actions, task.discount, task.episodic, task.problem_type) == (Discrete(6), 0.5, True, "bandit")
    assert (task.rewards, task.extra) == ((-INF, 0), "two  spaces ACTIONS (")
    assert task.action_layout.ints == ((1, 3), (5, 6))
    assert str(task) == text


def test_our_own_task_is_written_as_version_3():
    task = TaskSpec(Box([0, 0, -INF], [1, 1, 2]), Discrete(3), 0.9, episodic=False)
    assert str(task) == (
        "VERSION RL-Glue-3.0 PROBLEMTYPE continuing DISCOUNTFACTOR 0.9 OBSERVATIONS DOUBLES (2 0.0 1.0) (NEGINF 2.0) "
        "ACTIONS INTS (0 2) REWARDS (UNSPEC UNSPEC) EXTRA "
    )
    assert TaskSpec.parse(str(task)) == task


@pytest.mark.parametrize(
    ("text", "layout"),
    [
        ("INTS (1 2)(3 4)", Layout(((1, 2), (3, 4)))),
        ("INTS   ( 2 1 2 )\t\r\n", Layout(((1, 2), (1, 2)))),
        ("", Layout()),
        ("INTS DOUBLES (-.5 1.0E-4)", Layout(doubles=((-0.5, 1e-4),))),
        ("doubles (3 4) ints (0 010) charcount 2", Layout(((0, 10),), ((3, 4),), 2)),
        ("INTS (0 0 0) (0 1.0) DOUBLES (0 0 0) CHARCOUNT 0", Layout(((0, 1),))),
    ],
)
def test_variants_of_a_space(text, layout):
    assert TaskSpec.parse(spec(text)).observation_layout == layout


@pytest.mark.parametrize(
    "rest", ["REWARDS (-1 1)", "REWARDS (1 -1 1) EXTRAS ", "rewards(-1 1)extra", "REWARDS (-1 1) "]
)
def test_variants_of_the_ending(rest):
    assert TaskSpec.parse(spec(rest=rest)) == TaskSpec.parse(spec())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (spec("INTS (0 1+2)"), "found '1+2'"),
        (spec("INTS (0 1.5)"), "whole number"),
        (spec("INTS (3 1)"), "is empty"),
        (spec("DOUBLES (POSINF POSINF)"), "is empty"),
        (spec("DOUBLES (0 inf)"), "expected a number"),
        (spec("DOUBLES (0 1e999)"), "expected a number"),
        (spec("DOUBLES (UNSPEC)"), "expected a number"),
        (spec("INTS (0 1) INTS (0 1)"), "expected ACTIONS"),
        (spec("INTS (600000 0 1) (600000 0 1)"), "1,000,000 dimensions"),
        (spec("CHARCOUNT 1e12"), "1,000,000 dimensions"),
        (spec(discount="2"), "discount factor"),
        (spec(rest="REWARDS (2 0 1)"), "one range"),
        (spec(rest=""), "expected REWARDS, but found the end"),
        ("2:e:2_[i]_[0,1]:1_[i]_[0,1]", "each of its 2"),
        ("2:e:1_[i]_[0;1]:1_[i]_[0,1]", "range such as"),
    ],
)
def test_a_mistake_is_named_at_once_or_when_the_contents_are_needed(text, cause):
    with pytest.raises(TaskError) as strict:
        TaskSpec.parse(text)
    lenient = TaskSpec.parse(text, strict=False)
    with pytest.raises(TaskError) as late:
        _ = lenient.actions
    assert cause in str(strict.value)
    assert cause in str(late.value)
    assert str(lenient) == text


def test_the_colon_format():
    task = TaskSpec.parse("2:c:3_[f, i,f]_[-1,1]_[0,9]_[,inf]:1_[i]_[1,4]:[0,5]")
    assert task.observation_layout == Layout(((0, 9),), ((-1, 1), (None, INF)))
    assert (task.actions, task.episodic, task.rewards) == (Discrete(4), False, (0, 5))
    assert TaskSpec.parse("2.0:e:1_[f]_[]:1_[i]_[0,1]").observations == Box(-INF, INF)
    assert TaskSpec.parse("3:e:1_[i]_[0,1]:1_[i]_[0,1]:[]:a: b").extra == "a: b"


@pytest.mark.parametrize(("text", "version"), [("", None), ("free {text}", None), ("VERSION Mine-1.0 (", "Mine-1.0")])
def test_an_empty_or_private_spec_is_kept_as_it_is(text, version):
    task = pickle.loads(pickle.dumps(TaskSpec.parse(text)))
    assert (str(task), task.text, task.version) == (text, text, version)
    with pytest.raises(TaskError, match="private format" if text else "empty"):
        _ = task.observations


@needs_recordings
def test_the_original_parsers_cases():
    tasks = [TaskSpec.parse(line) for line in (RECORDED / "task_specs.txt").read_text().splitlines()]
    assert [TaskSpec.parse(str(task)) for task in tasks] == tasks
    assert (tasks[0].observations.size, tasks[4].observations) == (3 + 3 + 1024, Discrete(108))


def test_replacing_a_space_replaces_its_layout():
    task = dataclasses.replace(TaskSpec.parse(spec(actions="INTS (3 4)")), observations=Box(0, 1))
    assert "OBSERVATIONS DOUBLES (0.0 1.0) ACTIONS INTS (3 4)" in task.text


@pytest.mark.parametrize("options", [{"rewards": (1, 0)}, {"rewards": 3}, {"extra": 3}, {"problem_type": "two words"}])
def test_what_could_not_be_written_is_refused(options):
    with pytest.raises(ParameterError, match=next(iter(options))):
        TaskSpec(Discrete(1), Discrete(1), **options)


def random_task(rng):
    def ends(number):
        low, high = sorted([number(), number()])
        return rng.choice([low, low, low, None, -INF]), rng.choice([high, high, high, None, INF])

    def ranges(number):
        return tuple(pair for _ in range(rng.randrange(3)) for pair in [ends(number)] * rng.randint(1, 3))

    def real():
        return rng.gauss(0, 1) * 10 ** rng.randint(-20, 20)

    seen, done = (Layout(ranges(lambda: rng.randint(-9, 9)), ranges(real), rng.choice([0, 0, 3])) for _ in range(2))
    extra = "".join(rng.choices([" ", "EXTRA", "(", "é", "\n"], k=rng.randrange(5)))
    layouts = {"observation_layout": seen, "action_layout": done}
    return TaskSpec(
        seen.space, done.space, rng.random(), rng.random() < 0.5, rewards=ends(real), extra=extra, **layouts
    )


def test_random_tasks_survive_the_round_trip():
    rng = random.Random(0)
    for task in (random_task(rng) for _ in range(1000)):
        assert TaskSpec.parse(str(task)) == task


def test_damaged_specs_are_refused_or_else_written_back_consistently():
    rng, refused = random.Random(1), 0
    for _ in range(3000):
        letters = list(rng.choice([str(random_task(rng)), "3:e:2_[i,f]_[0,9]_[-1,]:1_[i]_[0,3]:[0,5]:x"]))
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(letters))
            letters[at : at + rng.randrange(3)] = rng.choice(["", *"()[]_:,. -e9\0٣"])
        try:
            task = TaskSpec.parse("".join(letters))
        except TaskError:
            refused += 1
        else:
            assert TaskSpec.parse(str(task)) == task
    assert 500 < refused < 2900


@pytest.mark.parametrize("ranges", [[(-2, 1)], [(1, 3), (-1, 0), (7, 7)], []])
def test_bounded_ints_are_numbered_in_dictionary_order(ranges):
    layout = Layout(tuple(ranges))
    values = [Value(ints) for ints in itertools.product(*(range(low, high + 1) for low, high in ranges))]
    assert layout.space == Discrete(len(values))
    assert [layout.decode(value) for value in values] == list(range(len(values)))
    assert [layout.encode(index) for index in range(len(values))] == values
    assert [layout.encode(index) for index in np.arange(len(values))] == values
    for outside in -1, len(values), 0.5:
        with pytest.raises(ProtocolError, match="not in Discrete"):
            layout.encode(outside)


def test_too_many_combinations_make_a_box():
    assert Layout(((0, 1),) * 24).space == Discrete(2**24)
    assert Layout(((0, 1),) * 25).space == Box([0] * 25, 1)
    assert Layout(((0, None),)).space == Box(0, INF)


def test_a_mixed_value_is_a_vector_and_is_rounded_on_the_way_back():
    layout = Layout(((0, 9),), ((0, 1),), 3)
    assert layout.decode(Value((4,), (0.5,), b"ab")).tolist() == [4, 0.5, 97, 98, 0]
    assert layout.encode([3.6, 0.6, 97.2, 98, 0]) == Value((4,), (0.6,), b"ab\0")
    with pytest.raises(ProtocolError, match="chars from 0 to 255"):
        layout.encode([0, 0, 0, 0, 256])


@pytest.mark.parametrize("value", [Value(), Value((7,)), Value((1, 1)), Value((1,), (0.5,))])
def test_only_a_terminal_observation_may_break_the_layout(value):
    layout = Layout(((1, 6),))
    assert (layout.decode_terminal(value), layout.decode_terminal(Value((6,)))) == (0, 5)
    with pytest.raises(ProtocolError, match="the task spec declares"):
        layout.decode(value)
