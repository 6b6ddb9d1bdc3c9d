"""Gives parsed settings back the text that they were written in.

A *source* is one configuration file, or the command line, as a tree of dicts and lists. Each key or value
that its parser did not leave as text is a `Spelled`. Sources are listed from the weakest to the strongest.
A setting gets its text back only if it still has the value that was parsed, so what code has set stays.
"""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

from luckreport.errors import LuckError

Route = tuple[Hashable, ...]  # the parsed keys and list positions that lead to a section


@dataclass(frozen=True)
class Spelled:
    """Such as `010`, which YAML 1.1 parses as 8."""

    text: str
    value: Any = field(compare=False)


def restore(value: Any, written: Sequence[Any]) -> Any:
    """`value` with its text. `written` is what each source has in the same place."""
    for node in reversed(written):
        if isinstance(node, Spelled) and _same(node.value, value):
            return node.text
    if isinstance(value, Mapping):
        return _restore_mapping(value, [node for node in written if isinstance(node, dict)])
    if isinstance(value, list | tuple):
        lists = [node for node in written if isinstance(node, list)]
        return _restore_list(value, lists[-1] if lists else [])
    return value


def _restore_list(items: Sequence[Any], written: list[Any]) -> list[Any]:
    """Code may have added, dropped or sorted items, so they are matched by value, each once."""
    unused: dict[str, list[Any]] = {}
    for node in written:
        unused.setdefault(repr(_parsed(node)), []).append(node)
    restored = []
    for item in items:
        matches = unused.get(repr(item))
        restored.append(_text(matches.pop(0)) if matches else item)
    return restored


def _restore_mapping(mapping: Mapping[Any, Any], written: list[dict[Any, Any]]) -> dict[str, Any]:
    spellings: dict[Hashable, dict[str, list[Any]]] = {}  # parsed key: its texts, and the values under each
    for source in written:
        for key, node in source.items():
            spellings.setdefault(_parsed(key), {}).setdefault(str(_text(key)), []).append(node)
    restored: dict[str, Any] = {}
    for key, value in mapping.items():
        names = spellings.get(key, {str(key): []})
        if len(names) == 1:
            entries = {name: restore(value, nodes) for name, nodes in names.items()}
        elif value == reduce(_merge, map(_parsed, written))[key]:
            # The parser took keys such as 1.1 and 1.10 for one, and kept only one's value.
            entries = {name: reduce(_merge, map(_text, nodes)) for name, nodes in names.items()}
        else:
            raise LuckError(
                f"The configuration has the keys {' and '.join(names)}, which Snakemake takes for one. "
                "Put each in quotes."
            )
        restored = _merge(restored, entries)  # 2024 in a YAML file and "2024" in JSON are the same key
    return restored


def restore_section(
    section: Mapping[Any, Any], keys: Sequence[str], whole: Mapping[Any, Any], sources: Sequence[Any]
) -> dict[str, Any]:
    """These keys of `section`, which code took from somewhere in `whole`, the parsed sources.

    If it is the very object that stands there, its place is known. If it is a copy, or was put together
    from several places, each key is looked up in the section most like it among those that have the key.
    """
    sections: dict[Route, list[dict[Any, Any]]] = {}
    for source in sources:
        for route, written in _sections(source):
            if any(key in written for key in keys):
                sections.setdefault(route, []).append(written)
    known = [route for route in sections if _follow(whole, route) is section]

    def likeness(route: Route) -> tuple[int, int]:
        """Equal settings, then shared objects: a copy holds the same floats, lists and dicts."""
        parsed, held = reduce(_merge, map(_parsed, sections[route])), _follow(whole, route)
        equal = sum(key in parsed and _same(parsed[key], section[key]) for key in keys)
        shared = sum(_follow(held, (key,)) is section[key] for key in keys)
        return equal, shared

    ranked = known or sorted(sections, key=likeness, reverse=True)
    restored = {}
    for key in keys:
        candidates = ([written[key] for written in sections[route] if key in written] for route in ranked)
        restored[key] = restore(section[key], next(filter(None, candidates), []))
    return restored


def _sections(node: Any, route: Route = ()) -> Iterator[tuple[Route, dict[Any, Any]]]:
    if isinstance(node, dict):
        yield route, node
        for key, item in node.items():
            yield from _sections(item, (*route, _parsed(key)))
    elif isinstance(node, list):
        for position, item in enumerate(node):
            yield from _sections(item, (*route, position))


def _follow(tree: Any, route: Route) -> Any:
    """None if code has removed what stood there."""
    try:
        return reduce(lambda inner, step: inner[step], route, tree)
    except (LookupError, TypeError):
        return None


def _same(first: Any, second: Any) -> bool:
    """Unlike `==`, tells False from 0 and 1 from 1.0, and matches nan."""
    return repr(first) == repr(second)


def _merge(weaker: Any, stronger: Any) -> Any:
    """Mappings are joined key by key. Anything else is replaced."""
    if isinstance(weaker, dict) and isinstance(stronger, dict):
        return weaker | {key: _merge(weaker.get(key), item) for key, item in stronger.items()}
    return stronger


def _parsed(node: Any) -> Any:
    return _unwrap(node, "value")


def _text(node: Any) -> Any:
    return _unwrap(node, "text")


def _unwrap(node: Any, side: str) -> Any:
    if isinstance(node, dict):
        return {_unwrap(key, side): _unwrap(item, side) for key, item in node.items()}
    if isinstance(node, list):
        return [_unwrap(item, side) for item in node]
    return getattr(node, side) if isinstance(node, Spelled) else node
