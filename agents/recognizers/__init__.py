"""Option models, learned off-policy with recognizers (Frank & Precup)."""

from gluerl.agents.recognizers.action_set import ActionInterval, ActionSet
from gluerl.agents.recognizers.elimination import eliminate_actions
from gluerl.agents.recognizers.linear_elimination import eliminate_actions_linear
from gluerl.agents.recognizers.model import RecognizerModel
from gluerl.agents.recognizers.option import Option
from gluerl.agents.recognizers.option_model import OptionModel
from gluerl.agents.recognizers.option_models import OptionModels
from gluerl.agents.recognizers.passenger import WithPassenger
from gluerl.agents.recognizers.planning import plan_options
from gluerl.agents.recognizers.rollouts import RolloutValues, rollout_values
from gluerl.agents.recognizers.termination import learn_termination

__all__ = [
    "ActionInterval",
    "ActionSet",
    "Option",
    "OptionModel",
    "OptionModels",
    "RecognizerModel",
    "RolloutValues",
    "WithPassenger",
    "eliminate_actions",
    "eliminate_actions_linear",
    "learn_termination",
    "plan_options",
    "rollout_values",
]
