"""Operating characteristics, against enumeration, closed forms and simulation."""

from itertools import product

import numpy as np
import pytest
from scipy import special, stats
from trials import BOOKS, JEFFREYS, N0, members, one_arm, outcomes, rectangle, two_arm, typical

import luckreport
from validation.textbook import BY_NAME


def verdicts(chances):
    """From the members' probabilities, on the last axis."""
    met, not_met = chances.min(axis=-1) >= 0.8, chances.max(axis=-1) < 0.8
    return {"met": met, "undecided": ~met & ~not_met, "not_met": not_met}


def covered(ranges, name, tau):
    own = ranges[ranges.verdict == name]
    return ((tau[:, None] >= own.tau_from.to_numpy()) & (tau[:, None] <= own.tau_to.to_numpy())).any(axis=1)


def tails(book, n0, tau0, n, tau):
    """Both prior predictive tails of τ."""
    if book.discrete:
        law = (
            stats.betabinom(n, tau0, n0 - tau0)
            if book.family == "binomial"
            else stats.nbinom(tau0, n0 / (n0 + n))
        )
        return law.cdf(tau), law.sf(tau - 1)
    law = stats.norm(n * tau0 / n0, 2 * np.sqrt(n + n * n / n0))
    law = law if book.family == "normal" else stats.betaprime(n, n0 + 1, scale=tau0)
    return law.cdf(tau), law.sf(tau)


@pytest.mark.parametrize("book", BOOKS, ids=str)
@pytest.mark.parametrize("ends", [{"above": 0.8}, {"below": 1.3}, {"above": 0.4, "below": 1.9}], ids="+".join)
def test_one_arm(book, ends):
    n, event = 12, {end: factor * typical(book) for end, factor in ends.items()}
    truths = [factor * typical(book) for factor in (0.3, 1, 2.1)]
    tables = one_arm(book.keys, rectangle(book), {"parameter": event}, n=n, truth=truths)
    n0, y0 = np.array([*product(N0, np.linspace(*rectangle(book)["y0"], 2 if len(ends) == 1 else 7))]).T
    tolerance = 1e-9 if book.discrete else 2e-3
    for row in tables["designs"].itertuples():
        tau, weights = outcomes(book, row.truth, n, 800)
        law = book.conjugate(n0 + n, n0 * y0 + tau[:, None])
        found = verdicts(law.cdf(event.get("below", np.inf)) - law.cdf(event.get("above", -np.inf)))
        for name, holds in found.items():
            assert getattr(row, f"p_{name}") == pytest.approx(weights @ holds, abs=tolerance)
            if name != "undecided":
                assert weights @ (covered(tables["design_boundaries"], name, tau) != holds) < tolerance


@pytest.mark.parametrize("book", BOOKS, ids=str)
@pytest.mark.slow
def test_conflict_coverage_width_bias_and_error(book):
    n, truths, (n0, tau0) = 12, [factor * typical(book) for factor in (0.1, 1, 2.3)], members(book)
    found = one_arm(book.keys, rectangle(book), {"parameter": {"above": truths[1]}}, n=n, truth=truths)[
        "designs"
    ]
    tolerance = 1e-6 if book.discrete else 2e-3
    for row in found.itertuples():
        tau, weights = outcomes(book, row.truth, n, 1500)
        surprise = 2 * np.minimum(*(tail.max(axis=1) for tail in tails(book, n0, tau0, n, tau[:, None])))
        assert row.p_strong_conflict == pytest.approx(weights @ (surprise < 0.05), abs=tolerance)
        lower, upper = luckreport.model(**book.keys, **rectangle(book)).update(n=n, tau=tau).hdi()[:2]
        assert row.coverage == pytest.approx(
            weights @ ((lower <= row.truth) & (row.truth <= upper)), abs=tolerance
        )
        assert row.expected_width == pytest.approx(weights @ (upper - lower), rel=tolerance)
        strength, y0 = np.array([*product(N0, np.linspace(*rectangle(book)["y0"], 11))]).T
        nn, taun = strength + n, strength * y0 + tau[:, None]
        errors = ((nn + 1) / taun if str(book) == "exponential-rate" else taun / nn) - row.truth
        bias, rmse = weights @ errors, np.sqrt(weights @ errors**2)
        assert (row.bias_lower, row.bias_upper) == pytest.approx(
            (bias.min(), bias.max()), abs=2e-3 * rmse.max()
        )
        assert (row.rmse_lower, row.rmse_upper) == pytest.approx((rmse.min(), rmse.max()), rel=5e-3)


def test_errors_with_heavy_tails():
    """Under Jeffreys' prior the posterior mean of the rate is n / τ, an inverse gamma."""
    keys = BY_NAME["exponential-rate"].keys
    one, two, three = one_arm(keys, JEFFREYS, {"parameter": {"above": 1}}, n=[1, 2, 3], truth=2)[
        "designs"
    ].itertuples()
    assert np.isposinf([one.expected_width, one.bias_upper, two.rmse_upper]).all()
    assert two.bias_upper == pytest.approx(stats.invgamma.mean(2, scale=4) - 2)
    assert three.rmse_upper == pytest.approx(np.hypot(stats.invgamma.std(3, scale=6), 1))
    assert np.isnan(three.p_strong_conflict)


