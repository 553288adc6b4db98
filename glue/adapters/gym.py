"""Gymnasium, both ways. It is imported when one of these is called."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from gluerl.errors import GlueError
from gluerl.spaces import Box

if TYPE_CHECKING:
    from gluerl.adapters.gym_environment import GymnasiumEnvironment
    from gluerl.adapters.gym_view import GymnasiumView


def from_gymnasium(
    env: Any, /, *, discount: float = 1.0, episodic: bool = True, observations: Box | None = None, **parameters: Any
) -> "GymnasiumEnvironment":
    """Adapt a Gymnasium environment. Its `terminated` is an ending, and its `truncated` a cut-off.

    Args:
        env: An environment, which stays open; or an id or a class, which is made, and closed after each run.
        discount, episodic: Gymnasium declares neither.
        observations: A Box with the ranges to declare, in place of the environment's. Observations may stray from it.
        parameters: For `gymnasium.make`, such as `max_episode_steps` (−1 for no limit), or for the class.
    """
    with needing_gymnasium():
        from gluerl.adapters.gym_environment import GymnasiumEnvironment
    return GymnasiumEnvironment(env, parameters, discount, episodic, observations)


def to_gymnasium(environment: Any, render_mode: str | None = None) -> "GymnasiumView":
    """One of our environments as a `gymnasium.Env`. If it has `draw(axes, trajectory)`, it renders "rgb_array"."""
    with needing_gymnasium():
        from gluerl.adapters.gym_view import GymnasiumView
    return GymnasiumView(environment, render_mode)


@contextmanager
def needing_gymnasium() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        if error.name != "gymnasium":
            raise
        raise GlueError('Gymnasium is not installed. Run: pip install "gluerl[gymnasium]"') from None
