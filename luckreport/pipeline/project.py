"""A working directory as the Snakefile sees it: its scenarios, and which of their results are out of date."""

import atexit
import os
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from luckreport.errors import LuckError
from luckreport.hashes import of_file
from luckreport.pipeline import digests, paths, pool
from luckreport.pipeline.console import say
from luckreport.pipeline.digests import digest
from luckreport.pipeline.discover import CONFIG, SCENARIO_DEFAULTS, find_scenarios
from luckreport.pipeline.paths import RESULTS, STAGES, WORK, Folder, read_json, write, write_json
from luckreport.pipeline.records import JobResult, ProjectContents
from luckreport.scenario.document import data_files, read_document

_PEEK_BYTES = 1_000_000
_LONG_AGO = 1e9  # older than any stamp, whatever clock dated it


class _Dependencies(NamedTuple):
    """What a scenario reads, apart from its own file."""

    data_files: list[str]
    plugin_digest: str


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


def _folder_and_stage(job: str, name: str) -> tuple[Folder, str]:
    """A job's folder and stage."""
    if job in STAGES:
        return Folder("scenarios", name), job
    if job == "comparison":
        return Folder("comparisons", name), "report"
    return Folder(), "report"


def _outdate(stamp: Path, record: Path) -> None:
    """Make Snakemake run the job with this stamp and record. If it does not, as in a dry run, undo that."""
    with suppress(FileNotFoundError):
        atexit.register(
            _restore, stamp.absolute(), stamp.read_bytes(), record.absolute(), record.stat(), stamp.stat()
        )
    write_json(stamp, time.time_ns())
    with suppress(FileNotFoundError):
        os.utime(record, (_LONG_AGO, _LONG_AGO))


def _restore(
    stamp: Path, content: bytes, record: Path, of_record: os.stat_result, of_stamp: os.stat_result
) -> None:
    with suppress(OSError):
        if record.stat().st_mtime == _LONG_AGO:
            write(stamp, content)
            for path, status in ((stamp, of_stamp), (record, of_record)):
                os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


