"""Whole agents and environments in a student's style compile, and do what plain Python does."""

import pytest

from support.alike import assert_compiles_alike
from support.plugins import Corridor
from support.students import Acrobot, CartPole, DynaQ, TableDoubleQ, TiledDoubleQ


@pytest.mark.parametrize(("agent", "world"), [(TableDoubleQ, Acrobot), (TiledDoubleQ, CartPole), (DynaQ, Corridor)])
def test_it_compiles_and_learns_the_same(agent, world):
    assert_compiles_alike(agent, world, steps=100)
