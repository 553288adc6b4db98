"""Parameters that were left out, and are chosen anew for each task."""

from gluerl.agents.schedules import Halving


class Chosen(float):
    """A number that the library chose, as opposed to one that the user gave."""

    left_out = True


def paper_schedule(start: float) -> Halving:
    """Frank & Precup's schedule, as a choice of the library's."""
    schedule = Halving(start)
    vars(schedule)["left_out"] = True
    return schedule
