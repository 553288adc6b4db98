"""Plugs in code that was written for other interfaces. docs/porting.md describes each adapter."""

from gluerl.adapters.andnp import from_andnp
from gluerl.adapters.classic import from_classic
from gluerl.adapters.coursera import from_coursera
from gluerl.adapters.gym import from_gymnasium, to_gymnasium
from gluerl.adapters.imports import stand_ins
from gluerl.adapters.members import Grid

__all__ = ["Grid", "from_andnp", "from_classic", "from_coursera", "from_gymnasium", "stand_ins", "to_gymnasium"]
