"""Connected sets of conjugate priors, as shapes in the plane of strength and expectation."""

import copy
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from luckreport.fields import Span
from luckreport.numerics.arrays import Array, Mask, Values, array, blend, log_blend, no_float_warnings
from luckreport.numerics.maximise import maximise, scan


class Region(ABC):
    """A connected set: at each s between the first and last knot, y runs from one edge to the other.

    The strength s is n0 and y is y0, except in a `Ray`; τ0 is always s y. The edges are smooth between
    knots. A first knot of 0 is a limit, which the set approaches and does not hold.
    """

    knots: tuple[Values, ...]
    parameters: tuple[Values, ...] = ()  # passed back to `edges`, so that arrays can be cut to rows
    sd0: tuple[Values, Values] = (math.nan, math.nan)
    has_y0 = True
    is_preset = False  # chosen for saying little, so that it cannot conflict with data
    nearest_to_zero = 1e-30  # the share of a strength that stands in for the limit at 0

    @abstractmethod
    def edges(self, s: Array, *parameters: Values) -> tuple[Values, Values]:
        """The lower and upper y. The lower edge has one trough at most, and the upper one peak."""

    def n0_at(self, s: Values, censored: Mask = False) -> Values:
        """The n0 of the members with strength `s`, for data that are censored or not."""
        return s

    def n0_with(self, s: Values, censored: Mask, *parameters: Values) -> Values:
        """The same for some rows of an array of regions, whose parameters these are."""
        return self.n0_at(s, censored)

    def stretches(self) -> tuple[Array, Array]:
        """The s at which each smooth stretch starts and ends, with a stand-in for 0."""
        starts, ends = array(self.knots[:-1]), array(self.knots[1:])
        return np.where(starts > 0, starts, ends * self.nearest_to_zero), ends

    @property
    def has_height(self) -> bool:
        return True

    @property
    def has_sd0(self) -> bool:
        lower = self.sd0[0]
        return isinstance(lower, np.ndarray) or not math.isnan(lower)

    @property
    def arrays(self) -> list[Values]:
        """All that may vary by row, where this is an array of regions."""
        return [*self.knots, *self.parameters, *self.sd0]

    def cut(self, rows: Callable[[Values], Array]) -> "Region":
        region = copy.copy(self)
        region.knots, region.parameters = cut_each(rows, self.knots), cut_each(rows, self.parameters)
        region.sd0 = cut_each(rows, self.sd0)
        return region

    @cached_property
    def turns(self) -> tuple[float, float]:
        """The s of the lowest and of the highest y."""
        starts, ends = (part.repeat(2) for part in self.stretches())

        def height(rows: Array, u: Array) -> Array:
            lower, upper = self.edges(log_blend(starts[rows], ends[rows], u), *self.parameters)
            return np.where(rows % 2, upper, -array(lower))

        best, (u,) = maximise(height, len(starts), [scan(8)])
        s = log_blend(starts, ends, u)
        stretch_of_lowest, stretch_of_highest = best.reshape(-1, 2).argmax(axis=0)
        by_stretch = s.reshape(-1, 2)
        return float(by_stretch[stretch_of_lowest, 0]), float(by_stretch[stretch_of_highest, 1])

    @property
    def y0(self) -> Span:
        if not self.has_y0:
            return Span(math.nan, math.nan)
        lower, upper = (self.edges(array(s), *self.parameters)[side] for side, s in enumerate(self.turns))
        return Span(float(lower), float(upper))

    @property
    def n0(self) -> Span:
        return span_of(self.n0_at(self.knots[0]), self.n0_at(self.knots[-1]))

    def outline(self, points: int = 24) -> tuple[Array, Array]:
        """(s, y) around the boundary."""
        share = np.linspace(0, 1, points)
        starts, ends = self.stretches()
        s = log_blend(starts[:, None], ends[:, None], share).ravel()
        if self.knots[0] == 0:  # even steps in log s would all lie next to 0
            s = np.concatenate([s[:1], ends[0] * share[1:] ** 3, s[points:]])
        lower, upper = (np.broadcast_to(edge, s.shape) for edge in self.edges(s, *self.parameters))
        return np.concatenate([s, s[::-1]]), np.concatenate([lower, upper[::-1]])

    def between(self, *knots: Values) -> "Region":
        """The part of the region from the first of these knots to the last."""
        part = copy.copy(self)
        part.knots = knots
        return part

    def discounted(self, factor: Span) -> "Region":
        return Discounted(self, factor)

    def scaled(self, share: Array) -> "Region":
        """An array of regions: this one under each of some single discounts."""
        return Scaled(self, share)

    def marginal(self, categories: Sequence[int]) -> "Region":
        return self


