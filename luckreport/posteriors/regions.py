"""Sets whose members are indexed by the points (n0, y0) of regions, and the patches that cover them."""

import math
from collections.abc import Callable, Iterator
from enum import Enum, auto
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
from scipy import special

from luckreport import limits
from luckreport.datasets.sample import Sample
from luckreport.errors import InputError
from luckreport.families.base import ConjugateFamily, State
from luckreport.numerics.arrays import Array, Mask, Values, array, blend, log_blend, no_float_warnings
from luckreport.numerics.maximise import ENDS, FIXED, scan
from luckreport.posteriors.base import PosteriorSet
from luckreport.posteriors.order import Order, Subject, Trend
from luckreport.priors.region import Region
from luckreport.search.bounds import Member
from luckreport.search.space import Axis, Batch, Position, pick

_STEP = 0.5  # of the scan, in log n0: a peak in n0 is about one unit wide or more
_FEWEST_N0_STEPS, _FEWEST_Y0_STEPS = 4, 16
# Where the spread is measured in a range of y0. It can fall to nothing at an edge, so the places crowd there.
_PLACES = np.concatenate([[0], special.expit(np.linspace(-20, 20, 161)), [1]])
_FAINT = 1e-6  # of a range of n0 that starts at 0, the share below which the scan takes long steps


class Cover(Enum):
    """How much of the range of y0 is searched at each strength."""

    INSIDE = auto()
    BOUNDARY = auto()  # the two that follow
    SIDES = auto()  # all of it, but only at the first and the last strength
    BOTH_EDGES = auto()
    SAME_EDGE = auto()  # the upper edge for a supremum, and the lower for an infimum
    OPPOSITE_EDGE = auto()


class Stretch(NamedTuple):
    """A range of strengths over which a region's edges are smooth."""

    first: Values
    last: Values
    from_zero: bool = False  # `first` stands in for the limit at 0

    def steps(self) -> int:
        length = float(np.log(array(self.last) / self.first).max(initial=0))
        return 8 if self.from_zero and length else min(math.ceil(length / _STEP), 80)

    def grid(self) -> Array:
        return scan(max(steps, _FEWEST_N0_STEPS)) if (steps := self.steps()) else FIXED

    def strength_at(self, position: Array) -> Array:
        """Even steps in log s; towards 0, where little changes any more, ever longer ones."""
        if self.from_zero:
            return log_blend(self.last, self.first, (1 - position) ** 3)
        return log_blend(self.first, self.last, position)


def _stretches(region: Region) -> list[Stretch]:
    weakest, *others = (Stretch(first, last) for first, last in pairwise(region.knots))
    if not np.any(at_zero := np.equal(weakest.first, 0)):
        return [weakest, *others]
    nearest = np.where(at_zero, weakest.last * region.nearest_to_zero, weakest.first)
    faint = np.where(at_zero, weakest.last * _FAINT, weakest.first)
    return [Stretch(nearest, faint, from_zero=True), Stretch(faint, weakest.last), *others]


def scanned_strengths(region: Region) -> Array:
    """The strengths at which a search of this region starts, in order, as (1 or rows, strengths)."""
    by_stretch = [stretch.strength_at(stretch.grid()[:, None]) for stretch in _stretches(region)]
    return np.unique(np.concatenate(by_stretch), axis=0).T


class Plan(NamedTuple):
    """How a region's ranges of y0 and sd0 are searched at each strength."""

    cover: Cover
    y0_grid: Array  # for the inside
    sd0_grid: Array

    def parts(self, region: Region) -> list["Plan"]:
        """Those that one patch each can follow."""
        if self.cover is not Cover.BOUNDARY:
            return [self]
        covers = [Cover.BOTH_EDGES, Cover.SIDES] if region.has_height else [Cover.BOTH_EDGES]
        return [self._replace(cover=cover) for cover in covers]


