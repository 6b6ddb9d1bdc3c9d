"""Which prior meets which data."""

import re

import pytest
from reading import findings, report
from scipy import stats

import luckreport
from luckreport import LuckError

PRIORS = {
    "sceptic": {"n0": [2, 6], "y0": [0.3, 0.4]},
    "history": {"beta": {"a": 11, "b": 32}, "discount": [0.5, 1]},
    "vague": {"beta": {"a": 0.5, "b": 1}},
}
ASKED = {"questions": {"q": {"parameter": {"above": 0.3}, "threshold": 0.9}, "more": {"next": {"equals": 1}}}}


def trial(datasets, a, b, priors=PRIORS):
    contrast = {"a": {"prior": "vague", **a}, "b": {"prior": "history", **b}, "difference": {"above": 0}}
    contrasts = {"c": contrast | {"threshold": 0.95}}
    return {"family": "binomial", "priors": priors, "datasets": datasets, "contrasts": contrasts, **ASKED}


def two_datasets(**treated):
    datasets = {
        "treated": {"successes": 20, "trials": 23, **treated},
        "placebo": {"successes": 1, "trials": 6},
        "registry": {"successes": 30, "trials": 110, "priors": ["history"]},
        "other": {"successes": 3, "trials": 9},
    }
    return trial(datasets, {"dataset": "treated"}, {"dataset": "placebo"})


def two_groups(*priors):
    datasets = {"d": {"successes": [20, 1], "trials": [23, 6], "by": ["treated", "placebo"]}}
    arms = ({"dataset": "d", "group": group} for group in ("treated", "placebo"))
    return trial(datasets, *arms, {name: PRIORS[name] for name in priors})


def pairs(tables, column):
    """Those that any table has a row for."""
    frames = [table for table in tables.values() if {"prior", column} <= set(table.columns)]
    return {pair for table in frames for pair in zip(table[column], table.prior, strict=True) if pair[0]}


def test_no_other_pair_gets_a_row():
    wanted = {("treated", "vague"), ("placebo", "history"), ("registry", "history")}
    wanted |= {("treated", "sceptic"), ("placebo", "sceptic"), *(("other", prior) for prior in PRIORS)}
    assert pairs(luckreport.analyse(two_datasets()).tables, "dataset") == wanted


def test_bayes_factors_are_against_each_datasets_own_primary_prior():
    factors = luckreport.analyse(two_datasets()).tables["bayes_factors"].set_index(["dataset", "prior"])
    assert factors.against["treated", "sceptic"] == "vague" and factors.against["other", "vague"] == "sceptic"
    listed = luckreport.analyse(two_datasets(priors=["vague", "history"])).tables["bayes_factors"]
    (row,) = listed.query("dataset == 'treated'").itertuples()
    wanted = [
        stats.betabinom.logpmf(20, 23, 11 * d, 32 * d) - stats.betabinom.logpmf(20, 23, 0.5, 1)
        for d in (1, 0.5)
    ]
    assert [row.log_lower, row.log_upper] == pytest.approx(wanted)


@pytest.mark.parametrize("scenario", [two_datasets(), two_groups("history", "vague"), two_groups(*PRIORS)])
@pytest.mark.slow
def test_a_drugs_effect_is_no_conflict_with_the_controls_prior(scenario):
    text = report(scenario)
    assert not re.search(r"treated under history|conflict with history|pooled under history", text)
    assert luckreport.analyse(scenario).pdf().startswith(b"%PDF")


def test_groups_that_are_arms_keep_their_own_priors():
    apart, shared = (luckreport.analyse(two_groups(*p)).tables for p in (("history", "vague"), PRIORS))
    assert pairs(apart, "group") == {("treated", "vague"), ("placebo", "history")}
    assert apart["pooled_estimates"].empty and set(shared["pooled_estimates"].prior) == {"sceptic"}
    assert "d: treated, under vague: The success probability is estimated" in findings(
        two_groups("history", "vague")
    )


def test_a_question_ranges_over_the_datasets_own_priors():
    scenario = two_datasets(priors=["vague"])
    scenario["questions"] = {"q": {"parameter": {"above": 0.8}}}
    assert f"treated, under vague: There is a probability of {stats.beta.sf(0.8, 20.5, 4):.4f}" in findings(
        scenario
    )


def test_each_of_many_datasets_may_have_a_prior_of_its_own():
    priors = {f"p{i}": {"n0": [2, 9], "y0": 0.05 * (i + 1)} for i in range(11)}
    datasets = {f"d{i}": {"successes": i, "trials": 20, "priors": f"p{10 - i}"} for i in range(11)}
    scenario = {"family": "binomial", "priors": priors, "datasets": datasets, **ASKED}
    assert len(luckreport.analyse(scenario).tables["bounds"]) == 11 and "d0, under p10" in findings(scenario)


@pytest.mark.parametrize(
    ("listed", "message"),
    [
        (["vage"], "Did you mean 'vague'"),
        (["sceptic"], "The contrast 'c' updates 'vague'"),
        ([], "at least 1"),
    ],
)
def test_a_faulty_list_is_refused(listed, message):
    with pytest.raises(LuckError, match=f"datasets.treated.priors.*{message}"):
        luckreport.analyse(two_datasets(priors=listed))
