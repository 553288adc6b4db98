"""An experiment: our new agent against the built-in Sarsa, on our new environment.

Q-learning finds the shortest path, along the edge, and falls off now and then as it explores. Sarsa allows for its
own exploration, keeps away from the edge, and earns more. Run it with: python examples/cliff_experiment.py
"""

import matplotlib.pyplot as plt
import numpy as np
from cliff import Cliff
from q_learning import QLearning

from gluerl import run
from gluerl.agents import SarsaLambda

RUNS, EPISODES = 50, 500

agents = {
    "Q-learning": QLearning(alpha=0.5, epsilon=0.1),
    "Sarsa": SarsaLambda(alpha=0.5, epsilon=0.1, lambda_=0.0),
}

for name, agent in agents.items():
    returns = [run(agent, Cliff(), episodes=EPISODES, seed=seed).episode_returns for seed in range(RUNS)]
    curve = np.mean(returns, axis=0)
    print(f"{name}: {curve[-100:].mean():.1f} an episode, over the last 100")
    plt.plot(range(1, EPISODES + 1), curve, label=name)

plt.xlabel("Episode")
plt.ylabel(f"Return, mean of {RUNS} runs")
plt.ylim(-100, 0)
plt.legend()
plt.savefig("cliff.png")
print("Wrote cliff.png")
