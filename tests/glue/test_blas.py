from concurrent.futures import ThreadPoolExecutor
from threading import Event

import numpy as np
import pytest
import scipy.sparse.linalg
from loky import cpu_count
from threadpoolctl import threadpool_info, threadpool_limits

from gluerl.agents import RandomAgent
from gluerl.agents.least_squares.solvers import iterate
from gluerl.blas import blas_threads
from gluerl.environments import RandomWalk
from gluerl.experiments import in_parallel, sweep
from gluerl.experiments.sweeps.pools import THREAD_LIMITS


def threads():
    return max(library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas")


@pytest.fixture
def threaded():
    """The other tests run with one thread. The first thread to set a limit owns it, until that thread ends."""
    if not any(library["user_api"] == "blas" for library in threadpool_info()):
        pytest.skip("This BLAS does not let its threads be set.")
    with ThreadPoolExecutor(1) as other:
        limits = other.submit(threadpool_limits, 2, "blas").result()
    yield
    with limits:
        assert threads() == 2


def test_a_limit_lasts_for_its_block_and_never_adds_threads(threaded):
    with blas_threads(1):
        with blas_threads(2):
            assert threads() == 1
        assert threads() == 1


def test_overlapping_threads_leave_no_limit_behind(threaded):
    entered, left = Event(), Event()

    def outlast():
        with blas_threads(1):
            entered.set()
            return left.wait(10)

    with ThreadPoolExecutor(1) as other:
        with blas_threads(1):
            second = other.submit(outlast)
            assert entered.wait(10)
        left.set()
        assert second.result()
    assert threads() == 2


def test_the_krylov_solver_has_one_thread(threaded):
    seen, diagonal = set(), np.array([1.0, 2.0, 4.0])
    a = scipy.sparse.linalg.LinearOperator((3, 3), lambda x: (seen.add(threads()), diagonal * x)[1], dtype=float)
    x, converged = iterate(a, np.ones(3), 1e-10)
    assert (converged, seen) == (True, {1})
    assert x == pytest.approx(1 / diagonal)


def test_a_job_for_each_core_has_one_thread(threaded):
    assert set(in_parallel(dict.fromkeys(range(cpu_count()), threads)).values()) == {1}


def test_worker_processes_share_the_cores(threaded, monkeypatch):
    for name in THREAD_LIMITS:
        monkeypatch.delenv(name, raising=False)
    measure = {"threads": lambda agent: threads()}
    results = sweep(RandomAgent, RandomWalk, steps=1, seeds=2, workers=2, compile=False, measure=measure)
    assert np.max(list(results.curves("threads"))) <= max(1, cpu_count() // 2)
