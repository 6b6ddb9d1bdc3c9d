"""The union of the highest-density intervals of conjugate posteriors."""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from luckreport.families.base import State
from luckreport.numerics.arrays import Array, Mask, Values, array, no_float_warnings
from luckreport.posteriors.order import Order, Subject, Trend
from luckreport.priors.sets import PriorSet
from luckreport.search.bounds import Bounds

if TYPE_CHECKING:
    from luckreport.posteriors.conjugate import ConjugateSet

_KINK_STEPS = array([-0.8, -0.2, -0.03, -3e-3, 0, 1e-4, 3e-3, 0.03, 0.2, 0.8])  # in log n0
_SMALL = 6  # with a larger n0 + n, the other shape is too large for an end to dip


@no_float_warnings
def hdi_union(posteriors: "ConjugateSet", level: Values) -> Bounds:
    """One search of the whole set, joined with finer ones around any kinks."""

    def end(state: State, upper: Array, level: Array) -> Array:
        lower_end, upper_end = posteriors.distribution(state).hdi(level)
        return np.where(upper, upper_end, lower_end)

    order = Order(Trend.RISING, Subject.HDI)
    union = posteriors.bound(end, order, level)
    for pieces, near in _around_kinks(posteriors, np.ndim(union.lower)):
        by_piece = replace(posteriors, prior=pieces).bound(end, order, level, where=near)
        union = reduce(Bounds.joined, map(by_piece.take, range(len(by_piece.lower))), union)
    return union


def _around_kinks(posteriors: "ConjugateSet", dimensions: int) -> Iterator[tuple[PriorSet, Mask]]:
    """Ever shorter parts of the set around a kink, on a new first axis, and the rows that have that kink.

    Where both shapes of a beta are small and one is near 1, an end of its HDI dips within a range of n0 too
    short for the scan to see.
    """
    if posteriors.distribution(State(1.0, 0.5, 1.0)).hdi_kink(False) is None:
        return
    steps, n = np.exp(_KINK_STEPS).reshape(-1, *[1] * dimensions), posteriors.sample.n

    def nearness(state: State, upper: Array) -> Array:
        return np.where(upper, -1, 1) * np.abs(array(posteriors.distribution(state).hdi_kink(upper)))

    for region in (region for region in posteriors.prior.regions if region.has_y0):
        for first, last in pairwise(region.knots):
            if not np.any(small := (first + n < _SMALL) & (first < last)):
                continue
            stretch = replace(posteriors, prior=PriorSet((region.between(first, last),)))
            nearest = stretch.bound(nearness, Order(Trend.RISING), where=small)
            for gap, member in ((nearest.lower, nearest.lower_at), (nearest.upper, nearest.upper_at)):
                if np.any(near := (np.abs(gap) < 0.5) & (member.n0 + n < _SMALL)):
                    cuts = np.clip(np.where(near, member.n0, first) * steps, first, last)
                    yield PriorSet((region.between(cuts[:-1], cuts[1:]),)), near
