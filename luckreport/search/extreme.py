"""The extreme of a quantity over one set, or over several that vary independently."""

from collections.abc import Callable, Iterable, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from luckreport.numerics.arrays import Array, Mask, Values, array, no_float_warnings, shape_of
from luckreport.numerics.maximise import ENDS, FIXED, maximise
from luckreport.search.bounds import Member
from luckreport.search.space import Batch, Patch, Position, Space, pick

Quantity = Callable[..., Values]  # f(one point per set, upper, *args)
_FEW_ROWS = 200  # so few share a block in any order


class Extreme(NamedTuple):
    value: Array
    members: list[Member]  # one per set

    def where(self, chosen: Mask, otherwise: "Extreme") -> "Extreme":
        members = zip(self.members, otherwise.members, strict=True)
        value = np.where(chosen, self.value, otherwise.value)
        return Extreme(value, [own.where(chosen, other) for own, other in members])


def both_sides(*arrays: Values) -> Array:
    """The `upper` argument that asks for both bounds, along a new first axis."""
    return np.array([False, True]).reshape(2, *[1] * len(shape_of(*arrays)))


@no_float_warnings
def extreme(
    spaces: Sequence[Space[Any]],
    f: Quantity,
    upper: Mask,
    *args: Values,
    defined: Mask = True,
    noise: float = 0.0,
) -> Extreme:
    """The supremum of `f` where `upper`, else its infimum, and the member of each set that attains it.

    Every choice of one patch from each set is searched, and the best is kept. `upper`, `args` and the sets'
    arrays broadcast to the shape of the result. Rows that are not `defined` give nan. `noise` is the
    absolute accuracy of `f`.
    """
    batch = Batch.over(spaces, defined, upper, *args)
    sides, columns = batch.spread(upper), [batch.column(arg) for arg in args]
    choices = product(*(space.patches(batch) for space in spaces))
    noises = noise, max(space.accuracy for space in spaces)
    best, *others = (_search(patches, f, sides, columns, noises) for patches in choices)
    for other in others:
        best = other.where(other.value > best.value, best)
    value = np.where(sides, best.value, -best.value) + 0.0  # never -0.0
    return Extreme(batch.restore(value)[()], [Member(m.names, batch.restore(m.table)) for m in best.members])


def _search(
    patches: Sequence[Patch[Any]], f: Quantity, upper: Array, args: list[Array], noises: tuple[float, float]
) -> Extreme:
    """The maximum of `f`, or of `-f` where not `upper`, over one patch from each set."""
    axes = [(owner, axis) for owner, patch in enumerate(patches) for axis in patch.axes]
    # Choices between two ends go outermost, so that every refined search is over a smooth function.
    axes.sort(key=lambda entry: (entry[1].grid is not ENDS, entry[1].depth))
    sign, every_row = np.where(upper, 1.0, -1.0), np.arange(len(upper))

    def positions(coordinates: Iterable[Array]) -> list[Position]:
        by_patch: list[dict[str, Array]] = [{} for _ in patches]
        for (owner, axis), coordinate in zip(axes, coordinates, strict=False):
            by_patch[owner][axis.name] = coordinate
        return [*by_patch]

    def objective(rows: Array, *coordinates: Array) -> Array:
        side, places = upper[rows], zip(patches, positions(coordinates), strict=True)
        points = [patch.point(rows, side, position) for patch, position in places]
        return array(sign[rows] * f(*points, side, *pick(args, rows)))

    grids = [axis.grid for _, axis in axes] or [FIXED]
    if len(upper):
        best, coordinates = maximise(objective, len(upper), grids, *noises, order=_side_by_side(upper))
    else:
        best, coordinates = np.empty(0), np.empty((len(grids), 0))
    if limits := [place for place, (_, axis) in enumerate(axes) if axis.from_limit]:
        best = _at_the_limit(objective, best, coordinates, limits)
    members = []
    for patch, position in zip(patches, positions(coordinates), strict=True):
        described = patch.describe(every_row, upper, position)
        table = np.empty((len(described), len(upper)))
        for row, values in zip(table, described.values(), strict=True):
            row[:] = values
        members.append(Member(tuple(described), table))
    return Extreme(best, members)


def _side_by_side(upper: Array) -> Array | None:
    """An order of the rows in which a block holds both bounds of its samples, which share their members."""
    if len(upper) < _FEW_ROWS:
        return None
    return np.where(upper, upper.cumsum(), (~upper).cumsum()).argsort(kind="stable")


def _at_the_limit(
    objective: Callable[..., Array], best: Array, coordinates: Array, limits: list[int]
) -> Array:
    """Where the best point stands in for a limit, the value that the objective tends to there.

    `limits` index the coordinates. The objective is compared at three points, equal steps apart on the way
    to the limit. If its own steps do not shrink, it is unbounded, as the sd of an ever weaker prior is. If
    it halves at each step, it tends to 0. Otherwise it has converged.
    """
    rows = np.flatnonzero(np.any([coordinates[axis] == 0 for axis in limits], axis=0))
    if not len(rows):
        return best

    def value_at(share_of_the_way: float) -> Array:
        moved = [coordinate[rows] for coordinate in coordinates]
        for axis in limits:
            moved[axis] = np.where(moved[axis] == 0, 1 - share_of_the_way ** (1 / 3), moved[axis])
        return objective(rows, *moved)

    far, near, nearest = value_at(1 / 3), value_at(2 / 3), best[rows]
    step = np.abs(nearest) - np.abs(near)
    unbounded = (step > 0.9 * np.abs(near - far)) & (step > 1e-4 * np.abs(nearest))  # more than rounding
    vanishing = (np.abs(nearest) < 0.5 * np.abs(near)) & (np.abs(near) < 0.5 * np.abs(far))
    limit = best.copy()
    limit[rows] = np.select([unbounded, vanishing], [np.copysign(np.inf, nearest), 0.0], nearest)
    return np.maximum(limit, best)
