"""How much of a large scenario gets curves and panels. The main tables have all of it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from luckreport.scenario.rows import BEFORE_DATA, RowIndex

CURVED_GROUPS = 100  # with more groups than this, only the pooled data get curves
SHOWN_PRIORS = 8
SHOWN_CASES = 12


class Case(NamedTuple):
    """What one panel of a figure is about."""

    row: int
    dataset: str
    component: str

    @property
    def has_data(self) -> bool:
        return self.row != BEFORE_DATA


class Shown:
    def __init__(self, rows: RowIndex, cases: Sequence[Case]) -> None:
        self._rows, every_prior = rows, rows.priors_of(BEFORE_DATA)
        primary = rows.priors_of(cases[0].row)[0]
        chosen = list(dict.fromkeys([primary, *every_prior]))[:SHOWN_PRIORS]
        self.priors = [prior for prior in every_prior if prior in chosen]
        self.cases = [case for case in cases if self.priors_of(case.row)][:SHOWN_CASES]
        few = [groups for groups in rows.groups.values() if len(groups) <= CURVED_GROUPS]
        self.curved = np.unique(np.concatenate([[BEFORE_DATA, *rows.leading], *few]))  # rows

    def priors_of(self, row: int) -> list[str]:
        return [prior for prior in self._rows.priors_of(row) if prior in self.priors]
