"""Finds the separator of delimited text: the one that splits a line into the wanted column names."""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from luckreport.datafiles.cells import NUMERIC, fold, shown
from luckreport.datafiles.header import Header, WantedColumns, find_header, holds, is_data, no_header
from luckreport.errors import InputError

LINE_BYTES = 4_000_000
csv.field_size_limit(max(csv.field_size_limit(), LINE_BYTES))

ONE_COLUMN = "\x1f"  # a separator that leaves `1,5` whole
# A cell between spaces: one word, or words between wider gaps.
SPACED = {
    " ": re.compile(r'"(?:[^"]|"")*"|[^ \n]+'),
    "  ": re.compile(r'"(?:[^"]|"")*"|[^ \n]+(?: [^ \n]+)*'),
}
_NO_ROW = re.compile(r"\s*(?:#(?:\s.*|[^\d]*)|[-=_]{3}[-=_ ]*)?\s*")  # blank, a remark or a ruled line
_DECLARED = re.compile(r'"?sep=([^"\n])"?[,;\t ]*\n', re.IGNORECASE)
_HEADER_LINES = 20  # a name may have line breaks


class Dialect(NamedTuple):
    header: Header
    separator: str
    start: int  # the lines before the data


def is_row(line: str) -> bool:
    return not _NO_ROW.fullmatch(line)


def split(line: str, more: Iterator[str], separator: str) -> tuple[list[str], list[str]]:
    """A row's cells (none if a quote never ends) and its lines. It draws on `more` while a quote is open."""
    taken = [line]
    if separator in SPACED:
        cells = SPACED[separator].findall(line)
        if '"' in line:
            cells = [cell.strip('"').replace('""', '"') for cell in cells]
        return cells, taken
    if '"' not in line or line.startswith("# "):
        return line.rstrip("\n").split(separator), taken

    def lines() -> Iterator[str]:
        yield line
        for further in more:
            taken.append(further)
            yield further

    try:
        return next(csv.reader(lines(), delimiter=separator, skipinitialspace=True)), taken
    except csv.Error:
        return [], taken


def split_at(lines: list[str], at: int, separator: str) -> tuple[list[str], list[str]]:
    return split(lines[at], iter(lines[at + 1 : at + _HEADER_LINES]), separator)


def _separators(lines: list[str], at: int) -> list[str]:
    """Those that may split a line. A comma does not split lines that all have one of the others."""
    if declared := _DECLARED.fullmatch(lines[0]):
        return [declared[1]]
    near = [re.sub('"[^"]*"|,\t', "", line).strip() for line in lines[at : at + 5] if line.strip()]
    separators = [ONE_COLUMN, "\t", ";", "|"]
    if not any(all(separator in line for line in near) for separator in "\t;|"):
        separators.append(",")
    return separators


def _delimited(lines: list[str], wanted: WantedColumns) -> Dialect | None:
    """A line with the first word of every wanted name gets the separator that splits it into most cells."""
    words = [re.split('[" ]', fold(column.name))[0] for column in wanted.values()]
    chosen: list[str] = []  # for each line, the separator of the latest possible header

    def rows() -> Iterator[list[str]]:
        separator, end = ONE_COLUMN, 0
        for at, line in enumerate(lines):
            text = fold("".join(lines[at : at + _HEADER_LINES]) if '"' in line else line)
            inside = at < end  # a further line of that header
            if not inside and all(word in text for word in words):
                splits = {s: split_at(lines, at, s) for s in _separators(lines, at)}
                if fits := [s for s, (row, _) in splits.items() if holds(row, wanted)]:
                    separator = max(fits, key=lambda s: len(splits[s][0]))
                    end = at + len(splits[separator][1])
            chosen.append(separator)
            yield [] if inside else split_at(lines, at, separator)[0]

    if (header := find_header(rows(), wanted)) is None:
        return None
    at = header.row - 1
    return Dialect(header, chosen[at], at + len(split_at(lines, at, chosen[at])[1]))


def _with_row_names(dialect: Dialect, lines: list[str], separator: str) -> Dialect | None:
    """R starts each row with a name of its own, and leaves that column out of the header."""
    header, body = dialect.header, filter(is_row, lines[dialect.start :])
    rows, texts = [], []
    for line in islice(body, 50):
        texts.append(line.strip())
        rows.append(split(line, body, separator)[0])
        if len(rows[-1]) != len(header.names) + 1:
            return None
    names = [row[0].strip() for row in rows]
    if len(set(names)) < len(names) or not any(row[-1].strip() for row in rows):
        return None
    quoted = all(text.startswith('"') for text in texts)
    numbered = any(names == [str(i + first) for i in range(len(names))] for first in (0, 1))
    if separator == ",":  # the extra cell may be the decimals of an unquoted 1,5
        torn = any(re.search(r",-?\d+,\d+(?:,|$)", text) for text in texts)
        sure = quoted and (numbered or not torn)
        doubtful = len(header.names) == 1 and numbered
    elif len(header.names) == 1 and all(re.fullmatch(r"\d+ \d{3}\b\S*", text) for text in texts):
        sure = numbered and len(names) >= 5  # fewer may well be thousands, as in 1 250
        doubtful = numbered
    else:
        misplaced = 0 in header.numeric and not any(map(NUMERIC.match, names))
        sure = quoted or numbered or (misplaced and len(header.names) > 1)
        doubtful = False
    if doubtful and not sure and len(names) >= 3:
        raise InputError(
            f"Rows such as '{shown(texts[1])}' start with {', '.join(names[:3])}: these may be row names, or "
            "part of each number. Give the row names a heading, or add a column that names each row.",
            "file",
        )
    return Dialect(header.shifted(), separator, dialect.start) if sure else None


def _spaced(lines: list[str], wanted: WantedColumns, separator: str) -> Dialect | None:
    """Any title has spaces, so the header counts only if a row of data fits it."""
    rows = (split(re.sub(r"^\s*#\s+", "#", line), iter(()), separator)[0] for line in lines)
    if (header := find_header(rows, wanted)) is None or re.search("[\t;|]", lines[header.row - 1]):
        return None
    dialect = Dialect(header, separator, header.row)
    body = (split(line, iter(()), separator)[0] for line in lines[header.row :] if is_row(line))
    fits = any(len(row) == len(header.names) and is_data(row, header) for row in body)
    return dialect if fits else _with_row_names(dialect, lines, separator)


def locate(lines: list[str], wanted: WantedColumns, name: str) -> Dialect:
    """How a file that starts with these lines is laid out. Spaces are tried as a separator last."""
    if dialect := _delimited(lines, wanted):
        separators = "\t;, " if dialect.separator == ONE_COLUMN else dialect.separator
        return next(filter(None, (_with_row_names(dialect, lines, s) for s in separators)), dialect)
    if dialect := _spaced(lines, wanted, " ") or _spaced(lines, wanted, "  "):
        return dialect
    top = range(min(len(lines), 30))
    rows = [split_at(lines, at, s)[0] for at in top for s in _separators(lines, at)]
    if not any(re.search("[\t;|,]", line) for line in lines[5:30] or lines[-1:]):
        rows += [split_at(lines, at, " ")[0] for at in top if " " in lines[-1].strip()]
    raise no_header(rows, wanted, name)
