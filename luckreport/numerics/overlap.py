"""A contrast's distribution from the two densities, where both are smooth. This is the usual case, and quick.

With g the value of A at which the contrast with B is x, P(A <= g(B)) is only in doubt where the bulks of
g(B) and A overlap. There it is the integral of B's density times the running integral of A's. Both come from
one set of Gauss-Legendre nodes, since the polynomial through A's density can be integrated up to each node.
That takes four tails in all, where a quadrature over tails takes a tail and a quantile at every node.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.polynomial import legendre

from luckreport.numerics.arrays import Array, Values, array
from luckreport.numerics.distribution import ParameterDistribution
from luckreport.numerics.scales import ContrastScale

_TOLERANCE = 2e-8  # of the estimated error, which is some tens of times the true one


class _Rule(NamedTuple):
    """On (0, 1). The matrices act on a density's values at the nodes, times the panel's width."""

    nodes: Array
    weights: Array
    running: Array  # gives the integral up to each node, times that node's weight
    roughness: Array  # gives the last two Legendre coefficients, which are small if the nodes suffice


@cache
def _rule(count: int) -> _Rule:
    x, weights = legendre.leggauss(count)
    to_coefficients = np.linalg.inv(legendre.legvander(x, count - 1))
    integrals = legendre.legval(x, legendre.legint(to_coefficients, lbnd=-1)).T / 2
    return _Rule((x + 1) / 2, weights / 2, weights[:, None] / 2 * integrals, to_coefficients[-2:] / count)


def overlap_cdf(a: ParameterDistribution, b: ParameterDistribution, scale: ContrastScale, x: Array) -> Array:
    """P(A <= `scale.arm_a(B, x)`), or nan wherever the rule cannot vouch for it.

    `x` has the shape (rows,), and the distributions' parameters broadcast to it. The variable of integration
    is the link of B's place in the range that both supports share, which moves singularities to infinity.
    """
    rule, link = _rule(max(a.nodes, b.nodes)), b.link
    support = link.back(array([[-np.inf], [np.inf]]))
    shared = np.clip(scale.arm_b(support, x), *support)
    origin = np.where(np.isinf(shared[0]), 0.0, shared[0])
    stretch = np.where(np.isinf(shared[1]), 1.0, shared[1] - shared[0])

    def placed(values: Array) -> Array:
        return link.forward((values - origin) / stretch)

    def densities(u: Array) -> tuple[Array, Array]:
        """Of both arms, per unit of the variable of integration."""
        place = link.back(u)
        at_b, slope = origin + stretch * place, stretch * link.slope(place)
        in_a = a.quick_density(scale.arm_a(at_b, x)) * (slope * scale.slope(at_b, x))
        return in_a, b.quick_density(at_b) * slope

    bulk_a, bulk_b = placed(scale.arm_b(a.bulk().reshape(3, -1), x)), placed(b.bulk().reshape(3, -1))
    low = np.maximum(bulk_a[0], bulk_b[0])
    high = np.maximum(np.minimum(bulk_a[2], bulk_b[2]), low)

    ends = link.forward(origin + stretch * link.back(array([low, high])))
    below_a, below_b = a.link_tail(scale.link_a(link, ends, x), False), b.link_tail(ends, False)
    mass_a, mass_b = below_a[1] - below_a[0], below_b[1] - below_b[0]
    # Where both fall on one side of the overlap, either could be the larger. That is negligible, or an error.
    unresolved = below_a[0] * below_b[0] + (1 - below_a[1]) * (1 - below_b[1])
    outside = below_a[0] * mass_b + below_a[1] * (1 - below_b[1]) + unresolved / 2

    # The panels meet at the higher peak. Their nodes spread out beyond its width, as heavy tails need.
    centres = np.clip([bulk_a[1], bulk_b[1]], low, high)
    heights = np.fmax(np.fmax(*densities(centres)), 1 / (high - low))
    centre, width = np.where(heights[0] > heights[1], *centres), 1 / heights.max(axis=0)
    first, last = np.arcsinh((array([low, high]) - centre) / width)
    t = array([first * rule.nodes[::-1, None], last * rule.nodes[:, None]])  # (panels, nodes, rows)
    jacobian = width * np.cosh(t) * array([-first, last])[:, None]
    density_a, density_b = densities(centre + width * np.sinh(t))
    inside, error = _both_inside(density_a * jacobian, density_b * jacobian, mass_a, mass_b)

    apart = mass_a * mass_b < _TOLERANCE / 100
    inside, error = np.where(apart, mass_a * mass_b / 2, inside), np.where(apart, 0.0, error)
    return np.where(error + unresolved < _TOLERANCE + a.mismatch + b.mismatch, outside + inside, np.nan)


def _both_inside(density_a: Array, density_b: Array, mass_a: Values, mass_b: Values) -> tuple[Array, Array]:
    """The chance that both lie in the overlap with A the lower, and an estimate of its error.

    A's interpolation error is orthogonal to the polynomials that make up most of B's density, so the error
    goes as the product of what the nodes miss of each. The known masses are a second check.
    """
    rule = _rule(density_a.shape[1])
    sum_a, sum_b = rule.weights @ density_a, rule.weights @ density_b  # (panels, rows)
    inside = (density_b * (rule.running @ density_a)).sum(axis=(0, 1)) + sum_a[0] * sum_b[1]
    rough_a, rough_b = (np.abs(rule.roughness @ density).sum(axis=1) for density in (density_a, density_b))
    missed = np.abs(sum_a.sum(axis=0) - mass_a) * mass_b + np.abs(sum_b.sum(axis=0) - mass_b) * mass_a
    return inside, missed + len(rule.nodes) * (rough_a * rough_b).sum(axis=0)
