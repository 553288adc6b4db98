import copy

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import least_squares

from gluerl import Box, Discrete, FiniteModel, GlueError, Step, TaskSpec, Transitions, check_agent, load, run, save
from gluerl.agents import (
    LQR,
    CertaintyEquivalence,
    CountedModel,
    ForwardModel,
    InverseControl,
    InverseModel,
    LocallyWeighted,
    LookAhead,
    Polynomial,
    RandomAgent,
    Ridge,
    value_iteration,
)
from gluerl.environments import ChainWalk, FiniteEnvironment, Gridworld, MountainCar

A, B, C = np.array([[1, 0.1], [0.05, 0.9]]), np.array([[0], [0.5]]), np.array([0, -0.1])


class Plant:
    """s′ = As + Bu + c, paying −‖s‖². With `levels`, the actions are numbers of those."""

    def __init__(self, a=A, b=B, c=C, levels=None):
        self.a, self.b, self.c, self.levels = np.array(a), np.array(b), c, levels

    def env_init(self, rng):
        actions = Discrete(len(self.levels)) if self.levels else Box(-5, 5)
        return TaskSpec(Box([-np.inf] * len(self.a), [np.inf] * len(self.a)), actions, episodic=False)

    def env_start(self):
        self.state = np.ones(len(self.a))
        return self.state

    def env_step(self, action):
        reward = -self.state @ self.state
        self.state = self.a @ self.state + self.b @ ([self.levels[action]] if self.levels else action) + self.c
        return Step(reward, self.state, False)


def play(agent, environment, steps, **options):
    return run(agent, environment, steps=steps, transitions=True, compile=False, **options)


def record(environment, steps=60, **options):
    result = play(RandomAgent(), environment, steps, **options)
    return result.transitions, result.task


def table(*rows):
    observation, action, reward, following, terminal = map(np.array, zip(*rows, strict=True))
    return Transitions(observation, action, reward, following, terminal, np.zeros(len(rows), bool))


def test_counts_give_the_frequencies_and_mean_rewards():
    seen = table((0, 0, 1, 0, 0), (0, 0, 3, 0, 0), (0, 0, 8, 1, 0), (1, 1, 5, 0, 1), (1, 1, 7, 1, 0))
    model = CountedModel(0.5, unvisited_reward=-9).fit(seen).model()
    assert_allclose(model.transitions.toarray(), [[2 / 3, 1 / 3], [1, 0], [0, 1], [0, 0.5]])
    assert_allclose(model.rewards, [[4, -9], [-9, 6]])
    assert (model.endings.tolist(), model.start.tolist()) == ([[0, 0], [0, 0.5]], [0.5, 0.5])
    gradual = CountedModel(0.5).update(seen[:2], model.task).update(seen[2:4]).update(seen[4:])
    assert gradual.model().start.tolist() == [0.5, 0.5]
    assert_allclose(value_iteration(gradual).values, [8, 8])


def test_planning_on_counts_finds_the_chains_optimal_policy_off_line_and_on_line():
    chain, agent = ChainWalk(20), CertaintyEquivalence()
    best = value_iteration(chain)
    plan = value_iteration(CountedModel().fit(*record(chain, 20_000)))
    assert_allclose(plan.values, best.values, atol=0.3)
    assert np.mean(best.q[np.arange(20), plan.policy] - best.values) > -0.02
    play(agent, ChainWalk(4), 1000)
    assert agent.plan.policy.tolist() == [1, 1, 0, 0]


def test_untried_pairs_draw_the_on_line_planner_down_an_undiscounted_corridor():
    moves = np.eye(8)[np.clip(np.arange(8)[:, None] + [-1, 1], 0, 7)]
    corridor = FiniteEnvironment(FiniteModel(moves, -np.ones(8), 1.0, terminal=[7]))
    result = play(CertaintyEquivalence(update_every=1, warm_up=0, epsilon=0), corridor, 100)
    assert result.episode_lengths[-2] == 7


