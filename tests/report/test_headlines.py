"""The findings and the index hide nothing that a reader would act on, and speak of what was counted."""

import re

import pytest
from reading import context, findings, report, table_rows, text_of
from scipy import stats

import luckreport
from luckreport import LuckError
from luckreport.report.abstract import abstract_of
from luckreport.report.comparison import comparison_report
from luckreport.report.index import index_report

PUMPS = {
    "family": "binomial",
    "priors": {"industry": {"beta": {"a": 0.831, "b": 218}}},
    "datasets": {"pumps": {"failures": [0, 0, 0, 4], "demands": [600, 600, 600, 200], "by": list("ABCD")}},
    "questions": {
        "good": {"parameter": {"below": 5e-3}, "threshold": 0.95},
        "two": {"next": {"at_least": 2, "trials": 3}},
    },
}


def index(scenario):
    return text_of(index_report("", "", [abstract_of(context(scenario))], {}, "html"))


def test_a_pooled_met_names_the_group_that_fails():
    shortfall = "Group by group, the rule is not met for D"
    assert "Met. There is a probability" in findings(PUMPS) and f"asks for 0.95. {shortfall}" in findings(
        PUMPS
    )
    assert "good: met (pumps, pooled)" in index(PUMPS) and f"good: {shortfall}" in index(PUMPS)
    assert shortfall in text_of(comparison_report("", "", "", [abstract_of(context(PUMPS))], "html"))


def test_a_failing_group_is_named_among_many_groups_and_questions():
    failures = [0] * 300
    failures[177] = 9
    data = {"failures": failures, "demands": 2000, "by": [f"unit {i}" for i in range(300)]}
    questions = {f"q{i}": {"parameter": {"below": 0.5}, "threshold": 0.9} for i in range(7)}
    scenario = PUMPS | {"datasets": {"fleet": data}, "questions": questions | PUMPS["questions"]}
    assert "cannot be carried over to each. Group by group, the rule is not met for unit 177" in findings(
        scenario
    )
    assert "good: Group by group, the rule is not met for unit 177" in index(scenario)


def test_a_failing_dataset_reaches_the_index_however_late_it_comes():
    datasets = {f"d{i}": {"failures": 30 * (i == 13), "demands": 2000} for i in range(14)}
    assert "good: not met (d13)" in index(PUMPS | {"datasets": datasets})


def test_a_summary_gives_each_estimate_once():
    scenario = PUMPS | {"datasets": {"d": {"failures": 2, "demands": 2000}}}
    estimate = f"is estimated at {2.831 / (2.831 + 218 + 1998):.5f}"
    scenario["questions"] = PUMPS["questions"] | {"better": {"parameter": {"below": 1e-3}}}
    said = findings(scenario)
    assert said.count(estimate) == 1 and said.index(estimate) < said.index("two") and "Estimate" not in said
    # A question that the summary has no room for cannot take the estimate with it.
    future = {f"q{count}": {"next": {"at_least": count, "trials": 9}} for count in (1, 2, 3)}
    said = findings(scenario | {"questions": future | {"last": {"parameter": {"below": 1e-3}}}})
    assert said.count(estimate) == 1 and f"Estimate The failure probability {estimate}" in said


def test_misfit_reaches_the_index():
    scenario = {"family": "normal", "known": {"sd": 1}, "priors": {"p": {"n0": [1, 5], "y0": [-1, 1]}}}
    scenario["datasets"] = {"d": {"values": [-9, 8, -7, 10, -11, 9, 0, 0.5]}}
    assert "The normal family fits d badly" in index(scenario)


def test_a_small_probability_is_printed():
    a, b = 0.831 + 4, 218 + 1996
    exact = (3 * a * (a + 1) * b + a * (a + 1) * (a + 2)) / ((a + b) * (a + b + 1) * (a + b + 2))
    assert f"probability of {exact * 1e5:.1f} × 10⁻⁵" in findings(PUMPS).replace("\xa0", " ")


@pytest.mark.parametrize(
    ("data", "phrases"),
    [
        ({"failures": 2, "demands": 50}, ["failure probability", "number of failures in the next 3 demands"]),
        ({"failures": 2, "trials": 50}, ["failure probability", "number of failures in the next 3 trials"]),
        ({"events": 2, "trials": 50}, ["event probability", "number of events in the next 3 trials"]),
    ],
)
def test_a_binomial_speaks_of_what_was_counted(data, phrases):
    scenario = PUMPS | {"datasets": {"d": data}}
    text = report(scenario)
    assert all(phrase in text for phrase in phrases) and "succe" not in text
    assert luckreport.analyse(scenario).tables["bounds"][["n", "tau"]].to_numpy().tolist() == [[50, 2]]


