"""Sarsa(λ) on Mountain Car in JAX: one `lax.scan`, alone or under `vmap`, in JAX's usual single precision.

Shapes are fixed under `jit`, so the traces are dense. The random numbers are drawn in one call before the loop.
"""

import jax
import jax.numpy as jnp
import numpy as np

from benchmarks.sarsa import USUAL, runs
from benchmarks.timing import Done, Job, timed

TILINGS, SIDE = USUAL.tilings, USUAL.tiles + 1
FEATURES = TILINGS * SIDE * SIDE
TILING = np.arange(TILINGS, dtype=np.int32)
ACROSS, UP = (shift * TILING % TILINGS for shift in USUAL.shifts)
OPTIONS = {"xla_cpu_prefer_vector_width": 512}  # A tenth faster, where the processor has such vectors.


def act(weights, position, velocity, draws):
    """The greedy action, with ties broken by the draws; its weights' indices; and its value."""
    column = ((position + 1.2) * (TILINGS * USUAL.tiles / 1.7)).astype(jnp.int32)
    row = ((velocity + 0.07) * (TILINGS * USUAL.tiles / 0.14)).astype(jnp.int32)
    tiles = (TILING * SIDE + (column + ACROSS) // TILINGS) * SIDE + (row + UP) // TILINGS
    q = weights.reshape(3, FEATURES).at[:, tiles].get(mode="promise_in_bounds").sum(axis=1)
    action = jnp.argmax(jnp.where(q == q.max(), draws, -1.0))
    return action, action * FEATURES + tiles, q.max()


def step(carry, draws):
    weights, traces, position, velocity, action, active, episodes = carry
    velocity = jnp.clip(velocity + 0.001 * (action - 1) - 0.0025 * jnp.cos(3 * position), -0.07, 0.07)
    position = position + velocity
    terminal = position >= 0.5
    velocity = jnp.where(terminal | (position < -1.2), 0.0, velocity)
    position = jnp.where(terminal, -0.6 + 0.2 * draws[3], jnp.maximum(position, -1.2))
    action, next_active, value = act(weights, position, velocity, draws[:3])
    delta = -1 + jnp.where(terminal, 0.0, value) - weights.at[active].get(mode="promise_in_bounds").sum()
    traces = traces.at[active].set(1.0, mode="promise_in_bounds", unique_indices=True)
    weights = weights + USUAL.alpha * delta * traces
    traces = traces * jnp.where(terminal, 0.0, USUAL.lambda_)
    return (weights, traces, position, velocity, action, next_active, episodes + terminal), None


def learn(seed, steps):
    draws = jax.random.uniform(jax.random.key(seed), (1 + steps, 4))
    zeros, position, velocity = jnp.zeros(3 * FEATURES), -0.6 + 0.2 * draws[0, 3], jnp.float32(0)
    action, active, _ = act(zeros, position, velocity, draws[0, :3])
    return jax.lax.scan(step, (zeros, zeros, position, velocity, action, active, 0), draws[1:])[0][-1]


def alone(steps: int) -> Job:
    program = jax.jit(lambda seed: learn(seed, steps)).lower(0).compile(OPTIONS)
    return timed(runs, lambda steps, seed: Done(steps, int(program(seed))), steps)


def batched(steps: int, seeds: int) -> Job:
    program = jax.jit(jax.vmap(lambda seed: learn(seed, steps))).lower(jnp.arange(seeds)).compile(OPTIONS)
    return timed(lambda: Done(steps * seeds, int(program(jnp.arange(seeds)).sum())))
