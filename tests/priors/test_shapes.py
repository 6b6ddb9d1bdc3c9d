"""Every family with every shape of prior set, against a dense grid of its members."""

import numpy as np
import pytest
from scipy import stats

import luckreport
from validation.textbook import TEXTBOOKS

ACROSS = np.linspace(0, 1, 41)


def fill(n0, lower, upper):
    """Members (n0, y0) between two edges."""
    y0 = np.multiply.outer(lower + 0 * n0, 1 - ACROSS) + np.multiply.outer(upper + 0 * n0, ACROSS)
    return np.array([n0.repeat(len(ACROSS)), y0.ravel()])


def shapes(y):
    """Each as a scenario states it, and as a grid."""
    n0 = np.union1d(np.geomspace(2, 40, 80), [10])
    bow = 2 * y * (1 - np.exp(-0.3 * (n0 - 2))) / n0
    rectangle = {"n0": [2, 40], "y0": [0.7 * y, 1.2 * y]}
    return {
        "rectangle": (rectangle, fill(n0, 0.7 * y, 1.2 * y)),
        "polygon": (
            {"polygon": [[10, 1.6 * y], [2, y], [40, 1.1 * y], [40, 0.5 * y]]},
            fill(n0, np.interp(n0, [2, 40], [y, 0.5 * y]), np.interp(n0, [2, 10, 40], [y, 1.6 * y, 1.1 * y])),
        ),
        "boat": ({"boat": {"n0": [2, 40], "y0": y, "a": 2 * y, "b": 0.3}}, fill(n0, y - bow, y + bow)),
        "any_of": (
            {"any_of": [rectangle, {"n0": 10, "y0": [1.7 * y, 2 * y]}]},
            np.hstack([fill(n0, 0.7 * y, 1.2 * y), fill(np.array([10.0]), 1.7 * y, 2 * y)]),
        ),
    }


def discounted(prior, members):
    factors = np.geomspace(0.4, 0.8, 7)
    return {**prior, "discount": [0.4, 0.8]}, np.hstack([members * [[f], [1]] for f in factors])


def shortest(law, level):
    """The shortest interval, which is the HDI of a density with one peak, by bisection on the lower tail."""
    low, high = 0.0, 1 - level
    for _ in range(22):
        tail = (low + high) / 2
        lower, upper = law.ppf(tail), law.ppf(tail + level)
        rising = law.pdf(lower) < law.pdf(upper)
        low, high = np.where(rising, tail, low), np.where(rising, high, tail)
    return lower, upper


@pytest.mark.parametrize(
    "discount", [False, pytest.param(True, marks=pytest.mark.slow)], ids=["whole", "discounted"]
)
@pytest.mark.parametrize(
    "shape", [pytest.param(name, marks=() if name == "rectangle" else pytest.mark.slow) for name in shapes(1)]
)
@pytest.mark.parametrize("book", TEXTBOOKS, ids=str)
def test_bounds_match_a_dense_grid(book, shape, discount):
    prior, members = shapes(book.y)[shape]
    if discount:
        prior, members = discounted(prior, members)
    n, tau = 10, 7.5 * book.y + book.discrete * (7.5 * book.y % 1)
    low, high = book.conjugate(n + 8, tau + 8 * book.y).ppf([0.3, 0.8]).tolist()
    questions = {
        "above": {"parameter": {"above": high}},
        "within": {"parameter": {"above": low, "below": high}},
    }
    data = {"d": {"n": n, "mean": tau / n}}
    tables = luckreport.analyse(
        {**book.keys, "priors": {"p": prior}, "datasets": data, "questions": questions}
    ).tables

    def posterior(n0, y0):
        return book.conjugate(n0 + n, n0 * y0 + tau)

    law = posterior(*members)
    wanted = {
        "estimates": {"mean": [law.mean()], "sd": [law.std()]},
        "probabilities": {"above": [law.sf(high)], "within": [law.cdf(high) - law.cdf(low)]},
        "intervals": {"central": law.interval(0.95)},
    }
    for table, quantities in wanted.items():
        found = tables[table].query("stage == 'posterior'").set_index("quantity")
        for quantity, values in quantities.items():
            lower, upper, least, most = (
                found.lower[quantity],
                found.upper[quantity],
                np.min(values),
                np.max(values),
            )
            assert lower <= least + 1e-7 * abs(least) and upper >= most - 1e-7 * abs(most), quantity
            assert (lower, upper) == pytest.approx((least, most), abs=0.01 * (most - least)), quantity
    lower, upper = shortest(posterior(*members.reshape(2, -1, len(ACROSS))[:, :, [0, -1]]), 0.95)
    slack = upper.max() - lower.min()
    assert -1e-6 < (lower.min() - found.lower["hdi"]) / slack < 0.003
    assert -1e-6 < (found.upper["hdi"] - upper.max()) / slack < 0.003
    echoed = tables["bounds"].iloc[0][["n0_lower", "y0_lower", "n0_upper", "y0_upper"]].tolist()
    assert echoed == pytest.approx([*members.min(axis=1), *members.max(axis=1)], rel=1e-3)


@pytest.mark.parametrize("y0", [0.48, 0.52])
def test_an_hdi_end_that_peaks_just_where_a_beta_shape_passes_one(y0):
    n0 = np.geomspace(2.09, 2.6, 500)
    lower, upper = shortest(stats.beta(n0 * y0, n0 * (1 - y0)), 0.9)
    union = luckreport.model("binomial", n0=(2.08, 251), y0=y0).hdi(0.9)
    assert union[:2] == pytest.approx((lower.min(), upper.max()), abs=1e-6)


def test_a_boat_with_a_sharp_bow():
    boat = {"n0": [50, 1e6], "y0": 0, "a": 50, "b": 3}
    scenario = {"family": "normal", "known": {"sd": 1}, "priors": {"p": {"boat": boat}}}
    n0 = np.linspace(50, 60, 20_000)
    highest = stats.norm.ppf(0.975, 50 * (1 - np.exp(-3 * (n0 - 50))) / n0, n0**-0.5).max()
    found = luckreport.analyse(scenario).tables["intervals"].set_index("quantity")
    assert found.upper["central"] == pytest.approx(highest, rel=1e-7)
