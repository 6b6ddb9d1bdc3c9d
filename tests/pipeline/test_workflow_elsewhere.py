"""The same rules inside another workflow, and on a cluster's executor."""

import html

import pytest
from workdir import FILES, PLAIN, ROOT, Workdir, clean

pytestmark = pytest.mark.workflow

PARENT = (ROOT / "docs/clusters.md").read_text(encoding="utf-8").split("```snakemake")[1].split("```")[0]


def test_as_a_module_it_ignores_the_parents_keys_and_waits_for_its_data(tmp_path):
    name = "config/scenarios/filed.yaml"
    files = {name: FILES[name], "raw.csv": FILES["config/data/now.csv"], "Snakefile": PARENT}
    config = "source: raw.csv\nruns: {2024-01-02: a}\ntitle: 1.10\n"
    work = Workdir(tmp_path, files | {"config/config.yaml": config})
    work.environment["MPLBACKEND"] = "a_notebooks_own"
    command = ("-m", "snakemake", "--cores", "1", "--force-use-threads")
    work.python(*command)
    assert work.contents("scenarios/filed") == clean().contents("scenarios/filed")
    assert "<title>1.10<" in work.read("results/index.html")
    work.write("config/scenarios/bad.yaml", "")
    work.python(*command, fails=True)
    again = work.python(*command, fails=True)
    assert "bad.yaml" in again and "luck_scenario_tables" not in again


def test_a_cluster_gives_the_same_bytes(tmp_path):
    files = {"config/scenarios/it's $a, {b}.yaml": PLAIN, "more.yaml": "title: 1.10\n"}
    author = "O'Neil $5 \\ #2"
    settings = ("--configfile", "more.yaml", "--config", f"author={author}")
    local, cluster = Workdir(tmp_path / "local", files), Workdir(tmp_path / "cluster", files)
    local.snakemake(*settings)
    cluster.write("submit.sh", 'echo job >> submitted; sh "$1" >> jobs.log 2>&1; echo $$\n')
    cluster.snakemake(
        *settings,
        *("--profile", cluster.code / "profiles/slurm", "--seconds-between-status-checks", "1"),
        *("--executor", "cluster-generic", "--cluster-generic-submit-cmd", "sh submit.sh"),
    )
    assert cluster.contents() == local.contents()
    index = html.unescape(cluster.read("results/index.html"))
    assert "<title>1.10<" in index and author in index
    assert (
        cluster.read("submitted").split() == ["job"] * 2
    )  # the scenario's three rules as one, and the index
