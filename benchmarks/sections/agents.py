"""Every agent through each way in."""

from benchmarks.survey import survey
from benchmarks.timing import Bench


def report(bench: Bench) -> None:
    caption = "Unless stated, agents have their default features on Mountain Car, ours or Gymnasium's. "
    survey(
        bench, "agents", caption + "In Gymnasium, FrozenLake stands for a chain or a grid, and Pendulum for the arm."
    )
