"""The model checks reject a true model at about their level, and a false one far more often."""

import pickle

import numpy as np
import pytest
import yaml
from reading import report
from scipy import stats

import luckreport
from luckreport.datasets.observations import kept_for_checks
from luckreport.families.rows import Rows
from luckreport.figures.drawing import PAPER
from luckreport.figures.model_check import observed_and_predicted
from luckreport.inference.checks.resolution import Rounding, grid_of
from validation import alarms
from validation.true_models import CASES, INSPECTIONS, PAIRS, Counted, Measured, model

EXPONENTIAL = model("exponential")
WEAR_OUT = {
    "values": [4200, 4400, 4550, 4700, 4800, 4900, 4990, 5000],
    "failed": [True] * 7 + [False],
    "count": [1, 1, 1, 2, 2, 2, 3, 4988],
}


def analysed(scenario, **datasets):
    return luckreport.analyse(scenario | {"datasets": datasets})


def checked(scenario, data, table="model_check"):
    (row,) = analysed(scenario, d=data).tables[table].itertuples()
    return row


def section(scenario, **datasets):
    return report(scenario | {"datasets": datasets})


def lifetimes(lives, limits):
    return {"values": np.minimum(lives, limits).tolist(), "failed": (lives <= limits).tolist()}


def values(x):
    return {"values": x.tolist()}


@pytest.mark.parametrize(
    "case",
    [
        Measured("gamma", (10,)),
        Measured("normal_variance", (200,), "", "up", 10),
        Measured("normal_unknown_sd", (30,), "", "off", 5),
        Measured("exponential", (300,), "", "down", digits=1),
        Measured("exponential", (30,), "Type II"),
        Measured("exponential", (200,), "Type I", "up", 5),
        Measured("weibull", (100,), "random", "down", 5),
        Measured("exponential", (60,), "Type I", inspections=INSPECTIONS),
        Measured("weibull", (300,), inspections=INSPECTIONS),
        Counted("poisson", (30,), 0.3),
        Counted("geometric", (2000,), 0.3),
        Measured("exponential", (2,) * 25, "Type I", table="homogeneity"),
        Measured("exponential", (2,) * 25, totals=True, table="homogeneity"),
        Measured("exponential", (2,) * 25, "", "down", 10, table="homogeneity"),
    ],
    ids=lambda case: case.name,
)
@pytest.mark.slow
def test_a_true_model_is_seldom_rejected(case):
    p = alarms.p_values(case, 100)
    assert (p < 0.05).sum() <= stats.binom.isf(0.002, 100, 0.05)
    assert (p < 0.5).mean() > 0.3  # and not because the check is blunt


@pytest.mark.parametrize(
    "case",
    [
        Measured("exponential", (50_000,), "staggered", "up", 5),
        Measured("exponential", (50_000,), "lotwise", "down", 5),
        Measured("exponential", (5000,) * 3, "batchwise", inspections=INSPECTIONS, table="homogeneity"),
    ],
    ids=lambda case: case.name,
)
def test_many_coarse_lifetimes_with_withdrawals_are_seldom_rejected(case):
    assert (alarms.p_values(case, 10) >= 0.05).sum() >= 8


def test_values_with_mixed_rounding_are_not_checked():
    case = Measured("normal", (200,), "", "off", 10, finer=1)
    assert "was not checked" in section(case.model, d=case.draw(np.random.default_rng(9)))


def test_failures_at_uneven_inspections_are_judged_by_the_spans_between_them():
    times = [100, 250, 500, 1000]

    def inspected(law):
        count = (300 * np.diff(law.cdf([0, *times, np.inf]))).round()
        return {"values": [*times, 1000], "failed": [True] * 4 + [False], "count": count.tolist()}

    assert checked(EXPONENTIAL, inspected(stats.expon(scale=900))).p > 0.5
    assert "as in wear-out" in section(EXPONENTIAL, d=inspected(stats.weibull_min(1.5, scale=900)))


class Mislabelled(Measured):
    model = EXPONENTIAL


def test_the_validation_fails_on_too_many_alarms(capsys):
    assert alarms.main(["--runs", "10", "--jobs", "1", "--only", "normal, 10 rows"]) == 0
    assert not alarms.report([Mislabelled("weibull", (50,))], runs=10, seed=0, jobs=1)
    assert "TOO MANY" in capsys.readouterr().out
    assert len({(case.name, case.table) for case in CASES}) == len(CASES)


