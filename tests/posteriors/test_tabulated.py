"""Meta-analytic and lognormal priors, against closed forms, SciPy's quadrature and published values."""

import numpy as np
import pytest
from scipy import integrate, special, stats

import luckreport
from luckreport.analysis.fit import posteriors_of
from luckreport.numerics.events import Event
from luckreport.scenario.load import load_scenario
from luckreport.scenario.spec import ConfigSpec
from validation.borrowing import reference
from validation.borrowing.compare import check
from validation.borrowing.generate import generate
from validation.borrowing.models import model_of

ARMS = {"successes": [23, 12, 19, 9, 39, 6, 9, 10], "trials": [107, 44, 51, 39, 139, 20, 78, 35]}
PUBLISHED = {"meta_analysis": ARMS | {"heterogeneity": 1, "centre": {"mean": 0, "sd": 2}}}
FLEET = {"events": [0, 3, 1, 9, 2, 0], "exposure": [41000, 88000, 17000, 120000, 95000, 8000]}


def scenario(family, prior, data=None, **more):
    return {"family": family, "priors": {"p": prior}, "datasets": {"d": data} if data else {}, **more}


def posteriors(family, prior, data=None, **more):
    unit = load_scenario(scenario(family, prior, data, **more), ConfigSpec()).units["p"]
    return posteriors_of(unit.take(-1))


@pytest.mark.parametrize("index", [0, 2, 3, 5, 10, 11])
def test_a_slice_of_the_sweep(index):
    findings = check(generate(0, index))
    assert len(findings) > 30
    assert [finding.detail for finding in findings if not finding.error < 2e-5] == []


def test_the_spondylitis_arms_give_the_exact_probability():
    after = posteriors("binomial", PUBLISHED, {"successes": 10, "trials": 20})
    assert after.probability(Event(lower=0.4)).lower == pytest.approx(0.33796256, abs=1e-6)
    assert after.before_data().mean().lower == pytest.approx(0.2583, abs=5e-4)  # RBesT, with 400,000 draws


@pytest.mark.parametrize(("estimate", "se"), [(1.1, 0.2), (9.0, 1.0), (300.0, 0.5), (-40.0, 3.0)])
@pytest.mark.parametrize("unit", [1.0, 1e-20])
def test_normal_studies_far_into_the_tail(estimate, se, unit):
    """Given τ, all is normal, which leaves one integral."""
    y, s, scale = np.array([1.0, 1.6, 0.7]), np.array([0.1, 0.3, 0.2]), 0.25
    tau = np.linspace(0, 15, 300_001)[:, None]
    precisions = 1 / (s**2 + tau**2)
    mu, total = (precisions * y).sum(axis=1) / precisions.sum(axis=1), precisions.sum(axis=1)
    variance = 1 / total + tau[:, 0] ** 2
    log_weights = stats.norm.logpdf(y, mu[:, None], precisions**-0.5).sum(axis=1) - np.log(total) / 2
    log_weights += stats.norm.logpdf(tau[:, 0], 0, scale) + stats.norm.logpdf(
        estimate, mu, np.sqrt(variance + se**2)
    )
    log_weights[0] -= np.log(2)
    weights, gain = special.softmax(log_weights), variance / (variance + se**2)
    means, sds = mu + gain * (estimate - mu), se * np.sqrt(gain)
    mean = weights @ means
    sd = np.sqrt(weights @ (sds**2 + (means - mean) ** 2))

    studies = {"estimate": list(y * unit), "se": list(s * unit), "heterogeneity": scale * unit}
    after = posteriors("normal", {"meta_analysis": studies}, {"estimate": estimate * unit, "se": se * unit})
    assert after.mean().lower / unit == pytest.approx(mean, abs=1e-4 * sd)
    assert after.sd().lower / unit == pytest.approx(sd, rel=1e-4)
    remote = mean - 12 * sd
    expected = weights @ stats.norm.cdf(remote, means, sds)
    assert after.probability(Event(upper=remote * unit)).lower == pytest.approx(expected, rel=2e-3, abs=0)


