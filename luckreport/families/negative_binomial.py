"""Failures before the r-th success. p ~ Beta(nr + 1, τ)."""

import numpy as np
from scipy import special

from luckreport.errors import InputError
from luckreport.families.base import Constant, Family, Parameter, State, Textbook
from luckreport.families.rows import Columns, Rows, counts, whole_total
from luckreport.numerics import counts as distributions
from luckreport.numerics.arrays import Array, Values, array
from luckreport.numerics.beta import Beta
from luckreport.numerics.likelihoods import LogitLikelihood
from luckreport.numerics.special import beta_occam, log_rising, shape_information


class NegativeBinomial(Family):
    name = "negative_binomial"
    constants = {"r": Constant("the number of successes that ends an observation", 1.0, whole=True)}
    parameters = {"probability": Parameter("success probability", 0, (0.0, 1.0), direction=-1)}
    textbook_forms = ("beta",)
    model = "counts of failures before the r-th success, in trials that each succeed with probability p"
    y_words = "mean count"
    y_unit_power = 0
    next_words = "the next count"
    canonical = ("x", "log(1 − p)", "−r log p")
    discrete = True
    ordered_hdi = True

    @property
    def r(self) -> float:
        return self.known["r"]

    def read_values(self, columns: Columns) -> Rows:
        x = counts(columns, "values")
        return Rows(np.ones(len(x)), x, log_base=log_rising(x + 1, self.r - 1) - special.gammaln(self.r))

    def read_summary(self, columns: Columns) -> Rows:
        n = counts(columns, "n")
        return Rows(n, whole_total(n, columns))

    def log_likelihood(self, rows: Rows, y: Array) -> Array:
        return array(-special.xlog1py(rows.n * self.r, y / self.r) - special.xlog1py(rows.tau, self.r / y))

    def likelihood(self, n: Array, tau: Array) -> LogitLikelihood:
        return LogitLikelihood(n * self.r, tau)

    def log_information(self, z: Array) -> Array:
        return array(np.log(self.r) + special.log_expit(-z))

    def y_of(self, theta: Values) -> Array:
        return array(self.r * (1 - theta) / array(theta))

    def theta_of(self, y: Values) -> Array:
        return array(self.r / (self.r + y))

    def sampling(self, y: Values, n: Values) -> distributions.NegativeBinomial:
        return distributions.NegativeBinomial(n * self.r, np.log(self.r / array(y)))

    def variance(self, y: Array) -> Array:
        return array(y * (1 + y / self.r))

    def draw(self, rng: np.random.Generator, y: Values, n: Array) -> Array:
        return array(rng.poisson(np.minimum(rng.standard_gamma(n * self.r) * y / self.r, 1e18)))

    def posterior(self, state: State) -> Beta:
        return Beta(state.nn * self.r + 1, state.taun)

    def predictive(self, state: State, size: Values = 1.0) -> distributions.BetaNegativeBinomial:
        beta = self.posterior(state)
        return distributions.BetaNegativeBinomial(size * self.r, beta.a, beta.b)

    def prior_tail(self, state: State, upper: bool) -> Array:
        total = self.predictive(State(state.n0, state.tau0), np.maximum(state.n, 1))
        return np.where(state.n > 0, total.tail(state.tau - upper, upper), 1.0)

    def log_occam(self, state: State) -> Array:
        return beta_occam(state.n0 * self.r + 1, state.tau0, state.n * self.r, state.tau)

    def is_proper(self, state: State) -> Array:
        return (state.nn * self.r + 1 > 1e-14) & (state.taun > 0)

    def as_textbook(self, state: State) -> Textbook:
        beta = self.posterior(state)
        return Textbook("p", "Beta", {"a": beta.a, "b": beta.b})

    def ess(self, state: State) -> Array:
        a, b = state.n0 * self.r + 1, state.tau0
        return array(((a - 1) * b + a * (a + 1) * shape_information(b)) / (self.r * (a + b)))

    def from_textbook(self, form: str, first: float, second: float) -> tuple[float, float]:
        return (first - 1) / self.r, second

    def presets(self) -> dict[str, tuple[float, float]]:
        return {"jeffreys": (-1 / self.r, 0.5), "uniform": (0.0, 1.0)}

    @property
    def shapeless_n0(self) -> float:
        return -1 / self.r

    def member(self, strength: Array, z: Array) -> State:
        return State((strength * (1 + np.exp(z)) - 1) / self.r, strength * (1 + np.exp(-z)))


class Geometric(NegativeBinomial):
    name = "geometric"
    model = (
        "counts of failures before the first success (r = 1), in trials that each succeed with probability p"
    )

    def _constant(self, key: str, given: float | None) -> float:
        if given is not None and np.any(given != 1):
            raise InputError(
                f"Found {np.max(given):g}, but the geometric has r = 1. Use negative_binomial.", "known", key
            )
        return 1.0
