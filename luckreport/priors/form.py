"""What all ways of stating a prior share."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

from pydantic import Field

from luckreport.datasets.spec import DatasetSpec
from luckreport.errors import InputError, faults_under
from luckreport.families import BaseFamily
from luckreport.families.base import check_within
from luckreport.fields import Named, PositiveRange, RangeFromZero, Span
from luckreport.priors.region import Improper
from luckreport.priors.robust import Robust
from luckreport.priors.sets import PriorSet
from luckreport.priors.shape import Shape
from luckreport.priors.space import PriorSpace


@dataclass(frozen=True)
class Context:
    family: BaseFamily
    space: PriorSpace
    folder: Path  # of the scenario file
    medians: Callable[[PriorSet], Span]  # the lowest and the highest of a set; nan if it is improper


class Form(Named):
    keys: ClassVar[tuple[str, ...]]  # any of these selects the form
    for_categories: ClassVar[bool] = False

    discount: RangeFromZero | None = None
    """Multiplies n0 by a factor or a range of factors, at most 1. y0 stays."""
    robust: Robust | None = None
    """Mixes each prior with a vague one: that part's weight or range of weights, or {weight, beta: ...}."""
    sd0: PositiveRange | None = None
    """For normal_unknown_sd: the prior guess of the observations' standard deviation."""
    weibull_shape: Shape | None = Field(None, alias="shape")
    """For a Weibull with an unknown shape: {between: [lower, upper]}, or two percentiles of a lognormal."""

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
        context.space.check_form(self._key(), self.histories())
        prior = context.space.with_shape(self._discounted(context), self.weibull_shape)
        if self.robust is None:
            return prior
        with faults_under("robust"):
            return self.robust.around(prior, context.space, context.medians)

    def _discounted(self, context: Context) -> PriorSet:
        prior = self.shape(context)
        if not prior.regions:
            self._refuse_conjugate_keys()
        for region in prior.regions:
            context.space.complete(region, self._own_sd0())
            context.space.check_y0(region, self._key())
        if self.discount is None:
            return prior
        check_within(self.discount.upper, (0, 1), "a discount", "discount", closed=True)
        if all(isinstance(region, Improper) for region in prior.regions):
            return replace(prior, remark="An improper prior has no strength for its discount to reduce.")
        return prior.discounted(self.discount)

    def _refuse_conjugate_keys(self) -> None:
        if self.discount:
            raise InputError(
                f"A discount multiplies n0, and a {self._key()} prior has none. To let it give way where "
                "the data disagree, use robust with a weight.",
                "discount",
            )
        if self.sd0:
            raise InputError(f"A {self._key()} prior takes no sd0 of its own. Remove it.", "sd0")

    def _own_sd0(self) -> Span | None:
        return self.sd0

    def _key(self) -> str:
        return next(key for key in self.keys if key in self.model_fields_set)
