"""The contract of a family: a sampling model with its conjugate prior.

Everything is stated for the sufficient statistic: `y` is its expectation per unit of `n`.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping
from typing import ClassVar, NamedTuple

import numpy as np

from luckreport.errors import InputError, LuckError, suggest
from luckreport.families.rows import Columns, Layout, Rows, counts
from luckreport.numerics.arrays import Array, Mask, Values, array
from luckreport.numerics.distribution import ConjugateDistribution, Distribution

Truth = float | dict[str, float]


class State(NamedTuple):
    """One prior, as pseudo-data, with the data that update it."""

    n0: Values
    tau0: Values
    sd0: Values = math.nan
    n: Values = 0.0
    tau: Values = 0.0
    ss: Values = 0.0
    timed: Mask = False

    @property
    def nn(self) -> Array:
        return array(self.n0 + self.n)

    @property
    def taun(self) -> Array:
        return array(self.tau0 + self.tau)

    @property
    def yn(self) -> Array:
        return array(self.taun / self.nn)


class Constant(NamedTuple):
    """A key of `known`."""

    meaning: str
    default: float | None = None
    positive: bool = True
    whole: bool = False


class Parameter(NamedTuple):
    words: str
    unit_power: int = 1  # of the scenario's unit; 0 for a pure number
    domain: tuple[float, float] = (0.0, math.inf)
    direction: int = 1  # 1 if it rises with y, -1 if it falls


class Textbook(NamedTuple):
    """A conjugate distribution under its usual name."""

    variable: str
    name: str
    parameters: dict[str, Array]


class Family(ABC):
    name: ClassVar[str]
    aliases: ClassVar[tuple[str, ...]] = ()
    constants: ClassVar[dict[str, Constant]] = {}
    parameters: ClassVar[dict[str, Parameter]]  # the first is the default
    y_domain: ClassVar[tuple[float, float]] = (0.0, math.inf)
    plugin: ClassVar[dict[str, str]] = {}  # the file that defines it and its hash, unless it is built in
    textbook_forms: ClassVar[tuple[str, ...]] = ()

    # Words for the report.
    model: ClassVar[str]
    n_words: ClassVar[str] = "observations"
    y_words: ClassVar[str] = "mean"
    y_unit_power: ClassVar[int] = 1
    total_words: ClassVar[str] = "total of the statistic"  # τ, where a sample is censored
    next_words: ClassVar[str] = "the next observation"
    canonical: ClassVar[tuple[str, str, str]]  # the statistic, ψ and b(ψ)

    size_key: ClassVar[str] = ""  # what a question may give as the size of the future sample
    value_kind: ClassVar[str] = "number"  # how cells of `values` are read
    discrete: ClassVar[bool] = False  # observations are counts
    censoring: ClassVar[bool] = False  # a row may add to τ and not to n
    whole_n: ClassVar[bool] = True
    by_category: ClassVar[bool] = False  # the parameter has one component per category
    free_spread: ClassVar[bool] = False  # priors also carry sd0

    # What lets a search stay on the edges of a set. Where these are false, it covers the inside too.
    ordered: ClassVar[bool] = True  # the posterior is stochastically ordered in y0
    ordered_hdi: ClassVar[bool] = False  # and so are the ends of its HDI
    next_direction: ClassVar[int] = (
        1  # 1 if the next observation rises with y0; 0 if that depends on the event
    )

    def __init__(self, parameter: str | None = None, known: Mapping[str, float] | None = None) -> None:
        self.parameter_name = parameter or next(iter(self.parameters))
        if self.parameter_name not in self.parameters:
            choices = suggest(self.parameter_name, self.parameters)
            raise InputError(f"The {self.name} family has no parameter '{parameter}'. {choices}", "parameter")
        self.parameter = self.parameters[self.parameter_name]
        known = known or {}
        for key in sorted(known.keys() - self.constants.keys()):
            choices = suggest(key, self.constants)
            raise InputError(f"The {self.name} family has no constant '{key}'. {choices}", "known", key)
        self.known = {key: self._constant(key, known.get(key)) for key in self.constants}
        self.known_shape = np.broadcast_shapes(*map(np.shape, self.known.values()))

    def _constant(self, key: str, given: float | None) -> float:
        constant = self.constants[key]
        value = constant.default if given is None else given
        if value is None:
            raise InputError(f"Add known: {{{key}: ...}}, which is {constant.meaning}.", "known")
        if np.any(constant.positive & (value <= 0)) or np.any(constant.whole and value % 1):
            kind = "a whole number" if constant.whole else "a number"
            raise InputError(f"Found {value}, but {key} must be {kind} above 0.", "known", key)
        return value

    def variants(self, shape: tuple[int, ...]) -> Iterator[tuple["Family", Array]]:
        """Where constants are arrays: a family for each distinct choice, and its flat indices in `shape`."""
        table = np.array([np.broadcast_to(value, shape).ravel() for value in self.known.values()])
        choices, which = np.unique(table, axis=1, return_inverse=True)
        for i, choice in enumerate(choices.T):
            known = dict(zip(self.known, choice, strict=True))
            yield type(self)(self.parameter_name, known), np.flatnonzero(which == i)

    @property
    def scalar(self) -> bool:
        return not (self.by_category or self.free_spread)

    # Data

    @classmethod
    def worded_for(cls, keys: Collection[str]) -> type["Family"]:
        """The same family, speaking of what a scenario's datasets count. `keys` are all that they use."""
        return cls

    def layouts(self) -> list[Layout]:
        return [
            Layout(("values",), self.read_values, observed=True),
            Layout(("n", "mean"), self.read_summary),
        ]

    @abstractmethod
    def read_values(self, columns: Columns) -> Rows: ...

    def read_summary(self, columns: Columns) -> Rows:
        n = counts(columns, "n")
        return Rows(n, n * columns["mean"])

    @abstractmethod
    def log_likelihood(self, rows: Rows, y: Array) -> Array:
        """Per row, without `log_base`."""

    def best_y(self, n: Array, tau: Array) -> Array:
        """The y at which `log_occam` takes the likelihood: the sample mean, if there is one."""
        return np.where(n > 0, tau / n, 0.0)

    # The sampling model

    def y_of(self, theta: Values) -> Array:
        """The statistic's expectation, given the reported parameter."""
        return array(theta)

    def theta_of(self, y: Values) -> Array:
        return array(y)

    def estimate(self, state: State) -> Array:
        """The maximum-likelihood estimate of the reported parameter."""
        return self.theta_of(array(state.tau) / state.n)

    def log_profile(self, state: State, theta: Array) -> Array:
        """The log likelihood of the reported parameter, up to a constant."""
        return self.log_likelihood(Rows(array(state.n), array(state.tau)), self.y_of(theta))

    @abstractmethod
    def sampling(self, y: Values, n: Values) -> Distribution:
        """The law of τ in a sample of size n."""

    @abstractmethod
    def variance(self, y: Array) -> Array:
        """Of the statistic, per unit of n."""

    @abstractmethod
    def draw(self, rng: np.random.Generator, y: Values, n: Array) -> Array:
        """τ for samples of the sizes `n`."""

    def value_of(self, statistic: Array) -> Array:
        """An observation that has this statistic."""
        return statistic

    def simulate(self, rng: np.random.Generator, truth: Truth, n: int) -> Columns:
        if isinstance(truth, dict):
            raise InputError(f"truth is one number: the {self.parameter.words}.")
        self.check_parameter(truth)
        return {"values": self.value_of(array(self.draw(rng, self.y_of(truth), np.ones(n))))}

    def require_one_observation(self, size: float) -> None:
        if size != 1:
            raise LuckError(f"The mean of {size:g} {self.name} observations has no closed form. Use size=1.")

    def check_parameter(self, value: float, *key: str | int, closed: bool = False) -> None:
        check_within(value, self.parameter.domain, f"the {self.parameter.words}", *key, closed=closed)

    # The conjugate prior

    @abstractmethod
    def posterior(self, state: State) -> ConjugateDistribution:
        """The law of the reported parameter."""

    @abstractmethod
    def predictive(self, state: State, size: float = 1.0) -> Distribution:
        """The law of future data of this size: the total of counts, or the mean of measurements.

        A family that has no such law for a size raises `LuckError`.
        """

    @abstractmethod
    def prior_tail(self, state: State, upper: bool) -> Array:
        """P(T >= τ) or P(T <= τ) under the prior predictive law of the statistic."""

    def spread_tail(self, state: State, upper: bool) -> Array:
        """The same for the squared deviations, where the spread is free."""
        raise NotImplementedError

    @abstractmethod
    def log_occam(self, state: State) -> Array:
        """The log marginal likelihood, less the log likelihood at `best_y`. It stays small for large n."""

    @abstractmethod
    def is_proper(self, state: State) -> Array: ...

    @abstractmethod
    def as_textbook(self, state: State) -> Textbook: ...

    def from_textbook(self, form: str, first: float, second: float) -> tuple[float, float]:
        """(n0, τ0) of one of `textbook_forms`: beta(a, b), gamma(shape, rate), inverse_gamma or normal."""
        raise NotImplementedError

    def presets(self) -> dict[str, tuple[float, float]]:
        """Named priors as (n0, τ0)."""
        return {}

    def censored_n0(self, preset: str) -> float | None:
        """A named prior's n0 for a censored sample, where that differs."""
        return None

    @property
    def shapeless_n0(self) -> float:
        """The n0 at which the conjugate prior's shape falls to 0."""
        return 0.0

    def member(self, strength: Array, z: Array) -> State:
        """A prior with about this shape, centred near `z` on the parameter's link scale. For elicitation."""
        raise InputError(f"The {self.name} family cannot be elicited. Give n0 and y0.", "elicit")


def check_within(
    value: float, domain: tuple[float, float], what: str, *key: str | int, closed: bool = False
) -> None:
    lower, upper = domain
    if lower < value < upper or (closed and value in domain):
        return
    if math.isinf(upper):
        rule = f"be {lower:g} or more" if closed else f"be above {lower:g}"
    else:
        rule = f"lie {'' if closed else 'strictly '}between {lower:g} and {upper:g}"
    hint = f" For a percentage, write {value:g}% or {value / 100:g}." if upper == 1 < value <= 100 else ""
    raise InputError(f"Found {value:.12g}, but {what} must {rule}.{hint}", *key)
