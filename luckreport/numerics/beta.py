"""The beta distribution, on the logit scale: x is a value of Beta(a, b), and z is its logit.

Only lower tails are computed. An upper tail at z is the lower tail of Beta(b, a) at -z.
"""

import numpy as np
from scipy import special

from luckreport.numerics.arrays import (
    Array,
    Mask,
    Values,
    array,
    compute_where,
    either,
    in_blocks,
    swap_where,
)
from luckreport.numerics.distribution import (
    EDGE_SHAPE,
    OUTSIDE_BULK,
    ConjugateDistribution,
    Continuous,
    repair_quantile,
    solve_width,
)
from luckreport.numerics.links import LOGIT, Link
from luckreport.numerics.special import deviance, gamma_rest

_FAR = 660.0  # beyond this logit, x underflows and the first term of the series is exact
_NEAR_ONE = 5.0  # beyond this logit, x has lost two digits of 1 - x, so the work is done on 1 - x


def _log_series_divisor(a: Array, b: Array) -> Array:
    """The lower tail's series starts with x^a / (a B(a, b))."""
    return array(np.log(a) + special.betaln(a, b))


def _near_one(a: Array, b: Array, z: Array) -> Array:
    y = special.expit(-z)
    tail = 1 - special.betainc(b, a, y)
    # `betaincc` is ten times as slow, so it is used only where the subtraction cost three digits.
    tail = compute_where(tail, tail < 1e-3, special.betaincc, b, a, y)
    return compute_where(
        tail, z > _FAR, lambda a, b, z: np.abs(np.expm1(-b * z - _log_series_divisor(b, a))), a, b, z
    )


def _away_from_one(a: Array, b: Array, z: Array) -> Array:
    tail = special.betainc(a, b, special.expit(z))
    return compute_where(tail, z < -_FAR, lambda a, b, z: np.exp(a * z - _log_series_divisor(a, b)), a, b, z)


def lower_tail(z: Values, a: Values, b: Values) -> Array:
    """P(logit X <= z)."""
    b = np.where((a == b) & (a > 1e7), b * (1 + 2.3e-16), b)  # SciPy is off by 5e-4 for equal shapes of 5e10
    return either(z > _NEAR_ONE, _near_one, _away_from_one, a, b, z)


def _lower_quantile(p: Array, a: Array, b: Array) -> Array:
    """The z with this lower tail: SciPy's inverse, replaced wherever it rounds, underflows or fails."""
    z = special.logit(special.betaincinv(a, b, p))
    z = compute_where(z, z > _NEAR_ONE, lambda p, a, b: -special.logit(special.betainccinv(b, a, p)), p, a, b)
    z = compute_where(z, z < -_FAR, lambda p, a, b: (np.log(p) + _log_series_divisor(a, b)) / a, p, a, b)
    z = compute_where(z, z > _FAR, lambda p, a, b: -(np.log1p(-p) + _log_series_divisor(b, a)) / b, p, a, b)
    # SciPy gives nan for some tiny tails of a tiny shape, such as 1e-17 of Beta(1 + 1e-9, 1e-9).
    z = compute_where(z, np.isnan(z) & (p > 0) & (a > 0) & (b > 0), _quantile_from_series, p, a, b)
    # SciPy's inverse fails for some large shapes, such as (1000, 1e9), so those answers are checked.
    check = (np.maximum(a, b) > 500) & ~(np.abs(z) > _FAR) & (p > 0)
    wrong = check & ~(np.abs(compute_where(0.0, check, lower_tail, z, a, b) / p - 1) < 1e-8)
    return compute_where(z, wrong, _solved_quantile, p, a, b)


def _quantile_from_series(p: Array, a: Array, b: Array) -> Array:
    return repair_quantile(lower_tail, (np.log(p) + _log_series_divisor(a, b)) / a, p, 1 / a, a, b)


def _solved_quantile(p: Array, a: Array, b: Array) -> Array:
    sd = np.sqrt(1 / a + 1 / b)
    return repair_quantile(lower_tail, np.log(a / b) + sd * special.ndtri(p), p, sd, a, b)


