"""Each component's estimate, before its data and after."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from luckreport import progress
from luckreport.analysis.plant.study import Batch, PlantStudy
from luckreport.analysis.trends import TrendRows
from luckreport.families import BaseFamily
from luckreport.inference.conflict import Grade
from luckreport.numerics.arrays import Array, array
from luckreport.posteriors import ConjugateSet
from luckreport.search.bounds import Bounds


class Summary(NamedTuple):
    """Each is (lower, upper) by component."""

    mean: Array
    median: Array
    central: Array
    estimate: Array  # the mean or the median, whichever its family leads with


class Estimates(NamedTuple):
    """The last axis of each array goes by component."""

    before: Summary
    after: Summary
    mle: Array
    grade: Array  # ungraded without data
    surprise: Array  # the tail probability of the least surprised prior
    answers: dict[str, Array]  # by question, the bounds on its probability
    quantiles: dict[str, Array]


def _of_all(study: PlantStudy, of: Callable[[Batch], Array]) -> Array:
    return study.gathered([of(batch) for batch in progress.counted(study.batches, "batch")])


def _summary(study: PlantStudy, rows: Callable[[Batch], Array]) -> Summary:
    def ends(bounds: Callable[[Batch], Bounds]) -> Array:
        return _of_all(study, lambda batch: bounds(batch).ends[:, rows(batch)])

    return Summary(
        mean=ends(lambda batch: batch.fit.estimates["mean"]),
        median=ends(lambda batch: batch.fit.estimates["median"]),
        central=ends(lambda batch: batch.fit.union),
        estimate=ends(lambda batch: batch.fit.estimate),
    )


def estimates(study: PlantStudy) -> Estimates:
    def answer(name: str) -> Array:
        return _of_all(study, lambda batch: batch.answer(name).ends[:, batch.after])

    def quantile(name: str) -> Array:
        return _of_all(study, lambda batch: batch.quantile(name).ends[:, batch.after])

    return Estimates(
        before=_summary(study, lambda batch: batch.before),
        after=_summary(study, lambda batch: batch.after),
        mle=_of_all(study, lambda batch: batch.fit.mle[batch.after]),
        grade=_of_all(
            study, lambda batch: np.where(batch.has_data, batch.fit.grade[batch.after], Grade.UNGRADED)
        ),
        surprise=_of_all(study, lambda batch: batch.fit.surprise[batch.after]),
        answers={name: answer(name) for name in study.scenario.questions},
        quantiles={name: quantile(name) for name in study.scenario.quantiles},
    )


class Textbooks(NamedTuple):
    """Of the posteriors under single conjugate priors, by component. The others have no name, and nan."""

    name: Array
    parameters: dict[str, Array]
    error_factor: Array  # the 95th percentile over the median


def textbooks(study: PlantStudy) -> Textbooks:
    count = len(study.scenario.components)
    found = Textbooks(np.full(count, "", dtype=object), {}, np.full(count, np.nan))
    for batch in study.batches:
        posteriors = batch.fit.posteriors(batch.after)
        if not (batch.components[0].prior.is_single and isinstance(posteriors, ConjugateSet)):
            continue
        median = batch.fit.estimates["median"].take(batch.after)
        is_proper = ~np.isnan(median.lower)
        named = posteriors.family.as_textbook(posteriors.point_of(median.lower_at))
        found.name[batch.places] = np.where(is_proper, named.name, "")
        for name, values in named.parameters.items():
            found.parameters.setdefault(name, np.full(count, np.nan))[batch.places] = values
        if posteriors.family.parameter.domain[0] == 0:
            found.error_factor[batch.places] = posteriors.quantile(0.95).lower / median.lower
    return found


def failures_and_exposure(family: BaseFamily, n: float, tau: float) -> tuple[float, float]:
    """The exposure is the demands, or the time at risk. Either is nan where the family's totals lack it."""
    if family.discrete and family.size_key:
        return tau, n
    if family.censoring:
        return n, tau if family.y_unit_power == 1 and family.has_statistic else np.nan
    return np.nan, np.nan


class ComponentRows(NamedTuple):
    component: Array
    prior: Array
    dataset: Array
    family: Array
    parameter: Array
    failures: Array
    exposure: Array
    n: Array
    tau: Array
    mle: Array
    after: dict[str, Array]  # mean_lower and so on
    level: float
    grade: Array
    distribution: Array
    textbook: dict[str, Array]
    error_factor: Array
    before: dict[str, Array]  # prior_mean_lower and so on


def _columns(summary: Summary, prefix: str = "") -> dict[str, Array]:
    return {
        f"{prefix}{name}_{side}": values
        for name in ("mean", "median", "central")
        for side, values in zip(("lower", "upper"), getattr(summary, name), strict=True)
    }


def components(study: PlantStudy) -> list[ComponentRows]:
    found, named, every = study.get(estimates), study.get(textbooks), study.scenario.components
    words = [
        (own.name, own.prior_name, own.dataset, own.family.name, own.family.parameter_name) for own in every
    ]
    totals = [
        (float(own.sample.n), float(own.sample.tau)) if own.sample else (np.nan, np.nan) for own in every
    ]
    counts = [failures_and_exposure(own.family, *total) for own, total in zip(every, totals, strict=True)]
    name, prior, dataset, family, parameter = np.array(words, dtype=object).T
    (failures, exposure), (n, tau) = array(counts).T, array(totals).T
    return [
        ComponentRows(
            component=name,
            prior=prior,
            dataset=dataset,
            family=family,
            parameter=parameter,
            failures=failures,
            exposure=exposure,
            n=n,
            tau=tau,
            mle=found.mle,
            after=_columns(found.after),
            level=study.scenario.levels[0],
            grade=found.grade,
            distribution=named.name,
            textbook=named.parameters,
            error_factor=named.error_factor,
            before=_columns(found.before, "prior_"),
        )
    ]


def trends(study: PlantStudy) -> list[TrendRows]:
    """Of each component. A dataset with groups has no test as a whole."""
    records = []
    for name, data in study.scenario.datasets.items():
        if data.trend:
            own = slice(1, None) if data.group_names else slice(1)
            groups = np.array(["", *data.group_names], dtype=object)
            records.append(TrendRows(name, groups[own], data.trend.z[own], data.trend.p[own]))
    return records
