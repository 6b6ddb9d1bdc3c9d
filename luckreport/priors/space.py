"""The space in which a family's conjugate priors lie. Prior forms leave to it what differs by family."""

from collections.abc import Sequence
from functools import singledispatch
from typing import ClassVar

import numpy as np

from luckreport import limits
from luckreport.datasets.sample import Sample
from luckreport.datasets.spec import DatasetSpec
from luckreport.errors import InputError
from luckreport.families import BaseFamily
from luckreport.families.base import check_within
from luckreport.families.categorical import Categorical
from luckreport.families.normal_unknown_sd import NormalUnknownSd
from luckreport.fields import Span
from luckreport.numerics.arrays import Array
from luckreport.numerics.weibull.members import ShapePrior
from luckreport.priors.box import Box
from luckreport.priors.region import Improper, Ray, Rectangle, Region
from luckreport.priors.sets import PriorSet

Stated = Span | dict[str, Span]  # one range, or one for each category


class PriorSpace:
    """A prior is a strength n0 and one expectation y0."""

    coordinates: ClassVar[tuple[str, ...]] = ("n0", "y0")

    def __init__(self, family: BaseFamily) -> None:
        self.family = family
        self.categories: list[str] = []

    def admit(self, for_categories: bool) -> None:
        """Refuses a form that cannot state a prior here."""

    def stated(self, n0: Span, y0: Stated, key: str) -> Rectangle:
        """From ranges as a scenario writes them."""
        self.family.require_observations("n0", "n0")
        if isinstance(y0, dict):
            raise InputError(
                f"For the {self.family.name} family, {key} is one number or [lower, upper].", key
            )
        return Rectangle(n0, y0)

    def check_guess(self, key: str) -> None:
        """Refuses a guess of the reported parameter in place of y0, where it cannot stand for it."""

    def guessed(self, n0: Span, guess: Span, key: str) -> PriorSet:
        """From a guess of the reported parameter."""
        family = self.family
        for end in guess:  # an end may touch the edge where its y0 is finite
            family.check_parameter(end, key, closed=abs(float(family.y_of(end))) < float("inf"))
        y0 = Span(*sorted(float(family.y_of(end)) for end in guess))
        if not max(map(abs, y0)) < 1e280:
            raise InputError(f"The statistic of {guess} leaves floating-point range. Use another unit.", key)
        return PriorSet((Rectangle(n0, y0),), f"A guess of {guess} for the {family.parameter.words}")

    def check_form(self, key: str, histories: Sequence[DatasetSpec]) -> None:
        """Refuses the form with this key, and these earlier data, if the scenario's data cannot update it."""

    def with_shape(self, prior: PriorSet, shape: ShapePrior | None) -> PriorSet:
        """With what a form states about a Weibull shape."""
        if shape:
            raise InputError(
                "shape belongs to the weibull family without known.shape. Remove one of the two.", "shape"
            )
        return prior

    def check_data(self, prior: PriorSet, name: str, sample: Sample) -> None:
        """Refuses a dataset that is too small for this prior, where more data are not all that it takes."""

    def preset(self, name: str) -> Rectangle:
        conjugate = self.family.component
        return self.single(*conjugate.presets()[name], conjugate.censored_n0(name))

    def single(self, n0: float, tau0: float, censored_n0: float | None = None) -> Rectangle:
        """The region that holds one conjugate prior."""
        conjugate = self.family.component
        if n0 > 0:
            return Rectangle.point(n0, tau0)
        if not conjugate.is_proper(Sample.of(0, 0).updating(n0, tau0)):
            return Improper(n0, tau0, n0 if censored_n0 is None else censored_n0)
        # Multiplying such an n0 by a discount would not lower the shape, so the shape itself is multiplied.
        return Ray(n0, tau0, faded_n0=conjugate.shapeless_n0)

    def near_ignorance(self, n0: Span) -> Rectangle:
        return Rectangle(n0, self.family.y_domain)

    def spanning(self, n0: float, means: Array, groups: Sample) -> Rectangle:
        """From earlier data: every expectation between the groups' means, which lie along the first axis."""
        return Rectangle((n0, n0), (means.min(), means.max()))

    def with_jeffreys(self, data: Sample) -> str:
        """Advice: the textbook prior that Jeffreys' prior becomes with these data."""
        conjugate = self.family.component
        if "jeffreys" in conjugate.presets():
            state = data.take(0).updating(*conjugate.presets()["jeffreys"])
            textbook = conjugate.as_textbook(state)
            form = textbook.name.lower()
            if conjugate.is_proper(state) and form in conjugate.textbook_forms:
                numbers = ", ".join(f"{key}: {float(x):.12g}" for key, x in textbook.parameters.items())
                return f"Add them to Jeffreys' prior instead, which gives {form}: {{{numbers}}}."
        return "State the prior with n0 and y0 instead."

    def complete(self, region: Region, sd0: Span | None) -> None:
        """Gives a region the coordinates that any form may state beside its own keys."""
        if sd0:
            raise InputError("sd0 belongs to the normal_unknown_sd family. Remove it.", "sd0")

    def check_mixtures(self) -> None:
        """Refuses a mixture where there can be none."""

    def check_y0(self, region: Region, key: str) -> None:
        for end in region.y0 if region.has_y0 else ():
            check_within(end, self.family.y_domain, f"y0 (the {self.family.y_words})", key, closed=True)


