"""The expected local-information-ratio sample size of priors that are not conjugate.

It is the prior mean of i(v) / I(v), where i is minus the second derivative of the log prior density, I is
one observation's Fisher information and v is the conjugate prior's variable (Neuenschwander, Weber, Schmidli
and O'Hagan 2020). Both integrals here run over z, the link of the reported parameter.
"""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import special

from luckreport.families import Family
from luckreport.numerics.arrays import Array, array, compute_where, distinct_rows
from luckreport.numerics.distribution import ParameterDistribution
from luckreport.numerics.mixture import Mixture
from luckreport.numerics.quadrature import landmarks, log_integrals_over_line
from luckreport.numerics.roots import crossings

if TYPE_CHECKING:
    from luckreport.posteriors.base import PosteriorSet

PriorsOf = Callable[[Array], ParameterDistribution]  # some members, by their flat indices

_NUDGE = 1e-5  # of a central difference, in widths. Its rounding error and its bias are both about 1e-10.
_FLAT = 1e-8  # a smaller slope is that rounding error
_NEAR = np.array([-12, -4, 0, 4, 12])  # in widths


def effective_size(priors: "PosteriorSet[Any]", point: Any) -> Array:
    """Of any kind of prior, at a point without data."""
    of_parts, family = priors.ess_of_parts(point), priors.family
    if not isinstance(family, Family) or not isinstance(priors.distribution(point), Mixture):
        return of_parts
    varying = {name: field for name, field in point._asdict().items() if np.ndim(field)}

    def lost(entries: Array, *fields: Array) -> Array:
        (_, *distinct), back = distinct_rows(0 * entries, *fields)

        def members(rows: Array) -> Any:
            own = {name: field[rows] for name, field in zip(varying, distinct, strict=True)}
            return priors.distribution(point._replace(**own))

        return array(lost_by_mixing(family, members, back.max() + 1)[back])

    return array(of_parts - compute_where(0.0, np.isfinite(of_parts), lost, of_parts, *varying.values()))


def _bulk(distribution: ParameterDistribution, count: int) -> tuple[Array, Array]:
    low, centre, high = np.broadcast_to(
        distribution.link_quantile(array([[0.2], [0.5], [0.8]]), False), (3, count)
    )
    return centre, np.minimum(centre - low, high - centre)


def _slope(f: Callable[[Array], Array], z: Array, centre: Array, width: Array) -> Array:
    step = _NUDGE * np.hypot(width, z - centre)
    after, before = z + step, z - step
    return array((f(after) - f(before)) / (after - before))


def of_density(family: Family, priors_of: PriorsOf, count: int) -> Array:
    """nan where it diverges, as it does if the prior's tail falls more slowly than the information.

    With m the log density of v, integration by parts turns it into the mean of m' (m' + c) / I, where slopes
    are along z and c is that of log(|dv/dz|² / I). Its positive and negative parts are integrated apart.
    """
    centre, width = _bulk(priors_of(np.arange(count)), count)
    stretch = family.likelihood(array(1.0), array(1.0)).stretch

    def factors(rows: Array, z: Array) -> tuple[Array, Array]:
        """m' and m' + c."""
        bulk = centre[rows], width[rows]
        score = _slope(priors_of(rows).link_log_density, z, *bulk) - stretch(z)
        score = np.where(np.abs(score * width[rows]) > _FLAT, score, 0.0)
        return score, score + 2 * stretch(z) - _slope(family.log_information, z, *bulk)

    def log_part(entries: Array, z: Array) -> Array:
        rows, sign = entries % count, np.where(entries < count, 1, -1)
        part = np.fmax(sign * np.multiply(*factors(rows, z)), 0)
        return array(priors_of(rows).link_log_density(z) - family.log_information(z) + np.log(part))

    def factor_in_widths(which: int, z: Array, rows: Array) -> Array:
        return array(factors(rows, z)[which] * width[rows])

    # Each part has a kink where a factor passes 0. Panels that end there are spared many halvings.
    near, kinks = centre[:, None] + width[:, None] * _NEAR, np.column_stack([centre, centre])
    for which in range(2):
        zeros = crossings(partial(factor_in_widths, which), near, np.arange(count))
        kinks[zeros.row, which] = zeros.x
    edges = np.tile(np.hstack([landmarks(centre, width), kinks]), (2, 1))
    positive, negative = np.exp(log_integrals_over_line(log_part, edges)).reshape(2, count)
    return np.where(np.isfinite(positive + negative), positive - negative, np.nan)


def lost_by_mixing(family: Family, priors_of: Callable[[Array], Mixture], count: int) -> Array:
    """How far a mixture's falls below the weighted mean of its parts'.

    At each z, its local information is the mean of the parts' less the variance of their scores, both under
    the parts' shares of the density there.
    """
    bulks = [_bulk(part, count) for part in priors_of(np.arange(count)).parts]

    def log_loss(rows: Array, z: Array) -> Array:
        mixture = priors_of(rows)
        logs, scores = np.empty((2, len(bulks), *z.shape))
        for place, (part, (centre, width)) in enumerate(zip(mixture.parts, bulks, strict=True)):
            logs[place] = mixture.log_weights[place] + part.link_log_density(z)
            scores[place] = _slope(part.link_log_density, z, centre[rows], width[rows])
        absent = ~np.isfinite(logs + scores)  # where a density underflows
        logs[absent], scores[absent] = -np.inf, 0.0
        # From the leading part's score, so that a variance of 1e-300 keeps its digits.
        gaps = scores - np.take_along_axis(scores, logs.argmax(axis=0)[None], axis=0)
        shares = special.softmax(logs, axis=0)
        variance = (shares * gaps**2).sum(axis=0) - (shares * gaps).sum(axis=0) ** 2
        log_loss = np.logaddexp.reduce(logs) + np.log(np.fmax(variance, 0))
        return np.where(log_loss > -np.inf, log_loss - family.log_information(z), -np.inf)

    edges = np.hstack([landmarks(*bulk) for bulk in bulks])
    return array(np.exp(log_integrals_over_line(log_loss, edges)))
