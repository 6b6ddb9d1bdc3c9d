"""An unknown Weibull shape, and inspections."""

import math
import pickle
from pathlib import Path

import numpy as np
import pytest
from reading import findings, report
from scipy import integrate, optimize, special, stats

import luckreport
from luckreport import LuckError
from luckreport.numerics.weibull.records import Lifetimes
from luckreport.numerics.weibull.turnbull import turnbull
from validation.lifetimes.compare import errors
from validation.lifetimes.generate import generate
from validation.lifetimes.reference import Posterior

DATA = Path(__file__).parents[2] / "config/data"
CAGE = {"file": str(DATA / "bearing_cage.csv"), "values": "hours", "failed": "failed", "count": "count"}
CRACKS = {"file": str(DATA / "turbine_cracks.csv"), "after": "after", "before": "before", "count": "count"}
FLAT, ONE = {"preset": "jeffreys"}, {"n0": 2, "guess": 500, "shape": {"5%": 1, "95%": 3}}
FEW = {"after": [95, 250, 310, 420, 600], "before": [95, 250, 310, 420, None], "count": [1, 1, 1, 1, 3]}
MIXED = {"after": [0, 250, 300, 600], "before": [100, 250, 450, None], "count": [1, 1, 2, 3]}


def scenario(prior=ONE, data=FEW, **keys):
    return {
        "family": "weibull",
        "parameter": "scale",
        "priors": {"p": prior},
        "datasets": {"d": data},
        **keys,
    }


def tables(*args, **keys):
    return luckreport.analyse(scenario(*args, **keys)).tables


def after(table, quantity):
    return table.query(f"stage == 'posterior' and quantity == '{quantity}'").iloc[0]


def mle(data, parameter):
    return luckreport.analyse(scenario(FLAT, data, parameter=parameter))._study.fit("p").mle[1]


@np.errstate(all="ignore")
def reference(prior=ONE, data=FEW, **keys):
    return Posterior(scenario(prior, data, **keys), prior["n0"], prior["guess"])


def test_the_published_fit_of_the_bearing_cage():
    assert round(mle(CAGE, "shape"), 3) == 2.035
    assert (round(mle(CAGE, "scale")), round(mle(CAGE, "b10"))) == (11792, 3903)


def test_the_fit_to_inspections_is_scipys():
    ends = [0, 6.12, 19.92, 29.64, 35.40, 39.72, 45.24, 52.32, 63.48]
    intervals = np.column_stack([ends[:-1], ends[1:]]).repeat([5, 16, 12, 18, 18, 2, 6, 17], axis=0)
    shape, _, scale = stats.weibull_min.fit(
        stats.CensoredData(interval=intervals, right=[63.48] * 73), floc=0
    )
    assert [mle(CRACKS, "shape"), mle(CRACKS, "scale")] == pytest.approx([shape, scale], rel=1e-4)


@pytest.mark.parametrize("index", range(5))
def test_a_slice_of_the_sweep(index):
    assert max(errors(generate(0, index)).values()) < 1e-4


def test_no_result_depends_on_the_unit():
    def median(unit):
        data = MIXED | {key: [age and age * unit for age in MIXED[key]] for key in ("after", "before")}
        prior = {"n0": 2, "guess": 500 * unit, "shape": {"between": [0.1, 100]}}
        return after(tables(prior, data)["estimates"], "median").lower / unit

    assert [median(1e-100), median(1e100)] == pytest.approx([median(1)] * 2, rel=1e-9)


