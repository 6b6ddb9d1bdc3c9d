"""Working directories for tests that run the real workflow, on a private copy of the checkout."""

import atexit
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

ROOT = Path(__file__).parents[2]

# With HOLD set, the job that reads this family's data gives its process id and waits to be let go.
PLUGIN = Path(__file__).with_name("rayleigh.py").read_text("utf-8")
PLUGIN += """
    def read_values(self, columns):
        import os, pathlib, time

        if hold := os.environ.get("HOLD"):
            pathlib.Path(hold).write_text(str(os.getpid()))
            while os.path.exists(hold):
                time.sleep(0.02)
        return super().read_values(columns)
"""
PLAIN = "family: normal\nknown: {sd: 1}\npriors: {p: {n0: 2, y0: 1}}\n"
CONFIG = "plugins: [config/rayleigh.py]\ncomparisons: {both: {scenarios: [plain, own]}}\n"
FILES = {
    "config/config.yaml": CONFIG,
    "config/rayleigh.py": PLUGIN,
    "config/data/now.csv": "x\n1\n2\n",
    "config/data/then.csv": "x\n3\n4\n",
    "config/scenarios/plain.yaml": PLAIN,
    "config/scenarios/filed.yaml": PLAIN + "datasets: {d: {file: ../data/now.csv, values: x}}\n",
    "config/scenarios/earlier.yaml": PLAIN.replace(
        "n0: 2, y0: 1", "historical: {file: ../data/then.csv, values: x}"
    ),
    "config/scenarios/own.yaml": PLAIN.replace("normal\nknown: {sd: 1}", "rayleigh")
    + "datasets: {d: {values: [1, 2]}}\n",
}
SCENARIOS = ("plain", "filed", "earlier", "own")


def _scratch():
    folder = tempfile.mkdtemp(prefix="luckreport-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def copy_checkout(target, source=ROOT):
    for name in ("luckreport", "workflow", "profiles", "config"):
        shutil.copytree(source / name, target / name)
    for name in ("Snakefile", "pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(source / name, target)
    return target


@cache
def checkout():
    """Editing the package while the tests run would otherwise make their results out of date."""
    return copy_checkout(_scratch())


def check_output(text):
    assert not re.search(r'Traceback|^\s*File "|in file ".*", line', text, re.MULTILINE), text
    return text


class Workdir:
    def __init__(self, path, files=()):
        self.path, self.code, self.environment = path, checkout(), {}
        self.results = path / "results"
        for name in files:
            self.write(name, files[name])

    def write(self, name, text):
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_text(text, encoding="utf-8")

    def append(self, name, text):
        self.write(name, self.read(name) + text)

    def read(self, name):
        return (self.path / name).read_text(encoding="utf-8")

    def start(self, *arguments, under=(), **options):
        """Python with these arguments, in a session of its own."""
        return subprocess.Popen(
            [*under, sys.executable, *map(str, arguments)],
            **{"cwd": self.path, **options},
            env=os.environ | {"PYTHONPATH": str(self.code)} | self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            start_new_session=True,
        )

    def python(self, *arguments, fails=False, **options):
        with self.start(*arguments, **options) as process:
            try:
                output = process.communicate(timeout=600)[0]
            finally:
                process.kill()
        assert bool(process.returncode) == fails, output
        return check_output(output)

    def command(self, *arguments):
        return "-m", "snakemake", *arguments, "-s", self.code / "Snakefile", "--cores", "1"

    def snakemake(self, *arguments, **options):
        return self.python(*self.command(*arguments), **options)

    def luckreport(self, *arguments, **options):
        return self.python("-m", "luckreport", *arguments, **options)

    def _records(self):
        work = self.path / ".luckreport"
        return {
            "/".join(path.relative_to(work).with_suffix("").parts[-2:]): json.loads(path.read_text())["time"]
            for path in work.rglob("*.json")
            if path.name != "settings.json"
        }

    def rebuilt(self, *arguments, **options):
        """Run, and name the jobs that did any work, as `jobs` does."""
        before = self._records()
        self.output = self.snakemake(*arguments, **options)
        return {name for name, time in self._records().items() if before.get(name) != time}

    def contents(self, folder=""):
        top = self.results / folder
        return {str(path.relative_to(top)): path.read_bytes() for path in top.rglob("*") if path.is_file()}


INDEX, COMPARISON = {"report"}, {"both/report"}


def jobs(*scenarios, start="tables"):
    stages = ["tables", "figures", "report"]
    return {f"{name}/{stage}" for name in scenarios for stage in stages[stages.index(start) :]}


@cache
def clean():
    """The project of FILES, built once. Leave it unchanged."""
    work = Workdir(_scratch(), FILES)
    work.output = work.snakemake()
    return work


def built(path):
    """A copy of the clean build."""
    shutil.copytree(clean().path, path, dirs_exist_ok=True)
    return Workdir(path)
