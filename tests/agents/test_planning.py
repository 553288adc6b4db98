import numpy as np
import pytest
from scipy.sparse import csr_array

from gluerl import DivergedError, FiniteModel, GlueError, TaskError, check_agent, check_environment, run
from gluerl.agents import RandomAgent, TabularAgent, policy_evaluation, policy_iteration, value_iteration
from gluerl.environments import Baird, ChainWalk, FiniteEnvironment, Gridworld, RandomWalk

planners = pytest.mark.parametrize("planner", [value_iteration, policy_iteration])


@planners
def test_the_published_chains(planner):
    four, twenty, fifty = (planner(ChainWalk(states).model()) for states in (4, 20, 50))
    assert four.q == pytest.approx(np.transpose([[7.38, 8.38, 9.1, 8.1], [8.1, 9.1, 8.38, 7.38]]))
    assert four.values == pytest.approx([8.1, 9.1, 9.1, 8.1])
    assert four.policy.tolist() == [1, 1, 0, 0]
    assert twenty.values[[0, 9]] == pytest.approx([9.02262, 2.88203], abs=5e-6)
    assert twenty.policy.tolist() == [0] * 10 + [1] * 10
    assert fifty.values[[0, 9]] == pytest.approx([1.53329, 4.80019], abs=5e-6)
    assert set(np.flatnonzero(fifty.policy)) - {9, 40} == {*range(9), *range(25, 40)}


@pytest.mark.parametrize("states", [20, 1500], ids=["factorised", "iterated"])
def test_evaluation_agrees_with_a_dense_solve(states):
    rng = np.random.default_rng(0)
    chances = np.zeros((states * 2, states))
    np.add.at(chances, (np.arange(states * 2)[:, None], rng.integers(states, size=(states * 2, 4))), 0.25)
    rewards, policy = rng.normal(size=(states, 2)), rng.dirichlet([1, 1], states)
    moves = np.einsum("sa,sat->st", policy, chances.reshape(states, 2, states))
    truth = np.linalg.solve(np.eye(states) - 0.95 * moves, (policy * rewards).sum(axis=1))
    model = FiniteModel(csr_array(chances), rewards, 0.95)
    assert policy_evaluation(model, policy).values == pytest.approx(truth, abs=1e-10)
    best = policy_iteration(model).values
    for tolerance in 0.1, 1e-9:
        assert np.abs(value_iteration(model, tolerance).values - best).max() <= tolerance


def test_a_long_cycle_that_defeats_iteration():
    state = np.arange(5000)
    outcomes = {"state": state, "action": 0, "probability": 1, "next_state": (state + 1) % 5000, "reward": state == 0}
    values = policy_evaluation(FiniteModel.from_outcomes(5000, 1, discount=0.9999, **outcomes)).values
    assert values == pytest.approx(0.9999 ** (-state % 5000) / (1 - 0.9999**5000))


@planners
@pytest.mark.parametrize(("legend", "value"), [("", 1), ("\n. = -1", -3)])
def test_without_a_discount_the_plan_still_arrives(planner, legend, value):
    grid = Gridworld("S..\n.#.\n...\n..G" + legend, discount=1)
    plan = planner(grid)
    assert plan.values[grid.state_at(0, 3)] == pytest.approx(value)
    assert run(plan, grid, episodes=1, max_episode_steps=50, compile=False).episode_returns.tolist() == [value]


@pytest.mark.parametrize(("loss", "value", "action"), [(-2, 0, 0), (-0.25, 0.75, 1)])
def test_without_a_discount_waiting_does_not_escape_the_loss_behind_a_gain(loss, value, action):
    wait_or_go = np.eye(3)[[[0, 1], [2, 2], [2, 2]]]
    plan = value_iteration(FiniteModel(wait_or_go, [[0, 1], [loss, loss], [0, 0]], 1, terminal=[2]))
    assert (plan.values.tolist(), plan.policy[0]) == ([value, loss, 0], action)


