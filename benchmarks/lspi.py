"""One iteration of LSPI, beside a straightforward NumPy version that takes a sample at a time.

The NumPy version is timed on a share of the samples and scaled up, all but its one solve. Its weights on that share
check ours. Memory is the peak that NumPy and Python allocate during an iteration, beyond the samples themselves.

Run: python benchmarks/lspi.py
"""

import time
import tracemalloc
from collections.abc import Callable
from typing import Any

import numpy as np

from gluerl import Result, Transitions, run
from gluerl.agents import BicycleBasis, Features, RandomAgent, TileCoding, lspi
from gluerl.environments import Bicycle, MountainCar

SHARE, ROUNDS, RIDGE = 50_000, 3, 1e-3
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


def best(job: Callable[[], Any], rounds: int = ROUNDS) -> tuple[float, Any]:
    times = []
    for _ in range(rounds):
        began = time.perf_counter()
        answer = job()
        times.append(time.perf_counter() - began)
    return min(times), answer


def compare(name: str, result: Result, features: Features, gamma: float, sums: Callable[..., Sums]) -> None:
    samples = result.transitions
    assert samples is not None
    options: dict[str, Any] = {"task": result.task, "gamma": gamma, "ridge": RIDGE, "iterations": 1}
    w = lspi(samples, features, **options).weights

    def iterate(rows: Transitions) -> Any:
        return lspi(rows, features, initial=w, **options).weights.ravel()

    ours, _ = best(lambda: iterate(samples))
    summing, (a, b) = best(lambda: sums(samples[:SHARE], w, gamma))
    solving, expected = best(lambda: np.linalg.solve(a + RIDGE * np.eye(len(b)), b))
    theirs = summing * len(samples) / SHARE + solving
    difference = np.abs(iterate(samples[:SHARE]) - expected).max() / np.abs(expected).max()

    peaks = []
    for rows in samples[: len(samples) // 10], samples:
        tracemalloc.start()
        iterate(rows)
        peaks.append(tracemalloc.get_traced_memory()[1] / 1e6)
        tracemalloc.stop()
    print(f"{name}: {len(samples):,} samples, {w.size:,} weights")
    print(f"  GlueRL {ours:.3f} s, NumPy {theirs:.2f} s: {theirs / ours:.0f}x. The weights differ by {difference:.0e}.")
    print(f"  Peak memory {peaks[1]:.1f} MB, and {peaks[0]:.1f} MB with a tenth of the samples.")


def main() -> None:
    bicycle = run(RandomAgent(), Bicycle(start="random", cutoff=20), steps=100_000, transitions=True)
    compare("Bicycle", bicycle, BicycleBasis(), 0.8, dense_sums)
    car = run(RandomAgent(), MountainCar(), steps=1_000_000, transitions=True)
    compare("Tile-coded Mountain Car", car, TileCoding(tilings=8, tiles=8), 0.99, tiled_sums)


if __name__ == "__main__":
    main()
