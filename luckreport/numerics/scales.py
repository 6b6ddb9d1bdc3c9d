"""The scales on which a parameter in arm a is compared with that in arm b."""

import math
from enum import StrEnum

import numpy as np

from luckreport.numerics.arrays import Array, Values, array
from luckreport.numerics.links import Link


class ContrastScale(StrEnum):
    """Each value is its key in a scenario.

    >>> print(ContrastScale.EFFICACY.of(1, 20), ContrastScale.ODDS_RATIO.arm_a(0.5, 3))
    0.95 0.75
    """

    DIFFERENCE = "difference"  # a - b
    RATIO = "ratio"  # a / b
    ODDS_RATIO = "odds_ratio"  # a / (1 - a) over b / (1 - b)
    EFFICACY = "efficacy"  # 1 - a / b

    @property
    def words(self) -> str:
        return self.value.replace("_", " ")

    @property
    def direction(self) -> int:
        """The sign of the contrast's slope in arm a."""
        return -1 if self is ContrastScale.EFFICACY else 1

    @property
    def is_ratio(self) -> bool:
        """Whether the contrast is positive, and best seen on a log scale."""
        return self in (ContrastScale.RATIO, ContrastScale.ODDS_RATIO)

    def domain(self, lower: float, upper: float) -> tuple[float, float]:
        """Of the contrast, for a parameter with this domain."""
        if self is ContrastScale.DIFFERENCE:
            return lower - upper, upper - lower
        return (0.0, math.inf) if self.is_ratio else (-math.inf, 1.0)

    def of(self, a: Values, b: Values) -> Array:
        a, b = array(a), array(b)
        if self is ContrastScale.DIFFERENCE:
            return array(a - b)
        if self is ContrastScale.ODDS_RATIO:
            return array(a * (1 - b) / (b * (1 - a)))
        return array(a / b if self is ContrastScale.RATIO else 1 - a / b)

    def magnitude(self, a: Values, b: Values) -> Array:
        """What the rounding error of `of` is proportional to."""
        if self is ContrastScale.DIFFERENCE:
            return array(np.maximum(np.abs(a), np.abs(b)))
        return self.of(a, b) if self.is_ratio else array(np.maximum(array(a) / b, 1))

    def inverse(self, x: Values) -> Array:
        """The contrast of b with a, where that of a with b is x."""
        if self is ContrastScale.DIFFERENCE:
            return -array(x)
        return array(1 / array(x) if self.is_ratio else 1 - 1 / (1 - array(x)))

    def arm_a(self, b: Values, x: Values) -> Array:
        """The a at which the contrast with b is x, whether or not the parameter can take it."""
        if self is ContrastScale.DIFFERENCE:
            return array(b + x)
        if self is ContrastScale.ODDS_RATIO:
            return array(b * x / (1 - b + b * x))
        return array(b * (x if self is ContrastScale.RATIO else 1 - x))

    def arm_b(self, a: Values, x: Values) -> Array:
        return self.arm_a(a, self.inverse(x))

    def slope(self, b: Array, x: Values) -> Values:
        """Of `arm_a`, in b."""
        if self is ContrastScale.DIFFERENCE:
            return 1.0
        if self is ContrastScale.ODDS_RATIO:
            return array(x / (1 - b + b * x) ** 2)
        return x if self is ContrastScale.RATIO else 1 - x

    def link_a(self, link: Link, z: Array, x: Values) -> Array:
        """`arm_a`, from the link of b to that of a. Values next to an end of the support stay apart."""
        if self is ContrastScale.DIFFERENCE:
            return link.add(z, x)
        if self is ContrastScale.ODDS_RATIO:
            return array(z + np.log(x))
        return link.multiply(z, x if self is ContrastScale.RATIO else 1 - x)
