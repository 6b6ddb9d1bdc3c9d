"""A working directory as the Snakefile sees it: its scenarios, and which of their results are out of date."""

import shutil
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from luckreport.errors import LuckError
from luckreport.hashes import of_file
from luckreport.pipeline import digests, pool
from luckreport.pipeline.digests import digest
from luckreport.pipeline.discover import CONFIG, find_scenarios
from luckreport.pipeline.places import RESULTS, STAGES, WORK, Folder, read_json, write_json
from luckreport.scenario.document import data_files, read_document


def _settings(overrides: Mapping[str, Any]) -> dict[str, Any]:
    """The checked configuration. Checking it needs slow imports, so the outcome is kept until it changes."""

    def key(plugins: list[str]) -> str:
        return digest(digests.of_code("tables"), overrides, [of_file(Path(p)) for p in (CONFIG, *plugins)])

    kept = read_json(WORK / "settings.json")
    if not kept or kept["key"] != key(kept["settings"]["plugins"]):
        settings = pool.call("settings", dict(overrides))
        kept = {"key": key(settings["plugins"]), "settings": settings}
        write_json(WORK / "settings.json", kept)
    return dict(kept["settings"])


class Project:
    """Each rule has a stamp file as input. A stamp is rewritten when, and only when, its job must run again."""

    def __init__(self, overrides: Mapping[str, Any], say: Callable[[str], None]) -> None:
        self.settings, self._overridden, self._say = _settings(overrides), bool(overrides), say
        self.scenarios = find_scenarios(self.settings["scenarios"])
        self.formats: list[str] = self.settings["formats"]
        self.comparisons: dict[str, Any] = self.settings["comparisons"]
        if "scenarios" in overrides and "comparisons" not in overrides:
            self.comparisons = {
                k: c for k, c in self.comparisons.items() if {*c["scenarios"]} <= self.scenarios.keys()
            }
        self._hash = cache(of_file)

    def members(self, comparison: str) -> list[str]:
        return [name for name in self.comparisons[comparison]["scenarios"] if name in self.scenarios]

    def _reads(self, path: Path) -> tuple[list[Path], str]:
        """A scenario's data files, and the digest of its plugin."""
        plugins = self.settings["plugin_digests"]
        with suppress(LuckError, OSError):  # its own job reports the fault
            with path.open("rb") as file:
                text = file.read(1_000_000)
            if plugins or b"file" in text or b"\0" in text or len(text) == 1_000_000:
                data = read_document(path).data
                family = str(data.get("family")) if isinstance(data, dict) else ""
                return [path.parent / name for name in data_files(data)], plugins.get(family, "")
        return [], ""

    def memory_mb(self, name: str) -> int:
        """A generous guess for a cluster's scheduler."""
        files = self._reads(self.scenarios[name][0])[0]
        return 1000 + sum(path.stat().st_size for path in files if path.is_file()) // 4000

    def _stamp(self, folder: Folder, stage: str, *parts: Any) -> None:
        path, wanted = folder.work / f"{stage}.stamp", digest(digests.of_code(stage), *parts)
        damaged = (folder.work / f"{stage}.json").exists() and not folder.is_whole(stage)
        if damaged or (read_json(path) or [None])[0] != wanted:
            write_json(path, [wanted, time.time_ns()])

    def stamp_all(self) -> None:
        def picked(*keys: str) -> list[Any]:
            return [self.settings[key] for key in keys]

        for name, paths in self.scenarios.items():
            folder, (files, plugin) = Folder("scenarios", name), self._reads(paths[0])
            inputs = [(path, self._hash(path)) for path in (*paths, *files)]
            self._stamp(folder, "tables", inputs, plugin, picked("level", "conflict_alpha"))
            copies = self.settings["figure_formats"]
            self._stamp(folder, "figures", copies, copies and digests.of_code("report"))
            self._stamp(folder, "report", picked("author", "formats"))
        for name, spec in self.comparisons.items():
            self._stamp(
                Folder("comparisons", name), "report", spec, self.members(name), picked("author", "formats")
            )
        self._stamp(
            Folder(), "report", list(self.scenarios), self.comparisons, picked("title", "author", "formats")
        )

    def run(self, job: str, name: str, log: str) -> None:
        """Do one rule's work, and write its log."""
        subject: Any = self.scenarios.get(name)
        if job in ("index", "comparison"):
            subject = (list(self.scenarios), self.comparisons)
        lines = pool.call(job, name, subject, self.settings)
        Path(log).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        for line in lines:
            if line.startswith(f"{name}: "):
                self._say(line)

    def _sweep(self) -> None:
        """Remove what the workflow wrote for scenarios and comparisons that no longer exist."""
        gone = []
        for work in WORK.glob("scenarios/*"):
            source = (read_json(work / "tables.json") or {}).get("source", "")
            if work.name not in self.scenarios and not (
                self._overridden and source and Path(source).exists()
            ):
                gone.append(Folder("scenarios", work.name))
        if not self._overridden:
            gone += [
                Folder("comparisons", w.name)
                for w in WORK.glob("comparisons/*")
                if w.name not in self.comparisons
            ]
        for folder in gone:
            folder.remove()
            shutil.rmtree(folder.work)

    def finish(self, stage: str) -> None:
        """Say where the results are. If anything could not be analysed, say why and fail."""
        self._sweep()
        folders = {name: Folder("scenarios", name) for name in self.scenarios}
        if stage == STAGES[-1]:
            folders |= {f"{name} (comparison)": Folder("comparisons", name) for name in self.comparisons}
        product = f"report.{self.formats[0]}" if stage == STAGES[-1] else stage
        errors = {name: read_json(folder.work / f"{stage}.json")["error"] for name, folder in folders.items()}
        room = max(map(len, folders), default=0)
        lines = [
            f"  {name:{room}}  {'FAILED' if errors[name] else f'ok      {f.path / product}'}"
            for name, f in folders.items()
        ]
        start = RESULTS / (f"index.{self.formats[0]}" if stage == STAGES[-1] else "scenarios")
        self._say(
            "\n".join(
                [
                    "",
                    *lines,
                    "",
                    f"The {'reports' if stage == STAGES[-1] else stage} are at {start.absolute()}",
                ]
            )
        )
        if failed := [error for error in errors.values() if error]:
            raise LuckError("\n".join([f"{len(failed)} of {len(errors)} could not be analysed.", *failed]))
