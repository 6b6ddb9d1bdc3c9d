"""Only the boundary of a conjugate set is searched for these, so they are compared with a grid inside it."""

import numpy as np
import pytest
from scipy import special, stats

import luckreport


def inside(n0, y0):
    return np.meshgrid(np.geomspace(*n0, 601), np.linspace(*y0, 601))


def assert_spans(lower, upper, values):
    slack = 1e-9 * np.abs(values).max()
    assert lower <= values.min() + slack and upper >= values.max() - slack
    assert [lower, upper] == pytest.approx([values.min(), values.max()], abs=1e-4 * np.ptp(values))


@pytest.mark.parametrize(
    ("n0", "y0", "wins", "games"),
    [((1, 40), (0.1, 0.9), 6, 12), ((2, 300), (0.55, 0.9), 3, 20), ((0.3, 5), (0.02, 0.6), 0, 2)],
)
def test_binomial_sd_interval_and_evidence(n0, y0, wins, games):
    tables = luckreport.analyse(
        {
            "family": "binomial",
            "priors": {"p": {"n0": list(n0), "y0": list(y0)}},
            "datasets": {"d": {"successes": wins, "trials": games}},
            "questions": {
                "near": {"parameter": {"above": 0.4, "below": 0.5}},
                "next": {"next": {"trials": 10, "at_least": 4, "at_most": 5}},
            },
        }
    ).tables
    strength, guess = inside(n0, y0)
    a0, b0 = strength * guess, strength * (1 - guess)
    a, b = a0 + wins, b0 + games - wins
    expected = {
        ("estimates", "sd"): stats.beta.std(a, b),
        ("probabilities", "near"): stats.beta.cdf(0.5, a, b) - stats.beta.cdf(0.4, a, b),
        ("probabilities", "next"): stats.betabinom.pmf(4, 10, a, b) + stats.betabinom.pmf(5, 10, a, b),
        ("evidence", "log_marginal_likelihood"): special.betaln(a, b) - special.betaln(a0, b0),
    }
    for (table, quantity), values in expected.items():
        row = tables[table].query(f"stage == 'posterior' and quantity == '{quantity}'").iloc[0]
        assert_spans(row.lower, row.upper, values)
