"""After any fault, no partial file passes for a result, no process stays, and the next run mends it all."""

import os
import resource
import signal
import subprocess
import time
from contextlib import contextmanager, suppress

import psutil
import pytest
from workdir import FILES, built, check_output, clean

pytestmark = pytest.mark.workflow


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.fixture
def work(tmp_path):
    """A build in which one scenario has to be made again."""
    work = built(tmp_path / "work")
    (work.results / "scenarios/own/tables/bounds.csv").unlink()
    return work


@contextmanager
def held(work):
    """A run that stays in a job until the file `hold` goes. None of its processes may outlive it."""
    hold = work.path / "hold"
    work.environment["HOLD"] = str(hold)
    with work.start(*work.command()) as run:
        work.environment.clear()
        try:
            wait_until(lambda: run.poll() is not None or (hold.exists() and hold.read_text()))
            children = psutil.Process(run.pid).children(recursive=True)
            assert int(hold.read_text()) in [child.pid for child in children]
            yield run, int(hold.read_text())
            wait_until(lambda: not any(map(alive, children)))
        finally:
            with suppress(ProcessLookupError):
                os.killpg(run.pid, signal.SIGKILL)


def check_recovery(work, unlock=False):
    left = work.contents()
    assert left.items() <= clean().contents().items()
    assert "index.html" not in left and "scenarios/own/report.html" not in left
    if unlock:
        work.snakemake("--unlock")
    work.snakemake()
    assert work.contents() == clean().contents()


def test_kill(work):
    with held(work) as (run, _):
        run.kill()
    check_recovery(work, unlock=True)


def test_ctrl_c(work):
    with held(work) as (run, _):
        os.killpg(run.pid, signal.SIGINT)
        output = check_output(run.communicate(timeout=300)[0])
        assert run.returncode and "memory" not in output
    check_recovery(work)


@pytest.mark.parametrize(
    ("kind", "cause"), [(signal.SIGKILL, "lack of memory"), (signal.SIGTERM, "by a signal")]
)
def test_a_workers_death(work, kind, cause):
    with held(work) as (run, worker):
        os.kill(worker, kind)
        assert cause in check_output(run.communicate(timeout=300)[0])
        assert run.returncode
    check_recovery(work)


def test_a_write_that_is_cut_short(work):
    size = len(clean().contents()["scenarios/own/report.html"]) - 1
    output = work.snakemake(
        fails=True, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
    )
    assert ": File too large." in output
    (work.results / "scenarios/own/.report.json").unlink(missing_ok=True)
    check_recovery(work)


@pytest.mark.parametrize(
    ("mount", "message"),
    [
        ("mount -t tmpfs -o size=16k none results", "No space left on device"),
        ("mount --bind results results && mount -o remount,bind,ro results", "is read-only"),
    ],
    ids=["full", "read-only"],
)
def test_a_results_folder_that_cannot_be_written(work, mount, message):
    private = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    if subprocess.run(["env", *private, mount], cwd=work.path, capture_output=True).returncode:
        pytest.skip("needs a mount namespace")
    assert message in work.snakemake(fails=True, under=[*private, f'{mount} && exec "$@"', "sh"])
    work.snakemake()
    assert work.contents() == clean().contents()


def test_a_second_run_waits_and_sees_an_edit_made_during_the_first(work):
    name = "config/scenarios/own.yaml"
    with held(work) as (first, _):
        work.append(name, "title: Edited\n")
        with work.start(*work.command()) as second:
            assert any("Waiting for another run" in line for line in second.stdout)
            (work.path / "hold").unlink()
            for run in (first, second):
                output = run.communicate(timeout=300)[0]
                assert run.returncode == 0, output
    assert "Edited" in work.read("results/scenarios/own/report.html")
    work.write(name, FILES[name])
    work.snakemake()
    assert work.contents() == clean().contents()
