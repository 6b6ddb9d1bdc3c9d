"""Workbooks and SAS files: sheets, typed cells, formulas and limits."""

import datetime
import re
from zipfile import ZipFile

import pandas as pd
import pyreadstat
import pytest
import xlsxwriter
import xlwt
from openpyxl import Workbook

from luckreport import limits
from luckreport.datafiles import Column, read_table
from luckreport.errors import InputError

HOURS = {"values": Column("hours", "number")}
BY = HOURS | {"by": Column("line", "label")}


@pytest.fixture
def save(tmp_path):
    def save(edit=lambda sheet: None, **sheets):
        book = Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        edit(sheet)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return save


def test_a_table_away_from_the_corner(save):
    rows = [["Trial"], [], ["Line", " hours"], [1.0, 1.125], ["1", "2,25"], [2.5, 10], ["Total", 13.375]]
    table = read_table(save(about=[["text"]], empty=[], raw=[[], [], *([None, None, *r] for r in rows)]), BY)
    assert table.numbers["values"].tolist() == [1.125, 2.25, 10]
    assert table.labels["by"].names == ["1", "2.5"]
    assert (table.rows.tolist(), table.skipped) == ([6, 7, 8], {"totals row": 1})


def test_choosing_a_sheet(save):
    path = save(old=[["hours"], [1]], raw=[["hours"], [2]])
    assert read_table(path, HOURS, sheet="Raw").numbers["values"].tolist() == [2]
    for sheet, message in ((None, "one of: old, raw"), ("rew", "Did you mean 'raw'")):
        with pytest.raises(InputError, match=message) as caught:
            read_table(path, HOURS, sheet=sheet)
        assert caught.value.key == ("sheet",)


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        (datetime.date(2027, 1, 2), "'2027-01-02' is not a number"),
        (datetime.time(1, 30), "'01:30:00' is not a number"),
        (True, "'TRUE' is not a number"),
        ("#DIV/0!", "'#DIV/0!' is not a number"),
        ("=A2*2", "the formula has no saved result"),
        ("1.250", "'1.250' could be"),
    ],
)
def test_cells_that_are_not_numbers(save, cell, message):
    with pytest.raises(InputError, match=f"book.xlsx, sheet 'raw', row 3, column 'hours': {message}"):
        read_table(save(raw=[["hours"], [1], [cell]]), HOURS)


def test_an_error_is_not_a_label(save):
    with pytest.raises(InputError, match="not a label"):
        read_table(save(raw=[["line", "hours"], ["#REF!", 1]]), BY)


def test_booleans_percentages_and_merged_labels(save):
    def edit(sheet):
        sheet["B2"].number_format = "0%"
        sheet.merge_cells("A2:A3")

    path = save(edit, raw=[["line", "hours", "ok"], ["A", 0.05, True], [None, 2, True], ["B", 3, False]])
    table = read_table(path, BY | {"failed": Column("ok", "flag")}, where={"ok": ["true"]})
    assert (table.numbers["values"].tolist(), table.labels["failed"].names) == ([0.05, 2], ["TRUE"])
    assert table.labels["by"].names == ["A"]


def test_a_far_away_cell_is_refused_before_loading(save):
    with pytest.raises(InputError, match="spans 1,048,576 rows and 16,384 columns"):
        read_table(save(lambda sheet: sheet.cell(1_048_576, 16_384, 1), raw=[["hours"], [1]]), HOURS)


def test_expansion_limit(save, monkeypatch):
    monkeypatch.setattr(limits, "WORKBOOK_BYTES", 1000)
    with pytest.raises(InputError, match="unzips to more than"):
        read_table(save(raw=[["hours"], [1]]), HOURS)


def with_formulas(path, results):
    """Hours are formulas with these saved results; None leaves XlsxWriter's 0. So do the spare formulas."""
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["dose", "hours", "spare"])
        for row, result in enumerate(results, 1):
            sheet.write_formula(row, 0, "=0.1+0.2", None, 0.1 + 0.2)
            sheet.write_formula(row, 1, "=0.07*100", None, result or 0)
            sheet.write_formula(row, 2, "=1+1")
    return path


def rewrite(path, pattern, replacement):
    with ZipFile(path) as old:
        parts = {name: old.read(name) for name in old.namelist()}
    with ZipFile(path, "w") as new:
        for name, content in parts.items():
            new.writestr(name, re.sub(pattern, replacement, content))
    return path


