"""For lifetimes: the share of units that outlast each age, by the posteriors and by the data alone."""

from typing import Any, NamedTuple

import numpy as np

from luckreport.analysis.fit import Fit, Interval
from luckreport.analysis.records import Keys
from luckreport.analysis.shown import SHOWN_CASES
from luckreport.analysis.study import Study
from luckreport.datasets.observations import tally_of
from luckreport.families import GammaStatistic
from luckreport.families.lifetimes import LifetimeFamily, RecordedLifetimes
from luckreport.numerics.arrays import Array, array, thinned
from luckreport.numerics.weibull.turnbull import turnbull
from luckreport.posteriors.lifetimes import LifetimeSet
from luckreport.posteriors.order import Order, Subject, Trend
from luckreport.scenario.rows import BEFORE_DATA

_AGES = 22
_POINTS = 150  # of a probability plot
_FARTHEST = 30  # times the longest observed age. An estimate beyond that is left off the curve.


class Observed(NamedTuple):
    """The Kaplan-Meier estimate or, for inspections, Turnbull's. It rises between each start and its end."""

    starts: Array
    ends: Array
    share: Array  # failed by each end
    longest: float  # the greatest age in the data
    units: float

    @property
    def is_inspected(self) -> bool:
        return bool((self.starts < self.ends).any())

    def at(self, age: Array) -> Array:
        """nan where the data do not say."""
        passed = np.searchsorted(self.ends, age, side="right")
        share = np.append(0, self.share)[passed]
        unknown = (age > np.append(self.starts, self.longest)[passed]) & (share < 1)
        return np.where(unknown, np.nan, share)


class Curve(NamedTuple):
    """The chance to outlast each time."""

    keys: Keys
    time: Array
    lower: Array  # its posterior mean, over the set
    upper: Array
    band_lower: Array  # the union of its central intervals
    band_upper: Array
    level: float
    observed: Array


class PlotPoints(NamedTuple):
    """Where a probability plot marks the data. At an exact failure, that is the middle of the step."""

    dataset: str
    group: str
    time: Array
    failed: Array


def _rows(study: Study) -> list[int]:
    """Those that get curves: the report's own, and the groups of a dataset if they are few."""
    if not isinstance(study.family, LifetimeFamily):
        return []
    groups = [int(row) for rows in study.rows.groups.values() if len(rows) <= SHOWN_CASES for row in rows]
    return list(dict.fromkeys([*(case.row for case in study.shown.cases), *groups[: 2 * SHOWN_CASES]]))


def _observed(study: Study, row: int) -> Observed | None:
    if row == BEFORE_DATA:
        return None
    if isinstance(family := study.family, RecordedLifetimes):
        record = int(study.rows.sample.ss[row])
        if not study.scenario.datasets[study.rows.dataset[row]].observations:  # only totals were given
            return None
        after, before, count = lives = family.records.lifetimes(record)
        if not len(count):
            return None
        if family.records.facts.inspected[record]:
            return Observed(
                *turnbull(lives), max(after.max(), before[np.isfinite(before)].max()), count.sum()
            )
        tally = tally_of(after, array(np.isfinite(before)), after, count)
    else:
        kept = study.scenario.datasets[study.rows.dataset[row]].observations
        if not (own := next((each.tally for each in kept if each.group == study.rows.group[row]), None)):
            return None
        tally = own
    ends, units = tally.last[tally.failed > 0], tally.failed.sum() + tally.censored.sum()
    return Observed(ends, ends, tally.share[tally.failed > 0], tally.last[-1], units)


def observed(study: Study) -> dict[int, Observed]:
    """By row, where it has single lifetimes."""
    return {row: own for row in _rows(study) if (own := _observed(study, row)) and own.longest > 0}


def asked_ages(study: Study) -> list[float]:
    """Those that a question is about. A B-life or a median is an age too."""
    family, questions = study.family, study.scenario.questions.values()
    is_age = isinstance(family, LifetimeFamily) and family.failed_share is not None
    about_ages = [asked for asked in questions if asked.size == 1 or (asked.size is None and is_age)]
    return [end for asked in about_ages for end in asked.event.ends if 0 < end < np.inf]


