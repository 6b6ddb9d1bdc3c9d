"""The `luckreport` command, from the checkout and as users install it."""

import json
import os
import site
import subprocess
import sys
import sysconfig
import venv

import pytest
from workdir import PLAIN, Workdir, built, check_output, checkout, copy_checkout

from luckreport.cli import main


def test_help_loads_nothing_slow(tmp_path):
    output = Workdir(tmp_path).python("-X", "importtime", "-m", "luckreport", "--help")
    assert "COMMAND" in output
    assert not any(f" {name}\n" in output for name in ("numpy", "snakemake", "pydantic"))


def test_init_never_overwrites(tmp_path, capsys):
    work = Workdir(tmp_path, {"config/config.yaml": "title: Mine\n"})
    main(["init", str(tmp_path)])
    assert work.read("config/config.yaml") == "title: Mine\n"
    assert "family:" in work.read("config/scenarios/example.yaml")
    assert "kept" in capsys.readouterr().out and (tmp_path / "config/data").is_dir()


def test_check_names_every_fault_and_writes_nothing(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    files = {"config/scenarios/good.yaml": PLAIN, "config/scenarios/bad.yaml": PLAIN + "levl: 0.9\n"}
    Workdir(tmp_path, files | {"config/config.yaml": "comparisons: {c: {scenarios: [god]}}\n"})
    with pytest.raises(SystemExit, match="2 with errors"):
        main(["check"])
    output = capsys.readouterr().out
    assert (
        "ok      good" in output and "bad.yaml, line 4, levl" in output and "Did you mean 'good'?" in output
    )
    assert [*tmp_path.iterdir()] == [tmp_path / "config"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "tables"], "The folder comes first"),
        (["check", "absent"], "absent"),
        (["check"], "luckreport init"),
    ],
)
def test_a_wrong_folder_is_explained(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit, match=message):
        main(arguments)


@pytest.mark.parametrize(("arguments", "key"), [([], "priors"), (["config"], "comparisons")])
def test_schema(arguments, key, capsys):
    main(["schema", *arguments])
    assert key in json.loads(capsys.readouterr().out)["properties"]


@pytest.mark.workflow
def test_run_shows_progress_errors_and_a_summary_and_no_more(tmp_path):
    work = built(tmp_path)
    work.append("config/scenarios/earlier.yaml", "levl: 0.9\n")
    output = work.luckreport("run", ".", "--cores", "1", fails=True)
    lines = [line for line in output.splitlines() if line and "profile" not in line]
    assert lines[0] == "1 of 5 steps (20%) done"
    rest = [line for line in lines if " steps (" not in line]
    assert rest[0] == "1 of 5 could not be analysed."
    assert [line.split()[1] for line in rest[1:5]] == ["FAILED", "ok", "ok", "ok"]
    assert rest[6].startswith("earlier.yaml, line 4, levl") and rest[7].startswith("The reports are at")
    assert len(rest) == 8


def call(*command, **options):
    run = subprocess.run(command, capture_output=True, text=True, timeout=600, **options)
    assert run.returncode == 0, run.stdout + run.stderr
    return check_output(run.stdout + run.stderr)


@pytest.mark.parametrize("source", ["wheel", "git"])
@pytest.mark.workflow
def test_an_installed_copy_works_without_activation(tmp_path, source):
    code, home = copy_checkout(tmp_path / "code", checkout()), tmp_path / "env"
    if source == "wheel":
        call(sys.executable, "-m", "hatchling", "build", "-t", "wheel", cwd=code)
        package = next(code.glob("dist/*.whl"))
    else:
        identity = ("-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false")
        outside = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
        for step in (["init"], ["add", "."], ["commit", "--no-verify", "-m", "All"]):
            call("git", *identity, *step, cwd=code, env=outside)
        package = f"git+{code.as_uri()}"

    # The new environment borrows this one's libraries, but not its link to the checkout.
    venv.create(home, symlinks=True)
    libraries = home / sysconfig.get_path("purelib", "venv", {"base": home})
    (libraries / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    bare = {"cwd": tmp_path, "env": {"PATH": os.defpath, "HOME": os.environ.get("HOME", str(tmp_path))}}
    offline = ("--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir", "--ignore-installed")
    call(home / "bin/python", "-m", "pip", "install", *offline, package, **bare)
    code.rename(tmp_path / "gone")

    command = home / "bin/luckreport"
    call(command, "init", "my project", **bare)
    assert "aircon.csv" in call(command, "init", "another", "--example", "air-conditioning", **bare)
    assert "ok      example" in call(command, "check", "my project", **bare)
    assert str(libraries) in call(command, "run", "my project", **bare)  # it names its profile
    assert (tmp_path / "my project/results/scenarios/example/report.pdf").read_bytes().startswith(b"%PDF")


def test_init_starts_from_a_shipped_example_with_its_data(tmp_path, monkeypatch, capsys):
    main(["init", str(tmp_path), "--example", "leukaemia"])
    monkeypatch.chdir(tmp_path)
    main(["check"])
    assert capsys.readouterr().out.endswith("ok      leukaemia\n")
    with pytest.raises(SystemExit, match="Did you mean 'purdue'"):
        main(["init", str(tmp_path / "other"), "--example", "purdu"])
    assert not (tmp_path / "other").exists()
