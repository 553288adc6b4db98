"""LSTD(λ) and LSPI against dense textbook sums, exact models and the planners."""

import sys
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from gluerl import Discrete, DivergedError, ParameterError, TaskError, TaskSpec, Transitions, load, run, save
from gluerl.agents import (
    BicycleBasis,
    FeatureVector,
    FunctionFeatures,
    LSTDLambda,
    Polynomial,
    RandomAgent,
    StateActionFeatures,
    TileCoding,
    lspi,
    lstd,
    policy_iteration,
    resample,
)
from gluerl.agents.least_squares import LinearSystem
from gluerl.environments import Bicycle, ChainWalk, MountainCar, RandomWalk

QUADRATIC = FunctionFeatures(lambda s: (1.0, s + 1.0, (s + 1.0) ** 2))


def record(environment, **options):
    result = run(RandomAgent(), environment, transitions=True, **options)
    return result.transitions, result.task


def rows(*steps):
    """Transitions from (s, a, r, s′, terminal)."""
    return Transitions(*map(np.array, zip(*steps, strict=True)), np.zeros(len(steps), bool))


def chain_outcome(state, action, slips):
    return state, action, float(state in (1, 2)), min(max(state + (1 if action != slips else -1), 0), 3), False


# Every pair of outcomes of every state and action of the 4-state chain, in exactly the model's proportions.
GRID = [(s, a, i == 0, j == 0) for s in range(4) for a in range(2) for i in range(10) for j in range(10)]
EXACT, EXACT_AGAIN = (rows(*(chain_outcome(s, a, slips[k]) for s, a, *slips in GRID)) for k in (0, 1))


def table(policy, states):
    return np.array([policy.action_values(state) for state in range(states)])


def test_the_exact_chain_gives_the_reference_weights():
    policy = lspi(EXACT, QUADRATIC, gamma=0.9, compile=False)
    assert policy.status == "converged"
    np.testing.assert_allclose(policy.weights, [[3.95342, 2.72360, -0.5], [5.07143, 2.27640, -0.5]], atol=1e-5)


@pytest.mark.parametrize("options", [{}, {"method": "residual", "second": EXACT_AGAIN}], ids=["fixed", "residual"])
def test_tabular_lspi_on_the_exact_chain_is_policy_iteration(options):
    q = table(lspi(EXACT, gamma=0.9, compile=False, **options), 4)
    np.testing.assert_allclose(q[:, 0], [7.38, 8.38, 9.10, 8.10], atol=1e-9)
    np.testing.assert_allclose(q[:, 1], q[::-1, 0], atol=1e-9)


def test_one_successor_is_biased_and_may_cycle():
    assert np.abs(table(lspi(EXACT, gamma=0.9, method="residual", compile=False), 4)[2, 0] - 9.1) > 0.1
    policy = lspi(EXACT, QUADRATIC, gamma=0.9, method="residual", compile=False)
    assert (policy.status, policy.period) == ("cycling", 2)
    actions = [table(policy.after(policy.iterations - back), 4).argmax(axis=1).tolist() for back in range(3)]
    assert actions[0] == actions[2] != actions[1]
    assert lspi(EXACT, gamma=0.9, iterations=1, compile=False).status == "unfinished"


def test_running_out_of_the_default_iterations_is_logged(monkeypatch, caplog):
    monkeypatch.setattr(sys.modules[lspi.__module__], "ITERATIONS", 1)
    lspi(EXACT, gamma=0.9, iterations=1, compile=False)
    assert not caplog.text
    lspi(EXACT, gamma=0.9, compile=False)
    assert "has not settled" in caplog.text


@pytest.mark.parametrize("form", ["fixed", "one", "two"])
def test_an_iteration_equals_the_dense_sums(form):
    samples, task = record(Bicycle("random"), steps=1500)
    second = replace(resample(Bicycle(), samples), terminal=np.arange(1500) % 7 == 0) if form == "two" else None
    w = np.random.default_rng(0).normal(size=(5, 20))
    basis = BicycleBasis().fitted(task.observations)

    def phi(observations, actions=None, terminal=False):
        x = basis.matrix(observations, compile=False) * ~np.reshape(terminal, (-1, 1))
        actions = (x @ w.T).argmax(axis=1) if actions is None else actions
        return (np.eye(5)[actions][:, :, None] * x[:, None]).reshape(len(x), -1)

    here = phi(samples.observation, samples.action)
    right, other = (here - 0.8 * phi(t.next_observation, None, t.terminal) for t in (samples, second or samples))
    left = here if form == "fixed" else other
    expected = np.linalg.solve(left.T @ right + 0.1 * np.eye(100), left.T @ samples.reward)
    method = "fixed-point" if form == "fixed" else "residual"
    policy = lspi(samples, basis, task=task, method=method, second=second, ridge=0.1, initial=w, iterations=1)
    assert samples.terminal.any()
    np.testing.assert_allclose(policy.weights.ravel(), expected, atol=1e-7)


