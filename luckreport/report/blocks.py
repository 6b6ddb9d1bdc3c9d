"""The content model. HTML and PDF both walk these blocks, so they cannot disagree. All text is literal."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple


class Run(NamedTuple):
    """A stretch of text with one look."""

    text: str
    bold: bool = False
    italic: bool = False
    code: bool = False
    link: str = ""
    tone: str = ""  # good, warn or bad
    swatch: str = ""  # a prior's colour


Inline = str | Run


def runs(*parts: Inline) -> list[Run]:
    return [Run(part) if isinstance(part, str) else part for part in parts]


def led(lead: str, text: str) -> list[Run]:
    """A sentence with a bold lead."""
    return runs(Run(lead if lead.endswith(("?", ".", "!", ":", ")")) else f"{lead}.", bold=True), f" {text}")


@dataclass
class Heading:
    text: str
    anchor: str
    level: int = 1


@dataclass
class Paragraph:
    runs: list[Run]
    small: bool = False


def paragraph(*parts: Inline, small: bool = False) -> Paragraph:
    return Paragraph(runs(*parts), small)


@dataclass
class Bullets:
    items: list[list[Run]]
    start: int | None = None  # of a numbered list
    boxed: bool = False


@dataclass
class Table:
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[Inline]]
    labels: int = 1  # leading columns of names; the rest hold numbers

    def cells(self) -> list[list[Run]]:
        return [runs(*row) for row in self.rows]

    def banded(self) -> "Table":
        """With the first column's entries as rows of one cell, which span the table."""
        rows = [
            part
            for first, *rest in self.cells()
            for part in ([first._replace(bold=True)], rest)
            if part != [Run("", True)]
        ]
        return Table(self.caption, self.header[1:], rows, self.labels - 1)

    def without_empty_columns(self) -> "Table":
        cells = self.cells()
        kept = [i for i in range(len(self.header)) if any(row[i].text for row in cells)]
        rows = [[row[i] for i in kept] for row in self.rows]
        return Table(self.caption, [self.header[i] for i in kept], rows, sum(i < self.labels for i in kept))


@dataclass
class Figure:
    svg: bytes
    caption: str  # how to read it
    alt: str


class Fraction(NamedTuple):
    top: str
    bottom: str


@dataclass
class Formula:
    terms: list[str | Fraction]


@dataclass
class Code:
    text: str


@dataclass
class Downloads:
    files: dict[str, bytes]


@dataclass
class Contents:
    """Where the list of sections goes."""


Block = Heading | Paragraph | Bullets | Table | Figure | Formula | Code | Downloads | Contents


@dataclass
class Document:
    title: str
    subtitle: str
    author: str
    blocks: list[Block] = field(default_factory=list)

    @property
    def sections(self) -> list[Heading]:
        return [block for block in self.blocks if isinstance(block, Heading) and block.level == 1]
