"""Dates, trends, fractions and the other ways in which the field records its data; spares and test plans."""

import datetime

import numpy as np
import openpyxl
import pytest
from reading import findings, report
from scipy import optimize, stats

import luckreport
from luckreport import LuckError

JEFFREYS = {"p": {"preset": "jeffreys"}}


@pytest.fixture
def analyse(tmp_path):
    def run(text, family="exponential", unit="days", **roles):
        (tmp_path / "d.csv").write_text(text)
        data = {"file": str(tmp_path / "d.csv"), **roles}
        return luckreport.analyse(
            {"family": family, "unit": unit, "priors": JEFFREYS, "datasets": {"d": data}}
        )

    return run


def totals(result):
    return result.tables["bounds"][["n", "tau"]].to_numpy().tolist()


@pytest.mark.parametrize(
    "form",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d.%m.%Y", "%d.%m.%y", "%d/%m/%Y", "%m/%d/%Y", "%d-%b-%y"),
        *("%d%b%Y", "%B %d, %Y", "%Y-%m-%dT%H:%M:%SZ", "%m/%d/%Y %I:%M %p"),
    ],
)
def test_dates_in_each_form(analyse, form):
    first, second, third = (datetime.date(2024, *day).strftime(form) for day in ((3, 1), (4, 2), (6, 25)))
    text = f"tag;in;out\nA;{first};{second}\nB;{second};{third}\nC;{first};\n"
    assert totals(analyse(text, start="in", end="out", as_of="2024-07-01")) == [[2, 32 + 84 + 122]]


def test_times_zones_and_units(analyse):
    text = "in,out\n2024-03-01 22:00+01:00,2024-03-02 03:30Z\n"
    assert totals(analyse(text, unit="hours", start="in", end="out")) == [[1, 6.5]]
    assert totals(analyse("in,out\n2020-01-01,2024-01-01\n", unit="years", start="in", end="out")) == [[1, 4]]


def test_a_workbook_with_outcomes_and_a_column_for_as_of(tmp_path):
    book, day = openpyxl.Workbook(), lambda number: datetime.datetime(2024, 1, number)
    for row in (("in", "out", "seen", "why"), (day(1), day(9), None, "leak"), (day(2), None, day(22), None)):
        book.active.append(row)
    book.active.append((day(3), day(4), None, "overhaul"))
    book.save(tmp_path / "d.xlsx")
    roles = {"start": "in", "end": "out", "as_of": "seen", "failed": "why", "failure": "leak"}
    data = {"file": str(tmp_path / "d.xlsx"), **roles}
    result = luckreport.analyse(
        {"family": "exponential", "unit": "d", "priors": JEFFREYS, "datasets": {"d": data}}
    )
    assert totals(result) == [[1, 8 + 20 + 1]]


def test_the_order_is_told_or_settled_by_rows_that_are_left_out(analyse):
    text = "site,in,out\nA,01/03/2024,02/04/2024\nB,01/03/2024,25/04/2024\n"
    assert totals(analyse(text, start="in", end="out", where={"site": "A"})) == [[1, 32]]
    assert totals(analyse("in,out\n01/03/24,02/05/24\n", start="in", end="out", dates="mdy")) == [[1, 33]]


@pytest.mark.parametrize(
    ("rows", "keys", "message"),
    [
        ("01/03/2024,09/06/2024,1", {}, "row 2, column 'in'.*day/month or month/day"),
        ("13/03/2024,06/14/2024,1", {}, "row 2, column 'out'.*no such date with the day first"),
        ("13/03/24,14/06/24,1", {}, "two digits"),
        ("2024-03-01,2024-02-01,1", {}, "row 2, column 'out'.*before its start"),
        ("2024-03-01,,0", {}, "Add as_of"),
        ("2024-03-01,,1", {"as_of": "2025-01-01", "failed": "f"}, "has failed. Fill in when"),
        (",2024-03-01,1", {}, "skipping it would hide"),
        ("2024-03-01,2025-03-01,1", {"as_of": "2025-01-01"}, "later than as_of"),
        ("2024-03-01,9999-12-31,1", {}, "placeholder"),
        ("45352,45400,1", {}, "a number, not a date"),
        ("2024-02-30,2024-04-01,1", {}, "no such date"),
        ("2024-03-01,2024-04-01,1", {"unit": "km"}, "'km' is not one of calendar time"),
        ("2024-03-01,2024-04-01,1", {"family": "poisson"}, "takes counts"),
    ],
)
def test_bad_dates_are_refused_with_their_row(analyse, rows, keys, message):
    with pytest.raises(LuckError, match=message):
        analyse(f"in,out,f\n{rows}\n", start="in", end="out", **keys)


