"""Every feature map through each way in, and as a matrix."""

from functools import partial

import numpy as np

from benchmarks.catalogue import Case
from benchmarks.doors import running
from benchmarks.survey import ROUNDS, survey
from benchmarks.tables import nanoseconds
from benchmarks.timing import Bench, Done, timed
from gluerl.agents import StateActionFeatures

ROWS = 100_000


def sizes(case: Case) -> str:
    running(agent := case.agent(), case.environment(), 1, compile=False)
    return f"{agent.encoder.vector().capacity:,} of {agent.encoder.size:,}"


def matrix_row(bench: Bench, case: Case) -> str:
    """A fixed number of rows, since `matrix` compiles only for a large job."""
    seen = running(agent := case.agent(), case.environment(), 1000, compile=False, transitions=True).transitions
    if isinstance(agent.encoder, StateActionFeatures):
        return ""
    points = np.random.default_rng(0).choice(seen.observation, bench.pick(ROWS, 100))
    job = timed(lambda: Done(agent.encoder.matrix(points, sparse=True).shape[0]))
    job()
    return nanoseconds(bench.compare({"row": job}, ROUNDS)["row"])


def report(bench: Bench) -> None:
    caption = "The agent is Sarsa(λ), on Mountain Car unless stated. In Gymnasium, FrozenLake stands for the grid, "
    caption += "and Acrobot for the bicycle. A matrix's time is that of one sparse row."
    survey(bench, "features", caption, {"Most active": sizes, "`matrix`": partial(matrix_row, bench)})
