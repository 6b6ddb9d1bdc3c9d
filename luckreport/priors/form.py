"""What all ways of stating a prior share."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

from luckreport.datasets.spec import DatasetSpec
from luckreport.families import BaseFamily
from luckreport.families.base import check_within
from luckreport.fields import Named, PositiveRange, RangeFromZero, Span
from luckreport.priors.region import Improper, PriorSet
from luckreport.priors.space import PriorSpace


@dataclass(frozen=True)
class Context:
    family: BaseFamily
    space: PriorSpace
    folder: Path  # of the scenario file


class Form(Named):
    keys: ClassVar[tuple[str, ...]]  # any of these selects the form
    for_categories: ClassVar[bool] = False

    discount: RangeFromZero | None = None
    """Multiplies n0 by a factor or a range of factors, at most 1. y0 stays."""
    sd0: PositiveRange | None = None
    """For normal_unknown_sd: the prior guess of the observations' standard deviation."""

    @abstractmethod
    def shape(self, context: Context) -> PriorSet:
        """The set before any discount."""

    def categories(self) -> list[str]:
        """The categories that this prior names."""
        return []

    def histories(self) -> list[DatasetSpec]:
        """The earlier data that this prior is made from."""
        return []

    def build(self, context: Context) -> PriorSet:
        context.space.admit(self.for_categories)
        prior = self.shape(context)
        for region in prior.regions:
            context.space.complete(region, self._own_sd0())
            context.space.check_y0(region, self._key())
        if self.discount is None:
            return prior
        check_within(self.discount.upper, (0, 1), "a discount", "discount", closed=True)
        if all(isinstance(region, Improper) for region in prior.regions):
            return replace(prior, remark="An improper prior has no strength for its discount to reduce.")
        return prior.discounted(self.discount)

    def _own_sd0(self) -> Span | None:
        return self.sd0

    def _key(self) -> str:
        return next(key for key in self.keys if key in self.model_fields_set)
