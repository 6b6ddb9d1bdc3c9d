"""Snakemake's own options and profiles do what its documentation says."""

import re

import pytest
from workdir import INDEX, built, jobs

pytestmark = pytest.mark.workflow


def test_a_dry_run_lists_its_jobs_and_changes_nothing(tmp_path):
    work = built(tmp_path)
    assert "rule scenario_tables" in work.luckreport("run", ".", "-np", "--config", "level=0.8")
    assert work.rebuilt() == set()


def test_touch_accepts_the_results_and_delete_all_output_removes_them(tmp_path):
    work = built(tmp_path)
    work.append("config/scenarios/filed.yaml", "# a comment\n")
    work.snakemake("--touch")
    assert work.rebuilt() == set()
    work.append("config/scenarios/filed.yaml", "title: Edited\n")
    assert work.rebuilt() == jobs("filed") | INDEX
    work.write("results/scenarios/plain/tables/mine.csv", "kept")
    work.snakemake("--delete-all-output")
    assert list(work.contents()) == ["scenarios/plain/tables/mine.csv"]


@pytest.mark.parametrize("source", ["option", "environment", "folder"])
def test_the_users_profile_sets_the_cores_and_ours_the_rest(tmp_path, source):
    work, profile = built(tmp_path), "profiles/default" if source == "folder" else "mine"
    work.write(f"{profile}/config.yaml", "cores: 7\n")
    work.environment |= {"SNAKEMAKE_PROFILE": profile} if source == "environment" else {}
    output = work.luckreport("run", ".", "--verbose", *(["--profile", profile] if source == "option" else []))
    assert "Provided cores: 7" in output and str(work.code / "profiles/default") in output


def test_bare_snakemake_leaves_the_cores_to_the_users_profile(tmp_path):
    work = built(tmp_path)
    work.write("mine/config.yaml", "cores: 7\n")
    assert "Provided cores: 7" in work.python(
        "-m", "snakemake", "-s", work.code / "Snakefile", "--profile", "mine"
    )


def test_twenty_scenarios_on_one_core_ask_slurm_for_under_two_hours(tmp_path):
    work = built(tmp_path)
    output = work.snakemake(
        "-n", "--forceall", "--profile", work.code / "profiles/slurm", "--executor", "dryrun"
    )
    minutes = dict(re.findall(r"rule (scenario_\w+):.*?runtime=(\d+)", output, re.S))
    assert len(minutes) == 3 and 20 * sum(map(int, minutes.values())) < 120
