import pytest

from gluerl import ParameterError, run
from gluerl.agents import SarsaLambda
from gluerl.parameters import real, require_function, whole


def test_a_function_that_does_not_tell_its_parameters_is_accepted():
    assert require_function("value", max, "observation") is max


def test_a_number_that_is_too_large_is_told_the_limit():
    with pytest.raises(ParameterError, match="from 0 to 4,611,686,018,427,387,904; got 1e"):
        whole("start", 1e30, 0)


@pytest.mark.parametrize("value", [10**400, -(10**5000)], ids=["large", "too long to print"])
def test_a_number_beyond_the_floats_is_refused(value):
    with pytest.raises(ParameterError, match="alpha must be a finite number"):
        real("alpha", value)


def test_two_names_that_are_about_as_near_are_both_offered():
    with pytest.raises(ParameterError, match="Did you mean 'steps' or 'max_episode_steps'"):
        run(None, None, max_steps=10)


def test_an_inherited_constructor_is_named_by_the_class_that_was_called():
    with pytest.raises(ParameterError, match=r"^SarsaLambda has no parameter 'lambd'. Did you mean 'lambda_'\?"):
        SarsaLambda(lambd=0.9)
