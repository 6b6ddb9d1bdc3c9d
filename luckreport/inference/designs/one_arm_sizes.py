"""A one-arm rule's power and type I error at many sizes at once, for the search in `sizes`."""

import numpy as np

from luckreport import limits
from luckreport.inference.designs.one_arm import OneArm
from luckreport.inference.designs.outcomes import OutcomeScale, likely_range
from luckreport.inference.designs.sizes import Chance, Survey, between
from luckreport.numerics.arrays import Array, array

FEWEST_EVENTS = 1e-9  # expected; a smaller exposure is as good as none


class OneArmSurveyor:
    """For an event with one end, whose verdict is ordered in τ. `nulls` holds one truth or none."""

    branches = 128
    most_splits = 2_000

    def __init__(self, rule: OneArm, truth: float, nulls: Array) -> None:
        self.rule, self.family, self.truth, self.nulls = rule, rule.family, truth, nulls
        self.truths = np.append(nulls, truth)
        self.axis = OutcomeScale(rule.family, rule.direction(self.truths[0]))
        self.smallest, self.largest = 1.0, float(limits.SEARCHED_SIZE)
        if not self.family.whole_n:
            rate = float(self.family.y_of(self.truths).max()) or 1.0
            self.smallest, self.largest = FEWEST_EVENTS / rate, self.largest / rate

    def sizes(self, n: float) -> tuple[float, ...]:
        return (n,)

    def _critical(self, sizes: Array) -> Array:
        """The first position that gives `met`, or one just past the likely outcomes."""
        likely = likely_range(self.family, sizes[:, None], self.truths)
        ends = np.column_stack([likely.min(axis=(1, 2)), likely.max(axis=(1, 2))])
        first, last = np.sort(self.axis.position(ends), axis=1).T
        critical = last + self.family.discrete
        proper = np.broadcast_to(self.rule.given(sizes[:, None], ends).proper(), ends.shape).all(axis=1)
        if len(rows := np.flatnonzero(proper)):
            grid = np.column_stack([first, last])[rows]
            changes = self.rule.changes(lambda x, n: self.rule.margin(self.axis.tau(x), n), grid, sizes[rows])
            critical[rows[changes.row]] = changes.x
            critical[rows[changes.starts_true]] = first[rows[changes.starts_true]]
        return array(critical)

    def _chance(self, sizes: Array, critical: Array, truth: float) -> Chance:
        at = self.axis.chance_from(critical, sizes, truth)
        if not self.family.discrete:
            return Chance(at, np.minimum(at[:-1], at[1:]), np.maximum(at[:-1], at[1:]))
        ends, counts = array([sizes[:-1], sizes[1:]]), array([critical[:-1], critical[1:]])
        own = (
            self.axis.chance_from(critical + 1, sizes, truth),
            self.axis.chance_from(critical - 1, sizes, truth),
        )
        shared = (
            self.axis.chance_from(counts.max(axis=0), ends, truth),
            self.axis.chance_from(counts.min(axis=0), ends, truth),
        )
        return Chance(at, *between(own, shared))

    def survey(self, sizes: Array) -> Survey:
        critical, none = self._critical(sizes), np.zeros(len(sizes))
        power = self._chance(sizes, critical, self.truth)
        if not len(self.nulls):
            return Survey(power, Chance(none, none[1:], none[1:]), none[1:])
        return Survey(power, self._chance(sizes, critical, self.nulls[0]), none[1:])
