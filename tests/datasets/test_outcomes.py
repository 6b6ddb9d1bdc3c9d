"""What the cells of a dataset mean: failure or survival, success or failure."""

import pytest
from datasets_read import refused, totals

import luckreport


def lifetimes(column):
    name, *cells = column.split(",")
    return f"t,{name} " + " ".join(f"{10**i},{cell}" for i, cell in enumerate(cells))


@pytest.mark.parametrize(
    ("keys", "column", "expected"),
    [
        ("failed: x", "x,Yes,TRUE,0,1.0", (3, 1111)),
        ("censored: x", "x,no,n,1", (2, 111)),
        ("failed: x", "x,F,f,S", (2, 111)),
        ("censored: x", "x,F,F,S", (2, 111)),
        ("censored: x", "x,Failed,failed,Suspended", (2, 111)),
        ("failed: censoring", "censoring,F,F,C", (2, 111)),
        ("failed: uncensored", "uncensored,1,1,0", (2, 111)),
        ("failed: x", "x,S,S", (0, 11)),
        ("censored: CNSR", "CNSR,0,1,3", (1, 111)),
        ("censored: CNSR", "CNSR,1,2", (0, 11)),
        ("failed: cens, failure: 1", "cens,1,1,0", (2, 111)),
        ("failed: x, failure: 2", "x,2,2.0,1", (2, 111)),
        ("censored: x, failure: 2", "x,2,2,1", (2, 111)),
        ("failed: x, failure: [wear, crack]", "x,Wear,Crack,Removed,NA", (2, 111)),
        ("failed: x, failure: 2", "x,1,1", (0, 11)),
        ("failed: x, failure: 2", "x,1,2,,", (1, 11)),
        ("failed: x, failure: T", "x,T,T,F", (2, 111)),
        ("failed: x", "x,1,0,,.", (1, 11)),
        ("failed: x", "x,1,NA", (1, 1)),
        ("failed: x, blank: no", "x,Y,,,NA", (1, 111)),
        ("failed: x, blank: yes", "x,S,,", (2, 111)),
        ("censored: x, blank: no", "x,Y,,", (2, 111)),
        ("failed: x, blank: skip", "x,Y,,", (1, 1)),
    ],
)
def test_failures_and_censoring(read, keys, column, expected):
    assert totals(read("exponential", f"values: t, {keys}", lifetimes(column))) == expected


@pytest.mark.parametrize(
    ("keys", "column", "words"),
    [
        ("failed: x", "x,1,2", "row 3|failure: 1 or failure: 2"),
        ("censored: x", "x,1,2", "failure: 1 or failure: 2"),
        ("censored: x", "x,0,1,2", "row 4|failure"),
        ("failed: x, where: {t: 1}", "x,1,2", "failure: 1 or failure: 2"),
        ("failed: x", "x,T,F", "failure: T or failure: F"),
        ("failed: x", "x,F,F", "failure: F"),
        ("failed: x", "x,F,S,Removed", "row 4|'Removed'|failure"),
        ("failed: OS_CNSR", "OS_CNSR,0,1", "censored: OS_CNSR"),
        ("failed: censored", "censored,yes,no", "censored: censored"),
        ("censored: event", "event,0,1", "failed: event"),
        ("failed: x, failure: Faild", "x,Failed", "Did you mean 'Failed'"),
        ("failed: x, failure: 1", "x,F,F", "No value is '1'"),
        ("failed: x, failure: 3", "x,1,2", "No value is '3'|never occurred"),
        ("failed: x, success: 1", "x,1,0", "with failure"),
        ("failed: x", "x,Y,,", "row 3|not failed|blank: no"),
        ("failed: x", "x,S,,", "blank: yes"),
        ("censored: x", "x,Y,,", "not censored|blank: no"),
        ("failed: x", "x,1,.,.", "row 3|only one outcome"),
        ("failed: x, failure: Wear", "x,Wear,Crack,,,", "no failure|blank: no"),
        ("censored: x, failure: Wear, blank: no", "x,Wear,", "as failed"),
        ("blank: no", "x,1", "blank is about"),
    ],
)
def test_doubtful_failures_are_refused(read, keys, column, words):
    refused(words, read, "exponential", f"values: t, {keys}", lifetimes(column))


@pytest.mark.parametrize(
    ("keys", "row"), [("failed: x", ",1"), ("censored: x", "NA,no"), ("failed: x, failure: 2", ".,2")]
)
def test_a_failure_without_a_time_is_refused(read, keys, row):
    refused("row 4, column 't'|failure", read, "exponential", f"values: t, {keys}", f"t,x 5,0 6,1 {row}")


def test_a_last_survivor_is_no_total_for_lacking_a_failure_mode(read):
    data = read("exponential", "values: t, failed: x, failure: wear, blank: no", "t,x 1,wear 2,wear 3,")
    assert totals(data) == (2, 6)


@pytest.mark.parametrize(
    "content",
    [
        "x,t F,5 S,6 Total,11",
        "t,x 5,F 6,S 11,Total",
        "t,x 5,1 6,0 11,Total",
        "x,t F,5 S,6 Total,",
        "x,t F,5 S,6 Total,11 ```",
        "id,t,x a,5,F b,6,S Total,,2",
    ],
)
def test_a_total_is_no_outcome(read, content):
    data = read("exponential", "values: t, failed: x", content)
    assert (totals(data), data.used) == ((1, 11), 2)


