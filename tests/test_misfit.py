"""The model checks reject a true model at about their level, and a false one far more often."""

import numpy as np
import pytest
from scipy import stats

import luckreport
from luckreport.datasets.observations import Observations
from luckreport.datasets.sample import Sample
from luckreport.inference.misfit import homogeneity, misfit
from validation.textbook import BY_NAME

RUNS = 120
MOST = stats.binom.isf(0.002, RUNS, 0.05) / RUNS
ONES = np.ones(30)
SIZES = np.arange(30) % 7 + 1.0


def family(name):
    if name == "normal_unknown_sd":
        return luckreport.model(name, n0=1, y0=0, sd0=1).family
    return luckreport.model(**BY_NAME[name].keys, n0=1, y0=0.5).family


def p_values(name, draw, runs=RUNS):
    """`draw` gives each row's n and τ."""
    rng, checked = np.random.default_rng(5), family(name)
    rows = (
        Observations("", None, n, tau * 1.0, bool(n.min() == 0))
        for n, tau in (draw(rng) for _ in range(runs))
    )
    return np.array([found.p if (found := misfit(checked, row)) else 1 for row in rows])


def censored(lives, limits):
    return (lives <= limits) * 1.0, np.minimum(lives, limits)


@pytest.mark.parametrize(
    ("name", "draw"),
    [
        ("binomial-probability", lambda r: (SIZES, r.binomial(SIZES.astype(int), 0.3))),
        ("poisson-rate", lambda r: (SIZES, r.poisson(2 * SIZES))),
        ("poisson-rate", lambda r: (SIZES, r.poisson(0.05 * SIZES))),
        ("geometric-probability", lambda r: (ONES, r.geometric(0.3, 30) - 1)),
        ("exponential-mean", lambda r: (ONES, r.exponential(1e9, 30))),
        ("exponential-mean", lambda r: censored(r.exponential(1, 30), r.exponential(2, 30))),
        ("exponential-mean", lambda r: censored(r.exponential(1, 30), 0.8)),
        ("gamma-mean", lambda r: (ONES, r.gamma(2.5, size=30))),
        ("normal-mean", lambda r: (ONES, r.normal(-5, 2, 30))),
        ("normal_unknown_sd", lambda r: (ONES, r.normal(1e6, 30, 30))),
    ],
)
def test_a_true_model_is_seldom_rejected(name, draw):
    p = p_values(name, draw)
    assert (p < 0.05).mean() <= MOST
    assert 0.25 < (p < 0.5).mean() < 0.65


@pytest.mark.parametrize(
    ("name", "draw"),
    [
        ("binomial-probability", lambda r: (ONES * 20, r.binomial(20, r.beta(2, 4, 30)))),
        ("poisson-rate", lambda r: (ONES, r.poisson(r.gamma(2, 4, 30)))),
        ("poisson-rate", lambda r: (ONES, r.binomial(10, 0.8, 30))),
        ("exponential-mean", lambda r: (ONES, r.weibull(2.5, 30))),
        ("exponential-mean", lambda r: censored(r.weibull(3, 30), 1.1)),
        ("normal-mean", lambda r: (ONES, r.normal(0, 4, 30))),
        ("normal_unknown_sd", lambda r: (ONES, r.lognormal(size=30))),
    ],
)
def test_a_false_model_is_usually_rejected(name, draw):
    assert (p_values(name, draw, 25) < 0.05).mean() > 0.8


@pytest.mark.parametrize(
    ("name", "tau"),
    [
        ("poisson-rate", [1, 2, 3, 4]),
        ("poisson-rate", [0] * 9),
        ("binomial-probability", [0, 1] * 5),
        ("normal_unknown_sd", [2] * 9),
    ],
)
def test_data_that_cannot_show_a_misfit_get_no_check(name, tau):
    assert (
        misfit(family(name), Observations("", None, np.ones(len(tau)), np.array(tau, float), False)) is None
    )


@pytest.mark.parametrize(
    ("name", "draw"),
    [
        ("binomial-probability", lambda r, n, f: Sample.of(n, r.binomial(n.astype(int), 0.1 * f))),
        ("poisson-rate", lambda r, n, f: Sample.of(n, r.poisson(0.1 * n * f))),
        ("exponential-mean", lambda r, n, f: Sample.of(n, r.gamma(n, f))),
        ("exponential-mean", lambda r, n, f: Sample.of(r.poisson(0.2 * n * f), n, timed=True)),
        ("normal-mean", lambda r, n, f: Sample.of(n, r.normal(n * f, 2 * n**0.5))),
    ],
)
def test_homogeneity_is_calibrated_and_has_power(name, draw):
    rng, n, checked = np.random.default_rng(6), np.array([5.0, 9, 20, 30, 40, 40]), family(name)

    def p(factors, runs):
        samples = (Sample(*np.broadcast_arrays(*draw(rng, n, factors))) for _ in range(runs))
        return np.array([homogeneity(checked, sample).p_more for sample in samples])

    same = p(1.0, RUNS)
    assert (same < 0.05).mean() <= MOST and 0.35 < (same < 0.5).mean() < 0.65
    assert (p(np.array([1, 1, 1, 1, 1, 6]), 20) < 0.05).mean() > 0.8


def test_homogeneity_with_an_unknown_sd_is_the_f_test():
    groups = {"a": [3.1, 4.2, 2.8], "b": [5.5, 4.9, 6.3, 5.1], "c": [4.0, 4.4]}
    data = {
        "values": [x for xs in groups.values() for x in xs],
        "by": [g for g, xs in groups.items() for _ in xs],
    }
    priors = {"p": {"n0": 1, "y0": 4, "sd0": 1}}
    tables = luckreport.analyse(
        {"family": "normal_unknown_sd", "priors": priors, "datasets": {"d": data}}
    ).tables
    found = tables["homogeneity"].iloc[0]
    assert (found.variance_ratio, found.p) == pytest.approx(tuple(stats.f_oneway(*groups.values())))


def test_rounding_is_not_misfit():
    values = [3] * 6 + [4] * 24 + [5] * 40 + [6] * 24 + [7] * 6  # a normal's shares, to the nearest sd
    scenario = {"family": "normal", "known": {"sd": 1}, "priors": {"p": {"preset": "jeffreys"}}}
    (check,) = (
        luckreport.analyse(scenario | {"datasets": {"d": {"values": values}}})
        .tables["model_check"]
        .itertuples()
    )
    assert check.p > 0.2 and not check.misfit
