"""Every environment through each way in."""

from benchmarks.survey import survey
from benchmarks.timing import Bench


def report(bench: Bench) -> None:
    survey(bench, "environments", "The agent is `RandomAgent`. The Gymnasium column steps `to_gymnasium` with none.")
