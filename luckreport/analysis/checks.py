"""Checks of the sampling model: its fit to raw observations, and whether groups differ."""

from typing import NamedTuple

import numpy as np

from luckreport.analysis.records import Keys
from luckreport.analysis.study import Study
from luckreport.datasets.observations import Observations, Tally
from luckreport.families import BaseFamily, Family
from luckreport.families.lifetimes import RecordedLifetimes
from luckreport.inference.checks.homogeneity import homogeneity
from luckreport.inference.checks.misfit import FEWEST_ROWS, LEVEL, Misfit, Spread, combined, grid_for, misfit
from luckreport.inference.checks.recorded import homogeneity_of_records, misfit_of_record
from luckreport.inference.checks.resolution import Grid, Rounding
from luckreport.numerics.arrays import Array, thinned
from luckreport.numerics.counts import Binomial

SEPARATE_GROUPS = 4  # more groups than this share one check, since each check has its own false alarms
PLOTTED_STEPS = 60
_EVEN_POINTS = 25
SAMPLE_LEVEL = 0.99  # at each point, so that a whole curve stays inside about as often as the check passes


class Check(NamedTuple):
    row: int
    rows: Observations
    result: Misfit | None

    @property
    def every_step_plotted(self) -> bool:
        tally = self.rows.tally
        return tally is not None and bool(np.count_nonzero(tally.failed) <= PLOTTED_STEPS)


class CheckRow(NamedTuple):
    dataset: str
    group: str
    rows: float
    variance_ratio: float
    p_spread: float
    p_shape: float
    p: float
    misfit: bool


class PredictiveCheck(NamedTuple):
    """The observed distribution function beside a prior's posterior predictive one."""

    keys: Keys
    x: Array
    observed: Array
    lower: Array
    upper: Array
    # The same, widened to where the observed share may lie, by chance and by any direction of rounding:
    sample_lower: Array
    sample_upper: Array


class HomogeneityRow(NamedTuple):
    dataset: str
    component: str
    groups: int
    variance_ratio: float
    p: float
    replicates: int


def _misfit(study: Study, dataset: str, rows: Observations, whole: Observations) -> Misfit | None:
    if isinstance(family := study.family, RecordedLifetimes):
        sample = study.rows.sample.take(study.rows.of(dataset, rows.group))
        return misfit_of_record(family, sample, rows, whole)
    return misfit(family.component, rows, whole)


def model_checks(study: Study) -> list[Check]:
    """One for each dataset of single rows, or for each of its groups if they are few."""
    checks = []
    for name, data in study.scenario.datasets.items():
        if not data.observations:
            continue
        whole, *groups = data.observations
        if len(data.group_names) <= SEPARATE_GROUPS:
            for rows in groups or [whole]:
                checks.append(Check(study.rows.of(name, rows.group), rows, _misfit(study, name, rows, whole)))
        else:
            by_group = [check for rows in groups if (check := _misfit(study, name, rows, whole))]
            tried = sum(rows.scatter.rows >= FEWEST_ROWS for rows in groups)
            checks.append(Check(study.rows.of(name), whole, combined(by_group, tried) if by_group else None))
    return checks


def model_check(study: Study) -> list[CheckRow]:
    return [
        CheckRow(
            dataset=study.rows.dataset[row],
            group=study.rows.group[row],
            rows=result.rows,
            variance_ratio=result.variance_ratio,
            p_spread=result.p_spread,
            p_shape=result.p_shape,
            p=result.p,
            misfit=result.p < LEVEL,
        )
        for row, _, result in study.get(model_checks)
        if result
    ]


def _plotted_values(family: BaseFamily, tally: Tally) -> Array:
    """Where the observed distribution function steps, and enough points between for a smooth band."""
    steps = tally.last[tally.failed > 0]
    start = tally.first[0]
    long_spell = tally.censored.any() and start > tally.last[-1] / _EVEN_POINTS  # without failures
    if long_spell and isinstance(family, Family):
        start = family.value_of(np.zeros(1))[0]
    even = np.linspace(start, tally.last[-1], _EVEN_POINTS)
    even = tally.between_runs(even.round() if family.discrete else even)
    return np.union1d(steps[thinned(len(steps), PLOTTED_STEPS)], even)


def predictive_check(study: Study) -> list[PredictiveCheck]:
    checks, discrete, tail = [], study.family.discrete, (1 - SAMPLE_LEVEL) / 2
    for row, rows, result in study.get(model_checks) if study.family.has_statistic else []:
        tally = rows.tally
        if not result or tally is None or rows.group_sizes is not None:  # pooled groups have no one curve
            continue
        whole = study.scenario.datasets[study.rows.dataset[row]].observations[0]
        grid = Grid() if discrete else grid_for(rows, whole)
        x = _plotted_values(study.family, tally)
        observed = np.append(0, tally.share)[np.searchsorted(tally.last, x, side="right")]
        size = np.maximum(tally.effective_n[np.searchsorted(tally.last, x)].round(), 1)
        least = grid.floor(x)
        points, place = np.unique([x, least, grid.upper(least, Rounding.DOWN)], return_inverse=True)
        at_x, at_least, at_most = place.reshape(3, -1)
        for prior in study.rows.priors_of(row):
            if prior not in study.shown.priors:
                continue
            band = study.fit(prior).posteriors(row).predictive_cdf(points)
            check = PredictiveCheck(
                keys=Keys.of(study.rows, prior, row),
                x=x,
                observed=observed,
                lower=band.lower[at_x],
                upper=band.upper[at_x],
                sample_lower=Binomial(size, band.lower[at_least]).quantile(tail) / size,
                sample_upper=Binomial(size, band.upper[at_most]).quantile(tail, upper=True) / size,
            )
            checks.append(check)
    return checks


def group_checks(study: Study) -> dict[tuple[str, str], Spread | None]:
    """By (dataset, component)."""
    checks = {}
    for name, rows in study.rows.groups.items():
        whole = next(iter(study.scenario.datasets[name].observations), None)
        for component in study.components:
            groups = study.rows.sample.take(rows).marginal(study.categories_of(component))
            if isinstance(family := study.family, RecordedLifetimes):
                pool = study.rows.sample.take(study.rows.pooled[name])
                checks[name, component] = homogeneity_of_records(family, pool, groups)
            else:
                checks[name, component] = homogeneity(family.component, groups, whole)
    return checks


def homogeneity_table(study: Study) -> list[HomogeneityRow]:
    return [
        HomogeneityRow(
            name, component, len(study.rows.groups[name]), spread.ratio, spread.p_more, spread.replicates
        )
        for (name, component), spread in study.get(group_checks).items()
        if spread
    ]
