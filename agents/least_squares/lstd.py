"""LSTD(λ) (Boyan 2002): the weights at which TD(λ)'s updates over all the samples sum to zero."""

from typing import Any

from numpy.random import Generator, SeedSequence

from gluerl import TaskSpec, Transitions, compiled
from gluerl.agents.features import Features
from gluerl.agents.least_squares.samples import add_all, checked_samples
from gluerl.agents.least_squares.system import LinearSystem, require_solved
from gluerl.agents.linear_agent import LinearAgent
from gluerl.agents.policies.fixed import policy_parameter, set_up_policy
from gluerl.agents.schedules import Scheduled
from gluerl.checked import accepts_tuples
from gluerl.initialisation import generators, initialise_agent
from gluerl.parameters import optional, real, suggesting
from gluerl.spaces import Floats


@compiled
class LSTDLambda(LinearAgent):
    """Learns the state values of a fixed policy. It solves for θ when it is asked for a value.

        e += φ(s);   A += e (φ(s) − γφ(s′))ᵀ;   b += r e;   e ← γλe;      θ = A⁻¹b

    Args:
        features: Tabular for a Discrete task and tile coding for a Box, unless given.
        gamma: The task's discount, unless given.
        ridge: ε in (A + εI)⁻¹b. Left out, the solution is exact, and the features may depend on each other.
        policy: A `Policy`, or a function of (observation, rng). Uniform unless given.
    """

    def __init__(
        self,
        features: Features | None = None,
        *,
        lambda_: Scheduled = 0.0,
        gamma: float | None = None,
        ridge: float | None = None,
        policy: Any = None,
    ) -> None:
        super().__init__(features, None, gamma, lambda_)
        self.ridge, self.policy = optional("ridge", ridge, real, 0), policy_parameter("policy", policy)

    @property
    def accepts_tuples(self) -> bool:
        return accepts_tuples(self.encoder) and accepts_tuples(self.actor)

    def agent_init(self, task: TaskSpec, rng: Generator) -> None:
        super().agent_init(task, rng)
        self.actor = set_up_policy(self.policy, task)
        self.learner, self.system = self.new_learner(1, "accumulating"), LinearSystem(self.encoder.size)
        self.solved_for = 0, self.ridge

    def agent_start(self, observation: Any) -> Any:
        self.begin(observation)
        return self.actor.act(observation, self.rng)

    def agent_step(self, reward: float, observation: Any) -> Any:
        self.go_on(reward, observation)
        return self.actor.act(observation, self.rng)

    def agent_end(self, reward: float) -> None:
        self.learn(reward, 0.0)

    def begin(self, observation: Any) -> None:
        self.begin_episode()
        self.encoder.encode(observation, self.x)

    def go_on(self, reward: float, observation: Any) -> None:
        self.encoder.encode(observation, self.x_next)
        self.learn(reward, self.gamma)
        self.move_on()

    def learn(self, reward: float, gamma: float) -> None:
        if self.learning:
            self.learner.mark(self.x)
            for k in range(self.learner.traced_count):
                i, e = self.learner.trace(k)
                self.system.add_row(i, e, self.x)
                self.system.add_row(i, -gamma * e, self.x_next)
                self.system.b[i] += reward * e
            self.learner.decay(gamma * self.trace_decay())
            self.clock.steps += 1

    def solve(self) -> None:
        if hasattr(self, "system") and self.solved_for != (self.clock.steps, self.ridge):
            theta, solved = self.system.solve(optional("ridge", self.ridge, real, 0))
            require_solved(solved)
            self.learner.weights, self.solved_for = theta, (self.clock.steps, self.ridge)

    @property
    def weights(self) -> Floats:
        """A read-only copy of θ, as one row."""
        self.solve()
        return self.learner.weights

    def value(self, observation: Any) -> float:
        """V(observation)."""
        self.solve()
        x = self.phi(observation)
        return self.learner.value(x)


@compiled
class Replay:
    """Shows an `LSTDLambda` recorded transitions, as a run would."""

    def __init__(self, agent: LSTDLambda, samples: Transitions) -> None:
        self.agent, self.samples, self.starts = agent, samples, samples.episode_starts()

    def add_rows(self, start: int, stop: int) -> None:
        agent, samples = self.agent, self.samples
        for row in range(start, stop):
            if self.starts[row]:
                agent.begin(samples.observation[row])
            if samples.terminal[row]:
                agent.agent_end(samples.reward[row])
            else:
                agent.go_on(samples.reward[row], samples.next_observation[row])


@suggesting
def lstd(
    transitions: Transitions,
    features: Features | None = None,
    *,
    task: TaskSpec | None = None,
    lambda_: float = 0.0,
    gamma: float | None = None,
    ridge: float | None = None,
    compile: bool = True,
) -> LSTDLambda:
    """The state values of the policy that made these transitions, as an `LSTDLambda` that has seen them.

    The trace is cut after an ending or a cut-off, and wherever a row does not go on from the one before.

    Args:
        task: Gives the features their ranges, and the discount. Without it the data's ranges serve.
    """
    samples, task, gamma = checked_samples(transitions, task, gamma)
    agent, seeds = LSTDLambda(features, lambda_=lambda_, gamma=gamma, ridge=ridge), SeedSequence(0)
    initialise_agent(agent, task, seeds, generators(seeds)[0])
    add_all(Replay(agent, samples), len(samples), 8 * agent.x.capacity, compile)  # A trace has many more entries.
    agent.solve()
    return agent
