"""The unit of analysis."""

from dataclasses import dataclass, replace

import numpy as np

from luckreport.datasets.sample import Sample
from luckreport.families import BaseFamily
from luckreport.numerics.arrays import Array, distinct_places
from luckreport.priors.sets import PriorSet


@dataclass(frozen=True)
class Unit:
    """A family, a set of priors, and all the data that update it.

    `sample` has an entry for each of `rows`, which index the scenario's. So has any array in `prior`: that is
    how each group gets a set of its own.
    """

    name: str
    family: BaseFamily
    prior: PriorSet
    sample: Sample
    rows: Array

    def take(self, entries: Array | int) -> "Unit":
        prior, sample = self.prior.take(entries), self.sample.take(entries)
        return replace(self, prior=prior, sample=sample, rows=self.rows[entries])

    def marginal(self, categories: tuple[int, ...]) -> "Unit":
        """These categories against the rest."""
        if not categories:
            return self
        prior, sample = self.prior.marginal(categories), self.sample.marginal(categories)
        return replace(self, family=self.family.component, prior=prior, sample=sample)

    def distinct(self, row_count: int) -> tuple["Unit", Array]:
        """Without the entries that repeat both another's prior and its data, as groups often do.

        The array gives the entry for each of the scenario's rows: one past the last where the unit has none.
        """
        by_row = [*self.sample.sufficient.values(), *(part for part in self.prior.arrays if np.ndim(part))]
        first, back = distinct_places(*np.column_stack(by_row).T[::-1])
        entry = np.full(row_count, len(first))
        entry[self.rows] = back
        return self.take(first), entry
