"""A scenario, with everything computed from it kept for reuse."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, Self, TypeVar

import numpy as np

from luckreport.analysis.fit import Fit, headline_interval
from luckreport.analysis.shown import Case, Shown
from luckreport.numerics.arrays import Array
from luckreport.scenario.items import Scenario
from luckreport.search.bounds import Bounds

T = TypeVar("T")


class Remembering:
    def __init__(self) -> None:
        self._computed: dict[Callable[..., Any], Any] = {}

    def get(self, compute: Callable[[Self], T]) -> T:
        """`compute(self)`, run once."""
        if compute not in self._computed:
            with np.errstate(all="ignore"):
                self._computed[compute] = compute(self)
        result: T = self._computed[compute]
        return result


class Study(Remembering):
    def __init__(self, scenario: Scenario) -> None:
        super().__init__()
        self.scenario, self.family, self.rows = scenario, scenario.family, scenario.rows
        self.components = scenario.categories or [""]
        self.cases = [
            Case(row, self.rows.dataset[row], part) for row in self.rows.reported for part in self.components
        ]
        self.shown = Shown(scenario, self.cases)
        self.interval = headline_interval(scenario)
        self._fits: dict[tuple[str, tuple[int, ...]], Fit] = {}

    def categories_of(self, component: str) -> tuple[int, ...]:
        return (self.components.index(component),) if component else ()

    def fit(self, prior: str, about: str | tuple[int, ...] = ()) -> Fit:
        """Of the unit with this name: about its parameter, a component, or a sum of categories."""
        categories = self.categories_of(about) if isinstance(about, str) else about
        if (prior, categories) not in self._fits:
            unit = self.scenario.units[prior]
            self._fits[prior, categories] = Fit(self.scenario, unit, categories, self.interval)
        return self._fits[prior, categories]

    def primary_fit(self, row: int, component: str = "") -> Fit:
        return self.fit(self.rows.priors_of(row)[0], component)

    def fits(self) -> list[tuple[str, str, Fit]]:
        """Each prior and component, with its fit."""
        return [
            (name, part, self.fit(name, part)) for name in self.scenario.units for part in self.components
        ]

    def fits_at(self, rows: Array) -> list[tuple[str, str, Fit, Array]]:
        """The same, with those of the rows that update it."""
        return [(prior, part, fit, self.rows.updating(prior, rows)) for prior, part, fit in self.fits()]

    @cached_property
    def answers(self) -> dict[tuple[str, str], Bounds]:
        """The probability of each question's event, by (prior, question)."""
        return {
            (prior, name): self.fit(prior, asked.categories).probability(asked.event, asked.size)
            for prior in self.scenario.units
            for name, asked in self.scenario.questions.items()
        }

    @cached_property
    def quantiles(self) -> dict[tuple[str, str], Bounds]:
        """Each predictive quantile that is asked for, by (prior, question)."""
        return {
            (prior, name): self.fit(prior, asked.categories).predictive_quantile(asked.share, asked.size)
            for prior in self.scenario.units
            for name, asked in self.scenario.quantiles.items()
        }
