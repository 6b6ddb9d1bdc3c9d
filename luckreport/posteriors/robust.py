"""Posteriors under robust priors: those of any set, each mixed with that of one vague conjugate prior."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import special

from luckreport.datasets.sample import Sample
from luckreport.families import ConjugateFamily
from luckreport.families.base import State
from luckreport.numerics.arrays import Array, Mask, Values, array, blend
from luckreport.numerics.distribution import Distribution
from luckreport.numerics.maximise import ENDS, scan
from luckreport.numerics.mixture import Mixture, mixed
from luckreport.posteriors.base import JointPosteriorSet, PosteriorSet
from luckreport.posteriors.order import Order, Subject, Trend
from luckreport.priors.robust import RobustPriors
from luckreport.priors.sets import PriorSet
from luckreport.search.bounds import Bounds, Member
from luckreport.search.space import Axis, Batch, Patch, Position, pick

# For the log evidence of a member that rules the data out. With a weight of 0 it is all that there is.
_IMPOSSIBLE = -1e300
_OWN_FIELDS = ("log_odds", "vague_n0", "vague_tau0")


@dataclass(frozen=True)
class RobustPoint:
    """A `Record` with the borrowed point's fields, which include the sample's, and the vague part's."""

    borrowed: Any
    log_odds: Values  # of the vague part's prior weight; a scan comes closer to 1 than a weight could
    vague_n0: Values
    vague_tau0: Values

    def _asdict(self) -> dict[str, Any]:
        return {**self.borrowed._asdict(), **{name: getattr(self, name) for name in _OWN_FIELDS}}

    def _replace(self, **fields: Any) -> Self:
        own = [fields.pop(name, getattr(self, name)) for name in _OWN_FIELDS]
        return type(self)(self.borrowed._replace(**fields), *own)


class Shares(NamedTuple):
    """The logs of the two parts' weights."""

    borrowed: Array
    vague: Array


class WeightedPatch:
    """A patch of the borrowed set, with one more axis for the weight.

    A scan takes even steps in the weight after the data. Under conflict, all of its range can lie within
    1e-20 of one end of the prior weight's.
    """

    def __init__(self, posteriors: "RobustSet", patch: Patch[Any], batch: Batch, grid: Array) -> None:
        self._posteriors, self._patch, self._grid = posteriors, patch, grid
        self._weight = [batch.column(end) for end in posteriors.prior.weight]
        self._vague = [batch.column(posteriors.prior.vague.n0), batch.column(posteriors.prior.vague.tau0)]
        self.axes = list(patch.axes)
        if (self._weight[0] < self._weight[1]).any():
            self.axes.append(Axis("weight", grid, depth=3))

    def point(self, rows: Array, upper: Array, position: Position) -> RobustPoint:
        least, most = (special.logit(end) for end in pick(self._weight, rows))
        point = RobustPoint(self._patch.point(rows, upper, position), least, *pick(self._vague, rows))
        if "weight" not in position:
            return point
        share = position["weight"]
        at_an_end = np.where(share < 0.5, least, most)
        if self._grid is ENDS:
            return replace(point, log_odds=at_an_end)
        evidence = self._posteriors.log_evidences(point)
        gain = evidence.vague - evidence.borrowed
        after = special.logit(blend(special.expit(least + gain), special.expit(most + gain), share))
        return replace(
            point, log_odds=np.where(share % 1 == 0, at_an_end, np.clip(after - gain, least, most))
        )

    def describe(self, rows: Array, upper: Array, position: Position) -> dict[str, Values]:
        log_odds = self.point(rows, upper, position).log_odds
        weight = special.expit(log_odds)
        for end in pick(self._weight, rows):  # as it was stated, without the rounding of two conversions
            weight = np.where(log_odds == special.logit(end), end, weight)
        return {**self._patch.describe(rows, upper, position), "weight": weight}


