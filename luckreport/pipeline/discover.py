"""Finds a project's scenario files."""

import glob
from collections.abc import Sequence
from pathlib import Path

from luckreport.errors import LuckError

DEFAULT_FOLDER = "config/scenarios"
CONFIG = Path("config/config.yaml")
# The keys of `ConfigSpec`, which is too slow to import for a run that has nothing to do.
SCENARIO_DEFAULTS = ("level", "interval", "detail", "conflict_alpha")
SETTINGS = (
    *("title", "author", *SCENARIO_DEFAULTS, "formats", "figure_formats"),
    *("scenarios", "comparisons", "plugins"),
)


def find_scenarios(patterns: Sequence[str]) -> dict[str, list[Path]]:
    """The files with each id. More than one is an error, which that scenario reports."""
    by_id: dict[str, dict[Path, Path]] = {}  # each file once, under its absolute path
    for pattern in patterns:
        matches = [pattern] if Path(pattern).exists() else sorted(glob.glob(pattern, recursive=True))  # noqa: PTH207
        if not matches:
            advice = (
                "Run `luckreport init .` to start a project."
                if pattern == DEFAULT_FOLDER
                else "Correct it in config.yaml."
            )
            raise LuckError(f"scenarios: nothing matches '{pattern}'. {advice}")
        for match in map(Path, matches):
            for path in sorted(match.iterdir()) if match.is_dir() else [match]:
                if path.suffix.lower() in (".yaml", ".yml") and not path.name.startswith((".", "~$")):
                    # Some file systems ignore case, so ids that differ only in it would share a folder.
                    by_id.setdefault(path.stem.casefold(), {}).setdefault(path.absolute(), path)
    groups = [list(paths.values()) for paths in by_id.values()]
    return {_legible(paths[0].stem): paths for paths in groups}


def _legible(name: str) -> str:
    return name.encode(errors="replace").decode()


def only_file(paths: Sequence[Path]) -> Path:
    if (name := _legible(paths[0].name)) != paths[0].name:
        raise LuckError(f"The name {name} is not in UTF-8. Rename the file.")
    if len(paths) > 1:
        names = " and ".join(f"{path.parent.name}/{path.name}" for path in paths)
        raise LuckError(f"{names} have the same id, '{paths[0].stem}'. Rename all but one.")
    return paths[0]
