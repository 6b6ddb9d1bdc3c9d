"""A two-arm rule's critical outcomes in arm a for every outcome in arm b, and the chances that follow.

An edge is costly and smooth, so a spline stands in for it. For counts only its ceiling matters. Wherever
the spline comes near a whole number, that outcome's own verdict settles it, so the counts are exact.
"""

from collections.abc import Callable, Sequence

import numpy as np

from luckreport.inference.designs.edge import Edges, edges_of
from luckreport.inference.designs.outcomes import (
    Outcomes,
    OutcomeScale,
    chance_within,
    likely_range,
    outcomes,
)
from luckreport.inference.designs.region import Region
from luckreport.inference.designs.two_arm import Probability, Shortlisted
from luckreport.numerics.arrays import Array, array, in_blocks
from luckreport.numerics.interpolation import Curves

NODES = 3001  # the integrand over arm b is nearly a step if arm a is much the larger

# These are in counts or, for measurements, in standard deviations of arm a's outcome.
_TOLERANCE = 1e-3  # of the spline, where whatever turns on it is checked
DOUBT = 5 * _TOLERANCE
_FINE_TOLERANCE = 2e-6  # where it is final: once the last knots are added, a chance is off by under 1e-7
_BAND_TOLERANCE = 1e-4  # the same for two edges, which are far dearer; a chance is then off by under 1e-5


class _Spline:
    """Through edges of the shape (sides, knots). Beyond the knots it keeps its last value."""

    def __init__(self, knots: Array, edges: Array, unit: float) -> None:
        if len(knots) == 1:
            knots, edges = np.append(knots, knots + 1), np.repeat(edges, 2, axis=1)
        self._curves, self._unit, self._sides = Curves(knots, edges / unit), unit, range(len(edges))

    def __call__(self, x: Array) -> Array:
        x = np.clip(x, *self._curves.knots[[0, -1]])
        return array([self._curves(np.array(side), x) for side in self._sides]) * self._unit


def _closed_gaps(edges: Array) -> Array:
    """Of the gaps between knots, those at both ends of which two edges have passed each other."""
    is_closed = (edges.sum(axis=0) > 0) & (len(edges) > 1)
    return np.asarray(is_closed[:-1] & is_closed[1:])


class _BandSpline(_Spline):
    """Straight across closed gaps. Edges are rough there, and a spline's swing could open the band."""

    def __init__(self, knots: Array, edges: Array, unit: float) -> None:
        super().__init__(knots, edges, unit)
        self._knots, self._edges, self._is_closed = knots, edges, _closed_gaps(edges)

    def __call__(self, x: Array) -> Array:
        straight = [np.interp(x, self._knots, side) for side in self._edges]
        is_closed = self._is_closed[np.searchsorted(self._knots[1:-1], x)]
        return np.where(is_closed, straight, super().__call__(x))


