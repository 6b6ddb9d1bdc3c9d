"""Contrasts and tipping points, against integrals of SciPy's laws and against simulation."""

from itertools import product

import mpmath
import numpy as np
import pytest
from scipy import special, stats

import luckreport
from luckreport.inference.verdict import verdict
from validation.textbook import BY_NAME, TEXTBOOKS

STEPS = np.linspace(-3, 3, 301)
SHARES = special.expit(np.pi * np.sinh(STEPS))
WEIGHTS = np.pi * np.cosh(STEPS) * SHARES * (1 - SHARES) * 0.02
VAGUE = {"gamma": {"shape": 0.001, "rate": 0.001}}
JEFFREYS = {"preset": "jeffreys"}
IGNORANT = {"preset": "near_ignorance", "n0": 2}


def below(a, b, x, kind):
    """P(A - B <= x) or P(A / B <= x), integrated over B, which should be the narrower law."""
    values = b.ppf(SHARES)
    return a.cdf(values * x if kind == "ratio" else values + x) @ WEIGHTS


def chance(a, b, event, kind):
    upper = below(a, b, event["below"], kind) if "below" in event else 1
    return upper - (below(a, b, event["above"], kind) if "above" in event else 0)


def contrast_tables(keys, priors, data, kind, event, **more):
    arms = {arm: {"prior": arm, "dataset": arm} for arm in "ab"}
    named = {"priors": dict(zip("ab", priors, strict=True)), "datasets": dict(zip("ab", data, strict=True))}
    return luckreport.analyse({**keys, **named, "contrasts": {"c": {**arms, kind: event, **more}}}).tables


def contrast(*args):
    """Probability, mean and central interval, each as (lower, upper)."""
    return contrast_tables(*args)["contrasts"].query("quantity != 'median'")[["lower", "upper"]].to_numpy()


def kinds(book):
    return ["difference"] if str(book) in ("normal-mean", "lognormal-mu") else ["difference", "ratio"]


@pytest.mark.parametrize(("book", "kind"), [(b, kind) for b in TEXTBOOKS for kind in kinds(b)], ids=str)
@pytest.mark.parametrize("ends", [("above",), ("above", "below")], ids="+".join)
@pytest.mark.slow
def test_contrasts_match_integrals_over_both_sets(book, kind, ends):
    y, (n_a, n_b) = book.y, (10, 30)
    priors = [{"n0": 4, "y0": [0.8 * y, 1.8 * y]}, {"n0": [3, 20], "y0": 1.2 * y}]
    data = [{"n": n_a, "mean": y}, {"n": n_b, "mean": y}]

    def laws(y_a, n0_b):
        y_a, n0_b = (np.reshape(part, (-1, 1)) for part in (y_a, n0_b))
        return book.conjugate(4 + n_a, 4 * y_a + n_a * y), book.conjugate(n0_b + n_b, (1.2 * n0_b + n_b) * y)

    a, b = laws(*np.array([*product(np.linspace(0.8 * y, 1.8 * y, 9), np.geomspace(3, 20, 5))]).T)
    cuts = (0.85, 1.2) if kind == "ratio" else (-0.6 * a.std().mean(), 0.8 * a.std().mean())
    event = dict(zip(ends, cuts, strict=False))
    found = contrast_tables(book.keys, priors, data, kind, event)["contrasts"]
    (probability, mean, _, central), row = found[["lower", "upper"]].to_numpy(), found.iloc[0]
    grid = chance(a, b, event, kind)
    assert probability[0] - 1e-6 < grid.min() and grid.max() < probability[1] + 1e-6
    named = laws([row.lower_y0_a, row.upper_y0_a], [row.lower_n0_b, row.upper_n0_b])
    assert probability == pytest.approx(chance(*named, event, kind), abs=1e-7)
    if len(ends) == 1:
        means = a.mean()[:, 0] * ((1 / b.ppf(SHARES)) @ WEIGHTS) if kind == "ratio" else a.mean() - b.mean()
        assert mean == pytest.approx([means.min(), means.max()], rel=1e-3)
        tails = np.array([below(a, b, central[0], kind).max(), 1 - below(a, b, central[1], kind).min()])
        assert (tails < 0.025 + 1e-7).all() and (tails > 0.0248).all()


