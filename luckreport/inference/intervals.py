"""The two unions of intervals that need more than one plain search."""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from itertools import pairwise

import numpy as np

from luckreport.families.base import State
from luckreport.inference.bounds import Bounds, Member
from luckreport.inference.engine import INSIDE, both_sides, extreme
from luckreport.inference.setting import Setting, state_of
from luckreport.numerics.arrays import Array, Mask, array, no_float_warnings
from luckreport.numerics.roots import outermost_root
from luckreport.priors.region import PriorSet

_KINK_STEPS = array([-0.8, -0.2, -0.03, -3e-3, 0, 1e-4, 3e-3, 0.03, 0.2, 0.8])  # in log n0


@no_float_warnings
def hdi_union(setting: Setting, level: Array) -> Bounds:
    def end(state: State, upper: Array, level: Array) -> Array:
        return np.where(upper, *setting.family.posterior(state).hdi(level)[::-1])

    order = setting.order() if setting.family.ordered_hdi else INSIDE
    union = setting.bound(end, order, level)
    for pieces, near in _around_kinks(setting, np.ndim(union.lower)):
        found = replace(setting, prior=pieces).bound(end, order, level, where=near)
        union = reduce(Bounds.joined, map(found.take, range(len(found.lower))), union)
    return union


def _around_kinks(setting: Setting, dimensions: int) -> Iterator[tuple[PriorSet, Mask]]:
    """Where both shapes of a beta are small and one is near 1, an end of its HDI dips within a range of
    n0 too short for the scan to see. These are ever shorter parts of the set there, on a new first axis.
    """
    if setting.family.posterior(State(1.0, 0.5, 1.0)).hdi_kink(False) is None:
        return
    steps = np.exp(_KINK_STEPS).reshape(-1, *[1] * dimensions)

    def nearness(state: State, upper: Array) -> Array:
        return np.where(upper, -1, 1) * np.abs(array(setting.family.posterior(state).hdi_kink(upper)))

    for region in (region for region in setting.prior.regions if region.has_y0):
        for first, last in pairwise(region.knots):
            if not np.any(small := (first + setting.sample.n < 6) & (first < last)):
                continue
            nearest = replace(setting, prior=region.between(first, last)).bound(
                nearness, setting.order(), where=small
            )
            for gap, member in zip(nearest[:2], nearest[2:], strict=True):
                if np.any(near := (np.abs(gap) < 0.5) & (member.n0 + setting.sample.n < 6)):
                    cuts = np.clip(np.where(near, member.n0, first) * steps, first, last)
                    yield region.between(cuts[:-1], cuts[1:]), near


@no_float_warnings
def count_interval(setting: Setting, tail: Array, size: float) -> Bounds:
    # A count's quantile is a step function of the prior, so the search is on the smooth cdf instead.
    centres = setting.bound(
        lambda s, *_: setting.family.predictive(s, size).centre(), setting.order(future=True), tail
    )
    members = array([*zip(centres.lower_at, centres.upper_at, strict=True)])
    shape, valid = members.shape[1:], np.flatnonzero(~np.isnan(members[0]))
    high, p = (np.broadcast_to(part, shape).ravel()[valid] for part in (both_sides(centres.lower), tail))
    model, members = setting.cut(shape, valid), members.reshape(4, -1)

    def quantile(member: Member, rows: Array) -> Array:
        state = state_of(member, model.cut(valid.shape, rows).sample)
        return setting.family.predictive(state, size).quantile(p[rows], high[rows])

    def reach(state: State, upper: Array, k: Array) -> Array:
        return np.where(upper, 1, -1) * setting.family.predictive(state, size).tail(k, ~upper)

    def challenge(rows: Array, k: Array) -> Array:
        arm, low = model.cut(valid.shape, rows).arm(setting.order(-1, future=True)), ~high[rows]
        value, (worst,) = extreme([arm], reach, low, k - low)
        beyond = np.where(low, value >= p[rows] * (1 - 1e-12), -value > p[rows] * (1 + 1e-12))
        members[:, valid[rows[beyond]]] = worst.take(beyond)
        k[beyond] = quantile(worst.take(beyond), rows[beyond])
        return k

    ends = np.full(members.shape[1], np.nan)
    start = quantile(Member(*members[:, valid]), np.arange(len(valid)))
    ends[valid] = outermost_root(start, np.where(high, 1, -1), challenge)
    return Bounds.of(ends.reshape(shape), Member(*members.reshape(4, *shape)))