def _equal_density(drop: Array, a: Array, b: Array) -> tuple[Array, Array]:
    """Logits of the two points of equal density between which (a - 1) log x changes by `drop`."""
    left, right = drop / (a - 1), drop / (b - 1)
    middle = np.log(np.expm1(-right) / np.expm1(-left))
    return middle - left, middle + right


def _outside(drop: Array, a: Array, b: Array) -> Array:
    lower, upper = _equal_density(drop, a, b)
    return array(lower_tail(lower, a, b) + lower_tail(-upper, b, a))


def _drop(level: Array, a: Array, b: Array) -> Array:
    """The `drop` between the HDI's ends, for a, b > 1. It starts from a normal interval, a little widened."""
    larger = np.maximum(a, b)
    spread = np.sqrt((a - 1) * (b - 1) / (a + b - 2) + 0.55 * (1 - 1 / larger) ** 2)
    return solve_width(_outside, -2 * special.ndtri((1 - level) / 2) * spread, level, a, b)


class Beta(ConjugateDistribution):
    """With shapes `a` and `b`. A shape of 0 is the limit, a point mass at that end."""

    link = LOGIT

    def __init__(self, a: Values, b: Values) -> None:
        self.a, self.b = array(a), array(b)

    def _mirrored(self, upper: Mask) -> tuple[Array, Array, Array]:
        """Shapes and a sign that turn an upper tail into a lower one."""
        a, b = np.maximum(self.a, EDGE_SHAPE), np.maximum(self.b, EDGE_SHAPE)
        a, b = swap_where(upper, a, b)
        return a, b, np.where(upper, -1.0, 1.0)

    def link_tail(self, z: Values, upper: Mask) -> Array:
        a, b, sign = self._mirrored(upper)
        return lower_tail(sign * z, a, b)

    def link_quantile(self, p: Values, upper: Mask) -> Array:
        a, b, sign = self._mirrored(upper)
        return array(sign * _lower_quantile(array(p), a, b))

    def link_log_density(self, z: Values) -> Array:
        a, b, n = self.a, self.b, self.a + self.b
        misfit = deviance(a, n * special.expit(z)) + deviance(b, n * special.expit(-z))
        return array(gamma_rest(n) - gamma_rest(a) - gamma_rest(b) - misfit)

    def log_density(self, x: Values) -> Array:
        return array(self.link_log_density(LOGIT.forward(x)) - np.log(x * (1 - x)))

    def quick_density(self, x: Array) -> Array:
        a, b = self.a, self.b
        return array(np.exp((a - 1) * np.log(x) + (b - 1) * np.log(1 - x) - special.betaln(a, b)))

    def bulk(self) -> Array:
        """The logit's density is log-concave, so a tail is at most the share to which the density has fallen.

        Two of Newton's steps from a normal tail come near enough, at a fraction of a quantile's cost.
        """
        a, n, fall = self.a, self.a + self.b, -np.log(OUTSIDE_BULK)
        mode = np.log(a / self.b)
        z = mode + np.multiply.outer([-1, 1], np.sqrt(2 * fall * n / (a * self.b)))
        for _ in range(2):
            fallen = n * (np.logaddexp(0, z) - np.logaddexp(0, mode)) - a * (z - mode)
            z = z - (fallen - fall) / (n * special.expit(z) - a)
        return array(special.expit([z[0], mode, z[1]]))

    def mean(self) -> Array:
        return array(self.a / (self.a + self.b))

    centre = mean

    def reciprocal_mean(self) -> Array:
        return np.where(self.a > 1, 1 + self.b / (self.a - 1), np.inf)

    def odds_mean(self) -> Array:
        return np.where(self.b > 1, self.a / (self.b - 1), np.inf)

    def sd(self) -> Array:
        n = self.a + self.b
        return array(np.sqrt(self.a * self.b / (n + 1)) / n)

    def _shapes(self) -> list[Array]:
        """The shapes, with a rounding error away from 1 removed: the form of the density turns on it."""
        a, b, _ = self._mirrored(False)
        return [np.where(np.abs(shape - 1) < 1e-13, 1.0, shape) for shape in (a, b)]

    def mode(self) -> Array:
        a, b = np.maximum(self.a - 1, 0), np.maximum(self.b - 1, 0)
        return array(a / (a + b))

    def hdi_kink(self, upper: Mask) -> Array:
        return np.where(upper, self.a, self.b) - 1

    def has_split_hdi(self) -> Array:
        a, b = self._shapes()
        return (a < 1) & (b < 1)

    def hdi(self, level: Values) -> tuple[Array, Array]:
        """A peaked density has two ends of equal height. A monotone one has an end at 0 or 1.

        A flat density gets the central interval, and a U-shaped one the hull of its two pieces, [0, 1].
        """
        a, b = self._shapes()
        peaked, flat = (a > 1) & (b > 1), (a == 1) & (b == 1)
        lower, upper = _equal_density(compute_where(np.nan, peaked, _drop, level, a, b), a, b)
        falling, rising = (a <= 1) & (b >= 1), (a >= 1) & (b <= 1)
        lower = compute_where(np.where(peaked, lower, -np.inf), rising, _lower_quantile, 1 - level, a, b)
        upper = -compute_where(np.where(peaked, -upper, -np.inf), falling, _lower_quantile, 1 - level, b, a)
        lower, upper = special.expit(lower), special.expit(upper)
        return np.where(flat, (1 - level) / 2, lower), np.where(flat, (1 + level) / 2, upper)


