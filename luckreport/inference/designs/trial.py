"""A rule at one size, with its looks: the chance of each way in which the trial can end."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from luckreport import limits, progress
from luckreport.errors import InputError
from luckreport.families import Family
from luckreport.inference.designs.boundary import Boundary
from luckreport.inference.designs.edge_curve import DOUBT
from luckreport.inference.designs.lattice import Lattice, Tabulated
from luckreport.inference.designs.looks import Monitoring, at_threshold, promising_boundary, promising_region
from luckreport.inference.designs.measured_paths import MeasuredPaths
from luckreport.inference.designs.one_arm import OneArm
from luckreport.inference.designs.outcomes import OutcomeScale, Sizes, Verdicts, likely_range, within_all
from luckreport.inference.designs.paths import LatticePaths, Stage, lattices, within_reach
from luckreport.inference.designs.prediction import (
    UNLIKELY_TRUTH,
    Drawn,
    Law,
    likely_truths,
    orders,
    predicted,
    sampling_laws,
)
from luckreport.inference.designs.region import Region
from luckreport.inference.designs.two_arm import TwoArm
from luckreport.numerics.arrays import Array, array, in_blocks
from luckreport.posteriors import PosteriorSet
from luckreport.search.extreme import both_sides, extreme
from luckreport.search.pairs import extreme_of_pair

Rule = OneArm | TwoArm

# What may be left out of a prior for assurance, if its outcomes are too many.
_CUT_TAILS = (1e-6, 5e-5, 5e-4)
_ROUGH_NODES = 201
_MOST_ROUGH_COUNTS = 2_000  # in arm b; with more, one doubtful count is too light to move a peak
# Nodes per standard deviation of a tabulated boundary. A corner in it then costs about 1e-7, or 1e-6 where it
# is summed for each of many outcomes.
_COARSEST, _FOR_LOOKS, _FOR_ASSURANCE = 3, 24, 96


class Chances(NamedTuple):
    """The last axis goes by truth."""

    verdicts: Verdicts
    efficacy: Array  # of stopping at just that look, as (looks, truths)
    futility: Array


class Trial(ABC):
    stages: list[Stage]  # the looks, and then the final analysis
    directions: tuple[int, ...]  # whether met needs arm a's totals to be large (1), small (-1) or both

    @abstractmethod
    def chances(self, truths: Array) -> Chances: ...

    def met(self, truths: Array, rough: bool = False) -> Array:
        """The chance of that verdict. A `rough` one is enough to find where it peaks."""
        return self.chances(truths).verdicts.met

    @abstractmethod
    def assurance(self, drawn: Drawn) -> Array:
        """The lower and upper chance of met, if each arm's truth is drawn from a member of its set."""

    def _bounds(self, met_under: Callable[[list[Law]], Array], drawn: Drawn, width: int = 1) -> Array:
        """`width` is that of the arrays which `met_under` needs for each row."""
        sets = drawn.sets

        def met(*points_and_side: Any) -> Array:
            return predicted(met_under, sets, list(points_and_side[:-1]), width=width)

        spaces = [own.space(order) for own, order in zip(sets, orders(self.directions), strict=False)]
        search = extreme if len(sets) == 1 else extreme_of_pair
        bounds = search(spaces, met, both_sides(0.0), noise=1e-9).value
        return array(np.clip(bounds + drawn.doubt * array([-1, 1]), 0, 1))


def _without_looks(by_all: Array, by_some: Array) -> Chances:
    return Chances(Verdicts.of(by_all, by_some), *np.empty((2, 0, len(by_all))))


class _FixedOneArm(Trial):
    def __init__(self, rule: OneArm, sizes: Sizes, truths: Array) -> None:
        self._rule, self._family, self._n, self._truths = rule, rule.family, sizes[0], truths
        typical = float(np.median(truths))
        self.directions = tuple({side for own in rule.criteria for side in rule.directions(own, typical)})
        self._by_all = rule.region(sizes, truths)
        self._by_some = self._by_all if rule.prior.is_single else rule.region(sizes, truths, by_some=True)
        self.stages = [Stage(sizes, self._by_all, self._by_some)]

    def chances(self, truths: Array) -> Chances:
        total = sampling_laws(self._family, truths)[0](self._n)
        by_all, by_some = (own.chance(total, self._family.discrete) for own in (self._by_all, self._by_some))
        return _without_looks(by_all, by_some)

    def assurance(self, drawn: Drawn) -> Array:
        return self._bounds(lambda laws: self._by_all.chance(laws[0](self._n), self._family.discrete), drawn)

    def promising(self, look: Sizes, threshold: float) -> Region:
        return promising_region(self._rule, look[0], self._n, self._by_all, threshold, self._truths)


