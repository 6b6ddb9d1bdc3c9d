"""How much of a robust posterior is its vague part."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from luckreport.analysis.fit import Fit
from luckreport.analysis.records import Keys
from luckreport.analysis.study import Study
from luckreport.numerics.arrays import Array
from luckreport.posteriors.robust import RobustSet
from luckreport.scenario.rows import BEFORE_DATA
from luckreport.search.bounds import Bounds


class WeightRows(NamedTuple):
    keys: Keys
    lower: Array
    upper: Array
    prior_lower: float  # the same before the data
    prior_upper: float


def weights_at(study: Study, listed: Array) -> Iterator[WeightRows]:
    return (
        WeightRows(
            Keys.of(study.rows, prior, rows, component),
            *weight.take(rows).ends,
            *weight.take(BEFORE_DATA).ends,
        )
        for prior, component, fit, rows in study.fits_at(listed)
        if (weight := fit.vague_weight) and len(rows)
    )


def from_even(fit: Fit, row: int) -> Bounds:
    """The vague part's weight after a row's data, had both parts started with a half."""
    posteriors = fit.posteriors(row)
    assert isinstance(posteriors, RobustSet)
    return replace(posteriors, prior=posteriors.prior.weighted(0.5)).vague_weight()
