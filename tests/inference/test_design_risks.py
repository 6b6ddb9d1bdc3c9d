"""Type I errors, the null, and what the findings say of a design."""

import numpy as np
import pytest
import yaml
from manual_pages import blocks
from reading import findings
from scipy import optimize, stats
from trials import BOOKS, JEFFREYS, one_arm, two_arm

import luckreport
from luckreport.errors import LuckError

BINOMIAL, POISSON, EXPONENTIAL, _, NORMAL = (book.keys for book in BOOKS)
UNIFORM = {"preset": "uniform"}


@pytest.mark.parametrize("end", ["below", "at_most"])
def test_a_truth_on_the_boundary_is_the_null(end):
    tables = one_arm(BINOMIAL, UNIFORM, {"parameter": {end: "7/17"}}, n=30, truth=["7/17", "2/7", 0.5])
    assert tables["designs"].event_true.tolist() == [False, True, False]
    assert tables["design_risks"].type_1_error.tolist() == [tables["designs"].p_met[0]]


@pytest.mark.parametrize("end", ["above", "at_least"])
def test_a_difference_on_the_boundary_is_the_null(end):
    truths = [[0.4, 0.3], [0.3, 0.2], [0.4001, 0.3]]
    tables = two_arm(BINOMIAL, [UNIFORM] * 2, "difference", {end: 0.1}, n=[[4, 4]], truth=truths)
    assert tables["designs"].event_true.tolist() == [False, False, True]


def test_the_worse_of_two_ends():
    tables = one_arm(BINOMIAL, UNIFORM, {"parameter": {"above": 0.1, "below": 0.6}}, n=25, truth=0.3)
    k = np.arange(26)
    met = np.diff(stats.beta.cdf([[0.1], [0.6]], k + 1, 26 - k), axis=0)[0] >= 0.8
    risks = [stats.binom.pmf(k, 25, end) @ met for end in (0.1, 0.6)]
    assert tables["design_risks"].type_1_error[0] == pytest.approx(max(risks)) != min(risks)


def test_a_boundary_at_the_end_of_the_range():
    asked = {"parameter": {"above": 0}}
    assert one_arm(POISSON, JEFFREYS, asked, n=3, truth=1)["design_risks"].type_1_error[0] == 1
    assert np.isnan(one_arm(EXPONENTIAL, JEFFREYS, asked, n=3, truth=1)["design_risks"].type_1_error[0])


def test_the_null_of_a_future_count():
    tables = one_arm(BINOMIAL, UNIFORM, {"next": {"trials": 10, "at_least": 3}}, n=20, truth=[0.3, 0.5])
    null, k = optimize.brentq(lambda p: stats.binom.sf(2, 10, p) - 0.8, 0, 1), np.arange(21)
    risk = stats.binom.pmf(k, 20, null) @ (stats.betabinom.sf(2, 10, k + 1, 21 - k) >= 0.8)
    assert tables["design_risks"].type_1_error[0] == pytest.approx(risk)
    assert tables["designs"].event_true.tolist() == [False, True]


def test_the_null_of_a_future_measurement():
    tables = one_arm(NORMAL, JEFFREYS, {"next": {"above": 3}}, n=8, truth=2, power=0.8)
    risk = stats.norm.sf(stats.norm.ppf(0.8) * (np.sqrt(1 + 1 / 8) - 1) * np.sqrt(8))
    assert tables["design_risks"].type_1_error[0] == pytest.approx(risk) and "design_sizes" not in tables


def test_the_null_of_a_narrow_future_range():
    tables = one_arm(NORMAL, JEFFREYS, {"next": {"above": 997, "below": 1003}}, n=50, truth=1000)

    def reach(sd):
        return optimize.brentq(lambda x: stats.norm.cdf(3, x, sd) - stats.norm.cdf(-3, x, sd) - 0.8, 0, 9)

    mean, allowed = stats.norm(reach(2), 2 / np.sqrt(50)), reach(2 * np.sqrt(1.02))
    assert tables["design_risks"].type_1_error[0] == pytest.approx(mean.cdf(allowed) - mean.cdf(-allowed))


@pytest.mark.parametrize(("n", "n_b", "shapes"), [(24, 6, (11, 32)), (40, 40, (1, 1)), (700, 500, (2, 3))])
def test_the_risk_as_the_control_drifts(n, n_b, shapes):
    priors = [UNIFORM, {"beta": dict(zip("ab", shapes, strict=True))}]
    risks = two_arm(BINOMIAL, priors, "difference", {"above": 0}, n=[[n, n_b]], truth=[[0.3, 0.2]])[
        "design_risks"
    ]
    a, b = np.arange(n + 1)[:, None], np.arange(n_b + 1)
    met = stats.betabinom.pmf(a, n + 1, shapes[0] + b, shapes[1] + n_b - b).cumsum(axis=0) >= 0.8 - 1e-12

    def risk(p):
        return (stats.binom.pmf(a, n, p) * (met @ stats.binom.pmf(b[:, None], n_b, p))).sum(axis=0)

    central = stats.beta.interval(0.95, *shapes)
    assert risks.type_1_error.to_numpy() == pytest.approx(risk(risks.truth_b.to_numpy()), abs=1e-10)
    assert risks.truth_b.iloc[[0, -1]].tolist() == pytest.approx(central) and 0.2 in risks.truth_b.tolist()
    assert risks.type_1_error.max() > risk(np.linspace(*central, 900)).max() - 1e-8


