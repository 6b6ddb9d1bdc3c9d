"""Standard distributions on the real line, accurate in both tails and at any shape.

Gamma and beta variables are held as their log and logit. Their densities are then log-concave, and
quantiles that underflow on the natural scale still exist. A shape of 0 is a point mass at the edge.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

Array = NDArray[Any]
Number = Any  # a float or an array of floats

FAR = 600.0  # beyond this, exp(-z) nears underflow and the leading term of a tail is exact
LOG_2PI = float(np.log(2 * np.pi))


class Core(ABC):
    @abstractmethod
    def log_density(self, z: Number) -> Array: ...

    @abstractmethod
    def tail(self, z: Number, upper: bool) -> Array:
        """P(Z > z) if `upper`, else P(Z < z)."""

    @abstractmethod
    def quantile(self, p: float, upper: bool) -> Array:
        """The z that leaves p <= 1/2 in the given tail."""

    def between(self, low: Number, high: Number) -> Array:
        below_high, above_low = self.tail(high, False), self.tail(low, True)
        whole = np.minimum(below_high, above_low)
        mass = whole - np.where(below_high < above_low, self.tail(low, False), self.tail(high, True))
        cancelled = (mass < 1e-4 * whole) & np.isfinite(high - low)
        if cancelled.any():
            mass = np.where(cancelled, integrate(lambda z: np.exp(self.log_density(z)), low, high), mass)
        return mass

    def _polish(self, z: Array, p: float, upper: bool, live: Number, mode: Array) -> Array:
        """Newton's method on the log of a tail, which is concave. It retreats where the tail underflows."""
        for _ in range(100):
            log_tail = np.log(self.tail(z, upper))
            miss = np.where(live, log_tail - np.log(p), 0.0)
            step = np.where(live, miss * np.exp(log_tail - self.log_density(z)), 0.0)
            z = np.where(np.isfinite(step), z + step if upper else z - step, (z + mode) / 2)
            if np.all((np.abs(miss) < 1e-8) | (np.abs(step) < 1e-13 * np.abs(z))):
                return z
        raise ArithmeticError("the reference's quantile did not converge")


_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(32)


def integrate(f: Callable[[Array], Array], low: Number, high: Number) -> Array:
    """Gauss-Legendre, with the nodes on a new first axis."""
    half = (high - low) / 2
    return np.asarray(_WEIGHTS @ f(low + half * (1 + _NODES[:, None])) * half)


def stirling_remainder(a: Array) -> Array:
    series = (1 / 12 - (1 / 360 - 1 / 1260 / a**2) / a**2) / a
    return np.where(a < 30, special.gammaln(a) - (a - 0.5) * np.log(a) + a - LOG_2PI / 2, series)


def _exp_remainder(z: Array) -> Array:
    """exp(z) - 1 - z."""
    series = z * z / 2 * (1 + z / 3 * (1 + z / 4 * (1 + z / 5 * (1 + z / 6 * (1 + z / 7)))))
    return np.where(np.abs(z) < 0.01, series, np.expm1(z) - z)


class Gaussian(Core):
    def log_density(self, z: Number) -> Array:
        return np.asarray(-(z * z + LOG_2PI) / 2)

    def tail(self, z: Number, upper: bool) -> Array:
        return np.asarray(special.ndtr(-z if upper else z))

    def quantile(self, p: float, upper: bool) -> Array:
        return np.asarray(-special.ndtri(p) if upper else special.ndtri(p))


class LogGamma(Core):
    """log(G / unit) for G ~ Gamma(shape), with unit = max(shape, 1) so that large shapes keep digits."""

    def __init__(self, shape: Array) -> None:
        self.empty = shape == 0
        self.a = np.where(self.empty, 1.0, shape)
        self.unit = np.maximum(self.a, 1.0)

    def log_density(self, z: Number) -> Array:
        a = self.a
        peak = (np.log(a) - LOG_2PI) / 2 - stirling_remainder(a)
        return np.where(self.empty, -np.inf, peak - a * _exp_remainder(z + np.log(self.unit / a)))

    def tail(self, z: Number, upper: bool) -> Array:
        a, z = np.broadcast_arrays(self.a, z)
        g = self.unit * np.exp(z)
        mass = special.gammaincc(a, g) if upper else special.gammainc(a, g)
        if (z < -FAR).any():
            leading = a * (z + np.log(self.unit)) - special.gammaln(a + 1)
            mass = np.where(z < -FAR, -np.expm1(leading) if upper else np.exp(leading), mass)
        if (a > 1e5).any():  # SciPy's series stops early there
            mass = np.where((a > 1e5) & (np.abs(z) < 1), self._saddlepoint(z, upper), mass)
        return np.where(self.empty, (z == -np.inf) == upper, mass)

    def _saddlepoint(self, z: Array, upper: bool) -> Array:
        eta = np.sign(z) * np.sqrt(2 * _exp_remainder(z))
        first = np.where(np.abs(z) < 1e-4, eta / 12 - 1 / 3, 1 / np.expm1(z) - 1 / eta)
        w = eta * np.sqrt(self.a)
        correction = np.exp(-(w * w + LOG_2PI) / 2) / np.sqrt(self.a) * (first - 1 / 540 / self.a)
        return np.asarray(special.ndtr(-w) + correction if upper else special.ndtr(w) - correction)

    def quantile(self, p: float, upper: bool) -> Array:
        g = special.gammainccinv(self.a, p) if upper else special.gammaincinv(self.a, p)
        start = np.maximum(np.log(g / self.unit), -FAR)
        z = self._polish(start, p, upper, ~self.empty, np.log(self.a / self.unit))
        return np.where(self.empty, -np.inf, z)


