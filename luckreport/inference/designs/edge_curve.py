"""A two-arm probability's edges for every outcome in arm b, from those at a few.

An edge is costly and smooth, so a spline stands in for it. For counts only its ceiling matters. Wherever
the spline comes near a whole number, that outcome's own verdict settles it, so the counts are exact.
"""

from typing import NamedTuple

import numpy as np

from luckreport.inference.designs.edge import Edges, closed_by
from luckreport.inference.designs.outcomes import likely_range
from luckreport.inference.designs.two_arm import Members
from luckreport.numerics.arrays import Array, array
from luckreport.numerics.interpolation import Curves

# These are in counts or, for measurements, in standard deviations of arm a's outcome.
_TOLERANCE = 1e-3  # of the spline, where whatever turns on it is checked
DOUBT = 5 * _TOLERANCE
_FINE_TOLERANCE = 2e-6  # where it is final: once the last knots are added, a chance is off by under 1e-7
_BAND_TOLERANCE = 1e-4  # the same for two edges, which are far dearer; a chance is then off by under 1e-5
# Two priors' edges differ by nearly a straight line. Across a gap of h standard deviations of arm b's
# outcome, the difference bends by less than this times h².
_BEND = 4e-3


class _Knots(NamedTuple):
    """Edges have the shape (pieces, sides, knots), and the hardest piece counts.

    A shortlist has a piece for each pair of priors, so that no piece has a corner where another takes over.
    """

    positions: Array  # in arm b
    edges: Array
    deciding: list[Members]  # by side; none for a shortlist

    def take(self, chosen: Array) -> "_Knots":
        return _Knots(
            self.positions[chosen], self.edges[..., chosen], [own.take(chosen) for own in self.deciding]
        )

    def joined(self, other: "_Knots") -> "_Knots":
        return _Knots(
            np.append(self.positions, other.positions),
            np.concatenate([self.edges, other.edges], axis=-1),
            list(map(Members.joined, self.deciding, other.deciding)),
        )

    @property
    def closed_by(self) -> Array:
        return closed_by(self.edges.max(axis=0))

    @property
    def closed_gaps(self) -> Array:
        """Those at both ends of which two edges have passed each other."""
        return np.asarray((self.closed_by[:-1] > 0) & (self.closed_by[1:] > 0))


class _Spline:
    """Beyond the knots it keeps its last value."""

    def __init__(self, knots: _Knots, unit: float) -> None:
        positions, edges = knots.positions, knots.edges
        if len(positions) == 1:
            positions, edges = np.append(positions, positions + 1), np.repeat(edges, 2, axis=-1)
        self._curves, self._unit = Curves(positions, np.vstack(list(edges)) / unit), unit
        self._rows = np.arange(edges[..., 0].size).reshape(edges.shape[:2])

    def pieces(self, x: Array) -> Array:
        rows = self._rows.reshape(self._rows.shape + (1,) * x.ndim)
        return self._curves(rows, np.clip(x, *self._curves.knots[[0, -1]])) * self._unit

    def __call__(self, x: Array) -> Array:
        return array(self.pieces(x).max(axis=0))


class _BandSpline(_Spline):
    """Straight across closed gaps. Edges are rough there, and a spline's swing could open the band."""

    def __init__(self, knots: _Knots, unit: float) -> None:
        super().__init__(knots, unit)
        self._knots = knots

    def __call__(self, x: Array) -> Array:
        positions = self._knots.positions
        straight = [np.interp(x, positions, side) for side in self._knots.edges.max(axis=0)]
        is_closed = self._knots.closed_gaps[np.searchsorted(positions[1:-1], x)]
        return np.where(is_closed, straight, super().__call__(x))


