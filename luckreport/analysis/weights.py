"""How much of a robust posterior is its vague part."""

from typing import NamedTuple

from luckreport.analysis.records import Keys
from luckreport.analysis.study import Study
from luckreport.numerics.arrays import Array
from luckreport.scenario.rows import BEFORE_DATA


class WeightRows(NamedTuple):
    keys: Keys
    lower: Array
    upper: Array
    prior_lower: float  # the same before the data
    prior_upper: float


def weights_at(study: Study, listed: Array) -> list[WeightRows]:
    return [
        WeightRows(
            Keys.of(study.rows, prior, rows, component),
            *weight.take(rows).ends,
            *weight.take(BEFORE_DATA).ends,
        )
        for prior, component, fit, rows in study.fits_at(listed)
        if (weight := fit.vague_weight) and len(rows)
    ]
