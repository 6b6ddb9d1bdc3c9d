"""The extreme of a probability over two sets, in a time that grows as the sum of their sizes.

`extreme` nests the axes of both sets, for each choice of two patches. That is the product of their sizes, and
takes minutes for two curved sets. Here each set is scanned whole against a few members of the other, in turn,
from seeds spread over it. Every local best of the last scans is then refined along all axes at once.

The chance of a narrow range is high wherever the two members agree, and turns can settle on the wrong such
place. So seeds and sketches include the corners. A *thorough* search scans every pair at once.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from luckreport.errors import SearchError
from luckreport.numerics.arrays import Array, Mask, Values, array, in_blocks, no_float_warnings, thinned
from luckreport.numerics.climb import climb
from luckreport.numerics.maximise import ENDS, without_probes
from luckreport.search.bounds import Member
from luckreport.search.extreme import Extreme, Quantity, extreme
from luckreport.search.space import Axis, Batch, Patch, Space, pick

_SEEDS = 7  # grid points of the smaller set
_SKETCH = 19  # and of the larger, against which they are first tried
_STARTS, _THOROUGH_STARTS = 10, 100  # for each row, the best distinct ones
_THOROUGH_PAIRS = 50_000  # at most, corners aside
_BLOCK_POINTS = 100_000


class _Places(NamedTuple):
    """Points of one set: the patch of each, and its coordinates there, padded to one length."""

    patch: Array
    x: Array

    def take(self, chosen: Array) -> "_Places":
        return _Places(self.patch[chosen], self.x[chosen])


class _Chart:
    """All patches of one set, with one grid over them."""

    def __init__(self, patches: Sequence[Patch[Any]]) -> None:
        self.patches, self.axes = patches, max(len(patch.axes) for patch in patches)
        owners: list[int] = []
        places: list[tuple[float, ...]] = []
        cells: list[tuple[float, ...]] = []
        neighbours = []
        for number, patch in enumerate(patches):
            grids = [_sparse(axis) for axis in patch.axes]
            steps = [np.zeros(2) if grid is ENDS else np.gradient(grid) for grid in grids]
            padding = [np.zeros(1)] * (self.axes - len(grids))
            places += product(*grids, *padding)
            cells += product(*steps, *padding)
            index = len(owners) + np.arange(len(places) - len(owners)).reshape(
                [len(g) for g in grids + padding]
            )
            neighbours.append(_neighbours(index, [grid is not ENDS for grid in grids + padding]))
            owners += [number] * index.size
        shape = len(owners), self.axes
        self.grid = _Places(np.array(owners), array(places).reshape(shape))
        self.cells, self.neighbours = array(cells).reshape(shape), np.concatenate(neighbours)

    def __len__(self) -> int:
        return len(self.cells)

    def some(self, count: int) -> Array:
        """So many grid points, evenly spread, and the corners.

        A set that is cut into stretches has many, but each stretch starts where the one before it ends.
        """
        is_stretch = np.array([any(axis.steps for axis in patch.axes[:1]) for patch in self.patches])
        is_shared = (
            is_stretch[self.grid.patch] & (self.grid.patch > 0) & (self.grid.x[:, :1] == 0).all(axis=1)
        )
        corners = np.flatnonzero((self.grid.x % 1 == 0).all(axis=1) & ~is_shared)
        return np.union1d(thinned(len(self), count), corners)

    def _by_patch(self, method: str, rows: Array, upper: Array, places: _Places) -> list[tuple[Array, Any]]:
        results = []
        for number in np.unique(places.patch):
            patch, own = self.patches[number], np.flatnonzero(places.patch == number)
            position = {axis.name: places.x[own, i] for i, axis in enumerate(patch.axes)}
            results.append((own, getattr(patch, method)(rows[own], upper[own], position)))
        return results

    def points(self, rows: Array, upper: Array, places: _Places) -> Any:
        """One record for all these places."""
        parts = self._by_patch("point", rows, upper, places)
        if len(parts) == 1:
            return parts[0][1]
        return parts[0][1]._replace(**_gathered([(own, point._asdict()) for own, point in parts], len(rows)))

    def members(self, rows: Array, upper: Array, places: _Places) -> Member:
        described = _gathered(self._by_patch("describe", rows, upper, places), len(rows))
        return Member(tuple(described), array(list(described.values())))


def _sparse(axis: Axis) -> Array:
    """A scan's probes next to its ends are left out, since the refinement takes the slope there."""
    if axis.grid is ENDS:
        return ENDS
    return np.linspace(0, 1, axis.steps + 1) if axis.steps else without_probes(axis.grid)


