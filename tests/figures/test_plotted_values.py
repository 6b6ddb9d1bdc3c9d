"""What the figures show, read back from their `Axes` and compared with SciPy."""

import io
import subprocess
import sys
from itertools import product
from xml.etree import ElementTree

import matplotlib.style
import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from scipy import optimize, stats

import luckreport
from luckreport import figures
from luckreport.figures.axes import AxesPanel
from luckreport.figures.bars import Bar, Cluster, draw_bars
from luckreport.figures.drawing import Drawing
from luckreport.figures.scale import Scale
from luckreport.wording.styles import INK, style_of

N0, Y0, SUCCESSES, TRIALS = (8, 20), (0.3, 0.5), 14, 20
LABEL = r"$5 to $\nonsense$"
SCENARIO = {
    "family": "binomial",
    "priors": {"p": {"n0": list(N0), "y0": list(Y0), "label": LABEL}},
    "datasets": {"d": {"successes": SUCCESSES, "trials": TRIALS}},
    "questions": {
        "high": {"parameter": {"above": 0.4}, "threshold": 0.9},
        "next": {"next": {"trials": 10, "at_least": 7}},
    },
    "designs": {"plan": {"question": "high", "n": [30], "truth": [0.4, 0.5, 0.6, 0.7]}},
}
CORNERS = list(product(N0, Y0))
MEMBERS = np.meshgrid(np.linspace(*N0, 241), np.linspace(*Y0, 3))
STAGES = pytest.mark.parametrize(("stage", "data"), [(0, (0, 0)), (1, (SUCCESSES, TRIALS))])
LOOK = style_of(0)


def beta(n0, y0, successes=SUCCESSES, trials=TRIALS):
    return stats.beta(n0 * y0 + successes, n0 * (1 - y0) + trials - successes)


def hdi(law):
    def length(below):
        return law.ppf(below + 0.95) - law.ppf(below)

    below = optimize.minimize_scalar(length, bounds=(0, 0.05), options={"xatol": 1e-10}).x
    return law.ppf([below, below + 0.95])


def extreme_members(*data):
    """The corners whose HDIs reach lowest and highest."""
    lowest = min(CORNERS, key=lambda corner: hdi(beta(*corner, *data))[0])
    highest = max(CORNERS, key=lambda corner: hdi(beta(*corner, *data))[1])
    return lowest, highest


def hdi_union(*data):
    lowest, highest = extreme_members(*data)
    return hdi(beta(*lowest, *data))[0], hdi(beta(*highest, *data))[1]


def lines(axes, colour=LOOK.colour):
    return [line for line in axes.lines if line.get_color() == colour]


def band(line):
    """x, and the two curves that a NaN separates."""
    x, y = line.get_data()
    half = len(x) // 2
    assert half > 5 and np.isnan(x[half])
    return x[:half], y[:half], y[half + 1 :]


def texts(svg):
    return {node.text for node in ElementTree.fromstring(svg).iter() if node.tag.endswith("text")}


@pytest.fixture(scope="module")
def drawings():
    return figures.drawings(luckreport.analyse(SCENARIO)._study)


def test_forest_shows_the_hdi_union_and_the_range_of_means(drawings):
    (axes,) = drawings["forest"].figure().axes
    thin, thick = lines(axes)
    means = [beta(*corner).mean() for corner in CORNERS]
    assert_allclose(thin.get_xdata(), hdi_union(), atol=1e-6)
    assert_allclose(thick.get_xdata(), [min(means), max(means)])
    assert_allclose(lines(axes, INK)[0].get_xdata(), SUCCESSES / TRIALS)
    (name,) = axes.get_yticklabels()
    assert name.get_text() == LABEL and name.get_position()[1] == thin.get_ydata()[0]


def test_densities_are_those_of_the_extreme_members_and_the_likelihood(drawings):
    (axes,) = drawings["densities"].figure().axes
    drawn, expected = [], []
    for line, data in zip(lines(axes), [(0, 0), (SUCCESSES, TRIALS)], strict=True):
        x, *curves = band(line)
        drawn += curves
        expected += [beta(*member, *data).pdf(x) for member in extreme_members()]
    assert_allclose(drawn, expected, rtol=1e-6)
    x, height = axes.patches[0].get_path().vertices[1:-1].T
    likelihood = stats.binom.pmf(SUCCESSES, TRIALS, x)
    assert_allclose(height, likelihood / np.trapezoid(likelihood, x), rtol=1e-6)


@STAGES
def test_cdf_band_is_the_envelope_of_the_members(drawings, stage, data):
    (curves,) = lines(drawings["cdf"].figure().axes[stage])
    x, lower, upper = band(curves)
    members = beta(*MEMBERS, *data).cdf(x[:, None, None])
    assert_allclose(lower, members.min(axis=(1, 2)), atol=1e-6)
    assert_allclose(upper, members.max(axis=(1, 2)), atol=1e-6)


