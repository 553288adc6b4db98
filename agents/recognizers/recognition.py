"""The recognition probability μ(s) = Σₐ b(s, a) c(s, a): learned, or exact for comparison."""

import math
from typing import Any

from gluerl import compiled
from gluerl.agents.features import Features, FeatureVector
from gluerl.agents.recognizers.option import Recognizer, recognition
from gluerl.agents.traces import LinearLearner

LARGEST_LOGIT = 30.0  # Keeps c/μ̂ finite.


@compiled
class LearnedRecognition:
    """Logistic regression on whether the behaviour's actions were recognized. It never sees the behaviour policy.

    μ̂ = 1 / (1 + exp(−wᵀφ(s)));   w += α′ (c − μ̂) φ(s)
    """

    def __init__(self, features: Features) -> None:
        self.learner = LinearLearner(features)

    def probability(self, observation: Any, x: FeatureVector) -> float:
        return 1.0 / (1.0 + math.exp(-max(self.learner.value(x), -LARGEST_LOGIT)))

    def learn(self, x: FeatureVector, step: float) -> None:
        self.learner.add(x, 0, step)


@compiled
class ExactRecognition:
    """The sum itself, from a behaviour policy that tells its probabilities."""

    def __init__(self, recognizer: Recognizer, behaviour: Any, actions: int) -> None:
        self.recognizer, self.behaviour, self.actions = recognizer, behaviour, actions

    def probability(self, observation: Any, x: FeatureVector) -> float:
        mu = 0.0
        for action in range(self.actions):
            if (c := recognition(self.recognizer, observation, action)) > 0.0:
                mu += c * self.behaviour.probability(observation, action)
        return mu

    def learn(self, x: FeatureVector, step: float) -> None:
        pass
