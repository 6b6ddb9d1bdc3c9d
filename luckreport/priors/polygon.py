"""A convex polygon in the (n0, y0) plane."""

from typing import NamedTuple

import numpy as np
from pydantic import Field

from luckreport.errors import InputError
from luckreport.fields import Number
from luckreport.numerics.arrays import Array, Values, array
from luckreport.priors.form import Context, Form
from luckreport.priors.region import Rectangle, Region
from luckreport.priors.sets import PriorSet


class _Chain(NamedTuple):
    """The corners along one side of the hull, from left to right."""

    n0: Array
    y0: Array

    def at(self, n0: Array) -> Array:
        return array(np.interp(n0, self.n0, self.y0))


def _lower_chain(n0: Array, y0: Array) -> _Chain:
    """The lower side of the convex hull, by Andrew's monotone chain: only left turns are kept."""
    chain: list[Array] = []
    for point in np.column_stack([n0, y0])[np.lexsort((y0, n0))]:
        if chain and chain[-1][0] == point[0]:  # it lies straight above the last corner
            continue
        while len(chain) > 1:
            (x1, y1), (x2, y2) = chain[-1] - chain[-2], point - chain[-2]
            if x1 * y2 > x2 * y1:
                break
            chain.pop()
        chain.append(point)
    return _Chain(*array(chain).T)


class Polygon(Region):
    """The convex hull of `points`, of shape (corners, 2)."""

    def __init__(self, points: Array) -> None:
        n0, y0 = points.T
        mirrored = _lower_chain(n0, -y0)
        self._lower, self._upper = _lower_chain(n0, y0), _Chain(mirrored.n0, -mirrored.y0)
        self.knots = tuple(np.union1d(self._lower.n0, self._upper.n0).tolist())

    def edges(self, s: Array, *parameters: Values) -> tuple[Array, Array]:
        # A mean may be infinite at the first corner and yet tend to 0 towards it. Points within rounding of
        # that corner would give neither value, so they are moved onto it. Those further off show the limit.
        first = self._lower.n0[0]
        s = np.where(s < first * (1 + 2e-15), first, s)
        return self._lower.at(s), self._upper.at(s)


class PolygonForm(Form):
    """Every prior inside a convex polygon."""

    keys = ("polygon",)

    polygon: list[tuple[Number, Number]] = Field(min_length=2, max_length=50)
    """The corners, as [n0, y0], in any order."""

    def shape(self, context: Context) -> PriorSet:
        context.family.require_observations("n0", "polygon")
        points = array(self.polygon)
        n0, y0 = points.T
        if n0.min() < 0 or n0.max() == 0:
            message = f"Found n0 = {n0.min():g}, but it must be above 0. Some corners may lie at 0."
            raise InputError(message, "polygon", int(n0.argmin()))
        origin = f"A polygon with the corners {', '.join(f'({n:g}, {y:.12g})' for n, y in points)}"
        if n0.min() == n0.max():
            return PriorSet((Rectangle((n0[0], n0[0]), (y0.min(), y0.max())),), origin)
        region = Polygon(points)
        lower, upper = region.edges(n0)
        depth = np.minimum(y0 - lower, upper - y0)
        slack = 1e-9 * np.ptp(y0) + 1e-14 * np.abs(y0)  # a corner typed on an edge may round to just inside
        inside = (depth > slack) & (n0 > n0.min()) & (n0 < n0.max())
        if inside.any():
            message = (
                "This corner lies inside the others, so the polygon is not convex. Remove it, or use any_of."
            )
            raise InputError(message, "polygon", int(inside.argmax()))
        return PriorSet((region,), origin)
