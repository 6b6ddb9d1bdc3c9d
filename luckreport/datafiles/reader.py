"""From a file to a table: chooses rows, checks cells and counts what is skipped."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from decimal import Decimal
from pathlib import Path
from types import MappingProxyType

import numpy as np

from luckreport import limits
from luckreport.datafiles.cells import ERROR, MISSING, Cells, Floats, Mask, among, shown
from luckreport.datafiles.grid import Grid
from luckreport.datafiles.header import Wanted
from luckreport.datafiles.numerals import decimal_mark, not_a_number, plain, read_numbers
from luckreport.datafiles.summaries import Hint
from luckreport.datafiles.table import EMPTY, OTHER_CASE, Column, Labels, Table
from luckreport.datafiles.totals import totals_row
from luckreport.errors import InputError, Key, suggest


def _load(path: Path, wanted: Wanted, sheet: str | None) -> Grid:
    try:
        if not path.exists():
            near = sorted(item.name for item in path.parent.glob("*") if item.is_file())
            hint = suggest(path.name, near) if near else "The path is relative to the scenario file."
            raise InputError(f"{path.name} does not exist. {hint}", "file")
        if not path.is_file():
            raise InputError(f"{path.name} is not a file. Name a CSV file or an xlsx workbook.", "file")
        if path.stat().st_size > limits.DATA_BYTES:
            raise InputError(
                f"{path.name} is larger than {limits.DATA_BYTES / 1e6:,g} MB, the limit. "
                "Save only the columns that you need.",
                "file",
            )
        with path.open("rb") as file:
            start = file.read(4)
        if start == b"\xd0\xcf\x11\xe0":
            raise InputError(
                f"{path.name} is an old or encrypted workbook. Save it as xlsx without a password.", "file"
            )
        if start == b"PK\x03\x04":
            from luckreport.datafiles.workbook import read_workbook

            return read_workbook(path, wanted, sheet)
        if sheet is not None:
            raise InputError(f"{path.name} is not a workbook, so it has no sheets. Remove `sheet`.", "sheet")
        from luckreport.datafiles.delimited import read_delimited

        return read_delimited(path, wanted)
    except OSError as error:
        raise InputError(f"{path.name} cannot be read: {error.strerror}.", "file") from None


def _meaning(text: str, marks: str) -> str | Decimal:
    """What `where` compares: the exact number if there is just one reading, else the text."""
    readings = {
        Decimal(n) for mark in marks if (n := plain(text, mark)) and len(n.lower().partition("e")[2]) < 6
    }
    if len(readings) == 1:
        return readings.pop()
    return text.lower() if text.lower() in ("true", "false") else unicodedata.normalize("NFC", text)


def _spelling(text: str) -> str:
    return re.sub(r"[.,]0*$", "", unicodedata.normalize("NFC", text).lower())


def _matches(grid: Grid, key: Key, values: Sequence[str], decimal: str | None) -> set[str]:
    """The distinct cells of a column that match any of the values."""
    cells = dict.fromkeys(grid.columns[key])
    by_meaning: dict[str | Decimal, list[str]] = {}
    for cell in cells:
        by_meaning.setdefault(_meaning(cell, decimal or ("." if grid.separator == "," else ".,")), []).append(
            cell
        )
    matches = set()
    for value in map(str.strip, values):
        found = by_meaning.get(_meaning(value, "."), []) + [value] * (value in cells)
        if value in cells:  # then 1.10 is a label of its own beside 1.1, though 2 is still 2.0
            found = [cell for cell in found if _spelling(cell) == _spelling(value)]
        if not found:
            hint = suggest(value, (shown(cell) for cell in cells if cell))
            raise InputError(f"{grid.source} has no row with '{value}' in column '{key[1]}'. {hint}", *key)
        matches.update(found)
    return matches


def _labels(grid: Grid, key: Key, used: Mask) -> Labels:
    cells: Cells = grid.columns[key][used]
    names: dict[str, int] = {}
    codes = {}
    for cell in dict.fromkeys(cells):
        if ERROR.fullmatch(cell) and cell not in MISSING:
            at = int(np.argmax(used & (grid.columns[key] == cell)))
            raise grid.fault(key, at, "is a spreadsheet's error, not a label. Correct the cell.")
        codes[cell] = names.setdefault(unicodedata.normalize("NFC", str(cell)), len(names))
    return Labels(np.fromiter(map(codes.__getitem__, cells), np.intp, len(cells)), list(names))


def _check(grid: Grid, key: Key, column: Column, values: Floats, rows: Mask, mark: str, told: bool) -> None:
    bad = rows & ((values != 0) & (values != 1) if column.kind == "flag" else np.isnan(values))
    if bad.any():
        at = int(bad.argmax())
        if column.kind == "flag":
            raise grid.fault(key, at, "is not a flag. Write 0 or 1, yes or no, or true or false.")
        raise grid.fault(key, at, not_a_number(grid, key, at, mark, told))


def read_table(
    path: Path,
    columns: Mapping[str, Column],
    *,
    where: Mapping[str, Sequence[str]] = MappingProxyType({}),
    sheet: str | None = None,
    decimal: str | None = None,
) -> Table:
    """Reads a column for each role, from the rows that `where` chooses. Any fault is an `InputError`."""
    if decimal not in (None, ".", ","):
        raise InputError(f'decimal is "{decimal}". Write "." or ",".', "decimal")
    roles: Wanted = {(role,): column for role, column in columns.items()}
    grid = _load(path, roles | {("where", name): Column(name, "label") for name in where}, sheet)

    used, nearly = np.ones((2, len(grid.rows)), bool)  # nearly: matched if case is ignored
    named: set[str] = set()
    for name, values in where.items():
        matches = _matches(grid, ("where", name), values, decimal)
        cells, folded = grid.columns["where", name], {match.casefold() for match in matches}
        used &= among(cells, matches)
        nearly &= among(cells, {cell for cell in set(cells) if cell.casefold() in folded})
        named |= matches

    missing = {key: among(grid.columns[key], {""} if key == ("by",) else MISSING) for key in roles}
    marks = {
        k: decimal or decimal_mark(grid, k, used) for k, column in roles.items() if column.kind != "label"
    }
    numbers = {
        key: read_numbers(grid.columns[key], missing[key], mark, flags=roles[key].kind != "number")
        for key, mark in marks.items()
    }

    def check(rows: Mask) -> None:
        for key, mark in marks.items():
            _check(grid, key, roles[key], numbers[key], rows & ~missing[key], mark, told=decimal is not None)

    check(used & (grid.hints == Hint.NONE))  # first, since a bad cell also spoils the total
    with np.errstate(all="ignore"):
        total = totals_row(grid, numbers, used, named)
    skipped = grid.skipped.copy()
    if total is not None:
        used[total] = nearly[total] = False
        skipped["totals row"] = 1
    skipped["not matched by where"] = int((~nearly).sum()) - skipped["totals row"]
    skipped[OTHER_CASE] = int((nearly & ~used).sum())
    check(used)
    for key in (key for key in numbers if roles[key].kind == "flag"):
        blank = used & (grid.columns[key] == "") & ~np.any([missing[k] for k in roles if k != key], axis=0)
        if blank.any() and len(np.unique(numbers[key][used & ~missing[key]])) == 1:
            reason = "is empty, and the other rows all hold the same flag, so empty may mean its opposite."
            raise grid.fault(key, int(blank.argmax()), f"{reason} Fill in yes or no, or NA to skip the row.")
    for key in sorted(roles, key=lambda key: key == ("by",)):
        skipped["empty group" if key == ("by",) else EMPTY] += int((used & missing[key]).sum())
        used &= ~missing[key]
    if not used.any():
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in (+skipped).items())
        raise InputError(
            f"{grid.source} has no usable row ({reasons}). Check the columns and `where`.", "file"
        )
    return Table(
        {role: numbers[role,][used] for role in columns if (role,) in numbers},
        {role: _labels(grid, (role,), used) for role in columns if (role,) not in numbers},
        grid.rows[used],
        dict(+skipped),
    )
