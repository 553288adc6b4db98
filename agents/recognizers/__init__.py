"""Option models, learned off-policy with recognizers (Frank & Precup)."""

from gluerl.agents.recognizers.action_set import ActionInterval, ActionSet
from gluerl.agents.recognizers.model import RecognizerModel
from gluerl.agents.recognizers.option import Option
from gluerl.agents.recognizers.option_model import OptionModel
from gluerl.agents.recognizers.option_models import OptionModels
from gluerl.agents.recognizers.passenger import WithPassenger
from gluerl.agents.recognizers.rollouts import RolloutValues, rollout_values

__all__ = [
    "ActionInterval",
    "ActionSet",
    "Option",
    "OptionModel",
    "OptionModels",
    "RecognizerModel",
    "RolloutValues",
    "WithPassenger",
    "rollout_values",
]
