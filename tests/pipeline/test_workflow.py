"""What a run builds, what it builds again, and what it says."""

import os
import shutil

import pytest
from workdir import (
    COMPARISON,
    CONFIG,
    FILES,
    INDEX,
    PLAIN,
    SCENARIOS,
    Workdir,
    built,
    clean,
    copy_checkout,
    jobs,
)

pytestmark = pytest.mark.workflow


def test_a_bare_run_builds_everything_and_ends_by_saying_where():
    work = clean()
    stems = ["index", "comparisons/both/report", *(f"scenarios/{name}/report" for name in SCENARIOS)]
    assert {f"{stem}.{kind}" for stem in stems for kind in ("html", "pdf")} <= {*work.contents()}
    assert work.output.endswith(f"The reports are at {work.results.resolve() / 'index.html'}\n")
    assert "ok      results/scenarios/own/report.html" in work.output


def test_new_dates_and_a_lost_snakemake_folder_rebuild_nothing(tmp_path):
    work = built(tmp_path)
    shutil.rmtree(tmp_path / ".snakemake")
    for name in FILES:
        (tmp_path / name).touch()
    work.environment["PYTHONPROFILEIMPORTTIME"] = "1"
    assert work.rebuilt() == set()
    assert "The reports are at" in work.output
    assert " luckreport.pipeline.project" in work.output
    assert " scipy" not in work.output and " matplotlib" not in work.output


def test_an_edited_scenario_and_an_older_data_file_rebuild_only_their_scenarios(tmp_path):
    work = built(tmp_path)
    work.append("config/scenarios/plain.yaml", "title: Edited\n")
    work.write("config/data/now.csv", "x\n1\n9\n")
    os.utime(tmp_path / "config/data/now.csv", (1e8, 1e8))
    for path in [*tmp_path.glob(".luckreport/scenarios/filed/*.json")]:
        os.utime(path, (4e9, 4e9))  # as if a machine with a fast clock had built it
    assert work.rebuilt() == jobs("plain", "filed") | COMPARISON | INDEX
    assert "Edited" in work.read("results/index.html")
    assert "Edited" in work.read("results/comparisons/both/report.html")
    assert work.contents("scenarios/filed/tables") != clean().contents("scenarios/filed/tables")


def test_a_plugin_and_a_historical_priors_data_rebuild_only_their_users(tmp_path):
    work = built(tmp_path)
    work.write("config/rayleigh.py", FILES["config/rayleigh.py"].replace("independent Ray", "unrelated Ray"))
    work.write("config/data/then.csv", "x\n3\n5\n")
    assert work.rebuilt() == jobs("own", "earlier") | COMPARISON | INDEX
    assert "unrelated Rayleigh" in work.read("results/scenarios/own/report.html")


def test_each_setting_rebuilds_what_it_affects(tmp_path):
    work = built(tmp_path)
    work.append("config/config.yaml", "title: Pumps\n")
    assert work.rebuilt() == INDEX
    work.append("config/config.yaml", "author: Ada\nformats: [pdf]\n")
    assert work.rebuilt() == jobs(*SCENARIOS, start="report") | COMPARISON | INDEX
    assert not [name for name in work.contents() if name.endswith(".html")]
    assert work.output.endswith("index.pdf\n")
    work.append("config/config.yaml", "level: 0.8\n")
    assert work.rebuilt("tables") == {f"{name}/tables" for name in SCENARIOS}
    assert not [name for name in work.contents() if name.endswith((".pdf", ".svg"))]  # they were out of date


def test_each_part_of_the_package_rebuilds_what_it_affects(tmp_path):
    work = Workdir(tmp_path / "work", {"config/scenarios/a.yaml": PLAIN})
    work.code = copy_checkout(tmp_path / "code", work.code)
    package = Workdir(work.code / "luckreport")
    work.snakemake()
    package.append("report/templates/page.css", ".edited{color:red}\n")
    assert work.rebuilt() == jobs("a", start="report") | INDEX
    assert ".edited" in work.read("results/scenarios/a/report.html")
    package.append("figures/__init__.py", "# edited\n")
    assert work.rebuilt() == jobs("a", start="figures") | INDEX
    package.append("numerics/__init__.py", "# edited\n")
    assert work.rebuilt("tables") == {"a/tables"}


