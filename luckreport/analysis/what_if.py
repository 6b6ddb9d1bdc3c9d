"""The bounds had the sample mean been different, and as the observations arrive."""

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


def _courses(study: Study, component: str, samples: dict[int, Sample]) -> list[Course]:
    """From a run of samples for each row, under each of its priors that has the plane."""
    courses = []
    for prior in study.scenario.units:
        fit = study.fit(prior, component)
        own = {row: sample for row, sample in samples.items() if prior in study.rows.priors_of(row)}
        if not own or not fit.plane:
            continue
        posteriors = conjugate_set(fit.family, fit.prior, Sample.join(list(own.values())))
        y, mean, hdi = posteriors.y(), posteriors.mean(), posteriors.hdi(fit.levels[0])
        start = 0
        for row, sample in own.items():
            run = slice(start, start := start + len(sample.n))
            courses.append(
                Course(
                    keys=Keys.of(study.rows, prior, row, component),
                    n=sample.n,
                    tau=sample.tau,
                    sample_mean=sample.mean,
                    yn_lower=y.lower[run],
                    yn_upper=y.upper[run],
                    delta_y=y.upper[run] - y.lower[run],
                    mean_lower=mean.lower[run],
                    mean_upper=mean.upper[run],
                    hdi_lower=hdi.lower[run],
                    hdi_upper=hdi.upper[run],
                )
            )
    return courses


def response(study: Study) -> list[Course]:
    courses, priors = [], list(study.scenario.units)
    rows = np.array(study.rows.leading, dtype=int)
    rows = rows[study.rows.sample.n[rows] > 0]
    for component in study.components if len(rows) and study.family.has_statistic else []:
        fits = [study.fit(prior, component) for prior in priors]
        grid, samples = np.linspace(*y_range(study, priors, rows, component), 25), {}
        kinks = [end for fit in fits[:SHOWN_PRIORS] for end in fit.prior.y0 if grid[0] < end < grid[-1]]
        for row in rows:
            seen = fits[0].sample.take(row)
            totals = seen.n * np.append(grid, kinks)
            if study.family.discrete:  # only counts that these data could have had
                totals = np.append(np.floor(totals + 1e-9), np.ceil(totals[len(grid) - 1 :] - 1e-9))
                totals = totals[totals <= seen.n * study.family.y_domain[1]]
            totals = np.union1d(totals, seen.tau)
            samples[int(row)] = Sample(*np.broadcast_arrays(*seen._replace(tau=totals)))
        courses += _courses(study, component, samples)
    return courses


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


def sequence(study: Study) -> list[Course]:
    courses, paths = [], {row: _path(study, row) for row in study.rows.leading}
    for component in study.components:
        categories = study.categories_of(component)
        courses += _courses(study, component, {row: path.marginal(categories) for row, path in paths.items()})
    return courses


def runs_by_time(study: Study) -> bool:
    """Whether a sequence runs along τ. A censored row adds to τ and leaves n standing."""
    return bool(study.rows.sample.timed.any())