def test_two_rectangles_against_simulation():
    rng, event = np.random.default_rng(0), {"below": 0.1}
    priors = [{"n0": [1, 8], "y0": [0.3, 0.6]}, {"n0": [5, 43], "y0": [0.2, 0.3]}]
    data = [{"successes": 14, "trials": 24}, {"successes": 1, "trials": 6}]
    probability, mean, central = contrast({"family": "binomial"}, priors, data, "difference", event)
    a, b = (
        [
            rng.beta(n0 * y0 + k, n0 * (1 - y0) + n - k, 100_000)
            for n0, y0 in product(np.geomspace(*prior["n0"], 3), prior["y0"])
        ]
        for prior, (k, n) in zip(priors, ((14, 24), (1, 6)), strict=True)
    )
    gaps = np.array([x - y for x, y in product(a, b)])
    for found, values in ((probability, (gaps < 0.1).mean(axis=1)), (mean, gaps.mean(axis=1))):
        assert found == pytest.approx([values.min(), values.max()], abs=0.004)
    ends = np.quantile(gaps, [0.025, 0.975], axis=1)
    assert central == pytest.approx([ends.min(), ends.max()], abs=0.005)


@pytest.mark.parametrize(
    ("family", "counts", "kind", "x"),
    [
        ("binomial", (2, 5, 5e8, 1e9), "difference", -0.1),
        ("binomial", (400_020_000, 1e9, 4e8, 1e9), "difference", 1e-5),
        ("binomial", (400_020_000, 1e9, 4e8, 1e9), "ratio", 1.00002),
        ("binomial", (3, 1e9, 2, 2e9), "difference", 1e-9),
        ("binomial", (3, 1e9, 2, 2e9), "ratio", 2),
        ("binomial", (9, 9, 59, 60), "ratio", 0.9),
        ("poisson", (3, 1e12, 2, 2e12), "difference", 1e-12),
        ("poisson", (1e9, 1e-3, 2e9, 2e-3), "difference", 1e7),
    ],
)
def test_narrow_posteriors_and_rare_events(family, counts, kind, x):
    roles, arms = (
        ("events", "exposure") if family == "poisson" else ("successes", "trials"),
        np.reshape(counts, (2, 2)),
    )
    data = [dict(zip(roles, arm, strict=True)) for arm in arms.tolist()]
    a, b = (
        stats.gamma(k + 0.5, 0, 1 / n) if family == "poisson" else stats.beta(k + 0.5, n - k + 0.5)
        for k, n in arms
    )
    probability, _, central = contrast({"family": family}, [JEFFREYS] * 2, data, kind, {"above": x})

    def cdf(x):  # split where a beta's cdf bends, at 1
        kink = b.cdf(1 / x if kind == "ratio" else 1 - x)
        values = b.ppf([kink * SHARES, kink + (1 - kink) * SHARES])
        return [kink, 1 - kink] @ a.cdf(values * x if kind == "ratio" else values + x) @ WEIGHTS

    assert probability == pytest.approx([1 - cdf(x)] * 2, abs=1e-6)
    assert [cdf(end) for end in central] == pytest.approx([0.025, 0.975], abs=1e-6)
    opposite = 1 / x if kind == "ratio" else -x
    assert contrast({"family": family}, [JEFFREYS] * 2, data[::-1], kind, {"below": opposite})[
        0
    ] == pytest.approx(probability, abs=1e-7)


def log_gammas(shape, size, rng):
    """Logs of gamma variables too small for a double."""
    return np.log(rng.gamma(shape + 1, size=size)) - rng.exponential(size=size) / shape


@pytest.mark.parametrize("family", ["poisson", "exponential"])
@pytest.mark.parametrize("first", [0, 3])
def test_vague_priors_with_no_events(family, first):
    roles, power = (("events", "exposure"), 1) if family == "poisson" else (("failures", "time"), -1)
    data = [dict(zip(roles, arm, strict=True)) for arm in ((first, 10), (0, 20))]
    rng = np.random.default_rng(0)
    a, b = (
        power * (log_gammas(k + 0.001, 400_000, rng) - np.log(t + 0.001)) for k, t in ((first, 10), (0, 20))
    )
    exact = float(mpmath.betainc(0.001, first + 0.001, 0, 20.001 / 30.002, regularized=True))
    for kind, x in (("difference", 0), ("ratio", 1)):
        found = contrast({"family": family}, [VAGUE] * 2, data, kind, {"above" if power > 0 else "below": x})[
            0
        ]
        assert found == pytest.approx([exact] * 2, abs=1e-7)
    found = contrast({"family": family}, [VAGUE] * 2, data, "difference", {"above": 0.1})[0]
    assert found == pytest.approx([(a > np.logaddexp(b, np.log(0.1))).mean()] * 2, abs=0.002)