@pytest.mark.parametrize(("states", "steps", "degree", "least"), [(4, 500, 2, 20), (20, 5000, 4, 18)])
def test_lspi_is_optimal_on_the_chains(states, steps, degree, least):
    """The reference rates are 100% and 98% of sample sets."""
    optimal, hits = [0] * 10 + [1] * 10 if states == 20 else [1, 1, 0, 0], 0
    for seed in range(20):
        samples, task = record(ChainWalk(states), steps=steps, seed=seed)
        hits += table(lspi(samples, Polynomial(degree), task=task), states).argmax(axis=1).tolist() == optimal
    assert hits >= least


def test_the_bicycle_basis_by_hand():
    basis = BicycleBasis().fitted(Bicycle().env_init(None).observations)
    bar = -np.pi + 1
    expected = [1, 5, 7, 25, 49, 35, 2, 3, 4, 9, 6, 10, 20, 50, -1, 1, -2, bar, bar**2, 2 * bar]
    np.testing.assert_allclose(basis.matrix([[2, 3, 5, 7, 11, -1]])[0], expected)
    assert basis.matrix([[0] * 6])[0, 17] == np.pi


def test_the_bicycle_arrives_and_its_policy_can_be_saved(tmp_path):
    samples, task = record(Bicycle("random", cutoff=20), episodes=20_000)
    save(lspi(samples, BicycleBasis(), task=task), tmp_path / "rider")
    bicycle = Bicycle(cutoff=72_000)
    result = run(load(tmp_path / "rider"), bicycle, episodes=5, callback=lambda _: bicycle.arrived, every_episodes=1)
    assert (result.speed, result.measurements) == ("compiled", [True] * 5)


