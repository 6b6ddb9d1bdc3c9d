"""Workbooks: sheets, typed cells and limits."""

import datetime

import pytest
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
    assert {role: v.tolist() for role, v in table.numbers.items()} == {"values": [0.05, 2], "failed": [1, 1]}
    assert table.labels["by"].names == ["A"]


def test_a_far_away_cell_is_refused_before_loading(save):
    with pytest.raises(InputError, match="spans 1,048,576 rows and 16,384 columns"):
        read_table(save(lambda sheet: sheet.cell(1_048_576, 16_384, 1), raw=[["hours"], [1]]), HOURS)


def test_expansion_limit(save, monkeypatch):
    monkeypatch.setattr(limits, "WORKBOOK_BYTES", 1000)
    with pytest.raises(InputError, match="unzips to more than"):
        read_table(save(raw=[["hours"], [1]]), HOURS)
