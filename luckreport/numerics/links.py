"""Maps from a support onto the real line.

A vague prior can hold most of its mass closer to 0 or 1 than a double can express. On the link scale
those values stay distinct.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import special

from luckreport.numerics.arrays import Array, Values, array

Transform = Callable[[Values], Array]


class Link(NamedTuple):
    forward: Transform  # outside the support: -inf or inf
    back: Transform
    multiply: Callable[[Array, Values], Array]  # the link of r * x, from the link of x
    slope: Callable[[Array], Values] = np.ones_like  # of `back`, at the value x

    def log_back(self, z: Array) -> Array:
        """log x for a positive x, also where x itself would underflow or overflow."""
        return array(special.log_expit(z) if self is LOGIT else z)

    def log_slope(self, z: Array) -> Array:
        """log dx/dz, for the links of a parameter."""
        if self is IDENTITY:
            return np.zeros(np.shape(z))
        return array(special.log_expit(z) + special.log_expit(-z) if self is LOGIT else z)

    def add(self, z: Array, shift: Values) -> Array:
        """The link of x + shift, from the link of x."""
        x = self.back(z)
        return np.where((shift == 0) | np.isinf(x), z, self.forward(x + shift))


def _multiply_share(z: Array, ratio: Values) -> Array:
    log_x = np.minimum(special.log_expit(z) + np.log(ratio), 0)
    return np.where(ratio == 1, z, log_x - np.log(np.abs(np.expm1(log_x))))


IDENTITY = Link(array, array, lambda z, r: z * r)
LOG = Link(lambda x: np.log(np.maximum(x, 0)), lambda z: np.exp(array(z)), lambda z, r: z + np.log(r), array)
LOGIT = Link(
    lambda x: special.logit(np.minimum(np.maximum(array(x), 0), 1)),
    lambda z: special.expit(array(z)),
    _multiply_share,
    lambda x: x * (1 - x),
)


def link_of(domain: tuple[float, float]) -> Link:
    """For the real line, the positive numbers or a share."""
    if np.isinf(domain[0]):
        return IDENTITY
    return LOG if np.isinf(domain[1]) else LOGIT