class Project:
    """Each job leaves a record with the digest of its inputs, and has a stamp file as its input in Snakemake.

    The main process rewrites a stamp when the record's digest is out of date, or a result is missing.
    """

    def __init__(self, overrides: dict[str, Any] | None, module: bool, main: bool) -> None:
        if main:
            paths.lock(WORK.absolute())
        self.settings = _settings(overrides, module, keep=main)
        self._overridden = set(overrides or ())
        self.scenarios = find_scenarios(self.settings["scenarios"])
        self.formats: list[str] = list(dict.fromkeys(self.settings["formats"]))
        self.comparisons: dict[str, Any] = self.settings["comparisons"]
        if "scenarios" in self._overridden and "comparisons" not in self._overridden:
            self.comparisons = {
                name: spec
                for name, spec in self.comparisons.items()
                if set(spec["scenarios"]) <= self.scenarios.keys()
            }
        self.data_files = cache(self._data_files)
        if main:
            self._stamp_all()

    def members(self, comparison: str) -> list[str]:
        return [name for name in self.comparisons[comparison]["scenarios"] if name in self.scenarios]

    def _dependencies(self, path: Path) -> _Dependencies:
        """Parsing every scenario would slow a run that has nothing to do, so the bytes are searched first."""
        plugins = self.settings["plugin_digests"]
        with suppress(LuckError, OSError):  # its own job reports the fault
            with path.open("rb") as file:
                text = file.read(_PEEK_BYTES)
            unsearchable = b"\0" in text or len(text) == _PEEK_BYTES  # UTF-16, or too long
            if plugins or b"file" in text or unsearchable:
                data = read_document(path).data
                family = str(data.get("family")) if isinstance(data, dict) else ""
                return _Dependencies(data_files(data), plugins.get(family, ""))
        return _Dependencies([], "")

    def _data_files(self, name: str) -> list[str]:
        """As another rule would spell them: from the working directory, with no detour."""
        path = self.scenarios[name][0]
        folder = Path(os.path.relpath(path.parent.resolve()))
        return [os.path.normpath(folder / file) for file in self._dependencies(path).data_files]

    def _data_bytes(self, name: str) -> int:
        size = 0
        for file in self.data_files(name):
            with suppress(OSError, ValueError):
                size += Path(file).stat().st_size
        return size

    def memory_mb(self, name: str) -> int:
        """A generous guess for a cluster's scheduler."""
        return 1000 + self._data_bytes(name) // 4000

    def minutes(self, name: str) -> int:
        """The same for the time that a scenario's tables take."""
        return 2 + self._data_bytes(name) // 50_000_000

    def _inputs(self, job: str, name: str, hashed: Callable[[Path], str] = of_file) -> str:
        """The digest of all that a job depends on, apart from the jobs before it."""
        keys = ["author", "formats"]
        parts: list[Any] = []
        if job == "tables":
            keys = list(SCENARIO_DEFAULTS)
            sources = self.scenarios[name]
            needs = self._dependencies(sources[0])
            files = [*sources, *(sources[0].parent / file for file in needs.data_files)]
            parts = [needs.plugin_digest, [(path, hashed(path)) for path in files]]
        elif job == "figures":
            keys = ["figure_formats"]
            if self.settings["figure_formats"]:  # the report's code converts them
                parts = [digests.of_code("report")]
        elif job == "comparison":
            parts = [self.comparisons[name], self.members(name)]
        elif job == "index":
            parts = [list(self.scenarios), self.comparisons, self.settings["title"]]
        code = digests.of_code(job if job in STAGES else "report")
        return digest(code, parts, [self.settings[key] for key in keys])

    def _jobs(self) -> list[tuple[str, str]]:
        jobs = [(stage, name) for name in self.scenarios for stage in STAGES]
        return [*jobs, *(("comparison", name) for name in self.comparisons), ("index", "index")]

    def _stamp_all(self) -> None:
        for last in ("all.done", "tables.done"):  # so that every run ends with its summary and its errors
            (WORK / last).unlink(missing_ok=True)
        hashed = cache(of_file)
        for job, name in self._jobs():
            folder, stage = _folder_and_stage(job, name)
            stamp, record = folder.work / f"{stage}.stamp", folder.record(stage)
            current = record.get("inputs") == self._inputs(job, name, hashed) and folder.is_whole(stage)
            if not (current and stamp.exists()):
                folder.check_writable()
                pool.warm_up()
                _outdate(stamp, folder.work / f"{stage}.json")

    def accept(self) -> None:
        """Take the results that there are as up to date with their inputs, as `snakemake --touch` asks."""
        for job, name in self._jobs():
            folder, stage = _folder_and_stage(job, name)
            if (record := folder.record(stage)) and folder.is_whole(stage):
                write_json(folder.work / f"{stage}.json", record | {"inputs": self._inputs(job, name)})

    def delete_results(self) -> None:
        for job, name in self._jobs():
            folder, _ = _folder_and_stage(job, name)
            folder.remove()

    def run(self, job: str, name: str, log: str, *options: Any) -> None:
        """Do one rule's work, and write its record and its log. Any `options` go to the job."""
        subject = (
            self.scenarios[name] if job in STAGES else ProjectContents(list(self.scenarios), self.comparisons)
        )
        inputs = self._inputs(job, name)
        result: JobResult = pool.call(job, name, subject, self.settings, *options)
        record = {
            "inputs": inputs if inputs == self._inputs(job, name) else "edited while it ran",
            "source": str(self.scenarios[name][0]) if job in STAGES else "",
            "error": result.error,
            "time": time.time_ns(),  # Snakemake skips the next stage if its input's checksum is unchanged
        }
        folder, stage = _folder_and_stage(job, name)
        write(Path(log), "".join(f"{line}\n" for line in result.log).encode(errors="replace"))
        write_json(folder.work / f"{stage}.json", record)
        for line in result.log:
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
            what, product, start_page = "tables", "tables", "scenarios"
            for name in gone:
                paths.withdraw_mentions(name, self.comparisons)
        else:
            what, product, start_page = "reports", f"report.{self.formats[0]}", f"index.{self.formats[0]}"
            folders |= {f"{name} (comparison)": Folder("comparisons", name) for name in self.comparisons}
        errors = {name: error for name, folder in folders.items() if (error := folder.record(stage)["error"])}
        width = max(map(len, folders), default=0)
        rows = []
        for name, folder in folders.items():
            status = "FAILED" if name in errors else f"ok      {folder.path / product}"
            rows.append(f"  {name:{width}}  {status}")
        end = f"The {what} are at {(RESULTS / start_page).absolute()}"
        summary = "\n\n".join(filter(None, ["\n".join(rows), *errors.values(), end]))
        write(Path(log), f"{summary}\n".encode(errors="replace"))
        atexit.unregister(say)  # a cluster profile may retry this rule
        atexit.register(say, f"\n{summary}")  # after Snakemake's own last words
        if errors:
            raise LuckError(f"{len(errors)} of {len(folders)} could not be analysed.")
