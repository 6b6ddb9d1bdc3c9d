"""Users' own families, from the Python files that the project's configuration lists."""

import hashlib
import inspect
import sys
import traceback
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType

from luckreport.errors import LuckError
from luckreport.families import Family, Registry, built_in, defined_in

_WORDS = ("parameters", "model", "canonical")


def load_plugins(paths: Iterable[Path]) -> Registry:
    families: dict[str, type[Family]] = {}
    for path in paths:
        found = defined_in(_run(path))
        if not found:
            raise LuckError(
                f"The plugin {path.name} defines no family: it needs a Family subclass with a name."
            )
        for name, family in found.items():
            if name in families or name in built_in():
                raise LuckError(
                    f"The plugin {path.name} defines '{name}', which is taken. Choose another name."
                )
            missing = [word for word in _WORDS if not hasattr(family, word)]
            if missing or inspect.isabstract(family):
                lacking = ", ".join([*missing, *sorted(family.__abstractmethods__)])
                raise LuckError(f"The family '{name}' in {path.name} lacks: {lacking}.")
        families |= found
    return families


def _run(path: Path) -> ModuleType:
    """The module is named after its content, so that an edited file is never served from a cache."""
    try:
        source = path.read_bytes()
        digest = hashlib.sha256(source).hexdigest()
        name = f"luckreport_plugin_{digest[:16]}"
        if name not in sys.modules:
            module = ModuleType(name)
            exec(compile(source, path.name, "exec"), vars(module))
            for family in defined_in(module).values():
                family.plugin = {path.name: digest}
            sys.modules[name] = module
        return sys.modules[name]
    except Exception as error:
        lines = [
            frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == path.name
        ]
        place = f", line {lines[-1]}" if lines else ""
        reason = error.strerror if isinstance(error, OSError) else f"{type(error).__name__}: {error}"
        raise LuckError(f"The plugin {path.name}{place} could not be loaded. {reason}.") from None
