"""What a report says of borrowed priors, against values from SciPy."""

import re

import numpy as np
import pytest
import yaml
from reading import context, findings, report
from scipy import optimize, stats

import luckreport
from luckreport.analysis import explorer
from luckreport.report.blocks import Code
from luckreport.report.sections import studies

ARMS = {"successes": [23, 12, 19, 9], "trials": [107, 44, 51, 39]}
HIGH = {"high": {"parameter": {"above": 0.55}, "threshold": 0.9}}


def binomial(prior, **more):
    return {
        "family": "binomial",
        "priors": {"p": prior},
        "datasets": {"d": {"successes": 21, "trials": 30}},
        **more,
    }


def borrowed_share(weight):
    """Of Beta(20, 60) beside Beta(1, 1), after 21 of 30."""
    own = (1 - weight) * stats.betabinom.pmf(21, 30, 20, 60)
    return own / (own + weight / 31)


def chance_of_high(weight):
    share = borrowed_share(weight)
    return share * stats.beta.sf(0.55, 41, 69) + (1 - share) * stats.beta.sf(0.55, 22, 10)


def percentages(pattern, text):
    return [float(number) / 100 for number in re.search(pattern.replace("#", r"([\d.]+)%"), text).groups()]


def test_a_conflict_says_what_became_of_the_weight():
    text = findings(binomial({"beta": {"a": 20, "b": 60}, "robust": 0.05}, questions=HIGH))
    assert "strong conflict" in text  # a vague part of 5% leaves a tail probability of 0.033
    before, after = percentages("The borrowed part's weight fell from # to #", text)
    assert (before, after) == pytest.approx((0.95, borrowed_share(0.05)), rel=5e-3)
    (tips,) = percentages("“met” if the vague part of p starts with more than #", text)
    exact = optimize.brentq(lambda weight: chance_of_high(weight) - 0.9, 0, 1, xtol=1e-14)
    assert exact <= tips <= 1.01 * exact


def test_a_range_of_all_weights_is_told_from_an_even_start():
    text = findings(binomial({"meta_analysis": ARMS, "robust": [0, 1]}))
    weights = luckreport.analyse(binomial({"meta_analysis": ARMS, "robust": 0.5})).tables["weights"]
    assert percentages(
        "Starting from 50%, the earlier studies' weight would end at #", text
    ) == pytest.approx([1 - weights.lower[0]], rel=5e-3)


def test_a_weight_that_rises_under_conflict_is_not_said_to_fall():
    prior = {"normal": {"mean": 0, "sd": 1}, "robust": {"weight": 0.1, "normal": {"mean": 0, "sd": 1e4}}}
    text = findings({"family": "normal", "priors": {"p": prior}, "datasets": {"d": {"estimate": 4, "se": 1}}})
    own, vague = 0.9 * stats.norm.pdf(4, 0, 2**0.5), 0.1 * stats.norm.pdf(4, 0, 1e4)
    assert percentages("still rose from # to #", text) == pytest.approx([0.9, own / (own + vague)], abs=1e-3)
    assert "fell" not in text


def test_the_default_vague_part_is_named():
    prior = {"lognormal": {"median": 0.004, "error_factor": 3}, "robust": 0.1}
    assert "Gamma(shape 1, rate 250" in report({"family": "poisson", "priors": {"p": prior}})


def test_a_single_mixture_is_no_set_and_shows_its_update():
    parts = [{"weight": 0.95, "beta": {"a": 20, "b": 60}}, {"weight": 0.05, "beta": {"a": 1, "b": 1}}]
    text = report(binomial({"mixture": parts}))
    assert "(a set)" not in text and "HDI" not in text
    assert f"0.95 × Beta(20, 60) → {borrowed_share(0.05):.4f} × Beta(41, 69)" in text


def test_estimates_alone_are_never_told_as_observations():
    earlier = {"estimate": [1, 3], "se": [0.2, 0.3]}
    priors = {
        "a": {"historical": earlier, "discount": [0, 1]},
        "b": {"meta_analysis": earlier | {"heterogeneity": 1}},
    }
    data = {"estimate": [4, 5], "se": 1, "by": ["x", "y"]}
    text = report({"family": "normal", "priors": priors, "datasets": {"d": data}, "questions": HIGH})
    assert not re.search("observation|n₀|sd = 1", text)


@pytest.mark.parametrize(("successes", "warns"), [([10, 50, 30], True), ([28, 32, 30], False)])
def test_pooled_studies_that_differ_are_a_caution(successes, warns):
    text = findings(binomial({"historical": {"successes": successes, "trials": 100}}))
    assert ("claims too much" in text) == ("meta_analysis" in text) == warns


