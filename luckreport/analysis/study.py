"""A scenario laid out as rows, with everything computed from it kept for reuse."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np

from luckreport.analysis.fit import Fit
from luckreport.datasets.sample import Sample
from luckreport.inference.bounds import Bounds
from luckreport.numerics.arrays import Array
from luckreport.scenario.items import OTHERS, POOL, Scenario

T = TypeVar("T")
Block = dict[str, Any]  # some rows of a table: each column is an array, or one value for all of them

CURVED_GROUPS = 100  # with more groups than this, only the pooled data get curves
SHOWN_PRIORS = 8
SHOWN_CASES = 12


class Case(NamedTuple):
    """What one panel of a figure is about."""

    row: int
    dataset: str
    component: str


class Study:
    """Row 0 has no data, so it describes the priors. The pooled datasets follow, and then their groups."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario, self.family = scenario, scenario.family
        data = scenario.datasets
        empty = Sample.of(
            np.zeros(1),
            np.zeros((1, len(scenario.categories)) if scenario.categories else 1),
            np.zeros(1),
            np.zeros(1),
        )
        parts = [
            empty._replace(log_peak=np.zeros(1)),
            *(d.pooled for d in data.values()),
            *(d.groups for d in data.values()),
        ]
        self.sample = Sample.join(parts)
        self.dataset = np.array(
            ["", *data, *(name for name, d in data.items() for _ in d.group_names)], dtype=object
        )
        self.group = np.array(
            [""] * (1 + len(data)) + [g for d in data.values() for g in d.group_names], dtype=object
        )
        self.pooled = {name: 1 + i for i, name in enumerate(data)}
        starts = np.cumsum([1 + len(data), *(len(d.group_names) for d in data.values())])
        self.groups = {
            name: np.arange(*starts[i : i + 2]) for i, name in enumerate(data) if data[name].group_names
        }
        self.components = scenario.categories or [""]
        self._computed: dict[Callable[..., Any], Any] = {}

    def get(self, compute: Callable[["Study"], T]) -> T:
        """`compute(self)`, run once."""
        if compute not in self._computed:
            with np.errstate(all="ignore"):
                self._computed[compute] = compute(self)
        result: T = self._computed[compute]
        return result

    @cached_property
    def listed(self) -> Array:
        """The rows of the main tables: each dataset, or else its groups."""
        return np.concatenate(
            [np.zeros(0, dtype=int), *(self.groups.get(name, [row]) for name, row in self.pooled.items())]
        )

    @cached_property
    def leading(self) -> list[int]:
        """The rows that a report is about: each dataset as a whole.

        Groups that are the arms of a contrast, and share no prior, stand in for their dataset.
        """
        rows = []
        for name, pool in self.pooled.items():
            arms = [group for dataset, group in self.scenario.pairing if dataset == name and group]
            rows += [pool] if self.priors_of(pool) else [self.row(name, group) for group in arms]
        return rows

    @cached_property
    def curved(self) -> Array:
        """The rows that get curves."""
        few = [rows for rows in self.groups.values() if len(rows) <= CURVED_GROUPS]
        return np.unique(np.concatenate([[0, *self.leading], *few]))

    def row(self, dataset: str, group: str = "") -> int:
        if not group:
            return self.pooled.get(dataset, 0)
        return int(self.groups[dataset][self.scenario.datasets[dataset].group_names.index(group)])

    def priors_of(self, row: int) -> list[str]:
        """The priors that a row's data update, with their primary one first."""
        if not row:
            return list(self.scenario.priors)
        pairing, dataset = self.scenario.pairing, self.dataset[row]
        return pairing.get((dataset, self.group[row] or POOL), pairing[dataset, OTHERS])

    @cached_property
    def _rank(self) -> dict[str, Array]:
        """By prior, its place among the priors of each row; -1 where it is not one of them."""
        ranks = {prior: np.full(len(self.dataset), -1, np.int16) for prior in self.scenario.priors}
        named = [self.row(dataset, group) for dataset, group in self.scenario.pairing if group]
        alike = [np.setdiff1d(rows, named, assume_unique=True) for rows in self.groups.values()]
        alike += [np.array([row]) for row in (0, *self.pooled.values(), *named)]
        for rows in filter(len, alike):
            for place, prior in enumerate(self.priors_of(rows[0])):
                ranks[prior][rows] = place
        return ranks

    def meets(self, prior: str, rows: Array) -> Array:
        """For each row, whether its data update this prior."""
        return np.asarray(self._rank[prior][rows] >= 0)

    def rows_of(self, prior: str, rows: Array) -> Array:
        """Those of the rows whose data update this prior."""
        return np.asarray(rows[self.meets(prior, rows)])

    def rows_led_by(self, prior: str, rows: Array) -> Array:
        """Those of the rows whose primary prior this is."""
        return np.asarray(rows[self._rank[prior][rows] == 0])

    def primary_fit(self, row: int, component: str = "") -> Fit:
        return self.fit(self.priors_of(row)[0], component)

    def shown_priors_of(self, row: int) -> list[str]:
        return [prior for prior in self.priors_of(row) if prior in self.shown_priors]

    @cached_property
    def shown_priors(self) -> list[str]:
        """The first few, with the first data's primary prior always among them."""
        wanted = dict.fromkeys([self.priors_of(self.cases[0].row)[0], *self.scenario.priors])
        shown = list(wanted)[:SHOWN_PRIORS]
        return [prior for prior in self.scenario.priors if prior in shown]

    @cached_property
    def cases(self) -> list[Case]:
        """Each leading row, or the priors alone if there is none."""
        rows = self.leading or [0]
        return [Case(row, self.dataset[row], component) for row in rows for component in self.components]

    @cached_property
    def shown_cases(self) -> list[Case]:
        """Those that get panels in the figures."""
        drawable = [case for case in self.cases if self.shown_priors_of(case.row)]
        return drawable[:SHOWN_CASES]

    def categories_of(self, component: str) -> tuple[int, ...]:
        return (self.components.index(component),) if component else ()

    @cached_property
    def _fits(self) -> dict[tuple[str, tuple[int, ...]], Fit]:
        return {}

    def fit(self, prior: str, categories: str | tuple[int, ...] = ()) -> Fit:
        """For one component, for a sum of categories, or for the whole parameter."""
        key = (prior, self.categories_of(categories) if isinstance(categories, str) else categories)
        if key not in self._fits:
            self._fits[key] = Fit(self.scenario, prior, self.sample, key[1])
        return self._fits[key]

    def fits(self) -> list[tuple[str, str, Fit]]:
        return [
            (prior, part, self.fit(prior, part)) for prior in self.scenario.priors for part in self.components
        ]

    def fits_at(self, rows: Array) -> list[tuple[str, str, Fit, Array]]:
        """Each prior, component and fit, with those of the rows that update it."""
        return [(prior, part, fit, self.rows_of(prior, rows)) for prior, part, fit in self.fits()]

    @cached_property
    def answers(self) -> dict[tuple[str, str], Bounds]:
        """The probability of each question's event, by (prior, question)."""
        return {
            (prior, name): self.fit(prior, asked.categories).probability(asked.event, asked.size)
            for prior in self.scenario.priors
            for name, asked in self.scenario.questions.items()
        }

    def keys(self, prior: str, rows: Array | int, component: str = "") -> Block:
        return {
            "prior": prior,
            "dataset": self.dataset[rows],
            "group": self.group[rows],
            "component": component,
        }

    def staged(self, prior: str, rows: Array | int, component: str = "") -> Block:
        stage = np.array(["posterior", "prior"], dtype=object)[np.equal(rows, 0).astype(int)]
        return self.keys(prior, rows, component) | {"stage": stage}
