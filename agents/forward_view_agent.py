"""What the prediction agents that store their steps have in common."""

from typing import Any

from gluerl import compiled
from gluerl.agents.prediction_agent import PredictionAgent
from gluerl.agents.traces.episode_store import EpisodeStore


@compiled
class ForwardViewAgent(PredictionAgent):
    """Keeps steps in `store` until their targets are known. An algorithm adds `learn_the_rest`.

    A cut-off leaves the last state in the store, unpaid, and its value stands for the rewards that were not seen.
    """

    store: EpisodeStore

    def agent_start(self, observation: Any) -> Any:
        self.agent_cutoff()  # An experiment may abandon an episode without saying so.
        self.begin_episode()
        return self.arrive(observation)

    def agent_step(self, reward: float, observation: Any) -> Any:
        self.collect(reward)
        return self.arrive(observation)

    def agent_end(self, reward: float) -> None:
        self.collect(reward)
        self.agent_cutoff()

    def agent_cutoff(self) -> None:
        if self.store.count:
            self.learn_the_rest()
            self.store.clear()

    def agent_freeze(self, frozen: bool) -> None:
        if frozen:
            self.agent_cutoff()
        super().agent_freeze(frozen)

    def collect(self, reward: float) -> None:
        if self.store.count:
            self.store.pay(reward)
            self.clock.steps += 1

    def arrive(self, observation: Any) -> Any:
        if self.learning:
            self.encoder.encode(observation, self.x)
            self.remember(observation)
        return self.act(observation)

    def remember(self, observation: Any) -> None:
        """Store the step that begins here, whose features are in `x`."""
        raise NotImplementedError

    def learn_the_rest(self) -> None:
        """Make every update that is pending when an episode stops."""
        raise NotImplementedError
