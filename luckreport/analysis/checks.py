"""Checks of the sampling model: its fit to raw observations, and whether groups differ."""

from typing import NamedTuple

import numpy as np

from luckreport.analysis.study import Block, Study
from luckreport.datasets.observations import Observations
from luckreport.inference.misfit import LEVEL, Misfit, Spread, homogeneity, misfit
from luckreport.numerics.arrays import Array, thinned


class Check(NamedTuple):
    row: int
    rows: Observations
    found: Misfit | None


def model_checks(study: Study) -> list[Check]:
    return [
        Check(study.row(name, rows.group), rows, misfit(study.family, rows))
        for name, data in study.scenario.datasets.items()
        for rows in data.observations
    ]


def model_check(study: Study) -> list[Block]:
    return [
        {
            "dataset": study.dataset[row],
            "group": study.group[row],
            "rows": len(rows.n),
            "variance_ratio": found.spread.ratio if found.spread else np.nan,
            "p_spread": min(1, 2 * min(found.spread[1:3])) if found.spread else np.nan,
            "p_shape": found.p_shape,
            "p": found.p,
            "misfit": found.p < LEVEL,
        }
        for row, rows, found in study.get(model_checks)
        if found
    ]


def _kaplan_meier(rows: Observations, values: Array) -> tuple[Array, Array]:
    """The empirical distribution function, allowing for censoring."""
    x, back = np.unique(values, return_inverse=True)
    at_risk = np.bincount(back)[::-1].cumsum()[::-1]
    return x, 1 - np.cumprod(1 - np.bincount(back, rows.n) / at_risk)


def predictive_check(study: Study) -> list[Block]:
    """The observed distribution function beside each prior's posterior predictive band."""
    blocks = []
    for row, rows, found in study.get(model_checks):
        if found and rows.values is not None:
            x, observed = _kaplan_meier(rows, rows.values)
            kept = thinned(len(x), 60)
            even = np.linspace(x[0], x[-1], 25)
            grid = np.union1d(x[kept], even.round() if study.family.discrete else even)
            observed = observed[np.searchsorted(x, grid, side="right") - 1]
            for prior in study.shown_priors:
                band = study.fit(prior).model(row).predictive_cdf(grid)
                columns = {"x": grid, "observed": observed, "lower": band.lower, "upper": band.upper}
                blocks.append(study.keys(prior, row) | columns)
    return blocks


def group_checks(study: Study) -> dict[tuple[str, str], Spread | None]:
    """By (dataset, component)."""
    return {
        (name, component): homogeneity(
            study.family, study.sample.take(rows).marginal(study.categories_of(component))
        )
        for name, rows in study.groups.items()
        for component in study.components
    }


def homogeneity_table(study: Study) -> list[Block]:
    return [
        {"dataset": name, "component": component, "groups": len(study.groups[name])}
        | {"variance_ratio": found.ratio, "p": found.p_more, "replicates": found.replicates}
        for (name, component), found in study.get(group_checks).items()
        if found
    ]
