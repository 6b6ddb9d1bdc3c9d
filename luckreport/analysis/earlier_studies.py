"""The studies behind a prior: each on its own, how much they differ, and a mixture that sums them up."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from luckreport.analysis.fit import Fit
from luckreport.analysis.study import Study
from luckreport.datasets.studies import Studies
from luckreport.inference.approximation import Approximation, approximate
from luckreport.inference.checks.homogeneity import homogeneity
from luckreport.inference.checks.misfit import LEVEL
from luckreport.numerics.arrays import Array, array
from luckreport.priors.meta_analysis import MetaAnalyticPriors
from luckreport.priors.sets import PriorSet
from luckreport.priors.space import prior_space
from luckreport.scenario.rows import BEFORE_DATA

MOST_SHOWN = 3  # meta-analyses in a report


class StudyRows(NamedTuple):
    """Each study's own estimate, and its central interval under Jeffreys' prior."""

    prior: str
    study: Array
    n: Array
    tau: Array
    mle: Array
    lower: Array
    upper: Array
    level: float


class HeterogeneityRow(NamedTuple):
    """Of τ's posterior, over the range of its prior's scale."""

    prior: str
    median_lower: float
    median_upper: float
    central_lower: float
    central_upper: float
    level: float


class ProtocolMixture(NamedTuple):
    approximation: Approximation
    ess: float


class MixtureRow(NamedTuple):
    prior: str
    distribution: str
    weight: float
    parameters: dict[str, float]
    largest_error: float
    ess: float


class Overclaim(NamedTuple):
    """Earlier studies that differ, pooled as if they did not."""

    studies: int
    p: float  # of their homogeneity
    claimed: float  # the greatest n0
    worth: float  # roughly what they say of a new study


def _meta_analyses(study: Study) -> Iterator[tuple[str, Fit, MetaAnalyticPriors, Studies]]:
    """Each without any vague part."""
    for name, prior in study.scenario.priors.items():
        if prior.studies:
            fit = study.fit(name).borrowed or study.fit(name)
            if isinstance(fit.prior, MetaAnalyticPriors):
                yield name, fit, fit.prior, prior.studies


def distinct(study: Study) -> list[str]:
    """The priors with a meta-analysis, except those that repeat an earlier one's."""
    first: dict[tuple[object, ...], str] = {}
    for name, _, prior, earlier in _meta_analyses(study):
        data = earlier.sample.n.tobytes(), earlier.sample.tau.tobytes()
        first.setdefault((*data, prior.spread, repr(prior.centre)), name)
    return list(first.values())


def studies(study: Study) -> list[StudyRows]:
    records, level = [], study.scenario.levels[0]
    for name, fit, _, earlier in _meta_analyses(study):
        sample, jeffreys = earlier.sample, PriorSet((prior_space(fit.family).preset("jeffreys"),))
        interval, mle = (
            fit.varied(jeffreys, sample).central(level),
            fit.family.estimate(sample.without_prior()),
        )
        names = np.array(earlier.names, dtype=object)
        records.append(
            StudyRows(name, names, sample.n, sample.tau, mle, interval.lower, interval.upper, level)
        )
    return records


def heterogeneity(study: Study) -> list[HeterogeneityRow]:
    """A wider half-normal has a rising density ratio to a narrower one, so the range's ends bound all."""
    rows, level = [], study.scenario.levels[0]
    for name, _, prior, _ in _meta_analyses(study):
        least, most = prior.model.heterogeneity(
            array(prior.spread), array([0.5, (1 - level) / 2, (1 + level) / 2])
        )
        rows.append(HeterogeneityRow(name, least[0], most[0], least[1], most[2], level))
    return rows


def protocol_mixtures(study: Study) -> dict[str, ProtocolMixture]:
    """By prior, where its meta-analysis has one heterogeneity."""
    by_prior = {}
    for name, fit, prior, _ in _meta_analyses(study):
        if prior.is_single:
            posteriors = fit.posteriors(BEFORE_DATA)
            member = fit.estimates["median"].take(BEFORE_DATA).lower_at
            approximation = approximate(fit.family, posteriors.distribution(posteriors.point_of(member)))
            ess = fit.varied(approximation.prior, posteriors.sample).ess().lower
            by_prior[name] = ProtocolMixture(approximation, float(ess))
    return by_prior


def mixtures(study: Study) -> list[MixtureRow]:
    return [
        MixtureRow(name, fitted.form, weight, parameters, fitted.error, ess)
        for name, (fitted, ess) in study.get(protocol_mixtures).items()
        for weight, parameters in zip(fitted.weights, fitted.parameters, strict=True)
    ]


def overclaims(study: Study) -> dict[str, Overclaim]:
    """By `historical` prior whose studies plainly differ, unless its discount allows for that.

    If studies of size m vary r times as much as chance explains, their parameters vary as much as the
    mean of m / (r - 1) observations does. However many there are, they say no more than that of a new one.
    """
    by_prior = {}
    for name, prior in study.scenario.priors.items():
        if not (prior.studies and prior.regions):
            continue
        sample = prior.studies.sample
        spread = homogeneity(study.family.component, sample, None)
        if spread and spread.p_more < LEVEL and spread.ratio > 1:
            worth = float(sample.n.mean()) / (spread.ratio - 1)
            if prior.n0.upper > worth:
                by_prior[name] = Overclaim(len(sample.n), spread.p_more, prior.n0.upper, worth)
    return by_prior
