"""The work behind each rule. A job returns the lines of its log, and its error, if any.

A fault in one scenario is recorded as its status, so that the others and the index are still built.
"""

import traceback
import warnings
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from luckreport import progress
from luckreport.analysis.csv_text import csv_streams
from luckreport.analysis.tables import AnyStudy, complete, compute_by_row, study_of
from luckreport.errors import LuckError, suggest
from luckreport.families.plugins import load_plugins
from luckreport.limits import EMBEDDED_CSV
from luckreport.numerics import threads
from luckreport.pipeline.discover import CONFIG, SCENARIO_DEFAULTS, SETTINGS, only_file
from luckreport.pipeline.paths import STAGES, Content, Folder, read_pickle, withdraw_mentions, write_pickle
from luckreport.pipeline.records import JobResult, ProjectContents
from luckreport.scenario.document import read_document
from luckreport.scenario.load import load_config
from luckreport.scenario.load_plant import load_any
from luckreport.scenario.spec import ConfigSpec

# Drawing and typesetting are imported where they are used: `snakemake tables` needs neither.
if TYPE_CHECKING:
    from luckreport.report.abstract import Abstract
    from luckreport.report.blocks import Document

Settings = dict[str, Any]
Files = Mapping[str, Content]


def settings(overrides: Settings | None, module: bool = False) -> Settings:
    """A module reads config.yaml only if it is given no configuration, and passes over its parent's keys."""
    files = [CONFIG] if CONFIG.exists() else []
    if module:
        if overrides is None and files:
            shared = read_document(CONFIG).data or {}
            overrides = {key: shared[key] for key in SETTINGS if key in shared}
        files = []
    config = load_config(files, overrides)
    plugins = load_plugins(map(Path, config.plugins))
    return config.model_dump() | {"plugin_digests": {name: family.plugin for name, family in plugins.items()}}


def load(paths: list[Path], given: Settings) -> AnyStudy:
    config = ConfigSpec(**{key: given[key] for key in SCENARIO_DEFAULTS})
    return study_of(load_any(only_file(paths), config, load_plugins(map(Path, given["plugins"]))))


class _Stage:
    """One job's folder, status and log."""

    def __init__(self, folder: Folder, stage: str, name: str, after: str = "") -> None:
        """`after` is the stage before, whose error this one inherits. Later stages' files are removed."""
        self.folder, self.stage, self.name = folder, stage, name
        self.lines: list[str] = []
        self.error: str = folder.record(after)["error"] if after else ""
        folder.clear(*STAGES[STAGES.index(stage) :])

    def attempt(self, work: Callable[[], Files]) -> Files:
        """The files that `work` makes, or none if it or an earlier stage fails."""
        try:
            with warnings.catch_warnings(record=True) as caught, progress.watched(self.name):
                files = {} if self.error else work()
            self.lines += dict.fromkeys(f"{self.name}: {warning.message}" for warning in caught)
            return files
        except LuckError as error:
            self.error = str(error) if type(error) is LuckError else f"{self.name}: {error}"
        except (OSError, MemoryError):
            raise  # not the scenario's fault, so the next run tries again
        except Exception as error:
            self.error = (
                f"{self.name}: unexpected {type(error).__name__}. The details are in the logs folder."
            )
            self.lines.append(traceback.format_exc())
        return {}

    def study(self, given: Settings) -> AnyStudy:
        load_plugins(map(Path, given["plugins"]))
        study: AnyStudy = read_pickle(self.folder.work / "study.pickle")
        return study

    def tables(self, most: int) -> dict[str, bytes]:
        """By name, the first bytes of each table that was written."""
        found = {}
        for path in (self.folder.path / name for name in self.folder.files("tables")):
            with path.open("rb") as file:
                found[path.stem] = file.read(min(most, path.stat().st_size))
        return found

    def close(self, files: Files) -> JobResult:
        with progress.watched(self.name):
            self.folder.fill(self.stage, files)
        if self.error:
            self.lines.append(f"Failed. {self.error}")
        return JobResult(self.lines, self.error)


