"""`gluerl watch`."""

from pathlib import Path
from typing import Annotated, Any
from zipfile import is_zipfile

import typer

import gluerl
from gluerl import ParameterError, run
from gluerl.experiments.cli import options
from gluerl.experiments.cli.failures import reported
from gluerl.experiments.cli.plugins import build
from gluerl.experiments.plots.animation import FRAMES, animate, check_animation
from gluerl.experiments.statistics.intervals import plural
from gluerl.initialisation import initialisation
from gluerl.storage.files import prepare_file, writing


def watch_command(
    agent: Annotated[str, typer.Argument(metavar="AGENT", help=f"A file from gluerl.save, or {options.PLUGIN_FORMS}.")],
    environment: Annotated[str, typer.Argument(metavar="ENVIRONMENT", help="A plug-in, likewise.")],
    agent_parameters: options.AgentParameters = None,
    environment_parameters: options.EnvironmentParameters = None,
    load: Annotated[Path | None, typer.Option(metavar="FILE", help="Load a saved agent into your own class.")] = None,
    steps: Annotated[str | None, typer.Option(metavar="N", help="First train for this many steps.")] = None,
    episodes: Annotated[str | None, typer.Option(metavar="N", help="First train for this many episodes.")] = None,
    max_episode_steps: Annotated[str, typer.Option(metavar="N", help="Cut off longer episodes.")] = "1000",
    seed: options.Seed = 0,
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where to write.")] = Path("episode.gif"),
    frames: Annotated[int, typer.Option(metavar="N", help="Longer episodes skip steps.")] = FRAMES,
    no_compile: options.NoCompile = False,
    traceback: options.Traceback = False,
) -> None:
    """Save an episode as an animated GIF. A trained agent is frozen for it, if it can be.

    \b
    gluerl watch sarsa-lambda mountain-car --episodes 200 --out car.gif
    gluerl watch car.agent mountain-car
    """
    with reported(traceback, offer_no_compile=not no_compile):
        actor = _agent(agent, agent_parameters, load)
        world = build(environment, "environment", environment_parameters)
        budget: dict[str, Any] = {"steps": options.count("--steps", steps)}
        budget["episodes"] = options.count("--episodes", episodes)
        common: dict[str, Any] = {"max_episode_steps": options.count("--max-episode-steps", max_episode_steps)}
        common["seed"] = seed
        check_animation(out, frames)
        prepare_file(out)

        trained = initialisation(actor) is not None
        history = "saved" if trained else "untrained"
        if any(budget.values()):
            result = run(actor, world, **budget, **common, resume=trained, compile=not no_compile, cleanup=False)
            spent = plural(result.episodes, "episode") if episodes else plural(result.steps, "step")
            history, trained = f"{'saved, then ' * trained}trained for {spent}", True
        learn = not (trained and hasattr(actor, "agent_freeze"))
        # One episode is over before it could have been compiled.
        shown = run(actor, world, episodes=1, **common, resume=trained, learn=learn, transitions=True, compile=False)

        title = f"{type(actor).__name__} on {type(world).__name__}, {history}"
        assert shown.transitions is not None
        with writing(out):
            animate(world, shown.transitions, out, title=title, frames=frames)
        cut = ", cut off" * bool(shown.episode_truncated[0])
        print(f"{title}: {plural(shown.steps, 'step')}{cut}, return {shown.total_reward:,.6g}\nWrote {out}")


def _agent(name: str, assignments: list[str] | None, saved: Path | None) -> Any:
    if not (name.endswith(".agent") or is_zipfile(name)):
        agent = build(name, "agent", assignments)
        return agent if saved is None else gluerl.load(saved, into=agent)
    if assignments or saved:
        raise ParameterError(f"{name} is a saved agent, with parameters of its own. Leave out -a and --load.")
    try:
        return gluerl.load(name)
    except gluerl.StorageError as error:
        if "into=" in str(error):
            raise ParameterError(
                f"{name} needs code that a saved agent cannot hold. Name its class as the AGENT, with any -a "
                f"parameters, and add --load {name}."
            ) from None
        raise
