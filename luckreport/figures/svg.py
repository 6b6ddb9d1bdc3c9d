"""Marks as SVG. A report's figures take a fifth of the time that matplotlib's own writer needs for them."""

import math
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np
from matplotlib.markers import MarkerStyle
from matplotlib.transforms import Affine2D

from luckreport.figures.marks import HOLLOW_EDGE, MARKER_SIZE, Fill, Lettering, Mark, Stroke
from luckreport.figures.text import SIZE
from luckreport.numerics.arrays import Array, array
from luckreport.wording.styles import INK

_MARKER_DETAIL = 20  # matplotlib follows a curve to about a unit, so a circle is enlarged first
_ANCHORS = {"left": "start", "center": "middle", "right": "end"}
_FONTS = "'DejaVu Sans', Verdana, Arial, sans-serif"  # the layout allows for the first, which is wide


class Box(NamedTuple):
    """In points from the top left of the page."""

    x: float
    y: float
    width: float
    height: float


def _add(parent: Element, tag: str, **attributes: str | float) -> Element:
    written = {
        name.replace("_", "-"): value if isinstance(value, str) else f"{round(value, 2):g}"
        for name, value in attributes.items()
    }
    return SubElement(parent, tag, written)


def _outline(x: Array, y: Array) -> str:
    """A path that is broken at each NaN. Hundredths of a point cannot be seen, so no more are kept."""
    steps, command = [], "M"
    for across, down in zip(x.round(2).tolist(), y.round(2).tolist(), strict=True):
        if math.isfinite(across + down):
            steps.append(f"{command}{across:g} {down:g}")
            command = "L"
        else:
            command = "M"
    return "".join(steps)


@cache
def _marker(name: str) -> Array:
    """The corners of one of matplotlib's markers, as offsets on the page."""
    style = MarkerStyle(name)
    enlarged = style.get_transform() + Affine2D().scale(_MARKER_DETAIL)
    (corners,) = style.get_path().to_polygons(enlarged)
    return array(np.multiply(corners, [1, -1]) * MARKER_SIZE / _MARKER_DETAIL)


def _stroke(parent: Element, look: Stroke, x: Array, y: Array) -> None:
    colour, dashes = look.style.colour, " ".join(map(str, look.style.dashes)) or "none"
    if len(x) > 1:
        _add(
            parent,
            "path",
            d=_outline(x, y),
            fill="none",
            stroke=colour,
            stroke_width=look.weight,
            stroke_dasharray=dashes,
        )
    if look.marked and look.style.marker:
        corners = _marker(look.style.marker)
        shapes = "".join(
            _outline(across + corners[:, 0], down + corners[:, 1]) for across, down in zip(x, y, strict=True)
        )
        if look.hollow:
            _add(parent, "path", d=shapes, fill="white", stroke=colour, stroke_width=HOLLOW_EDGE)
        else:
            _add(parent, "path", d=shapes, fill=colour)


def _lettering(parent: Element, look: Lettering, x: float, y: float) -> None:
    if not look.words or math.isnan(x + y):
        return
    element = _add(parent, "text", x=x, y=y, text_anchor=_ANCHORS[look.align])
    element.text = look.words
    if look.bold:
        element.set("font-weight", "bold")
    if look.turn:
        element.set("transform", f"rotate({-look.turn:g} {x:.2f} {y:.2f})")


def to_svg(width: float, height: float, marks: Iterable[tuple[Mark, Box | None]]) -> bytes:
    """The marks are in the coordinates of the page, each with the box that cuts it off."""
    size = {"width": f"{width:g}pt", "height": f"{height:g}pt", "viewBox": f"0 0 {width:g} {height:g}"}
    root = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", **size})
    _add(root, "rect", width=width, height=height, fill="white")
    page = _add(root, "g", font_family=_FONTS, font_size=SIZE, fill=INK, stroke_linejoin="round")
    clips: dict[Box, str] = {}
    for mark, box in marks:
        parent, x, y = page, mark.x + mark.right, mark.y + mark.down
        if box:
            if box not in clips:
                clips[box] = f"panel{len(clips)}"
                _add(_add(page, "clipPath", id=clips[box]), "rect", **box._asdict())
            parent = _add(page, "g", clip_path=f"url(#{clips[box]})")
        if isinstance(mark.look, Stroke):
            _stroke(parent, mark.look, x, y)
        elif isinstance(mark.look, Fill):
            _add(parent, "path", d=_outline(x, y), fill=mark.look.colour, opacity=mark.look.alpha)
        else:
            _lettering(parent, mark.look, x.item(), y.item())
    return bytes(tostring(root, encoding="utf-8"))
