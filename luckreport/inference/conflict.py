"""Prior-data conflict: Walter's flag, the prior predictive tail probability, and their grade.

A prior is *surprised* if its two-sided tail probability is below alpha.
"""

from collections.abc import Callable
from dataclasses import replace
from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np

from luckreport.families import ConjugateFamily
from luckreport.families.base import State
from luckreport.numerics.arrays import Array, Mask, Values, array, no_float_warnings
from luckreport.numerics.beta import Beta
from luckreport.numerics.roots import all_crossings
from luckreport.posteriors import ConjugateSet, PosteriorSet
from luckreport.posteriors.lifetimes import LifetimeSet
from luckreport.posteriors.mixture import MixtureSet
from luckreport.posteriors.order import Order, Subject, Trend
from luckreport.posteriors.regions import RegionSet, scanned_strengths
from luckreport.posteriors.robust import RobustSet
from luckreport.priors.density import DensityPriors
from luckreport.priors.mixture import MixturePrior
from luckreport.priors.region import Region
from luckreport.priors.robust import RobustPriors
from luckreport.priors.sets import PriorSet
from luckreport.search.extreme import both_sides, extreme

Tail = Callable[[Any, bool], Array]  # a family's lower or upper prior predictive tail


class Grade(StrEnum):
    UNGRADED = ""  # the prior claims nothing
    NONE = "none"  # the sample lies in the expected range, or at every strength some prior is not surprised
    PARTIAL = "partial"  # at some strengths all priors are surprised
    STRONG = "strong"  # all priors are surprised


class Conflict(NamedTuple):
    """One entry per sample."""

    distance: Array  # from the set's range; nan where that range or the sample's value does not exist
    tail_lower: Array
    tail_upper: Array
    grade: Array
    # Of a connected set in partial conflict, the strengths at which all priors are surprised:
    surprised_from: Array  # the least
    surprised_above: Array  # the least from which all firmer ones are too; nan if the firmest is not

    def take(self, rows: Array | int) -> "Conflict":
        return Conflict(*(part[rows] for part in self))

    def padded(self) -> "Conflict":
        """A run of rows with one more at its end, which is not graded."""
        nothing = Conflict(*[array(np.nan)] * len(self))._replace(grade=np.array(Grade.UNGRADED))
        return Conflict(*map(np.append, self, nothing))


@no_float_warnings
def conflict(posteriors: ConjugateSet, alpha: float, aspect: str = "mean") -> Conflict:
    """Between the sample mean and the expectations y0, or in another of the set's aspects."""
    observed, expected, tail = posteriors.aspects()[aspect]
    distances = [_distance(observed, expected(region)) for region in posteriors.prior.regions]
    return _of_union(posteriors, distances, tail, alpha)


@no_float_warnings
def conflict_of_any(posteriors: PosteriorSet[Any], alpha: float) -> Conflict:
    """Without n0 and y0, the tails alone grade it. A range of spreads then acts as one of strengths."""
    if isinstance(posteriors, ConjugateSet):
        return conflict(posteriors, alpha)
    if isinstance(posteriors, LifetimeSet):  # there is no sample mean, and so no distance
        nowhere = [np.full(np.shape(posteriors.sample.n), np.nan)] * len(posteriors.prior.regions)
        return _of_union(posteriors, nowhere, posteriors.prior_tail, alpha)
    prior = posteriors.prior
    connected = [posteriors]
    if isinstance(prior, RobustPriors) and len(prior.regions) > 1:
        connected = [replace(posteriors, prior=prior.around(PriorSet((part,)))) for part in prior.regions]
    tails = array([tail_bounds(part) for part in connected])
    lowest, highest = tails[:, 0].min(axis=0), tails[:, 1].max(axis=0)
    if isinstance(posteriors, MixtureSet):
        # Between two parts, both tails are large however unlikely the data were. So where every part is
        # surprised, which under the mixture has a chance of at most alpha, the least surprised one counts.
        kindest = kindest_part(posteriors)
        lowest = highest = np.where(kindest < alpha, np.minimum(kindest, highest), highest)
    grade = np.select(
        [highest < alpha, _kindest_at_worst_spread(posteriors, lowest < alpha) < alpha],
        [Grade.STRONG, Grade.PARTIAL],
        Grade.NONE,
    )
    if isinstance(prior, MixturePrior) and not any(
        _claims(posteriors.family.component, p) for p in prior.parts
    ):
        grade = np.full(grade.shape, Grade.UNGRADED)
    nothing = np.full(grade.shape, np.nan)
    return Conflict(nothing, lowest, highest, grade, nothing, nothing)


