"""Inputs that could lose an event, or hide a group, without a word."""

import pytest
from reading import findings, words
from scipy import stats

import luckreport
from luckreport.errors import LuckError

JEFFREYS = {"j": {"preset": "jeffreys"}}


def from_file(tmp_path, family, text, **dataset):
    path = tmp_path / "data.csv"
    path.write_text(text)
    datasets = {"d": {"file": str(path), **dataset}}
    return luckreport.analyse({"family": family, "priors": JEFFREYS, "datasets": datasets})


@pytest.mark.parametrize(
    ("family", "outcome", "size"),
    [
        ("poisson", "events", "exposure"),
        ("binomial", "failures", "demands"),
        ("binomial", "events", "trials"),
    ],
)
def test_events_without_their_exposure_are_refused(tmp_path, family, outcome, size):
    text = "id,k,m\n" + "a,0,1000\n" * 12 + "z,5,\n"
    with pytest.raises(LuckError, match=r"row 14.*skipping it would hide"):
        from_file(tmp_path, family, text, **{outcome: "k", size: "m"})


@pytest.mark.parametrize(
    ("rows", "more"),
    [
        ("A,Y\n" * 3 + "A,\n" * 20 + "B,Y\n" * 3 + "B,N\n" * 40, {"by": "arm"}),
        ("A,\n" * 20 + "B,Y\n" * 3 + "B,N\n" * 40, {"by": "arm"}),
        ("A,Y\n" * 3 + "A,N\n" + "A,\n" * 20, {}),
    ],
)
def test_blanks_that_outnumber_the_outcomes_need_a_meaning(tmp_path, rows, more):
    with pytest.raises(LuckError, match="add blank: no"):
        from_file(tmp_path, "binomial", "arm,died\n" + rows, values="died", **more)
    result = from_file(tmp_path, "binomial", "arm,died\n" + rows, values="died", blank="no", **more)
    assert result.tables["bounds"]["n"].sum() == rows.count("\n")


def test_a_last_event_without_a_label_is_not_dropped_as_a_total(tmp_path):
    with pytest.raises(LuckError, match="may be a total"):
        from_file(tmp_path, "binomial", "site,died\nA,1\n" + "B,0\n" * 40 + ",1\n", values="died")


@pytest.mark.parametrize("text", ["x\n1 100\n2 200\n3 350\n", "x\n1,12\n2,340\n3,7\n4,718\n"])
def test_row_numbers_are_not_merged_into_the_values(tmp_path, text):
    with pytest.raises(LuckError, match="may be row names"):
        from_file(tmp_path, "exponential", text, values="x")


@pytest.mark.parametrize("name", ["NumberOfUnits", "Qty failed", "patients"])
def test_a_count_column_is_noticed(tmp_path, name):
    with pytest.raises(LuckError, match=f"add count: {name}"):
        from_file(tmp_path, "exponential", f"{name},t\n1,100\n2,200\n50,500\n", values="t")


@pytest.mark.parametrize(("events", "grade"), [(21, "none"), (60, "partial")])
def test_borrowing_from_nothing_conflicts_only_when_the_data_disagree(events, grade):
    prior = {"historical": {"events": 40, "exposure": 1000}, "discount": [0, 1]}
    scenario = {"family": "poisson", "priors": {"h": prior}}
    found = luckreport.analyse(scenario | {"datasets": {"t": {"events": events, "exposure": 500}}})
    (row,) = found.tables["conflict"].itertuples()
    assert row.grade == grade
    assert "fades to 0 do not count" in found.html()
    if grade == "partial":
        n0 = row.surprised_from_n0
        assert n0 > 10
        assert 2 * stats.nbinom.sf(events - 1, 0.04 * n0, n0 / (n0 + 500)) == pytest.approx(0.05)


def test_every_group_of_a_censored_test_gets_the_same_jeffreys_prior():
    data = {"values": [100, 200, 300, 100, 200, 300, 1], "failed": [1] * 6 + [0], "by": list("AAABBBB")}
    scenario = {"family": "exponential", "parameter": "rate", "priors": JEFFREYS, "datasets": {"t": data}}
    table = luckreport.analyse(scenario).tables["estimates"]
    means = table[(table.quantity == "mean") & (table.stage == "posterior")].lower
    assert list(means) == pytest.approx([3.5 / 600, 3.5 / 601])


