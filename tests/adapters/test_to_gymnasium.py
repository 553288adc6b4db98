import math

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from gluerl import Discrete, ParameterError, ProtocolError, TaskSpec, environments
from gluerl.adapters import from_gymnasium, to_gymnasium
from gluerl.environments import MountainCar, RandomWalk, ShipSteering

BUILT_IN = [name for name in environments.__all__ if hasattr(getattr(environments, name), "env_step")]


def make(name, **parameters):
    return gymnasium.make(f"gluerl.environments.gym:gluerl/{name}-v0", **parameters)


@pytest.mark.filterwarnings("ignore:.*we recommend using a symmetric and normalized")  # The arm's are real torques.
@pytest.mark.parametrize("name", BUILT_IN)
def test_every_built_in_passes_check_env(name):
    env = make(name, **({"model": RandomWalk().model()} if name == "FiniteEnvironment" else {})).unwrapped
    check_env(env)
    assert type(env.environment).__name__ == name


def test_our_mountain_car_moves_like_gymnasiums():
    theirs, ours = gymnasium.make("MountainCar-v0"), make("MountainCar", start=(-0.5, 0))
    theirs.reset(options={"low": -0.5, "high": -0.5}), ours.reset()
    for action in np.random.default_rng(0).integers(3, size=150):
        one, other = theirs.step(action), ours.step(action)
        np.testing.assert_allclose(one[0], other[0], atol=1e-6)
        assert one[1:] == other[1:]


def test_endings_and_cut_offs_stay_apart():
    car, walk = to_gymnasium(MountainCar(cutoff=1)), to_gymnasium(RandomWalk(states=1))
    car.reset(), walk.reset()
    assert (car.step(np.array(1))[2:4], walk.step(0)[2:4]) == ((False, True), (True, False))
    with pytest.raises(ProtocolError, match="call reset"):
        walk.step(0)


def test_a_float32_action_at_the_bound_is_legal():
    ship = to_gymnasium(ShipSteering(start=(70, 70, 0, 0)))
    ship.reset()
    assert float(np.float32(math.pi / 12)) > math.pi / 12
    assert ship.step(np.float32([math.pi / 12]))[0][3] == pytest.approx(math.pi / 12 * (1 - 0.96**3))


def test_frames_show_the_episode_so_far():
    env = make("MountainCar", render_mode="rgb_array")
    env.reset(seed=0)
    first = env.render()
    for _ in range(20):
        env.step(2)
    assert (first.shape, first.dtype) == ((480, 640, 3), np.uint8)
    assert (env.render() != first).any()
    env.reset(seed=0)
    assert (env.render() == first).all()


def test_a_users_environment_is_initialised_and_cleaned_up_in_turn():
    class Coin(list):
        def env_init(self, rng):
            self.append("init")
            self.side = int(rng.integers(1000))
            return TaskSpec(Discrete(1000), Discrete(1))

        def env_start(self):
            return self.side

        def env_step(self, action):
            return 0, self.side, True

        def env_cleanup(self):
            self.append("cleanup")

    env = to_gymnasium(coin := Coin())
    assert env.reset(seed=5)[0] == env.reset()[0] == np.random.default_rng(5).integers(1000)
    env.close(), env.close()
    assert coin == ["init", "cleanup"] * 2
    with pytest.raises(ParameterError, match="draw"):
        to_gymnasium(coin, "rgb_array")


def test_there_and_back_keeps_the_spaces():
    ours, back = ShipSteering().env_init(None), from_gymnasium(to_gymnasium(ShipSteering())).task
    assert (back.observations, back.actions) == (ours.observations, ours.actions)


def test_vector_environments_get_separate_seeds():
    envs = gymnasium.make_vec("gluerl.environments.gym:gluerl/MountainCar-v0", 3, vectorization_mode="sync")
    assert len(set(envs.reset(seed=0)[0][:, 0])) == 3
