"""How far the data bear out the model of one option."""

import copy
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from gluerl import TaskError
from gluerl.agents.features import FeatureVector
from gluerl.agents.recognizers.census import FEWEST_SAMPLES
from gluerl.agents.recognizers.least_squares import DURATION, ENDING
from gluerl.spaces import Floats

if TYPE_CHECKING:
    from gluerl.agents.recognizers.option_models import OptionModels

LEAST_MU = 0.01
MOST_LOST = 0.05  # The share of an option's runs that may go astray.


@dataclass(frozen=True)
class Support:
    """The data behind a prediction. It is true if there is no `problem`."""

    visits: float
    """The steps that had the rarest of this state's features."""
    samples: float
    """Likewise, the recognized steps."""
    mu: float
    """The share of recognized steps among those with this state's features."""
    problem: str
    """Why the prediction is not to be trusted, or ""."""

    def __bool__(self) -> bool:
        return not self.problem


class Evidence:
    """Its methods take an observation that the learner has admitted, and its features x."""

    def __init__(self, learner: "OptionModels", o: int) -> None:
        self.learner, self.o = learner, o

    def support(self, observation: Any, x: FeatureVector) -> Support:
        learner, o, active = self.learner, self.o, x.indices[: x.count][x.values[: x.count] != 0]
        visits, samples = learner.census.visits[active], learner.census.samples[o, active]
        least, fewest = (float(counts.min()) if len(counts) else 0.0 for counts in (visits, samples))
        mu, problem = min(1.0, float(samples.sum() / visits.sum())) if visits.any() else 0.0, ""
        if not learner.repertoire.initiates(o, observation):
            problem = "outside the initiation set"
        elif not learner.has_action(o, observation):
            problem = "no action is recognized"
        elif least < FEWEST_SAMPLES:
            problem = "hardly visited"
        elif mu < LEAST_MU or self.is_dead_end(observation, x):
            problem = "mu is near 0"
        elif fewest < FEWEST_SAMPLES:
            problem = "few recognized actions"
        elif learner.dead_ends.doubts(o) > MOST_LOST * self.runs:
            problem = "the option may be forced to stop"
        elif self.never_ends(x):
            problem = "the option never ends"
        elif self.mistaken() > MOST_LOST:
            problem = "forced stops were found late"
        elif learner.least_squares and abs(1 - x.dot(self.accounted())) > MOST_LOST:
            problem = "the option leads out of the data"
        return Support(least, fewest, mu, problem)

    def require_model(self, x: FeatureVector | None = None) -> None:
        """Refuse what would be wrong, and not merely uncertain."""
        if self.never_ends(x):
            raise TaskError(
                f"In the data so far {self.learner.name(self.o)} never ends{' from this state' * (x is not None)}, "
                "so its model has no limit. Raise beta, lower gamma, or gather data in which it ends."
            )
        if (mistaken := self.mistaken()) > MOST_LOST:
            raise TaskError(
                f"The stream showed only late on where {self.learner.name(self.o)} has no recognized action and must "
                f"stop, so up to {min(mistaken, 1):.0%} of its runs were summed wrongly. Run for longer, fit the "
                "steps as a log, or give beta = 1 there."
            )

    @property
    def runs(self) -> float:
        """About how many times the data show the option from start to end."""
        return max(float(self.learner.endings[self.o]), 1.0)

    def is_dead_end(self, observation: Any, x: FeatureVector) -> bool:
        ends = copy.copy(self.learner.dead_ends)  # The stream may be under way, in another state.
        ends.tiles = ends.tiles.copy()
        ends.arrive(observation, x)
        return ends.is_dead(self.o)

    def dead_states(self) -> Any:
        """The dead ends of a table. The learner went on into them, as if they were worth 0."""
        ends = self.learner.dead_ends
        return np.flatnonzero(ends.dead(self.o)) if ends.table else np.zeros(0, np.int64)

    def mistaken(self) -> float:
        """The share of runs that were stopped, or let go on, by mistake. Steps forget those, but sums do not."""
        if not self.learner.least_squares:
            return 0.0
        return self.learner.solution(self.o).once("mistaken", lambda: self.learner.mistakes(self.o) / self.runs)

    def accounted(self) -> Floats:
        """The weights of the chance that the option ends within the data, which should be 1."""
        solved = self.learner.solution(self.o)

        def work_out() -> Floats:
            if not len(dead := self.dead_states()):
                return solved.weights[:, ENDING]
            lost = -self.learner.system.a.block(self.o)[:, dead].sum(axis=1)
            return solved.weights[:, ENDING] + solved.solver(1)(lost[:, None])[:, 0]

        return solved.once("accounted", work_out)

    def never_ends(self, x: FeatureVector | None) -> bool:
        learner, o = self.learner, self.o
        if x is not None and learner.least_squares:
            return abs(x.dot(self.accounted())) < 1e-9 and x.dot(learner.solution(o).weights[:, DURATION]) > 0
        return bool(learner.samples[o] and not learner.endings[o] and not len(self.dead_states()))