def _ages(study: Study) -> Array:
    """One grid for all curves, over the data, what is asked, and a B-life's estimate."""
    family, rows, seen = study.family, _rows(study), study.get(observed)
    fits = [(study.fit(prior), row) for row in rows for prior in study.shown.priors_of(row)]
    marks = [*study.get(asked_ages)]
    for own in seen.values():
        marks += [own.longest, *own.ends[own.ends > 0][:1]]
    for fit, row in fits:
        if row not in seen:
            marks += fit.posteriors(row).predictive_interval(0.8).ends.tolist()
        elif isinstance(family, LifetimeFamily) and family.failed_share:
            marks += np.minimum(
                fit.estimates["median"].take(row).ends, _FARTHEST * seen[row].longest
            ).tolist()
    usable = [mark for mark in marks if 1e-200 < mark < 1e200] or [1.0]
    last = 1.25 * max(usable)
    first = max(min(min(usable) / 1.5, last / 20), last * 1e-6)
    return np.union1d(np.geomspace(first, last, _AGES), study.get(asked_ages)[:_AGES])


def _hazards(fit: Fit, row: int, ages: Array) -> Array:
    """The union of the central intervals for the cumulative hazard, as (2, ages)."""
    posteriors, family = fit.posteriors(row), fit.family
    if isinstance(family, GammaStatistic):  # then it is a monotone function of the parameter
        means = np.sort(family.y_of(fit.intervals[Interval.CENTRAL][0].take(row).ends))
        return array(family.statistic(ages) / means[::-1, None])
    assert isinstance(posteriors, LifetimeSet)

    def end(point: Any, upper: Array, age: Array) -> Array:
        return posteriors.hazard(point, age, span=(ages[0], ages[-1])).quantile(
            (1 - fit.levels[0]) / 2, upper
        )

    return posteriors.bound(end, Order(Trend.FALLING, Subject.FUTURE), ages).ends


def reliability(study: Study) -> list[Curve]:
    curves, ages = [], _ages(study) if _rows(study) else np.empty(0)
    for row in _rows(study):
        seen = study.get(observed).get(row)
        for prior in study.shown.priors_of(row):
            if np.isnan((fit := study.fit(prior)).union.lower[row]):
                continue
            failed, (least, most) = fit.posteriors(row).predictive_cdf(ages), _hazards(fit, row, ages)
            curve = Curve(
                keys=Keys.of(study.rows, prior, row),
                time=ages,
                lower=1 - failed.upper,
                upper=1 - failed.lower,
                band_lower=np.exp(-most),
                band_upper=np.exp(-least),
                level=fit.levels[0],
                observed=1 - seen.at(ages) if seen else np.nan * ages,
            )
            curves.append(curve)
    return curves


def plot_points(study: Study) -> dict[int, PlotPoints]:
    """By row."""
    by_row = {}
    for row, (starts, ends, share, *_) in study.get(observed).items():
        failed = np.where(starts < ends, share, share - np.diff(share, prepend=0) / 2)
        kept = np.flatnonzero((ends > 0) & (failed < 1 - 1e-9))
        kept = kept[thinned(len(kept), _POINTS)]
        if len(kept):
            by_row[row] = PlotPoints(study.rows.dataset[row], study.rows.group[row], ends[kept], failed[kept])
    return by_row


def probability_plot(study: Study) -> list[PlotPoints]:
    return list(study.get(plot_points).values())


def best_lines(study: Study) -> dict[int, tuple[float, float]]:
    """By row with points to plot: the shape and the scale that maximum likelihood gives, where they exist."""
    family, by_row = study.family, {}
    for row in study.get(plot_points):
        assert isinstance(family, LifetimeFamily)
        shape, scale = family.best_fit(study.rows.sample.take(row).without_prior())
        if np.isfinite(shape * scale):
            by_row[row] = float(shape), float(scale)
    return by_row
