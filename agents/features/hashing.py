"""Hashing (Sutton & Barto 2018, section 9.5.4): memory for the features that occur, instead of all that could."""

from typing import Any

import numpy as np

from gluerl import compiled
from gluerl.agents.features.base import MOST_WEIGHTS, Features, feature_map
from gluerl.agents.features.vector import FeatureVector
from gluerl.checked import accepts_tuples
from gluerl.parameters import choice, whole
from gluerl.spaces import Space

LOW_BITS = 0xFFFFFFFF
MOST_KEYS = 2**62


def mix(bits: int) -> int:
    """Scramble 32 bits. No product passes 63 bits, so compiled code agrees with Python."""
    bits = ((bits >> 16) ^ bits) * 0x45D9F3B & LOW_BITS
    bits = ((bits >> 16) ^ bits) * 0x45D9F3B & LOW_BITS
    return (bits >> 16) ^ bits


def scatter(key: int, places: int) -> int:
    """One of so many places, the same on every run."""
    return mix(mix(key >> 32) ^ (key & LOW_BITS)) * places >> 32


@compiled(boundscheck=False, constants=("first_sight",))
class Hashed(Features):
    """Another map's features, in `size` slots. Unrelated features may share a slot; the resolution is unchanged.

    When two active features collide, their slot counts twice. Each action has slots of its own.

    Args:
        features: Usually a `TileCoding` too fine to store. It may have up to 2⁶² features.
        slots: "fixed" hashes each feature. "first-sight" hands out slots in the order in which features appear, so
            that none collide until all are taken. Latecomers are then hashed.

    Attributes:
        used: How many slots have been taken.
        collisions: How often a feature was sent to a slot that another had taken.
        recording: Set it to False to look without taking slots or counting.
    """

    def __init__(self, features: Features, size: int = 4096, slots: str = "fixed") -> None:
        self.features, self.size = feature_map("features", features), whole("size", size, 1, MOST_WEIGHTS)
        self.slots = choice("slots", slots, ("fixed", "first-sight"))

    @property
    def accepts_tuples(self) -> bool:
        return accepts_tuples(self.inner)

    def setup(self, space: Space) -> None:
        self.inner = self.features.fitted(space)
        self.keys = self.inner.vector(MOST_KEYS)
        self.active, self.capacity = self.inner.active, self.keys.capacity
        self.binary, self.full = self.keys.binary, self.keys.full
        self.first_sight, self.recording = self.slots == "first-sight", True
        self.owners = np.zeros(self.size, np.int64)  # One more than the feature that took each slot, or 0.
        self.directory = np.zeros(2 * self.size * self.first_sight, np.int32)  # One more than a slot, or 0.
        self.used = self.collisions = 0

    def encode(self, observation: Any, x: FeatureVector) -> None:
        keys = self.keys
        self.inner.encode(observation, keys)
        x.clear()
        for k in range(keys.count):
            key = keys.index(k)
            slot = self.look_up(key) if self.first_sight else scatter(key, self.size)
            if self.recording:
                self.record(key, slot)
            x.add(slot, keys.value(k))

    def look_up(self, key: int) -> int:
        """The key's own slot, or else the next free one. The directory is probed linearly, and at most half full."""
        directory = self.directory
        place = scatter(key, len(directory))
        while directory[place]:
            slot = int(directory[place]) - 1
            if self.owners[slot] == key + 1:
                return slot
            place = place + 1 if place + 1 < len(directory) else 0
        if self.used == self.size:
            return scatter(key, self.size)
        if self.recording:
            directory[place] = self.used + 1
        return self.used

    def record(self, key: int, slot: int) -> None:
        if self.owners[slot] == 0:
            self.owners[slot] = key + 1
            self.used += 1
        elif self.owners[slot] != key + 1:
            self.collisions += 1
