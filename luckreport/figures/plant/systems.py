"""A system's chance of failure: against its requirement, over time, and by what drives it."""

import math

import numpy as np

from luckreport.analysis.plant.study import PlantStudy
from luckreport.analysis.plant.systems import outcomes
from luckreport.analysis.shown import telling
from luckreport.figures.bars import Bar, Cluster, draw_bars, extent
from luckreport.figures.common import Drawn, figure_name
from luckreport.figures.drawing import MARGIN_NOTE, Drawing, Page
from luckreport.figures.scale import Scale
from luckreport.numerics.arrays import Array, array
from luckreport.wording import plant as words
from luckreport.wording import rounding
from luckreport.wording.amounts import PERCENT
from luckreport.wording.phrases import axis, capital
from luckreport.wording.styles import INK, Style, style_of

DRAWN_SYSTEMS = 8
TOLD_MISSIONS = 3
_DRIVERS = 6  # of each kind


def drawn_systems(study: PlantStudy) -> list[str]:
    """The first few, and among them one with each verdict."""
    found = study.get(outcomes)
    return [
        list(found)[place] for place in telling([each.verdicts[-1] for each in found.values()], DRAWN_SYSTEMS)
    ]


def _chance_scale(label: str, values: Array, least: float) -> Scale:
    """Logarithmic, unless the chances are large or close together. It shows nothing below `least`."""
    scale = Scale.around(label, np.maximum(values, least), 8, pad=0.06)
    return scale if scale.log else Scale.around(label, np.append(values, 0))


def gauges(study: PlantStudy, page: Page) -> Drawn:
    plant = study.scenario
    for name in drawn_systems(study):
        (times, failure, _, central), most = study.get(outcomes)[name].missions, plant.systems[name].at_most
        shown = range(len(times)) if len(times) <= TOLD_MISSIONS else [len(times) - 1]
        bars = [
            Bar(
                capital(words.mission(plant, times[at])) if len(times) > 1 else "",
                Style(INK),
                tuple(central[:, at]),
                tuple(failure[:, at]),
            )
            for at in shown
            if failure[1, at] > 0
        ]
        if bars:
            clusters, drawing = [Cluster("", bars, most or math.nan)], Drawing(MARGIN_NOTE)
            label = (
                f"Chance of failure; dashed: at most {rounding.exact(most)}" if most else "Chance of failure"
            )
            least = min(*(bar.thick[1] / 100 for bar in bars), most or 1)
            draw_bars(drawing, clusters, _chance_scale(label, array(extent(clusters)), least))
            yield figure_name("chance", name), drawing


def curves(study: PlantStudy, page: Page) -> Drawn:
    plant = study.scenario
    for name in drawn_systems(study):
        curve, most = study.get(outcomes)[name].curve, plant.systems[name].at_most
        if not curve or not curve.failure[1, -1] > 0:
            continue
        times, failure, _, central = curve
        label, steps = axis("mission time", words.time_unit(plant).plural), np.diff(times)
        is_even = steps.max() < 5 * steps.min()
        if not is_even:
            times, failure, central = (part[..., curve.times > 0] for part in (times, failure, central))
        x = Scale(label, 0, times[-1]) if is_even else Scale(label, times[0], times[-1], log=True)
        values = np.concatenate([failure.ravel(), central.ravel(), [most or np.nan]])
        least = min(failure[1][failure[1] > 0].min() / 30, most or 1)
        is_large = is_even and failure[1, -1] > 0.1
        y = (
            Scale.around("Chance of failure", values)
            if is_large
            else _chance_scale("Chance of failure", values, least)
        )
        drawing = Drawing(page)
        (panel,) = drawing.grid([""], x, y, height=125)
        panel.between(times, central[0], central[1], style_of(0).colour, 0.13)
        panel.band(times, failure[0], failure[1], style_of(0), alpha=0.45)
        drawing.shows.add("range" if (failure[1] > 1.001 * failure[0]).any() else "line")
        if most:
            panel.horizontal(most)
            drawing.shows.add("requirement")
        yield figure_name("failure", name), drawing


def _largest(heading: str, names: list[str], shares: Array, style: Style) -> list[Cluster]:
    places = [place for place in np.argsort(-shares, kind="stable")[:_DRIVERS] if shares[place] >= 0.005]
    bars = [Bar(names[at], style, thick=(0, shares[at]), remark=words.share(shares[at])) for at in places]
    return [Cluster(heading, bars)] if bars else []


def drivers(study: PlantStudy, page: Page) -> Drawn:
    labels = {own.name: own.label for own in study.scenario.components}
    for name in drawn_systems(study):
        found = study.get(outcomes)[name].drivers
        names = [labels[component] for component in found.components]
        risk = _largest("Share of the risk", names, found.risk_share, Style(INK))
        sources = [*(f"{own}: prior" for own in names), *(f"{own}: beta factor" for own in names)]
        shares = np.append(found.prior_share, found.beta_share)
        spread = _largest("Share of the range", sources, shares, style_of(0))
        if len(names) > 1 and risk + spread:
            drawing = Drawing(page)
            draw_bars(drawing, risk + spread, Scale("Share", 0, 1.001).showing(PERCENT))
            drawing.record(range=spread)
            yield figure_name("drivers", name), drawing
