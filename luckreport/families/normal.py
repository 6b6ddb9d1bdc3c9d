"""Normal observations with a known standard deviation. μ ~ N(y, sd² / n)."""

import math
from collections.abc import Collection
from typing import ClassVar

import numpy as np
from scipy import special

from luckreport.families.base import Constant, Family, Parameter, State, Textbook
from luckreport.families.estimates import OnlyEstimates, are_all_estimates
from luckreport.families.rows import Columns, Layout, Rows, require
from luckreport.numerics import normal as distributions
from luckreport.numerics.arrays import Array, Values, array
from luckreport.numerics.distribution import ConjugateDistribution, Distribution
from luckreport.numerics.likelihoods import NormalLikelihood

REAL_LINE = (-math.inf, math.inf)
_MOST_OFF_CENTRE = 0.3  # in half widths of an interval; an exact one for rare events seldom goes so far


def standardised_gap(state: State) -> Array:
    """The sample mean less y0, scaled to the prior predictive variance of one observation about μ."""
    gap = array(state.tau) / state.n - state.tau0 / state.n0
    return np.where(state.n > 0, gap * np.sqrt(state.n0 * state.n / state.nn), 0.0)


def _last_digit(columns: Columns) -> Array:
    """For each row, the coarsest power of ten up to 1 to which its estimate and its interval are rounded."""
    stated = array([columns[role] for role in ("estimate", "interval.lower", "interval.upper")])
    steps = [10.0**-places for places in range(7)]
    fits = [(np.abs(stated / step - np.round(stated / step)) < 1e-6).all(axis=0) for step in steps]
    return np.select(fits, steps, 0.0)


class Normal(Family):
    name = "normal"
    constants = {
        "sd": Constant("the standard deviation of one observation. If it is unknown, use normal_unknown_sd")
    }
    parameters = {"mean": Parameter("mean", domain=REAL_LINE)}
    y_domain = REAL_LINE
    textbook_forms: ClassVar[tuple[str, ...]] = ("normal",)
    model = "independent normal observations with mean μ and known standard deviation σ"
    canonical = ("x", "μ/σ²", "μ²/(2σ²)")
    ordered_hdi = True
    predicts_mean = True
    off_centre_advice = (
        "it lies far from the middle of its interval, as a ratio does. For one, use family: lognormal. "
        "Otherwise check the numbers"
    )

    @property
    def sd(self) -> float:
        return self.known["sd"]

    @classmethod
    def for_data(cls, keys: Collection[str]) -> type["Normal"]:
        return NormalEstimates if cls is Normal and are_all_estimates(keys) else cls

    def layouts(self) -> list[Layout]:
        by_estimate = [Layout(("estimate", spread), self._read_estimates) for spread in ("se", "interval")]
        return [*super().layouts(), *by_estimate]

    def estimate_of_y(self, columns: Columns, role: str) -> Array:
        """An estimate, or an end of its interval, on the scale on which it is normal."""
        return columns[role]

    def _read_estimates(self, columns: Columns) -> Rows:
        estimate = self.estimate_of_y(columns, "estimate")
        if "se" in columns:
            se = columns["se"]
            require(se > 0, "se", "a standard error is above 0")
        else:
            lower, upper = (self.estimate_of_y(columns, f"interval.{end}") for end in ("lower", "upper"))
            require(lower < upper, "interval.upper", "an interval's second end lies above its first")
            require((lower <= estimate) & (estimate <= upper), "estimate", "it must lie within its interval")
            # Rounding can move the estimate and the middle by half a last digit each.
            nudged = {"interval.lower": columns["interval.lower"] + _last_digit(columns)}
            rounding = self.estimate_of_y(nudged, "interval.lower") - lower
            off_centre = (np.abs(estimate - (lower + upper) / 2) - rounding) / ((upper - lower) / 2)
            require(off_centre <= _MOST_OFF_CENTRE, "estimate", f"{self.off_centre_advice}, or give se")
            se = (upper - lower) / (2 * special.ndtri(0.975))
        require(
            se > 1e-14 * np.abs(estimate), "estimate", "floating point cannot hold it to its standard error"
        )
        n = (self.sd / se) ** 2
        return Rows(n, n * estimate)

    def read_values(self, columns: Columns) -> Rows:
        return Rows(np.ones(len(columns["values"])), columns["values"])

    def log_likelihood(self, rows: Rows, y: Array) -> Array:
        means = distributions.Normal(y, self.sd / np.sqrt(rows.n))
        return np.where(rows.n > 0, means.log_density(rows.tau / rows.n), 0.0)

    def likelihood(self, n: Array, tau: Array) -> NormalLikelihood:
        return NormalLikelihood(tau / np.where(n > 0, n, 1), n / self.sd**2)

    def log_information(self, z: Array) -> Array:
        return np.full(np.shape(z), math.nan if self.missing_sd else -2 * np.log(self.sd))

    def default_heterogeneity(self) -> float:
        self.require_observations("The default heterogeneity", "heterogeneity")
        return self.sd / 2

    def vague(self, y: float) -> tuple[float, float]:
        self.require_observations("The default vague part, which is worth one observation,")
        return super().vague(y)

    def sampling(self, y: Values, n: Values) -> distributions.Normal:
        return distributions.Normal(n * y, self.sd * np.sqrt(n))

    def variance(self, y: Array) -> Array:
        return np.full(np.shape(y), self.sd**2)

    def draw(self, rng: np.random.Generator, y: Values, n: Array) -> Array:
        return array(rng.normal(n * y, self.sd * np.sqrt(n)))

    def posterior(self, state: State) -> ConjugateDistribution:
        nn = state.nn
        return distributions.Normal(state.taun / nn, self.sd / np.sqrt(nn))

    def predictive(self, state: State, size: float = 1.0) -> Distribution:
        return distributions.Normal(state.yn, self.sd * np.sqrt(1 / size + 1 / state.nn))

    def _surprise(self, state: State) -> Array:
        """The sample mean in prior predictive standard deviations."""
        return standardised_gap(state) / self.sd

    def prior_tail(self, state: State, upper: bool) -> Array:
        return distributions.Normal(0.0, 1.0).tail(self._surprise(state), upper)

    def log_occam(self, state: State) -> Array:
        return array((np.log(state.n0 / state.nn) - self._surprise(state) ** 2) / 2)

    def is_proper(self, state: State) -> Array:
        return state.nn > 0

    def as_textbook(self, state: State) -> Textbook:
        return Textbook("μ", "Normal", {"mean": state.yn, "sd": self.sd / np.sqrt(state.nn)})

    def ess(self, state: State) -> Array:
        return array(state.n0 * (math.nan if self.missing_sd else 1))

    def from_textbook(self, form: str, first: float, second: float) -> tuple[float, float]:
        n0 = (self.sd / second) ** 2
        return n0, n0 * first

    def presets(self) -> dict[str, tuple[float, float]]:
        return {"jeffreys": (0.0, 0.0), "uniform": (0.0, 0.0)}

    def member(self, strength: Array, z: Array) -> State:
        n0 = strength * self.sd**2  # as with a shape, the spread is 1 / √strength
        return State(n0, n0 * z)


class NormalEstimates(OnlyEstimates, Normal):
    model = "independent normal estimates of μ, each with a known standard error"