@pytest.mark.parametrize(("scale", "finite"), [(0.92, True), (0.93, False), (1, False)])
def test_a_mean_rate_is_infinite_once_the_half_normal_is_too_wide(scale, finite):
    """E[λ | τ] grows as exp(τ² (1 + 1/6) / 2), and the half-normal falls as exp(-τ² / 2 scale²)."""
    prior = posteriors("poisson", {"meta_analysis": FLEET | {"heterogeneity": scale}})
    assert np.isfinite(prior.mean().lower) == finite == (scale**2 < 6 / 7)


def test_a_mean_life_is_infinite_until_failures_bound_it():
    earlier = {"meta_analysis": {"failures": [0, 3, 1], "time": [100, 200, 300]}}
    means = [posteriors("exponential", earlier, {"failures": k, "time": 50}).mean().lower for k in (0, 1)]
    assert np.isinf(means[0]) and np.isfinite(means[1])


def test_a_lognormal_prior_alone_is_the_lognormal():
    sigma = np.log(100) / stats.norm.ppf(0.95)
    law = stats.lognorm(sigma, scale=1e-6)
    prior = posteriors("poisson", {"lognormal": {"median": 1e-6, "error_factor": 100}})
    found = [prior.mean().lower, prior.sd().lower, prior.quantile(0.95).lower, prior.cdf(1e-30).lower]
    assert found == pytest.approx([law.mean(), law.std(), 1e-4, law.cdf(1e-30)], rel=1e-6, abs=0)


def test_a_lognormal_probability_is_cut_at_one():
    law = stats.lognorm(np.log(10) / stats.norm.ppf(0.95), scale=0.3)
    prior = posteriors("binomial", {"lognormal": {"median": 0.3, "error_factor": 10}})
    assert prior.cdf(0.9).lower == pytest.approx(law.cdf(0.9) / law.cdf(1), abs=1e-8)


@pytest.mark.parametrize(
    ("family", "known", "values", "law"),
    [
        ("weibull", {"shape": 3}, [1.0, 2.5], lambda x: stats.weibull_min(3, scale=x)),
        ("gamma", {"shape": 2}, [1.0, 2.5], lambda x: stats.gamma(2, scale=x / 2)),
        ("pareto", {"minimum": 1}, [1.5, 2.5], stats.pareto),
        ("normal_variance", {"mean": 1}, [-1.0, 2.5], lambda x: stats.norm(1, np.sqrt(x))),
        ("lognormal", {"sigma": 0.5}, [1.0, 2.5], lambda x: stats.lognorm(0.5, scale=x)),
        ("negative_binomial", {"r": 2}, [1, 4], lambda x: stats.nbinom(2, x)),
    ],
)
def test_other_families_update_and_predict_under_a_lognormal_prior(family, known, values, law):
    discrete = family == "negative_binomial"
    x = np.geomspace(1e-3, 1 if discrete else 1e3, 20_001)
    likelihood = np.prod([(law(x).pmf if discrete else law(x).pdf)(value) for value in values], axis=0)
    joint = stats.lognorm(np.log(3) / stats.norm.ppf(0.95), scale=0.5).pdf(x) * likelihood

    def average(f):
        return integrate.simpson(joint * f, x=x) / integrate.simpson(joint, x=x)

    stated = scenario(
        family, {"lognormal": {"median": 0.5, "error_factor": 3}}, {"values": values}, known=known
    )
    tables = luckreport.analyse(stated | {"questions": {"q": {"next": {"at_most": 2}}}}).tables
    after = {
        name: tables[name].query("stage == 'posterior'").set_index("quantity")
        for name in ("estimates", "intervals", "probabilities")
    }
    assert after["estimates"].lower["mean"] == pytest.approx(average(x), rel=1e-6)
    assert after["probabilities"].lower["q"] == pytest.approx(average(law(x).cdf(2)), abs=1e-6)
    end = after["intervals"].upper["predictive"]
    if discrete:
        assert average(law(x).cdf(end - 1)) < 0.975 <= average(law(x).cdf(end))
    else:
        assert average(law(x).cdf(end)) == pytest.approx(0.975, abs=1e-6)
        assert tables["evidence"].lower[0] == pytest.approx(np.log(integrate.simpson(joint, x=x)), abs=1e-6)


