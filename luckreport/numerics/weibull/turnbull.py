"""The share that has failed by each age, without any model, where inspections found some of the failures."""

import numpy as np

from luckreport.numerics.arrays import Array, distinct_rows
from luckreport.numerics.weibull.records import Lifetimes

_TOLERANCE = 1e-8  # of the change in one round, over the share that fails at all
_WORK = 50_000_000  # rounds times cells. Only overlapping intervals converge slowly, and those are few.


def turnbull(lives: Lifetimes) -> tuple[Array, Array, Array]:
    """The starts and ends of the cells in which failures can lie, and the share failed by each end.

    A cell runs from some unit's `after` to the very next `before`. Within it the estimate is undefined
    (Turnbull 1976, JRSS B 38). Each round shares the failures among their cells by the present estimate, and
    then takes the product limit. That converges far sooner than sharing out the survivors too.
    """
    after, before, count = lives
    # At one age, an exact failure starts first, then intervals end, and then others start.
    ages = np.concatenate([after, before])
    kinds = np.concatenate([np.where(after == before, 0, 2), np.ones(len(before), int)])
    (kind, age), place = distinct_rows(kinds, ages)
    opens = np.flatnonzero((kind[:-1] != 1) & (kind[1:] == 1))
    first, beyond = np.searchsorted(opens, place).reshape(2, -1)
    failed, cells = np.isfinite(before), len(opens)
    survivors = np.bincount(first[~failed], count[~failed], cells + 1)[::-1].cumsum()[::-1][1:]
    first, beyond, count = first[failed], beyond[failed], count[failed]

    share = np.arange(cells + 1) / cells
    for _ in range(max(_WORK // (cells + len(count) + 2000), 50)):
        weight = count / np.maximum(share[beyond] - share[first], 1e-300)
        covering = (np.bincount(first, weight, cells + 1) - np.bincount(beyond, weight, cells + 1)).cumsum()
        failures = np.maximum(np.diff(share) * covering[:-1], 0)
        hazard = failures / np.maximum(failures[::-1].cumsum()[::-1] + survivors, 1e-300)
        share, previous = np.append(0, np.abs(np.expm1(np.log1p(-np.minimum(hazard, 1)).cumsum()))), share
        if np.abs(share - previous).max() <= _TOLERANCE * share[-1]:
            break
    kept = np.isfinite(age[opens + 1]) & (np.diff(share) > 1e-5 * share[-1] / cells)
    return age[opens][kept], age[opens + 1][kept], share[1:][kept]
