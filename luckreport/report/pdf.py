"""A document as a PDF, typeset by Typst with the functions of `templates/document.typ`."""

import re
import warnings
from collections.abc import Iterable
from functools import cache
from itertools import zip_longest
from threading import Lock
from typing import Literal

import typst

from luckreport.figures.font import FONT_FILE, foreign, in_no_font
from luckreport.report.blocks import (
    Block,
    Bullets,
    Code,
    Document,
    Figure,
    Finding,
    Formula,
    Heading,
    Paragraph,
    Run,
    Table,
    Text,
)
from luckreport.report.language import template

_BREAK = "\u200b"  # where a long word may break
_BREAK_RULE = f'show "{_BREAK}": box()'  # an empty box lets it, and is not copied with the text
_UNBROKEN_ROWS, _UNBROKEN_LINES = 16, 24  # a longer table, or longer code, may run on to another page
_TYPESETTING = Lock()  # a compiler takes one document at a time


class _Source(str):
    """Typst's code. Any other value reaches it as a literal, so users' text can never be markup or code."""


def _literal(value: object) -> str:
    match value:
        case _Source():
            return value
        case str():
            return '"' + value.replace("\\", "\\\\").replace('"', '\\"').replace("\r", "") + '"'
        case list():
            return f"({''.join(f'{_literal(item)},' for item in value)})"
    return str(value).lower()  # a number, a truth value or None


def _call(function: str, *values: object, **named: object) -> _Source:
    arguments = [*map(_literal, values), *(f"{name}: {_literal(value)}" for name, value in named.items())]
    return _Source(f"{function}({', '.join(arguments)})")


def _content(parts: Iterable[str]) -> _Source:
    return _Source(f"[{''.join(f'#{_literal(part)}' for part in parts)}]")


def _breakable(text: str, longest: int = 22) -> str:
    """Lets a very long word break, so that it cannot run off the page."""
    if len(text) < longest:
        return text
    return re.sub(rf"\S{{{longest},}}", lambda word: _BREAK.join(re.findall(".{1,6}", word[0])), text)


def _run(run: Run) -> str:
    if run.text == "\n":
        return _call("linebreak")
    body = _breakable(run.text)
    if run.code:
        body = _call("raw", body)
    if run.bold:
        body = _call("strong", body)
    if run.italic:
        body = _call("emph", body)
    if run.tone:
        body = _call("toned", run.tone, body)
    if run.link:
        body = _call("link", run.link, body)
    return _content([_call("swatch", run.swatch), body]) if run.swatch else body


def _inline(text: Text) -> _Source:
    return _content(map(_run, text))


def _bullets(bullets: Bullets) -> _Source:
    items = [
        _content([_inline(item), *map(_bullets, bullets.nested.get(place, []))])
        for place, item in enumerate(bullets.items)
    ]
    return _call("list", *items) if bullets.start is None else _call("enum", *items, start=bullets.start)


def _table(table: Table) -> _Source:
    columns, cells = len(table.header), list[str]()
    for row in table.cells():
        if len(row) < columns:
            cells.append(_call("table.cell", _inline(row[0]), colspan=columns))
        else:
            cells += map(_inline, row)
    header = [*map(_breakable, table.header)]
    caption = _inline(table.numbered_caption()) if table.caption else None
    breakable = len(table.rows) > _UNBROKEN_ROWS or not caption  # a description's own cells may be long
    return _call("sheet", table.widths(), table.labels, header, cells, caption, breakable=breakable)


def _block(block: Block | Heading, following: Block | Heading | None) -> _Source:
    match block:
        case Heading(title, level):
            return _call("heading", _breakable(title), level=level)
        case Paragraph(text, small):
            leads = isinstance(following, Formula | Bullets | Code)
            return _call("paragraph", _inline(text), small=small, leads=leads)
        case Finding(title, paragraphs, tone, gauge, alt):
            picture = _call("picture", gauge.svg.decode(), alt) if gauge else None
            return _call("finding", _breakable(title), [*map(_inline, paragraphs)], tone, picture)
        case Bullets():
            return _bullets(block)
        case Table():
            return _table(block)
        case Figure():
            picture = _call("picture", block.picture.svg.decode(), block.alt)
            return _call("figure", picture, caption=_inline(block.numbered_caption()))
        case Formula(terms):
            return _call(
                "formula", *(term if isinstance(term, str) else _call("over", *term) for term in terms)
            )
        case Code(code):
            return _call("listing", _breakable(code, 90), breakable=code.count("\n") > _UNBROKEN_LINES)
    raise TypeError(f"{type(block).__name__} is for the screen only.")


@cache
def _compiler(system_fonts: bool) -> typst.Compiler:
    """It remembers its recent layouts, and so sets the words that reports share only once."""
    fonts = typst.Fonts(include_system_fonts=system_fonts, font_paths=[str(FONT_FILE.parent)])
    return typst.Compiler(root=FONT_FILE.parent, font_paths=fonts)


def _compile(source: str, kind: Literal["pdf", "png"], ppi: int = 300) -> bytes:
    # The system's fonts differ between machines, so they are used only for glyphs that the bundled ones lack.
    rare = foreign(source)
    if rare and (missing := "".join(sorted(in_no_font(rare)))):
        advice = "Install one, such as Noto, and run snakemake --forcerun scenario_report."
        warnings.warn(f"No font here has {missing[:20]}, so the PDF shows boxes. {advice}", stacklevel=1)
    with _TYPESETTING:
        result = _compiler(bool(rare)).compile(source.encode(), format=kind, ppi=ppi)
    assert isinstance(result, bytes)
    return result


def write(document: Document) -> bytes:
    blocks = document.on_paper()
    calls: list[str] = [_call("opening", _breakable(document.title))]
    if document.byline:
        calls.append(_call("byline", _breakable(document.byline)))
    calls += [_block(block, following) for block, following in zip_longest(blocks, blocks[1:])]
    if any(_BREAK in call for call in calls):  # the rule slows all text down
        calls.insert(0, _BREAK_RULE)
    body = "".join(f"#{call}\n\n" for call in calls)
    report = _call("report", body, title=document.title, author=document.author)
    return _compile(f"{template('document.typ')}#{report}", "pdf")


def convert_figure(svg: bytes, kind: Literal["pdf", "png"], ppi: int = 300) -> bytes:
    page = "#set document(date: none)\n#set page(width: auto, height: auto, margin: 4pt)"
    return _compile(f'{page}\n#image(bytes({_literal(svg.decode())}), format: "svg")', kind, ppi)
