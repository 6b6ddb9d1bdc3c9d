from functools import cache
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from hard_scenarios import HARD, SCENARIOS, result
from matplotlib.colors import to_hex, to_rgb
from matplotlib.ft2font import FT2Font, LoadFlags
from matplotlib.markers import MarkerStyle
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Bbox
from PIL import ImageFont

import luckreport
from luckreport.figures import draw_all, drawings
from luckreport.figures.common import figure_name
from luckreport.figures.drawing import PAPER, PHONE, Drawing
from luckreport.figures.font import FONT_FILE, advances
from luckreport.figures.markers import CORNERS
from luckreport.figures.scale import Scale
from luckreport.wording.styles import GREY, style_of


@cache
def face(bold):
    return ImageFont.truetype(FONT_FILE.with_name("DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"), 750)


def box(text):
    """Of a text of an SVG, in points, as another library measures it."""
    anchor = {"start": "ls", "middle": "ms", "end": "rs"}[text.get("text-anchor")]
    left, top, right, bottom = (
        np.array(face("font-weight" in text.attrib).getbbox(text.text, anchor=anchor)) / 100
    )
    corners = (
        [[top, -right], [bottom, -left]] if "transform" in text.attrib else [[left, top], [right, bottom]]
    )
    return Bbox(np.add(corners, [float(text.get("x")), float(text.get("y"))]))


@pytest.mark.parametrize("name", SCENARIOS)
@pytest.mark.slow
def test_no_label_is_clipped_or_overlaps_another(name):
    every = [drawn for page in (PAPER, PHONE) for drawn in drawings(result(name)._study, page).items()]
    sheets, faults = [(figure, sheet) for figure, sheet in every if sheet.is_telling], []
    for figure, sheet in sheets:
        assert sheet.bottom < 700 or sheet.page == PHONE, f"{figure} is taller than a page"
        boxes = [(text.text, box(text)) for text in ElementTree.fromstring(sheet.svg()).findall(".//{*}text")]
        faults += [
            (figure, t) for t, b in boxes if b.x0 < 0 or b.x1 > sheet.width or b.y0 < 0 or b.y1 > sheet.bottom
        ]
        faults += [(figure, s, t) for (s, a), (t, b) in combinations(boxes, 2) if a.overlaps(b)]
    assert len(sheets) >= 2 and faults == []


def test_the_svg_has_each_line_where_its_values_fall():
    drawing = Drawing()
    panel = drawing.panel(100, 10, 200, 50, Scale("", 1, 100, log=True), Scale("", 0, 1))
    panel.line([1, 10, np.nan, 10, 100], [0, 0.2, 0, 0.5, 1], style_of(0))
    (path,) = ElementTree.fromstring(drawing.svg()).findall(".//{*}path")
    assert (path.get("d"), path.get("stroke")) == (
        "M100.0 60.0L200.0 50.0M200.0 35.0L300.0 10.0",
        style_of(0).colour,
    )


def test_the_widths_of_all_characters_are_those_that_freetype_reads():
    font = FT2Font(str(FONT_FILE))
    font.set_size(100, 72)
    widths = {
        chr(code): font.load_char(code, LoadFlags.NO_HINTING).linearHoriAdvance / 65536 / 100
        for code in font.get_charmap()
    }
    assert len(widths) > 5000 and advances() == pytest.approx(widths)


@pytest.mark.parametrize("name", CORNERS)
def test_a_marker_covers_what_matplotlibs_does(name):
    style, points = MarkerStyle(name), np.random.default_rng(0).uniform(-75, 75, (20_000, 2))
    theirs = style.get_path().transformed(style.get_transform() + Affine2D().scale(100))
    differ = Path(100 * CORNERS[name].T).contains_points(points) != theirs.contains_points(points)
    assert differ.mean() < 0.01  # the circle has corners


def test_dollars_and_tags_stay_text():
    svg = draw_all(luckreport.analyse(HARD["hostile"])._study)["forest"].svg
    assert "Mean lifetime ($x^2$ <b>)" in [node.text for node in ElementTree.fromstring(svg).iter()]


def test_figure_names_are_safe_and_distinct():
    names = [figure_name("question", name) for name in ("a_b", "a b", "A_b", "../a_b")]
    assert names[0] == "question-a_b" and len(set(names)) == 4 and not any("/" in name for name in names)


def test_ticks_are_round_and_readable_at_any_scale():
    assert list(Scale("", 299830, 299910).ticks(240).values()) == ["299,840", "299,860", "299,880", "299,900"]
    assert " ".join(Scale("", 0, 4.1e-10).ticks(200).values()) == "0 10⁻¹⁰ 2×10⁻¹⁰ 3×10⁻¹⁰ 4×10⁻¹⁰"
    assert list(Scale("", 0.8, 1200, log=True).ticks(150).values()) == ["1", "10", "100", "1,000"]


def test_each_prior_has_its_own_look_with_enough_contrast():
    styles = [style_of(i) for i in range(8)]
    assert all(len(set(part)) == 8 for part in zip(*styles, strict=True))
    channels = np.array([to_rgb(style.colour) for style in styles])
    luminance = np.where(channels < 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4) @ [
        0.2126,
        0.7152,
        0.0722,
    ]
    assert (1.05 / (luminance + 0.05) >= 3).all()


def test_grey_is_what_falls_short_of_the_threshold_along_a_discount():
    prior = {"historical": {"successes": 30, "trials": 40}, "discount": [0.2, 0.6]}
    scenario = {
        "family": "binomial",
        "priors": {"p": prior},
        "datasets": {"d": {"successes": 6, "trials": 10}},
    }
    scenario["questions"] = {"q": {"parameter": {"above": 0.5}, "threshold": 0.9}}
    (axes,) = drawings(luckreport.analyse(scenario)._study)["borrowing-q"].figure().axes
    corners = {to_hex(area.get_facecolor()): area.get_path().vertices for area in axes.patches}
    assert set(corners[GREY][:, 1]) == {axes.get_ylim()[0], 0.9}
    assert np.unique(corners[style_of(0).colour][:, 0]) == pytest.approx([0.2, 0.6], abs=0.004)