def test_the_on_line_planner_wanders_to_a_distant_reward():
    world = Gridworld()
    assert play(CertaintyEquivalence(), world, 5000).episode_lengths[-11:-1].mean() < 3 * 5


def test_a_linear_model_recovers_the_matrices_in_one_batch_or_many():
    seen, task = record(Plant())
    for model in ForwardModel().fit(seen, task), ForwardModel().update(seen[:1]).update(seen[1:]):
        for found, true in zip(model.matrices(), (A, B, C), strict=True):
            assert_allclose(found, true, atol=1e-9)
        assert_allclose(model.predict([1, 2], [3]), A @ [1, 2] + B @ [3] + C)
        assert model.predict([1, 2], [[3], [4]]).shape == (2, 2)


def test_each_discrete_action_gets_its_own_fit_and_rewards_their_own_regressor():
    model = ForwardModel(reward_regressor=Ridge(Polynomial(2))).fit(*record(Plant(levels=[1, -2, 0.5])))
    assert_allclose(model.predict([1, 2], [0, 1, 2]), A @ [1, 2] + C + np.outer([1, -2, 0.5], B))
    assert model.outcomes([1, 2], 1) == pytest.approx((-5, 0))


def test_an_ending_teaches_no_motion():
    model = ForwardModel().fit(table((0.0, 0, 0, 1.0, 0), (1.0, 0, 0, 2.0, 0), (2.0, 0, 1, -99.0, 1)))
    assert_allclose(model.predict([5], 0), [6])
    assert model.outcomes([[0], [9]], 0)[1].tolist() == [0, 1]


def test_angles_change_the_short_way_round():
    seen = table(*((angle, 0, 0, (angle + 50) % 360, 0) for angle in np.arange(0.0, 360, 20)))
    model = ForwardModel(wrap=[0]).fit(seen, TaskSpec(Box(0, 360), Discrete(1)))
    assert_allclose(model.predict([[10], [350]], 0), [[60], [40]])


def test_an_inverse_model_finds_the_action_behind_a_change():
    change = (A @ [1, 2] + B @ [0.5] + C - [1, 2])[1]
    assert_allclose(InverseModel(controlled=[1]).fit(*record(Plant())).predict([1, 2], change), [0.5])
    seen, task = record(Plant(np.eye(1), [[1]], 0, levels=[1, -2, 0.5]))
    model = InverseModel(LocallyWeighted(0.1), observed=[]).fit(seen, task)
    assert model.predict([0], [[-2], [0.5], [1]]).tolist() == [1, 2, 0]


@pytest.mark.parametrize("on_line", [False, True])
def test_inverse_control_makes_the_desired_change(on_line):
    model = InverseModel(controlled=[1])
    agent = InverseControl(model if on_line else model.fit(*record(Plant())), lambda s: (0.7 - s[1]) / 2)
    misses = play(agent, Plant(0.9 * A), 150) if on_line else play(agent, Plant(), 50)
    assert misses.transitions.observation[-1, 1] == pytest.approx(0.7)
    assert (model.samples, agent.learned.samples) == ((0, 150) if on_line else (60, 60))


def test_the_scalar_regulator_has_the_golden_ratio():
    agent = LQR((1, 1))
    steps = play(agent, Plant([[1]], [[1]], 0), 50).transitions
    assert (agent.cost_to_go.item(), agent.gain.item()) == pytest.approx((1.618034, 0.618034))
    assert np.sum(steps.observation**2 + steps.action**2) == pytest.approx(1.618034)


