"""Option models, learned off-policy with recognizers (Frank & Precup)."""

from gluerl.agents.recognizers.action_set import ActionSet
from gluerl.agents.recognizers.model import RecognizerModel
from gluerl.agents.recognizers.rollouts import RolloutValues, rollout_values

__all__ = ["ActionSet", "RecognizerModel", "RolloutValues", "rollout_values"]
