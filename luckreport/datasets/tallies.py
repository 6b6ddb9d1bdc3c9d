"""Blank cells in columns that count events. A log often leaves a count of 0 unwritten."""

import numpy as np

from luckreport.datasets.sources import Source
from luckreport.datasets.spec import DatasetSpec
from luckreport.errors import InputError
from luckreport.families import BaseFamily
from luckreport.families.rows import require

_LOW_COUNT = 5


def tally_roles(spec: DatasetSpec, family: BaseFamily) -> list[str]:
    """The dataset's roles that count events."""
    roles: list[str] = [role for role in ("successes", "failures", "events") if role in spec.roles()]
    if spec.values is not None and family.discrete and family.value_kind == "number":
        roles.append("values")
    return roles + [f"counts.{name}" for name in spec.counts or {}]


def read_blank_tallies(source: Source, spec: DatasetSpec, roles: list[str]) -> None:
    """Reads blanks as 0 under `blank: no`, and refuses those that look like it without."""
    if spec.blank == "yes":
        raise InputError("A blank count is either 0 or unknown. Write blank: no, or blank: skip.", "blank")
    table = source.table
    lacks_more = np.zeros(len(table.rows), bool)
    for other in table.missing.keys() - set(roles):
        lacks_more |= table.missing[other]
    for role in (role for role in roles if role in table.blank and spec.blank != "skip"):
        counts, blank = table.numbers[role], table.blank[role] & ~lacks_more
        if spec.blank is None:
            # Low counts come with zeros. Where none is written, many blanks are those zeros.
            many = blank.sum() >= max(2, len(blank) / 4)
            if many and (counts <= _LOW_COUNT).any() and not (counts == 0).any():
                advice = "it may mean 0. If so, add blank: no. If it is unknown, add blank: skip"
                require(~blank, role, f"no count in the column is written as 0, so {advice}")
        elif blank.any():
            table.numbers[role], table.missing[role] = (
                np.where(blank, 0.0, counts),
                table.missing[role] & ~blank,
            )
            source.readings.append(f"{blank.sum():,} blank in {source.columns[role]} read as 0")
