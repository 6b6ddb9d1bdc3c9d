"""Delimited text: each way of saving a table, and each refusal."""

import pytest

from luckreport import limits
from luckreport.datafiles import Column, read_table
from luckreport.errors import InputError

HOURS = {"values": Column("hours", "number")}
BY = HOURS | {"by": Column("unit", "label")}


@pytest.fixture
def read(tmp_path):
    def read(content, columns=HOURS, **options):
        path = tmp_path / "my dätä.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, columns, **options).complete()

    return read


def values(table):
    return table.numbers["values"].tolist()


@pytest.mark.parametrize(
    "content",
    [
        "id,hours\n1,1.5\n2,2.25\n3,10",
        "id;hours\r\n1;1,5\r\n2;2,25\r\n3;10\r\n",
        "id\thours\r1\t1.5\r2\t2.25\r3\t1E+01\r",
        "| id | hours |\n| 1 | 1.5 |\n| 2 | 2.25 |\n| 3 | 10 |\n",
        "sep=:\nid:hours\n1:1.5\n2:2.25\n3:10\n",
        "hours\n1,5\n2,25\n10\n",
        'hours\n"1,5"\n\n"2,25"\n10\n',
        "\ufeffID, Hours\u00a0\n1, 1.5\n2,\u00a02.25\n3,+10 \n",
        "id\thours\n1\t1.5\n2\t2.25\n3\t10\n".encode("utf-16"),
        "Größe;hours\nä;1,5\nö;2,25\nü;10\n".encode("cp1252"),
        'Hours\n"Trial, spring\nunit,hours\n\nhours,id\n1.5,1\n,\n2.25,2\n10,3\nSource: the lab\n',
        '# hours,id\n# id,hours\nid,hours\n1,1.5\n# so, "called, 7, 8\n2,2.25\n#end of day\n3,10\n',
        "# id,hours\n1,1.5\n2,2.25\n3,10\n",
        "#,hours\n#1,1.5\n#2,2.25\n#3 left,10\n",
        "id,hours\n1,1.5\nid,hours\n2,2.25\nID, Hours\n3,10\n",
        'id,"a\nnote",hours\n1,"two\nlines",1.5\n2,5" pipe,2.25\n3,"say ""hi""",10\n',
        "id,hours,id\n1,1.5,1\n2,2.25\n3,10,3\n",
        "id,hours\n1,1.5,\n2,2.25,\n3,10,\n",
        "id,hours\n1,1.5\n2,NA\n3,2.25\n4,n/a\n5,\n6,10\n7,#N/A\n8,.\n9,NaN\n",
        "Test hours\n\n id   hours\n---  -----\n  1     1.5\n# a remark\n\n  2    2.25\n  3      10  \n",
        "# hours id\n1.5e+00 1\n2.25e+00 2\n1e+01 3\n",
        'unit hours\n"pump A" 1,5\n"the ""old"" one" 2,25\nC 10\n',
        "unit of the plant  hours\npump A      1.5\npump B     2.25\nvalve       10\n",
        '"hours"\t"age"\n"1"\t1.5\t61\n"7"\t2.25\t55\n"3"\t10\t70\n',
        '"hours" "age"\n"Mazda RX4" 1.5 61\n"b" 2.25 55\n"c" 10 70\n',
        '"hours","age"\n"1",1.5,61\n"2",2.25,55\n"3",10,70\n',
        "hours;age\na;1,5;61\nb;2,25;55\nc;10;70\n",
        "  hours age\n1  1.50  61\n2  2.25  55\n3 10.00  70\n",
        '"hours"\n"1" 1.5\n"2" 2.25\n"3" 10\n',
        pytest.param(f'hours,note\n1.5,"{"x" * 140_000}"\n2.25,\n10,\n', id="a long cell"),
    ],
)
def test_saved_files_give_the_clean_result(read, content):
    assert values(read(content)) == [1.5, 2.25, 10]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('id,hours\n1,"1,250"\n2,3.5', [1250, 3.5]),
        ("id;hours\n1;1.250\n2;3,5", [1250, 3.5]),
        ("id;hours\n1;1,250\n2;3,400", [1.25, 3.4]),
        ("id,hours\n1,1.250\n2,3.400", [1.25, 3.4]),
        ("id\thours\n1\t1,250\n2\t0,400", [1.25, 0.4]),
        ("cost\thours\n2,5\t1.250\n3\t7", [1250, 7]),
        ("id\thours\n1\t1,250\n2\t1,000,000", [1250, 1e6]),
        ("hours\n1 250,5\n12\u202f000\n1’000\n−2", [1250.5, 12000, 1000, -2]),
        ('"hours"\n"1" 250\n"2" 300', [250, 300]),
        ("hours\n1 250\n2 300", [1250, 2300]),
        ("hours\n0.1\n0.30000000000000004\n5e-324", [0.1, 0.30000000000000004, 5e-324]),
    ],
)
def test_number_spellings(read, content, expected):
    assert values(read(content)) == expected


