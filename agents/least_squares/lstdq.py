"""The equations that evaluate a greedy policy from samples (Lagoudakis & Parr 2003, sections 5 and 6).

With φ = φ(s, a), φ′ = φ(s′, π(s′)), and φ″ likewise for a second successor s″:

    fixed point        A = Σ φ (φ − γφ′)ᵀ             b = Σ φ r
    Bellman residual   A = Σ (φ − γφ″)(φ − γφ′)ᵀ      b = Σ (φ − γφ″) r

Features are worked out anew in each pass, so nothing is stored for a sample.
"""

from typing import Any

from gluerl import Transitions, compiled
from gluerl.agents.features import FeatureVector
from gluerl.agents.least_squares.greedy import GreedyAgent
from gluerl.agents.least_squares.system import LinearSystem


@compiled
class LSTDQ:
    """Sums A and b into `system`. A φ is a vector of the state's features, and the offset of its action's copy.

    Args:
        second: The outcomes that give φ″, which may be the samples themselves. None is the fixed point.
    """

    def __init__(self, policy: GreedyAgent, samples: Transitions, second: Transitions | None, gamma: float) -> None:
        self.policy, self.samples, self.gamma = policy, samples, gamma
        self.residual, self.second = second is not None, samples if second is None else second
        self.x, self.x_next, self.x_second = (policy.encoder.vector() for _ in range(3))
        self.system = LinearSystem(policy.weights.size)

    def add_rows(self, start: int, stop: int) -> None:
        samples, second, gamma = self.samples, self.second, self.gamma
        for row in range(start, stop):
            offset = self.encode_taken(samples.observation[row], samples.action[row], self.x)
            gamma_next, offset_next = 0.0, 0
            if not samples.terminal[row]:
                gamma_next, offset_next = gamma, self.encode_greedy(samples.next_observation[row], self.x_next)
            self.add(1.0, self.x, offset, offset, samples.reward[row], gamma_next, offset_next)
            if self.residual and not second.terminal[row]:
                offset_second = self.encode_greedy(second.next_observation[row], self.x_second)
                self.add(-gamma, self.x_second, offset_second, offset, samples.reward[row], gamma_next, offset_next)

    def add(
        self, c: float, z: FeatureVector, offset_z: int, offset: int, reward: float, gamma: float, offset_next: int
    ) -> None:
        """A += c z (φ − γφ′)ᵀ;   b += c z r."""
        self.system.add_outer(c, z, offset_z, self.x, offset)
        if gamma:
            self.system.add_outer(-c * gamma, z, offset_z, self.x_next, offset_next)
        self.system.add_to_b(c * reward, z, offset_z)

    def encode_taken(self, observation: Any, action: int, x: FeatureVector) -> int:
        values = self.policy.values
        if not values.paired:
            values.encoder.encode(observation, x)
        values.select(observation, action, x)
        return values.row(action) * x.size

    def encode_greedy(self, observation: Any, x: FeatureVector) -> int:
        return self.policy.values.row(self.policy.best(observation, x)) * x.size
