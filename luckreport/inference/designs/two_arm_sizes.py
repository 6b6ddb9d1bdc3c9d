"""A two-arm rule's power and type I error by the size of arm a, for the search in `sizes`.

Searching both prior sets at every outcome of every size would take hours. But few pairs of priors ever
decide the verdict, and they change slowly with the size. So each fourfold range of sizes gets a shortlist,
whose error is measured against the whole sets. A size whose answer that error could change is settled
with the whole sets.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from luckreport import limits
from luckreport.inference.designs.boundary import NODES, Boundary
from luckreport.inference.designs.drift import null_pairs
from luckreport.inference.designs.edge import Edges, closed_by, edges_of
from luckreport.inference.designs.edge_curve import DOUBT
from luckreport.inference.designs.outcomes import Outcomes, Sizes, chance_within_edges, outcomes
from luckreport.inference.designs.sizes import (
    Chance,
    Requirement,
    Survey,
    bend,
    between,
    size_range,
    tolerant,
)
from luckreport.inference.designs.two_arm import Members, TwoArm
from luckreport.numerics.arrays import Array, array, thinned

_SHORTLIST_RANGE = 4.0
# Quantiles of arm b's outcome at which the deciding priors are found, and others at which they are tested.
_FOUND_AT, _TESTED_AT = array([1e-4, 0.1, 0.9, 1 - 1e-4]), array([3e-3, 0.5, 1 - 3e-3])


class _Shortlist(NamedTuple):
    members: list[Members]  # by criterion
    error: float  # of its edge, in the edge's units


def _at(tau: Array, known: Array, by_side: Array, beyond: float) -> Array:
    return array([np.interp(tau, known, positions, beyond, beyond) for positions in by_side])


def _power_and_risk(chances: Array) -> Array:
    return array([chances[0], chances[1:].max(initial=0)])


@dataclass(frozen=True)
class _Point:
    """What is known at one size. Chances come as (power, risk)."""

    boundary: Boundary
    control: Outcomes  # one row
    doubt: float  # how far `edge` may be off
    edge: Array  # this and the next two have the shape (sides, outcomes of the control)
    hardest: Array  # the critical position lies between these two
    easiest: Array
    truths_a: Array  # the truth, and then any nulls

    def chances(self, critical: Array) -> Array:
        return _power_and_risk(self.boundary.chance_from(critical, self.truths_a, self.control))

    @cached_property
    def lowest(self) -> Array:
        return self.chances(self.hardest)

    @cached_property
    def highest(self) -> Array:
        return self.chances(self.easiest)

    @cached_property
    def likeliest(self) -> Array:
        return self.chances(np.clip(self.boundary.rounded(self.edge), self.easiest, self.hardest))

    def settled(self, chosen: Array) -> "_Point":
        """With the whole sets' critical positions for these outcomes of the control."""
        hardest, easiest = self.hardest.copy(), self.easiest.copy()
        critical = self.boundary.critical(self.control.tau[0, chosen], self.doubt)
        hardest[:, chosen] = easiest[:, chosen] = critical
        return replace(self, hardest=hardest, easiest=easiest)

    @cached_property
    def envelope(self) -> tuple[Array, Array]:
        """Chances that are smooth in the size, below and above the sawtooth.

        A critical count lies between the edge and the edge plus one. `ripple` covers the error of a chance
        at a fractional count.
        """
        if not self.boundary.family.discrete:
            return self.lowest, self.highest

        def between_counts(edge: Array) -> Array:
            boundary, truths = self.boundary, self.truths_a[:, None]
            chances = chance_within_edges(boundary.axes, edge, boundary.sizes[0], truths)
            return _power_and_risk(self.control.expect(chances).clip(0, 1))

        spread = self.boundary.axes[0].spread(self.boundary.sizes[0], self.truths_a).min()
        ripple = 0.5 / max(spread, 1.0) + self.doubt
        return between_counts(self.edge + 1 + ripple), between_counts(self.edge - ripple)


