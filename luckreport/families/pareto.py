"""Pareto observations with a known minimum: log(x / minimum) is exponential."""

from collections.abc import Mapping

import numpy as np

from luckreport.families.base import Constant, Parameter
from luckreport.families.gamma_statistic import GammaStatistic
from luckreport.numerics.arrays import Array, array


class Pareto(GammaStatistic):
    name = "pareto"
    constants = {"minimum": Constant("the smallest possible observation")}
    parameters = {"shape": Parameter("tail index", 0, direction=-1)}
    model = "independent Pareto observations with known minimum m and tail index α"
    y_words = "mean of log(x/m)"
    y_unit_power = 0
    canonical = ("log(x/m)", "−α", "−log α")
    rate_symbol = "α"

    def __init__(self, parameter: str | None = None, known: Mapping[str, float] | None = None) -> None:
        super().__init__(parameter, known)
        self.minimum = self.known["minimum"]

    def power(self) -> tuple[float, float]:
        return 1.0, -1.0

    def statistic(self, x: Array) -> Array:
        return np.log1p((x - self.minimum) / self.minimum)

    def value_of(self, statistic: Array) -> Array:
        return array(self.minimum * np.exp(statistic))

    def log_slope(self, x: Array) -> Array:
        return array(-np.log(x))
