"""Digests of everything that a result depends on. Dates prove nothing: a file can be replaced by an older one."""

import hashlib
import json
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from luckreport.hashes import of_file

_PACKAGE = Path(__file__).parents[1]
_PARTS = {"figures": "figures", "wording": "figures", "report": "report", "cli.py": "", "starter": ""}
_LIBRARIES = {
    "tables": ("numpy", "scipy", "python-calamine"),
    "figures": ("matplotlib",),
    "report": ("typst", "markdown-it-py"),
}


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, default=str).encode()).hexdigest()


@cache
def of_code(stage: str) -> str:
    """The package's files that this stage is the first to use, and its libraries."""
    tops = [
        top
        for top in sorted(_PACKAGE.iterdir())
        if _PARTS.get(top.name, "tables") == stage and top.name[0] != "_"
    ]
    files = [path for top in tops for path in (sorted(top.rglob("*")) if top.is_dir() else [top])]
    sources = [path for path in [_PACKAGE / "__init__.py", *files] if path.suffix in (".py", ".j2", ".css")]
    return digest([*map(of_file, sources)], [*map(version, _LIBRARIES[stage])])
