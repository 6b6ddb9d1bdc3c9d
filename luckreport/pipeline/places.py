"""Where things go in a working directory, and how they are written and removed safely."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

RESULTS = Path("results")
WORK = Path(".luckreport")  # intermediate files; deleting it only forces a rebuild
STAGES = ("tables", "figures", "report")


def _partial(path: Path) -> Path:
    return path.with_name(f".{path.name}.part")


def write(path: Path, content: bytes) -> None:
    """The file appears whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        _partial(path).write_bytes(content)
        _partial(path).replace(path)
    except OSError:
        _partial(path).unlink(missing_ok=True)
        raise


def write_json(path: Path, data: Any) -> None:
    write(path, json.dumps(data).encode())


def read_json(path: Path) -> Any:
    """None if it is absent or damaged: either way, it has to be made again."""
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None


class Folder:
    """A results folder. Each stage lists its files before it writes them, and only listed files are removed."""

    def __init__(self, *parts: str) -> None:
        self.path, self.work = RESULTS.joinpath(*parts), WORK.joinpath(*parts)

    def _list(self, stage: str) -> Path:
        return self.path / f".{stage}.json"

    def files(self, stage: str) -> list[str]:
        names = read_json(self._list(stage)) or []
        return [name for name in names if ".." not in name and not Path(name).is_absolute()]

    def is_whole(self, stage: str) -> bool:
        return self._list(stage).exists() and all((self.path / name).exists() for name in self.files(stage))

    def fill(self, stage: str, files: Mapping[str, bytes]) -> None:
        write_json(self._list(stage), list(files))
        for name, content in files.items():
            write(self.path / name, content)

    def clear(self, *stages: str) -> None:
        for stage in reversed(stages):  # a report goes before the tables behind it
            for path in [*(self.path / name for name in self.files(stage)), self._list(stage)]:
                path.unlink(missing_ok=True)
                _partial(path).unlink(missing_ok=True)

    def remove(self) -> None:
        """Clear it, and drop the folders that this leaves empty."""
        self.clear(*STAGES)
        for folder in (self.path / "tables", self.path / "figures", self.path):
            with suppress(OSError):
                folder.rmdir()
