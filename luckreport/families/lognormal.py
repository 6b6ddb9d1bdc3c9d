"""Lognormal observations with a known sigma: log x is normal."""

from collections.abc import Collection

import numpy as np

from luckreport.families.base import Constant, Parameter, State
from luckreport.families.estimates import OnlyEstimates, are_all_estimates
from luckreport.families.normal import REAL_LINE, Normal
from luckreport.families.rows import Columns, Rows, require
from luckreport.numerics import normal as distributions
from luckreport.numerics.arrays import Array, Values, array
from luckreport.numerics.distribution import ConjugateDistribution


class LogNormal(Normal):
    name = "lognormal"
    constants = {"sigma": Constant("the standard deviation of the observations' logarithms")}
    parameters = {"median": Parameter("median"), "mu": Parameter("mean logarithm", 0, REAL_LINE)}
    model = "independent observations whose logarithms are normal with mean μ and known standard deviation σ"
    y_words = "mean of log x"
    y_unit_power = 0
    predicts_mean = False
    canonical = ("log x", "μ/σ²", "μ²/(2σ²)")

    @property
    def sd(self) -> float:
        return self.known["sigma"]

    @classmethod
    def for_data(cls, keys: Collection[str]) -> type["LogNormal"]:
        return RatioEstimates if cls is LogNormal and are_all_estimates(keys) else cls

    off_centre_advice = "its log lies far from the middle of its interval. Check the numbers"

    def estimate_of_y(self, columns: Columns, role: str) -> Array:
        require(columns[role] > 0, role, "a ratio is above 0. For logarithms, use the normal family")
        return array(np.log(columns[role]))

    def read_values(self, columns: Columns) -> Rows:
        require(columns["values"] > 0, "values", "a lognormal value is above 0")
        logs = np.log(columns["values"])
        return Rows(np.ones(len(logs)), logs, log_base=-logs)

    def value_of(self, statistic: Array) -> Array:
        return np.exp(statistic)

    def y_of(self, theta: Values) -> Array:
        return array(theta if self.parameter_name == "mu" else np.log(theta))

    def theta_of(self, y: Values) -> Array:
        return array(y if self.parameter_name == "mu" else np.exp(y))

    def presets(self) -> dict[str, tuple[float, float]]:
        # A flat density for the median is exp(μ) for μ.
        return super().presets() | {"uniform": (0.0, 0.0 if self.parameter_name == "mu" else self.sd**2)}

    def posterior(self, state: State) -> ConjugateDistribution:
        distribution = distributions.Normal if self.parameter_name == "mu" else distributions.LogNormal
        return distribution(state.yn, self.sd / np.sqrt(state.nn))

    def predictive(self, state: State, size: float = 1.0) -> distributions.LogNormal:
        self.require_one_observation(size)
        return distributions.LogNormal(state.yn, self.sd * np.sqrt(1 + 1 / state.nn))


class RatioEstimates(OnlyEstimates, LogNormal):
    parameters = {"median": Parameter("ratio"), "mu": Parameter("log ratio", 0, REAL_LINE)}
    model = "independent estimates of a ratio whose logarithms are normal, each with a known standard error"
    y_words = "log ratio"
