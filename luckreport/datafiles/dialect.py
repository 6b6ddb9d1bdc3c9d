"""Finds the separator of delimited text: the one that splits a line into the wanted column names."""

import csv
import re
from collections.abc import Iterator

from luckreport.datafiles.cells import fold
from luckreport.datafiles.header import Header, Wanted, find_header, holds, no_header

ONE_COLUMN = "\x1f"  # a separator that leaves `1,5` whole
_DECLARED = re.compile(r'"?sep=([^"\n])"?[,;\t ]*\n', re.IGNORECASE)
_HEADER_LINES = 20  # a name may have line breaks


def split(line: str, more: Iterator[str], separator: str) -> tuple[list[str], list[str]]:
    """A row's cells (none if a quote never ends) and its lines. It draws on `more` while a quote is open."""
    taken = [line]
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
    other = any(all(separator in line for line in near) for separator in "\t;|")
    return [ONE_COLUMN, "\t", ";", "|"] + [","] * (not other)


def locate(lines: list[str], wanted: Wanted, name: str) -> tuple[Header, str]:
    """The header and its separator."""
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

    if header := find_header(rows(), wanted):
        return header, chosen[header.row - 1]
    top = range(min(len(lines), 30))
    raise no_header((split_at(lines, at, s)[0] for at in top for s in _separators(lines, at)), wanted, name)
