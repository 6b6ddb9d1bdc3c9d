"""The ranges over which curves are computed, shared by all priors so that they can be compared."""

from typing import NamedTuple

import numpy as np

from luckreport.analysis.fit import Fit
from luckreport.analysis.study import Study
from luckreport.fields import Span
from luckreport.inference.model import Model
from luckreport.numerics.arrays import Array, array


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


class Axis(NamedTuple):
    lower: float
    upper: float
    log: bool = False

    def grid(self, points: int) -> Array:
        return (np.geomspace if self.log else np.linspace)(self.lower, self.upper, points)


def parameter_ranges(study: Study) -> dict[str, Axis]:
    """By component: the posteriors in full, and the bulk of the priors if it is near."""
    rows, ranges = np.array(study.leading or [0]), {}
    paired = np.array([study.meets(prior, rows) for prior in study.scenario.priors])[:, None]
    for component in study.components:
        fits = [study.fit(prior, component) for prior in study.scenario.priors]
        unions = array([fit.hdi[:2] for fit in fits])
        medians = array([fit.estimates["median"][:2] for fit in fits])
        updated = [np.where(paired, bounds[..., rows], np.nan) for bounds in (unions, medians)]
        core = np.concatenate(updated, axis=None)
        if np.isinf(core).any():  # priors that fade to n0 = 0
            firm = [Model(fit.family, fit.prior.without_faint()).central() for fit in fits]
            core = np.append(core, [interval[:2] for interval in firm])
        prior = np.concatenate([medians[..., 0], (unions[..., 0] + 2 * medians[..., 0]) / 3], axis=None)
        domain = study.family.parameter.domain
        span = reaching(core, prior, domain, 0.15)
        nearly_all = span.upper - span.lower > 0.7 * (domain[1] - domain[0])
        ranges[component] = Axis(*(domain if nearly_all else span))
        # One scale cannot show distributions that lie orders of magnitude apart, unless it is logarithmic.
        tops = padded(updated[0][:, 1].ravel(), domain, 0)
        if domain == (0, np.inf) and 1e-200 < 30 * tops.lower < tops.upper < 1e200:
            lowest = max(float(np.nanmin(core)), tops.lower / 100)
            ranges[component] = Axis(lowest / 2, tops.upper * 2, log=True)
    return ranges


def weighty(study: Study, fits: list[Fit], rows: Array) -> list[Fit]:
    """Without the priors that count for next to nothing: their y0 can lie orders of magnitude away."""
    n = study.sample.n[rows].max(initial=0)
    return [fit for fit in fits if fit.prior.n0.upper > 1e-4 * n] or fits


def y_range(
    study: Study, priors: list[str], rows: Array, categories: str | tuple[int, ...], *more: float
) -> Span:
    """Values of y around the priors' expectations and the sample means."""
    fits = [study.fit(prior, categories) for prior in priors]
    sample = fits[0].sample.take(rows)
    expected = [end for fit in weighty(study, fits, rows) for end in array(fit.y.take(0)[:2])]
    updated = [array(study.fit(prior, categories).y.take(study.rows_of(prior, rows))[:2]) for prior in priors]
    values = np.concatenate([*updated, expected, sample.mean, more], axis=None)
    centre = np.nanmedian(
        np.append(values, values[np.isfinite(values)][0] if np.isfinite(values).any() else 0.5)
    )
    noise = np.sqrt(study.family.variance(array(centre)) / max(sample.n.max(initial=0), 1))
    if study.family.free_spread:
        noise = noise * fits[0].prior.sd0.upper
    return padded([*values, centre - noise, centre + noise], study.family.y_domain, 0.5)
