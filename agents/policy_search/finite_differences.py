"""The gradient of any objective, by regression on finite differences (after Hendrich's lecture slides)."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from gluerl import ParameterError
from gluerl.arrays import finite_array
from gluerl.initialisation import check_seed
from gluerl.parameters import flag, real, require_function, suggesting, whole
from gluerl.spaces import Floats

MOST_PARAMETERS = 4096  # The regression's time is cubic in their number.
MOST_ENTRIES = 2**26  # Of ΔΘ: 512 MB.


@suggesting
def finite_difference_gradient(
    objective: Callable[[Floats], float],
    theta: ArrayLike,
    *,
    delta: ArrayLike = 0.1,
    perturbations: int | None = None,
    central: bool = True,
    seed: int | Generator = 0,
) -> Floats:
    """g = (ΔΘᵀΔΘ)⁻¹ ΔΘᵀ ΔJ, in the shape of θ. It is exact for a linear J, and if `central` for a quadratic one.

    The rows δθ of ΔΘ point in random directions, at right angles to each other, so ΔΘᵀΔΘ is never near singular.

    Args:
        objective: J(θ).
        delta: The length of each δθ. An array gives each parameter its own scale.
        perturbations: How many δθ: one for each parameter, which is the fewest, unless given.
        central: δJ = (J(θ + δθ) − J(θ − δθ))/2. False takes J(θ + δθ) − J(θ), at half the cost.
    """
    require_function("objective", objective, "theta")
    centre = checked_theta(theta)
    scales, size = checked_delta(delta, centre).ravel(), centre.size
    count = size if perturbations is None else whole("perturbations", perturbations, size, MOST_ENTRIES // size)
    rng = seed if isinstance(seed, Generator) else np.random.default_rng(check_seed(seed))

    def j(change: Floats) -> float:
        return real("The objective's value", objective(centre + change.reshape(centre.shape)))

    directions = _directions(count, size, rng)
    if flag("central", central):
        differences = [(j(change) - j(-change)) / 2 for change in directions * scales]
    else:
        here = j(np.zeros(size))
        differences = [j(change) - here for change in directions * scales]
    gradient: Floats = np.linalg.solve(directions.T @ directions, directions.T @ differences) / scales
    return gradient.reshape(centre.shape)


def _directions(count: int, size: int, rng: Generator) -> Floats:
    """Unit vectors, from as many random orthonormal bases as it takes."""
    q, r = np.linalg.qr(rng.normal(size=(-(-count // size), size, size)))
    signs = np.where(np.diagonal(r, axis1=1, axis2=2) < 0, -1.0, 1.0)  # QR's own signs are not random.
    return np.asarray((q * signs[:, None, :]).reshape(-1, size)[:count])


def checked_theta(theta: Any) -> Floats:
    """A new array of the parameters."""
    values = finite_array("theta", theta).copy()
    if not values.size or not values.ndim:
        raise ParameterError(f"theta must be an array of finite numbers; got {theta!r}.")
    if values.size > MOST_PARAMETERS:
        raise ParameterError(
            f"Finite differences handle at most {MOST_PARAMETERS:,} parameters; got {values.size:,}. Use fewer."
        )
    return values


def checked_delta(delta: Any, theta: Floats) -> Floats:
    scales = finite_array("delta", delta, positive=True)
    if scales.shape not in ((), theta.shape):
        raise ParameterError(f"delta must be a number above 0, or an array {theta.shape} of them; got {delta!r}.")
    return np.broadcast_to(scales, theta.shape)
