"""The chances of stopping at each look for one arm of measurements, by the recursion of `paths`.

The density of a few lifetimes has a corner or a pole at 0, which an even lattice cannot follow. So the chance
of having come to a look is kept as polynomials on panels, along w, the link of the mean so far.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple, cast

import numpy as np
from scipy import special

from luckreport.families import Family
from luckreport.inference.designs.outcomes import OutcomeScale, likely_range
from luckreport.inference.designs.paths import Stage
from luckreport.inference.designs.prediction import Law
from luckreport.inference.designs.region import EVERYWHERE, Region
from luckreport.numerics.arrays import Array, array, in_blocks
from luckreport.numerics.distribution import ParameterDistribution
from luckreport.numerics.piecewise import Piecewise, gauss_nodes

_SCORES = np.linspace(-7.5, 7.5, 11)  # panels of a density end at these normal scores
_TOLERANCE = 1e-9  # of each panel, where the total's standard deviation is the unit
_FARTHEST = 200.0  # in w on a log scale; further out a total could overflow


class _Tails(NamedTuple):
    """An expectation, as a weighted sum of the distribution function at some totals."""

    tau: Array
    weights: Array


class MeasuredPaths:
    def __init__(self, family: Family, stages: Sequence[Stage]) -> None:
        self._family, self._axis = family, OutcomeScale(family, 1)
        self._sizes = [stage.sizes[0] for stage in stages]
        self._ends: list[list[_Tails]] = []  # by stage: of coming there and passing, failing or neither
        come, going = Piecewise(array([0.0, 1.0]), np.ones((1, 1))), EVERYWHERE
        cuts: list[tuple[float, float]] = []  # the size and total at each of the earlier boundaries
        for index, (stage, n) in enumerate(zip(stages, self._sizes, strict=True)):
            if cuts:
                carried = partial(in_blocks, partial(self._carried, come, going, index), 128)
                come = Piecewise.fit(carried, self._borders(cuts, n), _TOLERANCE * self._spread(n))
            passes = ~EVERYWHERE if stage.passes is None else cast(Region, stage.passes)
            viable = EVERYWHERE if stage.viable is None else cast(Region, stage.viable)
            going = ~passes & viable
            kinds = (passes, ~passes & ~viable, going)
            self._ends.append([self._by_parts(come, region, n, bool(cuts)) for region in kinds])
            cuts += [(n, cut) for cut in going.cuts]
            if not cuts and not going.from_lowest:  # every trial ends here
                come = come._replace(coefficients=np.zeros((1, 1)))
        self.width = max(len(tails.tau) for kinds in self._ends for tails in kinds) + 1

    def _w(self, tau: Array, n: float) -> Array:
        return self._axis.position(tau / n)

    def _likely(self, n: float) -> Array:
        """The least and the greatest likely w, about an expectation of 1."""
        return self._w(likely_range(self._family, n, self._family.theta_of(1.0)), n)

    def _spread(self, n: float) -> float:
        """About one standard deviation of w, and less where it is skewed."""
        return float(self._likely(n)[1] - self._w(array(n), n)) / 8

    def _borders(self, cuts: list[tuple[float, float]], n: float) -> Array:
        """They reach so far beyond the earlier boundaries that no path from out there has met one."""
        centres = array([self._w(array(tau), size) for size, tau in cuts])
        reach = float(np.abs(self._likely(self._sizes[0]) - self._w(array(1.0), 1.0)).max())
        corners = np.empty(0)
        if self._family.y_domain[0] == 0:  # totals only grow, so an earlier boundary leaves a corner
            reach, corners = min(reach, _FARTHEST), self._w(array([tau for _, tau in cuts[-6:]]), n)
        first, last = centres.min() - reach, centres.max() + reach
        return np.unique(np.clip([*np.linspace(first, last, 9), *centres[-2:], *corners], first, last))

    def _carried(self, come: Piecewise, going: Region, stage: int, w: Array) -> Array:
        """The chance of having come to this stage, given each w there. Shapes: (rows, panels, nodes).

        The earlier total's density, given the new one, is the same under every truth. It is taken under the
        one that suits the row, and its panels follow both of its factors.
        """
        n_old, n_new = self._sizes[stage - 1], self._sizes[stage]
        y = self._axis.tau(w)[:, None, None]
        earlier, gain = (
            cast(ParameterDistribution, self._family.sampling(y, n)) for n in (n_old, n_new - n_old)
        )
        own, gains = (
            total.quantile(special.ndtr(-np.abs(_SCORES)), _SCORES > 0)[:, 0] for total in (earlier, gain)
        )
        own, implied = self._w(own, n_old), self._w(n_new * y[:, 0] - gains[:, ::-1], n_old)
        first, last = np.maximum(own[:, :1], implied[:, :1]), np.minimum(own[:, -1:], implied[:, -1:])
        fixed = np.append(come.borders, self._w(going.cuts, n_old))
        borders = np.sort(np.clip(np.hstack([own, implied, np.tile(fixed, (len(w), 1))]), first, last))
        row, panel = np.nonzero(np.diff(borders) > 0)
        nodes, weights = gauss_nodes(borders[row, panel], borders[row, panel + 1])
        mean, y = self._axis.tau(nodes), y[row, 0]
        earlier, gain, total = (
            cast(ParameterDistribution, self._family.sampling(y, n)) for n in (n_old, n_new - n_old, n_new)
        )
        log_density = earlier.log_density(n_old * mean) + gain.log_density(n_new * y - n_old * mean)
        density = np.exp(log_density - total.log_density(n_new * y)) * n_old * earlier.link.slope(mean)

        def value(w: Array) -> Array:
            return array(come(w) * going.holds(n_old * self._axis.tau(w)))

        # The density adds up to 1, so any value can be taken out first. This one cancels a pole at the end.
        at_end = value(last[:, 0])
        terms = np.where(np.isfinite(density), (value(nodes) - at_end[row, None]) * density * weights, 0.0)
        return array(at_end + np.bincount(row, terms.sum(axis=1), len(w)))

    def _by_parts(self, come: Piecewise, region: Region, n: float, varies: bool) -> _Tails:
        """The integral of `come` dF over the region is [come F] less that of F d`come`.

        Every F is at least as wide as the sampling distribution, so panels of that width resolve it.
        """
        taus, weights = [array([np.inf])], [array([0.0])]  # so that an empty region has a sum too
        first, last = come.borders[[0, -1]]
        even = np.arange(first, last, 3 * self._spread(n)) if varies else np.empty(0)
        for ends in map(array, region.ranges()):
            w = self._w(ends, n)
            taus.append(ends)
            weights.append(come(w) * [-1, 1])
            if varies:
                borders = np.unique(np.clip(np.append(come.borders, even), *np.clip(w, first, last)))
                nodes, widths = (part.ravel() for part in gauss_nodes(borders[:-1], borders[1:]))
                steps = come.slope(nodes) * widths
                moves = np.abs(steps) > 1e-14
                taus.append(n * self._axis.tau(nodes[moves]))
                weights.append(-steps[moves])
        return _Tails(np.concatenate(taus), np.concatenate(weights))

    def chances(self, laws: Sequence[Law], kinds: slice = slice(None)) -> Array:
        """Of passing, failing and neither, or some of these `kinds`, as (kinds, stages, rows)."""
        by_stage = [
            [np.atleast_2d(laws[0](n).tail(tails.tau, False)) @ tails.weights for tails in ends[kinds]]
            for n, ends in zip(self._sizes, self._ends, strict=True)
        ]
        return array(by_stage).swapaxes(0, 1).clip(0, 1)
