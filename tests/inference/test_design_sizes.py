"""Recommended sizes, against a plain enumeration of every size."""

import numpy as np
import pytest
from scipy import special, stats
from trials import BOOKS, JEFFREYS, members, one_arm, rectangle, total, two_arm, typical

import luckreport

BINOMIAL, POISSON, EXPONENTIAL, _, NORMAL = (book.keys for book in BOOKS)
UNIFORM = {"preset": "uniform"}


def enumerated(sizes, powers, risks, power, alpha):
    """n, its risk, n_stable and the first breach, from the chances at every size."""
    sizes, powers, risks = map(np.asarray, (sizes, powers, risks))
    at = np.flatnonzero((powers >= power) & (risks <= alpha))[0]
    stable = max(at, np.flatnonzero(powers < power).max(initial=-1) + 1)
    breach = next(iter(sizes[at:][risks[at:] > alpha]), np.nan)
    return sizes[at], risks[at], sizes[stable], breach


def found(tables):
    (row,) = tables["design_sizes"].itertuples()
    return row.n, row.type_1_error, row.n_stable, row.first_breach


@pytest.mark.parametrize("book", [book for book in BOOKS if book.family != "poisson"], ids=str)
@pytest.mark.parametrize(("end", "factor"), [("above", 1.6), ("below", 0.55)])
def test_one_arm(book, end, factor):
    cut, (n0, tau0) = typical(book), members(book)
    tables = one_arm(
        book.keys, rectangle(book), {"parameter": {end: cut}}, n=5, truth=factor * cut, power=0.831
    )

    def has_power(n):  # the verdict is ordered in τ, so one quantile of τ tells
        rising = (end == "above") == (book.parameter != "rate")
        law = total(book, factor * cut, n)
        posterior = book.conjugate(n0 + n, tau0 + (law.isf(0.831) if rising else law.ppf(0.831)))
        return (posterior.sf(cut) if end == "above" else posterior.cdf(cut)).min() >= 0.8

    passes = np.array([has_power(n) for n in range(1, 80)])
    n, risk, stable, _ = found(tables)
    assert (n, stable) == (passes.argmax() + 1, np.flatnonzero(~passes).max() + 2) and risk < 0.4


@pytest.mark.parametrize(("alpha", "least"), [(None, 59), (0.12, 481), (1, 3)])
@pytest.mark.slow
def test_a_strong_prior_must_earn_its_risk(alpha, least):
    prior, asked = {"n0": [20, 40], "y0": [0.98, 0.995]}, {"parameter": {"above": 0.95}}
    tables = one_arm(BINOMIAL, prior, asked, 0.9, n=50, truth=0.99, power=0.8, alpha=alpha)
    n, failures, n0 = np.arange(1, 700), np.arange(45)[:, None], np.linspace(20, 40, 5)[:, None, None]
    met = (stats.beta.sf(0.95, 0.98 * n0 + n - failures, 0.02 * n0 + failures) >= 0.9).all(axis=0)
    powers, risks = ((stats.binom.pmf(failures, n, p) * met).sum(axis=0) for p in (0.01, 0.05))
    assert found(tables) == pytest.approx(enumerated(n, powers, risks, 0.8, alpha or 0.2), nan_ok=True)
    assert found(tables)[0] == least


def test_a_power_that_is_reached_exactly():
    """One trial: the rule is met after a success, which has the chance 1/2."""
    assert found(one_arm(BINOMIAL, UNIFORM, {"parameter": {"above": 0.4}}, n=1, truth=0.5, power=0.5))[0] == 1


def test_many_trials():
    tables = one_arm(BINOMIAL, JEFFREYS, {"parameter": {"above": 0.3}}, n=5, truth=0.3035, power=0.8)
    n = np.arange(45_000, 52_000)
    k = stats.binom.isf(0.8, n, 0.3035)
    passes = stats.beta.sf(0.3, k + 0.5, n - k + 0.5) >= 0.8
    assert found(tables)[::2] == (n[passes][0], n[~passes][-1] + 1)


@pytest.mark.parametrize("alpha", [1, 0.22])
@pytest.mark.parametrize("truth", [0, 1e-12, 4e-4, 9.5e-4])
@pytest.mark.slow
def test_the_length_of_a_demonstration_test(truth, alpha):
    asked = {"parameter": {"below": 1e-3}}
    tables = one_arm(POISSON, JEFFREYS, asked, n=5, truth=truth, power=0.9, alpha=alpha)
    # Each count is allowed over a range of lengths, in which both chances fall.
    allowed = np.arange(9000)
    opens, closes = (stats.gamma.ppf(0.8, allowed + shape) / 1e-3 for shape in (0.5, 1.5))
    lengths = np.maximum(opens, stats.gamma.isf(alpha, allowed + 1) / 1e-3)
    n = lengths[(lengths < closes) & (stats.poisson.cdf(allowed, truth * lengths) >= 0.9)][0]
    stable = closes[stats.poisson.cdf(allowed, truth * closes) < 0.9].max(initial=n)
    assert found(tables)[::2] == pytest.approx((n, stable), rel=1e-8)