@pytest.mark.parametrize(
    ("keys", "content", "words"),
    [
        ("", "x,t F,5 S,6 Total,12", "add up to 11"),
        ("", "t,x 5,F 6,S Total,1", "row 4|sums up the others, delete it"),
        ("where: {firm: Total}", "firm,t,x Total,5,S Total,,F", "row 3|failure"),
        ("where: {on: {at_least: 2024}}", "on,t,x 2024-02-01,5,F", "ends as dates"),
    ],
)
def test_a_refusal_names_the_cause(read, keys, content, words):
    refused(words, read, "exponential", f"values: t, failed: x, {keys}", content)


@pytest.mark.parametrize("roles", ["estimate: x, se: n", "tau: x, n: n"])
def test_a_summary_cannot_count_twice(load, roles):
    data = f"{{file: d.csv, {roles}}}"
    text = f"family: normal\nknown: {{sd: 1}}\npriors: {{p: {{historical: {data}}}}}\ndatasets: {{d: {data}}}"
    refused("row 2 and 1 more|count twice", load, text, "x,n 0.3,1 0.5,2")


def test_a_survivor_without_a_time_is_skipped_and_totals_are_found(read):
    for rows in ("A,5,0 B,6,1 C,,0 Total,11,1", "A,5,S B,6,F C,,S Total,11,1"):
        data = read("exponential", "values: t, failed: x", f"id,t,x {rows}")
        assert (totals(data), data.skipped) == ((1, 11), {"empty or NA": 1, "totals row": 1})


@pytest.mark.parametrize(
    ("keys", "content", "expected"),
    [
        ("blank: no", "id,x a,Y b, c, d,NA Total,1", (3, 1)),
        ("blank: no", "id,x a,Y b, Total, Source:lab,", (2, 1)),
        ("blank: no", "id,x,age ,,years a,Y,50 b,,60 ```", (2, 1)),
        ("blank: no, where: {id: b}", "id,x a,Y b, b,", (2, 0)),
        ("where: {id: b}", "id,x a,N b,Y b,Y b,", (2, 2)),
        ("success: died, blank: no", "id,x a,died b, c,", (3, 1)),
        ("success: [PR, CR]", "x PR SD PD cr . NaN", (4, 2)),
        ("success: [PR, CR]", "x PR SD PD", (3, 1)),
        ("success: PR, where: {id: b}", "id,x a,PR b,SD b,PD", (2, 0)),
        ("success: responder", "x non-responder non-responder", (2, 0)),
        ("success: '.'", "x . + .", (3, 2)),
        ("failure: F", "x F S S", (3, 1)),
    ],
)
def test_binomial_outcomes(read, keys, content, expected):
    assert totals(read("binomial", f"values: x, {keys}", content)) == expected


@pytest.mark.parametrize(
    ("keys", "content", "words"),
    [
        ("", "id,x a,Y b, c,", "row 3|blank: no"),
        ("success: died", "id,x a,died b,", "blank: no"),
        ("where: {id: b}", "id,x a,Y b, b,", "blank: no"),
        ("where: {id: b}", "id,x a,N b,Y b, b,", "blank: no"),
        ("", "x Y   Y", "single column"),
        ("blank: no", "x Y   ", "single column"),
        ("", "x F S", "success: F or success: S|failure"),
        ("success: [PR, RC]", "x PR SD CR", "No value is 'RC'"),
        ("success: CR", "x SD PD", "successes: 0"),
        ("success: PR", "id,x a,PR Subtotal,1 b,SD", "labelled 'Subtotal'"),
    ],
)
def test_doubtful_binomial_outcomes_are_refused(read, keys, content, words):
    refused(words, read, "binomial", f"values: x, {keys}", content)


def test_the_same_rules_hold_inline(read):
    assert totals(read("exponential", "values: [1, 10], censored: [F, S]")) == (1, 11)
    assert totals(read("binomial", "values: [won, NA, lost, tied], success: won")) == (3, 1)
    assert totals(read("binomial", "values: [Y, '', ''], blank: no")) == (3, 1)
    refused("entry 2|failure: 1 or failure: 2", read, "exponential", "values: [1, 2], failed: [1, 2]")


def test_the_report_says_how_cells_were_read(read):
    assert read("poisson", "values: x", "x 1 2").source == "d.csv"
    assert read("exponential", "values: x", "id;x a;1,250").source == "d.csv (read with a decimal comma)"
    assert read("exponential", "values: x", "id,x a,1.250").source == "d.csv (read with a decimal point)"
    assert read("exponential", "values: x, decimal: ','", "id;x a;1,250").source == "d.csv"
    source = read("binomial", "values: x, success: [PR, CR]", "x PR SD PD").source
    assert source == "d.csv (a success is PR or CR, and not SD or PD; no row holds CR)"


def test_failure_labels_make_a_binomial_speak_of_failures():
    scenario = {"family": "binomial", "priors": {"p": {"n0": 2, "y0": 0.5}}}
    result = luckreport.analyse(scenario | {"datasets": {"d": {"values": ["F", "S"], "failure": "F"}}})
    assert "failure probability" in result.html()
