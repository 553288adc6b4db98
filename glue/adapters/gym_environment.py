"""A Gymnasium environment as one of ours."""

from typing import Any

import gymnasium
from numpy.random import Generator

from gluerl.adapters import gym_spaces
from gluerl.adapters.base import is_maker, name_of
from gluerl.adapters.global_seeds import draw_seed
from gluerl.adapters.naming import Named
from gluerl.errors import ParameterError, ProtocolError
from gluerl.parameters import check_keywords
from gluerl.spaces import Box
from gluerl.task import TaskSpec


class GymnasiumEnvironment(Named):
    """`env` is the Gymnasium environment, and `task` what it declares."""

    def __init__(
        self, source: Any, parameters: dict[str, Any], discount: float, episodic: bool, observations: Box | None
    ) -> None:
        self.owned = isinstance(source, str) or is_maker(source, "step")
        if parameters and not self.owned:
            raise ParameterError(f"{source} is made already, so it cannot take {', '.join(parameters)}. Pass its id.")
        self.source, self.parameters = source, parameters
        self.discount, self.episodic, self.observations = (
            discount,
            episodic,
            observations,
        )  # For checkpoints to compare.
        self.env: gymnasium.Env[Any, Any] = _make(source, parameters) if self.owned else source
        if not isinstance(self.env, gymnasium.Env):
            raise ProtocolError(f"from_gymnasium needs one gymnasium.Env, or an id; got {self.env!r}.")
        self.closed = False
        spec = self.env.unwrapped.spec
        self.take_name(spec.id if spec else name_of(self.env.unwrapped))
        seen, taken = gym_spaces.layout_of(self.env.observation_space), gym_spaces.layout_of(self.env.action_space)
        if observations is not None and not (
            isinstance(observations, Box) and isinstance(seen.space, Box) and observations.size == seen.space.size
        ):
            raise ParameterError(f"observations gives a Box new ranges, and must fit {seen.space}; got {observations}.")
        space = observations or seen.space
        self.task = TaskSpec(space, taken.space, discount, episodic, observation_layout=seen, action_layout=taken)
        self.layouts = seen, taken
        self._prepare_conversions()

    def env_init(self, rng: Generator) -> TaskSpec:
        self.rng, self.seeded = rng, False
        return self.task

    def env_start(self) -> Any:
        if self.closed:
            self.env, self.closed, self.seeded = _make(self.source, self.parameters), False, False
        if self.seeded:
            observation, _ = self.env.reset()
        else:
            observation, _ = self.env.reset(seed=draw_seed(self.rng))
            # From here on it draws from the run's own generator, which `resume` continues or reseeds.
            self.env.unwrapped.np_random, self.seeded = self.rng, True
        return self.read(observation) if self.read else observation

    def env_step(self, action: Any) -> tuple[Any, Any, Any, Any]:
        observation, reward, terminal, truncated, _ = self.env.step(self.write(action) if self.write else action)
        return reward, self.read(observation) if self.read else observation, terminal, truncated and not terminal

    def env_cleanup(self) -> None:
        if self.owned and not self.closed:
            self.closed = True
            self.env.close()

    def _prepare_conversions(self) -> None:
        name, (seen, taken) = type(self).__name__, self.layouts
        self.read = gym_spaces.reader(self.env.observation_space, seen, f"{name} returned the observation")
        self.write = gym_spaces.writer(self.env.action_space, taken, f"{name} was given the action")

    def __reduce__(self) -> tuple[Any, ...]:
        *recipe, state = super().__reduce__()
        return *recipe, state | {"read": None, "write": None}  # Closures cannot be pickled.

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._prepare_conversions()


def _make(source: Any, parameters: dict[str, Any]) -> Any:
    if not isinstance(source, str):
        check_keywords(name_of(source), source, parameters)
        return source(**parameters)
    try:
        # The run checks every observation and reward itself.
        return gymnasium.make(source, **{"disable_env_checker": True} | parameters)
    except gymnasium.error.Error as error:
        raise ParameterError(f"Gymnasium cannot make {source}: {error}") from None
    except TypeError:
        if spec := gymnasium.registry.get(source.rpartition(":")[2]):
            entry: Any = spec.entry_point
            creator = gymnasium.envs.registration.load_env_creator(entry) if isinstance(entry, str) else entry
            check_keywords(source, creator, parameters.keys() - {"max_episode_steps", "disable_env_checker"})
        raise
