"""Each case across all of its priors."""

from typing import NamedTuple

import numpy as np

from luckreport.analysis.shown import Case
from luckreport.analysis.study import Study
from luckreport.fields import Span


class Hull(NamedTuple):
    """Over the priors that give a proper distribution."""

    priors: list[str]
    is_single: bool  # there is just one distribution
    means: Span
    union: Span
    least_width: float  # of any one prior's union
    dependence: float  # the range of means as a share of the union's width; nan if there is no choice
    sd_ratio: float  # the largest standard deviation over the smallest


def hull(study: Study, row: int, about: str | tuple[int, ...] = ()) -> Hull | None:
    """About the parameter, a component, or a sum of categories."""
    paired = {prior: study.fit(prior, about) for prior in study.rows.priors_of(row)}
    fits = {prior: fit for prior, fit in paired.items() if not np.isnan(fit.union.lower[row])}
    if not fits:
        return None
    means = np.array([fit.estimate.take(row).ends for fit in fits.values()])
    unions = np.array([fit.union.take(row).ends for fit in fits.values()])
    sds = np.array([fit.estimates["sd"].take(row).ends for fit in fits.values()])
    spreads, places = sds, (means, unions)
    if study.family.estimated_by == "median":  # its tails are so long that only ratios compare
        places = (np.log(means), np.log(unions))
        spreads = np.diff(places[1])
    is_single = len(fits) == 1 and all(fit.prior.is_single for fit in fits.values())
    measurable = len(fits) == len(paired) and np.isfinite(means).all() and 0 < np.ptp(unions) < np.inf
    return Hull(
        priors=list(fits),
        is_single=is_single,
        means=Span(means.min(), means.max()),
        union=Span(unions.min(), unions.max()),
        least_width=float(np.nan_to_num(np.diff(unions), nan=np.inf).min()),
        dependence=float(np.ptp(places[0]) / np.ptp(places[1])) if measurable and not is_single else np.nan,
        sd_ratio=float(spreads.max() / spreads.min()),
    )


def hulls(study: Study) -> dict[Case, Hull | None]:
    return {case: hull(study, case.row, case.component) for case in study.cases}
