"""Successes in trials. p ~ Beta(τ, n - τ)."""

from collections.abc import Collection
from functools import partial
from typing import ClassVar

import numpy as np
from scipy import special

from luckreport.errors import InputError
from luckreport.families.base import Family, Parameter, State, Textbook
from luckreport.families.rows import Columns, Layout, Rows, counts, require, whole_total
from luckreport.families.words import Noun
from luckreport.numerics import counts as distributions
from luckreport.numerics.arrays import Array, Values, array
from luckreport.numerics.beta import Beta
from luckreport.numerics.likelihoods import LogitLikelihood
from luckreport.numerics.links import LOGIT
from luckreport.numerics.special import beta_occam, shape_information

_COUNT_ROLES = (
    ("successes", "trials"),
    ("failures", "demands"),
    ("failures", "trials"),
    ("events", "trials"),
)


def _read_counts(outcome: str, total: str, columns: Columns) -> Rows:
    outcomes, totals = counts(columns, outcome), counts(columns, total)
    require(outcomes <= totals, outcome, f"there cannot be more {outcome} than {total}")
    return Rows(totals, outcomes)


def _whole_trials(data: State, upper: bool) -> Array:
    """As `State.in_whole_counts` rounds the successes."""
    return array(np.ceil(data.n) if upper else np.floor(data.n))


class Binomial(Family):
    name = "binomial"
    aliases = ("bernoulli",)
    parameters = {"probability": Parameter("success probability", 0, (0.0, 1.0))}
    y_domain = (0.0, 1.0)
    textbook_forms: ClassVar[tuple[str, ...]] = ("beta",)
    observation = Noun.of("trial")
    event = Noun.of("success")
    y_unit_power = 0
    canonical = ("x", "log(p / (1 − p))", "−log(1 − p)")
    size_key = "trials"
    value_kind = "number_or_flag"
    discrete = True
    ordered_hdi = True

    def layouts(self) -> list[Layout]:
        counted = [Layout(roles, partial(_read_counts, *roles), observed=True) for roles in _COUNT_ROLES]
        return [*counted, *super().layouts()]

    @property
    def model(self) -> str:
        return (
            f"independent {self.observation.plural}, each with the same chance p of the outcome "
            f"“{self.event.singular}”"
        )

    @property
    def default_parameter_words(self) -> str:
        return self.parameter.words.replace("success", self.event.singular)

    @property
    def y_words(self) -> str:
        return f"share of {self.event.plural}"

    @property
    def next_words(self) -> str:
        return f"the number of {self.event.plural}"

    def speak_as_data_do(self, keys: Collection[str]) -> None:
        counts_successes = "successes" in keys or "success" in keys
        counts_failures = "failures" in keys or "failure" in keys
        if counts_successes and counts_failures:
            raise InputError(
                "Some data count successes and others failures, but an analysis is about one probability. "
                "Count the same outcome throughout.",
                "datasets",
            )
        if counts_failures or "events" in keys:
            self.event = Noun.of("failure" if counts_failures else "event")
        if "demands" in keys:
            self.observation = Noun.of("demand")

    def read_values(self, columns: Columns) -> Rows:
        x = columns["values"]
        require((x == 0) | (x == 1), "values", "an outcome is 0 or 1. For counts, use successes and trials")
        return Rows(np.ones(len(x)), x)

    def read_summary(self, columns: Columns) -> Rows:
        require(columns["mean"] <= 1, "mean", "a share is at most 1. For a percentage, add the % sign")
        n = counts(columns, "n")
        return Rows(n, whole_total(n, columns))

    def log_likelihood(self, rows: Rows, y: Array) -> Array:
        return array(special.xlogy(rows.tau, y) + special.xlog1py(rows.n - rows.tau, -y))

    def likelihood(self, n: Array, tau: Array) -> LogitLikelihood:
        return LogitLikelihood(tau, n - tau)

    def log_information(self, z: Array) -> Array:
        return LOGIT.log_slope(z)

    def sampling(self, y: Values, n: Values) -> distributions.Binomial:
        return distributions.Binomial(n, y)

    def variance(self, y: Array) -> Array:
        return array(y * (1 - y))

    def draw(self, rng: np.random.Generator, y: Values, n: Array) -> Array:
        return array(rng.binomial(n.astype(np.int64), y))

    def posterior(self, state: State) -> Beta:
        return Beta(state.taun, (state.n0 - state.tau0) + (state.n - state.tau))

    def predictive(self, state: State, size: float = 1.0) -> distributions.BetaBinomial:
        beta = self.posterior(state)
        return distributions.BetaBinomial(size, beta.a, beta.b)

    def prior_tail(self, state: State, upper: bool) -> Array:
        total = distributions.BetaBinomial(_whole_trials(state, upper), state.tau0, state.n0 - state.tau0)
        return total.tail(state.in_whole_counts(upper).tau - upper, upper)

    def sampling_tail(self, y: Array, data: State, upper: bool) -> Array:
        return super().sampling_tail(y, data._replace(n=_whole_trials(data, upper)), upper)

    def log_occam(self, state: State) -> Array:
        return beta_occam(state.tau0, state.n0 - state.tau0, state.tau, state.n - state.tau)

    def is_proper(self, state: State) -> Array:
        return (state.taun > 0) & (state.nn > state.taun)

    def as_textbook(self, state: State) -> Textbook:
        beta = self.posterior(state)
        return Textbook("p", "Beta", {"a": beta.a, "b": beta.b})

    def ess(self, state: State) -> Array:
        a, b = state.tau0, state.n0 - state.tau0
        return array(b * shape_information(a) + a * shape_information(b))

    def from_textbook(self, form: str, first: float, second: float) -> tuple[float, float]:
        return first + second, first

    def presets(self) -> dict[str, tuple[float, float]]:
        return {"jeffreys": (1.0, 0.5), "uniform": (2.0, 1.0)}

    def vague(self, y: float) -> tuple[float, float]:
        return self.presets()["uniform"]

    def member(self, strength: Array, z: Array) -> State:
        a, b = strength * (1 + np.exp(z)), strength * (1 + np.exp(-z))
        return State(a + b, a)
