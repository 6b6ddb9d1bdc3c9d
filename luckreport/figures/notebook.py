"""A drawing as a matplotlib figure of ordinary `Axes`, with the same marks in the same places as its SVG."""

from collections.abc import Sequence

import matplotlib.style
from matplotlib.figure import Figure
from matplotlib.transforms import Affine2D

from luckreport.fields import printable
from luckreport.figures.artists import artist, font
from luckreport.figures.axes import POINTS_PER_INCH, AxesPanel
from luckreport.figures.frame import GRID_WEIGHT, ROW_INDENT, X_TICK, Y_TICK, Frame
from luckreport.figures.marks import Mark
from luckreport.figures.text import SIZE
from luckreport.wording.styles import FAINT, GREY, INK


def _joined(lines: Sequence[str]) -> str:
    return "\n".join(map(printable, lines))


def _add_axes(frame: Frame, figure: Figure) -> None:
    page_width, page_height = figure.get_size_inches() * POINTS_PER_INCH
    left, bottom = frame.left / page_width, 1 - (frame.top + frame.height) / page_height
    axes = figure.add_axes((left, bottom, frame.width / page_width, frame.height / page_height))
    panel = AxesPanel(axes)
    panel.set_scales(frame.x, frame.y)
    axes.spines[["left", "top", "right"]].set_visible(False)
    axes.spines["bottom"].set(color=GREY, linewidth=GRID_WEIGHT)
    axes.set_axisbelow(True)
    axes.grid(color=FAINT, linewidth=GRID_WEIGHT)
    axes.tick_params(color=FAINT, width=GRID_WEIGHT, labelsize=SIZE, labelcolor=INK)
    axes.tick_params("x", length=X_TICK, pad=3)
    axes.tick_params("y", length=Y_TICK, pad=2, labelleft=frame.has_y_labels)
    axes.set_title(_joined(frame.title), loc="left", pad=5, **font(bold=True))
    if frame.caption:
        centre = (frame.caption.centre - frame.left) / frame.width
        axes.set_xlabel(_joined(frame.caption.lines), x=centre, **font())
    if frame.has_y_labels:
        axes.set_ylabel(printable(frame.y_label), **font())
    if frame.rows:
        axes.tick_params("y", length=0, pad=frame.left - ROW_INDENT, labelleft=True, gridOn=False)
        names = [_joined(lines) for lines in frame.rows.values()]
        axes.set_yticks(list(frame.rows), names, ha="left", va="center", **font())
    if not frame.has_x_axis:
        axes.set_axis_off()
    for mark in frame.marks:
        panel.add(mark)


def to_figure(width: float, height: float, parts: Sequence[Frame | Mark]) -> Figure:
    """The user's style is set aside, since the layout allows for one font at one size."""
    with matplotlib.style.context("default"):
        figure = Figure((width / POINTS_PER_INCH, height / POINTS_PER_INCH), facecolor="white")
        page = Affine2D().scale(1 / width, -1 / height).translate(0, 1) + figure.transFigure
        for part in parts:
            if isinstance(part, Frame):
                _add_axes(part, figure)
            else:
                on_page = artist(part.look, part.x + part.right, part.y + part.down)
                on_page.set(transform=page, snap=False, zorder=3)
                figure.add_artist(on_page)
    return figure
