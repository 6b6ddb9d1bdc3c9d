"""A decision rule on one arm, and the outcomes that give each verdict."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np

from luckreport.datasets.sample import Sample
from luckreport.families import Family
from luckreport.inference.designs.outcomes import continued, likely_range, spread_outcomes
from luckreport.inference.designs.region import Region
from luckreport.inference.verdict import margin
from luckreport.numerics.arrays import Array, Values, array, thinned
from luckreport.numerics.events import Event
from luckreport.numerics.roots import crossings
from luckreport.posteriors import PosteriorSet, posterior_set
from luckreport.priors.sets import PriorSet


class Criterion(NamedTuple):
    event: Event
    size: float | None  # of the future sample; None for a question about the parameter
    threshold: float


@dataclass(frozen=True)
class OneArm:
    """The rule needs all of its criteria. Sizes and totals count only what comes after the data `so_far`."""

    family: Family
    prior: PriorSet
    criteria: tuple[Criterion, ...]
    so_far: tuple[Sample, ...]  # an entry per arm

    def given(self, n: Values, tau: Values) -> PosteriorSet[Any]:
        return posterior_set(self.prior, self.family, continued(self.so_far[0], n, tau)).component()

    def margin(self, tau: Array, n: Values, criterion: Criterion, by_some: bool = False) -> Array:
        """0 or more where all priors, or some, reach the threshold."""
        bounds = self.given(n, tau).probability(criterion.event, criterion.size)
        return margin(bounds.upper if by_some else bounds.lower, criterion.threshold)

    def has_verdict(self, sizes: tuple[float, ...], truths: Array) -> bool:
        """Whether every likely outcome leaves the posterior proper."""
        return bool(np.all(self.given(sizes[0], likely_range(self.family, sizes[0], truths[:, 0])).proper()))

    def grid(self, n: float, nodes: Array, points: int) -> Array:
        """One row of values of τ, between which a verdict or grade changes once at most."""
        expected = [n * end for region in self.prior.regions for end in region.y0 if np.isfinite(end)]
        likely = np.unique(nodes[:, thinned(nodes.shape[1], points)])
        likely = likely[thinned(len(likely), 3 * points)]
        far = np.ptp(nodes) * 4.0 ** np.arange(12) + self.family.discrete
        small = [] if self.family.y_domain[0] < 0 else likely.min() / 4.0 ** np.arange(12)
        grid = np.concatenate([likely, expected, likely.min() - far, likely.max() + far, small])
        grid = np.clip(grid, n * self.family.y_domain[0], n * self.family.y_domain[1])
        return np.unique(grid.round() if self.family.discrete else grid[grid != 0])[None]

    def where(self, f: Callable[[Array], Array], n: float, truths: Array, ordered: bool) -> Region:
        """The outcomes at which `f` is 0 or more. Unless it is `ordered`, those likely here are scanned."""
        grid = self.grid(n, spread_outcomes(self.family, n, truths[:, 0], 201), 3 if ordered else 201)
        region = Region.of(crossings(f, grid, whole=self.family.discrete))
        if ordered or region.ranges():
            return region
        # A range that has only just opened can lie between two points, next to the one that comes nearest.
        for _ in range(3):
            nearest = int(f(grid).argmax())
            grid = np.linspace(grid[0, max(nearest - 1, 0)], grid[0, min(nearest + 1, grid.size - 1)], 65)
            grid = np.unique(grid.round() if self.family.discrete else grid)[None]
            if (region := Region.of(crossings(f, grid, whole=self.family.discrete))).ranges():
                break
        return region

    def region(self, sizes: tuple[float, ...], truths: Array, by_some: bool = False) -> Region:
        """The outcomes at which all priors, or some, reach each criterion's threshold."""
        margin = partial(self.margin, n=sizes[0], by_some=by_some)
        regions = (
            self.where(partial(margin, criterion=criterion), sizes[0], truths, bool(criterion.event.side))
            for criterion in self.criteria
        )
        return reduce(operator.and_, regions)

    def directions(self, criterion: Criterion, truth: float) -> tuple[int, ...]:
        """1 if the criterion needs τ to be large enough, -1 if small enough, or both."""
        if not criterion.event.side:
            return 1, -1
        if criterion.size is None:
            return (criterion.event.side * self.family.parameter.direction,)
        if not self.family.folded:
            return (criterion.event.side,)
        n = 100.0  # enough data to make any prior proper
        small, large = self.margin(n * self.family.y_of(truth) * array([0.25, 4.0]), n, criterion)
        return (1 if large > small else -1,)
