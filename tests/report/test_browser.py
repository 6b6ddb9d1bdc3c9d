"""The HTML as readers meet it in Chromium: on a phone and a laptop, by mouse and by keyboard."""

import base64
import re
import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from hard_scenarios import EXAMPLES, HARD, HOSTILE, SCENARIOS, html_of, result
from playwright.sync_api import sync_playwright
from reading import context
from scipy import stats

import luckreport
from luckreport.analysis.csv_text import csv_tables
from luckreport.figures.text import SIZE
from luckreport.report.abstract import Abstract, abstract_of
from luckreport.report.comparison import comparison_report
from luckreport.report.formats import render
from luckreport.report.index import index_report

pytestmark = pytest.mark.browser
PHONE, LAPTOP = 390, 1280

# Whatever lies beyond the window, or beyond a cell or box of its own.
CUT_OFF = """() => [...document.querySelectorAll('body *')].filter(element => {
    const box = element.getBoundingClientRect();
    const holdsText = element.matches('td, th, p, pre, li, dd, nav, .scroll');
    const spills = holdsText && element.scrollWidth > element.clientWidth + 1;
    return box.width > 0 && (box.left < -0.5 || box.right > innerWidth + 0.5 || spills);
}).map(element => element.outerHTML.slice(0, 80))"""
SMALLEST_TEXT = """() => Math.min(...[...document.querySelectorAll('body *:not(math *)')]
    .filter(element => element.checkVisibility())
    .map(element => parseFloat(getComputedStyle(element).fontSize)))"""
IMAGES = (
    "() => Promise.all([...document.images].map(i => i.decode().then(() => [i.currentSrc, i.width, i.alt])))"
)


@pytest.fixture(scope="module")
def browser():
    found = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found, args=["--disable-background-networking"])


@pytest.fixture
def opened(browser, tmp_path):
    windows, trouble = [], []

    def open_page(content, width=LAPTOP, scripts=True):
        windows.append(
            browser.new_context(viewport={"width": width, "height": 900}, java_script_enabled=scripts)
        )
        page, path = windows[-1].new_page(), tmp_path / "report.html"
        page.on("request", lambda r: r.url.startswith(("data:", tmp_path.as_uri())) or trouble.append(r.url))
        page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
        page.on("pageerror", trouble.append)
        page.on("dialog", lambda dialog: (trouble.append("a script ran"), dialog.dismiss()))
        path.write_text(html_of(content) if content in SCENARIOS else content, "utf-8")
        page.goto(path.as_uri())
        return page

    yield open_page
    for window in windows:
        window.close()
    assert trouble == []


def assert_whole_and_legible(opened, content):
    for width in (PHONE, LAPTOP):
        page = opened(content, width)
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        for source, shown_width, alt in page.evaluate(IMAGES):
            points = float(re.search(rb'width="([\d.]+)pt"', base64.b64decode(source.split(",")[1]))[1])
            assert alt and SIZE * shown_width / points >= 11
        assert page.evaluate(CUT_OFF) == []
        assert page.evaluate(SMALLEST_TEXT) >= 11
    return page


@pytest.mark.parametrize("name", SCENARIOS)
def test_nothing_is_cut_off_or_too_small(opened, name):
    page = assert_whole_and_legible(opened, name)
    anchors = page.evaluate("[...document.querySelectorAll('a[href^=\"#\"]')].map(a => a.hash.slice(1))")
    ids = page.evaluate("[...document.querySelectorAll('[id]')].map(element => element.id)")
    assert len(anchors) >= 5 and set(anchors) <= set(ids) and len(set(ids)) == len(ids)


@pytest.mark.parametrize(("name", "width"), [("purdue", PHONE), ("spondylitis", LAPTOP)])
def test_accessibility(opened, name, width):
    violations = Axe().run(opened(name, width)).response["violations"]
    assert [v["id"] for v in violations if v["impact"] in ("serious", "critical")] == []


def test_the_contents_stay_within_reach(opened):
    for width in (PHONE, LAPTOP):
        page = opened("purdue", width)
        page.evaluate("scrollTo(0, 2500)")
        assert 0 <= page.locator("nav").get_by_text("Summary", exact=True).bounding_box()["y"] < 50


def test_the_page_is_complete_without_scripts(opened):
    with_scripts, without = opened("purdue"), opened("purdue", scripts=False)
    for part in ("#summary", "#evidence", "#appendix"):
        assert without.locator(part).inner_text() == with_scripts.locator(part).inner_text()
    assert "Try your own prior" not in without.locator("body").inner_text()
    without.locator("#provenance summary").click()
    assert "family: binomial" in without.locator("#provenance").inner_text()


def test_a_caption_leads_to_its_whole_table(opened):
    page = opened("bulbs")
    with page.expect_download() as download:
        page.get_by_role("link", name="The numbers, in conflict.csv").click()
    assert download.value.path().read_bytes() == csv_tables(result("bulbs")._study)["conflict"]


def test_the_attached_scenario_reproduces_the_tables(opened, tmp_path):
    page = opened("weibull-life-test")
    page.locator("nav").get_by_text("Downloads").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="weibull-life-test.yaml").click()
    download.value.save_as(tmp_path / "again.yaml")
    again = luckreport.analyse(tmp_path / "again.yaml")
    assert csv_tables(again._study) == csv_tables(result("weibull-life-test")._study)


