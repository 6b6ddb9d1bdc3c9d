"""Robust priors: each member π of a set becomes (1 - w) π + w vague, for every w in a range."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Annotated, Any, Self

import numpy as np
from pydantic import AfterValidator

from luckreport.errors import InputError
from luckreport.families.base import State, check_within
from luckreport.fields import Parsed, Range, Span, parse_range
from luckreport.numerics.arrays import Array, Values
from luckreport.priors.part import Part
from luckreport.priors.region import Improper, cut_each
from luckreport.priors.sets import PriorSet
from luckreport.priors.space import PriorSpace


@dataclass(frozen=True, kw_only=True)
class RobustPriors(PriorSet):
    """Its regions and its discount are those of the borrowed part."""

    borrowed: PriorSet
    weight: tuple[Values, Values]  # the range of the vague part's
    vague: State

    def around(self, borrowed: PriorSet) -> Self:
        """With another borrowed part."""
        return replace(self, regions=borrowed.regions, borrowed=borrowed)

    def weighted(self, weight: Values) -> Self:
        """With one weight in place of the range. An array of weights gives an array of sets."""
        return replace(self, weight=(weight, weight))

    @property
    def is_single(self) -> bool:
        return self.borrowed.is_single and bool(np.all(self.weight[0] == self.weight[1]))

    @property
    def arrays(self) -> list[Values]:
        return [*self.borrowed.arrays, *self.weight, self.vague.n0, self.vague.tau0]

    def cut(self, rows: Callable[[Values], Array]) -> Self:
        lower, upper, n0, tau0 = cut_each(rows, (*self.weight, self.vague.n0, self.vague.tau0))
        vague = self.vague._replace(n0=n0, tau0=tau0)
        return replace(self.around(self.borrowed.cut(rows)), weight=(lower, upper), vague=vague)

    def without_faint(self) -> PriorSet:
        return self.around(self.borrowed.without_faint())

    def borrowing(self, share: Array) -> PriorSet:
        return self.around(self.borrowed.borrowing(share))


def _weight(weight: Span) -> Span:
    for end in weight:
        check_within(end, (0, 1), "a weight", closed=True)
    return weight


Weight = Annotated[Range, AfterValidator(_weight)]


class RobustSpec(Part):
    """The vague part, and its weight."""

    weight: Weight

    def around(
        self, borrowed: PriorSet, space: PriorSpace, medians: Callable[[PriorSet], Span]
    ) -> RobustPriors:
        space.check_mixtures()
        if any(isinstance(region, Improper) for region in borrowed.regions):
            raise InputError(
                "This prior is improper, so the data could give it no weight against the vague part. "
                "Use a proper prior, or remove robust."
            )
        if self.model_fields_set == {"weight"}:
            vague = _default_vague(borrowed.undiscounted or borrowed, space, medians)
        else:
            vague = self.state(space)
        return RobustPriors(**borrowed.common_fields(), borrowed=borrowed, weight=self.weight, vague=vague)


def _default_vague(borrowed: PriorSet, space: PriorSpace, medians: Callable[[PriorSet], Span]) -> State:
    """The family's weakest sensible prior, centred on the middle of the set's medians before any discount."""
    family = space.family.component
    y = float(family.y_of(sum(medians(borrowed)) / 2))
    sd0 = float(np.mean(borrowed.sd0))
    if math.isnan(y):  # the reported parameter is the spread
        y = float(np.mean(borrowed.y0))
    if family.y_domain == (0, math.inf) and y < borrowed.y0.lower / 10:
        raise InputError(
            "This prior is so skewed that its median is below a tenth of its best guess, and a part that is "
            "centred there would not be vague. State the vague part beside the weight."
        )
    vague = State(*family.vague(np.float64(y)), sd0)
    if not (np.isfinite(vague.n0 + vague.tau0) and family.is_proper(vague)):
        raise InputError("This prior has no centre for a default vague part. State one beside the weight.")
    return vague


def _robust(value: Any) -> RobustSpec:
    if isinstance(value, dict):
        return RobustSpec.model_validate(value)
    return RobustSpec(weight=_weight(parse_range(value)))


Robust = Annotated[RobustSpec, Parsed(_robust, written=Range | RobustSpec)]
