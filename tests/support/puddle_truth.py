"""The true reward model of the continuing PuddleWorld, by dynamic programming on a lattice, without gluerl."""

from functools import cache

import numpy as np
from scipy.interpolate import RegularGridInterpolator
from scipy.signal import fftconvolve

POINTS = np.array([((i + 0.5) / 40, (j + 0.5) / 40) for i in range(40) for j in range(40)])
HEADINGS = (np.arange(16) + 0.5) * 2 * np.pi / 16
COS, SIN = np.cos(HEADINGS), np.sin(HEADINGS)
CELLS = 200  # The lattice has CELLS + 1 nodes a side.
REACH = CELLS // 10  # In nodes: a stride of 0.05 and five deviations of the noise.
FINE = 4  # Rewards have edges, so they are averaged over FINE × FINE points about each node.


def uniform(observation, action):
    return 1 / 16


def swirl(observation, action):
    """A behaviour that circles the centre."""
    return (1 + 1.2 * ((0.5 - observation[1]) * COS[action] + (observation[0] - 0.5) * SIN[action])) / 16


def reward(x, y):
    across = np.hypot(x - np.clip(x, 0.10, 0.45), y - 0.75)
    down = np.hypot(x - 0.45, y - np.clip(y, 0.40, 0.80))
    depth = 0.1 - np.minimum(across, down)
    return np.where((x >= 0.95) & (y >= 0.95), 100.0, np.where(depth >= 0, -1000 * depth, -1.0))


def kernel(heading):
    """The probability of each displacement, in nodes, by quadrature over the noise's length and direction."""
    length, direction = np.meshgrid(np.linspace(-4.9, 4.9, 800), (np.arange(360) + 0.5) * np.pi / 360)
    dx = 0.05 * np.cos(heading) + 0.01 * length * np.cos(direction)
    dy = 0.05 * np.sin(heading) + 0.01 * length * np.sin(direction)
    weight = np.exp(-(length**2) / 2)
    (i, a), (j, b) = np.divmod(dx * CELLS + REACH, 1), np.divmod(dy * CELLS + REACH, 1)
    table = np.zeros((2 * REACH + 1, 2 * REACH + 1))
    for di, share_x in enumerate((1 - a, a)):  # Shared between the four nearest nodes, which keeps the mean.
        for dj, share_y in enumerate((1 - b, b)):
            np.add.at(table, (i.astype(int) + di, j.astype(int) + dj), weight * share_x * share_y)
    return table / table.sum()


@cache
def true_model(behaviour=uniform, beta=0.05):
    """v as a function of an array of states, for the option that recognizes actions 0 to 3."""
    axis = np.linspace(0, 1, CELLS + 1)
    nodes = np.meshgrid(axis, axis, indexing="ij")
    chances = np.array([behaviour(nodes, action) * np.ones_like(nodes[0]) for action in range(4)])
    target = chances / chances.sum(axis=0)
    kernels = np.array([kernel(heading)[::-1, ::-1] for heading in HEADINGS[:4]])

    def expected(values):
        padded = np.pad(values, REACH, mode="edge")  # The walls clip.
        return (target * fftconvolve(padded[None], kernels, mode="valid", axes=(1, 2))).sum(axis=0)

    offsets = ((np.arange(FINE) + 0.5) / FINE - 0.5) / CELLS
    rewards = np.mean([reward(nodes[0] + dx, nodes[1] + dy) for dx in offsets for dy in offsets], axis=0)
    v, change = np.full_like(rewards, 100 / beta), np.inf  # Right in the corner, to which every path leads.
    while change > 1e-4:
        v, before = expected(rewards + (1 - beta) * v), v
        change = np.abs(v - before).max()
    return RegularGridInterpolator((axis, axis), v)


def rms(differences):
    return float(np.sqrt(np.mean(np.square(differences))))
