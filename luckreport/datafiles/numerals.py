"""Reads cells as numbers, and settles which mark is the decimal one."""

import math
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from luckreport.datafiles.cells import MISSING, Cells, Floats, Mask, Stored, among, shown
from luckreport.datafiles.raw import RawTable
from luckreport.datafiles.summaries import TOTAL
from luckreport.errors import Key

_CHUNK = 50_000
_ADVICE = {  # by what a cell that is no number starts with
    r"\d{1,4}([-/.])\w{1,9}\1\d{1,4}|\d+:\d\d|\d+ days?, ": "It is a date or a time: write the time "
    "elapsed, in the scenario's unit. If a spreadsheet made it from a number, type that number again.",
    r"[>≥]|.*\d\+$": "For a unit that had not failed by then, write the time, and flag the row in a column "
    "named by censored.",
    rf"(?i){TOTAL}\W*$": "If the row sums up the others, delete it.",
    r".*%$": "Write a percentage as a share, such as 0.05 for 5%.",
    r"": "Write the value as a plain number, without a unit. NA is for a value that is unknown.",
}
_SPELLING = str.maketrans("−–\u00a0\u202f\u2009\u2007’", "--    '")


def _pattern(mark: str, other: str) -> re.Pattern[str]:
    """A number with this decimal mark. The `other` mark, spaces or apostrophes may group digits."""
    grouped = rf"[1-9]\d{{0,2}}(?P<gap>[{other} '])\d{{3}}(?:(?P=gap)\d{{3}})*"
    lakhs = rf"[1-9]\d?(?:[{other}]\d\d)+[{other}]\d{{3}}" if other == "," else "(?!)"
    return re.compile(
        rf"[-+]?(?:(?:\d+(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?|(?:{grouped}|{lakhs})(?:[{mark}]\d*)?)",
        re.ASCII,
    )


_NUMBER = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_PLAIN = {".": str.maketrans("", "", ", '"), ",": str.maketrans(",", ".", ". '")}


def plain(cell: str, mark: str) -> str | None:
    """A number as Python writes it, or None if the cell is not one with this decimal mark."""
    if isinstance(cell, Stored):
        return cell
    text = cell if cell.isascii() else cell.translate(_SPELLING)
    return text.translate(_PLAIN[mark]) if _NUMBER[mark].fullmatch(text) else None


def _read_chunk(cells: list[str], mark: str) -> Floats:
    """If all cells hold only the characters of a plain number, no pattern needs to be matched."""
    text = "\0".join(cells)
    if not text.encode().translate(None, b"\0+-0123456789eE" + mark.encode()):
        try:
            texts = text.replace(",", ".").split("\0") if "," in text else cells
            return np.fromiter(map(float, texts), float, len(cells))
        except ValueError:
            pass  # such as a lone dash
    return np.array([float(plain(cell, mark) or math.nan) for cell in cells])


def read_numbers(cells: Cells, missing: Mask, mark: str) -> Floats:
    """Correctly rounded values, and NaN for each cell that has no finite one."""
    values = np.full(len(cells), np.nan)
    for start in range(0, len(cells), _CHUNK):
        chunk = slice(start, start + _CHUNK)
        filled = ~missing[chunk]
        values[chunk][filled] = _read_chunk(cells[chunk][filled].tolist(), mark)
    values[np.isinf(values)] = np.nan
    return values


class _MarkedCell(NamedTuple):
    at: int
    mark: str | None  # None if either could be the decimal one, as in 1,250


def _marked(cells: Cells) -> Iterator[_MarkedCell]:
    """The typed numbers that have a point or comma."""
    for start in range(0, len(cells), _CHUNK):
        chunk = cells[start : start + _CHUNK].tolist()
        text = "".join(chunk)
        if "." not in text and "," not in text:
            continue
        for at, cell in enumerate(chunk, start):
            if ("." in cell or "," in cell) and not isinstance(cell, Stored):
                marks = [mark for mark in ".," if plain(cell, mark)]
                if marks:
                    yield _MarkedCell(at, marks[0] if len(marks) == 1 else None)


def _settled(cells: Cells) -> str | None:
    """The decimal mark of the first cell that leaves no doubt."""
    return next((cell.mark for cell in _marked(cells) if cell.mark), None)


def _marks_of(columns: Iterable[Cells]) -> set[str]:
    """The decimal marks that columns of nothing but numbers show."""
    marks = set()
    for column in columns:
        cells = np.array([cell.strip() for cell in column], object)
        cells = cells[~among(cells, MISSING)]
        if (mark := _settled(cells)) and all(plain(cell, mark) for cell in cells):
            marks.add(mark)
    return marks


def decimal_mark(raw: RawTable, key: Key, rows: Mask) -> str | None:
    """Settled by the rows to be read, else the rest of the column, the separator or the other columns.

    None if no cell depends on it.
    """
    column = raw.columns[key]
    cells = column[rows]
    first = next(_marked(cells), None)
    if first is None:
        return None
    if settled := _settled(cells) or _settled(column[~rows]):
        return settled
    at = int(np.flatnonzero(rows)[first.at])
    text = "".join(cells.tolist())
    if raw.separator == "," and "," not in text:
        usual = "."
    elif raw.separator == ";" and "." not in text:
        usual = ","
    else:
        usual = ""
    marks = _marks_of(raw.sample.T)
    # Decimals are either padded throughout or not at all, so 12,000 beside 980 looks like thousands.
    if not marks and any(map(str.isdigit, cells)) and any(re.search(r"[.,]\d\d0$", cell) for cell in cells):
        usual = ""
    if usual and (usual in marks or not marks):
        return usual
    if len(marks) == 1 and not usual:
        return marks.pop()
    point, comma = (f"{float(plain(column[at], mark) or 0):g}" for mark in ".,")
    raise raw.fault(
        key, at, f'could be {point} or {comma}. Add decimal: "." for {point}, or decimal: "," for {comma}.'
    )


def not_a_number(raw: RawTable, key: Key, at: int, mark: str, told: bool) -> str:
    """Why a cell has no value, and what to do."""
    cell = raw.columns[key][at]
    if plain(cell, mark):
        return "is too large a number. Correct it."
    if not plain(cell, "," if mark == "." else "."):
        advice = next(advice for start, advice in _ADVICE.items() if re.match(start, cell[:100]))
        return f"is not a number. {advice}"
    if told:
        return f'is not a number with decimal: "{mark}". Correct the cell or the setting.'
    other = next((marked.at for marked in _marked(raw.columns[key]) if marked.mark == mark), at)
    return (
        f"has another decimal mark than '{shown(raw.columns[key][other])}' in row {raw.rows[other]}. "
        "Use one mark in the whole column."
    )
