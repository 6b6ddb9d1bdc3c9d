"""The tables with one row per prior and dataset: the (n, y) plane, where there is one, and the conflict."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from luckreport.analysis.records import Keys, cells
from luckreport.analysis.study import Study
from luckreport.inference.conflict import Conflict
from luckreport.numerics.arrays import Array
from luckreport.priors.sets import PriorSet
from luckreport.priors.shape import ShapePriors


class BoundsRows(NamedTuple):
    keys: Keys
    n: Array
    tau: Array
    sample_mean: Array
    mle: Array
    n0_lower: Array
    n0_upper: Array
    y0_lower: float
    y0_upper: float
    nn_lower: Array
    nn_upper: Array
    yn_lower: Array
    yn_upper: Array
    data_weight_lower: Array
    data_weight_upper: Array
    delta_y_prior: float
    delta_y: Array
    delta_y_conflict: Array
    sample_sd: Array | None
    sd0_lower: float | None
    sd0_upper: float | None


class ConflictColumns(NamedTuple):
    conflict: Array  # Walter's flag, or None where there is no distance
    distance: Array
    tail_p_lower: Array
    tail_p_upper: Array
    grade: Array
    surprised_from_n0: Array


class ConflictRows(NamedTuple):
    keys: Keys
    mean: ConflictColumns
    other_aspects: dict[str, Array]  # the same columns, with the aspect as a prefix


def bounds_at(study: Study, listed: Array) -> Iterator[BoundsRows]:
    for prior, component, fit, rows in study.fits_at(listed):
        if not (plane := fit.conjugate_plane):
            continue
        own = fit.prior.take(rows)
        sample, y, y0, sd0 = fit.sample.take(rows), plane.y.take(rows), own.y0, own.guessed_sd
        n0_lower, n0_upper = own.n0_for(sample.timed)
        yield BoundsRows(
            keys=Keys.of(study.rows, prior, rows, component),
            n=sample.n,
            tau=sample.tau,
            sample_mean=sample.mean,
            mle=fit.mle[rows],
            n0_lower=n0_lower,
            n0_upper=n0_upper,
            y0_lower=y0.lower,
            y0_upper=y0.upper,
            nn_lower=n0_lower + sample.n,
            nn_upper=n0_upper + sample.n,
            yn_lower=y.lower,
            yn_upper=y.upper,
            data_weight_lower=plane.data_weight[0, rows],
            data_weight_upper=plane.data_weight[1, rows],
            delta_y_prior=y0.upper - y0.lower,
            delta_y=plane.delta_y[rows],
            delta_y_conflict=plane.conflict_term[rows],
            sample_sd=sample.sd if sd0 else None,
            sd0_lower=sd0.lower if sd0 else None,
            sd0_upper=sd0.upper if sd0 else None,
        )


def _conflict_columns(conflict: Conflict, prior: PriorSet) -> ConflictColumns:
    flag = (conflict.distance > 0).astype(object)
    flag[np.isnan(conflict.distance)] = None
    strength = conflict.surprised_from
    return ConflictColumns(
        conflict=flag,
        distance=conflict.distance,
        tail_p_lower=conflict.tail_lower,
        tail_p_upper=conflict.tail_upper,
        grade=conflict.grade,
        surprised_from_n0=np.asarray(prior.regions[0].n0_at(strength) if prior.regions else strength),
    )


def conflict_at(study: Study, listed: Array) -> Iterator[ConflictRows]:
    for prior, component, fit, rows in study.fits_at(listed):
        conflicts = fit.plane.conflicts if fit.plane else {"mean": fit.conflict}
        own = fit.prior.take(rows)
        aspects = {name: _conflict_columns(each.take(rows), own) for name, each in conflicts.items()}
        mean = aspects.pop("mean")
        others = {f"{name}_{key}": column for name in aspects for key, column in cells(aspects[name]).items()}
        if isinstance(fit.prior, ShapePriors):
            others["shape_tail_p"] = fit.shape_tail[rows]
        yield ConflictRows(Keys.of(study.rows, prior, rows, component), mean, others)
