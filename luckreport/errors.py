"""The errors that users are meant to read."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import SequenceMatcher, get_close_matches

Key = tuple[str | int, ...]


class LuckError(ValueError):
    """A failure whose message says what is wrong and what to do. It needs no traceback."""


class InputError(LuckError):
    """One fault in the input. `key` leads to it from the item being read."""

    def __init__(self, message: str, *key: str | int) -> None:
        super().__init__(message)
        self.key: Key = key


@contextmanager
def faults_under(*key: str | int) -> Iterator[None]:
    """For work on the item at this key, whose faults lead on from there."""
    try:
        yield
    except InputError as error:
        raise InputError(str(error), *key, *error.key) from None


class SearchError(LuckError):
    """A numerical search failed, so there is no number to report."""


def _is_slip(typed: str, meant: str) -> bool:
    """Whether one is a slip of the fingers for the other.

    A likeness is not enough: "median" is like "mean" and "hazard_ratio" like "ratio", but they differ.
    """
    typed, meant = (re.sub(r"[\s_-]", "", word) for word in (typed, meant))
    edits = SequenceMatcher(None, typed, meant).get_opcodes()
    slips = sum(max(end - start, stop - first) for kind, start, end, first, stop in edits if kind != "equal")
    return slips <= 1 + len(meant) // 9 or (slips == 2 and sorted(typed) == sorted(meant))


def suggest(word: str, choices: Iterable[str], most: int = 15) -> str:
    """A sentence that offers the choice that was mistyped, if any, and lists the valid ones."""
    names = list(choices)
    if not names:
        return "There is none to choose from."
    folded = {name.casefold(): name for name in names[:5000]}
    typed = word.casefold()[:100]
    near = [name for name in get_close_matches(typed, folded) if _is_slip(typed, name)]
    hint = f"Did you mean '{folded[near[0]]}'? " if near else ""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return f"{hint}Choose from: {', '.join(names[:most])}{more}."
