"""A two-arm probability's edges: the outcomes in arm a at which it reaches its threshold, given arm b's.

An edge is a root for one pair of priors, and the outermost such root over both sets. A posterior exists for
fractional counts too, which makes it a continuous curve even where the outcomes are whole.

Edges have a first axis by side. Each is a position on its side's own axis, so a larger one is harder.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
from scipy import special

from luckreport.errors import SearchError
from luckreport.inference.designs.outcomes import OutcomeScale, likely_range
from luckreport.inference.designs.two_arm import Members, Probability
from luckreport.inference.verdict import margin
from luckreport.numerics.arrays import Array, Mask, array, blend
from luckreport.numerics.maximise import maximise, scan
from luckreport.numerics.roots import find_root

_CERTAIN = 1e-15  # keeps the normal score of a probability finite
_OVERHANG = 1.5  # how many units an edge may lie outside the span; not whole, so that it is near no count
_ACCURACY = 1e-6  # of a root, in normal scores, before its last secant step
_SETTLED = 4e-6  # in normal scores: the last gain of a search over the priors, after which far less remains
_SETTLED_BAND = 2e-4  # the same for two edges, of which less accuracy is asked
_SETTLED_COUNT = 2e-3  # enough where any count that lies near an edge is checked by itself


def _score(chance: Array) -> Array:
    return array(special.ndtri(np.clip(chance, _CERTAIN, 1 - _CERTAIN)))


def closed_by(edges: Array) -> Array:
    """How far two edges have passed each other, so that no outcome lies between them. One edge never has."""
    return array(edges.sum(axis=0) * (len(edges) > 1))


class Outermost(NamedTuple):
    edges: Array
    deciding: list[Members]  # by side, the last priors tried. Unless the range is closed, they set its edges.


class Edges(ABC):
    """For all priors or `by_some`. They are sought within `spans`, which hold arm a's likely outcomes."""

    def __init__(self, probability: Probability, truths: Array, by_some: bool) -> None:
        self.probability, self.by_some = probability, by_some
        family, sizes = probability.rule.family, probability.sizes
        self.axes = [OutcomeScale(family, direction) for direction in probability.directions]
        ends = sizes[0] * array(family.y_domain)
        if np.isinf(ends).any():
            likely = likely_range(family, sizes[0], truths)
            ends = array([ends[0] if family.discrete else likely.min(), likely.max()])
            if family.y_domain[0] < 0:  # an edge that meets the end of its span has a corner, which is costly
                ends += 10 * np.ptp(ends) * array([-1, 1])
        self.spans = np.sort([axis.position(ends) for axis in self.axes])  # (sides, 2)
        spread = self.axes[0].spread(sizes[0], truths)
        self.unit = 1.0 if family.discrete else float(spread.min())
        # About the step in position that adds one to the normal score of the probability.
        self.scale = max(float(spread.max()), self.unit) * float(np.sqrt(1 + sizes[0] / max(sizes[1], 1e-3)))
        settled = _SETTLED if len(self.axes) == 1 else _SETTLED_BAND
        self._settled = _SETTLED_COUNT if family.discrete else settled * self.scale

    def _clipped(self, side: Array | int, position: Array) -> Array:
        return array(np.clip(position, self.spans[side, 0], self.spans[side, 1]))

    def _tau(self, side: Array | int, position: Array) -> Array:
        """The second side's axis is the first one's, reversed."""
        return self.axes[0].tau(np.where(side, -1, 1) * self._clipped(side, position))

    def reached(self, tau_a: Array, tau_b: Array) -> Array:
        """Whether these outcomes reach the threshold, from a search of both whole sets."""
        bound, _ = self.probability.bound(tau_a, tau_b, self.by_some)
        return margin(bound, self.probability.threshold) >= 0

    def _solve(
        self,
        side: Array | int,
        score: Callable[[Array, Array], Array],
        start: Array,
        below: Array | float = np.inf,
        accuracy: float = _ACCURACY,
    ) -> Array:
        """The position at which `score(tau_a, rows)` is 0. Normal scores are nearly linear in it, so the
        secant steps are few. Outside the span they go on as a straight line, so there is always a root.
        """
        first, last = self.spans[side].T

        def excess(x: Array, rows: Array, side: Array) -> Array:
            return array(score(self._tau(side, x), rows) + (x - self._clipped(side, x)) / self.scale)

        root = find_root(
            excess,
            start,
            np.arange(len(start)),
            side,
            slope=1 / self.scale,
            bracket=(-np.inf, below),
            tolerance=accuracy,
            resolution=accuracy / 100 * self.unit,
        )
        return array(np.clip(root, first - _OVERHANG * self.unit, last + _OVERHANG * self.unit))

    def _root(
        self, side: Array | int, members: Members, tau_b: Array, start: Array, below: Array | float = np.inf
    ) -> Array:
        """For one pair of priors per outcome."""
        target = special.ndtri(self.probability.threshold)

        def score(tau_a: Array, rows: Array) -> Array:
            return array(_score(self.probability.under(members.take(rows), tau_a, tau_b[rows])) - target)

        root = self._solve(side, score, start, below)
        return np.ceil(root - _ACCURACY) if self.probability.whole_only else root

    def _guess(self, tau_b: Array) -> Array:
        """The edges as they would be with no prior and normal errors."""
        nulls = array(
            [axis.position(self.probability.null_total(tau_b, axis.direction)) for axis in self.axes]
        )
        guess = np.nan_to_num(nulls + special.ndtri(self.probability.threshold) * self.scale)
        return array(np.clip(guess, self.spans[:, :1], self.spans[:, 1:]))

    def _in_doubt(self, side: int, edge: Array) -> Array:
        """The outcome at which other priors could move an edge: for a whole one, the next count out."""
        return self._tau(side, edge - (self.probability.whole_only and self.by_some))

    @abstractmethod
    def _under(self, members: Members, tau_b: Array, near: Array) -> Array:
        """The edges for one pair of priors per outcome, sought from those `near`."""

    def under_each(self, tried: Sequence[Members], tau_b: Array, near: Array | None = None) -> Array:
        """As (tried, sides, outcomes). Each entry of `tried` has one pair of priors per outcome."""
        shape = len(tried), len(self.axes), len(tau_b)
        starts = np.broadcast_to(self._guess(tau_b) if near is None else near, shape)
        edges = self._under(Members.joined(*tried), np.tile(tau_b, len(tried)), np.hstack(list(starts)))
        return array(np.hsplit(edges, len(tried)))

    def under_shortlist(self, shortlist: Members, tau_b: Array, near: Array | None = None) -> Array:
        """The same for each of a few pairs of priors, which is far cheaper than a search of both sets."""
        tried = [shortlist.take(np.full(len(tau_b), place)) for place in range(shortlist.size)]
        return self.under_each(tried, tau_b, near)

    def _searched(self, tau_a: Array, tau_b: Array) -> Members:
        return Members(*self.probability.bound(tau_a, tau_b, self.by_some).members)

    @abstractmethod
    def _challengers(self, edges: Array, tau_b: Array) -> list[Members]:
        """By side, the priors in both whole sets that would move these edges most."""

    def _merged(self, edges: Array, other: Array) -> Array:
        """The harder edges or, `by_some`, the easier. A closed range adds nothing to a union."""
        if not self.by_some:
            return array(np.maximum(edges, other))
        gap, other_gap = closed_by(edges), closed_by(other)
        nearer = np.where(gap <= other_gap, edges, other)
        return np.where((gap <= 0) & (other_gap <= 0), np.minimum(edges, other), nearer)

    def over_sets(
        self, tau_b: Array, near: Array | None = None, tried: Sequence[Members] = (), is_known: Mask = False
    ) -> Outermost:
        """For each outcome in arm b. The search starts from the edges `near`, and from the priors `tried`.

        Where it `is_known` that the first of those decide, one for each side, the sets are not searched.
        """
        near = self._guess(tau_b) if near is None else near
        tried = tried or [
            self.probability.likely_extreme(self._tau(side, near[side]), tau_b, axis.direction, self.by_some)
            for side, axis in enumerate(self.axes)
        ]
        deciding = [members.take(np.arange(len(tau_b))) for members in tried[: len(self.axes)]]
        if self.probability.is_single:
            return Outermost(self._under(tried[0], tau_b, near), deciding)
        edges = reduce(self._merged, self.under_each(tried, tau_b, near))
        rows = np.flatnonzero(~np.broadcast_to(is_known, tau_b.shape))
        for _ in range(100):
            if not self.by_some:
                rows = rows[closed_by(edges[:, rows]) <= 0]  # more priors cannot open a closed range
            if not len(rows):
                return Outermost(edges, deciding)
            old = edges[:, rows]
            challengers = self._challengers(old, tau_b[rows])
            for own, new in zip(deciding, challengers, strict=True):
                own.put(rows, new)
            edges[:, rows] = reduce(self._merged, self.under_each(challengers, tau_b[rows], old), old)
            # A closed range that gains little of its gap will stay closed.
            gain = np.abs(edges[:, rows].sum(axis=0) - old.sum(axis=0))
            rows = rows[gain > np.maximum(self._settled, closed_by(edges[:, rows]) / 50)]
        raise SearchError("The search for a decision boundary did not settle.")


