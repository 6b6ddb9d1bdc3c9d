"""The extreme of a probability over two sets, in a time that grows as the sum of their sizes.

`extreme` nests the axes of both sets, for each choice of two patches. That is the product of their sizes, and
takes minutes for two curved sets. Here each set is scanned whole against a few members of the other, in turn,
from seeds spread over it. Every local best of the last scans is then refined along all axes at once.

The chance of a narrow range is high wherever the two members agree, and turns can settle on the wrong such
place. So seeds and sketches include the corners. A *thorough* search scans every pair at once. Under firm
priors the ridge of agreement is narrower than a cell, and the grid's values say little about its height. So
climbs also start on the ridge itself, where the two members are most precise.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from luckreport.errors import SearchError
from luckreport.numerics.arrays import (
    Array,
    Mask,
    Values,
    array,
    in_blocks,
    no_float_warnings,
    spread,
)
from luckreport.numerics.climb import climb
from luckreport.numerics.maximise import ENDS
from luckreport.search.bounds import Member
from luckreport.search.chart import Chart, Places
from luckreport.search.extreme import Extreme, Quantity, extreme
from luckreport.search.ridge import crossings
from luckreport.search.space import Batch, Space, pick

_SEEDS = 7  # grid points of the smaller set
_SKETCH = 19  # and of the larger, against which they are first tried
_STARTS, _THOROUGH_STARTS = 10, 100  # for each row, the best distinct ones
_THOROUGH_PAIRS = 50_000  # at most, corners aside
_CROSSINGS, _RIDGE_STARTS = 12, 6  # places on the ridge: those tried in each set, and the best that are kept
_CHORDS = 3  # steps towards the ridge
_BLOCK_POINTS = 100_000

# For points of the first set (0) or the second (1): a centre and a variance. Equal centres are in agreement.
Locate = Callable[[int, Any], tuple[Array, Array]]


def _best_of_each(values: Array, table: Array) -> Array:
    """The table of the best pair for each rival."""
    return table[:, np.arange(len(values)), values.argmax(axis=1)]


def _ranks(rows: Array) -> Array:
    """For sorted rows, each one's place among those of the same row."""
    return np.arange(len(rows)) - np.searchsorted(rows, rows)


