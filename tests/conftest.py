import os
import signal

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # The tests already take a process a core.


def pytest_configure(config):
    # A background job starts with Ctrl-C ignored, and the tests that send it would then wait for ever.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # Keep the tests' machine code out of the user's cache.
    os.environ["GLUERL_CACHE"] = str(config.rootpath / "build" / "test-cache")
    os.environ["MPLBACKEND"] = "agg"
