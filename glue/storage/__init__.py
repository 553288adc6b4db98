"""Saved agents and checkpoints. Their files hold arrays and plain data, and reading one runs no code from it."""
