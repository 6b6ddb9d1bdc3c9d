"""Rayleigh observations: x² is exponential with mean 2σ²."""

import numpy as np

from luckreport.families import GammaStatistic, Parameter


class Rayleigh(GammaStatistic):
    name = "rayleigh"
    parameters = {"scale": Parameter("scale")}
    model = "independent Rayleigh observations with scale σ"
    canonical = ("x²", "−1/(2σ²)", "log(2σ²)")  # the statistic, ψ and b(ψ)
    y_words = "mean of x²"
    y_unit_power = 2

    def statistic(self, x):
        return x**2

    def value_of(self, statistic):
        return np.sqrt(statistic)

    def log_slope(self, x):
        return np.log(2 * x)

    def power(self):
        return 0.5**0.5, 0.5  # σ = (y / 2)^(1/2)
