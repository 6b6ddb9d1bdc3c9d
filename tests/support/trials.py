"""Trial designs to analyse, and the SciPy laws to check them against."""

from itertools import product

import numpy as np
from scipy import stats

import luckreport
from validation.textbook import BY_NAME

BOOKS = [
    BY_NAME[name]
    for name in (
        "binomial-probability",
        "poisson-rate",
        "exponential-mean",
        "exponential-rate",
        "normal-mean",
    )
]
N0 = np.geomspace(1, 8, 25)
JEFFREYS = {"preset": "jeffreys"}


def rectangle(book):
    return {"n0": [1, 8], "y0": [0.7 * book.y, 1.2 * book.y]}


def members(book):
    """The edges of that rectangle, as (n0, τ0)."""
    n0, y0 = np.array([*product(N0, rectangle(book)["y0"])]).T
    return n0, n0 * y0


def typical(book):
    return float(book.conjugate(50, 50 * book.y).median())


def total(book, theta, n):
    """The law of τ."""
    if book.family == "exponential":
        return stats.gamma(n, scale=theta if book.parameter == "mean" else 1 / theta)
    if book.family == "normal":
        return stats.norm(n * theta, 2 * n**0.5)
    return stats.binom(n, theta) if book.family == "binomial" else stats.poisson(n * theta)


def outcomes(book, theta, n, points):
    """Every likely count, or a stratified sample, with weights."""
    law = total(book, theta, n)
    if book.discrete:
        counts = np.arange(law.ppf(1 - 1e-13) + 1)
        return counts, law.pmf(counts)
    return law.ppf((np.arange(points) + 0.5) / points), np.full(points, 1 / points)


def one_arm(keys, prior, question, threshold=0.8, **design):
    asked = {
        "questions": {"q": question | {"threshold": threshold}},
        "designs": {"d": {"question": "q", **design}},
    }
    return luckreport.analyse({**keys, "priors": {"p": prior}, **asked}).tables


def two_arm(keys, priors, kind, event, threshold=0.8, **design):
    contrast = {"a": {"prior": "a"}, "b": {"prior": "b"}, kind: event, "threshold": threshold}
    asked = {"contrasts": {"c": contrast}, "designs": {"d": {"contrast": "c", **design}}}
    return luckreport.analyse({**keys, "priors": dict(zip("ab", priors, strict=True)), **asked}).tables
