"""Runs ordinary classes as machine code. docs/architecture.md explains how the modules fit together.

Only `marker` is imported with gluerl; the others need Numba.
"""
