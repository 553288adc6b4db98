import math

import pytest

from gluerl import ParameterError
from gluerl.agents import TDLambda
from gluerl.experiments.cli.assignments import keywords
from gluerl.experiments.cli.calls import call
from gluerl.experiments.cli.catalogue import kebab
from gluerl.experiments.cli.expressions import evaluate
from gluerl.experiments.cli.options import count


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("5", 5),
        (" -0.5 ", -0.5),
        ("1e-3", 0.001),
        ("1_000", 1000),
        ("0.5/8", 0.0625),
        ("2**10", 1024),
        ("2**-2", 0.25),
        ("1 - 1/4", 0.75),
        ("-pi/2", -math.pi / 2),
        ("-inf", -math.inf),
        ("true", True),
        ("False", False),
        ("none", None),
        ("replacing", "replacing"),
        ("least-squares", "least-squares"),
        ("maps/small.txt", "maps/small.txt"),
        ("../small map.txt", "../small map.txt"),
        ("[bold]", ["bold"]),
        ("'true'", "true"),
        ("'5'", "5"),
        ("-0.5,0", (-0.5, 0)),
        ("[1, (2, 3)]", [1, (2, 3)]),
        ("{'a': 1, b: true}", {"a": 1, "b": True}),
    ],
)
def test_values(text, value):
    assert evaluate(text) == value
    assert type(evaluate(text)) is type(value)


def test_calls_nest():
    assert evaluate("PerEpisode(Linear(1, end=0, duration=1e2))")(25) == 0.75


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("print(1)", "not one of GlueRL's classes"),
        ("math.sqrt(2)", "Cannot read"),
        ("Linear(1, 0, 5).start", "Cannot read"),
        ("[n for n in [1]]", "Cannot read"),
        ("Linear(*[1, 0, 5])", "Cannot read"),
        ("Linear(**{})", "Cannot read"),
        ("[0] * 5", "arithmetic takes numbers"),
        ("0.1.2", "Cannot read"),
        (".5x", "as a number. Write one such as 0.5"),
        ("0,05", "as a number"),
        ("1j", "Cannot read"),
        ("Linear(1,", "in quotes"),
        ("1/0", "division by zero"),
        ("9**9**9", "Cannot work out"),
        ("Linaer(1, 0, 5)", "Did you mean 'Linear'?"),
        ("Linear(1, 0)", "needs a value for duration"),
        ("Linear(1, 0, 5, 6)", "Its parameters are: start, end, duration"),
        ("TileCoding(tillings=8)", "Did you mean 'tilings'?"),
        ("TileCoding(tilings=0)", "tilings must be a whole number"),
    ],
)
def test_anything_else_is_refused(text, words):
    with pytest.raises(ParameterError) as caught:
        evaluate(text)
    assert words in str(caught.value)


def test_names_may_be_spelt_as_on_a_command_line():
    assert keywords(["lambda=0.9", "initial-value = 1"]) == {"lambda_": 0.9, "initial_value": 1}


@pytest.mark.parametrize("text", ["1000000", "1_000_000", "1e6", "10**6"])
def test_counts(text):
    assert count("--steps", text) == 1_000_000


def test_kebab_case():
    assert [*map(kebab, ["TDLambda", "WatkinsQLambda", "mountain_car"])] == [
        "td-lambda",
        "watkins-q-lambda",
        "mountain-car",
    ]


def plugin(alpha=0.1, stochastic=False, size: int | tuple[int, int] = 3, mode: "bool | str" = False):
    return alpha, stochastic, size, mode


@pytest.mark.parametrize(
    ("function", "typed", "words"),
    [
        (plugin, "stochastic=no", "Write stochastic=true or stochastic=false"),
        (plugin, "stochastic=2", "stochastic is either true or false"),
        (plugin, "alpha=0,5", "alpha is a number, but a comma .* such as 0.5"),
        (TDLambda, "alpha=0,5", "alpha is a number, but a comma"),
    ],
)
def test_a_value_that_would_be_misunderstood_is_refused(function, typed, words):
    with pytest.raises(ParameterError, match=words):
        call("it", function, (), keywords([typed]))


def test_values_that_a_parameter_may_well_take_are_passed_on():
    typed = keywords(["alpha=[0, 5]", "stochastic=1", "size=3,4", "mode=auto"])
    assert call("it", plugin, (), typed) == ([0, 5], 1, (3, 4), "auto")
