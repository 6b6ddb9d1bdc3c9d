"""How surprising lifetimes are to a prior: in how long they last, and in the shape that they show."""

import numpy as np
from scipy import special

from luckreport.numerics.arrays import Array, array, compute_where, no_float_warnings
from luckreport.numerics.beta import Beta
from luckreport.numerics.weibull.fits import BestRate, has_best_rate
from luckreport.numerics.weibull.members import Members, Model, Rule, ShapePrior, Slices
from luckreport.numerics.weibull.records import SHAPES, LifeRecords


def failures_and_exposure(records: LifeRecords, record: Array, u: Array) -> tuple[Array, Array]:
    """n and the log of the sum of t^k, for flat arguments.

    For inspections, they are those of exact failures whose likelihood has the same peak and curvature. If
    every unit had failed by its first inspection there is no peak, and each counts as failing at that time.
    """
    facts = records.facts
    n, log_exposure = facts.exact[record] + facts.inspected[record], records.log_exposure(record, u)
    inspected = facts.inspected[record] > 0
    if (peaked := inspected & has_best_rate(records, record)).any():
        best = BestRate.of(records, record[peaked], u[peaked])
        n[peaked] = np.maximum(best.information, 1e-3)
        log_exposure[peaked] = np.log(n[peaked]) - best.v
    if (early := inspected & ~peaked).any():
        log_gap, count = records.gaps(record[early], np.exp(u[early]))
        log_exposure[early] = special.logsumexp(log_gap, b=count, axis=1)
    return n, log_exposure


@no_float_warnings
def of_level(members: Members, timed: Array, upper: bool) -> Array:
    """The chance that each prior gave to lifetimes at least this long, or at least this short.

    Given the shape it is the conjugate prior's: that of the sum of t^k or, where the test was `timed`, that
    of the number of failures in such a sum. This is averaged over the prior of the shape.
    """
    records, a0 = members.model.records, members.n0 + 1

    def statistic(own: Array, u: Array) -> tuple[Array, Array]:
        n, log_exposure = failures_and_exposure(records, members.record[own], u)
        return n, log_exposure - members.log_b0(own, np.exp(u))

    def score(own: Array, slices: Slices) -> tuple[Array, float]:
        """Compressed in the tails, where the chance no longer moves."""
        n, z = statistic(own, np.log(slices.shape))
        return 4 * np.arcsinh((z - np.log((n + 1) / a0[own])) / np.sqrt(1 / a0[own] + 1 / (n + 1)) / 4), 1.0

    rule = Rule.of(Members(members.model, members.n0, members.tau0, 0 * members.record), [score])
    own, (n, z) = rule.member, statistic(rule.member, rule.u)
    count = n + (upper & (timed[own] > 0))
    tail = np.where(count > 0, Beta(np.maximum(count, 1e-9), a0[own]).link_tail(z, upper), 1.0)
    if upper:  # nothing says that units which all failed at once lasted at all
        tail = np.where(records.facts.has_time[members.record[own]], tail, 1.0)
    weight = np.exp(members.model.shape.log_density(rule.u) + rule.log_width)
    return array(np.bincount(own, weight * tail) / np.bincount(own, weight))


@no_float_warnings
def of_shape(model: Model, record: Array) -> Array:
    """Twice the lesser chance that the prior's shape lies below, or above, the one that the data alone give.

    The latter is the posterior under a flat prior. It is nan for a sample that does not fix a shape.
    """
    prior = model.shape

    def two_sided(record: Array) -> Array:
        flat = model._replace(shape=ShapePrior(*SHAPES))
        alone = Members(flat, np.full(len(record), -1.0), np.zeros(len(record)), record)

        def log_chance(upper: bool) -> Array:
            return alone.log_integral(
                lambda own, u: alone.at(own, u).log_density() + prior.log_tail(u, upper)
            )

        below, above = log_chance(False), log_chance(True)
        return array(2 * special.expit(-np.abs(below - above)))

    shows_shape = model.records.facts.fixes_shape[record] & (not prior.is_known)
    return compute_where(np.full(record.shape, np.nan), shows_shape, two_sided, record)
