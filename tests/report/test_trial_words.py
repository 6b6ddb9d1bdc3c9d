"""What a report says of looks, assurance and data so far, against the tables."""

import re

import numpy as np
import pytest
from hard_scenarios import EXAMPLES
from reading import findings, report, table_rows
from scipy import stats

import luckreport

TWO_ARMS = {
    "family": "binomial",
    "priors": {"drug": {"preset": "uniform"}, "placebo": {"n0": [4, 9], "y0": [0.2, 0.3]}},
    "contrasts": {
        "better": {
            "a": {"prior": "drug"},
            "b": {"prior": "placebo"},
            "difference": {"above": 0},
            "threshold": 0.9,
        },
        "enough": {
            "a": {"prior": "drug"},
            "b": {"prior": "placebo"},
            "ratio": {"above": 1.5},
            "threshold": 0.5,
        },
    },
}


def stated(pattern, text):
    return [float(number) for number in re.search(pattern.replace("#", r"([\d.]+)"), text).groups()]


def test_the_phase_two_summary():
    tables, text = luckreport.analyse(EXAMPLES["phase-2"]).tables, findings(EXAMPLES["phase-2"])
    assurance, designs = tables["assurance"].set_index("design") * 100, tables["designs"]
    for design, lead in (("plan", "Chance of success"), ("outlook", "Chance of success from here")):
        lower, upper = stated(f"{lead}: #% to #%", text)
        assert (
            lower <= assurance.lower[design] < lower + 0.1 and upper - 0.1 < assurance.upper[design] <= upper
        )
    sizes = designs.query("design == 'plan'").expected_n
    assert stated("takes from # patients.*? to # patients", text) == pytest.approx(
        [sizes.min(), sizes.max()], abs=0.05
    )
    assert stated("conditional power is #%", text) == pytest.approx([100 * designs.p_met.iloc[-1]], abs=0.05)
    assert "is not the type I error of the whole trial" in text and "after 10, 20 or 30 patients" in text
    assert (
        "Prior: The committee's views (a set)." in text
        and "sponsor" not in tables["estimates"].prior.tolist()
    )


def test_the_committee_gets_the_protocols_boundaries():
    rows = table_rows(luckreport.analyse(EXAMPLES["bnt162b2"]).html())
    assert ["32", "at most 6", "at least 15"] in rows and ["164 (final)", "at most 53", "at least 54"] in rows


def test_the_published_efficacy():
    ends = stated(r"estimated at [\d.]+% \(95% interval: #% to #%", findings(EXAMPLES["bnt162b2-efficacy"]))
    assert ends == pytest.approx([90.3, 97.6], abs=0.05)


def test_boundaries_for_two_arms_and_two_criteria():
    design = {"contrast": ["better", "enough"], "n": [[12, 6]], "looks": [[8, 4]], "efficacy": 0.95}
    result = luckreport.analyse(TWO_ARMS | {"designs": {"d": design | {"truth": [[0.5, 0.25]]}}})
    stops = result.tables["design_boundaries"].query("look == 8").set_index("tau_b").tau_from
    assert ["8 and 4", "0", f"at least {stops[0]:.0f}", "never"] in table_rows(page := result.html())
    assert "probability of every claim is at least 0.95" in page
    (axes, _) = result.figure("looks-d").axes
    assert axes.lines[1].get_ydata()[::2].tolist() == stops.tolist()


def test_data_so_far_meet_only_their_own_arms_priors():
    data = {"both": {"successes": [5, 1], "trials": [8, 4], "by": ["treated", "control"]}}
    given = [{"dataset": "both", "group": group} for group in ("treated", "control")]
    design = {"contrast": "better", "n": [[12, 4]], "given": given, "assurance": ["drug", "placebo"]}
    scenario = TWO_ARMS | {"datasets": data, "designs": {"d": design}}
    pairs = luckreport.analyse(scenario).tables["bounds"][["prior", "group"]].to_numpy().tolist()
    assert pairs == [["drug", "treated"], ["placebo", "control"]]
    assert "Chance of success from here" in report(scenario)


