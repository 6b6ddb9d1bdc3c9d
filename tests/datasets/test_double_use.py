"""No row counts twice, as both arms or as both prior and data."""

import pytest
from datasets_read import refused, totals

TRIAL = "study,arm,x,other,n old,A,3,1,10 old,B,4,2,10 new,A,5,3,10 new,B,6,4,10"


def rows(more="", column="x", file="d.csv"):
    return f"{{file: {file}, successes: {column}, trials: n, {more}}}"


def trial(a, b, history=None, group=""):
    prior = f"{{historical: {history}}}" if history else "{n0: 2, y0: 0.5}"
    return f"""family: binomial
priors: {{h: {prior}, q: {{n0: 2, y0: 0.5}}}}
datasets: {{a: {a}, b: {b}}}
contrasts:
  c: {{a: {{prior: h, dataset: a, {group}}}, b: {{prior: q, dataset: b}}, difference: {{above: 0}}}}
"""


NEW_A, NEW_B = rows("where: {study: new, arm: A}"), rows("where: {study: new, arm: B}")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (trial(rows(), rows(file="./d.csv")), "Both arms use row 2 and 3 more of d.csv"),
        (trial(rows("by: arm"), rows("where: {study: new}"), group="group: A"), "Both arms use row 4 of"),
        (trial(NEW_A, NEW_B, rows("where: {arm: A}")), "priors.h|historical|dataset 'a'|row 4 of"),
        (trial(NEW_A, NEW_B, rows("where: {arm: B}")), "priors.h|other arm of 'c'|row 5 of"),
    ],
)
def test_rows_that_would_count_twice_are_refused(load, text, words):
    refused(words, load, text, TRIAL)


@pytest.mark.parametrize(
    "text",
    [
        trial(rows(), rows(column="other")),
        trial(rows("by: arm"), rows("where: {arm: B}"), group="group: A"),
        trial("{successes: 3, trials: 10}", "{successes: 3, trials: 10}"),
        trial(NEW_A, NEW_B, rows("where: {study: old}")),
        trial(NEW_A, NEW_B, rows(column="other")),
        trial(
            NEW_A, f"{NEW_B}, old: {rows('where: {study: old}, priors: [q]')}", rows("where: {study: old}")
        ),
    ],
)
def test_other_rows_or_columns_are_independent_and_no_rows_are_kept(load, text):
    assert {data.footprint for data in load(text, TRIAL).datasets.values()} == {None}


def test_arms_may_be_two_columns_of_counts(load):
    arms = (f"{{file: d.csv, values: x, count: {arm}}}" for arm in "AB")
    datasets = load(trial(*arms), "x,A,B yes,3,5 no,7,6").datasets
    assert [totals(data) for data in datasets.values()] == [(10, 3), (11, 5)]
