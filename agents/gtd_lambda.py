"""GTD(λ), which is TDC when λ = 0 (Maei 2011; Sutton & Barto 2018, section 12.11)."""

from typing import Any

from numpy.random import Generator
from numpy.typing import ArrayLike

from gluerl import DivergedError, TaskSpec, compiled
from gluerl.agents.features import Features
from gluerl.agents.linear_agent import ALPHA_LIMIT
from gluerl.agents.off_policy_agent import OffPolicyAgent
from gluerl.agents.schedules import Scheduled, scheduled
from gluerl.agents.traces import LinearLearner
from gluerl.agents.traces.linear_learner import RUNAWAY
from gluerl.agents.traces.per_state import Lambda
from gluerl.parameters import Setting, left_out, optional


@compiled
class GTDLambda(OffPolicyAgent):
    """Descends the projected Bellman error, and so is stable off-policy. Its second weights w predict δ.

        δ = r + γV(s′) − V(s);   e ← ρ(e + φ)
        θ += α[δe − γ(1 − λ(s′))(eᵀw)φ′];   w += β[δe − (wᵀφ)φ];   e ← γλ(s′)e

    eᵀw and eᵀe are carried along as numbers, so that a step never visits the whole trace.
    It takes the parameters of `OffPolicyAgent`, and `beta`: w's step size, which has the same default as α.
    """

    beta: Setting[Any] = Setting(optional, scheduled, ALPHA_LIMIT)
    accepts_tuples = property(OffPolicyAgent.parts_accept_tuples)

    def __init__(
        self,
        features: Features | None = None,
        *,
        alpha: Scheduled | None = None,
        beta: Scheduled | None = None,
        lambda_: Lambda = 0.8,
        gamma: float | None = None,
        behaviour: Any = None,
        policy: Any = None,
        initial_value: float = 0.0,
        initial_weights: ArrayLike | None = None,
    ) -> None:
        super().__init__(
            features,
            alpha=alpha,
            lambda_=lambda_,
            gamma=gamma,
            behaviour=behaviour,
            policy=policy,
            initial_value=initial_value,
            initial_weights=initial_weights,
        )
        self.beta = beta

    def agent_init(self, task: TaskSpec, rng: Generator) -> None:
        super().agent_init(task, rng)
        self.w = LinearLearner(self.encoder)  # It carries a copy of e.
        self.e_w = self.e_e = 0.0
        if left_out(self.beta):
            self.beta = self.cautious_alpha()

    def begin_episode(self) -> None:
        super().begin_episode()
        self.decay(0.0)

    def learn(self, reward: float, gamma: float, next_value: float, lambda_: float) -> None:
        x, theta, w = self.x, self.learner, self.w
        delta, w_x = reward + gamma * next_value - theta.value(x), w.value(x)

        before = w.trace_dot(x)
        theta.mark(x)
        w.mark(x)
        after = w.trace_dot(x)
        self.e_w += w_x
        self.e_e += before + after
        self.decay(self.rho)

        alpha, beta = self.step_size(), self.clock.read(self.beta, ALPHA_LIMIT)
        theta.update(alpha * delta)
        theta.add(self.x_next, 0, -alpha * gamma * (1.0 - lambda_) * self.e_w)
        if not max(abs(beta * delta), abs(beta * w_x)) < RUNAWAY:
            theta.diverged = True
            raise DivergedError("GTD's second weights have diverged. Lower beta, or lambda_.")
        w.update(beta * delta)
        w.add(x, 0, -beta * w_x)
        self.e_w += beta * (delta * self.e_e - w_x * self.rho * after)
        self.decay(gamma * lambda_)

    def decay(self, factor: float) -> None:
        """e ← factor · e."""
        self.learner.decay(factor)
        self.w.decay(factor)
        self.e_w *= factor
        self.e_e *= factor * factor
