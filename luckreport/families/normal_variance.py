"""Normal observations with a known mean: (x - mean)² is gamma with shape 1/2."""

from collections.abc import Callable
from typing import cast

import numpy as np

from luckreport.families.base import Constant, Parameter, State, Truth
from luckreport.families.gamma_statistic import GammaStatistic
from luckreport.families.rows import Columns, Rows
from luckreport.numerics.arrays import Array, array
from luckreport.numerics.compound import SignedRoot
from luckreport.numerics.distribution import Continuous, Distribution
from luckreport.numerics.normal import Student


class NormalVariance(GammaStatistic):
    name = "normal_variance"
    constants = {"mean": Constant("the known mean of the observations", positive=False)}
    parameters = {"variance": Parameter("variance", 2), "sd": Parameter("standard deviation")}
    model = "independent normal observations with known mean μ and variance σ²"
    y_words = "mean squared deviation"
    y_unit_power = 2
    canonical = ("(x − μ)²", "−1/(2σ²)", "log σ")
    rate_symbol = "1/σ²"
    rate_factor = 2.0
    folded = True

    @property
    def k(self) -> float:
        return 0.5

    def power(self) -> tuple[float, float]:
        return 1.0, 1.0 if self.parameter_name == "variance" else 0.5

    def read_values(self, columns: Columns) -> Rows:
        squares = (columns["values"] - self.known["mean"]) ** 2
        return Rows(np.ones(len(squares)), squares, log_base=-np.log(np.pi) / 2)

    def value_of(self, statistic: Array) -> Array:
        return array(self.known["mean"] + np.sqrt(statistic))

    def simulate(self, rng: np.random.Generator, truth: Truth, n: int) -> Columns:
        x = super().simulate(rng, truth, n)["values"]
        return {"values": np.where(rng.random(n) < 0.5, x, 2 * self.known["mean"] - x)}

    def predictive(self, state: State, size: float = 1.0) -> Student:
        df = state.nn + 2
        return Student(df, self.known["mean"], np.sqrt(state.taun / (df * size)))

    def future(self, total: Callable[[float], Distribution], size: float) -> Distribution:
        return SignedRoot(cast(Continuous, total(1.0)), self.known["mean"], size**-0.5)
