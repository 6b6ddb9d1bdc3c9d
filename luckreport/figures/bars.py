"""Labelled rows of ranges on one axis: the plot behind the forest, group and probability figures."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from luckreport.figures.drawing import PAPER, RIGHT_MARGIN, Drawing
from luckreport.figures.frame import ROW_INDENT
from luckreport.figures.panel import RULE, RULE_WEIGHT, Panel
from luckreport.figures.scale import Scale
from luckreport.figures.text import LINE, width, wrap
from luckreport.wording.styles import Style

MOST_BARS = 44  # more would not fit on a page
NOTHING = (math.nan, math.nan)
_SHORTEST = 0.8  # points; a shorter bar could not be seen


class Bar(NamedTuple):
    label: str
    style: Style
    thin: tuple[float, float] = NOTHING
    thick: tuple[float, float] = NOTHING
    pale: tuple[float, float] = NOTHING
    remark: str = ""


class Cluster(NamedTuple):
    heading: str
    bars: Sequence[Bar]
    mark: float = math.nan  # a dashed line across the cluster


def extent(clusters: Sequence[Cluster]) -> list[float]:
    ends = [end for cluster in clusters for bar in cluster.bars for end in (*bar.thin, *bar.thick, *bar.pale)]
    return ends + [cluster.mark for cluster in clusters]


def fitting(clusters: Sequence[Cluster], most: int = MOST_BARS) -> list[Cluster]:
    """The leading clusters that fit on a page."""
    kept: list[Cluster] = []
    for cluster in clusters:
        if kept and len(cluster.bars) > most:
            break
        kept.append(cluster._replace(bars=cluster.bars[:MOST_BARS]))
        most -= len(cluster.bars) + 1  # the heading takes a row
    return kept


def draw_bars(drawing: Drawing, clusters: Sequence[Cluster], scale: Scale) -> None:
    """One panel, with x on this scale and y in points from its top.

    The bars' labels are its y ticks. On a page too narrow for that, each stands above its bar.
    """
    bars = [bar for cluster in clusters for bar in cluster.bars]
    label_room = max(width(bar.label) for bar in bars) + 18
    remark_room = max(width(bar.remark) for bar in bars)
    above = drawing.page != PAPER and label_room + remark_room > 0.55 * drawing.width
    if above:
        left, room = float(ROW_INDENT), drawing.width - RIGHT_MARGIN - ROW_INDENT
        labels = {bar.label: wrap(bar.label, 0.92 * room - remark_room, 3) for bar in bars}
    else:
        widest_label, most_lines = (190, 2) if len(bars) < 20 else (250, 1)
        left = min(label_room, widest_label)
        room = drawing.width - RIGHT_MARGIN - remark_room - left
        labels = {bar.label: wrap(bar.label, left - 16, most_lines) for bar in bars}
    heights = {label: LINE * len(lines) + (10 if above else 3) for label, lines in labels.items()}
    headings = [
        wrap(c.heading, 0.95 * drawing.width, 1 + above, bold=True) if c.heading else [] for c in clusters
    ]
    height = sum(map(_heading_height, headings)) + sum(heights[bar.label] for bar in bars) + 2
    panel = drawing.panel(left, drawing.bottom, room, height, scale, Scale("", height, 0, bare=True))
    panel.has_x_axis = True
    y = 0.0
    for cluster, heading in zip(clusters, headings, strict=True):
        for i, line in enumerate(heading):
            panel.beside(y + 8 + i * LINE, line, 2 - left, bold=True)
        y += _heading_height(heading)
        for bar in cluster.bars:
            top, y = y, y + heights[bar.label]
            if above:
                for i, line in enumerate(labels[bar.label]):
                    panel.beside(top + 6 + i * LINE, line, 0)
                panel.beside(top + 6, bar.remark, room - width(bar.remark))
                top = y - 10
            else:
                panel.rows[(top + y) / 2] = labels[bar.label]
                panel.beside((top + y) / 2, bar.remark, room + 8)
            _draw_bar(drawing, panel, bar, (top + y) / 2)
            if _on_axis(scale, cluster.mark):
                panel.line([cluster.mark, cluster.mark], [top + 1, y], RULE, RULE_WEIGHT)
                drawing.shows.add("mark")
    drawing.caption_axis(panel, scale.label, left)


def _heading_height(lines: Sequence[str]) -> float:
    return LINE * len(lines) + 4.5 if lines else 0.0


def _on_axis(scale: Scale, value: float) -> bool:
    return bool(0 <= scale.share(value) <= 1)


def _known(ends: tuple[float, float]) -> bool:
    return not any(map(math.isnan, ends))


def _draw_bar(drawing: Drawing, panel: Panel, bar: Bar, y: float) -> None:
    solid = bar.style._replace(dashes=())
    if _known(bar.thin):
        panel.line(bar.thin, [y, y], solid, 1.3)
        for end, arrow in zip(bar.thin, "<>", strict=True):
            if not _on_axis(panel.x, end):
                _draw_marker(panel, end, y, solid._replace(marker=arrow))
                drawing.shows.add("arrow")
    if _known(bar.pale):
        (start, stop), top, bottom = bar.pale, y - 2.2, y + 2.2
        panel.line([start, stop, stop, start, start], [top, top, bottom, bottom, top], solid, 0.7)
    if _known(bar.thick):
        start, stop = panel.x.share(bar.thick).clip(0, 1)
        shortest = _SHORTEST / panel.size[0]
        if stop - start >= shortest:
            panel.line(bar.thick, [y, y], solid, 5)
            drawing.shows.add("bar")
        elif _known(bar.pale):  # a marker would hide the end of the pale bar
            panel.line([bar.thick[0], panel.x.value(start + shortest)], [y, y], solid, 5)
        else:
            _draw_marker(panel, bar.thick[0], y, solid)
            drawing.shows.add("marker")


def _draw_marker(panel: Panel, x: float, y: float, style: Style) -> None:
    """At x, or at the end of the axis if x lies beyond it."""
    panel.point(min(max(x, panel.x.lower), panel.x.upper), y, style, clipped=False)
