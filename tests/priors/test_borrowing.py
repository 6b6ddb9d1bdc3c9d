"""What a scenario can state about borrowed priors, and what its tables then say."""

import numpy as np
import pytest
from scipy import integrate, optimize, stats

import luckreport
from luckreport.analysis import earlier_studies

ARMS = {"successes": [23, 12, 19], "trials": [107, 44, 51]}
ADULTS = [
    {"weight": 0.7712779, "normal": {"mean": 1.4522408, "sd": 0.2507787}},
    {"weight": 0.2287221, "normal": {"mean": 1.3626942, "sd": 0.5790250}},
]
CHILDREN = {"estimate": 1.02, "se": 1.4}


def analysed(family, prior, data=None, **more):
    return luckreport.analyse(
        {"family": family, "priors": {"p": prior}, "datasets": {"d": data} if data else {}, **more}
    )


def ends(result, table, quantity):
    return list(result.tables[table].query(f"quantity == '{quantity}'")[["lower", "upper"]].iloc[-1])


def betas(*parts):
    return {"mixture": [{"weight": weight, "beta": {"a": a, "b": b}} for weight, a, b in parts]}


@pytest.mark.parametrize(
    ("family", "prior", "expected"),
    [
        ("binomial", {"beta": {"a": 11, "b": 32}}, [43, 43]),
        ("binomial", {"preset": "uniform"}, [0, 0]),
        ("binomial", {"beta": {"a": 1, "b": 5}}, [1, 1]),
        ("binomial", {"preset": "jeffreys"}, [np.nan, np.nan]),
        ("binomial", {"n0": [10, 40], "y0": [0.2, 0.4]}, [10, 40]),
        ("binomial", {"n0": [1, 40], "y0": [0.2, 0.4]}, [np.nan, np.nan]),
        ("poisson", {"gamma": {"mean": 0.1, "shape": 3}}, [30, 30]),
        ("poisson", {"preset": "jeffreys"}, [np.nan, np.nan]),
        ("exponential", {"gamma": {"shape": 3, "rate": 7}}, [2, 2]),
    ],
)
def test_the_effective_sample_size_of_conjugate_priors(family, prior, expected):
    assert ends(analysed(family, prior), "estimates", "ess") == pytest.approx(expected, nan_ok=True)


def test_the_effective_sample_size_of_a_robust_mixture_is_that_of_rbest():
    printed = betas(
        (0.461291375, 33.9513487, 103.0146367),
        (0.191781125, 19.4400089, 41.5205219),
        (0.189389625, 12.2692310, 55.9202833),
        (0.157537875, 2.2521243, 5.4812202),
    )
    assert ends(analysed("binomial", printed | {"robust": 0.2}), "estimates", "ess") == pytest.approx(
        [26.502] * 2, abs=0.01
    )


LOGNORMAL = stats.lognorm(np.log(3) / stats.norm.ppf(0.95), scale=0.3)
STATED = {"lognormal": {"median": 0.3, "error_factor": 3}}


@pytest.mark.parametrize(
    ("family", "prior", "density", "variance"),
    [
        ("binomial", STATED, LOGNORMAL.pdf, lambda p: p * (1 - p)),
        ("geometric", STATED, LOGNORMAL.pdf, lambda p: p * p * (1 - p)),
        ("geometric", {"beta": {"a": 3, "b": 5}}, stats.beta(3, 5).pdf, lambda p: p * p * (1 - p)),
        ("poisson", STATED, LOGNORMAL.pdf, lambda rate: rate),
        ("exponential", STATED, lambda rate: LOGNORMAL.pdf(1 / rate) / rate**2, lambda rate: rate**2),
        (
            "poisson",
            STATED | {"robust": {"weight": 0.3, "gamma": {"shape": 3, "rate": 2}}},
            lambda rate: 0.7 * LOGNORMAL.pdf(rate) + 0.3 * stats.gamma.pdf(rate, 3, scale=0.5),
            lambda rate: rate,
        ),
    ],
)
def test_the_effective_sample_size_is_its_definition(family, prior, density, variance):
    v = np.geomspace(1e-4, 300 if family in ("poisson", "exponential") else 1 - 1e-3, 40_001)
    step = 1e-4 * v
    curvature = (2 * np.log(density(v)) - np.log(density(v - step) * density(v + step))) / step**2
    expected = integrate.simpson(density(v) * curvature * variance(v), x=v) / integrate.simpson(
        density(v), x=v
    )
    assert ends(analysed(family, prior), "estimates", "ess")[0] == pytest.approx(expected, rel=2e-4)


