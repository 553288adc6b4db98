import numpy as np
import pytest

from gluerl import ParameterError
from gluerl.finite_model import finite_array


@pytest.mark.parametrize("value", [1j, [1, 2j], np.array([1 + 1j]), np.complex64(1), [np.array([1j])]])
def test_complex_numbers_are_refused(value):
    with pytest.raises(ParameterError, match="rewards must be real, not complex"):
        finite_array("rewards", value)
