"""Weights, Δy, Bayes factors and the grade of the spread, against dense grids of SciPy's laws."""

import numpy as np
import pytest
from scipy import stats

import luckreport

RECTANGLE = {"n0": [2, 12], "y0": [0.5, 0.75]}
TRIALS = 16


def binomial_tables(successes, **priors):
    data = {"successes": successes, "trials": TRIALS}
    return luckreport.analyse({"family": "binomial", "priors": priors, "datasets": {"d": data}}).tables


def beta_shapes(n0, y0):
    """Of a grid of members of a rectangle."""
    strength, expectation = np.meshgrid(np.geomspace(*n0, 401), np.linspace(*y0, 401))
    return strength * expectation, strength * (1 - expectation)


def posterior_means(successes):
    a, b = beta_shapes(**RECTANGLE)
    return stats.beta.mean(a + successes, b + TRIALS - successes)


def test_the_data_weight_is_how_far_the_posterior_mean_follows_the_sample_mean():
    slopes = (posterior_means(12) - posterior_means(4)) / ((12 - 4) / TRIALS)
    found = binomial_tables(4, p=RECTANGLE)["bounds"].iloc[0]
    assert (found.data_weight_lower, found.data_weight_upper) == pytest.approx((slopes.min(), slopes.max()))


@pytest.mark.parametrize(
    ("family", "prior", "data", "weights"),
    [
        ("poisson", {"n0": [1, 6], "y0": 2}, {"events": 9, "exposure": 4}, (0.4, 0.8)),
        (
            "exponential",
            {"n0": [1, 7], "y0": 5},
            {"values": [1, 2, 3, 9], "censored": [0, 0, 0, 1]},
            (0.3, 0.75),
        ),
        (
            "binomial",
            {"beta": {"a": 4, "b": 6}, "discount": [0, 1]},
            {"successes": 3, "trials": 10},
            (0.5, 1),
        ),
    ],
    ids=["exposure", "failures", "discount"],
)
def test_the_data_weight_counts_what_the_strength_counts(family, prior, data, weights):
    scenario = {"family": family, "priors": {"p": prior}, "datasets": {"d": data}}
    found = luckreport.analyse(scenario).tables["bounds"].iloc[0]
    assert (found.data_weight_lower, found.data_weight_upper) == pytest.approx(weights)


@pytest.mark.parametrize("successes", [0, 7, 8, 10, 12, 13, 16])
def test_conflict_is_the_width_beyond_that_after_agreeing_data(successes):
    width, agreeing = np.ptp(posterior_means(successes)), np.ptp(posterior_means(10))
    found = binomial_tables(successes, p=RECTANGLE)["bounds"].iloc[0]
    assert found.delta_y == pytest.approx(width)
    assert found.delta_y_conflict == pytest.approx(width - agreeing, abs=1e-12)


def test_only_a_rectangle_has_a_width_due_to_conflict():
    union = {"any_of": [RECTANGLE, {"n0": 30, "y0": 0.9}]}
    found = binomial_tables(0, fixed=RECTANGLE | {"n0": 5}, union=union)["bounds"].set_index("prior")
    assert found.delta_y_conflict["fixed"] == 0 and np.isnan(found.delta_y_conflict["union"])


@pytest.mark.parametrize("successes", [0, 4, 10])  # at 4 and 10, one set's best member is not a corner
def test_a_bayes_factor_ranges_over_both_sets(successes):
    rival = {"n0": [1, 40], "y0": [0.1, 0.3]}
    primary_evidence = stats.betabinom.logpmf(successes, TRIALS, *beta_shapes(**RECTANGLE))
    rival_evidence = stats.betabinom.logpmf(successes, TRIALS, *beta_shapes(**rival))
    (found,) = binomial_tables(successes, primary=RECTANGLE, rival=rival)["bayes_factors"].itertuples()
    assert (found.prior, found.against) == ("rival", "primary")
    assert found.log_lower == pytest.approx(rival_evidence.min() - primary_evidence.max(), abs=1e-5)
    assert found.log_upper == pytest.approx(rival_evidence.max() - primary_evidence.min(), abs=1e-5)


def test_groups_have_their_own_bayes_factors_and_so_has_their_pool():
    priors = {"low": {"gamma": {"shape": 2, "rate": 4}}, "high": {"gamma": {"shape": 9, "rate": 3}}}
    data = {"events": [1, 14], "exposure": [3, 5], "by": ["a", "b"]}
    tables = luckreport.analyse({"family": "poisson", "priors": priors, "datasets": {"d": data}}).tables
    events, exposure = np.array([1, 14, 15]), np.array([3, 5, 8])
    high = stats.nbinom.logpmf(events, 9, 3 / (3 + exposure))
    low = stats.nbinom.logpmf(events, 2, 4 / (4 + exposure))
    for end in ("log_lower", "log_upper"):
        assert [*tables["bayes_factors"][end], *tables["pooled_bayes_factors"][end]] == pytest.approx(
            high - low
        )


@pytest.mark.parametrize(
    ("sd", "grade"),
    [(0.3, "strong"), (1.5, "partial"), (3.5, "none"), (4.5, "none"), (5.5, "none"), (15, "strong")],
)
def test_the_grade_of_the_spread(sd, grade):
    n0, sd0 = np.geomspace(1, 30, 201)[:, None], np.linspace(4, 5, 201)
    # Under a prior, the sum of squares over n0 sd0² is a ratio of two gamma variables.
    law, ratio = stats.betaprime(19 / 2, (n0 + 3) / 2), 19 * sd**2 / (n0 * sd0**2)
    tails = 2 * np.minimum(law.cdf(ratio), law.sf(ratio))
    all_surprised = (tails < 0.05).all(axis=1)  # at each strength
    assert grade == ("strong" if all_surprised.all() else "partial" if all_surprised.any() else "none")

    scenario = {
        "family": "normal_unknown_sd",
        "priors": {"p": {"n0": [1, 30], "y0": [-1, 1], "sd0": [4, 5]}},
        "datasets": {"d": {"n": 20, "mean": 0, "sd": sd}},
    }
    found = luckreport.analyse(scenario).tables["conflict"].iloc[0]
    assert (found.grade, found.spread_grade) == ("none", grade)
    assert found.spread_distance == pytest.approx(abs(sd - np.clip(sd, 4, 5)))
    assert found.spread_tail_p_lower == pytest.approx(tails.min(), rel=1e-4, abs=0)
    assert found.spread_tail_p_upper == pytest.approx(tails.max(), rel=1e-3, abs=0)
