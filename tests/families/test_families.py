"""One contract for every family and parameter, a plugin's included."""

from pathlib import Path

import numpy as np
import pytest
from reading import pdf_text, rows_missing_from, table_rows, words
from scipy import integrate, stats

import luckreport
from luckreport import Event, LuckError, families
from luckreport.families.base import State
from luckreport.families.plugins import load_plugins
from validation.textbook import RAYLEIGH, TEXTBOOKS

PLUGIN = Path(__file__).parents[1] / "support/rayleigh.py"
N0 = 6.0
every_family = pytest.mark.parametrize("book", [*TEXTBOOKS, RAYLEIGH], ids=str)


def kind(book):
    return families.find(book.family, load_plugins([PLUGIN]))


def single(book):
    return luckreport.model(kind(book), parameter=book.parameter, known=book.known, n0=N0, y0=book.y)


def prior_of(book):
    return book.conjugate(N0, N0 * book.y)


def observed(book, size=7):
    return book.observation(prior_of(book).ppf(0.3)).rvs(size, random_state=3).astype(float)


def tables(book, **keys):
    scenario = {**book.keys, "priors": {"p": {"n0": N0, "y0": book.y}}, **keys}
    return luckreport.analyse(scenario, plugins=[PLUGIN]).tables


def quadrature(law):
    """Nodes and weights for an expectation under a law."""
    scores = np.linspace(-7, 7, 281)
    return law.ppf(stats.norm.cdf(scores)), stats.norm.pdf(scores) * 0.05


def test_the_contract_covers_every_scalar_family_and_parameter():
    scalar = {c for c in families.built_in().values() if issubclass(c, families.Family)}
    assert {f"{c.name}-{name}" for c in scalar for name in c.parameters} == set(map(str, TEXTBOOKS))


@every_family
def test_the_posterior_is_prior_times_likelihood(book):
    x, (theta, weights) = observed(book), quadrature(prior_of(book))
    weights = weights * np.exp(book.log_likelihood(x[:, None], theta).sum(axis=0))
    evidence, mean = weights.sum(), np.average(theta, weights=weights)
    posterior = single(book).update(values=x)
    assert posterior.mean()[:2] == pytest.approx([mean] * 2, rel=1e-7)
    assert posterior.sd().upper == pytest.approx(np.average((theta - mean) ** 2, weights=weights) ** 0.5)
    found = tables(book, datasets={"d": {"values": x.tolist()}})
    assert found["evidence"].lower[0] == pytest.approx(np.log(evidence), rel=1e-7)

    def density(t):
        return np.exp(prior.logpdf(t) + book.log_likelihood(x[:, None], t).sum(axis=0)) / evidence

    prior = prior_of(book)
    middle = integrate.fixed_quad(density, 0.8 * mean, 1.1 * mean, n=20)[0]
    assert posterior.probability(Event(0.8 * mean, 1.1 * mean)).lower == pytest.approx(middle)
    best = found["bounds"].mle[0] * np.array([0.9999, 1, 1.0001])
    assert book.log_likelihood(x[:, None], best).sum(axis=0).argmax() == 1
    state = State(N0, N0 * book.y, n=len(x), tau=book.statistic(x).sum())
    gap = posterior.family.log_profile(state, theta[100:180]) - book.log_likelihood(
        x[:, None], theta[100:180]
    ).sum(0)
    assert np.ptp(gap) < 1e-9


@every_family
def test_y0_is_the_prior_mean_of_the_statistic(book):
    theta, weights = quadrature(prior_of(book))
    bulk = slice(60, 220)
    law, family = book.observation(theta), single(book).family
    if book.discrete:
        y, variance = law.stats()
    else:
        shares, inner = quadrature(stats.uniform)
        with np.errstate(over="ignore"):  # of a Pareto, where the weights are negligible
            t = book.statistic(law.ppf(shares[:, None]).clip(max=1e308))
        y, variance = inner @ t, inner @ (t - inner @ t) ** 2
    assert weights @ y == pytest.approx(book.y, rel=1e-6)
    assert family.y_of(theta[bulk]) == pytest.approx(y[bulk], rel=1e-6, abs=1e-9)
    assert family.theta_of(y[bulk]) == pytest.approx(theta[bulk], rel=1e-6, abs=1e-9)
    assert family.variance(y[bulk]) == pytest.approx(variance[bulk], rel=1e-6)