def test_controls_whose_boundary_lies_outside_the_range():
    """Below 0.1 every rate in arm a makes the event true."""
    design = {"n": [[9, 9]], "truth": [[0.05, 0.05], [0.1, 0.1]]}
    risks = two_arm(BINOMIAL, [UNIFORM] * 2, "difference", {"above": -0.1}, **design)["design_risks"]
    assert (risks.type_1_error.isna() == (risks.truth_b < 0.1)).all()


@pytest.mark.parametrize(
    ("keys", "control"),
    [
        (NORMAL, JEFFREYS),
        (NORMAL, {"normal": {"mean": 0, "sd": 1e30}}),
        (EXPONENTIAL, {"gamma": {"shape": 1e-3, "rate": 1e-3}}),
        (POISSON, {"gamma": {"shape": 1e-3, "rate": 1e-3}}),
        (POISSON, {"gamma": {"shape": 0.5, "rate": 1e-12}}),
    ],
)
def test_vague_control_priors(keys, control):
    tables = two_arm(keys, [JEFFREYS, control], "difference", {"above": 0}, n=[[20, 20]], truth=[[2, 2]])
    risks = tables["design_risks"].set_index("truth_b").type_1_error
    assert risks[2] == pytest.approx(tables["designs"].p_met[0]) == pytest.approx(0.2, abs=0.03)
    assert risks.notna().all()


@pytest.mark.parametrize(("y0", "truth"), [(1.05, 0), (-1.05, 0), (5, -3)])
def test_a_finite_rmse(y0, truth):
    row = one_arm(NORMAL, {"n0": 50, "y0": y0}, {"parameter": {"above": 0}}, n=20, truth=truth)["designs"]
    bias = 50 * (y0 - truth) / 70
    assert [row.bias_upper[0], row.rmse_upper[0]] == pytest.approx([bias, np.hypot(bias, 2 * 20**0.5 / 70)])


@pytest.mark.parametrize("shape", [1.0, 1.1, 2.0, 2.1])
def test_errors_are_infinite_only_where_they_diverge(shape):
    """After one observation, the posterior mean of the rate is shape / τ, an inverse gamma."""
    keys = {"family": "gamma", "parameter": "rate", "known": {"shape": shape}}
    row = one_arm(keys, JEFFREYS, {"parameter": {"above": 1}}, n=1, truth=2)["designs"]
    mean, variance = stats.invgamma.stats(shape, scale=2 * shape)
    assert row.bias_upper[0] == pytest.approx(mean - 2)
    assert row.rmse_upper[0] == pytest.approx(np.sqrt(variance + (mean - 2) ** 2))
    assert np.isinf(row.expected_width[0]) == (shape == 1)


def report(question, **design):
    scenario = {
        "family": "binomial",
        "priors": {"vendor": {"n0": [20, 40], "y0": [0.005, 0.02]}},
        "datasets": {"test": {"failures": 0, "demands": 10}},
        "questions": {"q": {"parameter": question, "threshold": 0.9}},
        "designs": {"d": {"question": "q", "n": 50, **design}},
    }
    return findings(scenario)


def test_the_finding_gives_the_size_with_its_risk_and_rule():
    text = report({"below": 0.05}, truth=0.01, power=0.8)
    assert "Size needed: 59 demands." in text and "Its type I error is 19.9%" in text
    assert "met with at most 1 failure." in text
    assert "first reached with 3 demands, where the type I error is 85.7%" in text
    assert "with 69 demands, the type I error exceeds 20%" in text
    assert "With 50 demands, the type I error is 27.9%" in text and "above the limit of 20%" in text


def test_the_finding_names_the_obstacle():
    assert "That limit is the obstacle" in report({"below": 0.05}, truth=0.01, power=0.8, alpha=0.01)


@pytest.mark.parametrize("alpha", [0, 5])
def test_an_impossible_alpha(alpha):
    with pytest.raises(LuckError, match="type I error must be above 0 and at most 1"):
        report({"below": 0.05}, truth=0.01, alpha=alpha)


def test_the_manual_example():
    scenario = yaml.safe_load(blocks("designs.md", "yaml")[0])
    sizes = luckreport.analyse(scenario).tables["design_sizes"]
    assert sizes.truth.tolist() == [0.5, 0.6] and (sizes.type_1_error <= 0.1).all()


def test_each_curve_holds_the_control_fixed():
    truths = [[0.15, 0.15], [0.25, 0.25], [0.45, 0.45], [0.4, 0.25], [0.5, 0.25], [0.6, 0.25]]
    tables = two_arm(BINOMIAL, [UNIFORM] * 2, "difference", {"above": 0}, n=[[6, 6]], truth=truths)
    curve = tables["design_curves"].set_index("truth")
    assert (curve.truth_b == 0.25).all() and len(curve) > 30 and curve.p_met.is_monotonic_increasing
    listed = tables["designs"].query("truth_b == 0.25")
    assert curve.p_met[listed.truth].tolist() == pytest.approx(listed.p_met.tolist())
