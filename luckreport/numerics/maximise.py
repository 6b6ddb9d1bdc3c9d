"""Global maxima over the unit box, for many rows at once.

Each axis is scanned, and every local best of the scan is refined by parabolic steps with a golden-section
safeguard, as in Brent's method. Axes nest: a point on an outer axis is worth the best that the inner axes
reach there. A peak is missed only if it leaves no local best on the grid.

With few rows, the cost lies in the number of calls to NumPy. So each step tries four positions, and points
travel in one array of shape (fields, positions, rows), whose fields are the value, the position on this axis
and the best positions on the inner axes. The rows come last, since NumPy is slow along a short last axis.
A *trio* is three neighbouring points around a peak.
"""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from luckreport.errors import SearchError
from luckreport.numerics.arrays import Array, array, in_blocks

Objective = Callable[..., Array]  # f(rows, *coordinates); the arguments broadcast
Evaluate = Callable[[Array, Array], Array]

FIXED = np.array([0.0])
ENDS = np.array([0.0, 1.0])

_VALUE, _POSITION, _INNER = 0, 1, slice(2, None)  # the fields of an array of points

_TOLERANCE = 1e-7  # of a bound on the remaining gain; the true error is far smaller
_ROUNDING = 1e-12  # a smaller relative gain may be the objective's own rounding error
_GOLDEN = 0.382
_NEAR_END = np.array([[1e-4], [1e-2], [0.1], [0.5]])  # where to try between a best end and its neighbour
_NEIGHBOURS = np.array([[-1], [0], [1]])
_STEPS = 200  # golden sections alone would reach the spacing of doubles in about 90
_BLOCK, _BLOCK_POINTS = 4096, 400_000  # rows and grid points at a time, which bound memory


class _Noise(NamedTuple):
    absolute: float
    relative: float


class Maximum(NamedTuple):
    value: Array  # (rows,)
    coordinates: Array  # (axes, rows), each from 0 to 1


@cache
def scan(intervals: int) -> Array:
    """An even grid, with probes just inside each end that reveal a peak next to it."""
    probes = np.array([2e-5, 4e-3]) / intervals
    return np.sort(np.concatenate([np.linspace(0, 1, intervals + 1), probes, 1 - probes]))


def without_probes(grid: Array) -> Array:
    """Of a `scan`. Any other axis stays as it is."""
    return np.delete(grid, [1, 2, -3, -2]) if len(grid) > len(ENDS) else grid


def maximise(
    f: Objective,
    count: int,
    axes: Sequence[Array],
    noise: float = 0.0,
    relative: float = 0.0,
    order: Array | None = None,
) -> Maximum:
    """For each of `count` rows, the maximum of `f` and where it lies.

    An axis is `FIXED`, `ENDS` (only its two ends are compared) or a `scan`. Gains below `noise`, the
    absolute accuracy of `f`, are not pursued. Nor are those below its `relative` accuracy. Many rows are
    searched a block at a time, in this `order`.
    """
    rows = np.arange(count) if order is None else order
    best = _best(f, axes, _Noise(noise, relative + _ROUNDING), rows)
    if order is not None:
        best = best[:, order.argsort()]
    return Maximum(best[_VALUE], best[_POSITION:])


