"""What reports and comparisons say of components that have priors of their own."""

from reading import context, report, text_of

from luckreport.report.comparison import comparison_report
from luckreport.report.kinds import abstract_of_any


def compared(*scenarios):
    return text_of(
        comparison_report("", "", "", [abstract_of_any(context(each)) for each in scenarios], "html")
    )


def offsets(tmp_path, **more):
    """Each prior is worth one value, so an estimate moves halfway from its guess."""
    (tmp_path / "d.csv").write_text("name,guess,x\ndown,-1,-9\nup,-8,-2\nacross,-1,2\nstill,3,3\n")
    return {
        "family": "normal",
        "known": {"sd": 5},
        "priors": {"own": {"n0": 1, "y0": "guess"}},
        "datasets": {"d": {"file": str(tmp_path / "d.csv"), "values": "x", "by": "name"}},
    } | more


def test_a_negative_estimate_that_grows_in_size_has_fallen(tmp_path):
    said = report(offsets(tmp_path))
    assert "Largest fall. For down, the mean is now estimated at −5.00" in said
    assert "Largest rise. For up, the mean is now estimated at −5.00" in said


def test_a_changed_rule_is_among_the_inputs_that_differ(tmp_path):
    rules = [{"q": {"parameter": {"above": 0}, "threshold": threshold}} for threshold in (0.5, 0.9)]
    assert "Inputs that differ: the rule of q." in compared(*(offsets(tmp_path, questions=q) for q in rules))


def test_a_range_that_widens_about_its_middle_has_changed():
    def valve(guess):
        own = {"family": "binomial", "words": {"parameter": "PFD"}, "prior": {"n0": 10, "y0": guess}}
        return {"components": {"valve": own}}

    said = compared(valve([0.2, 0.3]), valve([0.1, 0.4]))
    assert "valve: the PFD is 0.100 to 0.400, against 0.200 to 0.300 in the baseline." in said


def wheels(mission, **more):
    pair = {"units": {"wheel": ["A", "B"]}, "works": {"parallel": ["A", "B"]}, "at_most": 0.55}
    wheel = {"family": "poisson", "prior": {"gamma": {"shape": 200, "rate": 2000}}}
    return report({"components": {"wheel": wheel}, "systems": {"pair": pair | {"mission": mission} | more}})


def test_a_common_cause_is_never_tried_out_as_a_gain():
    """A unit fails with the chance 1 - exp(-t / 10): 0.049 by t = 0.5, 0.18 by 2 and 0.78 by 15."""
    assert "would be" in wheels(0.5) and "errs low" not in wheels(0.5)
    assert "would be" in wheels(2) and "That errs low" in wheels(2)
    assert "would be" not in wheels(15) and "None is tried out" in wheels(15)


def test_a_beta_factor_on_frequent_failures_gets_a_caution():
    stated = {"common_cause": {"wheel": 0.1}}
    assert "A chance errs low" in wheels(15, **stated) and "errs low" not in wheels(0.5, **stated)


def test_a_mission_far_beyond_the_data_gets_a_caution():
    def bearing(mission):
        prior = {"n0": 2, "guess": 3000, "shape": {"between": [1, 3]}}
        own = {"family": "weibull", "prior": prior, "values": [3000, 6000], "failed": [1, 0]}
        return report({"components": {"b": own}, "systems": {"s": {"works": "b", "mission": mission}}})

    assert "No time in b exceeds 6,000. What is said about 20,000" in bearing(20_000)
    assert "beyond the data" not in bearing(7000)


def test_words_for_successes_do_not_name_their_failures():
    valve = {"family": "binomial", "prior": {"n0": 200, "y0": 0.3}, "successes": 99, "trials": 100}
    said = report({"components": {"valve": valve | {"words": {"event": "pass", "parameter": "reliability"}}}})
    assert "is 1 failure in 100 trials" in said and "the reliability" not in said


def test_a_low_quantile_is_a_least_value(tmp_path):
    said = report(offsets(tmp_path, questions={"q": {"quantile": 0.01}}))
    assert "at least 99%, the next observation will be at least this" in said


def on_demand(n0=100, **guesses):
    return {name: {"family": "binomial", "prior": {"n0": n0, "y0": guess}} for name, guess in guesses.items()}


def test_only_a_component_in_every_cut_set_is_called_necessary():
    def said(fails, **guesses):
        return report({"components": on_demand(**guesses), "systems": {"s": {"fails": fails}}})

    backed_up = said({"all": ["grid", {"any": ["diesel", "breaker"]}]}, grid=0.01, diesel=0.03, breaker=1e-4)
    assert "can fail only if there is a failure of grid." in backed_up
    series = said({"any": ["pump", "pipe"]}, pump=0.02, pipe=1e-12)
    assert "only if" not in series and "over 99% lower" in series
    ranged = said({"any": ["relay", "valve"]}, relay=[1e-4, 0.02], valve=0.015)
    assert "At the upper end of the range, the risk comes most from relay" in ranged


def test_the_summary_answers_a_quantile_for_the_worst_group(tmp_path):
    said = report(offsets(tmp_path, questions={"q": {"quantile": 0.5}}, detail="summary"))
    assert "is at most 3.00 for each group. The worst is still." in said
