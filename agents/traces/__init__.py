"""The linear learner that the agents share."""

from gluerl.agents.traces.linear_learner import LinearLearner

__all__ = ["LinearLearner"]
