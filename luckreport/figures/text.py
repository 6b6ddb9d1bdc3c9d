"""Fitting text into a width, so that no label is clipped or overlaps another."""

import re
from functools import lru_cache

from luckreport.figures.font import advances

SIZE = 7.5  # points
LINE = 9.5
_FOREIGN_WIDTH = 1.05  # of a character from another font, which is most often a square


@lru_cache(maxsize=4096)
def width(text: str, bold: bool = False) -> float:
    known = advances()
    return sum(known.get(character, _FOREIGN_WIDTH) for character in text) * SIZE * (1.15 if bold else 1)


def wrap(text: str, room: float, most: int = 2, bold: bool = False) -> list[str]:
    """At most `most` lines. What does not fit loses its middle, since names often differ at the end."""
    rest, lines = " ".join(text.split())[:600], list[str]()
    while width(rest, bold) > room and len(rest) > 1:
        fits = max(1, next(n for n in range(len(rest)) if width(rest[: n + 1], bold) > room))
        if len(lines) == most - 1:
            half = max(fits // 2 - 2, 1)
            return [*lines, f"{rest[:half]}…{rest[-half:]}"]
        breaks = [match.end() for match in re.finditer(r"[ /_-]", rest[:fits]) if match.end() > fits / 2]
        cut = breaks[-1] if breaks else fits
        lines.append(rest[:cut].strip())
        rest = rest[cut:].strip()
    return [*lines, rest]
