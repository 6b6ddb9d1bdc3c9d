"""Drawing on a bare matplotlib figure, in points from the top left.

Axes objects cost about ten times as much to build as the few lines and labels that these panels need.
"""

import io
import math
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.artist import Artist
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Affine2D, Bbox, TransformedBbox
from numpy.typing import ArrayLike

from luckreport.fields import printable
from luckreport.figures.scale import Scale
from luckreport.figures.text import LINE, SIZE, width, wrap
from luckreport.numerics.arrays import Array, array
from luckreport.wording.styles import FAINT, GREY, INK, Style

WIDTH = 480.0
RULE = Style(INK, (3, 2), "")
_SETTINGS: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "luckreport",
    "text.parse_math": False,
    "text.usetex": False,
}
_FONT_FAMILY = ["DejaVu Sans", "sans-serif"]


class Drawing:
    """Content is added from the top down; `bottom` is where the next part starts.

    An artist takes its defaults from the user's matplotlib style as it is made. So none is made before `svg`,
    which sets that style aside.
    """

    def __init__(self) -> None:
        self.bottom = 2.0
        self._parts: list[tuple[Callable[[], Artist], Bbox | None]] = []
        self._artists: list[Artist] = []
        self._transform = Affine2D()

    def add(self, make: Callable[[], Artist], clip: Bbox | None = None) -> None:
        self._parts.append((make, clip))

    def _place(self, artist: Artist, clip: Bbox | None) -> Artist:
        artist.set_transform(self._transform)
        artist.set_snap(False)
        artist.set_zorder(3)
        if clip is not None:
            artist.set_clip_box(TransformedBbox(clip, self._transform))
        return artist

    def text(
        self, x: float, y: float, text: str, align: Any = "left", bold: bool = False, turn: float = 0
    ) -> None:
        """`y` is the middle of the line."""
        x, y = (x + 0.35 * SIZE, y) if turn else (x, y + 0.35 * SIZE)
        self.add(
            partial(
                Text,
                x,
                y,
                printable(text),
                color=INK,
                horizontalalignment=align,
                rotation=turn,
                rotation_mode="anchor",
                fontfamily=_FONT_FAMILY,
                fontsize=SIZE,
                fontweight="bold" if bold else "normal",
            )
        )

    def lines(
        self, x: float, y: float, lines: Sequence[str], align: str = "left", bold: bool = False
    ) -> None:
        """`y` is the middle of the block."""
        for i, line in enumerate(lines):
            self.text(x, y + (i - (len(lines) - 1) / 2) * LINE, line, align, bold)

    def stroke(
        self,
        x: ArrayLike,
        y: ArrayLike,
        style: Style,
        weight: float = 1.1,
        clip: Bbox | None = None,
        marked: bool = False,
    ) -> None:
        look: dict[str, Any] = {"linewidth": weight, "color": style.colour, "solid_capstyle": "butt"}
        look["linestyle"] = (0, [dash / weight for dash in style.dashes]) if style.dashes else "-"
        if marked:
            look |= {"marker": style.marker, "markersize": 4.5, "markeredgewidth": 0}
        self.add(partial(Line2D, array(x).round(2), array(y).round(2), **look), clip)

    def hollow(self, x: Array, y: Array, style: Style) -> None:
        """An open marker."""
        look: dict[str, Any] = {"markerfacecolor": "white", "markeredgewidth": 0.9, "markersize": 4.5}
        self.add(partial(Line2D, x, y, color=style.colour, marker=style.marker, **look))

    def fill(self, x: ArrayLike, y: ArrayLike, colour: str, alpha: float, clip: Bbox | None = None) -> None:
        corners = np.column_stack([array(x), array(y)]).round(2)
        if len(corners := corners[~np.isnan(corners).any(axis=1)]):
            self.add(partial(PathPatch, Path(corners), facecolor=colour, alpha=alpha, linewidth=0), clip)

    def legend(
        self, entries: Mapping[str, Style] | Sequence[tuple[str, Style]], marked: bool = False
    ) -> None:
        x = 2.0
        for label, style in entries.items() if isinstance(entries, Mapping) else entries:
            (label,) = wrap(label, WIDTH - 40, 1)
            if x > 2 and x + 28 + width(label) > WIDTH:
                x, self.bottom = 2.0, self.bottom + LINE + 2
            y = self.bottom + LINE / 2
            self.stroke([x, x + 22], [y, y], style, 1.4)
            if marked and style.marker:
                self.stroke([x + 11], [y], style, marked=True)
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
    ) -> list["Panel"]:
        """One panel per title, which is a text or several. A single scale is shared by all of them."""
        count = len(titles)
        titles = [[title] * bool(title) if isinstance(title, str) else title for title in titles]
        columns = columns or (count if count < 4 else 2 if count == 4 else 3)
        height = height or (112 if columns < 3 and count < 3 else 84 if count < 7 else 66)
        xs, ys = ([scale] * count if isinstance(scale, Scale) else scale for scale in (x, y))
        margin = 20 + max(
            (width(label) for scale in set(ys) for label in scale.ticks(height, True).values()), default=-4
        )
        gap = 16 if isinstance(y, Scale) else margin + 10
        room = (WIDTH - margin - 12 - gap * (columns - 1)) / columns
        panels = []
        for row in range(math.ceil(count / columns)):
            members = range(row * columns, min(count, (row + 1) * columns))
            heads = [
                [line for part in titles[i] for line in wrap(part, room + gap - 6, bold=True)]
                for i in members
            ]
            top = self.bottom + LINE * max(map(len, heads)) + 4
            for column, (i, head) in enumerate(zip(members, heads, strict=True)):
                panel = Panel(self, margin + column * (room + gap), top, room, height, xs[i], ys[i])
                self.lines(panel.left, top - 3 - LINE * len(head) / 2, head, bold=True)
                panel.draw_x()
                panel.draw_y(labelled=column == 0 or not isinstance(y, Scale))
                panels.append(panel)
            self.bottom = top + height + 19
        self.caption_axis(xs[0].label, margin)
        return panels

    def caption_axis(self, label: str, left: float) -> None:
        lines = wrap(label, WIDTH - left - 12)
        self.lines((left + WIDTH - 12) / 2, self.bottom - 3 + LINE * len(lines) / 2, lines, "center")
        self.bottom += LINE * len(lines) + 3

    def svg(self) -> bytes:
        self._transform.scale(1, -1).translate(0, self.bottom)
        out = io.BytesIO()
        with matplotlib.style.context(["default", _SETTINGS]), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")  # text stays text; the viewer finds a font
            figure = Figure((WIDTH / 72, self.bottom / 72), 72, facecolor="white")
            self._artists = [self._place(make(), clip) for make, clip in self._parts]
            for artist in self._artists:
                figure.add_artist(artist)
            canvas: Any = FigureCanvasSVG(figure)  # `savefig` would draw everything twice
            canvas.print_svg(out, metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
        return out.getvalue()


@dataclass
class Panel:
    drawing: Drawing
    left: float
    top: float
    width: float
    height: float
    x: Scale
    y: Scale

    def at(self, x: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
        return self.left + self.width * self.x.share(x), self.top + self.height * (1 - self.y.share(y))

    @property
    def _clip(self) -> Bbox:
        return Bbox.from_bounds(self.left - 0.5, self.top - 1, self.width + 1, self.height + 2)

    def draw_x(self) -> None:
        base, ticks = self.top + self.height, self.x.ticks(self.width)
        places = self.at(list(ticks), 0)[0]
        self.drawing.stroke(
            np.repeat(places, 3), np.tile([self.top, base + 3, np.nan], len(places)), Style(FAINT), 0.6
        )
        self.drawing.stroke([self.left, self.left + self.width], [base, base], Style(GREY), 0.6)
        spare = np.diff(places).min(initial=WIDTH) - max(map(width, ticks.values()), default=0) - 3
        for place, label in zip(places, ticks.values(), strict=True):
            half = width(label) / 2  # an outer label is nudged in, clear of the next panel
            x = np.clip(place, self.left - 6 + half, self.left + self.width + 6 - half)
            if abs(x - place) <= spare:
                self.drawing.text(x, base + 9, label, "center")

    def draw_y(self, labelled: bool) -> None:
        ticks = self.y.ticks(self.height, upright=True)
        places = self.at(0, list(ticks))[1]
        across = np.tile([self.left - 2, self.left + self.width, np.nan], len(places))
        self.drawing.stroke(across, np.repeat(places, 3), Style(FAINT), 0.6)
        if labelled:
            for place, label in zip(places, ticks.values(), strict=True):
                self.drawing.text(self.left - 4, place, label, "right")
            x = self.left - 13 - max(map(width, ticks.values()), default=-4)
            self.drawing.text(
                x, self.top + self.height / 2, wrap(self.y.label, self.height + 30, 1)[0], "center", turn=90
            )

    def line(
        self, x: ArrayLike, y: ArrayLike, style: Style, weight: float = 1.1, marked: bool = False
    ) -> None:
        self.drawing.stroke(*self.at(x, y), style, weight, self._clip, marked)

    def area(self, x: ArrayLike, y: ArrayLike, colour: str, alpha: float = 0.16) -> None:
        self.drawing.fill(*self.at(x, y), colour, alpha, self._clip)

    def band(
        self, x: Array, lower: Array, upper: Array, style: Style, alpha: float = 0.12, weight: float = 1.1
    ) -> None:
        if np.array_equal(lower, upper, equal_nan=True):
            return self.line(x, lower, style, weight)
        if alpha:
            self.area([*x, *x[::-1]], [*lower, *upper[::-1]], style.colour, alpha)
        return self.line([*x, np.nan, *x], [*lower, np.nan, *upper], style, weight)

    def vertical(self, x: float) -> None:
        self.line([x, x], [self.y.lower, self.y.upper], RULE, 0.8)

    def horizontal(self, y: float) -> None:
        self.line([self.x.lower, self.x.upper], [y, y], RULE, 0.8)

    def shade(self, lower: float, upper: float) -> None:
        self.area([lower, upper, upper, lower], [self.y.lower] * 2 + [self.y.upper] * 2, GREY, 0.13)
