"""Looks, assurance, data so far, several criteria and two ends, against enumeration and quadrature."""

from queue import SimpleQueue
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import integrate, optimize, stats
from trials import BOOKS, JEFFREYS, one_arm, two_arm

import luckreport
from luckreport import progress
from luckreport.errors import LuckError
from luckreport.inference.designs.edge_curve import EdgeCurve
from validation import trials as sweep

BINOMIAL, POISSON, EXPONENTIAL, _, NORMAL = (book.keys for book in BOOKS)
UNIFORM = {"preset": "uniform"}
ROBUST = {"beta": {"a": 6, "b": 14}, "robust": [0.1, 0.5]}


def test_the_boundaries_of_the_bnt162b2_protocol():
    """Protocol C4591001, Table 5: at most 6, 15, 25, 35 and 53 of the cases may be in the vaccine arm."""
    prior, asked = {"beta": {"a": 0.700102, "b": 1}}, {"parameter": {"below": "7/17"}}
    rules = {"looks": [32, 62, 92, 120], "efficacy": 0.995, "futility": {"predictive": 0.05}}
    tables = one_arm(BINOMIAL, prior, asked, 0.986, n=164, truth="7/17", **rules)
    assert tables["design_looks"].efficacy_to.tolist() == [6, 15, 25, 35]
    assert tables["design_looks"].futility_at_least.tolist()[:3] == [15, 26, 35]
    assert tables["design_boundaries"].query("verdict == 'met'").tau_to.item() == 53
    assert tables["design_risks"].type_1_error[0] == pytest.approx(0.021, abs=5e-4)


def test_looks_at_lifetimes():
    """With one lifetime between the looks, their density jumps at 0."""
    rules = {"looks": [1, 2], "efficacy": 0.9, "futility": {"posterior": 0.3}}
    tables = one_arm(EXPONENTIAL, JEFFREYS, {"parameter": {"above": 1}}, n=4, truth=2.5, **rules)
    (low1, low2), (high1, high2) = stats.gamma.ppf([[0.3], [0.9]], [1, 2])

    def density(total):
        """After the second look, of trials that did not stop at the first."""
        return (min(total, high1) - low1) * np.exp(-total / 2.5) / 2.5**2

    def passes(total):
        return density(total) * stats.gamma.sf(stats.gamma.ppf(0.8, 4) - total, 2, scale=2.5)

    early = [np.exp(-high1 / 2.5), integrate.quad(density, high2, np.inf)[0]]
    late, _ = integrate.quad(passes, low2, high2, points=[high1])
    assert tables["design_looks"].p_efficacy.tolist() == pytest.approx(early, abs=1e-8)
    assert tables["designs"].p_met[0] == pytest.approx(sum(early) + late, abs=1e-8)


def test_looks_at_two_normal_arms():
    """Under flat priors each rule is a z test, and the two differences are jointly normal."""
    rules = {"looks": [[10, 12]], "efficacy": 0.99, "futility": {"predictive": 0.2}}
    design = {"n": [[40, 25]], "truth": [[1.2, 0.3]], **rules}
    tables = two_arm(NORMAL, [JEFFREYS] * 2, "difference", {"above": 0}, 0.95, **design)
    early, late = 2 * np.sqrt(1 / 10 + 1 / 12), 2 * np.sqrt(1 / 40 + 1 / 25)
    between, needed = np.sqrt(early**2 - late**2), stats.norm.ppf(0.95) * late
    futile, sure = needed + stats.norm.ppf(0.2) * between, stats.norm.ppf(0.99) * early
    first, share = stats.norm(0.9, early), (late / early) ** 2

    def passes(x):
        return first.pdf(x) * stats.norm.sf(needed, 0.9 + share * (x - 0.9), late * np.sqrt(1 - share))

    met = first.sf(sure) + integrate.quad(passes, futile, sure)[0]
    assert tables["design_looks"].p_futility[0] == pytest.approx(first.cdf(futile), abs=1e-8)
    assert tables["designs"].p_met[0] == pytest.approx(met, abs=1e-8)
    assert tables["designs"].expected_n[0] == pytest.approx(22 + 43 * (first.cdf(sure) - first.cdf(futile)))


