"""Scenarios of components side by side. Components are matched by name, and those that moved most lead."""

import math
from collections.abc import Iterator, Sequence

from luckreport.figures.bars import Bar, Cluster, draw_bars, fitting
from luckreport.figures.drawing import PAPER, PHONE, Drawing, Page
from luckreport.figures.plant.components import component_scale, summary_bar
from luckreport.report.abstract import Abstract, ComponentLines
from luckreport.report.blocks import Blocks, Inline, Text
from luckreport.report.context import MOST_ROWS, figure, graded, table
from luckreport.report.differences import Pairing
from luckreport.report.language import label, listing, say
from luckreport.report.plant.context import estimate_words
from luckreport.wording import rounding
from luckreport.wording.phrases import capital
from luckreport.wording.styles import style_of

_MOST_AXES = 4
_SAME = 1e-9  # a smaller relative change is rounding


def _by_change(every: Sequence[ComponentLines]) -> dict[tuple[str, str], float]:
    """Each component with its quantity, and how far either end of its estimate moves between the scenarios,
    as a share of the largest end. The greatest change comes first.
    """
    estimates: dict[tuple[str, str], list[list[float]]] = {}
    for lines in every:
        ends = lines.after.estimate.T.tolist()
        for key, place in lines.places.items():
            estimates.setdefault((key, lines.quantities[place]), []).append(ends[place])
    changes = {key: _change(own) for key, own in estimates.items()}
    return dict(sorted(changes.items(), key=lambda entry: -entry[1]))


def _change(estimates: list[list[float]]) -> float:
    """An end that is not finite counts as twice the largest."""
    largest = max((abs(end) for ends in estimates for end in ends if math.isfinite(end)), default=0) or 1
    shares = [[end / largest if math.isfinite(end) else 2 for end in ends] for ends in estimates]
    return float(max(max(side) - min(side) for side in zip(*shares, strict=True)))


def _place(lines: ComponentLines, key: str, axis: str) -> int | None:
    place = lines.places.get(key)
    return place if place is not None and lines.quantities[place] == axis else None


class PlantPairing(Pairing):
    def prior_sentence(self) -> Text:
        return []

    def estimates(self) -> Iterator[Text]:
        before, after = self.baseline.components, self.other.components
        assert before and after
        shared, moved = 0, []
        for (key, axis), change in _by_change([before, after]).items():
            first, second = _place(before, key, axis), _place(after, key, axis)
            if first is not None and second is not None:
                shared += 1
                moved += [(axis, first, second)] * (change > _SAME)
        key = "moved" if moved else "same" if shared else "none_shared"
        yield say(f"components.comparison.{key}", count=f"{len(moved):,}", shared=f"{shared:,}")
        for axis, first, second in moved[:3]:
            yield say(
                "components.comparison.estimate",
                name=label(after.names[second]),
                axis=axis,
                before=estimate_words(before.after, first),
                after=estimate_words(after.after, second),
            )


def _matches(plants: Sequence[Abstract], key: str, axis: str) -> Iterator[tuple[int, ComponentLines, int]]:
    """The scenarios that have this component: each one's number, its lines, and the place in those."""
    for number, each in enumerate(plants):
        if each.components and (place := _place(each.components, key, axis)) is not None:
            yield number, each.components, place


def _drawing(page: Page, axis: str, clusters: list[Cluster]) -> Drawing:
    drawing = Drawing(page)
    draw_bars(drawing, clusters, component_scale(capital(axis), clusters))
    return drawing


def components_side_by_side(abstracts: Sequence[Abstract]) -> Blocks:
    if not (plants := [each for each in abstracts if each.components]):
        return
    order = _by_change([each.components for each in plants if each.components])
    differing = [own for own in order if order[own] > _SAME or len([*_matches(plants, *own)]) < len(plants)]
    by_axis: dict[str, list[Cluster]] = {}
    rows: list[list[Inline]] = []
    for key, axis in (differing or list(order))[: max(MOST_ROWS // len(plants), 1)]:
        bars, name = list[Bar](), ""
        for number, lines, place in _matches(plants, key, axis):
            title, name = plants[number].title, name or lines.names[place]
            estimate, interval = estimate_words(lines.after, place), lines.after.central[:, place]
            names = ["", ""] if bars else [name, capital(axis)]
            rows.append(
                [*names, title, estimate, rounding.small_span(*interval), graded(lines.grades[place])]
            )
            bars.append(summary_bar(title, style_of(number), lines.after, place))
        by_axis.setdefault(axis, []).append(Cluster(name, bars))
    level = listing(sorted({each.level for each in plants}), word="or")
    for axis, clusters in list(by_axis.items())[:_MOST_AXES]:
        wide, narrow = (_drawing(page, axis, fitting(clusters)) for page in (PAPER, PHONE))
        if len(fitting(clusters)) < sum(own == axis for _, own in order):
            wide.shows.add("some")
        yield figure(wide.picture(narrow), "compared_components", axis=axis, level=level)
    shown = sum(map(len, by_axis.values()))
    key = "table" if shown == len(order) else "table_of_some"
    caption = say(f"components.comparison.{key}", level=level, shown=f"{shown:,}", count=f"{len(order):,}")
    yield table(caption, ["Component", "Quantity", "Scenario", "Estimate", "Interval", "Conflict"], rows, 3)
