"""The recognizer update, for any number of options, from a stream of steps that anyone may have chosen.

Frank & Precup, "Recognizers: A study in learning how to model temporally extended behaviors". Their TD error is
printed with (1 − βθᵀφ′); the Bellman equation needs (1 − β)θᵀφ′, which is used here.
"""

from typing import Any

import numpy as np

from gluerl import Discrete, ParameterError, compiled
from gluerl.agents.linear_agent import ALPHA_LIMIT, LinearAgent
from gluerl.agents.recognizers import option
from gluerl.agents.recognizers.least_squares import LeastSquares
from gluerl.agents.recognizers.option_trace import OptionTrace
from gluerl.agents.recognizers.option_weights import OptionWeights
from gluerl.agents.recognizers.recognition import LearnedRecognition
from gluerl.spaces import Floats


@compiled(boundscheck=False, constants=("count", "least_squares", "focused"))
class RecognizerUpdate(LinearAgent):
    """For each transition and option, with γ′ = γ(1 − β(s′)) and e the trace of `OptionTrace`:

        ρ = c(s, a) / μ̂(s);   δ = ρ (r + γ′θᵀφ(s′) − θᵀφ(s));   θ += αδe

    A stream is `see_start`, and then `see_action` and `see_step` in turn, until `see_end` or the next start.
    """

    learner: OptionWeights  # type: ignore[assignment]
    system: LeastSquares
    actor: Any
    recognizers: Any
    betas: Any
    restarts: Any
    initiations: Any
    restart: Any
    mu_alpha: Any
    count: int
    choices: int | None  # The number of actions to try in s′, if an option may recognize none there.
    exact_mu: bool
    focused: bool  # Whether g is 0 outside the initiation set.
    least_squares: bool
    traces: str
    cut: float
    cap: float

    def begin_stream(self) -> None:
        count, size, actions = self.count, self.encoder.size, self.task.actions
        self.learner = OptionWeights(size, count)
        self.trace = OptionTrace(self.learner, count, self.traces, self.cut)
        self.recognition = LearnedRecognition(size, count)
        self.exact_choices = actions.n if self.exact_mu and isinstance(actions, Discrete) else 0
        self.allowed, self.teller = self.task.allowed, self.actor if self.exact_mu else None
        self.c, self.mu = np.zeros(count), np.zeros(count)  # For the action just chosen,
        self.takers, self.taken = np.zeros(count + 1, np.uint32), 0  # and the options that recognize it.
        self.samples, self.endings = np.zeros(count, np.int64), np.zeros(count)  # Recognized steps, and Σ(1 − γ′).
        self.clock.steps, self.clock.episodes = 0, -1

    def recognizes(self, o: int, observation: Any, action: Any) -> float:
        """c(s, a)."""
        return float(self.recognizers.at(o, observation, action))

    def continuation(self, o: int, observation: Any) -> float:
        """1 − β(s)."""
        return option.going_on(self.betas.at(o, observation, 0), observation)

    def restart_weight(self, o: int, observation: Any) -> float:
        """g(s)."""
        if self.focused and not self.initiations.at(o, observation, 0):
            return 0.0
        if self.restart is None:
            return float(self.restarts[o])
        return option.restart_weight(self.restart, observation)

    def has_action(self, o: int, observation: Any) -> bool:
        """False where the option is forced to stop, since it recognizes none of the actions."""
        if self.choices is None:
            return True
        for action in range(self.choices):
            if self.allowed is not None and not self.allowed(observation, action):
                continue
            if self.recognizes(o, observation, action) > 0.0:
                return True
        return False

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

    def see_action(self, observation: Any, action: Any) -> None:
        if not self.learning:
            return
        c, takers, taken = self.c, self.takers, 0
        self.estimate(observation, self.x, self.mu)
        for o in range(self.count):
            c[o], takers[taken] = self.recognizes(o, observation, action), o
            taken += int(c[o] > 0.0)
        self.taken, lambda_ = taken, self.trace_decay()
        for n in range(taken):
            o = int(takers[n])
            self.trace.enter(o, self.x, lambda_, self.restart_weight(o, observation), c[o])

    def see_step(self, reward: float, observation: Any) -> None:
        if self.learning:
            self.encoder.encode(observation, self.x_next)
            alpha = self.step_size()
            for n in range(self.taken):
                o = int(self.takers[n])
                gamma = self.gamma * self.continuation(o, observation) if self.has_action(o, observation) else 0.0
                self.learn(o, alpha, reward, gamma, self.gamma - gamma)
            self.finish_step()
            self.move_on()

    def see_end(self, reward: float) -> None:
        if self.learning:
            for n in range(self.taken):
                self.learn(int(self.takers[n]), self.step_size(), reward, 0.0, 0.0)
            self.finish_step()

    def learn(self, o: int, alpha: float, reward: float, gamma: float, stop: float) -> None:
        """Learn from x to x_next, given γ′ and the discounted chance γβ(s′) of stopping there."""
        mu, norm, learner = float(self.mu[o]), float(self.trace.norm[o]), self.learner
        if mu == 0.0:
            raise ParameterError("An action was taken that exact_mu's behaviour never takes. Leave exact_mu out.")
        rho = float(self.c[o]) / mu
        if norm > 0.0:
            if self.least_squares:
                self.system.accumulate(learner, o, rho, reward, self.x, gamma, stop, self.x_next)
            else:
                delta = rho * (reward + gamma * learner.value(o, self.x_next) - learner.value(o, self.x))
                learner.update(o, min(alpha, self.cap * mu / norm) * delta)
        self.trace.leave(o, rho, gamma)
        self.samples[o] += 1
        self.endings[o] += 1.0 - gamma

    def finish_step(self) -> None:
        self.recognition.learn(self.x, self.clock.read(self.mu_alpha, ALPHA_LIMIT), self.c, self.mu)
        self.clock.steps += 1
        self.trace.now += 1

    def agent_start(self, observation: Any) -> Any:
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