def test_the_printed_mixture_is_a_prior_that_gives_the_same_answer():
    scenario = binomial({"meta_analysis": ARMS}, questions={"q": {"parameter": {"above": 0.3}}})
    (section,) = studies.blocks(context(scenario))
    (code,) = (block for block in section.blocks if isinstance(block, Code))
    scenario["priors"]["printed"] = yaml.safe_load(code.text)
    before = luckreport.analyse(scenario).tables["probabilities"].query("stage == 'prior'")
    assert before.lower.iloc[1] == pytest.approx(before.lower.iloc[0], abs=1e-3)


def test_the_explorer_and_the_curve_follow_the_weight():
    result = luckreport.analyse(binomial({"beta": {"a": 20, "b": 60}, "robust": 0.25}, questions=HIGH))
    (sweep,) = (sweep for sweep in result._study.get(explorer.sweeps) if sweep.kind == "weight")
    (weights,), (bounds,) = (dial.values for dial in sweep.dials), sweep.probabilities.values()
    assert weights[sweep.used[0]] == 0.25
    assert bounds == pytest.approx(np.tile(chance_of_high(weights), (2, 1)), abs=1e-9)
    curve = result.tables["weighting"]
    assert list(curve.lower) == pytest.approx(chance_of_high(curve.weight.to_numpy()), abs=1e-9)


def test_the_explorer_finds_no_conflict_with_a_prior_that_has_faded():
    scenario = {
        "family": "poisson",
        "priors": {"p": {"gamma": {"shape": 20, "rate": 200}, "discount": [0.2, 1]}},
        "datasets": {"d": {"events": 12, "exposure": 110}},
    }
    result = luckreport.analyse(scenario)
    (sweep,) = (sweep for sweep in result._study.get(explorer.sweeps) if sweep.kind == "discount")
    assert np.isnan(sweep.tail[:, 0]).all() and (sweep.tail[:, -1] > 0.05).all()
    assert "not tested, since it claims next to nothing" in result.html()


def test_data_between_the_parts_of_a_mixture_are_in_conflict():
    parts = [{"weight": 0.5, "beta": {"a": 10, "b": 90}}, {"weight": 0.5, "beta": {"a": 80, "b": 20}}]
    scenario = {
        "family": "binomial",
        "priors": {"m": {"mixture": parts}},
        "datasets": {"d": {"events": 44, "trials": 100}},
    }
    tail = 2 * max(stats.betabinom.sf(43, 100, 10, 90), stats.betabinom.cdf(44, 100, 80, 20))
    conflict = luckreport.analyse(scenario).tables["conflict"]
    assert (conflict.grade[0], conflict.tail_p_upper[0]) == ("strong", pytest.approx(tail))
    assert "44.0%, which fits no part of the mixture" in findings(scenario)


def rare(**more):
    prior = {"gamma": {"shape": 0.5, "rate": 50_000}, "robust": 1} | more
    return {"family": "poisson", "priors": {"p": prior}, "datasets": {"d": {"events": 0, "exposure": 100}}}


def test_the_default_vague_part_does_not_move_with_the_discount():
    rate = 1 / stats.gamma.median(0.5, scale=1 / 50_000)
    for discount in (1, 0.1, [0.1, 0.5]):
        means = luckreport.analyse(rare(discount=discount)).tables["estimates"].query("quantity == 'mean'")
        assert list(means.upper) == pytest.approx([1 / rate, 1 / (rate + 100)])


def test_a_vague_part_that_is_firm_is_named_or_refused():
    assert "A vague part is not vague" in findings(rare())
    assert "not vague" not in findings(rare(gamma={"shape": 5, "rate": 50_000}))
    with pytest.raises(luckreport.LuckError, match="would not be vague"):
        luckreport.analyse(rare(gamma={"shape": 0.05, "rate": 5000}))


def test_a_prior_of_both_arms_is_varied_in_one_at_a_time():
    arms = {"a": {"prior": "h", "dataset": "treated"}, "b": {"prior": "h", "dataset": "control"}}
    scenario = {
        "family": "binomial",
        "priors": {"h": {"n0": 40, "y0": 0.3, "discount": 0.2}},
        "datasets": {"treated": {"successes": 16, "trials": 30}, "control": {"successes": 8, "trials": 30}},
        "contrasts": {"c": arms | {"difference": {"above": 0}, "threshold": 0.96}},
    }
    said = findings(scenario)
    assert (
        "the other's stays as it is" in said
        and "h (for treated alone)" in said
        and "h (for control alone)" in said
    )


def test_data_that_fit_a_light_part_are_not_said_to_fit_none():
    parts = [{"weight": 0.92, "beta": {"a": 20, "b": 80}}, {"weight": 0.08, "beta": {"a": 70, "b": 30}}]
    data = {"d": {"events": 70, "trials": 100}}
    said = findings(
        {"family": "binomial", "conflict_alpha": 0.1, "priors": {"m": {"mixture": parts}}, "datasets": data}
    )
    assert "strong conflict" in said and "fits no part" not in said
