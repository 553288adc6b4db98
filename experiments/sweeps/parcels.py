"""Carries a plan to another process, with the user's code in it.

The worker then needs none of the user's files, and an edit to one of them cannot reach a sweep that is under way.
"""

import pickle
import sys
import uuid
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from functools import cache
from importlib.metadata import version
from threading import Lock
from types import ModuleType
from typing import NamedTuple

from gluerl.errors import ParameterError
from gluerl.experiments.sweeps.plans import Batch, Numbers, Plan

MOST_KEPT = 4

_opened: dict[str, Plan] = {}
_opening = Lock()


class Parcel(NamedTuple):
    token: str
    version: str
    content: bytes


@cache
def installed_version() -> str:
    return version("gluerl")


def pack(plan: Plan, modules: Iterable[ModuleType]) -> Parcel:
    import cloudpickle

    def parcel() -> Parcel:
        packed = Parcel(uuid.uuid4().hex, installed_version(), cloudpickle.dumps(plan))
        _keep(packed.token, plan)  # A Dask worker may be a thread of this process.
        return packed

    registered = cloudpickle.list_registry_pickle_by_value()
    # A module that holds a lock or an open file cannot travel, and workers must import it for themselves.
    with suppress(Exception), ExitStack() as undo:
        for module in modules:
            if module.__name__ in sys.modules.keys() - registered:  # Any other travels whole as it is.
                cloudpickle.register_pickle_by_value(module)
                undo.callback(cloudpickle.unregister_pickle_by_value, module)
        return parcel()
    try:
        return parcel()
    except Exception as error:
        raise ParameterError(
            f"The plug-ins cannot be sent to other processes: {error}. "
            "Make that object in agent_init or env_init, or run with one worker."
        ) from error


def perform(parcel: Parcel, numbers: Numbers) -> Batch:
    with _opening:
        if parcel.version != installed_version():
            raise ParameterError(f"A worker has GlueRL {installed_version()}. Install {parcel.version} there too.")
        if parcel.token not in _opened:
            try:
                _keep(parcel.token, pickle.loads(parcel.content))
            except Exception as error:
                raise ParameterError(
                    f"A worker cannot load the plug-ins: {error}. Install there what is missing."
                ) from error
        plan = _opened[parcel.token]
    return plan.perform(numbers)


def _keep(token: str, plan: Plan) -> None:
    _opened[token] = plan
    for old in list(_opened)[:-MOST_KEPT]:
        _opened.pop(old, None)
