"""Weibull lifetimes with a known shape: x^k is exponential."""

import numpy as np
from scipy import special

from luckreport.families.base import Constant, Parameter
from luckreport.families.gamma_statistic import GammaStatistic
from luckreport.families.words import LifetimeWords
from luckreport.numerics.arrays import Array, array
from luckreport.numerics.links import LOG, Link


class Weibull(GammaStatistic, LifetimeWords):
    name = "weibull"
    constants = {
        "shape": Constant(
            "the Weibull shape. With an unknown shape the Weibull is not an exponential family and has no "
            "conjugate prior; run one scenario for each plausible shape and compare them"
        )
    }
    parameters = {"scale": Parameter("characteristic life"), "mean": Parameter("mean lifetime")}
    model = "independent Weibull lifetimes with known shape k and scale η"
    y_words = "mean of xᵏ"
    y_unit_power = 0
    total_words = "sum of xᵏ"
    canonical = ("xᵏ", "−η⁻ᵏ", "k log η")
    rate_symbol = "η⁻ᵏ"
    censoring = True

    def power(self) -> tuple[float, float]:
        q = 1 / self.known["shape"]
        return 1.0 if self.parameter_name == "scale" else float(special.gamma(1 + q)), q

    def statistic(self, x: Array) -> Array:
        return array(x ** self.known["shape"])

    def value_of(self, statistic: Array) -> Array:
        return array(statistic ** (1 / self.known["shape"]))

    def log_statistic(self) -> Link:
        k = self.known["shape"]  # x^k itself can overflow where x does not
        return Link(lambda x: k * LOG.forward(x), lambda z: LOG.back(z / k), LOG.multiply)

    def log_slope(self, x: Array) -> Array:
        return array(np.log(self.known["shape"]) + special.xlogy(self.known["shape"] - 1, x))
