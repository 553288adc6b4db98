"""Full models of many options: from streams, logs and other agents. The truth is a linear solve."""

import numpy as np
import pytest

from gluerl import Box, Discrete, FiniteModel, GlueError, TaskSpec, Transitions, load, run, save
from gluerl.agents import (
    ActionInterval,
    ActionSet,
    Fourier,
    Option,
    OptionModels,
    RandomAgent,
    RecognizerModel,
    SarsaLambda,
    TileCoding,
    WithPassenger,
    rollout_values,
)
from gluerl.agents.recognizers import least_squares, recognition, reference, solution
from gluerl.environments import EpisodicPuddleWorld, FiniteEnvironment, PuddleWorld, ShipSteering
from support.puddle_truth import POINTS, rms, true_model

STATES, ACTIONS, END = 6, 3, 5
RNG = np.random.default_rng(0)
P, R = RNG.dirichlet(np.ones(STATES), (STATES, ACTIONS)), RNG.normal(1, 1, (STATES, ACTIONS))
B = RNG.dirichlet(np.full(ACTIONS, 8.0), STATES)
TASK = TaskSpec(Discrete(STATES), Discrete(ACTIONS))


def patchy(state, action):
    """Graded, and with nothing to recognize in state 3."""
    return 0.0 if state == 3 else (0.0, 0.3, 1.0)[(state + action) % 3]


def rising(state):
    return 0.1 * state


OPTIONS = [
    Option(ActionSet([0]), 0.2),
    Option(ActionSet([1, 2], [1, 0.25]), 0.0),
    Option(patchy, rising, lambda s: s < 2),
]


def sample(rows, seed, behaviour=B):
    """Rows that do not follow one another, from a behaviour that the learner is not told."""
    rng = np.random.default_rng(seed)
    s = rng.integers(END, size=rows)
    a = (rng.random((rows, 1)) > behaviour.cumsum(axis=1)[s, :-1]).sum(axis=1)
    s_next = (rng.random((rows, 1)) > P.cumsum(axis=2)[s, a, :-1]).sum(axis=1)
    return Transitions(s, a, R[s, a], s_next, s_next == END, np.zeros(rows, bool))


def exact(option, gamma, behaviour=B):
    """The reward, the duration and the discounted chance of each stopping state, for the states before END."""
    weight = behaviour[:END] * [[option.recognizer(s, a) for a in range(ACTIONS)] for s in range(END)]
    mu = weight.sum(axis=1)
    policy = weight / np.where(mu > 0, mu, 1)[:, None]
    beta = np.where(mu > 0, [option.beta(s) if callable(option.beta) else option.beta for s in range(END)], 1)
    moves = gamma * np.einsum("sa,sat->st", policy, P[:END, :, :END])
    inverse = np.linalg.inv(np.eye(END) - moves * (1 - beta))
    return inverse @ (policy * R[:END]).sum(axis=1), inverse @ (mu > 0), inverse @ (moves * beta)


def assert_exact(model, truth, share):
    reward, duration, stops = truth
    assert model.weights[:END] == pytest.approx(reward, abs=share * abs(reward).max())
    assert [model.duration(s) for s in range(END)] == pytest.approx(duration, rel=share)
    assert np.array([model.termination_features(s)[:END] for s in range(END)]) == pytest.approx(stops, abs=share / 2)


@pytest.mark.parametrize("gamma", [1.0, 0.8])
def test_full_models_from_a_log_match_the_linear_solve(gamma):
    learner = OptionModels(OPTIONS, gamma=gamma).fit(sample(1_000_000, 0), TASK)
    for option, model in zip(OPTIONS, learner.models, strict=True):
        assert_exact(model, exact(option, gamma), 0.02)
        assert not model.transition[:, END].any()
    last = learner.models[-1]
    assert [last.can_start(s) for s in range(4)] == [True, True, False, False]
    assert [last.termination_probability(s) for s in (2, 3)] == pytest.approx([0.2, 1])
    assert last.recognition_probability(0) == pytest.approx(B[0] @ [0, 0.3, 1], abs=0.02)


def test_full_models_from_a_stream_match_the_linear_solve():
    learner = OptionModels(OPTIONS, gamma=0.9)
    result = run(learner, FiniteEnvironment(FiniteModel(P, R, 1.0, terminal=[END])), steps=1_000_000)
    assert result.speed == "compiled"
    for option, model in zip(OPTIONS, learner.models, strict=True):
        assert_exact(model, exact(option, 0.9, np.full_like(B, 1 / 3)), 0.02)


def test_the_option_stops_where_the_behaviour_takes_no_recognized_action():
    behaviour = B.copy()
    behaviour[2] = 0, 0.5, 0.5
    model = OptionModels(OPTIONS).fit(sample(1_000_000, 1, behaviour), TASK).models[0]
    assert_exact(model, exact(OPTIONS[0], 1.0, behaviour), 0.02)
    assert (model.can_start(2), model.termination_probability(2)) == (False, 1)
    assert [model.support(s).problem for s in (0, 2, END)] == ["", "mu is near 0", "hardly visited"]


