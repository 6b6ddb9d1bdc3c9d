"""Cubic interpolation."""

import numpy as np

from luckreport.numerics.arrays import Array, array


class Spline:
    """Through `values`, whose last axis goes by knot. Beyond the knots it keeps its last value."""

    def __init__(self, knots: Array, values: Array) -> None:
        from scipy.interpolate import CubicSpline  # slow to import, and seldom needed

        self._ends = knots[0], knots[-1]
        if len(knots) == 1:
            knots, values = np.append(knots, knots + 1), np.repeat(values, 2, axis=-1)
        self._knots, self._values, self._spline = knots, values, CubicSpline(knots, values, axis=-1)

    def __call__(self, x: Array) -> Array:
        x = np.clip(x, *self._ends)
        # The last knot is the end of a cubic, whose rounding could carry a whole number over to the next.
        last = self._values[..., -1].reshape(self._values.shape[:-1] + (1,) * x.ndim)
        return array(np.where(x == self._knots[-1], last, self._spline(x)))