@pytest.mark.parametrize("gamma", [1.0, 0.8])
def test_the_regulator_acts_as_direct_optimisation_does_for_a_target_that_it_cannot_hold(gamma):
    target, horizon = np.array([2, 0.3]), 120
    hold = (0.3 - A[1] @ target - C[1]) / 0.5

    def weighted_misses(actions):
        plant = Plant()
        plant.env_start()
        misses = np.array([plant.env_step([u]).observation - target for u in actions]) * np.sqrt([3, 1]) * gamma**0.5
        return (np.column_stack([misses, 2**0.5 * (actions - hold)]).T * gamma ** (np.arange(horizon) / 2)).ravel()

    zero = weighted_misses(np.zeros(horizon))
    jacobian = np.transpose([weighted_misses(unit) - zero for unit in np.eye(horizon)])
    best = least_squares(lambda u: zero + jacobian @ u, np.zeros(horizon), lambda u: jacobian).x
    agent = LQR(ForwardModel().fit(*record(Plant())), [3, 1], 2, target, gamma)
    assert_allclose(play(agent, Plant(), 10).transitions.action[:, 0], best[:10], atol=1e-5)


def test_the_regulator_learns_on_line_and_stops_when_frozen():
    agent = LQR(target=[2, 0], warm_up=10)
    assert_allclose(play(agent, Plant(), 300).transitions.observation[-1], [2, 0], atol=1e-6)
    play(agent, Plant(), 20, learn=False)
    assert agent.learned.samples == 300


def test_a_learner_explores_until_its_model_allows_a_plan_but_not_for_ever():
    steps = play(LQR(target=[2, 0], warm_up=1), Plant(), 300).transitions
    assert_allclose(steps.observation[-1], [2, 0], atol=1e-6)
    with pytest.raises(GlueError, match="At step 1,001: The linear model is singular"):
        play(LQR(warm_up=1), Plant(np.eye(2), c=0), 2000)


def test_look_ahead_returns_are_discounted_and_stop_at_an_ending():
    agent = LookAhead(
        lambda s, a: s + a[:, None],
        reward=lambda s, a, following: following[:, 0],
        terminal=lambda s: s[:, 0] >= 3,
        value=lambda s: 80,
        gamma=0.5,
    )
    agent.agent_init(TaskSpec(Box(0, 9), Discrete(2)), np.random.default_rng(0))
    assert agent.returns([1.0], np.array([[0, 0, 1], [1, 1, 1]])).tolist() == [1 + 0.5 + 0.5 + 10, 2 + 1.5]


def test_look_ahead_on_a_finite_model_averages_its_outcomes():
    chain = ChainWalk(4)
    agent, model = LookAhead(chain.model(), 3, rollouts=20_000, candidates=8), chain.model()
    agent.agent_init(model.task, np.random.default_rng(0))
    right = model.transitions.toarray()[1::2]
    expected = sum(np.linalg.matrix_power(0.9 * right, t)[0] @ model.rewards[:, 1] for t in range(3))
    assert agent.returns(0, np.ones((1, 3), int)) == pytest.approx(expected, abs=0.02)
    counted = LookAhead(CountedModel().fit(*record(chain, 500)), 2)
    steps = play(counted, chain, 100).transitions
    assert_array_equal(steps.action, steps.observation < 2)


def test_look_ahead_learns_to_regulate_on_line():
    agent = LookAhead(ForwardModel(reward_regressor=Ridge(Polynomial(2))), 4, 500, warm_up=20)
    assert play(agent, Plant(), 150).transitions.reward[-20:].mean() > -0.1


def test_look_ahead_climbs_the_mountain_on_a_model_of_random_steps():
    model = ForwardModel(Ridge(Polynomial(4))).fit(*record(MountainCar(), 3000))
    agent = LookAhead(model, 40, hold=20, reward=lambda s, a, after: abs(after[:, 1]), terminal=lambda s: s[:, 0] >= 9)
    assert play(agent, MountainCar(), 250).transitions.terminal.any()


@pytest.mark.parametrize(
    ("agent", "environment"),
    [
        (CertaintyEquivalence(), ChainWalk()),
        (LQR(update_every=200), Plant()),
        (LookAhead(CountedModel(), 2), ChainWalk()),
        (InverseControl(InverseModel(controlled=[1]), lambda s: -s[1]), Plant(0.9 * A)),
    ],
    ids=lambda each: type(each).__name__,
)
def test_the_agents_conform(agent, environment):
    assert "seeding" in check_agent(agent, environment, compile=False).passed


