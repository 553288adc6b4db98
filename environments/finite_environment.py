"""Any finite model as a task."""

import numpy as np
from numpy.random import Generator

from gluerl import Environment, FiniteModel, ProtocolError, Step, TaskSpec, compiled
from gluerl.finite_model import model_of


@compiled
class FiniteEnvironment(Environment):
    """Draws its first states and its outcomes from a `FiniteModel`.

    Observations: The state.
    Actions, rewards, start and end: The model's.
    """

    def __init__(self, model: FiniteModel) -> None:
        self.source = model_of(model)

    def model(self) -> FiniteModel:
        return self.source

    def env_init(self, rng: Generator) -> TaskSpec:
        model = self.source
        self.rng, self.state, self.actions = rng, 0, model.actions
        self.starts = np.flatnonzero(model.start)
        self.start_sums = np.cumsum(model.start[self.starts])[:-1]
        self.first, self.probability = model.first, model.probability
        self.next_state, self.reward, self.terminal = model.next_state, model.reward, model.terminal
        return model.task

    def env_start(self) -> int:
        self.state = int(self.starts[np.searchsorted(self.start_sums, self.rng.random())])
        return self.state

    def env_step(self, action: int) -> Step:
        if not 0 <= action < self.actions:
            raise ProtocolError("This model's actions are 0 to {}; got {}.", self.actions - 1, action)
        row = self.state * self.actions + action
        outcome, last, draw = self.first[row], self.first[row + 1] - 1, self.rng.random()
        while outcome < last and draw >= self.probability[outcome]:
            draw -= self.probability[outcome]
            outcome += 1
        self.state = int(self.next_state[outcome])
        return Step(float(self.reward[outcome]), self.state, bool(self.terminal[outcome]), False)