class SpreadSpace(PriorSpace):
    """A prior also guesses the standard deviation, sd0."""

    coordinates = ("n0", "y0", "sd0")

    def check_guess(self, key: str) -> None:
        if self.family.parameter_name != "mean":
            advice = "State the expected mean as y0, and the expected standard deviation as sd0."
            raise InputError(advice, key)

    def spanning(self, n0: float, means: Array, groups: Sample) -> Rectangle:
        region = super().spanning(n0, means, groups)
        if (several := groups.n > 1).any():
            sd = np.sqrt(groups.ss[several] / groups.n[several])
            region.sd0 = (sd.min(), sd.max())
        return region

    def complete(self, region: Region, sd0: Span | None) -> None:
        if region.is_preset:
            if sd0:
                raise InputError(
                    "Jeffreys' prior makes no guess of the standard deviation. Remove sd0.", "sd0"
                )
            return
        if sd0:
            region.sd0 = sd0
        if not region.has_sd0 or not region.sd0[0] > 0:
            raise InputError("Add sd0: the prior guess, or range, of the observations' standard deviation.")


class SimplexSpace(PriorSpace):
    """A prior expects a share for each category."""

    def __init__(self, family: BaseFamily, categories: Sequence[str]) -> None:
        super().__init__(family)
        self.categories = list(categories)
        if not 2 <= len(categories) <= limits.CATEGORIES:
            raise InputError(
                f"Found {len(categories)} categories, but 2 to {limits.CATEGORIES} are needed. "
                "List them in a prior's y0 or in a dataset's counts, zeros included."
            )

    def admit(self, for_categories: bool) -> None:
        if not for_categories:
            forms = "n0 with y0 per category, dirichlet, preset, historical or any_of"
            raise InputError(f"Categories take {forms}.")

    def stated(self, n0: Span, y0: Stated, key: str) -> Box:
        if not isinstance(y0, dict):
            raise InputError(f"For the {self.family.name} family, {key} is {{category: range, ...}}.", key)
        return Box.stated(n0, y0, self.categories, key)

    def preset(self, name: str) -> Box:
        _, per_category = self.family.component.presets()[name]
        count = len(self.categories)
        n0, shares = per_category * count, np.full(count, 1 / count)
        return Box((n0, n0), shares, shares)

    def near_ignorance(self, n0: Span) -> Box:
        return Box(n0, np.zeros(len(self.categories)), np.ones(len(self.categories)))

    def spanning(self, n0: float, means: Array, groups: Sample) -> Box:
        return Box((n0, n0), means.min(axis=0), means.max(axis=0))

    def with_jeffreys(self, data: Sample) -> str:
        return "Give dirichlet instead, with each category's count plus 0.5."

    def check_mixtures(self) -> None:
        raise InputError("A mixture needs one parameter. For one category against the rest, use binomial.")

    def check_y0(self, region: Region, key: str) -> None:
        """A box checks its shares when it is made."""


@singledispatch
def prior_space(family: BaseFamily, categories: Sequence[str] = ()) -> PriorSpace:
    """`categories` are those that the scenario names, which most families have no use for."""
    return PriorSpace(family)


prior_space.register(NormalUnknownSd, lambda family, categories=(): SpreadSpace(family))
prior_space.register(Categorical, SimplexSpace)
