import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

from gluerl.adapters import stand_ins

LEGACY = Path(__file__).parent / "legacy"


def load(dialect):
    with stand_ins(dialect):
        return SimpleNamespace(**runpy.run_path(str(LEGACY / f"{dialect}_style.py")))


@pytest.fixture
def coursera():
    return load("coursera")


@pytest.fixture
def andnp():
    return load("andnp")


@pytest.fixture
def classic():
    return load("classic")
