"""A working directory as the Snakefile sees it: its scenarios, and which of their results are out of date."""

import atexit
import os
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from luckreport.errors import LuckError
from luckreport.hashes import of_file
from luckreport.pipeline import digests, paths, pool
from luckreport.pipeline.console import say
from luckreport.pipeline.digests import digest
from luckreport.pipeline.discover import CONFIG, find_scenarios
from luckreport.pipeline.paths import RESULTS, STAGES, WORK, Folder, read_json, write, write_json
from luckreport.scenario.document import data_files, read_document


def _settings(overrides: dict[str, Any] | None, module: bool, keep: bool) -> dict[str, Any]:
    """The checked configuration. Checking it needs slow imports, so the outcome is kept until it changes."""
    given = digest(digests.of_code("tables"), overrides, module, of_file(CONFIG))

    def key(plugins: list[str]) -> str:
        return digest(given, [of_file(Path(plugin)) for plugin in plugins])

    kept = read_json(WORK / "settings.json")
    if not kept or kept["key"] != key(kept["settings"]["plugins"]):
        settings = pool.call("settings", overrides, module)
        kept = {"key": key(settings["plugins"]), "settings": settings}
        if keep:
            write_json(WORK / "settings.json", kept)
    return dict(kept["settings"])


def _place(job: str, name: str) -> tuple[Folder, str]:
    """A job's folder and stage."""
    if job in STAGES:
        return Folder("scenarios", name), job
    return Folder("comparisons", name) if job == "comparison" else Folder(), "report"


