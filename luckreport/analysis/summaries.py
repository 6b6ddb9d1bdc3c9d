"""The tables with one row per prior and dataset."""

import numpy as np

from luckreport.analysis.study import Block, Study
from luckreport.inference.conflict import Conflict
from luckreport.numerics.arrays import Array
from luckreport.priors.region import PriorSet


def bounds_at(study: Study, listed: Array) -> list[Block]:
    blocks = []
    for prior, component, fit, rows in study.fits_at(listed):
        sample, y, y0 = fit.sample.take(rows), fit.y.take(rows), fit.prior.y0
        n0_lower, n0_upper = fit.prior.n0_for(sample.timed)
        columns = {
            **study.keys(prior, rows, component),
            "n": sample.n,
            "tau": sample.tau,
            "sample_mean": sample.mean,
            "mle": fit.mle[rows],
            "n0_lower": n0_lower,
            "n0_upper": n0_upper,
            "y0_lower": y0.lower,
            "y0_upper": y0.upper,
            "nn_lower": n0_lower + sample.n,
            "nn_upper": n0_upper + sample.n,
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


def _conflict_columns(found: Conflict, prior: PriorSet, prefix: str = "") -> Block:
    flag = np.select(
        [np.isnan(found.distance), found.distance > 0], np.array([None, True]), np.array(False, dtype=object)
    )
    columns = {
        "conflict": flag,
        "distance": found.distance,
        "tail_p_lower": found.tail_lower,
        "tail_p_upper": found.tail_upper,
        "grade": found.grade,
        "surprised_from_n0": prior.regions[0].n0_at(found.surprised_from),
    }
    return {prefix + name: column for name, column in columns.items()}


def conflict_at(study: Study, listed: Array) -> list[Block]:
    blocks = []
    for prior, component, fit, rows in study.fits_at(listed):
        block = study.keys(prior, rows, component) | _conflict_columns(fit.conflict.take(rows), fit.prior)
        if fit.spread_conflict:
            block |= _conflict_columns(fit.spread_conflict.take(rows), fit.prior, "spread_")
        blocks.append(block)
    return blocks


def log_bayes_factor(study: Study, prior: str, against: str, rows: Array | int) -> tuple[Array, Array]:
    """Its lower and upper bound, as each prior varies over its set."""
    mine, theirs = (study.fit(name).log_occam.take(rows) for name in (prior, against))
    return mine.lower - theirs.upper, mine.upper - theirs.lower


def bayes_factors_at(study: Study, listed: Array) -> list[Block]:
    """Each prior against the primary prior of the same data."""
    blocks = []
    for primary in study.scenario.priors:
        led = study.rows_led_by(primary, listed)
        for prior in study.scenario.priors if len(led) else ():
            rows = study.rows_of(prior, led)
            if prior != primary and len(rows):
                lower, upper = log_bayes_factor(study, prior, primary, rows)
                keys = {"dataset": study.dataset[rows], "group": study.group[rows]}
                blocks.append(
                    {"prior": prior, "against": primary, **keys, "log_lower": lower, "log_upper": upper}
                )
    return blocks
