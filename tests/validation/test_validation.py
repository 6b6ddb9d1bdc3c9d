"""A slice of the validation sweep, proof that it can fail, and its reference against mpmath."""

import warnings
from collections.abc import Callable

import numpy as np
import pandas as pd
import pytest

from validation import compare, twins
from validation.__main__ import main
from validation.compare import FAULT, NOT_ATTAINED, TOO_NARROW, check, engine_tables
from validation.cores import LogGamma, LogitBeta
from validation.counts import BetaBinomial
from validation.generate import FAMILIES, generate
from validation.laws import Event
from validation.samples import mp

SCENARIO = {
    "family": "binomial",
    "level": 0.9,
    "priors": {"p": {"n0": [1, 100], "y0": [0.45, 0.5]}},
    "datasets": {"d": {"successes": 1, "trials": 10}},
    "questions": {"high": {"parameter": {"above": 0.55}}, "two": {"next": {"trials": 5, "equals": 2}}},
}
BOUNDS = [
    ("bounds", "yn", "yn_"),
    ("conflict", "tail_p", "tail_p_"),
    *(("estimates", quantity, "") for quantity in ("mean", "sd", "median")),
    *(("intervals", quantity, "") for quantity in ("hdi", "central")),
    *(("probabilities", quantity, "") for quantity in ("high", "two")),
    ("evidence", "log_marginal_likelihood", ""),
]


def failures(findings: list[compare.Finding]) -> list[compare.Finding]:
    return [finding for finding in findings if finding.failed]


@pytest.mark.parametrize("index", range(8 * len(FAMILIES)))
@pytest.mark.slow
def test_bounds_match_the_reference(index: int) -> None:
    assert failures(check(generate(0, index))) == []


@pytest.mark.parametrize(
    "index",
    [
        pytest.param(685, id="the rounding of a total exposure, at 5e11 events"),
        pytest.param(1151, id="three nested searches next to an underflow"),
        pytest.param(3785, id="a range with one negligible tail"),
        pytest.param(4185, id="a count whose tail is exactly the level's"),
        pytest.param(6533, id="a mean that is infinite at a corner and tends to 0 there"),
    ],
)
@pytest.mark.slow
def test_cases_that_a_full_sweep_found_hard(index: int) -> None:
    assert failures(check(generate(0, index))) == []


def test_a_case_depends_on_its_seed_and_index_alone() -> None:
    assert generate(3, 17) == generate(3, 17) != generate(4, 17)


@pytest.fixture(scope="module")
def true_tables() -> compare.Tables:
    tables = engine_tables(SCENARIO)
    assert failures(compare.compare(SCENARIO, tables)) == []
    return tables


def altered(
    tables: compare.Tables, name: str, quantity: str, column: str, change: Callable[[pd.Series], pd.Series]
) -> list[compare.Finding]:
    """The failures once one cell of a posterior row has been changed."""
    table = tables[name].copy()
    row = (
        (table["quantity"] == quantity) & (table["stage"] == "posterior") if "stage" in table else table.index
    )
    table.loc[row, column] = change(table.loc[row, column])
    return failures(compare.compare(SCENARIO, {**tables, name: table}))


@pytest.mark.parametrize(("side", "inwards"), [("lower", 1), ("upper", -1)])
@pytest.mark.parametrize(("name", "quantity", "prefix"), BOUNDS)
def test_a_narrowed_bound_fails(
    true_tables: compare.Tables, name: str, quantity: str, prefix: str, side: str, inwards: int
) -> None:
    found = altered(true_tables, name, quantity, prefix + side, lambda x: x + inwards * 1e-5 * x.abs())
    assert [f.error for f in found if f.measure == TOO_NARROW] == [pytest.approx(1e-5, rel=0.01)]


