"""A termination learned so that products of importance ratios keep a finite variance."""

import math
from typing import Any

import numpy as np

from gluerl import TaskSpec, Transitions, compiled
from gluerl.agents.features import Features
from gluerl.agents.recognizers import option
from gluerl.agents.recognizers.elimination import chance
from gluerl.agents.recognizers.option import OfState, Option
from gluerl.agents.recognizers.option_models import OptionModels
from gluerl.checked import accepts_tuples
from gluerl.parameters import suggesting

REPORTED_STATES = 1000


@compiled
class Squared:
    def __init__(self, recognizer: Any) -> None:
        self.recognizer = recognizer

    def __call__(self, observation: Any, action: Any) -> float:
        c = option.recognition(self.recognizer, observation, action)
        return c * c


@compiled
class LearnedTermination:
    """β(s) = max(β₀(s), 1 − √(q / E[ρ² | s]) / γ), so that E[(γ(1 − β)ρ)² | s] ≤ q.

    E[ρ² | s] = E[c² | s] / μ², which is 1/μ for a binary recognizer. Each moment is a mean over the log's rows
    that share the state's features, which needs no step size and so is sound on a short log too.

    Attributes:
        original: β₀.
        raised: The share of the log's states in which β is above β₀.
        mean_before, mean_after: β₀ and β, averaged over the log's states.
    """

    def __init__(self, original: OfState, moments: OptionModels, bound: float, states: Any) -> None:
        self.original, self.bound, self.gamma = original, bound, moments.gamma
        self.encoder, self.x = moments.encoder, moments.encoder.vector()
        sums, visits = moments.census.samples, moments.census.visits
        self.overall = sums.sum(axis=1) / visits.sum()  # It counts as one more row, for features that have none.
        self.means = (sums + self.overall[:, None]) / (visits + 1)
        before, after = np.array([(option.at(original, state), self(state)) for state in states]).T
        self.raised = float(np.mean(after > before + 1e-12))
        self.mean_before, self.mean_after = float(before.mean()), float(after.mean())

    @property
    def accepts_tuples(self) -> bool:
        return accepts_tuples(self.encoder) and not callable(self.original)

    def moment(self, which: int) -> float:
        """E[c | s] or E[c² | s], for the state in x."""
        x, total = self.x, 0.0
        for k in range(x.count):
            total += abs(x.value(k)) * self.means[which, x.index(k)]
        return float(total / x.norm() if total > 0.0 else self.overall[which])

    def __call__(self, observation: Any) -> float:
        self.encoder.encode(observation, self.x)
        going_on = option.continuation(self.original, observation)
        most = self.moment(0) * math.sqrt(self.bound / self.moment(1))
        return float(1.0 - (most / self.gamma if self.gamma * going_on > most else going_on))

    def __repr__(self) -> str:
        means = f"from {self.mean_before:.3g} to {self.mean_after:.3g} on average"
        return f"<beta raised in {self.raised:.0%} of the log's states, {means}>"


@suggesting
def learn_termination(
    given: Any,
    transitions: Transitions,
    features: Features | None = None,
    *,
    task: TaskSpec | None = None,
    gamma: float = 1.0,
    bound: float = 0.8,
    compile: bool = True,
) -> Option:
    """A new option, which stops sooner where the ratios are large. It is another option, and has another model.

    Args:
        given: An `Option`, or a recognizer alone.
        features: What the moments are averaged over. Tabular or tile coding, unless given.
        gamma: The discount of the model that is to be learned.
        bound: q, below 1. Each step multiplies the second moment of the ratios' product by at most this.
    """
    given, bound = given if isinstance(given, Option) else Option(given), chance("bound", bound)
    single_steps = [Option(each, beta=1.0) for each in (given.recognizer, Squared(given.recognizer))]
    moments = OptionModels(single_steps, features, method="stabilised", gamma=gamma)
    moments.fit(transitions, task, compile=compile)
    states = [moments.admit(state) for state in transitions.observation[:: 1 + len(transitions) // REPORTED_STATES]]
    beta = LearnedTermination(given.beta, moments, bound, states)
    return Option(given.recognizer, beta, given.initiation, f"{given.name or 'the option'}, with a learned termination")
