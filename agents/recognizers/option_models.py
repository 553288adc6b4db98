"""The models of many options, learned from one stream or log."""

import math
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from numpy.random import Generator

from gluerl import ParameterError, TaskError, TaskSpec, Transitions, compiled
from gluerl.agents.defaults import Chosen, paper_schedule
from gluerl.agents.features import Features
from gluerl.agents.linear_agent import ALPHA_LIMIT
from gluerl.agents.policies.fixed import count_actions, policy_parameter, set_up_policy
from gluerl.agents.recognizers import banks, logs
from gluerl.agents.recognizers.census import require_room
from gluerl.agents.recognizers.dead_ends import DeadEnds
from gluerl.agents.recognizers.intervals import Errors
from gluerl.agents.recognizers.option import RESTART_LIMIT, OfState, Option, of_state
from gluerl.agents.recognizers.option_model import OptionModel
from gluerl.agents.recognizers.option_trace import TRACES
from gluerl.agents.recognizers.repertoire import Repertoire
from gluerl.agents.recognizers.solution import Solution, solution
from gluerl.agents.recognizers.update import RecognizerUpdate
from gluerl.agents.schedules import Halving, Scheduled, scheduled
from gluerl.checked import accepts_tuples
from gluerl.parameters import Setting, choice, flag, left_out, optional, real, suggesting
from gluerl.spaces import Floats

METHODS = ("stabilised", "least-squares", "published")
MOST_TRACED = 2048  # Features. With more, traces would fill the least-squares matrix.


