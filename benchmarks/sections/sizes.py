"""Sarsa(λ) beside C, from small sizes to large, and at some that nobody chose."""

import random
from collections.abc import Iterator

from benchmarks import peers
from benchmarks.machine import keep_to_one_core
from benchmarks.peers import c
from benchmarks.sarsa import USUAL, Size, through_run
from benchmarks.tables import count, fallback, figure, rate, table
from benchmarks.timing import Bench

SIZES = {
    "usual": [USUAL],
    "tilings": [Size(4, 9), Size(7, 7), Size(23, 11), Size(64, 8)],
    "λ": [Size(lambda_=lambda_) for lambda_ in (0.0, 0.5, 0.99)],
    "weights": [Size(tiles=tiles) for tiles in (64, 204, 645)],
    "dimensions": [Size(8, 6, 0.9, 3, 3), Size(16, 4, 0.9, 5, 3), Size(16, 2, 0.9, 8, 3)],
    "actions": [Size(actions=actions) for actions in (2, 13, 64)],
    "all": [Size(64, 3, 0.99, 5, 64)],
}
DRAWN = 4


def drawn(seed: int) -> Iterator[Size]:
    """Tilings, actions and weights are even on a logarithmic scale."""
    rng = random.Random(seed)
    while True:
        tilings, actions, dimensions = round(2 ** rng.uniform(2, 6)), round(2 ** rng.uniform(1, 6)), rng.randint(2, 8)
        tiles = round((10 ** rng.uniform(3, 7) / tilings / actions) ** (1 / dimensions)) - 1
        size = Size(tilings, tiles, round(rng.uniform(0, 0.99), 2), dimensions, actions)
        if tiles >= 2 and 1e3 <= size.weights <= 1e7:
            yield size


def row(bench: Bench, varied: str, size: Size, with_c: bool) -> list[object]:
    # Both take the same steps, since a step's cost changes as they learn; and enough to outweigh zeroing the weights.
    work = size.tilings * (1 + size.actions / 16 + size.dimensions / 8)
    steps = bench.pick(int(max(6e6 / work, size.weights / 40)), 20_000)
    jobs = {"ours": through_run(size.agent(), size.environment(), steps)}
    measured = bench.compare(jobs | ({"C": c.sarsa(size, steps)} if with_c else {}), rounds=3)
    ours, peer = measured["ours"], measured.get("C")
    cells = [varied, size.tilings, size.tiles, size.dimensions, size.actions, size.lambda_, count(size.weights)]
    cells.append(rate(ours) + fallback(ours, "compiled"))
    if peer is None:
        return [*cells, "left out", "", f"{ours.episode_length:.0f}"]
    lengths = f"{ours.episode_length:.0f}, {peer.episode_length:.0f}"
    return [*cells, rate(peer), f"{figure(ours.speed_over(peer))}x", lengths]


def report(bench: Bench) -> None:
    keep_to_one_core()
    with_c, draws = bool(peers.present("C")), drawn(bench.seed)
    sizes = bench.pick(SIZES, {"usual": [USUAL]}) | {"drawn": [next(draws) for _ in range(bench.pick(DRAWN, 1))]}
    table(
        "Steps a CPU second on one core, through `run`. The task is Mountain Car for 2 dimensions and 3 actions, and "
        "otherwise `Crossing`. The last column is the mean length of an episode. "
        f"The drawn sizes come from `--seed {bench.seed}`.",
        ["Varied", "Tilings", "Tiles", "Axes", "Actions", "λ", "Weights", "Ours", "C", "Ratio", "Episodes: ours, C"],
        (row(bench, varied, size, with_c) for varied, group in sizes.items() for size in group),
    )
