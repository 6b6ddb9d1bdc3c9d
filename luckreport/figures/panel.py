"""What a figure draws on: one pair of axes, in the coordinates of the data."""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import ArrayLike

from luckreport.figures import marks
from luckreport.figures.marks import Mark
from luckreport.figures.scale import Scale
from luckreport.numerics.arrays import Array
from luckreport.wording.styles import HIGHLIGHT, INK, Style

RULE = Style(INK, (3, 2), "")
RULE_WEIGHT = 0.8
_GAP = [np.nan]


class Panel(ABC):
    """An `AxesPanel` draws on matplotlib's `Axes` at once. A `Frame` is a panel's place in a `Drawing`."""

    @property
    @abstractmethod
    def x(self) -> Scale: ...

    @property
    @abstractmethod
    def y(self) -> Scale: ...

    @property
    @abstractmethod
    def size(self) -> tuple[float, float]:
        """Width and height in points."""

    @abstractmethod
    def add(self, mark: Mark) -> None:
        """Draw this over what is there."""

    def extent(self, x: ArrayLike, y: ArrayLike) -> float:
        """The longer side, in points, of the box around these values."""
        width, height = self.size
        return float(max(width * np.ptp(self.x.share(x)), height * np.ptp(self.y.share(y))))

    def line(
        self, x: ArrayLike, y: ArrayLike, style: Style, weight: float = 1.1, marked: bool = False
    ) -> None:
        """A line, broken at each NaN."""
        self.add(marks.stroke(x, y, style, weight, marked))

    def point(self, x: float, y: float, style: Style, filled: bool = True, clipped: bool = True) -> None:
        """The style's marker."""
        mark = marks.stroke([x], [y], style, marked=True) if filled else marks.hollow([x], [y], style)
        self.add(mark._replace(clipped=clipped))

    def points(self, x: Array, y: Array, style: Style) -> None:
        """Markers. A gap after each keeps them from being joined."""
        gaps = np.full(len(x), np.nan)
        self.line(np.column_stack([x, gaps]).ravel(), np.column_stack([y, gaps]).ravel(), style, marked=True)

    def area(self, x: ArrayLike, y: ArrayLike, colour: str, alpha: float = 0.16) -> None:
        """A polygon with these corners."""
        self._fill(marks.fill(x, y, colour, alpha))

    def between(self, x: Array, lower: Array, upper: Array, colour: str, alpha: float) -> None:
        """The area between two curves."""
        self.area(np.concatenate([x, x[::-1]]), np.concatenate([lower, upper[::-1]]), colour, alpha)

    def band(
        self, x: Array, lower: Array, upper: Array, style: Style, alpha: float = 0.12, weight: float = 1.1
    ) -> None:
        """Two curves, as one line with a NaN between them, and the area that they enclose."""
        if np.array_equal(lower, upper, equal_nan=True):
            self.line(x, lower, style, weight)
            return
        if alpha:
            self.between(x, lower, upper, style.colour, alpha)
        self.line(np.concatenate([x, _GAP, x]), np.concatenate([lower, _GAP, upper]), style, weight)

    def vertical(self, x: float) -> None:
        """A dashed rule from bottom to top."""
        self.add(marks.stroke([x, x], [0, 1], RULE, RULE_WEIGHT)._replace(y_is_share=True))

    def horizontal(self, y: float) -> None:
        """A dashed rule from side to side."""
        self.add(marks.stroke([0, 1], [y, y], RULE, RULE_WEIGHT)._replace(x_is_share=True))

    def shade(self, lower: float, upper: float, colour: str = HIGHLIGHT) -> None:
        """A strip over this range of x. Either end may be infinite."""
        strip = marks.fill([lower, upper, upper, lower], [0, 0, 1, 1], colour, 0.22)
        self._fill(strip._replace(y_is_share=True))

    def label(self, x: float, y: float, text: str, down: float = 0) -> None:
        """Text centred on a point of the data, or `down` points below it."""
        mark = marks.text(x, y, text, "center")
        self.add(mark._replace(down=mark.down + down))

    def beside(self, y: float, text: str, right: float, bold: bool = False) -> None:
        """Text at the height of `y`, which starts `right` points from the panel's left edge."""
        if text:
            self.add(marks.text(0, y, text, bold=bold)._replace(x_is_share=True, right=right))

    def _fill(self, polygon: Mark) -> None:
        if polygon.x.size:
            self.add(polygon)