def _neighbours(index: Array, scanned: list[bool]) -> Array:
    """For each point of a grid, itself and those next to it along the scanned axes."""
    beside = [index]
    for axis, is_scanned in enumerate(scanned):
        for step in (-1, 1):
            beside.append(index.take(np.arange(index.shape[axis]) + step * is_scanned, axis, mode="clip"))
    return np.stack([np.ravel(each) for each in beside], axis=1)


def _gathered(parts: list[tuple[Array, Any]], length: int) -> dict[str, Array]:
    """Fields of this length, from those of some places each."""
    fields = {name: np.empty(length, np.result_type(value)) for name, value in parts[0][1].items()}
    for own, part in parts:
        for name, field in fields.items():
            field[own] = part[name]
    return fields


def _best_of_each(values: Array, table: Array) -> Array:
    """The table of the best pair for each rival."""
    return table[:, np.arange(len(values)), values.argmax(axis=1)]


class _Search:
    """Of the maximum of `f`, or of `-f` where not `upper`."""

    def __init__(
        self, charts: list[_Chart], f: Quantity, upper: Array, args: list[Array], noise: float, thorough: bool
    ) -> None:
        self.thorough = thorough
        self.charts, self.f, self.upper, self.args, self.noise = charts, f, upper, args, noise

    def values(self, rows: Array, places: Sequence[_Places]) -> Array:
        upper = self.upper[rows]
        points = (chart.points(rows, upper, own) for chart, own in zip(self.charts, places, strict=True))
        values = np.where(upper, 1.0, -1.0) * self.f(*points, upper, *pick(self.args, rows))
        if np.isnan(values).any():
            raise SearchError("A bound could not be computed: the inputs lie beyond floating-point range.")
        return array(values)

    def _against(self, owner: int, own: Array, rivals: Array) -> tuple[Array, Array]:
        """The values at these grid points of one set, against each distinct rival, as (rivals, points).

        Pairs of points travel in tables, whose first axis holds the row and the grid point in each set.
        """
        rows, others = np.unique(rivals[[0, 2 - owner]], axis=1)
        table = np.empty((3, len(rows), len(own)), int)
        table[0], table[1 + owner], table[2 - owner] = rows[:, None], own, others[:, None]

        def block(rows: Array, *indices: Array) -> Array:
            return self.values(
                rows, [own.grid.take(at) for own, at in zip(self.charts, indices, strict=True)]
            )

        return in_blocks(block, _BLOCK_POINTS, *table.reshape(3, -1)).reshape(table.shape[1:]), table

    def _scanned(self, owner: int, rivals: Array) -> tuple[Array, Array, Array]:
        """One whole set against each rival: the values and the table of all local bests, and of each best."""
        values, table = self._against(owner, np.arange(len(self.charts[owner])), rivals)
        is_best = values >= values[:, self.charts[owner].neighbours].max(axis=-1)
        return values[is_best], table[:, is_best], _best_of_each(values, table)

    def _seeds(self, owner: int, rows: Array, count: int) -> Array:
        """The rivals of that set: some grid points of the other, for each row."""
        seeds = self.charts[1 - owner].some(count)
        return np.array([np.repeat(rows, len(seeds)), *[np.tile(seeds, len(rows))] * 2])

    def _local_bests(self, rows: Array) -> Iterator[tuple[Array, Array]]:
        sizes = [len(chart) for chart in self.charts]
        larger = int(sizes[1] > sizes[0])
        if self.thorough:
            yield self._scanned(larger, self._seeds(larger, rows, _THOROUGH_PAIRS // max(sizes)))[:2]
            return
        rivals, turns = self._seeds(larger, rows, _SEEDS), [larger]
        # If the sets are small, one scan meets every pair. Otherwise a sketch finds the first rivals.
        has_all_seeds = rivals.shape[1] == len(rows) * min(sizes)
        if not (has_all_seeds and (min(sizes) < 3 or max(sizes) <= 2 * _SKETCH)):
            rivals = _best_of_each(*self._against(larger, self.charts[larger].some(_SKETCH), rivals))
            turns = [1 - larger, larger]
        for owner in turns:
            values, table, rivals = self._scanned(owner, rivals)
            yield values, table

    def starts(self, rows: Array) -> tuple[Array, Array]:
        """The best local bests of each row: their values, and their table."""
        values, table = map(np.hstack, zip(*self._local_bests(rows), strict=True))
        # A plateau gives many equal values in one pair of patches. Its first and its last are enough: where a
        # set comes to a point, they lead along its two edges.
        patches = [chart.grid.patch[at] for chart, at in zip(self.charts, table[1:], strict=True)]
        order = np.lexsort((table[2], table[1], *patches, -values, table[0]))  # by row, the best first
        values, table = values[order], table[:, order]
        keys = array([table[0], values, *(own[order] for own in patches)])
        first = np.flatnonzero(np.append(True, (keys[:, 1:] != keys[:, :-1]).any(axis=0)))
        last = np.append(first[1:], len(values)) - 1
        rank = np.arange(len(first)) - np.searchsorted(table[0, first], table[0, first])
        is_kept = rank < (_THOROUGH_STARTS if self.thorough else _STARTS)
        has_two = is_kept & (table[:, first] != table[:, last]).any(axis=0)
        kept = np.union1d(first[is_kept], last[has_two])
        return values[kept], table[:, kept]

    def best(self, rows: Array) -> Array:
        """A column for each row: its value, and then the patch and the coordinates in each set."""
        values, (row, *indices) = self.starts(rows)
        places = [chart.grid.take(at) for chart, at in zip(self.charts, indices, strict=True)]
        cells = np.hstack([chart.cells[at] for chart, at in zip(self.charts, indices, strict=True)])

        def objective(starts: Array, x: Array) -> Array:
            each = np.repeat(starts, x.shape[1])
            by_set = np.hsplit(x.reshape(len(each), -1), [self.charts[0].axes])
            moved = [_Places(own.patch[each], x) for own, x in zip(places, by_set, strict=True)]
            return self.values(row[each], moved).reshape(x.shape[:2])

        x, values = climb(objective, np.hstack([own.x for own in places]), values, cells, row, self.noise)
        order = np.lexsort((-values, row))
        best = order[np.searchsorted(row[order], rows)]
        return np.vstack([values[best], *(own.patch[best] for own in places), x[best].T])


@no_float_warnings
def extreme_of_pair(
    spaces: Sequence[Space[Any]],
    f: Quantity,
    upper: Mask,
    *args: Values,
    defined: Mask = True,
    noise: float = 0.0,
    thorough: bool = False,
) -> Extreme:
    """As `extreme`, for a bounded `f` of two sets whose points are records."""
    batch = Batch.over(spaces, defined, upper, *args)
    patches, sides = [list(space.patches(batch)) for space in spaces], batch.spread(upper)
    scans = [sum(axis.grid is not ENDS for patch in own for axis in patch.axes) for own in patches]
    if not len(sides) or scans[0] * len(patches[1]) + scans[1] * len(patches[0]) <= 1:
        return extreme(spaces, f, upper, *args, defined=defined, noise=noise)  # small enough to nest
    charts, rows = [_Chart(own) for own in patches], np.arange(len(sides))
    search = _Search(charts, f, sides, [batch.column(arg) for arg in args], noise, thorough)
    block = max(10 * _BLOCK_POINTS // (_SEEDS * max(map(len, charts))), 1)
    value, *best = in_blocks(search.best, block, rows)
    coordinates = np.hsplit(array(best[2:]).T, [charts[0].axes])
    members = (
        chart.members(rows, sides, _Places(patch.astype(int), x))
        for chart, patch, x in zip(charts, best[:2], coordinates, strict=True)
    )
    return Extreme(
        batch.restore(np.where(sides, value, -value) + 0.0)[()],
        [Member(member.names, batch.restore(member.table)) for member in members],
    )
