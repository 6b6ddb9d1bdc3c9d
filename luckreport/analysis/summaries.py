"""The tables with one row per prior and dataset."""

import numpy as np

from luckreport.analysis.study import Block, Study
from luckreport.inference.conflict import Conflict
from luckreport.numerics.arrays import Array


def bounds_at(study: Study, rows: Array) -> list[Block]:
    blocks = []
    for prior, component, fit in study.fits():
        sample, y, n0, y0 = fit.sample.take(rows), fit.y.take(rows), fit.prior.n0, fit.prior.y0
        columns = {
            **study.keys(prior, rows, component),
            "n": sample.n,
            "tau": sample.tau,
            "sample_mean": sample.mean,
            "mle": fit.mle[rows],
            "n0_lower": n0.lower,
            "n0_upper": n0.upper,
            "y0_lower": y0.lower,
            "y0_upper": y0.upper,
            "nn_lower": n0.lower + sample.n,
            "nn_upper": n0.upper + sample.n,
            "yn_lower": y.lower,
            "yn_upper": y.upper,
            "data_weight_lower": fit.data_weight[0, rows],
            "data_weight_upper": fit.data_weight[1, rows],
            "delta_y_prior": y0.upper - y0.lower,
            "delta_y": fit.delta_y[rows],
            "delta_y_conflict": fit.conflict_term[rows],
        }
        if study.family.free_spread:
            sd = np.where(sample.n > 1, np.sqrt(sample.ss / (sample.n - 1)), np.nan)
            columns |= {"sample_sd": sd, "sd0_lower": fit.prior.sd0.lower, "sd0_upper": fit.prior.sd0.upper}
        blocks.append(columns)
    return blocks


def _conflict_columns(found: Conflict, prefix: str = "") -> Block:
    flag = np.select(
        [np.isnan(found.distance), found.distance > 0], np.array([None, True]), np.array(False, dtype=object)
    )
    names = ("conflict", "distance", "tail_p_lower", "tail_p_upper", "grade")
    return {prefix + name: column for name, column in zip(names, (flag, *found), strict=True)}


def conflict_at(study: Study, rows: Array) -> list[Block]:
    return [
        study.keys(prior, rows, component)
        | _conflict_columns(fit.conflict.take(rows))
        | (_conflict_columns(fit.spread_conflict.take(rows), "spread_") if fit.spread_conflict else {})
        for prior, component, fit in study.fits()
    ]


def bayes_factors_at(study: Study, rows: Array) -> list[Block]:
    primary, *others = study.scenario.priors
    blocks = []
    for prior in others:
        mine, theirs = (study.fit(name).log_occam.take(rows) for name in (prior, primary))
        keys = {
            "prior": prior,
            "against": primary,
            "dataset": study.dataset[rows],
            "group": study.group[rows],
        }
        blocks.append(keys | {"log_lower": mine.lower - theirs.upper, "log_upper": mine.upper - theirs.lower})
    return blocks
