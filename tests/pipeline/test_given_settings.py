"""Settings that come through Snakemake keep their text. Snakemake itself reads each Snakefile here."""

import gc
import json
from pathlib import Path

import pytest
from snakemake.api import SnakemakeApi
from snakemake.cli import parse_config
from snakemake.settings.types import ConfigSettings, ResourceSettings
from workdir import Workdir

from luckreport.errors import LuckError
from luckreport.pipeline import jobs
from luckreport.pipeline.discover import SETTINGS
from luckreport.scenario.spec import ConfigSpec

PROBE = """
import json
from luckreport.pipeline import snakemake_internals

snakemake_internals.prepare(workflow)
with open({!r}, "w") as file:
    json.dump(snakemake_internals.given_settings(workflow, config), file)
"""
TRAPS = ["NO", "on", "true", "1.10", "010", "0x1F", "1_000", "12:30", "+1", ".nan", "2024-01-02", "1.0e+3"]
WRITTEN = "{title: 1.10, author: NO, comparisons: {2024: {scenarios: [010, 8]}, NO: {scenarios: [off]}}}"
MEANT = {
    "title": "1.10",
    "author": "NO",
    "comparisons": {"2024": {"scenarios": ["010", "8"]}, "NO": {"scenarios": ["off"]}},
}


pytestmark = [
    pytest.mark.workflow,
    # Snakemake's API leaves a temporary folder to the garbage collector.
    pytest.mark.filterwarnings("ignore:Implicitly cleaning up:ResourceWarning"),
]


@pytest.fixture(scope="module", autouse=True)
def _collect_while_that_warning_is_off():
    yield
    gc.collect()


@pytest.fixture
def given(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def read(*configfiles, arguments=(), parent=None, code="", passed="config"):
        """`parent` is the `configfile:` of a workflow that runs `code` and uses the probe as a module."""
        options = {f"{i}.yaml": text for i, text in enumerate(configfiles)}
        files = {"Snakefile": PROBE.format(str(tmp_path / "given.json"))}
        if parent is not None:
            module = f"module luck:\n    snakefile: 'probe.smk'\n    config: {passed}\n"
            snakefile = f"configfile: 'parent.yaml'\n{code}\n{module}\nuse rule * from luck as luck_*\n"
            files = {"probe.smk": files["Snakefile"], "Snakefile": snakefile, "parent.yaml": parent}
        Workdir(tmp_path, files | options)
        config = ConfigSettings(parse_config(arguments), [*map(Path, options)], list(arguments))
        with SnakemakeApi() as api:
            api.workflow(ResourceSettings(cores=1), config, snakefile=tmp_path / "Snakefile").list_rules()
        return json.loads((tmp_path / "given.json").read_text())

    return read


def test_the_listed_keys_are_those_of_the_configuration():
    assert {*SETTINGS} == {*ConfigSpec.model_fields}


@pytest.mark.parametrize("text", TRAPS)
def test_keys_and_values_of_a_configfile(given, text):
    found = given(f"title: {text}\ncomparisons:\n  {text}:\n    scenarios:\n      - {text}\n")
    assert found == {"title": text, "comparisons": {text: {"scenarios": [text]}}}


@pytest.mark.parametrize(
    "text", ["1.10", "010", "1e3", "nan", "True", "Pump #3", "Phase 2: pumps", "[draft]", 'The "best"', "a=b"]
)
def test_a_title_on_the_command_line(given, text):
    assert given("title: 1.100", arguments=["title=1.1000", f"title={text}"]) == {"title": text}


def test_lists_quotes_and_nothing_on_the_command_line(given):
    found = given(arguments=["scenarios=[010, NO]", "title='1.10'", "author="])
    assert found == {"scenarios": ["010", "NO"], "title": "1.10", "author": None}


def test_later_sources_win_key_by_key(given):
    later = '{\n\t"title": 1.100, "comparisons": {"2024": {"title": 2.50}}}'
    found = given(WRITTEN, later, arguments=["comparisons={NO: {title: 007}}"])
    assert found["title"] == "1.100" and found["author"] == "NO"
    assert found["comparisons"] == {
        "2024": {"scenarios": ["010", "8"], "title": "2.50"},
        "NO": {"scenarios": ["off"], "title": "007"},
    }


def test_keys_that_parse_alike_stay_apart(given):
    first, second = "1.1: {title: A, scenarios: [a]}", "1.10: {scenarios: [010]}"
    meant = {"comparisons": {"1.1": {"title": "A", "scenarios": ["a"]}, "1.10": {"scenarios": ["010"]}}}
    both = f"comparisons: {{{first}, {second}}}"
    assert given(both) == meant
    assert given(f"comparisons: {{{first}}}", f"comparisons: {{{second}}}") == meant
    with pytest.raises(LuckError, match=r"1\.1 and 1\.10.*quotes"):
        given(parent=both, code="config['comparisons'][1.1]['title'] = 'Which?'")


@pytest.mark.parametrize(
    ("parent", "code", "passed"),
    [
        (WRITTEN[:-1] + ", runs: {2024-01-02: a, 1.1: b, 1.10: c}}", "config['f'] = lambda: 0", "config"),
        (WRITTEN, "workdir: 'elsewhere'", "config"),
        (f"title: 1.1\nluck: {WRITTEN}", "", "config['luck']"),
        (f"other: {WRITTEN.replace('1.10', '1.100')}\nluck: {WRITTEN}", "", "config['luck']"),
        (f"other: {WRITTEN.replace('1.10', '1.100')}\nluck: {WRITTEN}", "", "dict(config['luck'])"),
        (f"title: 1.1\nluck: {WRITTEN}", "", "config.pop('luck')"),
        (f"studies: [{{title: 1.1}}, {WRITTEN}]", "", "config['studies'][1]"),
        (f"base: &base {WRITTEN}\nluck: {{<<: *base}}", "", "config['luck']"),
        (f"a: {{title: 1.10}}\nb: {WRITTEN.replace('title: 1.10, ', '')}", "", "config['a'] | config['b']"),
    ],
)
def test_a_module_finds_its_section(given, parent, code, passed):
    assert given(parent=parent, code=code, passed=passed) == MEANT


def test_the_command_line_beats_a_parents_file(given):
    found = given("title: 1.100", arguments=["author=010"], parent=WRITTEN)
    assert found == MEANT | {"title": "1.100", "author": "010"}


def test_what_the_parents_code_sets_wins(given):
    code = """
config["title"] = 2.5
config["author"] = 0
config["comparisons"][2024]["scenarios"].insert(0, 9)
config["comparisons"][7] = config["comparisons"].pop(False) | {"scenarios": ["a"]}
"""
    assert given(parent=WRITTEN, code=code) == {
        "title": 2.5,
        "author": 0,
        "comparisons": {"2024": {"scenarios": [9, "010", "8"]}, "7": {"scenarios": ["a"]}},
    }


def test_a_module_reads_config_yaml_only_if_it_is_given_nothing(given, tmp_path):
    Workdir(tmp_path, {"config/config.yaml": "title: 1.10\nsource: raw.csv\n"})
    assert jobs.settings(given(parent="source: a", passed="{}"), module=True)["title"] == "1.10"
    assert jobs.settings(given(parent="source: a"), module=True)["title"] == ""