@pytest.mark.parametrize(
    ("name", "quantity", "column", "factor", "measure"),
    [
        ("estimates", "sd", "upper", 1 + 1e-5, NOT_ATTAINED),
        ("conflict", "tail_p", "tail_p_upper", 1 + 1e-5, NOT_ATTAINED),
        ("estimates", "mean", "upper_n0", 2, NOT_ATTAINED),
        ("intervals", "hdi", "lower", np.nan, FAULT),
    ],
)
def test_a_wide_misattributed_or_missing_bound_fails(
    true_tables: compare.Tables, name: str, quantity: str, column: str, factor: float, measure: str
) -> None:
    assert [f.measure for f in altered(true_tables, name, quantity, column, lambda x: x * factor)] == [
        measure
    ]


def test_a_warning_fails(true_tables: compare.Tables, monkeypatch: pytest.MonkeyPatch) -> None:
    def noisy(scenario: object) -> compare.Tables:
        warnings.warn("overflow", RuntimeWarning, stacklevel=1)
        return true_tables

    monkeypatch.setattr(compare, "engine_tables", noisy)
    assert [f.measure for f in failures(check(SCENARIO))] == [FAULT]


def test_the_command_lists_a_crash_and_exits_non_zero(
    monkeypatch: pytest.MonkeyPatch, capsys: pytest.CaptureFixture[str]
) -> None:
    assert main(["--family", "normal", "--count", "1"]) == 0
    monkeypatch.setattr(compare, "engine_tables", lambda scenario: 1 / 0)
    assert main(["--case", "3"]) == 1
    assert 'case 3: {"family": "normal"' in capsys.readouterr().out


def integral(log_density: Callable[[float], float], start: float, step: float) -> float:
    """From `start` outwards, in panels that double in length."""
    ends = [mp.mpf(start) + step * (2**k - 1) for k in range(11)]
    peak = log_density(ends[0])
    area = mp.quad(lambda z: mp.exp(log_density(z) - peak), ends, method="gauss-legendre", maxdegree=3)
    return float(abs(area) * mp.exp(peak))


@pytest.mark.parametrize("upper", [False, True])
@pytest.mark.parametrize("p", [0.3, 1e-7, 1e-100])
@pytest.mark.parametrize(("a", "b"), [(2.5, None), (2e5, None), (1e12, None), (14, 1e9), (5e10, 5e10)])
def test_reference_quantiles_match_mpmath(a: float, b: float | None, p: float, upper: bool) -> None:
    def log_density(z: float) -> float:
        if b is None:
            return a * (z + mp.log(a) - mp.exp(z)) - mp.loggamma(a)
        return a * z - (a + b) * mp.log1p(mp.exp(z)) - mp.log(mp.beta(a, b))

    with np.errstate(all="ignore"):
        (z,) = (LogGamma(np.array([a])) if b is None else LogitBeta([a], [b])).quantile(p, upper)
    assert integral(log_density, z, (1 if upper else -1) / 30 / a**0.5) == pytest.approx(p, rel=2e-8, abs=0)


@pytest.mark.parametrize(
    ("a", "b", "trials", "first", "last"),
    [
        (1.24, 189075, 285, 4, 285),
        (1.24, 189075, 500, 4, 500),
        (1e-9, 2, 500, 1, 500),
        (40, 1e7, 1e9, 0, 300),
        (1e-3, 1e-3, 1e7, 4e6, 4e6 + 300),
    ],
)
def test_reference_beta_binomial_matches_mpmath(
    a: float, b: float, trials: float, first: float, last: float
) -> None:
    x, y = mp.mpf(a), mp.mpf(b)
    masses = (
        mp.binomial(trials, k) * mp.beta(x + k, y + trials - k) for k in range(int(first), int(last) + 1)
    )
    event = Event(first, np.inf if last == trials else last, True, True)
    with np.errstate(all="ignore"):
        (found,) = BetaBinomial(np.array([a], float), np.array([b], float), trials).probability(event)
    assert found == pytest.approx(float(sum(masses) / mp.beta(x, y)), rel=1e-8, abs=0)


@pytest.mark.parametrize("feature", ["future", "future design"])
def test_a_conjugate_prior_and_its_twins_agree(feature):
    assert not list(twins.differences("poisson", twins.features("poisson")[feature]))
