"""Each family with one statistic, in the plain terms of scipy.stats. Tests use it at moderate values."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

Law = Callable[..., Any]


class Textbook(NamedTuple):
    family: str
    parameter: str
    known: dict[str, float]
    observation: Law  # given the parameter
    conjugate: Law  # of the parameter, given (n, τ)
    statistic: Callable[[Any], Any] = lambda x: x
    y: float = 3.0  # a typical mean of the statistic

    def __str__(self) -> str:
        return f"{self.family}-{self.parameter}"

    @property
    def keys(self) -> dict[str, Any]:
        """Of a scenario."""
        return {"family": self.family, "parameter": self.parameter, "known": self.known}

    @property
    def discrete(self) -> bool:
        return hasattr(self.observation(0.5), "pmf")

    def log_likelihood(self, x: Any, theta: Any) -> Any:
        law = self.observation(theta)
        return law.logpmf(x) if self.discrete else law.logpdf(x)


def _rate(k: float, factor: float, power: float) -> Law:
    """factor λ^power, for λ ~ Gamma(nk + 1, τ)."""
    return lambda n, tau: stats.gengamma(n * k + 1, 1 / power, scale=factor * np.float64(tau) ** -power)


def _normal(sd: float) -> Law:
    return lambda n, tau: stats.norm(tau / n, sd / np.sqrt(n))


def _gamma(parameter: str, scale: Law, conjugate: Law) -> Textbook:
    return Textbook("gamma", parameter, {"shape": 2.5}, lambda t: stats.gamma(2.5, 0, scale(t)), conjugate)


def _weibull(parameter: str, factor: float) -> Textbook:
    def observation(t: Any) -> Any:
        return stats.weibull_min(1.5, scale=t / factor)

    return Textbook(
        "weibull", parameter, {"shape": 1.5}, observation, _rate(1, factor, -2 / 3), lambda x: x**1.5
    )


def _spread(parameter: str, power: float) -> Textbook:
    def observation(t: Any) -> Any:
        return stats.norm(1, t ** (0.5 / power))

    conjugate = _rate(0.5, 0.5**power, -power)
    return Textbook("normal_variance", parameter, {"mean": 1}, observation, conjugate, lambda x: (x - 1) ** 2)


def _lognormal(parameter: str, median: Law, conjugate: Law) -> Textbook:
    def observation(t: Any) -> Any:
        return stats.lognorm(0.8, scale=median(t))

    return Textbook("lognormal", parameter, {"sigma": 0.8}, observation, conjugate, np.log, 1.0)


def _failures(family: str, r: int) -> Textbook:
    def conjugate(n: Any, tau: Any) -> Any:
        return stats.beta(n * r + 1, tau)

    return Textbook(family, "probability", {"r": r}, lambda p: stats.nbinom(r, p), conjugate)


TEXTBOOKS = [
    Textbook("binomial", "probability", {}, stats.bernoulli, lambda n, t: stats.beta(t, n - t), y=0.4),
    Textbook("poisson", "rate", {}, stats.poisson, lambda n, t: stats.gamma(t, scale=1 / n)),
    Textbook("exponential", "mean", {}, lambda t: stats.expon(scale=t), _rate(1, 1, -1)),
    Textbook("exponential", "rate", {}, lambda t: stats.expon(scale=1 / t), _rate(1, 1, 1)),
    Textbook(
        "exponential", "median", {}, lambda t: stats.expon(scale=t / math.log(2)), _rate(1, math.log(2), -1)
    ),
    Textbook("normal", "mean", {"sd": 2}, lambda t: stats.norm(t, 2), _normal(2)),
    _gamma("mean", lambda t: t / 2.5, _rate(2.5, 2.5, -1)),
    _gamma("rate", lambda t: 1 / t, _rate(2.5, 1, 1)),
    _weibull("scale", 1),
    _weibull("median", math.log(2) ** (2 / 3)),
    _weibull("mean", math.gamma(5 / 3)),
    Textbook(
        "pareto",
        "shape",
        {"minimum": 2},
        lambda t: stats.pareto(t, 0, 2),
        _rate(1, 1, 1),
        lambda x: np.log(x / 2),
        0.5,
    ),
    _spread("variance", 1),
    _spread("sd", 0.5),
    _lognormal("median", lambda t: t, lambda n, t: stats.lognorm(0.8 / np.sqrt(n), scale=np.exp(t / n))),
    _lognormal("mu", np.exp, _normal(0.8)),
    _failures("negative_binomial", 3),
    _failures("geometric", 1),
]
BY_NAME = {str(textbook): textbook for textbook in TEXTBOOKS}
RAYLEIGH = Textbook(
    "rayleigh", "scale", {}, lambda t: stats.rayleigh(0, t), _rate(1, 0.5**0.5, -0.5), np.square
)
