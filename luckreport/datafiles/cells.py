"""Cells are text, whichever file they come from. This is what all readers know about them."""

import datetime
import re
import unicodedata
from collections.abc import Collection, Mapping
from itertools import product

import numpy as np
from numpy.typing import NDArray

Cells = NDArray[np.object_]
Mask = NDArray[np.bool_]
Floats = NDArray[np.float64]

MISSING = frozenset(  # each word in every mix of upper and lower case
    "".join(letters)
    for word in ("", "na", "n/a", "n.a.", "#n/a")
    for letters in product(*zip(word, word.upper(), strict=True))
) | {".", "NaN", "nan", "NAN"}
# With what German, French and Spanish spreadsheets save. No T or F: in life data, F means failed.
FLAGS: Mapping[str, float] = {
    **dict.fromkeys(["1", "yes", "y", "true", "ja", "wahr", "oui", "vrai", "sí", "verdadero"], 1.0),
    **dict.fromkeys(["0", "no", "n", "false", "nein", "falsch", "non", "faux", "falso"], 0.0),
}
# What a spreadsheet shows in place of a value.
ERROR = re.compile(r"#(?:[A-Z][A-Z/0_]+[!?]|N/A|NV|#{3,})")
UNCALCULATED = "#UNCALCULATED!"
NUMERIC = re.compile(r"[-+−]?[.,]?\d[\d.,'’\s]*(?:[eE][-+]?\d+)?")


class Stored(str):
    """A number of a workbook or SAS file. Unlike typed text, it always has a decimal point."""

    __slots__ = ()

    def strip(self, chars: str | None = None, /) -> "Stored":
        return self  # `str.strip` would return plain text


def as_cell(value: object) -> str:
    """A stored value as text. Spreadsheets show 15 digits, so that 0.1 + 0.2 is 0.3."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float | int):
        return Stored(f"{value:.15g}" if abs(value) < 1e15 else repr(value).removesuffix(".0"))
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(value)


def array(cells: list[str]) -> Cells:
    return np.fromiter(cells, object, len(cells))


def among(cells: Cells, words: Collection[str]) -> Mask:
    if not words:
        return np.zeros(len(cells), bool)
    return np.fromiter(map(words.__contains__, cells), bool, len(cells))


def fold(name: str) -> str:
    """A name without its case, spacing, invisible marks and Unicode form."""
    visible = re.sub("[\ufeff\u200b-\u200f]", "", name)
    return " ".join(unicodedata.normalize("NFKC", visible).casefold().split())


def shown(cell: str) -> str:
    """A cell as a message quotes it: short, and on one line."""
    text = "".join(c if c.isprintable() else " " for c in cell[:60])
    return f"{text}…" if len(cell) > 60 else text
