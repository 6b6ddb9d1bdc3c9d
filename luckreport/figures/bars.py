"""Labelled rows of ranges on one axis: the plot behind the forest, group and probability figures."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from luckreport.figures.drawing import RULE, WIDTH, Drawing, Panel
from luckreport.figures.scale import Scale
from luckreport.figures.text import LINE, width, wrap
from luckreport.wording.styles import Style

MOST_BARS = 44  # more would not fit on a page
NOTHING = (math.nan, math.nan)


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
        if (most := most - len(cluster.bars) - 1) >= -1 or not kept:
            kept.append(cluster._replace(bars=cluster.bars[:MOST_BARS]))
    return kept


def draw_bars(drawing: Drawing, clusters: Sequence[Cluster], scale: Scale) -> None:
    bars = [bar for cluster in clusters for bar in cluster.bars]
    left = min(max(width(bar.label) for bar in bars) + 18, 190 if len(bars) < 20 else 250)
    right = WIDTH - 12 - max(width(bar.remark) for bar in bars)
    labels = [
        [wrap(bar.label, left - 16, 2 if len(bars) < 20 else 1) for bar in cluster.bars]
        for cluster in clusters
    ]
    height = sum(
        bool(c.heading) * 14 + sum(LINE * len(lines) + 3 for lines in own)
        for c, own in zip(clusters, labels, strict=True)
    )
    panel = Panel(drawing, left, drawing.bottom, right - left, height + 2, scale, Scale("", 0, 1))
    panel.draw_x()
    y = panel.top
    for cluster, own in zip(clusters, labels, strict=True):
        if cluster.heading:
            drawing.text(2, y + 8, wrap(cluster.heading, WIDTH - 4, 1, bold=True)[0], bold=True)
            y += 14
        start = y
        for bar, lines in zip(cluster.bars, own, strict=True):
            y += LINE * len(lines) + 3
            middle = y - (LINE * len(lines) + 3) / 2
            drawing.lines(8, middle, lines)
            _draw_bar(panel, bar, middle)
            if bar.remark:
                drawing.text(right + 8, middle, bar.remark)
        if 0 <= scale.share(cluster.mark) <= 1:
            drawing.stroke(panel.at([cluster.mark] * 2, 0)[0], [start, y], RULE, 0.8)
    drawing.bottom = panel.top + panel.height + 19
    drawing.caption_axis(scale.label, left)


def _draw_bar(panel: Panel, bar: Bar, y: float) -> None:
    solid = Style(bar.style.colour, marker=bar.style.marker)
    for ends, kind in ((bar.thin, "thin"), (bar.pale, "pale"), (bar.thick, "thick")):
        start, stop = panel.at(ends, 0)[0].clip(panel.left, panel.left + panel.width).tolist()
        if math.isnan(start) or math.isnan(stop):
            continue
        if kind == "thin":
            panel.drawing.stroke([start, stop], [y, y], solid, 1.3)
            for x, end, arrow in zip((start, stop), ends, "<>", strict=True):
                if not 0 <= panel.x.share(end) <= 1:  # it goes on beyond the axis
                    panel.drawing.stroke([x], [y], solid._replace(marker=arrow), marked=True)
        elif kind == "pale":
            panel.drawing.stroke(
                [start, stop, stop, start, start], [y - 2.2, y - 2.2, y + 2.2, y + 2.2, y - 2.2], solid, 0.7
            )
        elif stop - start < 0.8 and math.isnan(bar.pale[0]):
            panel.drawing.stroke([start], [y], solid, marked=True)
        else:
            panel.drawing.stroke([start, max(stop, start + 0.8)], [y, y], solid, 5)
