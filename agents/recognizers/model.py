"""The reward model of an option, learned off-policy with a recognizer.

Frank & Precup, "Recognizers: A study in learning how to model temporally extended behaviors". Their TD error is
printed with (1 − βθᵀφ′); the Bellman equation needs (1 − β)θᵀφ′, which is used here.
"""

import math
from typing import Any

from numpy.random import Generator

from gluerl import ParameterError, TaskError, TaskSpec, compiled
from gluerl.agents.defaults import Chosen, left_out, optional, paper_schedule
from gluerl.agents.features import Features
from gluerl.agents.linear_agent import ALPHA_LIMIT, LinearAgent
from gluerl.agents.policies.fixed import count_actions, policy_parameter, set_up_policy
from gluerl.agents.recognizers import option
from gluerl.agents.recognizers.least_squares import LeastSquares
from gluerl.agents.recognizers.option import OfState, Recognizer, of_state
from gluerl.agents.recognizers.option_trace import TRACES, OptionTrace
from gluerl.agents.recognizers.recognition import ExactRecognition, LearnedRecognition
from gluerl.agents.schedules import Halving, Scheduled, scheduled
from gluerl.checked import accepts_tuples
from gluerl.parameters import Setting, choice, flag, real, require_function
from gluerl.spaces import Floats

METHODS = ("stabilised", "least-squares", "published")