class LogitBeta(Core):
    """log(P / (1 - P)) for P ~ Beta(a, b)."""

    def __init__(self, a: Number, b: Number) -> None:
        a, b = np.broadcast_arrays(np.asarray(a, float), np.asarray(b, float))
        self.at_zero, self.at_one = a == 0, b == 0
        self.live = ~(self.at_zero | self.at_one)
        self.a, self.b = np.where(self.live, a, 1.0), np.where(self.live, b, 1.0)

    def log_density(self, z: Number) -> Array:
        a, b = self.a, self.b
        total = a + b
        peak = (np.log(a / total * b) - LOG_2PI) / 2
        peak = peak + stirling_remainder(total) - stirling_remainder(a) - stirling_remainder(b)
        d = z - np.log(a / b)
        drop = a * np.log1p(b / total * np.expm1(-d)) + b * np.log1p(a / total * np.expm1(d))
        if (np.abs(d) > 3).any():
            log_p, log_q = -np.log1p(b / a), -np.log1p(a / b)
            far = a * np.logaddexp(log_p, log_q - d) + b * np.logaddexp(log_q, log_p + d)
            drop = np.where(np.abs(d) > 3, far, drop)
        return np.where(self.live, peak - drop, -np.inf)

    def tail(self, z: Number, upper: bool) -> Array:
        a, b, z = np.broadcast_arrays(*((self.b, self.a, -z) if upper else (self.a, self.b, z)))
        x, left = special.expit(-np.abs(z)), z <= 0  # the smaller of P and 1 - P is the exact one
        # SciPy's special cases for whole or equal shapes lose digits when a shape is large.
        a = np.where(a + b > 1e6, np.nextafter(a, np.inf), a)
        mass = np.empty(z.shape)
        mass[left] = special.betainc(a[left], b[left], x[left])
        mass[~left] = special.betaincc(b[~left], a[~left], x[~left])
        if (np.abs(z) > FAR).any():
            near = np.where(left, a, b)
            leading = -near * np.abs(z) - np.log(near) - special.betaln(a, b)
            mass = np.where(np.abs(z) > FAR, np.where(left, np.exp(leading), -np.expm1(leading)), mass)
        return np.where(self.live, mass, self.at_one if upper else self.at_zero)

    def quantile(self, p: float, upper: bool) -> Array:
        a, b = (self.b, self.a) if upper else (self.a, self.b)
        # Start from whichever limit is close: normal, gamma, or one of the two exponential tails.
        left = (np.log(p * a) + special.betaln(a, b)) / a
        right = -(np.log1p(-p) + np.log(b) + special.betaln(a, b)) / b
        z = np.where(a > 30, np.log(a / special.gammainccinv(b, p)), left)
        z = np.where(right > 30 + np.log1p(a), right, z)
        z = np.where(np.minimum(a, b) > 10, np.log(a / b) + special.ndtri(p) * np.sqrt(1 / a + 1 / b), z)
        z = self._polish(-z if upper else z, p, upper, self.live, np.log(self.a / self.b))
        return np.where(self.live, z, np.where(self.at_zero, -np.inf, np.inf))


class Student(Core):
    """Student's t, through T² / df ~ BetaPrime(1/2, df/2)."""

    def __init__(self, df: Array) -> None:
        self.df, self.square = df, LogitBeta(0.5, df / 2)

    def _z(self, t: Number) -> Array:
        return np.asarray(2 * np.log(np.abs(t)) - np.log(self.df))

    def log_density(self, z: Number) -> Array:
        t = np.maximum(np.abs(z), 1e-20)
        return np.asarray(self.square.log_density(self._z(t)) - np.log(t))

    def tail(self, z: Number, upper: bool) -> Array:
        beyond = self.square.tail(self._z(z), True) / 2
        return np.where((z > 0) == upper, beyond, 1 - beyond)

    def quantile(self, p: float, upper: bool) -> Array:
        if p == 0.5:
            return np.zeros_like(self.df)
        z = self.square.quantile(2 * p, True) if p <= 0.25 else self.square.quantile(1 - 2 * p, False)
        return np.asarray(np.sqrt(self.df) * np.exp(z / 2) * (1 if upper else -1))
