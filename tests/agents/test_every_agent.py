"""What holds for every agent that the package exports."""

import inspect

import numpy as np
import pytest

from gluerl import Discrete, TaskSpec, agents, check_agent, run
from gluerl.agents.action_value_agent import ActionValueAgent
from gluerl.agents.linear_agent import LinearAgent
from gluerl.agents.models.forward import ForwardModel
from gluerl.agents.prediction_agent import PredictionAgent
from gluerl.compilation.marker import is_compiled
from gluerl.conformance.probes import BOX_ACTIONS, DISCRETE_ACTIONS, BoxProbe, DiscreteProbe
from support.dense_control import Nim

CLASSES = [cls for name in agents.__all__ if hasattr(cls := getattr(agents, name), "agent_step")]
LEARNERS = [cls for cls in CLASSES if issubclass(cls, ActionValueAgent | PredictionAgent | agents.ActorCritic)]
# What an agent needs if it cannot be built without arguments, or is slow with its defaults; and the task that suits it.
SPECIAL = {
    "OptionModels": ({"options": [agents.ActionSet([0]), agents.ActionSet([0, 1])]}, DiscreteProbe(DISCRETE_ACTIONS)),
    "WithPassenger": (
        {"driver": agents.SarsaLambda(), "passenger": agents.RecognizerModel(agents.ActionSet([0, 1]))},
        DiscreteProbe(DISCRETE_ACTIONS),
    ),
    "RecognizerModel": ({"recognizer": agents.ActionSet([0, 1])}, DiscreteProbe(DISCRETE_ACTIONS)),
    "TabularAgent": ({"policy": [0, 1, 2, 3, 0, 1]}, DiscreteProbe(DISCRETE_ACTIONS)),
    "CertaintyEquivalence": ({"update_every": 200}, DiscreteProbe(DISCRETE_ACTIONS)),
    "LQR": ({"update_every": 200}, BoxProbe(BOX_ACTIONS)),
    "LookAhead": ({"model": ForwardModel(), "horizon": 1, "candidates": 2, "update_every": 200}, BoxProbe(BOX_ACTIONS)),
    "InverseControl": ({"model": lambda state, change: change, "desired": np.negative}, BoxProbe(BOX_ACTIONS)),
}


def every(classes):
    return pytest.mark.parametrize("cls", classes, ids=lambda cls: cls.__name__)


@every(CLASSES)
def test_it_passes_the_check_and_compiles_if_it_is_marked(cls):
    arguments, environment = SPECIAL.get(cls.__name__, ({}, None))
    report = check_agent(cls(**arguments), environment)
    assert {"actions", "ending", "seeding"} <= report.passed.keys()
    assert ("compiled" in report.passed) == is_compiled(cls(**arguments)), report.remarks


@every(LEARNERS)
def test_a_cutoff_bootstraps_loses_no_update_and_leaks_nothing(cls):
    def values():
        return [agent.value(s) if hasattr(agent, "value") else agent.action_values(s)[0] for s in range(4)]

    whole_return = {"lambda_": 1, "n": 10}
    accepted = {name: value for name, value in whole_return.items() if name in inspect.signature(cls).parameters}
    agent = cls(alpha=0.5, initial_value=4, **accepted)
    agent.agent_init(TaskSpec(Discrete(4), Discrete(1), discount=0.5), np.random.default_rng(0))
    agent.agent_start(0), agent.agent_step(6.0, 1), agent.agent_step(10.0, 2), agent.agent_cutoff()
    # The errors are 6 + 2 − 4 and 10 + 2 − 4. All but the one-step methods pass half of the second back.
    first = 6 if cls in (agents.Sarsa, agents.QLearning, agents.ExpectedSarsa) else 8
    assert values() == pytest.approx([first, 8, 4, 4])
    agent.agent_start(3), agent.agent_end(100.0)
    assert values() == pytest.approx([first, 8, 4, 52])


@every([agents.MonteCarlo, agents.MonteCarloControl, agents.NStepSarsa, agents.NStepTD, agents.LambdaReturn])
def test_freezing_in_mid_episode_cuts_off_the_returns_under_way(cls):
    agent = cls(alpha=1)
    agent.agent_init(TaskSpec(Discrete(4), Discrete(1)), np.random.default_rng(0))
    agent.agent_start(0), agent.agent_step(2.0, 1)
    agent.agent_freeze(True), agent.agent_step(3.0, 2), agent.agent_freeze(False)
    agent.agent_step(5.0, 3), agent.agent_end(7.0)
    assert agent.weights.tolist() == [[2, 0, 0, 7]]


@every([cls for cls in CLASSES if issubclass(cls, LinearAgent) and cls.__name__ not in SPECIAL])
def test_it_keeps_to_the_allowed_actions_and_learns_nothing_while_frozen(cls):
    run(agent := cls(), Nim(gust=0.3), steps=200, max_episode_steps=4, compile=False)
    before = agent.weights
    steps = run(agent, Nim(), steps=50, max_episode_steps=3, learn=False, transitions=True, compile=False).transitions
    assert (steps.action < steps.observation).all()
    assert before.any()
    assert np.array_equal(agent.weights, before)