@compiled(constants=("least_squares",))
class RecognizerModel(LinearAgent):
    """Follows a behaviour policy b, and predicts the reward of the option that takes only b's recognized actions.

    For each transition, with γ′ = γ(1 − β(s′)) and e the trace of `OptionTrace`:

        ρ = c(s, a) / μ̂(s);   δ = ρ (r + γ′θᵀφ(s′) − θᵀφ(s));   θ += αδe

    Args:
        recognizer: c(observation, action), from 0 to 1: an `ActionSet`, or any function.
        features: Tabular for a Discrete task and tile coding for a Box, unless given.
        beta: The probability that the option stops: a number, or a function of the observation.
        method: "published" is the paper's update. At the paper's own settings its variance is infinite, and it
            does not converge. "stabilised" adds `cut` and `cap`. "least-squares" solves for θ instead.
        behaviour: A `Policy`, or a function of (observation, rng). Uniform unless given.
        exact_mu: Compute μ from the behaviour's probabilities, instead of learning it.
        restart: g, how much the option is imagined to start in a state: a number, or a function of the observation.
            Unless given it is β but at least 0.05, or 1 with plain or truncated traces.
        alpha, mu_alpha: The step sizes of θ and of μ̂. Unless given they follow `Halving`. With m active features,
            alpha starts at 0.05 (0.2/m below m = 4, and 0.4/m above 8) and mu_alpha at 0.02/m; or, for "published",
            at the paper's 0.001 and 0.005.
        traces: See `OptionTrace`. Unless given, "truncated" for least squares and otherwise "published".
        cut: K, the weight k past which the trace starts afresh. 10 for "stabilised"; otherwise none.
        cap: η. The step size is at most ημ̂/‖e‖₁. 0.5 for "stabilised"; otherwise none.
        ridge: ε, for least squares.
    """

    beta: Setting[OfState] = Setting(of_state, 1)
    restart: Setting[Any] = Setting(optional, of_state, option.RESTART_LIMIT)
    mu_alpha: Setting[Any] = Setting(optional, scheduled, ALPHA_LIMIT)

    def __init__(
        self,
        recognizer: Recognizer,
        features: Features | None = None,
        *,
        beta: OfState = 0.05,
        method: str = "stabilised",
        behaviour: Any = None,
        exact_mu: bool = False,
        restart: OfState | None = None,
        lambda_: Scheduled = 0.6,
        gamma: float = 1.0,
        alpha: Scheduled | None = None,
        mu_alpha: Scheduled | None = None,
        traces: str | None = None,
        cut: float | None = None,
        cap: float | None = None,
        ridge: float = 1e-3,
    ) -> None:
        super().__init__(features, alpha, real("gamma", gamma, 0, 1), lambda_)
        self.recognizer = require_function("recognizer", recognizer, "observation", "action")
        self.behaviour, self.exact_mu = policy_parameter("behaviour", behaviour), flag("exact_mu", exact_mu)
        self.beta, self.restart, self.mu_alpha = beta, restart, mu_alpha
        self.method = choice("method", method, METHODS)
        self.least_squares, stabilised = method == "least-squares", method == "stabilised"
        if self.least_squares and (alpha, cap) != (None, None):
            raise ParameterError("Least squares takes no steps, so it has no alpha or cap. Leave them out.")
        self.traces = choice("traces", traces or ("truncated" if self.least_squares else "published"), TRACES)
        self.cut = (10.0 if stabilised else math.inf) if cut is None else real("cut", cut, 0, above=True)
        self.cap = (0.5 if stabilised else math.inf) if cap is None else real("cap", cap, 0, above=True)
        self.ridge = real("ridge", ridge, 0, above=True)

    @property
    def accepts_tuples(self) -> bool:
        functions = [part for part in (self.beta, self.restart) if callable(part)]
        return all(map(accepts_tuples, [self.encoder, self.actor, self.recognizer, *functions]))

    def agent_init(self, task: TaskSpec, rng: Generator) -> None:
        super().agent_init(task, rng)
        self.actor = set_up_policy(self.behaviour, task)
        if hasattr(self.recognizer, "setup"):
            self.recognizer.setup(task)
        self.learner = self.new_learner(1, "accumulating")
        self.trace = OptionTrace(self.learner, self.traces, self.cut)
        self.system = LeastSquares(self.encoder.size if self.least_squares else 0, self.ridge)
        self.recognition = self.new_recognition(task)
        self.c = self.mu = 0.0  # c(s, a) and μ̂(s), for the action just chosen.
        if left_out(self.mu_alpha):
            self.mu_alpha = paper_schedule(0.005 if self.method == "published" else 0.02 / self.encoder.active)
        if left_out(self.restart):
            constant_beta = 0.0 if callable(self.beta) else self.beta
            self.restart = Chosen(max(constant_beta, 0.05) if self.trace.follows_on else 1.0)
        if self.beta == 0 and self.gamma == 1 and not task.episodic:
            raise TaskError("With beta = 0 the option never stops, so on a continuing task its reward has no limit.")

    def default_alpha(self) -> Halving:
        m = self.encoder.active  # 0.05 measures well with both 4 and 8 tilings; 0.025 is too slow for 8.
        return paper_schedule(0.001 if self.method == "published" else 0.05 * min(max(m, 4), 8) / m)

    def new_recognition(self, task: TaskSpec) -> LearnedRecognition | ExactRecognition:
        if not self.exact_mu:
            return LearnedRecognition(self.encoder)
        if not hasattr(self.actor, "probability"):
            raise TaskError("exact_mu needs a behaviour that tells its probabilities, such as a StochasticPolicy.")
        return ExactRecognition(self.recognizer, self.actor, count_actions("exact_mu", task))

    def agent_start(self, observation: Any) -> Any:
        self.begin_episode()
        self.encoder.encode(observation, self.x)
        self.trace.restart(self.x, option.restart_weight(self.restart, observation))
        return self.behave(observation)

    def agent_step(self, reward: float, observation: Any) -> Any:
        if self.learning:
            self.encoder.encode(observation, self.x_next)
            gamma = self.gamma * option.continuation(self.beta, observation)
            lambda_, g = self.trace_decay(), option.restart_weight(self.restart, observation)
            rho = self.learn(reward, gamma)
            self.trace.advance(self.x_next, rho, gamma, lambda_, g)
            self.move_on()
        return self.behave(observation)

    def agent_end(self, reward: float) -> None:
        if self.learning:
            self.learn(reward, 0.0)

    def behave(self, observation: Any) -> Any:
        action = self.actor.act(observation, self.rng)
        self.c = option.recognition(self.recognizer, observation, action)
        self.mu = self.recognition.probability(observation, self.x)
        return action

    def learn(self, reward: float, gamma: float) -> float:
        """Learn from the transition from x to x_next, and return its ratio ρ."""
        rho = self.c / self.mu if self.c > 0.0 else 0.0
        if rho > 0.0 and self.trace.norm > 0.0:
            if self.least_squares:
                self.system.accumulate(self.learner, rho, reward, self.x, gamma, self.x_next)
            else:
                delta = rho * (reward + gamma * self.learner.value(self.x_next) - self.learner.value(self.x))
                self.learner.update(min(self.step_size(), self.cap * self.mu / self.trace.norm) * delta)
        self.recognition.learn(self.x, self.clock.read(self.mu_alpha, ALPHA_LIMIT) * (self.c - self.mu))
        self.clock.steps += 1
        return rho

    @property
    def weights(self) -> Floats:
        self.system.solve(self.learner)
        return super().weights

    def value(self, observation: Any) -> float:
        """The expected reward from here until the option stops."""
        x = self.phi(observation)
        self.system.solve(self.learner)
        return self.learner.value(x)

    def recognition_probability(self, observation: Any) -> float:
        """μ̂(observation): how often the behaviour takes a recognized action there."""
        x = self.phi(observation)
        return self.recognition.probability(self.admit(observation), x)
