import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # The tests already take a process a core.


def pytest_configure(config):
    """Keep the tests' machine code out of the user's cache."""
    os.environ["GLUERL_CACHE"] = str(config.rootpath / "build" / "test-cache")
    os.environ["MPLBACKEND"] = "agg"
