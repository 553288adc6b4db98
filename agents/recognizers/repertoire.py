"""The parts of some options, each behind one call that takes the option's number."""

from collections.abc import Sequence
from typing import Any

from gluerl import TaskSpec, compiled
from gluerl.agents.recognizers import banks, candidates, option
from gluerl.agents.recognizers.option import Option


@compiled
class Repertoire:
    def __init__(self, options: Sequence[Option], task: TaskSpec) -> None:
        recognizers = [each.recognizer for each in options]
        self.recognizers = banks.of_recognizers(recognizers, task)
        self.betas = banks.of_states([each.beta for each in options])
        self.initiations = banks.of_states([each.initiation or 1.0 for each in options])
        self.candidates = candidates.for_task(recognizers, task)

    def recognizes(self, o: int, observation: Any, action: Any) -> float:
        """c(s, a)."""
        return float(self.recognizers.at(o, observation, action))

    def continuation(self, o: int, observation: Any) -> float:
        """1 − β(s)."""
        return option.going_on(self.betas.at(o, observation, 0), observation)

    def initiates(self, o: int, observation: Any) -> bool:
        return bool(self.initiations.at(o, observation, 0))

    def has_action(self, o: int, observation: Any) -> bool:
        return self.candidates.any_recognized(self, o, observation)

    def can_start(self, o: int, observation: Any) -> bool:
        return self.initiates(o, observation) and self.has_action(o, observation)