class _FixedTwoArms(Trial):
    """Only the chance of met is sought under `truths`; the others only under those that are `detailed`.

    It also covers the truths that are `foreseen` at a look.
    """

    def __init__(self, rule: TwoArm, sizes: Sizes, truths: Array, detailed: Array, foreseen: Array) -> None:
        self._rule, self._family, self._sizes = rule, rule.family, sizes
        self._truths, self._reach = truths, np.vstack([truths, foreseen])
        self._by_all = self._by_some = Boundary(rule.probabilities(sizes), self._reach)
        if not rule.is_single:
            self._by_some = Boundary(rule.probabilities(sizes), detailed, by_some=True)
        self.stages, self.directions = [Stage(sizes, self._by_all, self._by_some)], self._by_all.directions

    def chances(self, truths: Array) -> Chances:
        met = self._by_all.chance(truths)
        return _without_looks(met, met if self._by_some is self._by_all else self._by_some.chance(truths))

    def met(self, truths: Array, rough: bool = False) -> Array:
        if not rough:
            return self._by_all.chance(truths)
        few = self._sizes[1] * self._family.y_of(truths[:, 1]).max() <= _MOST_ROUGH_COUNTS
        return self._by_all.chance(truths, DOUBT if few else 0.0, _ROUGH_NODES)

    def _tabulated(self, truths: Array, to_come: Sizes, nodes: int) -> Tabulated:
        """The boundary of met, finely enough for totals of these sizes that are likely under the truths."""
        nodes = 2 * _COARSEST if self._by_all.is_smooth else nodes
        control = _control_lattice(self._family, self._sizes, to_come, truths, nodes)
        return Tabulated(control, self._by_all.limits(control.tau), self.directions)

    def assurance(self, drawn: Drawn) -> Array:
        met, (n_a, n_b) = self._tabulated(drawn.truths, self._sizes, _FOR_ASSURANCE), self._sizes
        return self._bounds(
            lambda laws: within_all(met.by_side(laws[0](n_a), laws[1](n_b))), drawn, met.width
        )

    def promising(self, look: Sizes, threshold: float) -> Boundary:
        met = self._tabulated(self._reach, tuple(np.subtract(self._sizes, look)), _FOR_LOOKS)
        return promising_boundary(self._rule, look, self._sizes, met, threshold, self._truths)


