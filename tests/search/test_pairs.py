"""The search over two sets, against the nested one and against a dense grid."""

import numpy as np
import pytest
from scipy import stats

import luckreport
from luckreport.inference import contrast
from luckreport.numerics.climb import climb
from luckreport.search.extreme import extreme

BOAT = {"boat": {"n0": [3, 30], "y0": 1, "a": 2, "b": 0.8}, "discount": [0.3, 1]}
UNION = {"any_of": [{"n0": [2, 9], "y0": [-1, 0]}, {"n0": [50, 300], "y0": [0.5, 3]}]}


def probability(priors, event):
    scenario = {
        "family": "normal",
        "known": {"sd": 2},
        "priors": dict(zip("ab", priors, strict=True)),
        "datasets": {"a": {"n": 24, "mean": 1.4}, "b": {"n": 9, "mean": 0.9}},
        "contrasts": {"c": {arm: {"prior": arm, "dataset": arm} for arm in "ab"} | {"difference": event}},
    }
    return luckreport.analyse(scenario).tables["contrasts"][["lower", "upper"]].to_numpy()


@pytest.mark.parametrize(
    "event", [{"above": 0.2}, {"above": -0.4, "below": 0.4}], ids=["one end", "two ends"]
)
def test_it_agrees_with_the_nested_search(event, monkeypatch):
    found = probability([BOAT, UNION], event)
    monkeypatch.setattr(
        contrast, "extreme_of_pair", lambda *args, thorough, locate, **keys: extreme(*args, **keys)
    )
    assert found == pytest.approx(probability([BOAT, UNION], event), abs=1e-6)


def test_the_peak_of_a_narrow_ridge():
    firm = {"n0": [400, 900], "y0": [-3, 4]}
    lower, upper = probability([firm, firm], {"above": 0.3, "below": 0.35})[0]
    sd = 2 * np.sqrt(1 / 924 + 1 / 909)
    assert (lower, upper) == pytest.approx((0, 2 * stats.norm.cdf(0.025 / sd) - 1), abs=1e-8)


def bounds_of(family, priors, datasets, **event):
    scenario = {
        "family": family,
        "priors": dict(zip("ab", priors, strict=True)),
        "datasets": dict(zip("ab", datasets, strict=True)),
        "contrasts": {"c": {arm: {"prior": arm, "dataset": arm} for arm in "ab"} | event},
    }
    return luckreport.analyse(scenario).tables["contrasts"].iloc[0]


def test_a_range_of_odds_ratios_is_likeliest_inside_both_sets():
    """The log odds are most precise at an even chance."""
    prior, data = {"n0": 40, "y0": [0.1, 0.9]}, {"successes": 10, "trials": 20}
    found = bounds_of("binomial", [prior] * 2, [data] * 2, odds_ratio={"above": 0.5, "below": 2})
    odds = stats.betaprime(30, 30)
    assert found.upper == pytest.approx(odds.expect(lambda b: odds.cdf(2 * b) - odds.cdf(b / 2)), abs=1e-6)


@pytest.fixture(params=[True, False], ids=["as in contrasts", "as in designs"])
def either_search(request, monkeypatch):
    search = contrast.extreme_of_pair
    monkeypatch.setattr(
        contrast, "extreme_of_pair", lambda *args, **keys: search(*args, **keys | {"thorough": request.param})
    )


def test_a_ridge_that_is_narrower_than_the_grid(either_search):
    """Rates agree most precisely where they are lowest, at a corner whose grid neighbours all disagree."""
    triangle = {"polygon": [[4.5, 1.65], [11.9, 0.19], [11.9, 6.97]], "discount": [0.32, 1]}
    union = {"any_of": [{"n0": [95, 576], "y0": [0.16, 6.3]}, {"n0": [12.7, 95], "y0": [1.02, 3.12]}]}
    data = [{"events": 77, "exposure": 59}, {"events": 23, "exposure": 5}]
    found = bounds_of("poisson", [triangle, union], data, difference={"above": -0.08, "below": 0.08})
    a, x = stats.gamma(77 + 11.9 * 0.19, scale=1 / 70.9), np.linspace(0.5, 2, 1501)[:, None]
    in_b = stats.gamma.pdf(x, np.linspace(630, 655, 501), scale=1 / 581) / 1000
    chances = ((a.cdf(x + 0.08) - a.cdf(x - 0.08)) * in_b).sum(axis=0)
    assert found.upper == pytest.approx(chances.max(), abs=1e-6)


def test_a_peak_just_past_the_end_of_a_stretch(either_search):
    """Two boats that never agree come nearest on the upper edge of one and the lower edge of the other."""
    boats = [(196.2, 689.5, 0.3621, 42.54, 0.04261), (65.42, 102.3, 0.7856, 10.72, 0.1715)]
    priors = [{"boat": {"n0": [low, high], "y0": y0, "a": a, "b": b}} for low, high, y0, a, b in boats]
    data = [{"successes": 44, "trials": 68}, {"successes": 39, "trials": 71}]
    found = bounds_of("binomial", priors, data, odds_ratio={"above": 0.95, "below": 1.05})
    odds = np.linspace(0.2, 4, 3801)[:, None]

    def on_edge(arm, side, n0):
        (low, _, y0, a, b), (successes, trials) = boats[arm], data[arm].values()
        events = n0 * y0 + side * a * (1 - np.exp(-b * (n0 - low))) + successes
        return stats.betaprime(events, n0 + trials - events)

    a, b = on_edge(0, 1, np.linspace(245, 255, 101)), on_edge(1, -1, np.linspace(76, 81, 101))
    chances = (a.cdf(1.05 * odds) - a.cdf(0.95 * odds)).T @ b.pdf(odds) / 1000
    assert found.upper == pytest.approx(chances.max(), abs=1e-6)


