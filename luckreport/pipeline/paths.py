"""Where things go in a working directory, and how they are written and removed safely."""

import fcntl
import json
import os
import pickle
import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import quote

from luckreport.errors import LuckError
from luckreport.pipeline.console import say

RESULTS = Path("results")
WORK = Path(".luckreport")  # intermediate files; deleting it only forces a rebuild
STAGES = ("tables", "figures", "report")

Content = bytes | Iterator[bytes]


def wildcard(name: str) -> str:
    """A name, with %-escapes for what Snakemake would misread, or would hand unquoted to a shell."""
    return "".join(
        quote(c, errors="replace") if c in "%{},'\"$`\\" or not c.isprintable() else c for c in name
    )


@cache
def lock(work: Path) -> None:
    """Wait to be the only run in a folder. The lock ends with the process, however that ends.

    Snakemake's own lock comes after the stamps are written, and lets in two runs that start together.
    """
    work.mkdir(exist_ok=True)
    file = os.open(work / "lock", os.O_CREAT | os.O_RDWR, 0o666)
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        say("Waiting for another run in this folder to end.")
        fcntl.flock(file, fcntl.LOCK_EX)
    except OSError:
        pass  # some network file systems have no locks, which leaves Snakemake's


def _partial(path: Path) -> Path:
    return path.with_name(f".{path.name}.part")


@contextmanager
def _writing(path: Path) -> Iterator[BinaryIO]:
    """The file appears whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with _partial(path).open("wb") as file:
            yield file
        _partial(path).replace(path)
    except OSError as error:
        with suppress(OSError):
            _partial(path).unlink()
        raise OSError(error.errno, error.strerror, str(path)) from None


def write(path: Path, content: Content) -> None:
    with _writing(path) as file:
        file.writelines([content] if isinstance(content, bytes) else content)


def write_pickle(path: Path, value: object) -> None:
    with _writing(path) as file:
        pickle.dump(value, file, protocol=5)  # the first that writes arrays without copying them


def read_pickle(path: Path) -> Any:
    with path.open("rb") as file:
        return pickle.load(file)


def write_json(path: Path, data: Any) -> None:
    write(path, json.dumps(data).encode())


def read_json(path: Path) -> Any:
    """None if it is absent or damaged: either way, it has to be made again."""
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None


class Folder:
    """A results folder. Each stage lists its files before it writes them, and only those are removed."""

    def __init__(self, *parts: str) -> None:
        self.path, self.work = RESULTS.joinpath(*parts), WORK.joinpath(*map(wildcard, parts))

    def _list(self, stage: str) -> Path:
        return self.path / f".{stage}.json"

    def record(self, stage: str) -> dict[str, Any]:
        """What a finished stage was made from, and its error, if any. Empty if it has not finished."""
        return read_json(self.work / f"{stage}.json") or {}

    def files(self, stage: str) -> list[str]:
        names = read_json(self._list(stage)) or []
        return [name for name in names if ".." not in name.split("/") and not name.startswith("/")]

    def is_whole(self, stage: str) -> bool:
        names = read_json(self._list(stage))
        return names is not None and all(os.access(f"{self.path}/{name}", os.F_OK) for name in names)

    def check_writable(self) -> None:
        nearest = next(path for path in (self.path, *self.path.parents) if path.exists())
        if not os.access(nearest, os.W_OK):
            raise LuckError(
                f"The folder {nearest} is read-only, and has results to be built. Make it writable."
            )

    def fill(self, stage: str, files: Mapping[str, Content]) -> None:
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


def _identity(path: Path) -> tuple[int, int] | None:
    """What all names of one folder have in common. None if it is absent."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


def remove_folders(kind: str, names: Collection[str], keep: Iterable[str]) -> None:
    """Remove these results and their intermediate files, unless a kept name leads to the same folder.

    It does after Valve is renamed to valve, on a disk that ignores case.
    """
    if not names:
        return
    kept = [Folder(kind, name) for name in keep]
    in_use = {_identity(path) for folder in kept for path in (folder.path, folder.work)}
    for folder in (Folder(kind, name) for name in names):
        if _identity(folder.path) not in in_use:
            folder.remove()
        if _identity(folder.work) not in in_use:
            shutil.rmtree(folder.work, ignore_errors=True)


def withdraw_mentions(scenario: str, comparisons: Mapping[str, Any]) -> None:
    """Remove the index, and the comparisons that quote a scenario."""
    Folder().clear("report")
    for name, spec in comparisons.items():
        if scenario in spec["scenarios"]:
            Folder("comparisons", name).clear("report")