@STAGES
def test_sets_are_the_rectangle_and_its_update(drawings, stage, data):
    (axes,) = drawings["sets"].figure().axes
    n, y = lines(axes)[stage].get_data()
    n0 = n - data[1]
    on_lower, on_upper = (np.isclose(y, beta(n0, y0, *data).mean()) for y0 in Y0)
    assert (on_lower | on_upper).all()
    for edge in (on_lower, on_upper):
        assert_allclose([n0[edge].min(), n0[edge].max()], N0)
    assert_allclose(lines(axes, INK)[0].get_ydata(), SUCCESSES / TRIALS)


def test_predictive_steps_are_beta_binomial_and_the_event_is_shaded(drawings):
    (axes,) = drawings["question-next"].figure().axes
    edges, *curves = band(*lines(axes))
    counts = (edges[::2] + edges[1::2]) / 2
    laws = [stats.betabinom(10, *beta(*corner).args) for corner in CORNERS]
    laws.sort(key=lambda law: law.sf(6))
    assert_allclose(curves[0][::2], laws[0].pmf(counts), atol=1e-9)
    assert_allclose(curves[1][::2], laws[-1].pmf(counts), atol=1e-9)
    shaded = axes.patches[0].get_path().vertices[:, 0]
    assert shaded.min() == 6.5 and axes.get_xlim()[1] <= shaded.max() < np.inf


def test_the_gauge_shows_the_probability_and_the_threshold(drawings):
    (axes,) = drawings["verdict-high"].figure().axes
    chances = beta(*MEMBERS).sf(0.4)
    assert_allclose(lines(axes)[0].get_xdata(), [chances.min(), chances.max()], atol=1e-6)
    assert_allclose(lines(axes, INK)[0].get_xdata(), 0.9)


def test_on_the_tipping_curve_the_probability_is_the_threshold(drawings):
    (axes,) = drawings["tipping-high"].figure().axes
    n0, y0 = np.hstack([line.get_data() for line in lines(axes, INK)])
    inside = (y0 > axes.get_ylim()[0]) & (y0 < axes.get_ylim()[1]) & (y0 > 0.01)
    assert axes.get_xscale() == "log" and inside.sum() > 10
    assert_allclose(beta(n0[inside], y0[inside]).sf(0.4), 0.9, atol=1e-5)
    assert {tuple(point) for point in lines(axes)[0].get_xydata().round(9)} >= set(CORNERS)


def test_design_curves_are_sums_over_the_outcomes(drawings):
    outcomes = np.arange(31)
    passes = beta(*MEMBERS, outcomes[:, None, None], 30).sf(0.4) >= 0.9
    met = passes.all(axis=(1, 2))
    undecided = passes.any(axis=(1, 2)) & ~met
    for axes, verdict in zip(drawings["design-plan"].figure().axes, (met, undecided), strict=True):
        (truths, chances), (marked, _) = (line.get_data() for line in axes.lines[-2:])
        assert len(truths) > 30
        assert_allclose(marked[::2], [0.4, 0.5, 0.6, 0.7])
        assert_allclose(chances, stats.binom.pmf(outcomes, 30, truths[:, None]) @ verdict, atol=1e-9)


def test_axes_and_svg_carry_the_same_words_and_ticks(drawings):
    for name, drawing in drawings.items():
        out = io.BytesIO()
        with matplotlib.style.context({"svg.fonttype": "none"}):
            drawing.figure().savefig(out, format="svg")
        assert texts(out.getvalue()) == texts(drawing.svg()), name
    assert LABEL in texts(drawings["forest"].svg())


def test_an_overlay_lands_on_the_bar_and_ticks_follow_new_limits():
    drawing = Drawing()
    draw_bars(drawing, [Cluster("", [Bar("a", LOOK, thin=(2, 5000))])], Scale("Hours", 1, 1000, log=True))
    (axes,) = drawing.figure().axes
    bar, arrow = axes.lines
    assert list(bar.get_xdata()) == [2, 5000] and list(arrow.get_xdata()) == [1000]
    (overlay,) = axes.plot([2, 5000], [axes.get_yticks()[0]] * 2)
    assert_allclose(*(line.get_transform().transform(line.get_xydata()) for line in (bar, overlay)))
    axes.set_xlim(1000, 10_000)
    assert [label.get_text() for label in axes.get_xticklabels()] == ["1,000", "2,000", "5,000", "10,000"]
    assert axes.get_xlabel() == "Hours"


def test_a_users_axes_keep_their_contents_and_grow_to_hold_the_curves():
    axes = Figure().add_subplot(title="Mine", xmargin=0)
    (own,) = axes.plot([100, 101], [0, 1])
    panel = AxesPanel(axes)
    panel.shade(105, np.inf)
    panel.horizontal(0.5)
    panel.line([102, 110], [0, 1], LOOK)
    assert axes.get_xlim() == (100, 110) and axes.lines[0] is own and axes.get_title() == "Mine"
    assert (panel.x.lower, panel.x.upper) == (100, 110)
    shaded = axes.patches[0].get_path().vertices[:, 0]
    assert shaded.min() == 105 and 110 < shaded.max() < np.inf


def test_pyplot_is_not_imported():
    code = """
import sys
from luckreport.figures.drawing import Drawing
from luckreport.figures.scale import CHANCE
drawing = Drawing()
drawing.grid([""], CHANCE, CHANCE)
drawing.svg()
drawing.figure().draw_without_rendering()
assert "matplotlib.pyplot" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True)
