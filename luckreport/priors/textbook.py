"""One prior under its usual name and parameters."""

from typing import Any, Self

from pydantic import model_validator

from luckreport.errors import InputError
from luckreport.fields import Number, Positive, Span, Spec, Text, shown
from luckreport.priors.form import Context, Form
from luckreport.priors.region import PriorSet


class BetaSpec(Spec):
    a: Positive
    b: Positive

    def pair(self) -> tuple[float, float]:
        return self.a, self.b


class GammaSpec(Spec):
    shape: Positive
    rate: Positive | None = None
    scale: Positive | None = None

    @model_validator(mode="before")
    @classmethod
    def _no_beta(cls, data: Any) -> Any:
        if isinstance(data, dict) and "beta" in data:
            b = "its value" if not isinstance(data["beta"], str | float | int) else data["beta"]
            raise ValueError(
                f"Sources disagree on what beta means in a gamma. Write rate: {b} if the mean is "
                f"shape / {b}, or scale: {b} if the mean is shape × {b}."
            )
        return data

    @model_validator(mode="after")
    def _one_of_two(self) -> Self:
        if (self.rate is None) == (self.scale is None):
            raise ValueError("Give either rate or scale beside shape.")
        return self

    def pair(self) -> tuple[float, float]:
        return self.shape, self.rate or 1 / (self.scale or 1)


class InverseGammaSpec(Spec):
    shape: Positive
    scale: Positive

    def pair(self) -> tuple[float, float]:
        return self.shape, self.scale


class NormalSpec(Spec):
    mean: Number
    sd: Positive

    def pair(self) -> tuple[float, float]:
        return self.mean, self.sd


class TextbookForm(Form):
    """One conjugate prior."""

    keys = ("beta", "gamma", "inverse_gamma", "normal")

    beta: BetaSpec | None = None
    gamma: GammaSpec | None = None
    """On the rate."""
    inverse_gamma: InverseGammaSpec | None = None
    """On the mean lifetime or the variance."""
    normal: NormalSpec | None = None

    def shape(self, context: Context) -> PriorSet:
        family, key = context.family.component, self._key()
        if len(self.model_fields_set & set(self.keys)) > 1:
            raise InputError("Give one distribution, or list several under any_of.")
        if key not in family.textbook_forms:
            choices = " or ".join((*family.textbook_forms, "n0 with y0"))
            raise InputError(
                f"A {key} prior is not conjugate to the {family.name} family. Use {choices}.", key
            )
        given = getattr(self, key)
        stated = ", ".join(f"{name} {shown(value)}" for name, value in given if value is not None)
        region = context.space.single(*family.from_textbook(key, *given.pair()))
        return PriorSet((region,), f"{key.replace('_', ' ').capitalize()} with {stated}")


class DirichletForm(Form):
    """One Dirichlet prior."""

    keys = ("dirichlet",)
    for_categories = True

    dirichlet: dict[Text, Positive]

    def categories(self) -> list[str]:
        return list(self.dirichlet)

    def shape(self, context: Context) -> PriorSet:
        if not context.space.categories:
            raise InputError("A Dirichlet prior needs family: categorical.", "dirichlet")
        n0 = sum(self.dirichlet.values())
        shares = {name: Span(alpha / n0, alpha / n0) for name, alpha in self.dirichlet.items()}
        box = context.space.stated(Span(n0, n0), shares, "dirichlet")
        return PriorSet((box,), f"Dirichlet with {', '.join(map(shown, self.dirichlet.values()))}")
