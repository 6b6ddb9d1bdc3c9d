"""The least size that has a power and keeps a limit on the type I error.

Neither chance is monotone in the size, so the whole range is searched, by branch and bound. A `Surveyor`
gives both chances at some sizes, with bounds on them at all sizes in between. A gap whose bounds leave
the question open is split, until its ends are neighbours or, for an exposure, agree to ten digits.

For counts, two bounds hold the sawtooth, and the tighter one is used (see `between`). Each is a smooth
function of the size that is known at the gap's ends, and is widened by what it could bend in between.
"""

from collections.abc import Callable
from enum import Enum
from typing import NamedTuple, Protocol

import numpy as np
from scipy import special

from luckreport import limits
from luckreport.families import Family
from luckreport.numerics.arrays import Array, array

_FEWEST_EVENTS = 1e-9  # expected; a smaller exposure is as good as none
_RESOLUTION = 1e-10  # of an exposure, relative
_STRAIGHT = 0.004  # in log size: across a narrower gap, a smooth chance bends by less than 1e-5


class Requirement(NamedTuple):
    power: float
    alpha: float


class Chance(NamedTuple):
    at: Array  # at each size
    lowest: Array  # in each gap between neighbouring sizes, bends aside
    highest: Array


class Survey(NamedTuple):
    power: Chance
    risk: Chance  # 0 where no truth makes the event false
    wobble: Array  # per gap, in normal scores: what rounding the second arm's size can add


class Surveyor(Protocol):
    family: Family
    smallest: float
    largest: float
    branches: int  # into how many gaps a gap is best split
    most_splits: int  # per question. Only a type I error that hugs its limit over a long range needs more

    def sizes(self, n: float) -> tuple[float, ...]:
        """Of each arm, where the first has n."""

    def survey(self, sizes: Array) -> Survey: ...


class Obstacle(Enum):
    NONE = ""
    POWER = "power"  # no size has the power
    ALPHA = "alpha"  # the least size with the power breaks the limit


class SizeSearch(NamedTuple):
    """A size that does not exist is nan."""

    n: float
    obstacle: Obstacle
    n_for_power: float  # the least size with the power, whatever its risk
    risk_for_power: float
    n_stable: float
    first_shortfall: float  # the first size above n that lacks the power
    first_breach: float  # the first size above n that breaks the limit
    searched_to: float  # for n if there is none, else for a breach
    largest: float  # the end of the range


def size_range(family: Family, truths: Array) -> tuple[float, float]:
    """The smallest and the largest size that are searched. An exposure goes by its expected events."""
    if family.whole_n:
        return 1.0, float(limits.SEARCHED_SIZE)
    rate = float(family.y_of(truths).max()) or 1.0
    return _FEWEST_EVENTS / rate, limits.SEARCHED_SIZE / rate


def between(own: tuple[Array, Array], shared: tuple[Array, Array]) -> tuple[Array, Array]:
    """The lowest and highest chance in each gap, for counts. Each bound is (lowest, highest).

    `own` is per size: the chance with the critical count made harder, and easier, by what rounding can do.
    That count is a smooth edge rounded up, so these hold every tooth nearby.
    `shared` is per end of each gap, with shape (2, gaps): the chance with the harder, and the easier, of
    the two ends' critical counts.
    """
    lowest = np.maximum(np.minimum(own[0][:-1], own[0][1:]), shared[0].min(axis=0))
    highest = np.minimum(np.maximum(own[1][:-1], own[1][1:]), shared[1].max(axis=0))
    return lowest, highest


def bend(sizes: Array) -> Array:
    """How far a normal score can stray in each gap from the line between its ends.

    Scores are close to sums of multiples of √n and 1 / √n. In log n their second derivative is a quarter
    of those terms, so h² / 8 of it is below h² for terms of up to 32 standard deviations.
    """
    width = np.diff(np.log(sizes))
    return np.where(width > _STRAIGHT, width**2, 0.0)


def tolerant(requirement: Requirement, family: Family) -> Requirement:
    """A chance that equals its target, up to the error of a sum or a quadrature, meets it."""
    error = 1e-12 if family.discrete else 1e-7
    return Requirement(requirement.power * (1 - error), requirement.alpha * (1 + error))


class _Answer(NamedTuple):
    at: Array  # whether a condition holds at each size
    between: Array  # whether it may hold in each gap

    def __and__(self, other: "_Answer") -> "_Answer":
        return _Answer(self.at & other.at, self.between & other.between)


class _Found(NamedTuple):
    size: float
    searched_to: float