def test_formulas_left_as_0_are_refused_where_they_are_used(tmp_path):
    path = with_formulas(tmp_path / "book.xlsx", [None, None])
    with pytest.raises(InputError, match="row 2, column 'hours': the formula has no saved result"):
        read_table(path, HOURS)
    with pytest.raises(InputError, match="column 'spare': the formula"):
        read_table(path, {"values": Column("dose", "number")}, where={"spare": ["0"]})
    calculated = rewrite(path, b' fullCalcOnLoad="1"', b"")
    assert read_table(calculated, HOURS).numbers["values"].tolist() == [0, 0]


def test_saved_results_have_the_15_digits_that_a_spreadsheet_shows(tmp_path):
    path = with_formulas(tmp_path / "book.xlsx", [0.07 * 100, 0])
    assert read_table(path, HOURS, where={"dose": ["0.3"]}).numbers["values"].tolist() == [7, 0]


def test_a_formula_in_a_cell_without_a_reference(save):
    path = rewrite(save(raw=[["id", "hours"], [1, 5], [2, "=B2*2"]]), rb'(<c|<row) r="\w+"', rb"\1")
    with pytest.raises(InputError, match="row 3, column 'hours': the formula"):
        read_table(path, HOURS)


def check_lines(table):
    by = table.labels["by"]
    assert table.numbers["values"].tolist() == [1.125, 0, 10]
    assert [by.names[code] for code in by.codes] == ["Köln", "Köln", "B"]


def test_xls(tmp_path):
    book = xlwt.Workbook()
    book.add_sheet("about").write(0, 0, "text")
    sheet = book.add_sheet("raw")
    for row, cell in enumerate(["hours", 1.125, 0, 10], 1):
        sheet.write(row, 2, cell)
    sheet.write(1, 1, "line")
    sheet.write_merge(2, 3, 1, 1, "Köln")
    sheet.write(4, 1, "B")
    book.save(tmp_path / "book.xls")
    check_lines(table := read_table(tmp_path / "book.xls", BY))
    assert (table.rows.tolist(), table.sheet) == ([3, 4, 5], "raw")


def ods(path, last_cell, last_row=""):
    def text(words, more=""):
        return (
            f'<table:table-cell office:value-type="string" {more}><text:p>{words}</text:p></table:table-cell>'
        )

    def number(value):
        return f'<table:table-cell office:value-type="float" office:value="{value}"/>'

    rows = [
        text("line") + text("hours"),
        text("Köln", 'table:number-rows-spanned="2"') + number(1.125),
        "<table:covered-table-cell/>" + number(0),
        text("B") + (last_cell or number(10)),
    ]
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows) + last_row
    spaces = " ".join(f'xmlns:{name}="urn:{name}"' for name in ("office", "table", "text", "calcext"))
    with ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="raw">{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return path


def test_ods(tmp_path):
    path = tmp_path / "book.ods"
    check_lines(read_table(ods(path, ""), BY))
    error = '<table:table-cell office:value-type="string" office:string-value="" calcext:value-type="error"/>'
    for cell, message in ((error, "'#ERROR!'"), ('<table:table-cell table:formula="of:=1"/>', "the formula")):
        with pytest.raises(InputError, match=f"row 4, column 'hours': {message}"):
            read_table(ods(path, cell), BY)
    far = (
        '<table:table-row table:number-rows-repeated="999996"><table:table-cell office:value-type="float" '
        'office:value="1" table:number-columns-repeated="1000"/></table:table-row>'
    )
    with pytest.raises(InputError, match="spans 1,000,000 rows and 1,000 columns"):
        read_table(ods(path, "", far), BY)


def transport(path, **columns):
    pyreadstat.write_xport(pd.DataFrame(columns), path, file_format_version=5)
    return path


def test_sas_transport(tmp_path):
    path = transport(tmp_path / "adtte.xpt", LINE=["Köln", "Köln", "B", "B"], HOURS=[1.125, 0, None, 10])
    check_lines(table := read_table(path, BY).complete())
    assert (table.rows.tolist(), table.skipped) == ([1, 2, 4], {"empty or NA": 1})
    content = path.read_bytes()
    for damaged in (content[:-3], content + content[240:]):  # cut short; with a second data set
        path.write_bytes(damaged)
        with pytest.raises(InputError, match="Save the one data set"):
            read_table(path, BY)


@pytest.mark.parametrize("rows", range(2, 12))
def test_blank_text_in_a_transport_file_loses_no_row(tmp_path, rows):
    path = transport(
        tmp_path / "a.xpt", HOURS=range(rows), NOTE=["a remark of some length"] + [""] * (rows - 1)
    )
    assert read_table(path, HOURS).numbers["values"].tolist() == list(range(rows))
