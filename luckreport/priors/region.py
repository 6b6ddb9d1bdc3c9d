"""The geometry of a set of priors."""

import copy
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from luckreport.fields import Span
from luckreport.numerics.arrays import Array, Values, array, log_blend
from luckreport.numerics.search import maximise, scan


class Region(ABC):
    """A connected set: at each s between the first and last knot, y runs from one edge to the other.

    A member has n0 = `weight` s and τ0 = s y. The weight is 1, so that (s, y) is (n0, y0), except for a
    prior that has no finite y0. The edges are smooth between knots.
    """

    knots: tuple[Values, ...]
    parameters: tuple[Values, ...] = ()  # passed back to `edges`, so that arrays can be cut to rows
    weight: float = 1.0
    sd0: tuple[Values, Values] = (math.nan, math.nan)

    @abstractmethod
    def edges(self, s: Array, *parameters: Values) -> tuple[Values, Values]:
        """The lower and upper y. The lower edge has one trough at most, and the upper one peak."""

    @property
    def has_y0(self) -> bool:
        return self.weight > 0

    @property
    def has_height(self) -> bool:
        return True

    @cached_property
    def turns(self) -> tuple[float, float]:
        """The s of the lowest and of the highest y."""
        starts, ends = array(self.knots[:-1]).repeat(2), array(self.knots[1:]).repeat(2)

        def height(rows: Array, u: Array) -> Array:
            lower, upper = self.edges(log_blend(starts[rows], ends[rows], u), *self.parameters)
            return np.where(rows % 2, upper, -array(lower))

        best, u = maximise(height, len(starts), [scan(8)])
        s = log_blend(starts, ends, u)
        return float(s[::2][best[::2].argmax()]), float(s[1::2][best[1::2].argmax()])

    @property
    def y0(self) -> Span:
        if not self.has_y0:
            return Span(math.nan, math.nan)
        lower, upper = (self.edges(array(s), *self.parameters)[side] for side, s in enumerate(self.turns))
        return Span(float(lower), float(upper))

    @property
    def n0(self) -> Span:
        return Span(*sorted(float(self.weight * self.knots[end]) for end in (0, -1)))

    def outline(self, points: int = 24) -> tuple[Array, Array]:
        """(s, y) around the boundary."""
        share = np.linspace(0, 1, points)
        s = np.concatenate([log_blend(start, end, share) for start, end in pairwise(self.knots)])
        lower, upper = (np.broadcast_to(edge, s.shape) for edge in self.edges(s, *self.parameters))
        return np.concatenate([s, s[::-1]]), np.concatenate([lower, upper[::-1]])

    def between(self, *knots: Values) -> "PriorSet":
        """The part of the region from the first of these knots to the last."""
        part = copy.copy(self)
        part.knots = knots
        return PriorSet((part,))

    def discounted(self, factor: Span) -> "Region":
        return Discounted(self, factor)

    def marginal(self, categories: Sequence[int]) -> "Region":
        return self


class Rectangle(Region):
    def __init__(self, n0: tuple[Values, Values], y0: tuple[Values, Values], weight: float = 1.0) -> None:
        self.knots, self.parameters, self.weight = tuple(n0), tuple(y0), weight

    @classmethod
    def point(cls, n0: float, tau0: float) -> "Rectangle":
        if n0 > 0:
            return cls((n0, n0), (tau0 / n0, tau0 / n0))
        return cls((1.0, 1.0), (tau0, tau0), weight=n0)

    def edges(self, s: Array, *parameters: Values) -> tuple[Values, Values]:
        return parameters[0], parameters[1]

    @property
    def has_height(self) -> bool:
        return bool(np.any(self.parameters[0] != self.parameters[1]))

    @cached_property
    def turns(self) -> tuple[float, float]:
        return float(self.knots[0]), float(self.knots[0])

    def discounted(self, factor: Span) -> Region:
        result = copy.copy(self)
        result.knots = (self.knots[0] * factor.lower, self.knots[1] * factor.upper)
        return result


class Discounted(Region):
    """All that a region sweeps as its n0 is multiplied by a range of factors."""

    def __init__(self, region: Region, factor: Span) -> None:
        self.region, self.factor, self.sd0 = region, factor, region.sd0
        knots = sorted({float(s * f) for s in (*region.knots, *region.turns) for f in factor})
        self.knots = tuple(knots if len(knots) > 1 else knots * 2)

    def edges(self, s: Array, *parameters: Values) -> tuple[Values, Values]:
        region = self.region
        first, last = (np.clip(s / f, region.knots[0], region.knots[-1]) for f in self.factor[::-1])
        lowest, highest = (np.clip(turn, first, last) for turn in region.turns)
        return region.edges(lowest, *region.parameters)[0], region.edges(highest, *region.parameters)[1]


@dataclass(frozen=True)
class PriorSet:
    """A union of regions."""

    regions: tuple[Region, ...]
    origin: str = ""  # how the user stated it, in words
    remark: str = ""
    discount: Span | None = None
    undiscounted: "PriorSet | None" = None

    @property
    def n0(self) -> Span:
        return _hull([region.n0 for region in self.regions])

    @property
    def y0(self) -> Span:
        return _hull([region.y0 for region in self.regions])

    @property
    def sd0(self) -> Span:
        return _hull([region.sd0 for region in self.regions])

    @property
    def is_rectangle(self) -> bool:
        return len(self.regions) == 1 and isinstance(self.regions[0], Rectangle)

    @property
    def is_single(self) -> bool:
        fixed = self.n0.lower == self.n0.upper and not self.sd0.lower < self.sd0.upper
        first = self.regions[0]
        return self.is_rectangle and fixed and not first.has_height and first.knots[0] == first.knots[1]

    def cut(self, rows: Callable[[Values], Array]) -> "PriorSet":
        """Where the set is an array of sets: some of them."""
        regions = tuple(map(copy.copy, self.regions))
        for region in regions:
            for name in ("knots", "parameters", "sd0"):
                setattr(region, name, tuple(rows(x) if np.ndim(x) else x for x in getattr(region, name)))
        return PriorSet(regions)

    def marginal(self, categories: Sequence[int]) -> "PriorSet":
        whole = self.undiscounted and self.undiscounted.marginal(categories)
        return replace(
            self, regions=tuple(region.marginal(categories) for region in self.regions), undiscounted=whole
        )

    def discounted(self, factor: Span) -> "PriorSet":
        regions = tuple(region.discounted(factor) for region in self.regions)
        return PriorSet(regions, f"{self.origin}, discounted by {factor}", self.remark, factor, self)


def _hull(spans: Sequence[tuple[Values, Values]]) -> Span:
    ends = array(spans)
    return Span(float(ends.min()), float(ends.max()))
