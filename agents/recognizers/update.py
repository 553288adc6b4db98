"""The recognizer update, for any number of options, from a stream of steps that anyone may have chosen.

Frank & Precup, "Recognizers: A study in learning how to model temporally extended behaviors". Their TD error is
printed with (1 − βθᵀφ′); the Bellman equation needs (1 − β)θᵀφ′, which is used here.
"""

from typing import Any

import numpy as np

from gluerl import Discrete, ParameterError, TaskError, compiled
from gluerl.agents.linear_agent import ALPHA_LIMIT, LinearAgent
from gluerl.agents.recognizers import option
from gluerl.agents.recognizers.census import Census
from gluerl.agents.recognizers.dead_ends import DeadEnds
from gluerl.agents.recognizers.least_squares import LeastSquares
from gluerl.agents.recognizers.option_trace import OptionTrace
from gluerl.agents.recognizers.option_weights import OptionWeights
from gluerl.agents.recognizers.recognition import LearnedRecognition
from gluerl.agents.recognizers.repertoire import Repertoire
from gluerl.spaces import Floats


@compiled(boundscheck=False, constants=("count", "least_squares", "focused"))
class RecognizerUpdate(LinearAgent):
    """For each transition and option, with γ′ = γ(1 − β(s′)) and e the trace of `OptionTrace`:

        ρ = c(s, a) / μ̂(s);   δ = ρ (r + γ′θᵀφ(s′) − θᵀφ(s));   θ += αδe

    A stream is `see_start`, and then `see_action` and `see_step` in turn, until `see_end` or the next start.
    """

    learner: OptionWeights  # type: ignore[assignment]
    full: bool
    actor: Any
    repertoire: Repertoire
    dead_ends: DeadEnds
    restarts: Any
    restart: Any
    mu_alpha: Any
    count: int
    rereading: bool  # Whether the steps are a log's, whose forced stops are known from a first reading.
    endless: bool  # Whether an option is sure never to stop, if the learner chooses the actions itself.
    exact_mu: bool
    focused: bool  # Whether g is 0 outside the initiation set.
    least_squares: bool
    traces: str
    cut: float
    cap: float

    def clear_sums(self) -> None:
        self.system = LeastSquares(self.x, self.count * self.least_squares, self.full)

    def begin_stream(self) -> None:
        count, size, actions = self.count, self.encoder.size, self.task.actions
        self.census = Census(size, count)
        self.learner = OptionWeights(size, count * (not self.least_squares))
        self.trace = OptionTrace(
            self.system.traces if self.least_squares else self.learner, count, self.traces, self.cut
        )
        self.recognition = LearnedRecognition(size, count)
        self.exact_choices = actions.n if self.exact_mu and isinstance(actions, Discrete) else 0
        self.teller = self.actor if self.exact_mu else None
        self.c, self.mu, self.g = np.zeros(count), np.zeros(count), np.zeros(count)  # For the action just chosen,
        self.takers, self.taken = np.zeros(count + 1, np.uint32), 0  # and the options that recognize it.
        self.samples, self.endings = np.zeros(count, np.int64), np.zeros(count)  # Recognized steps, and Σ(1 − γ′).
        self.clock.steps, self.clock.episodes = 0, -1
        self.dead_ends.clear_arrivals()
        self.repertoire.candidates.refuted[:] = 0.0

    def recognizes(self, o: int, observation: Any, action: Any) -> float:
        """c(s, a)."""
        return self.repertoire.recognizes(o, observation, action)

    def continuation(self, o: int, observation: Any) -> float:
        """1 − β(s)."""
        return self.repertoire.continuation(o, observation)

    def restart_weight(self, o: int, observation: Any) -> float:
        """g(s)."""
        if self.focused and not self.repertoire.initiates(o, observation):
            return 0.0
        if self.restart is None:
            return float(self.restarts[o])
        return option.restart_weight(self.restart, observation)

    def has_action(self, o: int, observation: Any) -> bool:
        """Whether the recognizer accepts any action here."""
        return self.repertoire.candidates.any_recognized(self, o, observation)

    def discount(self, o: int, observation: Any) -> float:
        """γ′ on arrival in a state. It is 0 where the option is forced to stop."""
        gamma = float(self.gamma * self.continuation(o, observation))
        if gamma > 0.0 and not self.has_action(o, observation):
            self.repertoire.candidates.stops[o] += 1
            return 0.0
        return 0.0 if self.dead_ends.open and gamma > 0.0 and self.dead_ends.stops(o) else gamma

    def mistakes(self, o: int) -> float:
        """The arrivals at which the option was stopped, or let go on, against what is known now."""
        return float(self.repertoire.candidates.refuted[o]) + self.dead_ends.mistakes(o)

    def estimate(self, observation: Any, x: Any, mu: Floats) -> None:
        """μ̂(s), or with `exact_mu` the sum itself."""
        if self.teller is None:
            self.recognition.estimate(x, mu)
        else:
            for o in range(self.count):
                mu[o] = 0.0
                for action in range(self.exact_choices):
                    if (c := self.recognizes(o, observation, action)) > 0.0:
                        mu[o] += c * self.teller.probability(observation, action)

    def see_start(self, observation: Any) -> None:
        self.learner.require_sound()
        if self.clock.steps == 0:  # A bad β is reported at once, and not at the first recognized action.
            for o in range(self.count):
                self.continuation(o, observation)
        self.clock.episodes += self.learning
        self.trace.now += 1
        self.encoder.encode(observation, self.x)
        self.dead_ends.arrive(observation, self.x)

    def see_action(self, observation: Any, action: Any) -> None:
        if not self.learning:
            return
        c, takers, taken = self.c, self.takers, 0
        self.estimate(observation, self.x, self.mu)
        for o in range(self.count):
            c[o], takers[taken] = self.recognizes(o, observation, action), o
            taken += int(c[o] > 0.0)
        self.taken = taken
        for n in range(taken):
            o = int(takers[n])
            self.g[o] = self.restart_weight(o, observation)
            if not self.rereading:
                self.repertoire.candidates.audit(self, o, observation, self.clock.steps)
        if self.dead_ends.open and not self.rereading:
            self.dead_ends.count(takers, taken, self.samples, self.clock.steps)

    def see_step(self, reward: float, observation: Any) -> None:
        if self.learning:
            self.encoder.encode(observation, self.x_next)
            self.dead_ends.arrive(observation, self.x_next)
            alpha, lambda_ = self.step_size(), self.trace_decay()
            for n in range(self.taken):
                o = int(self.takers[n])
                gamma = self.discount(o, observation)
                self.learn(o, alpha, lambda_, reward, gamma, self.gamma - gamma)
            self.finish_step()
            self.move_on()

    def see_end(self, reward: float) -> None:
        if self.learning:
            for n in range(self.taken):
                self.learn(int(self.takers[n]), self.step_size(), self.trace_decay(), reward, 0.0, 0.0)
            self.finish_step()

    def learn(self, o: int, alpha: float, lambda_: float, reward: float, gamma: float, stop: float) -> None:
        """Learn from x to x_next, given γ′ and the discounted chance γβ(s′) of stopping there."""
        c, mu, learner = float(self.c[o]), float(self.mu[o]), self.learner
        if mu == 0.0:
            raise ParameterError("An action was taken that exact_mu's behaviour never takes. Leave exact_mu out.")
        rho, norm = c / mu, self.trace.enter(o, self.x, lambda_, float(self.g[o]))
        learner.require_finite(rho * norm)
        if norm > 0.0:
            if self.least_squares:
                self.system.accumulate(o, rho, reward, self.x, gamma, stop, self.x_next)
            else:
                delta = rho * (reward + gamma * learner.value(o, self.x_next) - learner.value(o, self.x))
                learner.update(o, min(alpha, self.cap * mu / norm) * delta)
        self.trace.leave(o, rho, gamma)
        self.census.sample(o, self.x, c)
        self.samples[o] += 1
        self.endings[o] += 1.0 - gamma

    def finish_step(self) -> None:
        self.recognition.learn(self.x, self.clock.read(self.mu_alpha, ALPHA_LIMIT), self.c, self.mu)
        self.census.visit(self.x)
        self.clock.steps += 1
        self.trace.now += 1

    def agent_start(self, observation: Any) -> Any:
        if self.endless:
            raise TaskError("With beta = 0 the option never stops, so on a continuing task its reward has no limit.")
        self.see_start(observation)
        return self.behave(observation)

    def agent_step(self, reward: float, observation: Any) -> Any:
        self.see_step(reward, observation)
        return self.behave(observation)

    def agent_end(self, reward: float) -> None:
        self.see_end(reward)

    def behave(self, observation: Any) -> Any:
        action = self.actor.act(observation, self.rng)
        self.see_action(observation, action)
        return action