@pytest.mark.parametrize(
    ("scenario", "draw"),
    [
        (model("binomial"), lambda r: {"successes": r.binomial(20, r.beta(2, 4, 30)).tolist(), "trials": 20}),
        (model("poisson"), lambda r: values(r.poisson(r.gamma(2, 4, 30)))),
        (model("poisson"), lambda r: values(r.binomial(10, 0.8, 30))),
        (model("poisson"), lambda r: values(r.poisson(r.gamma(5, 0.2, 1500)))),
        (EXPONENTIAL, lambda r: values(r.weibull(2, 30))),
        (EXPONENTIAL, lambda r: values(r.weibull(0.5, 30))),
        (EXPONENTIAL, lambda r: lifetimes(r.weibull(3, 30), 1.1)),
        (EXPONENTIAL, lambda r: lifetimes(np.ceil(5 * r.weibull(2.5, 60)), 6)),
        (EXPONENTIAL, lambda r: lifetimes(np.ceil(2 * r.weibull(1.6, 200)), r.integers(1, 7, 200))),
        (model("normal", sd=1), lambda r: values(np.append(r.normal(0, 1, 30).round(), 9))),
        (model("normal", sd=2), lambda r: values(r.normal(0, 4, 30).round())),
        (model("normal", sd=1), lambda r: values(np.append(r.normal(0, 1, 30), 9))),
        (model("normal_variance", mean=0), lambda r: values(r.normal(1, 1, 30))),
        (model("gamma", shape=2), lambda r: values(r.gamma(8, 2, 30).round())),
        (model("normal_unknown_sd"), lambda r: values(r.lognormal(size=30))),
        (EXPONENTIAL, lambda r: values(r.weibull(2, 128)) | {"by": list("abcdefgh") * 16}),
    ],
)
def test_a_false_model_is_usually_rejected(scenario, draw):
    rng = np.random.default_rng(5)
    table = analysed(scenario, **{f"d{i}": draw(rng) for i in range(15)}).tables["model_check"]
    assert table.misfit.sum() >= 12


@pytest.mark.parametrize(
    ("censoring", "direction"), [("", ""), ("", "down"), ("Type I", ""), ("random", "up")]
)
def test_groups_that_differ_are_told_apart(censoring, direction):
    rng, by = np.random.default_rng(6), np.repeat(list("abcd"), [10, 20, 40, 20])

    def draw():
        lives = rng.exponential(np.where(by == "d", 3, 12))
        limits = {"": np.inf, "Type I": 15, "random": rng.exponential(30, len(by))}[censoring]
        data = lifetimes(lives, limits)
        data["values"] = {"": np.array, "down": np.floor, "up": np.ceil}[direction](data["values"]).tolist()
        return data | {"by": by.tolist()}

    table = analysed(EXPONENTIAL, **{f"d{i}": draw() for i in range(15)}).tables["homogeneity"]
    assert (table.p < 0.05).sum() >= 12


def test_one_censoring_flag_does_not_swing_the_homogeneity_check():
    data = {"values": [0.2, 0.6, 3, 7, 10, 14, 19, 25], "by": list("AABBCCDD")}
    complete = checked(EXPONENTIAL, data, "homogeneity").p
    censored = checked(EXPONENTIAL, data | {"censored": [False] * 7 + [True]}, "homogeneity").p
    assert complete / 3 < censored < complete


@pytest.mark.parametrize("each", [1, 3, 20])
def test_the_gap_between_groups_is_not_taken_for_rounding(each):
    data = {"values": [10, 50], "by": ["a", "b"], "count": [each, each]}
    found = checked(model("normal", sd=1), data, "homogeneity")
    assert found.p < 0.001 and found.variance_ratio == pytest.approx(2 * each * 20**2)


