"""Sets of conjugate posteriors. They are ordered in y0, and each member is a point of the (n, y) plane."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from luckreport.families import ConjugateFamily
from luckreport.families.base import State
from luckreport.families.normal_unknown_sd import NormalUnknownSd
from luckreport.numerics.arrays import Array, Mask, Values, array
from luckreport.numerics.distribution import ConjugateDistribution, Distribution
from luckreport.numerics.maximise import ENDS, scan
from luckreport.posteriors.base import HasHdi
from luckreport.posteriors.hdi import hdi_union
from luckreport.posteriors.order import Order, Subject, Trend
from luckreport.posteriors.regions import Cover, Plan, RegionPatch, RegionSet
from luckreport.priors.region import Region
from luckreport.search.bounds import Bounds
from luckreport.search.space import Batch


class Aspect(NamedTuple):
    """A feature of the sample that the priors expect something of, and so may conflict with."""

    observed: Array
    expected: Callable[[Region], tuple[Values, Values]]
    tail: Callable[[State, bool], Array]  # its lower or upper prior predictive tail


@dataclass(frozen=True)
class ConjugateSet(RegionSet, HasHdi):
    """At a fixed n0, the ratio of two members' densities is monotone in the parameter. So the posteriors
    are stochastically ordered in y0, and a monotone quantity is extreme on an edge of the set.
    """

    family: ConjugateFamily

    def distribution(self, point: State) -> ConjugateDistribution:
        return self.family.posterior(point)

    def predictive(self, point: State, size: float) -> Distribution:
        return self.family.predictive(point, size)

    def log_occam_at(self, point: State) -> Array:
        return np.where((point.n == 0) & (point.tau == 0), 0.0, self.family.log_occam(point))

    def prior_tail(self, point: State, upper: bool) -> Array:
        return self.family.prior_tail(point, upper)

    def conjugate_parts(self, point: State) -> list[State]:
        return [point]

    def ess_of_parts(self, point: State) -> Array:
        return self.family.ess(point)

    def proper(self) -> Mask:
        return self.proper_without_y0(self.family)

    def has_density(self, point: State) -> Mask:
        return self.family.is_proper(point)

    def is_ordered(self, subject: Subject) -> bool:
        return subject is not Subject.HDI or self.family.ordered_hdi

    def cover(self, order: Order) -> Cover:
        """A peaked average or an sd has no stationary point, so its extremes lie on the set's boundary.

        The log density is τθ - nA(θ), with A convex. The slopes of an average along τ and n are therefore the
        function's covariances with θ and -A(θ). A function with one peak or trough, such as a squared
        deviation, crosses its own average at most twice. Some a + bθ + cA(θ) changes sign at just those
        points, and the covariance with that is not 0.
        """
        if order.trend in (Trend.PEAKED, Trend.SPREAD) and self.is_ordered(order.subject):
            return Cover.BOUNDARY
        return super().cover(order)

    def patches_for(self, order: Order, batch: Batch) -> Iterator[RegionPatch]:
        # sd0 only stretches the distributions, so its ends are enough for any quantity with a trend.
        sd0_grid = ENDS if order.trend.is_monotone or order.trend is Trend.SPREAD else scan(4)

        def plan_for(region: Region) -> Plan:
            # A single distribution has no plateau to hide a peak on, so a coarse scan leads to each.
            has_sd0_range = region.has_sd0 and np.any(region.sd0[0] < region.sd0[1])
            return Plan(self.cover(order), scan(6 if has_sd0_range else 4), sd0_grid)

        return self._patches(batch, plan_for)

    def hdi(self, level: Values) -> Bounds:
        return hdi_union(self, level)

    def has_split_hdi(self) -> Array:
        split = self.bound(lambda state, _: array(self.distribution(state).has_split_hdi()), Order())
        return split.upper > 0

    # The (n, y) plane

    def y(self) -> Bounds:
        """The main parameter: y0 before data, yn after. It exists where n0 + n is above 0."""
        exists: Mask = True
        for region in (region for region in self.prior.regions if not region.has_y0):
            exists = exists & (region.n0_at(region.knots[0], self.sample.timed) + self.sample.n > 0)
        return self.bound(lambda state, _: state.yn, Order(Trend.RISING, Subject.STATISTIC), where=exists)

    def aspects(self) -> dict[str, Aspect]:
        return {"mean": Aspect(self.sample.mean, lambda region: region.y0, self.prior_tail)}


@dataclass(frozen=True)
class NormalInverseGammaSet(ConjugateSet):
    """A y0 far from the data also widens the posterior, so only the statistic is ordered."""

    family: NormalUnknownSd

    def is_ordered(self, subject: Subject) -> bool:
        return subject is Subject.STATISTIC

    def statistic_sd(self, y: Values) -> Array:
        return np.full(np.shape(y), self.prior.sd0.upper)

    def aspects(self) -> dict[str, Aspect]:
        spread = Aspect(self.sample.sd, lambda region: region.sd0, self.family.spread_tail)
        return super().aspects() | {"spread": spread}
