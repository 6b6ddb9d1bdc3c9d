"""Roots of many one-dimensional equations at once.

A function is called as `f(x, *args)`, with the arguments cut down to the equations still unsolved.
SciPy's elementwise solvers cost about ten times as much per step, which dominates small scenarios.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from luckreport.errors import SearchError
from luckreport.numerics.arrays import Array, Values, array, blend
from luckreport.numerics.maximise import maximise, scan

Function = Callable[..., Array]
LARGEST_COUNT = 2.0**53  # above it, doubles skip whole numbers

_ROUNDING = 1e-15  # relative: points this close are only a few doubles apart
_FREE_STEPS = 8  # secant steps converge within these, or else need help


def find_root(
    f: Function,
    start: Values,
    *args: Values,
    slope: Values = 1.0,
    bracket: tuple[Values, Values] = (-np.inf, np.inf),
    tolerance: float = 1e-8,
    resolution: float = 1e-200,
) -> Array:
    """Where increasing `f` is 0: secant steps, kept inside a shrinking bracket.

    All arguments broadcast, and the roots have their shape. `slope` is a guess at the derivative. A step
    that leaves the bracket gives way to bisection or, while one side is open, to strides that double. So
    does every second step of an equation that is slow to settle.

    One more secant step follows once |f| < `tolerance`, which leaves an error far below it. Where `f` jumps
    over 0, the bracket shrinks to `resolution`.
    """
    inputs = np.broadcast_arrays(start, slope, *bracket, *args)
    x, rate, low, high, *row_args = (each.ravel() for each in inputs)
    roots, rows, stride = np.empty(x.size), np.arange(x.size), 4 / rate
    value = f(x, *row_args)
    for step in range(400):
        if np.isnan(value).any():
            break
        low, high = np.where(value < 0, x, low), np.where(value > 0, x, high)
        new = x - value / rate
        inside = (new > low) & (new < high)
        done = (np.abs(value) <= tolerance) | (high - low <= _ROUNDING * np.abs(x) + resolution)
        if step > _FREE_STEPS or not inside.all():
            closed = np.isfinite(high - low)
            stride = np.maximum(2 * stride, _ROUNDING * np.abs(x))
            safe = np.where(closed, low / 2 + high / 2, x - np.sign(value) * stride)
            must_be_safe = step > _FREE_STEPS and step % 2 == 1
            keep_secant = inside & done if must_be_safe else inside
            new = np.where(keep_secant, new, np.where(done, x, safe))
        if done.any() or not done.size:
            roots[rows[done]] = new[done]
            if done.all():
                return roots.reshape(inputs[0].shape)
            unsolved = ~done
            rows, x, new, value = rows[unsolved], x[unsolved], new[unsolved], value[unsolved]
            low, high, stride = low[unsolved], high[unsolved], stride[unsolved]
            row_args = [arg[unsolved] for arg in row_args]
        new_value = f(new, *row_args)
        rate = (new_value - value) / (new - x)
        x, value = new, new_value
    raise SearchError("An equation could not be solved. The inputs may lie beyond floating-point range.")


def first_count(test: Function, low: Values, high: Values, *args: Values) -> Array:
    """The smallest whole number in (low, high] that passes `test`, which never fails again above it.

    By bisection; the arguments broadcast. `high` itself is taken to pass. An infinite `high` is approached
    by doubling, and by far longer strides once doubles skip whole numbers. It stays if nothing passes.
    """
    inputs = np.broadcast_arrays(low, high, *args)
    low, high = (end.astype(float).ravel() for end in inputs[:2])
    row_args = [arg.ravel() for arg in inputs[2:]]
    while len(rows := np.flatnonzero((high - low > 1 + _ROUNDING * np.abs(low)) & (low < 1e300))):
        further = np.where(low[rows] > LARGEST_COUNT, low[rows] * 1e8, 2 * low[rows] + 2)
        probe = np.where(np.isinf(high[rows]), further, np.floor(low[rows] / 2 + high[rows] / 2))
        passed = test(probe, *(arg[rows] for arg in row_args))
        high[rows[passed]] = probe[passed]
        low[rows[~passed]] = probe[~passed]
    return high.reshape(inputs[0].shape)


class Crossings(NamedTuple):
    """`starts_true` has one entry for each row. The others have one for each crossing, in order."""

    starts_true: Array  # f >= 0 at the first grid point
    row: Array
    x: Array  # for whole numbers, the first one past the change
    rising: Array


def crossings(f: Function, grid: Array, *args: Array, whole: bool = False) -> Crossings:
    """Every change of sign of `f` between neighbours in `grid`, of shape (rows, points).

    `args` have the shape (rows,). With `whole`, `f` is defined on whole numbers only.
    """
    return _between_neighbours(f, grid, f(grid, *(arg[:, None] for arg in args)), args, whole)


def all_crossings(f: Function, grid: Array, *args: Array, noise: float = 0.0) -> Crossings:
    """As `crossings`, for a smooth `f` that may also pass through 0 and back between two grid points.

    Wherever the values turn back shortly before 0, the grid point moves to the turn itself. `noise` is the
    absolute accuracy of `f`.
    """
    grid, values = grid.copy(), array(f(grid, *(arg[:, None] for arg in args))).copy()
    side = np.where(values >= 0, 1.0, -1.0)[:, 1:-1]
    # Distances from 0, on the side where the middle point lies.
    before, middle, after = side * values[:, :-2], side * values[:, 1:-1], side * values[:, 2:]
    # A concave curve through three points overshoots the middle one by no more than this.
    left, right = np.diff(grid)[:, :-1], np.diff(grid)[:, 1:]
    overshoot = np.maximum((before - middle) * right / left, (after - middle) * left / right)
    row, at = np.nonzero((middle < before) & (middle <= after) & (middle < 2 * overshoot))
    if len(row):
        low, high, towards_zero = grid[row, at], grid[row, at + 2], -side[row, at]

        def nearness(turns: Array, share: Array) -> Array:
            x = blend(low[turns], high[turns], share)
            return array(towards_zero[turns] * f(x, *(arg[row[turns]] for arg in args)))

        best, (share,) = maximise(nearness, len(row), [scan(4)], noise)
        grid[row, at + 1], values[row, at + 1] = blend(low, high, share), towards_zero * best
    return _between_neighbours(f, grid, values, args, whole=False)


def _between_neighbours(
    f: Function, grid: Array, values: Array, args: Sequence[Array], whole: bool
) -> Crossings:
    holds = values >= 0
    row, at = np.nonzero(holds[:, 1:] != holds[:, :-1])
    rising = holds[row, at + 1]
    if not len(row):
        return Crossings(holds[:, 0], row, np.empty(0), rising)
    low, high = grid[row, at], grid[row, at + 1]
    row_args = [arg[row] for arg in args]
    if whole:

        def has_changed(k: Array, rising: Array, *row_args: Array) -> Array:
            return np.asarray((f(k, *row_args) >= 0) == rising)

        x = first_count(has_changed, low, high, rising, *row_args)
    else:
        # Solved for the share of the way from `low` to `high`, so that the resolution needs no unit.
        sign = np.where(rising, 1.0, -1.0)
        slope, width = np.abs(values[row, at + 1] - values[row, at]), high - low

        def increasing(share: Array, sign: Array, low: Array, width: Array, *row_args: Array) -> Array:
            return array(sign * f(low + share * width, *row_args))

        share = find_root(
            increasing, 0.5, sign, low, width, *row_args, slope=slope, bracket=(0, 1), resolution=1e-13
        )
        x = low + share * width
    return Crossings(holds[:, 0], row, x, rising)


def outermost_root(
    x: Array, sign: Values, challenge: Callable[[Array, Array], Any], tolerance: Values = 0.0
) -> Array:
    """The largest (`sign` 1) or smallest (-1) root over a set of priors, from one member's root `x`.

    `challenge(rows, x)` finds the member that is furthest from its root at `x`, and returns that root.
    Once no member's root lies further out, `x` is the bound. Two rounds usually settle it.
    `x` has the shape (rows,). A row stops once it moves by no more than `tolerance`, or reaches infinity.
    """
    x, rows = array(x).copy(), np.arange(len(x))
    sign, tolerance = np.broadcast_to(sign, x.shape), np.broadcast_to(tolerance, x.shape)
    for _ in range(100):
        rows = rows[np.isfinite(x[rows]) | (sign[rows] * x[rows] < 0)]
        if not len(rows):
            return x
        new = challenge(rows, x[rows])
        gain = sign[rows] * (new - x[rows])
        x[rows[gain > 0]] = new[gain > 0]
        rows = rows[gain > tolerance[rows]]
    raise SearchError("The search for a bound did not settle.")
