"""Discounts, strengths that start at 0, and Jeffreys' prior for censored samples."""

import numpy as np
import pytest
from reading import report
from scipy import stats

import luckreport
from luckreport import LuckError
from validation.textbook import TEXTBOOKS

JEFFREYS = {"preset": "jeffreys"}


def tables(prior, data, **keys):
    return luckreport.analyse({**keys, "priors": {"p": prior}, "datasets": {"d": data}}).tables


def bounds(table, stage, quantity):
    row = table[(table.stage == stage) & (table.quantity == quantity)].iloc[0]
    return row.lower, row.upper


@pytest.mark.parametrize("shape", [0.5, 1])
@pytest.mark.parametrize("discount", [[0.1, 0.5], [0, 1]])
def test_a_discount_on_a_prior_without_y0_is_that_of_a_poisson_rate(shape, discount):
    prior, factors = (
        {"gamma": {"shape": shape, "rate": 100}, "discount": discount},
        np.linspace(*discount, 801),
    )
    found = tables(prior, {"failures": 3, "time": 50}, family="exponential", parameter="rate")["estimates"]
    sd = stats.gamma.std(factors * shape + 3, scale=1 / (factors * 100 + 50))
    assert bounds(found, "posterior", "sd") == pytest.approx((sd.min(), sd.max()))
    assert bounds(found, "prior", "mean") == pytest.approx([shape / 100] * 2, rel=1e-5)


@pytest.mark.parametrize(
    ("family", "prior"),
    [
        ("exponential", {"gamma": {"shape": 0.3, "rate": 10}}),
        ("exponential", {"gamma": {"shape": 1, "rate": 10}}),
        ("exponential", {"elicit": {"5%": 10, "95%": 1e5}}),
        ("geometric", {"beta": {"a": 0.5, "b": 2}}),
        ("geometric", {"preset": "uniform"}),
    ],
)
def test_a_discount_never_narrows_a_prior(family, prior):
    def interval(**discount):
        scenario = {"family": family, "priors": {"p": prior | discount}}
        return bounds(luckreport.analyse(scenario).tables["intervals"], "prior", "central")

    (lower, upper), (wider_lower, wider_upper) = interval(), interval(discount=0.3)
    assert wider_lower < lower and wider_upper > upper


@pytest.mark.parametrize(
    ("family", "data"), [("poisson", {"events": 0, "exposure": 5}), ("exponential", {"n": 4, "mean": 2})]
)
def test_a_discount_leaves_an_improper_prior_alone(family, data):
    plain, discounted = (tables(JEFFREYS | more, data, family=family) for more in ({}, {"discount": 0.1}))
    assert discounted["intervals"].equals(plain["intervals"])


@pytest.mark.parametrize("book", TEXTBOOKS, ids=str)
def test_a_strength_from_zero_spans_every_weak_prior(book):
    n0, y0 = np.append(0, np.geomspace(1e-4, 20, 800))[:, None], book.y * np.array([0.6, 0.9])
    law = book.conjugate(n0 + 10, n0 * y0 + 10 * book.y)
    model = luckreport.model(**book.keys, n0=(0, 20), y0=tuple(y0)).update(n=10, mean=book.y)
    assert model.central(0.9)[:2] == pytest.approx((law.ppf(0.05).min(), law.ppf(0.95).max()), rel=1e-5)
    assert model.mean()[:2] == pytest.approx((law.mean().min(), law.mean().max()), rel=1e-6)


def test_limits_at_zero_are_exact():
    normal = tables({"n0": [0, 4], "y0": 1}, {"n": 9, "mean": 3}, family="normal", known={"sd": 2})
    assert bounds(normal["estimates"], "prior", "sd") == (1, np.inf)
    assert bounds(normal["intervals"], "prior", "hdi") == (-np.inf, np.inf)
    assert bounds(normal["estimates"], "posterior", "sd") == pytest.approx((2 / 13**0.5, 2 / 3))
    assert normal["evidence"].lower[0] == -np.inf and normal["bounds"].n0_lower[0] == 0
    none = tables({"beta": {"a": 8, "b": 32}, "discount": [0, 1]}, {"n": 10, "mean": 0}, family="binomial")
    assert bounds(none["estimates"], "posterior", "mean") == (0, pytest.approx(8 / 50))
    assert bounds(none["estimates"], "prior", "sd")[1] == pytest.approx(0.4)
    life = tables({"n0": [0, 4], "y0": [5, 7]}, {"failures": 0, "time": 9}, family="exponential")
    assert bounds(life["estimates"], "prior", "mean") == pytest.approx((5, 7))
    assert bounds(life["estimates"], "posterior", "mean") == (pytest.approx(29 / 4), np.inf)


def test_arrays_may_mix_strengths_from_zero_with_others():
    found = luckreport.model("binomial", n0=(np.array([0, 2]), 10), y0=0.2).update(n=10, tau=7).mean()
    assert found.upper == pytest.approx([0.7, 7.4 / 12])


