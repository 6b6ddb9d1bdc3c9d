"""The content model. HTML, PDF and Word all walk these blocks, so they cannot disagree. Text is literal."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count, takewhile
from typing import Any, NamedTuple

from luckreport.figures.picture import Picture

_PAGE_WIDTH = 118  # characters of a table's type


class Run(NamedTuple):
    """A stretch of text with one look. A newline in it breaks the line."""

    text: str
    bold: bool = False
    italic: bool = False
    code: bool = False
    link: str = ""
    tone: str = ""  # good, warn or bad
    swatch: str = ""  # a prior's colour


Text = list[Run]
Inline = str | Run | Text


def runs(*parts: Inline) -> Text:
    """Without those that are empty."""
    flat: Text = []
    for part in parts:
        if isinstance(part, list):
            flat += [run for run in part if run.text]
        elif (run := Run(part) if isinstance(part, str) else part).text:
            flat.append(run)
    return flat


def plain(part: Inline) -> str:
    if isinstance(part, list):
        return "".join([run.text for run in part])
    return part if isinstance(part, str) else part.text


def joined(parts: Iterable[Inline], separator: str = " ") -> Text:
    """Without the parts that are empty."""
    whole: Text = []
    for part in filter(None, map(runs, parts)):
        whole += [Run(separator), *part] if whole else part
    return whole


@dataclass
class Paragraph:
    runs: Text
    small: bool = False


def paragraph(*parts: Inline, small: bool = False) -> Paragraph:
    return Paragraph(joined(parts), small)


@dataclass
class Bullets:
    items: list[Text]
    start: int | None = None  # of a numbered list
    nested: dict[int, list["Bullets"]] = field(default_factory=dict)  # by the place of their item


@dataclass
class Finding:
    """One answer of a summary."""

    title: str
    paragraphs: list[Text]
    tone: str = ""
    gauge: Picture | None = None
    alt: str = ""  # of the gauge

    @property
    def headline(self) -> str:
        """The bold words that it opens with, if any."""
        return plain(list(takewhile(lambda run: run.bold, self.paragraphs[0])))


@dataclass
class Table:
    caption: Text
    header: Sequence[str]
    rows: Sequence[Sequence[Inline]]  # a row of one cell spans the table
    labels: int = 1  # leading columns of words; the rest hold numbers
    source: str = ""  # the CSV table with these numbers in full
    ranks: Sequence[Sequence[float | str]] = ()  # per cell, what a reader sorts by
    number: int = 0  # given by its document, if it has a caption

    def numbered_caption(self) -> Text:
        return runs(Run(f"Table {self.number}.", bold=True), " ", self.caption)

    def cells(self) -> list[list[Text]]:
        return [[runs(cell) for cell in row] for row in self.rows]

    def banded(self) -> "Table":
        """With the first column's entries as rows of one cell."""
        rows: list[list[Text]] = []
        for first, *rest in self.cells():
            if first:
                rows.append([[run._replace(bold=True) for run in first]])
            rows.append(rest)
        return replace(self, header=self.header[1:], rows=rows, labels=self.labels - 1)

    def without_empty_columns(self) -> "Table":
        cells = self.cells()
        kept = [i for i in range(len(self.header)) if any(row[i] for row in cells)]
        return replace(
            self,
            header=[self.header[i] for i in kept],
            rows=[[row[i] for i in kept] for row in cells],
            labels=sum(i < self.labels for i in kept),
            ranks=[[row[i] for i in kept] for row in self.ranks],
        )

    def widths(self) -> list[int]:
        """Of each column, in characters. If a page has too few, text wraps, but no word or number is cut."""
        least, wanted, rows = [], [], [row for row in self.cells() if len(row) == len(self.header)]
        for i, name in enumerate(self.header):
            lines = [line for row in rows for line in plain(row[i]).split("\n")]
            longest = max(map(len, lines), default=0)
            words = [len(word) for text in (name, *lines) for word in text.split(" ")]
            least.append(4 + min(max(words), 22))
            wrapped = longest if longest < 26 else int(26 * (longest / 26) ** 0.5)
            wanted.append(max(least[-1], 3 + len(name) // 2, 3 + wrapped))
        spare, excess = max(_PAGE_WIDTH - sum(least), 0), sum(wanted) - sum(least)
        if excess <= spare:
            return wanted
        return [low + (high - low) * spare // excess for low, high in zip(least, wanted, strict=True)]


@dataclass
class Figure:
    picture: Picture
    caption: Text  # how to read it
    alt: str
    source: str = ""
    number: int = 0  # given by its document

    def numbered_caption(self) -> Text:
        return runs(Run(f"Figure {self.number}.", bold=True), " ", self.caption)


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
    """Links to the document's files."""


@dataclass
class Explorer:
    """What `templates/explorer.js` looks up. Each number in it is already text."""

    views: list[dict[str, Any]]


@dataclass
class Section:
    title: str
    anchor: str
    blocks: list["Block"]
    folded: bool = False  # on a screen, until the reader opens it
    screen_only: bool = False


Block = Section | Paragraph | Bullets | Finding | Table | Figure | Formula | Code | Downloads | Explorer
Blocks = Iterator[Block]


def section(title: str, anchor: str, blocks: Iterable[Block], folded: bool = False) -> Blocks:
    """Nothing, if it would be empty."""
    if content := list(blocks):
        yield Section(title, anchor, content, folded)


@dataclass
class Heading:
    text: str
    level: int


@dataclass
class Document:
    title: str
    subtitle: str
    author: str
    blocks: list[Block] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)  # which the HTML holds for download

    def __post_init__(self) -> None:
        counts = {Table: count(1), Figure: count(1)}
        for block in self.on_paper():
            if isinstance(block, Table | Figure) and block.caption:
                block.number = next(counts[type(block)])

    @property
    def byline(self) -> str:
        return " · ".join(filter(None, [self.subtitle, self.author]))

    def on_paper(self) -> list[Block | Heading]:
        """One block after another, with a heading in place of each section."""
        return list(_flattened(self.blocks, 1))


def _flattened(blocks: Sequence[Block], level: int) -> Iterator[Block | Heading]:
    for block in blocks:
        if not isinstance(block, Section):
            yield block
        elif not block.screen_only:
            yield Heading(block.title, level)
            yield from _flattened(block.blocks, level + 1)