def _control_lattice(
    family: Family, sizes: Sizes, to_come: Sizes, truths: Array, nodes: int = _COARSEST
) -> Lattice:
    covering = partial(Lattice.covering, family, sizes[1], truths[:, 1], most=limits.PREDICTED_OUTCOMES)
    if family.discrete:
        return covering(1.0)
    # The step suits arm b's own spread, and that of arm a if its mean is the more precise.
    axis = OutcomeScale(family, 1)
    sd = float(axis.spread(to_come[1], truths[:, 1]).min()) * min(1.0, np.sqrt(sizes[1] / sizes[0]))
    coarse = covering(sd / _COARSEST)
    finer = np.clip(limits.PREDICTED_OUTCOMES // (8 * len(coarse.tau)), 1, nodes // _COARSEST)
    lattice = covering(coarse.step / finer)
    # Only a normal density is smooth enough to be found from every few outcomes.
    return lattice._replace(stride=int(1.3 * finer)) if family.y_domain[0] < 0 else lattice


class _Sequential(Trial):
    def __init__(
        self,
        family: Family,
        stages: list[Stage],
        directions: tuple[int, ...],
        paths: LatticePaths | MeasuredPaths,
    ) -> None:
        self._family, self.stages, self.directions, self._paths = family, stages, directions, paths

    def chances(self, truths: Array) -> Chances:
        def block(truths: Array) -> Array:
            return self._paths.chances(sampling_laws(self._family, truths))

        passes, fails, neither = in_blocks(block, 64, truths)
        verdicts = Verdicts(passes.sum(axis=0).clip(0, 1), neither[-1], fails.sum(axis=0).clip(0, 1))
        return Chances(verdicts, passes[:-1], fails[:-1])

    def met(self, truths: Array, rough: bool = False) -> Array:
        return in_blocks(lambda truths: self._met_under(sampling_laws(self._family, truths)), 64, truths)

    def assurance(self, drawn: Drawn) -> Array:
        return self._bounds(self._met_under, drawn, self._paths.width)

    def _met_under(self, laws: list[Law]) -> Array:
        return array(self._paths.chances(laws, slice(1))[0].sum(axis=0)).clip(0, 1)


def _reaching(rule: Rule, sizes: Sizes, truths: Array, threshold: float, by_some: bool) -> Region | Boundary:
    if isinstance(rule, OneArm):
        return at_threshold(rule, threshold).region(sizes, truths, by_some)
    return Boundary(at_threshold(rule, threshold).probabilities(sizes), truths, by_some)


def _refuse_gaps(reaching: Region | Boundary | None, truths: Array, remedy: str) -> None:
    if isinstance(reaching, Boundary) and reaching.has_gap(truths):
        raise InputError(
            "The priors fall into parts so far apart that the outcomes which suit this event have a gap, and "
            f"two arms cannot be computed with one. {remedy}, or make a design for each part."
        )


def _predicted_truths(rule: TwoArm, first_look: Sizes, truths: Array) -> Array:
    """The range of truths that the posteriors at a look leave room for. They are widest at the first."""
    ends = (likely_range(rule.family, n, truths[:, arm]) for arm, n in enumerate(first_look))
    totals = [array([own.min(), own.max()]) for own in ends]
    return likely_truths([rule.given(rule.criteria[0], arm, first_look[arm], totals[arm]) for arm in (0, 1)])


def check_work(rule: Rule, sizes: Sizes, monitoring: Monitoring, listed: Array, drawn: Array) -> None:
    """Refuse, before any of it is done, a design with too many outcomes under listed or `drawn` truths."""
    if monitoring.looks and (rule.family.discrete or isinstance(rule, TwoArm)):
        # One arm's outcomes need not follow a prior's long tail.
        truths = np.vstack([listed, drawn]) if isinstance(rule, TwoArm) else listed
        lattices(rule.family, [*monitoring.looks, sizes], truths)
    elif len(drawn) and isinstance(rule, TwoArm):
        _control_lattice(rule.family, sizes, sizes, drawn)
        _control_lattice(rule.family, sizes[::-1], sizes[::-1], drawn[:, ::-1])


def drawn_from(
    rule: Rule, sizes: Sizes, monitoring: Monitoring, listed: Array, sets: list[PosteriorSet[Any]]
) -> Drawn:
    """A long tail, as a meta-analysis has, can hold too many outcomes. It is then cut, at a known cost."""
    for left_out in (UNLIKELY_TRUTH, *_CUT_TAILS):
        truths = likely_truths(sets, left_out)
        with suppress(InputError):
            check_work(rule, sizes, monitoring, listed if len(listed) else truths[1:2], truths)
            break
    return Drawn(sets, truths, len(sets) * left_out if left_out in _CUT_TAILS else 0.0)


def trial_of(rule: Rule, sizes: Sizes, monitoring: Monitoring, truths: Array, detailed: Array) -> Trial:
    """Good for the outcomes that are likely under `truths`. All verdicts are given under those `detailed`."""
    looks, efficacy, futility, predictive = monitoring
    family = rule.family
    if isinstance(rule, OneArm):
        final: _FixedOneArm | _FixedTwoArms = _FixedOneArm(rule, sizes, truths)
    else:
        foreseen = _predicted_truths(rule, looks[0], truths) if predictive else truths[:0]
        final = _FixedTwoArms(rule, sizes, truths, detailed, foreseen)
    listed = detailed if len(detailed) else truths
    if min(criterion.threshold for criterion in rule.criteria) <= 0.5:  # only one peak can hold more
        _refuse_gaps(final.stages[0].passes, listed, "Raise the threshold above 0.5")
    if not looks:
        return final

    def viable(look: Sizes, threshold: float) -> Region | Boundary:
        if predictive:
            found = final.promising(look, threshold)
        else:
            found = _reaching(rule, look, truths, threshold, by_some=True)
        _refuse_gaps(found, listed, "Remove futility")
        return found

    stages = [
        Stage(
            look,
            None if efficacy is None else _reaching(rule, look, truths, efficacy, by_some=False),
            None if futility is None else viable(look, futility),
        )
        for look in progress.counted(looks, "look")
    ]
    stages += final.stages
    if isinstance(rule, OneArm) and not family.discrete:
        return _Sequential(family, stages, final.directions, MeasuredPaths(family, stages))
    if isinstance(rule, OneArm):
        truths = within_reach(family, stages, truths)
    grids = lattices(family, [*looks, sizes], truths, slack=3)
    return _Sequential(family, stages, final.directions, LatticePaths(stages, grids))
