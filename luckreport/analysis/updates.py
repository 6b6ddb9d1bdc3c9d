"""The update of single priors, as a textbook writes it: Beta(8, 2) → Beta(14, 8)."""

from typing import NamedTuple

import numpy as np

from luckreport.analysis.shown import Case
from luckreport.analysis.study import Study
from luckreport.families.base import Textbook
from luckreport.numerics.arrays import Array
from luckreport.priors.region import PriorSet


class Update(NamedTuple):
    bound: str  # "lowest" or "highest": the estimate that a member of a set gives; empty for a single prior
    prior: Textbook | None  # None for the limit in which n0 falls to 0
    posterior: Textbook


def strength_of(n0: float | Array, prior: PriorSet) -> float:
    """A member's n0, with 0 in place of the tiny one that stands in for that limit."""
    return 0.0 if prior.n0.lower == 0 and n0 < 1e-12 * prior.n0.upper else float(n0)


def updates(study: Study, case: Case, prior: str) -> list[Update]:
    """Of a conjugate prior, or of the two members of a conjugate set that bound its estimate."""
    fit = study.fit(prior, case.component)
    bounds = fit.estimates["mean"].take(case.row)
    if not np.isfinite(bounds.lower):
        bounds = fit.estimates["median"].take(case.row)
    if not fit.plane or np.isnan(bounds.lower):
        return []
    members = (
        {"": bounds.lower_at}
        if fit.prior.is_single
        else {"lowest": bounds.lower_at, "highest": bounds.upper_at}
    )
    found = []
    for bound, member in members.items():
        state = fit.posteriors(case.row).point_of(member)
        is_limit = strength_of(state.n0, fit.prior) == 0 < state.n0
        before = None if is_limit else fit.family.as_textbook(state.before_data())
        if is_limit:
            state = state._replace(n0=0.0, tau0=0.0)
        found.append(Update(bound, before, fit.family.as_textbook(state)))
    return found