def _widened(chance: Chance, allowance: Array) -> Chance:
    # A chance that is the same at three sizes or more is constant, as a z test's type I error is.
    variation = np.ptp(special.ndtri(np.clip(chance.at, 1e-15, 1 - 1e-15)))
    allowance = np.minimum(allowance, 10 * variation)
    lowest = special.ndtr(special.ndtri(chance.lowest) - allowance)
    return Chance(chance.at, lowest, special.ndtr(special.ndtri(chance.highest) + allowance))


class _Search:
    def __init__(self, surveyor: Surveyor, requirement: Requirement) -> None:
        self.surveyor, self.whole = surveyor, surveyor.family.whole_n
        self.power, self.alpha = tolerant(requirement, surveyor.family)
        self._surveys: dict[tuple[float, float], tuple[Array, Survey]] = {}

    def has_power(self, survey: Survey) -> _Answer:
        return _Answer(survey.power.at >= self.power, survey.power.highest >= self.power)

    def lacks_power(self, survey: Survey) -> _Answer:
        return _Answer(survey.power.at < self.power, survey.power.lowest < self.power)

    def breaks_limit(self, survey: Survey) -> _Answer:
        return _Answer(survey.risk.at > self.alpha, survey.risk.highest > self.alpha)

    def has_both(self, survey: Survey) -> _Answer:
        within = _Answer(survey.risk.at <= self.alpha, survey.risk.lowest <= self.alpha)
        return self.has_power(survey) & within

    def _split(self, low: float, high: float) -> tuple[Array, Survey]:
        if (low, high) not in self._surveys:
            gaps = max(self.surveyor.branches, int(np.ceil(np.log2(high / low))))
            sizes = np.geomspace(low, high, gaps + 1)
            if self.whole:
                sizes = np.arange(low, high + 1) if high - low <= gaps else np.unique(sizes.round())
            survey = self.surveyor.survey(sizes)
            allowance = bend(sizes) + survey.wobble
            widened = Survey(_widened(survey.power, allowance), _widened(survey.risk, allowance), allowance)
            self._surveys[low, high] = sizes, widened
        return self._surveys[low, high]

    def find(
        self,
        condition: Callable[[Survey], _Answer],
        above: float = 0.0,
        last: bool = False,
        effort: float = 1.0,
    ) -> _Found:
        """The first size above `above` at which the condition holds, or the `last`.

        The search stops early, and says how far it got, once it has used this share of `most_splits`.
        """
        splits = effort * self.surveyor.most_splits
        # Gaps still to open, the nearest on top. One without width is a size at which the condition holds.
        pending = [(self.surveyor.smallest, self.surveyor.largest)]
        while pending:
            low, high = pending.pop()
            if low == high:
                return _Found(low, low)
            if (splits := splits - 1) < 0:
                return _Found(np.nan, high if last else max(low, above))
            sizes, survey = self._split(low, high)
            answer = condition(survey)
            has_inside = np.diff(sizes) > (1 if self.whole else _RESOLUTION * sizes[1:])
            gaps = np.flatnonzero(answer.between & has_inside & (sizes[1:] > above))
            hits = sizes[answer.at & (sizes > above)]
            candidates = [*zip(sizes[gaps], sizes[gaps + 1], strict=True), *zip(hits, hits, strict=True)]
            pending += sorted(candidates, reverse=not last)
        return _Found(np.nan, above if last else self.surveyor.largest)

    def stable_from(self, n: float) -> float:
        shortfall = self.find(self.lacks_power, n, last=True)
        if np.isnan(shortfall.size):
            return n if shortfall.searched_to == n else np.nan
        if shortfall.size == self.surveyor.largest:
            return np.nan
        return shortfall.size + 1 if self.whole else shortfall.size * (1 + _RESOLUTION)


def search_sizes(surveyor: Surveyor, requirement: Requirement) -> SizeSearch:
    search, nan = _Search(surveyor, requirement), np.nan
    for_power = search.find(search.has_power)
    if np.isnan(for_power.size):
        return SizeSearch(
            nan, Obstacle.POWER, nan, nan, nan, nan, nan, for_power.searched_to, surveyor.largest
        )
    risk_for_power = float(surveyor.survey(array([for_power.size])).risk.at[0])
    least = search.find(search.has_both)
    searched = SizeSearch(
        n=least.size,
        obstacle=Obstacle.NONE if least.size == for_power.size else Obstacle.ALPHA,
        n_for_power=for_power.size,
        risk_for_power=risk_for_power,
        n_stable=nan,
        first_shortfall=nan,
        first_breach=nan,
        searched_to=least.searched_to,
        largest=surveyor.largest,
    )
    if np.isnan(searched.n):
        return searched
    breach = search.find(search.breaks_limit, searched.n, effort=0.2)
    return searched._replace(
        n_stable=search.stable_from(searched.n),
        first_shortfall=search.find(search.lacks_power, searched.n).size,
        first_breach=breach.size,
        searched_to=breach.searched_to,
    )
