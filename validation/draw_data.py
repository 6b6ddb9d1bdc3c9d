"""A random valid inline dataset, from agreement with the prior to far conflict."""

import math

import numpy as np

from validation.cores import Array
from validation.draw import MOST_EVENTS, Draw, Setting, digits, rounded
from validation.samples import Spec

MOST_N = 1e9


def _size(d: Draw, s: Setting) -> int:
    return 0 if d.chance(0.02) else max(1, d.count((1, 200), (1, max(1, s.largest_size(MOST_N)))))


def _whole(d: Draw, expected: float, most: float = MOST_EVENTS) -> int:
    return 0 if d.chance(0.08) else int(min(d.rng.poisson(min(expected, most)), most))


def _raw(d: Draw, s: Setting, y: float) -> Spec:
    n, rng = d.count((1, 25)), d.rng
    x: Array
    match s.family:
        case "binomial":
            return {"values": rng.binomial(1, y, n).tolist()}
        case "poisson":
            return {"values": rng.poisson(min(y, MOST_EVENTS / n), n).tolist()}
        case "negative_binomial":
            rates = rng.gamma(s.known["r"], min(y, MOST_EVENTS / n) / s.known["r"], n)
            return {"values": rng.poisson(rates).tolist()}
        case "normal" | "normal_unknown_sd":
            return {"values": [rounded(x, s.sd * 1e-4) for x in rng.normal(y, s.sd * d.size((0.3, 3)), n)]}
        case "normal_variance":
            return {"values": [rounded(x, y**0.5 * 1e-6) for x in rng.normal(s.known["mean"], y**0.5, n)]}
        case "lognormal":
            x = np.exp(np.clip(rng.normal(y, s.sd, n), -600, 600))
        case "pareto":
            x = s.known["minimum"] * np.exp(np.clip(rng.exponential(y, n), 1e-6, 600))
        case "gamma":
            x = np.maximum(rng.gamma(s.known["shape"], y / s.known["shape"], n), y * 1e-30)
        case _:
            x = rng.exponential(y, n) ** (1 / s.known.get("shape", 1))
    dataset: Spec = {"values": [digits(value, 8) for value in x]}
    if s.family in ("exponential", "weibull") and d.chance(0.5):
        dataset[d.pick(["censored", "failed"])] = rng.binomial(1, d.pick([0.1, 0.5, 0.9]), n).tolist()
    return dataset


def draw_counts(d: Draw, s: Setting, names: list[str], raw: bool) -> Spec:
    shares = d.rng.dirichlet(np.full(len(names), d.pick([0.1, 1, 5])))
    if raw:
        return {"values": [names[i] for i in d.rng.choice(len(names), d.count((1, 25)), p=shares)]}
    return {"counts": dict(zip(names, d.rng.multinomial(_size(d, s), shares).tolist(), strict=True))}


def draw_dataset(d: Draw, s: Setting) -> Spec:
    y = s.y(d.rng.normal() * d.size((0.1, 2), (1e-3, 5)))
    if d.chance(0.15 if d.extreme else 0.45):
        return _raw(d, s, y)
    n = _size(d, s)
    if s.family == "binomial":
        successes = d.pick([0, n]) if d.chance(0.15) else int(d.rng.binomial(n, y))
        return (
            {"n": n, "mean": successes / n} if n and d.chance(0.15) else {"successes": successes, "trials": n}
        )
    if s.family == "poisson" and d.chance(0.8):
        exposures = [d.size((0.2, 100), (1e-3, s.largest_size(MOST_N))) for _ in range(d.pick([1, 1, 3]))]
        return {"events": [_whole(d, t * y) for t in exposures], "exposure": exposures}
    if s.counts:
        return {"n": n, "mean": _whole(d, n * y) / max(n, 1)}
    if s.family == "exponential" and d.chance(0.5):
        return {"failures": 0 if d.chance(0.25) else n, "time": digits(max(n, 1) * y)}
    if s.family == "normal_unknown_sd":
        return {"n": max(n, 2), "mean": y, "sd": digits(s.sd * math.exp(d.rng.normal()))}
    return {"n": n, "mean": y}
