"""Dicts, sets, deques, nested lists, closures and f-strings, against plain Python.

Each call takes the collections to machine code and back, so their order and identity are tested at every step.
"""

import heapq
import math
from collections import defaultdict, deque

import numpy as np
import pytest

from gluerl import CompileError, compiled
from gluerl.compilation import call
from support.alike import data_of

MOVES = {0: (0, 1), 1: (1, 0)}


def assert_calls_alike(cls, caplog):
    outcomes = []
    for compile_ in (True, False):
        instance = cls()
        for s in (1, 2, 3, 4, 5, 1, 2):
            call(instance, "step", s, compile=compile_)
        outcomes.append(data_of(instance))
    assert not caplog.messages  # It would say so, had it run plain.
    np.testing.assert_equal(*outcomes)


@compiled
class Collecting:
    def __init__(self):
        self.counts, self.returns, self.visited, self.recent = {}, defaultdict(list), set(), deque(maxlen=3)
        self.rows, self.episode, self.episodes, self.queue, self.arrays = [[0] * 2] * 2, [], [], [], []
        self.seen, self.replay, self.grid = [], [], np.eye(2)
        self.views = [self.grid[0], self.grid[:, 1]]

    def tally(self, table, key):
        table[key] = table.get(key, 0) + 0.5

    def step(self, s):
        for i in range(40):  # Enough for the table to be rebuilt, with deleted entries in it.
            self.tally(self.counts, i * s % 23)
            self.counts.pop(i % 7, 0.0)
            self.recent.append(i * s)
        self.recent.appendleft(-s)
        self.returns[s % 2].append(sum(self.counts.values()))
        for key, count in self.counts.items():
            self.counts[key] = count / 2
        self.visited.add(s)
        self.visited.discard(s - 2)
        self.seen.append(max(self.counts, key=self.counts.get) + (3 in self.visited) + self.recent[1])
        self.seen.append(self.recent.pop() + MOVES[s % 2][0] + MOVES.get(s, (7, 7))[1])
        self.rows[0][s % 2] += 0.5  # Both rows are one list.
        self.episode.append(s)
        if s == 2:
            self.episodes.append(self.episode)  # It goes on growing, by its other name.
        if s == 4:
            self.episode, self.visited = [], set()
        heapq.heappush(self.queue, -s)
        self.replay.append((s, None if s % 2 else (s, s + 1)))
        self.replay.sort(key=lambda transition: transition[0] % 3)
        for _, after in self.replay:
            self.seen.append(self.views[1][1] if after is None else after[1])
        self.arrays.append(np.zeros(2) + s)
        if len(self.arrays) > 2:
            self.arrays.pop(0)
            self.arrays.append(np.zeros(2) - s)
            self.seen.append((np.zeros(2) + 9)[0] + self.arrays[-2][0])  # It would reuse memory freed too soon.


def test_collections_come_back_in_order_and_still_shared(caplog):
    assert_calls_alike(Collecting, caplog)


@compiled
class Picking:
    def __init__(self):
        self.rows, self.best = [[0, 0], [0, 1]], [0.5]

    def step(self):
        self.best = max(self.rows)
        self.best[0] += 1


def test_a_list_that_is_picked_out_of_another_is_not_copied():
    with pytest.raises(CompileError, match="Use one type"):
        call(Picking(), "step")


def twice(function, x):
    return function(function(x))


@compiled
class Expressive:
    SCALE = 3

    def __init__(self):
        self.rng, self.q, self.seen, self.last = np.random.default_rng(0), np.arange(6.0).reshape(2, 3), [], None

    @classmethod
    def scaled(cls, x):
        return cls.SCALE * x

    def row(self):
        return self.q[1]

    def step(self, s):
        note, last, k = self.seen, self.last, 1

        def shift(x, by=2):
            return x + k * by

        k = s
        note.append(twice(shift, 1) + twice(lambda x: shift(x, by=self.scaled(1)), 0))
        note.append(any(self.rng.random() > 0.5 for _ in range(4)) + all(self.rng.random() > 0.3 for _ in range(4)))
        note.append(self.rng.random())  # Shows how many were drawn.
        note.append(next((i for i in range(4) if i > s), -1) + sum([1 for a in range(3) if last is None or a == last]))
        note.append(min((sum(i * j for j in range(s)) for i in range(s, 4)), default=-1))
        note.append(sorted(range(7), key=lambda i: i * s % 3, reverse=True)[2] + math.isclose(s, 2.0 + 1e-10))
        place = tuple(map(int, self.q[0][:1] * 0 + s % 2))
        note.append(self.q[place].max() + self.q[place][1] + self.q[(*place, 2)] + hash(place) % 99)
        note.append(abs(self.q[place]).max() + np.clip(self.q[place], 1, 4)[0])
        first, *others = self.q[0].tolist()
        note.append(first + others[1] + self.q[0][[0, 2]][1] + np.array([[1, 2], [s, 0.5]])[1, 1])
        self.row()[0] = s
        self.last = s


def test_closures_generators_and_unpacking(caplog):
    assert_calls_alike(Expressive, caplog)


@compiled
class Talkative:
    def step(self, s):
        print(f"{{{s:3d}}} {s / 3:.{s}f} {(s, 0.5)!r:>9}", s)
        raise ValueError(f"{s / 7:.1%} is too much")


def test_python_formats_what_is_printed_or_raised(capsys):
    with pytest.raises(ValueError, match=r"^28\.6% is too much$"):
        call(Talkative(), "step", 2)
    assert capsys.readouterr().out == "{  2} 0.67  (2, 0.5) 2\n"