def test_a_rule_about_future_data():
    book, (n0, tau0) = BOOKS[0], members(BOOKS[0])
    found = one_arm(book.keys, rectangle(book), {"next": {"trials": 10, "at_least": 3}}, n=20, truth=0.45)[
        "designs"
    ]
    k = np.arange(21)[:, None]
    for name, holds in verdicts(stats.betabinom.sf(2, 10, tau0 + k, n0 - tau0 + 20 - k)).items():
        assert found[f"p_{name}"][0] == pytest.approx(stats.binom.pmf(k[:, 0], 20, 0.45) @ holds)


@pytest.mark.parametrize(
    ("book", "kind", "end"),
    [
        case
        for case in product(BOOKS, ("difference", "ratio"), ("above", "below"))
        if case[:2] != (BOOKS[4], "ratio")
    ],
    ids=str,
)
@pytest.mark.slow
def test_two_arms(book, kind, end):
    y, middle, sizes, sign = book.y, typical(book), (5, 9), 1 if end == "above" else -1
    x = 1 - 0.2 * sign if kind == "ratio" else -0.2 * sign * middle
    priors = [{"n0": 3, "y0": y}, {"n0": 6, "y0": [0.8 * y, 1.2 * y]}]
    truths = [[middle, middle], [middle * (1 + 0.4 * sign), middle]]
    tables = two_arm(book.keys, priors, kind, {end: x}, n=[sizes], truth=truths)
    steps = np.linspace(-2.5, 2.5, 41)
    shares = special.expit(np.pi * np.sinh(steps))

    def chances(tau_a, tau_b):
        b = book.conjugate(15, (6 * y * np.array([0.8, 1.2]) + tau_b[..., None])[..., None]).ppf(shares)
        a = book.conjugate(8, 3 * y + tau_a[..., None, None])
        below = np.average(
            a.cdf(b * x if kind == "ratio" else b + x), -1, np.cosh(steps) * shares * (1 - shares)
        )
        return 1 - below if end == "above" else below

    for row in tables["designs"].itertuples():
        (tau_a, weight_a), (tau_b, weight_b) = (
            outcomes(book, row.truth, 5, 61),
            outcomes(book, row.truth_b, 9, 40),
        )
        for name, holds in verdicts(chances(tau_a[:, None], tau_b)).items():
            wanted = weight_a @ holds @ weight_b
            assert getattr(row, f"p_{name}") == pytest.approx(wanted, abs=1e-9 if book.discrete else 5e-3)
    ranges = tables["design_boundaries"]
    for row in ranges.iloc[:: len(ranges) // 5].itertuples():
        inside = np.array([tau for tau in (row.tau_from, row.tau_to) if 0 < tau < np.inf])
        found = chances(inside, np.array(row.tau_b))
        if book.discrete:
            assert verdicts(found)[row.verdict].all()
        else:
            assert (found.min(-1) if row.verdict == "met" else found.max(-1)) == pytest.approx(0.8, abs=1e-5)


def test_two_normal_arms_in_closed_form():
    """With flat priors, the rule is a z test."""
    tables = two_arm(
        BOOKS[4].keys, [JEFFREYS] * 2, "difference", {"above": 0}, n=[[40, 20]], truth=[[1, 0]], power=0.9
    )

    def power(a, b):
        return stats.norm.sf(stats.norm.ppf(0.8) - 1 / (2 * np.sqrt(1 / a + 1 / b)))

    assert tables["designs"].p_met[0] == pytest.approx(power(40, 20), abs=1e-6)
    n = next(n for n in range(1, 99) if power(n, np.ceil(n / 2)) >= 0.9)
    assert tables["design_sizes"].iloc[0][["n", "n_b"]].tolist() == [n, np.ceil(n / 2)]


def test_two_exponential_arms_in_closed_form():
    """With Jeffreys' priors, the rule is an F test."""
    tables = two_arm(BOOKS[2].keys, [JEFFREYS] * 2, "ratio", {"above": 1}, n=[[7, 12]], truth=[[3e9, 2e9]])
    assert tables["designs"].p_met[0] == pytest.approx(
        stats.f.sf(stats.f.ppf(0.8, 14, 24) / 1.5, 14, 24), abs=1e-6
    )


def test_an_equivalence_that_has_only_just_become_possible():
    """The posterior sd is 0.2, and the threshold is reached only with a mean within 0.0005 of 0.41."""
    threshold = stats.norm.cdf(0.2995, scale=0.2) - stats.norm.cdf(-0.3005, scale=0.2)
    asked = {"parameter": {"above": 0.11, "below": 0.71}}
    tables = one_arm(BOOKS[-1].keys, {"n0": 7, "y0": 0}, asked, threshold, n=93, truth=0.3)
    exact = np.diff(stats.norm.cdf([40.95, 41.05], 93 * 0.3, 2 * 93**0.5))[0]
    assert tables["designs"].p_met[0] == pytest.approx(exact, rel=1e-3)
