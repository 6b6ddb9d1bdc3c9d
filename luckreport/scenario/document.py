"""YAML as plain data, with the line of every key.

Scalars stay text: the field that receives one knows whether `no`, `1e-3` or `010` is a number. Nothing
in a file is ever executed.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import compress, pairwise
from pathlib import Path
from typing import Any, NamedTuple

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


class Fault(NamedTuple):
    key: Key
    line: int
    message: str


@dataclass
class YamlFile:
    data: Any = None
    lines: dict[Key, int] = field(default_factory=dict)
    faults: list[Fault] = field(default_factory=list)

    def line(self, key: Key) -> int:
        """Of the key or, if it is absent, of the nearest item that holds it."""
        while key and key not in self.lines:
            key = key[:-1]
        return self.lines[key] if key else 1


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
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or "a control character"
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
    if isinstance(data, list):
        return [file for item in data for file in data_files(item)]
    if not isinstance(data, dict):
        return []
    named_here = [data["file"]] if isinstance(data.get("file"), str) else []
    return named_here + data_files(list(data.values()))


class _Anchor(NamedTuple):
    value: Any
    size: int  # its values, with aliases expanded
    height: int  # its levels of nesting


class _Builder:
    """Builds the data from the parser's events. It counts size and depth as if aliases were expanded."""

    def __init__(self, events: Iterator[Any]) -> None:
        self.events, self.result = events, YamlFile()
        self.anchors: dict[str, _Anchor] = {}
        self.size = self.deepest = 0

    def document(self) -> YamlFile:
        for event in self.events:
            if isinstance(event, yaml.DocumentStartEvent):
                data = self._node(next(self.events), ())
                if data is None:
                    continue
                if self.result.data is not None:
                    raise self._stop(event, "a second document starts here; put each in a file of its own")
                self.result.data = data
        return self.result

    def _stop(self, event: Any, problem: str) -> yaml.YAMLError:
        return yaml.MarkedYAMLError(problem=problem, problem_mark=event.start_mark)

    def _fault(self, key: Key, event: Any, message: str) -> None:
        self.result.faults.append(Fault(key, _line(event), message))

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
            anchor = self.anchors[event.anchor]
            self._count(event, anchor.size, len(key) + anchor.height)
            return anchor.value
        size_before, deepest_before = self.size, self.deepest
        self.deepest = 0  # to measure this node alone
        self._count(event, 1, len(key))
        value: Any
        if isinstance(event, yaml.ScalarEvent):
            self._count(event, len(event.value) // 50, 0)  # long text counts as several values
            value = None if not event.style and event.value in _NULLS else event.value
        elif isinstance(event, yaml.MappingStartEvent):
            value = self._mapping(key)
        else:
            value = self._sequence(key)
        if event.anchor:
            self.anchors[event.anchor] = _Anchor(value, self.size - size_before, self.deepest - len(key))
        self.deepest = max(self.deepest, deepest_before)
        return value

    def _sequence(self, key: Key) -> list[Any]:
        items: list[Any] = []
        starts = []
        while not isinstance(event := next(self.events), yaml.SequenceEndEvent):
            self.result.lines[(*key, len(items))] = _line(event)
            items.append(self._node(event, (*key, len(items))))
            starts.append(event)
        if torn := _torn_number(starts):
            first, second = torn
            problem = _COMMA.format(f"{first.value},{second.value}")
            self._fault(key, second, f"{problem}, and put a space after each comma in a list.")
        return items

    def _mapping(self, key: Key) -> dict[str, Any]:
        entries: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        previous, name = None, ""
        while not isinstance(event := next(self.events), yaml.MappingEndEvent):
            if not isinstance(event, yaml.ScalarEvent):
                raise self._stop(event, "a key must be plain text")
            start = next(self.events)
            value = self._node(start, (*key, event.value))
            if value is None and _split_number(previous, event):
                # YAML reads {mean: 1,5} as mean: 1, and then a key 5 with no value.
                problem = _COMMA.format(f"{entries.get(name)},{event.value}")
                self._fault((*key, name), event, f"{problem}.")
                continue
            name, previous = event.value, start
            if name == "<<":
                for source in value if isinstance(value, list) else [value]:
                    if not isinstance(source, dict):
                        raise self._stop(event, "<< merges a mapping, as in <<: *anchor")
                    merged = source | merged
            elif name in entries:
                first = self.result.lines[(*key, name)]
                self._fault(
                    (*key, name), event, f"'{name}' is already on line {first}. Rename or remove one."
                )
            else:
                entries[name], self.result.lines[(*key, name)] = value, _line(event)
        return merged | entries


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1


def _torn_number(items: list[Any]) -> tuple[Any, Any] | None:
    """Two neighbours in a list that were probably meant as one number.

    `[1,5, 2,5]` mixes bare commas with spaced ones, and `[1,000]` has a group of thousands. `[1,2,3]` is
    left alone, and so is any list with three bare commas in a row.
    """
    neighbours = [(a, b) for a, b in pairwise(items) if a.end_mark.line == b.start_mark.line]
    is_bare = [_split_number(a, b) for a, b in neighbours]
    suspects = list(compress(neighbours, is_bare))
    if thousands := [(a, b) for a, b in suspects if re.fullmatch(r"0\d\d", b.value)]:
        return thousands[-1]
    three_in_a_row = any(all(is_bare[i : i + 3]) for i in range(len(is_bare) - 2))
    if suspects and not all(is_bare) and not three_in_a_row:
        return suspects[0]
    return None


def _split_number(first: Any, second: Any) -> bool:
    """Whether two plain scalars are digits on either side of a bare comma."""
    plain = all(isinstance(event, yaml.ScalarEvent) and not event.style for event in (first, second))
    touching = plain and second.start_mark.index - first.end_mark.index == 1
    return bool(touching and re.fullmatch(r"[+-]?[\d.]+", first.value) and second.value[:1].isdigit())
