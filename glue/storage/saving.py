"""Saving a trained agent, and loading it again."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from gluerl.errors import StorageError
from gluerl.initialisation import NOTE, initialisation
from gluerl.storage import archive
from gluerl.storage.decoding import Decoder, read_alone
from gluerl.storage.encoding import Encoder
from gluerl.storage.files import PathLike, as_path


def save(agent: Any, path: PathLike) -> None:
    """Write an agent's parameters, all that it has learned and its generator to one file."""
    encoder = Encoder()
    root = encoder.encode(agent, type(agent).__name__)
    if "node" not in (root if isinstance(root, dict) else ()):
        raise StorageError(f"save takes the agent, then the path; got {agent!r} as the agent.")
    archive.write(as_path(path), "saved agent", {"agent": root, "nodes": encoder.nodes}, encoder.arrays)


def load(path: PathLike, into: Any = None) -> Any:
    """The agent that `save` wrote, ready for queries or for `run(..., resume=True)`.

    Args:
        into: An agent built like the saved one, to take on its state. It is needed when the saved agent is of
            your own class or holds your own functions, since files hold no code.
    """
    if os.path.isdir(path := as_path(path)):
        raise StorageError(
            f"{path} is a folder, and gluerl.load reads the file of a saved agent. "
            "For the results of a sweep, use gluerl.experiments.load."
        )
    if isinstance(into, type):
        raise StorageError(f"into takes an agent, not its class. Write into={into.__name__}(), with its parameters.")
    content, arrays = archive.read(path, "saved agent")
    with naming_damage(path):
        saved = content["nodes"][content["agent"]["node"]].get("class", "").partition(":")[2]
        if into is not None and type(into).__qualname__ != saved:
            raise StorageError(f"{path} holds a {saved}, which cannot be loaded into a {type(into).__qualname__}.")
        note = content["nodes"][content["agent"]["node"]]["attributes"].get(NOTE)
        fresh = into is not None and initialisation(into) is None
        task = read_alone(content["nodes"], arrays, note).task if note and fresh else None
    if task is not None:
        into.agent_init(task, np.random.default_rng(0))  # For the functions and parts that it makes there.
    with naming_damage(path):
        decoder = Decoder(content["nodes"], arrays)
        agent = decoder.decode(content["agent"], into, saved)
    decoder.commit()
    return agent


@contextmanager
def naming_damage(path: PathLike) -> Iterator[None]:
    try:
        yield
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise StorageError(f"{path} does not describe what it should ({type(error).__name__}: {error}).") from error
