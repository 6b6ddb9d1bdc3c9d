"""How a dataset's roles become rows of sufficient statistics."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from luckreport.errors import LuckError
from luckreport.numerics.arrays import Array, Mask, Values

Columns = Mapping[str, Array]
FRACTIONAL_ROLES = ("events", "successes", "failures", "trials", "demands", "counts")


class Fractional(dict[str, Array]):
    """Columns in which `FRACTIONAL_ROLES` need not be whole. The likelihood takes them as powers."""


class Rows(NamedTuple):
    """Each row is one observation, or a summary of several."""

    n: Array
    tau: Array
    ss: Values = 0.0  # squared deviations within the row
    log_base: Values = 0.0  # log a(x): the part of the density that is free of the parameter
    timed: Mask = False  # observation stopped at a time, so the number of failures is what is random
    repeats: Values = 1.0  # how many identical rows this one stands for
    before: Values = np.nan  # of a failure that an inspection found: its latest time. τ is of its earliest.

    def take(self, index: Array) -> "Rows":
        return Rows._make(np.broadcast_to(part, self.n.shape)[index] for part in self)


class Layout(NamedTuple):
    """One way to give data: the roles it needs, and how to read them."""

    roles: tuple[str, ...]
    read: Callable[[Columns], Rows]
    observed: bool = False  # rows are observations, in their order, and not a summary


class RowError(LuckError):
    def __init__(self, message: str, role: str, index: int) -> None:
        super().__init__(message)
        self.role, self.index = role, index


def require(holds: Array, role: str, message: str) -> None:
    """Refuse the first row that breaks a rule. The message completes "Found -4, but ..."."""
    if not holds.all():
        raise RowError(message, role, int(np.argmin(holds)))


def counts(columns: Columns, role: str) -> Array:
    values = columns[role]
    if role in FRACTIONAL_ROLES and isinstance(columns, Fractional):
        return amounts(columns, role)
    require(values >= 0, role, "a count is a whole number, 0 or more")
    hint = ". If it is an estimate, add fractional: true" if role in FRACTIONAL_ROLES else ""
    require(values % 1 == 0, role, f"a count is a whole number, 0 or more{hint}")
    return values


def amounts(columns: Columns, role: str) -> Array:
    require(columns[role] >= 0, role, "it cannot be negative")
    return columns[role]


def failure_flags(columns: Columns) -> Array:
    """1 for each of the `values` that ended in a failure, and 0 for one that is censored."""
    return columns.get("failed", 1 - columns.get("censored", np.zeros(len(columns["values"]))))


def require_representable(statistic: Array, is_exactly_zero: Array, role: str) -> None:
    in_range = (statistic < 1e280) & ((statistic > 1e-280) | is_exactly_zero)
    require(in_range, role, "its statistic leaves floating-point range. Use another unit")


def whole_total(n: Array, columns: Columns) -> Array:
    """n times the mean, where the statistic is a count."""
    total = n * amounts(columns, "mean")
    whole = total.round()
    close = np.abs(total - whole) <= 1e-9 + 1e-14 * whole
    require(close, "mean", "n × mean must be a whole count. Write the mean as a fraction, such as 4/12")
    return whole
