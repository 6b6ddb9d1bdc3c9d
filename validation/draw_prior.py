"""A random valid prior of any shape, in the scenario format."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.spatial import ConvexHull

from validation.draw import NEAREST_TO_ONE, Draw, Setting, digits, rounded
from validation.families import GammaStatistic
from validation.samples import Spec

LEAST_N0, MOST_N0 = 1e-3, 1e7


def _range(low: float, high: float) -> Any:
    return low if low == high else sorted([low, high])


def _strength(d: Draw, s: Setting) -> float:
    return d.size((0.5, 100), (LEAST_N0, s.largest_size(MOST_N0)))


def _strengths(d: Draw, s: Setting) -> list[float]:
    if d.chance(0.15):  # round numbers put shapes exactly at 1 and moments at the edge of existence
        return [d.pick([0.5, 1, 2]), d.pick([3, 4, 10])]
    low, high = sorted([_strength(d, s), _strength(d, s)])
    return [low, high] if high > 1.1 * low else [low, digits(3 * low)] if low < 1 else [digits(low / 3), low]


def _width(d: Draw) -> float:
    return d.size((0.05, 1.5), (1e-3, 4))


def _n0(d: Draw, s: Setting) -> Any:
    return _strength(d, s) if d.chance(0.2) else _strengths(d, s)


def _rectangle(d: Draw, s: Setting) -> Spec:
    middle, width = d.rng.normal(0, 0.5), 0 if d.chance(0.2) else _width(d)
    low, high = s.y(middle - width), s.y(middle + width)
    if low < high and not s.sd and d.chance(0.3 if s.unit_interval else 0.15):
        low, high = d.pick([(0, high), (low, 1), (0, 1)]) if s.unit_interval else (0, high)
    prior = {"n0": _n0(d, s), "y0": _range(low, high)}
    if s.family == "normal_unknown_sd":
        sds = [digits(s.sd * math.exp(d.rng.normal(0, _width(d)))) for _ in range(2)]
        prior["sd0"] = sds[0] if d.chance(0.25) else _range(*sds)
    return prior


def _guess(d: Draw, s: Setting) -> Spec:
    def guess(y: float) -> float:
        if isinstance(s.model, GammaStatistic):
            return digits(s.model.factor * (s.model.k / y) ** s.model.power, 6)
        if s.family == "negative_binomial":
            p = min(s.known["r"] / (s.known["r"] + y), 1 - NEAREST_TO_ONE)
            return rounded(p, min(p, 1 - p) * 1e-4)
        return digits(math.exp(y), 6) if s.parameter == "median" else y

    width = _width(d)
    return {"n0": _n0(d, s), "guess": _range(guess(s.y(-width)), guess(s.y(width)))}


def _textbook(d: Draw, s: Setting) -> Spec:
    n0, y = _strength(d, s), s.y(d.rng.normal(0, 0.5))
    shape = d.pick([0.5, 1, 1.5, 2, 3]) if d.chance(0.3) else n0
    if s.sd:
        return {"normal": {"mean": y, "sd": digits(s.sd / math.sqrt(n0))}}
    if s.family in ("binomial", "negative_binomial"):
        a, b = (n0 * y, n0 * (1 - y)) if s.unit_interval else (shape, shape * y / s.known["r"])
        if d.chance(0.3):
            a, b = d.pick([0.3, 0.5, 1, 2.2]), d.pick([0.3, 0.5, 1, 2.2])
        return {"beta": {"a": digits(a), "b": digits(b)}}
    rate = digits(shape / y if s.family == "poisson" else shape * y)
    if s.family in ("exponential", "normal_variance") and d.chance(0.6):
        return {"inverse_gamma": {"shape": shape, "scale": rate}}
    return {"gamma": {"shape": shape} | d.pick([{"rate": rate}, {"scale": digits(1 / rate)}])}


def _polygon(d: Draw, s: Setting) -> Spec:
    (low, high), width = _strengths(d, s), _width(d)
    ns = [low, high] + [
        d.pick([low, high, digits(d.rng.uniform(low, high)), d.size((low, high))])
        for _ in range(d.rng.integers(1, 6))
    ]
    ys = [s.y(d.rng.uniform(-width, width)) for _ in ns]
    if not s.sd and d.chance(0.15):
        ys[d.rng.integers(len(ys))] = d.pick([0, 1]) if s.unit_interval else 0
    points = np.array([ns, ys], float).T
    square = (points - points.min(axis=0)) / np.ptp(points, axis=0)
    if not np.isfinite(square).all() or np.linalg.matrix_rank(square - square[0], tol=1e-3) < 2:
        return _rectangle(d, s)
    return {"polygon": points[ConvexHull(square).vertices[:: d.pick([1, -1])]].tolist()}


def _boat(d: Draw, s: Setting) -> Spec:
    (low, high), y0 = _strengths(d, s), s.y(d.rng.normal(0, 0.5))
    b = digits(d.size((0.5, 10), (0.01, 1e4)) / (high - low))
    n = low + np.geomspace(1e-12, 1, 2000) * (high - low)
    widest = np.max(-np.expm1(-b * (n - low)) / n)
    room = 3 * s.sd if s.sd else min(y0, 1 - y0) if s.unit_interval else y0
    return {
        "boat": {"n0": [low, high], "y0": y0, "a": digits(d.rng.uniform(0.05, 0.99) * room / widest), "b": b}
    }


def _near_ignorance(d: Draw, s: Setting) -> Spec:
    return {"preset": "near_ignorance", "n0": _strength(d, s)}


def _shares(d: Draw, names: list[str]) -> list[float]:
    weights = np.array([d.size((0.1, 1), (NEAREST_TO_ONE * 10, 1)) for _ in names])
    return list(weights / weights.sum())


def _box(d: Draw, s: Setting, names: list[str]) -> Spec:
    y0 = {}
    for name, share in zip(names, _shares(d, names), strict=True):
        odds = share / (1 - share) * np.exp([-_width(d), _width(d)])
        low, high = (rounded(p, min(p, 1 - p) * 1e-4) for p in odds / (1 + odds))
        y0[name] = [0 if d.chance(0.2) else low, 1 if d.chance(0.15) or 1 - high < NEAREST_TO_ONE else high]
    return {"n0": _n0(d, s), "y0": y0}


def _dirichlet(d: Draw, s: Setting, names: list[str]) -> Spec:
    n0 = _strength(d, s)
    return {
        "dirichlet": {name: digits(n0 * share) for name, share in zip(names, _shares(d, names), strict=True)}
    }


def _discounted(d: Draw, prior: Spec, chance: float) -> Spec:
    if not d.chance(chance):
        return prior
    low = d.size((0.05, 0.8), (1e-3, 0.9))
    high = digits(d.rng.uniform(low, 0.95)) if d.chance(0.5) else 1
    return prior | {"discount": low if d.chance(0.15) else _range(low, high)}


def draw_prior(d: Draw, s: Setting, names: list[str]) -> Spec:
    """`names` are the categories, if the family has them."""
    shapes: list[Callable[[Draw, Setting], Spec]]
    if names:
        shapes = [lambda d, s: _box(d, s, names)] * 3 + [lambda d, s: _dirichlet(d, s, names)]
    elif s.family == "normal_unknown_sd":
        shapes = [_rectangle]
    else:
        shapes = [_rectangle] * 4 + [_guess, _textbook, _textbook, _polygon, _polygon, _boat, _boat]
    if d.chance(0.1):
        members = [_discounted(d, d.pick(shapes)(d, s), 0.15) for _ in range(d.pick([2, 2, 3]))]
        return _discounted(d, {"any_of": members}, 0.15)
    if s.family != "normal_unknown_sd" and d.chance(0.05):
        return _discounted(d, {"preset": "jeffreys"}, 0.2)
    if s.unit_interval and d.chance(0.06):
        shapes = [_near_ignorance]
    return _discounted(d, d.pick(shapes)(d, s), 0.22)
