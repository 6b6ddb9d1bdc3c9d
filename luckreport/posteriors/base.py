"""The interface of every set of posteriors, and the bounds that follow from it alone."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Generic, Protocol, Self, TypeVar

import numpy as np

from luckreport.datasets.sample import NO_DATA, Sample
from luckreport.families import BaseFamily
from luckreport.families.base import State
from luckreport.numerics.arrays import Array, Mask, Values, array, in_blocks, no_float_warnings
from luckreport.numerics.distribution import Distribution, ParameterDistribution
from luckreport.numerics.events import Event
from luckreport.numerics.roots import LARGEST_COUNT, outermost_root
from luckreport.posteriors.information import effective_size
from luckreport.posteriors.order import Order, Subject, Trend
from luckreport.priors.sets import PriorSet
from luckreport.search.bounds import Bounds, Member
from luckreport.search.extreme import Quantity, both_sides, extreme
from luckreport.search.space import Batch, Patch, Space

_BLOCK = 4096  # members at a time, which bounds the memory of tabulated ones


class Record(Protocol):
    """A named tuple of arrays that broadcast."""

    def _asdict(self) -> dict[str, Any]: ...

    def _replace(self, **fields: Any) -> Self: ...


Point = TypeVar("Point")  # one prior with its data, as a `Record`


@dataclass(frozen=True)
class JointPosteriorSet(ABC, Generic[Point]):
    """A set of priors for all of a family's parameters, with data or without. Their arrays broadcast."""

    family: BaseFamily
    prior: PriorSet
    sample: Sample = NO_DATA

    @abstractmethod
    def component(self, categories: Sequence[int] = ()) -> "PosteriorSet[Point]":
        """The posteriors of one reported number: the parameter, or the sum of these categories' shares."""

    @abstractmethod
    def log_occam(self) -> Bounds:
        """The log marginal likelihood less the sample's `log_peak`, which no prior affects."""


