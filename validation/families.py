"""Each family's distributions for an array of priors. An empty sample gives the prior stage."""

import math

import numpy as np

from validation.cores import Array, LogitBeta, Number
from validation.counts import BetaBinomial, BetaNegativeBinomial, GammaPoisson
from validation.laws import Beta, Event, GammaPower, Law, LogNormal, Mapped, Pair, Parameter, Symmetric
from validation.model import Arithmetic, Model, Priors
from validation.samples import Sample, Spec

PARAMETERS = {
    "binomial": ["probability"],
    "poisson": ["rate"],
    "exponential": ["mean", "rate"],
    "normal": ["mean"],
    "gamma": ["mean", "rate"],
    "weibull": ["scale", "mean"],
    "pareto": ["shape"],
    "normal_variance": ["variance", "sd"],
    "lognormal": ["median", "mu"],
    "negative_binomial": ["probability"],
    "categorical": ["probability"],
    "normal_unknown_sd": ["mean", "sd"],
}
ALIASES = {"bernoulli": "binomial", "geometric": "negative_binomial", "multinomial": "categorical"}


def _shape_and_rate(form: str, spec: Spec) -> tuple[float, float]:
    if form == "inverse_gamma":
        return spec["shape"], spec["scale"]
    return spec["shape"], spec["rate"] if "rate" in spec else 1 / spec["scale"]


def _gamma_integral(a: Number, b: Number, count: float, time: float, m: Arithmetic) -> Number:
    """log E[x**count * exp(-x * time)] for x ~ Gamma(a, b)."""
    if not time:
        return 0 * a
    return m.log_rising(a, count) + a * m.log(b / (b + time)) - count * m.log(b + time)


def _beta_integral(a: Number, b: Number, wins: float, losses: float, m: Arithmetic) -> Number:
    return m.log_rising(a, wins) + m.log_rising(b, losses) - m.log_rising(a + b, wins + losses)


def _both_tails(law: Law, x: float) -> Pair:
    return law.probability(Event(high=x)), law.probability(Event(low=x))


class Binomial(Model):
    jeffreys = (1.0, 0.5)

    def _shapes(self, p: Priors, s: Sample) -> Pair:
        return p.tau0 + s.tau, (p.n0 - p.tau0) + (s.n - s.tau)

    def parameter(self, p: Priors, s: Sample) -> Parameter:
        return Beta(*self._shapes(p, s))

    def predictive(self, p: Priors, s: Sample, size: float = 1) -> Law:
        return BetaBinomial(*self._shapes(p, s), size)

    def tails(self, p: Priors, s: Sample) -> Pair:
        return BetaBinomial(*self._shapes(p, Sample()), s.n).tails(s.tau)

    def log_kernel(self, p: Priors, s: Sample, m: Arithmetic) -> Number:
        return _beta_integral(p.tau0, p.n0 - p.tau0, s.tau, s.n - s.tau, m)

    def textbook(self, form: str, spec: Spec) -> tuple[float, float]:
        return spec["a"] + spec["b"], spec["a"]


class NegativeBinomial(Model):
    def __init__(self, r: float) -> None:
        self.r, self.jeffreys = r, (-1 / r, 0.5)

    def _shapes(self, p: Priors, s: Sample) -> Pair:
        return (p.n0 * self.r + 1) + s.n * self.r, p.tau0 + s.tau

    def proper(self, p: Priors, s: Sample) -> Array:
        return self._shapes(p, s)[0] > 1e-12

    def parameter(self, p: Priors, s: Sample) -> Parameter:
        return Beta(*self._shapes(p, s))

    def predictive(self, p: Priors, s: Sample, size: float = 1) -> Law:
        return BetaNegativeBinomial(*self._shapes(p, s), self.r)

    def tails(self, p: Priors, s: Sample) -> Pair:
        return BetaNegativeBinomial(*self._shapes(p, Sample()), s.n * self.r).tails(s.tau)

    def log_kernel(self, p: Priors, s: Sample, m: Arithmetic) -> Number:
        return _beta_integral(p.n0 * self.r + 1, p.tau0, s.n * self.r, s.tau, m)

    def y_of(self, guess: float) -> float:
        return self.r * (1 - guess) / guess

    def textbook(self, form: str, spec: Spec) -> tuple[float, float]:
        return (spec["a"] - 1) / self.r, spec["b"]


