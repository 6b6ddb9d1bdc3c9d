"""Turns a sheet of an xlsx, xls or ods workbook into cells."""

import zlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice, repeat
from pathlib import Path
from typing import cast
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

import numpy as np
from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from luckreport import limits
from luckreport.datafiles.cells import as_cell, fold
from luckreport.datafiles.header import (
    SEARCHED_ROWS,
    Header,
    WantedColumns,
    check_unique,
    find_header,
    no_header,
)
from luckreport.datafiles.raw import BLOCK_CELLS, Chunk, RawTable, gather
from luckreport.datafiles.survey import SheetSurvey, survey_ods, survey_xlsx
from luckreport.errors import InputError, suggest

_SPAN_CELLS = 5_000_000  # a sparse sheet is loaded as its whole rectangle
_DAMAGE = (
    BadZipFile,
    CalamineError,
    ElementTree.ParseError,
    zlib.error,
    EOFError,
    LookupError,
    RuntimeError,
    ValueError,
    OverflowError,
)


def _check_span(survey: SheetSurvey, source: str) -> None:
    if survey.height * survey.width > max(_SPAN_CELLS, 10 * survey.filled):
        raise InputError(
            f"{source} spans {survey.height:,} rows and {survey.width:,} columns, nearly all empty. "
            "Delete the stray cells far from the table, or copy the table to a new sheet.",
            "file",
        )


class _Sheet:
    def __init__(self, book: CalamineWorkbook, name: str, file: str, survey: SheetSurvey) -> None:
        self.name, self.source = name, f"{file}, sheet '{name}'"
        _check_span(survey, self.source)
        self.sheet = book.get_sheet_by_name(name, load_merged_cells=survey.merged is None)
        self.merged = self.sheet.merged_cell_ranges if survey.merged is None else survey.merged
        self.faults: dict[int, dict[int, str]] = {}
        for (row, column), text in survey.faults.items():
            self.faults.setdefault(row, {})[column] = text
        # The columns in use, of which those of uncalculated formulas may lie outside what was loaded.
        self.start = self.sheet.start[1] if self.sheet.start else 0
        columns = {column for _, column in survey.faults}
        self.left = min([self.start, *columns])
        self.right = max([self.start + self.sheet.width - 1, *columns]) + 1

    def rows(self) -> Iterator[list[str]]:
        """From the sheet's first row."""
        width = self.sheet.width
        if not width:
            return
        before, after = [""] * (self.start - self.left), [""] * (self.right - self.start - width)
        loaded = chain(self.sheet.iter_rows(preserve_errors=True), repeat([""] * width))
        height = max([(self.sheet.end or (0, 0))[0], *self.faults]) + 1
        for at, values in enumerate(islice(cast("Iterator[list[object]]", loaded), height)):
            cells = [value.value if type(value) is CellError else as_cell(value) for value in values[-width:]]
            row = [*before, *cells, *after]
            for i, text in self.faults.get(at, {}).items():
                row[i - self.left] = text
            yield row

    def blocks(self, header: Header) -> Iterator[Chunk]:
        # A label that is merged down several rows belongs to each of them.
        labels = set(header.index.values()) - set(header.numeric)
        merged = [
            (top + 1, bottom + 1, i - self.left)
            for (top, i), (bottom, _) in self.merged
            if top >= header.row and i - self.left in labels
        ]
        carried: dict[tuple[int, int], str] = {}
        rows, first = islice(self.rows(), header.row, None), header.row + 1
        while block := list(islice(rows, BLOCK_CELLS // len(header.names) + 1)):
            cells, end = np.array(block, object), first + len(block)
            for top, bottom, i in merged:
                if top < end and bottom >= first:
                    label = carried.setdefault((top, i), block[max(top - first, 0)][i])
                    cells[max(top - first, 0) : bottom - first + 1, i] = label
            yield Chunk(np.arange(first, end), cells)
            first = end


def _names(book: CalamineWorkbook, file: str, sheet: str | None) -> list[str]:
    """The sheets to search."""
    sheets = {item.name: item for item in book.sheets_metadata if item.typ == SheetTypeEnum.WorkSheet}
    if sheet is None:
        return [name for name, item in sheets.items() if item.visible == SheetVisibleEnum.Visible]
    if sheet in sheets:
        return [sheet]
    if names := [name for name in sheets if fold(name) == fold(sheet)]:
        return names
    raise InputError(f"{file} has no sheet '{sheet}'. {suggest(sheet, sheets)}", "sheet")


def _read(
    path: Path, wanted: WantedColumns, sheet: str | None, survey: Callable[[str], SheetSurvey]
) -> RawTable:
    candidates = []
    heads: list[list[str]] = []
    with path.open("rb") as content, CalamineWorkbook.from_filelike(content) as book:
        file, names = path.name, _names(book, path.name, sheet)
        for name in names:
            page = _Sheet(book, name, file, survey(name))
            if header := find_header(islice(page.rows(), SEARCHED_ROWS), wanted):
                candidates.append((page, header))
            heads += islice(page.rows(), 30)
    if not candidates:
        where = f"{file}, sheet '{names[0]}'" if len(names) == 1 else f"{file} (sheets {', '.join(names)})"
        raise no_header(heads, wanted, where)
    if len(candidates) > 1:
        choices = ", ".join(page.name for page, _ in candidates)
        raise InputError(
            f"{file} has these columns on several sheets. Set `sheet` to one of: {choices}.", "sheet"
        )
    page, header = candidates[0]
    check_unique(header, wanted, page.source)
    return replace(gather(page.source, None, header, page.blocks(header)), sheet=page.name)


def _surveyor(archive: ZipFile, file: str) -> Callable[[str], SheetSurvey]:
    if sum(item.file_size for item in archive.infolist()) > limits.WORKBOOK_BYTES:
        raise InputError(
            f"{file} unzips to more than {limits.WORKBOOK_BYTES / 1e6:,g} MB, the limit. "
            "Save the sheet as CSV.",
            "file",
        )
    if "xl/workbook.xml" in map(str.lower, archive.namelist()):
        return partial(survey_xlsx, archive)
    if "content.xml" not in archive.namelist():
        raise InputError(f"{file} is not an xlsx or ods workbook. Save it as one, or as CSV.", "file")
    surveys = survey_ods(archive)
    for name, survey in surveys.items():  # calamine loads all sheets of an ods at once
        _check_span(survey, f"{file}, sheet '{name}'")
    return surveys.__getitem__


def read_workbook(path: Path, wanted: WantedColumns, sheet: str | None, zipped: bool) -> RawTable:
    try:
        if not zipped:
            return _read(path, wanted, sheet, lambda _: SheetSurvey())
        with ZipFile(path) as archive:
            return _read(path, wanted, sheet, _surveyor(archive, path.name))
    except InputError:
        raise
    except BaseException as error:
        # A panic in calamine arrives as a class that cannot be imported.
        if not isinstance(error, _DAMAGE) and type(error).__name__ != "PanicException":
            raise
        raise InputError(
            f"{path.name} is damaged or encrypted. "
            "Open it in a spreadsheet program and save it as xlsx, without a password.",
            "file",
        ) from None
