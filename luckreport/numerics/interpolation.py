"""Many smooth curves through values at shared knots."""

from collections.abc import Callable

import numpy as np
from numpy.polynomial import polynomial

from luckreport.numerics.arrays import Array, array

_POINTS = 8


class Curves:
    """Between two knots, each curve is the polynomial through the eight nearest.

    A spline would let a value of -1e12, which a log density may well have, ring through the whole curve.
    Where even eight knots span too much for a polynomial, the piece is a straight line.
    `values` has the shape (curves, knots). A call's `rows` choose curves, and broadcast with `x`.
    """

    def __init__(self, knots: Array, values: Array) -> None:
        self.knots, self._widths = knots, np.diff(knots)
        cells, points = np.arange(len(knots) - 1), min(_POINTS, len(knots))
        window = np.clip(cells - (points // 2 - 1), 0, len(knots) - points)[:, None] + np.arange(points)
        places = (knots[window] - knots[:-1, None]) / self._widths[:, None]
        to_powers = np.linalg.inv(polynomial.polyvander(places, points - 1))  # (cells, powers, points)
        rises = values.T[window] - values.T[:-1, None]  # (cells, points, curves)
        powers = (to_powers @ rises).transpose(1, 2, 0)
        unruly = 500 * np.abs(powers[-1]) > np.abs(powers[1:3]).sum(axis=0) + 0.1
        if points == _POINTS:
            powers[:, unruly] = 0
            powers[1][unruly] = np.diff(values)[unruly]
        powers[0] = values[:, :-1]
        self._powers = np.ascontiguousarray(powers).reshape(points, -1)

    def __call__(self, rows: Array, x: Array, derivative: int = 0) -> Array:
        cell = np.searchsorted(self.knots[1:-1], x)
        width = self._widths[cell]
        powers = self._powers.take(rows * len(self._widths) + cell, axis=1)
        place = (x - self.knots[cell]) / width
        if not derivative:
            return horner(powers, place)
        return array(horner(polynomial.polyder(powers, derivative), place) / width**derivative)


def horner(powers: Array, x: Array) -> Array:
    """A polynomial for each x, with the coefficients along the first axis. It makes no temporary arrays."""
    total = array(powers[-1] * x)
    for coefficient in powers[-2:0:-1]:
        total += coefficient
        total *= x
    return array(total + powers[0])


def monotone_curves(f: Callable[[Array], Array], x: Array, start: int, tolerance: float) -> Array:
    """A costly `f`, whose curves each move one way, at all of the sorted `x` from its values at a few.

    `f` gives the shape (curves, points). From `start` knots on, each stretch gets one more in its middle,
    until the curves through the knots before foretold the value there to within `tolerance`.
    """
    known = np.unique(np.searchsorted(x, np.linspace(x[0], x[-1], start)).clip(0, len(x) - 1))
    values = f(x[known])

    def through_knots(places: Array) -> Array:
        cell = np.searchsorted(known[1:-1], places)
        ends = np.sort([values[:, cell], values[:, cell + 1]], axis=0)
        return array(np.clip(Curves(x[known], values)(np.arange(len(values))[:, None], x[places]), *ends))

    left, right = known[:-1], known[1:]
    while (has_room := right - left > 1).any():
        left, right = left[has_room], right[has_room]
        middle = np.searchsorted(x, (x[left] + x[right]) / 2).clip(left + 1, right - 1)
        found = f(x[middle])
        missed = (np.abs(found - through_knots(middle)) > tolerance).any(axis=0)
        known, order = np.unique(np.append(known, middle), return_index=True)
        values = np.hstack([values, found])[:, order]
        left, right = np.append(left[missed], middle[missed]), np.append(middle[missed], right[missed])
    return through_knots(np.arange(len(x)))
