"""A prior for each row: its tables, its errors and its report."""

import numpy as np
import pandas as pd
import pytest
from hard_scenarios import EXAMPLES
from reading import context, report, text_of
from scipy import stats

import luckreport
from luckreport import LuckError
from luckreport.report.comparison import comparison_report
from luckreport.report.index import index_report
from luckreport.report.kinds import abstract_of_any
from luckreport.scenario.document import read_document

ROWS = {
    "pump": (0.5, 6e4, 3, 41_000),
    "fan": (0.8, 900, 0, 2000),
    "seal": (20, 1e5, 9, 4000),
    "belt": (3, 200, 1, 50),
}


@pytest.fixture
def sheet(tmp_path):
    def write(*lines):
        lines = lines or [f"{name},{a},{b},{a / b},{x},{t}" for name, (a, b, x, t) in ROWS.items()]
        (tmp_path / "plant.csv").write_text("\n".join(["name,a,b,mean,failures,hours", *lines]))
        return {"file": str(tmp_path / "plant.csv"), "by": "name"}

    return write


GAMMA, EVENTS = {"gamma": {"shape": "a", "rate": "b"}}, {"events": "failures", "exposure": "hours"}


def entry(file, prior=GAMMA):
    return {"components": {"all": {**file, "family": "poisson", "prior": prior, **EVENTS}}}


def filled(prior, cells):
    if isinstance(prior, dict):
        return {key: filled(value, cells) for key, value in prior.items()}
    return [filled(value, cells) for value in prior] if isinstance(prior, list) else cells.get(prior, prior)


@pytest.mark.parametrize(
    ("family", "prior"),
    [
        ("poisson", GAMMA | {"discount": [0.1, 1]}),
        ("poisson", GAMMA | {"discount": [0, 1]}),
        ("poisson", GAMMA | {"robust": [0.1, 0.3]}),
        ("poisson", {"lognormal": {"mean": "mean", "error_factor": 5}}),
        ("exponential", GAMMA | {"discount": [0.1, 1]}),
        ("binomial", {"n0": [2, "b"], "y0": "mean"}),
        ("weibull", {"n0": ["a", 30], "guess": "b", "shape": {"between": [1, 3]}}),
    ],
)
def test_each_row_equals_a_scenario_of_its_own(sheet, family, prior):
    roles = {"poisson": EVENTS, "exponential": {"failures": "failures", "time": "hours"}}
    roles |= {"binomial": {"failures": "failures", "demands": "hours"}, "weibull": {"values": "hours"}}
    stated = {**sheet(), "family": family, "prior": prior, **roles[family], "count": 1}
    together = luckreport.analyse({"components": {"all": stated}}).tables
    for name in ("fan", "seal", "pump")[: 2 if family == "weibull" else 3]:
        a, b, failures, hours = ROWS[name]
        cells = {"a": a, "b": b, "mean": a / b, "failures": failures, "hours": hours}
        own = {"family": family, "level": 0.9, "priors": {"all": filled(prior, cells)}}
        alone = luckreport.analyse(own | {"datasets": {"all": filled(roles[family], cells)}}).tables
        for table in ("bounds", "conflict", "estimates", "evidence"):
            found, wanted = together[table].query("group == @name"), alone[table]
            order = [key for key in ("stage", "quantity") if key in wanted]
            columns = [key for key in wanted if key != "group" and not key.startswith(("lower_", "upper_"))]
            found, wanted = (
                each.sort_values(order)[columns].reset_index(drop=True) for each in (found, wanted)
            )
            if len(wanted):
                pd.testing.assert_frame_equal(found, wanted, check_dtype=False, rtol=1e-5, atol=1e-30)


