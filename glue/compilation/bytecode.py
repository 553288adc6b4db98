"""Which names a function reads and assigns. Bytecode, unlike source, is there at a prompt and never out of date."""

import dis
from dataclasses import dataclass, field
from functools import lru_cache
from hashlib import blake2b
from types import CodeType
from typing import TypeAlias

Chain: TypeAlias = tuple[str, ...]
"""A dotted name: `self.learner.value` is ("learner", "value") on self."""

ATTRIBUTE = ("LOAD_ATTR", "LOAD_METHOD")


def digest(*parts: object) -> str:
    return blake2b(repr(parts).encode(), digest_size=12).hexdigest()


@dataclass
class Names:
    digest: str
    captured: set[Chain] = field(default_factory=set)
    """Globals and closure variables, each with the attributes that follow it."""
    reads: set[Chain] = field(default_factory=set)
    """On the first argument. The empty chain is a use of the argument itself."""
    writes: set[Chain] = field(default_factory=set)
    other_reads: set[str] = field(default_factory=set)
    """Attributes of anything else."""
    other_writes: set[str] = field(default_factory=set)
    inherited: set[str] = field(default_factory=set)
    """Attributes of `super()`."""
    nonlocal_line: int | None = None
    """Where it assigns a variable of its closure, if it does."""


@lru_cache(maxsize=4096)
def names_in(code: CodeType) -> Names:
    names = Names(_code_digest(code))
    _scan(code, code.co_varnames[0] if code.co_argcount else None, set(code.co_freevars), names)
    return names


def _code_digest(code: CodeType) -> str:
    """Covers what the code does, but not where it stands: moving a class costs no compilation."""
    constants = [
        _code_digest(c) if isinstance(c, CodeType) else sorted(map(repr, c)) if isinstance(c, frozenset) else c
        for c in code.co_consts
    ]
    shape = code.co_argcount, code.co_kwonlyargcount, code.co_flags, code.co_varnames, code.co_freevars
    return digest(code.co_code, code.co_exceptiontable, code.co_names, constants, shape)


def _scan(code: CodeType, first: str | None, free: set[str], names: Names) -> None:
    root: str | None = None  # What the chain being read hangs from: "first", "captured", or something unknown.
    chain: Chain = ()
    augmented: dict[str, Chain] = {}  # `self.a.b += 1` names its target long before it stores to it.
    previous, in_super, copied = "", False, False

    def close() -> None:
        if root == "first":
            names.reads.add(chain)
        elif root == "captured":
            names.captured.add(chain)

    for instruction in dis.get_instructions(code):
        op, name = instruction.opname, instruction.argval
        if instruction.is_jump_target:
            close()
            root = None
        if op == "EXTENDED_ARG":
            continue
        if op == "COPY" and name == 1 and root == "first":
            copied = True
        elif op == "LOAD_SUPER_ATTR" or (op in ATTRIBUTE and in_super and previous == "CALL"):
            names.inherited.add(name)
            root, in_super = None, False
        elif op in ATTRIBUTE:
            chain = (*chain, name)
            if root is None:
                names.other_reads.add(name)
            elif copied:
                augmented[name], copied = chain, False
        elif op == "STORE_ATTR":
            if root == "first" and not copied:
                names.writes.add((*chain, name))
            elif previous == "SWAP" and name in augmented:
                names.writes.add(augmented.pop(name))
            else:
                close()
                names.other_writes.add(name)
            root = None
        else:
            close()
            root, chain, copied = None, (), False
            if op == "STORE_DEREF" and name in free and instruction.positions:
                names.nonlocal_line = instruction.positions.lineno
            if op == "LOAD_GLOBAL" or (op == "LOAD_DEREF" and name in free):
                root, chain, in_super = "captured", (name,), in_super or name == "super"
            elif "LOAD_FAST" in op or op == "LOAD_DEREF":
                *earlier, last = name if isinstance(name, tuple) else (name,)  # Python 3.13 fuses two loads.
                root = "first" if last == first else None
                if first in earlier:
                    names.reads.add(())
        previous = op
    close()
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            _scan(inner, first if first in inner.co_freevars else None, free & set(inner.co_freevars), names)
