"""Spots the rows that look like totals or other summaries. `totals` judges them by their numbers."""

import re
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from luckreport.datafiles.cells import NUMERIC, Cells, among
from luckreport.datafiles.header import Header


class Hint(IntEnum):
    """How much a row looks like a summary. From `TOTAL` on, its label leaves little doubt."""

    NONE = 0
    NO_ID = 1  # empty where other rows have their label
    MAYBE = 2  # "Total hours", "North total", "All"; but also "Total knee replacement"
    TOTAL = 3
    STATISTIC = 4


class HintedRow(NamedTuple):
    at: int
    hint: Hint
    caption: str  # the cell that gave the hint


TOTAL = (
    r"(?:(?:grand|overall|column)\s*)?(?:totals?|totale|totaal|totalt|totaux|sum|summe|summa|somme|suma|soma"
    r"|gesamt(?:summe|ergebnis)?|insgesamt|razem|итого|всего|合计|合計|σ|∑)"
)
_STATISTIC = (
    r"mean|average|avg|median|min|minimum|max|maximum|count|st(?:andar)?d\.?\s*dev(?:iation)?|stdev|std"
    r"|mittelwert|durchschnitt|moyenne|promedio|gemiddelde"
)
_CAPTION = re.compile(
    r"[\W_]*(?:"
    rf"(?P<TOTAL>{TOTAL}(?:\s*\(.*\))?[\W_]*|(?:sub|sous)[- ]?totals?\b.*|zwischensumme\b.*)"
    rf"|(?P<STATISTIC>(?:{_STATISTIC})(?:\s*\(.*\))?[\W_]*)"
    rf"|(?P<MAYBE>(?:{TOTAL}|all|alle|overall|combined|pooled)\b.*|.*\s(?:(?:sub)?total|sum|summe|ergebnis)\W*)"
    r")",
    re.IGNORECASE,
)
_NOT_LETTERS = bytes(c for c in range(128) if not chr(c).isalpha() or chr(c) in "eE")


def id_column(sample: Cells, header: Header) -> int | None:
    """The first column that tells rows apart: mostly filled, and holding text or standing first."""
    outcomes = [i for key, i in header.index.items() if key in (("failed",), ("censored",))]
    for i, column in enumerate(sample.T):
        filled = [cell.strip() for cell in column if cell.strip()]
        if i in header.numeric or i in outcomes or 2 * len(filled) <= len(column):
            continue
        if i == 0 or i in header.index.values() or not all(map(NUMERIC.fullmatch, filled)):
            return i
    return None


def _hint(row: Cells, i: int, hint: Hint, header: Header, ids: int | None) -> Hint:
    """Where the word stands matters: in a note, 'total' may be a kind of failure and 'min' a unit."""
    first = not any(row[j].strip() for j in range(i) if j not in header.numeric)
    heads_numbers = bool(header.numeric) and (i < header.numeric[0] or i in header.index.values())
    if hint == Hint.MAYBE:
        return hint if heads_numbers or (first and i == ids) else Hint.NONE
    if i > 0 and row[i].strip() in ("min", "max", "count"):
        return Hint.NONE
    return hint if first or heads_numbers else Hint.NONE


def hints(cells: Cells, header: Header, ids: int | None) -> list[HintedRow]:
    """From the weakest hint to the strongest, so that the last one for a row is the one that counts."""
    hinted = []
    for i, column in enumerate(cells.T):
        if i in header.numeric and i not in header.flags:
            continue
        texts = column.tolist()
        if i == ids and not all(map(str.strip, texts)):
            hinted += [HintedRow(at, Hint.NO_ID, "") for at, text in enumerate(texts) if not text.strip()]
        if not "".join(texts).encode().translate(None, _NOT_LETTERS):
            continue  # nothing but numbers, so no caption
        matches = ((text, _CAPTION.fullmatch(text.strip())) for text in set(texts) if len(text) < 80)
        kinds = {text: Hint[match.lastgroup] for text, match in matches if match and match.lastgroup}
        for at in np.flatnonzero(among(column, kinds)).tolist():
            hint = _hint(cells[at], i, kinds[texts[at]], header, ids)
            hinted.append(HintedRow(at, hint, texts[at].strip()))
    return sorted(hinted, key=lambda row: row.hint)