class Rectangle(Region):
    def __init__(self, n0: tuple[Values, Values], y0: tuple[Values, Values]) -> None:
        self.knots, self.parameters = tuple(n0), tuple(y0)

    @staticmethod
    def point(n0: float, tau0: float) -> "Rectangle":
        """One prior."""
        return Rectangle((n0, n0), (tau0 / n0, tau0 / n0)) if n0 > 0 else Ray(n0, tau0, faded_n0=n0)

    def edges(self, s: Array, *parameters: Values) -> tuple[Values, Values]:
        return parameters[0], parameters[1]

    @property
    def y0(self) -> Span:
        return span_of(*self.parameters) if self.has_y0 else super().y0

    @property
    def has_height(self) -> bool:
        return bool(np.any(self.parameters[0] != self.parameters[1]))

    @cached_property
    def turns(self) -> tuple[float, float]:
        return float(self.knots[-1]), float(self.knots[-1])

    def discounted(self, factor: Span) -> Region:
        result = copy.copy(self)
        result.knots = (self.knots[0] * factor.lower, self.knots[1] * factor.upper)
        return result

    def scaled(self, share: Array) -> Region:
        result = copy.copy(self)
        result.knots = (self.knots[0] * share, self.knots[1] * share)
        return result


class Ray(Rectangle):
    """A proper prior that has no finite y0, since its n0 is not above 0. Its strength s is the discount.

    As s falls from 1 to 0, τ0 falls to 0 and n0 to `faded_n0`.
    """

    has_y0 = False
    nearest_to_zero = 1e-9  # a shape is 1 + n0, which has no digits left for a smaller one

    def __init__(self, n0: float, tau0: float, faded_n0: float) -> None:
        super().__init__((1.0, 1.0), (tau0, tau0))
        self.full_n0, self.faded_n0 = n0, faded_n0

    def n0_at(self, s: Values, censored: Mask = False) -> Values:
        return blend(self.faded_n0, self.full_n0, s)


class Improper(Ray):
    """An improper prior. It has no strength to discount, and it may depend on how the data were sampled."""

    def __init__(self, n0: float, tau0: float, censored_n0: float) -> None:
        super().__init__(n0, tau0, faded_n0=n0)
        self.censored_n0 = censored_n0

    def n0_at(self, s: Values, censored: Mask = False) -> Values:
        return np.where(censored, self.censored_n0, self.full_n0) + np.zeros(np.shape(s))

    def discounted(self, factor: Span) -> Region:
        return self

    def scaled(self, share: Array) -> Region:
        return super().scaled(np.ones(share.shape))


class Scaled(Region):
    """A region whose n0 is multiplied by each entry of an array."""

    def __init__(self, region: Region, share: Array) -> None:
        self.region, self.sd0 = region, region.sd0
        self.knots = tuple(knot * share for knot in region.knots)
        self.parameters = (share, *region.parameters)

    def edges(self, s: Array, *parameters: Values) -> tuple[Values, Values]:
        share, *own = parameters
        return self.region.edges(np.clip(s / share, self.region.knots[0], self.region.knots[-1]), *own)


class Discounted(Region):
    """All that a region sweeps as its n0 is multiplied by a range of factors."""

    def __init__(self, region: Region, factor: Span) -> None:
        self.region, self.factor, self.sd0 = region, factor, region.sd0
        knots = sorted({float(s * f) for s in (*region.knots, *region.turns) for f in factor})
        self.knots = tuple(knots if len(knots) > 1 else knots * 2)

    @no_float_warnings
    def edges(self, s: Array, *parameters: Values) -> tuple[Values, Values]:
        region = self.region
        first, last = (np.clip(s / f, region.knots[0], region.knots[-1]) for f in self.factor[::-1])
        lowest, highest = (np.clip(turn, first, last) for turn in region.turns)
        return region.edges(lowest, *region.parameters)[0], region.edges(highest, *region.parameters)[1]


def cut_each(rows: Callable[[Values], Array], parts: Iterable[Values]) -> Any:
    """Some rows of each array. A single number holds for all rows, and stays."""
    return tuple(rows(part) if np.ndim(part) else part for part in parts)


def span_of(*ends: Values) -> Span:
    """For an array of sets, its ends are arrays."""
    lower, upper = (end if np.ndim(end) else float(end) for end in ends)
    return Span(lower, upper)  # type: ignore[arg-type]
