"""From a file's blocks of cells to the wanted columns, without blank rows, comments and repeated headers."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from luckreport.datafiles.cells import ERROR, NUMERIC, UNCALCULATED, Cells, Mask, among, array, fold, shown
from luckreport.datafiles.header import Header
from luckreport.datafiles.summaries import Hint, hints, id_column
from luckreport.errors import InputError, Key

BLOCK_CELLS = 300_000
SAMPLE_ROWS = 1000
_SENTENCE = re.compile(r"[^\W\d](?:.*:|\S*\s+\S+\s+\S)")
_FOOTNOTE = re.compile(r"\*\s|```|(?:sources?|notes?|legend|key|quelle)\s*:", re.IGNORECASE)
# Names of a column that says how many observations each row stands for.
_UNITS = (
    r"(?:units?|items?|parts?|pieces|pcs|patients?|subjects?|cases?|obs(?:ervations)?|rows?|state|failed)"
)
_COUNT = re.compile(
    rf"(?:{_UNITS} ?)?(?:qty|quantity|counts?|cnt|freq|frequency|multiplicity|anzahl|häufigkeit|menge)"
    rf"(?: ?(?:of ?)?{_UNITS})?|(?:n|no|num|number) ?(?:of ?|in ?)?{_UNITS}|n|num|number"
    r"|units|items|parts|pieces|pcs|patients|subjects|cases"
)


class Chunk(NamedTuple):
    """Consecutive rows of a file."""

    rows: NDArray[np.int64]  # their numbers in the file
    cells: Cells  # by row and column


@dataclass(frozen=True)
class RawTable:
    """The wanted columns, still as text, before any row is chosen or judged."""

    source: str  # the file, and the sheet, as messages name them
    separator: str | None  # None unless the file is text
    header: Header
    rows: NDArray[np.int64]
    columns: dict[Key, Cells]  # stripped
    hints: NDArray[np.int8]  # the `Hint` of each row
    captions: dict[int, str]  # by row number, the cell that gave the hint
    sample: Cells  # the first rows, with all their columns
    skipped: Counter[str]
    count_like: dict[str, Cells]  # by name, the unwanted columns that are named like a count
    sheet: str = ""

    def fault(self, key: Key, at: int, problem: str) -> InputError:
        """The error for one cell. `problem` continues a sentence that starts with its value."""
        cell = self.columns[key][at]
        what = f"'{shown(cell)}' {problem}"
        if cell == UNCALCULATED:
            what = (
                "the formula has no saved result. Open the workbook in a spreadsheet program, "
                "recalculate it (Ctrl+Alt+F9; in LibreOffice, Ctrl+Shift+F9) and save it."
            )
        name = shown(self.header.names[self.header.index[key]])
        return InputError(f"{self.source}, row {self.rows[at]}, column '{name}': {what}", *key)


def is_comment(row: Iterable[str], header: Header) -> bool:
    """Whether a row is a remark. `#1` before a row's values is a label."""
    cells = [cell.strip() for cell in row]
    first, *others = cells
    if not first.startswith("#") or ERROR.fullmatch(first):
        return False
    if not first[1:2].strip("# \t") or 0 in header.numeric:
        return True
    if len(first.split()) == 1:
        return bool(others) and not any(others) and not first[1].isdigit()
    return not any(NUMERIC.fullmatch(cells[i]) for i in header.numeric if i < len(cells))


def _clutter(cells: Cells, used: dict[int, Cells], header: Header) -> dict[str, Mask]:
    """The rows that are not data. Cheap tests of whole columns pick the few to look at."""
    blank, comment, repeat = np.zeros((3, len(cells)), bool)
    for at in np.flatnonzero(np.logical_and.reduce([column == "" for column in used.values()])):
        blank[at] = not "".join(cells[at]).strip()
    if "#" in "".join(cells[:, 0].tolist()):
        comment[:] = [is_comment(row, header) for row in cells.tolist()]
    if sum(1 for name in header.names if name) > 1:  # then text alone in the first cell may be a remark
        for at in np.flatnonzero(cells[:, 1] == ""):
            text = cells[at, 0].strip()
            is_remark = _FOOTNOTE.match(text) or (0 in header.numeric and _SENTENCE.match(text))
            comment[at] |= bool(is_remark) and not "".join(cells[at, 1:]).strip()
    names = [fold(name) for name in header.names]
    i = next(iter(used))
    name = header.names[i]
    spellings = {name, name.lower(), name.upper(), name.title(), "\ufeff" + name}
    for at in np.flatnonzero(among(used[i], spellings)):
        repeat[at] = [fold(cell) for cell in cells[at]] == names
    return {"blank row": blank, "comment": comment & ~repeat, "repeated header": repeat}


def gather(source: str, separator: str | None, header: Header, blocks: Iterable[Chunk]) -> RawTable:
    """Joins the blocks. Only wanted and count-like columns are kept, so a wide file costs little memory."""
    skipped: Counter[str] = Counter()
    words = [" ".join(re.findall(r"[^\W_]+", fold(name))) for name in header.names]
    counts = [i for i, name in enumerate(words) if _COUNT.fullmatch(name) and i not in header.index.values()]
    pieces: dict[int, list[Cells]] = {i: [] for i in (*header.index.values(), *counts)}
    row_blocks, hint_blocks = [], []
    captions: dict[int, str] = {}
    sample, ids = None, None
    trailing = 0  # blank rows at the end, which nobody would call skipped
    for rows, cells in blocks:
        used = {i: array([cell.strip() for cell in cells[:, i].tolist()]) for i in pieces}
        clutter = _clutter(cells, used, header)
        skipped.update({reason: int(mask.sum()) for reason, mask in clutter.items()})
        filled = np.flatnonzero(~clutter["blank row"])
        trailing = len(rows) - 1 - int(filled[-1]) if len(filled) else trailing + len(rows)
        keep = ~np.logical_or.reduce(list(clutter.values()))
        if not keep.any():
            continue
        if not keep.all():
            rows, cells, used = rows[keep], cells[keep], {i: column[keep] for i, column in used.items()}
        if sample is None:
            sample = cells[:SAMPLE_ROWS].copy()
            ids = id_column(sample, header)
        row_hints = np.full(len(rows), Hint.NONE, np.int8)
        for at, hint, caption in hints(cells, header, ids):
            row_hints[at] = hint
            if caption:
                captions[int(rows[at])] = caption
        row_blocks.append(rows)
        hint_blocks.append(row_hints)
        for i, column in used.items():
            pieces[i].append(column)
    if sample is None:
        raise InputError(f"{source} has no data below its column names.", "file")
    if len(header.names) > 1 or trailing == 1:  # under a lone column, more may be its empty cells
        skipped["blank row"] -= trailing
    whole = {i: np.concatenate(pieces.pop(i)) for i in list(pieces)}
    columns = {key: whole[i] for key, i in header.index.items()}
    rows, row_hints = np.concatenate(row_blocks), np.concatenate(hint_blocks)
    count_like = {header.names[i]: whole[i] for i in counts}
    return RawTable(
        source, separator, header, rows, columns, row_hints, captions, sample, skipped, count_like
    )
