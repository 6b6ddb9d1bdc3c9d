"""A set of priors: its regions, and how it was stated."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property, reduce
from typing import Any, Self

import numpy as np

from luckreport.datasets.studies import Studies
from luckreport.fields import Span
from luckreport.numerics.arrays import Array, Values
from luckreport.priors.region import Rectangle, Region, span_of


@dataclass(frozen=True)
class PriorSet:
    """A union of regions. Another kind of prior is a subclass, whose added fields all methods keep.

    One that has no n0 and y0 has no regions, and its ranges of them are nan.
    """

    regions: tuple[Region, ...]
    origin: str = ""  # how the user stated its regions, in words
    remark: str = ""
    discount: Span | None = None
    undiscounted: "PriorSet | None" = None
    studies: Studies | None = None  # the earlier ones that it is made from, if there are several

    @cached_property
    def n0(self) -> Span:
        return _hull([region.n0 for region in self.regions])

    def n0_for(self, censored: Array) -> tuple[Array, Array]:
        """The lowest and highest n0 for each of some samples."""
        ends = [region.n0_at(region.knots[end], censored) for region in self.regions for end in (0, -1)]
        spread = np.broadcast_arrays(censored, *ends)[1:]
        return np.min(spread, axis=0), np.max(spread, axis=0)

    @cached_property
    def y0(self) -> Span:
        return _hull([region.y0 for region in self.regions])

    @cached_property
    def sd0(self) -> Span:
        return _hull([region.sd0 for region in self.regions])

    @property
    def guessed_sd(self) -> Span | None:
        return self.sd0 if any(region.has_sd0 for region in self.regions) else None

    @property
    def is_conjugate(self) -> bool:
        """The regions say all that there is to say, as they do not for a subclass."""
        return type(self) is PriorSet

    @property
    def is_rectangle(self) -> bool:
        return self.is_conjugate and len(self.regions) == 1 and isinstance(self.regions[0], Rectangle)

    @property
    def is_single(self) -> bool:
        if not self.is_rectangle:
            return False
        fixed = self.n0.lower == self.n0.upper and not self.sd0.lower < self.sd0.upper
        first = self.regions[0]
        return fixed and not first.has_height and first.knots[0] == first.knots[1]

    @property
    def arrays(self) -> list[Values]:
        return [part for region in self.regions for part in region.arrays]

    def cut(self, rows: Callable[[Values], Array]) -> Self:
        """Where the set is an array of sets: some of them."""
        return replace(self, regions=tuple(region.cut(rows) for region in self.regions))

    def take(self, rows: Array | int) -> Self:
        """The same by position. A single set stays as it is."""
        return self.cut(lambda part: np.asarray(part)[rows])

    def common_fields(self) -> dict[str, Any]:
        """Those that every kind has, to make one of another kind from."""
        return {field.name: getattr(self, field.name) for field in fields(PriorSet)}

    def with_regions(self, *regions: Region) -> "PriorSet":
        """Other strengths and expectations, of priors that the same data can update."""
        return PriorSet(regions)

    def marginal(self, categories: Sequence[int]) -> "PriorSet":
        whole = self.undiscounted and self.undiscounted.marginal(categories)
        return replace(
            self, regions=tuple(region.marginal(categories) for region in self.regions), undiscounted=whole
        )

    def without_faint(self) -> "PriorSet":
        """Where n0 starts at 0, the part from n0 = 1. Fainter priors spread without limit."""
        regions = []
        for region in self.regions:
            if region.has_y0 and region.knots[0] == 0:
                least = min(1.0, float(region.knots[-1]) / 2)
                region = region.between(least, *(knot for knot in region.knots if knot > least))
            regions.append(region)
        return replace(self, regions=tuple(regions))

    def borrowing(self, share: Array) -> "PriorSet":
        """An array of sets: this one with each of these single discounts in place of its own."""
        full = self.undiscounted or self
        return replace(full, regions=tuple(region.scaled(share) for region in full.regions))

    def discounted(self, factor: Span) -> "PriorSet":
        regions = tuple(region.discounted(factor) for region in self.regions)
        share = " to ".join(f"{100 * end:.7g}%" for end in dict.fromkeys(factor))
        origin = f"{self.origin}, with {share} of its strength borrowed"
        return replace(self, regions=regions, origin=origin, discount=factor, undiscounted=self)


def _hull(spans: Sequence[tuple[Values, Values]]) -> Span:
    lowers, uppers = zip(*spans, strict=True) if spans else ((math.nan,), (math.nan,))
    return span_of(reduce(np.minimum, lowers), reduce(np.maximum, uppers))
