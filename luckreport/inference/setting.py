"""A family, a set of priors and data, and how to put them to the search."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from luckreport.datasets.sample import Sample
from luckreport.families import Family
from luckreport.families.base import State
from luckreport.inference.bounds import Bounds, Member
from luckreport.inference.engine import EITHER_EDGE, INSIDE, Arm, Quantity, both_sides, extreme
from luckreport.numerics.arrays import Array, Mask, Values
from luckreport.numerics.distribution import Distribution
from luckreport.priors.region import PriorSet

NO_DATA = Sample.of(0.0, 0.0)


def state_of(member: Member, sample: Sample) -> State:
    return State(member.n0, member.tau0, member.sd0, *sample[:4])


def towards(probability: Array, upper: Array, distance: Values) -> Array:
    """For a supremum: where a probability underflows, lead the search towards its event."""
    return np.where(upper & (probability <= 0), -np.nan_to_num(np.abs(distance)), probability)


@dataclass(frozen=True, repr=False)
class Setting:
    family: Family
    prior: PriorSet
    sample: Sample = field(default=NO_DATA)

    def law(self, state: State, size: float | None) -> Distribution:
        return self.family.posterior(state) if size is None else self.family.predictive(state, size)

    def order(self, sign: int = 1, future: bool = False) -> int:
        """How y0 moves a quantity that rises (`sign` 1) or falls with the parameter or with future data."""
        if not self.family.ordered:
            return INSIDE
        return (
            sign * (self.family.next_direction if future else self.family.parameter.direction) or EITHER_EDGE
        )

    def arm(self, order: int) -> Arm:
        return Arm(self.prior, self.sample, order)

    def proper(self) -> Mask:
        """Where every member is a distribution, or the limit of some at the edge of the set."""
        proper: Mask = True
        for region in self.prior.regions:
            if not region.has_y0:
                s = region.knots[-1]
                n0 = region.n0_at(s, self.sample.timed)
                state = State(n0, s * region.parameters[0], np.nan, *self.sample[:4])
                proper = proper & self.family.is_proper(state)
        return proper

    def bound(self, f: Quantity, order: int, *args: Values, where: Mask = True) -> Bounds:
        arm = self.arm(order)
        sides = both_sides(*arm.arrays, *args)
        values, (members,) = extreme([arm], f, sides, *args, defined=self.proper() & where)
        return Bounds.of(values, members)

    def cut(self, shape: tuple[int, ...], rows: Array) -> Self:
        """Some rows of it, once it is broadcast to `shape` and flattened."""

        def pick(part: Values) -> Array:
            return np.broadcast_to(part, shape).ravel()[rows]

        return replace(self, prior=self.prior.cut(pick), sample=Sample(*map(pick, self.sample)))