class PosteriorSet(JointPosteriorSet[Point]):
    """The posteriors of one number. A subclass gives the six abstract methods, and inherits every bound.

    The search covers the whole inside of the set, unless `patches_for` proves that less will do.
    """

    @abstractmethod
    def patches(self, batch: Batch) -> Iterable[Patch[Point]]:
        """Together they hold every member, and all their axes are scans."""

    @abstractmethod
    def point_of(self, member: Member) -> Point:
        """The reverse of a patch's `describe`."""

    @abstractmethod
    def distribution(self, point: Point) -> ParameterDistribution: ...

    @abstractmethod
    def predictive(self, point: Point, size: float) -> Distribution:
        """Of future data of this size: the total of counts, or the mean of measurements."""

    @abstractmethod
    def log_occam_at(self, point: Point) -> Array: ...

    @abstractmethod
    def prior_tail(self, point: Point, upper: bool) -> Array:
        """P(T >= τ) or P(T <= τ) for the sample's statistic, as the prior predicted it."""

    def patches_for(self, order: Order, batch: Batch) -> Iterable[Patch[Point]]:
        """A part of the set that is sure to hold the extremes of such a quantity."""
        return self.patches(batch)

    def conjugate_parts(self, point: Point) -> list[State]:
        """The member's parts, in the order of its distribution's; none unless all are conjugate."""
        return []

    def ess_of_parts(self, point: Point) -> Array:
        """Before data: the effective sample size, or for a mixture the weighted mean of its parts'."""
        return array(np.nan)

    def is_ordered(self, subject: Subject) -> bool:
        """Whether, at a fixed strength, these distributions only move one way with the prior expectation."""
        return False

    def proper(self) -> Mask:
        """Where every member is a distribution, or the limit of some at the edge of the set."""
        return True

    def has_density(self, point: Point) -> Mask:
        """False for a member that is improper, or only such a limit."""
        return True

    # Rows

    @property
    def arrays(self) -> list[Values]:
        """All that may vary by row."""
        return [*self.sample.sufficient.values(), *self.prior.arrays]

    def cut(self, shape: tuple[int, ...], rows: Array) -> Self:
        """Some rows of it, once it is broadcast to `shape` and flattened."""

        def pick(part: Values) -> Array:
            return np.broadcast_to(part, shape).ravel()[rows]

        return replace(self, prior=self.prior.cut(pick), sample=Sample(*map(pick, self.sample)))

    def before_data(self) -> Self:
        return replace(self, sample=NO_DATA)

    def component(self, categories: Sequence[int] = ()) -> Self:
        return self

    # Bounds

    def space(self, order: Order) -> Space[Point]:
        return Space(self.arrays, partial(self.patches_for, order))

    def bound(
        self, f: Quantity, order: Order, *args: Values, where: Mask | None = None, noise: float = 0.0
    ) -> Bounds:
        """Of `f(point, upper, *args)`, `where` it exists. By default, that is where the set is proper.

        Gains below `noise` are not pursued.
        """
        space, defined = self.space(order), self.proper() if where is None else where
        sides = both_sides(*space.arrays, *args)
        ends, (members,) = extreme([space], f, sides, *args, defined=defined, noise=noise)
        return Bounds.of(ends, members)

    def mean(self) -> Bounds:
        return self.bound(lambda point, _: self.distribution(point).mean(), Order(Trend.RISING))

    def sd(self) -> Bounds:
        return self.bound(lambda point, _: self.distribution(point).sd(), Order(Trend.SPREAD))

    def quantile(self, p: Values) -> Bounds:
        return self.bound(lambda point, _, p: self.distribution(point).quantile(p), Order(Trend.RISING), p)

    def cdf(self, x: Values) -> Bounds:
        return self.bound(
            lambda point, _, x: self.distribution(point).tail(x, False), Order(Trend.FALLING), x
        )

    def density(self, x: Values) -> Bounds:
        """At each x, the lowest and the highest. Neither curve is itself a density."""

        def log_density(point: Point, _: Array, x: Array) -> Array:
            return np.maximum(self.distribution(point).log_density(x), -1e300)

        logs = self.bound(log_density, Order(Trend.UNKNOWN), x)
        return logs._replace(lower=np.exp(logs.lower), upper=np.exp(logs.upper))

    def central(self, level: Values) -> Bounds:
        """The union of the equal-tailed intervals."""

        def end(point: Point, upper: Array, tail: Array) -> Array:
            return self.distribution(point).quantile(tail, upper)

        return self.bound(end, Order(Trend.RISING), (1 - level) / 2)

    def probability(self, event: Event, size: float | None = None) -> Bounds:
        """Of an event for the parameter or, given a `size`, for that much future data."""

        def chance(point: Point, upper: Array) -> Array:
            distribution = self.distribution(point) if size is None else self.predictive(point, size)
            probability = distribution.probability(event)
            if event.side:
                return probability
            return towards(probability, upper, distribution.centre() - event.lower)

        bounds = self.bound(chance, Order(Trend.of(event), Subject.of(size)))
        return bounds._replace(upper=np.maximum(bounds.upper, 0))

    def predictive_cdf(self, x: Values, size: float = 1.0) -> Bounds:
        order = Order(Trend.FALLING, Subject.FUTURE)
        return self.bound(lambda point, _, x: self.predictive(point, size).tail(x, False), order, x)

    def predictive_interval(self, level: Values, size: float = 1.0) -> Bounds:
        """The union of the central intervals for future data."""

        def end(point: Point, upper: Array, tail: Array) -> Array:
            return self.predictive(point, size).quantile(tail, upper)

        if self.family.discrete:
            return _count_interval(self, (1 - level) / 2, size)
        return self.bound(end, Order(Trend.RISING, Subject.FUTURE), (1 - level) / 2)

    def predictive_quantile(self, p: float, size: float = 1.0) -> Bounds:
        """The least value that future data stay at or below with probability `p`."""
        if self.family.discrete:  # the lower end of one interval, and the upper end of another
            lowest, highest = (_count_interval(self, tail, size) for tail in (p, 1 - p))
            return Bounds(lowest.lower, highest.upper, lowest.lower_at, highest.upper_at)
        order = Order(Trend.RISING, Subject.FUTURE)
        return self.bound(lambda point, _: self.predictive(point, size).quantile(p), order)

    def ess(self) -> Bounds:
        """The priors' effective sample size, as `information` defines it; nan unless every member has one."""
        priors, order = self.before_data(), Order(Trend.UNKNOWN, Subject.INFORMATION)

        def is_missing(point: Point, _: Array) -> Array:
            return array(np.isnan(priors.ess_of_parts(point)))

        def only_size(point: Point, _: Array) -> Array:
            return np.nan_to_num(effective_size(priors, point), nan=-np.inf, posinf=np.inf, neginf=-np.inf)

        if not self.prior.regions and self.prior.is_single:  # its quadrature is worth doing only once
            size = priors.bound(only_size, order)
            exists, members = size.lower > -np.inf, size.members
            members = Member(members.names, np.where(exists, members.table, np.nan))
            return Bounds.of(np.where(exists, size.ends, np.nan), members)

        # The first search is cheap, and a member without one lies at an edge, where the scan finds it.
        exists = priors.bound(is_missing, order, noise=np.inf).upper == 0
        rough = priors.bound(lambda point, _: priors.ess_of_parts(point), order, where=exists, noise=np.inf)
        noise = 1e-7 * float(np.fmax.reduce(np.abs(rough.ends), axis=None, initial=0))
        return priors.bound(lambda point, _: effective_size(priors, point), order, where=exists, noise=noise)

    def log_occam(self) -> Bounds:
        proper = self.before_data().proper()
        return self.bound(lambda point, _: self.log_occam_at(point), Order(Trend.PEAKED), where=proper)


