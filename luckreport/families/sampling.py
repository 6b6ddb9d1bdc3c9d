"""The sampling model of a family with one parameter, which designs and checks of the model draw on."""

from abc import ABC, abstractmethod

import numpy as np

from luckreport.families.rows import Rows
from luckreport.numerics.arrays import Array, Values
from luckreport.numerics.distribution import Distribution


class Sampling(ABC):
    @abstractmethod
    def log_likelihood(self, rows: Rows, y: Array) -> Array:
        """Per row, without `log_base`."""

    @abstractmethod
    def sampling(self, y: Values, n: Values) -> Distribution:
        """The distribution of τ in a sample of size n."""

    @abstractmethod
    def variance(self, y: Array) -> Array:
        """Of the statistic, per unit of n."""

    @abstractmethod
    def draw(self, rng: np.random.Generator, y: Values, n: Array) -> Array:
        """τ for samples of the sizes `n`."""

    def value_of(self, statistic: Array) -> Array:
        """An observation that has this statistic."""
        return statistic
