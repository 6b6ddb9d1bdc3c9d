"""The chances of stopping at each look, by recursion over a lattice of totals.

The totals are sufficient, so the chance that a trial has come this far, given its totals now, does not depend
on the truth. One recursion finds it for every look. A chance under any truth or prior is then a sum of it
against the distribution of the totals. Reference: Armitage, McPherson and Rowe (1969), who recurse per truth.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple, cast

import numpy as np
from scipy import special

from luckreport import limits
from luckreport.families import Family
from luckreport.inference.designs.boundary import Boundary
from luckreport.inference.designs.lattice import Lattice
from luckreport.inference.designs.outcomes import OutcomeScale, Sizes, likely_range
from luckreport.inference.designs.prediction import Law
from luckreport.inference.designs.region import Region
from luckreport.numerics.arrays import Array, array
from luckreport.numerics.counts import Count
from luckreport.numerics.distribution import ParameterDistribution

_STEP = 0.48  # of a lattice of measurements, in standard deviations of the narrowest feature
_ROWS = 64  # of the recursion at a time; they share one reference truth, under which none underflows
# Points per step at which a boundary is read. A corner, where another prior takes over, then costs 1e-7.
_FINE, _FINE_IF_SMOOTH = 48, 4


class Stage(NamedTuple):
    """A look, or the final analysis. In a two-arm trial each region is a `Boundary`."""

    sizes: Sizes
    passes: Region | Boundary | None  # the trial ends as met; None if it never does here
    viable: Region | Boundary | None  # outside it, a trial that does not pass ends as not met


def steps(family: Family, sizes: Sequence[Sizes]) -> Array:
    """Of each stage's lattices, as (stages, arms). Features are as wide as the increments on both sides."""
    if family.discrete:
        return np.ones(np.shape(sizes))
    increments = np.diff(sizes, axis=0, prepend=0, append=np.inf)
    sd = float(OutcomeScale(family, 1).spread(1.0, array([1.0]))[0])
    return array(_STEP * sd / np.sqrt(1 / increments[:-1] + 1 / increments[1:]))


def within_reach(family: Family, stages: Sequence[Stage], truths: Array) -> Array:
    """For one arm of counts, the truths, but none far beyond every boundary. There, all trials end alike."""
    regions = ((stage.sizes[0], own) for stage in stages for own in stage[1:] if isinstance(own, Region))
    highest = max(own.cuts.max(initial=1) / n for n, own in regions)
    far = (
        3 * likely_range(family, stages[0].sizes[0], family.theta_of(min(highest, family.y_domain[1]))).max()
    )
    return family.theta_of(np.minimum(family.y_of(truths), max(far, 100) / stages[0].sizes[0]))


def lattices(family: Family, sizes: Sequence[Sizes], truths: Array, slack: int = 1) -> list[list[Lattice]]:
    """By stage and arm. With `slack`, they may be that many times as long as the limit."""
    most = limits.LOOK_OUTCOMES[len(sizes[0]) - 1] if family.discrete else limits.LOOK_STEPS
    return [
        [Lattice.covering(family, n, truths[:, arm], own[arm], slack * most) for arm, n in enumerate(stage)]
        for stage, own in zip(sizes, steps(family, sizes), strict=True)
    ]


def _likelihood(family: Family, y: float, n: float, tau: Array) -> Array:
    total = family.sampling(y, n)
    if isinstance(total, Count):
        return total.mass(tau)
    return np.exp(cast(ParameterDistribution, total).log_density(tau))


