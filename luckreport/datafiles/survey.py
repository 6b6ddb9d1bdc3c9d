"""What calamine does not tell about a sheet: its size before it is loaded, and formulas without a result."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import IO
from xml.etree import ElementTree
from zipfile import ZipFile

from luckreport.datafiles.cells import UNCALCULATED

Place = tuple[int, int]  # row and column, from 0

_FILLED = re.compile(rb"""<(?:\w+:)?c\s(?:[^<>]*?\s)??r=["']([A-Za-z]+)(\d+)["'][^<>]*(?<!/)>""")
_FORMULA = re.compile(rb"f(?<=[<:]f)[\s/>]")


@dataclass
class SheetSurvey:
    """`height` and `width` reach to the last filled cell, and `filled` counts the cells."""

    height: int = 0
    width: int = 0
    filled: int = 0
    faults: dict[Place, str] = field(default_factory=dict)  # cells that would load as empty or as 0
    merged: list[tuple[Place, Place]] | None = None  # first and last cell; None if calamine knows them


def _column(letters: bytes) -> int:
    """A is 0, Z is 25 and AA is 26. Seven letters are already far beyond any sheet."""
    number = 0
    for letter in letters.upper()[-7:]:
        number = 26 * number + letter - ord("A") + 1
    return number - 1


def _elements(file: IO[bytes], *tags: str) -> Iterator[ElementTree.Element]:
    """Those with one of these names, each forgotten once it has been used."""
    for _, element in ElementTree.iterparse(file):
        if element.tag.endswith(tags):
            yield element
            element.clear()


def _xlsx_part(archive: ZipFile, files: dict[str, str], book: ElementTree.Element, name: str) -> str:
    sheet = {sheet.get("name"): sheet for sheet in book.iterfind(".//{*}sheet")}[name]
    links = ElementTree.fromstring(archive.read(files["xl/_rels/workbook.xml.rels"]))
    targets = {link.get("Id"): link.attrib["Target"] for link in links}
    (target,) = (targets[link] for attribute, link in sheet.items() if attribute.endswith("}id"))
    return files["xl/" + target.lower().removeprefix("/").removeprefix("xl/")]


def _uncalculated(file: IO[bytes], stale: bool) -> dict[Place, str]:
    """XlsxWriter stores 0 for each formula and marks the book as stale; others mark true results so."""
    places: list[Place] = []
    zeros: defaultdict[int, list[Place]] = defaultdict(list)
    calculated, row = set(), -1
    for element in _elements(file, "}row"):
        row = int(element.attrib["r"]) - 1 if "r" in element.attrib else row + 1
        column = -1
        namespace = element.tag.removesuffix("row")
        for cell in element:
            letters = cell.get("r", "").rstrip("0123456789")
            column = _column(letters.encode()) if letters else column + 1
            if cell.find(namespace + "f") is None:
                continue
            result = cell.findtext(namespace + "v")
            if result is None or (not result and cell.get("t") != "str"):
                places.append((row, column))
            elif result == "0" and stale:
                zeros[column].append((row, column))
            else:
                calculated.add(column)
    places += [place for column in zeros.keys() - calculated for place in zeros[column]]
    return dict.fromkeys(places, UNCALCULATED)


def survey_xlsx(archive: ZipFile, name: str) -> SheetSurvey:
    files = {file.lower(): file for file in archive.namelist()}
    book = ElementTree.fromstring(archive.read(files["xl/workbook.xml"]))
    survey, has_formulas, tail = SheetSurvey(), False, b""
    with archive.open(_xlsx_part(archive, files, book, name)) as file:
        while chunk := file.read(1_000_000):
            xml, tail = tail + chunk, chunk[-1000:]  # longer than any tag
            has_formulas = has_formulas or bool(_FORMULA.search(xml))
            if cells := _FILLED.findall(xml):
                survey.filled += len(cells)
                survey.height = max(survey.height, *(int(row[:12]) for row in {row for _, row in cells}))
                survey.width = max(survey.width, *(_column(x) + 1 for x in {x for x, _ in cells}))
        if has_formulas:
            file.seek(0)
            stale = any(item.get("fullCalcOnLoad") in ("1", "true") for item in book.iterfind("{*}calcPr"))
            survey.faults = _uncalculated(file, stale)
    return survey


def _attributes(element: ElementTree.Element) -> dict[str, str]:
    return {name.partition("}")[2]: value for name, value in element.items()}


def survey_ods(archive: ZipFile) -> dict[str, SheetSurvey]:
    """By sheet. Here calamine also misses merged cells, and loads errors as empty."""
    surveys, survey, row = {}, SheetSurvey(), 0
    merged: list[tuple[Place, Place]] = []
    with archive.open("content.xml") as file:
        for element in _elements(file, "}table", "}table-row"):
            if element.tag.endswith("}table"):
                surveys[_attributes(element).get("name", "")] = replace(survey, merged=merged)
                survey, merged, row = SheetSurvey(), [], 0
                continue
            rows, column = int(_attributes(element).get("number-rows-repeated", 1)), 0
            for cell in element:
                given = _attributes(cell)
                columns = int(given.get("number-columns-repeated", 1))
                if "value-type" in given or "formula" in given:
                    survey.filled += 1
                    survey.height, survey.width = row + rows, max(survey.width, column + columns)
                if given.get("value-type") == "error":
                    survey.faults[row, column] = "#ERROR!"
                elif "formula" in given and "value-type" not in given and not len(cell):
                    survey.faults[row, column] = UNCALCULATED
                if (span := int(given.get("number-rows-spanned", 1))) > 1:
                    merged += [((row, i), (row + span - 1, i)) for i in range(column, column + columns)]
                column += columns
            row += rows
    return surveys
