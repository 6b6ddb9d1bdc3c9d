"""Collects all of a file's errors, each with its line and key."""

import copy
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from luckreport.errors import InputError, Key, LuckError, suggest
from luckreport.fields import UnknownKey, shown
from luckreport.scenario.document import YamlFile

M = TypeVar("M", bound=BaseModel)
_MOST = 40
_NEEDED = {
    "dict_type": "a mapping of names to entries is needed",
    "model_type": "a mapping such as {key: value} is needed",
    "list_type": "a list such as [a, b] is needed",
    "tuple_type": "a list such as [a, b] is needed",
}


class Problems:
    def __init__(self, name: str, document: YamlFile) -> None:
        self.name, self.document = name, document
        self.found = list(document.faults)

    def add(self, key: Key, message: str) -> None:
        self.found.append((key, self.document.line(key), message))

    @contextmanager
    def at(self, *key: str | int) -> Iterator[None]:
        """Record a fault in this item, and carry on after the block."""
        try:
            yield
        except LuckError as error:
            self.add((*key, *(error.key if isinstance(error, InputError) else ())), str(error))

    def validate(self, model: type[M]) -> M:
        """The document as `model`. Faulty entries are recorded and left out, so the rest can be checked."""
        data = {} if self.document.data is None else self.document.data
        try:
            return model.model_validate(data)
        except ValidationError as failure:
            errors = failure.errors(include_url=False)
        for error in errors:
            self.add(tuple(part for part in error["loc"] if part != "[key]"), _explain(error))
        rest = {key: copy.copy(value) for key, value in data.items()} if isinstance(data, dict) else {}
        for first, *more in (error["loc"] or ("",) for error in errors):
            if more and isinstance(rest.get(first), dict):
                rest[first].pop(more[0], None)
            else:
                rest.pop(first, None)
        try:
            return model.model_validate(rest)
        except ValidationError:
            raise self.error() from None

    def touches(self, *keys: str) -> bool:
        return any(key[:1] == (name,) for key, _, _ in self.found for name in keys)

    def error(self) -> LuckError:
        lines = []
        for key, line, message in sorted(self.found, key=lambda fault: fault[1])[:_MOST]:
            place = [
                self.name,
                *([f"line {line}"] if self.document.lines else []),
                *([_path(key)] if key else []),
            ]
            lines.append(f"{', '.join(place)}: {message}")
        more = [f"... and {len(self.found) - _MOST:,} more."] if len(self.found) > _MOST else []
        return LuckError("\n".join(lines + more))

    def check(self) -> None:
        if self.found:
            raise self.error()


def _path(key: Key) -> str:
    return "".join(f" (entry {part + 1})" if isinstance(part, int) else f".{part}" for part in key).lstrip(
        ". "
    )


def _explain(error: Mapping[str, Any]) -> str:
    kind, found = error["type"], error["input"]
    if isinstance(found, UnknownKey):
        name = str(error["loc"][-1])
        hint = "A space must follow the colon. " if re.search(r"\w:\S", name) else ""
        hint = "Quote text that holds a comma. " if " " in name else hint
        return f"Unknown key '{name}'. {hint}{suggest(name, found.valid, 25)}"
    if kind == "value_error":
        return str(error["ctx"]["error"])
    if kind == "missing":
        return "This is missing. Add it."
    needed = _NEEDED.get(kind) or error["msg"][0].lower() + error["msg"][1:].replace(" after validation", "")
    hint = " A space must follow each colon." if re.search(r"\w:\S", shown(found)) else ""
    if error["loc"][-1:] == ("historical",):
        hint = " Give the earlier data here, with the keys of a dataset."
    return f"Found {shown(found)}, but {needed.replace('input should', 'it should')}.{hint}"