def test_the_table_of_components(sheet):
    tables = luckreport.analyse(entry(sheet())).tables
    assert not any(name.startswith("pooled") for name in tables)
    for row, (a, b, failures, hours) in zip(tables["components"].itertuples(), ROWS.values(), strict=True):
        posterior = stats.gamma(a + failures, scale=1 / (b + hours))
        assert (row.failures, row.exposure, row.shape, row.rate) == pytest.approx(
            (failures, hours, a + failures, b + hours)
        )
        assert [row.central_lower, row.central_upper] == pytest.approx(posterior.ppf([0.05, 0.95]))
        assert row.error_factor == pytest.approx(posterior.ppf(0.95) / posterior.median())
        assert (row.mean_upper, row.prior_mean_lower) == pytest.approx((posterior.mean(), a / b))
        expected = stats.nbinom(a, b / (b + hours))
        assert (row.grade == "strong") == (min(expected.cdf(failures), expected.sf(failures - 1)) < 0.025)


def test_rows_of_one_component_add_up_and_one_without_data_stays(sheet):
    scenario = entry(sheet("pump,1,100,,2,50", "pump,,,,1,150", "fan,2,100,,,"))
    table = luckreport.analyse(scenario).tables["components"]
    assert list(table.mean_lower) == pytest.approx([4 / 300, 2 / 100])
    assert "Rows were skipped" in report(scenario)


def test_successes_become_failures():
    valve = {"family": "binomial", "prior": {"beta": {"a": 1, "b": 19}}, "successes": 18, "trials": 20}
    assert luckreport.analyse({"components": {"v": valve}}).tables["components"].mean_lower[
        0
    ] == pytest.approx(3 / 40)
    assert "Successes were turned into failures" in report({"components": {"v": valve}})


def test_columns_in_an_ordinary_scenario(sheet):
    scenario = {
        "family": "poisson",
        "priors": {"generic": GAMMA, "wide": {"gamma": {"shape": 1, "rate": 100}}},
        "datasets": {"plant": sheet() | EVENTS},
        "questions": {
            "low": {"parameter": {"below": 1e-3}, "threshold": 0.9},
            "spares": {"next": {"exposure": 8760}, "quantile": 0.95},
        },
    }
    tables, (a, b, failures, hours) = luckreport.analyse(scenario).tables, ROWS["seal"]
    seal = "group == 'seal' and prior == 'generic' and stage == 'posterior'"
    posterior = stats.gamma(a + failures, scale=1 / (b + hours))
    assert tables["probabilities"].query(seal).lower.item() == pytest.approx(posterior.cdf(1e-3))
    spares = stats.nbinom(a + failures, (b + hours) / (b + hours + 8760)).ppf(0.95)
    assert tables["quantiles"].query(seal).upper.item() == spares
    chances = [
        stats.nbinom(shape, rate / (rate + hours)).logpmf(failures) for shape, rate in ((1, 100), (a, b))
    ]
    assert tables["bayes_factors"].query("group == 'seal'").log_lower.item() == pytest.approx(
        chances[0] - chances[1]
    )
    text = report(scenario)
    assert "Not met under any prior used in 1 of 4: belt." in text
    assert "Depends on the prior in 2 of 4: fan and seal." in text


@pytest.mark.parametrize(
    ("lines", "prior", "message"),
    [
        (
            ["pump,1,100,,2,50", "fan,-1,100,,2,50"],
            GAMMA,
            r"gamma.shape: plant.csv, row 3, column 'a': Found -1",
        ),
        (["pump,1,100,,2,50", "fan,1,tbd,,2,50"], GAMMA, r"all.prior: plant.csv, row 3, column 'b'.*tbd"),
        (["pump,1,100,,2,50", "fan,1,,,2,50"], GAMMA, "row 3, column 'b': Found no value"),
        (["pump,1,100,,2,50", "pump,2,100,,2,50"], GAMMA, "row 3, column 'a': Found 2, but row 2 has 1"),
        (
            ["pump,9,1,,2,50"],
            {"n0": ["a", "b"], "y0": 1},
            r"row 2, with a 9, b 1: The range \[9, 1\] is reversed",
        ),
        ([], {"gamma": {"shape": "a", "rate": "meen"}}, "meen.*Did you mean 'mean'"),
        ([], {"gamma": {"shape": "a", "rat": "b"}}, r"prior.gamma: Give either rate|Unknown key 'rat'"),
        ([], {"beta": {"a": "a", "b": "b"}}, "not conjugate"),
    ],
)
def test_a_faulty_prior_is_refused_with_its_row(sheet, lines, prior, message):
    with pytest.raises(LuckError, match=message):
        luckreport.analyse(entry(sheet(*lines), prior))


