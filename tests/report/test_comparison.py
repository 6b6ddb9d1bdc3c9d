"""A comparison opens with what differs, like for like."""

import pytest
from hard_scenarios import EXAMPLES
from reading import context, text_of
from scipy import stats

import luckreport
from luckreport.report.abstract import abstract_of
from luckreport.report.blocks import plain
from luckreport.report.comparison import comparison_report
from luckreport.report.differences import Pairing
from luckreport.report.formats import render
from luckreport.scenario.spec import ConfigSpec

LAST_YEAR = {
    "title": "Last year",
    "family": "binomial",
    "priors": {"generic": {"beta": {"a": 1, "b": 49}}},
    "datasets": {"y1": {"failures": 1, "demands": 200}},
    "questions": {"good": {"parameter": {"below": 0.03}, "threshold": 0.9}},
}


def compared(*changes):
    scenarios = [LAST_YEAR, *(LAST_YEAR | {"title": "This year"} | change for change in changes)]
    abstracts = [abstract_of(context(scenario)) for scenario in scenarios]
    for place, abstract in enumerate(abstracts):
        abstract.id = f"year {place}"
    return comparison_report("", "", "", abstracts, "html")


def opening(*changes):
    return text_of(compared(*changes)).split("What differs", 1)[1].split("Side by side")[0]


def test_new_data_under_another_name_are_compared_with_the_old():
    said = opening({"datasets": {"y2": {"failures": 9, "demands": 200}}})
    before, after = stats.beta.cdf(0.03, 2, 248), stats.beta.cdf(0.03, 10, 240)
    assert "Inputs that differ: the data." in said and "9 failures in 200 demands" in said
    assert (
        f"is {after:.4f}, against {before:.4f} in the baseline. The verdict changes from “met” to “not met”."
        in said
    )


def test_an_extra_prior_is_no_change_in_the_result():
    said = opening({"priors": LAST_YEAR["priors"] | {"grim": {"beta": {"a": 30, "b": 70}}}})
    assert "under the priors that both use (generic), and leaves out grim" in said
    assert "The verdict stays “met”" in said and "in both" in said


PLAN = {"question": "good", "n": 100, "truth": 0.005, "power": 0.8}
BOTH = LAST_YEAR["priors"] | {"flat": {"preset": "uniform"}}


@pytest.mark.parametrize(
    ("before", "after", "named"),
    [
        ({"designs": {"plan": PLAN}}, {"designs": {"plan": PLAN | {"n": 200}}}, "the design plan"),
        (
            {"questions": {"spares": {"next": {"trials": 50}, "quantile": 0.9}}},
            {"questions": {"spares": {"next": {"trials": 50}, "quantile": 0.99}}},
            "the rule of spares",
        ),
        (
            {"priors": BOTH},
            {"priors": BOTH, "datasets": {"y1": {"failures": 1, "demands": 200, "priors": ["flat"]}}},
            "the priors of y1",
        ),
        ({}, {"datasets": {"y1": {"failures": [1, 0], "demands": 100, "by": ["a", "b"]}}}, "the data"),
    ],
)
def test_no_change_passes_for_the_same_inputs(before, after, named):
    abstracts = [abstract_of(context(LAST_YEAR | change)) for change in (before, after, before)]
    differing, same = (plain(Pairing(abstracts[0], other).finding().paragraphs[0]) for other in abstracts[1:])
    assert differing == f"Inputs that differ: {named}." and same == "The inputs are the same."


def test_the_sizes_that_two_designs_need_are_compared():
    scenarios = [LAST_YEAR | {"designs": {"plan": PLAN | {"power": power}}} for power in (0.5, 0.9)]
    before, after = (luckreport.analyse(each).tables["design_sizes"].n[0] for each in scenarios)
    said = text_of(comparison_report("", "", "", [abstract_of(context(each)) for each in scenarios], "html"))
    assert f"plan: Size needed: {after:g} demands. In the baseline: Size needed: {before:g} demands." in said
    assert "question: good, n: 100, truth: 0.005, power: 0.9" in said