def kindest_part(posteriors: MixtureSet) -> Array:
    """The two-sided tail probability under the least surprised part."""
    family, parts = posteriors.family, posteriors.conjugate_parts(posteriors.sample.without_prior())
    tails = [np.minimum(family.prior_tail(part, False), family.prior_tail(part, True)) for part in parts]
    return array(2 * np.max(tails, axis=0))


def _kindest_at_worst_spread(posteriors: PosteriorSet[Any], wanted: Mask) -> Array:
    """The least, over the spreads, of the largest tail probability at each; nan if the set has no spreads."""
    if not isinstance(prior := posteriors.prior, DensityPriors):
        return array(np.nan)

    def least(upper_tail: bool) -> Array:
        kindest = prior.location[upper_tail == (posteriors.family.parameter.direction > 0)]
        edge = replace(posteriors, prior=replace(prior, location=(kindest, kindest)))
        space = edge.space(Order(Trend.UNKNOWN, Subject.STATISTIC))
        return extreme(
            [space], lambda point, _: edge.prior_tail(point, upper_tail), False, defined=wanted
        ).value

    return array(2 * np.minimum(least(False), least(True)))


def graded(posteriors: PosteriorSet[Any], alpha: float) -> Conflict:
    """Of a set of any kind, for samples along one axis."""
    whole = conflict_of_any(posteriors, alpha)
    if isinstance(posteriors, LifetimeSet):
        return whole._replace(grade=with_shape(whole.grade, posteriors.shape_tail(), alpha))
    if not isinstance(posteriors, RobustSet):
        return whole
    borrowed = conflict_of_any(posteriors.borrowed, alpha)
    return of_robust(whole, borrowed, borrowed.grade)


def with_shape(grade: Array, shape_tail: Array, alpha: float) -> Array:
    """Where a Weibull shape is tested too. All members believe the same of it, so any conflict is strong."""
    only_shape = (grade == Grade.UNGRADED) & ~np.isnan(shape_tail)
    return np.select([shape_tail < alpha, only_shape], [Grade.STRONG, Grade.NONE], grade)


def of_robust(whole: Conflict, borrowed: Conflict, borrowed_grade: Array) -> Conflict:
    """Strong if the data surprise every mixture, and partial if they contradict only the borrowed part."""
    cases = [borrowed_grade == Grade.UNGRADED, whole.grade == Grade.STRONG, borrowed_grade != Grade.NONE]
    grade = np.select(cases, [Grade.UNGRADED, Grade.STRONG, Grade.PARTIAL], Grade.NONE)
    return whole._replace(distance=borrowed.distance, grade=grade)


@no_float_warnings
def claims_something(family: ConjugateFamily, region: Region) -> Mask:
    """False for a preset, and for betas that are all flat, U-shaped or between the two."""
    if region.is_preset or not family.has_statistic:
        return not region.is_preset
    s, y = region.outline()
    return _claims(family, State(region.n0_at(s), s * y, region.sd0[0]))


def _claims(family: ConjugateFamily, priors: State) -> Mask:
    """Whether any of the priors along the first axis does."""
    members = family.posterior(priors)
    return not isinstance(members, Beta) or np.maximum(members.a, members.b).max(axis=0) > 1 + 1e-12


def _distance(value: Array, expected: tuple[Values, Values]) -> Array:
    gap = np.maximum(expected[0] - value, value - expected[1])
    return np.where(gap <= 1e-15 * np.abs(value), 0.0, gap)  # 7/10 lies in [0.7, 0.8]


def _of_union(posteriors: RegionSet, distances: list[Array], tail: Tail, alpha: float) -> Conflict:
    """A union has the grade that its parts share, and otherwise a partial one."""
    proper = posteriors.before_data().proper()
    parts = [
        _of_region(
            replace(posteriors, prior=posteriors.prior.with_regions(region)), distance, tail, alpha, proper
        )
        for region, distance in zip(posteriors.prior.regions, distances, strict=True)
    ]
    if len(parts) == 1:
        return parts[0]
    grades = np.array([part.grade for part in parts])
    unsurprised = (grades == Grade.NONE) | (grades == Grade.UNGRADED)
    shared = [(grades == grades[0]).all(axis=0), unsurprised.all(axis=0)]
    no_strength = np.full(grades.shape[1:], np.nan)
    return Conflict(
        distance=np.min(distances, axis=0),
        tail_lower=np.min([part.tail_lower for part in parts], axis=0),
        tail_upper=np.max([part.tail_upper for part in parts], axis=0),
        grade=np.select(shared, [grades[0], Grade.NONE], Grade.PARTIAL),
        surprised_from=no_strength,
        surprised_above=no_strength,
    )