def test_looks_at_two_normal_arms_under_a_set():
    """The deciding prior changes with the control's mean, which puts a corner in the boundary."""
    design = {"n": [[30, 30]], "truth": [[1.5, 0.2]], "looks": [[12, 12]], "efficacy": 0.99}
    priors = [JEFFREYS, {"any_of": [{"n0": 2, "y0": 0}, {"n0": 20, "y0": 0}]}]
    tables = two_arm(NORMAL, priors, "difference", {"above": 0}, **design)

    def needed(mean_b, n0):
        return 12 * mean_b / (12 + n0) + stats.norm.ppf(0.99) * 2 * np.sqrt(1 / 12 + 1 / (12 + n0))

    def stops(b):
        return stats.norm.pdf(b, 0.2, 2 / 12**0.5) * stats.norm.sf(
            max(needed(b, 2), needed(b, 20)), 1.5, 2 / 12**0.5
        )

    corner = optimize.brentq(lambda b: needed(b, 2) - needed(b, 20), -5, 5)
    exact, _ = integrate.quad(stops, -6, 6, points=[corner])
    assert tables["design_looks"].p_efficacy[0] == pytest.approx(exact, abs=1e-7)


def robust_members(successes, n):
    """For both ends of ROBUST's weight, its posterior parts as (weight, a, b)."""
    for w in (0.1, 0.5):
        parts = [(1 - w, 6, 14), (w, 1, 1)]
        evidence = [share * stats.betabinom.pmf(successes, n, a, b) for share, a, b in parts]
        yield [
            (e / sum(evidence), a + successes, b + n - successes)
            for e, (_, a, b) in zip(evidence, parts, strict=True)
        ]


def test_assurance_and_conditional_power_under_a_robust_set():
    scenario = {
        **BINOMIAL,
        "priors": {"p": ROBUST},
        "datasets": {"so_far": {"successes": 7, "trials": 15}},
        "questions": {"q": {"parameter": {"above": 0.3}, "threshold": 0.9}},
        "designs": {"d": {"question": "q", "n": 40, "given": "so_far", "assurance": "p", "truth": 0.5}},
    }
    tables, more = luckreport.analyse(scenario).tables, np.arange(26)
    sure = [sum(w * stats.beta.sf(0.3, a, b) for w, a, b in parts) for parts in robust_members(7 + more, 40)]
    met = np.min(sure, axis=0) >= 0.9
    hopes = [
        sum(w * stats.betabinom.pmf(more, 25, a, b) for w, a, b in parts) @ met
        for parts in robust_members(7, 15)
    ]
    assert tables["assurance"].iloc[0][["lower", "upper"]].tolist() == pytest.approx(sorted(hopes))
    assert tables["designs"].p_met[0] == pytest.approx(stats.binom.pmf(more, 25, 0.5) @ met)
    assert tables["design_boundaries"].query("verdict == 'met'").tau_from.item() == 7 + met.argmax()


def test_assurance_with_a_look_under_a_prior_with_a_long_tail():
    design = {"n": 8, "looks": [3], "futility": {"posterior": 0.3}, "assurance": "p"}
    prior, k = {"gamma": {"shape": 0.5, "rate": 1e-4}}, np.arange(60)
    found = one_arm(POISSON, prior, {"parameter": {"above": 2}}, **design)["assurance"].lower[0]
    goes_on, needed = (stats.gamma.sf(2, k + 0.5, scale=1 / (n + 1e-4)) >= c for n, c in ((3, 0.3), (8, 0.8)))
    first = stats.nbinom(0.5, 1e-4 / 3.0001)
    later = stats.nbinom.sf(needed.argmax() - k - 1, k + 0.5, 3.0001 / 8.0001)
    assert found == pytest.approx(first.pmf(k) @ (goes_on * later) + first.sf(k[-1]), abs=1e-9)


