"""The ranges over which curves are computed, shared by all priors so that they can be compared."""

from typing import NamedTuple

import numpy as np

from luckreport.analysis.fit import Fit
from luckreport.analysis.study import Study
from luckreport.datasets.sample import NO_DATA
from luckreport.fields import Span
from luckreport.numerics.arrays import Array, array
from luckreport.scenario.rows import BEFORE_DATA


def padded(values: Array | list[float], domain: tuple[float, float], share: float) -> Span:
    """The finite values' range, widened by a share of its width and cut to the domain."""
    finite = array(values)[np.isfinite(values)]
    lower, upper = (
        (finite.min(), finite.max()) if finite.size else (max(domain[0], -1.0), min(domain[1], 1.0))
    )
    pad = share * ((upper - lower) or abs(upper) or 1.0)
    return Span(float(max(lower - pad, domain[0])), float(min(upper + pad, domain[1])))


def reaching(core: Array, others: Array, domain: tuple[float, float], share: float) -> Span:
    """The range of `core`, extended towards `others` by at most twice its width."""
    inner = padded(core, domain, 0.0)
    reach = 2 * (inner.upper - inner.lower)
    return padded([*inner, *np.clip(others, inner.lower - reach, inner.upper + reach)], domain, share)


class PlotRange(NamedTuple):
    lower: float
    upper: float
    log: bool = False

    def grid(self, points: int) -> Array:
        return (np.geomspace if self.log else np.linspace)(self.lower, self.upper, points)


def parameter_ranges(study: Study) -> dict[str, PlotRange]:
    """By component: the posteriors in full, and the bulk of the priors if it is near."""
    rows, ranges = np.array(study.rows.reported), {}
    for component in study.components:
        fits = [study.fit(prior, component) for prior in study.scenario.units]
        # Each is indexed by prior, side and row.
        unions = array([fit.union.ends for fit in fits])
        medians = array([fit.estimates["median"].ends for fit in fits])
        core = np.concatenate([unions[..., rows], medians[..., rows]], axis=None)
        if np.isinf(core).any():  # priors that fade to n0 = 0
            firm = [fit.varied(fit.prior.without_faint(), NO_DATA).central(0.95) for fit in fits]
            core = np.append(core, [interval.ends for interval in firm])
        prior_medians = medians[..., BEFORE_DATA]
        prior = np.append(prior_medians, (unions[..., BEFORE_DATA] + 2 * prior_medians) / 3)
        domain = study.family.parameter.domain
        span = reaching(core, prior, domain, 0.15)
        nearly_all = span.upper - span.lower > 0.7 * (domain[1] - domain[0])
        ranges[component] = PlotRange(*(domain if nearly_all else span))
        # One scale cannot show distributions that lie orders of magnitude apart, unless it is logarithmic.
        tops = padded(unions[:, 1, rows].ravel(), domain, 0)
        if domain == (0, np.inf) and 1e-200 < 30 * tops.lower < tops.upper < 1e200:
            lowest = max(float(np.nanmin(core)), tops.lower / 100)
            ranges[component] = PlotRange(lowest / 2, tops.upper * 2, log=True)
        elif study.family.estimated_by == "median" and 1e-200 < 10 * np.nanmin(core) < tops.upper < 1e200:
            ranges[component] = PlotRange(float(np.nanmin(core)) / 2, tops.upper * 2, log=True)  # a long tail
    return ranges


def weighty(study: Study, fits: list[Fit], rows: Array) -> list[Fit]:
    """Without the priors that count for next to nothing: their y0 can lie orders of magnitude away."""
    n = study.rows.sample.n[rows].max(initial=0)
    return [fit for fit in fits if fit.prior.n0.upper > 1e-4 * n] or fits


def y_range(
    study: Study, priors: list[str], rows: Array, categories: str | tuple[int, ...], *more: float
) -> Span:
    """Values of y around the priors' expectations and the sample means."""
    fits = [study.fit(prior, categories) for prior in priors]
    sample = fits[0].sample.take(rows)
    planes = [fit.plane for fit in fits if fit.plane]
    expected = [fit.plane.y.take(BEFORE_DATA).ends for fit in weighty(study, fits, rows) if fit.plane]
    updated = [plane.y.take(rows).ends for plane in planes]
    values = np.concatenate([*updated, *expected, sample.mean, more], axis=None)
    finite = values[np.isfinite(values)]
    centre = np.nanmedian(np.append(values, finite[0] if len(finite) else 0.5))
    sd = planes[0].posteriors.statistic_sd(centre) if planes else 0.0
    noise = sd / np.sqrt(max(sample.n.max(initial=0), 1))
    return padded([*values, centre - noise, centre + noise], study.family.y_domain, 0.5)
