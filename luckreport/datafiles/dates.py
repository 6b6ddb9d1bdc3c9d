"""Dates and times as people and programs write them. Nothing guesses between day and month."""

import calendar
import datetime
import re
from collections.abc import Iterable
from typing import Literal

Order = Literal["dmy", "mdy"]

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {name[:letters]: n for n, name in enumerate(_MONTHS.split(), 1) for letters in (3, 4, 9)}
_CLOCK = (
    r"(?:(?:T|,?\s+|:)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))?\s*(?P<half>[ap]m)?"
    r"\s*(?:Z|UTC|GMT|(?P<zone>[-+]\d\d(?::?\d\d)?))?)?"
)
_YEAR = r"(?P<year>\d{4}|\d\d)"
_FORMS = [
    re.compile(form + _CLOCK, re.IGNORECASE | re.ASCII)
    for form in (
        r"(?P<year>\d{4})(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)",
        rf"(?P<first>\d\d?)(?P<mark>[-/.]) ?(?P<other>\d\d?)(?P=mark) ?{_YEAR}",
        rf"(?P<day>\d\d?)\.?[- /]?(?P<name>[a-z]{{3,9}})[.,]?[- /]?{_YEAR}",
        r"(?P<name>[a-z]{3,9})\.? (?P<day>\d\d?),? (?P<year>\d{4})",
        r"(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)",
    )
]
_EPOCH = datetime.date(1970, 1, 1).toordinal()


class DateError(ValueError):
    """Its message completes "Found 01/02/2024, but ..."."""


def _parts(text: str) -> dict[str, str] | None:
    text = " ".join(text.split())
    return next((match.groupdict() for form in _FORMS if (match := form.fullmatch(text))), None)


def is_date(text: str) -> bool:
    return _parts(text) is not None


def _evident_order(parts: dict[str, str]) -> Order | None:
    first, other = int(parts["first"]), int(parts["other"])
    return "dmy" if first > 12 >= other else "mdy" if other > 12 >= first else None


def settled_order(cells: Iterable[str]) -> Order | None:
    """That of the first cell, with slashes or dashes, whose day is above 12."""
    for cell in cells:
        parts = _parts(cell) if cell[1:3].strip("0123456789") else None  # the year does not come first
        if parts and "first" in parts and parts["mark"] != "." and (order := _evident_order(parts)):
            return order
    return None


def _day_and_month(parts: dict[str, str], order: Order | None) -> tuple[int, int]:
    if "first" not in parts:
        month = parts.get("month") or _MONTH_NUMBERS.get(parts["name"].lower(), 0)
        return int(parts["day"]), int(month)
    first, other = int(parts["first"]), int(parts["other"])
    if order is None and first != other and not (order := _evident_order(parts)):
        raise DateError(
            "it could be day/month or month/day, and no other date settles which. Add dates: dmy if the day "
            "comes first, or dates: mdy if the month does"
        )
    return (other, first) if order == "mdy" else (first, other)


def _time_of_day(parts: dict[str, str]) -> float:
    if not parts["hour"]:
        return 0.0
    hour, minute, second = (
        int(parts["hour"]),
        int(parts["minute"]),
        float((parts["second"] or "0").replace(",", ".")),
    )
    if hour > (12 if parts["half"] else 24) or minute > 59 or second >= 61:
        raise DateError("there is no such time of day")
    if parts["half"]:
        hour = hour % 12 + 12 * (parts["half"].lower() == "pm")
    zone = (parts["zone"] or "+00").replace(":", "")
    ahead = (60 * int(zone[1:3]) + int(zone[3:] or 0)) * (-1 if zone[0] == "-" else 1)
    return 60 * (60 * hour + minute - ahead) + second


def seconds(text: str, told: Order | None = None, settled: Order | None = None) -> float:
    """Since 1970. The order of day and month is the one `told`, else day first with dots, else `settled`.

    >>> seconds("02.01.1970 00:01"), seconds("1/2/1970", settled="mdy"), seconds("2 Jan 1970")
    (86460.0, 86400.0, 86400.0)
    """
    if (parts := _parts(text)) is None:
        if re.fullmatch(r"\d{4,5}([.,]\d+)?", text):
            raise DateError("that is a number, not a date. In a spreadsheet, give the column a date format")
        raise DateError("that is not a date. Write one such as 2024-03-01, 01.03.2024 or 2024-03-01 14:30")
    dotted, year = parts.get("mark") == ".", int(parts["year"])
    if len(parts["year"]) == 2:
        if "first" in parts and not (told or dotted):
            raise DateError(
                "with a year of two digits, year, month and day could be in any order. Add dates: dmy or "
                "dates: mdy, or write the year in full"
            )
        year += 2000 if year < 69 else 1900  # as POSIX does
    order = told or ("dmy" if dotted else settled)
    day, month = _day_and_month(parts, order)
    if not (1 <= month <= 12 and year and 1 <= day <= calendar.monthrange(year, month)[1]):
        reading = f" with the {'month' if order == 'mdy' else 'day'} first" if "first" in parts else ""
        raise DateError(f"there is no such date{reading}")
    if not 1900 < year < 2200:  # such as 1899-12-30 or 9999-12-31
        raise DateError("such a date is a placeholder. For a unit that is still running, leave its end empty")
    return 86400 * (datetime.date(year, month, day).toordinal() - _EPOCH) + _time_of_day(parts)
