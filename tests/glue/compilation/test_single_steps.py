"""`rl_step` as machine code, held to what plain Python does."""

import numpy as np
import pytest

from gluerl import Box, Discrete, Environment, RLGlue, Step, TaskSpec, compiled, rl_glue
from gluerl.agents import SarsaLambda
from gluerl.compilation.sides import Stepper
from support.plugins import Corridor, Rightward

TOLL = 1.0


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(rl_glue, "PLAIN_STEPS", 2)


@compiled
class Drift(Environment):
    pace = 0.125

    def env_init(self, rng):
        self.state, self.steps = np.zeros(2), 0
        return TaskSpec(Box([0, 0], [1, 1]), Discrete(2))

    def env_start(self):
        self.state[:] = 0.0
        return self.state

    def env_step(self, action):
        self.state[action] += self.pace
        self.steps += 1
        return Step(-TOLL, self.state, self.state[0] >= 1, self.state[1] >= 1)


def diary(monkeypatch, compile):
    agent, world = SarsaLambda(epsilon=0.3), Drift()
    edits = {
        10: lambda: setattr(agent, "alpha", 0.05),
        15: lambda: setattr(world, "steps", 1000),
        20: lambda: setattr(world, "state", world.state.copy()),
        25: lambda: monkeypatch.setattr(Drift, "pace", 0.25),
        30: lambda: monkeypatch.setitem(globals(), "TOLL", 3.0),
        35: lambda: (glue.rl_episode(), glue.rl_start()),
    }
    glue, seen = RLGlue(agent, world, compile=compile), []
    glue.rl_init()
    glue.rl_start()
    for step in range(50):
        edits.get(step, list)()
        seen.append((glue.rl_step(), world.steps, agent.clock.steps, agent.weights.sum()))
        if seen[-1][0].terminal or glue.truncated:
            glue.rl_start()
    monkeypatch.setattr(Drift, "pace", 0.125)
    monkeypatch.setitem(globals(), "TOLL", 1.0)
    return repr(seen), glue._engine.loop


def test_objects_are_up_to_date_after_each_step_and_edits_take_effect(monkeypatch):
    seen, loop = diary(monkeypatch, compile=True)
    assert all(isinstance(side, Stepper) and side.loan for side in (loop.agent, loop.environment))
    assert seen == diary(monkeypatch, compile=False)[0]


def test_a_plug_in_that_cannot_compile_steps_on_as_plain_python(caplog):
    @compiled
    class Wordy(Rightward):
        def agent_step(self, reward, observation):
            return len(dir(self)[:1])

    glue = RLGlue(Wordy(), Corridor(5))
    glue.rl_init()
    glue.rl_start()
    assert [glue.rl_step().observation for _ in range(4)] == [1, 2, 3, 4]
    assert len(caplog.messages) == 1
    assert "Not compiled" in caplog.messages[0]
