"""Where a design's event is true, and the truths on its boundary, at which the type I error is taken.

An event about future data is neither true nor false of a parameter. With ever more data its predictive
probability tends to its sampling probability, so it counts as true where that exceeds the threshold.
"""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from scipy import special

from luckreport.families import Family
from luckreport.families.base import State
from luckreport.inference.designs.one_arm import Criterion, OneArm
from luckreport.inference.designs.two_arm import Comparison, TwoArm
from luckreport.numerics.arrays import Array, array
from luckreport.numerics.events import Event
from luckreport.numerics.roots import crossings

AnyCriterion = TypeVar("AnyCriterion", Criterion, Comparison)

_ROUNDING = 1e-12  # relative: 0.4 - 0.3 is not above 0.1
_CERTAIN = 1e12  # a prior of this strength predicts as the sampling distribution does, to about 1e-11


def _inside(event: Event, value: Array, magnitude: Array) -> Array:
    noise = _ROUNDING * np.nan_to_num(magnitude, posinf=0)
    above = (value > event.lower + noise) | np.isinf(event.lower)
    below = (value < event.upper - noise) | np.isinf(event.upper)
    return np.asarray(above & below & ~np.isnan(value))


def _holds(family: Family, criterion: Criterion | Comparison, truths: Array) -> Array:
    if isinstance(criterion, Comparison):
        return _inside(criterion.event, criterion.scale.of(*truths.T), criterion.scale.magnitude(*truths.T))
    if criterion.size is None:
        return _inside(criterion.event, truths[:, 0], np.abs(truths[:, 0]))
    chance = _sampling_chance(family, criterion.event, criterion.size, family.y_of(truths[:, 0]))
    return chance > criterion.threshold + 1e-10


def event_true(rule: OneArm | TwoArm, truths: Array) -> Array:
    """For each row of truths, one per arm, whether it lies inside every event, and off its boundary."""
    return np.asarray(np.all([_holds(rule.family, criterion, truths) for criterion in rule.criteria], axis=0))


def strictest(criteria: Sequence[AnyCriterion]) -> list[AnyCriterion]:
    """Those with the highest threshold. Their events give the boundary."""
    highest = max(criterion.threshold for criterion in criteria)
    return [criterion for criterion in criteria if criterion.threshold == highest]


def one_arm_nulls(rule: OneArm) -> Array:
    """The truths on the boundary, without any that the parameter cannot take."""
    family = rule.family
    ends: list[float] = []
    for event, size, threshold in strictest(rule.criteria):
        ends += (
            event.ends
            if size is None
            else family.theta_of(_where_chance_is(family, event, size, threshold)).tolist()
        )
    nulls = np.unique(array(ends))
    return array(nulls[possible(family, nulls)])


def two_arm_nulls(rule: TwoArm, controls: Array) -> Array:
    """For each truth in arm b, the truth in arm a that favours the event most without making it true.

    That is on the boundary, or at the end of the parameter's range if no value makes the event true.
    It is nan where every value makes it true, or where the parameter cannot take that end.
    There is a row for each end of the event.
    """
    lowest, highest = rule.family.parameter.domain
    by_end = []
    for criterion in strictest(rule.criteria):
        for sign, end in criterion.ends().items():
            nulls = criterion.scale.arm_a(controls, end)
            for edge in (lowest, highest):
                nulls = np.where(np.abs(nulls - edge) <= _ROUNDING * np.abs(controls), edge, nulls)
            by_end.append(np.minimum(nulls, highest) if sign > 0 else np.maximum(nulls, lowest))
    return np.where(possible(rule.family, array(by_end)), by_end, np.nan)


def possible(family: Family, truths: Array) -> Array:
    """Counts may have a truth at the end of its range, such as a rate of 0. Measurements may not."""
    lowest, highest = family.parameter.domain
    if family.discrete:
        return np.asarray((truths >= lowest) & (truths <= highest) & np.isfinite(family.y_of(truths)))
    return (truths > lowest) & (truths < highest)


def _sampling_chance(family: Family, event: Event, size: float, y: Array) -> Array:
    if family.discrete:
        return family.sampling(y, size).probability(event)
    return family.predictive(State(_CERTAIN, _CERTAIN * y), size).probability(event)


def _where_chance_is(family: Family, event: Event, size: float, chance: float) -> Array:
    """The values of y at which future data fall in the event with this chance."""

    def roots(event: Event, chance: float, grid: Array) -> Array:
        return crossings(lambda y: _sampling_chance(family, event, size, y) - chance, grid[None]).x

    steps = np.arange(-330, 330, 0.25)  # in log y, over all that a scenario may hold
    if family.y_domain[0] < 0:
        grid = np.concatenate([-np.exp(steps[::-1]), np.exp(steps)])
    else:
        grid = np.unique(special.expit(steps)) if np.isfinite(family.y_domain[1]) else np.exp(steps)
    if not event.side:
        # A narrow peak could fall between those steps. It lies where the median passes through the event.
        halves = (event._replace(lower=-np.inf), event._replace(upper=np.inf))
        medians = np.concatenate([roots(half, 0.5, grid) for half in halves])
        if len(medians):
            grid = np.union1d(grid, np.linspace(medians.min(), medians.max(), 201))
    return roots(event, chance, grid)