@pytest.mark.parametrize("data", [FEW, MIXED], ids=["exact", "inspected"])
def test_moments_and_the_reliability_curve(data):
    prior = ONE | {"shape": {"between": [0.6, 4]}}
    found, own = tables(prior, data), reference(prior, data)
    shapes = np.exp(own.u)[:, None]

    def expected(values):
        return integrate.simpson(own.masses * np.trapezoid(values * own.density, own.h), x=own.u)

    scale = own.t0 * np.exp(-own.h / shapes)
    mean, sd = expected(scale), math.sqrt(expected(scale**2) - expected(scale) ** 2)
    assert after(found["estimates"], "mean").lower == pytest.approx(mean, rel=1e-5)
    assert after(found["estimates"], "sd").lower == pytest.approx(sd, rel=1e-4)
    row = found["reliability"].iloc[8]
    assert row.lower == pytest.approx(1 - own.fails_by(row.time), abs=1e-6)
    log_hazard = own.h + shapes * math.log(row.time / own.t0)
    for end, share in ((row.band_lower, 0.975), (row.band_upper, 0.025)):
        assert expected(log_hazard < math.log(-math.log(end))) == pytest.approx(share, abs=3e-4)

    posteriors = luckreport.analyse(scenario(prior, data))._study.fit("p").posteriors(1)
    hazard = posteriors.hazard(posteriors.sample.updating(2.0, 1000.0), 0.5, powers=2)
    squared = hazard.expectation(
        lambda a, log_scale: (a * (a + 1) * np.exp(2 * log_scale))[:, None],
        lambda z: np.exp(2 * z)[..., None],
    )
    assert squared[0] == pytest.approx(expected(np.exp(2 * own.h) * (0.5 / own.t0) ** (2 * shapes)), rel=1e-5)


def test_a_low_shape_makes_the_mean_infinite():
    assert after(tables()["estimates"], "mean").lower == np.inf
    assert after(tables(ONE | {"shape": {"between": [1 / 7.1, 4]}})["estimates"], "mean").lower == np.inf


def test_a_small_probability_keeps_its_digits():
    """Before data, it is a single integral over the shape's prior."""
    asked = {"q": {"next": {"below": 1e-12}}}
    found = tables(questions=asked)["probabilities"].query("stage == 'prior'").lower.item()
    shape = stats.norm(math.log(3) / 2, math.log(3) / 2 / stats.norm.ppf(0.95))
    u = np.linspace(-4.6, 3, 20001)
    expected = np.trapezoid(shape.pdf(u) * -np.expm1(-3 * np.log1p((1e-12 / 500) ** np.exp(u) / 2)), u)
    assert found == pytest.approx(expected, rel=1e-5) and found < 1e-7


def test_a_contrast_of_two_populations():
    other = FEW | {"after": [300, 500, 700, 800, 900], "before": [300, 500, 700, 800, None]}
    arms = {arm: {"prior": "p", "dataset": name} for arm, name in zip("ab", "de", strict=True)}
    found = tables(datasets={"d": FEW, "e": other}, contrasts={"c": arms | {"ratio": {"below": 0.8}}})
    a, b, x = reference(), reference(data=other), np.geomspace(100, 1e5, 1200)
    expected = np.diff([b.cdf(at) for at in x]) @ [a.cdf(0.8 * at) for at in np.sqrt(x[1:] * x[:-1])]
    assert found["contrasts"].lower[0] == pytest.approx(expected, abs=1e-4)


def test_tipping_points_are_where_the_probability_meets_the_threshold():
    turns = tables(questions={"q": {"parameter": {"above": 400}, "threshold": 0.8}})["tipping_points"]
    assert "y0" in set(turns.along)
    for turn in turns.itertuples():
        own = reference(ONE | {"guess" if turn.along == "y0" else "n0": turn.value})
        assert 1 - own.cdf(400) == pytest.approx(0.8, abs=1e-5)


def test_conflict_about_the_life_is_the_prior_predictive_tail():
    times, rng = np.array([95.0, 250, 310, 420]), np.random.default_rng(1)
    shape = np.exp(rng.uniform(0, math.log(3), 400_000))
    rate = rng.gamma(5, 1 / (4 * 700.0**shape))
    simulated = rng.gamma(4, 1 / rate) <= (times ** shape[:, None]).sum(axis=1)
    found = tables({"n0": 4, "guess": 700, "shape": {"between": [1, 3]}}, {"values": times.tolist()})
    assert found["conflict"].tail_p_lower[0] == pytest.approx(2 * simulated.mean(), rel=0.03)