def test_a_contrast_between_two_lognormal_priors():
    priors = {
        "a": {"lognormal": {"median": [2, 3], "error_factor": 3}},
        "b": {"lognormal": {"median": 1, "error_factor": 5}},
    }
    contrast = {"a": {"prior": "a"}, "b": {"prior": "b"}, "ratio": {"above": 1}}
    table = luckreport.analyse({"family": "poisson", "priors": priors, "contrasts": {"c": contrast}}).tables[
        "contrasts"
    ]
    sigma = np.hypot(np.log(3), np.log(5)) / stats.norm.ppf(0.95)
    found = table.set_index("quantity")[["lower", "upper"]]
    assert list(found.loc["probability"]) == pytest.approx(stats.norm.cdf(np.log([2, 3]) / sigma), abs=1e-6)
    assert list(found.loc["central"]) == pytest.approx(
        [2, 3] * np.exp(sigma * stats.norm.ppf([0.025, 0.975])), rel=1e-5
    )
    mean_ratio = np.exp(sigma**2 / 2)
    assert list(found.loc["mean"]) == pytest.approx([2 * mean_ratio, 3 * mean_ratio], rel=1e-6)


def test_an_odds_ratio_under_a_meta_analysis():
    arms = {"a": {"successes": 14, "trials": 24}, "b": {"successes": 1, "trials": 6}}
    stated = scenario("binomial", PUBLISHED, arms["a"])
    model = model_of(stated)
    studies = [dict(zip(ARMS, row, strict=True)) for row in zip(*ARMS.values(), strict=True)]
    part = reference.MetaAnalysis(model, studies, (1, 1), {"mean": 0, "sd": 2}, arms["a"]).part(1)
    a, b = (reference.Grid(model, part, data) for data in arms.values())

    contrast = {arm: {"prior": "p", "dataset": arm} for arm in arms} | {"odds_ratio": {"above": 2}}
    table = luckreport.analyse(stated | {"datasets": arms, "contrasts": {"c": contrast}}).tables["contrasts"]
    found = table.set_index("quantity").lower
    above = b.average(np.vectorize(lambda z: 1 - a.cdf(z + np.log(2))))
    assert found["probability"] == pytest.approx(above, abs=2e-6)
    assert found["mean"] == pytest.approx(a.average(np.exp) * b.average(lambda z: np.exp(-z)), rel=1e-4)


def test_each_group_gets_the_result_that_it_would_get_alone():
    prior, groups = (
        PUBLISHED | {"robust": [0.1, 0.3]},
        {"successes": [0, 9], "trials": [15, 12], "by": ["a", "b"]},
    )
    table = luckreport.analyse(scenario("binomial", prior, groups)).tables["weights"]
    alone = posteriors("binomial", prior, {"successes": 9, "trials": 12}).vague_weight()
    assert list(table.set_index("group").loc["b", ["lower", "upper"]]) == pytest.approx(alone.ends, rel=1e-9)


def test_the_printed_mixture_is_as_close_as_it_says():
    table = luckreport.analyse(scenario("binomial", PUBLISHED)).tables["mixtures"]
    x = np.linspace(0.002, 0.998, 499)
    printed = table.weight.to_numpy() @ stats.beta.cdf(
        x, table.a.to_numpy()[:, None], table.b.to_numpy()[:, None]
    )
    gap = np.abs(printed - posteriors("binomial", PUBLISHED).cdf(x).lower).max()
    assert len(table) <= 4 and table.weight.sum() == pytest.approx(1, abs=1e-12)
    assert gap == pytest.approx(table.largest_error[0], rel=0.02) and gap < 1e-3