class MappedBeta(Continuous):
    """A variable whose increasing `link`, less `shift`, is the logit of a beta variable."""

    def __init__(self, a: Values, b: Values, link: Link, shift: Values) -> None:
        self.beta, self.link, self.shift = Beta(a, b), link, np.clip(shift, -1e300, 1e300)

    def link_tail(self, z: Values, upper: Mask) -> Array:
        return self.beta.link_tail(z - self.shift, upper)

    def link_quantile(self, p: Values, upper: Mask) -> Array:
        return array(self.beta.link_quantile(p, upper) + self.shift)

    def centre(self) -> Array:
        return self.link.back(np.log(self.beta.a / self.beta.b) + self.shift)


# A trapezoid rule after a sinh map: nodes are 0.3 deviations apart at the peak, and reach out to 64.
_STEPS = np.arange(-42, 43) * 0.3 / 3.5
_NODES, _WEIGHTS = 3.5 * np.sinh(_STEPS), 0.3 * np.cosh(_STEPS)


def _integrate_less(a: Array, b: Array, c: Array, d: Array) -> Array:
    """The integral of Beta(c, d)'s density times Beta(a, b)'s lower tail, over the logit. Shapes: (rows,).

    The integrand is log-concave. It peaks near the mode of Beta(c, d), or near the pooled mode if the event
    is a tail. The nodes are centred there, and scaled to the peak's width.
    """
    # The density must be that of the narrower distribution, and X < Y is 1 - Y < 1 - X.
    mirror = 1 / a + 1 / b < 1 / c + 1 / d
    a, d = swap_where(mirror, a, d)
    b, c = swap_where(mirror, b, c)
    a, b, c, d = a[:, None], b[:, None], c[:, None], d[:, None]
    is_tail = a / b > c / d
    peak_a, peak_b = np.where(is_tail, c + a, c), np.where(is_tail, d + b, d)
    width = np.sqrt(1 / peak_a + 1 / peak_b)
    z = np.log(peak_a / peak_b) + width * _NODES  # (rows, nodes)
    return array((np.exp(Beta(c, d).link_log_density(z)) * lower_tail(z, a, b) * width) @ _WEIGHTS)


def beta_less(a: Array, b: Array, c: Array, d: Array) -> Array:
    """P(Beta(a, b) < Beta(c, d)) to full relative precision. One must have both shapes of 1 or more."""
    return in_blocks(_integrate_less, 4096, a, b, c, d)
