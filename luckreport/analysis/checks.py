"""Checks of the sampling model: its fit to raw observations, and whether groups differ."""

from typing import NamedTuple

import numpy as np

from luckreport.analysis.study import Block, Study
from luckreport.datasets.observations import Observations, Tally
from luckreport.families import Family
from luckreport.inference.checks.homogeneity import homogeneity
from luckreport.inference.checks.misfit import FEWEST_ROWS, LEVEL, Misfit, Spread, combined, grid_for, misfit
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
    found: Misfit | None

    @property
    def every_step_plotted(self) -> bool:
        tally = self.rows.tally
        return tally is not None and bool(np.count_nonzero(tally.failed) <= PLOTTED_STEPS)


def model_checks(study: Study) -> list[Check]:
    """One for each dataset of single rows, or for each of its groups if they are few."""
    checks = []
    for name, data in study.scenario.datasets.items():
        if not data.observations:
            continue
        whole, *groups = data.observations
        if len(data.group_names) <= SEPARATE_GROUPS:
            for rows in groups or [whole]:
                checks.append(Check(study.row(name, rows.group), rows, misfit(study.family, rows, whole)))
        else:
            found = [check for rows in groups if (check := misfit(study.family, rows, whole))]
            tried = sum(rows.scatter.rows >= FEWEST_ROWS for rows in groups)
            checks.append(Check(study.row(name), whole, combined(found, tried) if found else None))
    return checks


def model_check(study: Study) -> list[Block]:
    return [
        {
            "dataset": study.dataset[row],
            "group": study.group[row],
            "rows": found.rows,
            "variance_ratio": found.variance_ratio,
            "p_spread": found.p_spread,
            "p_shape": found.p_shape,
            "p": found.p,
            "misfit": found.p < LEVEL,
        }
        for row, _, found in study.get(model_checks)
        if found
    ]


def _plotted_values(family: Family, tally: Tally) -> Array:
    """Where the observed distribution function steps, and enough points between for a smooth band."""
    steps = tally.last[tally.failed > 0]
    start = tally.first[0]
    if tally.censored.any() and start > tally.last[-1] / _EVEN_POINTS:  # a long spell without failures
        start = family.value_of(np.zeros(1))[0]
    even = np.linspace(start, tally.last[-1], _EVEN_POINTS)
    even = tally.between_runs(even.round() if family.discrete else even)
    return np.union1d(steps[thinned(len(steps), PLOTTED_STEPS)], even)


def predictive_check(study: Study) -> list[Block]:
    """The observed distribution function beside each prior's posterior predictive one.

    `sample_lower` and `sample_upper` widen the predictive bounds to where the observed share may lie, by
    chance and by any direction of rounding.
    """
    blocks, discrete, tail = [], study.family.discrete, (1 - SAMPLE_LEVEL) / 2
    for row, rows, found in study.get(model_checks):
        tally = rows.tally
        if not found or tally is None or rows.group_sizes is not None:  # pooled groups have no one curve
            continue
        whole = study.scenario.datasets[study.dataset[row]].observations[0]
        grid = Grid() if discrete else grid_for(rows, whole)
        x = _plotted_values(study.family, tally)
        observed = np.append(0, tally.share)[np.searchsorted(tally.last, x, side="right")]
        size = np.maximum(tally.effective_n[np.searchsorted(tally.last, x)].round(), 1)
        least = grid.floor(x)
        points, place = np.unique([x, least, grid.upper(least, Rounding.DOWN)], return_inverse=True)
        at_x, at_least, at_most = place.reshape(3, -1)
        for prior in study.priors_of(row):
            if prior not in study.shown_priors:
                continue
            band = study.fit(prior).model(row).predictive_cdf(points)
            columns = {
                "x": x,
                "observed": observed,
                "lower": band.lower[at_x],
                "upper": band.upper[at_x],
                "sample_lower": Binomial(size, band.lower[at_least]).quantile(tail) / size,
                "sample_upper": Binomial(size, band.upper[at_most]).quantile(tail, upper=True) / size,
            }
            blocks.append(study.keys(prior, row) | columns)
    return blocks


def group_checks(study: Study) -> dict[tuple[str, str], Spread | None]:
    """By (dataset, component)."""
    checks = {}
    for name, rows in study.groups.items():
        whole = next(iter(study.scenario.datasets[name].observations), None)
        for component in study.components:
            groups = study.sample.take(rows).marginal(study.categories_of(component))
            checks[name, component] = homogeneity(study.family, groups, whole)
    return checks


def homogeneity_table(study: Study) -> list[Block]:
    return [
        {"dataset": name, "component": component, "groups": len(study.groups[name])}
        | {"variance_ratio": found.ratio, "p": found.p_more, "replicates": found.replicates}
        for (name, component), found in study.get(group_checks).items()
        if found
    ]
