"""One unit's results, for all of its rows at once."""

from collections.abc import Callable
from enum import StrEnum
from functools import cached_property
from typing import Any

import numpy as np

from luckreport.analysis.plane import Plane
from luckreport.datasets.sample import Sample
from luckreport.inference.conflict import Grade
from luckreport.numerics.arrays import Array, no_float_warnings
from luckreport.numerics.events import Event
from luckreport.posteriors import ConjugateSet, PosteriorSet, posterior_set
from luckreport.posteriors.base import HasHdi
from luckreport.priors.region import PriorSet
from luckreport.scenario.items import Scenario
from luckreport.scenario.unit import Unit
from luckreport.search.bounds import Bounds


class Interval(StrEnum):
    HDI = "hdi"
    CENTRAL = "central"
    PREDICTIVE = "predictive"


def posteriors_of(unit: Unit) -> PosteriorSet[Any]:
    return posterior_set(unit.prior, unit.family, unit.sample).component()


def headline_interval(scenario: Scenario) -> Interval:
    """The kind of interval by which a report compares the priors: HDIs, if every set has them."""
    first = (0,) if scenario.categories else ()
    sets = (posteriors_of(unit.marginal(first)) for unit in scenario.units.values())
    return Interval.HDI if all(isinstance(posteriors, HasHdi) for posteriors in sets) else Interval.CENTRAL


class Fit:
    """Results have one entry per row of the scenario, and are nan where the row is not the unit's.

    With `categories`, it is about those against the rest.
    """

    def __init__(
        self, scenario: Scenario, unit: Unit, categories: tuple[int, ...], headline: Interval
    ) -> None:
        unit = unit.marginal(categories)
        self.family, self.prior = unit.family.component, unit.prior
        self.sample: Sample = scenario.rows.sample.marginal(categories)
        self.levels, self._alpha, self.headline = scenario.levels, scenario.alpha, headline
        self._unit, self._entry = unit.distinct(len(scenario.rows))
        self._posteriors = posteriors_of(self._unit)

    def posteriors(self, rows: Array | int) -> PosteriorSet[Any]:
        """Those of some of the unit's rows, in their shape."""
        return posteriors_of(self._unit.take(self._entry[rows]))

    def varied(self, prior: PriorSet, sample: Sample) -> PosteriorSet[Any]:
        """Those of the same family, under other priors or data."""
        return posterior_set(prior, self._unit.family, sample).component()

    def _by_row(self, bounds: Bounds) -> Bounds:
        return bounds.padded().take(self._entry)

    def probability(self, event: Event, size: float | None) -> Bounds:
        return self._by_row(self._posteriors.probability(event, size))

    @cached_property
    @no_float_warnings
    def mle(self) -> Array:
        """For every row, since no prior enters it."""
        return self.family.estimate(self.sample.without_prior())

    @cached_property
    @no_float_warnings
    def standard_error(self) -> Array:
        """Of the sample mean, for every row."""
        return self.family.standard_error(self.sample.without_prior())

    @cached_property
    def estimates(self) -> dict[str, Bounds]:
        posteriors = self._posteriors
        by_name = {"mean": posteriors.mean(), "sd": posteriors.sd(), "median": posteriors.quantile(0.5)}
        return {name: self._by_row(bounds) for name, bounds in by_name.items()}

    @cached_property
    def intervals(self) -> dict[Interval, list[Bounds]]:
        """The unions of each kind that the set has, by level."""
        kinds: dict[Interval, Callable[[float], Bounds]] = {}
        if isinstance(self._posteriors, HasHdi):
            kinds[Interval.HDI] = self._posteriors.hdi
        kinds[Interval.CENTRAL] = self._posteriors.central
        kinds[Interval.PREDICTIVE] = self._posteriors.predictive_interval
        return {kind: [self._by_row(union(level)) for level in self.levels] for kind, union in kinds.items()}

    @property
    def union(self) -> Bounds:
        """Of the scenario's headline intervals, at its leading level."""
        return self.intervals[self.headline][0]

    @cached_property
    @no_float_warnings
    def split_hdi(self) -> Array:
        """Where some member is U-shaped, so that its HDI is two pieces."""
        whole = np.asarray((self.union.lower == 0) & (self.union.upper == 1))
        if whole.any() and isinstance(self._posteriors, HasHdi):
            return np.asarray(whole & np.append(self._posteriors.has_split_hdi(), False)[self._entry])
        return np.zeros(len(whole), bool)

    @cached_property
    def plane(self) -> Plane | None:
        """A capability: what can be said where each member is a point of the (n, y) plane."""
        if not isinstance(self._posteriors, ConjugateSet):
            return None
        return Plane(self._posteriors, self._entry, self.prior, self.sample, self._alpha)

    @cached_property
    def grade(self) -> Array:
        """Of the prior-data conflict. Its definition needs the plane."""
        return self.plane.grade if self.plane else np.full(len(self._entry), Grade.UNGRADED)