class _OneSide(Edges):
    def _under(self, members: Members, tau_b: Array, near: Array) -> Array:
        return self._root(0, members, tau_b, near[0])[None]

    def _challengers(self, edges: Array, tau_b: Array) -> list[Members]:
        return [self._searched(self._in_doubt(0, edges[0]), tau_b)]


class _TwoSides(Edges):
    """Under one pair of priors the probability has one peak along arm a, and an edge on each side of it.

    Where the peak falls short, the edges pass each other by as much, so that they stay continuous. The sum of
    the two positions is then above 0. All priors reach the threshold where their ranges intersect. Some do in
    the union, for which its hull stands.
    """

    def _peak(self, members: Members, tau_b: Array, near: Array) -> tuple[Array, Array]:
        """A position on the first axis that reaches the threshold or else comes nearest, and its chance."""
        threshold, peak = self.probability.threshold, np.clip((near[0] - near[1]) / 2, *self.spans[0])
        height = self.probability.under(members, self._tau(0, peak), tau_b)
        if not len(missed := np.flatnonzero(height < threshold)):
            return peak, height

        def imbalance(tau_a: Array, rows: Array) -> Array:
            own = missed[rows]
            rising, falling = _score(self.probability.by_side(members.take(own), tau_a, tau_b[own]))
            return array((rising - falling) / 2)

        peak[missed] = np.clip(self._solve(0, imbalance, peak[missed], accuracy=0.05), *self.spans[0])
        height[missed] = self.probability.under(
            members.take(missed), self._tau(0, peak[missed]), tau_b[missed]
        )
        # The true peak lies near where both ends are equally at risk, and is only a little higher.
        is_close = _score(height) > special.ndtri(threshold) - 0.5
        if len(short := np.flatnonzero((height < threshold) & is_close)):
            low, high = np.clip([peak[short] - self.scale, peak[short] + self.scale], *self.spans[0])

            def chance(rows: Array, share: Array) -> Array:
                tau_a = self._tau(0, blend(low[rows], high[rows], share))
                return self.probability.under(members.take(short[rows]), tau_a, tau_b[short[rows]])

            height[short], (share,) = maximise(chance, len(short), [scan(4)], noise=1e-7)
            peak[short] = blend(low, high, share)
        return peak, height

    def _under(self, members: Members, tau_b: Array, near: Array) -> Array:
        peak, height = self._peak(members, tau_b, near)
        shortfall = special.ndtri(self.probability.threshold) - _score(height)
        peaks = array([peak, -peak])
        edges = peaks + shortfall * self.scale
        side, row = np.nonzero(np.tile(shortfall <= 0, (2, 1)))
        if len(row):
            start = np.minimum(near, peaks - 0.1 * self.unit)[side, row]
            edges[side, row] = self._root(side, members.take(row), tau_b[row], start, peaks[side, row])
        return array(edges)

    def _challengers(self, edges: Array, tau_b: Array) -> list[Members]:
        """At each edge or, where the range is closed, at its peak."""
        is_closed = closed_by(edges) > 0
        ends = np.where(is_closed, (edges - edges[::-1]) / 2, edges)
        tau_a = np.append(self._in_doubt(0, ends[0]), self._in_doubt(1, ends[1])[~is_closed])
        found, each = self._searched(tau_a, np.append(tau_b, tau_b[~is_closed])), np.arange(len(tau_b))
        return [
            found.take(each),
            found.take(np.where(is_closed, each, len(each) - 1 + np.cumsum(~is_closed))),
        ]


def edges_of(probability: Probability, truths: Array, by_some: bool = False) -> Edges:
    """`truths` are arm a's."""
    return (_OneSide if len(probability.directions) == 1 else _TwoSides)(probability, truths, by_some)