def test_decimal_settles_either_reading(read):
    content = "id\thours\n1\t1,250\n"
    assert values(read(content, decimal=",")) == [1.25]
    assert values(read(content, decimal=".")) == [1250]
    with pytest.raises(InputError, match='not a number with decimal: ","'):
        read("hours\n1.5", decimal=",")


@pytest.mark.parametrize(
    "cell",
    ["ten", ">3", "inf", "1_000", "-", "5%", "3 h", "1 2", "1.2.3", "2027-01-02", "#DIV/0!", "1e999"],
)
def test_what_is_not_a_number_is_refused_with_its_place(read, cell):
    with pytest.raises(InputError) as caught:
        read(f"Title\nhours,id\n1.5,1\n{cell},2\n")
    assert f"my dätä.csv, row 4, column 'hours': '{cell}'" in str(caught.value)
    assert caught.value.key == ("values",)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id\thours\n1\t1,250\n", "'1,250' could be 1250 or 1.25"),
        ("id;hours\n1;1.250\n", "could be 1.25 or 1250"),
        ('id,hours\n1,"1,250"\n', "could be"),
        ("id;hours\n1;1,5\n2;2.5\n", "another decimal mark than '1,5' in row 2"),
        ("id,hours\n1,2\n2,1,5\n", "row 3: '2,1,5' has 3 cells"),
        ("id,hours,note\n1,1,5,\n", "has 4 cells"),
        ("id,hours,\n1,1,5\n", "has 3 cells"),
        ("hours, net;id\n1,5;A\n2,5;B\n", "no column 'hours'"),
        ("hours,Hours \n1,2\n", "columns 1 and 2 are both named"),
        ("A title\nid,hourz\n1,2\n", "Did you mean 'hourz'"),
        ("1,2\n3,4\n", "Add a row of column names"),
        ('hours,note\n1,"open\n2,x\n', "row 2: a quote"),
        ('hours,note\n1,"\n2,"\n3,x\n', "row 2: a quote"),
        ("id,hours\n1,ten\nid,hours\n2,3\n", "'ten'"),
        ("id,hours\n1,2\n\nhours,id\n3,4\n", "'id' is not a number"),
        ("id,hours\n1,NA\n", "no usable row"),
        ("id,hours\n", "no data"),
        ("id hours age\n1 10 61\n2    55\n", "row 3: '2    55' has 2 cells between spaces"),
        ("id hours age\n2    55\n1 10 61\n", "row 2: '2    55' has 2 cells between spaces"),
        ("id hourz\n1 10\n", "Did you mean 'hourz'"),
        ("operating hours\n10\n20\n", "no column 'hours'"),
        ("id,hours\n1,1,5\n2,2,25\n", "has 3 cells"),
        ('"id","hours"\n"A",1,5\n"B",2,25\n', "has 3 cells"),
        ("hours\tage\n10\t61\tx\n20\t55\ty\n", "has 3 cells"),
        ("hours\n2027-01-02\n", "write the time elapsed"),
        ("hours\n>300\n", "had not failed by then"),
        ("", "is empty"),
        (bytes(range(256)), "neither text, a workbook nor"),
        (b"\xd0\xcf\x11\xe0junk", "damaged or encrypted"),
        (b"PK\x03\x04junk", "damaged"),
    ],
)
def test_refusals(read, tmp_path, content, message):
    with pytest.raises(InputError, match=message) as caught:
        read(content)
    assert str(tmp_path) not in str(caught.value)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("unit,hours\nA,1\nB,2\nTotal,3\n", [1, 2]),
        ("unit,hours\nA,1\nB,2\n\n SUMME: ,3\nsigned by QA,\n", [1, 2]),
        ("unit,hours\nA,1\nB,2\nAll units,3\n", [1, 2]),
        ("unit,hours\nA,1\nB,2\n,3\n", [1, 2]),
        ("hours,unit\n1,A\n2,B\n3,Total\n", [1, 2]),
        ("unit,hours\nA,1.3\nB,2.3\nC,1.3\nTotal,5.0\n", [1.3, 2.3, 1.3]),
        ("unit,hours\nA,1\nB,2\nC,3\n", [1, 2, 3]),
        ("hours\n1\n2\n3\n", [1, 2, 3]),
        ("unit,hours,note\nA,1,x\nB,2,x\nC,3,\n", [1, 2, 3]),
        ("unit,hours,note\nA,1,\nB,2,\nC,3,total\n", [1, 2, 3]),
        ("hours,note\n1,\n2,\n3,All good\n", [1, 2, 3]),
        ("hours,unit\n1,min\n2,min\n3,min\n", [1, 2, 3]),
        ("unit,hours\nGood,9\nAverage,2\nPoor,1\nStd,4\nStd,5\n", [9, 2, 1, 4, 5]),
        ("unit,hours\nA,1\nB,2\n,4\n", [1, 2, 4]),
        ("unit,hours\nTotal hip,1\nTotal knee,2\nTotal hip,4\n", [1, 2, 4]),
    ],
)
def test_only_a_closing_total_is_skipped(read, content, expected):
    table = read(content)
    assert values(table) == expected
    assert table.skipped.get("totals row", 0) == (expected in ([1, 2], [1.3, 2.3, 1.3]))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("A,1\nB,2\nTotal,4", "add up to 3"),
        ("A,1\nB,2\nTotal hours,4", "add up to 3"),
        ("A,1\nB,ten\nTotal,11", "'ten'"),
        ("A,1\nB,2\nMean,1.5", "labelled 'Mean'"),
        ("A,1\nA,2\nAverage,1.5\nB,4\nB,6\nAverage,5", "labelled 'Average'"),
        ("A,1\nB,2\nMax,2", "labelled 'Max'"),
        ("Total,3\nA,1\nB,2", "labelled 'Total'"),
        ("A,1\nA,2\nSubtotal A,3\nB,5", "labelled 'Subtotal A'"),
        ("A,1\nA,2\nA Total,3\nB,5\nB Total,5\nGrand Total,8", "subtotal"),
        ("A,1\nA,2\n,3\nB,5\nB,1\n,6", "subtotal"),
    ],
)
def test_other_summaries_are_refused(read, rows, message):
    with pytest.raises(InputError, match=message):
        read("unit,hours\n" + rows)


