"""The control methods by their definitions, over a dense φ(s, a), and tasks to replay them on."""

from typing import NamedTuple

import numpy as np

from gluerl import Discrete, Environment, Step, TaskSpec, compiled


@compiled
class Nim(Environment):
    """Take 1, 2 or 3 sticks, but no more than there are. Each move costs 1, and a gust may blow one stick back."""

    def __init__(self, sticks=7, gust=0.0):
        self.sticks, self.gust = sticks, gust

    def env_init(self, rng):
        self.rng, self.left = rng, self.sticks
        return TaskSpec(Discrete(self.sticks + 1), Discrete(3), allowed=self.allowed)

    def allowed(self, observation, action):
        return action < observation <= self.sticks

    def env_start(self):
        self.left = self.sticks
        return self.left

    def env_step(self, action):
        self.left -= action + 1
        if self.rng.random() < self.gust:
            self.left += 1
        return Step(-1.0, self.left, self.left == 0)


class Episode(NamedTuple):
    """After a cut-off there is one more state and action than there are rewards."""

    states: list
    actions: list
    rewards: list


def play(agent, environment, episodes, limit, prepare=None):
    """Unlike a run's transitions, this keeps the action that a cut-off leaves untaken."""
    agent.agent_init(environment.env_init(np.random.default_rng(0)), np.random.default_rng(1))
    if prepare:
        prepare(agent)
    played = []
    for _ in range(episodes):
        state = environment.env_start()
        played.append(episode := Episode([state], [agent.agent_start(state)], []))
        for _ in range(limit):
            reward, state, terminal, *_ = environment.env_step(episode.actions[-1])
            episode.rewards.append(reward)
            if terminal:
                agent.agent_end(reward)
                break
            episode.states.append(state)
            episode.actions.append(agent.agent_step(reward, state))
        else:
            agent.agent_cutoff()
    return played


class Textbook:
    """Each method learns from one episode. `phis(s)` maps each allowed action to its φ(s, a)."""

    def __init__(self, phis, theta, alpha, gamma):
        self.phis, self.theta, self.alpha, self.gamma = phis, np.array(theta, float), alpha, gamma

    def phi(self, episode, t):
        return self.phis(episode.states[t])[episode.actions[t]]

    def q(self, episode, t):
        return self.theta @ self.phi(episode, t) if t < len(episode.states) else 0.0

    def qs(self, episode, t):
        return np.array(list(self.phis(episode.states[t]).values())) @ self.theta if t < len(episode.states) else [0]

    def move(self, episode, t, target):
        self.theta += self.alpha * (target - self.q(episode, t)) * self.phi(episode, t)

    def n_step_return(self, episode, t, n):
        rewards = episode.rewards[t : t + n]
        total = sum(self.gamma**i * reward for i, reward in enumerate(rewards))
        return total + self.gamma ** len(rewards) * self.q(episode, t + len(rewards))

    def n_step(self, episode, n):
        for t in range(len(episode.rewards)):
            self.move(episode, t, self.n_step_return(episode, t, n))

    def one_step(self, episode, summary):
        for t, reward in enumerate(episode.rewards):
            self.move(episode, t, reward + self.gamma * summary(np.array(self.qs(episode, t + 1))))

    def monte_carlo(self, episode):
        for t, target in enumerate([self.n_step_return(episode, t, 10**6) for t in range(len(episode.rewards))]):
            self.move(episode, t, target)

    def traced(self, episode, lambda_, watkins):
        e = 0
        for t, reward in enumerate(episode.rewards):
            following, best = self.q(episode, t + 1), max(self.qs(episode, t + 1))
            e = e + self.phi(episode, t)
            self.theta += self.alpha * (reward + self.gamma * (best if watkins else following) - self.q(episode, t)) * e
            e *= 0 if watkins and following < best - 1e-12 else self.gamma * lambda_

    def peng(self, episode, lambda_):
        e = 0
        for t, reward in enumerate(episode.rewards):
            target, phi = reward + self.gamma * max(self.qs(episode, t + 1)), self.phi(episode, t)
            e *= self.gamma * lambda_
            self.theta += self.alpha * ((target - max(self.qs(episode, t))) * e + (target - self.q(episode, t)) * phi)
            e = e + phi

    def online_lambda_return(self, episode, lambda_):
        """At each horizon, learn the whole episode again from its truncated λ-returns."""
        first, bootstraps = self.theta, []
        for horizon in range(1, len(episode.rewards) + 1):
            bootstraps.append(self.q(episode, horizon))
            targets = [bootstraps[-1]]
            for t in reversed(range(horizon)):
                targets.append(
                    episode.rewards[t] + self.gamma * ((1 - lambda_) * bootstraps[t] + lambda_ * targets[-1])
                )
            self.theta = first.copy()
            for t in range(horizon):
                self.move(episode, t, targets[-1 - t])