def test_returns_that_do_not_exist_are_refused():
    for planner in value_iteration, policy_iteration, policy_evaluation:
        with pytest.raises(TaskError, match="singular"):
            planner(ChainWalk(discount=1))
    paying_cycle = FiniteModel([[[1, 0], [0, 1]], [[0, 0], [0, 0]]], [[1, 0], [0, 0]], 1, terminal=[1])
    with pytest.raises(DivergedError, match="cycle that pays"):
        value_iteration(paying_cycle, max_iterations=100)


@pytest.mark.parametrize("environment", [ChainWalk(), RandomWalk(5, jump=2), Baird(), Gridworld("S#\n.G", slip=0.5)])
def test_an_environment_and_its_model_both_draw_as_the_model_says(environment):
    model = environment.model()
    for source in environment, FiniteEnvironment(model):
        result = run(RandomAgent(), source, steps=20_000, transitions=True, compile=False)
        steps, going = result.transitions, np.zeros(model.transitions.shape)
        rows = steps.observation * model.actions + steps.action
        counts = np.bincount(rows, minlength=len(going))
        np.add.at(going, (rows, steps.next_observation), ~steps.terminal)
        seen = counts > 0
        margin = 4 / np.sqrt(counts[seen].min())  # Four standard errors, or more.
        assert going[seen] / counts[seen, None] == pytest.approx(model.transitions.toarray()[seen], abs=margin / 2)
        rewards = np.bincount(rows, steps.reward, len(going))[seen] / counts[seen]
        assert rewards == pytest.approx(model.rewards.ravel()[seen], abs=margin)
        assert result.task == model.task


def test_rewards_may_depend_on_the_next_state():
    model = FiniteModel([[[0.5, 0.5]], [[0, 1]]], [[[1, 5]], [[9, 9]]], 0.5, terminal=[1])
    assert policy_evaluation(model).values == pytest.approx([3 / 0.75, 0])
    steps = run(RandomAgent(), FiniteEnvironment(model), steps=50, transitions=True, compile=False).transitions
    assert np.array_equal(steps.reward, np.where(steps.terminal, 5, 1))


@pytest.mark.parametrize("environment", [ChainWalk(), FiniteEnvironment(ChainWalk())])
def test_a_table_runs_compiled_and_conforms(environment):
    agent = TabularAgent([[0.25, 0.75]] * 4)
    plain, fast = (run(agent, environment, steps=5000, transitions=True, compile=each) for each in (False, True))
    assert fast.speed == "compiled"
    assert np.array_equal(plain.transitions.observation, fast.transitions.observation)
    assert fast.transitions.action.mean() == pytest.approx(0.75, abs=0.025)
    check_environment(environment)
    check_agent(agent, environment)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: FiniteModel([[[0.5, 0.4]], [[0, 1]]], [0, 0], 0.9), "state 0 and action 0 sum to 0.9"),
        (lambda: FiniteModel([[[1.5, -0.5]], [[0, 1]]], [0, 0], 0.9), "negative"),
        (lambda: FiniteModel([[[1]]], [np.nan], 0.9), "rewards must be finite"),
        (lambda: FiniteModel([[[1]]], [0, 0], 0.9), "rewards must have the shape"),
        (lambda: FiniteModel([], [], 0.9), "states, actions, states"),
        (lambda: FiniteModel([[[1]]], [0], 0.9, start=[0.5]), "start sums to 0.5"),
        (lambda: FiniteModel([[[1]]], [0], 0.9, terminal=[False]), "mask"),
        (lambda: policy_evaluation(ChainWalk(), [0, 1, 2, 0]), "action 2 in state 2"),
        (lambda: policy_evaluation(ChainWalk(), np.ones((4, 2))), "row 0 of policy sums to 2"),
        (lambda: run(TabularAgent([0]), ChainWalk(), steps=1), "4 states"),
        (lambda: value_iteration("chain"), "Expected a FiniteModel"),
        (lambda: ChainWalk(goals=[4]), "goals .* 0 to 3"),
    ],
)
def test_bad_input(mistake, message):
    with pytest.raises(GlueError, match=message):
        mistake()
