"""Continuous distributions of reported parameters and next observations, one per prior in an array."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy import special

from validation.cores import Array, Core, Gaussian, LogGamma, LogitBeta, Number, Student

Pair = tuple[Array, Array]


@dataclass(frozen=True)
class Event:
    low: float = -np.inf
    high: float = np.inf
    low_included: bool = False
    high_included: bool = False

    @staticmethod
    def read(spec: dict[str, float]) -> "Event":
        if "equals" in spec:
            return Event(spec["equals"], spec["equals"], True, True)
        low = spec.get("above", spec.get("at_least", -np.inf))
        high = spec.get("below", spec.get("at_most", np.inf))
        return Event(low, high, "at_least" in spec, "at_most" in spec)


class Law(Protocol):
    def probability(self, event: Event) -> Array: ...

    def quantile(self, p: float, upper: bool = False) -> Array: ...

    def yardstick(self) -> Number:
        """The least size that an error in a quantile is relative to: 0 except on the real line."""


class Mapped:
    """A monotone image of a core distribution."""

    def __init__(
        self,
        core: Core,
        to_z: Callable[[float], Number],
        from_z: Callable[[Array], Array],
        rising: bool = True,
    ) -> None:
        self.core, self.to_z, self.from_z, self.rising = core, to_z, from_z, rising

    def probability(self, event: Event) -> Array:
        if event.low == -np.inf:
            return self.core.tail(self.to_z(event.high), not self.rising)
        if event.high == np.inf:
            return self.core.tail(self.to_z(event.low), self.rising)
        ends = self.to_z(event.low), self.to_z(event.high)
        return self.core.between(*(ends if self.rising else ends[::-1]))

    def quantile(self, p: float, upper: bool = False) -> Array:
        return self.from_z(self.core.quantile(p, upper == self.rising))

    def yardstick(self) -> Number:
        return 0.0


class Parameter(Mapped):
    def mean(self) -> Array:
        raise NotImplementedError

    def sd(self) -> Array:
        raise NotImplementedError

    def hdi(self, level: float) -> Pair:
        raise NotImplementedError


def _shortest(
    core: Core, ends: Callable[[Array], Pair], curvature: Array, level: float, live: Number
) -> Pair:
    """Among the pairs `ends(width)` of equal density, the one that holds `level`: a bracketed secant."""

    def miss(x: Array) -> Array:
        low, high = ends(np.exp(x))
        outside = np.minimum(core.tail(low, False) + core.tail(high, True), 1.0)
        return np.where(live, np.log(np.log(outside) / np.log1p(-level)), 0.0)

    x = np.log(2 * special.ndtri((1 + level) / 2) / np.sqrt(curvature) + 0.5 / curvature)
    below, above = np.full_like(x, -np.inf), np.full_like(x, np.inf)
    value, slope = miss(x), np.full_like(x, 1.5)
    for _ in range(200):
        below, above = np.where(value < 0, x, below), np.where(value > 0, x, above)
        done = (np.abs(value) < 1e-11) | (above - below < 1e-13)
        done |= np.isfinite(slope) & (np.abs(value / slope) < 1e-13) & (np.abs(value) < 1e-8)
        if done.all():
            return ends(np.exp(x))
        proposal = x - np.clip(value / slope, -2, 2)
        fallback = np.where(np.isfinite(above - below), (above + below) / 2, x - np.sign(value))
        moved = np.where(done, x, np.where((proposal > below) & (proposal < above), proposal, fallback))
        new = miss(moved)
        x, value, slope = moved, new, np.where(done, slope, (new - value) / (moved - x))
    raise ArithmeticError("the reference's HDI did not converge")


def _excess(shape: Array, threshold: float) -> Array:
    """shape - threshold, where a difference that is only rounding counts as none."""
    return np.where(np.abs(shape - threshold) < 1e-12, 0.0, shape - threshold)


class Beta(Parameter):
    def __init__(self, a: Array, b: Array) -> None:
        super().__init__(LogitBeta(a, b), special.logit, special.expit)
        self.a, self.b = a, b

    def mean(self) -> Array:
        return np.asarray(self.a / (self.a + self.b))

    def sd(self) -> Array:
        return np.asarray(np.sqrt(self.a * self.b / (self.a + self.b + 1)) / (self.a + self.b))

    def hdi(self, level: float) -> Pair:
        left, right = _excess(self.a, 1), _excess(self.b, 1)
        peaked, flat = (left > 0) & (right > 0), (left == 0) & (right == 0)
        falling, rising = (left <= 0) & (right >= 0) & ~flat, (left >= 0) & (right <= 0) & ~flat
        left, right = np.where(peaked, left, 1.0), np.where(peaked, right, 1.0)

        def ends(width: Array) -> Pair:
            up, down = width * left / (left + right), width * right / (left + right)
            middle = np.log(np.expm1(-up) / np.expm1(-down))
            return middle - down, middle + up

        z = _shortest(self.core, ends, left * right / (left + right), level, peaked)
        low = np.where(peaked, special.expit(z[0]), np.where(flat, (1 - level) / 2, 0.0))
        high = np.where(peaked, special.expit(z[1]), np.where(flat, (1 + level) / 2, 1.0))
        if falling.any():
            high = np.where(falling, self.quantile(1 - level, upper=True), high)
        if rising.any():
            low = np.where(rising, self.quantile(1 - level), low)
        return low, high


class GammaPower(Parameter):
    """factor * X**power for X ~ Gamma(shape, rate)."""

    def __init__(self, shape: Array, rate: Array, power: float = 1.0, factor: float = 1.0) -> None:
        core = LogGamma(shape)
        centre = factor * (core.unit / rate) ** power
        super().__init__(
            core,
            lambda x: np.log(x / centre) / power,
            lambda z: np.where(rate == 0, centre, np.exp(np.log(centre) + power * z)),
            power > 0,
        )
        self.shape, self.power, self.unit, self.centre = shape, power, core.unit, centre

    def mean(self) -> Array:
        a, s = self.shape, self.power
        series = s * special.digamma(a + s / 2) - s**3 * special.zeta(3, np.abs(a + s / 2)) / 12
        log_ratio = np.where(a > 200 * abs(s), series, special.gammaln(a + s) - special.gammaln(a))
        return np.where(a + s > 0, self.centre * np.exp(log_ratio - s * np.log(self.unit)), np.inf)

    def sd(self) -> Array:
        a, s = self.shape, self.power
        middle = np.abs(a + s)
        series = s**2 * special.zeta(2, middle) + s**4 * special.zeta(4, middle) / 2
        direct = special.gammaln(a + 2 * s) - 2 * special.gammaln(a + s) + special.gammaln(a)
        sd = self.mean() * np.sqrt(np.expm1(np.where(a > 200 * abs(s), series, direct)))
        return np.where(a + 2 * s > 0, np.where(a == 0, 0.0, sd), np.inf)

    def hdi(self, level: float) -> Pair:
        excess = _excess(self.shape, self.power)
        peaked = excess > 0
        mode = np.where(peaked, excess, 1.0)

        def ends(width: Array) -> Pair:
            high = np.log(mode / self.unit * width / -np.expm1(-width))
            return high - width, high

        z = _shortest(self.core, ends, mode, level, peaked)
        low, high = (self.from_z(end) for end in (z if self.rising else z[::-1]))
        if peaked.all():
            return low, high
        return np.where(peaked, low, 0.0), np.where(peaked, high, self.quantile(1 - level, upper=True))


class Symmetric(Parameter):
    """A normal, or with `df` a Student, distribution."""

    def __init__(self, centre: Number, scale: Array, df: Array | None = None) -> None:
        core = Gaussian() if df is None else Student(df)
        super().__init__(core, lambda x: (x - centre) / scale, lambda z: centre + scale * z)
        self.centre, self.scale, self.df = centre, scale, df

    def mean(self) -> Array:
        return np.asarray(self.centre)

    def sd(self) -> Array:
        return self.scale if self.df is None else self.scale * np.sqrt(self.df / (self.df - 2))

    def hdi(self, level: float) -> Pair:
        return self.quantile((1 - level) / 2), self.quantile((1 - level) / 2, upper=True)

    def yardstick(self) -> Number:
        return self.scale


class LogNormal(Parameter):
    def __init__(self, mu: Array, sigma: Array) -> None:
        super().__init__(Gaussian(), lambda x: (np.log(x) - mu) / sigma, lambda z: np.exp(mu + sigma * z))
        self.mu, self.sigma = mu, sigma

    def mean(self) -> Array:
        return np.asarray(np.exp(self.mu + self.sigma**2 / 2))

    def sd(self) -> Array:
        return np.asarray(np.exp(self.mu + self.sigma**2 + np.log(-np.expm1(-(self.sigma**2))) / 2))

    def hdi(self, level: float) -> Pair:
        def ends(width: Array) -> Pair:
            return -self.sigma - width / 2, -self.sigma + width / 2

        low, high = _shortest(self.core, ends, 1 / (1 + self.sigma**2), level, True)
        return self.from_z(low), self.from_z(high)
