"""The font of the figures, and the widths of its characters.

It is the DejaVu Sans that matplotlib brings. Importing matplotlib takes longer than a whole report, so the
widths are read from the font's own tables, as the OpenType specification lays them out.
"""

from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from struct import calcsize, iter_unpack, unpack_from
from typing import Any

_ALL_OF_UNICODE = (3, 10)  # the platform and the encoding of the character map that is read


def _data_folder() -> Path:
    package = find_spec("matplotlib")
    if package and package.origin and (folder := Path(package.origin).with_name("mpl-data")).is_dir():
        return folder
    import matplotlib  # a Linux distribution may keep the data elsewhere

    return Path(matplotlib.get_data_path())


FONT_FILE = _data_folder() / "fonts" / "ttf" / "DejaVuSans.ttf"


@cache
def advances() -> dict[str, float]:
    """The width of each character that the font has, as a share of the size of the type."""
    font = FONT_FILE.read_bytes()

    def records(layout: str, start: int, count: int) -> Iterator[tuple[Any, ...]]:
        return iter_unpack(layout, font[start : start + count * calcsize(layout)])

    (table_count,) = unpack_from(">H", font, 4)
    start_of = dict(records(">4s4xI4x", 12, table_count))
    (units_per_em,) = unpack_from(">H", font, start_of[b"head"] + 18)
    (width_count,) = unpack_from(">H", font, start_of[b"hhea"] + 34)
    widths = [units / units_per_em for (units,) in records(">H2x", start_of[b"hmtx"], width_count)]

    (map_count,) = unpack_from(">H", font, start_of[b"cmap"] + 2)
    maps = {(platform, code): at for platform, code, at in records(">HHI", start_of[b"cmap"] + 4, map_count)}
    start = start_of[b"cmap"] + maps[_ALL_OF_UNICODE]
    (run_count,) = unpack_from(">I", font, start + 12)
    return {
        chr(character): widths[min(glyph, width_count - 1)]  # the last width serves all later glyphs
        for first, last, first_glyph in records(">III", start + 16, run_count)
        for glyph, character in enumerate(range(first, last + 1), first_glyph)
    }


def foreign(text: str) -> set[str]:
    """The characters that need another font."""
    return {character for character in set(text).difference(advances()) if character.isprintable()}


def in_no_font(characters: set[str]) -> set[str]:
    """Those that no font on this machine has."""
    from matplotlib.font_manager import findSystemFonts
    from matplotlib.ft2font import FT2Font

    for path in findSystemFonts():
        if not characters:
            break
        try:
            font = FT2Font(path)
        except (RuntimeError, OSError):  # not a font that FreeType reads
            continue
        characters = {character for character in characters if not font.get_char_index(ord(character))}
    return characters
