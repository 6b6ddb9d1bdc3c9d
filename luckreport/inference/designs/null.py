"""Where a design's event is true, and the truths on its boundary, at which the type I error is taken.

An event about future data is neither true nor false of a parameter. With ever more data its predictive
probability tends to its sampling probability, so it counts as true where that exceeds the threshold.
"""

import numpy as np
from scipy import special

from luckreport.families import Family
from luckreport.families.base import State
from luckreport.inference.designs.one_arm import OneArm
from luckreport.inference.designs.two_arm import TwoArm
from luckreport.numerics.arrays import Array, array
from luckreport.numerics.events import Event
from luckreport.numerics.roots import crossings

_ROUNDING = 1e-12  # relative: 0.4 - 0.3 is not above 0.1
_CERTAIN = 1e12  # a prior of this strength predicts as the sampling distribution does, to about 1e-11


def event_true(rule: OneArm | TwoArm, truths: Array) -> Array:
    """For each row of truths, one per arm, whether it lies inside the event and off its boundary."""
    a = truths[:, 0]
    if isinstance(rule, TwoArm):
        value = rule.scale.of(a, truths[:, 1])
        size = rule.scale.magnitude(a, truths[:, 1])
    elif rule.size is None:
        value, size = a, np.abs(a)
    else:
        chance = _sampling_chance(rule.family, rule.event, rule.size, rule.family.y_of(a))
        return chance > rule.threshold + 1e-10
    noise = _ROUNDING * np.nan_to_num(size, posinf=0)
    return np.asarray(
        ((value > rule.event.lower + noise) | np.isinf(rule.event.lower) & ~np.isnan(value))
        & ((value < rule.event.upper - noise) | np.isinf(rule.event.upper) & ~np.isnan(value))
    )


def one_arm_nulls(rule: OneArm) -> Array:
    """The truths on the event's boundary: two at most, and none that the parameter cannot take."""
    if rule.size is None:
        ends = array([rule.event.lower, rule.event.upper])
    else:
        ends = rule.family.theta_of(_where_chance_is(rule.family, rule.event, rule.size, rule.threshold))
    return array(ends[_possible(rule.family, ends)])


def two_arm_nulls(rule: TwoArm, controls: Array) -> Array:
    """For each truth in arm b, the truth in arm a that favours the event most without making it true.

    That is on the boundary, or at the end of the parameter's range if no value makes the event true.
    It is nan where every value makes it true, or where the parameter cannot take that end.
    """
    lowest, highest = rule.family.parameter.domain
    nulls = rule.on_boundary(controls)
    for end in (lowest, highest):
        nulls = np.where(np.abs(nulls - end) <= _ROUNDING * np.abs(controls), end, nulls)
    nulls = (
        np.minimum(nulls, highest) if rule.event.side == rule.scale.direction else np.maximum(nulls, lowest)
    )
    return np.where(_possible(rule.family, nulls), nulls, np.nan)


def _possible(family: Family, truths: Array) -> Array:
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
