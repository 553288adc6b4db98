"""Keeps BLAS, the linear algebra under NumPy and SciPy, from using threads where they cost more than they gain.

Its threads meet at the end of every call. While other work holds a core, each call waits out a time slice, so
a loop of short calls runs tens of times slower than on one thread.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from threading import Lock

_limiting = Lock()


@contextmanager
def blas_threads(most: int) -> Iterator[None]:
    """Within this block, BLAS has at most so many threads. A lower limit stays."""
    import scipy.linalg  # noqa: F401  # It brings a BLAS of its own, and only one that is loaded can be limited.
    from threadpoolctl import get_cached_controller

    with ExitStack() as undo:
        # The limit is the whole process's. A thread that restored what another had set would leave it on for good.
        with _limiting:
            blas = get_cached_controller().select(user_api="blas")
            wider = [library.filepath for library in blas.lib_controllers if library.num_threads > most]
            undo.enter_context(blas.select(filepath=wider).limit(limits=most))
        yield