def test_u_shaped_arms():
    rng, arms = np.random.default_rng(0), [{"successes": 0, "trials": 0}] * 2
    a, b = (special.log_expit(np.subtract(*log_gammas(0.001, (2, 400_000), rng))) for _ in arms)
    event = {"above": 0.5, "below": 2}
    found = contrast({"family": "binomial"}, [{"beta": {"a": 0.001, "b": 0.001}}] * 2, arms, "ratio", event)[
        0
    ]
    assert found == pytest.approx([(np.abs(a - b) < np.log(2)).mean()] * 2, abs=0.002)


def test_arms_at_the_edge():
    def found(a, b, kind, event):
        data = [{"successes": k, "trials": 9} for k in (a, b)]
        return contrast({"family": "binomial"}, [IGNORANT] * 2, data, kind, event)

    worst = stats.beta(9, 2)  # against a point mass at 1
    probability, mean, central = found(9, 9, "difference", {"above": -0.1, "below": 0.1})
    assert probability == pytest.approx([worst.sf(0.9), 1], abs=1e-7)
    assert mean == pytest.approx([-2 / 11, 2 / 11])
    assert central == pytest.approx(worst.isf([0.975] * 2) * [1, -1] + [-1, 1])
    probability, mean, central = found(9, 0, "ratio", {"above": 3})
    assert probability == pytest.approx([1 - below(worst, stats.beta(2, 9), 3, "ratio"), 1], abs=1e-4)
    assert (mean[0], mean[1], central[1]) == pytest.approx((9 / 11 * 10, np.inf, np.inf))
    assert found(0, 0, "ratio", {"above": 1}).tolist() == [[0, 1], [0, np.inf], [0, np.inf]]


def test_a_narrow_event_between_the_edges_of_a_wide_set():
    keys, data = {"family": "normal", "known": {"sd": 1e-12}}, [{"n": 1, "mean": 0}] * 2
    priors = [{"n0": 1, "y0": [-700e-12, 1000e-12]}, {"n0": 1, "y0": 0}]
    found = contrast(keys, priors, data, "difference", {"above": 17e-12, "below": 19e-12})[0]
    assert found == pytest.approx([0, 1 - 2 * stats.norm.sf(1)], abs=1e-6)


def test_an_improper_arm_gives_no_numbers():
    data = [{"failures": 0, "time": 10}, {"failures": 1, "time": 20}]
    assert np.isnan(
        contrast({"family": "exponential"}, [{"preset": "uniform"}] * 2, data, "ratio", {"above": 1})
    ).all()


def test_verdicts():
    lower, upper = np.array([[0.9, 0.3 * 3, 0.5, 0.5, np.nan], [1, 1, 0.9, 0.89, np.nan]])
    assert verdict(lower, upper, 0.9).tolist() == ["met", "met", "undecided", "not_met", ""]


@pytest.mark.parametrize("book", TEXTBOOKS, ids=str)
@pytest.mark.parametrize("ends", [("above",), ("below",), ("above", "below")], ids="+".join)
def test_a_prior_on_the_tipping_curve_gives_the_threshold(book, ends):
    cuts = book.conjugate(14, 14 * book.y).ppf([0.1, 0.9])
    event = {end: cuts[int(end == "below")] for end in ends}
    scenario = {
        **book.keys,
        "priors": {"p": {"n0": [1, 8], "y0": [0.8 * book.y, 1.2 * book.y]}},
        "datasets": {"d": {"n": 10, "mean": book.y}},
        "questions": {"q": {"parameter": event, "threshold": 0.7}},
    }
    curve = luckreport.analyse(scenario).tables["tipping"]
    law = book.conjugate(curve.n0 + 10, curve.n0 * curve.y0 + 10 * book.y)
    assert len(curve) > 5
    assert law.cdf(event.get("below", np.inf)) - law.cdf(event.get("above", -np.inf)) == pytest.approx(0.7)


@pytest.mark.parametrize("name", ["binomial-probability", "exponential-rate"])
def test_the_tipping_curve_of_a_contrast(name):
    book = BY_NAME[name]
    data = [{"n": 10, "mean": book.y}] * 2
    priors = [{"n0": 4, "y0": book.y}, {"n0": 4, "y0": [0.9 * book.y, book.y]}]
    curve = contrast_tables(book.keys, priors, data, "ratio", {"above": 0.6}, threshold=0.7)["tipping"]
    n0, y0 = curve.query("arm == 'a'")[["n0", "y0"]].to_numpy().T[..., None]
    a = book.conjugate(n0 + 10, n0 * y0 + 10 * book.y)
    lowest = np.minimum(*(1 - below(a, book.conjugate(14, t * book.y), 0.6, "ratio") for t in (13.6, 14)))
    assert len(n0) > 5
    assert lowest == pytest.approx(0.7)
