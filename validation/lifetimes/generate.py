"""Seeded scenarios: shapes from 0.2 to 50, any unit, and anything from complete data to no failure at all."""

import math
from typing import Any

import numpy as np

KINDS = ("complete", "censored", "no failures", "inspected", "known shape")
_PARAMETERS = ("scale", "b10", "median", "mean", "b0.1", "shape")


def kind_of(index: int) -> str:
    return KINDS[index % len(KINDS)]


def _spread(rng: np.random.Generator, lowest: float, highest: float) -> float:
    return math.exp(rng.uniform(math.log(lowest), math.log(highest)))


def _data(rng: np.random.Generator, kind: str, shape: float, scale: float) -> dict[str, list[Any]]:
    def age(share: Any) -> Any:
        return scale * (-np.log1p(-share)) ** (1 / shape)

    if kind == "no failures":
        after = age(_spread(rng, 1e-4, 0.3) * rng.uniform(0.1, 1, 3)).tolist()
        return {"after": after, "before": [None] * 3, "count": rng.integers(1, 50, 3).tolist()}
    reached = 1.0 if kind == "complete" else _spread(rng, 1e-5, 0.95)  # the share that fails in the test
    if kind in ("complete", "censored"):
        # Rows with counts stand in for large samples.
        times, count = (
            age(reached * rng.random(rng.integers(2, 13))).tolist(),
            int(rng.choice([1, 1, 1, 30, 5000])),
        )
        rows = [(time, time, count) for time in times]
        survivors = round(len(times) * count * (1 / reached - 1))
    else:
        shares = reached * np.append(0, np.sort(np.append(rng.random(rng.integers(1, 6)), 1)))
        counts = 1 + rng.poisson(_spread(rng, 0.5, 2000) * np.diff(shares) / reached)
        rows = list(zip(age(shares[:-1]).tolist(), age(shares[1:]).tolist(), counts.tolist(), strict=True))
        survivors = max(round(counts.sum() * (1 / reached - 1)), 1)
    if survivors:
        rows.append((float(age(reached)), None, survivors))
    return dict(zip(("after", "before", "count"), map(list, zip(*rows, strict=True)), strict=True))


def generate(seed: int, index: int) -> dict[str, Any]:
    rng, kind = np.random.default_rng([seed, index]), kind_of(index)
    is_known = kind == "known shape"
    shape, scale = _spread(rng, 0.2, 50), 10 ** rng.uniform(*((-3, 3) if is_known else (-40, 40)))
    parameter = str(rng.choice(_PARAMETERS[:-1] if is_known else _PARAMETERS))
    ratios = {"b10": 0.10536, "median": 0.69315, "b0.1": 0.0010005}
    life = math.gamma(1 + 1 / shape) if parameter == "mean" else ratios.get(parameter, 1) ** (1 / shape)
    guess, n0 = scale * life * math.exp(rng.normal() / shape), _spread(rng, 0.1, 300)
    prior: dict[str, Any] = {"n0": n0, "guess": guess}
    if (form := rng.random()) < 0.4:
        prior = {
            "n0": [n0 / _spread(rng, 1, 30), n0],
            "guess": [guess, guess * _spread(rng, 1, 20) ** (1 / shape)],
        }
    elif form < 0.6 and kind not in ("no failures", "known shape"):
        prior = {"preset": "jeffreys"}
    centre, width = shape * math.exp(rng.normal(0, 0.3)), _spread(rng, 1.1, 3)
    if not is_known:
        beliefs = [
            {"5%": centre / width, "95%": centre * width},
            {"between": [centre / width, centre * width]},
        ]
        prior["shape"] = [*beliefs, {"between": [0.1, 100]}][rng.choice(3, p=[0.4, 0.4, 0.2])]
    limit = shape if parameter == "shape" else scale * life
    return {
        "family": "weibull",
        "parameter": parameter,
        **({"known": {"shape": shape}} if is_known else {}),
        "priors": {"p": prior},
        "datasets": {"d": _data(rng, kind, shape, scale)},
        "questions": {
            "below": {"parameter": {"below": limit}},
            "next": {"next": {"below": scale * _spread(rng, 1e-3, 2) ** (1 / shape)}},
        },
    }
