"""The sampling model of a family with one parameter, which designs and checks of the model draw on."""

from abc import ABC, abstractmethod

import numpy as np

from luckreport.errors import InputError
from luckreport.families.rows import Rows
from luckreport.numerics.arrays import Array, Values
from luckreport.numerics.distribution import Distribution
from luckreport.numerics.likelihoods import Likelihood


class Sampling(ABC):
    @abstractmethod
    def log_likelihood(self, rows: Rows, y: Array) -> Array:
        """Per row, without `log_base`."""

    def likelihood(self, n: Array, tau: Array) -> Likelihood:
        """Of each sample, along the link of the reported parameter. Conjugate priors never need it."""
        raise InputError("This family takes conjugate priors only, since it defines no `likelihood`.")

    def log_information(self, z: Array) -> Array:
        """The log of Fisher's information about that link, per unit of n; nan if the family does not say."""
        return np.full(np.shape(z), np.nan)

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
