"""The rows that the model check looks at."""

from typing import NamedTuple

import numpy as np

from luckreport.datafiles import Labels
from luckreport.families.rows import Rows
from luckreport.numerics.arrays import Array, thinned

_CHECKED_ROWS = 1000
_CHECKED_GROUPS = 4


class Observations(NamedTuple):
    """Rows kept for the model check."""

    group: str
    values: Array | None  # as given, where each row is one observation
    n: Array
    tau: Array
    timed: bool


def kept_for_checks(rows: Rows, values: Array | None, by: Labels | None) -> list[Observations]:
    if by and len(by.names) > _CHECKED_GROUPS:
        return []
    everything = [("", np.arange(len(rows.n)))]
    groups = [(name, np.flatnonzero(by.codes == i)) for i, name in enumerate(by.names)] if by else everything
    timed, found = np.broadcast_to(rows.timed, rows.n.shape), []
    for name, members in groups:
        kept = members[thinned(len(members), _CHECKED_ROWS)]
        raw = None if values is None else values[kept]
        found.append(Observations(name, raw, rows.n[kept], rows.tau[kept], bool(timed[kept].any())))
    return found
