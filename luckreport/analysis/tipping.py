"""Curves for the eye: where a verdict flips in the (n0, y0) plane, and its course along a discount or weight.

They cover a frame that suits a figure. What a report states comes from `tipping_points`.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from luckreport.analysis import decisions, tipping_points
from luckreport.analysis.axes import weighty, y_range
from luckreport.analysis.decisions import Decision, DecisionKeys, probability_under, rectangle
from luckreport.analysis.study import Study
from luckreport.analysis.tipping_points import TippingPoints
from luckreport.fields import Span
from luckreport.inference.verdict import margin
from luckreport.numerics.arrays import Array, array
from luckreport.numerics.roots import crossings
from luckreport.posteriors.order import Subject
from luckreport.priors.robust import RobustPriors
from luckreport.priors.sets import PriorSet
from luckreport.priors.space import SpreadSpace, prior_space
from luckreport.scenario.rows import BEFORE_DATA

NO_BORROWING = 1e-9  # stands in for a discount of 0
WEIGHTS = array([0, 1, 2, 5, *range(10, 91, 10), 95, 98, 99, 100]) / 100  # a curve bends most near the ends


class TippingRows(NamedTuple):
    decision: DecisionKeys
    n0: Array
    y0: Array


class BorrowingBand(NamedTuple):
    decision: DecisionKeys
    discount: Array
    lower: Array
    upper: Array


class WeightBand(NamedTuple):
    decision: DecisionKeys
    weight: Array
    lower: Array
    upper: Array


class TippingCurve(NamedTuple):
    n0_range: Span
    y0_range: Span
    n0: Array  # the curve
    y0: Array
    rising: Array  # the threshold is reached above the curve
    strengths: Array  # the grid of n0
    reached: Array  # at each of those, whether any y0 in the frame reaches the threshold

    def branches(self) -> list[tuple[Array, Array]]:
        """The unbroken stretches of the curve."""
        step = self.strengths[1] / self.strengths[0]
        breaks = np.flatnonzero((self.n0[1:] > 1.001 * step * self.n0[:-1]) | np.diff(self.rising)) + 1
        return list(zip(np.split(self.n0, breaks), np.split(self.y0, breaks), strict=True))

    def shaded(self) -> tuple[Array, Array]:
        """The outline of the priors that miss the threshold, as one path of (n0, y0)."""
        n0, (bottom, top) = np.union1d(self.strengths, self.n0), self.y0_range
        at = np.searchsorted(self.strengths, n0).clip(max=len(self.strengths) - 1)
        reaches = self.reached[at] | np.isin(n0, self.n0)
        # Between these two the threshold is reached; without a crossing, up to the frame.
        lower, upper = np.where(reaches, bottom, top), np.full(len(n0), top)
        for edge, side in ((lower, self.rising), (upper, ~self.rising)):
            edge[np.searchsorted(n0, self.n0[side])] = self.y0[side]
            # Where the other curve enters the frame, this one was not computed.
            known = np.isin(n0, self.strengths) | np.isin(n0, self.n0[side])
            edge[~known] = np.interp(n0[~known], n0[known], edge[known])
        if reaches.any():  # elsewhere the two meet, at the height where the gap between them opens
            middle = np.interp(n0, n0[reaches], (lower + upper)[reaches] / 2)
            lower, upper = (np.where(reaches, edge, middle) for edge in (lower, upper))
        frame = [(n0[0], bottom), (n0[-1], bottom), *zip(n0[::-1], lower[::-1], strict=True)]
        frame += [*zip(n0, np.maximum(upper, lower), strict=True), (n0[-1], top), (n0[0], top)]
        x, y = array(frame).T
        return x, y


def _ranges(study: Study, decision: Decision) -> tuple[Span, Span]:
    """One frame serves all priors and datasets of a question, so that its panels can be compared."""
    priors = [decision.prior] if decision.arm else list(study.scenario.priors)
    alone = decision.arm or not decisions.is_reported(study, decision)
    rows = np.array([decision.row] if alone else [BEFORE_DATA, *study.rows.leading])
    fits = weighty(study, [study.fit(prior, decision.categories) for prior in priors], rows)
    sizes = [size for fit in fits for size in fit.prior.n0] + study.rows.sample.n[rows].tolist()
    sizes = [size for size in sizes if size > 0] or [1.0]
    y0 = y_range(study, priors, rows, decision.categories, *decisions.landmarks(study, decision))
    return Span(min(sizes) / 4, max(sizes) * 10), y0


def _slack(study: Study, decision: Decision, y0: Array, n0: Array) -> Array:
    prior = rectangle(study, decision, (n0, n0), (y0, y0))
    probability, _ = probability_under(study, decision, prior, decision.follows_upper)
    return margin(probability, decision.rule.threshold or 0.0)


def _expectations(study: Study, decision: Decision, n0: Array, frame: Span, monotone: bool) -> Array:
    """For each n0, values of y0 between which the verdict flips once at most."""
    grid = np.tile(np.linspace(*frame, 5 if monotone else 7 if decision.arm else 33), (len(n0), 1))
    if monotone:
        return grid
    sample, strength = study.fit(decision.prior, decision.categories).sample.take(decision.row), n0[:, None]
    peaks = (decisions.event_centres(study, decision) * (strength + sample.n) - sample.tau) / strength
    return np.sort(np.hstack([grid, np.clip(peaks, *frame)]), axis=1)


def _curve(study: Study, decision: Decision) -> TippingCurve:
    n0_range, y0_range = _ranges(study, decision)
    posteriors = study.fit(decision.prior, decision.categories).posteriors(decision.row)
    monotone = bool(decision.rule.event.side) and posteriors.is_ordered(Subject.PARAMETER)
    n0 = np.geomspace(*n0_range, (25 if monotone else 13) if decision.arm else 49)
    slack = partial(_slack, study, decision)
    flipping = crossings(slack, _expectations(study, decision, n0, y0_range, monotone), n0)
    flips = np.bincount(flipping.row, minlength=len(n0))
    reached_at_edge = (flipping.starts_true, flipping.starts_true ^ (flips % 2 == 1))
    n0_parts, y0_parts, rising_parts = [n0[flipping.row]], [flipping.x], [flipping.rising]
    # Add where the curve leaves through the bottom or the top of the frame.
    for edge, reached in zip(y0_range, reached_at_edge, strict=True):
        rising = flipping.rising[0] if monotone and len(flipping.x) else edge == y0_range.lower
        for at in np.flatnonzero(np.diff(reached)):
            exits = crossings(partial(slack, array(edge)), n0[None, at : at + 2]).x
            n0_parts.append(exits)
            y0_parts.append(np.full(len(exits), edge))
            rising_parts.append(np.full(len(exits), rising))
    curve_n0, curve_y0, curve_rising = map(np.concatenate, (n0_parts, y0_parts, rising_parts))
    order = np.lexsort((curve_n0, curve_rising))
    curve = (curve_n0[order], curve_y0[order], curve_rising[order])
    return TippingCurve(n0_range, y0_range, *curve, strengths=n0, reached=flipping.starts_true | (flips > 0))


def curves(study: Study) -> list[tuple[Decision, TippingCurve]]:
    known: dict[tuple[object, ...], TippingCurve] = {}
    by_decision = []
    for decision in study.get(decisions.decisions):
        fit = study.fit(decision.prior, decision.categories)
        # Other priors of the plane would need an sd0, which Jeffreys' prior does not give them.
        lacks_sd0 = isinstance(prior_space(fit.family), SpreadSpace) and not fit.prior.guessed_sd
        if decision.verdict and fit.plane and not lacks_sd0:
            # For a question, the curve does not depend on the user's prior, except through sd0.
            own = (decision.prior, decision.verdict) if decision.arm or fit.prior.guessed_sd else ()
            if (key := (decision.name, decision.arm, decision.row, *own)) not in known:
                known[key] = _curve(study, decision)
            by_decision.append((decision, known[key]))
    return by_decision


def tipping(study: Study) -> list[TippingRows]:
    return [
        TippingRows(DecisionKeys.of(study, decision), curve.n0, curve.y0)
        for decision, curve in study.get(curves)
    ]


def _bounds_under(study: Study, decision: Decision, priors: PriorSet) -> tuple[Array, Array]:
    lower, upper = (probability_under(study, decision, priors, side)[0] for side in (False, True))
    return lower, upper


def _reported(study: Study) -> Iterator[tuple[Decision, PriorSet, TippingPoints]]:
    """With its prior and its turns. One without a verdict has no turns."""
    found = {points.decision: points for points in study.get(tipping_points.searches)}
    for decision in study.get(decisions.decisions):
        if decisions.is_reported(study, decision):
            prior = study.fit(decision.prior, decision.categories).prior
            yield decision, prior, found.get(decision, TippingPoints(decision))


def borrowing(study: Study) -> list[BorrowingBand]:
    bands = []
    for decision, prior, points in _reported(study):
        if prior.discount:
            marks = [*prior.discount, *(points.discount.values if points.discount else [])]
            small = np.geomspace(min(0.01, prior.discount.lower or 0.01), 0.2, 7)
            shares = np.unique([*small, *np.linspace(0.3, 1, 8), *marks])
            bounds = _bounds_under(study, decision, prior.borrowing(np.maximum(shares, NO_BORROWING)))
            bands.append(BorrowingBand(DecisionKeys.of(study, decision), shares, *bounds))
    return bands


def weighting(study: Study) -> list[WeightBand]:
    bands = []
    for decision, prior, points in _reported(study):
        if isinstance(prior, RobustPriors):
            weights = np.unique([*WEIGHTS, *prior.weight, *(points.weight.values if points.weight else [])])
            bounds = _bounds_under(study, decision, prior.weighted(weights))
            bands.append(WeightBand(DecisionKeys.of(study, decision), weights, *bounds))
    return bands
