"""`model` takes what a scenario takes, gives what its tables give, and draws on a user's axes."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from scipy import stats

import luckreport
from luckreport import LuckError, model

BETA = {"beta": {"a": 6, "b": 2}}
FORMS = [
    BETA,
    BETA | {"discount": (0.2, 1)},
    BETA | {"robust": (0.1, 0.5)},
    {"preset": "jeffreys"},
    {"preset": "near_ignorance"},
    {"n0": (2, 8), "guess": (0.6, 0.8)},
    {"elicit": {"5%": 0.5, "95%": 0.9}},
    {"historical": {"successes": np.array([7, 9]), "trials": 10}},
    {"polygon": [(2, 0.7), (9, 0.6), (9, 0.9)]},
    {"boat": {"n0": (3, 8), "y0": 0.7, "a": 1, "b": 0.8}},
    {"any_of": [BETA, {"n0": 4, "y0": 0.5}]},
    {"mixture": [BETA | {"weight": 0.5}, {"weight": 0.5, "beta": {"a": 9, "b": 9}}]},
    {"lognormal": {"median": 0.5, "error_factor": 1.5}},
    {"meta_analysis": {"successes": [7, 9, 16], "trials": [10, 10, 20]}},
]


@pytest.mark.parametrize("form", FORMS, ids=lambda form: "+".join(form))
def test_every_prior_form_gives_the_numbers_of_its_scenario(form):
    data = {"successes": 2, "trials": 16}
    posterior = model("binomial", **form).update(**data)
    tables = luckreport.analyse({"family": "binomial", "priors": {"p": form}, "datasets": {"d": data}}).tables
    row = tables["intervals"].query("stage == 'posterior' and quantity == 'central'")
    assert_allclose(posterior.central().ends, row[["lower", "upper"]].to_numpy()[0], rtol=1e-9)
    assert posterior.conflict().grade == tables["conflict"].grade[0] and "→" in repr(posterior)
    assert posterior.plot_density(Figure().add_subplot()).get_xlabel() == "Success probability"


def test_a_frame_with_censoring_and_groups():
    frame = pd.DataFrame({"hours": [6, 9, 30, 20], "status": ["F", "F", "S", "F"], "line": list("ABAB")})
    prior = model("exponential", gamma={"shape": 3, "rate": 40}, parameter="rate")
    by_line = prior.update(frame, values="hours", failed="status", by="line")
    assert by_line.groups == ("A", "B")
    assert_allclose(by_line.mean().lower, [4 / 76, 5 / 69])
    pooled = prior.update(values=frame.hours, censored=frame.status == "S")
    assert repr(pooled) == "Gamma(shape 3, rate 40) → Gamma(shape 6, rate 105)"


def test_categories_are_updated_in_steps():
    dice = model("categorical", n0=2, y0={"a": (0.2, 0.6), "b": (0.4, 0.8)})
    share = dice.update(values=list("aab")).update(counts={"b": 5}).category("a").mean()
    assert_allclose(share.ends, [(0.4 + 2) / 10, (1.2 + 2) / 10])


def test_the_density_of_a_set_is_the_envelope_of_its_members():
    x, (n0, y0) = np.array([0.1, 0.45, 0.8]), np.meshgrid(np.linspace(1, 8, 141), np.linspace(0.3, 0.7, 401))
    members = stats.beta.pdf(x[:, None, None], n0 * y0 + 3, n0 * (1 - y0) + 3)
    density = model("binomial", n0=(1, 8), y0=(0.3, 0.7)).update(n=6, tau=3).density(x)
    assert_allclose(density.ends, [members.min(axis=(1, 2)), members.max(axis=(1, 2))], rtol=1e-5)


def test_arrays_of_priors_have_their_ranges_and_conflicts():
    priors = model("normal", n0=(1, np.array([4.0, 100.0])), y0=np.array([0.0, 5.0]), known={"sd": 1})
    assert priors.prior.n0.upper.tolist() == [4, 100] and priors.prior.y0.lower.tolist() == [0, 5]
    conflict = priors.update(n=4, mean=np.array([[0.5], [4.0]])).conflict()
    assert conflict.grade.tolist() == [["none", "strong"], ["strong", "partial"]]  # z = 1.961 at n0 = 100
    assert conflict.tail_upper[0, 0] == pytest.approx(2 * stats.norm.sf(0.5 / np.sqrt(1.25)))
    assert "n0 1. to [  4. 100.]" in repr(priors)


def test_plots_overlay_in_their_own_colours():
    axes, prior = Figure().add_subplot(), model("binomial", **BETA)
    prior.plot_density(axes, label="before")
    prior.update(n=16, tau=0).plot_density(axes, label="after")
    first, second = (line for line in axes.lines if len(line.get_xdata()))
    assert_allclose(first.get_ydata(), stats.beta.pdf(first.get_xdata(), 6, 2))
    assert_allclose(second.get_ydata(), stats.beta.pdf(second.get_xdata(), 6, 18))
    assert first.get_color() != second.get_color() and axes.get_legend_handles_labels()[1] == [
        "before",
        "after",
    ]
    assert axes.get_xlim()[0] < 0.1 and axes.get_xlim()[1] > 0.99


def test_tau_is_a_role_of_a_scenario():
    scenario = {
        "family": "poisson",
        "priors": {"p": {"n0": 2, "y0": 1}},
        "datasets": {"d": {"n": 3, "tau": 7}},
    }
    assert luckreport.analyse(scenario).tables["bounds"].yn_lower[0] == pytest.approx(9 / 5)


@pytest.mark.parametrize(
    ("mistake", "advice"),
    [
        (lambda: model("binomial", betta={"a": 1, "b": 1}), "^Found 'betta'.*Did you mean 'beta'"),
        (lambda: model("binomial", beta={"a": 1, "c": 1}), "beta.c: Unknown key"),
        (lambda: model("binomial", **BETA).update(sucesses=1, trials=2), "Did you mean 'successes'"),
        (lambda: model("binomial", **BETA).update(n=2, tau=3), "a share is at most 1"),
        (lambda: model("binomial", **BETA).update([0, 1]), r"update\(values=data\)"),
        (lambda: model("binomial", **BETA).update(pd.DataFrame({"won": [1]}), values="wn"), "mean 'won'"),
        (lambda: model("binomial", **BETA).update(pd.DataFrame({"x": [1, None]}), values="x"), "the row 1"),
        (
            lambda: model("binomial", **BETA).update(successes=9, trials=10).update(failures=1, trials=10),
            "successes and others failures",
        ),
        (
            lambda: model("weibull", n0=2, y0=9, known={"shape": [1, 2]}).update(
                values=[3, 4], failed=[1, 0]
            ),
            "array of known constants",
        ),
        (lambda: model("binomial", **BETA).conflict(), "Call update first"),
        (lambda: model("binomial", **BETA, robust=0.2).hdi(), "Use central"),
        (lambda: model("poisson", preset="jeffreys").plot_cdf(Figure().add_subplot()), "improper"),
        (lambda: model("categorical", dirichlet={"a": 1, "b": 1}).mean(), r"\.category\('a'\)"),
        (
            lambda: luckreport.analyse({"family": "binomial", "priors": {"p": BETA}}).tables["interval"],
            "mean 'intervals'",
        ),
        (
            lambda: luckreport.analyse({"family": "binomial", "priors": {"p": BETA}}).figures["forrest"],
            "mean 'forest'",
        ),
    ],
)
def test_a_mistake_gets_advice(mistake, advice):
    with pytest.raises(LuckError, match=advice):
        mistake()


def test_dir_lists_the_interface():
    assert {"analyse", "model", "Model", "Result", "Event"} <= set(dir(luckreport)) and "Any" not in dir(
        luckreport
    )


def test_reprs_say_what_a_thing_is():
    flat = model("normal_unknown_sd", preset="jeffreys").update(values=[1, 2, 6])
    assert repr(flat) == "improper → Normal-inverse-gamma(mean 3, n 3, shape 1, scale 7)"
    assert "event rate (lognormal={" in repr(model("poisson", lognormal={"mean": 1e-3, "error_factor": 10}))


@pytest.mark.parametrize("prior", [{"n0": 1, "y0": 20}, {"inverse_gamma": {"shape": 2, "scale": 20}}])
def test_dates_are_read_in_the_unit(prior):
    frame = pd.DataFrame({"on": ["2024-01-01", "2024-02-01"], "off": ["2024-01-15", "2024-02-29"]})
    updated = model("exponential", unit="weeks", **prior).update(frame, start="on", end="off")
    assert updated.mean().lower == pytest.approx((20 + 2 + 4) / 3)


def test_a_frame_names_several_groups_and_the_dates_last_seen():
    columns = {"on": "2024-01-01", "off": ["2024-01-05", None], "seen": [None, "2024-01-11"]}
    frame = pd.DataFrame(columns | {"site": "North", "pump": [1, 2]})
    prior = model("exponential", n0=1, y0=20, unit="days")
    updated = prior.update(frame, start="on", end="off", as_of="seen", by=["site", "pump"])
    assert updated.groups == ("North / 1", "North / 2")
    assert_allclose(updated.mean().lower, [(20 + 4) / 2, 20 + 10])


def test_a_time_without_failures_can_conflict():
    no_failure = (40 / (40 + 5000)) ** 3  # under Gamma(3, 40)
    prior, data = {"n0": 2, "y0": 20}, {"n": 0, "tau": 5000}
    assert model("exponential", **prior).update(**data).conflict().tail_upper == pytest.approx(2 * no_failure)
    result = luckreport.analyse({"family": "exponential", "priors": {"p": prior}, "datasets": {"d": data}})
    assert result.tables["conflict"].tail_p_upper[0] == pytest.approx(2 * no_failure)


def test_life_records_have_no_tau_in_their_repr():
    free = model("weibull", n0=1, guess=50, shape={"between": [1, 3]}).update(values=[20, 35, 60])
    assert repr(free).endswith("→ updated with life data")


DAYS = pd.Series(pd.to_timedelta([10, 20], unit="D"))


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda m: m.update(values=DAYS), "Give durations as numbers"),
        (lambda m: m.update(values=DAYS.to_numpy("m8[ns]"), failed=[1, 0]), "Give durations as numbers"),
        (lambda m: m.update(values=list(DAYS)), "Give numbers"),
        (lambda m: m.update(n=2, tau=DAYS.to_numpy().sum()), "Give durations as numbers"),
        (lambda m: m.cdf(DAYS), "Give durations as numbers"),
        (lambda m: m.update(values=pd.Timestamp("2024-01-01") + DAYS), "These are dates"),
        (lambda m: m.update(values=np.ma.masked_equal([1, 2, 999], 999)), "masked"),
    ],
)
def test_what_only_looks_like_numbers_is_refused(call, words):
    lifetimes = model("exponential", unit="days", n0=2, y0=15)
    assert lifetimes.update(values=DAYS / pd.Timedelta(days=1)).mean().lower == pytest.approx(15)
    with pytest.raises(LuckError, match=words):
        call(lifetimes)


def test_further_data_find_their_groups():
    grouped = model("exponential", n0=2, y0=15).update(values=[6, 9], by=["B", "A"])
    more = grouped.update(values=[100, 1], by=["A", "B"])
    assert more.groups == ("B", "A")
    assert_allclose(more.mean().lower, [(30 + 6 + 1) / 4, (30 + 9 + 100) / 4])
    with pytest.raises(LuckError, match="which group"):
        grouped.update(values=[100])
