import copy
import pickle
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces

from gluerl import Box, Discrete, ParameterError, StorageError, TaskError, check_environment, run
from gluerl.adapters import from_gymnasium
from gluerl.agents import RandomAgent, SarsaLambda, TileCoding, WatkinsQLambda

CART_POLE = Box([-2.4, -3, -0.21, -3.5], [2.4, 3, 0.21, 3.5])


class Echo(gymnasium.Env):
    """Observes the action, which must be a proper member of the space."""

    def __init__(self, space):
        self.observation_space = self.action_space = space
        self.closings, self.taken = 0, []

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return self.observation_space.sample(), {}

    def step(self, action):
        assert self.action_space.contains(action)
        self.taken.append(action)
        return action, np.float32(1), np.False_, False, {}

    def close(self):
        self.closings += 1


def explore(environment, agent=None, **options):
    return run(agent or RandomAgent(), environment, transitions=True, compile=False, **options).transitions


@pytest.mark.parametrize(
    ("space", "ours", "member", "theirs"),
    [
        (spaces.Discrete(3, start=-1), Discrete(3), 0, -1),
        (spaces.MultiDiscrete([2, 3], start=[1, -1]), Discrete(6), 5, [2, 1]),
        (spaces.MultiBinary(3), Discrete(8), 6, [1, 1, 0]),
        (spaces.Tuple([spaces.Discrete(2), spaces.Discrete(3, start=7)]), Discrete(6), 3, (1, 7)),
        (spaces.Dict(a=spaces.Discrete(2), b=spaces.Discrete(5)), Discrete(10), 7, {"a": 1, "b": 2}),
        (spaces.Box(0, 4, (2,), np.int32), Discrete(25), 7, [1, 2]),
        (spaces.Box(0, 255, (2, 2), np.uint8), Box(0, [255] * 4), [1, 2, 3, 4], [[1, 2], [3, 4]]),
        (spaces.Box(-1, 1, (2, 1), np.float32), Box(-1, [1, 1]), [0.5, -1], [[0.5], [-1]]),
        (spaces.Box(-0.1, 0.1, (), np.float32), Box(np.float32(-0.1), np.float32(0.1)), [0.0625], 0.0625),
        (spaces.Tuple([spaces.Box(0, 1, (1,)), spaces.Discrete(3)]), Box(0, [2, 1]), [2, 0.5], ([0.5], 2)),
    ],
)
def test_spaces_map_both_ways(space, ours, member, theirs):
    echo = copy.deepcopy(from_gymnasium(Echo(space)))
    task = echo.env_init(np.random.default_rng(0))
    assert task.observations == task.actions == ours
    assert echo.env_start() in ours
    np.testing.assert_equal(np.ravel(echo.env_step(member)[1]), np.ravel(member))
    np.testing.assert_equal(echo.env.taken[0], theirs)


def test_blackjack_numbers_its_tuples():
    steps = explore(from_gymnasium("Blackjack-v1"), episodes=300)
    total, dealer, ace = np.unravel_index(steps.observation, (32, 11, 2))
    assert (total.min(), total.max(), dealer.min(), dealer.max(), set(ace)) == (4, 21, 1, 10, {0, 1})


def test_pendulum_follows_its_equation_with_our_actions():
    steps = explore(from_gymnasium("Pendulum-v1"), steps=100)
    (_, sine, speed), torque = steps.observation.T, steps.action[:, 0]
    expected = np.clip(speed + (15 * sine + 3 * torque) * 0.05, -8, 8)
    assert np.ptp(torque) > 3
    np.testing.assert_allclose(steps.next_observation[:, 2], expected, atol=1e-5)


def test_a_time_limit_is_a_cut_off_through_which_the_agent_bootstraps():
    steps = explore(from_gymnasium("MountainCar-v0"), episodes=2)
    assert (steps.terminal.any(), np.flatnonzero(steps.truncated).tolist()) == (False, [199, 399])
    agent = SarsaLambda(alpha=0.5, lambda_=0)
    endless = gymnasium.wrappers.TimeLimit(Echo(spaces.Discrete(1)), 1)
    explore(from_gymnasium(endless, discount=0.5), agent, episodes=200)
    assert agent.action_values(0)[0] == pytest.approx(1 / (1 - 0.5))


