"""From a file to a table: chooses rows, checks cells and counts what is skipped."""

import operator
import re
import unicodedata
from collections.abc import Mapping, Sequence
from decimal import Decimal
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from luckreport import limits
from luckreport.datafiles.cells import (
    ERROR,
    FLAGS,
    MISSING,
    UNCALCULATED,
    Cells,
    Floats,
    Mask,
    among,
    fold,
    shown,
)
from luckreport.datafiles.dates import DateError, Order, is_date, seconds, settled_order
from luckreport.datafiles.header import WantedColumns
from luckreport.datafiles.numerals import decimal_mark, not_a_number, plain, read_numbers
from luckreport.datafiles.raw import RawTable
from luckreport.datafiles.summaries import Hint
from luckreport.datafiles.table import EMPTY, OTHER_CASE, Column, DataTable, Labels
from luckreport.datafiles.totals import totals_row
from luckreport.errors import InputError, Key, suggest

Where = Mapping[str, Sequence[str] | Mapping[str, str]]  # by column: its values, or the ends of a range
_COMPARE = {"at_least": operator.ge, "above": operator.gt, "at_most": operator.le, "below": operator.lt}

# How each kind of file starts.
_ZIP, _XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_SAS_TRANSPORT, _SAS7BDAT = (b"HEADER RECORD*******LIB", b"**COMPRESSED**"), bytes(12) + b"\xc2\xea\x81\x60"


def _load(path: Path, wanted: WantedColumns, sheet: str | None) -> RawTable:
    try:
        if not path.exists():
            near = sorted(item.name for item in path.parent.glob("*") if item.is_file())
            hint = suggest(path.name, near) if near else "The path is relative to the scenario file."
            raise InputError(f"{path.name} does not exist. {hint}", "file")
        if not path.is_file():
            raise InputError(f"{path.name} is not a file. Name a CSV file or a workbook.", "file")
        if path.stat().st_size > limits.DATA_BYTES:
            raise InputError(
                f"{path.name} is larger than {limits.DATA_BYTES / 1e6:,g} MB, the limit. "
                "Save only the columns that you need.",
                "file",
            )
        with path.open("rb") as file:
            start = file.read(32)
        if start.startswith((_ZIP, _XLS)):
            from luckreport.datafiles.workbook import read_workbook

            return read_workbook(path, wanted, sheet, zipped=start.startswith(_ZIP))
        if sheet is not None:
            raise InputError(f"{path.name} is not a workbook, so it has no sheets. Remove `sheet`.", "sheet")
        if start.startswith((*_SAS_TRANSPORT, _SAS7BDAT)):
            from luckreport.datafiles.sas import read_sas

            return read_sas(path, wanted, transport=start.startswith(_SAS_TRANSPORT))
        from luckreport.datafiles.delimited import read_delimited

        return read_delimited(path, wanted)
    except OSError as error:
        raise InputError(f"{path.name} cannot be read: {error.strerror}.", "file") from None


def _meaning(text: str, marks: str) -> str | Decimal:
    """What `where` compares: the exact number if there is just one reading, else the text."""
    numbers = filter(None, (plain(text, mark) for mark in marks))
    # A long exponent is more likely a label, and may be too large for `Decimal`.
    readings = {Decimal(number) for number in numbers if len(number.lower().partition("e")[2]) < 6}
    if len(readings) == 1:
        return readings.pop()
    return text.lower() if text.lower() in ("true", "false") else unicodedata.normalize("NFC", text)


def _spelling(text: str) -> str:
    return re.sub(r"[.,]0*$", "", unicodedata.normalize("NFC", text).lower())


def _matches(raw: RawTable, key: Key, values: Sequence[str], decimal: str | None) -> set[str]:
    """The distinct cells of a column that match any of the values."""
    cells = dict.fromkeys(raw.columns[key])
    if UNCALCULATED in cells:
        raise raw.fault(key, int(np.argmax(raw.columns[key] == UNCALCULATED)), "")
    by_meaning: dict[str | Decimal, list[str]] = {}
    marks = decimal or ("." if raw.separator == "," else ".,")
    for cell in cells:
        by_meaning.setdefault(_meaning(cell, marks), []).append(cell)
    matches = set()
    for value in map(str.strip, values):
        equal = by_meaning.get(_meaning(value, "."), [])
        if value in cells:  # then 1.10 is a label of its own beside 1.1, though 2 is still 2.0
            equal = [value, *(cell for cell in equal if _spelling(cell) == _spelling(value))]
        if not equal:
            hint = suggest(value, (shown(cell) for cell in cells if cell))
            raise InputError(f"{raw.source} has no row with '{value}' in column '{key[1]}'. {hint}", *key)
        matches.update(equal)
    return matches