def test_the_tipping_weight_is_sought_beyond_the_stated_one():
    def probability(weight):
        parts = [(p["weight"] * (1 - weight), *p["normal"].values()) for p in ADULTS] + [(weight, 0, 5.42)]
        weights, means, sds = np.array(parts).T
        weights, gain = weights * stats.norm.pdf(1.02, means, np.hypot(sds, 1.4)), sds**2 / (sds**2 + 1.4**2)
        return weights @ stats.norm.sf(0, means + gain * (1.02 - means), 1.4 * np.sqrt(gain)) / weights.sum()

    prior = {"mixture": ADULTS, "robust": {"weight": 0.62, "normal": {"mean": 0, "sd": 5.42}}}
    result = analysed(
        "normal", prior, CHILDREN, questions={"works": {"parameter": {"above": 0}, "threshold": 0.975}}
    )
    (row,) = result.tables["tipping_points"].itertuples()
    assert (row.along, row.verdict, row.holds) == ("weight", "met", "below")
    assert row.value == pytest.approx(optimize.brentq(lambda w: probability(w) - 0.975, 0, 1), abs=1e-8)
    assert ends(result, "probabilities", "works")[0] == pytest.approx(0.927, abs=5e-4)  # R tipmap's vignette


def test_under_conflict_a_minute_weight_tips_the_verdict():
    prior, question = (
        {"beta": {"a": 200, "b": 800}, "robust": 0.2},
        {"parameter": {"above": 0.5}, "threshold": 0.9},
    )
    result = analysed("binomial", prior, {"successes": 90, "trials": 100}, questions={"q": question})
    (row,) = result.tables["tipping_points"].query("along == 'weight'").itertuples()
    assert row.holds == "above"
    assert row.value == pytest.approx(9 * 101 * stats.betabinom.pmf(90, 100, 200, 800), rel=1e-5, abs=0)


@pytest.mark.parametrize(
    ("prior", "successes", "grade"),
    [
        ({"beta": {"a": 20, "b": 60}, "robust": 0.2}, 9, "none"),
        ({"beta": {"a": 20, "b": 60}, "robust": 0.2}, 25, "partial"),
        ({"beta": {"a": 20, "b": 60}, "robust": 0.02}, 25, "strong"),
        ({"beta": {"a": 20, "b": 60}, "robust": [0.02, 0.2]}, 25, "partial"),
        ({"preset": "uniform", "robust": 0.2}, 40, ""),
        ({"any_of": [{"n0": 200, "y0": 0.1}, {"n0": 200, "y0": 0.9}], "robust": 0.01}, 20, "strong"),
        (betas((0.5, 20, 60), (0.5, 10, 30)), 25, "strong"),
        (betas((0.5, 20, 60), (0.5, 30, 20)), 25, "none"),
        ({"lognormal": {"median": 0.02, "error_factor": 2}}, 8, "strong"),
        ({"lognormal": {"median": 0.02, "error_factor": [2, 30]}}, 8, "partial"),
        ({"lognormal": {"median": [0.02, 0.2], "error_factor": [2, 30]}}, 8, "none"),
    ],
)
def test_grades(prior, successes, grade):
    assert (
        analysed("binomial", prior, {"successes": successes, "trials": 40}).tables["conflict"].grade[0]
        == grade
    )


def test_a_robust_set_shows_the_plane_of_its_conjugate_part():
    rectangle, data = {"n0": [1, 8], "y0": [0.7, 0.8]}, {"successes": 0, "trials": 16}
    bounds = analysed("binomial", rectangle | {"robust": 0.2}, data).tables["bounds"]
    assert [bounds.yn_lower[0], bounds.yn_upper[0]] == pytest.approx([0.7 / 17, 6.4 / 24])


