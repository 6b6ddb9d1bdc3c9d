"""A short conjugate mixture that stands in for a prior, for a protocol or for other software."""

from typing import NamedTuple

import numpy as np
from scipy import special

from luckreport.families import ConjugateFamily
from luckreport.families.base import State
from luckreport.numerics.arrays import Array, array, no_float_warnings
from luckreport.numerics.distribution import ParameterDistribution
from luckreport.priors.mixture import MixturePrior

MOST_PARTS = 4
_CLOSE_ENOUGH = 1e-3  # in any probability; another part is tried until the error is below this
_DIGITS, _DECIMALS = 5, 4  # of a part's parameters, and of its weight
_FITTED = special.ndtr(np.linspace(-3.5, 3.5, 57))
_CHECKED = special.ndtr(np.linspace(-5, 5, 1001))


class Approximation(NamedTuple):
    form: str  # the key under which a scenario states each part
    weights: list[float]
    parameters: list[dict[str, float]]
    prior: MixturePrior  # of the rounded numbers
    error: float  # the largest gap between its distribution function and the prior's


@no_float_warnings
def approximate(family: ConjugateFamily, prior: ParameterDistribution) -> Approximation:
    """The fewest parts that come close enough, or else the best of up to four."""
    fits = []
    for count in range(1, MOST_PARTS + 1):
        fits.append(_as_printed(family, prior, *_fit(family, prior, count)))
        if fits[-1].error < _CLOSE_ENOUGH:
            break
    return min(fits, key=lambda fit: fit.error)


def _fit(family: ConjugateFamily, prior: ParameterDistribution, count: int) -> tuple[Array, State]:
    """Least squares on the distribution function, with the tails weighted up as Anderson and Darling do.

    The unknowns are each part's log weight, place and log shape, relative to the prior's centre and width.
    The parts start at the centre, from half that width to thrice it.
    """
    from scipy.optimize import least_squares  # slow to import, and seldom needed

    z = prior.link_quantile(_FITTED, False)
    low, centre, high = prior.link_quantile(special.ndtr([-1, 0, 1]), False)
    width = (high - low) / 2

    def parts(x: Array) -> tuple[Array, State]:
        """`x` has the shape (unknowns, ...)."""
        log_weight, place, log_shape = x.reshape(3, count, *x.shape[1:])
        return special.softmax(log_weight, axis=0), family.member(
            np.exp(log_shape) / width**2, centre + width * place
        )

    def misses(x: Array) -> Array:
        weights, states = parts(x[..., None])
        cdf = (weights * family.posterior(states).link_tail(z, False)).sum(axis=0)
        return array((cdf - _FITTED) / (_FITTED * (1 - _FITTED)) ** 0.25)

    def jacobian(x: Array) -> Array:
        nudged = misses(x[:, None] + 1e-6 * np.eye(len(x), len(x) + 1))
        return array((nudged[:-1] - nudged[-1]).T / 1e-6)

    spreads = np.geomspace(0.5, 3, count) if count > 1 else np.ones(1)
    start = np.concatenate([-np.abs(np.log(spreads)), np.zeros(count), -2 * np.log(spreads)])
    fit = least_squares(misses, start, jacobian, (-12, 12), ftol=1e-4, max_nfev=60)  # type: ignore[operator]
    return parts(fit.x)


def _as_printed(
    family: ConjugateFamily, prior: ParameterDistribution, weights: Array, parts: State
) -> Approximation:
    order = [place for place in np.argsort(-weights) if weights[place] >= 10.0**-_DECIMALS]
    rounded = weights[order].round(_DECIMALS)
    rounded[0] = (1 - rounded[1:].sum()).round(_DECIMALS)
    textbook = family.as_textbook(parts)
    form, sizes = textbook.name.lower(), np.abs(array(np.broadcast_arrays(*textbook.parameters.values())))
    # A mean far from 0 needs as many more digits as it is sds away.
    more = np.log10(np.maximum(sizes[0] / sizes[1], 1)).astype(int) * (family.y_domain[0] < 0)
    parameters = [
        {
            name: float(f"{values[place]:.{_DIGITS + more[place]}g}")
            for name, values in textbook.parameters.items()
        }
        for place in order
    ]
    states = tuple(State(*family.from_textbook(form, *part.values())) for part in parameters)
    z = prior.link_quantile(_CHECKED, False)
    cdf = rounded @ array([family.posterior(state).link_tail(z, False) for state in states])
    mixture = MixturePrior((), weights=tuple(rounded.tolist()), parts=states)
    return Approximation(form, rounded.tolist(), parameters, mixture, float(np.abs(cdf - _CHECKED).max()))
