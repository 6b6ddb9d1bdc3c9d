"""Values that others have published, to the digits that they print."""

import pytest

import luckreport
from luckreport import Event


def printed(*texts):
    """Equal to one unit in the last printed digit."""

    def near(text):
        digits, _, exponent = text.partition("e")
        return pytest.approx(float(text), abs=10.0 ** (int(exponent or 0) - len(digits.partition(".")[2])))

    return [near(text) for text in texts]


def analysed(family, prior, data, **keys):
    return luckreport.analyse(
        {"family": family, "priors": {"p": prior}, "datasets": {"d": data}, **keys}
    ).tables


def posterior(table, quantity):
    return (
        table.query(f"stage == 'posterior' and quantity == '{quantity}'").iloc[0][["lower", "upper"]].tolist()
    )


def test_the_r_package_luck():
    """Its test output."""
    normal = luckreport.model("normal", known={"sd": 1}, n0=(1, 25), y0=(3, 4))
    assert [*normal.hdi()[:2]] == printed("1.040036", "5.959964")
    assert [*normal.update(n=10, mean=4).hdi()[:2]] == printed("2.954420", "4.590951")
    rate = luckreport.model("exponential", parameter="rate", n0=(10, 20), y0=(1, 5))
    assert [*rate.hdi()[:2]] == printed("0.09958", "1.76134")


def test_the_case_where_luck_stops_at_a_local_optimum():
    """luck gives 2.0e-4 in hours, and the right end when the same data are in thousands of hours."""
    rate = luckreport.model("exponential", parameter="rate", n0=(8, 600), y0=(1000, 1900))
    assert [rate.update(n=23, mean=8700).hdi().upper] == printed("8.4e-4")


@pytest.mark.parametrize(
    ("family", "prior", "data", "values"),
    [
        pytest.param(
            *("poisson", {"gamma": {"shape": 1.39, "rate": 1.211}}, {"events": 12, "exposure": 1.5038}),
            ("4.93", "2.94", "7.34"),
            id="NUREG/CR-6823 Table 8.2, second-hand",
        ),
        pytest.param(
            *("poisson", {"preset": "jeffreys"}, {"events": 1, "exposure": 4.89}),
            ("0.31", "0.036", "0.80"),
            id="NUREG/CR-6823 Table 6.4, second-hand",
        ),
        pytest.param(
            *("binomial", {"beta": {"a": 1.24, "b": 189075}}, {"successes": 2, "trials": 285}),
            ("1.7e-5", "5.0e-6", "3.5e-5"),
            id="NASA/SP-2009-569 Example 1",
        ),
    ],
)
def test_reliability_handbooks(family, prior, data, values):
    tables = analysed(family, prior, data, level=0.9)
    assert [posterior(tables["estimates"], "mean")[0], *posterior(tables["intervals"], "central")] == printed(
        *values
    )


def test_an_elicited_gamma():
    """NASA/SP-2009-569 Example 10."""
    tables = analysed("poisson", {"elicit": {"5%": 3e-6, "95%": 1e-3}}, {"events": 0, "exposure": 1000})
    assert tables["bounds"].n0_lower.tolist() == printed("2.2e3")


def test_the_bag_of_marbles():
    """Walley 1996, as the R package imprecise101 gives it."""
    bag = luckreport.model("binomial", n0=2, y0=(0, 1)).update(n=6, tau=1)
    assert [*bag.mean()[:2], *bag.probability(Event(0.5))[:2]] == printed(
        "0.125", "0.375", "0.00781", "0.227"
    )


@pytest.mark.parametrize(("n0", "lower"), [(1, "0.946"), (2, "0.815")])
def test_the_ecmo_trial(n0, lower):
    """Analysed in Walley 1996."""
    arms = {"a": {"successes": 9, "trials": 9}, "b": {"successes": 6, "trials": 10}}
    contrast = {arm: {"prior": "p", "dataset": arm} for arm in arms} | {"difference": {"above": 0}}
    prior = {"preset": "near_ignorance", "n0": n0}
    found = analysed("binomial", prior, None, datasets=arms, contrasts={"c": contrast})["contrasts"]
    assert [found.lower[0]] == printed(lower)


def test_common_cause_alpha_factors():
    """Walter's 2013 thesis. It prints 1/37 as the lower bound for two; its own formula gives 1/46."""
    shares = {"one": [0.95, 1], "two": [0, 0.03], "three": [0, 0.015], "four": [0, 0.005]}
    counts = {"counts": {"one": 35, "two": 1, "three": 0, "four": 0}}
    found = analysed("categorical", {"n0": [1, 10], "y0": shares}, counts)["bounds"]
    assert found.yn_lower.tolist() == [*printed("0.967"), pytest.approx(1 / 46), 0, 0]
    assert found.yn_upper[[0, 2, 3]].tolist() == printed("0.978", "0.00326", "0.00109")


def test_a_trial_that_borrows_controls():
    """Schmidli et al. 2014, Table 2 (simulated), as the tests of the R package RBesT give it."""
    scenario = {
        "family": "binomial",
        "priors": {"a": {"beta": {"a": 1, "b": 1}}, "b": {"beta": {"a": 4, "b": 16}}},
        "contrasts": {
            "c": {"a": {"prior": "a"}, "b": {"prior": "b"}, "difference": {"above": 0}, "threshold": 0.975}
        },
        "designs": {"d": {"contrast": "c", "n": [[40, 20]], "truth": [[0.2, 0.2], [0.4, 0.4], [0.5, 0.2]]}},
    }
    found = luckreport.analyse(scenario).tables["designs"]
    assert found.p_met.tolist() == pytest.approx([0.016, 0.137, 0.878], abs=0.007)


def test_the_light_bulbs():
    """The example of the Purdue lecture slides."""
    bulbs = luckreport.model("exponential", n0=2, y0=20).update(
        values=[25, 20, 40, 75, 15, 30, 30, 10, 20, 40]
    )
    assert [bulbs.probability(Event(30)).lower, bulbs.probability(Event(30), 1).lower] == printed(
        "0.3671", "0.3383"
    )
    assert [*bulbs.hdi()[:2]] == printed("14.7", "46.0")
