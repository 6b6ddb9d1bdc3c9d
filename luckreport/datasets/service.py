"""Times in service, from the dates on which it started and ended."""

from functools import partial

import numpy as np

from luckreport.datafiles import MISSING
from luckreport.datafiles.dates import DateError, Order, is_date, seconds, settled_order
from luckreport.datasets.sources import Source
from luckreport.datasets.spec import DatasetSpec
from luckreport.errors import InputError
from luckreport.families import BaseFamily
from luckreport.families.rows import require
from luckreport.numerics.arrays import Array, array

_DAY = 86400.0
_UNITS = {
    ("second", "sec", "s"): 1.0,
    ("minute", "min"): 60.0,
    ("hour", "hr", "h"): 3600.0,
    ("day", "d"): _DAY,
    ("week", "wk"): 7 * _DAY,
    ("month", "mo"): 365.25 / 12 * _DAY,
    ("year", "yr", "y"): 365.25 * _DAY,
}
_SECONDS = {
    name + plural: length for names, length in _UNITS.items() for name in names for plural in ("", "s")
}


def date_roles(spec: DatasetSpec, family: BaseFamily) -> dict[str, object]:
    """Those that hold a date for each row. Refuses the keys about dates that do not apply."""
    if spec.start is None and spec.end is None:
        if spec.as_of is not None:
            raise InputError("as_of is when a unit without an end was last seen. Add start and end.", "as_of")
        return {}
    if spec.start is None or spec.end is None or spec.values is not None:
        raise InputError("Give start with end, in place of values. An empty end is still running at as_of.")
    if family.discrete or family.value_kind != "number":
        raise InputError(f"Dates give durations, and the {family.name} family takes counts.", "start")
    _unit_length(family)
    roles = {"start": spec.start, "end": spec.end}
    is_one_date = isinstance(spec.as_of, str) and is_date(spec.as_of)
    return roles if spec.as_of is None or is_one_date else roles | {"as_of": spec.as_of}


def _unit_length(family: BaseFamily) -> float:
    unit = family.unit.plural
    if (name := unit.casefold().removeprefix("calendar ")) not in _SECONDS:
        found = f"the unit '{unit}' is not one of calendar time" if unit else "it has none"
        raise InputError(
            f"Dates are turned into the scenario's unit, but {found}. Set unit to seconds, minutes, hours, "
            "days, weeks, months or years.",
            "start",
        )
    return _SECONDS[name]


def dates_of(source: Source, role: str, told: Order | None, settled: Order | None) -> Array:
    """In seconds; nan where a cell is missing."""
    return source.as_numbers(role, partial(seconds, told=told, settled=settled))


def order_in(source: Source, roles: list[str]) -> Order | None:
    """Rows that `where` leaves out can settle it too."""
    table = source.table
    chosen = (cell for role in roles for cell in table.labels[role].names)
    others = (cell for role in roles for cell in sorted(table.left_out.get(role, ())))
    return settled_order(chosen) or settled_order(others)


def running(source: Source) -> Array:
    """The rows without an end."""
    return source.table.labels["end"].among(MISSING)


def read_service(source: Source, spec: DatasetSpec, family: BaseFamily) -> None:
    """Adds `values` to the source. Without a column of outcomes, each end is a failure."""
    table, roles = source.table, list(date_roles(spec, family))
    settled = order_in(source, roles)
    start, end, *last_seen = (dates_of(source, role, spec.dates, settled) for role in roles)
    is_running, has_start = running(source), ~np.isnan(start)
    if spec.as_of is None:
        advice = "a unit without an end is still running. Add as_of, the date on which the data were taken"
        require(~(is_running & has_start), "end", advice)
        as_of = array(np.inf)
    elif last_seen:
        as_of = last_seen[0]
        require(~(is_running & has_start & np.isnan(as_of)), "as_of", "this unit has no end either")
    else:
        try:
            as_of = array(seconds(spec.as_of, spec.dates, settled))
        except DateError as error:
            raise InputError(f"Found {spec.as_of}, but {error}.", "as_of") from None
        # A date without a time covers its whole day.
        require(~(end >= as_of + _DAY), "end", f"that is later than as_of, {spec.as_of}. Correct one of them")
    if not family.censoring:
        require(
            ~(is_running & has_start), "end", f"the {family.name} family takes no unit that is still running"
        )

    flags = table.numbers.get("failed", 1 - table.numbers.get("censored", array(is_running)))
    require(~(is_running & (flags == 1)), "end", "this unit has failed. Fill in when")
    require(
        has_start | (flags != 1), "start", "this row has a failure, which skipping it would hide. Fill it in"
    )
    require(~(end < start), "end", "that is before its start")
    require(~(is_running & (as_of + _DAY <= start)), "start", "that is later than as_of")
    duration = np.maximum(np.where(is_running, as_of, end) - start, 0) / _unit_length(family)

    for role in ("end", "as_of", "start", "failed", "censored"):
        table.missing.pop(role, None)
    table.numbers.pop("censored", None)
    table.numbers["failed"] = np.where(is_running, 0.0, flags)
    table.numbers["values"], table.missing["values"] = (
        duration,
        ~has_start | np.isnan(table.numbers["failed"]),
    )
    for role in roles:
        del table.labels[role]
    if source.columns:
        source.columns["values"] = source.columns["end"]
    if (order := spec.dates or settled) is not None:
        source.readings.append(f"dates read with the {'day' if order == 'dmy' else 'month'} first")
    if spec.as_of is not None and not last_seen:
        source.readings.append(f"as of {spec.as_of}")
    if spec.failed is None and spec.censored is None and family.censoring:
        source.readings.append(f"each end counts as one {family.event.singular}")
