"""Users' own families, from the Python files that the project's configuration lists."""

import hashlib
import inspect
import sys
import traceback
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType

from luckreport.errors import LuckError
from luckreport.families import Registry, built_in, defined_in
from luckreport.families.base import BaseFamily

_WORDS = ("parameters", "canonical")


def load_plugins(paths: Iterable[Path]) -> Registry:
    families: dict[str, type[BaseFamily]] = {}
    for path in paths:
        defined = defined_in(_run(path))
        if not defined:
            raise LuckError(
                f"The plugin {path.name} defines no family: it needs a Family subclass with a name."
            )
        for name, family in defined.items():
            if name in families or name in built_in():
                raise LuckError(
                    f"The plugin {path.name} defines '{name}', which is taken. Choose another name."
                )
            missing = [word for word in _WORDS if not hasattr(family, word)]
            if missing or inspect.isabstract(family):
                lacking = ", ".join([*missing, *sorted(family.__abstractmethods__)])
                raise LuckError(f"The family '{name}' in {path.name} lacks: {lacking}.")
        families |= defined
    return families


def _run(path: Path) -> ModuleType:
    """The module is named after its content, so that an edited file is never served from a cache."""
    file = str(path.absolute())
    try:
        source = path.read_bytes()
        digest = hashlib.sha256(source).hexdigest()
        name = f"luckreport_plugin_{digest[:16]}"
        if name not in sys.modules:
            for family in defined_in(_import(name, source, file)).values():
                family.plugin = {path.name: digest}
        return sys.modules[name]
    except Exception as error:
        lines = [
            frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file
        ]
        place = f", line {lines[-1]}" if lines else ""
        reason = error.strerror if isinstance(error, OSError) else f"{type(error).__name__}: {error}"
        raise LuckError(f"The plugin {path.name}{place} could not be loaded. {reason}.") from None


def _import(name: str, source: bytes, file: str) -> ModuleType:
    """As with any import, the module is listed while it runs, which dataclasses need, but not if it fails."""
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = file
    try:
        exec(compile(source, file, "exec"), vars(module))
    except BaseException:
        del sys.modules[name]
        raise
    return module