def test_users_text_stays_text(opened):
    page = opened("hostile")
    assert page.locator("h1").inner_text() == HOSTILE
    assert HOSTILE in page.locator(".readings dt").all_inner_texts()
    assert page.locator("main b").count() == 0 and page.locator("script").count() == 2
    links = page.evaluate("[...document.links].map(a => a.href).filter(h => !/^(data|file):/.test(h))")
    assert links == ["https://example.org/"]


def readings(page):
    names, values = (page.locator(f".readings {tag}").all_inner_texts() for tag in ("dt", "dd"))
    return dict(zip(names, values, strict=True))


def choose(page, *wanted):
    """By keyboard alone."""
    for label, value in zip(page.locator(".dials label").all(), wanted, strict=True):
        slider = label.locator("input")
        slider.press("Home")
        for _ in range(40):
            if label.locator("strong").inner_text() == value:
                break
            slider.press("ArrowRight")
        assert slider.get_attribute("aria-valuetext") == value


def cells(page, section, prior):
    """Of that prior's row, in the last table of a section."""
    table = page.locator(f"{section} table").last
    return table.locator("tr", has=page.get_by_text(prior, exact=True)).locator("td").all_inner_texts()


def test_the_explorer_gives_the_numbers_of_the_tables(opened):
    page = opened("purdue")
    for prior, dials in {"Optimist": ("10 games", "80%"), "Neutral": ("2 games", "50%")}.items():
        choose(page, *dials)
        said, (_, estimate, interval) = readings(page), cells(page, "#estimates", prior)
        assert (said["Estimate of the win rate"], said["95% interval"]) == (estimate, interval)
        _, _, probability, verdict, *_ = cells(page, "#question-winner", prior)
        assert said["A winning team?"] == f"probability {probability}, against 0.6: {verdict}"
        assert said["Six wins next season?"] == f"probability {cells(page, '#question-bowl', prior)[2]}"


def test_dragging_gives_the_posterior_of_the_prior_that_is_reached(opened):
    page = opened("purdue")
    page.locator(".map").scroll_into_view_if_needed()
    box, seen = page.locator(".map").bounding_box(), set()
    page.mouse.move(box["x"] + 5, box["y"] + 5)
    page.mouse.down()
    for across, down in [(0.1, 0.1), (0.9, 0.2), (0.6, 0.8), (1.2, 1.05)]:
        page.mouse.move(box["x"] + across * box["width"], box["y"] + down * box["height"])
        worth, guess = (
            float(text.split()[0].rstrip("%")) for text in page.locator(".dials strong").all_inner_texts()
        )
        posterior, said = stats.beta(worth * guess / 100 + 6, worth * (1 - guess / 100) + 6), readings(page)
        assert float(said["Estimate of the win rate"].rstrip("%")) == pytest.approx(
            100 * posterior.mean(), abs=0.05
        )
        assert said["A winning team?"].endswith(": met" if posterior.sf(0.5) >= 0.6 else ": not met")
        seen.add((worth, guess))
    assert len(seen) == 4 and (worth, guess) == (100, 5)  # beyond the corner, it stays there


def test_the_discount_slider_follows_the_table_of_borrowing(opened):
    scenario = {"family": "binomial", "priors": {"old": {"beta": {"a": 11, "b": 32}, "discount": [0.2, 1]}}}
    scenario["priors"]["flat"] = {"preset": "uniform"}
    scenario["datasets"] = {"new": {"successes": 14, "trials": 24}, "control": {"successes": 3, "trials": 6}}
    arms = {"a": {"prior": "flat", "dataset": "new"}, "b": {"prior": "old", "dataset": "control"}}
    scenario["contrasts"] = {"better": arms | {"difference": {"above": 0}, "threshold": 0.95}}
    made = luckreport.analyse(scenario)
    page, table = opened(made.html()), made.tables["borrowing"].set_index("discount")
    for share, verdict in ((0.2, "not met"), (1.0, "met")):
        choose(page, f"{share:.0%}")
        said = next(text for name, text in readings(page).items() if name.startswith("better"))
        assert said == f"probability {table.lower[share]:.4f}, against 0.95: {verdict}"


def test_the_index_and_a_comparison_are_whole_and_the_index_sorts(opened):
    names = ("bulbs", "ship-damage", "coal-mines")
    abstracts = [abstract_of(context(EXAMPLES[name])) for name in names]
    abstracts += [abstract_of(context(HARD["hostile"])), Abstract("broken", "broken", "No family.")]
    assert_whole_and_legible(
        opened, render(comparison_report("", "", "", abstracts, "html"), "html").decode()
    )
    page = assert_whole_and_legible(
        opened, render(index_report("", "", abstracts, {}, "html"), "html").decode()
    )

    def order():
        return page.locator("tbody a").all_inner_texts()

    assert order()[0] == "broken" and order()[-1] == "Ten light bulbs"  # what needs attention comes first
    page.get_by_role("button", name="Conflict").press("Enter")
    assert order()[0] == "Coal-mine explosions"
    for _ in range(2):
        page.get_by_role("button", name="Scenario").click()
    assert order()[0] == "Wave damage to cargo ships"
