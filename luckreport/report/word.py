"""A document for Word, in its own heading, caption and list styles, to be pasted into another."""

import io
import re
import zipfile
from datetime import datetime
from typing import Any

import docx
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Length, Mm, Pt, RGBColor
from docx.text.paragraph import Paragraph as WordParagraph

from luckreport.figures.drawing import MARGIN_NOTE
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
    runs,
)
from luckreport.report.pdf import convert_figure

_TEXT_WIDTH = Mm(170)
_GAUGE_WIDTH = Pt(MARGIN_NOTE.width)
_PIXELS_PER_INCH = 220
_COLOURS = {
    "good": "00664B",
    "warn": "7A5200",
    "bad": "B3261E",
    "plain": "4D565F",
    "link": "005A8F",
    "ink": "1B1F24",
    "rule": "AAB1B9",
}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_NO_DATE = datetime(1980, 1, 1)  # the earliest that a zip file can hold


def _element(tag: str, *children: Any, **attributes: str) -> Any:
    """For what python-docx has no method."""
    element = OxmlElement(f"w:{tag}", {qn(f"w:{name}"): value for name, value in attributes.items()})
    element.extend(children)
    return element


def _legal(text: str) -> str:
    return _NOT_IN_XML.sub("\ufffd", text)


def _fill(paragraph: WordParagraph, text: Text) -> WordParagraph:
    for run in text:
        if run.swatch:
            paragraph.add_run("■\u00a0").font.color.rgb = RGBColor.from_string(run.swatch.removeprefix("#"))
        added = paragraph.add_run(_legal(run.text))
        if run.bold or run.tone:
            added.bold = True
        if run.italic:
            added.italic = True
        if run.code:
            added.font.name = "Consolas"
        if colour := "link" if run.link else run.tone:
            added.font.color.rgb = RGBColor.from_string(_COLOURS[colour])
        if run.link:
            link = _element("hyperlink", added._r)
            link.set(
                qn("r:id"), paragraph.part.relate_to(_legal(run.link), RELATIONSHIP_TYPE.HYPERLINK, True)
            )
            paragraph._p.append(link)
    return paragraph


def _add_picture(paragraph: WordParagraph, svg: bytes, alt: str, width: Length) -> None:
    png = io.BytesIO(convert_figure(svg, "png", _PIXELS_PER_INCH))
    paragraph.add_run().add_picture(png, width)._inline.docPr.set("descr", _legal(alt))


def _add_side_rule(paragraph: WordParagraph, colour: str) -> None:
    paragraph.paragraph_format.left_indent = Pt(9)
    rule = _element(
        "left", val="single", sz="20", space="6", color=colour
    )  # in eighths of a point, and points
    paragraph._p.get_or_add_pPr().find(qn("w:ind")).addprevious(_element("pBdr", rule))


