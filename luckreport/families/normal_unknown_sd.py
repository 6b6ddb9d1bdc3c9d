"""Normal observations with both parameters unknown: μ | σ² ~ N(y, σ²/n), σ² ~ InvGamma((n + 3)/2, nv/2).

Jeffreys' prior, 1/σ², is the one with n0 = 0. It is not the limit of the others, which has four more degrees
of freedom.
"""

import numpy as np

from luckreport.errors import InputError
from luckreport.families.base import ConjugateFamily, Parameter, State, Textbook, Truth
from luckreport.families.normal import REAL_LINE, standardised_gap
from luckreport.families.rows import Columns, Rows, amounts, counts
from luckreport.numerics.arrays import Array, Values, array
from luckreport.numerics.beta import Beta
from luckreport.numerics.distribution import ConjugateDistribution
from luckreport.numerics.gamma import Gamma
from luckreport.numerics.normal import Student
from luckreport.numerics.special import gamma_occam


class NormalUnknownSd(ConjugateFamily):
    name = "normal_unknown_sd"
    parameters = {"mean": Parameter("mean", domain=REAL_LINE), "sd": Parameter("standard deviation")}
    y_domain = REAL_LINE
    model = "independent normal observations with unknown mean μ and unknown standard deviation σ"
    canonical = ("(x, x²)", "(μ/σ², −1/(2σ²))", "μ²/(2σ²) + log σ")
    summary_roles = ("n", "mean", "sd")
    predicts_mean = True

    def read_values(self, columns: Columns) -> Rows:
        return Rows(np.ones(len(columns["values"])), columns["values"])

    def read_summary(self, columns: Columns) -> Rows:
        n = counts(columns, "n")
        return Rows(n, n * columns["mean"], np.maximum(n - 1, 0) * amounts(columns, "sd") ** 2)

    def squares(self, rows: Rows, y: Array) -> Array:
        between = np.where(rows.n > 0, rows.n * (rows.tau / rows.n - y) ** 2, 0.0)
        return array(rows.ss + between)

    def y_of(self, theta: Values) -> Array:
        return array(theta) if self.parameter_name == "mean" else np.full(np.shape(theta), np.nan)

    def observed_variance(self, state: State) -> Array:
        return array(state.ss) / state.n

    def estimate(self, state: State) -> Array:
        if self.parameter_name == "mean":
            return array(state.tau) / state.n
        return np.where(state.n > 1, np.sqrt(self.observed_variance(state)), np.nan)

    def log_profile(self, state: State, theta: Array) -> Array:
        if self.parameter_name == "sd":
            return array(-state.n * np.log(theta) - state.ss / (2 * theta**2))
        return array(-state.n / 2 * np.log(state.ss + state.n * (theta - state.tau / state.n) ** 2))

    def simulate(self, rng: np.random.Generator, truth: Truth, n: int) -> Columns:
        if not isinstance(truth, dict) or set(truth) != {"mean", "sd"} or truth["sd"] <= 0:
            raise InputError("truth is {mean: ..., sd: ...} for this family, with an sd above 0.")
        return {"values": rng.normal(truth["mean"], truth["sd"], n)}

    def _gained(self, state: State) -> Array:
        """What the data add to n v."""
        return array(state.ss + standardised_gap(state) ** 2)

    def _squares(self, state: State) -> Array:
        return np.where(state.n0 > 0, state.n0 * state.sd0**2 + self._gained(state), state.ss)

    def _degrees_of_freedom(self, state: State) -> Array:
        return np.where(state.n0 > 0, state.nn + 3, state.nn - 1)

    def _student(self, state: State, factor: Array) -> Student:
        df = self._degrees_of_freedom(state)
        return Student(df, state.yn, np.sqrt(self._squares(state) / df * factor))

    def posterior(self, state: State) -> ConjugateDistribution:
        if self.parameter_name == "mean":
            return self._student(state, 1 / state.nn)
        return Gamma(self._degrees_of_freedom(state) / 2, np.sqrt(self._squares(state) / 2), -0.5)

    def predictive(self, state: State, size: float = 1.0) -> Student:
        return self._student(state, 1 / size + 1 / state.nn)

    def prior_tail(self, state: State, upper: bool) -> Array:
        scale = state.sd0 * np.sqrt(state.n0 / (state.n0 + 3))
        return Student(state.n0 + 3, 0.0, scale).tail(standardised_gap(state), upper)

    def spread_tail(self, state: State, upper: bool) -> Array:
        """As `prior_tail`, for the squared deviations."""
        z = np.log(state.ss / (state.n0 * array(state.sd0) ** 2))
        return np.where(state.n > 1, Beta((state.n - 1) / 2, (state.n0 + 3) / 2).link_tail(z, upper), 1.0)

    def log_occam(self, state: State) -> Array:
        """This is all of the log evidence: with one observation, the likelihood has no peak to take out."""
        k, t = array(state.n) / 2, self._gained(state) / 2
        peak = np.where(k > 0, k * np.log(k / np.where(t > 0, t, 1.0)) - k * (t > 0), 0.0)
        precision = gamma_occam((state.n0 + 3) / 2, state.n0 * state.sd0**2 / 2, k, t) + peak
        return array(precision + np.log(state.n0 / state.nn) / 2 - k * np.log(2 * np.pi))

    def as_textbook(self, state: State) -> Textbook:
        shape, scale = self._degrees_of_freedom(state) / 2, self._squares(state) / 2
        return Textbook(
            "(μ, σ²)",
            "Normal-inverse-gamma",
            {"mean": state.yn, "n": state.nn, "shape": shape, "scale": scale},
        )

    def is_proper(self, state: State) -> Array:
        return np.asarray((state.n0 > 0) | ((state.n > 1) & (state.ss > 0)))

    def presets(self) -> dict[str, tuple[float, float]]:
        return {"jeffreys": (0.0, 0.0)}

    def member(self, strength: Array, z: Array) -> State:
        raise InputError(
            "Two statements cannot fix this family's three numbers. Give n0, y0 and sd0.", "elicit"
        )
