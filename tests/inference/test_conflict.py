"""Grades of conflict against SciPy's prior predictive laws, and what reports say of them."""

from pathlib import Path

import numpy as np
import pytest
from reading import findings, report
from scipy import optimize, stats

import luckreport

WALTER = {"n0": [1, 8], "y0": [0.7, 0.8]}
NONE_OF_16 = {"successes": 0, "trials": 16}


def scenario(prior, data, family="binomial", **keys):
    return {"family": family, "priors": {"p": prior}, "datasets": {"d": data}, **keys}


def conflict(*args, **keys):
    return luckreport.analyse(scenario(*args, **keys)).tables["conflict"].iloc[0]


def tail_probability(family, n0, y0, n, tau):
    if family in ("binomial", "poisson"):
        law = stats.betabinom(n, n0 * y0, n0 * (1 - y0)) if family == "binomial" else None
        law = law or stats.nbinom(n0 * y0, n0 / (n0 + n))
        return 2 * np.minimum(law.cdf(tau), law.sf(tau - 1))
    law = stats.norm(n * y0, np.sqrt(n + n * n / n0))
    law = law if family == "normal" else stats.betaprime(n, n0 + 1, scale=n0 * y0)
    return 2 * np.minimum(law.cdf(tau), law.sf(tau))


@pytest.mark.parametrize("family", ["binomial", "poisson", "exponential", "normal"])
@pytest.mark.slow
def test_grades_match_a_grid_of_the_set(family):
    rng, seen = np.random.default_rng(3), set()
    for _ in range(25):
        n0 = np.sort(10 ** rng.uniform(-0.5, 2, 2)) + np.array([0, 2])
        y0, n = np.sort(rng.uniform(0.1, 0.9, 2)), int(rng.integers(5, 40))
        tau = np.ceil(
            n * rng.choice([rng.uniform(), rng.uniform() ** 4]) * (1 if family == "binomial" else 3)
        )
        prior, known = {"n0": n0.tolist(), "y0": y0.tolist()}, {"sd": 1} if family == "normal" else {}
        found = conflict(prior, {"n": n, "mean": f"{tau:g}/{n}"}, family, known=known)
        strengths = np.geomspace(*n0, 120)
        tails = tail_probability(family, strengths[:, None], np.linspace(*y0, 9), n, tau)
        surprised = (tails < 0.05).all(axis=1) & (not y0[0] <= tau / n <= y0[1])
        assert found.grade == ("strong" if surprised.all() else "partial" if surprised.any() else "none")
        if found.grade == "partial":
            first = surprised.argmax()
            assert strengths[max(first - 1, 0)] <= found.surprised_from_n0 <= strengths[first]
        else:
            assert np.isnan(found.surprised_from_n0)
        seen.add(found.grade)
    assert seen == {"none", "partial", "strong"}


def test_walters_example_is_a_partial_conflict():
    least = optimize.brentq(lambda n0: tail_probability("binomial", n0, 0.7, 16, 0) - 0.05, 1, 8)
    assert conflict(WALTER, NONE_OF_16).surprised_from_n0 == pytest.approx(least)
    assert "every prior in the set that is worth more than 1.47 trials" in findings(
        scenario(WALTER, NONE_OF_16)
    )


def test_the_share_borrowed_is_named():
    prior = {"beta": {"a": 11, "b": 32}, "discount": [0.1, 1]}
    least = optimize.brentq(lambda n0: tail_probability("binomial", n0, 11 / 43, 16, 0) - 0.05, 4.3, 43)
    share = np.ceil(1000 * least / 43) / 10
    assert f"({share}% of its full strength)" in findings(scenario(prior, NONE_OF_16))


