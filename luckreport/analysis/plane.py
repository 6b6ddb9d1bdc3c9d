"""The results that only a set in the (n, y) plane has: its range of y, Δy and the conflict with the data."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from luckreport.datasets.sample import Sample
from luckreport.inference.conflict import Conflict, Grade, conflict
from luckreport.numerics.arrays import Array, array, no_float_warnings
from luckreport.posteriors import ConjugateSet
from luckreport.priors.sets import PriorSet
from luckreport.search.bounds import Bounds, Member


@dataclass
class Plane:
    """As in a `Fit`, results have one entry per row of the scenario."""

    posteriors: ConjugateSet  # one entry for each distinct row
    entry: Array  # of each row among those
    prior: PriorSet
    sample: Sample  # of every row
    alpha: float

    @cached_property
    def y(self) -> Bounds:
        return self.posteriors.y().padded().take(self.entry)

    @cached_property
    @no_float_warnings
    def delta_y(self) -> Array:
        width = self.y.upper - self.y.lower
        is_rounding = width < 1e-15 * np.abs(self.y.upper)
        return np.where(is_rounding, 0.0, width)

    @cached_property
    @no_float_warnings
    def conflict_term(self) -> Array:
        """The part of Δy that is due to conflict: the second term of Walter's eq. 26. Rectangles only."""
        n, (lower, upper) = self.sample.n, self.prior.n0
        term = self.conflict.distance * n * (upper - lower) / ((lower + n) * (upper + n))
        return np.where(self.prior.is_rectangle, term, np.nan)

    @cached_property
    @no_float_warnings
    def data_weight(self) -> Array:
        """Bounds on n / (n0 + n), the weight of the sample mean in yn, as two rows.

        Time on test without a failure moves the posterior, yet has no sample mean, and so no such weight.
        """
        n, (n0_lower, n0_upper) = self.sample.n, self.prior.n0_for(self.sample.timed)
        exists = (n0_lower + n > 0) & ((n > 0) | (self.sample.tau == 0))
        return np.where(exists, n / array([n0_upper + n, n0_lower + n]), np.nan)

    @property
    def prior_weight(self) -> Array:
        return array(1 - self.data_weight[::-1])

    @cached_property
    def conflicts(self) -> dict[str, Conflict]:
        """By aspect: the mean, and whatever else the priors expect."""
        return {
            aspect: conflict(self.posteriors, self.alpha, aspect).padded().take(self.entry)
            for aspect in self.posteriors.aspects()
        }

    @property
    def conflict(self) -> Conflict:
        return self.conflicts["mean"]

    @cached_property
    def grade(self) -> Array:
        """The worst of the aspects."""
        grade = self.conflict.grade
        for other in (self.conflicts[aspect] for aspect in self.conflicts if aspect != "mean"):
            worse = (other.grade == Grade.STRONG) | ((other.grade == Grade.PARTIAL) & (grade == Grade.NONE))
            grade = np.where(worse, other.grade, grade)
        return grade

    @cached_property
    def surprise(self) -> Array:
        """What conflicts are ranked by: the tail probability of the least surprised prior."""
        return array(np.min([aspect.tail_upper for aspect in self.conflicts.values()], axis=0))

    def least_shape(self, member: Member) -> float:
        """The smallest positive shape of one gamma or beta prior; inf if it has none."""
        prior = self.posteriors.before_data().point_of(member)
        named = self.posteriors.family.as_textbook(prior).parameters
        shapes = [float(named[key]) for key in ("shape", "a", "b") if key in named]
        return min((shape for shape in shapes if shape > 0), default=np.inf)

    def outlines(self, row: int) -> list[Array]:
        """(n, y) around each region after a row's update. A prior without a y0 has none before data."""
        return outlines(self.prior, self.sample.take(row))


def outlines(prior: PriorSet, sample: Sample) -> list[Array]:
    found = []
    for region in prior.regions:
        strength, y0 = region.outline()
        if (n := array(region.n0_at(strength, sample.timed) + sample.n)).min() > 0:
            found.append(array([n, (strength * y0 + sample.tau) / n]))
    return found