def test_a_wrong_belief_about_the_shape_is_a_conflict():
    said = findings(scenario({"preset": "jeffreys", "shape": {"between": [4, 10]}}, CRACKS))
    assert "strong conflict" in said and "It is about the shape" in said and "shape of 1.49" in said
    assert "is assumed by every prior" in said


def test_the_summary_of_the_bearing_cage():
    asked = {"q": {"parameter": {"above": 8000}, "threshold": 0.9}}
    prior = {"preset": "jeffreys", "shape": {"between": [0.5, 10]}}
    said = findings(scenario(prior, CAGE, parameter="b10", unit="hours", questions=asked))
    for phrase in ("6 failures among 1,703 units", "B10 life is 3,900 hours", "posterior median", "0.2928"):
        assert phrase in said
    assert "estimated at 5,240 hours" in said and "No time in d exceeds 2,050 hours" in said


def test_a_fixed_shape_that_fits_badly_says_how_to_free_it():
    fixed = {"family": "exponential", "priors": {"p": FLAT}, "datasets": {"d": CRACKS}}
    assert "shape: {between: [0.5, 10]}" in findings(fixed)
    ends = np.array([0, 6.12, 19.92, 29.64, 35.40, 39.72, 45.24, 52.32, 63.48, np.inf])

    def misfit(shape, scale):
        return -np.log(np.diff(stats.weibull_min.cdf(ends, shape, scale=scale))) @ [
            5,
            16,
            12,
            18,
            18,
            2,
            6,
            17,
            73,
        ]

    gain = optimize.minimize_scalar(lambda s: misfit(1, s), bounds=(50, 120)).fun - misfit(1.48537, 71.69)
    p = luckreport.analyse(fixed).tables["model_check"].p[0]
    assert p == pytest.approx(stats.chi2.sf(2 * gain, 1), rel=1e-3)


def test_exact_failures_given_as_inspections_are_the_conjugate_case():
    keys = {"known": {"shape": 1.7}, "parameter": "b1"}
    values = {"values": FEW["after"], "failed": [1, 1, 1, 1, 0], "count": FEW["count"]}
    for prior in (FLAT, {"n0": [1, 9], "guess": [10, 90]}):
        recorded, conjugate = (tables(prior, data, **keys) for data in (FEW, values))
        for name in ("mean", "sd", "median"):
            ends = [
                after(each["estimates"], name)[["lower", "upper"]].tolist() for each in (recorded, conjugate)
            ]
            assert ends[0] == pytest.approx(ends[1], rel=1e-7)
        assert recorded["conflict"].tail_p_upper[0] == pytest.approx(
            conjugate["conflict"].tail_p_upper[0], nan_ok=True
        )
        assert recorded["reliability"].band_lower.tolist() == pytest.approx(
            conjugate["reliability"].band_lower.tolist()
        )


def test_a_b_life_is_a_quantile_of_the_lifetimes():
    found = tables(FLAT, {"values": [3, 4]}, known={"shape": 2}, parameter="B0.1")["bounds"]
    assert stats.weibull_min.cdf(found.mle[0], 2, scale=math.sqrt(12.5)) == pytest.approx(0.001)


def test_a_known_shape_is_reported_in_the_unit_of_the_data():
    said = report(scenario({"n0": [1, 30], "guess": [9000, 20000]}, CAGE, known={"shape": 2}, unit="hours"))
    evidence = said[said.index("Data:") : said.index("The likelihood is")]
    assert "9,000 to 20,000 hours" in evidence and "Δy" not in evidence and "sum of xᵏ" not in evidence


def test_the_observed_curve_is_kaplan_meiers():
    times, failed = np.array([3.0, 5, 5, 8, 9, 12]), np.array([1, 1, 0, 1, 0, 1])
    curve = tables(data={"values": times.tolist(), "failed": failed.tolist()})["reliability"].dropna(
        subset="observed"
    )
    expected = stats.ecdf(stats.CensoredData.right_censored(times, failed == 0)).sf.evaluate(curve.time)
    assert curve.observed.tolist() == pytest.approx(expected.tolist())


