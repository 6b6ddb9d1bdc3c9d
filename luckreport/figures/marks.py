"""Lines, areas and text: what they look like, apart from where they are drawn."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.text import Text
from numpy.typing import ArrayLike

from luckreport.fields import printable
from luckreport.figures.text import LINE, SIZE
from luckreport.numerics.arrays import Array, array
from luckreport.wording.styles import INK, Style

_MARKER_SIZE = 4.5
_MIDDLE_TO_BASELINE = 0.35 * SIZE


class Mark(NamedTuple):
    """An artist that is yet to be made, since it takes its defaults from the style in force at that time."""

    make: Callable[[Array, Array], Artist]  # from x and y, in the coordinates of whatever draws it
    x: Array
    y: Array
    x_is_share: bool = False  # x runs from 0 to 1 across the panel, whatever the scale
    y_is_share: bool = False
    right: float = 0.0  # a shift in points
    down: float = 0.0
    clipped: bool = True  # cut off at the edge of the panel


def font(bold: bool = False) -> dict[str, Any]:
    """The properties of all text. Users' words are never read as mathematics or TeX."""
    return {"color": INK, "fontproperties": _face(bold), "parse_math": False, "usetex": False}


@cache
def _face(bold: bool) -> FontProperties:
    """Made once, for speed. Every property is given, so that none is taken from a user's style."""
    return FontProperties(
        family=["DejaVu Sans", "sans-serif"],
        style="normal",
        variant="normal",
        weight="bold" if bold else "normal",
        stretch="normal",
        size=SIZE,
        math_fontfamily="dejavusans",
    )


def _line(x: ArrayLike, y: ArrayLike, look: dict[str, Any]) -> Mark:
    return Mark(lambda x, y: Line2D(x, y, **look), array(x), array(y))


def stroke(x: ArrayLike, y: ArrayLike, style: Style, weight: float = 1.1, marked: bool = False) -> Mark:
    """A line, broken at each NaN."""
    look: dict[str, Any] = {"linewidth": weight, "color": style.colour, "solid_capstyle": "butt"}
    look["linestyle"] = (0, [dash / weight for dash in style.dashes]) if style.dashes else "-"
    if marked:
        look |= {"marker": style.marker, "markersize": _MARKER_SIZE, "markeredgewidth": 0}
    return _line(x, y, look)


def hollow(x: ArrayLike, y: ArrayLike, style: Style) -> Mark:
    """An open marker."""
    look = {"markerfacecolor": "white", "markeredgewidth": 0.9, "markersize": _MARKER_SIZE}
    return _line(x, y, look | {"color": style.colour, "marker": style.marker})


def fill(x: ArrayLike, y: ArrayLike, colour: str, alpha: float) -> Mark:
    """A polygon, without those of its corners that are NaN."""

    def make(x: Array, y: Array) -> Artist:
        return PathPatch(Path(np.column_stack([x, y])), facecolor=colour, alpha=alpha, linewidth=0)

    known = ~(np.isnan(x) | np.isnan(y))
    return Mark(make, array(x)[known], array(y)[known])


def text(x: float, y: float, words: str, align: Any = "left", bold: bool = False, turn: float = 0) -> Mark:
    """One line of text, whose middle is at `y`; or at `x`, if it is turned upright."""

    def make(x: Array, y: Array) -> Artist:
        placing = {"horizontalalignment": align, "rotation": turn, "rotation_mode": "anchor"}
        return Text(x.item(), y.item(), printable(words), **placing, **font(bold))

    right, down = (_MIDDLE_TO_BASELINE, 0.0) if turn else (0.0, _MIDDLE_TO_BASELINE)
    return Mark(make, array([x]), array([y]), right=right, down=down, clipped=False)


def paragraph(
    x: float, y: float, lines: Sequence[str], align: str = "left", bold: bool = False
) -> list[Mark]:
    """Lines of text on the page, whose middle is at `y`."""
    first = y - LINE * (len(lines) - 1) / 2
    return [text(x, first + i * LINE, line, align, bold) for i, line in enumerate(lines)]
