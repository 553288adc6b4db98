"""A cliff walk, a bandit and their agents, with the habits of the Coursera exercises."""

# ruff: noqa: B006, NPY002
import numpy as np
from agent import BaseAgent
from environment import BaseEnvironment
from rl_glue import RLGlue


class Cliff(BaseEnvironment):
    """Observes (row, column), and None at the goal."""

    def env_init(self, env_info={}):
        self.width = env_info.get("width", 4)

    def env_start(self):
        self.at = [1, 0]
        return tuple(self.at)

    def env_step(self, action):
        axis, move = [(0, -1), (1, 1), (0, 1), (1, -1)][action]
        self.at[axis] = min(max(self.at[axis] + move, 0), (1, self.width - 1)[axis])
        if self.at == [1, self.width - 1]:
            return -1, None, True
        if self.at[0] == 1 and self.at[1] > 0:
            return -100, self.env_start(), False
        return -1, tuple(self.at), False

    def env_cleanup(self):
        self.at = None


class QLearning(BaseAgent):
    def agent_init(self, agent_info):
        self.step_size, self.epsilon = agent_info["step_size"], agent_info.get("epsilon", 0.1)
        self.discount, self.num_actions = agent_info["discount"], agent_info["num_actions"]
        self.rand_generator = np.random.RandomState(agent_info["seed"])
        self.q = {}

    def values(self, state):
        return self.q.setdefault(state, np.zeros(self.num_actions))

    def agent_start(self, state):
        explore = self.rand_generator.rand() < self.epsilon
        self.state = state
        self.action = self.rand_generator.randint(self.num_actions) if explore else np.argmax(self.values(state))
        return self.action

    def agent_step(self, reward, state):
        self.agent_end(reward + self.discount * self.values(state).max())
        return self.agent_start(state)

    def agent_end(self, reward):
        self.values(self.state)[self.action] += self.step_size * (reward - self.values(self.state)[self.action])

    def agent_message(self, message):
        return self.q if message == "get_q" else None


class Bandit(BaseEnvironment):
    def env_init(self, env_info={}):
        self.arms = np.random.randn(10)

    def env_start(self):
        return 0

    def env_step(self, action):
        return self.arms[action] + np.random.randn(), 0, False


class Gambler(BaseAgent):
    def agent_init(self, agent_info={}):
        self.arms = agent_info.get("num_actions", 2)

    def agent_start(self, observation):
        return np.random.choice(self.arms)

    def agent_step(self, reward, observation):
        return np.random.choice(self.arms)


if __name__ == "__main__":
    RLGlue(Cliff, QLearning)
