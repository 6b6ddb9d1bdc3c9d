"""A document as one HTML file that needs no network, and is complete without its scripts."""

import base64
import gzip
import hashlib
import json
from collections.abc import Iterable, Sequence
from urllib.parse import quote

from luckreport.limits import EMBEDDED_CSV
from luckreport.report.blocks import (
    Block,
    Bullets,
    Code,
    Document,
    Downloads,
    Explorer,
    Figure,
    Finding,
    Formula,
    Fraction,
    Paragraph,
    Run,
    Section,
    Table,
    Text,
    plain,
    runs,
)
from luckreport.report.language import template
from luckreport.report.markup import Markup, lines, opening, tag, together

_COMPRESS_ABOVE = 150_000  # bytes
_PHONE_WIDTH = 48  # characters; on a phone, the rows of a wider table become lists
_PHONE = "screen and (max-width: 759px)"


def _classes(**applies: object) -> str | None:
    return " ".join(name.replace("_", "-") for name, is_so in applies.items() if is_so) or None


def _data(content: bytes, kind: str) -> Markup:
    return Markup(f"data:{kind};base64,{base64.b64encode(content).decode()}")


def _image(svg: bytes) -> Markup:
    """As an image of its own, since inlined figures would share their ids."""
    return _data(svg, "image/svg+xml")


def _json(value: object) -> str:
    """With nothing that could end a script."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", r"\u003c")


def _run(run: Run) -> str:
    text = Markup(" <br>") if run.text == "\n" else run.text
    if run.code:
        text = tag("code", text)
    if run.italic:
        text = tag("em", text)
    if run.bold:
        text = tag("strong", text)
    if run.tone:
        text = tag("span", text, class_=f"tone {run.tone}")
    if run.link:
        text = tag("a", text, href=run.link, rel="noreferrer")
    if run.swatch:
        text = together(tag("span", class_="swatch", style=f"background: {run.swatch}"), text)
    return text


def _inline(text: Text) -> Markup:
    return together(*map(_run, text))


def _in_cell(text: Text) -> Markup:
    """Only a cell with a long word may break inside a word."""
    is_long = any(len(word) > 20 for word in plain(text).split(" "))
    return tag("div", *map(_run, text), class_="long" if is_long else None)


def _row(table: Table, cells: list[Text], ranks: Sequence[float | str]) -> Markup:
    if len(cells) < len(table.header):
        return tag("tr", tag("td", _in_cell(cells[0]), colspan=len(table.header)))
    written = (
        tag(
            "td",
            _in_cell(cell) if cell else "",
            data_label=table.header[column],
            class_="number" if column >= table.labels else None,
            data_rank=_json(ranks[column]) if ranks else None,
        )
        for column, cell in enumerate(cells)
    )
    return tag("tr", *written, class_=None if cells[0] else "same")


def _table(table: Table, caption: Markup) -> Markup:
    widths, anchor = table.widths(), f"table-{table.number}" if table.caption else None
    columns = (opening("col", style=f"width: {100 * width // sum(widths)}%") for width in widths)
    header = (
        tag("th", _in_cell(runs(name)), scope="col", class_="number" if column >= table.labels else None)
        for column, name in enumerate(table.header)
    )
    rows = (
        _row(table, cells, table.ranks[at] if table.ranks else ()) for at, cells in enumerate(table.cells())
    )
    body = lines(
        tag("colgroup", *columns) if table.ranks else "",
        tag("thead", tag("tr", *header)),
        tag("tbody", lines(*rows)),
    )
    classes = _classes(sortable=table.ranks, wide=sum(widths) > _PHONE_WIDTH)
    grid = tag("div", tag("table", body, class_=classes, aria_labelledby=anchor), class_="scroll")
    return together(tag("p", caption, class_="caption", id=anchor), "\n", grid) if anchor else grid


def _figure(figure: Figure, caption: Markup) -> Markup:
    svg, narrow = figure.picture.svg, figure.picture.narrow
    images = lines(
        opening("source", media=_PHONE, srcset=_image(narrow)) if narrow else "",
        opening("img", src=_image(svg), alt=figure.alt),
    )
    return tag("figure", lines(tag("picture", images), tag("figcaption", caption, class_="caption")))


def _finding(finding: Finding, level: int) -> Markup:
    words = lines(tag(f"h{level}", finding.title), *(tag("p", _inline(text)) for text in finding.paragraphs))
    gauge = opening("img", src=_image(finding.gauge.svg), alt=finding.alt) if finding.gauge else ""
    return tag("div", lines(tag("div", words), gauge), class_=f"finding {finding.tone}".strip())


def _bullets(bullets: Bullets) -> Markup:
    items = (
        tag("li", _inline(item), *map(_bullets, bullets.nested.get(place, [])))
        for place, item in enumerate(bullets.items)
    )
    return tag("ul" if bullets.start is None else "ol", lines(*items), start=bullets.start)


def _term(term: str | Fraction) -> Markup:
    if isinstance(term, str):
        return tag("span", term)
    return tag("math", tag("mfrac", tag("mtext", term.top), tag("mtext", term.bottom)), displaystyle="true")


def _download(name: str, content: bytes) -> Markup:
    is_table, saved_as, remark = name.endswith(".csv"), name, ""
    address: str
    if len(content) <= _COMPRESS_ABOVE:
        address = _data(content, "text/csv;charset=utf-8" if is_table else "application/yaml")
    elif len(content) <= EMBEDDED_CSV or not is_table:
        address, saved_as = _data(gzip.compress(content, 1, mtime=0), "application/gzip"), f"{name}.gz"
    else:
        address, remark = (
            f"tables/{quote(name)}",
            " (too large to embed; in the tables folder beside this file)",
        )
    return tag("li", tag("a", saved_as, id=f"file-{name}", href=address, download=saved_as), remark)


def _caption(block: Table | Figure, files: dict[str, bytes]) -> Markup:
    caption, name = _inline(block.numbered_caption()), block.source
    if name not in files:
        return caption
    link = tag("a", "CSV", class_="source", href=f"#file-{name}", aria_label=f"The numbers, in {name}")
    return together(caption, " ", link)


def _section(section: Section, level: int, files: dict[str, bytes]) -> Markup:
    heading = tag(f"h{level}", section.title)
    content = [_block(block, level + 1, files) for block in section.blocks]
    classes = _classes(screen_only=section.screen_only, needs_script=_needs_script(section))
    if section.folded:
        return tag("details", lines(tag("summary", heading), *content), id=section.anchor, class_=classes)
    return tag("section", lines(heading, *content), id=section.anchor, class_=classes)


def _needs_script(section: Section) -> bool:
    return any(isinstance(block, Explorer) for block in section.blocks)


def _block(block: Block, level: int, files: dict[str, bytes]) -> Markup:
    """`level` is that of its heading, and `files` are the document's."""
    match block:
        case Section():
            return _section(block, level, files)
        case Paragraph(text, small):
            return tag("p", _inline(text), class_=_classes(small=small))
        case Bullets():
            return _bullets(block)
        case Finding():
            return _finding(block, level)
        case Table():
            return _table(block, _caption(block, files))
        case Figure():
            return _figure(block, _caption(block, files))
        case Formula(terms):
            return tag("p", lines(*map(_term, terms)), class_="formula")
        case Code(code):
            return tag("pre", code)
        case Downloads():
            return tag("ul", lines(*(_download(*file) for file in files.items())), class_="downloads")
        case Explorer(views):
            data = tag("script", Markup(_json(views)), type="application/json")
            return tag("div", lines(data, Markup(template("explorer.html").strip())), class_="explorer")


