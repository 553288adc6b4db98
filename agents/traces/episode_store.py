"""The steps that a forward-view method has yet to learn from."""

from typing import Any

import numpy as np

from gluerl import TaskError, compiled
from gluerl.agents.features.base import Features
from gluerl.agents.features.vector import FeatureVector

MOST_STORED = 2**24
"""The limit on the steps held at once. They may have four times as many non-zero features."""
REWARD, NOTE = 0, 1
START, ACTION, KEY = 0, 1, 2


def moved(array: Any, first: int, last: int, length: int) -> Any:
    """A new array of this length that begins with array[first:last]."""
    result = np.zeros(length, array.dtype)
    for i in range(first, last):
        result[i - first] = array[i]
    return result


@compiled(boundscheck=False, constants=("width",))
class EpisodeStore:
    """A queue of steps (φ(s), a, r), numbered from the oldest. Every operation takes constant time, amortised.

    `push` a step when its action is chosen, and `pay` it when its reward comes. Of the `count` steps, `paid` have their
    reward: all after an ending, and otherwise all but the newest, which is then the step to bootstrap from.
    The methods that take a step's number do not check it.

    Args:
        features: A feature map that has been set up.
        notes: How many numbers the owner may keep with each step, through `note` and `set_note`.
    """

    def __init__(self, features: Features, notes: int = 1) -> None:
        self.x, self.width = features.vector(), NOTE + notes
        self.rows = 64
        self.numbers, self.labels = np.zeros(self.rows * self.width), np.zeros(3 * self.rows, np.int64)
        self.indices, self.values = np.zeros(0, np.uint32), np.zeros(0)
        self.oldest = self.count = self.paid = self.entries = 0

    def clear(self) -> None:
        self.oldest = self.count = self.paid = self.entries = 0

    def push(self, x: FeatureVector, action: int = 0, key: int = 0) -> None:
        """Add a step. `key` is any whole number by which the owner knows it."""
        if self.oldest + self.count == self.rows or self.entries + x.count > len(self.indices):
            self.make_room(x.count)
        row, start = self.oldest + self.count, self.entries
        labels, indices, values = self.labels, self.indices, self.values
        labels[3 * row + START], labels[3 * row + ACTION], labels[3 * row + KEY] = start, action, key
        for k in range(x.count):
            indices[start + k] = x.index(k)
            if not self.x.binary:
                values[start + k] = x.value(k)
        self.entries += x.count
        self.count += 1

    def pay(self, reward: float) -> None:
        """Record the reward that followed the newest step."""
        self.numbers[(self.oldest + self.count - 1) * self.width + REWARD] = reward
        self.paid = self.count

    def drop_oldest(self) -> None:
        self.oldest += 1
        self.count -= 1
        self.paid -= 1

    def phi(self, t: int) -> FeatureVector:
        """φ(s_t), in a vector that the next call overwrites."""
        x, row, indices, values = self.x, self.oldest + t, self.indices, self.values
        start = self.labels[3 * row + START]
        if not x.full:
            x.filled = int((self.entries if t == self.count - 1 else self.labels[3 * row + 3 + START]) - start)
        for k in range(x.count):
            x.indices[k] = indices[start + k]
            if not x.binary:
                x.values[k] = values[start + k]
        return x

    def action(self, t: int) -> int:
        return int(self.labels[3 * (self.oldest + t) + ACTION])

    def key(self, t: int) -> int:
        return int(self.labels[3 * (self.oldest + t) + KEY])

    def reward(self, t: int) -> float:
        """The reward that followed step t."""
        return float(self.numbers[(self.oldest + t) * self.width + REWARD])

    def note(self, t: int, which: int = 0) -> float:
        return float(self.numbers[(self.oldest + t) * self.width + NOTE + which])

    def set_note(self, t: int, value: float, which: int = 0) -> None:
        self.numbers[(self.oldest + t) * self.width + NOTE + which] = value

    def value(self, learner: Any, t: int) -> float:
        """V(s_t) or Q(s_t, a_t) under the present weights. It is 0 after the last step of an ended episode."""
        return float(learner.value(self.phi(t), self.action(t))) if t < self.count else 0.0

    def learn(self, learner: Any, t: int, target: float, alpha: float) -> None:
        """θ += α(target − θᵀφ)φ, for step t."""
        x, action = self.phi(t), self.action(t)
        learner.add(x, action, alpha * (target - learner.value(x, action)))

    def defer(self, x: FeatureVector, step: float) -> None:
        """Store the increment θ += step · φ, for `apply_notes` to make."""
        self.push(x)
        self.pay(0.0)
        self.set_note(self.count - 1, step)

    def apply_notes(self, learner: Any) -> None:
        """θ += Σ note · φ over the paid steps: the end of an off-line method's episode."""
        for t in range(self.paid):
            learner.add(self.phi(t), self.action(t), self.note(t))

    def note_returns(self, learner: Any, gamma: float) -> None:
        """Make each paid step's note its return. After a cut-off, the newest step's value stands for the rest."""
        total = self.value(learner, self.paid)
        for t in range(self.paid - 1, -1, -1):
            total = self.reward(t) + gamma * total
            self.set_note(t, total)

    def make_room(self, entries: int) -> None:
        """Move the live steps to the front of arrays that they half fill at most."""
        first, last = self.oldest, self.oldest + self.count
        start = int(self.labels[3 * first + START]) if self.count else self.entries
        live = self.entries - start
        if self.count >= MOST_STORED or live >= 4 * MOST_STORED:
            raise TaskError(
                "This method stores its episode, and {:,} steps are too many for memory. "
                "Limit the episodes' length with max_episode_steps.",
                self.count,
            )
        self.rows = max(self.rows, 2 * self.count)
        room = max(len(self.indices), 2 * live + 64 * entries)
        self.numbers = moved(self.numbers, first * self.width, last * self.width, self.rows * self.width)
        self.labels = moved(self.labels, 3 * first, 3 * last, 3 * self.rows)
        self.indices = moved(self.indices, start, self.entries, room)
        if not self.x.binary:
            self.values = moved(self.values, start, self.entries, room)
        for row in range(self.count):
            self.labels[3 * row + START] -= start
        self.oldest, self.entries = 0, live