@pytest.mark.parametrize(
    ("model", "environment"),
    [(ForwardModel(LocallyWeighted(1, neighbours=10)), Plant(0.9 * A)), (CountedModel(), ChainWalk())],
)
def test_a_saved_agent_acts_the_same(model, environment, tmp_path):
    agent = LookAhead(model, 2, 5, warm_up=30)
    play(agent, environment, 40)
    save(agent, tmp_path / "agent")
    loaded = load(tmp_path / "agent")
    first, second = (
        play(each, copy.deepcopy(environment), 20, resume=True, seed=1).transitions for each in (agent, loaded)
    )
    assert_array_equal(first.action, second.action)


def test_a_refused_fit_leaves_the_model():
    model = ForwardModel().fit(*record(Plant()))
    with pytest.raises(GlueError, match="needs Box"):
        model.fit(*record(ChainWalk()))
    assert_allclose(model.matrices()[0], A, atol=1e-9)


def unexcited():
    return ForwardModel().fit(play(LQR((A, B)), Plant(), 50).transitions)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: ForwardModel().fit(record(Plant())[0][:0]), "no transitions"),
        (lambda: ForwardModel().fit(table((np.nan, 0, 0, 1.0, 0))), "finite"),
        (lambda: CountedModel().fit(table((0, 2, 0, 1, 0)), ChainWalk().model().task), "action 2"),
        (lambda: CountedModel().fit(*record(Plant())), "needs Discrete"),
        (lambda: CountedModel().fit(table((0, 0, 0, 1, 0))).model(), "no discount"),
        (lambda: ForwardModel().predict([0], 0), "no transitions yet"),
        (lambda: ForwardModel("ridge"), "must be a regressor"),
        (lambda: ForwardModel(wrap=[0]).fit(*record(Plant())), "periods"),
        (lambda: ForwardModel().fit(*record(Plant())).predict([1, 2, 3], [0]), "each of 2 number"),
        (lambda: ForwardModel().fit(table((0.0, 1, 0, 1.0, 0))).predict([0], 0), "No transition takes action 0"),
        (lambda: ForwardModel().fit(table((0.0, 1, 0, 1.0, 0))).predict([0], 2), "from 0 to 1"),
        (lambda: InverseModel(controlled=[2]).fit(*record(Plant())), "controlled must hold"),
        (lambda: unexcited().matrices(), "singular"),
        (lambda: play(LQR(ForwardModel(LocallyWeighted()).fit(*record(Plant()))), Plant(), 1), "linear model needs"),
        (lambda: play(LQR((2 * np.eye(2), B)), Plant(), 1), "Riccati"),
        (lambda: play(LQR((A, B.T)), Plant(), 1), r"B must have the shape \(2, 1\)"),
        (lambda: play(LQR((A, B), action_cost=0), Plant(), 1), "action_cost must give a cost above 0"),
        (lambda: play(LQR((A, B), [[1, 3], [3, 1]]), Plant(), 1), "eigenvalue -2"),
        (lambda: play(LQR(), MountainCar(), 1), "needs Box observations and actions"),
        (lambda: play(LookAhead(unexcited()), MountainCar(), 1), "was fitted to"),
        (lambda: LQR((A, B), update_every=5), "model that learns"),
        (lambda: LookAhead(lambda s, a: s), "knows no rewards"),
        (lambda: play(LookAhead(lambda s, a: s, reward=lambda s, a, t: s), Plant(), 1), "must return the shape"),
        (lambda: play(LookAhead(lambda s, a: s * np.nan, reward=lambda s, a, t: 0), Plant(), 1), "finite"),
        (lambda: play(InverseControl(lambda s, change: s, lambda s: 0), Plant(), 1), "the task's lie in"),
    ],
)
def test_mistakes_are_named(attempt, message):
    with pytest.raises(GlueError, match=message):
        attempt()
