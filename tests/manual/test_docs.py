"""The manual's examples run, and its links lead somewhere."""

import re

import pytest
import yaml
from manual_pages import PAGES, ROOT, blocks, last_result
from reading import findings, report, words
from scipy import stats

import luckreport


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        "scenarios.md",
        "families.md",
        "priors.md",
        "borrowing.md",
        "decisions.md",
        "designs.md",
        "lifetimes.md",
        "systems.md",
    ],
)
@pytest.mark.slow
def test_yaml_examples(page, tmp_path):
    assert last_result(page, tmp_path).pdf().startswith(b"%PDF")


def test_the_tutorial_tells_the_truth():
    scenario, steps = {}, PAGES["tutorial.md"].read_text("utf-8").split("```yaml")[1:]
    for step, block in zip(steps, blocks("tutorial.md", "yaml"), strict=True):
        scenario |= yaml.safe_load(block)
        quotes, summary = re.findall(r'"(.*?)"', step), findings(scenario)
        assert quotes and [quote for quote in quotes if quote not in summary] == []


def test_the_system_tutorial_tells_the_truth(tmp_path):
    (tmp_path / "pumps.csv").write_text(blocks("system-tutorial.md", "csv")[0])
    scenario, steps = {}, PAGES["system-tutorial.md"].read_text("utf-8").split("```yaml")[1:]
    for step, block in zip(steps, blocks("system-tutorial.md", "yaml"), strict=True):
        scenario |= yaml.safe_load(block.replace("../data", str(tmp_path)))
        quotes, text = re.findall(r'"(.*?)"', " ".join(step.split())), report(scenario)
        assert quotes and [quote for quote in quotes if quote not in text] == []


def test_the_field_tutorial_tells_the_truth(tmp_path):
    text = " ".join(PAGES["field-tutorial.md"].read_text("utf-8").split())
    page = words(last_result("field-tutorial.md", tmp_path).html())
    quotes = re.findall(r'"(.*?)"', text)
    assert len(quotes) > 3 and [quote for quote in quotes if quote not in page] == []


@pytest.mark.slow
def test_the_trial_tutorial_tells_the_truth():
    """Each percentage and each quotation after a step is in that step's summary."""
    scenario, steps = {}, PAGES["trial-tutorial.md"].read_text("utf-8").split("\n## ")[1:]
    for step, block in zip(steps, blocks("trial-tutorial.md", "yaml"), strict=True):
        scenario |= yaml.safe_load(block)
        claims = re.findall(r'"(.*?)"|(\d+\.\d+%)', " ".join(step.split("```")[-1].split()))
        summary = findings(scenario)
        assert [claim for claim in map("".join, claims) if claim not in summary] == []


def test_the_data_page_example(tmp_path):
    import openpyxl

    (tmp_path / "data").mkdir()
    (tmp_path / "data/pumps.csv").write_text("pump,failures,khours\nA,2,10\nB,1,4\n")
    book = openpyxl.Workbook()
    book.active.title = "raw"
    for row in (["arm", "weeks", "relapsed"], ["6-MP", 6, 1], ["6-MP", 9, 0], ["control", 2, 1]):
        book.active.append(row)
    book.save(tmp_path / "data/trial.xlsx")
    datasets, found = yaml.safe_load(blocks("data.md", "yaml")[0])["datasets"], []
    for family, data in zip(("poisson", "exponential"), datasets.values(), strict=True):
        data["file"] = str(tmp_path / data["file"].removeprefix("../"))
        scenario = {"family": family, "priors": {"p": {"preset": "jeffreys"}}, "datasets": {"d": data}}
        found += luckreport.analyse(scenario).tables["bounds"][["n", "tau"]].to_numpy().tolist()
    assert found == [[10, 2], [4, 1], [1, 15]]


def test_python_examples(monkeypatch):
    monkeypatch.chdir(ROOT)
    exec("\n".join(blocks("python.md", "python")), names := {})
    assert names["union"].upper == pytest.approx(48.806739)
    assert names["next_bulb"].lower == pytest.approx(0.2736359) and names["many"].lower.shape == (1000,)


def test_the_documented_plugin_is_the_one_under_the_contract_test():
    assert blocks("families.md", "python") == [(ROOT / "tests/support/rayleigh.py").read_text("utf-8")]


@pytest.mark.parametrize("page", [*PAGES.values(), ROOT / "config/README.md"], ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_course_companion():
    code = blocks("course.md", "python")
    assert sum(block.count("assert ") for block in code) > 20
    exec("\n".join(code), {})


def test_the_page_on_sets_of_priors_tells_the_truth(tmp_path):
    text = PAGES["sets-of-priors.md"].read_text("utf-8")
    for row in last_result("sets-of-priors.md", tmp_path).tables["bounds"].itertuples():
        assert f"| {row.yn_lower:.3f} to {row.yn_upper:.3f} | {row.delta_y:.3f} |" in text
    assert (
        f"| 0.25 | {stats.beta.std(6, 18):.3f} |" in text
        and f"| 0.75 | {stats.beta.std(18, 6):.3f} |" in text
    )
