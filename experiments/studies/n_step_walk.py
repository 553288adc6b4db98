"""n-step TD on the 19-state random walk, on-line and off-line: early error for each n and step size.

After Sutton & Barto (2018), example 7.1. The error is the RMS over the states, averaged over the first 10 episodes.

    error.png  The error against the step size, with a line for each n.
"""

from pathlib import Path

from gluerl.agents import NStepTD
from gluerl.experiments.studies.walk_errors import compare, lines

ONLINE = {1: 1, 2: 1, 4: 1, 8: 0.8, 16: 0.6, 32: 0.4, 64: 0.2, 256: 0.08}  # Each n's largest α.
OFFLINE = {1: 0.28, 2: 0.32, 3: 0.16, 4: 0.24, 8: 0.2, 16: 0.16, 32: 0.12, 256: 0.04}
PANELS = {
    "On-line n-step TD": (NStepTD, lines("n", ONLINE)),
    "Off-line n-step TD": (NStepTD, lines("n", OFFLINE, offline=True)),
}


def main(out: Path, *, seed: int = 0, runs: int = 100) -> None:
    """Each setting has `runs` runs, seeded from `seed` upwards."""
    compare(PANELS, "n", out, seed, runs)


if __name__ == "__main__":
    main(Path("results/n-step-walk"))
