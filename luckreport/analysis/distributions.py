"""Curves of the parameter's distribution: bands of distribution functions, and densities."""

import numpy as np
from scipy import special

from luckreport.analysis.axes import Axis, parameter_ranges
from luckreport.analysis.fit import Fit
from luckreport.analysis.study import Block, Study
from luckreport.families.base import State
from luckreport.inference.setting import state_of
from luckreport.numerics.arrays import Array

SHARES = special.ndtr(np.linspace(-3.2, 3.2, 23))


def _extremes(fit: Fit, rows: Array) -> list[State]:
    """The members that reach the two ends of the HDI union, a row of each per row."""
    column = rows[:, None]
    return [state_of(member, fit.sample.take(column)) for member in fit.hdi.take(column)[2:]]


def _grid(fit: Fit, rows: Array, span: Axis) -> Array:
    """Points that are dense where the extreme members have their mass, however narrow they are."""
    quantiles = [fit.family.posterior(state).quantile(SHARES) for state in _extremes(fit, rows)]
    return np.sort(np.hstack([*quantiles, np.tile(span.grid(25), (len(rows), 1))]), axis=1)


def _existing(fit: Fit, rows: Array) -> Array:
    return rows[~np.isnan(fit.hdi.lower[rows])]


def cdf(study: Study) -> list[Block]:
    blocks = []
    for prior, component, fit, curved in study.fits_at(study.curved):
        rows = _existing(fit, curved)
        x = np.nan_to_num(_grid(fit, rows, study.get(parameter_ranges)[component]), posinf=1e300)
        band = fit.model(rows[:, None]).cdf(x)
        for row, *curves in zip(rows, x, band.lower, band.upper, strict=True):
            fresh = np.diff(curves[0], prepend=-np.inf) > 0
            columns = {
                name: curve[fresh] for name, curve in zip(("x", "lower", "upper"), curves, strict=True)
            }
            blocks.append(study.staged(prior, row, component) | columns)
    return blocks


def density(study: Study) -> list[Block]:
    """The likelihood, and the prior and posterior of the two members that set the ends of the HDI union."""
    blocks, family = [], study.family
    for case in study.shown_cases:
        span = study.get(parameter_ranges)[case.component]
        for prior in study.shown_priors_of(case.row):
            fit = study.fit(prior, case.component)
            if not len(rows := _existing(fit, np.array([case.row]))):
                continue
            x = np.union1d(_grid(fit, rows, span), span.grid(61))
            x = x[(x >= span.lower) & (x <= span.upper) & ~np.isin(x, family.parameter.domain)]
            block, states = study.keys(prior, case.row, case.component) | {"x": x}, _extremes(fit, rows)
            for side, state in zip(("lower", "upper"), states, strict=True):
                for stage, given in (("prior", State(*state[:3])), ("posterior", state)):
                    curve = np.exp(family.posterior(given).log_density(x))
                    block[f"{stage}_{side}"] = np.where(family.is_proper(given), curve, np.nan)[0]
            profile = family.log_profile(states[0], x)[0]
            height = np.exp(profile - profile.max(initial=-np.inf))
            block["likelihood"] = height / np.trapezoid(height, x) if case.row else np.nan * x
            blocks.append(block)
    return blocks