class _Writer:
    def __init__(self) -> None:
        self.word = docx.Document()
        page = self.word.sections[0]
        page.page_width, page.page_height = Mm(210), Mm(297)
        page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(20)
        footer = page.footer.paragraphs[0]
        footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
        footer._p.append(_element("fldSimple", footer.add_run("1")._r, instr="PAGE"))
        self._set_styles()

    def _set_styles(self) -> None:
        styles: Any = self.word.styles
        for name in ("Small", "Table Text", "Code"):
            styles.add_style(name, styles["Normal"].type).base_style = styles["Normal"]
        # Points: the size of the type, and the space before and after.
        sizes = {
            "Normal": (9.5, 0, 4),
            "Title": (18, 0, 6),
            "Heading 1": (13, 10, 3),
            "Heading 2": (11, 8, 2),
            "Caption": (8.5, 6, 4),
            "Small": (8.5, 0, 4),
            "Table Text": (8, 1, 1),
            "List Bullet": (9.5, 4, 4),
            "Code": (7.5, 2, 6),
        }
        for name, (size, before, after) in sizes.items():
            font, spacing = styles[name].font, styles[name].paragraph_format
            font.size, font.color.rgb = Pt(size), RGBColor.from_string(_COLOURS["ink"])
            spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(before), Pt(after), 1.0
        styles["Normal"].font.name, styles["Code"].font.name = "Arial", "Consolas"
        styles["Caption"].font.bold = False
        self._table_text = styles["Table Text"].style_id

    def paragraph(self, text: Text, style: str | None = None) -> WordParagraph:
        return _fill(self.word.add_paragraph(style=style), text)

    def _caption(self, block: Table | Figure) -> WordParagraph:
        """Its number is a field, so that Word counts it among another document's own."""
        kind = type(block).__name__
        caption = self.paragraph([Run(f"{kind} ", bold=True)], "Caption")
        number = caption.add_run(str(block.number))
        number.bold = True
        caption._p.append(_element("fldSimple", number._r, instr=rf"SEQ {kind} \* ARABIC"))
        return _fill(caption, runs(Run(". ", bold=True), block.caption))

    def _grid(self, shares: list[int]) -> Any:
        grid = self.word.add_table(0, len(shares))
        grid.autofit = False
        for column, share in zip(grid.columns, shares, strict=True):
            column.width = Length(_TEXT_WIDTH * share // sum(shares))
        return grid

    def _table(self, table: Table) -> None:
        if table.caption:
            self._caption(table).paragraph_format.keep_with_next = True
        grid = self._grid(table.widths())
        rules = (
            _element(edge, val="single", sz="4", color=_COLOURS["rule"]) for edge in ("bottom", "insideH")
        )
        grid._tbl.tblPr.find(qn("w:tblLayout")).addprevious(_element("tblBorders", *rules))
        header = [[Run(name, bold=True)] for name in table.header]
        kept_together = len(table.rows) if len(table.rows) <= 8 else 1  # rows, with the one after each
        for place, texts in enumerate([header, *table.cells()]):
            row = grid.add_row()
            row._tr.get_or_add_trPr().extend(
                [_element("cantSplit"), *([] if place else [_element("tblHeader")])]
            )
            cells = row.cells
            if len(texts) < len(cells):
                cells = [cells[0].merge(cells[-1])]
            for column, (cell, text) in enumerate(zip(cells, texts, strict=True)):
                paragraph = _fill(cell.paragraphs[0], text)
                paragraph._p.style = self._table_text
                paragraph.paragraph_format.keep_with_next = place < kept_together or None
                if column >= table.labels:
                    paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT

    def _list(self, bullets: Bullets, depth: int) -> None:
        level = f" {min(depth, 3)}" if depth > 1 else ""
        for place, item in enumerate(bullets.items):
            if bullets.start is None:
                self.paragraph(item, f"List Bullet{level}")
            else:  # Word's own numbering would run on from one list to the next
                self.paragraph(runs(f"{bullets.start + place}.\t", item), f"List{level}")
            for inner in bullets.nested.get(place, []):
                self._list(inner, depth + 1)

    def _finding(self, finding: Finding) -> None:
        heading = self.paragraph(runs(finding.title), "Heading 2")
        if finding.gauge:
            grid = self._grid([_TEXT_WIDTH - _GAUGE_WIDTH - Mm(4), _GAUGE_WIDTH + Mm(4)])
            no_margin = _element(
                "tblCellMar", _element("left", w="0", type="dxa")
            )  # so that the rule is straight
            grid._tbl.tblPr.find(qn("w:tblLayout")).addnext(no_margin)
            words, gauge = grid.add_row().cells
            holders = [words.paragraphs[0], *(words.add_paragraph() for _ in finding.paragraphs[1:])]
            _add_picture(gauge.paragraphs[0], finding.gauge.svg, finding.alt, _GAUGE_WIDTH)
        else:
            holders = [self.word.add_paragraph() for _ in finding.paragraphs]
        for paragraph in (heading, *map(_fill, holders, finding.paragraphs)):
            _add_side_rule(paragraph, _COLOURS[finding.tone or "plain"])
        # Word joins the rules of neighbours with equal indents, and would join one finding to the next.
        heading.paragraph_format.right_indent, heading.paragraph_format.space_after = Pt(1), Pt(0)

    def add(self, block: Block | Heading) -> None:
        match block:
            case Heading(title, level):
                self.paragraph(runs(title), f"Heading {level}")
            case Paragraph(text, small):
                self.paragraph(text, "Small" if small else None)
            case Bullets():
                self._list(block, 1)
            case Finding():
                self._finding(block)
            case Table():
                self._table(block)
            case Figure(picture=picture, alt=alt):
                holder = self.word.add_paragraph()
                holder.paragraph_format.keep_with_next, holder.paragraph_format.space_before = True, Pt(8)
                _add_picture(holder, picture.svg, alt, _TEXT_WIDTH)
                self._caption(block)
            case Formula(terms):
                written = (
                    term if isinstance(term, str) else f"({term.top}) / ({term.bottom})" for term in terms
                )
                self.paragraph(runs(" ".join(written))).alignment = WD_ALIGN_PARAGRAPH.CENTER
            case Code(code):
                self.paragraph(runs(code), "Code")


def _without_dates(content: io.BytesIO) -> bytes:
    """So that the same report is always the same bytes."""
    out = io.BytesIO()
    with zipfile.ZipFile(content) as dated, zipfile.ZipFile(out, "w") as undated:
        for name in dated.namelist():
            undated.writestr(zipfile.ZipInfo(name), dated.read(name), zipfile.ZIP_DEFLATED)
    return out.getvalue()


def write(document: Document) -> bytes:
    writer, content = _Writer(), io.BytesIO()
    about = writer.word.core_properties
    about.title, about.author = _legal(document.title)[:255], _legal(document.author)[:255]
    about.comments, about.created, about.modified = "", _NO_DATE, _NO_DATE
    writer.paragraph(runs(document.title), "Title")
    if document.byline:
        writer.paragraph(runs(document.byline), "Small")
    for block in document.on_paper():
        writer.add(block)
    writer.word.save(content)
    return _without_dates(content)
