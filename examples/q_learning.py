"""A new agent. Try it with: gluerl run examples/q_learning.py:QLearning examples/cliff.py:Cliff --episodes 500"""

import numpy as np

from gluerl import Agent, Discrete, TaskError, compiled


@compiled  # Optional: the same class, at machine speed.
class QLearning(Agent):
    """Tabular Q-learning with ε-greedy actions (Sutton & Barto 2018, section 6.5)."""

    def __init__(self, alpha=0.5, epsilon=0.1):
        self.alpha = alpha
        self.epsilon = epsilon

    def agent_init(self, task, rng):
        if not (isinstance(task.observations, Discrete) and isinstance(task.actions, Discrete)):
            raise TaskError("QLearning keeps a table, so it needs Discrete observations and actions.")
        self.rng = rng
        self.gamma = task.discount
        self.q = np.zeros((task.observations.n, task.actions.n))

    def agent_start(self, observation):
        return self.act(observation)

    def agent_step(self, reward, observation):
        self.learn(reward + self.gamma * self.q[observation].max())
        return self.act(observation)

    def agent_end(self, reward):
        self.learn(reward)

    def learn(self, target):
        self.q[self.state, self.action] += self.alpha * (target - self.q[self.state, self.action])

    def act(self, state):
        values = self.q[state]
        self.state = state
        if self.rng.random() < self.epsilon:
            self.action = self.rng.integers(len(values))
        else:
            self.action = self.rng.choice(np.flatnonzero(values == values.max()))
        return self.action