class Poisson(Model):
    jeffreys = (0.0, 0.5)

    def parameter(self, p: Priors, s: Sample) -> Parameter:
        return GammaPower(p.tau0 + s.tau, p.n0 + s.n)

    def predictive(self, p: Priors, s: Sample, size: float = 1) -> Law:
        return GammaPoisson(p.tau0 + s.tau, p.n0 + s.n, size)

    def tails(self, p: Priors, s: Sample) -> Pair:
        return GammaPoisson(p.tau0, p.n0, s.n).tails(s.tau)

    def log_kernel(self, p: Priors, s: Sample, m: Arithmetic) -> Number:
        return _gamma_integral(p.tau0, p.n0, s.tau, s.n, m)

    def textbook(self, form: str, spec: Spec) -> tuple[float, float]:
        return _shape_and_rate(form, spec)[::-1]


class GammaStatistic(Model):
    """The statistic is Gamma(k, rate), and the reported parameter is factor * rate**power."""

    def __init__(self, family: str, parameter: str, known: Spec) -> None:
        self.family, self.known = family, known
        self.k = {"gamma": known.get("shape", 1), "normal_variance": 0.5}.get(family, 1)
        self.root = 1 / known["shape"] if family == "weibull" else 1.0
        self.power, self.factor = {
            "rate": (1.0, 1.0),
            "shape": (1.0, 1.0),
            "scale": (-self.root, 1.0),
            "mean": (-self.root, self.k * math.gamma(1 + self.root)),
            "variance": (-1.0, 0.5),
            "sd": (-0.5, math.sqrt(0.5)),
        }[parameter]
        self.jeffreys = (-1 / self.k, 0.0)

    def _gamma(self, p: Priors, s: Sample) -> Pair:
        return (p.n0 * self.k + 1) + s.n * self.k, p.tau0 + s.tau

    def proper(self, p: Priors, s: Sample) -> Array:
        shape, rate = self._gamma(p, s)
        return np.asarray((shape > 1e-12) & ((rate > 0) | (p.n0 > 0)))  # y0 = 0 is a limit of proper priors

    def parameter(self, p: Priors, s: Sample) -> Parameter:
        return GammaPower(*self._gamma(p, s), self.power, self.factor)

    def predictive(self, p: Priors, s: Sample, size: float = 1) -> Law:
        shape, rate = self._gamma(p, s)
        if self.family == "normal_variance":
            return Symmetric(self.known["mean"], np.sqrt(rate / (2 * shape)), 2 * shape)
        core = LogitBeta(self.k, shape)
        if self.family == "pareto":
            least = self.known["minimum"]
            return Mapped(
                core,
                lambda x: np.log(np.log1p((x - least) / least) / rate),
                lambda z: np.exp(np.log(least) + np.exp(z + np.log(rate))),
            )
        return Mapped(
            core,
            lambda x: np.log(x / rate**self.root) / self.root,
            lambda z: np.exp((z + np.log(rate)) * self.root),
        )

    def tails(self, p: Priors, s: Sample) -> Pair:
        shape, rate = self._gamma(p, Sample())
        if s.stopped:
            return GammaPoisson(shape, rate, s.tau).tails(s.n)
        core, z = LogitBeta(s.n * self.k, shape), np.log(s.tau / rate)
        return core.tail(z, False), core.tail(z, True)

    def log_kernel(self, p: Priors, s: Sample, m: Arithmetic) -> Number:
        return _gamma_integral(p.n0 * self.k + 1, p.tau0, s.n * m.number(self.k), s.tau, m)

    def y_of(self, guess: float) -> float:
        return float(self.k / (guess / self.factor) ** (1 / self.power))

    def textbook(self, form: str, spec: Spec) -> tuple[float, float]:
        shape, rate = _shape_and_rate(form, spec)
        return (shape - 1) / self.k, 2 * rate if self.family == "normal_variance" else rate


