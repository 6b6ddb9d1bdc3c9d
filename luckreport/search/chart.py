"""One grid over all patches of a set, for a search that moves between them."""

from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from luckreport.numerics.arrays import Array, array, thinned
from luckreport.numerics.maximise import ENDS, without_probes
from luckreport.search.bounds import Member
from luckreport.search.space import Axis, Patch


class Places(NamedTuple):
    """Points of one set: the patch of each, and its coordinates there, padded to one length."""

    patch: Array
    x: Array

    def take(self, chosen: Array) -> "Places":
        return Places(self.patch[chosen], self.x[chosen])


class Chart:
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
        self.grid = Places(np.array(owners), array(places).reshape(shape))
        self.cells, self.neighbours = array(cells).reshape(shape), np.concatenate(neighbours)
        self.is_stretch = np.array([any(axis.steps for axis in patch.axes[:1]) for patch in patches])

    def __len__(self) -> int:
        return len(self.cells)

    def some(self, count: int) -> Array:
        """So many grid points, evenly spread, and the corners.

        A set that is cut into stretches has many, but each stretch starts where the one before it ends.
        """
        is_shared = (
            self.is_stretch[self.grid.patch] & (self.grid.patch > 0) & (self.grid.x[:, :1] == 0).all(axis=1)
        )
        corners = np.flatnonzero((self.grid.x % 1 == 0).all(axis=1) & ~is_shared)
        return np.union1d(thinned(len(self), count), corners)

    def cells_of(self, places: Places) -> Array:
        """The size of a cell in the patch of each place."""
        return self.cells[np.searchsorted(self.grid.patch, places.patch)]

    def past_knot(self, places: Places) -> tuple[Array, Places]:
        """Which places lie where two stretches meet, and those places as the other stretch has them."""
        along = places.x[:, 0] if self.axes else np.zeros(len(places.patch))
        other = np.clip(places.patch + np.where(along > 0, 1, -1), 0, len(self.patches) - 1)
        has_both = self.is_stretch[places.patch] & self.is_stretch[other] & (other != places.patch)
        at_knot = has_both & (along % 1 == 0)
        x = places.x[at_knot]
        x[:, :1] = 1 - x[:, :1]
        return at_knot, Places(other[at_knot], x)

    def links(self) -> tuple[Array, Array]:
        """Every two grid points that are next to each other."""
        first, column = np.nonzero(self.neighbours > np.arange(len(self))[:, None])
        return first, self.neighbours[first, column]

    def _by_patch(self, method: str, rows: Array, upper: Array, places: Places) -> list[tuple[Array, Any]]:
        results = []
        for number in np.unique(places.patch):
            patch, own = self.patches[number], np.flatnonzero(places.patch == number)
            position = {axis.name: places.x[own, i] for i, axis in enumerate(patch.axes)}
            results.append((own, getattr(patch, method)(rows[own], upper[own], position)))
        return results

    def points(self, rows: Array, upper: Array, places: Places) -> Any:
        """One record for all these places."""
        parts = self._by_patch("point", rows, upper, places)
        if len(parts) == 1:
            return parts[0][1]
        return parts[0][1]._replace(**_gathered([(own, point._asdict()) for own, point in parts], len(rows)))

    def members(self, rows: Array, upper: Array, places: Places) -> Member:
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