class HasHdi(ABC):
    """A capability: the highest-density region of each member is known. That of a mixture is not."""

    @abstractmethod
    def hdi(self, level: Values) -> Bounds:
        """The union of the highest-density intervals."""

    @abstractmethod
    def has_split_hdi(self) -> Array:
        """Where some member's region is in two pieces, of which `hdi` takes the hull."""


def towards(probability: Array, upper: Array, distance: Values) -> Array:
    """For a supremum: where a probability underflows, lead the search towards its event."""
    return np.where(upper & (probability <= 0), -np.nan_to_num(np.abs(distance)), probability)


@no_float_warnings
def _count_interval(posteriors: PosteriorSet[Point], tail: Values, size: float) -> Bounds:
    """The union of central intervals for a future count.

    A count's quantile is a step function of the prior, which a search cannot climb. So each end starts at
    the quantile of the member with the most extreme centre. The set is then searched for the member with the
    most mass beyond that end, which is smooth, and the end moves to that member's quantile until none has
    more than `tail`. The slack of 1e-12 keeps a tail that equals `tail` from being decided by rounding.
    """
    rising, falling = (Order(trend, Subject.FUTURE) for trend in (Trend.RISING, Trend.FALLING))
    # A mixture's centre leaps from part to part, and a start need not be refined.
    noise = 0.0 if posteriors.is_ordered(Subject.FUTURE) else np.inf
    centres = posteriors.bound(
        lambda point, *_: posteriors.predictive(point, size).centre(), rising, tail, noise=noise
    )
    shape, members = centres.ends.shape, centres.members.reshape(-1)
    valid = np.flatnonzero(~np.isnan(centres.ends))
    high, p = (np.broadcast_to(part, shape).ravel()[valid] for part in (both_sides(centres.lower), tail))
    flat = posteriors.cut(shape, valid)

    def quantile(member: Member, rows: Array) -> Array:
        def of_block(entries: Array, rows: Array) -> Array:
            point = flat.cut(valid.shape, rows).point_of(member.take(entries))
            return flat.predictive(point, size).quantile(p[rows], high[rows])

        return in_blocks(of_block, _BLOCK, np.arange(len(rows)), rows)

    def signed_mass(point: Point, low: Array, count: Array) -> Array:
        """Up to the count for a lower end; beyond it, and negated, for an upper end. Both fall."""
        return np.where(low, 1, -1) * flat.predictive(point, size).tail(count, ~low)

    def challenge(rows: Array, count: Array) -> Array:
        low = ~high[rows]
        space = flat.cut(valid.shape, rows).space(falling)
        # At an infinite count all members have the same mass, so a very large one tells them apart.
        endless = np.isinf(count)
        mass, (worst,) = extreme([space], signed_mass, low, np.where(endless, LARGEST_COUNT, count - low))
        beyond = endless | np.where(low, mass >= p[rows] * (1 - 1e-12), -mass > p[rows] * (1 + 1e-12))
        members.put(valid[rows[beyond]], worst.take(beyond))
        count[beyond] = quantile(worst.take(beyond), rows[beyond])
        return count

    ends = np.full(centres.ends.size, np.nan)
    start = quantile(members.take(valid), np.arange(len(valid)))
    ends[valid] = outermost_root(start, np.where(high, 1, -1), challenge)
    return Bounds.of(array(ends.reshape(shape)), members.reshape(*shape))