def test_deleted_results_come_back(tmp_path):
    work = built(tmp_path)
    (work.results / "scenarios/plain/tables/bounds.csv").unlink()
    next(work.results.glob("scenarios/filed/figures/*.svg")).unlink()
    (work.results / "scenarios/own/report.pdf").unlink()
    expected = jobs("plain") | jobs("filed", start="figures") | jobs("own", start="report")
    assert work.rebuilt() == expected | COMPARISON | INDEX
    assert work.contents() == clean().contents()


def test_tables_draws_nothing_and_another_folder_gives_the_same_bytes(tmp_path):
    work = Workdir(tmp_path / "an other földer", FILES)
    work.environment["PYTHONPROFILEIMPORTTIME"] = "1"
    output = work.snakemake("tables", "-d", work.path, cwd=tmp_path)
    assert " scipy" in output and " matplotlib" not in output and " typst" not in output
    assert {name.rsplit(".")[-1] for name in work.contents()} == {"csv", "json"}
    work.environment.clear()
    assert (
        work.rebuilt("-d", work.path, cwd=tmp_path) == jobs(*SCENARIOS, start="figures") | COMPARISON | INDEX
    )
    assert work.contents() == clean().contents()
    assert [*tmp_path.iterdir()] == [work.path]


def test_a_configfile_picks_scenarios_and_keeps_the_results_of_the_others(tmp_path):
    work = built(tmp_path)
    work.write("few.yaml", "scenarios: [config/scenarios/pl*.yaml]\nfigure_formats: [pdf, png]\n")
    assert work.rebuilt("--configfile", "few.yaml") == jobs("plain", start="figures") | INDEX
    assert {path.suffix for path in work.results.glob("scenarios/plain/figures/*")} == {
        ".svg",
        ".pdf",
        ".png",
    }
    assert "filed" not in work.read("results/index.html")
    assert work.contents("scenarios/filed") == clean().contents("scenarios/filed")
    work.snakemake()
    assert work.contents() == clean().contents()


def test_invalid_scenarios_fail_every_run_until_mended_and_the_others_build(tmp_path):
    work = built(tmp_path)
    work.append("config/scenarios/plain.yaml", "prors: {}\n")
    work.write("config/scenarios/filed.yml", PLAIN)
    (tmp_path / "config/data/then.csv").rename(tmp_path / "then.csv")
    work.write("config/scenarios/new.yaml", PLAIN)
    for expected in (jobs("plain", "filed", "earlier", "new") | COMPARISON | INDEX, set()):
        assert work.rebuilt(fails=True) == expected
        for words in ("plain.yaml, line 4, prors", "have the same id, 'filed'", "then.csv"):
            assert words in work.output
    assert "3 with errors" in work.read("results/index.html")
    assert "ok      results/scenarios/new/report.html" in work.output
    for name in ("plain", "filed", "earlier"):
        assert "Not analysed" in work.read(f"results/scenarios/{name}/report.html")
        assert not [*work.results.glob(f"scenarios/{name}/*/*")]
    assert work.contents("comparisons") != clean().contents("comparisons")

    work.write("config/scenarios/plain.yaml", PLAIN)
    (tmp_path / "then.csv").rename(tmp_path / "config/data/then.csv")
    for name in ("filed.yml", "new.yaml"):
        (tmp_path / "config/scenarios" / name).unlink()
    work.snakemake()
    assert work.contents() == clean().contents()