@pytest.mark.parametrize("known", [{}, {"sd": 7}])
@pytest.mark.parametrize(
    "spread", [{"se": [2, 1]}, {"interval": [[-0.919928, 6.919928], [-0.959964, 2.959964]]}]
)
def test_estimates_are_weighted_by_their_precision(known, spread):
    result = analysed("normal", {"normal": {"mean": 0, "sd": 2}}, {"estimate": [3, 1], **spread}, known=known)
    assert ends(result, "estimates", "mean") == pytest.approx([(3 / 4 + 1) / 1.5] * 2, rel=1e-6)
    assert ends(result, "estimates", "sd") == pytest.approx([1.5**-0.5] * 2, rel=1e-6)
    assert ends(result, "estimates", "ess") == pytest.approx([49 / 4 if known else np.nan] * 2, nan_ok=True)
    assert ("predictive" in set(result.tables["intervals"].quantity)) == bool(known)


def test_a_ratio_and_its_interval_come_back_under_a_flat_prior(tmp_path):
    (tmp_path / "trial.csv").write_text("hr,low,high\n0.8,0.5,1.28\n")
    data = {"file": str(tmp_path / "trial.csv"), "estimate": "hr", "interval": ["low", "high"]}
    assert ends(analysed("lognormal", {"preset": "jeffreys"}, data), "intervals", "central") == pytest.approx(
        [0.5, 1.28]
    )


def test_by_pools_the_rows_of_each_study():
    rows = {"successes": [20, 3, 12, 19], "trials": [100, 7, 44, 51], "by": ["a", "a", "b", "c"]}
    named, plain = (analysed("binomial", {"meta_analysis": studies}) for studies in (rows, ARMS))
    assert list(named.tables["studies"].study) == ["a", "b", "c"]
    assert ends(named, "estimates", "mean") == ends(plain, "estimates", "mean")


def test_a_mode_and_a_percentile_are_met():
    result = analysed("binomial", {"elicit": {"mode": 0.2, "95%": 0.5}}, {"successes": 0, "trials": 1})
    n0, y0 = result.tables["bounds"][["n0_lower", "y0_lower"]].iloc[0]
    assert (n0 * y0 - 1) / (n0 - 2) == pytest.approx(0.2)
    assert stats.beta.cdf(0.5, n0 * y0, n0 * (1 - y0)) == pytest.approx(0.95)


def test_many_percentiles_get_the_closest_prior():
    stated = {"5%": -10, "50%": 20, "75%": 30, "95%": 50}
    slope, intercept = np.polyfit(list(stated.values()), stats.norm.ppf([0.05, 0.5, 0.75, 0.95]), 1)
    result = analysed("normal", {"elicit": stated}, known={"sd": 1})
    assert ends(result, "estimates", "mean")[0] == pytest.approx(-intercept / slope, rel=1e-6)
    assert ends(result, "estimates", "sd")[0] == pytest.approx(1 / slope, rel=1e-6)
    assert (
        f"95% at {(stats.norm.ppf(0.95) - intercept) / slope:.3g}"
        in result._study.scenario.priors["p"].remark
    )


@pytest.mark.parametrize(
    ("successes", "more", "claims_too_much"),
    [([10, 50, 30], {}, True), ([28, 32, 30], {}, False), ([10, 50, 30], {"discount": 0.01}, False)],
)
def test_pooling_studies_that_differ_claims_too_much(successes, more, claims_too_much):
    study = analysed("binomial", {"historical": {"successes": successes, "trials": 100}, **more})._study
    assert ("p" in study.get(earlier_studies.overclaims)) == claims_too_much


ESTIMATES = {"estimate": [1, 2], "se": [1, 1]}
NORMAL = {"normal": {"mean": 0, "sd": 1}}


