"""Gamma observations with a known shape."""

from luckreport.families.base import Constant, Parameter
from luckreport.families.gamma_statistic import GammaStatistic


class KnownShapeGamma(GammaStatistic):
    name = "gamma"
    constants = {"shape": Constant("the known shape of the observations' gamma distribution")}
    parameters = {"mean": Parameter("mean"), "rate": Parameter("rate", -1, direction=-1)}
    model = "independent gamma observations with known shape k, rate λ and mean k/λ"
    canonical = ("x", "−λ", "−k log λ")
    predicts_mean = True

    @property
    def k(self) -> float:
        return self.known["shape"]

    def power(self) -> tuple[float, float]:
        return (1.0, 1.0) if self.parameter_name == "mean" else (self.k, -1.0)
