"""Learns option models from the steps of another agent."""

from typing import Any

from numpy.random import Generator

from gluerl import Agent, ParameterError, ProtocolError, TaskSpec, compiled
from gluerl.agents.recognizers.option_models import OptionModels
from gluerl.checked import Indifferent, accepts_tuples, action_check
from gluerl.initialisation import require_methods


@compiled
class WithPassenger(Agent):
    """The `driver` acts and learns exactly as it would alone, while the `passenger` learns from what it does.

    Args:
        driver: Any agent.
        passenger: A `RecognizerModel` or `OptionModels`, with no behaviour of its own.
    """

    def __init__(self, driver: Any, passenger: OptionModels) -> None:
        require_methods(driver, "agent")
        if not isinstance(passenger, OptionModels) or passenger is driver:
            raise ParameterError(
                f"The passenger must be a RecognizerModel or OptionModels of its own; got {passenger!r}."
            )
        if passenger.behaviour is not None or passenger.exact_mu:
            raise ParameterError("A passenger's behaviour is its driver's. Leave out behaviour and exact_mu.")
        self.driver, self.passenger = driver, passenger

    @property
    def accepts_tuples(self) -> bool:
        return accepts_tuples(self.driver) and accepts_tuples(self.passenger)

    def agent_init(self, task: TaskSpec, rng: Generator) -> None:
        self.driver.agent_init(task, rng)
        self.passenger.agent_init(task, rng)
        self.listener = self.driver if hasattr(self.driver, "agent_cutoff") else Indifferent()
        self.actions = action_check(task.actions, f"{type(self.driver).__name__} chose the illegal action")

    def agent_start(self, observation: Any) -> Any:
        self.passenger.see_start(observation)
        return self.show(observation, self.driver.agent_start(observation))

    def agent_step(self, reward: float, observation: Any) -> Any:
        self.passenger.see_step(reward, observation)
        return self.show(observation, self.driver.agent_step(reward, observation))

    def show(self, observation: Any, chosen: Any) -> Any:
        action = self.actions.admit(chosen)
        self.passenger.see_action(observation, action)
        return action

    def agent_end(self, reward: float) -> None:
        self.passenger.see_end(reward)
        self.driver.agent_end(reward)

    def agent_cutoff(self) -> None:
        self.listener.agent_cutoff()

    def agent_freeze(self, frozen: bool) -> None:
        if hasattr(self.driver, "agent_freeze"):
            self.driver.agent_freeze(frozen)
        elif frozen:
            raise ProtocolError(f"{type(self.driver).__name__} has no agent_freeze, so it cannot stop learning.")
        self.passenger.agent_freeze(frozen)

    def agent_cleanup(self) -> None:
        if hasattr(self.driver, "agent_cleanup"):
            self.driver.agent_cleanup()

    def agent_message(self, message: str) -> str:
        return str(self.driver.agent_message(message)) if hasattr(self.driver, "agent_message") else ""
