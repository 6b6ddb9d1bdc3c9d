"""The band of a contrast's distribution function, against closed forms over grids of both sets."""

import numpy as np
import pytest
from scipy import stats

import luckreport


def band(keys, priors, datasets, event):
    arms = {arm: {"prior": arm, "dataset": arm} for arm in "ab"}
    scenario = {**keys, "priors": priors, "datasets": datasets, "contrasts": {"c": arms | event}}
    return luckreport.analyse(scenario).tables["contrast_cdf"]


def updated(prior, n, total):
    """The posterior strengths and totals of a grid of members of a rectangle."""
    n0, y0 = np.meshgrid(np.geomspace(*prior["n0"], 61), prior["y0"])
    return n0.ravel() + n, (n0 * y0).ravel() + total


def check(found, cdf):
    """`cdf` gives the value at x for every pair of members."""
    lowest, highest = np.array([(values.min(), values.max()) for values in map(cdf, found.x)]).T
    assert (found.lower <= lowest + 1e-8).all() and (found.upper >= highest - 1e-8).all()
    assert found.lower.to_numpy() == pytest.approx(lowest, abs=1e-5)
    assert found.upper.to_numpy() == pytest.approx(highest, abs=1e-5)
    assert found.x.is_monotonic_increasing and highest[0] < 0.025 and lowest[-1] > 0.975


def test_a_difference_of_normal_means():
    priors = {"a": {"n0": [1, 8], "y0": [0, 1]}, "b": {"n0": [2, 5], "y0": [-1, 0.5]}}
    datasets = {"a": {"n": 6, "mean": 2}, "b": {"n": 9, "mean": 0.2}}
    found = band({"family": "normal", "known": {"sd": 2}}, priors, datasets, {"difference": {"above": 0}})
    (n_a, total_a), (n_b, total_b) = updated(priors["a"], 6, 12), updated(priors["b"], 9, 1.8)
    mean = np.subtract.outer(total_a / n_a, total_b / n_b)
    sd = 2 * np.sqrt(np.add.outer(1 / n_a, 1 / n_b))
    check(found, stats.norm(mean, sd).cdf)


def test_a_ratio_of_poisson_rates():
    priors = {"a": {"n0": [1, 4], "y0": [1, 2]}, "b": {"n0": [2, 6], "y0": [0.5, 1.5]}}
    datasets = {"a": {"events": 14, "exposure": 5}, "b": {"events": 6, "exposure": 7}}
    found = band({"family": "poisson"}, priors, datasets, {"ratio": {"above": 1}})
    (rate_a, shape_a), (rate_b, shape_b) = updated(priors["a"], 5, 14), updated(priors["b"], 7, 6)
    check(found, stats.betaprime(shape_a[:, None], shape_b, scale=rate_b / rate_a[:, None]).cdf)
