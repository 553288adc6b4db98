"""The model of one option, learned off-policy with a recognizer (Frank & Precup)."""

from typing import Any

from numpy.random import Generator

from gluerl import TaskSpec, compiled
from gluerl.agents.defaults import Chosen
from gluerl.agents.features import Features
from gluerl.agents.recognizers import option
from gluerl.agents.recognizers.evidence import Support
from gluerl.agents.recognizers.intervals import Interval
from gluerl.agents.recognizers.option import Initiation, OfState, Option, Recognizer, of_state
from gluerl.agents.recognizers.option_model import OptionModel
from gluerl.agents.recognizers.option_models import OptionModels
from gluerl.agents.schedules import Scheduled
from gluerl.parameters import Setting, left_out
from gluerl.spaces import Floats


@compiled
class RecognizerModel(OptionModels):
    """Follows a behaviour policy b, and predicts the reward of the option that takes only b's recognized actions.

    Args:
        recognizer, beta, initiation: The `Option`.
        method: "stabilised", "least-squares" or "published". For these and the other parameters, see `OptionModels`.
        full: Whether least squares also learns the features at termination.
    """

    beta: Setting[OfState] = Setting(of_state, 1)
    accepts_tuples = OptionModels.accepts_tuples

    def __init__(
        self,
        recognizer: Recognizer,
        features: Features | None = None,
        *,
        beta: OfState = 0.05,
        initiation: Initiation | None = None,
        method: str = "stabilised",
        full: bool = False,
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
        self.recognizer, self.beta, self.initiation = recognizer, beta, initiation
        steps: dict[str, Any] = {"alpha": alpha, "mu_alpha": mu_alpha, "cap": cap, "ridge": ridge, "gamma": gamma}
        trace: dict[str, Any] = {"restart": restart, "lambda_": lambda_, "traces": traces, "cut": cut}
        super().__init__(
            [self.option(0)],
            features,
            method=method,
            full=full,
            behaviour=behaviour,
            exact_mu=exact_mu,
            **steps,
            **trace,
        )

    def option(self, o: int) -> Option:
        return Option(self.recognizer, self.beta, self.initiation, "the option")

    def agent_init(self, task: TaskSpec, rng: Generator) -> None:
        super().agent_init(task, rng)
        if left_out(self.restart):
            self.restart = Chosen(self.restarts[0])

    # These two read the attributes, so that a callback may change them.
    def recognizes(self, o: int, observation: Any, action: Any) -> float:
        return option.recognition(self.recognizer, observation, action)

    def continuation(self, o: int, observation: Any) -> float:
        return option.continuation(self.beta, observation)

    @property
    def model(self) -> OptionModel:
        """All that has been learned. The methods below are the most used of its own."""
        return OptionModel(self, 0)

    def value(self, observation: Any) -> float:
        """The expected reward from here until the option stops."""
        return self.model.value(observation)

    def duration(self, observation: Any) -> float:
        return self.model.duration(observation)

    def termination_features(self, observation: Any) -> Floats:
        return self.model.termination_features(observation)

    def recognition_probability(self, observation: Any) -> float:
        """μ̂(observation): how often the behaviour takes a recognized action there."""
        return self.model.recognition_probability(observation)

    def support(self, observation: Any) -> Support:
        return self.model.support(observation)

    def interval(self, observation: Any, level: float = 0.95) -> Interval:
        return self.model.interval(observation, level)
