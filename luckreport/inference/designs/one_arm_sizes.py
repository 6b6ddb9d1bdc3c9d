"""A one-arm rule's power and type I error at many sizes at once, for the search in `sizes`."""

from collections.abc import Callable

import numpy as np

from luckreport.inference.designs.one_arm import Criterion, OneArm
from luckreport.inference.designs.outcomes import (
    OutcomeScale,
    chance_within,
    chance_within_edges,
    likely_range,
)
from luckreport.inference.designs.sizes import Chance, Survey, between, size_range
from luckreport.inference.verdict import margin
from luckreport.numerics.arrays import Array, array, blend
from luckreport.numerics.maximise import maximise, scan
from luckreport.numerics.roots import crossings, outermost_root

# Divided by the count's standard deviation: what interpolation between counts could take off an edge.
_RIPPLE = 2.0


class OneArmSurveyor:
    """Under any prior, the outcomes that reach a threshold form one range. So do those that give `met`."""

    def __init__(self, rule: OneArm, truth: float, nulls: Array) -> None:
        self.rule, self.family, self.truth, self.nulls = rule, rule.family, truth, nulls
        self.truths = np.append(nulls, truth)
        self._sides = [rule.directions(criterion, self.truths[0]) for criterion in rule.criteria]
        self.axes = [OutcomeScale(rule.family, side) for side in sorted(set().union(*self._sides))]
        self._on_an_edge = rule.prior.is_conjugate and all(len(sides) == 1 for sides in self._sides)
        self.branches, self.most_splits = (128, 2_000) if self._on_an_edge else (16, 150)
        self.smallest, self.largest = size_range(self.family, self.truths)

    def sizes(self, n: float) -> tuple[float, ...]:
        return (n,)

    def _best(self, criterion: Criterion, ends: Array, sizes: Array) -> Array:
        """For an event with two ends, two outcomes per size. One reaches the threshold if any does."""

        def lead(rows: Array, share: Array) -> Array:
            own = short[rows]
            return self.rule.margin(blend(ends[own, 0], ends[own, 1], share), sizes[own], criterion)

        peak = ends.mean(axis=1).round() if self.family.discrete else ends.mean(axis=1)
        if len(short := np.flatnonzero(self.rule.margin(peak, sizes, criterion) < 0)):
            _, (share,) = maximise(lead, len(short), [scan(6)], noise=1e-6)
            peak[short] = blend(ends[short, 0], ends[short, 1], share)
        return np.column_stack([np.floor(peak), np.ceil(peak)] if self.family.discrete else [peak, peak])

    def _first_of(self, lead: Callable[[Array, Array], Array], grid: Array) -> Array:
        """The first position at which `lead(position, row)` is 0 or more, or else one just past the grid."""
        changes = crossings(lead, grid, np.arange(len(grid)), whole=self.family.discrete)
        first = np.where(changes.starts_true, grid[:, 0], grid[:, -1] + self.family.discrete)
        np.minimum.at(first, changes.row[changes.rising], changes.x[changes.rising])
        return array(first)

    def _first(self, criterion: Criterion, axis: OutcomeScale, totals: Array, sizes: Array) -> Array:
        """The first position that reaches the threshold, or one just past `totals`, which bracket it."""
        grid, (event, size, threshold) = np.sort(axis.position(totals), axis=1), criterion
        if self._on_an_edge:
            return self._first_of(lambda x, row: self.rule.margin(axis.tau(x), sizes[row], criterion), grid)

        def challenge(rows: Array, position: Array) -> Array:
            """A search of the inside is dear, so it only picks the prior whose own root is then found."""
            position = np.minimum(position, grid[rows, -1])
            worst = self.rule.given(sizes[rows], axis.tau(position)).probability(event, size).lower_at

            def lead(x: Array, row: Array) -> Array:
                posteriors = self.rule.given(sizes[rows[row]], axis.tau(x))
                point = posteriors.point_of(worst.take(row))
                own = posteriors.distribution(point) if size is None else posteriors.predictive(point, size)
                return margin(own.probability(event), threshold)

            return self._first_of(lead, np.maximum(grid[rows], position[:, None]))

        return outermost_root(grid[:, 0], 1, challenge, 1e-10 * np.ptp(grid, axis=1))

    def _edge(self, criterion: Criterion, axis: OutcomeScale, totals: Array, sizes: Array) -> Array:
        """`_first`, or for counts a fraction that rounds up to it, and is no less than the smooth edge.

        The lowest probability over a set has only corners that point upwards, so it reaches the threshold no
        later than the straight line between two counts does.
        """
        first = self._first(criterion, axis, totals, sizes)
        if not self.family.discrete:
            return first
        span = axis.position(totals)
        counts = np.clip([first - 1, first], span.min(axis=1), span.max(axis=1))
        before, at = self.rule.margin(axis.tau(counts), sizes, criterion)
        to_spare = np.where((before < 0) & (at >= 0), at / (at - before), 0.0)
        ripple = _RIPPLE / axis.spread(sizes[:, None], self.truths).min(axis=1)
        return array(first - np.maximum(to_spare - ripple, 0))

    def _edges(self, sizes: Array) -> Array:
        """By side, the position from which the verdict is `met`, or one just past the likely outcomes."""
        likely = likely_range(self.family, sizes[:, None], self.truths)
        ends = np.column_stack([likely.min(axis=(1, 2)), likely.max(axis=(1, 2))])
        proper = np.broadcast_to(self.rule.given(sizes[:, None], ends).proper(), ends.shape).all(axis=1)
        first, last = np.sort([axis.position(ends) for axis in self.axes]).transpose(2, 0, 1)
        edges = array(np.where(proper, first, last + self.family.discrete))
        if not proper.any():
            return edges
        ends, sizes = ends[proper], sizes[proper]
        for criterion, sides in zip(self.rule.criteria, self._sides, strict=True):
            totals = np.hstack([ends, self._best(criterion, ends, sizes)]) if len(sides) > 1 else ends
            for own, axis in zip(edges, self.axes, strict=True):
                if axis.direction in sides:
                    own[proper] = np.maximum(own[proper], self._edge(criterion, axis, totals, sizes))
        return edges

    def _chance(self, sizes: Array, edges: Array, truth: float) -> Chance:
        def within(critical: Array, sizes: Array) -> Array:
            return chance_within(self.axes, critical, sizes, truth)

        if not self.family.discrete:
            at = within(edges, sizes)
            return Chance(at, np.minimum(at[:-1], at[1:]), np.maximum(at[:-1], at[1:]))
        critical = np.ceil(edges)
        ends, counts = array([sizes[:-1], sizes[1:]]), array([critical[:, :-1], critical[:, 1:]])
        own = chance_within_edges(self.axes, edges + 1, sizes, truth), within(critical - 1, sizes)
        shared = within(counts.max(axis=0), ends), within(counts.min(axis=0), ends)
        return Chance(within(critical, sizes), *between(own, shared))

    def survey(self, sizes: Array) -> Survey:
        edges, none = self._edges(sizes), np.zeros(len(sizes))
        risks = [Chance(none, none[1:], none[1:]), *(self._chance(sizes, edges, null) for null in self.nulls)]
        worst = Chance(*(np.max(by_null, axis=0) for by_null in zip(*risks, strict=True)))
        return Survey(self._chance(sizes, edges, self.truth), worst, none[1:])
