"""Events in an exposure. λ ~ Gamma(τ, n)."""

import numpy as np

from luckreport.families.base import Family, Parameter, State, Textbook
from luckreport.families.rows import Columns, Layout, Rows, amounts, counts, require, whole_total
from luckreport.families.words import Noun, is_rate
from luckreport.numerics import counts as distributions
from luckreport.numerics.arrays import Array, Values, array
from luckreport.numerics.gamma import Gamma
from luckreport.numerics.likelihoods import RateLikelihood
from luckreport.numerics.special import deviance, factorial_rest, gamma_occam, shape_information


class Poisson(Family):
    name = "poisson"
    parameters = {"rate": Parameter("event rate", -1)}
    textbook_forms = ("gamma",)
    observation = Noun.of("unit of exposure")
    y_unit_power = -1
    canonical = ("x", "log λ", "λ")
    size_key = "exposure"
    whole_n = False
    discrete = True
    ordered_hdi = True

    @property
    def model(self) -> str:
        return f"{self.event.plural} that occur independently at a constant rate λ"

    @property
    def size_noun(self) -> Noun:
        return self.unit if self.unit.plural and not is_rate(self.unit.plural) else self.observation

    @property
    def default_parameter_words(self) -> str:
        return self.parameter.words.replace("event", self.event.singular)

    @property
    def y_words(self) -> str:
        return self.parameter.words

    @property
    def next_words(self) -> str:
        return f"the number of {self.event.plural}"

    def layouts(self) -> list[Layout]:
        return [Layout(("events", "exposure"), self._read_events, observed=True), *super().layouts()]

    def _read_events(self, columns: Columns) -> Rows:
        events, exposure = counts(columns, "events"), amounts(columns, "exposure")
        require((exposure > 0) | (events == 0), "exposure", "events need an exposure above 0")
        return Rows(exposure, events)

    def read_values(self, columns: Columns) -> Rows:
        x = counts(columns, "values")
        return Rows(np.ones(len(x)), x)

    def read_summary(self, columns: Columns) -> Rows:
        n = amounts(columns, "n")
        return Rows(n, whole_total(n, columns))

    def log_likelihood(self, rows: Rows, y: Array) -> Array:
        return array(-factorial_rest(rows.tau) - deviance(rows.tau, rows.n * y))

    def likelihood(self, n: Array, tau: Array) -> RateLikelihood:
        return RateLikelihood(tau, n)

    def log_information(self, z: Array) -> Array:
        return z

    def sampling(self, y: Values, n: Values) -> distributions.Poisson:
        return distributions.Poisson(y * n)

    def variance(self, y: Array) -> Array:
        return y

    def draw(self, rng: np.random.Generator, y: Values, n: Array) -> Array:
        return array(rng.poisson(np.minimum(y * n, 1e18)))

    def posterior(self, state: State) -> Gamma:
        return Gamma(state.taun, 1 / state.nn)

    def predictive(self, state: State, size: Values = 1.0) -> distributions.NegativeBinomial:
        return distributions.NegativeBinomial(state.taun, np.log(state.nn / size))

    def prior_tail(self, state: State, upper: bool) -> Array:
        return self.predictive(State(state.n0, state.tau0), state.n).tail(
            state.in_whole_counts(upper).tau - upper, upper
        )

    def log_occam(self, state: State) -> Array:
        return gamma_occam(state.tau0, state.n0, state.tau, state.n)

    def is_proper(self, state: State) -> Array:
        return (state.taun > 0) & (state.nn > 0)

    def as_textbook(self, state: State) -> Textbook:
        return Textbook("λ", "Gamma", {"shape": state.taun, "rate": state.nn})

    def ess(self, state: State) -> Array:
        return array(state.n0 * shape_information(state.tau0))

    def from_textbook(self, form: str, first: float, second: float) -> tuple[float, float]:
        return second, first

    def presets(self) -> dict[str, tuple[float, float]]:
        return {"jeffreys": (0.0, 0.5), "uniform": (0.0, 1.0)}

    def vague(self, y: float) -> tuple[float, float]:
        """One event, since one unit of exposure is worth more or less as the unit changes."""
        return 1 / y, 1.0

    def member(self, strength: Array, z: Array) -> State:
        return State(strength * np.exp(-z), strength)