@pytest.mark.parametrize("looks", [{}, {"looks": [[2, 2]]}], ids=["fixed", "a look that never stops it"])
def test_a_tail_with_too_many_outcomes_widens_the_assurance(looks):
    wide = {"lognormal": {"median": 2, "error_factor": 6 if looks else 30}}
    priors = {"flat": JEFFREYS, "firm": {"gamma": {"shape": 4, "rate": 4}}, "wide": wide}
    rule = {"a": {"prior": "flat"}, "b": {"prior": "flat"}, "ratio": {"below": 1}, "threshold": 0.9}
    design = {"contrast": "c", "n": [[5, 5]], "assurance": ["firm", "wide"], **looks}
    scenario = {"family": "poisson", "priors": priors, "contrasts": {"c": rule}, "designs": {"d": design}}
    (found,) = luckreport.analyse(scenario).tables["assurance"].itertuples()
    a, b, z = np.arange(80)[:, None], np.arange(200), np.linspace(-9, 9, 4001)[:, None]
    rates = 2 * wide["lognormal"]["error_factor"] ** (z / stats.norm.ppf(0.95))
    in_b = np.trapezoid(stats.poisson.pmf(b, 5 * rates) * stats.norm.pdf(z), z, axis=0)
    fails = stats.beta.cdf(0.5, a + 0.5, b + 0.5) < 0.9
    exact = 1 - stats.nbinom.pmf(a[:, 0], 4, 4 / 9) @ fails @ in_b
    assert found.lower < exact < found.upper < found.lower + 3e-4


def test_one_arm_takes_assurance_from_a_meta_analysis_of_two_studies():
    """Its tail holds billions of counts. A look that never stops the trial must change nothing."""
    prior = {"meta_analysis": {"events": [3, 7], "exposure": [2, 3], "heterogeneity": 1}}
    fixed, staged = (
        one_arm(POISSON, prior, {"parameter": {"below": 2}}, n=60, assurance="p", **looks)["assurance"]
        for looks in ({}, {"looks": [20]})
    )
    assert staged.lower[0] == pytest.approx(fixed.lower[0], abs=1e-7) and 0.3 < fixed.lower[0] < 0.6


def test_assurance_for_two_normal_arms():
    priors = [{"n0": 4, "y0": [0.5, 1]}, {"n0": 10, "y0": 0}]
    tables = two_arm(NORMAL, priors, "difference", {"above": 0}, n=[[30, 20]], assurance=["a", "b"])
    needed = stats.norm.ppf(0.8) * 2 * np.sqrt(1 / 34 + 1 / 30) - 4 * 0.5 / 34
    spread = 2 * np.sqrt((30 / 34) ** 2 * (1 / 4 + 1 / 30) + (20 / 30) ** 2 * (1 / 10 + 1 / 20))
    exact = stats.norm.sf(needed, np.array([0.5, 1]) * 30 / 34, spread)
    assert tables["assurance"].iloc[0][["lower", "upper"]].tolist() == pytest.approx(exact, abs=1e-8)
    assert "designs" not in tables


def test_equivalence_of_two_shares():
    priors = [UNIFORM, {"n0": 20, "y0": [0.25, 0.35]}]
    design = {"n": [[30, 22]], "truth": [[0.3, 0.3], [0.1, 0.15]]}
    tables = two_arm(BINOMIAL, priors, "difference", {"above": -0.2, "below": 0.15}, **design)
    a, b, p = np.arange(31)[:, None], np.arange(23)[:, None], (np.arange(4000) + 0.5) / 4000
    shapes = [(c, 20 - c) for c in np.linspace(5, 7, 11)]
    window = stats.beta.cdf(p + 0.15, a + 1, 31 - a) - stats.beta.cdf(p - 0.2, a + 1, 31 - a)
    sure = np.array([window @ stats.beta.pdf(p, c + b, d + 22 - b).T / 4000 for c, d in shapes]) >= 0.8

    def chance(holds, truth_a, truth_b):
        return (stats.binom.pmf(a.T, 30, truth_a) @ holds @ stats.binom.pmf(b, 22, truth_b)).item()

    for row in tables["designs"].itertuples():
        assert row.p_met == pytest.approx(chance(sure.all(axis=0), row.truth, row.truth_b))
        assert row.p_not_met == pytest.approx(chance(~sure.any(axis=0), row.truth, row.truth_b))
    worse = max(chance(sure.all(axis=0), end, 0.3) for end in (0.1, 0.45))
    assert tables["design_risks"].set_index("truth_b").type_1_error[0.3] == pytest.approx(worse)