def _of_region(posteriors: RegionSet, distance: Array, tail: Tail, alpha: float, proper: Mask) -> Conflict:
    (region,) = posteriors.prior.regions
    lowest, highest = _tail_probability(posteriors, tail, both_sides(*posteriors.arrays), proper)
    graded = ~np.isnan(highest) & claims_something(posteriors.family.component, region)
    outside = graded & (distance != 0)  # true too where there is no distance: the tails then decide
    strong = outside & (highest < alpha)
    mixed = outside & ~strong & (lowest < alpha)
    least, firm = np.full(np.shape(highest), np.nan), np.full(np.shape(highest), np.nan)
    if mixed.any() and np.all(region.knots[0] < region.knots[-1]):
        rows = posteriors.cut(mixed.shape, np.flatnonzero(mixed))
        least[mixed], firm[mixed] = _surprised_strengths(rows, tail, alpha)
    cases = [~graded, strong, ~np.isnan(least)]
    grade = np.select(cases, [Grade.UNGRADED, Grade.STRONG, Grade.PARTIAL], Grade.NONE)
    return Conflict(distance, lowest, highest, grade, least, firm)


def tail_bounds(posteriors: PosteriorSet[Any]) -> Array:
    """The lowest and the highest two-sided tail probability over a connected set, along a new first axis."""
    return _tail_probability(posteriors, posteriors.prior_tail, both_sides(*posteriors.arrays))


def _tail_probability(posteriors: PosteriorSet[Any], tail: Tail, upper: Mask, defined: Mask = True) -> Array:
    """Its highest value over a connected set where `upper`, else its lowest.

    On such a set each one-sided tail is extreme on its own, and the smaller one decides. `upper` is True,
    or asks for both sides.
    """

    def one_sided(upper_tail: bool, wanted: Mask) -> Array:
        space = posteriors.space(Order(Trend.RISING if upper_tail else Trend.FALLING, Subject.STATISTIC))
        return extreme([space], lambda state, _: tail(state, upper_tail), upper, defined=wanted).value

    below = one_sided(False, defined)
    # The two tails add up to 1 or more, so the upper one counts only where the lower one is above a half.
    opposite_bound = below[::-1] if np.ndim(upper) else below
    above = one_sided(True, opposite_bound > 0.5)
    return array(np.minimum(1, 2 * np.fmin(below, above)))


def _surprised_strengths(posteriors: RegionSet, tail: Tail, alpha: float) -> tuple[Array, Array]:
    """`surprised_from` and `surprised_above`, for samples along one axis.

    The tail probability need not fall with the strength: a very weak gamma has nearly all its mass at 0, and
    is surprised by any count. So every crossing of alpha is found.
    """
    (region,) = posteriors.prior.regions
    rows = np.arange(len(posteriors.sample.n))

    def surprise(log_strength: Array, rows: Array) -> Array:
        """Not negative where even the least surprised prior of this strength is surprised."""
        strength = np.exp(log_strength)
        (own,) = posteriors.prior.take(rows).regions
        prior = posteriors.prior.with_regions(own.between(strength, strength))
        alike = replace(posteriors, prior=prior, sample=posteriors.sample.take(rows))
        return array(np.log(alpha / np.maximum(_tail_probability(alike, tail, True), 1e-300)))

    grid = np.log(scanned_strengths(region)) + np.zeros((len(rows), 1))
    roots = all_crossings(surprise, grid, rows)
    strength = np.exp(roots.x)
    first_change, second_change, last_change = np.full((3, len(rows)), np.nan)
    np.fmin.at(first_change, roots.row, strength)
    np.fmin.at(second_change, roots.row, np.where(strength > first_change[roots.row], strength, np.nan))
    np.fmax.at(last_change, roots.row, strength)
    # A prior that fades to n0 = 0 piles up at the ends of the domain, and claims nothing. Its surprise
    # is no conflict, so the first one that counts begins at the second change.
    weakest = np.where(region.knots[0] == 0, second_change, region.knots[0])
    least = np.where(roots.starts_true, weakest, first_change)
    ends_surprised = roots.starts_true ^ (np.bincount(roots.row, minlength=len(rows)) % 2 == 1)
    return least, np.where(ends_surprised, last_change, np.nan)
