"""A set of outcomes of one arm, such as those that give a verdict."""

from typing import NamedTuple

import numpy as np

from luckreport.numerics.arrays import Array, Values, array
from luckreport.numerics.distribution import Distribution
from luckreport.numerics.roots import Crossings


class Region(NamedTuple):
    """Values of τ. Membership changes at each cut, which for counts is the first one past the change.

    >>> (Region(False, np.array([3.0])) & ~Region(False, np.array([7.0]))).ranges()
    [(3.0, 7.0)]
    """

    from_lowest: bool  # whether it holds the values below the first cut
    cuts: Array

    @classmethod
    def of(cls, changes: Crossings) -> "Region":
        """From crossings with one row."""
        return cls(bool(changes.starts_true[0]), changes.x)

    def holds(self, tau: Values) -> Array:
        return np.asarray(np.searchsorted(self.cuts, tau, "right") % 2 != self.from_lowest)

    def __invert__(self) -> "Region":
        return Region(not self.from_lowest, self.cuts)

    def __and__(self, other: "Region") -> "Region":
        cuts, from_lowest = np.union1d(self.cuts, other.cuts), self.from_lowest and other.from_lowest
        inside = np.append(from_lowest, self.holds(cuts) & other.holds(cuts))
        return Region(from_lowest, cuts[inside[1:] != inside[:-1]])

    def ranges(self) -> list[tuple[float, float]]:
        """Each runs from a cut up to the next, or without end."""
        ends = [-np.inf, *self.cuts.tolist(), np.inf]
        return [(ends[i], ends[i + 1]) for i in range(not self.from_lowest, len(ends) - 1, 2)]

    def chance(self, total: Distribution, discrete: bool, reached: Values = 0.0) -> Array:
        """That `reached` plus this total falls in the region. Both have a last axis of length 1."""
        # A cut beyond every value gives the result its shape, and an endless range its end.
        at = np.append(self.cuts - discrete, np.inf) - reached
        signs = (-1.0) ** np.arange(at.shape[-1])
        # The sum that starts from 0 keeps the digits of a small chance.
        if not self.from_lowest:
            return array(total.tail(at, True) @ signs).clip(0, 1)
        signs[-1] = max(signs[-1], 0)
        return array(total.tail(at, False) @ signs).clip(0, 1)


EVERYWHERE = Region(True, np.empty(0))
