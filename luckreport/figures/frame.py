"""A panel's place on the page, with its marks and the few bare lines and labels that make its axes."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from luckreport.figures import marks
from luckreport.figures.marks import Mark
from luckreport.figures.panel import Panel
from luckreport.figures.scale import Scale
from luckreport.figures.svg import Box
from luckreport.figures.text import LINE, width, wrap
from luckreport.numerics.arrays import Array, array
from luckreport.wording.styles import FAINT, GREY, Style

TICK_ROOM = 19  # points below a panel for its ticks and their labels
ROW_INDENT = 8  # points from the edge of the page to the names of rows
GRID_WEIGHT = 0.6
X_TICK, Y_TICK = 3, 2  # their lengths in points


class Caption(NamedTuple):
    """The label of an x axis, which several panels may share."""

    lines: Sequence[str]
    centre: float  # points from the left of the page


class Frame(Panel):
    """Keeps its marks until the drawing is made. Its place is in points from the top left of the page."""

    def __init__(self, left: float, top: float, width: float, height: float, x: Scale, y: Scale) -> None:
        self.left, self.top, self.width, self.height = left, top, width, height
        self._x, self._y = x, y
        self.marks: list[Mark] = []
        self.title: Sequence[str] = ()  # its lines
        self.caption: Caption | None = None
        self.rows: dict[float, Sequence[str]] = {}  # the lines of a name at each y, in place of a y axis
        self.has_x_axis = self.has_y_axis = self.has_y_labels = False

    @property
    def x(self) -> Scale:
        return self._x

    @property
    def y(self) -> Scale:
        return self._y

    @property
    def size(self) -> tuple[float, float]:
        return self.width, self.height

    def add(self, mark: Mark) -> None:
        self.marks.append(mark)

    @property
    def y_label(self) -> str:
        return wrap(self.y.label, self.height + 30, 1)[0]

    def page_marks(self) -> Iterator[tuple[Mark, Box | None]]:
        """Everything in the coordinates of the page, each with the box that cuts it off."""
        for mark in self._surround():
            yield mark, None
        # A little wider than the panel, so that a curve along an edge keeps its thickness.
        box = Box(self.left - 0.5, self.top - 1, self.width + 1, self.height + 2)
        for mark in self.marks:
            across = mark.x if mark.x_is_share else self.x.share(mark.x)
            up = mark.y if mark.y_is_share else self.y.share(mark.y)
            placed = mark._replace(x=self.left + self.width * across, y=self.top + self.height * (1 - up))
            yield placed, box if mark.clipped else None

    def _page_x(self, x: ArrayLike) -> Array:
        return self.left + self.width * self.x.share(x)

    def _page_y(self, y: ArrayLike) -> Array:
        return array(self.top + self.height * (1 - self.y.share(y)))

    def _surround(self) -> Iterator[Mark]:
        yield from marks.paragraph(
            self.left, self.top - 3 - LINE * len(self.title) / 2, self.title, bold=True
        )
        if self.has_x_axis:
            yield from self._x_axis()
        if self.has_y_axis:
            yield from self._y_axis()
        for y, lines in self.rows.items():
            yield from marks.paragraph(ROW_INDENT, float(self._page_y(y)), lines)
        if self.caption:
            middle = self.top + self.height + TICK_ROOM - 3 + LINE * len(self.caption.lines) / 2
            yield from marks.paragraph(self.caption.centre, middle, self.caption.lines, "center")

    def _x_axis(self) -> Iterator[Mark]:
        base, ticks = self.top + self.height, self.x.ticks(self.width)
        places = self._page_x(list(ticks))
        down = np.tile([self.top, base + X_TICK, np.nan], len(places))
        yield marks.stroke(np.repeat(places, 3), down, Style(FAINT), GRID_WEIGHT)
        yield marks.stroke([self.left, self.left + self.width], [base, base], Style(GREY), GRID_WEIGHT)
        spare = np.diff(places).min(initial=np.inf) - max(map(width, ticks.values()), default=0) - 3
        for place, label in zip(places.tolist(), ticks.values(), strict=True):
            half = width(label) / 2  # an outer label is nudged in, clear of the next panel
            x = min(max(place, self.left - 6 + half), self.left + self.width + 6 - half)
            if abs(x - place) <= spare:
                yield marks.text(x, base + 9, label, "center")

    def _y_axis(self) -> Iterator[Mark]:
        ticks = self.y.ticks(self.height, upright=True)
        places = self._page_y(list(ticks))
        across = np.tile([self.left - Y_TICK, self.left + self.width, np.nan], len(places))
        if ticks:
            yield marks.stroke(across, np.repeat(places, 3), Style(FAINT), GRID_WEIGHT)
        if self.has_y_labels:
            for place, label in zip(places, ticks.values(), strict=True):
                yield marks.text(self.left - 4, place, label, "right")
            x = self.left - 13 - max(map(width, ticks.values()), default=-4)
            yield marks.text(x, self.top + self.height / 2, self.y_label, "center", turn=90)
