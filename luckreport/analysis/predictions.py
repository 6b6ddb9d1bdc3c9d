"""Curves of the predictive distribution."""

from typing import NamedTuple

import numpy as np

from luckreport.analysis.axes import reaching
from luckreport.analysis.study import SHOWN_CASES, Block, Study
from luckreport.inference.bounds import Bounds
from luckreport.inference.setting import state_of
from luckreport.numerics.arrays import Array, array

_BINS = 60


class Forecast(NamedTuple):
    size: float
    intervals: dict[tuple[str, str], Bounds]  # by (prior, component), before any data


def typical(study: Study) -> Forecast:
    """Predictions for a sample like the first dataset, where the family lets its size vary."""
    size = 1.0
    if study.family.size_key:
        observed = float(study.sample.n[1]) if study.pooled else 0.0
        size = min(observed, 500) or 10.0 if study.family.whole_n else observed or 1.0
    level = study.scenario.levels[0]
    intervals = {
        (prior, component): fit.model(np.array([0])).predictive_interval(level, size)
        if size != 1
        else fit.intervals["predictive"][0]
        for prior, component, fit in study.fits()
    }
    return Forecast(size, intervals)


def _curves(
    study: Study,
    name: str,
    categories: tuple[int, ...],
    size: float,
    bounds: dict[str, Bounds],
    marks: list[float],
) -> list[Block]:
    family, laws = study.family, {}
    for prior in study.shown_priors:
        for row in study.rows_of(prior, np.array([0, *study.leading[: SHOWN_CASES - 1]])).tolist():
            if not np.isnan(bounds[prior].lower[row]):
                ends = bounds[prior].take(row)[2:]
                member = type(ends[0])(*array(ends).T[..., None])
                laws[prior, row] = family.predictive(
                    state_of(member, study.fit(prior, categories).sample.take(row)), size
                )
    if not laws:
        return []
    ranges = {key: law.quantile(0.02, np.array([False, True])) for key, law in laws.items()}
    after = [ends for (_, row), ends in ranges.items() if row] or list(ranges.values())
    if not family.discrete:  # a very heavy tail must not squeeze the other curves onto the axis
        starts, stops = array(after).reshape(-1, 2).T
        after = [starts, np.minimum(stops, starts.max() + 10 * (stops - starts).min())]
    before = [law.quantile(0.25, np.array([False, True])) for (_, row), law in laws.items() if not row]
    domain = (
        (0.0, size * family.y_domain[1])
        if family.discrete
        else (float(next(iter(laws.values())).quantile(0.0).min()), np.inf)
    )
    span = reaching(array(after).ravel(), np.concatenate([*before, marks], axis=None), domain, 0.1)
    edges = np.linspace(*span, _BINS + 1)
    if family.discrete:
        first, last = np.floor(span.lower), np.ceil(span.upper)
        last = min(max(last, first + 4), domain[1])
        step = np.ceil((last - first + 1) / _BINS)
        edges = first - 0.5 + step * np.arange(np.ceil((last - first + 1) / step) + 1)
    blocks = []
    for (prior, row), law in laws.items():
        lower, upper = np.maximum(np.diff(law.tail(edges, False)), 0)
        columns: dict[str, Array] = {
            "from": edges[:-1],
            "to": edges[1:],
            "mass_lower": lower,
            "mass_upper": upper,
        }
        blocks.append(study.staged(prior, row) | {"question": name} | columns)
    return blocks


def predictive(study: Study) -> list[Block]:
    """For each question about future data, the predictions of the two members that attain its bounds."""
    blocks, priors = [], study.shown_priors
    for name, asked in study.scenario.questions.items():
        if asked.size is not None:
            bounds = {prior: study.answers[prior, name] for prior in priors}
            marks = [end for end in asked.event[:2] if np.isfinite(end)]
            blocks += _curves(study, name, asked.categories, asked.size, bounds, marks)
    if blocks or study.family.by_category:
        return blocks
    # Without such a question: the members with the lowest and the highest median.
    medians = {prior: study.fit(prior).estimates["median"] for prior in priors}
    return _curves(study, "", (), study.get(typical).size, medians, [])