class RegionPatch:
    """The part of a region along one stretch. Its axes are those of n0, y0 and sd0 that have a range."""

    def __init__(self, region: Region, stretch: Stretch, sample: Sample, batch: Batch, plan: Plan) -> None:
        self._region, self._cover, self._from_zero = region, plan.cover, stretch.from_zero
        self._strengths = [batch.column(stretch.first), batch.column(stretch.last)]
        self._sd0 = [batch.column(end) for end in region.sd0]
        self._data = [batch.column(part) for part in sample.sufficient.values()]
        self._parameters = [batch.column(part) for part in region.parameters]
        self._has_height = region.has_height
        first, last = self._strengths

        self.axes: list[Axis] = []
        if steps := Stretch(first, last, stretch.from_zero).steps():
            grid = ENDS if plan.cover is Cover.SIDES else scan(max(steps, _FEWEST_N0_STEPS))
            self.axes.append(Axis("n0", grid, depth=0, from_limit=stretch.from_zero, steps=steps))
        if plan.cover is Cover.BOTH_EDGES and self._has_height:
            self.axes.append(Axis("y0", ENDS, depth=1))
        elif plan.cover in (Cover.INSIDE, Cover.SIDES) and self._has_height:
            self.axes.append(Axis("y0", plan.y0_grid, depth=1))
        if (self._sd0[0] < self._sd0[1]).any():
            self.axes.append(Axis("sd0", plan.sd0_grid, depth=2))

    def _prior(self, rows: Array, upper: Array, position: Position) -> tuple[Array, Values, Values]:
        """The strength, the expectation and sd0."""
        strength, last = pick(self._strengths, rows)
        if "n0" in position:
            strength = Stretch(strength, last, self._from_zero).strength_at(position["n0"])
        y, y_upper = self._region.edges(strength, *pick(self._parameters, rows))
        if "y0" in position:
            y = np.minimum(blend(y, y_upper, position["y0"]), y_upper)
        elif self._has_height:
            y = np.where(upper == (self._cover is Cover.SAME_EDGE), y_upper, y)
        sd0, sd0_upper = pick(self._sd0, rows)
        if "sd0" in position:
            sd0 = log_blend(sd0, sd0_upper, position["sd0"])
        return strength, y, sd0

    def point(self, rows: Array, upper: Array, position: Position) -> State:
        strength, y, sd0 = self._prior(rows, upper, position)
        n, tau, ss, timed = pick(self._data, rows)
        return State(self._n0(rows, strength, timed), strength * y, sd0, n, tau, ss, timed)

    def _n0(self, rows: Array, strength: Array, timed: Array) -> Values:
        if self._region.has_y0:
            return strength
        return self._region.n0_with(strength, timed, *pick(self._parameters, rows))

    def describe(self, rows: Array, upper: Array, position: Position) -> dict[str, Values]:
        """y0 is nan for a prior that has no finite one."""
        strength, y, sd0 = self._prior(rows, upper, position)
        *_, timed = pick(self._data, rows)
        n0, y0 = self._n0(rows, strength, timed), y if self._region.has_y0 else np.nan
        described = {"n0": n0, "y0": y0, "tau0": strength * y}
        return described | {"sd0": sd0} if self._region.has_sd0 else described


class RegionSet(PosteriorSet[State]):
    """A subclass says what distribution each `State` stands for. It need not be the conjugate one."""

    def patches(self, batch: Batch) -> Iterator[RegionPatch]:
        return self._patches(batch, lambda region: Plan(Cover.INSIDE, self._fine_grid(region), scan(4)))

    def _patches(self, batch: Batch, plan_for: Callable[[Region], Plan]) -> Iterator[RegionPatch]:
        for region in self.prior.regions:
            for plan, stretch in product(plan_for(region).parts(region), _stretches(region)):
                yield RegionPatch(region, stretch, self.sample, batch, plan)

    def cover(self, order: Order) -> Cover:
        """How much of the range of y0 holds the extremes of such a quantity."""
        trend, subject = order
        if not trend.is_monotone or not self.is_ordered(subject):
            return Cover.INSIDE
        if trend is Trend.EITHER_END or (subject is Subject.FUTURE and self.family.folded):
            return Cover.BOTH_EDGES
        if subject in (Subject.PARAMETER, Subject.HDI) and self.family.parameter.direction < 0:
            trend = trend.reversed()
        return Cover.SAME_EDGE if trend is Trend.RISING else Cover.OPPOSITE_EDGE

    def proper_without_y0(self, family: ConjugateFamily) -> Mask:
        """`proper`, which only the regions that have no y0 can fail to be."""
        proper: Mask = True
        for region in (region for region in self.prior.regions if not region.has_y0):
            strength = region.knots[-1]
            n0, tau0 = region.n0_at(strength, self.sample.timed), strength * region.parameters[0]
            proper = proper & family.is_proper(self.sample.updating(n0, tau0))
        return proper

    def statistic_sd(self, y: Values) -> Array:
        """The standard deviation of one observation's statistic, if its expectation is y."""
        return np.sqrt(self.family.component.observed_variance(State(0.0, 0.0, n=1.0, tau=y)))

    @no_float_warnings
    def _fine_grid(self, region: Region) -> Array:
        """Along y0, in steps of half the sd of the narrowest member at each place.

        With nothing known of a quantity, it may be flat except for a peak as narrow as that member, as
        the chance of an interval is under a robust mixture. Only a grid this fine is sure to touch it.
        """
        if not region.has_height:
            return FIXED
        middles = (_PLACES[1:] + _PLACES[:-1]) / 2
        steps_per_unit = np.full(len(middles), float(_FEWEST_Y0_STEPS))
        for stretch in _stretches(region):
            for strength in (stretch.strength_at(position) for position in np.linspace(0, 1, 5)):
                lower, upper = (array(edge)[..., None] for edge in region.edges(strength, *region.parameters))
                sd = self.statistic_sd(blend(lower, upper, middles)) / np.sqrt(strength[..., None])
                by_row = (2 * (upper - lower) / sd).reshape(-1, len(middles))
                steps_per_unit = np.fmax(steps_per_unit, np.fmax.reduce(by_row))
        steps = np.append(0, np.cumsum(steps_per_unit * np.diff(_PLACES)))
        if steps[-1] > 2 * limits.ROBUST_WIDTH:
            raise InputError(
                f"The range of y0 is {steps[-1] / 2:,.0f} standard deviations of the firmest prior wide; the "
                f"limit for a robust set is {limits.ROBUST_WIDTH:,}. Narrow y0, or lower n0."
            )
        return array(np.interp(scan(round(steps[-1])), steps / steps[-1], _PLACES))

    def point_of(self, member: Member) -> State:
        return self.sample.updating(member.n0, member.tau0, member.get("sd0", np.nan))