class Normal(Model):
    jeffreys = (0.0, 0.0)

    def __init__(self, sd: float, log_parameter: bool = False, log_data: bool = False) -> None:
        self.sd, self.log_parameter, self.log_data = sd, log_parameter, log_data

    def yardstick(self, p: Priors, s: Sample) -> Number:
        return self.sd / np.sqrt(p.n0 + s.n)

    def parameter(self, p: Priors, s: Sample) -> Parameter:
        law = LogNormal if self.log_parameter else Symmetric
        return law((p.tau0 + s.tau) / (p.n0 + s.n), self.yardstick(p, s))

    def predictive(self, p: Priors, s: Sample, size: float = 1) -> Law:
        law = LogNormal if self.log_data else Symmetric
        return law((p.tau0 + s.tau) / (p.n0 + s.n), self.sd * np.sqrt(1 + 1 / (p.n0 + s.n)))

    def tails(self, p: Priors, s: Sample) -> Pair:
        return _both_tails(Symmetric(p.tau0 / p.n0, self.sd * np.sqrt(1 / p.n0 + 1 / s.n)), s.tau / s.n)

    def log_kernel(self, p: Priors, s: Sample, m: Arithmetic) -> Number:
        if not s.n:
            return 0 * p.n0
        variance = self.sd**2 * (1 / p.n0 + 1 / s.n)
        return -(m.log(2 * math.pi * variance) + (s.tau / s.n - p.tau0 / p.n0) ** 2 / variance) / 2

    def y_of(self, guess: float) -> float:
        return math.log(guess) if self.log_parameter else guess

    def textbook(self, form: str, spec: Spec) -> tuple[float, float]:
        n0 = (self.sd / spec["sd"]) ** 2
        return n0, n0 * spec["mean"]


class NormalUnknownSd(Model):
    def __init__(self, parameter: str) -> None:
        self.reports_sd = parameter == "sd"

    def _squares(self, p: Priors, s: Sample) -> Number:
        conflict = p.n0 * s.n / (p.n0 + s.n) * (s.tau / s.n - p.tau0 / p.n0) ** 2 if s.n else 0
        return p.n0 * p.sd0**2 + s.squares + conflict

    def _student(self, p: Priors, s: Sample, extra: float) -> Symmetric:
        """The distribution of mu plus normal noise with `extra` times the observations' variance."""
        n = p.n0 + s.n
        return Symmetric(
            (p.tau0 + s.tau) / n, np.sqrt(self._squares(p, s) / (n + 3) * (1 / n + extra)), n + 3
        )

    def yardstick(self, p: Priors, s: Sample) -> Number:
        return self._student(p, s, 0).sd()

    def parameter(self, p: Priors, s: Sample) -> Parameter:
        if self.reports_sd:
            return GammaPower((p.n0 + s.n + 3) / 2, self._squares(p, s) / 2, -0.5)
        return self._student(p, s, 0)

    def predictive(self, p: Priors, s: Sample, size: float = 1) -> Law:
        return self._student(p, s, 1)

    def tails(self, p: Priors, s: Sample) -> Pair:
        return _both_tails(self._student(p, Sample(), 1 / s.n), s.tau / s.n)

    def log_kernel(self, p: Priors, s: Sample, m: Arithmetic) -> Number:
        shape, before, after = (p.n0 + 3) / 2, p.n0 * p.sd0**2, self._squares(p, s)
        spread = m.log_rising(shape, s.n / 2) + shape * m.log(before / after)
        return spread - s.n / 2 * m.log(math.pi * after) + m.log(p.n0 / (p.n0 + s.n)) / 2


def make_model(family: str, parameter: str, known: Spec) -> Model:
    match family:
        case "binomial" | "categorical":
            return Binomial()
        case "negative_binomial":
            return NegativeBinomial(known.get("r", 1))
        case "poisson":
            return Poisson()
        case "normal":
            return Normal(known["sd"])
        case "lognormal":
            return Normal(known["sigma"], parameter == "median", True)
        case "normal_unknown_sd":
            return NormalUnknownSd(parameter)
    return GammaStatistic(family, parameter, known)
