"""Likelihoods as functions of z, the link of the reported parameter. Each is log-concave in z.

A conjugate prior never needs them. They stay exact where the parameter itself would round to 0 or 1.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
from scipy import special

from luckreport.numerics.arrays import Array, Values, array

_LARGEST_EXPONENT = 300.0


@dataclass(frozen=True)
class Likelihood(ABC):
    """Its fields are arrays that broadcast, with an entry per sample."""

    def take(self, samples: Any) -> Self:
        arrays = {field.name: getattr(self, field.name) for field in fields(self)}
        return replace(self, **{name: part[samples] for name, part in arrays.items() if np.ndim(part)})

    @abstractmethod
    def log(self, z: Array) -> Array:
        """Less its value at the family's `best_y`, as for an Occam factor."""

    @abstractmethod
    def slope(self, z: Array) -> Array:
        """The derivative of `log`."""

    @abstractmethod
    def curvature(self, z: Array) -> Array:
        """Minus the second derivative."""

    @abstractmethod
    def bulk(self) -> tuple[Array, Array]:
        """Roughly, the place and width of its peak or, as after no events, of its shoulder."""

    @abstractmethod
    def decay(self, upper: bool) -> Array:
        """The rate at which `log` falls far out on that side: 0 on a plateau, and inf if it keeps growing."""

    @property
    @abstractmethod
    def bend(self) -> float:
        """The distance over which the curvature changes by a factor of e."""

    @abstractmethod
    def stretch(self, z: Array) -> Array:
        """d log |dv/dz| / dz, where v is the variable on which the conjugate prior is stated."""


@dataclass(frozen=True)
class LogitLikelihood(Likelihood):
    """p^successes (1 - p)^failures, with z the logit of p."""

    successes: Array
    failures: Array

    def log(self, z: Array) -> Array:
        a, b = self.successes, self.failures
        n = np.maximum(a + b, 1e-300)
        peak = special.xlogy(a, a / n) + special.xlogy(b, b / n)
        return array(np.where(z < 0, a, -b) * z - (a + b) * np.log1p(np.exp(-np.abs(z))) - peak)

    def slope(self, z: Array) -> Array:
        return array(self.successes * special.expit(-z) - self.failures * special.expit(z))

    def curvature(self, z: Array) -> Array:
        return array((self.successes + self.failures) * special.expit(z) * special.expit(-z))

    def bulk(self) -> tuple[Array, Array]:
        a, b = self.successes + 0.5, self.failures + 0.5
        return np.log(a / b), np.sqrt(1 / a + 1 / b)

    def decay(self, upper: bool) -> Array:
        return self.failures if upper else self.successes

    @property
    def bend(self) -> float:
        return 1.0

    def stretch(self, z: Array) -> Array:
        return array(1 - 2 * special.expit(z))


@dataclass(frozen=True)
class RateLikelihood(Likelihood):
    """λ^events exp(-λ exposure), with log λ = z / `power` + `shift`."""

    events: Array
    exposure: Array
    power: float = 1.0
    shift: float = 0.0

    def _excess(self, z: Values) -> Array:
        """The log of expected over observed events. A 1 stands in for either where there is none."""
        events, exposure = (np.where(part > 0, part, 1.0) for part in (self.events, self.exposure))
        return array(z / self.power + (self.shift + np.log(exposure / events)))

    @property
    def _scale(self) -> Array:
        return np.where(self.exposure > 0, np.where(self.events > 0, self.events, 1.0), 0.0)

    def _expected(self, z: Array) -> Array:
        return array(self._scale * np.exp(np.minimum(self._excess(z), _LARGEST_EXPONENT)))

    def log(self, z: Array) -> Array:
        excess, scale = self._excess(z), self._scale
        surplus = scale * np.expm1(np.minimum(excess, _LARGEST_EXPONENT))
        return array(self.events * excess - surplus - np.where(self.events > 0, 0.0, scale))

    def slope(self, z: Array) -> Array:
        return array((self.events - self._expected(z)) / self.power)

    def curvature(self, z: Array) -> Array:
        return array(self._expected(z) / self.power**2)

    def bulk(self) -> tuple[Array, Array]:
        return -self.power * self._excess(0.0), abs(self.power) / np.sqrt(np.maximum(self.events, 1))

    def decay(self, upper: bool) -> Array:
        if upper == (self.power > 0):
            return np.where(self.exposure > 0, np.inf, 0.0)
        return array(self.events / abs(self.power))

    @property
    def bend(self) -> float:
        return abs(self.power)

    def stretch(self, z: Array) -> Array:
        return np.full(np.shape(z), 1 / self.power)


@dataclass(frozen=True)
class NormalLikelihood(Likelihood):
    """Of an estimate of z. Without data, its precision is 0."""

    estimate: Array
    precision: Array

    def log(self, z: Array) -> Array:
        return array(-0.5 * self.precision * (z - self.estimate) ** 2)

    def slope(self, z: Array) -> Array:
        return array(self.precision * (self.estimate - z))

    def curvature(self, z: Array) -> Array:
        return array(self.precision + np.zeros(np.shape(z)))

    def bulk(self) -> tuple[Array, Array]:
        return self.estimate, np.where(self.precision > 0, self.precision, np.inf) ** -0.5

    def decay(self, upper: bool) -> Array:
        return np.where(self.precision > 0, np.inf, 0.0)

    @property
    def bend(self) -> float:
        return np.inf

    def stretch(self, z: Array) -> Array:
        return np.zeros(np.shape(z))
