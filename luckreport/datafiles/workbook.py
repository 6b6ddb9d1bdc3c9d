"""Turns a sheet of an xlsx workbook into cells."""

import datetime
import re
import zlib
from collections.abc import Iterator
from itertools import chain, islice, repeat
from pathlib import Path
from typing import cast
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

import numpy as np
from python_calamine import CalamineError, CalamineWorkbook, CellError

from luckreport import limits
from luckreport.datafiles.cells import UNCALCULATED, Stored, fold
from luckreport.datafiles.grid import BLOCK_CELLS, Block, Grid, gather
from luckreport.datafiles.header import SEARCHED_ROWS, Header, Wanted, check_unique, find_header, no_header
from luckreport.errors import InputError, suggest

_SPAN_CELLS = 5_000_000  # a sparse sheet is loaded as its whole rectangle
_FILLED = re.compile(rb"""<(?:\w+:)?c\s(?:[^<>]*?\s)??r=["']([A-Za-z]+)(\d+)["'][^<>]*(?<!/)>""")
_FORMULA = re.compile(
    _FILLED.pattern + rb"\s*<(?:\w+:)?f\b[^<>]*(?:/>|>[^<]*</(?:\w+:)?f>)\s*"
    rb"(<(?:\w+:)?v\s*(?:/>|></(?:\w+:)?v>))?\s*</(?:\w+:)?c>"
)
_DAMAGE = (BadZipFile, CalamineError, ElementTree.ParseError, zlib.error, EOFError, LookupError, RuntimeError)


def _text(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float | int):
        return Stored(repr(value).removesuffix(".0"))
    if isinstance(value, CellError):
        return value.value
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(value)


def _parts(archive: ZipFile) -> dict[str, tuple[str, bool]]:
    """For each worksheet, its file in the archive and whether it is visible."""
    files = {name.lower(): name for name in archive.namelist()}
    links = ElementTree.fromstring(archive.read(files["xl/_rels/workbook.xml.rels"]))
    targets = {
        link.get("Id"): files["xl/" + link.attrib["Target"].lower().removeprefix("/").removeprefix("xl/")]
        for link in links
        if link.get("Type", "").endswith("/worksheet")
    }
    return {
        sheet.attrib["name"]: (targets[link], sheet.get("state", "visible") == "visible")
        for sheet in ElementTree.fromstring(archive.read(files["xl/workbook.xml"])).iterfind(".//{*}sheet")
        for attribute, link in sheet.items()
        if attribute.endswith("}id") and link in targets
    }


def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**i for i, letter in enumerate(letters.upper()[:-8:-1]))


def _survey(archive: ZipFile, part: str, source: str) -> dict[int, dict[int, str]]:
    """Checks a sheet's extent before it is loaded. Returns its uncalculated formulas, which load as empty."""
    formulas: dict[int, dict[int, str]] = {}
    height = width = count = 0
    with archive.open(part) as file:
        tail = b""
        while chunk := file.read(1_000_000):
            xml = tail + chunk
            tail = xml[-20_000:]  # longer than any formula
            if cells := _FILLED.findall(xml):
                count += len(cells)
                height = max(height, *(int(row[:12]) for row in {row for _, row in cells}))
                width = max(width, *map(_column, {letters for letters, _ in cells}))
            for match in _FORMULA.finditer(xml) if b"<f" in xml or b":f" in xml else ():
                if not (match[3] and b'"str"' in match[0]):  # a saved result of ""
                    formulas.setdefault(int(match[2][:12]), {})[_column(match[1]) - 1] = UNCALCULATED
    if height * width > max(_SPAN_CELLS, 10 * count):
        raise InputError(
            f"{source} spans {height:,} rows and {width:,} columns, nearly all empty. "
            "Delete the stray cells far from the table, or copy the table to a new sheet.",
            "file",
        )
    return formulas