def test_where_only_weak_priors_are_surprised_the_firm_ones_are_not_blamed():
    """A gamma with a tiny shape expects no events at all."""
    case = scenario({"n0": [0.001, 50], "y0": 1}, {"events": 12, "exposure": 10}, "poisson")
    found = luckreport.analyse(case).tables["conflict"].iloc[0]
    assert (found.grade, found.surprised_from_n0) == ("partial", 0.001)
    assert tail_probability("poisson", 50, 1, 10, 12) > 0.05 and "but not at the firmest" in findings(case)


@pytest.mark.parametrize(
    "prior",
    [
        {"preset": "uniform"},
        {"preset": "near_ignorance", "n0": 30},
        {"preset": "jeffreys", "discount": 0.5},
        {"beta": {"a": 0.5, "b": 1}},
        {"n0": 1, "y0": [0, 1]},
        {"any_of": [{"preset": "uniform"}, {"preset": "jeffreys"}]},
    ],
)
def test_a_prior_that_claims_nothing_is_not_graded(prior):
    assert conflict(prior, {"successes": 8, "trials": 17411}).grade == ""


def test_a_preset_for_categories_is_not_graded():
    case = scenario({"preset": "uniform"}, {"counts": {"a": 900, "b": 0, "c": 0, "d": 1}}, "categorical")
    assert set(luckreport.analyse(case).tables["conflict"].grade) == {""}


@pytest.mark.parametrize(
    ("other", "grade"),
    [
        ({"beta": {"a": 30, "b": 10}}, "strong"),
        ({"beta": {"a": 1, "b": 20}}, "partial"),
        ({"preset": "uniform"}, "partial"),
    ],
)
def test_a_union_has_the_grade_that_its_parts_share(other, grade):
    assert conflict({"any_of": [{"beta": {"a": 20, "b": 10}}, other]}, NONE_OF_16).grade == grade


def test_a_vague_part_raises_no_alarm_in_a_union():
    prior = {"any_of": [{"beta": {"a": 1, "b": 20}}, {"preset": "uniform"}]}
    assert conflict(prior, NONE_OF_16).grade == "none"


def test_the_spread_is_graded_and_named_apart():
    prior, data = {"n0": [1, 30], "y0": [-1, 1], "sd0": [4, 5]}, {"n": 20, "mean": 0, "sd": 1.5}
    case = scenario(prior, data, "normal_unknown_sd")

    def tail(n0):  # the squares over n0 sd0² are a ratio of two gamma variables
        return 2 * stats.betaprime.cdf(19 * 1.5**2 / (n0 * 4**2), 19 / 2, (n0 + 3) / 2)

    found = luckreport.analyse(case).tables["conflict"].iloc[0]
    assert (found.grade, found.spread_grade) == ("none", "partial")
    assert tail(found.spread_surprised_from_n0) == pytest.approx(0.05)
    assert "a partial conflict between the data and p. It is about the standard deviation" in findings(case)


def test_surprised_members_are_not_denied():
    text = findings(Path(__file__).parents[2] / "config/scenarios/alpha-factors.yaml")
    assert "unlikely under some priors within Cautious" in text


def test_a_fixed_strength_fixes_only_the_range_of_y():
    text = report(
        scenario({"n0": 10, "y0": 0, "sd0": 1}, {"n": 10, "mean": 10, "sd": 1}, "normal_unknown_sd")
    )
    assert (
        "cannot widen Δy" in text and "posterior cannot widen" not in text and "no more cautious" not in text
    )


def test_censored_times_are_not_called_a_mean_lifetime():
    data = {"values": [50, 900, 900, 900, 900], "censored": [0, 1, 1, 1, 1]}
    text = report(scenario({"n0": [20, 80], "y0": [100, 200]}, data, "exponential"))
    assert "1 failure in a total of 3,650" in text and "observed mean lifetime" not in text


def test_time_without_failures_gives_the_prior_no_share_of_everything():
    case = scenario({"n0": [1, 8], "guess": [800, 1200]}, {"failures": 0, "time": 2303}, "exponential")
    assert np.isnan(luckreport.analyse(case).tables["bounds"].data_weight_lower[0])
    assert "100%" not in report(case)
