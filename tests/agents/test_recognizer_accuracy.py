"""How close the recognizer learner comes to the truth, at the sizes of the studies.

PuddleWorld's truth is from dynamic programming. The ship's is from rollouts, which have their own tests.
"""

from functools import cache

import numpy as np
import pytest

from gluerl import run
from gluerl.agents import ActionSet, Halving, RandomAgent, RecognizerModel, StochasticPolicy, TileCoding, rollout_values
from gluerl.environments import PuddleWorld
from gluerl.experiments.studies.ship_recognizers import ship, towards_gate, visited
from support.puddle_truth import POINTS, rms, swirl, true_model

UP_AND_RIGHT = ActionSet([0, 1, 2, 3])
PAPER_TILES, FINE_TILES = TileCoding(tilings=4, tiles=3.25), TileCoding(tilings=8, tiles=7.125)
SHIP_TILES = TileCoding(8, (5.125, 5.125, 8, 2.125), wrap=[2])
STABILISED = {"method": "stabilised", "cut": 10, "cap": 0.5, "alpha": Halving(0.05), "mu_alpha": Halving(0.005)}


def learn(agent, environment, steps, seed):
    # Uncompiled, these runs would take hours to fail.
    first = run(agent, environment, steps=1)
    assert (first.speed, first.notes) == ("compiled", ())
    run(agent, environment, steps=steps, seed=seed)
    return agent


def puddle_agent(features, steps=25_600_000, seed=0, **settings):
    return learn(RecognizerModel(UP_AND_RIGHT, features, **settings), PuddleWorld(), steps, seed)


def values(agent, states=POINTS):
    return np.array([agent.value(state) for state in states])


@cache
def ship_truth():
    states = visited(2000, seed=1000)
    return states, rollout_values(ship(), towards_gate, states, rollouts=50).mean


def ship_values(features, seed=0, **settings):
    return values(learn(RecognizerModel(towards_gate, features, **settings), ship(), 6_400_000, seed), ship_truth()[0])


@pytest.mark.parametrize("seed", range(3))
def test_the_stabilised_update_learns_puddle_world_whether_mu_is_learned_or_exact(seed):
    agent = puddle_agent(PAPER_TILES, seed=seed, **STABILISED)
    learned, exact = values(agent), values(puddle_agent(PAPER_TILES, seed=seed, exact_mu=True, **STABILISED))
    assert rms(learned - true_model()(POINTS)) < 110
    assert rms(exact - true_model()(POINTS)) < 110
    assert 0 < rms(learned - exact) < 5
    assert [agent.recognition_probability(state) for state in POINTS] == pytest.approx([0.25] * 1600, abs=0.01)


@pytest.mark.parametrize("seed", range(3))
def test_least_squares_on_fine_tiles_comes_close_to_the_best_fit(seed):
    agent = puddle_agent(FINE_TILES, 3_200_000, seed, method="least-squares")
    assert rms(values(agent) - true_model()(POINTS)) < 11


@pytest.mark.parametrize("features", [PAPER_TILES, None], ids=["the paper's features", "no features"])
def test_the_defaults_learn_puddle_world_and_never_stray_far(features):
    truth, agent = true_model()(POINTS), puddle_agent(features, steps=1)
    marks = [3125 * 2**k for k in range(14)]
    result = run(agent, PuddleWorld(), steps=marks[-1], seed=3, callback=values, every_steps=marks)
    errors = [rms(measurement - truth) for measurement in result.measurements]
    assert max(errors) < 1.1 * rms(truth)
    assert errors[-1] < 110


def test_the_ship_is_learned_by_the_stabilised_update_and_by_the_defaults():
    _, truth = ship_truth()
    assert (truth.mean(), truth.std()) == pytest.approx((-35.7, 28.0), abs=2.5)  # Four standard errors of the mean.
    learned, exact = ship_values(SHIP_TILES, **STABILISED), ship_values(SHIP_TILES, exact_mu=True, **STABILISED)
    assert rms(learned - truth) < 12
    assert rms(exact - truth) < 12
    assert 0 < rms(learned - exact) < 2
    assert rms(ship_values(SHIP_TILES, seed=1) - truth) < 12
    assert rms(ship_values(None, seed=2) - truth) < 12


def test_the_ships_tiles_are_six_by_six_by_eight_by_three():
    agent = RecognizerModel(towards_gate, SHIP_TILES)
    run(agent, ship(), steps=1, compile=False)
    assert agent.weights.size == 8 * 6 * 6 * 8 * 3 == 6912


def test_least_squares_learns_the_model_of_a_behaviour_that_depends_on_the_state():
    settings = {"steps": 3_200_000, "method": "least-squares", "behaviour": StochasticPolicy(swirl)}
    learned, exact = (values(puddle_agent(FINE_TILES, exact_mu=known, **settings)) for known in (False, True))
    assert rms(learned - true_model(swirl)(POINTS)) < 11
    assert rms(learned - true_model()(POINTS)) > 50
    assert 0 < rms(learned - exact) < 2


def test_the_stabilised_update_learns_a_recognition_probability_that_depends_on_the_state():
    agent = puddle_agent(PAPER_TILES, behaviour=StochasticPolicy(swirl), **STABILISED)
    mu = 0.25 * (1 + 0.768875 * (POINTS[:, 0] - POINTS[:, 1]))
    assert rms([agent.recognition_probability(state) for state in POINTS] - mu) < 0.01
    # An independent prototype ended between 126 and 160. The margin is that of 110 over its 90 on uniform behaviour.
    assert rms(values(agent) - true_model(swirl)(POINTS)) < 195


def test_with_finite_variance_the_published_update_agrees_with_least_squares():
    # (1 − β)² = 0.16 is below μ. An independent prototype found a size of 34, and gaps of 0.90 to 0.96 and of 0.06.
    settings = {"beta": 0.6, "restart": 0.6, "traces": "published"}
    solved = values(puddle_agent(PAPER_TILES, method="least-squares", **settings))
    learned = values(puddle_agent(PAPER_TILES, method="published", **settings))
    exact = values(puddle_agent(PAPER_TILES, method="published", exact_mu=True, **settings))
    assert rms(solved) == pytest.approx(34, abs=1)
    assert rms(learned - solved) < 1.1
    assert 0 < rms(learned - exact) < 0.1


def test_least_squares_on_sixteen_tilings_is_within_four_of_the_truth():
    agent = puddle_agent(TileCoding(tilings=16, tiles=16), 6_400_000, seed=11, method="least-squares")
    assert rms(values(agent) - true_model()(POINTS)) < 4


def test_a_log_of_an_unknown_behaviour_is_enough():
    result = run(RandomAgent(StochasticPolicy(swirl)), PuddleWorld(), steps=3_200_000, seed=12, transitions=True)
    agent = RecognizerModel(UP_AND_RIGHT, TileCoding(tilings=16, tiles=16), method="least-squares").fit(
        result.transitions
    )
    assert rms(values(agent) - true_model(swirl)(POINTS)) < 12
