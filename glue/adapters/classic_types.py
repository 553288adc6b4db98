"""The types of the classic Python codec's `rlglue.types`, under their original names."""

from typing import Any, Self


class RL_Abstract_Type:
    """An observation or an action: lists of ints, of floats and of one-letter strings."""

    def __init__(self, numInts: int | None = None, numDoubles: int | None = None, numChars: int | None = None) -> None:
        self.intArray = [0] * (numInts or 0)
        self.doubleArray = [0.0] * (numDoubles or 0)
        self.charArray = [""] * (numChars or 0)

    def sameAs(self, otherAbstractType: "RL_Abstract_Type") -> bool:
        return _lists(self) == _lists(otherAbstractType)

    @classmethod
    def fromAbstractType(cls, theAbstractType: "RL_Abstract_Type") -> Self:
        """A copy."""
        new = cls()
        new.intArray, new.doubleArray, new.charArray = _lists(theAbstractType)
        return new

    def __repr__(self) -> str:
        return "{}(intArray={}, doubleArray={}, charArray={})".format(type(self).__name__, *_lists(self))


def _lists(value: RL_Abstract_Type) -> tuple[list[int], list[float], list[str]]:
    return list(value.intArray), list(value.doubleArray), list(value.charArray)


class Observation(RL_Abstract_Type):
    pass


class Action(RL_Abstract_Type):
    pass


class Observation_action:
    def __init__(self, theObservation: Observation | None = None, theAction: Action | None = None) -> None:
        self.o, self.a = theObservation or Observation(), theAction or Action()


class Reward_observation_terminal:
    def __init__(
        self, reward: float | None = None, theObservation: Observation | None = None, terminal: Any = None
    ) -> None:
        self.r, self.o, self.terminal = reward or 0.0, theObservation or Observation(), terminal or False


class Reward_observation_action_terminal(Reward_observation_terminal):
    def __init__(
        self,
        reward: float | None = None,
        theObservation: Observation | None = None,
        theAction: Action | None = None,
        terminal: Any = None,
    ) -> None:
        super().__init__(reward, theObservation, terminal)
        self.a = theAction or Action()