LOG = "site,pump,day,year,events\nN,A,2020-06-30 12:00,2020,1\nN,B,2021-01-05,2021,2\nS,A,2022-03-01,2022,4\n"


@pytest.mark.parametrize(
    ("where", "events"),
    [
        ({"year": {"between": [2021, 2022]}}, 6),
        ({"year": {"above": 2020, "below": 2022}}, 2),
        ({"day": {"at_most": "2020-06-30"}}, 1),
        ({"day": {"at_least": "2021-01-01"}, "site": "S"}, 4),
    ],
)
def test_ranges_in_where(analyse, where, events):
    assert totals(analyse(LOG, "poisson", events="events", exposure=10, where=where))[0][1] == events


def test_several_columns_of_groups_and_one_exposure(analyse):
    found = analyse(LOG, "poisson", events="events", exposure=10, by=["site", "pump"]).tables["bounds"]
    assert found[["group", "n", "tau"]].to_numpy().tolist() == [
        ["N / A", 10, 1],
        ["N / B", 10, 2],
        ["S / A", 10, 4],
    ]
    assert totals(analyse("events,10\n1,7\n", "poisson", events="events", exposure=10)) == [[7, 1]]


def counted(family, data, priors=JEFFREYS, **keys):
    return {"family": family, "priors": priors, "datasets": {"d": data}, **keys}


def test_fractions_need_their_switch():
    data, prior = {"failures": [0.5, 1.3], "demands": [20.5, 30]}, {"p": {"beta": {"a": 2, "b": 90}}}
    with pytest.raises(LuckError, match="fractional: true"):
        luckreport.analyse(counted("binomial", data))
    tables = luckreport.analyse(counted("binomial", data | {"fractional": True}, prior)).tables
    assert tables["estimates"].query("stage == 'posterior'").lower.iloc[0] == pytest.approx(3.8 / 142.5)
    assert tables["conflict"].tail_p_lower[0] == pytest.approx(min(1, 2 * stats.betabinom.sf(0, 51, 2, 90)))


def test_the_trend_test_is_cochran_and_armitages():
    failures, demands, years = (
        np.array([1, 2, 6, 9]),
        np.array([50, 40, 60, 45]),
        np.array([2019, 2020, 2023, 2024]),
    )
    data = {"failures": failures, "demands": demands, "trend": years}
    outcomes = np.concatenate(
        [np.arange(size) < count for count, size in zip(failures, demands, strict=True)]
    )
    z = stats.pearsonr(years.repeat(demands), outcomes).statistic * np.sqrt(demands.sum())
    found = luckreport.analyse(counted("binomial", data)).tables["trend"].iloc[0]
    assert (found.z, found.p) == pytest.approx((z, 2 * stats.norm.sf(z)))
    assert "Failures are becoming more frequent" in findings(counted("binomial", data))
    assert "less frequent" in findings(counted("binomial", data | {"trend": -years}))


def test_groups_at_other_levels_make_no_trend():
    data = {"events": [1, 1, 9, 9], "exposure": 1, "trend": [1, 2, 3, 4], "by": [*"aabb"]}
    assert luckreport.analyse(counted("poisson", data)).tables["trend"].z.tolist() == pytest.approx([0, 0, 0])


def test_a_stock_of_spares_covers_every_prior():
    asked = {"spares": {"next": {"exposure": 30}, "quantile": "95%"}}
    scenario = counted(
        "poisson", {"events": 6, "exposure": 10}, {"p": {"n0": [1, 20], "y0": [0.1, 0.9]}}, questions=asked
    )
    n0, y0 = np.meshgrid(np.geomspace(1, 20, 60), [0.1, 0.9])
    stocks = stats.nbinom.ppf(0.95, n0 * y0 + 6, (n0 + 10) / (n0 + 40))
    found = luckreport.analyse(scenario).tables["quantiles"].query("stage == 'posterior'").iloc[0]
    assert (found.lower, found.upper) == (stocks.min(), stocks.max())
    assert f"at most {stocks.max():.0f}" in findings(scenario)


