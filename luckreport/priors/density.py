"""Priors that are not conjugate, and are known by their density along the reported parameter's link."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from luckreport.errors import InputError
from luckreport.families import BaseFamily, Family
from luckreport.numerics.arrays import Array, Values, log_blend
from luckreport.numerics.tabulated import Densities
from luckreport.priors.region import cut_each
from luckreport.priors.sets import PriorSet

Ends = tuple[Values, Values]


@dataclass(frozen=True, kw_only=True)
class DensityPriors(PriorSet, ABC):
    """A member has a positive `spread` and, in some kinds, a positive `location`. Each has a range.

    At one spread, the ratio of two members' densities must be monotone, as it is for a shift of a
    log-concave density. The posteriors then rise with the location.
    """

    spread: Ends
    spread_name: str  # in tables
    location: Ends = (1.0, 1.0)
    location_name: str = ""
    identity: object = field(default_factory=object, compare=False, repr=False)  # kept by `cut` and `replace`

    @abstractmethod
    def densities(self, location: Array, spread: Array) -> Densities:
        """Of the members with these flat coordinates. Each integrates to 1."""

    @abstractmethod
    def width(self, spread: Values) -> Values:
        """About in proportion to the member's sd on the link scale, and equal to it if it has a location."""

    def spread_between(self, lower: Array, upper: Array, share: Array) -> Array:
        """Even steps in the log of the `width`."""
        return log_blend(lower, upper, share)

    @property
    def is_single(self) -> bool:
        return all(bool(np.all(lower == upper)) for lower, upper in (self.location, self.spread))

    @property
    def arrays(self) -> list[Values]:
        return [*self.location, *self.spread]

    def cut(self, rows: Callable[[Values], Array]) -> Self:
        return replace(self, location=cut_each(rows, self.location), spread=cut_each(rows, self.spread))


def with_likelihood(family: BaseFamily, key: str) -> Family:
    """Refuses a family whose likelihood is not one of the reported parameter alone."""
    if not isinstance(family, Family):
        raise InputError(
            f"A {key} prior needs a model with one parameter, and {family.name} has more. For a mean, use "
            "family: normal, with each estimate and its se.",
            key,
        )
    family.likelihood(np.ones(1), np.ones(1))
    return family
