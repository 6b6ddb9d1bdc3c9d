"""A row may stand for many units."""

import numpy as np
import pytest
from datasets_read import refused, totals


@pytest.mark.parametrize("name", ["qty", "Count", "FREQ", "n", "unit_count", "number_of_units"])
def test_an_unused_count_is_refused(read, name):
    content = f"t,{name} " + "5,1 " * 1500 + "7,40"
    refused(f"count: {name}|count: 1", read, "exponential", "values: t", content)
    assert totals(read("exponential", f"values: t, count: {name}", content)) == (1540, 7780)
    assert totals(read("exponential", "values: t, count: 1", content)) == (1501, 7507)


@pytest.mark.parametrize(
    "content", ["t,qty 5,1 7,1", "t,freq 5,2.5 7,3", "t,n 5,1 3,2 4,3", "t,cd4_count 5,2 7,9"]
)
def test_other_columns_are_no_counts(read, content):
    assert totals(read("exponential", "values: t", content))[1] == 12


def test_counts_are_checked(read):
    refused("row 3|how many", read, "exponential", "values: t, count: qty", "t,qty 5,2 7,")
    refused("entry 2|whole number", read, "exponential", "values: [1, 2], count: [1, 2.5]")
    refused("1e15", read, "exponential", "values: [1, 2], count: 6e14")
    refused("1e15", read, "exponential", "values: 1, failed: no, count: 2e15")
    assert read("exponential", "values: [1, 3], count: 5e14").path.tau[-1] == 2e15
    assert totals(read("exponential", "values: [1, 3], count: 0")) == (0, 0)


@pytest.mark.parametrize(
    ("family", "columns"),
    [
        ("exponential", {"values": [3, 9, 4, 20], "failed": [1, 0, 1, 1]}),
        ("gamma\nknown: {shape: 2}", {"values": [3, 0, 4, 20]}),
        ("binomial", {"successes": [3, 9, 4, 0], "trials": [5, 9, 8, 2]}),
        ("poisson", {"events": [3, 9, 4, 0], "exposure": [0.5, 9, 8, 2]}),
        ("normal\nknown: {sd: 2}", {"n": [2, 3, 4, 5], "mean": [3, 9, 4, 20]}),
        ("categorical", {"values": ["a", "b", "b", "a"]}),
    ],
)
def test_counts_equal_the_rows_written_out(read, family, columns):
    columns, counts = columns | {"by": ["A", "A", "B", "B"]}, [30, 0, 1, 70]

    def keys(repeats):
        return ", ".join(f"{role}: {np.repeat(cells, repeats).tolist()}" for role, cells in columns.items())

    counted, written = read(family, f"{keys(1)}, count: {counts}"), read(family, keys(counts))
    for part in ("pooled", "groups", "path"):
        for found, expected in zip(getattr(counted, part), getattr(written, part), strict=True):
            np.testing.assert_allclose(found, expected, rtol=1e-12, atol=1e-9)


def test_counts_in_a_table_of_categories_and_in_earlier_data(read, load):
    data = read("categorical", "counts: {a: [1, 2], b: [3, 0]}, count: [10, 100]")
    assert data.pooled.tau.tolist() == [[210, 30]]
    text = "family: exponential\npriors: {p: {historical: {file: d.csv, values: t, count: qty}}}"
    prior = load(text, "t,qty 5,3 9,1").priors["p"]
    assert (prior.n0, prior.y0) == ((4, 4), (6, 6))
