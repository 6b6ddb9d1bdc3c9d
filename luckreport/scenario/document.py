"""YAML as plain data, with the line of every key.

Scalars stay text: the field that receives one knows whether `no`, `1e-3` or `010` is a number. Nothing
in a file is ever executed.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from luckreport import limits
from luckreport.decoding import decode
from luckreport.errors import Key, LuckError

_NULLS = ("", "~", "null", "Null", "NULL")
_INDENT = re.compile(r"([\r\n])[ \xa0]+")
_COMMA = "Found {}, where the comma separates two entries. Write decimals with a point and no thousands comma"
_SYNTAX_HINTS = {
    "cannot start any token": "Use spaces, not tabs. Quote text that starts with % or @. Drop ``` lines.",
    "mapping values are not allowed": "Quote text that holds a colon, and check the indentation.",
    "escape": "In double quotes a backslash is special: use single quotes, or / in paths.",
}


@dataclass
class YamlFile:
    data: Any = None
    lines: dict[Key, int] = field(default_factory=dict)
    faults: list[tuple[Key, int, str]] = field(default_factory=list)

    def line(self, key: Key) -> int:
        """Of the key or, if it is absent, of the nearest item that holds it."""
        return next((self.lines[key[:n]] for n in range(len(key), 0, -1) if key[:n] in self.lines), 1)


def read_document(path: Path) -> YamlFile:
    try:
        if path.stat().st_size > limits.YAML_BYTES:
            raise LuckError(f"{path.name} is over {limits.YAML_BYTES:,} bytes. Put the data in a CSV file.")
        text = decode(path.read_bytes())
    except OSError as error:
        raise LuckError(f"{path.name} cannot be read: {error.strerror}.") from None
    if text is None:
        raise LuckError(f"{path.name} is not text. Save it as UTF-8.")
    try:
        return _Builder(_events(str(text))).document()
    except yaml.YAMLError as error:
        mark, problem = (
            getattr(error, "problem_mark", None),
            getattr(error, "problem", None) or "a control character",
        )
        hints = (hint for words, hint in _SYNTAX_HINTS.items() if words in problem)
        hint = next(hints, "Check the indentation, quotes and brackets on this line and the one before.")
        raise LuckError(
            f"{path.name}, line {mark.line + 1 if mark else 1}: not valid YAML: {problem}. {hint}"
        ) from None


def _events(text: str) -> Iterator[Any]:
    """Text from a web page has no-break spaces where YAML needs plain ones. In quotes they are meant."""
    text = text.removeprefix("\ufeff")  # the parser's positions do not count it
    for event in yaml.parse(text.replace("\xa0", " "), yaml.CBaseLoader):
        if isinstance(event, yaml.ScalarEvent) and event.style in ("'", '"'):
            assert event.start_mark and event.end_mark
            written = text[event.start_mark.index : event.end_mark.index]
            if "\xa0" in written:
                quoted = written[written.index(event.style) :]  # without an anchor or a tag
                event.value = yaml.load(_INDENT.sub(r"\1 ", quoted), yaml.CBaseLoader)
        yield event


def data_files(data: Any) -> list[str]:
    """The files that a scenario names, wherever they stand: in a dataset, or in a historical prior."""
    items = data.values() if isinstance(data, dict) else data if isinstance(data, list) else ()
    own = [data["file"]] if isinstance(data, dict) and isinstance(data.get("file"), str) else []
    return own + [file for item in items if isinstance(item, dict | list) for file in data_files(item)]


class _Builder:
    def __init__(self, events: Iterator[Any]) -> None:
        self.events, self.result = events, YamlFile()
        self.anchors: dict[str, tuple[Any, int, int]] = {}  # value, size, height
        self.size = self.deepest = 0

    def document(self) -> YamlFile:
        for event in self.events:
            if isinstance(event, yaml.DocumentStartEvent):
                data = self._node(next(self.events), ())
                if data is not None and self.result.data is not None:
                    raise self._stop(event, "a second document starts here; put each in a file of its own")
                self.result.data = self.result.data if data is None else data
        return self.result

    def _stop(self, event: Any, problem: str) -> yaml.YAMLError:
        return yaml.MarkedYAMLError(problem=problem, problem_mark=event.start_mark)

    def _fault(self, key: Key, event: Any, message: str) -> None:
        self.result.faults.append((key, _line(event), message))

    def _count(self, event: Any, size: int, depth: int) -> None:
        self.size, self.deepest = self.size + size, max(self.deepest, depth)
        if depth > limits.YAML_DEPTH:
            raise self._stop(event, f"nesting passes the limit of {limits.YAML_DEPTH} levels")
        if self.size > limits.YAML_VALUES:
            raise self._stop(
                event, f"with aliases expanded, it passes the limit of {limits.YAML_VALUES:,} values"
            )

    def _node(self, event: Any, key: Key) -> Any:
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise self._stop(event, f"the alias *{event.anchor} has no anchor &{event.anchor} above it")
            value, size, height = self.anchors[event.anchor]
            self._count(event, size, len(key) + height)
            return value
        before, outer, self.deepest = self.size, self.deepest, 0
        self._count(event, 1, len(key))
        if isinstance(event, yaml.ScalarEvent):
            self._count(event, len(event.value) // 50, 0)
            value = None if not event.style and event.value in _NULLS else event.value
        else:
            value = (self._mapping if isinstance(event, yaml.MappingStartEvent) else self._sequence)(key)
        if event.anchor:
            self.anchors[event.anchor] = (value, self.size - before, self.deepest - len(key))
        self.deepest = max(self.deepest, outer)
        return value

    def _sequence(self, key: Key) -> list[Any]:
        items: list[Any] = []
        previous, gaps, example = (
            None,
            "",
            None,
        )  # gaps: "t" for a comma tight between digits, "s" with a space
        while not isinstance(event := next(self.events), yaml.SequenceEndEvent):
            self.result.lines[(*key, len(items))] = _line(event)
            items.append(self._node(event, (*key, len(items))))
            if previous and previous.end_mark.line == event.start_mark.line:
                tight = _split_number(previous, event)
                gaps += "t" if tight else "s"
                if tight and (not example or re.fullmatch(r"0\d\d", event.value)):
                    example = (event, f"{previous.value},{event.value}")
            previous = event
        if example and (("s" in gaps and "ttt" not in gaps) or re.search(r",0\d\d$", example[1])):
            self._fault(
                key, example[0], f"{_COMMA.format(example[1])}, and put a space after each comma in a list."
            )
        return items

    def _mapping(self, key: Key) -> dict[str, Any]:
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        previous, name = None, ""
        while not isinstance(event := next(self.events), yaml.MappingEndEvent):
            if not isinstance(event, yaml.ScalarEvent):
                raise self._stop(event, "a key must be plain text")
            start = next(self.events)
            value = self._node(start, (*key, event.value))
            if value is None and _split_number(previous, event):
                self._fault((*key, name), event, f"{_COMMA.format(f'{own.get(name)},{event.value}')}.")
                continue
            name, previous = event.value, start
            if name == "<<":
                for source in value if isinstance(value, list) else [value]:
                    if not isinstance(source, dict):
                        raise self._stop(event, "<< merges a mapping, as in <<: *anchor")
                    merged = source | merged
            elif name in own:
                first = self.result.lines[(*key, name)]
                self._fault(
                    (*key, name), event, f"'{name}' is already on line {first}. Rename or remove one."
                )
            else:
                own[name], self.result.lines[(*key, name)] = value, _line(event)
        return merged | own


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1


def _split_number(first: Any, second: Any) -> bool:
    """Whether two plain scalars are digits on either side of a bare comma."""
    plain = all(isinstance(event, yaml.ScalarEvent) and not event.style for event in (first, second))
    touching = plain and second.start_mark.index - first.end_mark.index == 1
    return bool(touching and re.fullmatch(r"[+-]?[\d.]+", first.value) and second.value[:1].isdigit())