def _sections(blocks: Iterable[Block]) -> list[Section]:
    return [block for block in blocks if isinstance(block, Section)]


def _contents(parts: list[Section]) -> Markup:
    def link(section: Section) -> Markup:
        return tag("a", section.title, href=f"#{section.anchor}")

    items = []
    for part in parts:
        inner = tag("ul", *(tag("li", link(section)) for section in _sections(part.blocks)))
        items.append(tag("li", link(part), "\n", inner, class_=_classes(needs_script=_needs_script(part))))
    return tag("nav", tag("ul", lines(*items)), aria_label="Contents")


def _head(title: str, script: str) -> Markup:
    """The page allows its own script, by its hash, and no other."""
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = Markup(
        f"default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    )
    content = lines(
        opening("meta", charset="utf-8"),
        opening("meta", name="viewport", content="width=device-width, initial-scale=1"),
        opening("meta", http_equiv="Content-Security-Policy", content=policy),
        opening("link", rel="icon", href="data:,"),
        tag("title", title),
        tag("style", lines(Markup(template("page.css").strip()))),
    )
    return tag("head", content)


def write(document: Document) -> bytes:
    script, parts = Markup(template("page.js") + template("explorer.js")), _sections(document.blocks)
    main = lines(
        tag("h1", document.title),
        tag("p", document.byline, class_="subtitle") if document.byline else "",
        *(_block(block, 2, document.files) for block in document.blocks),
    )
    contents = _contents(parts) if len(parts) > 2 else ""
    body = tag(
        "body",
        lines(contents, tag("main", main), tag("script", script)),
        class_=_classes(with_contents=contents),
    )
    return f"<!DOCTYPE html>\n{tag('html', lines(_head(document.title, script), body), lang='en')}\n".encode()
