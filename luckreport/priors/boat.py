"""The boat shape of Walter and Coolen (2016): a set that opens from a point as n0 grows."""

import math

import numpy as np

from luckreport.fields import Number, Positive, RangeFromZero, Span, Spec
from luckreport.numerics.arrays import Array, Values
from luckreport.priors.form import Context, Form
from luckreport.priors.region import Region
from luckreport.priors.sets import PriorSet


class BoatSpec(Spec):
    """n0 y = n0 y0 ± a (1 - exp(-b (n0 - lowest n0)))."""

    n0: RangeFromZero
    y0: Number
    """The centre line."""
    a: Positive
    """The half-width, in pseudo-counts."""
    b: Positive
    """How quickly the bow opens."""


class Boat(Region):
    """The region of a `BoatSpec`."""

    def __init__(self, n0: Span, centre: float, a: float, b: float) -> None:
        self.start, self.centre, self.a, self.b = n0.lower, centre, a, b
        # The search treats each stretch between knots apart. Three knots follow the opening of the bow, at
        # 63%, 98% and all of its width. Two more mark where an edge's pseudo-count of successes or of
        # failures is least: a beta HDI jumps if that count dips below 1.
        least_counts = [math.log(a * b / slope) for slope in (centre, 1 - centre) if slope > 0]
        inner = {n0.lower + step / b for step in (1, 4, 16, *least_counts)}
        self.knots = (n0.lower, *sorted(s for s in inner if n0.lower < s < n0.upper), n0.upper)

    def edges(self, s: Array, *parameters: Values) -> tuple[Array, Array]:
        half_width = -self.a * np.expm1(-self.b * (s - self.start)) / s
        return self.centre - half_width, self.centre + half_width


class BoatForm(Form):
    """A set that is extra precise when prior and data agree."""

    keys = ("boat",)

    boat: BoatSpec

    def shape(self, context: Context) -> PriorSet:
        context.family.require_observations("n0", "boat")
        boat = self.boat
        origin = f"A boat around y0 = {boat.y0:.12g}, with a = {boat.a:g} and b = {boat.b:g}"
        return PriorSet((Boat(boat.n0, boat.y0, boat.a, boat.b),), origin)
