"""A family's conjugate prior, and its update."""

import math
from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple

import numpy as np

from luckreport.errors import InputError, LuckError
from luckreport.families.words import Words
from luckreport.numerics.arrays import Array, Mask, Values, array
from luckreport.numerics.distribution import ConjugateDistribution, Distribution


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

    def in_whole_counts(self, upper: bool) -> "State":
        """For a tail of the count τ, which is rounded so as to leave that tail the larger."""
        return self._replace(tau=np.floor(self.tau) if upper else np.ceil(self.tau))

    def before_data(self) -> "State":
        return State(self.n0, self.tau0, self.sd0)


class Textbook(NamedTuple):
    """A conjugate distribution under its usual name."""

    variable: str
    name: str
    parameters: dict[str, Array]


class Conjugacy(Words, ABC):
    textbook_forms: ClassVar[tuple[str, ...]] = ()
    ordered_hdi: ClassVar[bool] = False  # at a fixed n0, both ends of the conjugate HDI are monotone in y0

    @abstractmethod
    def posterior(self, state: State) -> ConjugateDistribution:
        """The distribution of the reported parameter."""

    @abstractmethod
    def predictive(self, state: State, size: float = 1.0) -> Distribution:
        """The distribution of future data of this size: the total of counts, or the mean of measurements.

        A family that has none for a size raises `LuckError`.
        """

    @abstractmethod
    def prior_tail(self, state: State, upper: bool) -> Array:
        """P(T >= τ) or P(T <= τ) under the prior predictive distribution of the statistic."""

    def require_one_observation(self, size: float) -> None:
        if size != 1:
            raise LuckError(f"The mean of {size:g} {self.name} observations has no closed form. Use size=1.")

    @abstractmethod
    def log_occam(self, state: State) -> Array:
        """The log marginal likelihood, less the log likelihood at `best_y`. It stays small for large n."""

    @abstractmethod
    def is_proper(self, state: State) -> Array: ...

    @abstractmethod
    def as_textbook(self, state: State) -> Textbook: ...

    def ess(self, state: State) -> Array:
        """The prior's expected local-information-ratio sample size; nan where that diverges, or is unknown.

        It is the prior mean of the prior's information over one observation's, about the textbook variable.
        """
        return array(state.n0 * math.nan)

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