def test_a_prior_that_kept_its_name_and_changed_is_named():
    assert "Inputs that differ: the prior generic." in opening(
        {"priors": {"generic": {"beta": {"a": 1, "b": 49.001}}}}
    )
    assert "The inputs are the same." in opening({"priors": {"generic": {"n0": 50, "y0": 0.02}}})


def test_a_new_threshold_is_a_difference():
    said = opening({"questions": {"good": {"parameter": {"below": 0.03}, "threshold": 0.999}}})
    assert "Inputs that differ: the rule of good." in said and "The rule asks for 0.999, against 0.9." in said


def test_other_quantities_are_not_compared():
    other = {"family": "poisson", "priors": {"generic": {"n0": 50, "y0": 0.02}}}
    said = opening(other | {"datasets": {"y1": {"events": 1, "exposure": 200}}})
    assert "their values are not compared" in said and "The verdict" not in said


def test_it_links_to_each_scenario_and_takes_one_line_of_config():
    assert 'href="../../scenarios/year%201/report.html"' in render(compared({}), "html").decode()
    assert ConfigSpec(comparisons={"years": ["a", "b"]}).comparisons["years"].scenarios == ["a", "b"]


def test_the_same_measurements_under_another_model_are_the_same_data():
    abstracts = [abstract_of(context(EXAMPLES[name])) for name in ("michelson", "michelson-unknown-sd")]
    said = text_of(comparison_report("", "", "", abstracts, "html"))
    assert "Inputs that differ: the model, the prior Earlier belief and the prior Flat." in said


def test_a_copy_that_keeps_its_title_is_told_by_its_file():
    said = opening({"title": "Last year", "datasets": {"y2": {"failures": 9, "demands": 200}}})
    assert "The baseline is Last year (year 0)." in said and "Last year (year 1), against" in said


def trial(control_prior="earlier", swapped=False):
    priors = {"flat": {"preset": "uniform"}, control_prior: {"n0": len(control_prior), "y0": 0.25}}
    arms = [{"prior": "flat", "dataset": "treated"}, {"prior": control_prior, "dataset": "control"}]
    contrast = dict(zip("ba" if swapped else "ab", arms, strict=True)) | {"difference": {"above": 0}}
    datasets = {"treated": {"successes": 35, "trials": 64}, "control": {"successes": 8, "trials": 32}}
    scenario = {"family": "binomial", "priors": priors, "datasets": datasets, "contrasts": {"c": contrast}}
    return abstract_of(context(scenario))


def test_a_result_that_is_not_under_the_shared_priors_says_so():
    note = "use different priors for this"
    _, contrast, treated, control = map(plain, Pairing(trial(), trial("other")).finding().paragraphs)
    assert note in contrast and note in control and note not in treated


def test_a_contrast_is_not_compared_with_its_reverse():
    assert Pairing(trial(), trial()).answers() and not Pairing(trial(), trial(swapped=True)).answers()


def test_a_contrast_is_compared_whatever_its_one_dataset_is_called():
    def year(name, successes):
        arms = {key: {"prior": "p", "dataset": name, "group": key} for key in "ab"}
        contrast = arms | {"difference": {"above": 0}, "threshold": 0.9}
        data = {name: {"successes": successes, "trials": 30, "by": ["a", "b"]}}
        priors = {"p": {"preset": "uniform"}}
        return abstract_of(
            context({"family": "binomial", "priors": priors, "datasets": data, "contrasts": {"c": contrast}})
        )

    ((_, changes),) = Pairing(year("y1", [20, 8]), year("y2", [12, 10])).answers()
    assert changes


def test_a_quantile_says_that_it_is_under_all_of_its_priors():
    asked = {"questions": {"q": {"next": {"trials": 100}, "quantile": 0.9}}}
    more = {"priors": LAST_YEAR["priors"] | {"grim": {"beta": {"a": 30, "b": 70}}}}
    pair = (abstract_of(context(LAST_YEAR | asked | change)) for change in ({}, more))
    (said,) = Pairing(*pair).headlines()
    assert plain(said).endswith("own priors, shared or not.")