@pytest.mark.parametrize(
    "prior",
    [
        {"boat": {"n0": [0, 8], "y0": 0.5, "a": 1, "b": 0.3}},
        {"boat": {"n0": [3, 8], "y0": 0.5, "a": 2, "b": 0.8}, "discount": [0, 1]},
        {"polygon": [[0, 0.4], [9, 0.2], [9, 0.7]]},
        {"preset": "near_ignorance", "n0": [0, 2]},
    ],
)
def test_every_shape_may_start_at_zero(prior):
    scenario = {"family": "binomial", "priors": {"p": prior}, "datasets": {"d": {"n": 10, "mean": 1}}}
    scenario["questions"] = {"q": {"parameter": {"above": 0.6}, "threshold": 0.99}}
    assert luckreport.analyse(scenario).tables["bounds"].yn_upper[0] == pytest.approx(1, abs=1e-12)
    assert "almost no strength" in report(scenario)


def test_a_contrast_whose_weakest_priors_leave_an_arm_at_zero():
    priors = {"a": JEFFREYS, "b": {"beta": {"a": 2, "b": 1}, "discount": [0, 1]}}
    contrast = {arm: {"prior": arm, "dataset": arm} for arm in priors} | {"ratio": {"above": 0.7}}
    scenario = {"family": "binomial", "priors": priors, "contrasts": {"c": contrast | {"threshold": 0.6}}}
    found = luckreport.analyse(scenario | {"datasets": {arm: {"values": [0]} for arm in priors}}).tables
    firmest = stats.beta(2, 2).expect(lambda p: stats.beta.sf(0.7 * p, 0.5, 1.5))
    assert (found["contrasts"].lower[0], found["contrasts"].upper[0]) == pytest.approx((firmest, 1), abs=1e-6)
    assert "discount" in set(found["tipping_points"].along)


def test_categories_from_zero():
    prior = {"dirichlet": {"a": 2, "b": 3, "c": 5}, "discount": [0, 1]}
    found = tables(prior, {"counts": {"a": 3, "b": 1, "c": 0}}, family="categorical")
    assert found["bounds"].yn_upper.tolist() == pytest.approx([3 / 4, 4 / 14, 5 / 14])
    assert found["evidence"].lower[0] == -np.inf


@pytest.mark.parametrize("prior", [{"n0": 0, "y0": 0.5}, {"n0": 2, "y0": 0.5, "discount": 0}])
def test_zero_alone_is_refused(prior):
    with pytest.raises(LuckError, match="may start at 0"):
        luckreport.analyse({"family": "binomial", "priors": {"p": prior}})


@pytest.mark.parametrize(
    ("data", "shape"),
    [
        ({"failures": 0, "time": 2303}, 0.5),
        ({"failures": 1, "time": 2303}, 1.5),
        ({"values": [303, 1000, 1000], "failed": [1, 0, 0]}, 1.5),
        ({"values": [303, 1000, 1000], "failed": [1, 1, 1]}, 3),
        ({"values": [303, 1000, 1000]}, 3),
    ],
)
def test_jeffreys_prior_follows_the_sampling(data, shape):
    found = tables(JEFFREYS, data, family="exponential", parameter="rate")
    wanted = stats.gamma.interval(0.95, shape, scale=1 / 2303)
    assert bounds(found["intervals"], "posterior", "central") == pytest.approx(wanted)
    assert found["bounds"].nn_lower[0] == shape - 1
    assert found["sequence"].mean_lower.iloc[-1] == pytest.approx(shape / 2303)


def test_one_test_gets_one_answer_in_a_contrast():
    def probability(family, roles, **keys):
        arms = {"a": dict(zip(roles, (1, 900), strict=True)), "b": dict(zip(roles, (0, 2000), strict=True))}
        contrast = {arm: {"prior": "p", "dataset": arm} for arm in arms} | {"ratio": {"above": 2}}
        scenario = {
            "family": family,
            "priors": {"p": JEFFREYS},
            "datasets": arms,
            "contrasts": {"c": contrast},
        }
        return luckreport.analyse(scenario | keys).tables["contrasts"].lower[0]

    wanted = stats.betaprime.sf(2 * 900 / 2000, 1.5, 0.5)
    assert probability("poisson", ("events", "exposure")) == pytest.approx(wanted)
    assert probability("exponential", ("failures", "time"), parameter="rate") == pytest.approx(wanted)


def test_a_designs_error_is_unbounded_where_it_is_for_no_prior_at_all():
    scenario = {"family": "exponential", "parameter": "rate", "priors": {"p": {"n0": [0, 4], "y0": 1}}}
    scenario["questions"] = {"q": {"parameter": {"above": 1}, "threshold": 0.9}}
    scenario["designs"] = {"d": {"question": "q", "n": [1, 2, 5], "truth": 2}}
    rmse = luckreport.analyse(scenario).tables["designs"].rmse_upper
    estimate = stats.invgamma(5, scale=6 * 2)  # (n + 1) / τ
    assert rmse.tolist() == pytest.approx([np.inf, np.inf, np.hypot(estimate.std(), estimate.mean() - 2)])


def test_a_member_that_predicts_infinite_counts_does_not_hide_the_finite_ones():
    prior = {"beta": {"a": 0.06, "b": 2e6}, "discount": [0.001, 0.8]}
    scenario = {"family": "negative_binomial", "known": {"r": 26}, "level": 0.7, "priors": {"p": prior}}
    lower = luckreport.analyse(scenario).tables["intervals"].query("quantity == 'predictive'").lower.item()
    # At such counts, the count is Gamma(26) / p to many digits.
    p = stats.beta(0.8 * 0.06, 0.8 * 2e6)
    assert stats.gamma(26).expect(lambda total: p.sf(total / lower)) == pytest.approx(0.15, rel=1e-5)
