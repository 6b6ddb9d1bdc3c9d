"""Fitting text into a width, so that no label is clipped or overlaps another."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

import matplotlib
from matplotlib import font_manager
from matplotlib.ft2font import FT2Font, LoadFlags

SIZE = 7.5  # points
LINE = 9.5
FONT_FILE = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")


@cache
def _font() -> FT2Font:
    font = FT2Font(str(FONT_FILE))
    font.set_size(100, 72)
    return font


@cache
def _advance(character: str) -> float:
    if not _font().get_char_index(ord(character)):
        return 1.05  # drawn from another font, most often as a square
    return _font().load_char(ord(character), LoadFlags.NO_HINTING).linearHoriAdvance / 65536 / 100


def width(text: str, bold: bool = False) -> float:
    return sum(map(_advance, text)) * SIZE * (1.15 if bold else 1)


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


def lacking(text: str, fonts: Iterable[str | Path] | None = None) -> str:
    """The characters that none of these fonts has; by default, none on this machine."""
    missing = {character for character in set(text) if not character.isascii() and character.isprintable()}
    for path in font_manager.findSystemFonts() if fonts is None else fonts:
        if missing:
            with suppress(RuntimeError, OSError):  # not a font that FreeType reads
                font = FT2Font(str(path))
                missing = {character for character in missing if not font.get_char_index(ord(character))}
    return "".join(sorted(missing))
