"""A convex polygon in the (n0, y0) plane."""

import numpy as np
from pydantic import Field

from luckreport.errors import InputError
from luckreport.fields import Number
from luckreport.numerics.arrays import Array, Values, array
from luckreport.priors.form import Context, Form
from luckreport.priors.region import PriorSet, Rectangle, Region


def _lower_chain(points: Array) -> Array:
    """The lower side of the convex hull, from left to right."""
    chain: list[Array] = []
    for point in points[np.lexsort(points.T[::-1])]:
        if chain and chain[-1][0] == point[0]:
            continue
        while len(chain) > 1:
            (x1, y1), (x2, y2) = chain[-1] - chain[-2], point - chain[-2]
            if x1 * y2 > x2 * y1:
                break
            chain.pop()
        chain.append(point)
    return array(chain).T


class Polygon(Region):
    def __init__(self, points: Array) -> None:
        self._lower = _lower_chain(points)
        self._upper = _lower_chain(points * [1, -1]) * [[1], [-1]]
        self.knots = tuple(np.union1d(self._lower[0], self._upper[0]).tolist())

    def edges(self, s: Array, *parameters: Values) -> tuple[Array, Array]:
        # A mean may be infinite at the first corner and yet tend to 0 there. Its neighbours show that limit.
        first = self._lower[0, 0]
        s = np.where(s < first * (1 + 2e-15), first, s)
        return array(np.interp(s, *self._lower)), array(np.interp(s, *self._upper))


class PolygonForm(Form):
    """Every prior inside a convex polygon."""

    keys = ("polygon",)

    polygon: list[tuple[Number, Number]] = Field(min_length=2, max_length=50)
    """The corners, as [n0, y0], in any order."""

    def shape(self, context: Context) -> PriorSet:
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
        inside = (depth > 1e-9 * np.ptp(y0) + 1e-14 * np.abs(y0)) & (n0 > n0.min()) & (n0 < n0.max())
        if inside.any():
            message = (
                "This corner lies inside the others, so the polygon is not convex. Remove it, or use any_of."
            )
            raise InputError(message, "polygon", int(inside.argmax()))
        return PriorSet((region,), origin)
