"""What the search needs of a set: patches, each a unit box with named axes."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

import numpy as np

from luckreport.numerics.arrays import Array, Mask, Values, shape_of, spread

Point = TypeVar("Point", covariant=True)  # whatever a quantity is computed from
Position = Mapping[str, Array]  # in the unit box, by axis


class Axis(NamedTuple):
    name: str
    grid: Array  # `ENDS`, or a `scan` whose local bests are refined
    depth: int = 0  # among the scans, a deeper one is nested inside
    from_limit: bool = False  # position 0 stands in for a limit, which the set approaches as (1 - position)³
    steps: int = 0  # if fewer than the grid has are enough to bracket each peak, so many


class Batch:
    """Flattens arrays to the rows being searched."""

    def __init__(self, shape: tuple[int, ...], keep: Mask) -> None:
        self.shape = shape
        self.keep = slice(None) if keep is True or np.all(keep) else spread(keep, shape).ravel()

    @classmethod
    def over(cls, spaces: "Sequence[Space[Any]]", keep: Mask, *args: Values) -> "Batch":
        """With the shape to which all of these broadcast."""
        arrays = [keep, *args, *(part for space in spaces for part in space.arrays)]
        return cls(shape_of(*arrays), keep)

    def column(self, values: Values) -> Array:
        """A single value stays a scalar, so that a grid which all rows share is computed once."""
        values = np.asarray(values)
        return values.reshape(()) if values.size == 1 else self.spread(values)

    def spread(self, values: Values) -> Array:
        return spread(values, self.shape).ravel()[self.keep]

    def restore(self, kept: Array) -> Array:
        """The reverse, for the last axis. Rows that were not kept are nan."""
        whole = kept
        if not isinstance(self.keep, slice):
            whole = np.full((*kept.shape[:-1], len(self.keep)), np.nan)
            whole[..., self.keep] = kept
        return whole.reshape(kept.shape[:-1] + self.shape)


def pick(columns: Iterable[Array], rows: Array) -> list[Array]:
    """Some rows of a batch's columns."""
    return [column[rows] if column.ndim else column for column in columns]


class Patch(Protocol[Point]):
    """A part of a set over which a quantity is smooth.

    `rows` index the batch, and `upper` says for each whether the supremum is sought. Both broadcast with the
    position.
    """

    @property
    def axes(self) -> Sequence[Axis]: ...

    def point(self, rows: Array, upper: Array, position: Position) -> Point: ...

    def describe(self, rows: Array, upper: Array, position: Position) -> Mapping[str, Values]:
        """The coordinates of the member there. All patches of a set give the same names."""


@dataclass(frozen=True)
class Space(Generic[Point]):
    arrays: Sequence[Values]  # all that varies by row
    patches: Callable[[Batch], Iterable[Patch[Point]]]
    accuracy: float = 0.0  # relative, of whatever is computed at a point. Smaller gains are not pursued.