def test_removed_and_renamed_scenarios_go_and_the_users_files_stay(tmp_path):
    work = built(tmp_path)
    own = [
        "notes.txt",
        "scenarios/mine/report.html",
        "scenarios/plain/tables/mine.csv",
        "comparisons/both/a.pdf",
    ]
    own += ["scenarios/filed/figures/mine.svg"]
    for name in own:
        work.write(f"results/{name}", "mine")

    (tmp_path / "config/scenarios/earlier.yaml").unlink()
    work.snakemake("tables")
    assert not (work.results / "scenarios/earlier").exists()
    assert not (work.results / "index.html").exists()  # it listed that scenario

    (tmp_path / "config/scenarios/plain.yaml").rename(tmp_path / "config/scenarios/renamed.yaml")
    shutil.rmtree(tmp_path / ".luckreport")
    assert "There is no scenario 'plain'" in work.snakemake(fails=True)
    assert "Not analysed" in work.read("results/comparisons/both/report.html")
    index = work.read("results/index.html")
    assert "scenarios/renamed/" in index and "scenarios/plain/" not in index and "earlier" not in index
    assert [*work.contents("scenarios/plain")] == ["tables/mine.csv"]

    work.write("config/config.yaml", CONFIG.replace("plain", "renamed").replace("both", "pair"))
    assert work.rebuilt() == {"pair/report"} | INDEX
    assert [*work.contents("comparisons/both")] == ["a.pdf"]
    assert all(work.read(f"results/{name}") == "mine" for name in own)


def test_a_rename_that_the_disk_ignores_keeps_the_fresh_results(tmp_path):
    work = built(tmp_path)
    (tmp_path / "config/scenarios/filed.yaml").rename(tmp_path / "config/scenarios/Filed.yaml")
    for top in ("results", ".luckreport"):
        if not (link := tmp_path / top / "scenarios/Filed").exists():  # this disk tells the cases apart
            link.symlink_to("filed")
    assert "ok      results/scenarios/Filed/report.html" in work.snakemake()
    assert work.contents("scenarios/Filed").keys() == clean().contents("scenarios/filed").keys()


def test_an_invalid_configuration_stops_the_run_with_its_line(tmp_path):
    work = built(tmp_path)
    work.append("config/config.yaml", "formts: [html]\n")
    assert "config.yaml, line 3, formts: Unknown key" in work.snakemake(fails=True)
    work.write("config/config.yaml", CONFIG)
    assert "Did you mean 'level'?" in work.snakemake("--config", "levl=0.9", fails=True)
    assert work.contents() == clean().contents()


def test_any_file_name_is_an_id(tmp_path):
    names = ["a b", "café", "{x}", "{", "it's $HOME", 'say "a,b=c"', "-n", "`id`", "100%41", "a*[b]", "a..b"]
    scenario = PLAIN + "datasets: {d: {file: '../-d {a} $é.csv', values: x}}\n"
    work = Workdir(tmp_path, {f"config/scenarios/{name}.yaml": PLAIN for name in names})
    work.write("config/scenarios/{x}.yaml", scenario)
    work.write("config/-d {a} $é.csv", "x\n1\n")
    work.snakemake()
    assert {path.parent.name for path in work.results.glob("scenarios/*/report.pdf")} == {*names}
    assert 'href="scenarios/%7Bx%7D/report.html"' in work.read("results/index.html")
    (work.results / "scenarios/{/report.html").unlink()
    (tmp_path / "config/scenarios/100%41.yaml").unlink()
    assert work.rebuilt() == {"%7B/report"} | INDEX
    assert not (work.results / "scenarios/100%41").exists()


def test_snakemakes_own_report_holds_the_documents(tmp_path):
    work = built(tmp_path)
    output = work.snakemake("--report", "all.html")
    assert output.count("Adding report.pdf") == len(SCENARIOS) + 1 and "Adding index.html" in output
    assert (tmp_path / "all.html").exists()


def test_the_schedulers_slow_defaults_are_off(tmp_path):
    """They are set through Snakemake's internals, so a new release could bring them back unnoticed."""
    work = Workdir(tmp_path, {f"config/scenarios/{name}.yaml": PLAIN for name in "ab"})
    count = "print('timers:', sum(isinstance(t, threading.Timer) for t in threading.enumerate()))"
    work.write("Snakefile", f"import threading\ninclude: '{work.code}/Snakefile'\nonsuccess: {count}\n")
    output = work.python("-m", "snakemake", "tables", "--cores", "1", "--force-use-threads", "--verbose")
    assert "timers: 0" in output and "Ready subsampled jobs: 1 (out of 2)" in output
