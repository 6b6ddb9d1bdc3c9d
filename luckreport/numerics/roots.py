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
LARGEST_COUNT = 2.0**53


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

    `slope` is a guess at the derivative. One more step follows once |f| < `tolerance`. Where `f`
    jumps, the bracket shrinks to `resolution`.
    """
    spread = np.broadcast_arrays(start, slope, *bracket, *args)
    x, rate, low, high, *rest = (part.ravel() for part in spread)
    roots, rows, stride = np.empty(x.size), np.arange(x.size), 4 / rate
    value = f(x, *rest)
    for step in range(400):
        if np.isnan(value).any():
            break
        low, high = np.where(value < 0, x, low), np.where(value > 0, x, high)
        new = x - value / rate
        inside = (new > low) & (new < high)
        done = (np.abs(value) <= tolerance) | (high - low <= 1e-15 * np.abs(x) + resolution)
        if step > 8 or not inside.all():
            closed = np.isfinite(high - low)
            stride = np.maximum(2 * stride, 1e-15 * np.abs(x))
            fallback = np.where(closed, low / 2 + high / 2, x - np.sign(value) * stride)
            stalled = step > 8 and step % 2 == 1
            new = np.where(inside & (done | (not stalled)), new, np.where(done, x, fallback))
        if done.any() or not done.size:
            roots[rows[done]] = new[done]
            if done.all():
                return roots.reshape(spread[0].shape)
            state = (rows, x, new, value, low, high, stride, *rest)
            rows, x, new, value, low, high, stride, *rest = (part[~done] for part in state)
        fresh = f(new, *rest)
        x, value, rate = new, fresh, (fresh - value) / (new - x)
    raise SearchError("An equation could not be solved. The inputs may lie beyond floating-point range.")


def first_count(test: Function, low: Values, high: Values, *args: Values) -> Array:
    """The smallest whole number in (low, high] that passes `test`, which never fails again above it.

    `high` itself is taken to pass. An infinite `high` is approached by doubling.
    """
    spread = np.broadcast_arrays(low, high, *args)
    low, high = (part.astype(float).ravel() for part in spread[:2])
    rest = [part.ravel() for part in spread[2:]]
    while len(rows := np.flatnonzero((high - low > 1 + 1e-15 * np.abs(low)) & (low < 1e300))):
        doubled = np.where(low[rows] > LARGEST_COUNT, low[rows] * 1e8, 2 * low[rows] + 2)
        probe = np.where(np.isinf(high[rows]), doubled, np.floor(low[rows] / 2 + high[rows] / 2))
        passed = test(probe, *(part[rows] for part in rest))
        high[rows[passed]], low[rows[~passed]] = probe[passed], probe[~passed]
    return high.reshape(spread[0].shape)


class Crossings(NamedTuple):
    starts_true: Array  # per row: f >= 0 at the first grid point
    row: Array
    x: Array  # for whole numbers, the first one past the change
    rising: Array


def crossings(f: Function, grid: Array, *args: Array, whole: bool = False) -> Crossings:
    """Every change of sign of `f` between neighbours in each row of `grid`. `args` go by row."""
    return _between_neighbours(f, grid, f(grid, *(arg[:, None] for arg in args)), args, whole)


def all_crossings(f: Function, grid: Array, *args: Array, noise: float = 0.0) -> Crossings:
    """As `crossings`, for a smooth `f` that may also pass through 0 and back between two grid points.

    Wherever the values turn back shortly before 0, the grid point moves to the turn itself. `noise` is the
    absolute accuracy of `f`.
    """
    grid, values = grid.copy(), array(f(grid, *(arg[:, None] for arg in args))).copy()
    side = np.where(values >= 0, 1.0, -1.0)[:, 1:-1]
    before, middle, after = (side * part for part in (values[:, :-2], values[:, 1:-1], values[:, 2:]))
    # A concave curve through three points overshoots the middle one by no more than this.
    left, right = np.diff(grid)[:, :-1], np.diff(grid)[:, 1:]
    overshoot = np.maximum((before - middle) * right / left, (after - middle) * left / right)
    row, at = np.nonzero((middle < before) & (middle <= after) & (middle < 2 * overshoot))
    if len(row):
        low, high, towards_zero = grid[row, at], grid[row, at + 2], -side[row, at]

        def nearness(turns: Array, share: Array) -> Array:
            x = blend(low[turns], high[turns], share)
            return array(towards_zero[turns] * f(x, *(arg[row[turns]] for arg in args)))

        best, share = maximise(nearness, len(row), [scan(4)], noise)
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
    low, high, rest = grid[row, at], grid[row, at + 1], [arg[row] for arg in args]
    if whole:
        x = first_count(lambda k, up, *a: (f(k, *a) >= 0) == up, low, high, rising, *rest)
    else:
        sign = np.where(rising, 1.0, -1.0)
        slope, width = np.abs(values[row, at + 1] - values[row, at]), high - low

        def along(t: Array, sign: Array, start: Array, width: Array, *rest: Array) -> Array:
            return array(sign * f(start + t * width, *rest))

        share = find_root(along, 0.5, sign, low, width, *rest, slope=slope, bracket=(0, 1), resolution=1e-13)
        x = low + share * width
    return Crossings(holds[:, 0], row, x, rising)


def outermost_root(
    x: Array, sign: Values, challenge: Callable[[Array, Array], Any], tolerance: Values = 0.0
) -> Array:
    """The largest (`sign` 1) or smallest (-1) root over a set of priors, from one member's root `x`.

    `challenge(rows, x)` finds the member that is furthest from its root at `x`, and returns that root.
    Once no member's root lies further out, `x` is the bound. Two rounds usually settle it.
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
