"""The engine's tables against the reference."""

from collections.abc import Callable
from functools import cache
from itertools import product
from typing import Any

import numpy as np

import luckreport
from validation.lifetimes.reference import Posterior

QUANTITIES = ("median", "central", "below", "next", "evidence")
_GRID = 4  # members along each side of a set
Value = Callable[[Posterior, str], float]  # of a member, for the lower or the upper bound


@np.errstate(all="ignore")
def errors(scenario: dict[str, Any]) -> dict[str, float]:
    """By quantity: how far a member on a grid lies outside a bound, or the member that it names misses it.

    Errors are relative for quantiles, and absolute for probabilities and the log evidence.
    """
    tables, prior = luckreport.analyse(scenario).tables, scenario["priors"]["p"]
    is_flat = "preset" in prior
    posterior = cache(lambda n0, guess: Posterior(scenario, n0, guess))
    grid: list[Any] = [(None, None)]
    if not is_flat:
        sides = (
            np.unique(np.geomspace(np.min(prior[key]), np.max(prior[key]), _GRID)) for key in ("n0", "guess")
        )
        grid = list(product(*sides))

    def named(row: Any, side: str) -> Posterior:
        if is_flat:
            return posterior(None, None)
        n0, guess = row[f"{side}_n0"], row[f"{side}_y0"]
        if "known" in scenario:  # then y0 is the scale to the power of the shape
            shape = np.array(scenario["known"]["shape"])
            guess = float(guess ** (1 / shape) * np.exp(posterior(*grid[0]).log_ratio(shape)))
        return posterior(n0, guess)

    def error(table: str, quantity: str, value: Value, scale: Callable[[float], float] = float) -> float:
        row = tables[table].query(f"stage == 'posterior' and quantity == '{quantity}'").iloc[0]
        found = []
        for side, sign in (("lower", -1), ("upper", 1)):
            bound = scale(row[side])
            found.append(abs(scale(value(named(row, side), side)) - bound))
            found += [sign * (scale(value(posterior(*member), side)) - bound) for member in grid]
        return float(np.max(found))

    below, by = (scenario["questions"][key] for key in ("below", "next"))
    tails = {"lower": 0.025, "upper": 0.975}
    return {
        "median": error("estimates", "median", lambda own, _: own.quantile(0.5), np.log),
        "central": error("intervals", "central", lambda own, side: own.quantile(tails[side]), np.log),
        "below": error("probabilities", "below", lambda own, _: own.cdf(below["parameter"]["below"])),
        "next": error("probabilities", "next", lambda own, _: own.fails_by(by["next"]["below"])),
        "evidence": 0.0
        if is_flat
        else error("evidence", "log_marginal_likelihood", lambda own, _: own.log_evidence),
    }