def test_a_low_quantile_is_told_as_a_time_that_is_outlasted():
    scenario = counted("exponential", {"values": [100, 300]}, questions={"safe": {"quantile": "10%"}})
    found = luckreport.analyse(scenario).tables["quantiles"].lower.iloc[-1]
    assert found == pytest.approx(stats.lomax.ppf(0.1, 2, scale=400))
    assert "probability of at least 90%, the next time to failure is above 21.6" in findings(scenario)
    with pytest.raises(LuckError, match="no event or threshold"):
        luckreport.analyse(scenario | {"questions": {"q": {"next": {"above": 1}, "quantile": 0.5}}})


def plans(family, prior, event, truth, **keys):
    asked, design = {"parameter": event, "threshold": 0.9}, {"question": "q", "n": 30, "truth": truth}
    return {
        "family": family,
        "priors": {"p": prior},
        "questions": {"q": asked},
        "designs": {"d": design},
        **keys,
    }


def test_demonstration_plans_for_a_mean_life():
    scenario = plans("exponential", {"n0": 1, "y0": 500}, {"above": 1000}, 3000, unit="hours")
    found, allowed = luckreport.analyse(scenario).tables["demonstration"], np.arange(6)
    length = 1000 * stats.gamma.ppf(0.9, allowed + 2) - 500
    assert found.length.tolist() == pytest.approx(length.tolist())
    assert found.consumer_risk.tolist() == pytest.approx(stats.poisson.cdf(allowed, length / 1000).tolist())
    assert found.producer_risk.tolist() == pytest.approx(stats.poisson.sf(allowed, length / 3000).tolist())
    assert "Producer's risk at 3,000 hours" in report(scenario)


def test_demonstration_plans_for_demands_and_for_a_rate():
    found = luckreport.analyse(plans("binomial", {"preset": "uniform"}, {"below": 0.1}, 0.02)).tables[
        "demonstration"
    ]
    least = [next(n for n in range(k, 200) if stats.beta.cdf(0.1, k + 1, n - k + 1) >= 0.9) for k in range(6)]
    assert found.length.tolist() == least
    assert found.producer_risk.tolist() == pytest.approx(stats.binom.sf(range(6), least, 0.02).tolist())
    found = luckreport.analyse(plans("poisson", {"n0": [1, 5], "y0": 0.3}, {"below": 0.1}, 0.02)).tables[
        "demonstration"
    ]
    strengths = np.linspace(1, 5, 41)
    length = optimize.brentq(
        lambda t: stats.gamma.cdf(0.1 * (strengths + t), 0.3 * strengths + 2).min() - 0.9, 1, 200
    )
    assert found.length[2] == pytest.approx(length)


@pytest.mark.parametrize("units", [1, 8, 50])
def test_the_tail_when_all_failed_by_the_first_inspection(units):
    data = {"after": [0], "before": [6], "count": [units]}
    scenario = {"family": "exponential", "priors": {"p": {"n0": 1, "y0": 20}}, "datasets": {"d": data}}
    chance = stats.gamma(2, scale=1 / 20).expect(lambda rate: (-np.expm1(-6 * rate)) ** units, epsabs=1e-14)
    found = luckreport.analyse(scenario).tables["conflict"].tail_p_upper[0]
    assert found == pytest.approx(2 * chance, rel=1e-4)


@pytest.mark.slow
def test_a_shape_without_an_upper_bound_is_still_drawn():
    prior = {"n0": [0, 2], "guess": 800, "shape": {"median": 2, "95%": 4}}
    result = luckreport.analyse(
        {"family": "weibull", "priors": {"p": prior}, "datasets": {"d": {"values": [300]}}}
    )
    assert np.isinf(result.tables["shape"].upper).any() and "shape" in result.figures
    assert len(result.tables["shape_density"]) > 50 and "to ∞" in result.html()