def test_successes_and_failures_do_not_mix():
    priors = {"old": {"historical": {"successes": 48, "trials": 50}}}
    with pytest.raises(LuckError, match="Some data count successes and others failures"):
        luckreport.analyse(PUMPS | {"priors": priors})


def test_a_contrast_without_data_has_not_failed():
    contrast = {"a": {"prior": "p"}, "b": {"prior": "p"}, "difference": {"above": 0}, "threshold": 0.975}
    scenario = {"family": "binomial", "priors": {"p": {"n0": [1, 10], "y0": [0.2, 0.4]}}}
    scenario["contrasts"] = {"c": contrast}
    assert luckreport.analyse(scenario).tables["contrasts"].verdict[0] == "not_met"
    assert "No data yet. From the priors alone" in findings(scenario)
    assert "(Before any data)" in index(scenario)
    assert "not met" not in (report(scenario) + index(scenario)).lower()


def test_a_failing_group_is_named_beside_those_that_are_arms():
    arms = {"a": {"prior": "flat", "group": "high"}, "b": {"prior": "earlier", "group": "control"}}
    scenario = {
        "family": "binomial",
        "priors": {"flat": {"preset": "uniform"}, "earlier": {"n0": [5, 30], "y0": [0.6, 0.8]}},
        "datasets": {"trial": {"successes": [28, 5, 25], "trials": 30, "by": ["high", "low", "control"]}},
        "contrasts": {
            "c": {key: arm | {"dataset": "trial"} for key, arm in arms.items()} | {"difference": {"above": 0}}
        },
        "questions": {"good": {"parameter": {"above": 0.5}, "threshold": 0.9}},
    }
    shortfall = "Group by group, the rule is not met for low"
    assert shortfall in findings(scenario) and shortfall in index(scenario)


def test_a_group_s_verdict_names_the_prior_that_it_leaves_out():
    scenario = {
        "family": "normal_unknown_sd",
        "priors": {"own": {"n0": 2, "y0": 5, "sd0": 1}, "open": {"preset": "jeffreys"}},
        "datasets": {"d": {"values": [4, 5, 7, 6], "by": ["many", "many", "many", "lone"]}},
        "questions": {"q": {"parameter": {"above": 1}, "threshold": 0.9}},
    }
    assert "That happens with open, for lone." in report(scenario)
    assert "cover all of a group's priors" not in report(scenario)


def test_a_tipping_point_says_what_is_guessed_and_what_is_kept():
    scenario = {
        "family": "normal_unknown_sd",
        "parameter": "sd",
        "priors": {"p": {"n0": [1, 10], "y0": [9.9, 10.1], "sd0": [0.05, 0.1]}},
        "datasets": {"parts": {"values": [10.02, 9.97, 10.04, 9.99, 9.96, 10.01]}},
        "questions": {"tight": {"parameter": {"below": 0.12}, "threshold": 0.9}},
    }
    scope = "are guesses of the mean. All of these keep the stated guess of the standard deviation."
    assert scope in findings(scenario)
    assert "from these alone" not in findings(scenario | {"datasets": {"part": {"values": [10.02]}}})


def test_a_table_keeps_the_finite_end_of_an_estimate():
    scenario = {
        "family": "poisson",
        "priors": {"v": {"preset": "jeffreys"}, "c": {"n0": [0, 1000], "y0": 0.02}},
        "datasets": {"a": {"events": 0, "exposure": 500}, "b": {"events": 0, "exposure": 250}},
        "contrasts": {
            "c": {
                "a": {"prior": "v", "dataset": "a"},
                "b": {"prior": "c", "dataset": "b"},
                "efficacy": {"above": 0.3},
            }
        },
    }
    assert report(scenario).count("−∞% to 97.2%") == 2  # in the summary and in the table


def test_a_group_without_an_answer_is_named():
    scenario = {
        "family": "normal_unknown_sd",
        "priors": {"open": {"preset": "jeffreys"}},
        "datasets": {"d": {"values": [4, 5, 7, 6], "by": ["many", "many", "many", "lone"]}},
        "questions": {"q": {"parameter": {"above": 1}, "threshold": 0.9}},
    }
    assert all("There is no answer for lone alone" in said(scenario) for said in (findings, index))


