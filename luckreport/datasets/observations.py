"""What the checks of the model keep of a dataset's rows. Every row counts, and the result stays small."""

from typing import NamedTuple

import numpy as np

from luckreport.datafiles import Labels
from luckreport.datasets.scatter import Scatter
from luckreport.families.rows import Rows
from luckreport.numerics.arrays import Array, array

CHECKED_GROUPS = 100
KEPT_ROWS = 1000


class Tally(NamedTuple):
    """Single observations in rising order, with how many of each failed and how many were censored.

    An entry is one distinct value or, where there are thousands, a run of neighbouring values. Runs keep
    their counts and their totals of τ, so whatever is cut between runs is as exact as the rows themselves.
    """

    first: Array  # the least value of each entry
    last: Array  # and the greatest
    failed: Array  # the number observed in full
    censored: Array
    failed_tau: Array  # the mean statistic of those, or 0 if there are none
    censored_tau: Array
    share: Array  # the Kaplan-Meier estimate of P(X <= last)
    effective_n: Array  # Peto's: the size of a complete sample that is about as precise there

    def between_runs(self, x: Array) -> Array:
        """`x`, moved up to the end of any run that it would split."""
        run = np.maximum(np.searchsorted(self.first, x, side="right") - 1, 0)
        return np.where((self.first[run] <= x) & (x < self.last[run]), self.last[run], x)


class Observations(NamedTuple):
    """The rows of one group, or of the whole dataset if `group` is empty."""

    group: str
    size: float  # the number of rows, with their repeats
    scatter: Scatter
    rows: Rows | None  # those with n > 0, if they are few enough to simulate one by one
    tally: Tally | None  # where each row is one value
    group_sizes: Array | None = None  # of a whole dataset: `size` for each of its groups


def _run_starts(failed: Array) -> Array:
    """Runs are short in the tails, and wherever failures are rare among censored values."""
    if len(failed) <= 2 * KEPT_ROWS:
        return np.arange(len(failed))
    shares = np.sin(np.linspace(0, np.pi / 2, KEPT_ROWS)) ** 2
    failures = np.flatnonzero(failed)
    if len(failures) > KEPT_ROWS:
        failures = failures[(shares * (len(failures) - 1)).round().astype(int)]
    ends = np.union1d((shares * (len(failed) - 1)).round().astype(int), failures)
    return np.append(0, ends[:-1] + 1)


def tally_of(values: Array, n: Array, tau: Array, repeats: Array) -> Tally:
    distinct, entry = np.unique(values, return_inverse=True)
    failing, surviving = repeats * n, repeats * (1 - n)
    failed, censored = np.bincount(entry, failing), np.bincount(entry, surviving)
    at_risk = (failed + censored)[::-1].cumsum()[::-1]
    log_survival = np.log1p(-failed / at_risk).cumsum()

    starts = _run_starts(failed)
    ends = np.append(starts[1:], len(distinct)) - 1
    survival_before = np.exp(np.where(ends > 0, log_survival[ends - 1], 0.0))
    failed, censored = np.add.reduceat(failed, starts), np.add.reduceat(censored, starts)
    return Tally(
        first=distinct[starts],
        last=distinct[ends],
        failed=failed,
        censored=censored,
        failed_tau=np.add.reduceat(np.bincount(entry, failing * tau), starts) / np.maximum(failed, 1),
        censored_tau=np.add.reduceat(np.bincount(entry, surviving * tau), starts) / np.maximum(censored, 1),
        share=np.abs(np.expm1(log_survival[ends])),
        effective_n=at_risk[ends] / survival_before,
    )


def _observations(group: str, rows: Rows, values: Array | None, members: Array) -> Observations:
    n, tau, repeats = rows.n[members], rows.tau[members], array(rows.repeats)[members]
    scatter, few, tally = Scatter.of(n, tau, repeats), None, None
    if scatter.rows <= KEPT_ROWS:
        used = np.flatnonzero(n > 0)
        used = used[np.lexsort((tau[used], n[used]))]  # so that their order does not change a simulation
        few = Rows(n[used], tau[used], repeats=repeats[used])
    if values is not None and len(n):
        tally = tally_of(values[members], n, tau, repeats)
    return Observations(group, float(repeats.sum()), scatter, few, tally)


def kept_for_checks(rows: Rows, values: Array | None, by: Labels | None) -> list[Observations]:
    """The whole dataset, and then each of its groups unless they are too many."""
    repeats = np.broadcast_to(array(rows.repeats), rows.n.shape)
    rows, present = rows._replace(repeats=repeats), repeats > 0
    whole = _observations("", rows, values, present)
    if not by:
        return [whole]
    kept = [whole._replace(group_sizes=np.bincount(by.codes, repeats, len(by.names)))]
    if len(by.names) <= CHECKED_GROUPS:
        order = np.argsort(by.codes.astype(np.int16), kind="stable")  # a radix sort, for this type
        starts = np.searchsorted(by.codes[order], np.arange(1, len(by.names)))
        for name, members in zip(by.names, np.split(order, starts), strict=True):
            kept.append(_observations(name, rows, values, members[present[members]]))
    return kept