class _Curve:
    """The edges of one criterion, by the total in arm b, whose true values are `controls`."""

    def __init__(self, edges: Edges, controls: Array) -> None:
        self.edges, self._axis = edges, edges.axes[0]
        self._verdicts: dict[tuple[float, float], bool] = {}  # of doubtful pairs of counts
        probability, family = edges.probability, self._axis.family
        self._controls, self._n = array([controls.min(), controls.max()]), probability.sizes[1]
        self._likely = self._axis.position(likely_range(family, self._n, self._controls))
        self._control_sd = np.ptp(self._likely, axis=-1).min() / 15
        first, last = self._likely.min(), self._likely.max()
        if probability.whole_only:
            counts = np.arange(first, last + 1)
            self._spline = _Spline(counts, self._exact(counts), 1.0)
            return
        is_rough = isinstance(probability, Shortlisted)
        fine = _FINE_TOLERANCE if len(edges.axes) == 1 else _BAND_TOLERANCE
        self._tolerance = (_TOLERANCE if family.discrete or is_rough else fine) * edges.unit
        # A call costs as much as hundreds of points for one pair of priors, and as a dozen for sets.
        count = 33 if is_rough or not family.discrete else 201 if probability.is_single else 17
        self._spline = self._fitted(np.linspace(first, last, count))

    def _exact(self, position_b: Array, near: Array | None = None) -> Array:
        return self.edges.over_sets(self._axis.tau(position_b), near)[0]

    def _allowed_miss(self, knots: Array, edges: Array) -> Array:
        """At each knot. Where two edges have passed each other, it is enough to know that they stay so."""
        closed_by = np.pad(edges.sum(axis=0) if len(edges) > 1 else np.zeros(len(knots)), 1, "edge")
        stays_closed = np.min([closed_by[:-2], closed_by[1:-1], closed_by[2:]], axis=0) / 4
        if self._axis.family.discrete:
            return array(np.maximum(self._tolerance, stays_closed))
        # A gap between measurements holds little chance if it is narrow, or far out under every truth.
        beyond = self._axis.chance_from(knots, self._n, self._controls[:, None])
        weight = np.clip(4 * np.minimum(beyond.max(axis=0), 1 - beyond.min(axis=0)), 0.02, 1)
        weight = weight * np.minimum(np.gradient(knots) / self._control_sd, 1)
        return array(np.maximum(self._tolerance / weight, stays_closed))

    def _fitted(self, knots: Array) -> _Spline:
        """Each gap between knots is halved until the spline has predicted its middle.

        For counts the knots are whole numbers, so at worst every one of them is computed.
        """
        whole, unit, width = self._axis.family.discrete, self.edges.unit, np.ptp(knots)
        knots = np.unique(np.floor(knots) if whole else knots)
        edges, new = self._exact(knots), np.arange(len(knots)) % 2 == 1
        while new.any() and not (whole and len(knots) > width):
            miss = np.abs(edges - _Spline(knots[~new], edges[:, ~new], unit)(knots)).max(axis=0)
            missed = miss > self._allowed_miss(knots, edges)
            halved = (missed[:-1] | missed[1:]) & (np.diff(knots) > (1 if whole else 1e-6 * width))
            if not whole:  # a narrow closed gap holds no outcome, however rough its edges are
                halved &= ~_closed_gaps(edges) | (np.diff(knots) > self._control_sd / 4)
            if not halved.any():
                break
            middles = (knots[:-1] + knots[1:])[halved] / 2
            middles = np.floor(middles) if whole else middles
            found = self._exact(middles, _Spline(knots, edges, unit)(middles))
            order = np.argsort(np.concatenate([knots, middles]))
            new = order >= len(knots)
            knots, edges = np.concatenate([knots, middles])[order], np.hstack([edges, found])[:, order]
        return (_Spline if whole or len(edges) == 1 else _BandSpline)(knots, edges, unit)

    def smooth(self, tau_b: Array) -> Array:
        edges = self._spline(self._axis.position(tau_b))
        return edges.round() if self.edges.probability.whole_only else edges

    def settled(self, tau_b: Array, doubt: float) -> Array:
        """With each edge that lies within `doubt` of a count moved to that count, or to the next."""
        edges = self.smooth(tau_b)
        if not self._axis.family.discrete or self.edges.probability.whole_only:
            return edges
        for edge, axis, span in zip(edges, self.edges.axes, self.edges.spans, strict=True):
            nearest = edge.round()
            doubtful = (np.abs(edge - nearest) < doubt) & (nearest == np.clip(nearest, *span))
            pairs = list(zip(axis.tau(nearest[doubtful]).tolist(), tau_b[doubtful].tolist(), strict=True))
            if new := sorted(set(pairs) - self._verdicts.keys()):
                self._verdicts.update(zip(new, self.edges.reached(*array(new).T), strict=True))
            edge[doubtful] = nearest[doubtful] + [not self._verdicts[pair] for pair in pairs]
        return edges


