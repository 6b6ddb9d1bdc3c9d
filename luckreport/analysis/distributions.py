"""Curves of the parameter's distribution: bands of distribution functions, and densities."""

from typing import Any, NamedTuple

import numpy as np
from scipy import special

from luckreport.analysis.axes import PlotRange, parameter_ranges
from luckreport.analysis.fit import Fit
from luckreport.analysis.records import Keys, TextColumn, stage_of
from luckreport.analysis.shown import Case
from luckreport.analysis.study import Study
from luckreport.numerics.arrays import Array
from luckreport.posteriors import PosteriorSet
from luckreport.search.bounds import Member

SHARES = special.ndtr(np.linspace(-3.2, 3.2, 23))


class CdfBand(NamedTuple):
    keys: Keys
    stage: TextColumn
    x: Array
    lower: Array
    upper: Array


class Densities(NamedTuple):
    """The likelihood, and the prior and posterior of the members that reach furthest left and right."""

    keys: Keys
    x: Array
    prior_left: Array
    posterior_left: Array
    prior_right: Array
    posterior_right: Array
    likelihood: Array  # scaled to an area of 1

    def per_log_x(self) -> "Densities":
        """For a logarithmic axis, so that areas are still probabilities."""
        return self._replace(
            prior_left=self.prior_left * self.x,
            posterior_left=self.posterior_left * self.x,
            prior_right=self.prior_right * self.x,
            posterior_right=self.posterior_right * self.x,
            likelihood=self.likelihood / np.trapezoid(self.likelihood, np.log(self.x)),
        )


def _grid(fit: Fit, rows: Array, span: PlotRange) -> Array:
    """For each row, points that are dense where the extreme members have their mass, however narrow."""
    posteriors, union = fit.posteriors(rows[:, None]), fit.union.take(rows[:, None])
    extremes = [posteriors.point_of(member) for member in (union.lower_at, union.upper_at)]
    quantiles = [posteriors.distribution(point).quantile(SHARES) for point in extremes]
    return np.sort(np.hstack([*quantiles, np.tile(span.grid(25), (len(rows), 1))]), axis=1)


def cdf(study: Study) -> list[CdfBand]:
    bands = []
    for prior, component, fit, curved in study.fits_at(study.shown.curved):
        rows = curved[~np.isnan(fit.union.lower[curved])]
        grids = np.nan_to_num(_grid(fit, rows, study.get(parameter_ranges)[component]), posinf=1e300)
        bounds = fit.posteriors(rows[:, None]).cdf(grids)
        for row, x, lower, upper in zip(rows, grids, bounds.lower, bounds.upper, strict=True):
            fresh, keys = np.diff(x, prepend=-np.inf) > 0, Keys.of(study.rows, prior, row, component)
            bands.append(CdfBand(keys, stage_of(row), x[fresh], lower[fresh], upper[fresh]))
    return bands


def density_of(posteriors: PosteriorSet[Any], member: Member, x: Array) -> Array:
    point = posteriors.point_of(member)
    return np.where(
        posteriors.has_density(point), np.exp(posteriors.distribution(point).log_density(x)), np.nan
    )


def _densities(study: Study, prior: str, case: Case) -> Densities:
    fit, span = study.fit(prior, case.component), study.get(parameter_ranges)[case.component]
    x = np.union1d(_grid(fit, np.array([case.row]), span), span.grid(61))
    x = x[(x >= span.lower) & (x <= span.upper) & ~np.isin(x, fit.family.parameter.domain)]
    posteriors, union = fit.posteriors(case.row), fit.union.take(case.row)
    profile = fit.family.log_profile(posteriors.sample.without_prior(), x)
    height = np.exp(profile - profile.max(initial=-np.inf))
    return Densities(
        keys=Keys.of(study.rows, prior, case.row, case.component),
        x=x,
        prior_left=density_of(posteriors.before_data(), union.lower_at, x),
        posterior_left=density_of(posteriors, union.lower_at, x),
        prior_right=density_of(posteriors.before_data(), union.upper_at, x),
        posterior_right=density_of(posteriors, union.upper_at, x),
        likelihood=height / np.trapezoid(height, x) if case.has_data else np.nan * x,
    )


def density(study: Study) -> list[Densities]:
    return [
        _densities(study, prior, case)
        for case in study.shown.cases
        for prior in study.shown.priors_of(case.row)
        if not np.isnan(study.fit(prior, case.component).union.lower[case.row])
    ]
