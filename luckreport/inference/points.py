"""Points of posterior sets as plain arrays, which numerical code can reshape and cut."""

from collections.abc import Iterable, Sequence

import numpy as np

from luckreport.numerics.arrays import Array, Values
from luckreport.posteriors.base import Record


class Varying:
    """The fields of some points that are arrays. All rows share the others."""

    def __init__(self, points: Sequence[Record]) -> None:
        self._points = points
        self._fields = [{name: v for name, v in point._asdict().items() if np.ndim(v)} for point in points]
        self.arrays: list[Array] = [values for own in self._fields for values in own.values()]

    def points(self, arrays: Iterable[Values]) -> list[Record]:
        """With these in place of `arrays`."""
        given = iter(arrays)
        return [
            point._replace(**{name: next(given) for name in own})
            for point, own in zip(self._points, self._fields, strict=True)
        ]
