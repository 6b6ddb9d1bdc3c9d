"""The tables as files and as DataFrames, and the Python interface around them."""

import csv
import io
import sys
import threading

import numpy as np
import pandas as pd
import pytest
from hard_scenarios import EXAMPLES, HARD, HOSTILE, grouped
from scipy import stats

import luckreport
from luckreport import LuckError
from luckreport.analysis.csv_text import csv_tables
from luckreport.analysis.tables import compute_by_row


def rows(scenario, table):
    return list(csv.DictReader(io.StringIO(csv_tables(luckreport.analyse(scenario)._study)[table].decode())))


def test_csv_holds_the_full_precision_of_the_dataframe():
    result = luckreport.analyse(EXAMPLES["bulbs"])
    for name, content in csv_tables(result._study).items():
        numbers = result.tables[name].select_dtypes("number")
        read = pd.read_csv(io.BytesIO(content))
        np.testing.assert_array_equal(read[numbers.columns].to_numpy(float), numbers.to_numpy(float))


def test_infinite_missing_and_boolean_cells():
    assert [
        (row["quantity"], row["upper"], row["upper_y0"]) for row in rows(HARD["no_data"], "estimates")[:2]
    ] == [*(("mean", "inf", ""), ("sd", "inf", ""))]
    assert [row["conflict"] for row in rows(EXAMPLES["purdue"], "conflict")] == ["false", "true", "true"]
    (row,) = rows(HARD["improper"], "conflict")
    assert (row["conflict"], row["tail_p_upper"], row["grade"]) == ("", "", "")
    assert rows(HARD["no_data"], "bounds") == []


def test_a_label_cannot_run_in_a_spreadsheet():
    found = rows(HARD["hostile"], "bounds")
    assert [row["group"] for row in found] == ["'=1+1", "'@a", HOSTILE, "-5"]
    assert found[0]["dataset"] == "'=cmd()"


def test_groups_have_their_rows_and_the_pooled_result_its_own_tables():
    tables = luckreport.analyse(grouped(5)).tables
    assert tables["bounds"].query("prior == 'a'").tau.tolist() == [30, 2, 4, 1, 3]
    pooled = tables["pooled_estimates"].query("prior == 'b' and quantity == 'mean'")
    assert pooled.lower.item() == pytest.approx(40.5 / 5)


def test_response_is_flat_for_a_fixed_strength_and_opens_for_a_rectangle():
    response = luckreport.analyse(EXAMPLES["four-model-types"]).tables["response"].query("dataset == 'agree'")
    np.testing.assert_allclose(response.query("prior == 'fixed_n'").delta_y, 0.8 / 24)
    rectangle = response.query("prior == 'rectangle'")
    distance = np.maximum(0, np.maximum(0.7 - rectangle.sample_mean, rectangle.sample_mean - 0.8))
    np.testing.assert_allclose(rectangle.delta_y, 0.8 / 24 + distance * 16 * 7 / (17 * 24))


def test_sequence_follows_the_observations():
    sequence = luckreport.analyse(EXAMPLES["bulbs"]).tables["sequence"].query("prior == 'lecture'")
    totals = np.cumsum([0, 25, 20, 40, 75, 15, 30, 30, 10, 20, 40])
    np.testing.assert_allclose(sequence.mean_lower, (40 + totals) / (2 + np.arange(11)))
    long = luckreport.analyse(EXAMPLES["sample-size"]).tables["sequence"].query("dataset == 'large'")
    assert len(long) == 2 * 41 and long.n.max() == 1000


def test_curves_match_scipy():
    tables, posterior = luckreport.analyse(EXAMPLES["purdue"]).tables, stats.beta(14, 8)
    cdf = tables["cdf"].query("prior == 'optimist' and stage == 'posterior'")
    np.testing.assert_allclose(cdf.upper, posterior.cdf(cdf.x), rtol=1e-10)
    density = tables["density"].query("prior == 'optimist'")
    np.testing.assert_allclose(density.posterior_left, posterior.pdf(density.x), rtol=1e-10)
    np.testing.assert_allclose(density.likelihood, stats.beta.pdf(density.x, 7, 7), rtol=2e-3)
    predictive = tables["predictive"].query("prior == 'optimist' and stage == 'posterior'")
    np.testing.assert_allclose(
        predictive.mass_at_lower, stats.betabinom.pmf(predictive["to"] - 0.5, 12, 14, 8), rtol=1e-9
    )