class _Sheet:
    def __init__(self, book: CalamineWorkbook, archive: ZipFile, part: str, name: str, file: str) -> None:
        self.name, self.source = name, f"{file}, sheet '{name}'"
        self.formulas = _survey(archive, part, self.source)
        self.sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        # The columns in use, of which those of uncalculated formulas may lie outside what was loaded.
        self.start = self.sheet.start[1] if self.sheet.start else 0
        places = [i for row in self.formulas.values() for i in row]
        self.left = min([self.start, *places])
        self.right = max([self.start + self.sheet.width - 1, *places]) + 1

    def rows(self) -> Iterator[list[str]]:
        """From the sheet's first row."""
        width = self.sheet.width
        if not width:
            return
        before, after = [""] * (self.start - self.left), [""] * (self.right - self.start - width)
        loaded = chain(self.sheet.iter_rows(preserve_errors=True), repeat([""] * width))
        height = max([(self.sheet.end or (0, 0))[0] + 1, *self.formulas])
        for number, values in enumerate(islice(cast("Iterator[list[object]]", loaded), height), 1):
            row = [*before, *map(_text, values[-width:]), *after]
            for i, text in self.formulas.get(number, {}).items():
                row[i - self.left] = text
            yield row

    def blocks(self, header: Header) -> Iterator[Block]:
        # A label that is merged down several rows belongs to each of them.
        labels = set(header.index.values()) - set(header.numeric)
        merged = [
            (top + 1, bottom + 1, i - self.left)
            for (top, i), (bottom, _) in self.sheet.merged_cell_ranges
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
            yield np.arange(first, end), cells
            first = end


def _choose(book: CalamineWorkbook, archive: ZipFile, file: str, wanted: Wanted, sheet: str | None) -> Grid:
    parts = _parts(archive)
    names = [name for name, (_, visible) in parts.items() if visible]
    if sheet is not None:
        names = [sheet] if sheet in parts else [name for name in parts if fold(name) == fold(sheet)]
        if not names:
            raise InputError(f"{file} has no sheet '{sheet}'. {suggest(sheet, parts)}", "sheet")
    found = []
    heads: list[list[str]] = []
    for name in names:
        page = _Sheet(book, archive, parts[name][0], name, file)
        if header := find_header(islice(page.rows(), SEARCHED_ROWS), wanted):
            found.append((page, header))
        heads += islice(page.rows(), 30)
    if not found:
        where = f"{file}, sheet '{names[0]}'" if len(names) == 1 else f"{file} (sheets {', '.join(names)})"
        raise no_header(heads, wanted, where)
    if len(found) > 1:
        choices = ", ".join(page.name for page, _ in found)
        raise InputError(
            f"{file} has these columns on several sheets. Set `sheet` to one of: {choices}.", "sheet"
        )
    page, header = found[0]
    check_unique(header, wanted, page.source)
    return gather(page.source, None, header, page.blocks(header))


def read_workbook(path: Path, wanted: Wanted, sheet: str | None) -> Grid:
    try:
        with ZipFile(path) as archive, path.open("rb") as file:
            if sum(item.file_size for item in archive.infolist()) > limits.WORKBOOK_BYTES:
                raise InputError(
                    f"{path.name} unzips to more than {limits.WORKBOOK_BYTES / 1e6:,g} MB, the limit. "
                    "Save the sheet as CSV.",
                    "file",
                )
            if "xl/workbook.xml" not in map(str.lower, archive.namelist()):
                raise InputError(f"{path.name} is not an xlsx workbook. Save it as xlsx or CSV.", "file")
            with CalamineWorkbook.from_filelike(file) as book:
                return _choose(book, archive, path.name, wanted, sheet)
    except InputError:
        raise
    except (*_DAMAGE, ValueError, OverflowError):
        raise InputError(
            f"{path.name} is damaged. Open it in a spreadsheet program and save it again as xlsx.", "file"
        ) from None
