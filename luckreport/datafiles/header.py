"""Finds the header among titles and comments, by the column names that the scenario gives."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from luckreport.datafiles.cells import FLAGS, NUMERIC, fold, shown
from luckreport.datafiles.table import Column
from luckreport.errors import InputError, Key, suggest

SEARCHED_ROWS = 1000
WantedColumns = dict[Key, Column]  # by the key that an error about the column carries


class NoColumnError(InputError):
    """The file lacks a column that the scenario names."""


@dataclass(frozen=True)
class Header:
    row: int
    names: list[str]
    index: dict[Key, int]  # of each wanted column
    numeric: list[int]  # the columns read as numbers or flags
    flags: list[int]

    def shifted(self) -> "Header":
        """After a first column that has no name."""
        index = {key: i + 1 for key, i in self.index.items()}
        numeric, flags = ([i + 1 for i in columns] for columns in (self.numeric, self.flags))
        return Header(self.row, ["", *self.names], index, numeric, flags)


def _names(row: Sequence[str]) -> list[str]:
    names = [fold(cell) for cell in row]
    return [names[0].lstrip("# "), *names[1:]] if names else []


def _positions(row: Sequence[str], name: str) -> list[int]:
    """Where a name stands in a row. The first cell may have a comment sign before it."""
    name = fold(name)
    exact = [i for i, cell in enumerate(row) if cell and fold(cell) == name]
    if not exact and name and _names(row[:1]) == [name]:
        return [0]
    return exact


def holds(row: Sequence[str], wanted: WantedColumns) -> bool:
    return all(_positions(row, column.name) for column in wanted.values())


def _header(number: int, row: Sequence[str], wanted: WantedColumns) -> Header:
    index = {key: _positions(row, column.name)[0] for key, column in wanted.items()}
    numeric = sorted({index[key] for key, column in wanted.items() if column.kind != "label"})
    flags = [index[key] for key, column in wanted.items() if column.kind == "flag"]
    return Header(number, [cell.strip() for cell in row], index, numeric, flags)


def is_data(row: Sequence[str], header: Header) -> bool:
    if header.numeric:
        cells = [row[i].strip() for i in header.numeric if i < len(row)]
        return any(NUMERIC.fullmatch(cell) or cell.casefold() in FLAGS for cell in cells)
    return sum(1 for cell in row if cell) > 1


def _is_title(earlier: Header, later: Header) -> bool:
    """With no data between them. Labels look like any text, so there only a wider row tells."""
    return earlier.names != later.names and (bool(earlier.numeric) or len(later.names) > len(earlier.names))


def find_header(rows: Iterable[Sequence[str]], wanted: WantedColumns) -> Header | None:
    """The last row before the data that has every wanted name. A comment counts only if no other row does."""
    best, best_is_comment = None, False
    for number, row in enumerate(rows, 1):
        comment = bool(row) and row[0].strip().startswith("#") and row[0].strip() != "#"
        if holds(row, wanted):
            header = _header(number, row, wanted)
            if best is None or best_is_comment or (not comment and _is_title(best, header)):
                best, best_is_comment = header, comment
        elif best and not comment and is_data(row, best):
            break
    return best


def check_unique(header: Header, wanted: WantedColumns, source: str) -> None:
    for key, column in wanted.items():
        if len(positions := _positions(header.names, column.name)) > 1:
            first, second = positions[:2]
            raise InputError(
                f"{source}, row {header.row}: columns {first + 1} and {second + 1} are both named "
                f"'{column.name}'. Rename one of them.",
                *key,
            )


def no_header(rows: Iterable[Sequence[str]], wanted: WantedColumns, source: str) -> InputError:
    """The error for a missing column, with the names in the row that is most like a header."""
    names = [fold(column.name) for column in wanted.values()]

    def likeness(row: Sequence[str]) -> tuple[float, int]:
        cells = [cell[:100] for cell in _names(row[:300]) if cell and not NUMERIC.fullmatch(cell)]
        near = (max((SequenceMatcher(None, n, c).ratio() for c in cells), default=0) for n in names)
        return sum(ratio for ratio in near if ratio >= 0.6), len(cells)

    best = max((row for row in rows if "".join(row).strip()), key=likeness, default=None)
    if best is None:
        return InputError(f"{source} is empty. It needs a row of column names and rows of data.", "file")
    absent = [(key, column) for key, column in wanted.items() if not _positions(best, column.name)]
    if not absent:
        return InputError(f"{source}: the column names cannot be told apart. Use one separator.", "file")
    key, column = absent[0]
    choices = [shown(cell.strip()) for cell in best if cell.strip()]
    hint = suggest(column.name, choices)
    if all(NUMERIC.fullmatch(choice) for choice in choices):
        hint = "Add a row of column names above the data."
    return NoColumnError(f"{source} has no column '{column.name}'. {hint}", *key)
