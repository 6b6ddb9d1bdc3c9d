"""The font of the figures, and the widths of its characters. It is the DejaVu Sans that matplotlib brings."""

from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from fontTools.ttLib import TTFont  # type: ignore[import-untyped]

# Importing matplotlib to ask for its folder would take longer than a whole report.
FONT_FILE = Path(str(distribution("matplotlib").locate_file("matplotlib/mpl-data/fonts/ttf/DejaVuSans.ttf")))


@cache
def advances() -> dict[str, float]:
    """The width of each character that the font has, as a share of the size of the type."""
    font = TTFont(FONT_FILE)
    widths, units_per_em = font["hmtx"].metrics, font["head"].unitsPerEm
    return {chr(code): widths[glyph][0] / units_per_em for code, glyph in font.getBestCmap().items()}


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