def _carried(values: Array, old: Lattice, new: Lattice, n_old: float, n_new: float) -> Array:
    """The expectation of `values` at the earlier total, given each new one. Both go by the first axis."""
    family, results = old.axis.family, []
    for tau in np.array_split(new.tau, -(-len(new.tau) // _ROWS)):
        y = float(tau.mean() / n_new)
        reach = 9 * np.sqrt(n_old * family.variance(array(y))) + 40 * family.discrete
        ends = tau[[0, -1]] * n_old / n_new + [-reach, reach]
        near = slice(*np.searchsorted(old.tau, ends))
        gains = tau[:, None] - old.tau[near]
        if family.discrete:  # few gains are distinct
            least = gains.min(initial=0)
            table = _likelihood(family, y, n_new - n_old, np.arange(least, gains.max(initial=0) + 1))
            gained = table[(gains - least).astype(int)]
        else:
            gained = _likelihood(family, y, n_new - n_old, gains)
        joint = gained * _likelihood(family, y, n_old, old.tau[near])
        results.append(joint / np.maximum(joint.sum(axis=1, keepdims=True), 1e-300) @ values[near])
    return np.concatenate(results)


def _weights(regions: Sequence[Region | Boundary | None], grid: Sequence[Lattice]) -> Array:
    """Of the outcomes that lie in all these regions, with an axis per arm."""
    a, *control = grid
    stated = [region for region in regions if region is not None]
    if not stated:
        return np.ones([len(arm.tau) for arm in grid])
    if not control:
        return array(np.all([cast(Region, region).holds(a.tau) for region in stated], axis=0))

    def limits_at(tau_b: Array) -> tuple[Array, Array]:
        every = array([cast(Boundary, region).limits(tau_b) for region in stated])
        return every[:, 0].max(axis=0), every[:, 1].min(axis=0)

    if a.axis.family.discrete:
        least, greatest = limits_at(control[0].tau)
        return array((a.tau[:, None] >= least) & (a.tau[:, None] <= greatest))
    smooth = len(stated) == 1 and cast(Boundary, stated[0]).is_smooth
    return _band_limited(limits_at, a, control[0], _FINE_IF_SMOOTH if smooth else _FINE)


def _band_limited(
    limits_at: Callable[[Array], tuple[Array, Array]], a: Lattice, b: Lattice, fine: int
) -> Array:
    """Weights that integrate the sinc interpolant of values on both lattices between the limits.

    Along arm a that is the sine integral. Along arm b it is a sum over `fine` points a step, or more.
    """
    fine = max(fine, int(4 * a.step / b.step))
    weights, nodes_a, nodes_b = array(0.0), np.arange(len(a.tau))[:, None], np.arange(len(b.tau))

    def up_to(tau: Array) -> Array:
        if np.isinf(tau).all():
            return array((tau > 0) + 0.0 * nodes_a)
        return array(special.sici(np.pi * ((tau - a.tau[0]) / a.step - nodes_a))[0] / np.pi + 0.5)

    for at in np.array_split(np.arange(fine * (len(b.tau) - 1) + 1) / fine, fine):
        least, greatest = limits_at(b.tau[0] + b.step * at)
        inside = np.where(least < greatest, up_to(greatest) - up_to(least), 0.0)
        weights = weights + inside @ np.sinc(at[:, None] - nodes_b) / fine
    return array(weights)


class LatticePaths:
    """For counts in one arm or two, and for normal measurements in two."""

    def __init__(self, stages: Sequence[Stage], grids: list[list[Lattice]]) -> None:
        self._sizes, self._grids = [stage.sizes for stage in stages], grids
        self.width = sum(len(arm.tau) for arm in grids[-1])
        self._ends: list[Array] = []  # by stage, the chance of coming there and passing, failing or neither
        going = np.empty(0)
        for index, (stage, grid) in enumerate(zip(stages, grids, strict=True)):
            come = self._come(going, index) if index else _weights([], grid)
            passes, viable = 0.0 * come, _weights([stage.viable], grid)
            if stage.passes is not None:
                passes = _weights([stage.passes], grid)
                viable -= passes if stage.viable is None else _weights([stage.passes, stage.viable], grid)
            going = come * viable
            self._ends.append(array([come * passes, come * (1 - passes - viable), going]))

    def _come(self, going: Array, stage: int) -> Array:
        for arm, (old, new) in enumerate(zip(self._grids[stage - 1], self._grids[stage], strict=True)):
            going = _carried(going, old, new, self._sizes[stage - 1][arm], self._sizes[stage][arm]).T
        return going

    def chances(self, laws: Sequence[Law], kinds: slice = slice(None)) -> Array:
        """Of passing, failing and neither, or some of these `kinds`, as (kinds, stages, rows)."""
        by_stage = []
        for sizes, grid, ends in zip(self._sizes, self._grids, self._ends, strict=True):
            a, *b = (np.atleast_2d(arm.masses(law(n))) for arm, law, n in zip(grid, laws, sizes, strict=True))
            if not b:  # the last outcome stands for any beyond it: see `within_reach`
                a[:, -1] += np.where((beyond := 1 - a.sum(axis=1)) > 1e-10, beyond, 0.0)
            by_stage.append((a @ ends[kinds] * b[0]).sum(axis=-1) if b else ends[kinds] @ a.T)
        return np.stack(by_stage, axis=1).clip(0, 1)
