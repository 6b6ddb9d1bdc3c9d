"""One conjugate prior under its usual name and parameters, as a whole prior or as a part of a mixture."""

import re
from typing import Any, Self

from pydantic import model_validator

from luckreport.errors import InputError
from luckreport.families import ConjugateFamily
from luckreport.fields import Number, Positive, Spec, shown

NAMES = ("beta", "gamma", "inverse_gamma", "normal")


class BetaSpec(Spec):
    """`a` with `b`, or with the mean."""

    mean: Positive | None = None
    a: Positive
    b: Positive | None = None

    @model_validator(mode="after")
    def _one_of_two(self) -> Self:
        if (self.b is None) == (self.mean is None):
            raise ValueError("Give either b or mean beside a.")
        if self.mean is not None and self.mean >= 1:
            raise ValueError(f"Found a mean of {shown(self.mean)}, but that of a beta lies below 1.")
        return self

    def pair(self) -> tuple[float, float]:
        if self.mean is not None:
            return self.a, self.a * (1 - self.mean) / self.mean
        return self.a, self.b or 0.0


class GammaSpec(Spec):
    """`shape` with the rate, the scale or the mean."""

    mean: Positive | None = None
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
    def _one_of_three(self) -> Self:
        if [self.rate, self.scale, self.mean].count(None) != 2:
            raise ValueError("Give either rate or scale beside shape, or else the mean.")
        return self

    def pair(self) -> tuple[float, float]:
        if self.mean is not None:
            return self.shape, self.shape / self.mean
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


class NamedDistribution(Spec):
    beta: BetaSpec | None = None
    gamma: GammaSpec | None = None
    """On the rate."""
    inverse_gamma: InverseGammaSpec | None = None
    """On the mean lifetime or the variance."""
    normal: NormalSpec | None = None

    def names(self) -> list[str]:
        """Those that are given."""
        return [name for name in NAMES if getattr(self, name) is not None]

    def pseudo_data(self, family: ConjugateFamily) -> tuple[float, float]:
        """(n0, τ0) of the first that is given."""
        name = self.names()[0]
        if name not in family.textbook_forms:
            choices = " or ".join((*family.textbook_forms, "n0 with y0"))
            raise InputError(
                f"A {name} prior is not conjugate to the {family.name} family. Use {choices}.", name
            )
        return family.from_textbook(name, *getattr(self, name).pair())

    def in_words(self) -> str:
        name = self.names()[0]
        stated = {
            key: re.sub("^-", "−", shown(value)) for key, value in getattr(self, name) if value is not None
        }
        numbers = stated.values() if list(stated) == ["a", "b"] else map(" ".join, stated.items())
        return f"{name.replace('_', ' ').capitalize()}({', '.join(numbers)})"