def test_the_heterogeneity_of_normal_studies():
    y, s, tau = np.array([1.0, 2.6, 0.7]), np.array([0.1, 0.3, 0.2]), np.linspace(0, 12, 120_001)
    precisions = 1 / (s**2 + tau[:, None] ** 2)
    mu = (precisions * y).sum(axis=1) / precisions.sum(axis=1)
    likelihood = stats.norm.pdf(y, mu[:, None], precisions**-0.5).prod(axis=1) / np.sqrt(
        precisions.sum(axis=1)
    )

    def quantile(scale, p):
        cdf = integrate.cumulative_trapezoid(likelihood * stats.norm.pdf(tau, 0, scale), tau, initial=0)
        return np.interp(p, cdf / cdf[-1], tau)

    prior = {"meta_analysis": {"estimate": list(y), "se": list(s), "heterogeneity": [0.5, 2]}}
    (row,) = luckreport.analyse(scenario("normal", prior)).tables["heterogeneity"].itertuples()
    expected = [quantile(0.5, 0.5), quantile(2, 0.5), quantile(0.5, 0.025), quantile(2, 0.975)]
    assert [row.median_lower, row.median_upper, row.central_lower, row.central_upper] == pytest.approx(
        expected, rel=1e-4
    )


@np.errstate(all="ignore")
def test_runs_of_predicted_masses_are_the_same_when_remembered():
    prior = luckreport.model("poisson", lognormal={"median": 3, "error_factor": 2})
    posteriors = prior.update(n=2, tau=np.array([[4], [9]]))._posteriors()
    predicted = posteriors.predictive(posteriors.point_of(posteriors.mean().lower_at), 5.0)
    rates = np.geomspace(0.05, 60, 4001)
    density = stats.norm.pdf(np.log(rates / 3), scale=np.log(2) / stats.norm.ppf(0.95))
    weights = density * stats.poisson.pmf([[4], [9]], 2 * rates)
    for first, number in (([[-3], [15]], 18), ([[16], [0]], 33), ([[-3], [15]], 18)):
        chances = stats.poisson.pmf((first + np.arange(number))[..., None], 5 * rates)
        expected = (chances * weights[:, None]).sum(axis=-1) / weights.sum(axis=-1, keepdims=True)
        assert predicted.masses(np.array(first, float), number) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("robust", [None, 0.3])
@pytest.mark.parametrize(
    ("event", "counts"),
    [
        ({"at_least": 2}, range(2, 11)),
        ({"above": 2}, range(3, 11)),
        ({"below": 2}, range(2)),
        ({"at_most": 2}, range(3)),
        ({"equals": 0}, [0]),
        ({"equals": 10}, [10]),
        ({"at_least": 2, "below": 5}, range(2, 5)),
        ({"above": 1.5, "at_most": 4.5}, range(2, 5)),
    ],
)
def test_a_predicted_count_keeps_or_drops_the_ends_of_its_event(event, counts, robust):
    p = np.linspace(0, 1, 40_001)
    prior = stats.lognorm(np.log(3) / stats.norm.ppf(0.95), scale=0.2)
    density, stated = prior.pdf(p) / prior.cdf(1), {"lognormal": {"median": 0.2, "error_factor": 3}}
    if robust:
        density = (1 - robust) * density + robust
        stated["robust"] = {"weight": robust, "beta": {"a": 1, "b": 1}}
    joint = density * stats.binom.pmf(3, 12, p)
    chance = sum(stats.binom.pmf(k, 10, p) for k in counts)
    asked = {"q": {"next": event | {"trials": 10}}}
    result = luckreport.analyse(scenario("binomial", stated, {"successes": 3, "trials": 12}, questions=asked))
    found = result.tables["probabilities"].query("stage == 'posterior'").iloc[0]
    expected = integrate.simpson(joint * chance, x=p) / integrate.simpson(joint, x=p)
    assert [found.lower, found.upper] == pytest.approx([expected] * 2, rel=1e-6)