class EdgeCurve:
    """The edges of one criterion, by the total in arm b, whose true values are `controls`."""

    def __init__(self, edges: Edges, controls: Array, shortlist: Members | None = None) -> None:
        self.edges, self._axis, self._shortlist = edges, edges.axes[0], shortlist
        self._verdicts: dict[tuple[float, float], bool] = {}  # of doubtful pairs of counts
        probability, family = edges.probability, self._axis.family
        self._controls, self._n = array([controls.min(), controls.max()]), probability.sizes[1]
        likely = self._axis.position(likely_range(family, self._n, self._controls))
        self._control_sd = np.ptp(likely, axis=-1).min() / 15
        first, last = likely.min(), likely.max()
        if probability.whole_only:
            self._spline = _Spline(self._exact(np.arange(first, last + 1)), 1.0)
            return
        fine = _FINE_TOLERANCE if len(edges.axes) == 1 else _BAND_TOLERANCE
        self._tolerance = _TOLERANCE if family.discrete or shortlist else fine
        # A call costs as much as hundreds of points for one pair of priors, and as a dozen for sets.
        count = 17 if shortlist else 33 if not family.discrete else 201 if probability.is_single else 17
        self._spline = self._fitted(np.linspace(first, last, count))

    def _exact(self, positions: Array, known: _Knots | None = None) -> _Knots:
        """The edges there. Those `known` on both sides, and their priors, give the search its start."""
        tau_b, near = self._axis.tau(positions), None
        if known:
            near = _Spline(known, self.edges.unit).pieces(positions)
        if self._shortlist:
            return _Knots(positions, self.edges.under_shortlist(self._shortlist, tau_b, near), [])
        if known is None or near is None:
            edges, deciding = self.edges.over_sets(tau_b)
        else:
            after = np.searchsorted(known.positions, positions)
            left, right = known.take(after - 1), known.take(after)
            tried = left.deciding + right.deciding
            edges, deciding = self.edges.over_sets(tau_b, near[0], tried, self._has_one_decider(left, right))
        return _Knots(positions, edges[None], deciding)

    def _has_one_decider(self, left: _Knots, right: _Knots) -> Array:
        """Whether the same priors decide at both ends of each gap, with no room for others in between."""
        is_narrow = _BEND * (right.positions - left.positions) ** 2 < self._tolerance * self._control_sd**2
        is_open = (left.closed_by <= 0) & (right.closed_by <= 0)
        pairs = zip(left.deciding, right.deciding, strict=True)
        are_same = np.all(
            [(own.coordinates == other.coordinates).all(axis=0) for own, other in pairs], axis=0
        )
        return np.asarray(is_narrow & is_open & are_same)

    def _allowed_miss(self, knots: _Knots) -> Array:
        """At each knot. Where two edges have passed each other, it is enough to know that they stay so."""
        closed, tolerance = np.pad(knots.closed_by, 1, "edge"), self._tolerance * self.edges.unit
        stays_closed = np.min([closed[:-2], closed[1:-1], closed[2:]], axis=0) / 4
        if self._axis.family.discrete:
            return array(np.maximum(tolerance, stays_closed))
        # A gap between measurements holds little chance if it is narrow, or far out under every truth.
        beyond = self._axis.chance_from(knots.positions, self._n, self._controls[:, None])
        weight = np.clip(4 * np.minimum(beyond.max(axis=0), 1 - beyond.min(axis=0)), 0.02, 1)
        weight = weight * np.minimum(np.gradient(knots.positions) / self._control_sd, 1)
        return array(np.maximum(tolerance / weight, stays_closed))

    def _missed(self, knots: _Knots, is_new: Array) -> Array:
        """Where the spline through the older knots is off. A piece may be off by as much as it is behind."""
        predicted = _Spline(knots.take(~is_new), self.edges.unit).pieces(knots.positions)
        behind = knots.edges.max(axis=0) - knots.edges
        miss = (np.abs(knots.edges - predicted) - behind).max(axis=(0, 1))
        return np.asarray(miss > self._allowed_miss(knots))

    def _fitted(self, positions: Array) -> _Spline:
        """Each gap between knots is halved until the spline has predicted its middle.

        For counts the knots are whole numbers, so at worst every one of them is computed.
        """
        whole, width = self._axis.family.discrete, np.ptp(positions)
        knots = self._exact(np.unique(np.floor(positions) if whole else positions))
        is_new = np.arange(len(knots.positions)) % 2 == 1
        while is_new.any() and not (whole and len(is_new) > width):
            missed, gaps = self._missed(knots, is_new), np.diff(knots.positions)
            halved = (missed[:-1] | missed[1:]) & (gaps > (1 if whole else 1e-6 * width))
            if not whole:  # a narrow closed gap holds no outcome, however rough its edges are
                halved &= ~knots.closed_gaps | (gaps > self._control_sd / 4)
            if not halved.any():
                break
            middles = (knots.positions[:-1] + knots.positions[1:])[halved] / 2
            knots = knots.joined(self._exact(np.floor(middles) if whole else middles, knots))
            order = np.argsort(knots.positions)
            knots, is_new = knots.take(order), order >= len(is_new)
        return (_Spline if whole or len(self.edges.axes) == 1 else _BandSpline)(knots, self.edges.unit)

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