def tables(name: str, paths: list[Path], given: Settings, cores: int = 1) -> JobResult:
    # Whatever quotes this scenario is out of date from here on, even if the run goes no further.
    withdraw_mentions(name, given["comparisons"])
    job = _Stage(Folder("scenarios", name), "tables", name)

    def work() -> Files:
        study = load(paths, given)
        for key, data in study.scenario.datasets.items():
            skipped = "".join(f", {count:,} skipped ({reason})" for reason, count in data.skipped.items())
            line = f"dataset {key} ({data.source}): {data.used:,} rows used{skipped}"
            job.lines.append(f"{name}: {line}" if data.from_file else line)
        compute_by_row(study, cores)
        files = {f"tables/{key}.csv": content for key, content in csv_streams(study).items()}
        complete(study)
        write_pickle(job.folder.work / "study.pickle", study)
        return files

    return job.close(job.attempt(work))


def figures(name: str, _: list[Path], given: Settings) -> JobResult:
    from luckreport.figures import draw_all
    from luckreport.report.pdf import convert_figure

    job = _Stage(Folder("scenarios", name), "figures", name, after="tables")

    def work() -> Files:
        kinds: list[Literal["svg", "pdf", "png"]] = ["svg", *given["figure_formats"]]
        pictures = draw_all(job.study(given))
        write_pickle(job.folder.work / "pictures.pickle", pictures)
        return {
            f"figures/{key}.{kind}": picture.svg if kind == "svg" else convert_figure(picture.svg, kind)
            for key, picture in pictures.items()
            for kind in dict.fromkeys(kinds)
        }

    return job.close(job.attempt(work))


def _render(document: "Document", stem: str, formats: list[str]) -> Files:
    return _render_each(lambda _: document, stem, formats)


def _render_each(document_for: Callable[[str], "Document"], stem: str, formats: list[str]) -> Files:
    """For a document whose links lead to reports of its own format. Typst works while Python writes HTML."""
    from luckreport.report.formats import render

    documents = {kind: document_for(kind) for kind in sorted(formats, key=lambda kind: kind != "pdf")}
    with threads.allowed(2):
        contents = threads.each(lambda kind: render(documents[kind], kind), documents)
    return {f"{stem}.{kind}": content for kind, content in zip(documents, contents, strict=True)}


def report(name: str, _: list[Path], given: Settings) -> JobResult:
    from luckreport.report.abstract import Abstract
    from luckreport.report.index import failure
    from luckreport.report.kinds import abstract_of_any, context_of, report_of

    job = _Stage(Folder("scenarios", name), "report", name, after="figures")

    def work() -> Files:
        pictures = read_pickle(job.folder.work / "pictures.pickle")
        # A longer table is linked and not embedded, so its start is enough.
        context = context_of(job.study(given), pictures, job.tables(EMBEDDED_CSV + 1))
        write_pickle(job.folder.work / "abstract.pickle", abstract_of_any(context))
        document = report_of(context, given["author"], on_screen="html" in given["formats"])
        return _render(document, "report", given["formats"])

    if not (files := job.attempt(work)):
        write_pickle(job.folder.work / "abstract.pickle", Abstract(name, name, job.error))
        files = _render(failure(name, job.error, given["author"]), "report", given["formats"])
    return job.close(files)


def _abstracts(names: list[str]) -> "list[Abstract]":
    return [read_pickle(Folder("scenarios", name).work / "abstract.pickle") for name in names]


def check_comparison(name: str, members: list[str], scenarios: list[str]) -> None:
    for member in members:
        if member not in scenarios:
            place = f"{CONFIG.name}, comparisons.{name}.scenarios"
            raise LuckError(f"{place}: There is no scenario '{member}'. {suggest(member, scenarios)}")


def comparison(name: str, contents: ProjectContents, given: Settings) -> JobResult:
    from luckreport.report.comparison import comparison_report
    from luckreport.report.index import failure

    job = _Stage(Folder("comparisons", name), "report", name)
    spec = contents.comparisons[name]
    title, author, formats = spec["title"] or name, given["author"], given["formats"]

    def work() -> Files:
        check_comparison(name, spec["scenarios"], contents.scenarios)
        abstracts = _abstracts(list(dict.fromkeys(spec["scenarios"])))
        document_for = partial(comparison_report, title, spec["description"], author, abstracts)
        return _render_each(document_for, "report", formats)

    return job.close(job.attempt(work) or _render(failure(title, job.error, author), "report", formats))


def index(name: str, contents: ProjectContents, given: Settings) -> JobResult:
    from luckreport.report.index import index_report

    job = _Stage(Folder(), "report", name)
    comparisons = {key: spec["title"] or key for key, spec in contents.comparisons.items()}
    abstracts = _abstracts(contents.scenarios)
    document_for = partial(index_report, given["title"], given["author"], abstracts, comparisons)
    return job.close(_render_each(document_for, "index", given["formats"]))