class TwoArmSurveyor:
    """Arm b has `allocation` times the size of arm a, rounded up where sizes are whole."""

    branches = 2
    most_splits = 600

    def __init__(self, rule: TwoArm, truth: Array, allocation: float, requirement: Requirement) -> None:
        self.rule, self.family, self.allocation = rule, rule.family, allocation
        self.truths = np.vstack([truth, null_pairs(rule, truth[1:])])
        self.targets = array(tolerant(requirement, rule.family))
        self.use_shortlists = True
        self._points: dict[float, _Point | None] = {}
        self._deciding: dict[float, list[Members]] = {}
        self._expectations: dict[float, tuple[Array, Array]] = {}
        self._shortlists: dict[int, _Shortlist | None] = {}
        y, shares = self.family.y_of(self.truths), array([1.0, allocation])
        self.smallest, largest = size_range(self.family, self.truths)
        self.largest = largest / shares.max()
        if self.family.discrete:
            variance = (self.family.variance(y) * shares).max()
            self.largest = float(min(self.largest, limits.SEARCHED_VARIANCE / variance))
        if self.family.whole_n:
            self.largest = max(float(np.floor(self.largest)), 2.0)

    def sizes(self, n: float) -> Sizes:
        n_b = n * self.allocation
        return n, float(np.ceil(n_b * (1 - 1e-12))) if self.family.whole_n else n_b

    def drop_shortlists(self) -> None:
        self.use_shortlists, self._points = False, {}

    def _probe(self, n: float, shares: Array) -> tuple[list[Edges], Array]:
        """Each criterion's edges at a size, and these quantiles of arm b's outcome."""
        sizes = self.sizes(n)
        distribution = self.family.sampling(self.family.y_of(self.truths[0, 1]), sizes[1])
        edges = [edges_of(probability, self.truths[:, 0]) for probability in self.rule.probabilities(sizes)]
        return edges, np.unique(distribution.quantile(shares))

    def _deciding_at(self, n: float) -> list[Members]:
        if n not in self._deciding:
            every, tau_b = self._probe(n, _FOUND_AT)
            self._deciding[n] = [Members.distinct(*edges.over_sets(tau_b).deciding) for edges in every]
        return self._deciding[n]

    def _tested(self, first: float, middle: float, last: float) -> _Shortlist:
        every, tau_b = self._probe(middle, _TESTED_AT)
        lists, shortfall = [], 0.0
        for edges, *deciding in zip(every, self._deciding_at(first), self._deciding_at(last), strict=True):
            members = Members.distinct(*deciding)
            by_member = edges.under_shortlist(members, tau_b)
            rough, hardest = by_member.max(axis=0), by_member.argmax(axis=0)
            exact, more = edges.over_sets(tau_b, rough, [members.take(side) for side in hardest])
            # A range that the shortlist closes is closed for the whole sets too.
            missed = np.where(closed_by(rough) > 0, 0, np.abs(exact - rough))
            shortfall = max(shortfall, float(missed.max()) / edges.unit)
            lists.append(Members.distinct(members, *more))
        return _Shortlist(lists, 2 * shortfall)

    def _shortlist(self, n: float) -> _Shortlist | None:
        """From the priors that decide at both ends of n's range. It is tested in the middle."""
        if self.rule.is_single:
            return _Shortlist(self._deciding_at(next(iter(self._deciding), n)), 0.0)
        step = int(np.floor(np.log(n) / np.log(_SHORTLIST_RANGE)))
        if step not in self._shortlists:
            first, middle, last = _SHORTLIST_RANGE ** (step + array([0, 0.5, 1]))
            has_verdict = self.rule.has_verdict(self.sizes(first), self.truths)
            self._shortlists[step] = self._tested(first, middle, last) if has_verdict else None
        return self._shortlists[step]

    def _point(self, n: float) -> _Point | None:
        """None where the rule has no verdict."""
        if n not in self._points:
            self._points[n] = None
            if self.rule.has_verdict(self.sizes(n), self.truths):
                self._points[n] = self._evaluate(n, self._shortlist(n) if self.use_shortlists else None)
        return self._points[n]

    def _evaluate(self, n: float, shortlist: _Shortlist | None) -> _Point:
        sizes, discrete = self.sizes(n), self.family.discrete
        members, error = shortlist or ([], 0.0)
        boundary = Boundary(self.rule.probabilities(sizes), self.truths, shortlists=members)
        control = outcomes(self.family, sizes[1], self.truths[:1, 1], NODES)
        edge = boundary.smooth(control.tau[0])
        if discrete or shortlist:
            error += DOUBT
        doubt = error * boundary.unit
        hardest, easiest = boundary.rounded(edge + doubt), boundary.rounded(edge - doubt)
        point = _Point(boundary, control, doubt, edge, hardest, easiest, self.truths[:, 0])
        if shortlist and (error >= 0.5 or not discrete) and self._is_in_doubt(point):
            return self._evaluate(n, None)
        # The likeliest outcomes in arm b are settled first, and often end the doubt.
        for chosen in (control.weights[0] > share * control.weights.max() for share in (0.2, 0.003, -1)):
            if self._is_in_doubt(point):
                point = point.settled(chosen)
        return point

    def _is_in_doubt(self, point: _Point) -> bool:
        """Whether the doubtful outcomes could take a chance across its target.

        An exposure gets as much again to spare. Otherwise the search would close in, to ten digits, on each
        size at which a doubt begins.
        """
        spare = 0.0 if self.family.whole_n else point.highest - point.lowest
        return bool(np.any((point.lowest - spare < self.targets) & (point.highest + spare >= self.targets)))

    def _rounds(self) -> bool:
        return self.family.whole_n and self.allocation % 1 != 0

    def _expected(self, n_b: float, tau_b: Array) -> Array:
        """The highest expected count of one more observation in arm b. It is nearly linear in the total."""
        if n_b not in self._expectations:
            totals = tau_b[thinned(len(tau_b), 5)]
            means = self.rule.given(self.rule.criteria[0], 1, n_b, totals).mean().ends
            self._expectations[n_b] = totals, np.nan_to_num(self.family.y_of(means).max(axis=0), posinf=1e6)
        return array(np.interp(tau_b, *self._expectations[n_b]))

    def _stray(self, point: _Point, bend: float) -> Array:
        """In counts, how far the edge inside a gap can lie outside its values at the ends."""
        stray = np.full(point.edge.shape, bend * point.boundary.scale)
        if self._rounds():
            # One more observation in arm b moves the edge as its expected count would. Allow twice that.
            expected = self._expected(point.boundary.sizes[1], point.control.tau[0])
            stray += 2 * expected * np.abs(np.diff(point.edge)).max(initial=1 / self.allocation)
        return stray

    def _shared(self, ends: tuple[_Point, _Point], bend: float) -> Array:
        """Chances with the hardest, then the easiest, critical counts in a gap: (2, ends, 2 chances)."""
        ranges = []
        for point in ends:
            hardest, easiest = point.hardest, point.easiest
            if np.any(stray := self._stray(point, bend)):
                hardest = np.maximum(hardest, point.boundary.rounded(point.edge + stray))
                easiest = np.minimum(easiest, point.boundary.rounded(point.edge - stray))
            ranges.append((point.control.tau[0], hardest, easiest))
        shared = []
        for point in ends:
            tau = point.control.tau[0]  # an outcome that is unlikely at the other end could need any count
            hardest = np.max([_at(tau, own, hard, np.inf) for own, hard, _ in ranges], axis=0)
            easiest = np.min([_at(tau, own, easy, -np.inf) for own, _, easy in ranges], axis=0)
            shared.append([point.chances(hardest), point.chances(easiest)])
        return array(shared).swapaxes(0, 1)

    def survey(self, sizes: Array) -> Survey:
        points = [self._point(float(n)) for n in sizes]
        at, lower, upper = np.zeros((3, len(sizes), 2))  # the last axis is (power, risk)
        for i, point in enumerate(points):
            if point:
                at[i] = point.likeliest
                lower[i], upper[i] = point.envelope
        shared = np.zeros((2, 2, len(sizes) - 1, 2))
        shared[1] = 1
        for gap, ((first, last), allowance) in enumerate(zip(pairwise(points), bend(sizes), strict=True)):
            if self.family.discrete and first and last:
                shared[:, :, gap] = self._shared((first, last), allowance)
        lowest, highest = between((lower, upper), (shared[0], shared[1]))
        power, risk = (Chance(at[:, i], lowest[:, i], highest[:, i]) for i in (0, 1))
        wobble = 1 / np.ceil(sizes[:-1] * self.allocation) if self._rounds() else np.zeros(len(sizes) - 1)
        return Survey(power, risk, wobble)
