"""n-step TD prediction, and mixtures of n-step returns (Sutton & Barto 2018, sections 7.1 and 12.1)."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from gluerl import ParameterError, TaskSpec, compiled
from gluerl.agents.features import Features
from gluerl.agents.forward_view_agent import ForwardViewAgent
from gluerl.agents.prediction_agent import PredictionAgent
from gluerl.agents.schedules import Scheduled
from gluerl.agents.traces.episode_store import EpisodeStore
from gluerl.agents.traces.n_step_window import NStepWindow
from gluerl.parameters import flag, real, whole


@compiled
class NStepTD(ForwardViewAgent):
    """Moves V(s) towards the next n rewards and the value of the state that they lead to.

        G = r₁ + γr₂ + … + γⁿ⁻¹rₙ + γⁿV(sₙ);   θ += α(G − V(s))φ(s)

    It takes the parameters of `PredictionAgent` but `lambda_`, and:

    Args:
        n: A number of steps, or a mixture such as {2: 0.5, 4: 0.5}, which waits for its longest return.
        offline: Hold V still through the episode and then add all the increments. The default α is ten times smaller.
    """

    store: NStepWindow
    accepts_tuples = property(PredictionAgent.parts_accept_tuples)

    def __init__(
        self,
        features: Features | None = None,
        *,
        n: int | Mapping[int, float] = 4,
        alpha: Scheduled | None = None,
        gamma: float | None = None,
        offline: bool = False,
        policy: Any = None,
        initial_value: float = 0.0,
        initial_weights: ArrayLike | None = None,
    ) -> None:
        super().__init__(features, alpha, 1.0, gamma, policy, initial_value, initial_weights)
        self.n, self.offline = n, flag("offline", offline)

    @property
    def n(self) -> int | Mapping[int, float]:
        return (
            dict(zip(self.lengths.tolist(), self.shares.tolist(), strict=True)) if len(self.shares) > 1 else self.wait
        )

    @n.setter
    def n(self, n: int | Mapping[int, float]) -> None:
        given = n if isinstance(n, Mapping) else {whole("n", n): 1.0}
        mixture = {whole("n", length): real(f"The share of n = {length}", given[length], 0, 1) for length in given}
        if abs(sum(mixture.values()) - 1) > 1e-9:
            raise ParameterError(f"The shares of a mixture of n-step returns must sum to 1; got {n!r}.")
        lengths = sorted(length for length, share in mixture.items() if share)
        self.lengths, self.shares = np.array(lengths), np.array([mixture[length] for length in lengths])
        self.wait = lengths[-1]

    def default_alpha(self) -> Any:
        return self.cautious_alpha() if self.offline else super().default_alpha()

    def agent_init(self, task: TaskSpec, rng: Generator) -> None:
        super().agent_init(task, rng)
        self.store, self.increments = NStepWindow(self.encoder), EpisodeStore(self.encoder)

    def remember(self, observation: Any) -> None:
        self.store.push(self.x)
        self.learn_until(self.wait - 1)

    def learn_the_rest(self) -> None:
        self.learn_until(0)
        self.increments.apply_notes(self.learner)
        self.increments.clear()

    def learn_until(self, pending: int) -> None:
        store, learner = self.store, self.learner
        while store.paid > pending:
            target = 0.0
            for k in range(len(self.lengths)):
                target += float(self.shares[k]) * store.n_step_return(learner, int(self.lengths[k]), self.gamma)
            x = store.phi(0)
            step = self.step_size() * (target - learner.value(x))
            if self.offline:
                self.increments.defer(x, step)
            else:
                learner.add(x, 0, step)
            store.drop_oldest()