class Boundary:
    """Where all of some probabilities reach their thresholds, for the outcomes likely under `truths`.

    `truths` is an array of (a, b) rows. Positions have a first axis by side, as `axes` has. The edges
    of a `Shortlisted` probability are good to within `DOUBT`.
    """

    def __init__(
        self,
        probabilities: Sequence[Probability],
        truths: Array,
        by_some: bool = False,
    ) -> None:
        self.family, self.sizes = probabilities[0].rule.family, probabilities[0].sizes
        self._curves = [_Curve(edges_of(own, truths[:, 0], by_some), truths[:, 1]) for own in probabilities]
        every = [curve.edges for curve in self._curves]
        spans = {
            axis.direction: span for own in every for axis, span in zip(own.axes, own.spans, strict=True)
        }
        self.directions = tuple(sorted(spans, reverse=True))
        self.axes = [OutcomeScale(self.family, direction) for direction in self.directions]
        self.spans = array([spans[direction] for direction in self.directions])
        self.is_smooth = len(every) == len(self.axes) == 1 and every[0].probability.is_single
        self.unit, self.scale = every[0].unit, every[0].scale

    def _hardest(self, edges_of: Callable[[_Curve], Array]) -> Array:
        by_side: dict[int, Array] = {}
        for curve in self._curves:
            for axis, edge in zip(curve.edges.axes, edges_of(curve), strict=True):
                by_side[axis.direction] = np.maximum(edge, by_side.get(axis.direction, -np.inf))
        return array([by_side[direction] for direction in self.directions])

    def smooth(self, tau_b: Array) -> Array:
        return self._hardest(lambda curve: curve.smooth(tau_b))

    def rounded(self, edges: Array) -> Array:
        """The first outcome at or past each edge. A count that is never reached lies one past the span."""
        if not self.family.discrete:
            return edges
        clipped = zip(np.ceil(edges), self.spans, strict=True)
        return array([np.clip(edge, first, last + 1) for edge, (first, last) in clipped])

    def critical(self, tau_b: Array, doubt: float = DOUBT) -> Array:
        """The first position on each side that reaches the threshold. Counts within `doubt` are settled."""
        return self.rounded(self._hardest(lambda curve: curve.settled(tau_b, doubt)))

    def limits(self, tau_b: Array) -> Array:
        """The least and the greatest total in arm a that reach it, as two rows. They cross where none does.

        A limit at the end of the span is infinite, since the true one is not known.
        """
        limits = np.multiply.outer([-np.inf, np.inf], np.ones(np.shape(tau_b)))
        for position, axis, (first, last) in zip(self.critical(tau_b), self.axes, self.spans, strict=True):
            endless = np.where(position <= first, -np.inf, np.inf) * axis.direction
            known = (position > first) & (position <= last)
            limits[int(axis.direction < 0)] = np.where(known, axis.tau(position), endless)
        return array(limits)

    def regions(self, tau_b: Array) -> list[Region | None]:
        """The same as regions. None where a limit lies past a span that leaves out possible totals."""
        possible = self.sizes[0] * array(self.family.y_domain)
        known = np.ones(len(tau_b), bool)
        for position, axis, (first, last) in zip(self.critical(tau_b), self.axes, self.spans, strict=True):
            lowest, highest = np.sort(axis.position(possible))
            known &= ((position > first) | (first == lowest)) & ((position <= last) | (last == highest))
        least, greatest = self.limits(tau_b)
        regions = (
            Region(False, array([start])) & Region(True, array([end + self.family.discrete]))
            for start, end in zip(least, greatest, strict=True)
        )
        return [region if is_known else None for region, is_known in zip(regions, known, strict=True)]

    def chance_from(self, critical: Array, truth_a: Array, control: Outcomes) -> Array:
        """That arm a reaches `critical`, which has an entry per outcome of the `control` arm."""
        chances = chance_within(self.axes, critical, self.sizes[0], truth_a[..., None])
        return control.expect(chances).clip(0, 1)

    def chance(self, truths: Array, doubt: float = DOUBT, nodes: int = NODES) -> Array:
        """Of reaching the threshold, for each (a, b) row."""

        def block(truths: Array) -> Array:
            controls, which = np.unique(truths[:, 1], return_inverse=True)
            tau, weights = outcomes(self.family, self.sizes[1], controls, nodes)
            critical = self.critical(tau, doubt)[:, which]
            return self.chance_from(critical, truths[:, 0], Outcomes(tau[which], weights[which]))

        return in_blocks(block, 256, truths)