def test_the_observed_distribution_allows_for_censoring():
    check = luckreport.analyse(EXAMPLES["leukaemia"]).tables["predictive_check"].query("dataset == 'treated'")
    assert 1 - check.observed.iloc[-1] == pytest.approx(0.448, abs=5e-4)  # the Kaplan-Meier estimate for 6-MP


def test_borrowing_matches_a_discounted_beta():
    scenario = {
        "family": "binomial",
        "priors": {"p": {"beta": {"a": 11, "b": 32}, "discount": [0.2, 1]}},
        "datasets": {"d": {"successes": 5, "trials": 9}},
        "questions": {"q": {"parameter": {"above": 0.3}}},
    }
    found = luckreport.analyse(scenario).tables["borrowing"]
    np.testing.assert_allclose(
        found.lower, stats.beta.sf(0.3, 11 * found.discount + 5, 32 * found.discount + 4)
    )


def test_analyse_takes_its_projects_defaults(tmp_path):
    (tmp_path / "config/scenarios").mkdir(parents=True)
    (tmp_path / "config/config.yaml").write_text("level: 0.8\nplugins: [never_run.py]\n")
    (path := tmp_path / "config/scenarios/s.yaml").write_text(EXAMPLES["bulbs"].read_text("utf-8"), "utf-8")
    assert set(luckreport.analyse(path).tables["intervals"].level) == {0.8}


def test_reprs():
    result = luckreport.analyse(EXAMPLES["bulbs"])
    assert "Ten light bulbs" in repr(result) and "intervals" in repr(result.tables)
    assert result._repr_html_().startswith("<iframe") and "designs" not in result.tables
    posterior = luckreport.model("exponential", n0=(1, 8), y0=(15, 25)).update(n=10, mean=30.5)
    assert repr(posterior) == "Gamma priors with n0 1 to 8 and y0 15 to 25 → n 11 to 18 and y 23.61 to 30.00"
    assert repr(posterior.mean()) == "Bounds(lower=23.611111, upper=30.)"


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: luckreport.model("binomial", n0=(8, 1), y0=0.5), "lower end first"),
        (lambda: luckreport.model("binomial", n0=[1, 2, 3], y0=0.5), "pair"),
        (lambda: luckreport.model("binomial", n0=0, y0=0.5), "above 0"),
        (lambda: luckreport.model("binomial", n0=1, y0=np.array([0.5, 70])), "70%"),
        (lambda: luckreport.model("normal", n0=1, y0=0), "sd"),
        (lambda: luckreport.model("poisson", n0=1, y0=1).update(n=3), "mean"),
        (lambda: luckreport.model("poisson", n0=1, y0=1).update(values=[1, -2]), "count"),
        (lambda: luckreport.model("poisson", n0=1, y0=1).hdi(95), "0.95"),
    ],
)
def test_model_refuses_bad_input(call, words):
    with pytest.raises(LuckError, match=words):
        call()


def test_a_count_beyond_any_integer_type():
    scenario = grouped(5) | {"questions": {"q": {"next": {"at_most": 1e99}}}}
    assert set(luckreport.analyse(scenario).tables["probabilities"].upper.dropna()) == {1}


def test_a_table_is_the_same_however_it_is_cut(monkeypatch):
    """The priors have different columns, and each of their records is longer than a batch."""
    scenario = {
        "family": "poisson",
        "priors": {"set": {"n0": [1, 4], "y0": [1, 2]}, "robust": {"n0": 4, "y0": 2, "robust": [0.1, 0.3]}},
        "datasets": {"sites": {"values": list(range(7)), "by": list("abcdefg")}},
    }
    study = luckreport.analyse(scenario)._study
    whole = csv_tables(study)
    monkeypatch.setattr("luckreport.analysis.csv_text._ROWS_AT_ONCE", 3)
    assert csv_tables(study) == whole and whole["estimates"].count(b"\n") == 1 + 2 * (3 * 8 + 1)


@pytest.mark.filterwarnings("error")
def test_threads_give_the_same_bytes(monkeypatch):
    """The set that starts at n0 = 0 divides by 0, so a thread must inherit NumPy's silence about that."""
    scenario = grouped(70)
    scenario["priors"]["faint"] = {"n0": [0, 5], "y0": [1, 3]}
    monkeypatch.setattr("luckreport.numerics.maximise._BLOCK", 7)
    alone, shared = (luckreport.analyse(scenario)._study for _ in range(2))
    started = []
    threading.setprofile(lambda *_: started.append(True) or sys.setprofile(None))
    try:
        compute_by_row(shared, cores=3)
    finally:
        threading.setprofile(None)
    assert len(started) > 50 and csv_tables(shared) == csv_tables(alone)