def test_power_against_size_shows_its_teeth():
    scenario = {
        "family": "binomial",
        "priors": {"p": {"preset": "uniform"}},
        "questions": {"q": {"parameter": {"above": 0.3}, "threshold": 0.9}},
        "designs": {"d": {"question": "q", "n": [10, 25, 40], "truth": 0.5}},
    }
    result = luckreport.analyse(scenario)
    n, power = result.figure("size-d").axes[0].lines[-1].get_data()
    assert n.tolist() == list(range(10, 41)) and (power[1:] < power[:-1]).sum() > 5
    assert power[[0, 15, 30]] == pytest.approx(result.tables["designs"].p_met.tolist())


def test_the_contrasts_of_a_design_agree_on_their_arms():
    better = TWO_ARMS["contrasts"]["better"]
    reverse = {"a": better["b"], "b": better["a"], "ratio": {"below": 0.8}, "threshold": 0.5}
    plan = {"contrast": ["better", "reverse"], "n": [[40, 20]], "truth": [[0.6, 0.3]]}
    with pytest.raises(luckreport.LuckError, match="do not have the same arms in the same order"):
        luckreport.analyse(
            TWO_ARMS | {"contrasts": {"better": better, "reverse": reverse}, "designs": {"d": plan}}
        )


def test_data_so_far_are_in_the_order_of_the_arms():
    better = TWO_ARMS["contrasts"]["better"]
    named = better | {"a": better["a"] | {"dataset": "x"}, "b": better["b"] | {"dataset": "y"}}
    plan = {"contrast": "c", "n": [[40, 20]], "truth": [[0.6, 0.3]], "given": ["y", "x"]}
    datasets = {"x": {"successes": 5, "trials": 9}, "y": {"successes": 2, "trials": 9}}
    with pytest.raises(luckreport.LuckError, match="the other way round"):
        luckreport.analyse(
            TWO_ARMS | {"datasets": datasets, "contrasts": {"c": named}, "designs": {"d": plan}}
        )


def one_arm(plan, **more):
    questions = {
        "sure": {"parameter": {"above": 0.2}, "threshold": 0.95},
        "large": {"parameter": {"above": 0.35}, "threshold": 0.5},
    }
    priors = {"flat": {"preset": "uniform"}}
    return {"family": "binomial", "priors": priors, "questions": questions, "designs": {"d": plan}} | more


def test_the_criterion_that_sets_the_null_is_named():
    said = findings(one_arm({"question": ["large", "sure"], "n": 60, "truth": 0.5}))
    assert "taken where the claim of sure is only just false" in said


def test_a_conditional_chance_of_nothing_is_not_called_the_type_one_error():
    plan = {"question": "sure", "n": 25, "given": "none", "truth": 0.5}
    said = findings(one_arm(plan, datasets={"none": {"successes": 0, "trials": 20}}))
    assert "is not the type I error of the whole trial" in said and "type I error is 0" not in said


def test_coverage_is_that_of_the_intervals_that_the_report_shows():
    wins = np.arange(13)
    chances = stats.binom.pmf(wins, 12, 0.1)
    lower, upper = stats.beta.interval(0.95, 1 + wins, 13 - wins)
    scenario = one_arm({"question": "sure", "n": 12, "truth": 0.1}, interval="central")
    found = luckreport.analyse(scenario).tables["designs"].iloc[0]
    assert found.coverage == pytest.approx(chances @ ((lower <= 0.1) & (upper >= 0.1)))
    assert found.expected_width == pytest.approx(chances @ (upper - lower))


def test_futility_in_the_gap_of_a_union_is_refused():
    parts = [{"beta": {"a": 20, "b": 80}}, {"beta": {"a": 70, "b": 30}}]
    arms = {"a": {"prior": "flat"}, "b": {"prior": "either"}}
    plan = {"contrast": "c", "n": [[200, 60]], "looks": [[100, 20]], "truth": [[0.45, 0.45]]}
    scenario = {
        "family": "binomial",
        "priors": {"flat": {"preset": "uniform"}, "either": {"any_of": parts}},
        "contrasts": {"c": arms | {"difference": {"above": -0.1, "below": 0.1}, "threshold": 0.6}},
        "designs": {"d": plan | {"futility": {"posterior": 0.2}}},
    }
    with pytest.raises(luckreport.LuckError, match="have a gap"):
        luckreport.analyse(scenario).tables["designs"]
