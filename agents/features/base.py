"""What a feature map provides."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import wraps
from typing import Any, Self

from numpy.typing import ArrayLike

from gluerl import ParameterError, ProtocolError, TaskError, TaskSpec
from gluerl.agents.features.matrix import feature_matrix
from gluerl.agents.features.vector import FeatureVector
from gluerl.parameters import Configurable, whole
from gluerl.spaces import Space

MOST_WEIGHTS = 2**28
"""The limit on features × actions: 4 GB of weights and traces, if a run touches them all."""


class Features(Configurable, ABC):
    """Turns an observation into a sparse vector φ(s). Each action gets its own copy of the features."""

    size: int
    """The number of features."""
    active: float
    """m, how many are active at once. Default step sizes divide by it, so for graded features it bounds ‖φ‖²."""
    capacity: int | None = None
    """The most that are non-zero at once, where that is not `active`."""
    binary: bool = False
    """Whether all non-zero features are 1, which replacing traces need."""
    full: bool = False
    """Whether the number that are non-zero never varies."""
    space: Space | None = None
    """What `setup` last fitted."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "setup" in vars(cls):
            cls.setup = _remembering(cls.setup)  # type: ignore[method-assign]

    @abstractmethod
    def setup(self, space: Space) -> None:
        """Fit the observation space, setting `size` and `active`. Raise `TaskError` if it does not suit.

        It runs on a shallow copy, so assign new attributes, and set up any inner map through its `fitted`.
        """

    @abstractmethod
    def encode(self, observation: Any, x: FeatureVector) -> None:
        """Write φ(observation) into x: `x.clear()`, then `x.add(index, value)` for each non-zero feature."""

    def fitted(self, space: Space) -> Self:
        """A copy that is set up for these observations."""
        features = copy.copy(self)
        features.setup(space)
        return features

    def vector(self, most: int = MOST_WEIGHTS) -> FeatureVector:
        """A new vector for `encode` to write into, provided that there are at `most` so many features."""
        require_setup(self, "size", "active" if self.capacity is None else "capacity")
        if (size := whole("size", self.size)) > most:
            raise TaskError(
                f"{type(self).__name__}'s {size:,} features are too large for memory: the limit is {most:,}. "
                "Use fewer, or let them share weights: Hashed(features, size=2**20)."
            )
        capacity = whole("active", self.active) if self.capacity is None else whole("capacity", self.capacity)
        return FeatureVector(size, capacity, bool(self.binary), bool(self.full))

    def matrix(self, observations: ArrayLike, *, sparse: bool = False, compile: bool | None = None) -> Any:
        """Φ, with one row for each observation: a NumPy array, or with `sparse` a SciPy `csr_array`.

        Args:
            compile: Whether to encode in machine code. Unless given, large jobs are.
        """
        if self.space is None:
            raise ProtocolError(f"This {type(self).__name__} has no space yet. Use features.fitted(space).matrix(...).")
        return feature_matrix(self, self.space, observations, sparse, compile)

    def __add__(self, other: "Features") -> "Features":
        from gluerl.agents.features.concatenation import Concatenation

        return Concatenation(self, other)


def feature_map(name: str, value: object) -> Features:
    if isinstance(value, Features):
        return value
    repair = " Wrap a function in FunctionFeatures." if callable(value) and not isinstance(value, type) else ""
    raise ParameterError(f"{name} must be a feature map, such as TileCoding(tilings=8); got {value!r}.{repair}")


def require_setup(features: Features, *names: str) -> None:
    """Refuse a map that lacks these attributes, which `setup` gives it."""
    owner = type(features).__name__
    if missing := [name for name in names if not hasattr(features, name)]:
        if features.space is None:
            raise ProtocolError(
                f"This {owner} has no space yet. In agent_init, use features.fitted(task.observations)."
            )
        raise ProtocolError(f"{owner}.setup must set self.{missing[0]}.")


def _remembering(setup: Callable[..., None]) -> Callable[..., None]:
    @wraps(setup)
    def remember(self: Features, space: Space, *more: Any, **options: Any) -> None:
        if isinstance(space, TaskSpec):
            raise ParameterError(f"{type(self).__name__} fits a space, not a whole task: pass task.observations.")
        setup(self, space, *more, **options)
        self.space = space

    return remember