def _best(f: Objective, axes: Sequence[Array], noise: _Noise, *outer: Array) -> Array:
    """The best point of each row, as (fields, rows). `outer` holds `f`'s rows and outer coordinates."""
    axis, *inner = axes
    if len(outer[0]) > (block := min(_BLOCK, _BLOCK_POINTS // len(axis))):
        return in_blocks(partial(_best, f, axes, noise), block, *outer)

    def evaluate(rows: Array, x: Array) -> Array:
        """The points at `x`, which has the shape (positions, 1) or (positions, rows)."""
        points = np.empty((1 + len(axes), len(x), len(rows)))
        points[_POSITION] = x
        if inner:  # each point becomes a row of the inner search
            repeated = (np.concatenate([column[rows]] * len(x)) for column in outer)
            inner_best = _best(f, inner, noise, *repeated, points[_POSITION].ravel())
            inner_best = inner_best.reshape(len(axes), len(x), len(rows))
            points[_VALUE], points[_INNER] = inner_best[_VALUE], inner_best[_POSITION:]
        else:
            points[_VALUE] = f(*(column[None, rows] for column in outer), x)
            if np.isnan(points[_VALUE]).any():
                raise SearchError(
                    "A bound could not be computed: the inputs lie beyond floating-point range."
                )
        return points

    rows = np.arange(len(outer[0]))
    points = evaluate(rows, axis[:, None])
    best = _take(points, points[_VALUE].argmax(axis=0), rows)
    if len(axis) > len(ENDS):
        _refine(evaluate, points, best, noise)
    return best


def _take(points: Array, at: Array, rows: Array) -> Array:
    """`points[:, at, rows]`, but faster."""
    fields, _, row_count = points.shape
    return array(points.reshape(fields, -1).take(at * row_count + rows, axis=1))


def _local_bests(values: Array) -> tuple[Array, ...]:
    """Position and row of each value that no neighbour exceeds, except inside a plateau."""
    positions, row_count = values.shape
    rise = np.zeros((positions + 1, row_count))
    np.subtract(values[1:], values[:-1], out=rise[1:-1])
    before, after = rise[:-1], rise[1:]
    return np.divmod(np.flatnonzero((before >= 0) & (after <= 0) & (before != after)), row_count)


def _refine(evaluate: Evaluate, points: Array, best: Array, noise: _Noise) -> None:
    """Close in on every local best of the scan, and record improvements in `best`.

    There is one trio for each unsettled peak, and `rows` says whose it is: a row may have several.
    """
    at, rows = _local_bests(points[_VALUE])
    spread = best[_VALUE] - points[_VALUE].min(axis=0)
    trio = _around(points, at, rows)
    for _ in range(_STEPS):
        (unsettled,) = _may_gain(trio, spread[rows], noise).nonzero()
        if not len(unsettled):
            return
        rows, trio = rows[unsettled], trio.take(unsettled, axis=2)
        peaks = np.arange(len(rows))
        merged = np.concatenate([trio, evaluate(rows, _propose(trio))], axis=1)
        merged = _take(merged, merged[_POSITION].argsort(axis=0), peaks)
        at = merged[_VALUE].argmax(axis=0)
        top = _take(merged, at, peaks)
        (better,) = (top[_VALUE] > best[_VALUE, rows]).nonzero()
        better = better[top[_VALUE, better].argsort()]  # of two peaks in one row, the higher is written last
        best[:, rows[better]] = top[:, better]
        trio = _around(merged, at, peaks)
    raise SearchError("The search for a bound did not settle.")


def _may_gain(trio: Array, spread: Array, noise: _Noise) -> Array:
    """Whether each trio is worth another step. `spread` is the range of its row's values in the scan."""
    (f0, f1, f2), (x0, x1, x2) = trio[_VALUE], trio[_POSITION]
    left, right = x1 - x0, x2 - x1
    up, down = (f1 - f0) / left, (f1 - f2) / right
    # How much higher a concave function through the three points could reach.
    gain, bend = np.maximum(up * right, down * left), np.abs(up + down)
    gain = np.where(f0 > f1, bend * left, gain)
    gain = np.where(f2 > f1, bend * right, gain)
    # Relative to the value or to its spread, whichever is less, so that a shift of origin changes nothing.
    size = np.abs(np.maximum(np.maximum(f0, f1), f2))
    negligible = _TOLERANCE * np.fmin(size, spread) + noise.relative * size + noise.absolute
    unsettled: Array = gain > negligible
    if not np.count_nonzero(unsettled):  # as is usual after the scan, since most extremes lie at an end
        return unsettled
    has_room = np.minimum(left, right) > 4e-15 * x1 + 1e-19  # for new points that are distinct doubles
    unsettled &= has_room
    if not f1.all():  # underflow leaves a plateau at 0, and the cliff beside it is not worth finding
        unsettled &= (f1 != 0) | (np.maximum(f0, f2) != 0)
    return unsettled


def _around(points: Array, at: Array, rows: Array) -> Array:
    """The trio that holds position `at`: in its middle, unless it is an end."""
    middle = np.minimum(np.maximum(at, 1), points.shape[1] - 2)
    return _take(points, middle + _NEIGHBOURS, rows)


def _propose(trio: Array) -> Array:
    """Four new positions for each trio, as (4, trios).

    Three lie close around the vertex of the parabola through the trio, and are the next trio if it is
    right. A golden section of the wider side shrinks the bracket if it is not. Where the vertex is next to
    the middle point, that point serves for it. Where an end is best, all four crowd towards that end.
    """
    (f0, f1, f2), (x0, x1, x2) = trio[_VALUE], trio[_POSITION]
    left, right = x1 - x0, x2 - x1
    up, down = (f1 - f0) / left, (f1 - f2) / right
    vertex = (x0 + x1) / 2 + (x2 - x0) / 2 * up / (up + down)
    step = np.minimum(np.minimum(left, right) / 4, np.maximum(left, right) / 48)
    to_left, to_right = x1 - _GOLDEN * left, x1 + _GOLDEN * right
    wider_side = np.where(left > right, to_left, to_right)
    around_vertex = np.array([vertex - step, vertex, vertex + step, wider_side])
    around_middle = np.array([x1 - step, x1 + step, to_left, to_right])
    new = np.where(np.abs(vertex - x1) > 1.2 * step, around_vertex, around_middle)
    new = np.where(f0 > f1, x0 + left * _NEAR_END, new)
    return np.where(f2 > f1, x2 - right * _NEAR_END, new)