@every_family
def test_cdf_and_quantile_invert(book):
    p, model = np.array([1e-9, 0.01, 0.5, 0.999]), single(book)
    x = model.quantile(p).lower
    assert x == pytest.approx(prior_of(book).ppf(p), rel=1e-8)
    assert model.cdf(x).upper == pytest.approx(p, rel=1e-8, abs=0)


@every_family
def test_an_hdi_has_its_mass_and_equal_density_at_its_ends(book):
    level, law = np.array([0.5, 0.95, 0.9999]), prior_of(book)
    lower, upper = single(book).hdi(level)[:2]
    assert law.cdf(upper) - law.cdf(lower) == pytest.approx(level, abs=1e-9)
    assert law.logpdf(lower) == pytest.approx(law.logpdf(upper), abs=1e-7)


@every_family
def test_predictions_and_tail_probabilities_match_simulation(book):
    rng, x, draws = np.random.default_rng(1), observed(book), 40_000
    future = book.observation(prior_of(book).rvs(draws, random_state=rng)).rvs((7, draws), random_state=rng)
    assert single(book).predictive_cdf(x).lower == pytest.approx((future[0] <= x[:, None]).mean(1), abs=0.01)
    for end, share in zip(single(book).predictive_interval(0.8)[:2], (0.1, 0.9), strict=True):
        assert (future[0] < end).mean() - 0.01 < share < (future[0] <= end).mean() + 0.01
    totals, total = book.statistic(future).sum(axis=0), book.statistic(x).sum()
    tail = min(1, 2 * min((totals <= total).mean(), (totals >= total).mean()))
    found = tables(book, datasets={"d": {"values": x.tolist()}})["conflict"]
    assert found.tail_p_upper[0] == pytest.approx(tail, abs=0.02)


@every_family
def test_simulated_data_follow_the_sampling_law(book):
    family, truth, rng = single(book).family, prior_of(book).median(), np.random.default_rng(2)
    law = book.observation(truth)
    x, cuts = family.simulate(rng, truth, 20_000)["values"], law.ppf([0.1, 0.5, 0.9])
    assert (x <= cuts[:, None]).mean(axis=1) == pytest.approx(law.cdf(cuts), abs=0.015)
    totals = book.statistic(law.rvs((5, 20_000), random_state=rng)).sum(axis=0)
    cuts = np.quantile(totals, [0.1, 0.5, 0.9])
    found = family.sampling(family.y_of(truth), 5.0).tail(cuts, False)
    assert found == pytest.approx((totals <= cuts[:, None]).mean(axis=1), abs=0.015)


@every_family
def test_the_parameter_is_described_truly(book):
    family = single(book).family
    ends = family.theta_of(np.array([0.3, 0.6]))
    assert family.parameter.direction == np.sign(ends[1] - ends[0])
    assert family.parameter.domain == prior_of(book).support()
    if book.discrete:
        assert family.y_unit_power == -(book.family == "poisson")
    else:  # the same problem in a unit ten times as small
        known = {
            key: value * (10 if key in ("sd", "mean", "minimum") else 1) for key, value in book.known.items()
        }
        x, twin = observed(book), kind(book)(book.parameter, known)
        y, scaled = (f.read_values({"values": v}).tau.mean() for f, v in ((family, x), (twin, 10 * x)))
        if book.parameter != "mu":
            assert twin.theta_of(scaled) == pytest.approx(
                family.theta_of(y) * 10.0**family.parameter.unit_power
            )
        if family.y_unit_power:
            assert scaled == pytest.approx(y * 10.0**family.y_unit_power)


@every_family
def test_a_summary_equals_its_values(book):
    x = observed(book)
    summary = single(book).update(n=len(x), mean=book.statistic(x).mean())
    assert summary.hdi()[:2] == pytest.approx(single(book).update(values=x).hdi()[:2])


