"""Where a verdict turns as one thing about its prior changes: a discount, weight, strength or expectation.

Each search covers the whole domain of what changes, so that "nothing reverses it" is true as it stands.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import special

from luckreport.analysis import decisions
from luckreport.analysis.decisions import Decision, probability_under, rectangle
from luckreport.analysis.study import Study
from luckreport.fields import Span
from luckreport.inference import contrast
from luckreport.inference.verdict import margin
from luckreport.numerics.arrays import Array, Values, array
from luckreport.numerics.links import Transform
from luckreport.numerics.roots import all_crossings, crossings, outermost_root
from luckreport.priors.robust import RobustPriors
from luckreport.priors.sets import PriorSet
from luckreport.priors.shape import ShapePriors
from luckreport.scenario.items import Contrast
from luckreport.search.bounds import Member

_REACHES = np.append(0, 100.0 ** np.arange(5))  # ends of the stretches of y0 searched, in natural steps
_LOG_REACHES = np.append(np.arange(0, 2, 0.25), 2 * 1.4 ** np.arange(10))  # the same for a guess of a life

# Of the vague part's weight. Under conflict, a weight of 1e-100 can decide. The ends are weights of 0 and 1.
_LOG_ODDS = array([-700, -100, -30, -15, -8, -5, -3, -1.5, 0, 1.5, 3, 5, 8, 15, 37])


class Turns(NamedTuple):
    """Along a discount or a strength, the points between which the verdict holds and fails by turns.

    For an undecided verdict, they are about `met`.
    """

    values: list[float]
    holds_at_first: bool

    def holds_before(self, index: int) -> bool:
        return self.holds_at_first == (index % 2 == 0)


class Reversal(NamedTuple):
    """A prior at which the verdict turns."""

    n0: float
    y0: float


class Expectations(NamedTuple):
    """At the set's own strengths, the nearest reversal on each side of its range of y0."""

    below: Reversal | None
    above: Reversal | None
    within: Reversal | None  # a set that is no rectangle leaves out some priors within its own ranges


