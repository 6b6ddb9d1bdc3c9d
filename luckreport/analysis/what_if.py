"""The bounds had the sample mean been different, and as the observations arrive."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from luckreport.analysis.axes import y_range
from luckreport.analysis.records import Keys
from luckreport.analysis.shown import SHOWN_PRIORS
from luckreport.analysis.study import Study
from luckreport.datasets.sample import Sample, grow
from luckreport.numerics.arrays import Array
from luckreport.posteriors import conjugate_set
from luckreport.scenario.rows import BEFORE_DATA


class Course(NamedTuple):
    """One set's bounds along a run of samples."""

    keys: Keys
    n: Array
    tau: Array
    sample_mean: Array
    yn_lower: Array
    yn_upper: Array
    delta_y: Array
    mean_lower: Array
    mean_upper: Array
    hdi_lower: Array
    hdi_upper: Array

    def progress(self, by_time: bool) -> Array:
        return self.tau if by_time else self.n


class Run(NamedTuple):
    """Samples that stand in for a row's."""

    table: str
    row: int
    samples: Sample


def _other_means(study: Study, component: str) -> Iterator[Run]:
    priors, rows = list(study.scenario.units), np.array(study.rows.leading, dtype=int)
    rows = rows[study.rows.sample.n[rows] > 0]
    if not (len(rows) and study.family.has_statistic):
        return
    fits = [study.fit(prior, component) for prior in priors]
    grid = np.linspace(*y_range(study, priors, rows, component), 25)
    kinks = [end for fit in fits[:SHOWN_PRIORS] for end in fit.prior.y0 if grid[0] < end < grid[-1]]
    for row in rows.tolist():
        seen = fits[0].sample.take(row)
        totals = seen.n * np.append(grid, kinks)
        if study.family.discrete:  # only counts that these data could have had
            totals = np.append(np.floor(totals + 1e-9), np.ceil(totals[len(grid) - 1 :] - 1e-9))
            totals = totals[totals <= seen.n * study.family.y_domain[1]]
        totals = np.union1d(totals, seen.tau)
        yield Run("response", row, Sample(*np.broadcast_arrays(*seen._replace(tau=totals))))


def _path(study: Study, row: int) -> Sample:
    """From no data to all of a row's."""
    whole = study.rows.sample.take([row])
    if study.rows.group[row]:
        steps = grow(whole, study.family.whole_n)
    else:
        steps = study.scenario.datasets[study.rows.dataset[row]].path
    path = Sample.join([study.rows.sample.take([BEFORE_DATA]), steps])
    # Jeffreys' prior depends on the censoring, and must not change along the way.
    return path._replace(timed=np.repeat(whole.timed, len(path.n)))


def _along(study: Study, prior: str, component: str, runs: list[Run]) -> Iterator[tuple[str, Course]]:
    """Each run's table and course. One search serves them all."""
    fit = study.fit(prior, component)
    posteriors = conjugate_set(fit.family, fit.prior, Sample.join([run.samples for run in runs]))
    y, mean, hdi = posteriors.y(), posteriors.mean(), posteriors.hdi(fit.levels[0])
    start = 0
    for table, row, samples in runs:
        own = slice(start, start := start + len(samples.n))
        course = Course(
            keys=Keys.of(study.rows, prior, row, component),
            n=samples.n,
            tau=samples.tau,
            sample_mean=samples.mean,
            yn_lower=y.lower[own],
            yn_upper=y.upper[own],
            delta_y=y.upper[own] - y.lower[own],
            mean_lower=mean.lower[own],
            mean_upper=mean.upper[own],
            hdi_lower=hdi.lower[own],
            hdi_upper=hdi.upper[own],
        )
        yield table, course


def _courses(study: Study) -> dict[str, list[Course]]:
    """By table, under each prior that has the plane."""
    courses: dict[str, list[Course]] = {"response": [], "sequence": []}
    paths = {row: _path(study, row) for row in study.rows.leading}
    for component in study.components:
        categories = study.categories_of(component)
        runs = [*_other_means(study, component)]
        runs += [Run("sequence", row, path.marginal(categories)) for row, path in paths.items()]
        for prior in study.scenario.units:
            own = [run for run in runs if prior in study.rows.priors_of(run.row)]
            if own and study.fit(prior, component).plane:
                for table, course in _along(study, prior, component, own):
                    courses[table].append(course)
    return courses


def response(study: Study) -> list[Course]:
    return study.get(_courses)["response"]


def sequence(study: Study) -> list[Course]:
    return study.get(_courses)["sequence"]


def runs_by_time(study: Study) -> bool:
    """Whether a sequence runs along τ. A censored row adds to τ and leaves n standing."""
    return bool(study.rows.sample.timed.any())
