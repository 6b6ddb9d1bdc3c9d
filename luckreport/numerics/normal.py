"""The normal, lognormal and Student distributions."""

import numpy as np
from scipy import special

from luckreport.numerics.arrays import Array, Mask, Values, array, compute_where
from luckreport.numerics.beta import Beta
from luckreport.numerics.distribution import ConjugateDistribution, solve_width
from luckreport.numerics.links import LOG
from luckreport.numerics.special import log_rising


def _sign(upper: Mask) -> Array:
    return np.where(upper, -1.0, 1.0)


class _Symmetric(ConjugateDistribution):
    """On the whole real line, with one mode, and symmetric about it."""

    def __init__(self, location: Values, scale: Values) -> None:
        self.location, self.scale = array(location), array(scale)

    def centre(self) -> Array:
        return self.location

    def mean(self) -> Array:
        return self.location

    mode = mean

    def reciprocal_mean(self) -> Array:
        """The density is positive at 0, so the integral of 1 / x is inf - inf."""
        return np.full(np.broadcast(self.location, self.scale).shape, np.nan)

    def hdi(self, level: Values) -> tuple[Array, Array]:
        lower = self.link_quantile((1 - level) / 2, False)
        return lower, 2 * self.location - lower


class Normal(_Symmetric):
    """With mean `location` and standard deviation `scale`."""

    def link_tail(self, z: Values, upper: Mask) -> Array:
        return array(special.ndtr(_sign(upper) * (z - self.location) / self.scale))

    def link_quantile(self, p: Values, upper: Mask) -> Array:
        return array(self.location + _sign(upper) * special.ndtri(p) * self.scale)

    def log_density(self, x: Values) -> Array:
        return array(-0.5 * ((x - self.location) / self.scale) ** 2 - np.log(self.scale * np.sqrt(2 * np.pi)))

    def sd(self) -> Array:
        return self.scale


class LogNormal(ConjugateDistribution):
    """exp(Normal(location, scale))."""

    link = LOG

    def __init__(self, location: Values, scale: Values) -> None:
        self.log = Normal(location, scale)
        self.location, self.scale = self.log.location, self.log.scale

    def link_tail(self, z: Values, upper: Mask) -> Array:
        return self.log.link_tail(z, upper)

    def link_quantile(self, p: Values, upper: Mask) -> Array:
        return self.log.link_quantile(p, upper)

    def log_density(self, x: Values) -> Array:
        return array(self.log.log_density(np.log(x)) - np.log(x))

    def centre(self) -> Array:
        return self.link.back(self.location)

    def mean(self) -> Array:
        return array(np.exp(self.location + self.scale**2 / 2))

    def mode(self) -> Array:
        return array(np.exp(self.location - self.scale**2))

    def reciprocal_mean(self) -> Array:
        return array(np.exp(self.scale**2 / 2 - self.location))

    def sd(self) -> Array:
        return array(np.exp(self.location + self.scale**2 + np.log(-np.expm1(-(self.scale**2))) / 2))

    def hdi(self, level: Values) -> tuple[Array, Array]:
        """Against log x the density is symmetric about the mode, at location - s². The region reaches
        `half` standard deviations to each side of that."""
        s = self.scale
        start = np.hypot(s, special.ndtri((1 - level) / 2))
        half = solve_width(lambda d, s: special.ndtr(-s - d) + special.ndtr(s - d), start, level, s)
        return np.exp(self.location - s * (s + half)), np.exp(self.location + s * (half - s))


def _far_quantile(p: Array, df: Array, scale: Array) -> Array:
    """A Student quantile's distance from its location. t² / df is the odds of Beta(1/2, df/2)."""
    log_odds = Beta(0.5, df / 2).link_quantile(2 * np.minimum(p, 1 - p), True)
    return array(np.sign(p - 0.5) * np.exp((log_odds + np.log(df)) / 2 + np.log(scale)))


class Student(_Symmetric):
    """location + scale * t(df). For df <= 1, `mean` is the integral's principal value, the location."""

    def __init__(self, df: Values, location: Values, scale: Values) -> None:
        super().__init__(location, np.maximum(scale, 1e-300))
        self.df = array(df)

    def link_tail(self, z: Values, upper: Mask) -> Array:
        return array(special.stdtr(self.df, _sign(upper) * (z - self.location) / self.scale))

    def link_quantile(self, p: Values, upper: Mask) -> Array:
        offset = special.stdtrit(self.df, p) * self.scale
        far = np.abs(offset) > 1e100 * self.scale  # SciPy's quantile stops growing near 1e150
        offset = compute_where(offset, far, _far_quantile, p, self.df, self.scale)
        return array(self.location + _sign(upper) * offset)

    def log_density(self, x: Values) -> Array:
        t, df = (x - self.location) / self.scale, self.df
        constant = log_rising(df / 2, 0.5) - np.log(self.scale * np.sqrt(np.pi * df))
        return array(constant - (df + 1) / 2 * np.log1p(t * t / df))

    def sd(self) -> Array:
        return np.where(self.df > 2, self.scale * np.sqrt(self.df / (self.df - 2)), np.inf)
