"""The patch of a set that has no n0 and y0: a box of a few positive numbers, or just one prior."""

from collections.abc import Callable, Mapping
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from luckreport.datasets.sample import Sample
from luckreport.numerics.arrays import Array, Values, log_blend
from luckreport.search.space import Axis, Batch, Position, pick

Point = TypeVar("Point")


class Coordinate(NamedTuple):
    lower: Values
    upper: Values
    grid: Array  # `ENDS`, or a scan
    between: Callable[[Array, Array, Array], Array] = log_blend  # the value at a share of the way


class BoxPatch(Generic[Point]):
    """`make` takes the coordinates and the sample's sufficient statistics by name, and gives the point."""

    def __init__(
        self, box: Mapping[str, Coordinate], sample: Sample, batch: Batch, make: Callable[..., Point]
    ) -> None:
        self._make = make
        self._ends = {
            name: [batch.column(side.lower), batch.column(side.upper)] for name, side in box.items()
        }
        self._data = {name: batch.column(part) for name, part in sample.sufficient.items()}
        self._box = box
        ranged = [name for name, (lower, upper) in self._ends.items() if (lower < upper).any()]
        self.axes = [Axis(name, box[name].grid, depth) for depth, name in enumerate(ranged)]

    def _coordinates(self, rows: Array, position: Position) -> dict[str, Values]:
        coordinates: dict[str, Values] = {}
        for name, ends in self._ends.items():
            lower, upper = pick(ends, rows)
            coordinates[name] = (
                self._box[name].between(lower, upper, position[name]) if name in position else lower
            )
        return coordinates

    def point(self, rows: Array, upper: Array, position: Position) -> Point:
        data = dict(zip(self._data, pick(self._data.values(), rows), strict=True))
        return self._make(**self._coordinates(rows, position), **data)

    def describe(self, rows: Array, upper: Array, position: Position) -> dict[str, Values]:
        """Every table has columns for n0 and y0, which stay empty here."""
        return {"n0": np.nan, "y0": np.nan, **self._coordinates(rows, position)}