@pytest.mark.parametrize("prior_length", [2e4, 1e6])
def test_a_prior_far_inside_the_event(prior_length):
    """The risk sinks to its limit only after thousands of teeth, or millions."""
    prior, asked = {"gamma": {"shape": 2, "rate": prior_length}}, {"parameter": {"below": 1e-3}}
    tables = one_arm(POISSON, prior, asked, 0.9, n=1000, truth=3e-4, power=0.8)
    n, risk, *_ = found(tables)
    # Each count is allowed over a range of lengths, in which the risk falls.
    allowed = np.arange(max(n // 1000 - 30_000, 0), n // 1000 + 100)
    closes = stats.gamma.ppf(0.9, allowed + 3) / 1e-3 - prior_length
    lengths = stats.gamma.isf(0.2, allowed + 1) / 1e-3
    assert (lengths[:100] > closes[:100]).all()
    assert n == pytest.approx(lengths[lengths < closes][0], rel=1e-9) and risk <= 0.2


def test_the_exposure_that_shows_a_high_rate():
    prior, asked = {"gamma": {"shape": 4, "rate": 2}}, {"parameter": {"above": 1}}
    tables = one_arm(POISSON, prior, asked, n=5, truth=1.3, power=0.8, alpha=0.25)
    n = np.arange(1e-3, 90, 1e-3)
    needed = np.searchsorted(stats.gamma.isf(0.8, np.arange(200) + 4), n + 2)
    powers, risks = (stats.poisson.sf(needed - 1, rate * n) for rate in (1.3, 1))
    assert found(tables) == pytest.approx(enumerated(n, powers, risks, 0.8, 0.25), abs=1.1e-3)


def test_a_risk_that_equals_its_limit_at_every_size():
    """With a flat prior, the rule is a z test."""
    asked = {"parameter": {"above": 0}}
    tables = one_arm(NORMAL, JEFFREYS, asked, 0.975, n=5, truth=0.5, power=0.9, alpha=0.025)
    n = np.ceil((2 * (stats.norm.ppf(0.975) + stats.norm.ppf(0.9)) / 0.5) ** 2)
    assert found(tables) == pytest.approx((n, 0.025, n, np.nan), nan_ok=True)


@pytest.mark.parametrize(("truth", "alpha", "obstacle"), [(1e-4, 0.5, "power"), (1, 0.1, "alpha")])
def test_no_size_will_do(truth, alpha, obstacle):
    tables = one_arm(NORMAL, JEFFREYS, {"parameter": {"above": 0}}, n=5, truth=truth, power=0.8, alpha=alpha)
    assert np.isnan(found(tables)).all() and tables["design_sizes"].limited_by[0] == obstacle


@pytest.mark.parametrize(
    ("sizes", "truth", "control", "alpha"),
    [
        ((9, 9), (0.6, 0.3), [(1, 1)], 0.2),
        ((2, 1), (0.55, 0.3), [(2, 8)], 0.15),
        ((3, 4), (0.3, 0.06), [(1, 9)], 0.2),
        ((1, 1), (0.62, 0.3), [(1, 4), (4, 16)], 0.135),
    ],
)
@pytest.mark.slow
def test_two_binomial_arms(sizes, truth, control, alpha):
    prior = {
        "beta": dict(zip("ab", control[-1], strict=True)),
        "discount": [control[0][1] / control[-1][1], 1],
    }
    design = {"n": [sizes], "truth": [truth], "power": 0.8, "alpha": alpha}
    tables = two_arm(BINOMIAL, [UNIFORM, prior], "difference", {"above": 0}, 0.9, **design)

    def chances(n):
        n_b = -(-n * sizes[1] // sizes[0])
        a, b = np.arange(n + 1)[:, None], np.arange(n_b + 1)
        # Under a flat prior in arm a, the probability that a beats b is a beta-binomial tail.
        sure = [stats.betabinom.pmf(a, n + 1, c + b, d + n_b - b).cumsum(axis=0) for c, d in control]
        met = np.min(sure, axis=0) >= 0.9 - 1e-12
        return [stats.binom.pmf(a[:, 0], n, p) @ met @ stats.binom.pmf(b, n_b, truth[1]) for p in truth]

    n = np.arange(1, 130)
    wanted = enumerated(n, *np.transpose([chances(size) for size in n]), 0.8, alpha)
    assert found(tables)[:3] == pytest.approx(wanted[:3], abs=1e-9)
    assert found(tables)[3] == wanted[3] or (np.isnan(wanted[3]) and not found(tables)[3] < 130)
    assert tables["design_sizes"].n_b[0] == np.ceil(wanted[0] * sizes[1] / sizes[0])


@pytest.mark.slow
def test_the_equivalence_of_two_shares_with_sets_on_both():
    priors = [{"n0": [2, 6], "y0": 0.5}, {"n0": 10, "y0": [0.3, 0.5]}]
    design = {"n": [[9, 9]], "truth": [[0.4, 0.4]], "power": 0.8, "alpha": 0.15}
    tables = two_arm(BINOMIAL, priors, "difference", {"above": -0.3, "below": 0.3}, 0.85, **design)
    x = (np.arange(1000) + 0.5) / 1000

    def chances(n):
        k = np.arange(n + 1)
        in_a = [stats.beta(k[:, None] + half, n - k[:, None] + half) for half in (1, 2, 3)]
        within = np.array([law.cdf(x + 0.3) - law.cdf(x - 0.3) for law in in_a])
        in_b = np.array([stats.beta.pdf(x[:, None], k + a, n - k + 10 - a) / 1000 for a in (3, 5)])
        met = (within[:, None] @ in_b).min(axis=(0, 1)) >= 0.85
        power, *risks = (stats.binom.pmf(k, n, p) @ met @ stats.binom.pmf(k, n, 0.4) for p in (0.4, 0.1, 0.7))
        return power, max(risks)

    n = np.arange(1, 50)
    wanted = enumerated(n, *np.transpose([chances(size) for size in n]), 0.8, 0.15)
    assert found(tables)[:3] == pytest.approx(wanted[:3], abs=1e-9)


@pytest.mark.slow
def test_two_arms_whose_power_comes_and_goes():
    """Rare events: the first tooth that reaches the power is 70 sizes short of the one that keeps it."""
    priors, design = [UNIFORM, {"beta": {"a": 300, "b": 14700}}], {"n": [[9, 9]], "truth": [[0.004, 0.02]]}
    tables = two_arm(BINOMIAL, priors, "difference", {"below": 0}, 0.9, power=0.8, **design)
    n, a, b = np.arange(1, 400)[:, None, None], np.arange(8)[:, None], np.arange(32)
    met = stats.betabinom.pmf(a, n + 1, 300 + b, 14700 + n - b).cumsum(axis=1) <= 0.1
    weights = met * stats.binom.pmf(b, n, 0.02)
    powers, risks = ((stats.binom.pmf(a, n, p) * weights).sum(axis=(1, 2)) for p in (0.004, 0.02))
    assert found(tables) == pytest.approx(enumerated(n.ravel(), powers, risks, 0.8, 0.2), nan_ok=True)
    assert found(tables)[0] == 195


@pytest.mark.slow
def test_two_exposures():
    priors = [{"gamma": {"shape": 1, "rate": 1}}, {"gamma": {"shape": 6, "rate": 2}}]
    design = {"n": [[2, 1]], "truth": [[0.8, 2]], "power": 0.8, "alpha": 0.2}
    tables = two_arm(POISSON, priors, "ratio", {"below": 1}, 0.9, **design)
    n, a, b = np.arange(0.01, 25, 0.01)[:, None, None], np.arange(80)[:, None], np.arange(60)
    opens = special.betaincinv(1 + a, 6 + b, 0.9)  # the share of all exposure that arm a needs
    weights = ((1 + n) / (3 + 1.5 * n) >= opens) * stats.poisson.pmf(b, n)
    powers, risks = ((stats.poisson.pmf(a, rate * n) * weights).sum(axis=(1, 2)) for rate in (0.8, 2))
    wanted = enumerated(n.ravel(), powers, risks, 0.8, 0.2)
    assert found(tables)[:3] == pytest.approx(wanted[:3], abs=0.011) and found(tables)[1] <= 0.2


@pytest.mark.slow
def test_two_normal_arms_with_a_set_of_control_priors():
    priors = [JEFFREYS, {"n0": 30, "y0": [-0.6, -0.4]}]
    design = {"n": [[2, 1]], "truth": [[1, 0]], "power": 0.8, "alpha": 0.14}
    tables = two_arm(NORMAL, priors, "difference", {"above": 0}, 0.9, **design)
    n = np.arange(1, 3000)
    n_b = np.ceil(n / 2)
    share = n_b / (n_b + 30)
    needed = stats.norm.ppf(0.9) * 2 * np.sqrt(1 / n + 1 / (n_b + 30)) - 0.4 * (1 - share)
    powers, risks = (stats.norm.sf(needed, gap, 2 * np.sqrt(1 / n + share**2 / n_b)) for gap in (1, 0))
    assert found(tables) == pytest.approx(enumerated(n, powers, risks, 0.8, 0.14), abs=1e-6, nan_ok=True)


def test_an_event_whose_edge_has_too_many_outcomes_is_refused():
    scenario = {
        "family": "poisson",
        "priors": {"p": {"n0": 1, "y0": 1}},
        "questions": {"q": {"parameter": {"below": 1e30}, "threshold": 0.9}},
        "designs": {"d": {"question": "q", "n": [10], "truth": [1]}},
    }
    with pytest.raises(luckreport.LuckError, match="edge of the rule's event"):
        luckreport.analyse(scenario).html()
