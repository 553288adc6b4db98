"""Agents, and the parts that they are built from."""

from gluerl.agents.features import BicycleBasis, Features, FeatureVector, OneHot, TileCoding
from gluerl.agents.planning import policy_evaluation, policy_iteration, value_iteration
from gluerl.agents.policies import Policy, StochasticPolicy
from gluerl.agents.policies.tabular import TabularPolicy
from gluerl.agents.random_agent import RandomAgent
from gluerl.agents.recognizers import ActionSet, RecognizerModel, RolloutValues, rollout_values
from gluerl.agents.sarsa_lambda import SarsaLambda
from gluerl.agents.schedules import Exponential, Halving, Harmonic, Linear, PerEpisode
from gluerl.agents.tabular_agent import TabularAgent
from gluerl.agents.td_lambda import TDLambda
from gluerl.agents.traces import LinearLearner
from gluerl.agents.watkins_q_lambda import WatkinsQLambda

__all__ = [
    "ActionSet",
    "BicycleBasis",
    "Exponential",
    "FeatureVector",
    "Features",
    "Halving",
    "Harmonic",
    "Linear",
    "LinearLearner",
    "OneHot",
    "PerEpisode",
    "Policy",
    "RandomAgent",
    "RecognizerModel",
    "RolloutValues",
    "SarsaLambda",
    "StochasticPolicy",
    "TDLambda",
    "TabularAgent",
    "TabularPolicy",
    "TileCoding",
    "WatkinsQLambda",
    "policy_evaluation",
    "policy_iteration",
    "rollout_values",
    "value_iteration",
]