def test_an_ending_at_the_time_limit_is_an_ending():
    steps = explore(from_gymnasium("FrozenLake-v1", desc=["SG"], is_slippery=False, max_episode_steps=1), episodes=30)
    assert steps.terminal.tolist() == (steps.action == 2).tolist() == (~steps.truncated).tolist()


def test_q_learning_finds_the_true_value_of_the_frozen_lake():
    agent = WatkinsQLambda(alpha=1, lambda_=0, epsilon=1)
    result = run(agent, from_gymnasium("FrozenLake-v1", is_slippery=False, discount=0.9), steps=20_000)
    assert result.speed == "half-compiled"
    assert agent.action_values(0).max() == pytest.approx(0.9**5)


@pytest.mark.parametrize("make", [lambda: "CartPole-v1", lambda: gymnasium.make("CartPole-v1")])
def test_a_seed_repeats_the_run_and_resuming_goes_on(make):
    def starts(*seeds):
        agent, cart, found = RandomAgent(), from_gymnasium(make()), []
        for count, seed in enumerate(seeds):
            steps = explore(cart, agent, episodes=3, max_episode_steps=1, seed=seed, resume=count > 0)
            found += steps.observation[:, 0].tolist()
        return found

    assert starts(0, None) == starts(0, None)
    assert len({*starts(0, None), *starts(1, 2)}) == 12
    assert starts(0, 2)[3:] == starts(1, 2)[3:]


def test_only_what_the_adapter_made_is_closed():
    lent, made = from_gymnasium(Echo(spaces.Discrete(2))), from_gymnasium(Echo, space=spaces.Discrete(2))
    first = made.env
    for environment in lent, made, made:
        explore(environment, steps=1)
    assert (lent.env.closings, first.closings, made.env.closings) == (0, 1, 1)
    assert made.env is not first


def test_unbounded_axes_need_ranges():
    with pytest.raises(TaskError, match=r"axes \[1, 3\].*low=\[\.\.\.\], high=\[\.\.\.\]"):
        explore(from_gymnasium("CartPole-v1"), SarsaLambda(), steps=1)
    coded = SarsaLambda(TileCoding(low=CART_POLE.low, high=CART_POLE.high))
    one = explore(from_gymnasium("CartPole-v1"), coded, steps=300)
    other = explore(from_gymnasium("CartPole-v1", observations=CART_POLE), SarsaLambda(), steps=300)
    assert one.action.tolist() == other.action.tolist()


@pytest.mark.parametrize("name", ["Acrobot-v1", "Blackjack-v1", "MountainCarContinuous-v0"])
def test_an_adapted_environment_passes_our_check(name):
    assert check_environment(from_gymnasium(name)).name == name


def test_it_can_be_sent_to_another_process():
    original = from_gymnasium("Blackjack-v1")
    twin = pickle.loads(pickle.dumps(original))
    assert explore(twin, steps=30).observation.tolist() == explore(original, steps=30).observation.tolist()


@pytest.mark.parametrize(
    ("env", "options", "error", "message"),
    [
        ("MountainCa-v0", {}, ParameterError, "Did you mean.*MountainCar"),
        ("FrozenLake-v1", {"is_slipery": False}, ParameterError, "Did you mean 'is_slippery'"),
        ("CartPole-v1", {"observations": Box(0, 1)}, ParameterError, "must fit"),
        (Echo(spaces.Discrete(2)), {"max_episode_steps": 5}, ParameterError, "made already"),
        (Echo(spaces.Text(3)), {}, TaskError, "Text space"),
    ],
)
def test_mistakes_are_named(env, options, error, message):
    with pytest.raises(error, match=message):
        from_gymnasium(env, **options)


def test_gymnasium_is_needed_only_when_it_is_used():
    program = "import sys; sys.modules['gymnasium'] = None; import gluerl.adapters as a; a.from_gymnasium('Taxi')"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stderr.rstrip().endswith('Run: pip install "gluerl[gymnasium]"')


@pytest.mark.parametrize("change", [{"discount": 0.5}, {"is_slippery": False}])
def test_a_checkpoint_of_another_lake_is_refused(change, tmp_path):
    options = {"steps": 20, "compile": False, "checkpoint": tmp_path / "run"}
    run(RandomAgent(), from_gymnasium("FrozenLake-v1"), **options)
    with pytest.raises(StorageError, match="belongs to another run"):
        run(RandomAgent(), from_gymnasium("FrozenLake-v1", **change), **options)