@every_family
def test_the_textbook_name_states_the_same_prior(book):
    named = single(book).family.as_textbook(State(N0, N0 * book.y))
    prior = {named.name.lower(): {key: float(value) for key, value in named.parameters.items()}}
    found = tables(book, priors={"p": prior})["estimates"].set_index("quantity").lower
    assert (found["mean"], found["sd"]) == pytest.approx((prior_of(book).mean(), prior_of(book).std()))


@pytest.mark.parametrize("book", [b for b in TEXTBOOKS if b.family in ("exponential", "weibull")], ids=str)
@pytest.mark.parametrize("flag", ["censored", "failed"])
def test_censored_lifetimes(book, flag):
    x, censored, (theta, weights) = observed(book), np.arange(7) % 3 == 0, quadrature(prior_of(book))
    law = book.observation(theta)
    weights = weights * np.where(censored[:, None], law.sf(x[:, None]), law.pdf(x[:, None])).prod(axis=0)
    found = tables(
        book, datasets={"d": {"values": x.tolist(), flag: (censored == (flag == "censored")).tolist()}}
    )
    assert found["evidence"].lower[0] == pytest.approx(np.log(weights.sum()))
    mean = found["estimates"].query("stage == 'posterior' and quantity == 'mean'").lower.item()
    assert mean == pytest.approx(np.average(theta, weights=weights))
    failures = stats.nbinom(N0 + 1, 1 / (1 + book.statistic(x).sum() / (N0 * book.y)))
    assert found["conflict"].tail_p_lower[0] == pytest.approx(min(1, 2 * failures.cdf(4), 2 * failures.sf(3)))


@pytest.mark.parametrize("parameter", ["mean", "sd"])
def test_a_normal_with_unknown_sd(parameter):
    rng, x, draws = np.random.default_rng(4), np.array([3.1, 4.9, 7.4, 2.2]), 200_000
    sd = stats.invgamma.rvs((N0 + 3) / 2, scale=N0 * 1.5**2 / 2, size=draws, random_state=rng) ** 0.5
    mean = rng.normal(3, sd / N0**0.5)
    weights, future = stats.norm.pdf(x[:, None], mean, sd).prod(axis=0), rng.normal(mean, sd, (4, draws))
    theta = mean if parameter == "mean" else sd
    model = luckreport.model("normal_unknown_sd", parameter=parameter, n0=N0, y0=3, sd0=1.5).update(values=x)
    lower, upper = model.hdi(0.8)[:2]
    assert model.mean().lower == pytest.approx(np.average(theta, weights=weights), rel=0.005)
    assert np.average((theta > lower) & (theta < upper), weights=weights) == pytest.approx(0.8, abs=0.01)
    assert model.predictive_cdf(5).lower == pytest.approx(
        np.average(future[0] < 5, weights=weights), abs=0.01
    )
    summary = {"n": 4, "mean": x.mean(), "sd": x.std(ddof=1)}
    for data in ({"values": x.tolist()}, summary):
        priors = {"p": {"n0": N0, "y0": 3, "sd0": 1.5}}
        keys = {
            "family": "normal_unknown_sd",
            "parameter": parameter,
            "priors": priors,
            "datasets": {"d": data},
        }
        found = luckreport.analyse(keys).tables
        assert found["evidence"].lower[0] == pytest.approx(np.log(weights.mean()), abs=0.03)
        assert found["bounds"].mle[0] == pytest.approx(x.mean() if parameter == "mean" else x.std())
        tail = 2 * (future.mean(axis=0) > x.mean()).mean()
        assert found["conflict"].tail_p_lower[0] == pytest.approx(tail, abs=0.005)
    state = State(N0, N0 * 3, 1.5, *model.sample[:3])
    wider = (future.var(axis=0) > x.var()).mean()
    assert model.family.spread_tail(state, True) == pytest.approx(wider, abs=0.003)
    assert model.family.spread_tail(state._replace(n=1.0), True) == 1
    grid = np.array([2.0, 3.0, 4.0])
    best = (grid, np.hypot(x.std(), grid - x.mean())) if parameter == "mean" else (x.mean(), grid)
    assert (
        np.ptp(model.family.log_profile(state, grid) - stats.norm.logpdf(x[:, None], *best).sum(axis=0))
        < 1e-9
    )


