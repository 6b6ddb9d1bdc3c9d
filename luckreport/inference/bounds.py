"""A bounded quantity, and what follows from it."""

from typing import Any, NamedTuple

import numpy as np

from luckreport.numerics.arrays import Array, Values


class Member(NamedTuple):
    """One prior of a set. `y0` is nan where it does not exist, and `sd0` where the family has none."""

    n0: Array
    y0: Array
    tau0: Array
    sd0: Array

    def take(self, rows: Any) -> "Member":
        return Member(*(part[rows] for part in self))


class Bounds(NamedTuple):
    """The infimum and supremum over a set of priors, with the priors that attain them.

    Both are nan where the quantity does not exist, as under an improper prior.
    """

    lower: Array
    upper: Array
    lower_at: Member
    upper_at: Member

    @classmethod
    def of(cls, values: Array, members: Member) -> "Bounds":
        """From arrays whose first axis is (lower, upper)."""
        return cls(values[0], values[1], members.take(0), members.take(1))

    def take(self, rows: Any) -> "Bounds":
        return Bounds(self.lower[rows], self.upper[rows], self.lower_at.take(rows), self.upper_at.take(rows))

    def joined(self, other: "Bounds") -> "Bounds":
        """Over both sets. Where `other` is nan, it adds nothing."""
        low, high = other.lower < self.lower, other.upper > self.upper
        members = (
            Member(*np.where(low, other.lower_at, self.lower_at)),
            Member(*np.where(high, other.upper_at, self.upper_at)),
        )
        return Bounds(
            np.where(low, other.lower, self.lower)[()], np.where(high, other.upper, self.upper)[()], *members
        )

    def shifted(self, by: Values) -> "Bounds":
        return self._replace(lower=self.lower + by, upper=self.upper + by)

    def __repr__(self) -> str:
        lower, upper = (np.array2string(np.asarray(end), precision=6, threshold=8) for end in self[:2])
        return f"Bounds(lower={lower}, upper={upper})"


def margin(probability: Values, threshold: float) -> Array:
    """0 or more where a probability reaches a threshold. One that equals it, up to rounding, does."""
    return np.asarray(probability - threshold * (1 - 1e-13))


def verdict(lower: Values, upper: Values, threshold: float | None) -> Array:
    if threshold is None:
        return np.full(np.shape(lower), "")
    cases = [np.isnan(lower), margin(lower, threshold) >= 0, margin(upper, threshold) < 0]
    return np.select(cases, ["", "met", "not_met"], "undecided")
