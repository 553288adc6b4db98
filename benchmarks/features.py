"""What each feature map costs on Mountain Car: a step of Sarsa(λ), and a row of its sparse matrix.

Run it with `python benchmarks/features.py`.
"""

import time
from functools import partial

import numpy as np

from gluerl import run
from gluerl.agents import CoarseCoding, Fourier, Hashed, Polynomial, RadialBasis, SarsaLambda, TileCoding
from gluerl.environments import MountainCar

COUNT = 200_000
MAPS = {
    "tiles, 8 x 8": TileCoding(8, 8),
    "tiles, own offsets": TileCoding(tiles=8, offsets=np.random.default_rng(0).random((8, 2))),
    "tiles, hashed": Hashed(TileCoding(8, 8)),
    "tiles, first sight": Hashed(TileCoding(8, 8), slots="first-sight"),
    "circles, 16 x 16": CoarseCoding(16),
    "circles, 128 x 128": CoarseCoding(128),
    "Gaussians, 8 x 8": RadialBasis(8),
    "Fourier, order 3": Fourier(3),
    "polynomial, degree 3": Polynomial(3),
}


def nanoseconds(job):
    """The best of three, of which the first compiles."""
    times = []
    for _ in range(3):
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    return min(times) / COUNT * 1e9


def main():
    print(f"{'Map':22}{'Features':>9}{'ns a step':>11}{'ns a row':>10}")
    for name, features in MAPS.items():
        agent = SarsaLambda(features)
        step = nanoseconds(partial(run, agent, MountainCar(), steps=COUNT, progress=False))
        space = agent.task.observations
        points = np.random.default_rng(0).uniform(space.low, space.high, (COUNT, 2))
        row = nanoseconds(partial(agent.encoder.matrix, points, sparse=True))
        print(f"{name:22}{agent.encoder.size:9,}{step:11.0f}{row:10.0f}", flush=True)


if __name__ == "__main__":
    main()
