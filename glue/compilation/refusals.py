"""Turns a failure to compile into a few lines: the user's file and line, the cause, and the way out."""

import linecache
import re
import sys
from dataclasses import dataclass
from typing import Any

from numba.core.errors import TypingError

from gluerl.errors import CompileError

# Numba rewraps errors as text on their way up, so ours travel inside the text.
REASON = re.compile(r"«(.*?)»", re.DOTALL)
CALLEE = re.compile(r"‹(\d+)›")
NOISE = re.compile(r"Failed in |During: |File \"|Pass |raised from |\^|<source")
UNORDERED = "the order of a set that changes would not be Python's, so nothing can go through it. Use a dict or a list"
OUR_PLAIN_CODE = r"name '(?:formatted|joined)' is not defined"  # Only users' f-strings are rewritten.
UFUNC_METHOD, JOINED_SLICE = r"Unknown attribute '\w+' of type Function\(<ufunc", r"add\(.*slice<"
CERTAIN = ("exception_match", "IMPORT_NAME", "context manager", OUR_PLAIN_CODE, UFUNC_METHOD, JOINED_SLICE)
"""The advice for these says all that there is to say."""
ADVICE = {
    r"exception_match": "`except` cannot name the error in compiled code. Test beforehand, as in `if key in table`",
    OUR_PLAIN_CODE: "this part of GlueRL is for use outside the steps, as in agent_init. In a step, features `encode`",
    UFUNC_METHOD: "methods such as np.add.at do not compile. Write a loop over the indices",
    JOINED_SLICE: "a slice cannot be joined to a tuple of indices. Write q[i][state] for each i",
    r"Can(?:'t|not) unify": "a variable or the returned value takes two types that do not mix. Use one",
    r"Cannot infer the type of variable|non-precise type": (
        "an empty list or dict has no item type here. Put an item in first, or make it an attribute"
    ),
    r"generator|yield": "`map` and `filter` do not compile here. Use a list comprehension",
    r"cell variable": "an inner function or comprehension uses or sets a variable that has no value yet. Use a loop",
    r"IMPORT_NAME": "imports inside a function do not compile. Import at the top of the file",
    r"context manager": "`with` does not compile. Keep the data in a list, and write it out after the run",
    r"attribute 'format'|of mod\((?:\(|unicode)": "`%` and `.format` do not compile. Use an f-string",
    r"readonly|setitem\((?:Uni)?Tuple|'(?:add|append|remove|discard)' of type (?:Uni)?Tuple": (
        "a tuple, a global or an alias of a set cannot change. Keep it in an attribute, and change it by that name"
    ),
    r"[( ]none[,)]|of type none": "a value here is None, or an attribute that was never set. Give it a first value",
    r"etitem\(Tuple\(|getiter with parameters \(Tuple": (
        "a tuple of mixed types can only be unpacked. Make its items alike"
    ),
    r"etitem\(array\([^)]*\), (?:Uni)?Tuple\(.*(?:list|tuple)": (
        "a list or tuple cannot be one of several indices. Write a[s][i], or make it an array"
    ),
    r"etitem\(array\([^)]*\), float": "an index is a float. Use int(...)",
    r"has no attribute 'args'": "an array of ints is updated in place with floats. Make it an array of floats",
}


@dataclass
class Refusal:
    reason: str
    file: str | None = None
    line: int = 0
    firm: bool = False
    """The user asked for this code to be compiled, or it is wrong anyway: running it plain is no answer."""

    @property
    def summary(self) -> str:
        return f"{_place(self.file)}, line {self.line}: {self.reason}." if self.file else f"{self.reason}."

    def error(self) -> CompileError:
        code = linecache.getline(self.file or "", self.line).strip()
        lines = [f"Cannot compile {self.summary}", *[f"    {code}"] * bool(code)]
        return CompileError("\n".join([*lines, "Or run it as plain Python: remove @compiled, or pass compile=False."]))


def _place(file: str) -> str:
    """A notebook keeps each cell under the name of a temporary file."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    cell = shell and shell.compile.format_code_name(file)
    return " ".join(cell) if cell else file


_callees: list[Refusal] = []


def because(reason: str, location: Any = None) -> Any:
    return TypingError(f"«{reason}»", loc=location)


def from_callee(refusal: Refusal) -> Any:
    _callees.append(refusal)
    return TypingError(f"‹{len(_callees) - 1}›")


def explain(error: Exception, file: str | None, first_line: int, firm: bool) -> Refusal:
    """The refusal behind an error in a function. `file` is None for our own functions, which are not to blame."""
    text = re.sub(r"\x1b\[\d+m", "", str(error))
    if callee := CALLEE.search(text):
        inner = _callees[int(callee[1])]
    else:
        inner = Refusal(reason[1] if (reason := REASON.search(text)) else _summarise(text))
    firm = firm or inner.firm or "ignore the run's seed" in inner.reason
    if inner.file or not file:
        return Refusal(inner.reason, inner.file, inner.line, firm)
    location = getattr(error, "loc", None)
    if location is not None and location.filename == file and location.line:
        return Refusal(inner.reason, file, location.line, firm)
    lines = re.findall(r"(?:line |\()(\d+)[:)]", text.partition(file.rpartition("/")[2])[2])
    return Refusal(inner.reason, file, int(lines[0]) if lines else first_line, firm)


def _summarise(text: str) -> str:
    lines = [line.strip() for line in text.splitlines() if line.strip() and not NOISE.match(line.strip())]
    call = re.search(r">>> (.*)", text)
    cause = f"Numba has no form of {call[1]}" if call else lines[0] if lines else "Numba gave no reason"
    cause = re.sub(r"_[0-9a-f]{24}|, defined at .*| for '\$.*|Literal\[\w+\]", "", cause).rstrip(".:")[:200]
    for pattern, advice in ADVICE.items():
        if re.search(pattern, cause):
            return advice if pattern in CERTAIN else f"{advice} ({cause})"
    return f"{cause}. Write it another way, such as a loop over the items"