def test_intervals_cover_the_truth_as_often_as_they_claim():
    learner, truth, hits = OptionModels(OPTIONS), [exact(option, 1.0)[0][0] for option in OPTIONS], []
    for seed in range(200):
        intervals = [model.interval(0, 0.9) for model in learner.fit(sample(5000, seed), TASK, intervals=True).models]
        hits.append([each.low < v < each.high for each, v in zip(intervals, truth, strict=True)])
    assert np.mean(hits, axis=0) == pytest.approx([0.9] * 3, abs=3 * np.sqrt(0.9 * 0.1 / 200))
    assert learner.models[0].interval(END).high == np.inf


def test_intervals_allow_for_what_the_features_cannot_represent():
    result = run(RandomAgent(), PuddleWorld(), steps=800_000, seed=21, transitions=True)
    agent = RecognizerModel(ActionSet([0, 1, 2, 3]), TileCoding(4, 6), method="least-squares")
    agent.fit(result.transitions, result.task, intervals=True)
    intervals, truth = [agent.interval(state) for state in POINTS[::3]], true_model()(POINTS[::3])
    misses = abs(np.array([each.value for each in intervals]) - truth)
    assert np.mean([each.low < v < each.high for each, v in zip(intervals, truth, strict=True)]) >= 0.95
    assert np.mean(misses < [2 * each.sampling_error for each in intervals]) < 0.75  # So the test has teeth.
    assert rms([each.approximation_error for each in intervals]) == pytest.approx(rms(misses), rel=0.5)


@pytest.mark.parametrize(
    ("features", "axes", "size"),
    [(TileCoding(), 2, 8 * 18**2), (TileCoding(16, 16), 2, 16 * 9**2), (Fourier(1), 1, 8 * 18), (Fourier(1), 10, None)],
)
def test_the_second_fit_has_finer_tiles_if_they_are_few_and_otherwise_coarser(features, axes, size):
    box = Box([0] * axes, [1] * axes)
    other = reference.other_features(features.fitted(box), box, box)
    assert (other and other.fitted(box).size) == size


@pytest.mark.parametrize("method", ["stabilised", "least-squares"])
def test_a_log_a_passenger_and_a_stream_teach_the_same(method):
    def new():
        return RecognizerModel(ActionSet([0, 1]), TileCoding(2, 3), method=method)

    settings = {"steps": 1500, "max_episode_steps": 150, "transitions": True, "compile": False}
    own, passenger = new(), new()
    result = run(own, EpisodicPuddleWorld(), **settings)
    run(WithPassenger(RandomAgent(), passenger), EpisodicPuddleWorld(), **settings)
    logged = new().fit(result.transitions, result.task, compile=False)
    assert all(each.any() for each in (own.weights, result.transitions.terminal, result.transitions.truncated))
    assert passenger.weights == pytest.approx(own.weights)
    assert logged.weights == pytest.approx(own.weights)


def test_a_learning_driver_is_not_disturbed():
    alone, driver, passenger = SarsaLambda(), SarsaLambda(), RecognizerModel(ActionSet([0, 1]))
    run(alone, EpisodicPuddleWorld(), steps=3000, compile=False)
    result = run(pair := WithPassenger(driver, passenger), EpisodicPuddleWorld(), steps=3000, transitions=True)
    run(pair, EpisodicPuddleWorld(), steps=100, learn=False, compile=False)
    assert result.speed == "compiled"
    assert np.array_equal(driver.weights, alone.weights)
    logged = RecognizerModel(ActionSet([0, 1])).fit(result.transitions, result.task, compile=False)
    assert passenger.weights == pytest.approx(logged.weights)


def test_many_together_learn_what_each_does_alone():
    options = [Option(ActionSet(range(first, first + 4)), 0.05 + first / 50) for first in range(10)]
    together = OptionModels(options, TileCoding(2, 3), method="stabilised")
    assert run(together, PuddleWorld(), steps=600).speed == "compiled"
    for option, weights in zip(options, together.weights, strict=True):
        alone = RecognizerModel(option.recognizer, TileCoding(2, 3), beta=option.beta)
        run(alone, PuddleWorld(), steps=600, compile=False)
        assert weights == pytest.approx(alone.weights[0], rel=1e-9)
    assert [recognition.exp(z) for z in range(-30, 31)] == pytest.approx(np.exp(range(-30, 31)), rel=1e-6, abs=0)


def test_an_interval_of_the_ships_turn_rate_agrees_with_rollouts():
    world = ShipSteering(start="uniform")
    top = world.env_init(np.random.default_rng(0)).actions.high[0]
    turns, tiles = (
        [ActionInterval(top / 3, top), ActionInterval(-top / 3, top / 3)],
        TileCoding(4, (3, 3, 6, 1), wrap=[2]),
    )
    learner = OptionModels([Option(turn, 0.1) for turn in turns], tiles, full=False)
    states = run(learner, world, steps=300_000, transitions=True).transitions.observation[::3000]
    for turn, model in zip(turns, learner.models, strict=True):
        truth = rollout_values(world, turn, states, beta=0.1, rollouts=100).mean
        assert np.std([model.value(state) for state in states] - truth) < 0.6 * truth.std()
        assert np.mean([model.recognition_probability(state) for state in states]) == pytest.approx(1 / 3, abs=0.02)


