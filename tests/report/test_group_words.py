"""What a report says about how groups differ."""

import re

import numpy as np
import pytest
from reading import findings
from scipy import stats

import luckreport


def test_groups_may_differ_in_any_category():
    data = {"values": ["good", "rework", "good", "scrap"], "count": 100, "by": list("xxyy")}
    said = findings(
        {"family": "categorical", "priors": {"p": {"preset": "uniform"}}, "datasets": {"d": data}}
    )
    assert re.search("do not share one probability of (rework|scrap)", said) and "no clear sign" not in said


def test_groups_are_compared_in_the_parameter_that_is_reported():
    samples = [np.array([9.9, 10.0, 10.2, 10.1, 9.8]), np.array([4.0, 15.0, 9.0, 12.0, 7.5, 13.0])]
    data = {"values": np.concatenate(samples), "by": [*"xxxxx", *"yyyyyy"]}
    scenario = {
        "family": "normal_unknown_sd",
        "priors": {"p": {"preset": "jeffreys"}},
        "datasets": {"d": data},
    }
    for parameter, test, tests in (("mean", stats.f_oneway, 1), ("sd", stats.bartlett, 2)):
        found = luckreport.analyse(scenario | {"parameter": parameter}).tables["homogeneity"].p[0]
        assert found == pytest.approx(tests * test(*samples).pvalue)


def test_the_spread_over_priors_is_not_told_as_one_between_groups():
    priors = {"sceptic": {"beta": {"a": 10, "b": 90}}, "fan": {"beta": {"a": 60, "b": 40}}}
    data = {"successes": [5, 5], "trials": 20, "by": ["x", "y"]}
    said = findings({"family": "binomial", "priors": priors, "datasets": {"d": data}})
    assert "Group by group, the success probability is estimated at 12.5% to 54.2%." in said


@pytest.mark.parametrize(
    ("data", "differ"),
    [
        ({"n": [30] * 3, "mean": [10, 20, 30], "sd": [1, 1.1, 0.9]}, True),
        ({"n": [30] * 3, "mean": [10, 10, 10], "sd": [0, 5, 5.2]}, True),
        ({"values": [0.1, 0.1, 0.1, 0.2, 0.3, 0.1, 0.3, 0.2, 0.1], "by": list("AAABBBCCC")}, False),
    ],
)
def test_a_pooled_sd_is_doubted_if_means_or_spreads_differ(data, differ):
    priors, datasets = {"p": {"n0": 1, "y0": 10, "sd0": 1}}, {"d": {"by": list("ABC")} | data}
    said = findings(
        {"family": "normal_unknown_sd", "parameter": "sd", "priors": priors, "datasets": datasets}
    )
    assert ("do not share one distribution" in said) == differ


def test_the_lowest_group_has_the_lowest_estimate():
    data = {"events": [0, 8, 3], "exposure": [100, 2000, 1000], "by": list("ABC")}
    said = findings({"family": "poisson", "priors": {"p": {"preset": "jeffreys"}}, "datasets": {"d": data}})
    assert "lowest for C (0.00350) and highest for A (0.00500)" in said
