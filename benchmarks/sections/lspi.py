"""One iteration of LSPI, beside a straightforward NumPy version that takes a sample at a time.

The NumPy version is timed on a share of the samples and scaled up, all but its one solve. Its weights on that share
check ours. Memory is the peak that NumPy and Python allocate during an iteration, beyond the samples themselves.
"""

import tracemalloc
from collections.abc import Callable
from typing import Any

import numpy as np

from benchmarks.machine import keep_to_one_core
from benchmarks.tables import count, figure, seconds, table
from benchmarks.timing import Bench, Series, timed
from gluerl import Result, Transitions, run
from gluerl.agents import BicycleBasis, Features, RandomAgent, TileCoding, lspi
from gluerl.environments import Bicycle, MountainCar

RIDGE = 1e-3
Sums = tuple[Any, Any]


def bicycle_basis(observation: Any) -> Any:
    t, dt, w, dw, _, psi = observation
    bar = (np.pi if psi >= 0 else -np.pi) - psi
    balance = [1, w, dw, w * w, dw * dw, w * dw, t, dt, t * t, dt * dt, t * dt, w * t, w * t * t, w * w * t]
    return np.array([*balance, psi, psi * psi, psi * t, bar, bar * bar, bar * t])


def dense_sums(samples: Transitions, w: Any, gamma: float) -> Sums:
    """It touches only the two blocks of A that a sample changes."""
    a, b = np.zeros((5, 20, 5, 20)), np.zeros((5, 20))
    for s, action, reward, s_next, terminal, _ in zip(*vars(samples).values(), strict=True):
        phi = bicycle_basis(s.tolist())
        a[action, :, action] += np.outer(phi, phi)
        if not terminal:
            phi_next = bicycle_basis(s_next.tolist())
            a[action, :, np.argmax(w @ phi_next)] -= gamma * np.outer(phi, phi_next)
        b[action] += reward * phi
    return a.reshape(100, 100), b.ravel()


LOW, WIDTH = np.array([-1.2, -0.07]), np.array([1.7, 0.14])
SHIFTS = np.outer(np.arange(8), [1, 3]) % 8 / 8
FIRST, STRIDES = 81 * np.arange(8), np.array([9, 1])


def tiles(observation: Any) -> Any:
    return FIRST + ((observation - LOW) / WIDTH * 8 + SHIFTS).astype(int) @ STRIDES


def tiled_sums(samples: Transitions, w: Any, gamma: float) -> Sums:
    """It touches only the active tiles' entries."""
    a, b = np.zeros((w.size, w.size)), np.zeros(w.size)
    for s, action, reward, s_next, terminal, _ in zip(*vars(samples).values(), strict=True):
        phi = tiles(s) + 648 * action
        a[phi[:, None], phi] += 1
        if not terminal:
            phi_next = tiles(s_next)
            a[phi[:, None], phi_next + 648 * np.argmax(w[:, phi_next].sum(axis=1))] -= gamma
        b[phi] += reward
    return a, b


def row(bench: Bench, result: Result, features: Features, gamma: float, sums: Callable[..., Sums]) -> list[str]:
    samples = result.transitions
    share = samples[: bench.pick(50_000, 2000)]
    options: dict[str, Any] = {"task": result.task, "gamma": gamma, "ridge": RIDGE, "iterations": 1}
    w = lspi(samples, features, **options).weights
    a, b = sums(share, w, gamma)

    def iterate(rows: Transitions) -> Any:
        return lspi(rows, features, initial=w, **options).weights.ravel()

    def peak(rows: Transitions) -> str:
        tracemalloc.start()
        iterate(rows)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return figure(most / 1e6)

    jobs = {
        "ours": timed(iterate, samples),
        "summing": timed(sums, share, w, gamma),
        "solving": timed(np.linalg.solve, a + RIDGE * np.eye(len(b)), b),
    }
    ours, summing, solving = bench.compare(jobs, rounds=3).values()
    theirs = Series(list(np.array(summing.costs) * len(samples) / len(share) + solving.costs), solving.outcome)
    difference = np.abs(iterate(share) - theirs.outcome).max() / np.abs(theirs.outcome).max()
    times = seconds(ours), seconds(theirs), f"{figure(ours.speed_over(theirs))}x"
    peaks = f"{peak(samples)}, {peak(samples[: len(samples) // 10])}"
    return [count(len(samples)), count(w.size), *times, f"{difference:.0e}", peaks]


def report(bench: Bench) -> None:
    keep_to_one_core()
    steps, recorded = bench.pick(100_000, 5000), {"transitions": True, "progress": False}
    bicycle = run(RandomAgent(), Bicycle(start="random", cutoff=20), steps=steps, **recorded)
    car = run(RandomAgent(), MountainCar(), steps=10 * steps, **recorded)
    table(
        "One iteration on one core, beside NumPy by the sample. The second peak is with a tenth of the samples.",
        ["Task", "Samples", "Weights", "Ours", "NumPy", "Speed", "The weights differ by", "Peak MB"],
        [
            ["Bicycle", *row(bench, bicycle, BicycleBasis(), 0.8, dense_sums)],
            ["Tile-coded Mountain Car", *row(bench, car, TileCoding(tilings=8, tiles=8), 0.99, tiled_sums)],
        ],
    )
