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
    def curved(self) -> Array:
        """The rows that get curves."""
        few = [rows for rows in self.groups.values() if len(rows) <= CURVED_GROUPS]
        return np.concatenate([np.arange(1 + len(self.pooled)), *few])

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
    def shown_priors(self) -> list[str]:
        return list(self.scenario.priors)[:SHOWN_PRIORS]

    @cached_property
    def cases(self) -> list[Case]:
        """Each pooled dataset, or the priors alone if there is none."""
        rows = self.pooled or {"": 0}
        return [Case(row, name, component) for name, row in rows.items() for component in self.components]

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
