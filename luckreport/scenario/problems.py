"""Collects all of a file's errors, each with its line and key."""

import copy
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from luckreport.errors import InputError, Key, LuckError, suggest
from luckreport.fields import UnknownKey, shown
from luckreport.scenario.document import Fault, YamlFile

M = TypeVar("M", bound=BaseModel)
T = TypeVar("T")
_MOST_SHOWN = 40
_NEEDED = {
    "dict_type": "a mapping of names to entries is needed",
    "model_type": "a mapping such as {key: value} is needed",
    "list_type": "a list such as [a, b] is needed",
    "tuple_type": "a list such as [a, b] is needed",
}


class Problems:
    def __init__(self, name: str, document: YamlFile) -> None:
        self.name, self.document = name, document
        self.faults = list(document.faults)

    def add(self, key: Key, message: str) -> None:
        self.faults.append(Fault(key, self.document.line(key), message))

    @contextmanager
    def at(self, *key: str | int) -> Iterator[None]:
        """Record a fault in this item, and carry on after the block."""
        try:
            yield
        except LuckError as error:
            inner_key = error.key if isinstance(error, InputError) else ()
            self.add((*key, *inner_key), str(error))

    def each(self, section: str, items: Mapping[str, Any], make: Callable[[Any], T]) -> dict[str, T]:
        """What `make` gives for those of a section's items that have no fault."""
        made = {}
        for name, item in items.items():
            with self.at(section, name):
                made[name] = make(item)
        return made

    def validate(self, model: type[M]) -> M:
        """The document as `model`. Faulty entries are recorded and left out, so the rest can be checked."""
        data = {} if self.document.data is None else self.document.data
        try:
            return model.model_validate(data)
        except ValidationError as failure:
            errors = failure.errors(include_url=False)
        for error in errors:
            self.add(tuple(part for part in error["loc"] if part != "[key]"), explain(error))
        sound = {key: copy.copy(value) for key, value in data.items()} if isinstance(data, dict) else {}
        for section, *inside in (error["loc"] or ("",) for error in errors):
            if inside and isinstance(sound.get(section), dict):
                sound[section].pop(inside[0], None)
            else:
                sound.pop(section, None)
        try:
            return model.model_validate(sound)
        except ValidationError:
            raise self.error() from None

    def touches(self, *keys: str) -> bool:
        """Whether there is a fault under any of these top-level keys."""
        return any(fault.key and fault.key[0] in keys for fault in self.faults)

    def error(self) -> LuckError:
        lines = []
        for fault in sorted(self.faults, key=lambda fault: fault.line)[:_MOST_SHOWN]:
            place = [self.name]
            if self.document.lines:
                place.append(f"line {fault.line}")
            if fault.key:
                place.append(_path(fault.key))
            lines.append(f"{', '.join(place)}: {fault.message}")
        if len(self.faults) > _MOST_SHOWN:
            lines.append(f"... and {len(self.faults) - _MOST_SHOWN:,} more.")
        return LuckError("\n".join(lines))

    def check(self) -> None:
        if self.faults:
            raise self.error()


def _path(key: Key) -> str:
    steps = (f" (entry {step + 1})" if isinstance(step, int) else f".{step}" for step in key)
    return "".join(steps).lstrip(". ")


def explain(error: Mapping[str, Any]) -> str:
    """One of pydantic's errors, in words for the author of a scenario."""
    kind, given = error["type"], error["input"]
    if isinstance(given, UnknownKey):
        name = str(error["loc"][-1])
        hint = "A space must follow the colon. " if re.search(r"\w:\S", name) else ""
        hint = "Quote text that holds a comma. " if " " in name else hint
        return f"Unknown key '{name}'. {hint}{suggest(name, given.valid, 25)}"
    if kind == "value_error":
        return str(error["ctx"]["error"])
    if kind == "missing":
        return "This is missing. Add it."
    needed = _NEEDED.get(kind) or error["msg"][0].lower() + error["msg"][1:].replace(" after validation", "")
    hint = " A space must follow each colon." if re.search(r"\w:\S", shown(given)) else ""
    if error["loc"][-1:] == ("historical",):
        hint = " Give the earlier data here, with the keys of a dataset."
    return f"Found {shown(given)}, but {needed.replace('input should', 'it should')}.{hint}"
