"""Whether a rate rises or falls along the rows of counts."""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import special

from luckreport.datafiles import Labels
from luckreport.datafiles.dates import is_date
from luckreport.datasets.service import dates_of, order_in
from luckreport.datasets.sources import Source
from luckreport.datasets.spec import DatasetSpec
from luckreport.errors import InputError
from luckreport.families import BaseFamily, Family
from luckreport.families.rows import Rows, require
from luckreport.fields import parse_number
from luckreport.numerics.arrays import Array, array


class Trend(NamedTuple):
    """The score test for a slope in the log of a rate, or in the log odds (Cochran and Armitage).

    There is an entry for the whole dataset, in which each group keeps its own level, and one for each group.
    """

    z: Array  # above 0 where events become more frequent; nan without events, or with only one time

    @property
    def p(self) -> Array:
        """Two-sided."""
        return array(2 * special.ndtr(-np.abs(self.z)))

    @classmethod
    def of(cls, family: BaseFamily, rows: Rows, times: Array, by: Labels | None) -> "Trend":
        codes = by.codes if by else np.zeros(len(times), int)
        size, events = (rows.n, rows.tau) if family.discrete else (rows.tau, rows.n)

        def total(values: Array) -> Array:
            return array(np.bincount(codes, values * rows.repeats))

        times = (times - times.min()) / (np.ptp(times) or 1.0)
        rate = np.nan_to_num(total(events) / total(size))
        centred = times - np.nan_to_num(total(size * times) / total(size))[codes]
        centred[np.abs(centred) < 1e-12] = 0
        variance = family.variance(rate) if isinstance(family, Family) and family.discrete else rate
        score, information = total(events * centred), variance * total(size * centred**2)
        if by:
            score, information = np.append(score.sum(), score), np.append(information.sum(), information)
        return cls(np.where(information > 0, score / np.sqrt(information), np.nan))


def _time(decimal: str | None, cell: str) -> float:
    try:
        return parse_number(cell.replace(",", ".") if decimal == "," else cell)
    except ValueError:
        raise ValueError("a time is a number, such as 2024, or a date") from None


def read_times(source: Source, spec: DatasetSpec, family: BaseFamily) -> None:
    """Turns the role `trend` into numbers. It may hold dates."""
    table = source.table
    if not ((isinstance(family, Family) and family.discrete) or spec.time is not None):
        raise InputError("A trend is tested in rows of counts, such as events with exposure.", "trend")
    if any(is_date(cell) for cell in table.labels["trend"].names[:100]):
        times = dates_of(source, "trend", spec.dates, order_in(source, ["trend"]))
    else:
        times = source.as_numbers("trend", partial(_time, spec.decimal))
    table.missing.pop("trend", None)
    is_skipped = np.any([np.zeros(len(times), bool), *table.missing.values()], axis=0)
    require(~np.isnan(times) | is_skipped, "trend", "each row of counts needs its time")
    if len(np.unique(times[~is_skipped])) < 2:
        raise InputError("A trend needs rows with at least two different times.", "trend")
    table.numbers["trend"] = times
    del table.labels["trend"]
