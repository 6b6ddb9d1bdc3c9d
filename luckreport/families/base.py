"""The contract of a family, put together from its jobs.

A model with one parameter and a conjugate prior subclasses `Family`. The classes before it are for models
that lack one of the two.
"""

from abc import abstractmethod
from collections.abc import Callable
from typing import ClassVar, cast

import numpy as np

from luckreport.errors import InputError
from luckreport.families.conjugacy import Conjugacy, State, Textbook
from luckreport.families.parameters import Constant, Parameter, Parameters, check_within
from luckreport.families.reading import Reading
from luckreport.families.rows import Columns, Rows
from luckreport.families.sampling import Sampling
from luckreport.numerics.arrays import Array, array
from luckreport.numerics.compound import Average
from luckreport.numerics.distribution import Continuous, Distribution

__all__ = [
    "BaseFamily",
    "ConjugateFamily",
    "Constant",
    "Family",
    "Parameter",
    "State",
    "Textbook",
    "Truth",
    "check_within",
]

Truth = float | dict[str, float]


class BaseFamily(Parameters, Reading):
    """All that a scenario needs to read its data and speak of them."""

    plugin: ClassVar[dict[str, str]] = {}  # the file that defines it and its hash, unless it is built in

    @property
    @abstractmethod
    def component(self) -> "ConjugateFamily":
        """The family of one reported number."""

    @abstractmethod
    def simulate(self, rng: np.random.Generator, truth: Truth, n: int) -> Columns:
        """A column `values` of n observations."""


class ConjugateFamily(BaseFamily, Conjugacy):
    """One number is reported, and a conjugate prior covers it along with any other parameters."""

    @property
    def component(self) -> "ConjugateFamily":
        return self

    def estimate(self, state: State) -> Array:
        """The maximum-likelihood estimate of the reported parameter."""
        return self.theta_of(array(state.tau) / state.n)

    @abstractmethod
    def log_profile(self, state: State, theta: Array) -> Array:
        """The profile log likelihood of the reported parameter, up to a constant."""

    @abstractmethod
    def observed_variance(self, state: State) -> Array:
        """Of the statistic per unit of n, as the data alone estimate it."""

    def vague(self, y: float) -> tuple[float, float]:
        """(n0, τ0) of the default vague part of a robust prior that expects about y: one observation."""
        return 1.0, y

    def standard_error(self, state: State) -> Array:
        """Of the sample mean."""
        return np.sqrt(self.observed_variance(state) / state.n)


class Family(ConjugateFamily, Sampling):
    """A one-parameter exponential family. Its abstract methods are the whole contract."""

    def log_peak(self, rows: Rows, y: Array) -> Array:
        return array(self.log_likelihood(rows, y) + rows.log_base)

    def log_profile(self, state: State, theta: Array) -> Array:
        return self.log_likelihood(Rows(array(state.n), array(state.tau)), self.y_of(theta))

    def observed_variance(self, state: State) -> Array:
        return self.variance(array(state.tau) / state.n)

    def default_heterogeneity(self) -> float:
        """For a meta-analysis. On a log or logit scale, 1 allows for very large differences."""
        return 1.0

    def sampling_tail(self, y: Array, data: State, upper: bool) -> Array:
        """As `prior_tail`, if the statistic's expectation is y."""
        data = data.in_whole_counts(upper) if self.discrete else data
        tail = self.sampling(y, data.n).raw_tail(data.tau - (upper and self.discrete), upper)
        return np.where(data.n > 0, tail, 1.0)

    def future(self, total: Callable[[float], Distribution], size: float) -> Distribution:
        """As `predictive`, from `total(n)`, the predictive distribution of τ in a sample of size n."""
        if self.discrete:
            return total(size)
        link = self.predictive(State(1.0, 1.0), size).link
        return Average(cast(Continuous, total(size)), size, link)

    def simulate(self, rng: np.random.Generator, truth: Truth, n: int) -> Columns:
        if isinstance(truth, dict):
            raise InputError(f"truth is one number: the {self.parameter.words}.")
        self.check_parameter(truth)
        return {"values": self.value_of(array(self.draw(rng, self.y_of(truth), np.ones(n))))}
