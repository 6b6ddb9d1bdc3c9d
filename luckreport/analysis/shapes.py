"""What the priors and the data say of an unknown Weibull shape."""

from typing import Any, NamedTuple

import numpy as np

from luckreport.analysis.fit import Fit
from luckreport.analysis.quantities import QuantityRows, attained_at
from luckreport.analysis.records import Keys, stage_of
from luckreport.analysis.study import Study
from luckreport.numerics.arrays import Array, array
from luckreport.numerics.weibull.records import SHAPES
from luckreport.posteriors.lifetimes import LifetimeSet
from luckreport.posteriors.order import Order
from luckreport.priors.shape import ShapePriors
from luckreport.scenario.rows import BEFORE_DATA
from luckreport.search.bounds import Bounds

_POINTS = 90


class Shape(NamedTuple):
    """Over one set, for one sample."""

    median: Bounds
    central: Bounds
    wear_out: Bounds  # the probability that it is above 1, so that the failure rate rises with age


class ShapeDensities(NamedTuple):
    """Per unit of the log of the shape. The posteriors are those whose intervals reach furthest."""

    keys: Keys
    shape: Array
    prior_density: Array
    posterior_left: Array
    posterior_right: Array


def _set(fit: Fit, rows: Array | int) -> LifetimeSet:
    posteriors = fit.posteriors(rows)
    assert isinstance(posteriors, LifetimeSet)
    return posteriors


def _shapes_of(posteriors: LifetimeSet, level: float) -> Shape:
    law, order = posteriors.shape_distribution, Order()
    return Shape(
        median=posteriors.bound(lambda point, _: law(point).quantile(0.5), order),
        central=posteriors.bound(lambda point, upper: law(point).quantile((1 - level) / 2, upper), order),
        wear_out=posteriors.bound(lambda point, _: law(point).tail(1.0, True), order),
    )


def shapes(study: Study) -> dict[tuple[str, int], Shape]:
    """By prior and row, for the rows that get curves, where the posterior is proper."""
    found = {}
    for prior, _, fit, rows in study.fits_at(study.shown.curved):
        if isinstance(fit.prior, ShapePriors) and len(rows := rows[~np.isnan(fit.union.lower[rows])]):
            every = _shapes_of(_set(fit, rows), fit.levels[0])
            for place, row in enumerate(rows.tolist()):
                found[prior, row] = Shape(*(bounds.take(place) for bounds in every))
    return found


def shape_table(study: Study) -> list[QuantityRows]:
    records = []
    for (prior, row), shape in study.get(shapes).items():
        keys = Keys.of(study.rows, prior, row)
        for name, bounds in shape._asdict().items():
            level = study.scenario.levels[0] if name == "central" else np.nan
            records.append(
                QuantityRows(
                    keys, stage_of(row), name, bounds.lower, bounds.upper, attained_at(bounds), level
                )
            )
    return records


def _log_ends(shape: Shape) -> Array:
    """Of its interval, which may be unbounded as n0 falls to 0."""
    return array(np.log(np.clip(shape.central.ends, *SHAPES)))


def shape_density(study: Study) -> list[ShapeDensities]:
    rows = [case.row for case in study.shown.cases if case.row != BEFORE_DATA]
    every = study.get(shapes)
    shown = {(p, row): every[p, row] for row in rows for p in study.shown.priors_of(row) if (p, row) in every}
    if not shown:
        return []
    ends = np.array([_log_ends(shape) for shape in shown.values()])
    margin = 0.4 * np.ptp(ends)
    frame = np.linspace(min(ends.min() - margin, -0.1), max(ends.max() + margin, 0.1), _POINTS // 2)
    curves = []
    for (prior, row), shape in shown.items():
        posteriors = _set(study.fit(prior), row)
        limits, (low, high) = np.log(posteriors.shape_prior[:2]), _log_ends(shape)
        own = np.linspace(1.5 * low - high / 2, 1.5 * high - low / 2, _POINTS // 2)
        u = np.union1d(frame, np.concatenate([own, limits - 1e-9, limits + 1e-9]))
        u = u[(u >= frame[0]) & (u <= frame[-1])]

        def density(member: Any, u: Array = u, posteriors: LifetimeSet = posteriors) -> Array:
            return np.exp(posteriors.shape_distribution(posteriors.point_of(member)).link_log_density(u))

        before = np.exp(posteriors.shape_prior.log_density(u)) * array((u > limits[0]) & (u < limits[1]))
        left, right = density(shape.central.lower_at), density(shape.central.upper_at)
        curves.append(ShapeDensities(Keys.of(study.rows, prior, row), np.exp(u), before, left, right))
    return curves
