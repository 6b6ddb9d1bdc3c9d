"""A decision rule on two arms, and its edge: the outcome in arm a at which it turns, given arm b's.

The verdict is ordered in arm a's statistic, so the edge is one root. A posterior exists for fractional
counts too, which makes the edge a continuous curve even where the outcomes are whole.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from luckreport.datasets.sample import Sample
from luckreport.families import Family
from luckreport.inference.contrast import Pair
from luckreport.inference.designs.outcomes import OutcomeScale, likely_range
from luckreport.inference.verdict import margin
from luckreport.numerics.arrays import Array, array
from luckreport.numerics.events import Event
from luckreport.numerics.roots import find_root, outermost_root
from luckreport.numerics.scales import ContrastScale
from luckreport.posteriors import conjugate_set
from luckreport.priors.region import PriorSet
from luckreport.search.bounds import Member

Sizes = tuple[float, ...]  # one per arm

_CERTAIN = 1e-15  # keeps the normal score of a probability finite
_OVERHANG = 1.5  # how many units an edge may lie outside the span; not whole, so that it is near no count


@dataclass(frozen=True)
class TwoArm:
    family: Family
    priors: tuple[PriorSet, PriorSet]
    scale: ContrastScale
    event: Event
    threshold: float

    @property
    def axis(self) -> OutcomeScale:
        return OutcomeScale(
            self.family, self.event.side * self.scale.direction * self.family.parameter.direction
        )

    @property
    def is_single(self) -> bool:
        return all(prior.is_single for prior in self.priors)

    def on_boundary(self, controls: Array) -> Array:
        """Arm a's parameter at which the contrast equals the event's end, whether or not it can be taken."""
        end = self.event.lower if self.event.side > 0 else self.event.upper
        return self.scale.arm_a(controls, end)

    def given(self, sizes: Sizes, tau_a: Array, tau_b: Array) -> Pair:
        a = conjugate_set(self.family, self.priors[0], Sample.of(sizes[0], tau_a))
        b = conjugate_set(self.family, self.priors[1], Sample.of(sizes[1], tau_b))
        return Pair(a, b, self.scale)

    def has_verdict(self, sizes: Sizes, truths: Array) -> bool:
        """Whether every likely outcome leaves both posteriors proper."""
        if all(np.all(conjugate_set(self.family, prior).proper()) for prior in self.priors):
            return True
        pair = self.given(sizes, *(likely_range(self.family, sizes[arm], truths[:, arm]) for arm in (0, 1)))
        return bool(np.all(pair.a.proper() & pair.b.proper()))


class Members(NamedTuple):
    """Pairs of priors, one from each arm's set."""

    a: Member
    b: Member

    def take(self, rows: Array) -> "Members":
        return Members(self.a.take(rows), self.b.take(rows))

    @classmethod
    def distinct(cls, *lists: "Members") -> "Members":
        every = cls(*(Member.concatenate(arm) for arm in zip(*lists, strict=True)))
        coordinates = np.nan_to_num(np.vstack([every.a.table, every.b.table]))
        _, first = np.unique(coordinates, axis=1, return_index=True)
        return every.take(first)