def test_homogeneity_with_an_unknown_sd_is_the_f_test():
    groups = {"a": [3.1, 4.2, 2.8], "b": [5.5, 4.9, 6.3, 5.1], "c": [4.0, 4.4]}
    data = {
        "values": [x for xs in groups.values() for x in xs],
        "by": [g for g, xs in groups.items() for _ in xs],
    }
    found = checked(model("normal_unknown_sd"), data, "homogeneity")
    assert (found.variance_ratio, found.p) == pytest.approx(tuple(stats.f_oneway(*groups.values())))


@pytest.mark.parametrize(
    ("scenario", "data"),
    [
        (model("poisson"), {"values": [1, 2, 3, 4]}),
        (model("poisson"), {"values": [0] * 9}),
        (model("poisson"), {"values": [1, 2, 3, 4, 5], "count": [0] * 5}),
        (model("binomial"), {"values": [0, 1] * 5}),
        (model("normal_unknown_sd"), {"values": [2] * 9}),
        (EXPONENTIAL, {"values": [2] * 9}),
        (EXPONENTIAL, {"values": [1, 2, 3, 4, 5, 6], "failed": [False] * 6}),
    ],
)
def test_data_that_cannot_show_a_misfit_get_no_check(scenario, data):
    assert "model_check" not in analysed(scenario, d=data).tables


@pytest.mark.parametrize("rounding", list(Rounding))
@pytest.mark.parametrize(
    ("scenario", "law"),
    [
        (EXPONENTIAL, stats.expon(scale=3)),
        (model("weibull", shape=0.7), stats.weibull_min(0.7, scale=3)),
        (model("gamma", shape=0.5), stats.gamma(0.5, scale=6)),
        (model("normal", sd=1), stats.norm(0.3, 1)),
        (model("normal_unknown_sd"), stats.norm(1e6, 2)),
        (model("normal_variance", mean=0.2), stats.norm(0.2, 2)),
    ],
)
def test_a_billion_rounded_values_in_the_model_s_own_shares_fit(scenario, law, rounding):
    recorded = np.arange(np.floor(law.ppf(1e-11)), law.isf(1e-11))
    reach = {"NEAREST": 0.5, "UP": 0, "DOWN": 1, "TOWARDS_ZERO": recorded >= 0}[rounding.name]
    count = (1e9 * np.diff(law.cdf(recorded + reach), prepend=0)).round()
    found = checked(scenario, values(recorded) | {"count": count.tolist()})
    assert found.rows == count.sum() and found.p > 0.5


def test_lifetimes_in_whole_days_with_a_fixed_end_fit():
    data = {"values": [1, 2, 3, 4, 4], "failed": [True] * 4 + [False], "count": [95, 86, 78, 70, 671]}
    assert checked(EXPONENTIAL, data).p > 0.5  # the counts are those of a daily hazard of 9.5%


@pytest.mark.parametrize(
    ("x", "step", "digits"),
    [
        ([15, 25, 40, 75, 90], 5, None),
        ([1000.1, 1000.4, 1000.6, 1001.9], 0.1, None),
        ([0.5, 1.5, 2.5, 7.5], 1, None),
        ([0.0167, 0.05, 0.0667, 0.1333, 0.4833], 1 / 60, None),
        ([0.0003, 0.07, 0.2, 0.2, 0.9, 3, 20], None, 1),
        ([0.013, 0.47, 2.2, 2.2, 9.1, 37, 120], None, 2),
    ],
)
@pytest.mark.parametrize("unit", [1, 1 / 3600, 7e9])
def test_the_grid_is_found_in_any_unit(x, step, digits, unit):
    x = np.array(x) * unit
    with np.errstate(all="ignore"):
        grid = grid_of(kept_for_checks(Rows(np.ones(len(x)), x), x, None)[0].tally)
    assert grid.digits == digits
    assert step is None or grid.step == pytest.approx(step * unit, rel=1e-3)


