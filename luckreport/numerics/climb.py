"""Local maxima over the unit box in several dimensions, from many starts at once.

Each step fits a quadratic to finite differences, and tries Levenberg-Marquardt steps of several lengths on
the axes that no bound holds (Nocedal and Wright, Numerical Optimization, chapters 4 and 16). That is two
calls of the objective, whatever the dimension. Distances are in cells of the scan that gave the starts.
"""

from collections.abc import Callable

import numpy as np

from luckreport.errors import SearchError
from luckreport.numerics.arrays import Array, array, no_float_warnings

Objective = Callable[[Array, Array], Array]  # f(starts, x), with the shapes (m,) and (m, points, axes)

_RADII = array([np.inf, 4, 1, 1 / 4, 1 / 16, 1 / 256])  # of the steps that are tried
_WIDEST, _NARROWEST = 1 / 16, 1 / 1000  # of the differences; below the second, a quadrature's noise shows
_LEAST_BEND = 1e-6  # across a difference. A steep ridge bends by that much within less than `_NARROWEST`.
_TOLERANCE = 1e-8  # of a step's gain, relative; the steps converge quadratically, so far less remains
_NEGLIGIBLE = 1e-11  # a gain, absolutely; the objective is a probability
_HOPELESS = 200  # a start that would need more steps like its last to reach its row's best is dropped
_STEEP = 0.1  # unless it gained this share of its value: at the foot of a peak, the gains are yet to grow
_STEPS = 300


def _quadratic(
    f: Objective, starts: Array, x: Array, value: Array, cells: Array, h: Array
) -> tuple[Array, Array]:
    """The gradient and the Hessian, per cell. Next to a bound, both differences go inwards."""
    axes, h = x.shape[1], h[:, None]
    first = np.where(x + h * cells > 1, -h, h)
    has_room = (x - first * cells >= 0) & (x - first * cells <= 1)
    second = np.where(has_room, -first, 2 * first)
    i, j = np.triu_indices(axes, 1)
    along, back = first[:, None] * np.eye(axes), second[:, None] * np.eye(axes)
    offsets = np.hstack([along, back, along[:, i] + along[:, j], back[:, i] + back[:, j]])
    rises = f(starts, x[:, None] + offsets * cells[:, None]) - value[:, None]
    near, far, both_near, both_far = np.hsplit(rises, [axes, 2 * axes, 2 * axes + len(i)])
    curvature = 2 * (near / first - far / second) / (first - second)
    # The errors of two opposite corners cancel. That of one alone would hide the slope along a ridge.
    twist_near = (both_near - near[:, i] - near[:, j]) / (first[:, i] * first[:, j])
    twist_far = (both_far - far[:, i] - far[:, j]) / (second[:, i] * second[:, j])
    hessian = curvature[:, None] * np.eye(axes)
    hessian[:, i, j] = hessian[:, j, i] = (twist_near + twist_far) / 2
    gradient = near / first - curvature * first / 2
    # At the foot of a steep rise from a bound, the parabola dips first, and would hide that rise.
    dips = ~has_room & (near > 0) & (gradient * first <= 0)
    return np.where(dips, near / first, gradient), hessian


def _steps(gradient: Array, hessian: Array, free: Array) -> Array:
    """One for each radius, as (starts, radii, axes). Where the surface bends upwards, they still climb."""
    gradient = gradient * free
    bends, directions = np.linalg.eigh(hessian * free[:, None] * free[:, :, None])
    slopes = np.einsum("sad,sa->sd", directions, gradient)[:, None]
    damping = np.linalg.norm(gradient, axis=1)[:, None, None] / np.minimum(_RADII, 1e3)[:, None]
    lengths = np.nan_to_num(slopes / (np.abs(bends)[:, None] + damping))
    return array(np.einsum("sad,srd->sra", directions, lengths) * free[:, None])


def _up_to_bound(x: Array, step: Array) -> Array:
    """Where a step from x ends, if it stops on the first bound that it meets."""
    bound = np.where(step > 0, 1.0, 0.0)
    room = np.where(step == 0, np.inf, (bound - x) / step)
    share = np.minimum(room.min(axis=-1, keepdims=True), 1)
    return np.where(room == share, bound, np.clip(x + share * step, 0, 1))


@no_float_warnings
def climb(
    f: Objective, x: Array, value: Array, cells: Array, row: Array, noise: float
) -> tuple[Array, Array]:
    """The points that the starts `x` lead to, and their values. Only the best of each `row` is sought.

    `x` and `cells` have the shape (starts, axes). An axis whose cell is 0 stays fixed.
    """
    x, value = x.copy(), value.copy()
    going, h = np.flatnonzero(cells.any(axis=1)), np.full(len(x), _WIDEST)
    for _ in range(_STEPS):
        if not len(going):
            return x, value
        here, cell = x[going], cells[going]
        gradient, hessian = _quadratic(f, going, here, value[going], cell, h[going])

        def is_free(direction: Array, here: Array = here, cell: Array = cell) -> Array:
            return np.asarray(
                (cell > 0) & ~((here <= 0) & (direction <= 0)) & ~((here >= 1) & (direction >= 0))
            )

        free = is_free(gradient)
        moves = np.flatnonzero(free.any(axis=1))
        if not len(moves):
            return x, value
        steps = _steps(gradient, hessian, free)
        # The full step may press an axis against its bound, although the gradient does not.
        steps = np.hstack([steps, _steps(gradient, hessian, free & is_free(steps[:, 0]))[:, :2]])
        going, here, cell, hessian = going[moves], here[moves], cell[moves], hessian[moves]
        steps = steps[moves] * cell[:, None]
        # Clipping turns a step off a ridge, so the two full ones are also tried up to the first bound.
        shortened = _up_to_bound(here[:, None], steps[:, [0, len(_RADII)]])
        tried = np.hstack([np.clip(here[:, None] + steps, 0, 1), shortened])
        values, each = f(going, tried), np.arange(len(going))
        best = values.argmax(axis=1)
        gain = values[each, best] - value[going]
        x[going[gain > 0]], value[going[gain > 0]] = tried[each, best][gain > 0], values[each, best][gain > 0]

        length = np.nan_to_num(np.abs(x[going] - here) / cell).max(axis=1)
        narrowest = np.minimum(np.sqrt(_LEAST_BEND / np.abs(hessian).max(axis=(1, 2))), _NARROWEST)
        was_narrow = h[going] <= 2 * narrowest  # wider differences can miss the last of a narrow peak
        h[going] = np.clip(length / 4, narrowest, _WIDEST)
        highest = np.full(row.max() + 1, -np.inf)
        np.maximum.at(highest, row, value)
        gains = gain > _TOLERANCE * np.minimum(np.abs(value[going]), 1) + noise / 300 + _NEGLIGIBLE
        may_lead = value[going] + _HOPELESS * np.maximum(gain, _TOLERANCE) >= highest[row[going]]
        may_lead |= gain > _STEEP * np.abs(value[going])
        met_bound = ((x[going] % 1 == 0) & (x[going] != here)).any(axis=1)  # which opens new directions
        going = going[(gains | met_bound | ~was_narrow) & may_lead]
    raise SearchError("The search for a bound did not settle.")