@dataclass(frozen=True)
class RobustSet(PosteriorSet[RobustPoint]):
    """The data move weight between the parts, so any order of the borrowed set is lost."""

    family: ConjugateFamily
    prior: RobustPriors
    updated: Callable[[PriorSet, ConjugateFamily, Sample], JointPosteriorSet[Any]] = field(kw_only=True)

    @cached_property
    def borrowed(self) -> PosteriorSet[Any]:
        """The posteriors without the vague part."""
        return self.updated(self.prior.borrowed, self.family, self.sample).component()

    def patches(self, batch: Batch) -> Iterator[WeightedPatch]:
        return (WeightedPatch(self, patch, batch, scan(4)) for patch in self.borrowed.patches(batch))

    def patches_for(self, order: Order, batch: Batch) -> Iterator[WeightedPatch]:
        """An average over the posterior is linear in the weight after the data, which rises with the weight
        before them. So averages and quantiles are extreme at its ends.

        Before any data the weights are fixed, so that the borrowed set's own order holds. So it does for
        what the prior predicted of the statistic.
        """
        if order.subject is Subject.INFORMATION:
            smooth = self.borrowed.patches_for(order, batch)
            return (WeightedPatch(self, patch, batch, scan(4)) for patch in smooth)
        if order.trend in (Trend.SPREAD, Trend.UNKNOWN):
            return self.patches(batch)
        has_data = np.any(self.sample.n) or np.any(self.sample.tau)
        reweighted = has_data and order.subject is not Subject.STATISTIC
        if reweighted or order.trend not in (Trend.RISING, Trend.FALLING):
            patches = self.borrowed.patches(batch)
        else:
            patches = self.borrowed.patches_for(order, batch)
        return (WeightedPatch(self, patch, batch, ENDS) for patch in patches)

    def point_of(self, member: Member) -> RobustPoint:
        vague = self.prior.vague
        return RobustPoint(self.borrowed.point_of(member), special.logit(member.weight), vague.n0, vague.tau0)

    def _vague(self, point: RobustPoint) -> State:
        data = point.borrowed
        return State(
            point.vague_n0, point.vague_tau0, self.prior.vague.sd0, data.n, data.tau, data.ss, data.timed
        )

    def log_evidences(self, point: RobustPoint) -> Shares:
        """Of each part, less the sample's `log_peak`."""
        own = np.maximum(self.borrowed.log_occam_at(point.borrowed), _IMPOSSIBLE)
        return Shares(own, self.family.log_occam(self._vague(point)))

    def _log_weights(self, point: RobustPoint) -> Shares:
        """After the update."""
        evidence = self.log_evidences(point)
        log_odds = point.log_odds + (evidence.vague - evidence.borrowed)
        return Shares(special.log_expit(-log_odds), special.log_expit(log_odds))

    def distribution(self, point: RobustPoint) -> Mixture:
        vague = self.family.posterior(self._vague(point))
        return Mixture(self._log_weights(point), [self.borrowed.distribution(point.borrowed), vague])

    def predictive(self, point: RobustPoint, size: float) -> Distribution:
        vague = self.family.predictive(self._vague(point), size)
        return mixed(self._log_weights(point), [self.borrowed.predictive(point.borrowed, size), vague])

    def log_occam_at(self, point: RobustPoint) -> Array:
        borrowed = special.log_expit(-point.log_odds) + self.borrowed.log_occam_at(point.borrowed)
        vague = special.log_expit(point.log_odds) + self.family.log_occam(self._vague(point))
        return array(np.logaddexp(borrowed, vague))

    def prior_tail(self, point: RobustPoint, upper: bool) -> Array:
        borrowed = self.borrowed.prior_tail(point.borrowed, upper)
        vague = self.family.prior_tail(self._vague(point), upper)
        return blend(borrowed, vague, special.expit(point.log_odds))

    def conjugate_parts(self, point: RobustPoint) -> list[State]:
        parts = self.borrowed.conjugate_parts(point.borrowed)
        return [*parts, self._vague(point)] if parts else []

    def ess_of_parts(self, point: RobustPoint) -> Array:
        weight = special.expit(point.log_odds)
        borrowed = np.where(weight < 1, self.borrowed.ess_of_parts(point.borrowed), 0.0)
        return blend(
            borrowed, np.where(weight > 0, self.family.ess(self._vague(point).before_data()), 0.0), weight
        )

    def has_density(self, point: RobustPoint) -> Mask:
        return self.borrowed.has_density(point.borrowed) | (
            self._log_weights(point).borrowed < _IMPOSSIBLE / 2
        )

    def vague_weight(self) -> Bounds:
        """The vague part's share of the posterior. It is sought by its log odds, which have no plateau."""

        def log_odds(point: RobustPoint, _: Array) -> Array:
            shares = self._log_weights(point)
            return array(shares.vague - shares.borrowed)

        bounds = self.bound(log_odds, Order(Trend.AVERAGE))
        return bounds._replace(lower=special.expit(bounds.lower), upper=special.expit(bounds.upper))
