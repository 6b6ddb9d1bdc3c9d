"""Global maxima over the unit box, for many rows at once.

Each axis is scanned, and every local best of the scan is refined. Axes nest: a point on an outer
axis is worth the best that the inner axes reach there.
"""

from collections.abc import Callable, Sequence
from functools import cache, partial

import numpy as np

from luckreport.errors import SearchError
from luckreport.numerics.arrays import Array, in_blocks

Objective = Callable[..., Array]  # f(rows, *coordinates); the arguments broadcast
Evaluate = Callable[[Array, Array], Array]

FIXED = np.array([0.0])
ENDS = np.array([0.0, 1.0])

_TOLERANCE = 1e-7  # of a bound on the remaining gain; the true error is far smaller
_ROUNDING = 1e-12
_NEAR_END = np.array([1e-4, 1e-2, 0.1, 0.5])
_BLOCK = 4096


@cache
def scan(intervals: int) -> Array:
    """An even grid, with probes just inside each end that reveal a peak next to it."""
    probes = np.array([2e-5, 4e-3]) / intervals
    return np.sort(np.concatenate([np.linspace(0, 1, intervals + 1), probes, 1 - probes]))


def maximise(f: Objective, count: int, axes: Sequence[Array], noise: float = 0.0) -> Array:
    """For each of `count` rows, the maximum and then its coordinates: shape (1 + len(axes), count).

    An axis is `FIXED`, `ENDS` (only its two ends are compared) or a `scan`. Gains below `noise`, the
    absolute accuracy of `f`, are not pursued.
    """
    return _best(f, axes, noise, np.arange(count))


def _best(f: Objective, axes: Sequence[Array], noise: float, *held: Array) -> Array:
    if len(held[0]) > _BLOCK:
        return in_blocks(partial(_best, f, axes, noise), _BLOCK, *held)
    axis, *inner = axes

    def evaluate(rows: Array, x: Array) -> Array:
        """Points as (value, x, inner coordinates...) by row by position."""
        points = np.empty((1 + len(axes), len(rows), x.shape[-1]))
        points[1] = x
        if inner:
            flat = (np.repeat(column[rows], x.shape[-1]) for column in held)
            found = _best(f, inner, noise, *flat, points[1].ravel()).reshape(len(axes), *points[1].shape)
            points[0], points[2:] = found[0], found[1:]
        else:
            points[0] = f(*(column[rows, None] for column in held), x)
            if np.isnan(points[0]).any():
                raise SearchError(
                    "A bound could not be computed: the inputs lie beyond floating-point range."
                )
        return points

    rows = np.arange(len(held[0]))
    points = evaluate(rows, axis)
    best: Array = points[:, rows, points[0].argmax(axis=1)]
    if len(axis) > 2:
        _refine(evaluate, points, best, noise)
    return best


def _refine(evaluate: Evaluate, points: Array, best: Array, noise: float) -> None:
    """Close in on every local best of the scan, and record improvements in `best`."""
    values = points[0]
    rise = np.zeros((len(values), values.shape[1] + 1))
    rise[:, 1:-1] = values[:, 1:] - values[:, :-1]
    rows, at = np.nonzero((rise[:, :-1] >= 0) & (rise[:, 1:] <= 0) & (rise[:, :-1] != rise[:, 1:]))
    # Relative to the value or to its spread, whichever is less, so that a shift of origin changes nothing.
    spread = best[0] - values.min(axis=1)
    trio = _around(points, rows, at)
    for _ in range(200):
        (f0, f1, f2), (x0, x1, x2) = trio[0].T, trio[1].T
        left, right = x1 - x0, x2 - x1
        up, down = (f1 - f0) / left, (f1 - f2) / right
        # How much higher a concave function through the three points could reach.
        gain = np.maximum(up * right, down * left)
        gain = np.where(f0 > f1, np.abs((up + down) * left), gain)
        gain = np.where(f2 > f1, np.abs((up + down) * right), gain)
        size = np.abs(trio[0].max(axis=1))
        enough = _TOLERANCE * np.fmin(size, spread[rows]) + _ROUNDING * size + noise
        unsettled = (gain > enough) & (np.minimum(left, right) > 4e-15 * x1 + 1e-19)
        if not f1.all():  # underflow leaves a plateau at 0, and the cliff beside it is not worth finding
            unsettled &= (f1 != 0) | (np.maximum(f0, f2) != 0)
        if not unsettled.any():
            return
        rows, trio = rows[unsettled], trio[:, unsettled]
        merged = np.concatenate([trio, evaluate(rows, _propose(trio))], axis=2)
        each = np.arange(len(rows))
        merged = merged[:, each[:, None], merged[1].argsort(axis=1)]
        at = merged[0].argmax(axis=1)
        top = merged[:, each, at]
        better = np.flatnonzero(top[0] > best[0, rows])
        better = better[top[0, better].argsort()]  # of two peaks in one row, the higher is written last
        best[:, rows[better]] = top[:, better]
        trio = _around(merged, each, at)
    raise SearchError("The search for a bound did not settle.")


def _around(points: Array, rows: Array, at: Array) -> Array:
    """The three neighbouring points that hold position `at`."""
    middle = np.minimum(np.maximum(at, 1), points.shape[2] - 2)
    return points[:, rows[:, None], middle[:, None] + np.array([-1, 0, 1])]


def _propose(trio: Array) -> Array:
    """Four new positions: around the parabola's vertex and in the wider side, or next to a best end."""
    (f0, f1, f2), (x0, x1, x2) = trio[0].T, trio[1].T
    left, right = x1 - x0, x2 - x1
    up, down = (f1 - f0) / left, (f1 - f2) / right
    vertex = (x0 + x1) / 2 + (x2 - x0) / 2 * up / (up + down)
    step = np.minimum(np.minimum(left, right) / 4, np.maximum(left, right) / 48)
    to_left, to_right = x1 - 0.382 * left, x1 + 0.382 * right
    moved = np.array([vertex - step, vertex, vertex + step, np.where(left > right, to_left, to_right)])
    stayed = np.array([x1 - step, x1 + step, to_left, to_right])
    new = np.where(np.abs(vertex - x1) > 1.2 * step, moved, stayed)
    new = np.where(f0 > f1, x0 + left * _NEAR_END[:, None], new)
    return np.where(f2 > f1, x2 - right * _NEAR_END[:, None], new).T
