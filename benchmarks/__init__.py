"""GlueRL's benchmarks: `make benchmark`, or `python -m benchmarks --help` from the repository's root."""