@compiled
class OptionModels(RecognizerUpdate):
    """Follows a behaviour policy b, or reads a log, and learns the model of each option. They are in `models`.

    Args:
        options: Each is an `Option`, or a recognizer alone.
        features: Tabular for a Discrete task and tile coding for a Box, unless given.
        method: "least-squares" solves for the weights. "published" is the paper's update, whose variance is infinite
            at the paper's own settings. "stabilised" adds `cut` and `cap` to it. Those two learn only the reward.
        full: Whether to learn the features at termination too, as least squares does unless told not to.
        behaviour: A `Policy`, or a function of (observation, rng). Uniform unless given.
        exact_mu: Compute μ from the behaviour's probabilities, instead of learning it.
        restart: g, how much an option is imagined to start in a state: a number, or a function of the observation.
            Unless given it is β but at least 0.05, or 1 with plain or truncated traces.
        lambda_: 0.6 unless given; 0 for least squares on more than 2,048 features, which keeps it sparse.
        gamma: A discount on top of β, for all parts of the models.
        alpha, mu_alpha: The step sizes of θ and of μ̂. Unless given they follow `Halving`. With m active features,
            alpha starts at 0.05 (0.2/m below m = 4, and 0.4/m above 8) and mu_alpha at 0.02/m; or, for "published",
            at the paper's 0.001 and 0.005.
        traces: See `OptionTrace`. Unless given, "truncated" for least squares and otherwise "published".
        cut: K, the weight k past which the trace starts afresh. 10 for "stabilised"; otherwise none.
        cap: η. The step size is at most ημ̂/‖e‖₁. 0.5 for "stabilised"; otherwise none.
        ridge: ε, for least squares.
    """

    restart: Setting[Any] = Setting(optional, of_state, RESTART_LIMIT)
    mu_alpha: Setting[Any] = Setting(optional, scheduled, ALPHA_LIMIT)
    lambda_: Setting[Any] = Setting(optional, scheduled, 1)

    def __init__(
        self,
        options: Iterable[Any],
        features: Features | None = None,
        *,
        method: str = "least-squares",
        full: bool | None = None,
        behaviour: Any = None,
        exact_mu: bool = False,
        restart: OfState | None = None,
        lambda_: Scheduled | None = None,
        gamma: float = 1.0,
        alpha: Scheduled | None = None,
        mu_alpha: Scheduled | None = None,
        traces: str | None = None,
        cut: float | None = None,
        cap: float | None = None,
        ridge: float = 1e-3,
    ) -> None:
        super().__init__(features, alpha, real("gamma", gamma, 0, 1), 0.0)
        if not isinstance(options, Iterable) or not (listed := list(options)):
            raise ParameterError(f"options must be a list, such as [Option(ActionSet([0]))]; got {options!r}.")
        self.options = [each if isinstance(each, Option) else Option(each) for each in listed]
        self.behaviour, self.exact_mu = policy_parameter("behaviour", behaviour), flag("exact_mu", exact_mu)
        self.restart, self.mu_alpha, self.lambda_ = restart, mu_alpha, lambda_
        self.method = choice("method", method, METHODS)
        self.least_squares, stabilised = method == "least-squares", method == "stabilised"
        if self.least_squares and (alpha, cap) != (None, None):
            raise ParameterError("Least squares takes no steps, so it has no alpha or cap. Leave them out.")
        self.full = self.least_squares if full is None else flag("full", full)
        if self.full and not self.least_squares:
            raise ParameterError('A full model needs method="least-squares".')
        self.traces = choice("traces", traces or ("truncated" if self.least_squares else "published"), TRACES)
        self.cut = (10.0 if stabilised else math.inf) if cut is None else real("cut", cut, 0, above=True)
        self.cap = (0.5 if stabilised else math.inf) if cap is None else real("cap", cap, 0, above=True)
        self.ridge = real("ridge", ridge, 0, above=True)

    def option(self, o: int) -> Option:
        return self.options[o]

    def name(self, o: int) -> str:
        return self.option(o).name or f"option {o}"

    @property
    def accepts_tuples(self) -> bool:
        parts = [self.restart, *(part for o in range(self.count) for part in self.option(o).functions)]
        return all(map(accepts_tuples, [self.encoder, self.actor, *filter(callable, parts)]))

    def agent_init(self, task: TaskSpec, rng: Generator) -> None:
        super().agent_init(task, rng)
        self.actor, self.count = set_up_policy(self.behaviour, task), len(self.options)
        if self.exact_mu:
            count_actions("exact_mu", task)
            if not hasattr(self.actor, "probability"):
                raise TaskError("exact_mu needs a behaviour that tells its probabilities, such as a StochasticPolicy.")
        options = [self.option(o) for o in range(self.count)]
        require_room(self.encoder.size, self.count)
        self.gather(options, task)
        self.clear_sums()
        self.begin_stream()
        self.rereading = False
        self.errors: Errors | None = None
        # Other traces would not carry an option from its initiation set to all the states that it reaches.
        self.focused = self.trace.follows_on and self.cut == math.inf
        constant_betas = np.array([0.0 if callable(each.beta) else each.beta for each in options])
        self.restarts = np.maximum(constant_betas, 0.05) if self.trace.follows_on else np.ones(self.count)
        if left_out(self.mu_alpha):
            self.mu_alpha = paper_schedule(0.005 if self.method == "published" else 0.02 / self.encoder.active)
        if left_out(self.lambda_):
            self.lambda_ = Chosen(0.0 if self.least_squares and self.encoder.size > MOST_TRACED else 0.6)

    def gather(self, options: list[Option], task: TaskSpec) -> None:
        for each in options:
            if hasattr(each.recognizer, "setup"):
                each.recognizer.setup(task)
        runs_on = self.gamma == 1 and not task.episodic and task.allowed is None and self.behaviour is None
        self.endless = runs_on and any(each.beta == 0 and banks.is_fixed(each.recognizer) for each in options)
        self.repertoire = Repertoire(options, task)
        self.dead_ends = DeadEnds(self.encoder, task.observations, self.count)

    def default_alpha(self) -> Halving:
        m = self.encoder.active  # 0.05 measures well with both 4 and 8 tilings; 0.025 is too slow for 8.
        return paper_schedule(0.001 if self.method == "published" else 0.05 * min(max(m, 4), 8) / m)

    @suggesting
    def fit(
        self, transitions: Transitions, task: TaskSpec | None = None, *, intervals: bool = False, compile: bool = True
    ) -> Self:
        """Learn afresh from a log, exactly as from the same steps on-line. Traces restart where rows do not follow on.

        If the log shows only late on where an option is forced to stop, it is read again with that known.

        Args:
            task: The spaces. Unless given, they are the least that hold the data.
            intervals: Measure the sampling and approximation errors too, for the models' `interval`.
        """
        logs.fit(self, transitions, task, flag("intervals", intervals), flag("compile", compile))
        return self

    def solution(self, o: int) -> Solution:
        return solution(self.system, o, self.ridge, self.clock.steps)

    @property
    def models(self) -> list[OptionModel]:
        """One for each option. They stay up to date as learning goes on."""
        return [OptionModel(self, o) for o in range(len(self.options))]

    @property
    def weights(self) -> Floats:
        """A read-only copy of the reward models' θ, one row an option."""
        weights = np.array([model.theta() for model in self.models])
        weights.flags.writeable = False
        return weights
