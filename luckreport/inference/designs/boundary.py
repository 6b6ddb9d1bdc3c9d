"""A two-arm rule's critical outcomes in arm a for every outcome in arm b, and the chances that follow."""

from collections.abc import Callable, Sequence
from itertools import zip_longest

import numpy as np
from scipy import special

from luckreport.inference.designs.edge import edges_of
from luckreport.inference.designs.edge_curve import DOUBT, EdgeCurve
from luckreport.inference.designs.outcomes import (
    Outcomes,
    OutcomeScale,
    chance_within,
    outcomes,
)
from luckreport.inference.designs.region import Region
from luckreport.inference.designs.two_arm import Members, Probability
from luckreport.numerics.arrays import Array, array, distinct_rows, in_blocks, thinned

NODES = 3001  # the integrand over arm b is nearly a step if arm a is much the larger


class Boundary:
    """Where all of some probabilities reach their thresholds, for the outcomes likely under `truths`.

    `truths` is an array of (a, b) rows. Positions have a first axis by side, as `axes` has. With
    `shortlists`, one for each probability, the smooth edges are those of the listed priors alone, to within
    `DOUBT`.
    """

    def __init__(
        self,
        probabilities: Sequence[Probability],
        truths: Array,
        by_some: bool = False,
        shortlists: Sequence[Members] = (),
    ) -> None:
        self.family, self.sizes = probabilities[0].rule.family, probabilities[0].sizes
        self._probabilities, self._by_some = probabilities, by_some
        self._curves = [
            EdgeCurve(edges_of(own, truths[:, 0], by_some), truths[:, 1], shortlist)
            for own, shortlist in zip_longest(probabilities, shortlists)
        ]
        every = [curve.edges for curve in self._curves]
        spans = {
            axis.direction: span for own in every for axis, span in zip(own.axes, own.spans, strict=True)
        }
        self.directions = tuple(sorted(spans, reverse=True))
        self.axes = [OutcomeScale(self.family, direction) for direction in self.directions]
        self.spans = array([spans[direction] for direction in self.directions])
        self.is_smooth = len(every) == len(self.axes) == 1 and every[0].probability.is_single
        self.unit, self.scale = every[0].unit, every[0].scale

    def _hardest(self, of_curve: Callable[[EdgeCurve], Array]) -> Array:
        by_side: dict[int, Array] = {}
        for curve in self._curves:
            for axis, edge in zip(curve.edges.axes, of_curve(curve), strict=True):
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

    def has_gap(self, truths: Array) -> bool:
        """Whether likely outcomes between the two limits fall short, which the limits cannot express.

        That takes an event with two ends, and priors with separate peaks or in separate sets.
        """
        doubtful = [own for own in self._probabilities if len(own.directions) == 2 and own.may_have_gaps]
        if not doubtful:
            return False
        truth_a, truth_b = self.family.y_of(truths[thinned(len(truths), 5)]).T[..., None, None]
        tau_a = self.family.sampling(truth_a, self.sizes[0]).quantile(special.ndtr(np.linspace(-3, 3, 9)))
        tau_b = self.family.sampling(truth_b, self.sizes[1]).quantile(array([[0.02], [0.5], [0.98]]))
        (tau_a, tau_b), _ = distinct_rows(tau_a, tau_b)
        least, greatest = self.limits(tau_b)
        inside = (least < tau_a) & (tau_a < greatest)
        return bool(inside.any()) and any(
            (own.bound(tau_a[inside], tau_b[inside], self._by_some).value < 0.99 * own.threshold).any()
            for own in doubtful
        )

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
