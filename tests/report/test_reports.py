"""Reports on paper, as PDF and Word, and what every report holds."""

import io
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import docx
import pdfplumber
import pytest
from hard_scenarios import EXAMPLES, HARD, HOSTILE, SCENARIOS, grouped, html_of, result
from reading import findings, pdf_text, rows_missing_from, table_rows, typeset_words, words

import luckreport
from luckreport.report import pdf as pdf_writer
from luckreport.scenario.document import read_document

MARGIN = 20 / 25.4 * 72


@cache
def pdf_of(name):
    return result(name).pdf()


@pytest.mark.parametrize(
    "name", ["bulbs", "demonstration", "michelson-unknown-sd", "crowded", "rare", "hostile"]
)
@pytest.mark.slow
def test_the_pdf_keeps_its_margins_and_has_the_tables_of_the_html(name):
    with pdfplumber.open(io.BytesIO(pdf_of(name))) as pdf:
        characters = [c for page in pdf.pages for c in page.chars if c["text"].strip("\u200b ")]
        assert min(c["x0"] for c in characters) >= MARGIN - 2
        assert max(c["x1"] for c in characters) <= pdf.pages[0].width - MARGIN + 3  # punctuation overhangs
        assert max(c["bottom"] for c in characters) <= pdf.pages[0].height - 20
        rows = table_rows(html_of(name))
        assert len(rows) > 10 and rows_missing_from(typeset_words(pdf), rows) == []


def test_a_pdf_with_one_wrong_number_is_noticed(monkeypatch):
    rows, compile_pdf = table_rows(html_of("bulbs")), pdf_writer._compile
    row = next(row for row in rows if any("0.3671" in cell for cell in row))
    cell = next(cell for cell in row if "0.3671" in cell)

    def misprint(source, kind):
        right = rf"[#\"{cell}\"]"  # the cell alone: the findings keep the right number
        return compile_pdf(source.replace(right, right.replace("0.3671", "0.3672"), 1), kind)

    monkeypatch.setattr(pdf_writer, "_compile", misprint)
    assert rows_missing_from(pdf_text(result("bulbs").pdf()), rows) == [row]


@pytest.mark.parametrize(
    "text", ["a 1 25 b 3 5", "a 1 255 b 3 4", "a 25 1 b 3 4", "a 12 5 b 3 4", "b 3 4 a 1 25", "a 1 25"]
)
def test_rows_must_be_whole_and_in_order(text):
    rows = [["a", "1", "25"], ["b", "3", "4"]]
    assert rows_missing_from("a 1 25 b 3 4", rows) == []
    assert len(rows_missing_from(text, rows)) == 1


@pytest.mark.parametrize("name", SCENARIOS)
@pytest.mark.slow
def test_every_report_is_short_clean_and_local(name):
    page = html_of(name)
    assert not re.search(r"\b(nan|inf|None)\b(?!:)", words(page))
    assert str(EXAMPLES["bulbs"].parent) not in page
    if name != "crowded":
        assert len(page.encode()) < 1_500_000
        with pdfplumber.open(io.BytesIO(pdf_of(name))) as pdf:
            assert len(pdf.pages) <= 8


@pytest.mark.parametrize(
    ("name", "sentences"),
    [
        ("bulbs", ["0.3671", "0.3383", "the next bulb's time to failure", "no clear sign of misfit"]),
        (
            "purdue",
            [
                "6 wins in 12 games",
                "Depends on the prior. There is a probability of 0.500 to 0.961",
                "that the win rate is above 50%; the rule asks for 0.6.",
                "but not under Neutral",
                "No conflict is tested for Neutral",
                "Beta(8, 2) → Beta(14, 8)",
                "HDI (highest-density interval)",
            ],
        ),
        (
            "four-model-types",
            ["was 75%; the data alone give 0%", "fixed in Precise and Fixed strength", "1.4 × 10⁻⁴"],
        ),
        (
            "ecmo",
            ["probability of 0.945 to", "probability of 0.815 to", "higher for ECMO than for Conventional"],
        ),
        ("demonstration", ["met only with 0 failures", "Some larger sizes fall short of the power"]),
        (
            "ship-damage",
            [
                "In some groups.",
                "need not hold for any one of them",
                "strong in 2 (E/built-1965/run-1975 and D/built-1970/run-1975)",
            ],
        ),
        ("alpha-factors", ["more than twice as uncertain", "occurs at least once", "Not as a whole."]),
        ("michelson", ["Normal(mean 299,854.3, sd 7.921)", "Normal(mean 299,908.9, sd 6.761)"]),
        ("rare", ["a shape parameter far below 1"]),
        ("narrow", ["best guess 25.401", "best guess 25.403", "25.4072"]),
        ("one_fails", ["d3: Not met under any prior used. There is a probability of 0.0000"]),
        ("improper", ["Every posterior is improper"]),
        ("no_data", ["not finite", "no finite best guess for the mean lifetime"]),
        ("seventy_groups", ["strong in 4 (Pump", "3.5 or fewer", "36 most notable", "do not share one"]),
    ],
)
@pytest.mark.slow
def test_what_reports_say(name, sentences):
    text = words(html_of(name))
    assert [sentence for sentence in sentences if sentence not in text] == []