@pytest.mark.parametrize(
    ("family", "prior", "data", "words"),
    [
        ("binomial", betas((0.5, 2, 6), (0.2, 1, 1)), None, "weights add up to 0.7"),
        ("poisson", {"mixture": [{"weight": 1, "preset": "jeffreys"}]}, None, "improper"),
        ("poisson", {"preset": "jeffreys", "robust": 0.2}, None, "improper"),
        ("binomial", {"preset": "uniform", "robust": 20}, None, "For a percentage"),
        ("binomial", {"meta_analysis": {"successes": 3, "trials": 9}}, None, "single study"),
        ("poisson", {"meta_analysis": {"events": [3, 0], "exposure": [9, 0]}}, None, "single study"),
        ("binomial", {"meta_analysis": {"successes": [0, 0], "trials": 9}}, None, "no events.*centre"),
        ("binomial", {"meta_analysis": {"successes": [9, 9], "trials": 9}}, None, "centre"),
        ("exponential", {"meta_analysis": {"failures": [0, 0], "time": 9}}, None, "no events.*centre"),
        ("binomial", {"meta_analysis": {"values": [0, 1, 1]}}, None, "Add by"),
        ("binomial", {"meta_analysis": ARMS | {"heterogeneity": 0}}, None, "above 0"),
        ("binomial", {"meta_analysis": ARMS | {"heterogeneity": 50}}, None, "limit is 10"),
        ("binomial", {"meta_analysis": {"successes": [1] * 2001, "trials": 9}}, None, "limit is 2,000"),
        ("normal", {"meta_analysis": ESTIMATES | {"heterogeneity": 1e-100}}, None, "Check their units"),
        (
            "normal",
            {"meta_analysis": {"estimate": [1, 1e13], "se": 1, "heterogeneity": 1}},
            None,
            "their units",
        ),
        ("binomial", {"meta_analysis": ARMS, "discount": 0.5}, None, "discount multiplies n0"),
        ("binomial", betas((1, 2, 6)) | {"discount": 0.5}, None, "discount multiplies n0"),
        ("poisson", STATED | {"discount": 0.5}, None, "discount multiplies n0"),
        ("poisson", {"any_of": [STATED]}, None, "Only conjugate"),
        ("poisson", {"lognormal": {"median": 1, "error_factor": 1}}, None, "above 1"),
        (
            "poisson",
            {"lognormal": {"median": 1, "mean": 1, "error_factor": 2}},
            None,
            "either mean or median",
        ),
        ("binomial", {"lognormal": {"median": 2, "error_factor": 2}}, None, "between 0 and 1"),
        ("normal", STATED, CHILDREN, "positive parameter"),
        ("normal_unknown_sd", {"meta_analysis": {"n": [5, 6], "mean": 1, "sd": 1}}, None, "family: normal"),
        ("normal", {"n0": 3, "y0": 0}, CHILDREN, r"n0 needs.*known: \{sd"),
        ("normal", NORMAL | {"robust": 0.2}, CHILDREN, r"vague part.*known: \{sd"),
        ("lognormal", {"meta_analysis": ESTIMATES}, None, r"heterogeneity needs.*known: \{sigma"),
        ("normal", {"historical": {"values": [1, 2]}}, CHILDREN, "Add known"),
        ("normal", NORMAL, {"estimate": 1, "se": 0}, "standard error is above 0"),
        ("normal", NORMAL, {"estimate": 5, "interval": [0, 2]}, "within its interval"),
        ("normal", NORMAL, {"estimate": 1, "interval": [2, 0]}, "above its first"),
        ("normal", NORMAL, {"estimate": 1, "interval": 2}, r"\[lower, upper\]"),
        ("lognormal", NORMAL, {"estimate": -0.2, "se": 1}, "a ratio is above 0"),
        ("binomial", {"elicit": {"mean": 0.2, "5%": 0.1, "95%": 0.4}}, None, "three or more percentiles"),
    ],
)
def test_bad_input_is_refused_with_its_cause(family, prior, data, words):
    with pytest.raises(luckreport.LuckError, match=words):
        analysed(family, prior, data)


def test_estimates_alone_cannot_predict_an_observation():
    with pytest.raises(luckreport.LuckError, match="A prediction needs"):
        analysed("normal", NORMAL, CHILDREN, questions={"q": {"next": {"above": 0}}})
