"""A decision rule on one arm: the outcomes that give each verdict, and their chances."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from luckreport.datasets.sample import Sample
from luckreport.families import Family
from luckreport.inference.designs.outcomes import Verdicts, likely_range, outcomes
from luckreport.inference.verdict import margin
from luckreport.numerics.arrays import Array, Values, array, thinned
from luckreport.numerics.events import Event
from luckreport.numerics.roots import Crossings, crossings
from luckreport.posteriors import ConjugateSet, conjugate_set
from luckreport.priors.region import PriorSet


class Boundaries(NamedTuple):
    """The values of τ at which all priors, and at which some, start or cease to reach the threshold."""

    by_all: Crossings
    by_some: Crossings


@dataclass(frozen=True)
class OneArm:
    family: Family
    prior: PriorSet
    event: Event
    size: float | None  # of the future sample; None for a question about the parameter
    threshold: float

    def given(self, n: Values, tau: Values) -> ConjugateSet:
        return conjugate_set(self.family, self.prior, Sample.of(n, tau))

    def margin(self, tau: Array, n: Values, by_some: bool = False) -> Array:
        """0 or more where all priors, or some, reach the threshold."""
        bounds = self.given(n, tau).probability(self.event, self.size)
        return margin(bounds.upper if by_some else bounds.lower, self.threshold)

    def has_verdict(self, n: float, truths: Array) -> bool:
        """Whether every likely outcome leaves the posterior proper."""
        return bool(np.all(self.given(n, likely_range(self.family, n, truths)).proper()))

    def grid(self, n: float, nodes: Array, points: int) -> Array:
        """One row of values of τ, between which a verdict or grade changes once at most."""
        expected = [n * end for region in self.prior.regions for end in region.y0 if np.isfinite(end)]
        likely = nodes[:, thinned(nodes.shape[1], points)].ravel()
        far = np.ptp(nodes) * 4.0 ** np.arange(12) + self.family.discrete
        small = [] if self.family.y_domain[0] < 0 else likely.min() / 4.0 ** np.arange(12)
        grid = np.concatenate([likely, expected, likely.min() - far, likely.max() + far, small])
        grid = np.clip(grid, n * self.family.y_domain[0], n * self.family.y_domain[1])
        return np.unique(grid.round() if self.family.discrete else grid[grid != 0])[None]

    def changes(self, f: Callable[..., Array], grid: Array, *args: Array) -> Crossings:
        return crossings(f, grid, *args, whole=self.family.discrete)

    def chance(self, n: float, truths: Array, changes: Crossings) -> Array:
        """Of the values of τ where a condition holds. `changes` has a row per truth, or one for all."""
        distribution = self.family.sampling(self.family.y_of(truths)[:, None], n)
        mine = (len(changes.starts_true) == 1) | (changes.row == np.arange(len(truths))[:, None])
        at, sign = changes.x - self.family.discrete, np.where(changes.rising, 1, -1) * mine
        ends_true = changes.starts_true + sign.sum(axis=1)
        from_above = changes.starts_true + (sign * distribution.tail(at, True)).sum(axis=1)
        from_below = ends_true - (sign * distribution.tail(at, False)).sum(axis=1)
        # The sum that starts from 0 keeps the digits of a small chance.
        return array(np.where(changes.starts_true, from_below, from_above)).clip(0, 1)

    def boundaries(self, n: float, truths: Array) -> Boundaries:
        grid = self.grid(n, outcomes(self.family, n, truths, 401).tau, 3 if self.event.side else 401)
        return Boundaries(
            by_all=self.changes(partial(self.margin, n=n), grid),
            by_some=self.changes(partial(self.margin, n=n, by_some=True), grid),
        )

    def verdicts(self, n: float, truths: Array, boundaries: Boundaries) -> Verdicts:
        return Verdicts.of(*(self.chance(n, truths, changes) for changes in boundaries))

    def direction(self, truth: float) -> int:
        """For an event with one end: 1 if a large τ favours it, else -1."""
        if self.size is None:
            return self.event.side * self.family.parameter.direction
        if not self.family.folded:
            return self.event.side
        n = 100.0  # enough data to make any prior proper
        small, large = self.margin(n * self.family.y_of(truth) * array([0.25, 4.0]), n)
        return 1 if large > small else -1
