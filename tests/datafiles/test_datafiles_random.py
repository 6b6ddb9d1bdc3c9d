"""Seeded properties: any dialect gives the same numbers, and any bytes give a table or an InputError."""

import csv
import io
import random
from contextlib import suppress
from zipfile import ZipFile

import numpy as np
import pytest
from openpyxl import Workbook

from luckreport.datafiles import Column, delimited, read_table
from luckreport.errors import InputError

COLUMNS = {"values": Column("hours", "number"), "by": Column("unit", "label")}
LABELS = ["A", "NA", "Köln", "#1", "a, b", "c;d", 'the "old" one', "two\nlines", "x|y", "7"]


def random_rows(rng, spell):
    """Rows as someone might keep them, and the labels and numbers in them."""
    numbers = [0.5] + [round(rng.uniform(-9, 10 ** rng.randint(1, 7)), rng.randint(0, 4)) for _ in range(20)]
    rng.shuffle(numbers)
    labels = rng.choices(rng.sample(LABELS, 3), k=len(numbers))
    header = [rng.choice(["unit", " Unit"]), rng.choice(["hours", "HOURS "]), "note"]
    rows = [["Pump trial, spring"], []] * rng.randint(0, 1) + [header]
    for label, number in zip(labels, numbers, strict=True):
        rows.append([label, spell(number), rng.choice(["", "worn, noisy"])])
        if rng.random() < 0.1:
            rows.append(rng.choice([[], ["", "", ""], ["# a remark"], ["A", "n/a", ""], header]))
    return rows + [["Total", spell(round(sum(numbers), 4)), ""]] * rng.randint(0, 1), labels, numbers


def random_text(rng):
    mark, other = rng.choice([".,", ",."])
    marks = str.maketrans({".": mark, ",": rng.choice(["", other, " ", "\u00a0", "'"])})
    rows, labels, numbers = random_rows(rng, lambda number: f"{number:,}".translate(marks))
    text, separator, end = io.StringIO(), rng.choice(",;\t|"), rng.choice(["\n", "\r\n", "\r"])
    text.write(f"sep={separator}\n" * (rng.random() < 0.2))
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    csv.writer(text, delimiter=separator, lineterminator="\n", quoting=quoting).writerows(rows)
    encoding = rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
    return text.getvalue().replace("\n", end).encode(encoding), labels, numbers


def random_workbook(rng):
    rows, labels, numbers = random_rows(rng, lambda number: number)
    book, content = Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(content)
    return content.getvalue(), labels, numbers


def mutate(rng, content):
    pieces = [b'"', b"\n", b",", b";", b"#", b"\0", b"Total", b"hours", b"9e99", b"999999", b"<", b""]
    for _ in range(rng.randint(1, 4)):
        at = rng.randrange(len(content) + 1)
        content = content[:at] + rng.choice([*pieces, rng.randbytes(1)]) + content[at + rng.randint(0, 3) :]
    return content


def mutate_inside(rng, content):
    result = io.BytesIO()
    with ZipFile(io.BytesIO(content)) as old, ZipFile(result, "w") as new:
        target = rng.choice(old.namelist() + ["xl/worksheets/sheet1.xml"] * 10)
        for name in old.namelist():
            new.writestr(name, mutate(rng, old.read(name)) if name == target else old.read(name))
    return result.getvalue()


@pytest.fixture(params=["by line", "by pandas"])
def either_parser(request, monkeypatch):
    """Small blocks make a short file cross block ends, and switch between the two parsers."""
    if request.param == "by pandas":
        monkeypatch.setattr(delimited, "_FAST_FROM", 0)
        monkeypatch.setattr(delimited, "BLOCK_CELLS", 15)


def check_round_trips(path, make, count):
    for seed in range(count):
        content, labels, numbers = make(random.Random(seed))
        path.write_bytes(content)
        table = read_table(path, COLUMNS).complete()
        groups = table.labels["by"]
        assert table.numbers["values"].tolist() == numbers, seed
        assert [groups.names[code] for code in groups.codes] == labels, seed


def test_any_dialect_reads_back(tmp_path, either_parser):
    check_round_trips(tmp_path / "data.csv", random_text, 200)


def test_any_workbook_reads_back(tmp_path):
    check_round_trips(tmp_path / "data.xlsx", random_workbook, 30)


def test_a_long_file_is_exact_and_a_late_fault_is_found(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "_FAST_FROM", 0)
    numbers = np.random.default_rng(0).lognormal(0, 20, 160_000).tolist()
    text = "unit,hours\n" + "".join(f"A,{number!r}\n" for number in numbers)
    path = tmp_path / "long.csv"
    path.write_text(text)
    assert read_table(path, COLUMNS).numbers["values"].tolist() == numbers
    path.write_text(text + "A,1,5\n")
    with pytest.raises(InputError, match="row 160002"):
        read_table(path, COLUMNS)


def test_damaged_files_never_crash(tmp_path, either_parser):
    rng, path = random.Random(0), tmp_path / "data"
    book = random_workbook(rng)[0]
    for _ in range(100):
        for content in (mutate(rng, random_text(rng)[0]), mutate(rng, book), mutate_inside(rng, book)):
            path.write_bytes(content)
            with suppress(InputError):
                assert np.isfinite(read_table(path, COLUMNS).complete().numbers["values"]).all()
