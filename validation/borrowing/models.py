"""Sampling models along z, the logit, log or value of the parameter, from SciPy's distributions alone."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import special, stats

from validation.cores import Array

Data = dict[str, Any]


class Model(NamedTuple):
    back: Callable[[Array], Array]  # from z to the parameter
    forward: Callable[[Any], Array]
    log_slope: Callable[[Array], Array]  # of `back`
    log_likelihood: Callable[[Array, Data], Array]
    rough: Callable[[Data], tuple[float, float]]  # a sample's place and width along z
    tails: Callable[[Array, Data], tuple[Array, Array]]  # of data as extreme as these, on either side
    future_cdf: Callable[[Array, Data], Array]  # for a question's `next` with `at_most`
    conjugate: Callable[[Array, float, float], Array]  # the log density of z under the prior (n0, y0)


def _log_logistic(z: Array) -> Array:
    return special.log_expit(z) + special.log_expit(-z)


def _binomial() -> Model:
    def log_likelihood(z: Array, data: Data) -> Array:
        wins = data["successes"]
        return wins * special.log_expit(z) + (data["trials"] - wins) * special.log_expit(-z)

    def rough(data: Data) -> tuple[float, float]:
        wins, losses = data["successes"] + 0.5, data["trials"] - data["successes"] + 0.5
        return np.log(wins / losses), np.sqrt(1 / wins + 1 / losses)

    def tails(z: Array, data: Data) -> tuple[Array, Array]:
        law = stats.binom(data["trials"], special.expit(z))
        return law.cdf(data["successes"]), law.sf(data["successes"] - 1)

    def conjugate(z: Array, n0: float, y0: float) -> Array:
        a, b = n0 * y0, n0 * (1 - y0)
        return a * special.log_expit(z) + b * special.log_expit(-z) - special.betaln(a, b)

    return Model(
        *(special.expit, special.logit, _log_logistic, log_likelihood, rough, tails),
        lambda z, event: stats.binom.cdf(event["at_most"], event["trials"], special.expit(z)),
        conjugate,
    )


def _log_gamma(z: Array, shape: float, rate: float) -> Array:
    return shape * (z + np.log(rate)) - rate * np.exp(z) - special.gammaln(shape)


def _poisson() -> Model:
    def tails(z: Array, data: Data) -> tuple[Array, Array]:
        law = stats.poisson(data["exposure"] * np.exp(z))
        return law.cdf(data["events"]), law.sf(data["events"] - 1)

    return Model(
        *(np.exp, np.log, lambda z: z),
        lambda z, data: data["events"] * z - data["exposure"] * np.exp(z),
        lambda data: (np.log((data["events"] + 0.5) / data["exposure"]), (data["events"] + 0.5) ** -0.5),
        tails,
        lambda z, event: stats.poisson.cdf(event["at_most"], event["exposure"] * np.exp(z)),
        lambda z, n0, y0: _log_gamma(z, n0 * y0, n0),
    )


def _exponential(sign: int) -> Model:
    """The log failure rate is `sign` times z."""

    def tails(z: Array, data: Data) -> tuple[Array, Array]:
        law = stats.poisson(data["time"] * np.exp(sign * z))
        return law.cdf(data["failures"]), law.sf(data["failures"] - 1)

    return Model(
        *(np.exp, np.log, lambda z: z),
        lambda z, data: data["failures"] * sign * z - data["time"] * np.exp(sign * z),
        lambda data: (
            sign * np.log((data["failures"] + 0.5) / data["time"]),
            (data["failures"] + 0.5) ** -0.5,
        ),
        tails,
        lambda z, event: -np.expm1(-event["at_most"] * np.exp(sign * z)),
        lambda z, n0, y0: _log_gamma(sign * z, n0 + 1, n0 * y0),
    )


def _normal(sd: float) -> Model:
    def tails(z: Array, data: Data) -> tuple[Array, Array]:
        law = stats.norm(z, data["se"])
        return law.cdf(data["estimate"]), law.sf(data["estimate"])

    return Model(
        *(np.asarray, np.asarray, np.zeros_like),
        lambda z, data: -0.5 * ((z - data["estimate"]) / data["se"]) ** 2,
        lambda data: (data["estimate"], data["se"]),
        tails,
        lambda z, event: special.ndtr((event["at_most"] - z) / sd),
        lambda z, n0, y0: stats.norm.logpdf(z, y0, sd / np.sqrt(n0)),
    )


def model_of(scenario: Data) -> Model:
    match scenario["family"]:
        case "binomial":
            return _binomial()
        case "poisson":
            return _poisson()
        case "exponential":
            return _exponential(1 if scenario["parameter"] == "rate" else -1)
    return _normal(scenario["known"]["sd"])
