"""Curves of the predictive distribution."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from luckreport.analysis.axes import reaching
from luckreport.analysis.fit import Interval
from luckreport.analysis.records import Keys, TextColumn, stage_of
from luckreport.analysis.shown import SHOWN_CASES
from luckreport.analysis.study import Study
from luckreport.families import BaseFamily
from luckreport.numerics.arrays import Array, array
from luckreport.numerics.distribution import Distribution
from luckreport.scenario.rows import BEFORE_DATA
from luckreport.search.bounds import Bounds

_BINS = 60
_BOTH_TAILS = np.array([False, True])
Predictives = dict[tuple[str, int], Distribution]  # by (prior, row): two members, along the first axis


class Forecast(NamedTuple):
    size: float
    intervals: dict[tuple[str, str], Bounds]  # by (prior, component), before any data


class Histogram(NamedTuple):
    """The chance of each bin under the members that attain the lower and the upper bound."""

    keys: Keys
    stage: TextColumn
    question: str
    from_: Array
    to: Array
    mass_at_lower: Array
    mass_at_upper: Array


def _typical_size(study: Study) -> float:
    if not study.family.size_key:
        return 1.0
    first = next(iter(study.rows.pooled.values()), BEFORE_DATA)
    observed = float(study.rows.sample.n[first])
    if study.family.whole_n:
        return min(np.ceil(observed), 500) or 10.0
    return observed or 1.0


def typical(study: Study) -> Forecast:
    """Predictions for a sample like the first dataset, where the family lets its size vary."""
    size, intervals = _typical_size(study), {}
    for prior, component, fit in study.fits() if not study.family.missing_sd else ():
        if size == 1:
            intervals[prior, component] = fit.intervals[Interval.PREDICTIVE][0].take(BEFORE_DATA)
        else:
            intervals[prior, component] = fit.posteriors(BEFORE_DATA).predictive_interval(fit.levels[0], size)
    return Forecast(size, intervals)


def _bin_edges(family: BaseFamily, predictives: Predictives, size: float, marks: list[float]) -> Array:
    """Over the posterior predictions, and towards the priors' and the `marks` if they are near."""
    of_priors = [each for (_, row), each in predictives.items() if row == BEFORE_DATA]
    of_data = [each for (_, row), each in predictives.items() if row != BEFORE_DATA] or of_priors
    starts, stops = array([each.quantile(0.02, _BOTH_TAILS) for each in of_data]).reshape(-1, 2).T
    if family.discrete:
        domain = (0.0, size * family.y_domain[1])
    else:
        domain = (float(next(iter(predictives.values())).quantile(0.0).min()), np.inf)
        # A very heavy tail must not squeeze the other curves onto the axis.
        stops = np.minimum(stops, starts.max() + 10 * (stops - starts).min())
    others = np.concatenate([*(each.quantile(0.25, _BOTH_TAILS) for each in of_priors), marks], axis=None)
    span = reaching(np.append(starts, stops), others, domain, 0.1)
    if not family.discrete:
        return np.linspace(*span, _BINS + 1)
    first = np.floor(span.lower)
    counts = min(max(np.ceil(span.upper), first + 4), domain[1]) - first + 1
    step = np.ceil(counts / _BINS)
    return array(first - 0.5 + step * np.arange(np.ceil(counts / step) + 1))


def _histograms(
    study: Study,
    name: str,
    categories: tuple[int, ...],
    size: float,
    bounds: Mapping[str, Bounds],
    marks: list[float],
) -> list[Histogram]:
    rows, predictives = np.array([BEFORE_DATA, *study.rows.leading[: SHOWN_CASES - 1]]), {}
    for prior in study.shown.priors:
        for row in study.rows.updating(prior, rows).tolist():
            if not np.isnan(bounds[prior].lower[row]):
                posteriors = study.fit(prior, categories).posteriors(row)
                members = bounds[prior].take(row).members.reshape(2, 1)
                predictives[prior, row] = posteriors.predictive(posteriors.point_of(members), size)
    if not predictives:
        return []
    edges, histograms = _bin_edges(study.family, predictives, size, marks), []
    for (prior, row), distribution in predictives.items():
        lower, upper = np.maximum(np.diff(distribution.tail(edges, False)), 0)
        keys = Keys.of(study.rows, prior, row)
        histograms.append(Histogram(keys, stage_of(row), name, edges[:-1], edges[1:], lower, upper))
    return histograms


def predictive(study: Study) -> list[Histogram]:
    """For each question about future data, the predictions of the two members that attain its bounds."""
    histograms, priors = [], study.shown.priors
    for name, asked in study.scenario.questions.items():
        if asked.size is not None:
            bounds = {prior: study.answers[prior, name] for prior in priors}
            marks = [end for end in asked.event.ends if np.isfinite(end)]
            histograms += _histograms(study, name, asked.categories, asked.size, bounds, marks)
    if histograms or study.scenario.categories or study.family.missing_sd:
        return histograms
    # Without such a question: the members with the lowest and the highest median.
    medians = {prior: study.fit(prior).estimates["median"] for prior in priors}
    return _histograms(study, "", (), study.get(typical).size, medians, [])
