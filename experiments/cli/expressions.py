"""Reads the values of parameters: literals, arithmetic, and calls of GlueRL's public classes. Nothing is executed."""

import ast
import math
import operator
import re
from collections.abc import Callable
from typing import Any

from gluerl.errors import ParameterError, suggestion
from gluerl.experiments.cli.calls import call
from gluerl.experiments.cli.catalogue import parts

CONSTANTS = {"true": True, "false": False, "none": None, "inf": math.inf, "pi": math.pi}
OPERATORS: dict[type, Callable[..., Any]] = {
    ast.UAdd: operator.pos,
    ast.USub: operator.neg,
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,  # Unlike **, it overflows instead of filling the memory.
}
BARE_TEXT = re.compile(r"""(?!\.?\d|[-+])[^()\[\]{}'"]+|\d+x\d+""")  # Such as least-squares, maps/a.txt or 8x8.
LIKE_A_NUMBER = re.compile(r"""[-+]?\.?\d[^()\[\]{}'"]*""")


class Unreadable(ParameterError):
    """The text is not one of the forms that a value may take."""


def evaluate(text: str) -> Any:
    """The value that the text stands for. Words need no quotes."""
    text = text.strip()
    try:
        return _value(_parse(text))
    except Unreadable:
        if BARE_TEXT.fullmatch(text):
            return text
        raise


def _parse(text: str) -> ast.expr:
    try:
        return ast.parse(text, mode="eval").body
    except (SyntaxError, ValueError, RecursionError) as error:
        if LIKE_A_NUMBER.fullmatch(text):
            raise Unreadable(
                f"Cannot read {text!r} as a number. Write one such as 0.5, 1e-3, 10_000 or 0.5/8."
            ) from None
        raise Unreadable(
            f"Cannot read {text!r}: {error.args[0]}. Put a value that has spaces or brackets in quotes, "
            'as in -a "epsilon=Linear(1, 0, 1000)".'
        ) from None


def _value(node: ast.expr) -> Any:
    match node:
        case ast.Constant(value=int() | float() | str() | None as constant):
            return constant
        case ast.Name(id=word):
            return CONSTANTS.get(word.lower(), word)
        case ast.List(elts=items):
            return [_value(item) for item in items]
        case ast.Tuple(elts=items):
            return tuple(_value(item) for item in items)
        case ast.Dict(keys=keys, values=values) if all(isinstance(key, ast.Constant | ast.Name) for key in keys):
            return {_value(key): _value(value) for key, value in zip(keys, values, strict=True) if key}
        case ast.UnaryOp(op=sign, operand=operand) if type(sign) in OPERATORS:
            return _arithmetic(node, sign, operand)
        case ast.BinOp(left=left, op=sign, right=right) if type(sign) in OPERATORS:
            return _arithmetic(node, sign, left, right)
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=keywords) if all(k.arg for k in keywords):
            if name not in (known := parts()):
                raise ParameterError(f"{name} is not one of GlueRL's classes. {suggestion(name, known)}")
            return call(name, known[name], [*map(_value, arguments)], {str(k.arg): _value(k.value) for k in keywords})
    raise Unreadable(
        f"Cannot read {ast.unparse(node)!r}. A value is a number, a word, a list, arithmetic, or a call such as "
        "TileCoding(tilings=8). For anything else, write a function that builds the plug-in, and name file.py:function."
    )


def _arithmetic(node: ast.expr, sign: ast.AST, *operands: ast.expr) -> Any:
    numbers = [_value(operand) for operand in operands]
    if not all(isinstance(number, int | float) for number in numbers):
        raise Unreadable(f"Cannot read {ast.unparse(node)!r}: arithmetic takes numbers. Put text in quotes.")
    try:
        answer = OPERATORS[type(sign)](*numbers)
    except (ArithmeticError, ValueError) as error:
        raise ParameterError(f"Cannot work out {ast.unparse(node)}: {error}.") from None
    if isinstance(sign, ast.Pow) and all(isinstance(number, int) for number in numbers) and numbers[1] >= 0:
        return numbers[0] ** numbers[1]
    return answer
