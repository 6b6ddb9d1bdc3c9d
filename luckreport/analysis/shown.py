"""How much of a large scenario gets curves and panels. The main tables have all of it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from luckreport.scenario.items import Scenario
from luckreport.scenario.rows import BEFORE_DATA

CURVED_GROUPS = 100  # with more groups than this, only the pooled data get curves
SHOWN_PRIORS = 8
SHOWN_CASES = 12


def telling(kinds: Sequence[object], most: int) -> list[int]:
    """The places of the first few items, with the first of each kind always among them."""
    first_of_each = {kind: place for place, kind in reversed(list(enumerate(kinds)))}.values()
    places = dict.fromkeys([*first_of_each, *range(len(kinds))])
    return sorted(list(places)[: max(most, len(first_of_each))])


class Case(NamedTuple):
    """What one panel of a figure is about."""

    row: int
    dataset: str
    component: str

    @property
    def has_data(self) -> bool:
        return self.row != BEFORE_DATA


class Shown:
    """What a question, contrast or design asks about is the last to be left out."""

    def __init__(self, scenario: Scenario, cases: Sequence[Case]) -> None:
        self._rows = rows = scenario.rows
        arms = [arm for contrast in scenario.contrasts.values() for arm in contrast.arms.values()]
        self._asked_rows = {rows.of(arm.dataset, arm.group) for arm in arms}
        self._asked_components = {
            scenario.categories[i] for asked in scenario.questions.values() for i in asked.categories
        }
        every_prior, primary = rows.priors_of(BEFORE_DATA), rows.priors_of(cases[0].row)[0]
        chosen = list(dict.fromkeys([primary, *(arm.prior for arm in arms), *every_prior]))[:SHOWN_PRIORS]
        self.priors = [prior for prior in every_prior if prior in chosen]
        self.cases = self.foremost([case for case in cases if self.priors_of(case.row)], SHOWN_CASES)
        few = [groups for groups in rows.groups.values() if len(groups) <= CURVED_GROUPS]
        self.curved = np.unique(np.concatenate([[BEFORE_DATA, *rows.leading], *few]))  # rows

    def foremost(self, cases: Sequence[Case], most: int) -> list[Case]:
        """At most this many, in their order."""
        asked = [c for c in cases if c.row in self._asked_rows or c.component in self._asked_components]
        kept = set(list(dict.fromkeys([*asked, *cases]))[:most])
        return [case for case in cases if case in kept]

    def priors_of(self, row: int) -> list[str]:
        return [prior for prior in self._rows.priors_of(row) if prior in self.priors]
