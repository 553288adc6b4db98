"""The off-line lambda-return and on-line TD(lambda) on the 19-state random walk: early error for each lambda.

After Sutton & Barto (2018), sections 12.1 and 12.2. The error is the RMS over the states, averaged over the first 10
episodes. The lambda-return's increments are summed; `updates="sequential"` gives curves much like TD(lambda)'s.

    error.png  The error against the step size, with a line for each lambda.
"""

from pathlib import Path

from gluerl.agents import LambdaReturn, TDLambda
from gluerl.experiments.studies.walk_errors import compare, lines

OFFLINE = {0: 0.28, 0.4: 0.28, 0.6: 0.24, 0.8: 0.24, 0.9: 0.2, 0.95: 0.16, 0.99: 0.08, 1: 0.04}  # Each λ's largest α.
ONLINE = {0: 1, 0.4: 1, 0.6: 1, 0.8: 0.8, 0.9: 0.56, 0.95: 0.32, 0.99: 0.12, 1: 0.04}
PANELS = {
    "Off-line λ-return": (LambdaReturn, lines("lambda_", OFFLINE)),
    "On-line TD(λ)": (TDLambda, lines("lambda_", ONLINE)),
}


def main(out: Path, *, seed: int = 0, runs: int = 100) -> None:
    """Each setting has `runs` runs, seeded from `seed` upwards."""
    compare(PANELS, "lambda_", out, seed, runs)


if __name__ == "__main__":
    main(Path("results/lambda-walk"))
