"""How well each prior predicted the data: marginal likelihoods and Bayes factors."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from luckreport.analysis.quantities import QuantityRows, quantity_rows
from luckreport.analysis.records import TextColumn
from luckreport.analysis.study import Study
from luckreport.families import Family
from luckreport.numerics.arrays import Array, array
from luckreport.numerics.counts import Count
from luckreport.posteriors import posterior_set
from luckreport.search.bounds import Bounds


class BayesFactorRows(NamedTuple):
    prior: TextColumn
    against: TextColumn
    dataset: Array
    group: Array
    log_lower: Array
    log_upper: Array


def log_occam(study: Study) -> dict[str, Bounds]:
    by_prior = {}
    for name, unit in study.scenario.units.items():
        distinct, entry = unit.distinct(len(study.rows))
        posteriors = posterior_set(distinct.prior, distinct.family, distinct.sample)
        by_prior[name] = posteriors.log_occam().padded().take(entry)
    return by_prior


def log_evidence(study: Study) -> dict[str, Bounds]:
    """By prior, for every row."""
    return {name: bounds.shifted(study.rows.sample.log_peak) for name, bounds in study.get(log_occam).items()}


def count_chances(study: Study) -> dict[str, Array]:
    """By prior, the bounds on the chance that it gave each row's total count: shape (2, rows).

    Unlike the marginal likelihood, this adds up all orders in which the outcomes could have come. It is
    empty where the data are no single count.
    """
    family, sample = study.family, study.rows.sample
    is_fractional = any(data.fractional for data in study.scenario.datasets.values())
    if not (isinstance(family, Family) and family.discrete) or is_fractional:
        return {}
    at_best_fit = family.sampling(family.best_y(sample.n, sample.tau), sample.n)
    assert isinstance(at_best_fit, Count)
    peak = at_best_fit.mass(sample.tau)
    return {name: array(np.exp(bounds.ends) * peak) for name, bounds in study.get(log_occam).items()}


def log_bayes_factors(study: Study) -> dict[str, Array]:
    """By prior, the bounds against each row's primary prior, as both vary over their sets: shape (2, rows).

    They come from the Occam factors, since the likelihood that both share would cost digits.
    """
    occam, every_row = study.get(log_occam), np.arange(len(study.rows))
    primary = np.full((2, len(every_row)), np.nan)
    for name, bounds in occam.items():
        led = study.rows.led_by(name, every_row)
        primary[:, led] = bounds.ends[:, led]
    return {name: array(bounds.ends - primary[::-1]) for name, bounds in occam.items()}


def evidence_at(study: Study, rows: Array) -> Iterator[QuantityRows]:
    return (
        quantity_rows(study, prior, "", rows, "log_marginal_likelihood", bounds)
        for prior, bounds in log_evidence(study).items()
    )


def bayes_factors_at(study: Study, listed: Array) -> Iterator[BayesFactorRows]:
    index, factors = study.rows, log_bayes_factors(study)
    for primary in study.scenario.units:
        led = index.led_by(primary, listed)
        for prior in study.scenario.units if len(led) else ():
            rows = index.updating(prior, led)
            if prior != primary and len(rows):
                lower, upper = factors[prior][:, rows]
                yield BayesFactorRows(prior, primary, index.dataset[rows], index.group[rows], lower, upper)