def _in_range(
    raw: RawTable, key: Key, ends: Mapping[str, str], decimal: str | None, dates: Order | None
) -> Mask:
    """The rows whose number or date lies between these ends. A date alone stands for its whole day."""
    cells = raw.columns[key]
    absent = among(cells, MISSING) | (raw.hints >= Hint.TOTAL)
    inside: Mask = ~absent
    if not any(is_date(end) and not end.isdigit() for end in ends.values()):
        mark = decimal or decimal_mark(raw, key, inside) or "."
        numbers = read_numbers(cells, absent, mark)
        if (unreadable := inside & np.isnan(numbers)).any():
            at = int(unreadable.argmax())
            if is_date(cells[at]):
                raise raw.fault(key, at, "is a date. Write the range's ends as dates, such as 2024-01-01.")
            raise raw.fault(key, at, not_a_number(raw, key, at, mark, told=bool(decimal)))
        for word, end in ends.items():
            if not (limit := plain(end, ".")):
                raise InputError(f"Found {end}, but a range ends at a number or a date.", *key, word)
            inside &= _COMPARE[word](numbers, float(limit))
    else:
        moments = dict.fromkeys(cells[inside], np.nan)
        settled = settled_order(moments)
        for cell in moments:
            try:
                moments[cell] = seconds(cell, dates, settled)
            except DateError as error:
                raise raw.fault(key, int(np.argmax(cells == cell)), f"cannot be read: {error}.") from None
        times = np.fromiter((moments.get(cell, np.nan) for cell in cells), float, len(cells))
        for word, end in ends.items():
            try:
                step = 1e-3 if ":" in end else 86400
                inside &= _COMPARE[word](times // step, seconds(end, dates, settled) // step)
            except DateError as error:
                raise InputError(f"Found {end}, but {error}.", *key, word) from None
    if not inside.any():
        raise InputError(f"{raw.source} has no row whose '{key[1]}' lies in this range.", *key)
    return inside


def _labels(raw: RawTable, key: Key, used: Mask) -> Labels:
    cells: Cells = raw.columns[key][used]
    names: dict[str, int] = {}
    codes = {}
    for cell in dict.fromkeys(cells):
        if ERROR.fullmatch(cell) and cell not in MISSING:
            at = int(np.argmax(used & (raw.columns[key] == cell)))
            raise raw.fault(key, at, "is a spreadsheet's error, not a label. Correct the cell.")
        codes[cell] = names.setdefault(unicodedata.normalize("NFC", str(cell)), len(names))
    return Labels(np.fromiter(map(codes.__getitem__, cells), np.intp, len(cells)), list(names))


def _as_numbers(cells: Cells) -> Floats:
    """For a column of few distinct flags or counts, with either decimal mark. NaN where it has none."""
    known = {
        cell: FLAGS.get(cell.casefold(), float(plain(cell, ".") or plain(cell, ",") or "nan"))
        for cell in set(cells)
    }
    return np.fromiter(map(known.__getitem__, cells), float, len(cells))


def _counts_rows(name: str, cells: Cells) -> bool:
    """Whether a column holds whole numbers that are not all 1, and does not just number the rows."""
    numbers = _as_numbers(cells)
    numbers = numbers[np.isfinite(numbers)]
    if fold(name) in ("n", "num", "number") and len(numbers) > 2 and (np.diff(numbers) == 1).all():
        return False
    return bool((numbers % 1 == 0).all() and (numbers != 1).any())


def _closing_total(
    raw: RawTable, roles: WantedColumns, numbers: dict[Key, Floats], chosen: Mask, named: set[str]
) -> int | None:
    if not raw.hints.any():
        return None
    summed = dict(numbers)
    for key in (key for key, column in roles.items() if column.kind == "flag"):
        flags = _as_numbers(raw.columns[key])
        data = chosen & (raw.hints == Hint.NONE) & ~among(raw.columns[key], MISSING)
        if np.isin(flags[data], (0, 1)).all():  # other codes have no sum
            summed[key] = flags
    with np.errstate(all="ignore"):
        return totals_row(raw, summed, chosen, named)


class _Selection(NamedTuple):
    """What `where` chooses."""

    rows: Mask
    rows_in_any_case: Mask  # those that would match if case were ignored
    labels: set[str]  # the cells that matched


def _select(raw: RawTable, where: Where, decimal: str | None, dates: Order | None) -> _Selection:
    rows, rows_in_any_case = np.ones((2, len(raw.rows)), bool)
    labels: set[str] = set()
    for name, values in where.items():
        if isinstance(values, Mapping):
            inside = _in_range(raw, ("where", name), values, decimal, dates)
            rows, rows_in_any_case = rows & inside, rows_in_any_case & inside
            continue
        cells = raw.columns["where", name]
        matches = _matches(raw, ("where", name), values, decimal)
        folded = {match.casefold() for match in matches}
        rows &= among(cells, matches)
        rows_in_any_case &= among(cells, {cell for cell in set(cells) if cell.casefold() in folded})
        labels |= matches
    return _Selection(rows, rows_in_any_case, labels)


def _bare_totals(raw: RawTable, roles: WantedColumns, missing: dict[Key, Mask], named: set[str]) -> Mask:
    """Rows labelled "Total" that hold no sum to check. They are no observations, even where blanks are.

    A column of flags may hold the label itself or, beside columns of numbers, some count.
    """
    captions = set(raw.captions.values()) - named
    bare = (raw.hints == Hint.TOTAL) & (len(raw.header.names) > 1)
    bare &= np.isin(raw.rows, [row for row, caption in raw.captions.items() if caption in captions])
    has_numbers = any(column.kind == "number" for column in roles.values())
    for key in roles.keys() - {("by",)}:
        if roles[key].kind != "flag":
            bare &= missing[key]
        elif not has_numbers:
            bare &= missing[key] | among(raw.columns[key], captions)
    return np.asarray(bare)


def _starts_with_units(raw: RawTable, missing: dict[Key, Mask]) -> bool:
    """Whether the first row only gives the units of other columns: it alone has no label, and no data."""
    if 0 in raw.header.index.values() or raw.sample[0, 0].strip() or raw.hints[0] != Hint.NO_ID:
        return False
    return bool(raw.sample[1:, 0].all()) and all(mask[0] for key, mask in missing.items() if key != ("by",))


def read_table(
    path: Path,
    columns: Mapping[str, Column],
    *,
    where: Where = MappingProxyType({}),
    sheet: str | None = None,
    decimal: str | None = None,
    dates: Order | None = None,
) -> DataTable:
    """Reads a column for each role, from the rows that `where` chooses. Any fault is an `InputError`."""
    roles: WantedColumns = {(role,): column for role, column in columns.items()}
    raw = _load(path, roles | {("where", name): Column(name, "label") for name in where}, sheet)

    used, used_in_any_case, named = _select(raw, where, decimal, dates)

    missing = {key: among(raw.columns[key], {""} if key == ("by",) else MISSING) for key in roles}
    marks = {
        k: decimal or decimal_mark(raw, k, used) for k, column in roles.items() if column.kind == "number"
    }
    numbers = {key: read_numbers(raw.columns[key], missing[key], mark or ".") for key, mark in marks.items()}

    def check(rows: Mask) -> None:
        for key, mark in marks.items():
            unreadable = rows & ~missing[key] & np.isnan(numbers[key])
            if unreadable.any():
                at = int(unreadable.argmax())
                raise raw.fault(key, at, not_a_number(raw, key, at, mark or ".", told=bool(decimal)))

    check(used & (raw.hints == Hint.NONE))  # first, since a bad cell also spoils the total
    total = _closing_total(raw, roles, numbers, used, named)
    skipped = raw.skipped.copy()
    left_out = ~used & (raw.hints < Hint.TOTAL)
    if total is not None:
        used[total] = used_in_any_case[total] = left_out[total] = False
        skipped["totals row"] = 1
    skipped["not matched by where"] = int((~used_in_any_case).sum()) - skipped["totals row"]
    skipped[OTHER_CASE] = int((used_in_any_case & ~used).sum())
    check(used)
    unfilled = used & _bare_totals(raw, roles, missing, named)
    unfilled[0] |= used[0] and _starts_with_units(raw, missing)
    skipped[EMPTY] = int(unfilled.sum())
    used = used & ~unfilled
    labelled = [role for role in columns if (role,) not in numbers]
    return DataTable(
        raw.source,
        raw.rows[used],
        numbers={role: numbers[role,][used] for role in columns if role not in labelled},
        labels={role: _labels(raw, (role,), used) for role in labelled},
        missing={role: missing[role,][used] for role in columns},
        blank={str(key[0]): raw.columns[key][used] == "" for key in numbers if missing[key].any()},
        skipped=+skipped,
        sheet=raw.sheet,
        places={role: raw.header.index[role,] for role in columns},
        inferred_marks={role: mark for role in columns if not decimal and (mark := marks.get((role,)))},
        left_out={role: set(raw.columns[role,][left_out]) for role in labelled if role != "by"},
        unused_counts=[name for name, cells in raw.count_like.items() if _counts_rows(name, cells[used])],
        one_column=len(raw.header.names) == 1,
    )