def test_a_low_quantile_of_a_count_leads_with_its_safe_end():
    scenario = {
        "family": "binomial",
        "priors": {"p": {"n0": 10, "y0": [0.7, 0.9]}},
        "datasets": {"d": {"successes": 8, "trials": 10}},
        "questions": {"q": {"next": {"trials": 100}, "quantile": 0.05}},
    }
    least = stats.betabinom.ppf(0.05, 100, 15, 5)
    assert stats.betabinom.sf(least - 1, 100, 15, 5) > 0.95
    assert re.search(rf"at least 95% under every prior, [^.]* is at least {least:.0f}\.", findings(scenario))


def test_longer_waits_are_a_falling_chance():
    data = {"values": [10, 20, 15, 50, 90, 140, 300, 450], "trend": list(range(8))}
    said = findings({"family": "geometric", "priors": {"p": {"n0": 2, "y0": 50}}, "datasets": {"d": data}})
    assert "The success probability is falling" in said and "more frequent" not in said


def test_a_further_prior_does_not_hide_an_arm_s_conflict():
    arms = {"a": {"prior": "flat", "group": "drug"}, "b": {"prior": "earlier", "group": "placebo"}}
    priors = {
        "flat": {"preset": "uniform"},
        "earlier": {"n0": 100, "y0": 0.2},
        "more": {"preset": "jeffreys"},
    }
    contrast = {key: arm | {"dataset": "t"} for key, arm in arms.items()} | {"difference": {"above": 0}}
    data = {"events": [20, 24], "trials": 40, "by": ["drug", "placebo"]}
    scenario = {"family": "binomial", "priors": priors, "datasets": {"t": data}, "contrasts": {"c": contrast}}
    assert "Yes. There is a strong conflict between t: placebo and earlier" in findings(scenario)


def test_a_design_keeps_to_the_priors_that_its_data_list():
    scenario = {
        "family": "binomial",
        "priors": {"p": {"n0": 20, "y0": 0.1}, "s": {"n0": 100, "y0": 0.3}},
        "datasets": {"d": {"events": 8, "trials": 30, "priors": ["s"]}},
        "questions": {"q": {"parameter": {"below": 0.3}, "threshold": 0.9}},
    }
    plan = {"question": "q", "n": 60, "given": "d", "truth": 0.15}
    with pytest.raises(LuckError, match="design 'go' updates 'p' with these data"):
        luckreport.analyse(scenario | {"designs": {"go": plan}})
    assert "conditional power is 15.1%" in findings(scenario | {"designs": {"go": plan | {"prior": "s"}}})


def test_each_update_stands_under_its_own_data():
    priors = {
        "old": {"gamma": {"shape": 2, "rate": 100}},
        "new": {"lognormal": {"mean": 0.002, "error_factor": 5}},
    }
    north = {"events": 10, "exposure": 150, "priors": ["old"]}
    south = {"events": 0, "exposure": 300, "priors": ["new", "old"]}
    result = luckreport.analyse(
        {"family": "poisson", "priors": priors, "datasets": {"north": north, "south": south}}
    )
    (row,) = (row for row in table_rows(result.html()) if "rate 400)" in row[-1])
    assert row[:2] == ["south", "old"]


def test_the_worst_quantile_is_told():
    def spares(datasets):
        question = {"q": {"next": {"exposure": 1}, "quantile": 0.9}}
        priors = {"p": {"gamma": {"shape": 1, "rate": 1}}}
        return {"family": "poisson", "priors": priors, "datasets": datasets, "questions": question}

    worst = f"most {stats.nbinom.ppf(0.9, 41, 2 / 3):.0f}"
    several = spares(
        {
            name: {"events": events, "exposure": 1}
            for name, events in zip("abcde", [1, 2, 3, 4, 40], strict=True)
        }
    )
    assert f"is at {worst}." in findings(several) and f"q: At {worst} for e" in index(several)
    grouped = spares({"d": {"events": [1, 40], "exposure": 1, "by": ["x", "y"]}})
    assert f"the worst is y, where it is at {worst}" in findings(grouped)


def test_a_group_beside_the_arms_is_not_forgotten():
    arms = {"a": {"prior": "flat", "group": "A"}, "b": {"prior": "earlier", "group": "B"}}
    contrast = {key: arm | {"dataset": "t"} for key, arm in arms.items()} | {"difference": {"above": 0}}
    scenario = {
        "family": "binomial",
        "priors": {"flat": {"preset": "uniform"}, "earlier": {"n0": 10, "y0": 0.2}},
        "datasets": {"t": {"successes": [10, 4, 19], "trials": 20, "by": list("ABC")}},
        "contrasts": {"c": contrast},
        "questions": {"q": {"next": {"trials": 10}, "quantile": 0.9}},
    }
    assert "the worst is C, where it is at most 10" in findings(scenario)
    assert "highest for C (90.9%)" in findings(scenario)
