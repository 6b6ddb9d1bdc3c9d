"""The truths along which a design's chances are drawn."""

from typing import NamedTuple

import numpy as np

from luckreport.inference.designs.drift import null_pairs
from luckreport.inference.designs.null import event_true, one_arm_nulls, possible
from luckreport.inference.designs.one_arm import OneArm
from luckreport.inference.designs.outcomes import Sizes
from luckreport.inference.designs.trial import Rule
from luckreport.numerics.arrays import Array, array

_POINTS = 33  # over the whole range, and as many again where this size's own curve rises
_MOST_CONTROLS = 3
# A curve reaches from the boundary to these quantiles of its estimate, outside the event and inside.
_OUTSIDE, _INSIDE = 0.05, 1e-5


class Curve(NamedTuple):
    """For two arms, the truth in arm b is the same throughout."""

    truths: Array
    met: Array
    undecided: Array


def _about(rule: Rule, sizes: Sizes, nulls: Array) -> Array:
    """The truths in arm a between which the chance of met moves, if the priors are weak."""
    family, n = rule.family, float(1 / np.sum(1 / array(sizes)))
    n = max(np.ceil(n), 1) if family.whole_n else n
    total = family.sampling(family.y_of(nulls[:, 0]), n)
    ends = [nulls[:, 0]]
    for upper in (False, True):
        near, far = (family.theta_of(total.quantile(share, upper) / n) for share in (_OUTSIDE, _INSIDE))
        nudged = np.column_stack([nulls[:, 0] + (far - nulls[:, 0]) / 100, nulls[:, 1:]])
        ends.append(np.where(event_true(rule, nudged), far, near))
    every = np.concatenate(ends)
    return array(every[possible(family, every)])


def curve_truths(rule: Rule, sizes: Sizes, smallest: Sizes, listed: Array) -> list[Array]:
    """Rows of truths for each curve: the one for one arm, or one for each of a few of the listed controls."""
    controls = [np.empty(0)]
    if not isinstance(rule, OneArm):
        with_effect = listed[event_true(rule, listed)]
        controls = list(np.unique((with_effect if len(with_effect) else listed[:1])[:, 1:], axis=0))
    curves = []
    for control in controls[:_MOST_CONTROLS]:
        nulls = one_arm_nulls(rule)[:, None] if isinstance(rule, OneArm) else null_pairs(rule, control)
        own = listed[(listed[:, 1:] == control).all(axis=1), 0]
        ranges = np.append(_about(rule, smallest, nulls), own), _about(rule, sizes, nulls)
        grids = [np.linspace(ends.min(), ends.max(), _POINTS) for ends in ranges if len(ends)]
        a = np.unique(np.concatenate([own, *grids]))
        curves.append(np.column_stack([a, np.tile(control, (len(a), 1))]))
    return curves
