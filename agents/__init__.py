"""Agents, and the parts that they are built from."""

from gluerl.agents.actor_critic import ActorCritic
from gluerl.agents.approximators import MLP, Approximator
from gluerl.agents.demonstrations import (
    Learning,
    apprenticeship,
    behavioural_cloning,
    feature_expectations,
    inverse_rl,
    sampled_inverse_rl,
)
from gluerl.agents.emphatic_td_lambda import EmphaticTDLambda
from gluerl.agents.expected_sarsa import ExpectedSarsa
from gluerl.agents.features import (
    Bias,
    BicycleBasis,
    CoarseCoding,
    Concatenation,
    DiagonalStripes,
    Features,
    FeatureVector,
    Fourier,
    FunctionFeatures,
    Hashed,
    IrregularTiling,
    LogStripes,
    OneHot,
    Polynomial,
    RadialBasis,
    StateAggregation,
    TileCoding,
)
from gluerl.agents.features.state_action import StateActionFeatures
from gluerl.agents.gtd_lambda import GTDLambda
from gluerl.agents.lambda_return import LambdaReturn
from gluerl.agents.least_squares import LSTDLambda, lspi, lstd, resample
from gluerl.agents.models import (
    LQR,
    CertaintyEquivalence,
    CountedModel,
    ForwardModel,
    InverseControl,
    InverseModel,
    LookAhead,
)
from gluerl.agents.monte_carlo import MonteCarlo
from gluerl.agents.monte_carlo_control import MonteCarloControl
from gluerl.agents.n_step_sarsa import NStepSarsa
from gluerl.agents.n_step_td import NStepTD
from gluerl.agents.offline_td_lambda import OfflineTDLambda
from gluerl.agents.peng_q_lambda import PengQLambda
from gluerl.agents.per_decision_td_lambda import PerDecisionTDLambda
from gluerl.agents.planning import policy_evaluation, policy_iteration, value_iteration
from gluerl.agents.policies import Policy, StochasticPolicy
from gluerl.agents.policies.tabular import TabularPolicy
from gluerl.agents.policy_search import LinearPolicy, ParameterisedPolicy, finite_difference_gradient, policy_gradient
from gluerl.agents.q_learning import QLearning
from gluerl.agents.random_agent import RandomAgent
from gluerl.agents.recognizers import (
    ActionInterval,
    ActionSet,
    Option,
    OptionModel,
    OptionModels,
    RecognizerModel,
    RolloutValues,
    WithPassenger,
    eliminate_actions,
    eliminate_actions_linear,
    learn_termination,
    plan_options,
    rollout_values,
)
from gluerl.agents.regression import KernelRegression, LocallyWeighted, Regressor, Ridge
from gluerl.agents.sarsa import Sarsa
from gluerl.agents.sarsa_lambda import SarsaLambda
from gluerl.agents.schedules import Exponential, Halving, Harmonic, Linear, PerEpisode
from gluerl.agents.tabular_agent import TabularAgent
from gluerl.agents.td_lambda import TDLambda
from gluerl.agents.traces import LinearLearner
from gluerl.agents.traces.per_state import PerState
from gluerl.agents.true_online_sarsa_lambda import TrueOnlineSarsaLambda
from gluerl.agents.true_online_td_lambda import TrueOnlineTDLambda
from gluerl.agents.watkins_q_lambda import WatkinsQLambda

__all__ = [
    "LQR",
    "MLP",
    "ActionInterval",
    "ActionSet",
    "ActorCritic",
    "Approximator",
    "Bias",
    "BicycleBasis",
    "CertaintyEquivalence",
    "CoarseCoding",
    "Concatenation",
    "CountedModel",
    "DiagonalStripes",
    "EmphaticTDLambda",
    "ExpectedSarsa",
    "Exponential",
    "FeatureVector",
    "Features",
    "ForwardModel",
    "Fourier",
    "FunctionFeatures",
    "GTDLambda",
    "Halving",
    "Harmonic",
    "Hashed",
    "InverseControl",
    "InverseModel",
    "IrregularTiling",
    "KernelRegression",
    "LSTDLambda",
    "LambdaReturn",
    "Learning",
    "Linear",
    "LinearLearner",
    "LinearPolicy",
    "LocallyWeighted",
    "LogStripes",
    "LookAhead",
    "MonteCarlo",
    "MonteCarloControl",
    "NStepSarsa",
    "NStepTD",
    "OfflineTDLambda",
    "OneHot",
    "Option",
    "OptionModel",
    "OptionModels",
    "ParameterisedPolicy",
    "PengQLambda",
    "PerDecisionTDLambda",
    "PerEpisode",
    "PerState",
    "Policy",
    "Polynomial",
    "QLearning",
    "RadialBasis",
    "RandomAgent",
    "RecognizerModel",
    "Regressor",
    "Ridge",
    "RolloutValues",
    "Sarsa",
    "SarsaLambda",
    "StateActionFeatures",
    "StateAggregation",
    "StochasticPolicy",
    "TDLambda",
    "TabularAgent",
    "TabularPolicy",
    "TileCoding",
    "TrueOnlineSarsaLambda",
    "TrueOnlineTDLambda",
    "WatkinsQLambda",
    "WithPassenger",
    "apprenticeship",
    "behavioural_cloning",
    "eliminate_actions",
    "eliminate_actions_linear",
    "feature_expectations",
    "finite_difference_gradient",
    "inverse_rl",
    "learn_termination",
    "lspi",
    "lstd",
    "plan_options",
    "policy_evaluation",
    "policy_gradient",
    "policy_iteration",
    "resample",
    "rollout_values",
    "sampled_inverse_rl",
    "value_iteration",
]
