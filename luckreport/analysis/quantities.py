"""The tables with one row per bounded quantity."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from luckreport.analysis.records import Keys, TextColumn, stage_of
from luckreport.analysis.study import Study
from luckreport.inference.verdict import verdict
from luckreport.numerics.arrays import Array
from luckreport.scenario.rows import BEFORE_DATA
from luckreport.search.bounds import Bounds


class QuantityRows(NamedTuple):
    keys: Keys
    stage: TextColumn
    quantity: str
    lower: Array
    upper: Array
    attained_at: dict[str, Array]  # lower_n0, upper_y0 and so on, for the coordinates that the set has
    level: float | None = None
    threshold: float | None = None
    verdict: Array | None = None
    quantile: float | None = None


def attained_at(bounds: Bounds) -> dict[str, Array]:
    """A set's two leading coordinates come first, for both bounds."""
    names, members = bounds.lower_at.names, {"lower": bounds.lower_at, "upper": bounds.upper_at}
    return {
        f"{side}_{name}": member[name]
        for some in (names[:2], names[2:])
        for side, member in members.items()
        for name in some
    }


def quantity_rows(
    study: Study, prior: str, component: str, listed: Array, quantity: str, by_row: Bounds
) -> QuantityRows:
    rows = study.rows.updating(prior, listed)
    keys, bounds = Keys.of(study.rows, prior, rows, component), by_row.take(rows)
    return QuantityRows(keys, stage_of(rows), quantity, bounds.lower, bounds.upper, attained_at(bounds))


def estimates_at(study: Study, rows: Array) -> Iterator[QuantityRows]:
    for prior, component, fit in study.fits():
        for name, bounds in fit.estimates.items():
            yield quantity_rows(study, prior, component, rows, name, bounds)
        if BEFORE_DATA in rows:
            keys, ess = Keys.of(study.rows, prior, BEFORE_DATA, component), fit.ess
            yield QuantityRows(keys, "prior", "ess", ess.lower, ess.upper, attained_at(ess))


def intervals_at(study: Study, rows: Array) -> Iterator[QuantityRows]:
    return (
        quantity_rows(study, prior, component, rows, kind.value, bounds)._replace(level=level)
        for prior, component, fit in study.fits()
        for kind, unions in fit.intervals.items()
        for level, bounds in zip(fit.levels, unions, strict=True)
    )


def probabilities_at(study: Study, rows: Array) -> Iterator[QuantityRows]:
    for (prior, name), bounds in study.answers.items():
        record = quantity_rows(study, prior, "", rows, name, bounds)
        threshold = study.scenario.questions[name].threshold
        verdicts = verdict(record.lower, record.upper, threshold)
        yield record._replace(threshold=threshold or np.nan, verdict=verdicts)


def quantiles_at(study: Study, rows: Array) -> Iterator[QuantityRows]:
    asked = study.scenario.quantiles
    return (
        quantity_rows(study, prior, "", rows, name, bounds)._replace(quantile=asked[name].share)
        for (prior, name), bounds in study.quantiles.items()
    )
