"""Normal observations with both parameters unknown: μ | σ² ~ N(y, σ²/n), σ² ~ InvGamma((n + 3)/2, nv/2)."""

import numpy as np

from luckreport.errors import InputError
from luckreport.families.base import Parameter, State, Textbook, Truth
from luckreport.families.normal import REAL_LINE, Normal
from luckreport.families.rows import Columns, Layout, Rows, amounts, counts
from luckreport.numerics.arrays import Array, array
from luckreport.numerics.beta import Beta
from luckreport.numerics.distribution import ConjugateDistribution
from luckreport.numerics.gamma import Gamma
from luckreport.numerics.normal import Student
from luckreport.numerics.special import gamma_occam


class NormalUnknownSd(Normal):
    name = "normal_unknown_sd"
    constants = {}
    parameters = {"mean": Parameter("mean", domain=REAL_LINE), "sd": Parameter("standard deviation")}
    textbook_forms = ()
    model = "independent normal observations with unknown mean μ and unknown standard deviation σ"
    canonical = ("(x, x²)", "(μ/σ², −1/(2σ²))", "μ²/(2σ²) + log σ")
    free_spread = True
    ordered = ordered_hdi = False  # a y0 far from the data also widens the posterior

    @property
    def sd(self) -> float:
        """The unit in which the gap between prior and sample mean is measured."""
        return 1.0

    def layouts(self) -> list[Layout]:
        summary = Layout(("n", "mean", "sd"), self.read_summary)
        return [Layout(("values",), self.read_values, observed=True), summary]

    def read_summary(self, columns: Columns) -> Rows:
        n = counts(columns, "n")
        return Rows(n, n * columns["mean"], np.maximum(n - 1, 0) * amounts(columns, "sd") ** 2)

    def log_likelihood(self, rows: Rows, y: Array) -> Array:
        return np.zeros(np.broadcast(rows.n, y).shape)  # `log_occam` holds all of the evidence

    def estimate(self, state: State) -> Array:
        return (
            super().estimate(state) if self.parameter_name == "mean" else np.sqrt(array(state.ss) / state.n)
        )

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
        return array(state.ss + self._surprise(state) ** 2)

    def _squares(self, state: State) -> Array:
        return array(state.n0 * state.sd0**2 + self._gained(state))

    def _student(self, state: State, factor: Array) -> Student:
        return Student(state.nn + 3, state.yn, np.sqrt(self._squares(state) / (state.nn + 3) * factor))

    def posterior(self, state: State) -> ConjugateDistribution:
        if self.parameter_name == "mean":
            return self._student(state, 1 / state.nn)
        return Gamma((state.nn + 3) / 2, np.sqrt(self._squares(state) / 2), -0.5)

    def predictive(self, state: State, size: float = 1.0) -> Student:
        return self._student(state, 1 / size + 1 / state.nn)

    def prior_tail(self, state: State, upper: bool) -> Array:
        scale = state.sd0 * np.sqrt(state.n0 / (state.n0 + 3))
        return Student(state.n0 + 3, 0.0, scale).tail(self._surprise(state), upper)

    def spread_tail(self, state: State, upper: bool) -> Array:
        z = np.log(state.ss / (state.n0 * array(state.sd0) ** 2))
        return np.where(state.n > 1, Beta((state.n - 1) / 2, (state.n0 + 3) / 2).link_tail(z, upper), 1.0)

    def log_occam(self, state: State) -> Array:
        k, t = array(state.n) / 2, self._gained(state) / 2
        peak = np.where(k > 0, k * np.log(k / np.where(t > 0, t, 1.0)) - k * (t > 0), 0.0)
        precision = gamma_occam((state.n0 + 3) / 2, state.n0 * state.sd0**2 / 2, k, t) + peak
        return array(precision + np.log(state.n0 / state.nn) / 2 - k * np.log(2 * np.pi))

    def as_textbook(self, state: State) -> Textbook:
        shape, scale = (state.nn + 3) / 2, self._squares(state) / 2
        return Textbook(
            "(μ, σ²)",
            "Normal-inverse-gamma",
            {"mean": state.yn, "n": state.nn, "shape": shape, "scale": scale},
        )

    def presets(self) -> dict[str, tuple[float, float]]:
        return {}

    def member(self, strength: Array, z: Array) -> State:
        raise InputError(
            "Two statements cannot fix this family's three numbers. Give n0, y0 and sd0.", "elicit"
        )
