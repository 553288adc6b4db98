import os


def pytest_configure(config):
    """Keep the tests' machine code out of the user's cache."""
    os.environ["GLUERL_CACHE"] = str(config.rootpath / "build" / "test-cache")
    os.environ["MPLBACKEND"] = "agg"