def test_tile_coded_lspi_drives_the_car_in_little_memory():
    samples, task = record(MountainCar(), steps=400_000)
    policy = lspi(samples, TileCoding(4, 6), task=task, gamma=0.99)
    assert run(policy, MountainCar(cutoff=1000), episodes=20).episode_lengths.mean() < 200
    tracemalloc.start()
    lspi(samples, TileCoding(4, 6), task=task, gamma=0.99, iterations=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 16 * len(samples) + 3e6


def test_policies_that_never_end_are_improved_on_without_a_discount():
    corridor = rows(*((s, a, -1.0, max(s + 2 * a - 1, 0) % 5, s + a == 5) for s in range(5) for a in (0, 1)))
    policy = lspi(corridor, gamma=1, compile=False)
    np.testing.assert_allclose(table(policy, 5)[:, 1], [-5, -4, -3, -2, -1])


def test_features_of_pairs_and_sets_of_allowed_actions():
    pairs = StateActionFeatures(lambda s, a: np.eye(8)[2 * s + a], 8)
    np.testing.assert_allclose(
        table(lspi(EXACT, pairs, gamma=0.9, compile=False), 4), policy_iteration(ChainWalk().model()).q
    )
    task = TaskSpec(Discrete(1), Discrete(2), 0.5, allowed=lambda s, a: a == 1)
    assert lspi(rows((0, 1, -1.0, 0, False)), task=task, compile=False).action_values(0) == pytest.approx([-np.inf, -2])


def test_the_features_units_do_not_matter():
    scaled = FunctionFeatures(lambda s: (1e-8, 1e6 * s, 1e-3 * s * s))
    ours, usual = (table(lspi(EXACT, each, gamma=0.9, compile=False), 4) for each in (scaled, QUADRATIC))
    np.testing.assert_allclose(ours, usual, rtol=1e-8)


@pytest.mark.parametrize("lambda_", [0.0, 0.6, 1.0])
def test_lstd_equals_the_dense_sums_on_line_and_from_a_batch(lambda_):
    agent = LSTDLambda(Polynomial(2), lambda_=lambda_, gamma=0.9)
    result = run(agent, RandomWalk(9), episodes=40, max_episode_steps=25, transitions=True)
    samples, phi = result.transitions, agent.encoder.matrix(range(9))
    assert (result.speed, samples.terminal.any(), samples.truncated.any()) == ("compiled", True, True)
    a, b, e = np.zeros((3, 3)), np.zeros(3), np.zeros(3)
    for s, _, reward, s_next, terminal, truncated in zip(*vars(samples).values(), strict=True):
        e = e + phi[s]
        a += np.outer(e, phi[s] - 0.9 * (not terminal) * phi[s_next])
        b += reward * e
        e = e * 0.9 * lambda_ * (not (terminal or truncated))
    batch = lstd(samples, Polynomial(2), task=result.task, lambda_=lambda_, gamma=0.9)
    for learner in agent, batch:
        np.testing.assert_allclose([learner.value(s) for s in range(9)], phi @ np.linalg.solve(a, b), atol=1e-9)


def test_lstd_1_is_monte_carlo_and_a_gap_cuts_the_trace():
    episodes = rows((0, 0, 1.0, 1, False), (1, 0, 2.0, 1, True), (1, 0, 6.0, 1, True))
    assert lstd(episodes, gamma=1, lambda_=1, compile=False).weights[0] == pytest.approx([3, 4])
    assert lstd(episodes, gamma=1, lambda_=0, compile=False).weights[0] == pytest.approx([5, 4])
    gap = rows((0, 0, 1.0, 1, False), (2, 0, 100.0, 2, True), (1, 0, 2.0, 1, True))
    assert lstd(gap, gamma=1, lambda_=1, compile=False).weights[0] == pytest.approx([3, 2, 100])


@pytest.mark.parametrize("gamma", [0.9, 1.0], ids=["iterated", "factorised"])
def test_a_large_sparse_system_gives_the_walks_values(gamma):
    n = 20_000
    state, move = np.repeat(np.arange(n), 2), np.tile([-1, 1], n)
    after = state + move
    samples = Transitions(state, 0 * state, np.ones(2 * n), after % n, (after < 0) | (after == n), state >= 0)
    values = lstd(samples, gamma=gamma, ridge=None if gamma < 1 else 0).weights[0]
    if gamma == 1:
        np.testing.assert_allclose(values, np.arange(1, n + 1) * np.arange(n, 0, -1), rtol=1e-6)
    else:
        np.testing.assert_allclose(values, 1 + gamma * np.convolve(values, [0.5, 0, 0.5], "same"), atol=1e-5)


def test_the_hash_table_keeps_every_entry_as_it_grows():
    rng, system, x = np.random.default_rng(0), LinearSystem(10**6), FeatureVector(10**6, 200)
    x.indices[:], x.values[:], x.filled = np.sort(rng.choice(10**6, 200, replace=False)), rng.normal(size=200), 200
    for _ in range(2):
        system.add_outer(1.5, x, 0, x, 0)
    np.testing.assert_allclose(system.matrix().data, 3 * np.outer(x.values, x.values).ravel())


def test_second_successors_are_independent_draws_from_the_model():
    samples, _ = record(ChainWalk(), steps=10_000)
    second = resample(ChainWalk(), samples)
    assert np.array_equal(second.reward, samples.reward)
    assert (second.next_observation == samples.next_observation).mean() == pytest.approx(0.9**2 + 0.1**2, abs=0.015)


TWICE = FunctionFeatures(lambda s: (1.0, s / 3, s / 7))


@pytest.mark.parametrize(
    ("error", "cause", "samples", "options"),
    [
        (TaskError, "singular: some features", EXACT, {"features": TWICE, "ridge": 0}),
        (TaskError, "no weights solve", EXACT, {"gamma": 1}),
        (ParameterError, "no transitions", EXACT[:0], {}),
        (ParameterError, "finite", replace(EXACT, reward=EXACT.reward + np.nan), {}),
        (DivergedError, "overflowed", replace(EXACT, reward=EXACT.reward * 1e308), {}),
        (TaskError, "action 1, but", EXACT, {"task": TaskSpec(Discrete(4), Discrete(1))}),
        (ParameterError, "discount", EXACT, {"gamma": None}),
        (ParameterError, "ridge", EXACT, {"ridge": -1}),
        (ParameterError, "feature map", EXACT, {"features": 3}),
    ],
)
@pytest.mark.parametrize("method", [lspi, lstd])
def test_bad_input(method, error, cause, samples, options):
    with pytest.raises(error, match=cause):
        method(samples, **{"gamma": 0.9, **options}, compile=error is DivergedError)


@pytest.mark.parametrize(
    ("cause", "options"),
    [
        (r"action\(s\) \[2\]", {"task": TaskSpec(Discrete(4), Discrete(3))}),
        ("row by row", {"method": "residual", "second": EXACT[::-1]}),
        ("needs no second", {"second": EXACT}),
        ("shape", {"initial": [1, 2, 3]}),
        ("'iterations'", {"iteration": 3}),
    ],
)
def test_bad_input_to_lspi(cause, options):
    with pytest.raises((ParameterError, TaskError), match=cause):
        lspi(EXACT, gamma=0.9, compile=False, **options)


def test_a_policy_refuses_another_task():
    with pytest.raises(TaskError, match=r"Discrete\(20\)"):
        run(lspi(EXACT, gamma=0.9, compile=False), ChainWalk(20), steps=1)
