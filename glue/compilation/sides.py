"""One side of the loop as machine code, for Python to call a step at a time."""

import logging
from functools import partial
from typing import Any

from numba.core import types

from gluerl.checked import CheckedAgent, CheckedEnvironment
from gluerl.compilation.executables import RefusedError
from gluerl.compilation.kinds import kind_of
from gluerl.compilation.loans import Loan
from gluerl.compilation.programs import Signatures
from gluerl.values import numbers


def loan_of(checked: CheckedAgent | CheckedEnvironment, given: Any) -> Loan:
    """`given` is an example of what the other side hands to this one."""
    kind, reward = kind_of(given), types.float64
    signatures: Signatures = {"env_start": (), "env_step": (kind,)}
    if isinstance(checked, CheckedAgent):
        signatures = {"agent_start": (kind,), "agent_step": (reward, kind), "agent_end": (reward,), "agent_cutoff": ()}
    return Loan(checked, signatures, True, (type(checked.plugin), kind), hasty=True)


class Stepper:
    """Stands in for a checked plug-in, which is up to date after each call."""

    def __init__(self, checked: CheckedAgent | CheckedEnvironment, given: Any) -> None:
        self.checked = checked
        self.loan: Loan | None = loan_of(checked, given)
        vars(self).update({name: partial(self.call, name) for name in self.loan.request[0]})

    def __getattr__(self, name: str) -> Any:
        return getattr(self.checked, name)

    def call(self, name: str, *arguments: Any) -> Any:
        if self.loan:
            try:
                mirror = self.loan.begin()
            except RefusedError as error:
                logging.getLogger("gluerl").warning("Single steps are slow. Not compiled: %s", error.refusal.summary)
            else:
                if mirror.is_watchable and not mirror.burden:  # To go through collections could cost more than a step.
                    try:
                        return mirror.methods[name](*arguments)
                    finally:
                        self.loan.end()
            self.loan = None
        return getattr(self.checked, name)(*arguments)


class TupleStepper(Stepper):
    """For an environment whose observations go on as tuples. Compiled code leaves an array as it is."""

    def call(self, name: str, *arguments: Any) -> Any:
        answer = super().call(name, *arguments)
        return numbers(answer) if name == "env_start" else (answer[0], numbers(answer[1]), *answer[2:])
