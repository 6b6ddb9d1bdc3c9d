"""What bounds on a probability say about a threshold."""

from enum import StrEnum

import numpy as np

from luckreport.numerics.arrays import Array, Values


class Verdict(StrEnum):
    NONE = ""  # there is no threshold, or no proper distribution
    MET = "met"  # by every prior
    UNDECIDED = "undecided"
    NOT_MET = "not_met"  # by any


def margin(probability: Values, threshold: float) -> Array:
    """0 or more where a probability reaches a threshold. One that equals it, up to rounding, does."""
    return np.asarray(probability - threshold * (1 - 1e-13))


def verdict_at_most(lower: Values, upper: Values, most: float | None) -> Array:
    """For a chance that must not exceed `most`."""
    if most is None:
        return verdict(lower, upper, None)
    with np.errstate(divide="ignore", over="ignore"):
        return verdict(np.divide(most, upper), np.divide(most, lower), 1.0)


def verdict(lower: Values, upper: Values, threshold: float | None) -> Array:
    """An array of `Verdict` values."""
    if threshold is None:
        return np.full(np.shape(lower), Verdict.NONE)
    cases = [np.isnan(lower), margin(lower, threshold) >= 0, margin(upper, threshold) < 0]
    return np.select(cases, [Verdict.NONE, Verdict.MET, Verdict.NOT_MET], Verdict.UNDECIDED)