class Edge:
    """The edge at one pair of sizes, for all priors or `by_some`, as a position on the rule's axis.

    It is sought within `span`, which holds the likely outcomes under arm a's `truths`.
    """

    def __init__(self, rule: TwoArm, sizes: Sizes, truths: Array, by_some: bool = False) -> None:
        self.rule, self.sizes, self.by_some, self.axis = rule, sizes, by_some, rule.axis
        family = rule.family
        ends = sizes[0] * array(family.y_domain)
        if np.isinf(ends).any():
            likely = likely_range(family, sizes[0], truths)
            ends = array([ends[0] if family.discrete else likely.min(), likely.max()])
        self.span = np.sort(self.axis.position(ends))
        spread = self.axis.spread(sizes[0], truths)
        self.unit = 1.0 if family.discrete else float(spread.min())
        # About the step in position that adds one to the normal score of the probability.
        self.scale = max(float(spread.max()), self.unit) * float(np.sqrt(1 + sizes[0] / sizes[1]))

    def _given(self, position: Array, tau_b: Array) -> Pair:
        return self.rule.given(self.sizes, self.axis.tau(np.clip(position, *self.span)), tau_b)

    def _chance(self, members: Members, position: Array, tau_b: Array) -> Array:
        pair = self._given(position, tau_b)
        a, b = pair.a.point_of(members.a), pair.b.point_of(members.b)
        return pair.chance(a, b, self.rule.event)

    def reached(self, position: Array, tau_b: Array) -> Array:
        """Whether these outcomes reach the threshold, from a search of both whole sets."""
        bound, _ = self._given(position, tau_b).probability(self.rule.event, self.by_some)
        return margin(bound, self.rule.threshold) >= 0

    def _root(self, members: Members, tau_b: Array, start: Array) -> Array:
        """For one pair of priors per outcome. Normal scores are nearly linear in the position, so the
        secant steps are few. Outside the span they go on as a straight line, so there is always a root.
        """
        target = special.ndtri(self.rule.threshold)

        def excess(x: Array, rows: Array) -> Array:
            chance = np.clip(self._chance(members.take(rows), x, tau_b[rows]), _CERTAIN, 1 - _CERTAIN)
            return array(special.ndtri(chance) - target + (x - np.clip(x, *self.span)) / self.scale)

        rows = np.arange(len(tau_b))
        root = find_root(
            excess, start, rows, slope=1 / self.scale, tolerance=1e-6, resolution=1e-8 * self.unit
        )
        overhang = _OVERHANG * self.unit
        return array(np.clip(root, self.span[0] - overhang, self.span[1] + overhang))

    def _guess(self, tau_b: Array) -> Array:
        """The edge as it would be with no prior and normal errors."""
        family, (n_a, n_b) = self.rule.family, self.sizes
        null = np.clip(self.rule.on_boundary(family.theta_of(tau_b / n_b)), *family.parameter.domain)
        guess = self.axis.position(n_a * family.y_of(null)) + special.ndtri(self.rule.threshold) * self.scale
        return array(np.clip(np.nan_to_num(guess), *self.span))

    def _outermost(
        self, tau_b: Array, members: Members, challenger: Callable[[Array, Array], Members]
    ) -> Array:
        """The last root over the priors (`by_some`, the first). `challenger(position, tau_b)` gives those
        whose probability is most extreme there. `members` are the first to try, and end as the last tried.
        """

        def challenge(rows: Array, position: Array) -> Array:
            challengers = challenger(position, tau_b[rows])
            members.a.put(rows, challengers.a)
            members.b.put(rows, challengers.b)
            return self._root(challengers, tau_b[rows], position)

        start = self._root(members, tau_b, self._guess(tau_b))
        return outermost_root(start, -1 if self.by_some else 1, challenge, 1e-5 * self.unit)

    def over_sets(self, tau_b: Array) -> tuple[Array, Members]:
        """The edge for each outcome in arm b, and the priors that decide it."""

        def searched(position: Array, tau_b: Array) -> Members:
            return Members(*self._given(position, tau_b).probability(self.rule.event, self.by_some).members)

        # The priors with the most extreme posterior means are cheap to find, and often the deciding ones.
        pair = self._given(self._guess(tau_b), tau_b)
        a, b = pair.a.mean(), pair.b.mean()
        if (self.rule.event.side == self.rule.scale.direction) == self.by_some:
            members = Members(a.upper_at, b.lower_at)
        else:
            members = Members(a.lower_at, b.upper_at)
        return self._outermost(tau_b, members, searched), members

    def over(self, shortlist: Members, tau_b: Array) -> Array:
        """The edge if the sets held only these pairs: tens of times cheaper than a search of both."""
        first = shortlist.take(np.zeros(len(tau_b), dtype=int))
        if len(shortlist.a.n0) == 1:
            return self._root(first, tau_b, self._guess(tau_b))

        def most_extreme(position: Array, tau_b: Array) -> Members:
            chances = self._chance(shortlist, position[:, None], tau_b[:, None])
            return shortlist.take(chances.argmax(axis=1) if self.by_some else chances.argmin(axis=1))

        return self._outermost(tau_b, first, most_extreme)
