"""Weibull lifetimes with a known shape, for which x^k is exponential."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
from scipy import special

from luckreport.errors import InputError
from luckreport.families.base import Constant
from luckreport.families.free_weibull import LIVES, FreeWeibull
from luckreport.families.gamma_statistic import GammaStatistic
from luckreport.families.lifetimes import LifetimeFamily, RecordedLifetimes
from luckreport.numerics.arrays import Array, array
from luckreport.numerics.links import LOG, Link
from luckreport.numerics.weibull.records import SHAPES


class Weibull(LifetimeFamily, GammaStatistic):
    name = "weibull"
    constants = {"shape": Constant("the Weibull shape. Only a scenario can leave it unknown")}
    parameters = LIVES
    model = "independent Weibull lifetimes with known shape k and scale η"
    y_words = "mean of xᵏ"
    y_unit_power = 0
    y_is_readable = False
    total_words = "sum of xᵏ"
    canonical = ("xᵏ", "−η⁻ᵏ", "k log η")
    rate_symbol = "η⁻ᵏ"
    more_parameters = "Or name a B-life, such as b10. The shape is one only without known.shape."

    @classmethod
    def for_data(cls, keys: Collection[str]) -> type[Any]:
        return InspectedWeibull if cls is Weibull and {"after", "before"} & {*keys} else cls

    @classmethod
    def for_known(cls, known: Mapping[str, float]) -> type[Any]:
        return FreeWeibull if cls in (Weibull, InspectedWeibull) and not known else cls

    @property
    def known_shape_value(self) -> float:
        return self.known["shape"]

    def power(self) -> tuple[float, float]:
        return float(np.exp(self.log_ratio(self.known["shape"]))), 1 / self.known["shape"]

    def statistic(self, x: Array) -> Array:
        return array(x ** self.known["shape"])

    def value_of(self, statistic: Array) -> Array:
        return array(statistic ** (1 / self.known["shape"]))

    def log_statistic(self) -> Link:
        k = self.known["shape"]  # x^k itself can overflow where x does not
        return Link(lambda x: k * LOG.forward(x), lambda z: LOG.back(z / k), LOG.multiply)

    def log_slope(self, x: Array) -> Array:
        return array(np.log(self.known["shape"]) + special.xlogy(self.known["shape"] - 1, x))


class InspectedWeibull(RecordedLifetimes, Weibull):
    def __init__(self, parameter: str | None = None, known: Mapping[str, float] | None = None) -> None:
        super().__init__(parameter, known)
        if not SHAPES[0] <= self.known["shape"] <= SHAPES[1]:
            message = f"With after and before, the shape lies between {SHAPES[0]:g} and {SHAPES[1]:,g}."
            raise InputError(message, "known", "shape")
