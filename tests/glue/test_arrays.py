import numpy as np
import pytest

from gluerl import ParameterError
from gluerl.arrays import finite_array


@pytest.mark.parametrize("value", [1j, [1, 2j], np.array([1 + 1j]), np.complex64(1), [np.array([1j])]])
def test_complex_numbers_are_refused(value):
    with pytest.raises(ParameterError, match="rewards must be real, not complex"):
        finite_array("rewards", value)


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (None, "got None"),
        ("3", "got '3'"),
        ([[1], [2, 3]], "array of numbers"),
        ([[1]], r"form of a list; got the shape \(1, 1\)"),
        ([1, 0], r"above 0; got 0.0 at \[1\]"),
        (np.nan, "above 0; got nan"),
    ],
)
def test_a_refusal_names_what_is_wrong(value, message):
    with pytest.raises(ParameterError, match=message):
        finite_array("width", value, 1, positive=True)
