import numpy as np
import pytest
from numba.core.runtime import nrtdynmod

from gluerl import compiled
from gluerl.compilation import call


@compiled
class Maker:
    def ones(self, count):
        return np.ones(count, np.uint8)

    def displays(self, n, x):
        row = np.array([n, x, True])
        return row, np.array([n, 2]), np.array([row, 2 * row]), np.array([(n, 1), (2, 3)]), np.array([n > 0])


def test_numba_reads_the_header_that_we_write():
    word, pointer = nrtdynmod._word_type, nrtdynmod._pointer_type
    assert nrtdynmod._meminfo_struct_type.elements == (word, pointer, pointer, pointer, word)
    for count in (1, 31, 1000):
        array = call(Maker(), "ones", count)
        block = array.base
        assert (block.refcount, block.data, len(memoryview(block))) == (1, array.ctypes.data, count)
        assert (block.data % 32, block.external_allocator, array.sum()) == (0, 0, count)


def test_an_array_too_large_for_memory_is_refused():
    with pytest.raises(MemoryError):
        call(Maker(), "ones", 2**62)


def test_arrays_made_from_displays_are_numpys():
    assert repr(call(Maker(), "displays", 3, 0.5)) == repr(Maker().displays(3, 0.5))
