"""The distribution of one measurement, fitted to a sample. The check of fit compares the sample with it.

Values are placed on an `axis` along which they keep their order: the statistic, with a sign if it is folded.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import singledispatch
from typing import ClassVar, Self

import numpy as np

from luckreport.datasets.observations import Tally
from luckreport.families import ConjugateFamily, Family
from luckreport.families.normal_unknown_sd import NormalUnknownSd
from luckreport.inference.checks.resolution import Grid
from luckreport.numerics.arrays import Array, Values, array
from luckreport.numerics.normal import Normal

_ABOVE_LEAST = 0.1  # in steps of the grid: a value nearer than this to the least possible is that one
_TINY = 1e-200  # families refuse a statistic that is about to underflow


class Fitted(ABC):
    parameters: ClassVar[int] = 1  # how many were fitted
    fewest_values: ClassVar[int] = 1  # that differ, for a shape to be left after the fit
    fixes_spread: ClassVar[bool] = False  # whether the spread is then left to test

    @property
    @abstractmethod
    def sd(self) -> Values:
        """Of the statistic."""

    @abstractmethod
    def moved(self, by: Array) -> Self:
        """`by[i]` changes parameter i, in about the standard deviation of one observation."""

    @abstractmethod
    def axis(self, values: Array) -> Array: ...

    @abstractmethod
    def cdf(self, axis: Array) -> Array: ...

    @abstractmethod
    def values_at(self, shares: Array) -> Array:
        """Quantiles of an observation."""

    @abstractmethod
    def samples_like(self, rng: np.random.Generator, shape: tuple[int, int]) -> Array:
        """Samples on the axis, one a row, whose estimate is exactly this distribution."""

    def least_value(self, grid: Grid) -> float:
        """Values up to this one are at the lower end of the family's range, or beyond it."""
        return -np.inf


@dataclass(frozen=True)
class _OneParameter(Fitted):
    family: Family
    y: Values
    fixes_spread: ClassVar[bool] = True

    @property
    def sd(self) -> Values:
        return array(np.sqrt(self.family.variance(array(self.y))))

    @property
    def _scales(self) -> bool:
        """The parameter stretches the statistic, and does not shift it."""
        return self.family.y_domain[0] == 0

    def moved(self, by: Array) -> Self:
        shift = by[0] * self.sd
        return replace(self, y=self.y * np.exp(shift / self.y) if self._scales else self.y + shift)

    def axis(self, values: Array) -> Array:
        return self.family.read_values({"values": values}).tau

    def cdf(self, axis: Array) -> Array:
        return self.family.sampling(self.y, 1.0).tail(axis, False)

    def values_at(self, shares: Array) -> Array:
        return self.family.value_of(self.family.sampling(self.y, 1.0).quantile(shares))

    def samples_like(self, rng: np.random.Generator, shape: tuple[int, int]) -> Array:
        draws = self.family.draw(rng, self.y, np.ones(shape))
        mean = draws.mean(axis=1, keepdims=True)
        return array(draws * (self.y / mean) if self._scales else draws - mean + self.y)

    def least_value(self, grid: Grid) -> float:
        least = float(self.family.value_of(array(self.family.y_domain[0])))
        return least + max(_ABOVE_LEAST * grid.step, _TINY)


class _Folded(_OneParameter):
    """Symmetric about a known centre, with the spread as its parameter."""

    fixes_spread = False

    @property
    def _centre(self) -> Array:
        return self.family.value_of(array(0.0))

    def axis(self, values: Array) -> Array:
        return array(np.sign(values - self._centre) * super().axis(values))

    def cdf(self, axis: Array) -> Array:
        return array((1 + np.sign(axis) * super().cdf(np.abs(axis))) / 2)

    def values_at(self, shares: Array) -> Array:
        above = super().values_at(np.abs(2 * shares - 1))
        return np.where(shares < 0.5, 2 * self._centre - above, above)

    def samples_like(self, rng: np.random.Generator, shape: tuple[int, int]) -> Array:
        return array(super().samples_like(rng, shape) * rng.choice([-1, 1], shape))

    def least_value(self, grid: Grid) -> float:
        return -np.inf


@dataclass(frozen=True)
class _Normal(Fitted):
    mean: Values
    scale: Values
    parameters: ClassVar[int] = 2
    fewest_values: ClassVar[int] = 3

    @property
    def sd(self) -> Values:
        return self.scale

    def moved(self, by: Array) -> Self:
        return replace(self, mean=self.mean + by[0] * self.scale, scale=self.scale * np.exp(by[1]))

    def axis(self, values: Array) -> Array:
        return values

    def cdf(self, axis: Array) -> Array:
        return Normal(self.mean, self.scale).tail(axis, False)

    def values_at(self, shares: Array) -> Array:
        return Normal(self.mean, self.scale).quantile(shares)

    def samples_like(self, rng: np.random.Generator, shape: tuple[int, int]) -> Array:
        draws = rng.standard_normal(shape)
        scores = (draws - draws.mean(axis=1, keepdims=True)) / draws.std(axis=1, keepdims=True)
        return array(self.mean + self.scale * scores)


@singledispatch
def fitted(family: ConjugateFamily, tally: Tally) -> Fitted:
    """By maximum likelihood, as if the values were exact."""
    raise TypeError(f"The {family.name} family has no distribution for one measurement.")


@fitted.register
def _fit_one_parameter(family: Family, tally: Tally) -> Fitted:
    kind = _Folded if family.folded else _OneParameter
    return kind(family, np.average(tally.failed_tau, weights=tally.failed))


@fitted.register
def _fit_normal(family: NormalUnknownSd, tally: Tally) -> Fitted:
    mean = np.average(tally.failed_tau, weights=tally.failed)
    return _Normal(mean, np.sqrt(np.average((tally.failed_tau - mean) ** 2, weights=tally.failed)))
