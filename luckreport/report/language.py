"""Fills in the sentences of `sentences/*.toml`, where all of a report's prose can be read and edited.

A key is a file's name and a path within it, such as "questions.probability". In a sentence, `{name}` is a
slot, `{Name}` is the same slot with a capital letter, and `**this**` is bold. What goes into a slot is never
read as markup.
"""

import tomllib
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from string import Formatter
from typing import Any, NamedTuple

from luckreport.report.blocks import Inline, Run, Text, joined, runs
from luckreport.wording.phrases import capital


@cache
def template(name: str) -> str:
    """A file of `templates/`, which holds the look of the reports."""
    return (files(__package__) / "templates" / name).read_text("utf-8")


@cache
def _file(name: str) -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "sentences" / f"{name}.toml").read_text("utf-8"))


def entry(key: str) -> Any:
    """A sentence, or a table of them."""
    name, *path = key.split(".")
    found: Any = _file(name)
    for step in path:
        found = found[step]
    return found


def capitalised(text: Text) -> Text:
    """A label keeps the case in which it was typed."""
    if not text or text[0].italic:
        return text
    return [text[0]._replace(text=capital(text[0].text)), *text[1:]]


class _Piece(NamedTuple):
    """Of a sentence: fixed words, and then a slot. Either may be missing."""

    words: Text
    slot: str | None
    is_bold: bool


@cache
def _pieces(key: str) -> list[_Piece]:
    pieces = []
    for place, stretch in enumerate(entry(key).replace("\n", " ").split("**")):
        is_bold = place % 2 == 1
        for words, slot, _, _ in Formatter().parse(stretch):
            pieces.append(_Piece(runs(Run(words, bold=is_bold)), slot, is_bold))
    return pieces


def say(key: str, /, **slots: Inline) -> Text:
    """
    >>> [run.text for run in say("common.and", first="one", last="**two**")]
    ['one', ' and ', '**two**']
    """
    return filled(key, slots)


def filled(key: str, slots: Mapping[str, Inline]) -> Text:
    sentence: Text = []
    for words, slot, is_bold in _pieces(key):
        sentence += words
        if slot:
            value = runs(slots[slot.lower()])
            if slot[0].isupper():
                value = capitalised(value)
            sentence += [run._replace(bold=True) for run in value] if is_bold else value
    return sentence


def label(text: str) -> Run:
    """A name that the user gave. Its type sets it apart, so that it need not fit the grammar around it."""
    return Run(text, italic=True)


def listing(items: Sequence[Inline], most: int = 4, word: str = "and") -> Text:
    if len(items) > most:
        items = [*items[: most - 1], say("common.more", count=f"{len(items) - most + 1:,}")]
    if len(items) < 2:
        return runs(*items)
    return say(f"common.{word}", first=joined(items[:-1], ", "), last=items[-1])