@dataclass(frozen=True)
class _Search:
    """Of the maximum of `f`, or of `-f` where not `upper`."""

    charts: list[Chart]
    f: Quantity
    upper: Array
    args: list[Array]
    noise: float
    thorough: bool
    locate: Locate | None

    def values(self, rows: Array, places: Sequence[Places]) -> Array:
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
        is_kept = _ranks(table[0, first]) < (_THOROUGH_STARTS if self.thorough else _STARTS)
        has_two = is_kept & (table[:, first] != table[:, last]).any(axis=0)
        kept = np.union1d(first[is_kept], last[has_two])
        return values[kept], table[:, kept]

    def _moved(self, indices: Sequence[Array], moves: Array) -> list[Places]:
        """A grid point in each set, and a move from there along the axes of both."""
        by_set = zip(self.charts, indices, np.hsplit(moves, [self.charts[0].axes]), strict=True)
        return [Places(chart.grid.patch[at], chart.grid.x[at] + move) for chart, at, move in by_set]

    def _located(self, locate: Locate, owner: int, rows: Array, places: Places) -> Array:
        """The centres and the variances at these places of one set."""
        centre, variance = locate(owner, self.charts[owner].points(rows, self.upper[rows], places))
        return array([spread(centre, rows.shape), spread(variance, rows.shape)])

    def _crossings(self, locate: Locate, owner: int, rows: Array, grids: list[Array]) -> tuple[Array, Array]:
        """Where one set agrees with a grid point of the other: a table of grid points, and their moves."""
        chart, own, rivals = self.charts[owner], grids[owner], grids[1 - owner]
        first, second = chart.links()
        row, link, rival, share = crossings(own[..., first], own[..., second], rivals, _CROSSINGS)
        first, second = first[link], second[link]
        start, way = chart.grid.take(first), chart.grid.x[second] - chart.grid.x[first]
        rise = own[0, row, second] - own[0, row, first]
        for _ in range(_CHORDS if len(row) else 0):  # the centre does not move evenly along a link
            here = Places(start.patch, start.x + share[:, None] * way)
            gap = rivals[0, row, rival] - self._located(locate, owner, rows[row], here)[0]
            share = np.clip(share + np.nan_to_num(gap / rise), 0, 1)
        move, still = share[:, None] * way, np.zeros((len(row), self.charts[1 - owner].axes))
        if owner:
            return np.array([rows[row], rival, first]), np.hstack([still, move])
        return np.array([rows[row], first, rival]), np.hstack([move, still])

    def _on_ridge(self, locate: Locate, rows: Array) -> tuple[Array, Array, Array]:
        """The best places of agreement: their values, a table of grid points, and the moves from them."""
        grids = []
        for owner, chart in enumerate(self.charts):
            every = chart.grid.take(np.tile(np.arange(len(chart)), len(rows)))
            located = self._located(locate, owner, np.repeat(rows, len(chart)), every)
            grids.append(located.reshape(2, len(rows), -1))
        tables, moves = zip(*(self._crossings(locate, owner, rows, grids) for owner in (0, 1)), strict=True)
        table, move = np.hstack(tables), np.vstack(moves)
        if not len(move):
            return np.empty(0), table, move
        values = self.values(table[0], self._moved(list(table[1:]), move))
        order = np.lexsort((-values, table[0]))  # by row, the best first
        kept = order[_ranks(table[0, order]) < _RIDGE_STARTS]
        return values[kept], table[:, kept], move[kept]

    def _climbed(
        self, row: Array, places: Sequence[Places], values: Array, cells: Array
    ) -> tuple[Array, list[Places]]:
        """From these starts, the best value of each row among them, and its place in each set."""

        def placed(starts: Array, x: Array) -> list[Places]:
            by_set = zip(places, np.hsplit(x, [self.charts[0].axes]), strict=True)
            return [Places(own.patch[starts], own_x) for own, own_x in by_set]

        def objective(starts: Array, x: Array) -> Array:
            each = np.repeat(starts, x.shape[1])
            return self.values(row[each], placed(each, x.reshape(len(each), -1))).reshape(x.shape[:2])

        x, values = climb(objective, np.hstack([own.x for own in places]), values, cells, row, self.noise)
        order = np.lexsort((-values, row))
        best = order[_ranks(row[order]) == 0]
        return values[best], placed(best, x[best])

    def _past_knots(self, rows: Array, values: Array, places: list[Places]) -> None:
        """A climb stops at the end of its stretch. Let it go on in the next one, while that gains."""
        going = np.arange(len(rows))
        while len(going):
            before = values.copy()
            for owner, chart in enumerate(self.charts):
                at_knot, beyond = chart.past_knot(places[owner].take(going))
                if not len(chosen := going[at_knot]):
                    continue
                starts = [
                    beyond if number == owner else own.take(chosen) for number, own in enumerate(places)
                ]
                cells = np.hstack([own.cells_of(at) for own, at in zip(self.charts, starts, strict=True)])
                found, ends = self._climbed(rows[chosen], starts, self.values(rows[chosen], starts), cells)
                gains = found > values[chosen]
                values[chosen[gains]] = found[gains]
                for own, end in zip(places, ends, strict=True):
                    own.patch[chosen[gains]], own.x[chosen[gains]] = end.take(gains)
            going = np.flatnonzero(values > before + max(self.noise, 1e-9))

    def best(self, rows: Array) -> Array:
        """A column for each row: its value, and then the patch and the coordinates in each set."""
        values, table = self.starts(rows)
        moves = np.zeros((len(values), sum(chart.axes for chart in self.charts)))
        if self.locate:
            ridge_values, ridge_table, ridge_moves = self._on_ridge(self.locate, rows)
            values, table = np.append(values, ridge_values), np.hstack([table, ridge_table])
            moves = np.vstack([moves, ridge_moves])
        cells = np.hstack([chart.cells[at] for chart, at in zip(self.charts, table[1:], strict=True)])
        values, places = self._climbed(table[0], self._moved(list(table[1:]), moves), values, cells)
        if self.locate:
            self._past_knots(rows, values, places)
        return np.vstack([values, *(own.patch for own in places), *(own.x.T for own in places)])


@no_float_warnings
def extreme_of_pair(
    spaces: Sequence[Space[Any]],
    f: Quantity,
    upper: Mask,
    *args: Values,
    defined: Mask = True,
    noise: float = 0.0,
    thorough: bool = False,
    locate: Locate | None = None,
) -> Extreme:
    """As `extreme`, for a bounded `f` of two sets whose points are records."""
    batch = Batch.over(spaces, defined, upper, *args)
    patches, sides = [list(space.patches(batch)) for space in spaces], batch.spread(upper)
    scans = [sum(axis.grid is not ENDS for patch in own for axis in patch.axes) for own in patches]
    if not len(sides) or scans[0] * len(patches[1]) + scans[1] * len(patches[0]) <= 1:
        return extreme(spaces, f, upper, *args, defined=defined, noise=noise)  # small enough to nest
    charts, rows = [Chart(own) for own in patches], np.arange(len(sides))
    search = _Search(charts, f, sides, [batch.column(arg) for arg in args], noise, thorough, locate)
    block = max(10 * _BLOCK_POINTS // (_SEEDS * max(map(len, charts))), 1)
    value, *best = in_blocks(search.best, block, rows)
    coordinates = np.hsplit(array(best[2:]).T, [charts[0].axes])
    members = (
        chart.members(rows, sides, Places(patch.astype(int), x))
        for chart, patch, x in zip(charts, best[:2], coordinates, strict=True)
    )
    return Extreme(
        batch.restore(np.where(sides, value, -value) + 0.0)[()],
        [Member(member.names, batch.restore(member.table)) for member in members],
    )