def test_the_size_for_equivalence_of_two_means():
    design = {"n": [[5, 5]], "truth": [[0.2, 0]], "power": 0.8}
    tables = two_arm(NORMAL, [JEFFREYS] * 2, "difference", {"above": -1, "below": 1}, 0.95, **design)

    def power(n):
        se = 2 * np.sqrt(2 / n)
        reach = optimize.brentq(lambda x: stats.norm.cdf(1, x, se) - stats.norm.cdf(-1, x, se) - 0.95, 0, 1)
        return stats.norm.cdf(reach, 0.2, se) - stats.norm.cdf(-reach, 0.2, se)

    assert tables["design_sizes"].n[0] == next(n for n in range(40, 200) if power(n) >= 0.8)


@pytest.mark.parametrize(
    "questions",
    [[({"above": 0.3, "below": 0.6}, 0.9)], [({"above": 0.3}, 0.95), ({"above": 0.42}, 0.55)]],
    ids=["two ends", "two criteria"],
)
def test_the_size_for_one_share(questions):
    stated = {f"q{i}": {"parameter": event, "threshold": c} for i, (event, c) in enumerate(questions)}
    design = {"question": list(stated), "n": 20, "truth": 0.47, "power": 0.8}
    scenario = {**BINOMIAL, "priors": {"p": UNIFORM}, "questions": stated, "designs": {"d": design}}
    n, k = np.arange(1, 400)[:, None], np.arange(400)
    posterior = stats.beta(k + 1, np.maximum(n - k, 0) + 1)
    met = np.all(
        [posterior.cdf(e.get("below", 1)) - posterior.cdf(e["above"]) >= c for e, c in questions], axis=0
    )
    power, *risks = ((stats.binom.pmf(k, n, p) * met).sum(axis=1) for p in (0.47, *questions[0][0].values()))
    risk = np.max(risks, axis=0)
    least = ((power >= 0.8) & (risk <= 2 * (1 - questions[0][1]))).argmax()
    row = luckreport.analyse(scenario).tables["design_sizes"].iloc[0]
    assert [row.n, row.type_1_error, row.n_stable] == pytest.approx(
        [least + 1, risk[least], n[power < 0.8].max() + 1]
    )


def test_the_size_under_a_robust_set():
    row = one_arm(BINOMIAL, ROBUST, {"parameter": {"above": 0.3}}, 0.9, n=9, truth=0.5, power=0.8)[
        "design_sizes"
    ]
    n = np.arange(1, 90)[:, None]
    k = np.minimum(np.arange(90), n)
    sure = [sum(w * stats.beta.sf(0.3, a, b) for w, a, b in parts) for parts in robust_members(k, n)]
    power = (stats.binom.pmf(np.arange(90), n, 0.5) * (np.min(sure, axis=0) >= 0.9)).sum(axis=1)
    assert [row.n[0], row.n_stable[0]] == [n[power >= 0.8].min(), n[power < 0.8].max() + 1]


def test_estimates_under_a_robust_set():
    row = one_arm(BINOMIAL, ROBUST, {"parameter": {"above": 0.3}}, n=12, truth=0.6)["designs"].iloc[0]
    k, mass = np.arange(13), stats.binom.pmf(np.arange(13), 12, 0.6)
    means = [sum(w * a / (a + b) for w, a, b in parts) for parts in robust_members(k, 12)]
    below = np.array(
        [sum(w * stats.beta.cdf(0.6, a, b) for w, a, b in parts) for parts in robust_members(k, 12)]
    )
    assert [row.bias_lower, row.bias_upper] == pytest.approx(sorted(means @ mass - 0.6))
    assert row.coverage == pytest.approx(mass @ ((below.max(axis=0) >= 0.025) & (below.min(axis=0) <= 0.975)))