def test_a_plugin_gets_every_table_and_a_report():
    scenario = {
        "family": "rayleigh",
        "priors": {"p": {"n0": [1, 8], "guess": [1, 2]}},
        "datasets": {"d": {"values": observed(RAYLEIGH).tolist()}},
        "questions": {"q": {"next": {"above": 2}, "threshold": 0.5}},
    }
    result = luckreport.analyse(scenario, plugins=[PLUGIN])
    assert {"tipping", "model_check", "sequence", "predictive"} <= set(result.tables)
    assert result.tables["bounds"].y0_upper[0] == pytest.approx(stats.rayleigh(scale=2).moment(2))

    # 2σ² has an inverse gamma posterior. The next value exceeds 2 with probability E exp(−4 / 2σ²).
    n0, guess = np.meshgrid(np.geomspace(1, 8, 2001), [1, 2])
    scale = n0 * 2 * guess**2 + (observed(RAYLEIGH) ** 2).sum()
    chances = stats.lomax.sf(4, n0 + 7 + 1, scale=scale)
    page, printed = result.html(), pdf_text(result.pdf())
    rows = table_rows(page)
    answer = f"{np.floor(chances.min() * 1000) / 1000:.3f} to {np.ceil(chances.max() * 1000) / 1000:.3f}"
    assert any(answer in row for row in rows)
    assert rows_missing_from(printed, rows) == []
    figures = page.count("<figure>")
    assert figures >= 4
    for text in (words(page), printed):
        assert "independent Rayleigh observations" in text and f"Figure {figures}." in text


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('name = "rayleigh"', "pass", "defines no family"),
        ('"rayleigh"', '"normal"', "taken"),
        ("def power", "def other", "lacks: power"),
        ("    canonical =", "    other =", "lacks: canonical"),
        ("import numpy as np", "1 / 0", "line 3.*ZeroDivisionError"),
    ],
)
def test_a_faulty_plugin_is_explained(tmp_path, old, new, message):
    path = tmp_path / "mine.py"
    path.write_text(PLUGIN.read_text("utf-8").replace(old, new), "utf-8")
    with pytest.raises(LuckError, match=message):
        load_plugins([path])


@pytest.mark.parametrize(
    ("family", "keys", "message"),
    [
        ("weibull", {}, "Add known"),
        ("normal", {"known": {"sd": 0}}, "above 0"),
        ("normal", {"known": {"sd": [1, -1]}}, "above 0"),
        ("negative_binomial", {"known": {"r": [1, 1.5]}}, "whole"),
        ("normal", {"known": {"sigma": 1}}, "no constant"),
        ("negative_binomial", {"known": {"r": 1.5}}, "whole"),
        ("geometric", {"known": {"r": 2}}, "negative_binomial"),
        ("poisson", {"parameter": "mean"}, "no parameter"),
        ("poison", {}, "Did you mean 'poisson'"),
    ],
)
def test_a_family_refuses_bad_constants(family, keys, message):
    with pytest.raises(LuckError, match=message):
        luckreport.model(family, n0=1, y0=0.5, **keys)


@pytest.mark.parametrize(
    ("family", "data", "message"),
    [
        ("binomial", {"successes": 4, "trials": 3}, "more successes"),
        ("binomial", {"values": [0, 2]}, "not all flags"),
        ("binomial", {"n": 4, "mean": 1.25}, "at most 1"),
        ("binomial", {"n": 3, "mean": 0.333}, "whole count"),
        ("poisson", {"events": 1, "exposure": 0}, "exposure above 0"),
        ("poisson", {"events": 1, "exposure": -1}, "negative"),
        ("poisson", {"values": [1.5]}, "whole number"),
        ("geometric", {"values": [-1]}, "whole number"),
        ("exponential", {"failures": 1, "time": 0}, "time above 0"),
        ("exponential", {"values": [-1]}, "below 0"),
        ("pareto", {"values": [1.9]}, "below 2"),
        ("lognormal", {"values": [0]}, "above 0"),
        ("poisson", {"simulate": {"truth": 0, "n": 3}}, "above 0"),
    ],
)
def test_a_family_refuses_impossible_data(family, data, message):
    with pytest.raises(LuckError, match=message):
        tables(next(book for book in TEXTBOOKS if book.family == family), datasets={"d": data})
