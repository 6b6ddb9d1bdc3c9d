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
    monkeypatch.setattr(contrast, "extreme_of_pair", extreme)
    assert found == pytest.approx(probability([BOAT, UNION], event), abs=1e-6)


def test_the_peak_of_a_narrow_ridge():
    firm = {"n0": [400, 900], "y0": [-3, 4]}
    lower, upper = probability([firm, firm], {"above": 0.3, "below": 0.35})[0]
    sd = 2 * np.sqrt(1 / 924 + 1 / 909)
    assert (lower, upper) == pytest.approx((0, 2 * stats.norm.cdf(0.025 / sd) - 1), abs=1e-8)


def test_a_climb_follows_a_bent_valley_to_a_bound():
    def height(_, x):
        return 1 - 100 * (x[..., 1] - 0.9 * x[..., 0] ** 2) ** 2 - (1.5 - x[..., 0]) ** 2

    start = np.array([[0.0, 0.5]])
    x, value = climb(height, start, height(0, start), np.full((1, 2), 0.25), np.zeros(1, int), 0.0)
    assert x[0] == pytest.approx([1, 0.9], abs=1e-4) and value == pytest.approx([0.75])
