"""The update of single priors, as a textbook writes it: Beta(8, 2) → Beta(14, 8)."""

from typing import NamedTuple

import numpy as np

from luckreport.analysis.fit import Fit
from luckreport.analysis.shown import Case
from luckreport.analysis.study import Study
from luckreport.families.base import Textbook
from luckreport.numerics.arrays import Array
from luckreport.numerics.mixture import Mixture
from luckreport.priors.sets import PriorSet
from luckreport.search.bounds import Member


class Update(NamedTuple):
    bound: str  # which member of a set it is, such as "lowest", by its estimate; empty for a single prior
    prior: Textbook | None  # None for the limit in which n0 falls to 0
    posterior: Textbook
    weights: tuple[float, float] | None = None  # of a part of a mixture, before and after


def strength_of(n0: float | Array, prior: PriorSet) -> float:
    """A member's n0, with 0 in place of the tiny one that stands in for that limit."""
    return 0.0 if prior.n0.lower == 0 and n0 < 1e-12 * prior.n0.upper else float(n0)


def _of_parts(fit: Fit, row: int, member: Member) -> list[Update]:
    after = fit.posteriors(row)
    laws = [own.distribution(own.point_of(member)) for own in (after.before_data(), after)]
    parts = after.conjugate_parts(after.point_of(member))
    weights = np.exp([law.log_weights for law in laws if isinstance(law, Mixture)]).T.tolist()
    return [
        Update("", fit.family.as_textbook(part.before_data()), fit.family.as_textbook(part), (first, last))
        for part, (first, last) in zip(parts, weights, strict=False)
    ]


def updates(study: Study, case: Case, prior: str) -> list[Update]:
    """Of a conjugate prior, of each part of a mixture, or of the two members that bound a set's estimate."""
    fit = study.fit(prior, case.component)
    bounds = fit.estimates["mean"].take(case.row)
    if not np.isfinite(bounds.lower):
        bounds = fit.estimates["median"].take(case.row)
    if np.isnan(bounds.lower) or not fit.family.has_statistic:
        return []
    if not fit.prior.is_conjugate:
        return _of_parts(fit, case.row, bounds.lower_at) if fit.prior.is_single else []
    members = (
        {"": bounds.lower_at}
        if fit.prior.is_single
        else {"lowest": bounds.lower_at, "highest": bounds.upper_at}
    )
    if not fit.prior.is_single and np.isclose(bounds.lower, bounds.upper, rtol=1e-12, atol=0):
        sds = fit.estimates["sd"].take(case.row)
        members = {"most sure": sds.lower_at, "least sure": sds.upper_at}
    found = []
    for bound, member in members.items():
        state = fit.posteriors(case.row).point_of(member)
        is_limit = strength_of(state.n0, fit.prior) == 0 < state.n0
        before = None if is_limit else fit.family.as_textbook(state.before_data())
        if is_limit:
            state = state._replace(n0=0.0, tau0=0.0)
        found.append(Update(bound, before, fit.family.as_textbook(state)))
    return found
