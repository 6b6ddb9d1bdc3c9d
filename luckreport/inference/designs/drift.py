"""A two-arm rule's type I error as the truth in the control arm, b, drifts from what its prior expects."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from luckreport import limits
from luckreport.families import Family
from luckreport.families.base import State
from luckreport.inference.designs.null import strictest, two_arm_nulls
from luckreport.inference.designs.outcomes import OutcomeScale, Sizes
from luckreport.inference.designs.paths import steps
from luckreport.inference.designs.two_arm import TwoArm
from luckreport.numerics.arrays import Array, array, compute_where
from luckreport.posteriors import posterior_set

CONTROL_LEVEL = 0.95
_SCAN = 129  # points on the parameter's own scale, and as many on its link scale
_TABULATED = 11
_PEAKS = 4


class ControlRange(NamedTuple):
    """The union of the control priors' central intervals, which is `cut` if it is too wide to sum over."""

    lower: float
    upper: float
    cut: bool


class Drift(NamedTuple):
    controls: Array  # those listed, an even grid over the range, and where the risk peaks
    risks: Array  # nan where no truth in arm a makes the event false
    range: ControlRange | None  # None for an improper prior
    scan: Array  # a finer grid of controls, and its risks, as two rows


def room_with_looks(family: Family, sizes: list[Sizes]) -> float:
    """How far the control's y may drift from the listed ones, before the recursion has too many outcomes."""
    most = limits.LOOK_OUTCOMES[1] if family.discrete else limits.LOOK_STEPS / 2
    return float(most / 2 * (steps(family, sizes) / sizes).min())


def control_range(rule: TwoArm, sizes: Sizes, listed: Array, room: float) -> ControlRange | None:
    family, prior, so_far = rule.family, strictest(rule.criteria)[0].priors[1], rule.so_far[1]
    axis = OutcomeScale(family, 1)
    central = posterior_set(prior, family, so_far).component().central(CONTROL_LEVEL)
    if np.isnan(central.lower):
        return None
    unbounded = np.isinf([central.lower, central.upper]).any()
    if unbounded:
        central = posterior_set(prior.without_faint(), family, so_far).component().central(CONTROL_LEVEL)
    ends = np.sort(family.y_of(array([central.lower, central.upper])))
    if family.discrete:
        y = np.geomspace(1e-150, 1e150, 30_001)
        too_wide = sizes[1] * family.variance(y) > limits.DESIGN_VARIANCE
        allowed = array([0.0, y[too_wide].min(initial=np.inf) if np.isinf(family.y_domain[1]) else np.inf])
    elif family.y_domain[0] < 0:  # further out, rounding would blur a standard error
        reach = 1e6 * float(axis.spread(sizes[1], listed).min()) / sizes[1]
        allowed = array([family.y_of(listed).min() - reach, family.y_of(listed).max() + reach])
    else:
        allowed = array([family.y_of(listed).min() * 1e-12, family.y_of(listed).max() * 1e12])
    kept = np.clip(
        np.clip(ends, *allowed), family.y_of(listed).min() - room, family.y_of(listed).max() + room
    )
    if np.array_equal(kept, ends) and np.isfinite(array([central.lower, central.upper])).all():
        return ControlRange(float(central.lower), float(central.upper), cut=bool(unbounded))
    lower, upper = np.sort(family.theta_of(kept))
    return ControlRange(float(lower), float(upper), cut=True)


def null_pairs(rule: TwoArm, controls: Array) -> Array:
    """(a, b) rows on the event's boundary, for those controls that have one."""
    nulls = two_arm_nulls(rule, controls)
    pairs = np.column_stack([nulls.ravel(), np.tile(controls, len(nulls))])
    return array(pairs[~np.isnan(pairs[:, 0])])


def scan_of(rule: TwoArm, span: ControlRange | None) -> Array:
    """Controls across the range. The link scale crowds them where few events are expected."""
    if span is None:
        return np.empty(0)
    link = rule.family.posterior(State(1.0, 0.5)).link
    ends = link.forward(array([span.lower, span.upper]))
    if np.isinf(ends).any():  # a range that reaches the end of the parameter's own
        ends = np.clip(ends, -30, 30)
    crowded = np.clip(link.back(np.linspace(ends[0], ends[1], _SCAN)[1:-1]), span.lower, span.upper)
    return np.union1d(np.linspace(span.lower, span.upper, _SCAN), crowded)


def _peak(risks: Callable[[Array], Array], scan: Array, scanned: Array) -> float:
    """The control with the largest risk. Each round narrows the highest peaks' surroundings fourfold."""
    heights = np.nan_to_num(scanned, nan=-1)
    beside = np.pad(heights, 1, constant_values=-1)
    peaks = np.flatnonzero((heights >= beside[:-2]) & (heights >= beside[2:]))
    peaks = peaks[np.argsort(-heights[peaks], kind="stable")[:_PEAKS]]
    left, right = scan[np.maximum(peaks - 1, 0)], scan[np.minimum(peaks + 1, len(scan) - 1)]
    best, highest = scan[peaks[0]], heights[peaks[0]]
    for _ in range(5):
        around = np.linspace(left, right, 9, axis=1)
        nearby = np.nan_to_num(risks(around.ravel()), nan=-1).reshape(around.shape)
        if nearby.max() > highest + 1e-9:  # a flat risk has no peak
            best, highest = around.flat[nearby.argmax()], nearby.max()
        each, at = np.arange(len(peaks)), nearby.argmax(axis=1)
        if np.isin(around[each, at], scan[[0, -1]]).all():  # the risk still rises at the end of the range
            break
        left, right = around[each, np.maximum(at - 1, 0)], around[each, np.minimum(at + 1, 8)]
    return float(best)


def drift(
    rule: TwoArm, met: Callable[[Array, bool], Array], listed: Array, span: ControlRange | None
) -> Drift:
    """`met(truths, rough)` must cover the null pairs of the listed controls and of `scan_of(rule, span)`."""

    def risks(controls: Array, rough: bool = False) -> Array:
        def chance(nulls: Array, controls: Array) -> Array:
            return met(np.column_stack([nulls, controls]), rough)

        nulls = two_arm_nulls(rule, controls)
        return array(np.fmax.reduce(compute_where(nulls, ~np.isnan(nulls), chance, nulls, controls)))

    if span is None:
        controls = np.unique(listed)
        return Drift(controls, risks(controls), None, np.empty((2, 0)))
    scan = scan_of(rule, span)
    rough = partial(risks, rough=True)
    scanned = rough(scan)
    added = np.union1d(np.linspace(span.lower, span.upper, _TABULATED), _peak(rough, scan, scanned))
    repeats_listed = np.isclose(added[:, None], listed, rtol=1e-9, atol=0).any(axis=1)
    controls = np.union1d(listed, added[~repeats_listed])
    return Drift(controls, risks(controls), span, array([scan, scanned]))
