"""The errors that users are meant to read."""

from collections.abc import Iterable
from difflib import get_close_matches

Key = tuple[str | int, ...]


class LuckError(ValueError):
    """A failure whose message says what is wrong and what to do. It needs no traceback."""


class InputError(LuckError):
    """One fault in the input. `key` leads to it from the item being read."""

    def __init__(self, message: str, *key: str | int) -> None:
        super().__init__(message)
        self.key: Key = key


class SearchError(LuckError):
    """A numerical search failed, so there is no number to report."""


def suggest(word: str, choices: Iterable[str], most: int = 15) -> str:
    """A sentence that offers the nearest choice and lists the valid ones."""
    names = list(choices)
    if not names:
        return "There is none to choose from."
    folded = {name.casefold(): name for name in names[:5000]}
    near = get_close_matches(word.casefold()[:100], folded, n=1)
    hint = f"Did you mean '{folded[near[0]]}'? " if near else ""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return f"{hint}Choose from: {', '.join(names[:most])}{more}."