def test_other_faults_of_components(sheet):
    twice = {
        "one": entry(sheet())["components"]["all"],
        "pump": {"family": "poisson", "prior": {"n0": 1, "y0": 1}},
    }
    for components, message in (
        (twice, "'one' has a component 'pump' too"),
        ({"pump": {"family": "poisson", "prior": GAMMA}}, "a is not a number. If it is a column, add file"),
        ({"kinds": {"family": "categorical", "prior": {"dirichlet": {"a": 1, "b": 1}}}}, "has several"),
        ({}, "at least one component"),
    ):
        with pytest.raises(LuckError, match=message):
            luckreport.analyse({"components": components})


def test_the_summary_agrees_with_the_tables():
    tables, text = luckreport.analyse(EXAMPLES["plant"]).tables, report(EXAMPLES["plant"])
    failure = tables["systems"].query("quantity == 'failure'").set_index("mission")
    lower, upper = np.floor(1e4 * failure.lower[24]) / 1e4, np.ceil(1e4 * failure.upper[24]) / 1e4
    assert f"fails within 24 hours is {lower} to {upper}; the requirement is at most 0.0025." in text
    assert list(failure.verdict) == ["met", "undecided"] and "Depends on the priors and beta factors." in text
    top = tables["system_drivers"].sort_values("prior_share").iloc[-1]
    assert (
        f"The prior of {top.component} accounts for the largest part of the range ({top.prior_share:.0%})"
        in text
    )
    assert "strong conflict for AOV-FTO and EDG-FTS" in text
    assert "EDG-FTS is 4 failures in 420 demands, where the prior expected 0.932" in text


def test_a_verdict_that_rests_on_independence_and_an_idle_unit_are_cautions():
    valve = {"family": "binomial", "prior": {"beta": {"a": 1, "b": 999}}}
    system = {"units": {"valve": ["A", "B", "C"]}, "works": {"parallel": ["A", "B"]}, "at_most": 1e-5}
    text = report({"components": {"valve": valve}, "systems": {"pair": system}})
    assert "Met. The chance that it fails is 2.0 × 10⁻⁶" in text and "verdict would change to not met" in text
    assert "A verdict rests on independence" in text and "whether these work: C." in text


def test_the_index_and_a_comparison_know_components():
    before = read_document(EXAMPLES["brakes"]).data | {"title": "Before"}
    before["systems"]["brakes"]["mission"] = 3
    worse = before["components"]["pads"] | {"events": 40}
    after = before | {"title": "After", "components": before["components"] | {"pads": worse}}
    abstracts = [abstract_of_any(context(each)) for each in (before, after, EXAMPLES["purdue"])]
    abstracts[1].id = "after"
    text = text_of(comparison_report("Years", "", "", abstracts, "html"))
    assert "Inputs that differ: the record of Pads." in text
    assert "The verdict changes from “met” to “not met”." in text
    assert "The estimates of 1 of the 4 components that both have differ" in text
    assert "They estimate different things" in text and "at most 0.01" in text
    index = text_of(index_report("", "", abstracts, {}, "html"))
    assert "Brakes: met (3 years)" in index and "Brakes: not met (3 years)" in index


def test_a_verdict_that_a_beta_factor_decides_is_not_laid_on_the_prior():
    pair = {"units": {"pump": ["A", "B"]}, "works": {"parallel": ["A", "B"]}, "mission": [90, 100]}
    text = report(
        {
            "components": {"pump": {"family": "poisson", "prior": {"gamma": {"shape": 10, "rate": 1e5}}}},
            "systems": {"pair": pair | {"common_cause": {"pump": [0.01, 0.2]}, "at_most": 1e-3}},
        }
    )
    assert "Depends on the beta factors." in text and "(depends on the assumptions)" in text
    assert "depends on the prior" not in text
