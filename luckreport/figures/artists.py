"""Marks as matplotlib's artists."""

from functools import cache
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.text import Text

from luckreport.figures.marks import HOLLOW_EDGE, MARKER_SIZE, Fill, Lettering, Stroke
from luckreport.figures.text import SIZE
from luckreport.numerics.arrays import Array
from luckreport.wording.styles import INK


def font(bold: bool = False) -> dict[str, Any]:
    """The properties of all text. Users' words are never read as mathematics or TeX."""
    return {"color": INK, "fontproperties": _face(bold), "parse_math": False, "usetex": False}


@cache
def _face(bold: bool) -> FontProperties:
    """Every property is given, so that none is taken from a user's style."""
    return FontProperties(
        family=["DejaVu Sans", "sans-serif"],
        style="normal",
        variant="normal",
        weight="bold" if bold else "normal",
        stretch="normal",
        size=SIZE,
        math_fontfamily="dejavusans",
    )


def _line(look: Stroke, x: Array, y: Array) -> Line2D:
    style, weight = look.style, look.weight
    options: dict[str, Any] = {"linewidth": weight, "color": style.colour, "solid_capstyle": "butt"}
    options["linestyle"] = (0, [dash / weight for dash in style.dashes]) if style.dashes else "-"
    if look.marked:
        options |= {"marker": style.marker, "markersize": MARKER_SIZE, "markeredgewidth": 0}
    if look.hollow:
        options |= {"markerfacecolor": "white", "markeredgewidth": HOLLOW_EDGE}
    return Line2D(x, y, **options)


def artist(look: Stroke | Fill | Lettering, x: Array, y: Array) -> Artist:
    """x and y are in the coordinates of whatever draws it."""
    if isinstance(look, Stroke):
        return _line(look, x, y)
    if isinstance(look, Fill):
        return PathPatch(Path(np.column_stack([x, y])), facecolor=look.colour, alpha=look.alpha, linewidth=0)
    placing: dict[str, Any] = {
        "horizontalalignment": look.align,
        "rotation": look.turn,
        "rotation_mode": "anchor",
    }
    return Text(x.item(), y.item(), look.words, **placing, **font(look.bold))
