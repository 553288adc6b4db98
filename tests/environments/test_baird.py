import numpy as np
import pytest
from matplotlib.figure import Figure

from gluerl import ParameterError, ProtocolError, check_environment, run
from gluerl.agents import RandomAgent, StochasticPolicy
from gluerl.environments import Baird


def test_it_conforms():
    assert check_environment(Baird()).passed


def test_the_behaviour_visits_all_states_equally_and_earns_nothing():
    agent = RandomAgent(StochasticPolicy(Baird.behaviour))
    data = run(agent, Baird(), steps=14_000, transitions=True, compile=False).transitions
    assert np.array_equal(data.next_observation == 6, data.action == 1)
    assert np.bincount(data.observation) == pytest.approx([2000] * 7, abs=4 * np.sqrt(2000 * 6 / 7))
    assert not data.reward.any()
    assert not data.terminal.any()


def test_the_features_can_represent_any_values_yet_the_expected_td_update_is_unstable():
    phi = Baird.feature_matrix()
    assert (phi @ Baird.initial_weights()).tolist() == [3] * 6 + [12]
    assert np.linalg.matrix_rank(phi) == 7
    assert [Baird.target(0, action) for action in (0, 1)] == [0, 1]
    assert np.linalg.eigvals(phi.T @ (phi - 0.99 * phi[6]) / 7).real.min() < -0.2


def test_it_starts_where_it_is_told_and_refuses_the_rest(started):
    assert started(Baird(start=6)).env_start() == 6
    with pytest.raises(ParameterError, match="from 0 to 6"):
        Baird(start=7)
    with pytest.raises(ProtocolError, match="dashed"):
        started(Baird()).env_step(2)


def test_a_trajectory_is_drawn_through_its_states():
    axes = Baird().draw(Figure().subplots(), [0, 6, 4])
    assert [[0, 2], [2.5, 0], [4, 2]] in [line.get_xydata().tolist() for line in axes.lines]