def test_totals_under_where_and_by(read):
    table = read("unit,hours\nA,1\nB,2\nA,4\nTotal,7\n", BY, where={"unit": ["A"]})
    assert (values(table), table.skipped) == ([1, 4], {"totals row": 1, "not matched by where": 1})
    assert read("unit,hours\nA,1\nB,2\n,3\n", BY).skipped == {"totals row": 1}
    assert values(read("unit,hours\nTotal,1\nPartial,2\n", where={"unit": ["Total", "Partial"]})) == [1, 2]


def test_groups_rows_and_counts(read):
    table = read('unit,hours\n B ,1\nNA,2\n,7\n"Zu\u0308\nrich",4\n\nB,NA\n# note\nB,5\n\n', BY)
    assert table.labels["by"].names == ["B", "NA", "Zü\nrich"]
    assert table.labels["by"].codes.tolist() == [0, 1, 2, 0]
    assert table.rows.tolist() == [2, 3, 5, 10]
    assert table.skipped == {"blank row": 1, "comment": 1, "empty or NA": 1, "empty group": 1}


def test_labels_alone(read):
    table = read("Damage\nid,damage\n1,none\n2,NA\n3,total\nTotal,3\n", {"values": Column("damage", "label")})
    assert table.labels["values"].names == ["none", "total"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("label", ["é", "Köln", "µm", "°C", "€5", "São Tomé", "ÄÖÜ", "A–B", "½"])
def test_encodings(read, encoding, label):
    assert read(f"unit;hours\n{label};1\n".encode(encoding), BY).labels["by"].names == [label]


def test_names_match_in_any_unicode_form(read):
    assert values(read("Ho\u0308he\n1\n", {"values": Column(" HÖHE", "number")})) == [1]


def test_where(read):
    content = "dose;arm;hours\n2,0; a ;1\n2;b;ten\n3;a;5\n2;a;7\n"
    assert values(read(content, where={"Dose": ["2"], "arm": ["a"]})) == [1, 7]
    with pytest.raises(InputError, match="Did you mean 'a'") as caught:
        read(content, where={"arm": ["a", "A"]})
    assert caught.value.key == ("where", "arm")


def test_paths_and_options(read, tmp_path):
    with pytest.raises(InputError) as caught:
        read("hours\n1\n", sheet="raw")
    assert caught.value.key == ("sheet",)
    with pytest.raises(InputError, match="does not exist"):
        read_table(tmp_path / "none.csv", HOURS)
    with pytest.raises(InputError, match="is not a file"):
        read_table(tmp_path, HOURS)


@pytest.mark.parametrize("limit", ["ROWS", "DATA_BYTES"])
def test_limits(read, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 10)
    with pytest.raises(InputError, match="the limit"):
        read("hours\n" + "1\n" * 11)


def test_an_endless_line(read):
    with pytest.raises(InputError, match="a line of over"):
        read("1," * 2_100_000)


@pytest.mark.parametrize("content", ["id;hours\nA;1,250\nB;980\nC;12,000\n", "hours\n1.250\n980\n12.000\n"])
def test_what_looks_like_thousands_is_not_read_as_decimals(read, content):
    with pytest.raises(InputError, match="could be"):
        read(content)


def test_where_keeps_versions_apart_and_counts_other_cases(read):
    content = "hours,fw\n1,1.1\n2,1.10\n3,Old\n4,old\n5,2\n6,2.0\n"
    assert values(read(content, where={"fw": ["1.10", "2"]})) == [2, 5, 6]
    skipped = read(content, where={"fw": ["Old"]}).skipped
    assert skipped == {"not matched by where": 4, "matched by where only in another case": 1}
