"""What reading a scenario of either kind starts from: its text, and its heading."""

import json
from collections.abc import Mapping
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

from luckreport.datasets.arrays import only_column, refuse_durations
from luckreport.hashes import of_file
from luckreport.scenario.document import YamlFile, data_files, read_document
from luckreport.scenario.items import Heading
from luckreport.scenario.problems import Problems
from luckreport.scenario.spec import ConfigSpec, SharedKeys

SECTIONS = ("priors", "datasets", "questions", "contrasts", "designs")


class Opened(NamedTuple):
    """A scenario whose keys are yet to be checked."""

    problems: Problems
    name: str
    folder: Path
    own_hash: dict[str, str]  # if it is a file

    def heading(self, spec: SharedKeys, config: ConfigSpec) -> Heading:
        data = self.problems.document.data
        items = {
            (section, name): item
            for section in (*SECTIONS, "components", "systems")
            for name, item in getattr(spec, section, {}).items()
        }
        files = dict.fromkeys(data_files(data))
        hashes = self.own_hash | {_public(file): of_file(self.folder / file) for file in files}
        return Heading(
            id=self.name,
            title=spec.title or self.name,
            description=spec.description,
            unit=spec.unit,
            levels=list(dict.fromkeys(spec.level or config.level)),
            alpha=spec.conflict_alpha or config.conflict_alpha,
            detail=spec.detail or config.detail,
            labels={key: item.label for key, item in items.items()},
            notes={key: item.note for key, item in items.items()},
            source=_without_folders(data),
            hashes=hashes,
        )


def opened(source: Path | Mapping[str, Any]) -> Opened:
    if isinstance(source, Path):
        problems = Problems(source.name, read_document(source))
        return Opened(problems, source.stem, source.parent, {source.name: of_file(source)})
    return Opened(Problems("scenario", YamlFile(as_plain(source))), "scenario", Path(), {})


def as_plain(source: Mapping[str, Any]) -> Any:
    """With lists for arrays, Series and DataFrames of one column, as a YAML file would hold them."""

    def plain(value: Any) -> Any:
        value = only_column(value)
        refuse_durations(value)
        return value.tolist() if hasattr(value, "tolist") else str(value)

    return json.loads(json.dumps(source, default=plain))


def _public(file: str) -> str:
    """A report shows relative paths as written, and no folder of an absolute one."""
    path = PureWindowsPath(file)
    return path.name if path.anchor else file


def _without_folders(data: Any) -> Any:
    if isinstance(data, dict):
        inner = {key: _without_folders(item) for key, item in data.items()}
        return inner | {"file": _public(data["file"])} if isinstance(data.get("file"), str) else inner
    return [_without_folders(item) for item in data] if isinstance(data, list) else data
