"""What all ways of stating a prior share."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

from luckreport.datasets.spec import DatasetSpec
from luckreport.errors import InputError
from luckreport.families import Family
from luckreport.families.base import State, check_within
from luckreport.fields import Named, PositiveRange, RangeFromZero
from luckreport.priors.region import Improper, PriorSet, Ray, Rectangle


@dataclass(frozen=True)
class Context:
    family: Family
    folder: Path  # of the scenario file
    categories: list[str]


def single_prior(family: Family, n0: float, tau0: float, censored_n0: float | None = None) -> Rectangle:
    """The region that holds one conjugate prior."""
    if n0 > 0:
        return Rectangle.point(n0, tau0)
    if not family.is_proper(State(n0, tau0)):
        return Improper(n0, tau0, n0 if censored_n0 is None else censored_n0)
    # Multiplying such an n0 by a discount would not lower the shape, so the shape itself is multiplied.
    return Ray(n0, tau0, faded_n0=family.shapeless_n0)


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
        family = context.family
        if family.by_category and not self.for_categories:
            raise InputError(
                "Categories take n0 with y0 per category, dirichlet, preset, historical or any_of."
            )
        prior = self.shape(context)
        if self.sd0 and not family.free_spread:
            raise InputError("sd0 belongs to the normal_unknown_sd family. Remove it.", "sd0")
        for region in prior.regions:
            if self.sd0 and not region.sd0[0] > 0:
                region.sd0 = self.sd0
            if family.free_spread and not region.sd0[0] > 0:
                raise InputError(
                    "Add sd0: the prior guess, or range, of the observations' standard deviation."
                )
            if not family.by_category and region.has_y0:
                for end in region.y0:
                    check_within(end, family.y_domain, f"y0 (the {family.y_words})", self._key(), closed=True)
        if self.discount is None:
            return prior
        check_within(self.discount.upper, (0, 1), "a discount", "discount", closed=True)
        if all(isinstance(region, Improper) for region in prior.regions):
            return replace(prior, remark="An improper prior has no strength for its discount to reduce.")
        return prior.discounted(self.discount)

    def _key(self) -> str:
        return next(key for key in self.keys if key in self.model_fields_set)
