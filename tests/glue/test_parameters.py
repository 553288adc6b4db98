import pytest

from gluerl import ParameterError
from gluerl.parameters import require_function, whole


def test_a_function_that_does_not_tell_its_parameters_is_accepted():
    assert require_function("value", max, "observation") is max


def test_a_number_that_is_too_large_is_told_the_limit():
    with pytest.raises(ParameterError, match="from 0 to 4,611,686,018,427,387,904; got 1e"):
        whole("start", 1e30, 0)