def test_a_further_dose_does_not_take_the_controls_prior():
    arms = {
        "a": {"prior": "v", "dataset": "t", "group": "hi"},
        "b": {"prior": "h", "dataset": "t", "group": "pbo"},
    }
    result = luckreport.analyse(
        {
            "family": "binomial",
            "priors": {"v": {"preset": "uniform"}, "h": {"n0": [20, 50], "y0": [0.1, 0.15]}},
            "datasets": {"t": {"successes": [30, 4, 25], "trials": 40, "by": ["hi", "pbo", "lo"]}},
            "contrasts": {"c": arms | {"difference": {"above": 0}}},
        }
    )
    table = result.tables["conflict"]
    assert set(zip(table.prior, table.group, strict=True)) == {("v", "hi"), ("v", "lo"), ("h", "pbo")}
    assert "No. The data do not contradict h." in words(result.html())


def test_a_met_contrast_names_the_group_that_points_the_other_way():
    ages = {"trials": [200, 20], "by": ["young", "old"]}
    arms = {"a": {"prior": "j", "dataset": "t"}, "b": {"prior": "j", "dataset": "c"}}
    result = luckreport.analyse(
        {
            "family": "binomial",
            "priors": JEFFREYS,
            "datasets": {"t": {"events": [1, 12], **ages}, "c": {"events": [30, 1], **ages}},
            "contrasts": {"rr": arms | {"ratio": {"below": 1}, "threshold": 0.95}},
        }
    )
    assert "the data of old alone point the other way" in words(result.html())


def test_a_control_prior_that_fades_away_leaves_a_usable_range_of_truths():
    result = luckreport.analyse(
        {
            "family": "normal",
            "known": {"sd": 10},
            "priors": {
                "v": {"preset": "uniform"},
                "h": {"normal": {"mean": 50, "sd": 2}, "discount": [0, 1]},
            },
            "contrasts": {
                "c": {
                    "a": {"prior": "v"},
                    "b": {"prior": "h"},
                    "difference": {"above": -3},
                    "threshold": 0.975,
                }
            },
            "designs": {"d": {"contrast": "c", "n": [[30, 30]], "truth": [[52, 50]]}},
        }
    )
    controls = result.tables["design_risks"].truth_b
    assert (controls.min(), controls.max()) == pytest.approx(stats.norm.interval(0.95, 50, 10))


@pytest.mark.parametrize(
    ("family", "roles"),
    [
        ("poisson", {"events": "trips", "exposure": "years"}),
        ("binomial", {"failures": "trips", "demands": "years"}),
        ("exponential", {"failures": "trips", "time": "years"}),
    ],
)
def test_a_log_that_leaves_its_zeros_blank(tmp_path, family, roles):
    (tmp_path / "log.csv").write_text("unit,trips,years\nA,1,10\nB,,10\nC,,10\nD,2,10\nE,NA,10\nF,,10\n")

    def totals(**keys):
        data = {"file": str(tmp_path / "log.csv"), **roles, **keys}
        scenario = {"family": family, "priors": {"p": {"preset": "jeffreys"}}, "datasets": {"d": data}}
        return sorted(luckreport.analyse(scenario).tables["bounds"].iloc[0][["n", "tau"]])

    with pytest.raises(LuckError, match=r"row 3, column 'trips'.*add blank: no"):
        totals()
    assert totals(blank="no") == [3, 50] and totals(blank="skip") == [3, 20]


def test_a_skipped_row_counts_by_what_it_holds(tmp_path):
    def with_last_exposure(years):
        (tmp_path / "d.csv").write_text("events,years\n" + "0,1\n1,1\n2,1\n" * 4 + f"NA,{years}\n")
        data = {"file": str(tmp_path / "d.csv"), "events": "events", "exposure": "years"}
        return findings({"family": "poisson", "priors": {"p": {"n0": 1, "y0": 1}}, "datasets": {"d": data}})

    assert "hold 75% of the units" in with_last_exposure(36) and "skipped" not in with_last_exposure(1)


def test_many_units_in_one_blank_row_are_not_lost(tmp_path):
    (tmp_path / "d.csv").write_text("hours,status,qty\n" + "120,F,1\n330,S,1\n" * 6 + "1000,,500\n")
    data = {"file": str(tmp_path / "d.csv"), "values": "hours", "failed": "status", "count": "qty"}
    scenario = {"family": "exponential", "priors": {"p": {"preset": "jeffreys"}}}
    with pytest.raises(LuckError, match=r"row 14.*add blank: no"):
        luckreport.analyse(scenario | {"datasets": {"d": data}})
    assert "hold 97% of the units" in findings(scenario | {"datasets": {"d": data | {"blank": "skip"}}})
