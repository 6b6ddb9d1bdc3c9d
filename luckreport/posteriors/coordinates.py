"""The patch of a set that has no n0 and y0: a box of a few positive numbers, or just one prior."""

import math
from collections.abc import Callable, Mapping
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from luckreport.datasets.sample import Sample
from luckreport.numerics.arrays import Array, Values, array, log_blend
from luckreport.numerics.maximise import ENDS, scan
from luckreport.search.space import Axis, Batch, Position, pick

Point = TypeVar("Point")
_STEP = 0.5  # of a scan, in the log of its coordinate


class Coordinate(NamedTuple):
    lower: Values
    upper: Values
    ends_only: bool = False  # the quantity is known to be monotone in it
    step: float = _STEP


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
        self.axes: list[Axis] = []
        for name, side in box.items():
            if length := float(np.log(array(side.upper) / side.lower).max(initial=0)):
                grid = ENDS if side.ends_only else scan(max(math.ceil(length / side.step), 3))
                self.axes.append(Axis(name, grid))

    def _coordinates(self, rows: Array, position: Position) -> dict[str, Values]:
        coordinates: dict[str, Values] = {}
        for name, ends in self._ends.items():
            lower, upper = pick(ends, rows)
            coordinates[name] = log_blend(lower, upper, position[name]) if name in position else lower
        return coordinates

    def point(self, rows: Array, upper: Array, position: Position) -> Point:
        data = dict(zip(self._data, pick(self._data.values(), rows), strict=True))
        return self._make(**self._coordinates(rows, position), **data)

    def describe(self, rows: Array, upper: Array, position: Position) -> dict[str, Values]:
        """Every table has columns for n0 and y0, which stay empty here."""
        return {"n0": np.nan, "y0": np.nan, **self._coordinates(rows, position)}
