"""A report as a reader meets it: plain text."""

import html
import io
import re

import numpy as np
import pdfplumber

import luckreport
from luckreport.report.blocks import Document
from luckreport.report.formats import render
from luckreport.report.kinds import context_of, report_of
from luckreport.report.sections import summary


def words(page):
    return html.unescape(
        re.sub(r"\s+", " ", re.sub(r"<(style|script).*?</\1>|<[^>]*>", "", page, flags=re.S))
    )


def context(scenario):
    """Without figures, which take most of a report's time."""
    return context_of(luckreport.analyse(scenario)._study, {}, {})


def text_of(document):
    return words(render(document, "html").decode())


def report(scenario):
    return text_of(report_of(context(scenario), "", on_screen=False))


def findings(scenario):
    with np.errstate(all="ignore"):
        return text_of(Document("", "", "", list(summary.blocks(context(scenario)))))


def table_rows(page):
    """The cells of each row of each table in a page of HTML, headers included."""
    rows = re.findall(r"<tr\b.*?</tr>", page, flags=re.S)
    return [[words(cell) for cell in re.findall(r"<t[dh]\b.*?</t[dh]>", row, flags=re.S)] for row in rows]


def typeset_words(pdf):
    """The text of an open PDF in the order of typesetting, which keeps a wrapped cell together."""
    return " ".join(word["text"] for page in pdf.pages for word in page.extract_words(use_text_flow=True))


def pdf_text(content):
    with pdfplumber.open(io.BytesIO(content)) as pdf:
        return typeset_words(pdf)


def rows_missing_from(text, rows):
    """The rows that the text does not hold, whole and in this order. A cell may wrap at any point."""
    missing, position = [], 0
    for row in rows:
        cells = [r"\s*".join(map(re.escape, "".join(cell.split()))) for cell in row if cell.strip()]
        pattern = re.compile(r"(?<!\S)" + r"\s+".join(cells) + r"(?!\S)")
        if found := pattern.search(text, position):
            position = found.end()
        else:
            missing.append(row)
    return missing