class TurnSearch:
    """The searches for one verdict."""

    def __init__(self, study: Study, decision: Decision) -> None:
        self.study, self.decision = study, decision
        fit = study.fit(decision.prior, decision.categories)
        self.plane, self.prior, self.sample = fit.plane, fit.prior, fit.sample.take(decision.row)

    def _bound(self, prior: PriorSet) -> tuple[Array, Member]:
        """The lead of the probability over the threshold, and the prior that attains it.

        The lead is a log ratio, so that a narrow peak shows from afar.
        """
        decision = self.decision
        probability, member = probability_under(self.study, decision, prior, decision.follows_upper)
        threshold = decision.rule.threshold or np.nan
        least = min(contrast.ACCURACY, threshold / 2) if decision.arm else 1e-300
        lead = margin(probability, threshold) / threshold
        from_afar = np.log(np.maximum(probability, least) / threshold)
        return np.where(lead > -0.5, np.log1p(lead), from_afar), member

    def _holds(self, lead: Array) -> Array:
        return np.asarray((lead >= 0) != self.decision.follows_upper)

    def _rectangle(self, n0: tuple[Array, Array] | Span, y0: tuple[Array, Array] | Span) -> PriorSet:
        return rectangle(self.study, self.decision, n0, y0)

    def _turns(
        self, prior_at: Callable[[Array], PriorSet], grid: Array, value_at: Transform = np.exp
    ) -> Turns:
        """The scan is along `grid`, which by default holds the logs of the values."""

        def lead(x: Array) -> Array:
            return self._bound(prior_at(value_at(x)))[0]

        noise = contrast.ACCURACY if self.decision.arm else 0.0
        roots = all_crossings(lead, np.unique(grid)[None], noise=noise)
        return Turns(value_at(roots.x).tolist(), bool(roots.starts_true[0]) != self.decision.follows_upper)

    def _log_strengths(self, n0: Span, y0: Span) -> Array:
        """Short steps where priors and data compete, and a decade beyond, until all has reached its limit.

        A question's probability nears its limit as one over the root of n0. A contrast's does so as one over
        n0, since the other arm keeps its spread; it is also far dearer to compute.
        """
        sizes = [*n0, float(self.sample.n)]
        step, decades = 0.5, 7
        if isinstance(rule := self.decision.rule, Contrast):
            fit, row = decisions.other_arm(self.study, self.decision, rule)
            sizes.append(np.nan_to_num(fit.prior.n0.upper) + float(fit.sample.n[row]))
            step, decades = 1.0, 3
        logs = np.log([size for size in sizes if size > 0] or [1.0])
        first, last = logs.min() - np.log(100), logs.max() + np.log(100)
        middle = np.linspace(first, last, min(int((last - first) / step) + 2, 80))
        beyond = np.log(10) * np.arange(1, decades + 1)
        centres = decisions.event_centres(self.study, self.decision)[:, None]
        peaks = (self.sample.tau - self.sample.n * centres) / (centres - array(y0))  # where yn passes them
        peaks = peaks[(peaks > 0) & (peaks < np.exp(last + beyond[-1]))]
        return np.concatenate([first - beyond, middle, last + beyond, np.log(peaks)])

    def along_discount(self, full: PriorSet, used: Span) -> Turns:
        strength = full.n0.upper if full.n0.upper > 0 else 1.0  # without a y0, the discount is the strength
        grid = self._log_strengths(full.n0, full.y0) - np.log(strength)
        shares = [1.0, 0.999, *(share for share in used if share > 0)]  # 0.999 reveals a turn next to 1
        return self._turns(self.prior.borrowing, np.append(grid[grid < -0.01], np.log(shares)))

    def along_weight(self, prior: RobustPriors) -> Turns:
        """Each member's probability is monotone in the weight, so all meet the threshold on one stretch."""

        def weight_at(log_odds: Values) -> Array:
            return np.where(log_odds > _LOG_ODDS[0], special.expit(log_odds), 0.0)

        return self._turns(prior.weighted, _LOG_ODDS, weight_at)

    def along_strength(self, y0: Span) -> Turns:
        own = np.log([n0 for n0 in self.prior.n0 if n0 > 0])
        grid = np.append(self._log_strengths(self.prior.n0, y0), own)
        return self._turns(lambda n0: self._rectangle((n0, n0), y0), grid)

    def _stretch_ends(self, start: float, edge: float) -> Array:
        """From one end of the set's y0 to that edge of the domain, in stretches that a search can span."""
        if np.isfinite(edge):
            return array([start, edge])
        sample, n0 = self.sample, self.prior.n0.upper
        noise = self.plane.posteriors.statistic_sd(start) / np.sqrt(n0 + sample.n) if self.plane else 0.0
        gaps = np.abs(array([sample.mean, *decisions.landmarks(self.study, self.decision)]) - start)
        # What y0 must move by for yn to move by the largest of these.
        step = (np.nanmax([noise, *gaps[np.isfinite(gaps)]], initial=0) or 1.0) * (1 + sample.n / n0)
        return array(start + np.sign(edge) * step * _REACHES)

    def _nearest_beyond(self, start: float, edge: float) -> Reversal | None:
        """The probability has one peak along y0, so it crosses once on the way to a prior that reverses."""
        ends = self._stretch_ends(start, edge)
        stretches = (np.minimum(ends[:-1], ends[1:]), np.maximum(ends[:-1], ends[1:]))
        lead, member = self._bound(self._rectangle(self.prior.n0, stretches))
        if self._holds(lead).all():
            return None
        first = int(np.argmin(self._holds(lead)))

        n0, holding = float(member.n0[first]), float(ends[first])

        def own_root(reversing: float) -> Array:
            """Where the priors of strength n0 alone turn the verdict, on the way to that y0."""

            def lead_at(y0: Array) -> Array:
                return self._bound(self._rectangle(Span(n0, n0), (y0, y0)))[0]

            roots = crossings(lead_at, array([[holding, reversing]])).x
            if len(roots):
                return roots
            # Without a change of sign, the threshold is reached at one end, up to rounding.
            return array([reversing if self._holds(lead_at(array(holding))) else holding])

        def challenge(_: Array, y0: Array) -> Array:
            nonlocal n0
            n0 = float(self._bound(self._rectangle(self.prior.n0, (y0[0], y0[0])))[1].n0)
            return own_root(float(y0[0]))

        y0 = own_root(float(member.y0[first]))
        y0 = outermost_root(y0, np.sign(start - edge), challenge, 1e-7 * np.abs(y0 - start))
        return Reversal(n0, float(y0[0]))

    def _along_guess(self) -> Expectations:
        """Where the shape is unknown: no order along the guess is proven, so it is scanned in its log."""
        lower, upper = np.log(self.prior.y0)
        centres = np.log(decisions.event_centres(self.study, self.decision))

        def at(guess: Array) -> PriorSet:
            return self._rectangle(self.prior.n0, (guess, guess))

        def nearest(log_grid: Array, place: int) -> Reversal | None:
            if not (turns := self._turns(at, log_grid).values):
                return None
            return Reversal(float(self._bound(at(array(turns[place])))[1].n0), turns[place])

        below = nearest(np.append(lower - _LOG_REACHES, centres[centres < lower]), -1)
        return Expectations(
            below, nearest(np.append(upper + _LOG_REACHES, centres[centres > upper]), 0), None
        )

    def along_expectation(self) -> Expectations:
        if isinstance(self.prior, ShapePriors):
            return self._along_guess()
        if not self.prior.is_rectangle:
            lead, member = self._bound(self._rectangle(self.prior.n0, self.prior.y0))
            if not self._holds(lead):
                return Expectations(None, None, Reversal(float(member.n0), float(member.y0)))
        sides = zip(self.prior.y0, self.study.family.y_domain, strict=True)
        below, above = (None if start == edge else self._nearest_beyond(start, edge) for start, edge in sides)
        return Expectations(below, above, None)

    def firmer_reversal(self) -> Reversal | None:
        """Among the expectations from the set's own to the data, the event and any edge of the domain."""
        marks = decisions.landmarks(self.study, self.decision)
        values = array([*self.prior.y0, self.sample.mean, *marks, *self.study.family.y_domain])
        y0 = Span(float(values[np.isfinite(values)].min()), float(values[np.isfinite(values)].max()))
        n0 = next((n0 for n0 in self.along_strength(y0).values if n0 > self.prior.n0.upper), None)
        if n0 is None:
            return None
        return Reversal(n0, float(self._bound(self._rectangle(Span(n0, n0), y0))[1].y0))
