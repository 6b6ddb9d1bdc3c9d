"""Contrasts on each scale, Jeffreys' prior with an unknown sd, and the mean of future measurements."""

import numpy as np
import pytest
from scipy import integrate, stats
from trials import JEFFREYS

import luckreport
from luckreport.errors import LuckError

TRIAL = {"a": {"successes": 14, "trials": 24}, "b": {"successes": 3, "trials": 12}}
SLEEP = [0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0]


def contrast(family, prior, datasets, **event):
    arms = {arm: {"prior": "p", "dataset": arm} for arm in "ab"}
    scenario = {"family": family, "priors": {"p": prior}, "datasets": datasets}
    return luckreport.analyse({**scenario, "contrasts": {"c": arms | event}})


def rows(result):
    return result.tables["contrasts"].set_index("quantity")


def test_an_odds_ratio():
    found = rows(contrast("binomial", {"preset": "uniform"}, TRIAL, odds_ratio={"above": 2}))
    a, b = stats.betaprime(15, 11), stats.betaprime(4, 10)

    def above(x):
        return integrate.quad(lambda odds: a.sf(x * odds) * b.pdf(odds), 0, np.inf)[0]

    assert found.lower.probability == pytest.approx(above(2), abs=1e-7)
    ends = [found.lower.central, found.lower["median"], found.upper.central]
    assert [above(x) for x in ends] == pytest.approx([0.975, 0.5, 0.025], abs=1e-6)
    assert found.upper["mean"] == pytest.approx(a.mean() * stats.betaprime.mean(10, 4))


def test_an_efficacy_over_a_set():
    cases = {"a": {"events": 8, "exposure": 2214}, "b": {"events": 30, "exposure": 2222}}
    found = rows(contrast("poisson", {"n0": 100, "y0": [0.005, 0.02]}, cases, efficacy={"above": "50%"}))
    worst, best = (stats.betaprime(8 + a, 30 + b, scale=2322 / 2314) for a, b in ((2, 0.5), (0.5, 2)))
    wanted = {
        "probability": (worst.cdf(0.5), best.cdf(0.5)),
        "mean": (1 - worst.mean(), 1 - best.mean()),
        "median": (1 - worst.median(), 1 - best.median()),
        "central": (1 - worst.ppf(0.975), 1 - best.ppf(0.025)),
    }
    for quantity, ends in wanted.items():
        assert (found.lower[quantity], found.upper[quantity]) == pytest.approx(ends, abs=1e-6)


def test_two_means_with_unknown_sds():
    """The Behrens-Fisher distribution."""
    data = {"a": {"n": 7, "mean": 2.33, "sd": 3}, "b": {"values": SLEEP}}
    result = contrast("normal_unknown_sd", JEFFREYS, data, difference={"above": 0}, threshold=0.9)
    a, b = stats.t(6, 2.33, 3 / np.sqrt(7)), stats.t(9, np.mean(SLEEP), stats.sem(SLEEP))
    exact, _ = integrate.quad(lambda x: a.sf(x) * b.pdf(x), -np.inf, np.inf)
    assert rows(result).lower.probability == pytest.approx(exact, abs=1e-7)
    central = result.tables["intervals"].query("dataset == 'b' and quantity == 'central'")
    assert (central.lower.item(), central.upper.item()) == pytest.approx(b.interval(0.95))
    assert f"{exact:.3f}" in result.html()


@pytest.mark.parametrize(
    ("keys", "data", "exact"),
    [
        ({"family": "normal", "known": {"sd": 2}}, {}, stats.norm.cdf(1, 3, 2 * np.sqrt(1 / 5 + 1 / 7))),
        ({"family": "normal_unknown_sd"}, {"sd": 2}, stats.t.cdf(1, 4, 3, 2 * np.sqrt(1 / 5 + 1 / 7))),
        ({"family": "exponential"}, {}, stats.f.cdf(1 / 3, 14, 10)),
    ],
)
def test_the_mean_of_future_measurements(keys, data, exact):
    scenario = {"priors": {"p": JEFFREYS}, "datasets": {"d": {"n": 5, "mean": 3, **data}}}
    result = luckreport.analyse({**keys, **scenario, "questions": {"q": {"next": {"n": 7, "below": 1}}}})
    assert result.tables["probabilities"].query("dataset == 'd'").lower.item() == pytest.approx(exact)
    assert "mean of the next 7" in result.html()


@pytest.mark.parametrize(
    ("family", "event", "message"),
    [
        ("poisson", {"odds_ratio": {"above": 1}}, "no odds ratio"),
        ("normal_unknown_sd", {"efficacy": {"above": 0.3}}, "can be negative"),
        ("poisson", {"efficacy": {"above": 30}}, "write 30%"),
        ("poisson", {"efficacy": {"above": 0.3}, "ratio": {"below": 1}}, "Give one of"),
    ],
)
def test_a_scale_that_does_not_fit(family, event, message):
    with pytest.raises(LuckError, match=message):
        contrast(family, JEFFREYS, {"a": {"values": [1, 2]}, "b": {"values": [4, 2]}}, **event)