@pytest.mark.parametrize("index", [1, 6, 12, *(len(sweep.KINDS) - back for back in (6, 4, 3))])
@pytest.mark.slow
def test_a_slice_of_the_sweep_against_simulation(index):
    assert max(miss.standard_errors for miss in sweep.check(0, index)) < sweep.STANDARD_ERRORS


@pytest.mark.parametrize(
    ("design", "message"),
    [
        ({"looks": [20, 10]}, "looks are out of order"),
        ({"looks": [10, 40]}, "at or beyond n"),
        ({"looks": [10], "given": "so_far"}, "larger than the given data"),
        ({"n": 12, "given": "so_far"}, "larger than n"),
        ({"given": "sofar"}, "no dataset 'sofar'"),
        ({"assurance": "open"}, "improper"),
        ({"assurance": ["p", "p"]}, "assurance is one prior"),
        ({"efficacy": 0.99}, "Add looks"),
        ({"looks": [10], "futility": 0.1}, "Say which probability"),
        ({"looks": [10], "efficacy": 0.5, "futility": {"posterior": 0.6}}, "must be below that for efficacy"),
        ({"looks": [10], "power": 0.8}, "does not go with looks"),
        ({"truth": None}, "Give truth"),
        ({"looks": [10], "truth": [0.5, 5000]}, "too many to sum"),
    ],
)
def test_bad_designs(design, message):
    scenario = {
        **POISSON,
        "priors": {"p": {"n0": 2, "y0": 1}, "open": JEFFREYS},
        "datasets": {"so_far": {"events": 7, "exposure": 15}},
        "questions": {"q": {"parameter": {"above": 0.3}, "threshold": 0.9}},
        "designs": {"d": {"question": "q", "n": 40, "truth": 0.5, **design}},
    }
    with pytest.raises(LuckError, match=message):
        luckreport.analyse(scenario).tables["designs"]


def test_long_work_says_what_it_is_doing(monkeypatch):
    lines = SimpleQueue()
    monkeypatch.setattr(progress, "FIRST_AFTER", 0.001)
    monkeypatch.setattr(progress, "THEN_EVERY", 0.001)
    monkeypatch.setattr("sys.stderr", SimpleNamespace(write=lines.put, flush=lambda: None))
    with progress.watched("trial"), progress.step("design d"):
        for look in progress.counted([1, 2], "look"):
            while f"(design d, look {look} of 2)" not in (line := lines.get(timeout=30)):
                assert line.startswith("trial: still working after")


def test_rough_edges_of_a_closed_band_change_nothing_and_are_not_chased(monkeypatch):
    """Over sets, any pair of priors that closes the band ends the search, so its edges there are rough."""
    rule = {"difference": {"above": -0.5, "below": 0.5}, "threshold": 0.8}
    scenario = {
        "family": "exponential",
        "priors": {"p": {"n0": 3, "y0": 3}},
        "contrasts": {"c": {"a": {"prior": "p"}, "b": {"prior": "p"}} | rule},
        "designs": {"d": {"contrast": "c", "n": [[264, 132]], "truth": [[3, 3]]}},
    }
    smooth, exact, rng = (
        luckreport.analyse(scenario).tables["designs"],
        EdgeCurve._exact,
        np.random.default_rng(0),
    )

    def rough(curve, positions, known=None):
        assert len(positions) < 200
        knots = exact(curve, positions, known)
        noise = np.maximum(knots.closed_by, 0) * rng.uniform(0, 20, knots.edges.shape)
        return knots._replace(edges=knots.edges + noise)

    monkeypatch.setattr(EdgeCurve, "_exact", rough)
    assert luckreport.analyse(scenario).tables["designs"].p_met[0] == pytest.approx(smooth.p_met[0], abs=1e-4)
