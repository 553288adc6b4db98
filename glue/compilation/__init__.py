"""Runs ordinary classes as machine code. docs/architecture.md explains how the modules fit together.

Only `marker` and `calls` are imported with gluerl; the others need Numba.
"""

from gluerl.compilation.calls import call

__all__ = ["call"]