def test_misfit_is_told_apart_from_conflict():
    values = [-9, 8, -7, 10, -11, 9, 0, 0.5]
    scenario = {"family": "normal", "known": {"sd": 1}, "priors": {"p": {"n0": [1, 5], "y0": [-1, 1]}}}
    text = words(luckreport.analyse(scenario | {"datasets": {"d": {"values": values}}}).html())
    assert "contradicts the known sd" in text and "The data do not contradict p" in text


def test_many_groups_stay_readable():
    many = luckreport.analyse(grouped(5000))
    assert len(many.tables["bounds"]) == 10_000
    assert many.html().count("<tr") < 100


@pytest.mark.slow
def test_the_same_bytes_from_any_folder_and_no_absolute_path(tmp_path):
    made = []
    for folder in (tmp_path / "one", tmp_path / "two words"):
        shutil.copytree(EXAMPLES["bulbs"].parents[1], folder)
        report = luckreport.analyse(folder / "scenarios/leukaemia.yaml")
        made.append((report.html(), report.pdf(), report.docx()))
    assert made[0] == made[1]
    data = {"file": str(tmp_path / "one/data/aircon.csv"), "values": "hours"}
    page = luckreport.analyse(HARD["no_data"] | {"datasets": {"d": data}}).html()
    assert "aircon.csv" in page and tmp_path.name not in page


def test_a_pdf_does_not_depend_on_those_typeset_before_or_beside_it():
    made = [luckreport.analyse(HARD["no_data"] | {"title": title}) for title in ("One", "Two", "Three")]
    alone = []
    for each in made:
        pdf_writer._compiler.cache_clear()
        alone.append(each.pdf())
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(lambda each: each.pdf(), made * 2)) == alone * 2
    with pdfplumber.open(io.BytesIO(alone[1])) as pdf:
        assert pdf.metadata["Title"] == "Two" and "CreationDate" not in pdf.metadata


def test_a_glyph_that_no_font_has_is_reported(monkeypatch):
    monkeypatch.setattr("matplotlib.font_manager.findSystemFonts", list)
    with pytest.warns(UserWarning, match="No font here has 泵"):
        luckreport.analyse(HARD["no_data"] | {"title": "泵"}).pdf()


def test_doubtful_inputs_reach_the_findings(tmp_path):
    (tmp_path / "d.csv").write_text("hours\n1\nNA\nNA\n4\n")
    scenario = {
        "family": "exponential",
        "priors": {"sure": {"n0": 1, "y0": 0}},
        "datasets": {"d": {"file": str(tmp_path / "d.csv"), "values": "hours"}},
    }
    said = findings(scenario)
    assert all(part in said for part in ("2 (empty or NA), against 2 used", "claims certainty"))


def test_odd_group_names_from_a_file(tmp_path):
    (tmp_path / "d.csv").write_text("arm,hours\ncontrol,1\nControl.,2\n\x1b[31mred\x1b[0m,3\n")
    data = {"file": str(tmp_path / "d.csv"), "values": "hours", "by": "arm"}
    report = luckreport.analyse(HARD["no_data"] | {"datasets": {"d": data}})
    assert "“control” and “Control.” are separate groups" in words(report.html())
    with pdfplumber.open(io.BytesIO(report.pdf())) as pdf:
        assert "31mred" in "".join(page.extract_text() for page in pdf.pages)
    assert "31mred" in "".join(word_document(report).element.itertext())


