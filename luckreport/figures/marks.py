"""Lines, areas and text: what they look like, apart from where and by what they are drawn."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from luckreport.fields import printable
from luckreport.figures.text import LINE, SIZE
from luckreport.numerics.arrays import Array, array
from luckreport.wording.styles import Style

MARKER_SIZE = 4.5  # points
HOLLOW_EDGE = 0.9
_MIDDLE_TO_BASELINE = 0.35 * SIZE


class Stroke(NamedTuple):
    style: Style
    weight: float
    marked: bool = False
    hollow: bool = False  # its markers are open


class Fill(NamedTuple):
    colour: str
    alpha: float


class Lettering(NamedTuple):
    words: str
    align: str  # left, center or right
    bold: bool
    turn: float  # degrees, anticlockwise


class Mark(NamedTuple):
    look: Stroke | Fill | Lettering
    x: Array
    y: Array
    x_is_share: bool = False  # x runs from 0 to 1 across the panel, whatever the scale
    y_is_share: bool = False
    right: float = 0.0  # a shift in points
    down: float = 0.0
    clipped: bool = True  # cut off at the edge of the panel


def stroke(x: ArrayLike, y: ArrayLike, style: Style, weight: float = 1.1, marked: bool = False) -> Mark:
    """A line, broken at each NaN."""
    return Mark(Stroke(style, weight, marked), array(x), array(y))


def hollow(x: ArrayLike, y: ArrayLike, style: Style) -> Mark:
    """An open marker."""
    return Mark(Stroke(style, HOLLOW_EDGE, marked=True, hollow=True), array(x), array(y))


def fill(x: ArrayLike, y: ArrayLike, colour: str, alpha: float) -> Mark:
    """A polygon, without those of its corners that are NaN."""
    known = ~(np.isnan(x) | np.isnan(y))
    return Mark(Fill(colour, alpha), array(x)[known], array(y)[known])


def text(x: float, y: float, words: str, align: str = "left", bold: bool = False, turn: float = 0) -> Mark:
    """One line of text, whose middle is at `y`; or at `x`, if it is turned upright."""
    right, down = (_MIDDLE_TO_BASELINE, 0.0) if turn else (0.0, _MIDDLE_TO_BASELINE)
    look = Lettering(printable(words), align, bold, turn)
    return Mark(look, array([x]), array([y]), right=right, down=down, clipped=False)


def paragraph(
    x: float, y: float, lines: Sequence[str], align: str = "left", bold: bool = False
) -> list[Mark]:
    """Lines of text on the page, whose middle is at `y`."""
    first = y - LINE * (len(lines) - 1) / 2
    return [text(x, first + i * LINE, line, align, bold) for i, line in enumerate(lines)]
