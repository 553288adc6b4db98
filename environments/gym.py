"""Registers the built-in tasks with Gymnasium: `gymnasium.make("gluerl.environments.gym:gluerl/MountainCar-v0")`."""

from typing import Any

from gluerl import environments
from gluerl.adapters.gym import needing_gymnasium

with needing_gymnasium():
    import gymnasium

    from gluerl.adapters.gym_view import GymnasiumView


class BuiltIn(GymnasiumView):
    """A built-in task by name, with its own parameters. It has no time limit unless it is given one."""

    def __init__(self, name: str, render_mode: str | None = None, **parameters: Any) -> None:
        super().__init__(getattr(environments, name)(**parameters), render_mode)


for _name in environments.__all__:
    gymnasium.register(f"gluerl/{_name}-v0", f"{__name__}:BuiltIn", kwargs={"name": _name})
