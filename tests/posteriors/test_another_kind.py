"""A set of robust mixtures, which is not ordered in y0, goes through the shared code."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import integrate, stats

from luckreport.analysis.study import Study
from luckreport.api import Result
from luckreport.datasets.sample import Sample
from luckreport.families.base import State
from luckreport.families.binomial import Binomial
from luckreport.families.exponential import Exponential
from luckreport.families.poisson import Poisson
from luckreport.inference.contrast import Pair
from luckreport.numerics.events import Event
from luckreport.numerics.scales import ContrastScale
from luckreport.posteriors import posterior_set
from luckreport.priors.region import Rectangle
from luckreport.priors.robust import RobustPriors
from luckreport.priors.sets import PriorSet
from luckreport.scenario.load import load_scenario
from luckreport.scenario.spec import ConfigSpec

Y0 = np.linspace(0.2, 0.8, 6001)


def robust(n0):
    regions = (Rectangle((n0, n0), (0.2, 0.8)),)
    return RobustPriors(
        regions, "Robust", borrowed=PriorSet(regions), weight=(0.2, 0.2), vague=State(2.0, 1.0)
    )


ROBUST = robust(40.0)


def over_the_set(of_beta, y0=Y0):
    """A posterior expectation after 6 of 20, for each y0, from SciPy alone."""
    a, b = 40 * y0, 40 * (1 - y0)
    informed, flat = 0.8 * stats.betabinom.pmf(6, 20, a, b), 0.2 / 21
    return (informed * of_beta(a + 6, b + 14) + flat * of_beta(7, 15)) / (informed + flat)


def test_the_search_looks_inside_a_set_that_proves_no_order():
    chance = over_the_set(lambda a, b: stats.beta.sf(0.4, a, b))
    bounds = posterior_set(ROBUST, Binomial(), Sample.of(20, 6)).probability(Event(lower=0.4))
    assert (round(max(chance[0], chance[-1]), 3), round(chance.max(), 3)) == (0.207, 0.657)
    assert bounds.ends == pytest.approx([chance.min(), chance.max()], rel=1e-6)
    assert bounds.upper_at.y0 == pytest.approx(Y0[chance.argmax()], abs=1e-3)


@pytest.mark.parametrize(("n0", "wins", "games"), [(1000.0, 10, 20), (1000.0, 231, 400), (20_000.0, 9, 20)])
def test_a_narrow_peak_on_the_flat_parts_plateau_is_found(n0, wins, games):
    a, b, losses = n0 * Y0, n0 * (1 - Y0), games - wins
    informed, flat = 0.8 * stats.betabinom.pmf(wins, games, a, b), 0.2 / (games + 1)
    share, parts = (
        informed / (informed + flat),
        [stats.beta(a + wins, b + losses), stats.beta(1 + wins, 1 + losses)],
    )
    mixed = [
        share * of(parts[0]) + (1 - share) * of(parts[1])
        for of in (lambda p: p.cdf(0.46) - p.cdf(0.42), lambda p: p.mean(), lambda p: p.var() + p.mean() ** 2)
    ]
    chance, sd = mixed[0], np.sqrt(mixed[2] - mixed[1] ** 2)
    posteriors = posterior_set(robust(n0), Binomial(), Sample.of(games, wins))
    assert posteriors.probability(Event(0.42, 0.46)).upper == pytest.approx(chance.max(), rel=1e-4)
    assert posteriors.sd().ends == pytest.approx([sd.min(), sd.max()], rel=1e-4)


def test_the_union_of_predicted_counts_covers_every_member():
    counts = np.arange(51)[:, None]
    cdf = over_the_set(lambda a, b: stats.betabinom.pmf(counts, 50, a, b), Y0[::10]).cumsum(axis=0)
    bounds = posterior_set(ROBUST, Binomial(), Sample.of(20, 6)).predictive_interval(0.9, 50)
    assert list(bounds.ends) == [(cdf >= 0.05).argmax(axis=0).min(), (cdf >= 0.95).argmax(axis=0).max()]


def test_an_arm_of_a_contrast_may_be_of_any_kind():
    flat = posterior_set(PriorSet((Rectangle.point(2.0, 1.0),)), Binomial())
    pair = Pair(posterior_set(ROBUST, Binomial(), Sample.of(20, 6)), flat, ContrastScale.DIFFERENCE)
    means = over_the_set(lambda a, b: a / (a + b))  # which is P(p > U) for a uniform U
    assert pair.probability(Event(lower=0)).value == pytest.approx([means.min(), means.max()], abs=1e-6)


def test_each_arm_keeps_its_own_family():
    counted = posterior_set(PriorSet((Rectangle.point(10.0, 3.0),)), Poisson())
    timed = posterior_set(PriorSet((Rectangle.point(4.0, 20.0),)), Exponential("rate"))
    a, b = stats.gamma(3, scale=1 / 10), stats.gamma(5, scale=1 / 20)
    expected, _ = integrate.quad(lambda x: a.sf(x) * b.pdf(x), 0, np.inf)
    assert Pair(counted, timed, ContrastScale.RATIO).probability(Event(lower=1), True).value == pytest.approx(
        expected
    )


def with_prior(prior, datasets):
    """A scenario whose unit `other` has this prior."""
    scenario = load_scenario(
        {
            "family": "binomial",
            "priors": {"other": {"n0": 40, "y0": [0.2, 0.8]}, "plain": {"n0": [1, 8], "y0": [0.2, 0.4]}},
            "datasets": datasets,
            "questions": {"high": {"parameter": {"above": 0.4}, "threshold": 0.9}},
        },
        ConfigSpec(),
    )
    scenario.units["other"] = replace(scenario.units["other"], prior=prior)
    return Result(Study(scenario))


@pytest.mark.slow
def test_a_report_claims_no_capability_that_a_set_lacks():
    result = with_prior(ROBUST, {"d": {"successes": 6, "trials": 20}})
    tables, page = result.tables, result.html()
    assert tables["probabilities"].query("prior == 'other'").upper.iloc[-1] == pytest.approx(0.657, abs=5e-4)
    assert set(tables["intervals"].query("prior == 'other'").quantity) == {"central", "predictive"}
    assert set(tables["bounds"].prior) == set(tables["conflict"].prior) == {"other", "plain"}
    assert set(tables["response"].prior) == {"plain"}
    evidence = 0.8 * stats.betabinom.pmf(6, 20, 40 * Y0, 40 * (1 - Y0)) + 0.2 / 21
    sequences = stats.binom.pmf(6, 20, 0.5) * 2**20
    assert np.exp(tables["evidence"].upper[0]) == pytest.approx(evidence.max() / sequences, rel=1e-6)
    estimates = page[page.index('id="estimates"') : page.index('id="conflict"')]
    assert "95% central interval" in estimates and "HDI" not in estimates


def test_a_unit_may_hold_a_prior_for_each_row():
    y0 = np.array([0.5, 0.5, 0.1, 0.9])  # before data, pooled, and two groups with equal data
    groups = {"d": {"successes": [3, 3], "trials": 10, "by": ["a", "b"]}}
    table = with_prior(PriorSet((Rectangle((10.0, 10.0), (y0, y0)),)), groups).tables["estimates"]
    means = table.query("prior == 'other' and quantity == 'mean' and stage == 'posterior'")
    assert dict(zip(means.group, means.lower, strict=True)) == pytest.approx({"a": 4 / 20, "b": 12 / 20})
