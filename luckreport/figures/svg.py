"""Marks as SVG. A report's figures take a tenth of the time that matplotlib's own writer needs for them."""

import math
from collections.abc import Iterable
from html import escape
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np
import orjson

from luckreport.figures.markers import CORNERS
from luckreport.figures.marks import HOLLOW_EDGE, MARKER_SIZE, Fill, Lettering, Mark, Stroke
from luckreport.figures.text import SIZE
from luckreport.numerics.arrays import Array
from luckreport.wording.styles import INK

_ANCHORS = {"left": "start", "center": "middle", "right": "end"}
_FONTS = "'DejaVu Sans', Verdana, Arial, sans-serif"  # the layout allows for the first, which is wide


class Box(NamedTuple):
    """In points from the top left of the page."""

    x: float
    y: float
    width: float
    height: float


def _number(value: float) -> str:
    """Hundredths of a point cannot be seen, so no more are kept."""
    return f"{round(value, 2):g}"


def _outline(x: Array, y: Array) -> str:
    """A path that is broken at each NaN."""
    points = np.empty((len(x), 2))
    points[:, 0], points[:, 1] = x, y
    points[~np.isfinite(x + y)] = np.nan
    listed = orjson.dumps(points.round(2), option=orjson.OPT_SERIALIZE_NUMPY).decode()  # [[x,y],[x,y]]
    steps = listed[1:-1].replace("],", "").replace("]", "").replace("[", "L").replace(",", " ")
    return "".join(f"M{stretch[1:]}" for stretch in steps.split("Lnull null") if stretch)


def _stroke(look: Stroke, x: Array, y: Array) -> str:
    colour, dashes, paths = look.style.colour, " ".join(map(str, look.style.dashes)), ""
    if len(x) > 1:
        pen = f'stroke="{colour}" stroke-width="{look.weight:g}" stroke-dasharray="{dashes or "none"}"'
        paths = f'<path d="{_outline(x, y)}" fill="none" {pen}/>'
    if look.marked and look.style.marker:
        right, up = MARKER_SIZE * np.append(CORNERS[look.style.marker], [[np.nan], [np.nan]], axis=1)
        shapes = _outline((x[:, None] + right).ravel(), (y[:, None] - up).ravel())
        edged = f'fill="white" stroke="{colour}" stroke-width="{HOLLOW_EDGE}"'
        paint = edged if look.hollow else f'fill="{colour}"'
        paths += f'<path d="{shapes}" {paint}/>'
    return paths


def _lettering(look: Lettering, x: float, y: float) -> str:
    if not look.words or math.isnan(x + y):
        return ""
    attributes = f'x="{_number(x)}" y="{_number(y)}" text-anchor="{_ANCHORS[look.align]}"'
    if look.bold:
        attributes += ' font-weight="bold"'
    if look.turn:
        attributes += f' transform="rotate({-look.turn:g} {x:.2f} {y:.2f})"'
    return f"<text {attributes}>{escape(look.words, quote=False)}</text>"


def _elements(mark: Mark) -> str:
    look = mark.look
    if isinstance(look, Lettering):
        return _lettering(look, mark.x.item() + mark.right, mark.y.item() + mark.down)
    x, y = mark.x + mark.right, mark.y + mark.down
    if isinstance(look, Fill):
        return f'<path d="{_outline(x, y)}" fill="{look.colour}" fill-opacity="{look.alpha:g}"/>'
    return _stroke(look, x, y)


def to_svg(width: float, height: float, marks: Iterable[tuple[Mark, Box | None]]) -> bytes:
    """The marks are in the coordinates of the page, each with the box that cuts it off."""
    size = f'width="{width:g}pt" height="{height:g}pt" viewBox="0 0 {width:g} {height:g}"'
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size}>',
        f'<rect width="{width:g}" height="{height:g}" fill="white"/>',
        f'<g font-family="{_FONTS}" font-size="{SIZE}" fill="{INK}" stroke-linejoin="round">',
    ]
    clips: dict[Box, str] = {}
    for box, neighbours in groupby(marks, itemgetter(1)):
        elements = "".join(_elements(mark) for mark, _ in neighbours)
        if box and box not in clips:
            clips[box] = f"panel{len(clips)}"
            sides = " ".join(f'{name}="{_number(value)}"' for name, value in box._asdict().items())
            parts.append(f'<clipPath id="{clips[box]}"><rect {sides}/></clipPath>')
        parts.append(f'<g clip-path="url(#{clips[box]})">{elements}</g>' if box else elements)
    return "".join([*parts, "</g></svg>"]).encode()
