"""Agents, and the parts that they are built from."""

from gluerl.agents.features import Features, FeatureVector, OneHot, TileCoding
from gluerl.agents.policies import Policy, StochasticPolicy
from gluerl.agents.random_agent import RandomAgent
from gluerl.agents.recognizers import ActionSet, RecognizerModel, RolloutValues, rollout_values
from gluerl.agents.sarsa_lambda import SarsaLambda
from gluerl.agents.schedules import Exponential, Halving, Harmonic, Linear, PerEpisode
from gluerl.agents.td_lambda import TDLambda
from gluerl.agents.traces import LinearLearner
from gluerl.agents.watkins_q_lambda import WatkinsQLambda

__all__ = [
    "ActionSet",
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
    "TileCoding",
    "WatkinsQLambda",
    "rollout_values",
]
