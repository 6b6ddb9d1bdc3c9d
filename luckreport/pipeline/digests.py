"""Digests of what a result depends on. Dates prove nothing: a file can be replaced by an older one."""

import hashlib
import json
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from luckreport.hashes import of_file

_PACKAGE = Path(__file__).parents[1]
_FIRST_STAGE = {"figures": "figures", "wording": "figures", "report": "report"}  # for the rest: tables
_IN_NO_STAGE = ("api.py", "cli.py", "interactive", "starter")
_LIBRARIES = {
    "tables": ("numpy", "scipy", "orjson", "python-calamine", "oxidd"),
    "figures": ("matplotlib", "fonttools"),
    "report": ("typst", "markdown-it-py", "python-docx"),
}


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, default=str).encode()).hexdigest()


@cache
def of_code(stage: str) -> str:
    """The package's files that this stage is the first to use, and its libraries."""
    tops = [
        top
        for top in sorted(_PACKAGE.iterdir())
        if _FIRST_STAGE.get(top.name, "tables") == stage
        and top.name[0] not in "_."
        and top.name not in _IN_NO_STAGE
    ]
    files = [path for top in tops for path in (sorted(top.rglob("*")) if top.is_dir() else [top])]
    sources = [path for path in files if path.suffix not in ("", ".pyc") and "__pycache__" not in path.parts]
    return digest([*map(of_file, [_PACKAGE / "__init__.py", *sources])], [*map(version, _LIBRARIES[stage])])
