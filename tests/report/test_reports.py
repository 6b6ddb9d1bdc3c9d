"""Reports as readers meet them: in Chromium, and as PDF pages."""

import io
import re
import shutil
from functools import cache

import pdfplumber
import pytest
import typst
from axe_playwright_python.sync_playwright import Axe
from hard_scenarios import EXAMPLES, HARD, HOSTILE, grouped
from playwright.sync_api import sync_playwright
from reading import pdf_text, rows_missing_from, table_rows, typeset_words, words

import luckreport
from luckreport.analysis.csv_text import csv_tables

SCENARIOS = EXAMPLES | HARD
MARGIN = 20 / 25.4 * 72


@cache
def result(name):
    return luckreport.analyse(SCENARIOS[name])


@cache
def html_of(name):
    return result(name).html()


@cache
def pdf_of(name):
    return result(name).pdf()


@pytest.fixture(scope="module")
def browser():
    found = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found, args=["--disable-background-networking"])


@pytest.fixture
def opened(browser, tmp_path):
    context, trouble = browser.new_context(viewport={"width": 375, "height": 700}), []
    page = context.new_page()
    page.on("request", lambda r: r.url.startswith(("data:", tmp_path.as_uri())) or trouble.append(r.url))
    page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
    page.on("dialog", lambda dialog: (trouble.append("a script ran"), dialog.dismiss()))

    def open_report(name):
        (tmp_path / "report.html").write_text(html_of(name), "utf-8")
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield open_report
    context.close()
    assert trouble == []


@pytest.mark.parametrize("name", ["purdue", "spondylitis", "michelson", *HARD])
@pytest.mark.browser
def test_in_a_browser(opened, name):
    page = opened(name)
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0 && image.alt)")
    anchors = page.evaluate("[...document.querySelectorAll('nav a')].map(a => a.hash)")
    assert len(anchors) >= 5 and all(page.locator(anchor).count() == 1 for anchor in anchors)
    if name != "crowded":  # the same markup as the others, and slow to audit
        violations = Axe().run(page).response["violations"]
        assert [v["id"] for v in violations if v["impact"] in ("serious", "critical")] == []


@pytest.mark.browser
def test_a_table_downloads_whole(opened):
    page = opened("bulbs")
    with page.expect_download() as download:
        page.get_by_role("link", name="bounds.csv").click()
    assert download.value.path().read_bytes() == csv_tables(result("bulbs")._study)["bounds"]


@pytest.mark.browser
def test_users_text_stays_text(opened):
    page = opened("hostile")
    assert page.locator("h1").inner_text() == HOSTILE
    assert page.locator("script, main b").count() == 0
    links = page.evaluate("[...document.links].map(a => a.href).filter(h => !/^(data|file):/.test(h))")
    assert links == ["https://example.org/"]
    with pdfplumber.open(io.BytesIO(pdf_of("hostile"))) as pdf:
        assert re.sub(r"\s", "", HOSTILE) in re.sub(r"[\s\u200b]", "", pdf.pages[0].extract_text())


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
    rows, compile_pdf = table_rows(html_of("bulbs")), typst.compile
    row = next(row for row in rows if any("0.3671" in cell for cell in row))
    cell = next(cell for cell in row if "0.3671" in cell)

    def misprint(source, **options):
        right = f'"{cell}"'.encode()  # the cell alone: the findings keep the right number
        return compile_pdf(source.replace(right, right.replace(b"0.3671", b"0.3672"), 1), **options)

    monkeypatch.setattr(typst, "compile", misprint)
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
        assert len(page.encode()) < 1_000_000
        with pdfplumber.open(io.BytesIO(pdf_of(name))) as pdf:
            assert len(pdf.pages) <= 8


@pytest.mark.parametrize(
    ("name", "sentences"),
    [
        ("bulbs", ["0.3671", "0.3383", "about future data, not the parameter", "no clear sign of misfit"]),
        (
            "purdue",
            [
                "The answer depends on the prior",
                "but not under Neutral",
                "Not graded, for claiming next to nothing: Neutral",
            ],
        ),
        (
            "four-model-types",
            ["is 0, against an expected 0.75", "fixed in Precise and Fixed strength", "two pieces"],
        ),
        ("ecmo", ["ranges from 0.945 to", "ranges from 0.815 to"]),
        ("demonstration", ["met only with 0 events", "holds for any expected event rate up to"]),
        ("rare", ["A shape far below 1"]),
        ("narrow", ["y₀ = 25.401", "y₀ = 25.403", "25.40723"]),
        ("one_fails", ["For d3, the probability ranges from 0.0000", "is not met. Its table has 2 more"]),
        ("improper", ["Every posterior is improper"]),
        ("no_data", ["not finite", "no finite expected mean lifetime"]),
        (
            "seventy_groups",
            ["strong in 4 (“Pump", "at most 3.5", "36 most notable", "do not share one"],
        ),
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
        made.append((report.html(), report.pdf()))
    assert made[0] == made[1]
    data = {"file": str(tmp_path / "one/data/aircon.csv"), "values": "hours"}
    page = luckreport.analyse(HARD["no_data"] | {"datasets": {"d": data}}).html()
    assert "aircon.csv" in page and tmp_path.name not in page


@pytest.mark.browser
def test_the_attached_scenario_reproduces_the_tables(opened, tmp_path):
    page = opened("weibull-life-test")
    with page.expect_download() as download:
        page.get_by_role("link", name="weibull-life-test.yaml").click()
    download.value.save_as(tmp_path / "again.yaml")
    assert csv_tables(luckreport.analyse(tmp_path / "again.yaml")._study) == csv_tables(
        result("weibull-life-test")._study
    )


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
    findings = words(luckreport.analyse(scenario).html()).split("Overview")[0]
    assert all(part in findings for part in ("2 (empty or NA), against 2 used", "claims certainty"))


def test_odd_group_names_from_a_file(tmp_path):
    (tmp_path / "d.csv").write_text("arm,hours\ncontrol,1\nControl.,2\n\x1b[31mred\x1b[0m,3\n")
    data = {"file": str(tmp_path / "d.csv"), "values": "hours", "by": "arm"}
    report = luckreport.analyse(HARD["no_data"] | {"datasets": {"d": data}})
    assert "has “control” and “Control.” as separate groups" in words(report.html())
    with pdfplumber.open(io.BytesIO(report.pdf())) as pdf:
        assert "31mred" in "".join(page.extract_text() for page in pdf.pages)
