import numpy as np
import pytest

from gluerl import compiled
from gluerl.agents import FeatureVector
from gluerl.compilation import call
from gluerl.rows import sum_rows


@compiled
class Summer:
    def __init__(self, x):
        self.x = x

    def into(self, table, out):
        sum_rows(self.x, table, len(out), out)


@pytest.mark.parametrize("dtype", [np.float64, np.uint32])
def test_it_is_the_matrix_product_at_every_width_and_compiling_changes_no_bit(dtype):
    rng, x = np.random.default_rng(0), FeatureVector(7, 5, binary=dtype is np.uint32)
    for width in range(1, 26):
        x.clear()
        for index in rng.integers(7, size=width % 6):
            x.add(index, 1.0 if x.binary else rng.normal())
        table = rng.uniform(0, 1000, (7, width)).astype(dtype)
        plain, fast = np.ones((2, width + 1), dtype)
        call(Summer(x), "into", table.ravel(), plain[:-1], compile=False)
        call(Summer(x), "into", table.ravel(), fast[:-1])
        assert plain[:-1] == pytest.approx(x.dense() @ table)
        assert fast.tolist() == [*plain[:-1], 1]