def test_the_better_of_two_places_where_the_sets_agree(either_search):
    """Both firm at 0.4 is a local best, but shares near 0.2 are more precise."""
    prior, data = (
        {"n0": [0, 40], "y0": [0.2, 0.4]},
        [{"successes": k, "trials": n} for k, n in ((20, 60), (9, 30))],
    )
    found = bounds_of("binomial", [prior] * 2, data, difference={"above": -0.15, "below": 0.15})
    a, x, events = stats.beta(28, 72), np.linspace(0, 1, 2001)[:, None], np.linspace(17, 25, 801)
    chances = ((a.cdf(x + 0.15) - a.cdf(x - 0.15)) * stats.beta.pdf(x, events, 70 - events)).sum(
        axis=0
    ) / 2000
    assert found.upper == pytest.approx(chances.max(), abs=1e-6)


def test_both_edges_are_tried_from_the_point_of_a_set():
    """The greatest chance lies on the triangle's upper edge, just before its point."""
    priors = [{"polygon": [[11, 0.146], [11, 0.53], [55, 0.36]]}, {"n0": 7256, "y0": [0.2356, 0.409]}]
    data = [{"successes": 45, "trials": 292}, {"successes": 1, "trials": 4}]
    found = bounds_of("binomial", priors, data, odds_ratio={"above": 0.873, "below": 0.9})
    n0, odds = np.linspace(11, 55, 881), np.linspace(0.25, 0.37, 201)[:, None]
    events, in_b = n0 * np.interp(n0, [11, 55], [0.53, 0.36]) + 45, 7256 * 0.2356 + 1
    a, masses = (
        stats.betaprime(events, n0 + 292 - events),
        stats.betaprime.pdf(odds, in_b, 7260 - in_b) * 0.0006,
    )
    assert found.upper == pytest.approx(
        ((a.cdf(0.9 * odds) - a.cdf(0.873 * odds)) * masses).sum(axis=0).max(), abs=1e-6
    )


def test_a_peak_that_is_far_narrower_than_the_steps_along_one_set():
    priors = [{"n0": [14, 126], "y0": [2.03, 6.06]}, {"n0": 10644, "y0": [1.24, 8.88]}]
    data = [{"n": 282, "mean": 2.21}, {"n": 61, "mean": 2.56}]
    found = bounds_of("exponential", priors, data, difference={"above": -0.387, "below": -0.27})
    a, totals = stats.invgamma(409, scale=126 * 2.03 + 282 * 2.21), np.linspace(2.4, 2.55, 601) * 10705
    b = np.linspace(2.2, 2.8, 601)[:, None]
    chances = (a.cdf(b - 0.27) - a.cdf(b - 0.387)) * stats.invgamma.pdf(b, 10706, scale=totals) / 1000
    assert found.upper == pytest.approx(chances.sum(axis=0).max(), abs=1e-6)


def test_a_bent_ridge_is_followed_into_its_corner():
    """The ratio is most precise where both priors are firmest, and expect the most events."""
    corners = [[567, 0.5], [4536, 0.5], [4536, 5.86]], [[795, 0.096], [10335, 0.096], [10335, 3.228]]
    data = [{"events": 21, "exposure": 11}, {"events": 4, "exposure": 2}]
    event = {"above": 0.7975, "below": 0.8317}
    found = bounds_of("poisson", [{"polygon": own} for own in corners], data, ratio=event)
    ratio = stats.betaprime(4536 * np.linspace(2.6, 2.7, 5001) + 21, 10335 * 3.228 + 4, scale=10337 / 4547)
    assert found.upper == pytest.approx((ratio.cdf(0.8317) - ratio.cdf(0.7975)).max(), abs=1e-6)


def test_a_climb_leaves_a_bound_at_the_foot_of_a_steep_rise():
    def height(_, x):
        return np.exp(-(((x[..., 0] - 0.2) / 0.05) ** 2) / 2)

    start = np.zeros((1, 1))
    x, value = climb(height, start, height(0, start), np.full((1, 1), 0.5), np.zeros(1, int), 0.0)
    assert x[0] == pytest.approx([0.2], abs=1e-4) and value == pytest.approx([1])


def test_a_climb_follows_a_bent_valley_to_a_bound():
    def height(_, x):
        return 1 - 100 * (x[..., 1] - 0.9 * x[..., 0] ** 2) ** 2 - (1.5 - x[..., 0]) ** 2

    start = np.array([[0.0, 0.5]])
    x, value = climb(height, start, height(0, start), np.full((1, 2), 0.25), np.zeros(1, int), 0.0)
    assert x[0] == pytest.approx([1, 0.9], abs=1e-4) and value == pytest.approx([0.75])
