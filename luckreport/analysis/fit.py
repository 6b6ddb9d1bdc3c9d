"""One unit's results, for all of its rows at once."""

from collections.abc import Callable
from dataclasses import replace
from enum import StrEnum
from functools import cached_property
from typing import Any

import numpy as np
from scipy import special

from luckreport.analysis.plane import Plane
from luckreport.datasets.sample import Sample
from luckreport.inference.conflict import Conflict, conflict_of_any, kindest_part, of_robust, with_shape
from luckreport.numerics.arrays import Array, no_float_warnings
from luckreport.numerics.events import Event
from luckreport.posteriors import ConjugateSet, PosteriorSet, posterior_set
from luckreport.posteriors.base import HasHdi
from luckreport.posteriors.lifetimes import LifetimeSet
from luckreport.posteriors.mixture import MixtureSet
from luckreport.posteriors.robust import RobustSet
from luckreport.priors.robust import RobustPriors
from luckreport.priors.sets import PriorSet
from luckreport.scenario.items import Scenario
from luckreport.scenario.rows import BEFORE_DATA
from luckreport.scenario.unit import Unit
from luckreport.search.bounds import Bounds


class Interval(StrEnum):
    HDI = "hdi"
    CENTRAL = "central"
    PREDICTIVE = "predictive"


def posteriors_of(unit: Unit) -> PosteriorSet[Any]:
    return posterior_set(unit.prior, unit.family, unit.sample).component()


def headline_interval(scenario: Scenario) -> Interval:
    """By which intervals a report compares the priors: HDIs, if asked for and every set has them."""
    if scenario.interval == Interval.CENTRAL:
        return Interval.CENTRAL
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
        # Of a robust prior, the fit of its borrowed part alone.
        self.borrowed: Fit | None = None
        if isinstance(unit.prior, RobustPriors):
            self.borrowed = Fit(scenario, replace(unit, prior=unit.prior.borrowed), (), headline)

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

    def predictive_quantile(self, p: float, size: float) -> Bounds:
        return self._by_row(self._posteriors.predictive_quantile(p, size))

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
    def own_interval(self) -> Array:
        """Of data that are normal estimates: each row's interval without any prior, as (2, rows)."""
        deviations = special.ndtri((1 + self.levels[0]) / 2) * np.array([[-1], [1]])
        return self.family.theta_of(self.sample.mean + deviations * self.standard_error)

    @cached_property
    def estimates(self) -> dict[str, Bounds]:
        posteriors = self._posteriors
        by_name = {"mean": posteriors.mean(), "sd": posteriors.sd(), "median": posteriors.quantile(0.5)}
        return {name: self._by_row(bounds) for name, bounds in by_name.items()}

    @property
    def estimate(self) -> Bounds:
        """The one that a report leads with."""
        return self.estimates[self.family.estimated_by]

    @cached_property
    def ess(self) -> Bounds:
        """The effective sample size of the priors, as they are before any data."""
        return self.posteriors(BEFORE_DATA).ess()

    @cached_property
    def vague_weight(self) -> Bounds | None:
        """Of a robust prior: the vague part's share of the posterior."""
        if not isinstance(self._posteriors, RobustSet):
            return None
        return self._by_row(self._posteriors.vague_weight())

    @cached_property
    def intervals(self) -> dict[Interval, list[Bounds]]:
        """The unions of each kind that the set has, by level."""
        kinds: dict[Interval, Callable[[float], Bounds]] = {}
        if isinstance(self._posteriors, HasHdi):
            kinds[Interval.HDI] = self._posteriors.hdi
        kinds[Interval.CENTRAL] = self._posteriors.central
        if not self.family.missing_sd:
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
        if not isinstance(self._posteriors, ConjugateSet) or self.family.missing_sd:
            return None
        return Plane(self._posteriors, self._entry, self.prior, self.sample, self._alpha)

    @property
    def has_guess(self) -> bool:
        """Whether each member is told by a strength and a best guess."""
        return bool(self.plane or not self.family.has_statistic) and not np.isnan(self.prior.y0.lower)

    @property
    def conjugate_plane(self) -> Plane | None:
        """The set's own, or that of a robust set's borrowed part."""
        return (self.borrowed or self).plane

    @cached_property
    def conflict(self) -> Conflict:
        """Between the priors and the sample mean."""
        if self.plane:
            return self.plane.conflict
        whole = conflict_of_any(self._posteriors, self._alpha).padded().take(self._entry)
        return of_robust(whole, self.borrowed.conflict, self.borrowed.grade) if self.borrowed else whole

    def fits_no_part(self, row: int) -> bool:
        """Whether the prior is a mixture, and a row's data surprise each of its parts."""
        posteriors = self.posteriors(row)
        return isinstance(posteriors, MixtureSet) and bool(kindest_part(posteriors) < self._alpha)

    @cached_property
    def shape_tail(self) -> Array:
        """The tail probability of the Weibull shape that each row shows; nan where that is not tested."""
        if not isinstance(self._posteriors, LifetimeSet):
            return np.full(len(self._entry), np.nan)
        return np.append(self._posteriors.shape_tail(), np.nan)[self._entry]

    @cached_property
    def grade(self) -> Array:
        """Of the prior-data conflict, in whatever the priors expect."""
        if self.plane:
            return self.plane.grade
        return with_shape(self.conflict.grade, self.shape_tail, self._alpha)

    @property
    def surprise(self) -> Array:
        """What conflicts are ranked by: the tail probability of the least surprised informative prior."""
        if self.borrowed:
            return self.borrowed.surprise
        return self.plane.surprise if self.plane else np.fmin(self.conflict.tail_upper, self.shape_tail)
