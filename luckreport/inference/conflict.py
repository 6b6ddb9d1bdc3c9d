"""Prior-data conflict: Walter's flag, the prior predictive tail probability, and their grade."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from luckreport.families.base import State
from luckreport.inference.engine import INSIDE, Arm, both_sides, extreme
from luckreport.inference.model import Model
from luckreport.inference.setting import NO_DATA
from luckreport.numerics.arrays import Array, Values, array, quiet
from luckreport.priors.region import PriorSet


class Conflict(NamedTuple):
    distance: Array  # from the set's range; nan where that range or the sample's value does not exist
    tail_lower: Array
    tail_upper: Array
    grade: Array

    def take(self, rows: Array | int) -> "Conflict":
        return Conflict(*(part[rows] for part in self))


@quiet
def conflict(model: Model, alpha: float) -> Conflict:
    ranges = [region.y0 for region in model.prior.regions]
    return _graded(model, _distance(model.sample.mean, ranges), model.family.prior_tail, alpha)


@quiet
def spread_conflict(model: Model, alpha: float) -> Conflict:
    """The same for the sample's standard deviation, where the priors guess it."""
    sd = np.where(model.sample.n > 1, np.sqrt(model.sample.ss / (model.sample.n - 1)), np.nan)
    ranges = [region.sd0 for region in model.prior.regions]
    return _graded(model, _distance(sd, ranges), model.family.spread_tail, alpha)


def _distance(value: Array, ranges: Sequence[tuple[Values, Values]]) -> Array:
    gap = np.min([np.maximum(lower - value, value - upper) for lower, upper in ranges], axis=0)
    return np.where(gap <= 1e-15 * np.abs(value), 0.0, gap)  # 7/10 lies in [0.7, 0.8]


def _graded(model: Model, distance: Array, tail: Callable[[State, bool], Array], alpha: float) -> Conflict:
    proper = Model(model.family, model.prior, NO_DATA).proper()
    pieces = []
    for region in model.prior.regions:
        # On a connected set, each tail is extreme on its own; the smaller one decides.
        tails = []
        for upper in (False, True):
            direction = INSIDE if not (model.family.ordered or model.family.free_spread) else 2 * upper - 1
            arm = Arm(PriorSet((region,)), model.sample, direction)
            sides = both_sides(*arm.arrays)
            tails.append(extreme([arm], lambda s, _, up=upper: tail(s, up), sides, defined=proper)[0])
        pieces.append(np.minimum(1, 2 * np.minimum(*tails)))
    lowest, highest = array(pieces)[:, 0].min(axis=0), array(pieces)[:, 1].max(axis=0)
    cases = [np.isnan(highest), (highest < alpha) & (distance != 0), distance > 0]
    return Conflict(distance, lowest, highest, np.select(cases, ["", "strong", "mild"], "none"))