def test_turnbulls_estimate_maximises_the_likelihood():
    after_, before = np.array([0.0, 1, 2, 4, 3, 5]), np.array([2.0, 3, 5, 4, np.inf, np.inf])
    units = np.array([2.0, 3, 1, 2, 2, 4])
    with np.errstate(all="ignore"):
        _, ends, share = turnbull(Lifetimes(after_, before, units))
    ages = np.arange(0.5, 6.1, 0.5)
    holds = ((ages > after_[:, None]) | (ages == before[:, None])) & (ages <= before[:, None])
    best = optimize.minimize(
        lambda x: -units @ np.log(holds @ special.softmax(x)), np.zeros(len(ages)), tol=1e-12
    )
    assert share == pytest.approx([special.softmax(best.x)[ages <= end].sum() for end in ends], abs=1e-4)


def test_groups_are_analysed_as_datasets_of_their_own():
    data = {key: FEW[key] + MIXED[key] + [None if key == "before" else 50] for key in FEW}
    result = luckreport.analyse(scenario(data=data | {"by": [*"aaaaabbbbc"]}))
    medians = result.tables["estimates"].query("quantity == 'median' and stage == 'posterior'").lower
    alone = (FEW, MIXED, {"after": [50], "before": [None], "count": [50]})
    assert medians.tolist() == pytest.approx([reference(data=own).quantile(0.5) for own in alone], rel=1e-5)
    assert pickle.loads(pickle.dumps(result._study)).fit("p").posteriors(2).quantile(
        0.5
    ).lower == pytest.approx(medians.iloc[0])


def test_a_model_in_python_takes_an_unknown_shape_and_inspections():
    model = luckreport.model("weibull", **ONE)
    assert model.update(**MIXED).median().lower == pytest.approx(
        reference(data=MIXED).quantile(0.5), rel=1e-5
    )
    fixed = luckreport.model("weibull", known={"shape": 2}, n0=2, guess=500).update(**MIXED)
    expected = reference({"n0": 2, "guess": 500}, MIXED, known={"shape": 2}).quantile(0.5)
    assert fixed.median().lower == pytest.approx(expected, rel=1e-5)
    with pytest.raises(LuckError, match="one update"):
        model.update(values=[1, 2]).update(values=[3])


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"prior": {"n0": 1, "guess": 5}}, "must say what it believes"),
        ({"prior": ONE | {"shape": 2}}, "known"),
        ({"prior": ONE | {"shape": {"5%": 3, "95%": 2}}}, "above the lower"),
        ({"prior": ONE | {"shape": {"between": [0.001, 2]}}}, "between 0.01 and 1,000"),
        ({"prior": ONE | {"robust": 0.2}}, "needs a known shape"),
        ({"prior": {"gamma": {"shape": 1, "rate": 2}}}, "n0 with a guess"),
        ({"prior": FLAT, "data": {"values": [5, 5, 9], "failed": [1, 1, 0]}}, "two distinct failures"),
        ({"known": {"shape": 2}}, "without known.shape"),
        ({"known": {"shape": 2}, "prior": {"lognormal": {"mean": 5, "error_factor": 3}}}, "conjugate priors"),
        ({"parameter": "b100"}, "B-life"),
        ({"data": {"values": [0, 3]}}, r"entry 1\): Found 0, but a failure at the age of 0"),
        (
            {"data": {"after": [1, 5], "before": [2, 4]}},
            r"entry 2\): Found 4, but before cannot be under after",
        ),
        ({"data": {"n": 3, "mean": 2}}, "after and before"),
        (
            {
                "questions": {"q": {"parameter": {"above": 1}, "threshold": 0.9}},
                "designs": {"plan": {"question": "q", "n": 5, "truth": 2}},
            },
            "a known shape",
        ),
    ],
)
def test_refusals(keys, message):
    with pytest.raises(LuckError, match=message):
        tables(**keys)
