"""Checks of the model for lifetimes without a sufficient statistic, at the shape that fits best."""

import numpy as np
from scipy import special

from luckreport.datasets.observations import Observations
from luckreport.datasets.sample import Sample
from luckreport.families.exponential import Exponential
from luckreport.families.lifetimes import RecordedLifetimes
from luckreport.families.weibull import Weibull
from luckreport.inference.checks.dispersion import Spread
from luckreport.inference.checks.homogeneity import homogeneity
from luckreport.inference.checks.misfit import FEWEST_ROWS, Misfit, Sign, misfit
from luckreport.numerics.arrays import Array, no_float_warnings
from luckreport.numerics.weibull.fits import BestRate
from luckreport.numerics.weibull.surprise import failures_and_exposure

_LARGEST_LOG = 300  # of a power of a time that the checks of exact lifetimes can square


def _of_known_shape(family: RecordedLifetimes, record: Array, rows: float) -> Misfit | None:
    """The likelihood-ratio test against any other shape."""
    best, known = family.best_log_shape(record), family.fitted_log_shape(record)
    if np.isnan(best).any():
        return None
    free, fixed = (BestRate.of(family.records, record, u).log_likelihood.item() for u in (best, known))
    p = float(special.chdtrc(1, max(2 * (free - fixed), 0)))
    return Misfit(p, 0.0, Sign.LATER if best > known else Sign.EARLIER, rows, p_shape=p)


def _of_unknown_shape(
    family: RecordedLifetimes, record: Array, own: Observations, whole: Observations
) -> Misfit | None:
    """The check for a known shape. As the shape was fitted to these data, it raises fewer false alarms."""
    shape, tally = np.exp(family.best_log_shape(record)).item(), own.tally
    if tally is None or not shape * np.abs(np.log(tally.last[tally.last > 0])).max(initial=0) < _LARGEST_LOG:
        return None
    powers = tally._replace(failed_tau=tally.failed_tau**shape, censored_tau=tally.censored_tau**shape)
    result = misfit(Weibull(known={"shape": shape}), own._replace(tally=powers), whole)
    return result and result._replace(sign=Sign.SHAPE, variance_ratio=np.nan)


@no_float_warnings
def misfit_of_record(
    family: RecordedLifetimes, sample: Sample, own: Observations, whole: Observations
) -> Misfit | None:
    record = np.array([int(sample.ss)])
    if sample.n < FEWEST_ROWS:
        return None
    if np.isnan(family.known_shape_value):
        return _of_unknown_shape(family, record, own, whole)
    return _of_known_shape(family, record, own.size) if own.tally is None else misfit(family, own, whole)


@no_float_warnings
def homogeneity_of_records(family: RecordedLifetimes, pool: Sample, groups: Sample) -> Spread | None:
    """Whether the groups' failures are in proportion to their sums of t^k."""
    u, records = family.fitted_log_shape(np.array([int(pool.ss)])).item(), groups.ss.astype(np.intp)
    if np.isnan(u):
        return None
    n, log_exposure = failures_and_exposure(family.records, records, np.full(len(records), u))
    log_exposure += np.exp(u) * family.records.facts.log_reference[records]
    exposure = np.exp(np.maximum(log_exposure - log_exposure.max(), -200))
    return homogeneity(Exponential(), Sample(n, exposure, 0 * n, n >= 0, 0 * n))
