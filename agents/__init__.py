"""Agents, and the parts that they are built from."""

from gluerl.agents.emphatic_td_lambda import EmphaticTDLambda
from gluerl.agents.features import BicycleBasis, Features, FeatureVector, OneHot, TileCoding
from gluerl.agents.gtd_lambda import GTDLambda
from gluerl.agents.lambda_return import LambdaReturn
from gluerl.agents.monte_carlo import MonteCarlo
from gluerl.agents.n_step_td import NStepTD
from gluerl.agents.offline_td_lambda import OfflineTDLambda
from gluerl.agents.per_decision_td_lambda import PerDecisionTDLambda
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
from gluerl.agents.traces.per_state import PerState
from gluerl.agents.true_online_td_lambda import TrueOnlineTDLambda
from gluerl.agents.watkins_q_lambda import WatkinsQLambda

__all__ = [
    "ActionSet",
    "BicycleBasis",
    "EmphaticTDLambda",
    "Exponential",
    "FeatureVector",
    "Features",
    "GTDLambda",
    "Halving",
    "Harmonic",
    "LambdaReturn",
    "Linear",
    "LinearLearner",
    "MonteCarlo",
    "NStepTD",
    "OfflineTDLambda",
    "OneHot",
    "PerDecisionTDLambda",
    "PerEpisode",
    "PerState",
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
    "TrueOnlineTDLambda",
    "WatkinsQLambda",
    "policy_evaluation",
    "policy_iteration",
    "rollout_values",
    "value_iteration",
]
