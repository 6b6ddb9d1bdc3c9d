"""A decision rule on two arms, and the probabilities on which it turns."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from luckreport.datasets.sample import Sample
from luckreport.families import Family
from luckreport.inference.contrast import Pair
from luckreport.inference.designs.outcomes import Sizes, continued, likely_range, within_all
from luckreport.numerics.arrays import Array, Values, array
from luckreport.numerics.events import Event
from luckreport.numerics.scales import ContrastScale
from luckreport.posteriors import PosteriorSet, posterior_set
from luckreport.priors.sets import PriorSet
from luckreport.search.bounds import Member
from luckreport.search.extreme import Extreme


class Comparison(NamedTuple):
    """One criterion."""

    priors: tuple[PriorSet, PriorSet]
    scale: ContrastScale
    event: Event
    threshold: float

    def ends(self) -> dict[int, float]:
        """The event's ends. The key is 1 for one that arm a's parameter must exceed, else -1."""
        by_sign = {self.scale.direction: self.event.lower, -self.scale.direction: self.event.upper}
        return {sign: end for sign, end in by_sign.items() if np.isfinite(end)}


@dataclass(frozen=True)
class TwoArm:
    """The rule needs all of its criteria. Sizes and totals count only what comes after the data `so_far`."""

    family: Family
    criteria: tuple[Comparison, ...]
    so_far: tuple[Sample, ...]

    @property
    def is_single(self) -> bool:
        return all(prior.is_single for criterion in self.criteria for prior in criterion.priors)

    def given(self, criterion: Comparison, arm: int, n: Values, tau: Values) -> PosteriorSet[Any]:
        sample = continued(self.so_far[arm], n, tau)
        return posterior_set(criterion.priors[arm], self.family, sample).component()

    def has_verdict(self, sizes: Sizes, truths: Array) -> bool:
        """Whether every likely outcome leaves all posteriors proper."""

        def is_proper(criterion: Comparison, arm: int) -> bool:
            if np.all(self.given(criterion, arm, 0.0, 0.0).proper()):
                return True
            likely = likely_range(self.family, sizes[arm], truths[:, arm])
            return bool(np.all(self.given(criterion, arm, sizes[arm], likely).proper()))

        return all(is_proper(criterion, arm) for criterion in self.criteria for arm in (0, 1))

    def probabilities(self, sizes: Sizes) -> list["Probability"]:
        return [Probability(self, criterion, sizes) for criterion in self.criteria]


class Members(NamedTuple):
    """Pairs of priors, one from each arm's set."""

    a: Member
    b: Member

    def take(self, rows: Array) -> "Members":
        return Members(self.a.take(rows), self.b.take(rows))

    def put(self, rows: Array, other: "Members") -> None:
        self.a.put(rows, other.a)
        self.b.put(rows, other.b)

    @property
    def size(self) -> int:
        return int(self.a.table.shape[1])

    @property
    def coordinates(self) -> Array:
        """A column for each pair, by which pairs can be compared."""
        return array(np.nan_to_num(np.vstack([self.a.table, self.b.table])))

    @classmethod
    def joined(cls, *lists: "Members") -> "Members":
        return cls(*(Member.concatenate(arm) for arm in zip(*lists, strict=True)))

    @classmethod
    def distinct(cls, *lists: "Members") -> "Members":
        every = cls.joined(*lists)
        _, first = np.unique(every.coordinates, axis=1, return_index=True)
        return every.take(first)


class Probability:
    """That of a criterion's event at these sizes, by the totals in both arms.

    It has a *side* for each end of the event. Under any prior at all, the posterior rises with its total, so
    the chance of being within one end rises with arm a's total or falls: that is the side's direction.
    """

    whole_only = False  # a posterior exists for fractional counts too

    def __init__(self, rule: TwoArm, criterion: Comparison, sizes: Sizes) -> None:
        self.rule, self.criterion, self.sizes = rule, criterion, sizes
        self.threshold = criterion.threshold
        self.is_single = all(prior.is_single for prior in criterion.priors)
        self.may_have_gaps = not all(own.is_conjugate and len(own.regions) == 1 for own in criterion.priors)
        self._ends = {sign * rule.family.parameter.direction: end for sign, end in criterion.ends().items()}
        self.directions = tuple(sorted(self._ends, reverse=True))

    def pair(self, tau_a: Array, tau_b: Array) -> Pair:
        a = self.rule.given(self.criterion, 0, self.sizes[0], tau_a)
        return Pair(a, self.rule.given(self.criterion, 1, self.sizes[1], tau_b), self.criterion.scale)

    def by_side(self, members: Members, tau_a: Array, tau_b: Array) -> Array:
        """The chance of being within each end, along a new first axis."""
        pair = self.pair(tau_a, tau_b)
        a, b = pair.a.point_of(members.a), pair.b.point_of(members.b)
        ends = array([self._ends[direction] for direction in self.directions])
        return pair.tails(a, b, ends, ends == self.criterion.event.lower)

    def under(self, members: Members, tau_a: Array, tau_b: Array) -> Array:
        return within_all(self.by_side(members, tau_a, tau_b))

    def bound(self, tau_a: Array, tau_b: Array, upper: bool) -> Extreme:
        """Over both whole sets."""
        return self.pair(tau_a, tau_b).probability(self.criterion.event, upper)

    def likely_extreme(self, tau_a: Array, tau_b: Array, direction: int, upper: bool) -> Members:
        """The priors with the most extreme posterior means. They are cheap to find, and often decide."""
        pair = self.pair(tau_a, tau_b)
        a, b = pair.a.mean(), pair.b.mean()
        if (direction == self.rule.family.parameter.direction) == upper:
            return Members(a.upper_at, b.lower_at)
        return Members(a.lower_at, b.upper_at)

    def null_total(self, tau_b: Array, direction: int) -> Array:
        """The total in arm a at which the data alone would put the contrast at that side's end."""
        family, (so_far_a, so_far_b), (n_a, n_b) = self.rule.family, self.rule.so_far, self.sizes
        control = family.theta_of((so_far_b.tau + tau_b) / (so_far_b.n + n_b))
        end = self._ends.get(direction, self._ends.get(-direction))
        null = np.clip(self.criterion.scale.arm_a(control, array(end)), *family.parameter.domain)
        return array((so_far_a.n + n_a) * family.y_of(null) - so_far_a.tau)
