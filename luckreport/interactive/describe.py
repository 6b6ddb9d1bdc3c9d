"""What a model is, in one line."""

from typing import Any

import numpy as np

from luckreport.datasets.sample import NO_DATA
from luckreport.fields import Span
from luckreport.numerics.arrays import Array, array
from luckreport.posteriors import ConjugateSet, PosteriorSet
from luckreport.search.bounds import brief
from luckreport.wording import rounding
from luckreport.wording.textbook import textbook_words


def _range(ends: Span) -> str:
    lower, upper = ends
    if np.ndim(lower) or np.ndim(upper):
        return brief(lower) if np.array_equal(lower, upper) else f"{brief(lower)} to {brief(upper)}"
    return rounding.stated(lower, upper)


def _conjugate(posteriors: ConjugateSet, is_array: bool) -> list[str]:
    """Before the data, and after any."""
    prior, sample, family = posteriors.prior, posteriors.sample, posteriors.family
    if not is_array and prior.is_single:
        state = sample.updating(prior.n0_for(sample.timed)[0], _tau0(posteriors), prior.sd0.lower)
        return [textbook_words(family.as_textbook(each)) for each in (state.before_data(), state)]
    name = family.as_textbook(NO_DATA.updating(1.0, 0.5, 1.0)).name
    before = f"{name} priors with n0 {_range(prior.n0)} and y0 {_range(prior.y0)}"
    if is_array:
        return [before, f"n {brief(sample.n)}, tau {brief(sample.tau)}"]
    y, strengths = posteriors.y(), Span(prior.n0.lower + float(sample.n), prior.n0.upper + float(sample.n))
    return [before, f"n {_range(strengths)} and y {rounding.span(y.lower, y.upper)}"]


def _tau0(posteriors: ConjugateSet) -> Array:
    (region,) = posteriors.prior.regions
    strength = np.asarray(region.knots[0])
    return array(strength * region.edges(strength, *region.parameters)[0])


@np.errstate(all="ignore")
def described(posteriors: PosteriorSet[Any], statement: str, has_data: bool) -> str:
    """Such as "Beta(6, 2) → Beta(6, 18)". A prior that is not conjugate is given by its `statement`."""
    sample = posteriors.sample
    if isinstance(posteriors, ConjugateSet):
        is_array = any(map(np.ndim, posteriors.arrays)) or bool(posteriors.family.known_shape)
        stages = _conjugate(posteriors, is_array)
    else:
        family = posteriors.family
        data = f"n {brief(sample.n)}, tau {brief(sample.tau)}" if family.has_statistic else "life data"
        stages = [f"Prior for the {family.parameter.words} ({statement})", f"updated with {data}"]
    return " → ".join(stages if has_data else stages[:1])