def word_document(made):
    return docx.Document(io.BytesIO(made.docx()))


def pages(content):
    with pdfplumber.open(io.BytesIO(content)) as pdf:
        return [" ".join(page.extract_text().split()) for page in pdf.pages]


@pytest.mark.slow
def test_six_wins_in_twelve_games_take_few_pages():
    assert len(pages(pdf_of("purdue"))) <= 4
    scenario = read_document(EXAMPLES["purdue"]).data | {"detail": "summary"}
    short = pages(luckreport.analyse(scenario).pdf())
    assert len(short) <= 2 and "Evidence" not in "".join(short)
    assert all(part in "".join(short) for part in ("Depends on the prior", "Priors and data", "Provenance"))


@pytest.mark.parametrize("name", ["bulbs", "hostile"])
@pytest.mark.slow
def test_word_has_real_headings_captions_and_the_tables_of_the_html(name):
    word, page = word_document(result(name)), html_of(name)
    by_style = {}
    for paragraph in word.paragraphs:
        by_style.setdefault(paragraph.style.name, []).append(paragraph)
    assert by_style["Title"][0].text == words(re.search("<h1>.*</h1>", page)[0])
    assert [heading.text for heading in by_style["Heading 1"]] == ["Summary", "Evidence", "Appendix"]
    fields = [caption._p.xpath("w:fldSimple/@w:instr")[0].split()[1] for caption in by_style["Caption"]]
    assert (fields.count("Table"), fields.count("Figure")) == (page.count("<table"), page.count("<figure"))
    tables = [table for table in word.tables if table._tbl.xpath(".//w:tblHeader")]
    rows = [[cell.text.removeprefix("■\xa0") for cell in row.cells] for table in tables for row in table.rows]
    assert [[" ".join(cell.split()) for cell in row] for row in rows] == table_rows(page)
    assert len(word.inline_shapes) == page.count("<img") and all(
        shape._inline.docPr.get("descr") for shape in word.inline_shapes
    )


def test_each_finding_in_word_has_a_side_rule_of_its_tone():
    word = word_document(result("purdue"))
    ruled = word.element.xpath("//w:p[w:pPr/w:pBdr/w:left]")
    colours = {p.text[:15]: p.xpath("w:pPr/w:pBdr/w:left/@w:color")[0] for p in ruled}
    assert colours["A winning team?"] == colours["Depends on the "] == "7A5200"
    assert colours["Do the data con"] == colours["Not as a whole."] == "4D565F"
    assert "Priors and data" not in colours


def test_the_users_words_replace_the_familys():
    scenario = {"family": "binomial", "priors": {"p": {"n0": [1, 8], "y0": [0.1, 0.2]}}}
    scenario["datasets"] = {"d": {"successes": 1, "trials": 30}}
    scenario["questions"] = {"q": {"next": {"trials": 5, "at_least": 2}}}
    scenario["words"] = {"observation": ["child", "children"], "event": "death", "parameter": "mortality"}
    text = words(luckreport.analyse(scenario).html()).split("Provenance")[-2]
    assert "1 death in 30 children" in text and "the number of deaths in the next 5 children" in text
    assert "The mortality is estimated" in text and not re.search("succe|trial", text)


def test_users_text_stays_text_in_the_pdf():
    assert re.sub(r"\s", "", HOSTILE) in re.sub(r"[\s\u200b]", "", pages(pdf_of("hostile"))[0])


def test_a_nested_list_stays_nested():
    made = luckreport.analyse(HARD["no_data"] | {"description": "3. outer\n   - inner\n4. last"})
    assert re.search(
        r'<ol start="3">\s*<li>outer<ul>\s*<li>inner</li>\s*</ul>\s*</li>\s*<li>last', made.html()
    )
    styles = {paragraph.text: paragraph.style.name for paragraph in word_document(made).paragraphs}
    assert (styles["inner"], styles["4.\tlast"]) == ("List Bullet 2", "List")
    with pdfplumber.open(io.BytesIO(made.pdf())) as pdf:
        starts = {word["text"]: word["x0"] for word in pdf.pages[0].extract_words()}
    assert starts["inner"] > starts["outer"] == pytest.approx(starts["last"])
