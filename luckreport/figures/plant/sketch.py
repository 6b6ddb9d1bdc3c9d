"""Boxes and wires, laid out *along* a direction and *across* it, so that one layout can run right or down."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from luckreport.figures.drawing import Drawing, Page
from luckreport.figures.scale import Scale
from luckreport.figures.text import width, wrap
from luckreport.numerics.arrays import Array, array
from luckreport.wording.styles import GREY, INK, Style, style_of

BOX_HEIGHT = 14.0
_LONGEST_TEXT = 130.0
_MARGIN = 3.0
_TALLEST = 480.0


class Box(NamedTuple):
    text: str
    centre: Array  # (along, across)
    size: Array
    is_unit: bool


class Sketch(NamedTuple):
    size: Array
    boxes: list[Box]
    wires: list[Array]  # each of shape (points, 2)
    arrows: tuple[Array, ...] = ()  # stretches with a head at their second point

    @classmethod
    def of_box(cls, text: str, is_unit: bool, runs_down: bool) -> "Sketch":
        (text,) = wrap(text, _LONGEST_TEXT, 1)
        size = array([width(text) + 9, BOX_HEIGHT])[:: -1 if runs_down else 1]
        return cls(size, [Box(text, size / 2, size, is_unit)], [])

    @classmethod
    def joined(cls, size: Iterable[float], parts: Iterable["Sketch"], wires: Iterable[object]) -> "Sketch":
        parts = list(parts)
        every_wire = [*(wire for part in parts for wire in part.wires), *map(array, wires)]
        return cls(array(list(size)), [box for part in parts for box in part.boxes], every_wire)

    def moved(self, along: float, across: float) -> "Sketch":
        shift = array([along, across])
        boxes = [box._replace(centre=box.centre + shift) for box in self.boxes]
        return self._replace(boxes=boxes, wires=[wire + shift for wire in self.wires])

    def drawing(self, page: Page, runs_down: bool) -> Drawing | None:
        """None if it does not fit."""
        order = [1, 0] if runs_down else [0, 1]
        (wide, tall), drawing = self.size[order] + 2 * _MARGIN, Drawing(page)
        if wide > page.width or tall > _TALLEST:
            return None
        x, y = Scale("", -_MARGIN, wide - _MARGIN), Scale("", tall - _MARGIN, -_MARGIN)
        panel = drawing.panel((page.width - wide) / 2, drawing.bottom, wide, tall, x, y)
        drawing.bottom += tall + 2
        gap = np.full((1, 2), np.nan)
        if self.wires:
            points = np.vstack([part for wire in self.wires for part in (wire, gap)])[:, order]
            panel.line(points[:, 0], points[:, 1], Style(GREY), 0.9)
        for start, tip in (arrow[:, order] for arrow in self.arrows):
            back = (start - tip) / np.hypot(*(start - tip))
            side = 2 * array([-back[1], back[0]])
            head = array([tip, tip + 5 * back + side, tip + 5 * back - side])
            panel.area(head[:, 0], head[:, 1], GREY, 1)
        for box in self.boxes:
            corners = (box.centre + box.size / 2 * [[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]])[:, order]
            colour = style_of(0).colour if box.is_unit else INK
            if box.is_unit:
                panel.area(corners[:, 0], corners[:, 1], colour, 0.12)
            panel.line(corners[:, 0], corners[:, 1], Style(colour), 0.8)
            panel.label(box.centre[order[0]], box.centre[order[1]], box.text)
        return drawing
