"""The outcomes of a sample that is yet to be taken, and their chances."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from luckreport import limits
from luckreport.datasets.sample import Sample
from luckreport.errors import InputError
from luckreport.families import Family
from luckreport.numerics.arrays import Array, Values, array, blend
from luckreport.numerics.counts import Count

Sizes = tuple[float, ...]  # one per arm

_UNLIKELY = 1e-14  # the chance left out in each tail


class Outcomes(NamedTuple):
    """Values of τ and their weights, a row per truth."""

    tau: Array
    weights: Array

    def expect(self, values: Array) -> Array:
        return array(np.where(self.weights > 0, values * self.weights, 0.0).sum(axis=-1))


class Verdicts(NamedTuple):
    """The chance of each verdict, an entry per truth."""

    met: Array
    undecided: Array
    not_met: Array

    @classmethod
    def of(cls, by_all: Array, by_some: Array) -> "Verdicts":
        """From the chances that all priors, and that some, reach the threshold."""
        return cls(by_all, np.maximum(by_some - by_all, 0), 1 - by_some)


def continued(so_far: Sample, n: Values, tau: Values) -> Sample:
    return Sample.of(so_far.n + n, so_far.tau + tau, timed=so_far.timed)


def likely_range(family: Family, n: Values, truths: Values) -> Array:
    """The least and the greatest likely τ, on a new last axis."""
    distribution = family.sampling(family.y_of(truths)[..., None], array(n)[..., None])
    return distribution.quantile(_UNLIKELY, np.array([False, True]))


def check_summable(ends: Array) -> None:
    """For counts, from their `likely_range`."""
    if not np.diff(ends).max(initial=0) <= limits.DESIGN_OUTCOMES:
        raise InputError(
            f"At the edge of the rule's event there are too many outcomes to sum; the limit is "
            f"{limits.DESIGN_OUTCOMES:,}. Check the event's value and its unit."
        )


def spread_outcomes(family: Family, n: float, truths: Array, points: int) -> Array:
    """Values of τ across the likely ones, a row per truth. They hold every likely count if that fits."""
    if not family.discrete:
        return outcomes(family, n, truths, points).tau
    first, last = likely_range(family, n, truths).T
    return array(np.linspace(first, last, int(min(points, (last - first).max() + 1)), axis=1).round())


def outcomes(family: Family, n: float, truths: Array, points: int, reach: float = 7.5) -> Outcomes:
    """Every likely count, or `points` quadrature nodes within `reach` normal scores."""
    distribution = family.sampling(family.y_of(truths)[:, None], n)
    if isinstance(distribution, Count):
        check_summable(ends := likely_range(family, n, truths))
        first, last = np.hsplit(ends, 2)
        counts = first + np.arange((last - first).max() + 1)
        return Outcomes(np.minimum(counts, last), np.where(counts <= last, distribution.mass(counts), 0.0))
    scores = np.linspace(-reach, reach, points)
    weights = np.exp(-(scores**2) / 2)
    nodes = distribution.quantile(special.ndtr(-np.abs(scores)), scores > 0)
    return Outcomes(nodes, np.broadcast_to(weights / weights.sum(), nodes.shape))


@dataclass(frozen=True)
class OutcomeScale:
    """A scale for τ on which larger positions favour the event: a rule is met from a critical position on.

    A position is the count, or a measurement's total on its link scale, times `direction`.
    """

    family: Family
    direction: int  # 1 if a large τ favours the event, else -1

    def position(self, tau: Values) -> Array:
        return array(self.direction * self.family.sampling(1.0, 1.0).link.forward(tau))

    def tau(self, position: Values) -> Array:
        return array(self.family.sampling(1.0, 1.0).link.back(self.direction * position) + 0.0)

    def chance_from(self, position: Array, n: Values, truth: Values) -> Array:
        """Of an outcome at that position or beyond."""
        distribution, rising = self.family.sampling(self.family.y_of(truth), n), self.direction > 0
        if self.family.discrete and rising:
            return distribution.tail(position - 1, True)
        return distribution.tail(self.tau(position), rising)

    def spread(self, n: Values, truths: Values) -> Array:
        """About one standard deviation of the position."""
        y = self.family.y_of(truths)
        if self.family.discrete:
            return np.sqrt(n * self.family.variance(y))
        distribution = self.family.sampling(y, n)
        median, one_above = (self.position(distribution.quantile(share)) for share in (0.5, 0.84))
        return array(np.abs(one_above - median))


def within_all(by_side: Array) -> Array:
    """The chance of a range, from that of being within each of its one or two ends, along the first axis."""
    return array(np.maximum(by_side.sum(axis=0) - (len(by_side) - 1), 0))


def chance_within(axes: Sequence[OutcomeScale], critical: Array, n: Values, truth: Values) -> Array:
    """Of an outcome at or beyond the critical position on every axis."""
    by_side = [axis.chance_from(own, n, truth) for axis, own in zip(axes, critical, strict=True)]
    return within_all(array(by_side))


def chance_within_edges(axes: Sequence[OutcomeScale], edges: Array, n: Values, truth: Values) -> Array:
    """The same for fractional counts, by interpolation. At z standard deviations, that is off by about
    z / (8 sd) counts.
    """
    by_side = []
    for axis, edge in zip(axes, edges, strict=True):
        below, above = (axis.chance_from(np.floor(edge) + step, n, truth) for step in (0, 1))
        by_side.append(blend(below, above, edge % 1))
    return within_all(array(by_side))
