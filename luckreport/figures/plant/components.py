"""Each component's estimate before its data and after."""

from collections.abc import Sequence

import numpy as np

from luckreport.analysis.plant.components import Summary, estimates
from luckreport.analysis.plant.notable import ranked
from luckreport.analysis.plant.study import PlantStudy
from luckreport.figures.bars import MOST_BARS, Bar, Cluster, draw_bars, extent
from luckreport.figures.common import Drawn
from luckreport.figures.drawing import Drawing, Page
from luckreport.figures.ranges import CONFLICT_MARKS
from luckreport.figures.scale import Scale
from luckreport.numerics.arrays import array
from luckreport.wording.phrases import capital
from luckreport.wording.plant import name_of, quantity_of
from luckreport.wording.styles import GREY, Style, style_of

_BEFORE, _AFTER = Style(GREY, (), "s"), style_of(0)
_AXIS_ROWS = 3  # the room that an axis takes, in bars
_LONGEST_NAME = 40


def summary_bar(label: str, style: Style, summary: Summary, place: int) -> Bar:
    (lower, upper), (least, most) = summary.central[:, place].tolist(), summary.estimate[:, place].tolist()
    return Bar(label, style, (lower, upper), (least, most) if np.isfinite(least) else (np.nan, np.nan))


def component_scale(label: str, clusters: Sequence[Cluster]) -> Scale:
    """A vague prior's interval can reach down by dozens of decades, so the estimates set the lower end."""
    values = array(extent(clusters))
    centres = array(
        [end for cluster in clusters for bar in cluster.bars for end in (bar.thick[1], bar.thin[1])]
    )
    centres = centres[np.isfinite(centres) & (centres > 0)]
    if (values < 0).any() or not len(centres):
        return Scale.around(label, values)
    shown = np.clip(values, centres.min() / 100, centres.max() * 100)
    return scale if (scale := Scale.around(label, shown, 30)).log else Scale.around(label, values)


def updates(study: PlantStudy, page: Page) -> Drawn:
    plant, found = study.scenario, study.get(estimates)
    by_axis: dict[str, list[int]] = {}
    room = MOST_BARS + _AXIS_ROWS
    for place in study.get(ranked).tolist():
        axis = capital(quantity_of(plant.components[place].family))
        room -= 2 + _AXIS_ROWS * (axis not in by_axis)
        if room < 0:
            break
        by_axis.setdefault(axis, []).append(place)
    drawing = Drawing(page)
    drawing.legend([("Before the data", _BEFORE), ("Updated", _AFTER)], marked=True)
    for axis, places in sorted(by_axis.items(), key=lambda entry: min(entry[1])):
        bars = []
        for place in sorted(places):
            name = name_of(plant, plant.components[place])
            name = name if len(name) <= _LONGEST_NAME else f"{name[:24]}…{name[-15:]}"
            mark = CONFLICT_MARKS.get(found.grade[place], "")
            bars.append(summary_bar(name, _BEFORE, found.before, place)._replace(remark=mark))
            if plant.components[place].sample:
                bars.append(summary_bar("", _AFTER, found.after, place))
        draw_bars(drawing, [Cluster("", bars)], component_scale(axis, [Cluster("", bars)]))
    drawing.record(some=room < 0)
    yield "components", drawing
