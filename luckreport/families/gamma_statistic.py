"""Families whose statistic t(x) is Gamma(k, λ) with known k. Then y = k / λ and λ ~ Gamma(nk + 1, τ)."""

import math
from abc import abstractmethod
from typing import ClassVar

import numpy as np
from scipy import special

from luckreport.families.base import Family, State, Textbook
from luckreport.families.rows import (
    Columns,
    Layout,
    Rows,
    amounts,
    counts,
    failure_flags,
    require,
    require_representable,
)
from luckreport.numerics.arrays import Array, Values, array, compute_where
from luckreport.numerics.beta import Beta, MappedBeta
from luckreport.numerics.counts import NegativeBinomial, Poisson
from luckreport.numerics.distribution import Distribution
from luckreport.numerics.gamma import Gamma
from luckreport.numerics.likelihoods import RateLikelihood
from luckreport.numerics.links import LOG, Link
from luckreport.numerics.special import gamma_occam


def _whole_failures(n: Array, upper: bool) -> Array:
    """The count that ends the tail of at most n failures, or of at least n. A fraction widens either."""
    return array(np.ceil(n) if upper else np.floor(n) - 1)


class GammaStatistic(Family):
    """A subclass gives the statistic, its inverse, its slope, and the parameter as a power of y."""

    textbook_forms = ("gamma", "inverse_gamma")
    ordered_hdi = True  # y0 only scales the posterior
    minimum: float = 0.0  # of an observation
    rate_symbol: ClassVar[str] = "λ"
    rate_factor: ClassVar[float] = 1.0  # textbook gamma priors are on this multiple of λ

    @property
    def k(self) -> float:
        return 1.0

    @abstractmethod
    def power(self) -> tuple[float, float]:
        """(c, q) such that the reported parameter is c y^q."""

    def statistic(self, x: Array) -> Array:
        """t(x), which rises with x."""
        return x

    def log_slope(self, x: Array) -> Values:
        """log t'(x)."""
        return 0.0

    def layouts(self) -> list[Layout]:
        flags = ("censored", "failed") if self.censoring else ()
        return super().layouts() + [Layout(("values", flag), self.read_values, True) for flag in flags]

    def read_values(self, columns: Columns) -> Rows:
        x = columns["values"]
        require(x >= self.minimum, "values", f"a value cannot be below {self.minimum:g}")
        t = self.statistic(x)
        require_representable(t, x == self.minimum, "values")
        failed = failure_flags(columns)
        base = self.log_slope(x) + special.xlogy(self.k - 1, t) - special.gammaln(self.k)
        return Rows(failed, t, log_base=np.where(failed > 0, base, 0.0), timed=failed == 0)

    def read_summary(self, columns: Columns) -> Rows:
        n = counts(columns, "n")
        return Rows(n, n * amounts(columns, "mean"))

    def best_y(self, n: Array, tau: Array) -> Array:
        return np.where(n > 0, np.where(tau > 0, tau, 1.0) / n, np.inf)

    def log_likelihood(self, rows: Rows, y: Array) -> Array:
        return array(special.xlogy(rows.n * self.k, self.k / y) - self.k * rows.tau / y)

    def likelihood(self, n: Array, tau: Array) -> RateLikelihood:
        c, q = self.power()
        return RateLikelihood(n * self.k, tau, -q, math.log(self.k) + math.log(c) / q)

    def log_information(self, z: Array) -> Array:
        return np.full(np.shape(z), np.log(self.k / self.power()[1] ** 2))

    def y_of(self, theta: Values) -> Array:
        c, q = self.power()
        return array(array(theta / c) ** (1 / q))

    def theta_of(self, y: Values) -> Array:
        c, q = self.power()
        return array(c * array(y) ** q)

    def sampling(self, y: Values, n: Values) -> Gamma:
        return Gamma(n * self.k, y / self.k)

    def sampling_tail(self, y: Array, data: State, upper: bool) -> Array:
        def failures_tail(y: Array, n: Array, tau: Array) -> Array:  # few failures mean a long life
            return Poisson(tau / y).raw_tail(_whole_failures(n, upper), not upper)

        tail = super().sampling_tail(y, data, upper)
        return compute_where(tail, data.timed, failures_tail, y, data.n, data.tau)

    def variance(self, y: Array) -> Array:
        return array(y * y / self.k)

    def draw(self, rng: np.random.Generator, y: Values, n: Array) -> Array:
        return array(rng.standard_gamma(n * self.k) * y / self.k)

    def _shape(self, n: Values) -> Array:
        return array(n * self.k + 1)

    def posterior(self, state: State) -> Gamma:
        scale = self.theta_of(self.k * state.taun)
        return Gamma(self._shape(state.nn), scale, -self.power()[1], shape_less_one=state.nn * self.k)

    def log_statistic(self) -> Link:
        """From an observation to log t(x), and back."""
        return Link(
            lambda x: np.log(self.statistic(np.maximum(x, self.minimum))),
            lambda z: self.value_of(LOG.back(z)),
            LOG.multiply,
        )

    def predictive(self, state: State, size: float = 1.0) -> Distribution:
        if type(self).statistic is not GammaStatistic.statistic:  # then the mean of t(x) is not that of x
            self.require_one_observation(size)
        shift = np.log(state.taun / size)
        return MappedBeta(size * self.k, self._shape(state.nn), self.log_statistic(), shift)

    def prior_tail(self, state: State, upper: bool) -> Array:
        shape, z = (
            self._shape(state.n0),
            np.where(state.tau > 0, np.log(array(state.tau) / state.tau0), -np.inf),
        )
        tail = np.where(state.n > 0, Beta(state.n * self.k, shape).link_tail(z, upper), 1.0)

        def failures_tail(shape: Array, z: Array, n: Array) -> Array:  # few failures mean a long life
            return NegativeBinomial(shape, -z).tail(_whole_failures(n, upper), not upper)

        return compute_where(tail, state.timed, failures_tail, shape, z, state.n)

    def log_occam(self, state: State) -> Array:
        return gamma_occam(self._shape(state.n0), state.tau0, state.n * self.k, state.tau)

    def is_proper(self, state: State) -> Array:
        return (self._shape(state.nn) > 1e-14) & (state.taun > 0)

    def as_textbook(self, state: State) -> Textbook:
        parameters = {"shape": self._shape(state.nn), "rate": state.taun / self.rate_factor}
        return Textbook(self.rate_symbol, "Gamma", parameters)

    def ess(self, state: State) -> Array:
        return array(state.n0)

    def from_textbook(self, form: str, first: float, second: float) -> tuple[float, float]:
        return (first - 1) / self.k, second * self.rate_factor if form == "gamma" else second / self.k

    def presets(self) -> dict[str, tuple[float, float]]:
        return {"jeffreys": (-1 / self.k, 0.0), "uniform": ((-self.power()[1] - 1) / self.k, 0.0)}

    def censored_n0(self, preset: str) -> float | None:
        # A test that stops at a time counts Poisson events, whose Jeffreys prior is Gamma(1/2, 0).
        return -0.5 / self.k if self.censoring and preset == "jeffreys" else None

    @property
    def shapeless_n0(self) -> float:
        return -1 / self.k

    def member(self, strength: Array, z: Array) -> State:
        c, q = self.power()
        return State((strength - 1) / self.k, strength * np.exp((z - math.log(c)) / q) / self.k)