@pytest.mark.parametrize(
    "case",
    [
        Measured("exponential", (60,), "staggered", "up", 5),
        Measured("gamma", (200,), "", "off", digits=1),
        Measured("weibull", (100,), "staggered", inspections=INSPECTIONS),
        Measured("normal_unknown_sd", (30,), "", "off", 1),
        Measured("weibull", PAIRS, "Type I", "down", 5, table="homogeneity"),
        Measured("gamma", PAIRS, "", "down", 5, table="homogeneity"),
    ],
    ids=lambda case: case.name,
)
def test_neither_the_unit_nor_the_order_nor_a_count_changes_p(case):
    rng = np.random.default_rng(2)
    data = case.draw(rng)
    p = checked(case.model, data, case.table).p
    for unit in (1 / 24, 3.6e9):
        assert checked(case.model, data | values(np.array(data["values"]) * unit), case.table).p == p
    count = data.pop("count")
    order = (
        rng.permutation(sum(count))
        if case.table == "model_check"
        else np.argsort(np.repeat(data["by"], count))
    )
    single = {role: np.repeat(column, count)[order].tolist() for role, column in data.items()}
    assert checked(case.model, single, case.table).p == pytest.approx(p, abs=0.04 if "by" in data else 0)


def test_twelve_wear_out_failures_among_five_thousand_are_flagged_and_drawn():
    found = checked(EXPONENTIAL, WEAR_OUT)
    assert found.misfit and found.rows == 5000
    text = section(EXPONENTIAL, d=WEAR_OUT)
    assert (
        "(p ≤ 0.001): failures come later in life than a constant failure rate gives, as in wear-out" in text
    )
    ((_, sheet),) = observed_and_predicted(analysed(EXPONENTIAL, d=WEAR_OUT)._study, PAPER)
    assert b">0.002<" in sheet.svg()  # a tick of the share's axis


def test_few_failures_among_many_censoring_times_are_all_kept():
    rng = np.random.default_rng(3)
    x = np.append(rng.uniform(0, 5000, 300_000), rng.uniform(4000, 5000, 12))
    failed = np.arange(len(x)) >= 300_000
    with np.errstate(all="ignore"):
        (kept,) = kept_for_checks(Rows(failed * 1.0, x), x, None)
    assert set(kept.tally.last[kept.tally.failed > 0]) == set(x[failed])
    assert len(pickle.dumps(kept)) < 200_000
    assert kept.tally.censored @ kept.tally.censored_tau == pytest.approx(x[~failed].sum(), rel=1e-12)


@pytest.mark.parametrize(("size", "places"), [(40, 0), (3000, 1), (6000, 9)])
def test_the_plotted_distribution_function_is_kaplan_meier_s(size, places):
    rng = np.random.default_rng(4)
    data = lifetimes(rng.exponential(10, size).round(places), rng.uniform(0, 30, size).round(places))
    table = analysed(EXPONENTIAL, d=data).tables["predictive_check"]
    sample = stats.CensoredData.right_censored(data["values"], ~np.array(data["failed"]))
    np.testing.assert_allclose(table.observed, stats.ecdf(sample).cdf.evaluate(table.x), atol=1e-12)
    assert table.observed.between(table.sample_lower, table.sample_upper).mean() > 0.9


def test_the_band_is_the_binomial_range_of_the_observed_share():
    x = np.random.default_rng(7).normal(size=40)
    table = analysed(model("normal", sd=1), d=values(x)).tables["predictive_check"]
    np.testing.assert_allclose(table.sample_lower, stats.binom.ppf(0.005, 40, table.lower) / 40)
    np.testing.assert_allclose(table.sample_upper, stats.binom.isf(0.005, 40, table.upper) / 40)


def test_each_dataset_is_drawn_under_its_own_priors():
    scenario = yaml.safe_load("{family: exponential, priors: {a: {n0: 1, y0: 2}, b: {n0: 1, y0: 9}}}")
    data = {"values": [1.3, 2.9, 0.4, 5.5, 3.1, 0.8]}
    table = analysed(scenario, one=data | {"priors": ["b"]}, two=data).tables["predictive_check"]
    assert set(zip(table.dataset, table.prior, strict=True)) == {("one", "b"), ("two", "a"), ("two", "b")}


def test_the_report_says_what_was_checked():
    rng = np.random.default_rng(8)
    many = values(rng.weibull(0.4, 62) * np.resize([1, 50], 62)) | {"by": list("abcdef") * 10 + ["g", "g"]}
    text = section(EXPONENTIAL, many=many, few={"values": [1, 2]}, summary={"n": 9, "mean": 2})
    assert "One check covers 6 of the 7 groups" in text and "failures come earlier" in text
    assert "Not checked: few and summary." in text
    assert checked(EXPONENTIAL, many).rows == 60
