"""A small decision process with awkward features, and the prediction methods as their definitions state them."""

import numpy as np

from gluerl import Discrete, Environment, Step, TaskSpec, run
from gluerl.agents import Features
from support.dense import rows

STATES, SIZE, GAMMA = 6, 4, 0.95
_rng = np.random.default_rng(0)
MOVES = _rng.dirichlet(np.ones(STATES), (STATES, 2))
REWARDS = _rng.normal(size=(STATES, 2))
ENDING = 0.04
PHI = _rng.uniform(-1, 1, (STATES, SIZE)) * (_rng.random((STATES, SIZE)) < 0.7)
PHI[3] = 0
START = _rng.normal(size=SIZE)


class Process(Environment):
    def env_init(self, rng):
        self.rng, self.state = rng, 0
        return TaskSpec(Discrete(STATES), Discrete(2), GAMMA)

    def env_start(self):
        self.state = int(self.rng.random() * STATES)
        return self.state

    def env_step(self, action):
        reward, draw = REWARDS[self.state, action], self.rng.random()
        chances, self.state = MOVES[self.state, action], 0
        while self.state < STATES - 1 and draw >= chances[self.state]:
            draw -= chances[self.state]
            self.state += 1
        return Step(float(reward), self.state, self.rng.random() < ENDING)


class Awkward(Features):
    """PHI's rows: of several lengths, one empty, and each feature given in two halves as if by colliding hashes."""

    size, active = SIZE, 2 * SIZE

    def setup(self, space):
        pass

    def encode(self, observation, x):
        x.clear()
        for i in 2 * list(np.flatnonzero(PHI[observation])):
            x.add(i, PHI[observation, i] / 2)


def learned(kind, steps=500, limit=30, **parameters):
    """An agent's weights after a plain run with both endings and cut-offs, and the run's episodes."""
    agent = kind(Awkward(), initial_weights=START, **parameters)
    data = run(agent, Process(), steps=steps, max_episode_steps=limit, transitions=True, compile=False).transitions
    assert min(data.terminal.sum(), data.truncated.sum()) > 2
    episodes, steps = [], []
    for s, a, r, s_next, terminal, truncated in rows(data):
        steps.append((s, a, r, None if terminal else s_next))
        if terminal or truncated:
            episodes.append(steps)
            steps = []
    assert not steps
    return agent.weights[0], episodes


def phi(s):
    return np.zeros(SIZE) if s is None else PHI[s]


def n_step_return(steps, n, theta):
    steps = steps[:n]
    return sum(GAMMA**i * step[2] for i, step in enumerate(steps)) + GAMMA ** len(steps) * theta @ phi(steps[-1][3])


def lambda_return(steps, lambda_, weights_at):
    """The mixture of all n-step returns, the n-th of which bootstraps from weights_at(n)."""
    total, rest = 0.0, 1.0
    for n in range(1, len(steps) + 1):
        share = rest * (1 - lambda_(steps[n - 1][3])) if n < len(steps) else rest
        total, rest = total + share * n_step_return(steps, n, weights_at(n)), rest - share
    return total


def increment(theta, step, target, alpha):
    return alpha * (target - theta @ phi(step[0])) * phi(step[0])


def n_step(episodes, mixture, alpha, offline):
    theta = START
    for steps in episodes:
        frozen = theta
        for t, step in enumerate(steps):
            seen = frozen if offline else theta
            target = sum(share * n_step_return(steps[t:], n, seen) for n, share in mixture.items())
            theta = theta + increment(seen, step, target, alpha)
    return theta


def offline_lambda_return(episodes, lambda_, alpha, summed):
    theta = START
    for steps in episodes:
        frozen = theta
        for t, step in enumerate(steps):
            seen = frozen if summed else theta
            theta = theta + increment(seen, step, lambda_return(steps[t:], lambda_, lambda n, w=seen: w), alpha)
    return theta


def online_lambda_return(episodes, lambda_, alpha):
    """At each horizon, redo the whole episode. `alpha` is a schedule."""
    theta, time = START, 0
    for steps in episodes:
        history = [theta]
        for horizon in range(1, len(steps) + 1):
            theta = history[0]
            for t in range(horizon):
                target = lambda_return(steps[t:horizon], lambda_, lambda n, past=history[t:]: past[n - 1])
                theta = theta + increment(theta, steps[t], target, alpha(time + t))
            history.append(theta)
        time += len(steps)
    return theta


def monte_carlo(episodes, alpha, first):
    theta = START
    for steps in episodes:
        returns = [n_step_return(steps[t:], len(steps), theta) for t in range(len(steps))]
        for t, step in enumerate(steps):
            if not first or step[0] not in [earlier[0] for earlier in steps[:t]]:
                theta = theta + increment(theta, step, returns[t], alpha)
    return theta


def backward_view(episodes, rho, lambda_, alpha, beta=0.0, interest=None):
    """Per-decision TD(λ); GTD(λ) with a `beta`; emphatic TD(λ) with an `interest`."""
    theta, w = START, np.zeros(SIZE)
    for steps in episodes:
        e, followon, last_rho = np.zeros(SIZE), 0.0, 0.0
        for s, a, r, s_next in steps:
            x, x_next, emphasis = phi(s), phi(s_next), 1.0
            if interest:
                followon = last_rho * GAMMA * followon + interest(s)
                emphasis = lambda_(s) * interest(s) + (1 - lambda_(s)) * followon
            delta, last_rho = r + GAMMA * theta @ x_next - theta @ x, rho(s, a)
            e = last_rho * (GAMMA * lambda_(s) * e + emphasis * x)
            correction = 0 if s_next is None else GAMMA * (1 - lambda_(s_next)) * (e @ w) * x_next
            theta, w = theta + alpha * (delta * e - correction), w + beta * (delta * e - (w @ x) * x)
    return theta
