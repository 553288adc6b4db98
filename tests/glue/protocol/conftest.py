import pytest

from support.wire import Stage


@pytest.fixture
def stage():
    with Stage() as stage:
        yield stage
