"""Lagoudakis & Parr's basis for the bicycle (2003, section 9.3)."""

import math
from typing import Any

from gluerl import Box, TaskError, compiled
from gluerl.agents.features.base import Features
from gluerl.agents.features.vector import FeatureVector
from gluerl.spaces import Space


@compiled
class BicycleBasis(Features):
    """Twenty terms of `Bicycle`'s observation (θ, θ̇, ω, ω̇, ω̈, ψ), where ψ̄ = ±π − ψ has the sign of ψ:

    1, ω, ω̇, ω², ω̇², ωω̇, θ, θ̇, θ², θ̇², θθ̇, ωθ, ωθ², ω²θ, ψ, ψ², ψθ, ψ̄, ψ̄², ψ̄θ
    """

    accepts_tuples = True
    size = active = 20

    def setup(self, space: Space) -> None:
        if not isinstance(space, Box) or space.size != 6:
            raise TaskError(f"BicycleBasis needs the six numbers that Bicycle observes, but the task has {space}.")

    def encode(self, observation: Any, x: FeatureVector) -> None:
        theta, theta_dot, omega, omega_dot = observation[0], observation[1], observation[2], observation[3]
        psi = observation[5]
        psi_bar = (math.pi if psi >= 0.0 else -math.pi) - psi
        tilt = 1.0, omega, omega_dot, omega * omega, omega_dot * omega_dot, omega * omega_dot
        handlebar = theta, theta_dot, theta * theta, theta_dot * theta_dot, theta * theta_dot
        both = omega * theta, omega * theta * theta, omega * omega * theta
        goal = psi, psi * psi, psi * theta, psi_bar, psi_bar * psi_bar, psi_bar * theta
        x.clear()
        for index, term in enumerate(tilt + handlebar + both + goal):
            x.add(index, term)
