"""The layout of one figure, in points from the top left, and its two forms: SVG, and a `Figure` of `Axes`."""

import math
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from luckreport.figures import marks
from luckreport.figures.frame import TICK_ROOM, Caption, Frame
from luckreport.figures.marks import Mark
from luckreport.figures.picture import Picture
from luckreport.figures.scale import Scale
from luckreport.figures.svg import to_svg
from luckreport.figures.text import LINE, width, wrap
from luckreport.wording.styles import Style

if TYPE_CHECKING:
    from matplotlib.figure import Figure

RIGHT_MARGIN = 12


class Page(NamedTuple):
    """The room that a figure is laid out for. Text has the same size on each."""

    width: float  # points
    most_columns: int


PAPER = Page(480.0, 4)
PHONE = Page(240.0, 1)
MARGIN_NOTE = Page(170.0, 1)


class Drawing:
    """Content is added from the top down; `bottom` is where the next part starts."""

    def __init__(self, page: Page = PAPER) -> None:
        self.page, self.width = page, page.width
        self.bottom = 2.0
        self.shows: set[str] = set()  # the features that it has, which its caption explains
        self.is_telling = True  # otherwise a report does without it
        self._parts: list[Frame | Mark] = []

    def record(self, **features: object) -> None:
        """Add those that are true to `shows`."""
        self.shows.update(name for name, is_shown in features.items() if is_shown)

    def panel(self, left: float, top: float, width: float, height: float, x: Scale, y: Scale) -> Frame:
        """A panel at this place, with no axis showing."""
        frame = Frame(left, top, width, height, x, y)
        self._parts.append(frame)
        return frame

    def text(self, x: float, y: float, text: str, align: str = "left", bold: bool = False) -> None:
        """Text that belongs to no panel. `y` is the middle of the line."""
        self._parts.append(marks.text(x, y, text, align, bold))

    def legend(self, entries: Iterable[tuple[str, Style]], marked: bool = False) -> None:
        """Samples of lines with their labels, flowing over as many rows as they need."""
        x = 2.0
        for label, style in entries:
            (label,) = wrap(label, self.width - 40, 1)
            if x > 2 and x + 28 + width(label) > self.width:
                x, self.bottom = 2.0, self.bottom + LINE + 2
            y = self.bottom + LINE / 2
            self._parts.append(marks.stroke([x, x + 22], [y, y], style, 1.4))
            if marked and style.marker:
                self._parts.append(marks.stroke([x + 11], [y], style, marked=True))
            self.text(x + 26, y, label)
            x += 40 + width(label)
        self.bottom += LINE + 6

    def grid(
        self,
        titles: Sequence[Sequence[str]],
        x: Scale | Sequence[Scale],
        y: Scale | Sequence[Scale],
        columns: int = 0,
        height: float = 0,
    ) -> list[Frame]:
        """One panel per title, which is a text or several. Panels with equal scales share their y axis."""
        count = len(titles)
        columns = min(columns or _columns_for(count), self.page.most_columns)
        height = height or _height_for(count, columns)
        xs, ys = ([scale] * count if isinstance(scale, Scale) else scale for scale in (x, y))
        shared_y = len(set(ys)) == 1
        y_labels = [label for scale in set(ys) for label in scale.ticks(height, upright=True).values()]
        margin = 20 + max(map(width, y_labels), default=-4)
        gap = 16 if shared_y else margin + 10
        room = (self.width - margin - RIGHT_MARGIN - gap * (columns - 1)) / columns
        panels = []
        for row in range(math.ceil(count / columns)):
            members = range(row * columns, min(count, (row + 1) * columns))
            heads = [_title_lines(titles[i], room + gap - 6 if columns > 1 else room) for i in members]
            top = self.bottom + LINE * max(map(len, heads)) + 4
            for column, (i, head) in enumerate(zip(members, heads, strict=True)):
                panel = self.panel(margin + column * (room + gap), top, room, height, xs[i], ys[i])
                panel.title = head
                panel.has_x_axis = panel.has_y_axis = True
                panel.has_y_labels = column == 0 or not shared_y
                panels.append(panel)
            self.bottom = top + height + TICK_ROOM
        self.caption_axis(panels[-1], xs[0].label, margin)
        return panels

    def caption_axis(self, lowest: Frame, label: str, left: float) -> None:
        """Label the x axis below this panel, centred between `left` and the right margin."""
        if width(label) > self.width - left - RIGHT_MARGIN:
            left = RIGHT_MARGIN
        lines = wrap(label, self.width - left - RIGHT_MARGIN, 3)
        lowest.caption = Caption(lines, (left + self.width - RIGHT_MARGIN) / 2)
        self.bottom = lowest.top + lowest.height + TICK_ROOM + LINE * len(lines) + 3

    def figure(self) -> "Figure":
        """A new matplotlib figure, unknown to pyplot, with ordinary `Axes` for each panel in order."""
        from luckreport.figures.notebook import to_figure  # slow to import, and a report does without it

        return to_figure(self.width, self.bottom, self._parts)

    def svg(self) -> bytes:
        """The figure for a report. The same drawing always gives the same bytes."""
        placed = (part.page_marks() if isinstance(part, Frame) else [(part, None)] for part in self._parts)
        return to_svg(self.width, self.bottom, chain.from_iterable(placed))

    def picture(self, narrow: "Drawing") -> Picture:
        """With the same figure as laid out for a phone."""
        return Picture(self.svg(), narrow.svg() if narrow.width < self.width else b"", frozenset(self.shows))


def _columns_for(count: int) -> int:
    return 2 if count == 4 else min(count, 3)


def _height_for(count: int, columns: int) -> float:
    if columns < 3 and count < 3:
        return 96
    return 80 if count < 7 else 62


def _title_lines(title: Sequence[str], room: float) -> list[str]:
    if not title:
        return []
    parts = [title] if isinstance(title, str) else title
    return [line for part in parts for line in wrap(part, room, bold=True)]
