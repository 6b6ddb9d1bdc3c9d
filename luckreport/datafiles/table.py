"""What a caller asks for, and what it gets."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

# Reasons for skipping a row that can bias a result, so that reports point them out.
EMPTY = "empty or NA"
OTHER_CASE = "matched by where only in another case"

Kind = Literal["number", "flag", "label", "number_or_flag"]


@dataclass(frozen=True)
class Column:
    name: str  # as the scenario typed it
    kind: Kind


@dataclass(frozen=True)
class Labels:
    codes: NDArray[np.intp]
    names: list[str]  # in order of first appearance among the used rows


@dataclass(frozen=True)
class Table:
    numbers: dict[str, NDArray[np.float64]]  # by role; flags as 0.0 and 1.0
    labels: dict[str, Labels]  # by role
    rows: NDArray[np.int64]  # of the used rows, as an editor or spreadsheet numbers them
    skipped: dict[str, int]  # reason -> count