class Project:
    """Each job leaves a record with the digest of its inputs, and has a stamp file as its input in Snakemake.

    The main process rewrites a stamp when the record's digest is out of date, or a result is missing.
    """

    def __init__(self, overrides: dict[str, Any] | None, module: bool, main: bool) -> None:
        if main:
            paths.lock(WORK.absolute())
        self.settings, self._overridden = _settings(overrides, module, keep=main), {*(overrides or ())}
        self.scenarios = find_scenarios(self.settings["scenarios"])
        self.formats: list[str] = list(dict.fromkeys(self.settings["formats"]))
        self.comparisons: dict[str, Any] = self.settings["comparisons"]
        if "scenarios" in self._overridden and "comparisons" not in self._overridden:
            self.comparisons = {
                k: c for k, c in self.comparisons.items() if {*c["scenarios"]} <= self.scenarios.keys()
            }
        self.data_files = cache(self._data_files)
        if main:
            self._stamp_all()

    def members(self, comparison: str) -> list[str]:
        return [name for name in self.comparisons[comparison]["scenarios"] if name in self.scenarios]

    def _reads(self, path: Path) -> tuple[list[str], Any]:
        """The data files that a scenario names, and the digest of its plugin."""
        plugins = self.settings["plugin_digests"]
        with suppress(LuckError, OSError):  # its own job reports the fault
            with path.open("rb") as file:
                text = file.read(1_000_000)
            if plugins or b"file" in text or b"\0" in text or len(text) == 1_000_000:
                data = read_document(path).data
                family = str(data.get("family")) if isinstance(data, dict) else ""
                return data_files(data), plugins.get(family, "")
        return [], ""

    def _data_files(self, name: str) -> list[str]:
        """As another rule would spell them: from the working directory, with no detour."""
        path = self.scenarios[name][0]
        folder = Path(os.path.relpath(path.parent.resolve()))
        return [os.path.normpath(folder / file) for file in self._reads(path)[0]]

    def memory_mb(self, name: str) -> int:
        """A generous guess for a cluster's scheduler."""
        size = 0
        for file in self.data_files(name):
            with suppress(OSError, ValueError):
                size += Path(file).stat().st_size
        return 1000 + size // 4000

    def _inputs(self, job: str, name: str, hashed: Callable[[Path], str] = of_file) -> str:
        """The digest of all that a job depends on, apart from the jobs before it."""
        keys = ["author", "formats"]
        parts: list[Any] = []
        if job == "tables":
            sources, keys = self.scenarios[name], ["level", "conflict_alpha"]
            files, plugin = self._reads(sources[0])
            parts = [
                plugin,
                [(p, hashed(p)) for p in (*sources, *(sources[0].parent / file for file in files))],
            ]
        elif job == "figures":
            keys, parts = ["figure_formats"], [self.settings["figure_formats"] and digests.of_code("report")]
        elif job == "comparison":
            parts = [self.comparisons[name], self.members(name)]
        elif job == "index":
            parts = [list(self.scenarios), self.comparisons, self.settings["title"]]
        code = digests.of_code(job if job in STAGES else "report")
        return digest(code, parts, [self.settings[key] for key in keys])

    def _stamp_all(self) -> None:
        for last in ("all.done", "tables.done"):  # so that every run ends with its summary and its errors
            (WORK / last).unlink(missing_ok=True)
        hashed = cache(of_file)
        jobs = [(stage, name) for name in self.scenarios for stage in STAGES]
        for job, name in [*jobs, *(("comparison", name) for name in self.comparisons), ("index", "index")]:
            folder, stage = _place(job, name)
            stamp, record = folder.work / f"{stage}.stamp", folder.record(stage)
            current = record.get("inputs") == self._inputs(job, name, hashed) and folder.is_whole(stage)
            if not (current and stamp.exists()):
                folder.check_writable()
                write_json(stamp, time.time_ns())
                with suppress(FileNotFoundError):  # older than the stamp, whatever clock dated it
                    os.utime(folder.work / f"{stage}.json", (1e9, 1e9))

    def run(self, job: str, name: str, log: str) -> None:
        """Do one rule's work, and write its record and its log."""
        subject = self.scenarios[name] if job in STAGES else (list(self.scenarios), self.comparisons)
        inputs = self._inputs(job, name)
        lines, error = pool.call(job, name, subject, self.settings)
        record = {
            "inputs": inputs if inputs == self._inputs(job, name) else "edited while it ran",
            "source": str(self.scenarios[name][0]) if job in STAGES else "",
            "error": error,
            "time": time.time_ns(),  # Snakemake skips the next stage if its input's checksum is unchanged
        }
        folder, stage = _place(job, name)
        write(Path(log), "".join(f"{line}\n" for line in lines).encode(errors="replace"))
        write_json(folder.work / f"{stage}.json", record)
        for line in lines:
            if line.startswith(f"{name}: "):
                say(line)

    def _sweep(self) -> list[str]:
        """Remove the results of scenarios and comparisons that no longer exist, and name those scenarios."""

        def built(kind: str) -> set[str]:
            listed = {
                path.parent.name for path in RESULTS.glob(f"{kind}/*/.*.json") if path.stem[1:] in STAGES
            }
            return listed | {unquote(path.name) for path in WORK.glob(f"{kind}/*")}

        scenarios = built("scenarios") - {*self.scenarios}
        comparisons = built("comparisons") - {*self.comparisons}
        if "scenarios" in self._overridden:  # what one run leaves out is not gone
            sources = {name: Folder("scenarios", name).record("tables").get("source") for name in scenarios}
            scenarios = {name for name, source in sources.items() if source and not Path(source).exists()}
        if {"scenarios", "comparisons"} & self._overridden:
            comparisons = set()
        paths.remove_folders("scenarios", scenarios, keep=self.scenarios)
        paths.remove_folders("comparisons", comparisons, keep=self.comparisons)
        return sorted(scenarios)

    def finish(self, stage: str, log: str) -> None:
        """Say where the results are. If anything could not be analysed, say why and fail."""
        gone = self._sweep()
        folders = {name: Folder("scenarios", name) for name in self.scenarios}
        if stage == "tables":
            what, product, start = "tables", "tables", "scenarios"
            for name in gone:
                paths.withdraw_mentions(name, self.comparisons)
        else:
            what, product, start = "reports", f"report.{self.formats[0]}", f"index.{self.formats[0]}"
            folders |= {f"{name} (comparison)": Folder("comparisons", name) for name in self.comparisons}
        errors = {name: error for name, folder in folders.items() if (error := folder.record(stage)["error"])}
        room = max(map(len, folders), default=0)
        rows = [
            f"  {name:{room}}  {'FAILED' if name in errors else f'ok      {folder.path / product}'}"
            for name, folder in folders.items()
        ]
        end = f"The {what} are at {(RESULTS / start).absolute()}"
        summary = "\n\n".join(filter(None, ["\n".join(rows), *errors.values(), end]))
        write(Path(log), f"{summary}\n".encode(errors="replace"))
        atexit.unregister(say)  # a cluster profile may retry this rule
        atexit.register(say, f"\n{summary}")  # after Snakemake's own last words
        if errors:
            raise LuckError(f"{len(errors)} of {len(folders)} could not be analysed.")