def test_sparse_sums_and_iteration_give_the_dense_solution(monkeypatch):
    def learn():
        learner = OptionModels([ActionSet([0, 1, 2, 3]), ActionSet([4, 5])], TileCoding(2, 4))
        run(learner, PuddleWorld(), steps=4000, compile=False)
        model, phi = learner.models[1], learner.encoder.matrix([[0.5, 0.5], [0.2, 0.7]])
        return np.column_stack([phi @ model.weights, phi @ model.duration_weights, phi @ model.transition])

    dense = learn()
    monkeypatch.setattr(least_squares, "MOST_DENSE", 0)
    monkeypatch.setattr(solution, "LARGEST_FACTORISED", 0)
    assert learn() == pytest.approx(dense, rel=1e-3, abs=1e-3)


def chain(s, s_next, terminal=False, repeats=50):
    s, s_next, terminal = (np.tile(column, repeats) for column in np.broadcast_arrays(s, s_next, terminal))
    return Transitions(s, 0 * s, np.ones(len(s)), s_next, terminal, np.zeros(len(s), bool))


def fitted(log, recognizer=None, **settings):
    return RecognizerModel(recognizer or ActionSet([0]), method="least-squares", **settings).fit(log, compile=False)


def test_an_option_that_runs_off_the_data_or_never_ends_is_reported():
    agent = fitted(chain([0, 1, 2, 4], [0, 2, 3, 5], [False, False, False, True]), beta=0)
    assert [agent.support(s).problem for s in (0, 4)] == ["the option never ends", ""]
    assert agent.value(4) == pytest.approx(1, abs=1e-3)
    with pytest.raises(GlueError, match="never ends from this state"):
        agent.value(0)
    assert fitted(chain([0, 1], [1, 2])).support(0).problem == "the option leads out of the data"
    assert fitted(chain([0], [0]), beta=0, gamma=0.5).value(0) == pytest.approx(2, abs=1e-3)


def test_a_fitted_model_can_be_saved(tmp_path):
    agent = RecognizerModel(ActionSet([0]), TileCoding(2, 3), method="least-squares", full=True)
    before = agent.fit(sample(2000, 0), intervals=True, compile=False).interval(0), agent.termination_features(0)
    save(agent, tmp_path / "model")
    again = load(tmp_path / "model")
    assert again.interval(0) == before[0]
    assert np.array_equal(again.termination_features(0), before[1])


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (lambda: OptionModels([]), "must be a list"),
        (lambda: OptionModels(OPTIONS, method="stabilised", full=True), "needs method"),
        (lambda: OptionModels(OPTIONS).weights, "not met a task"),
        (lambda: ActionSet([0, 1], [1, 1.5]), "at most 1"),
        (lambda: ActionSet([0, 1], [1]), "one grade for each"),
        (lambda: ActionSet([0], [0]), "recognizes nothing"),
        (lambda: ActionInterval(1, 0), "low <= high"),
        (lambda: ActionInterval(0, 1).setup(TASK), "use an ActionSet"),
        (lambda: ActionInterval(2, 3).setup(TaskSpec(Discrete(1), Box(0, 1))), "recognizes nothing"),
        (lambda: Option(patchy, -0.1), "beta must be"),
        (lambda: fitted(chain([0], [0]), lambda s, a: 0), "None of the log's 50 actions"),
        (lambda: fitted(chain([0], [0]), lambda s, a: np.nan), "recognizer gave nan"),
        (lambda: fitted(chain([0], [0]), beta=lambda s: 2), "beta gave 2"),
        (lambda: fitted(chain([0], [0])).interval(0), "intervals=True"),
        (lambda: fitted(chain([0], [0])).termination_features(0), "full=True"),
        (lambda: RecognizerModel(ActionSet([0]), beta=0).fit(chain([0], [0]), compile=False).value(0), "never ends"),
        (lambda: RecognizerModel(ActionSet([0])).fit(chain([0], [0]), compile=False).duration(0), "needs method"),
        (lambda: WithPassenger(RandomAgent(), SarsaLambda()), "passenger must be"),
        (lambda: WithPassenger(RandomAgent(), OptionModels(OPTIONS, exact_mu=True)), "is its driver's"),
    ],
)
def test_bad_input_is_refused(act, message):
    with pytest.raises(GlueError, match=message):
        act()


@pytest.mark.parametrize(("method", "unreached"), [("published", 0), ("stabilised", 1)])
def test_an_option_is_learned_wherever_it_goes_from_its_initiation_set(method, unreached):
    agent = RecognizerModel(ActionSet([0]), beta=0.5, initiation=lambda s: s == 0, method=method, alpha=0.2)
    agent.fit(chain([0, 1, 2, 4], [1, 2, 3, 3], [False, False, True, True], repeats=500), compile=False)
    assert [agent.value(s) for s in (0, 1, 4)] == pytest.approx([1.75, 1.5, unreached], abs=1e-3)
    assert agent.support(4).problem == "outside the initiation set"
