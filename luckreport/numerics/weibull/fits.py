"""What lifetimes say without any prior: maximum likelihood, and the gamma that resembles their likelihood."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from luckreport.numerics.arrays import Array, Values, array, blend
from luckreport.numerics.maximise import maximise, scan
from luckreport.numerics.roots import find_root
from luckreport.numerics.weibull.rates import Inspected, Rates
from luckreport.numerics.weibull.records import SHAPES, LifeRecords

_NUDGE = 1e-5  # of a central difference in u
_RANGE = math.log(SHAPES[0]) + _NUDGE, math.log(SHAPES[1]) - _NUDGE


class BestRate(NamedTuple):
    """At given shapes. It exists where there is a failure, and some unit is known to have lasted a while."""

    v: Array
    log_likelihood: Array
    information: Array  # about v: the number of failures, less what inspections lose

    @classmethod
    def of(cls, records: LifeRecords, record: Array, u: Array) -> "BestRate":
        """For flat arguments."""
        exact, log_b = records.facts.exact[record], records.log_exposure(record, u)
        mode, peak, curvature = Rates(exact, log_b, np.exp(u), records, record).top
        return cls(mode - log_b, peak - exact * log_b + _of_failures(records, record, u), curvature)


def _of_failures(records: LifeRecords, record: Array, u: Array) -> Array:
    """The part of the log likelihood that is free of the rate."""
    facts = records.facts
    return array(facts.exact[record] * u + (np.exp(u) - 1) * facts.log_times[record])


def has_best_rate(records: LifeRecords, record: Array) -> Array:
    facts = records.facts
    return np.asarray(facts.has_time[record] & (facts.exact[record] + facts.inspected[record] > 0))


def log_likelihood(records: LifeRecords, record: Array, u: Array, v: Array) -> Array:
    """For flat arguments, up to a constant of the record."""
    exact, log_b = records.facts.exact[record], np.maximum(records.log_exposure(record, u), -1e4)
    w = np.minimum(v + log_b, 600)
    logs, inspected = exact * w - np.exp(w), np.flatnonzero(records.facts.inspected[record])
    if len(inspected):
        log_gap, count = records.gaps(record[inspected], np.exp(u[inspected]))
        density = Inspected(exact[inspected], log_gap - log_b[inspected, None], count)
        logs[inspected] = density.log_density(w[inspected, None])[:, 0]
    return array(logs - exact * log_b + _of_failures(records, record, u))


def best_log_shape(records: LifeRecords, record: Array) -> Array:
    """For flat records that fix a shape; nan if the best lies beyond `SHAPES`.

    The log likelihood is concave in (k, v), so its profile has one peak.
    """

    def fall(u: Array, record: Array) -> Array:
        before, after = (BestRate.of(records, record, u + step).log_likelihood for step in (-_NUDGE, _NUDGE))
        return array(
            (before - after) / (2 * _NUDGE) / (records.facts.exact + records.facts.inspected)[record]
        )

    u = find_root(fall, 0.0, record, bracket=_RANGE, tolerance=1e-7, resolution=1e-9)
    return np.where(np.minimum(u - _RANGE[0], _RANGE[1] - u) > 1e-6, u, np.nan)


def log_profile(
    records: LifeRecords, record: int, life: Array, log_ratio: Callable[[Array], Values]
) -> Array:
    """The highest log likelihood over all shapes, at each value of a life that is this ratio of the scale."""
    log_life = np.log(life) - records.facts.log_reference[record]

    def at_shapes(rows: Array, share: Array) -> Array:
        rows, u = np.broadcast_arrays(rows, blend(*_RANGE, share))
        shape = np.exp(u.ravel())
        v = shape * (log_ratio(shape) - log_life[rows.ravel()])
        # Through the arcsinh, so that the search's parabolas are not ruled by values of -1e200.
        logs = log_likelihood(records, np.full(len(v), record), u.ravel(), v)
        return array(np.arcsinh(logs).reshape(u.shape))

    return array(np.sinh(maximise(at_shapes, len(life), [scan(24)]).value))
