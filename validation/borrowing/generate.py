"""Seeded random scenarios. Each has one prior, `p`, and one dataset, `d`, which often conflicts with it."""

import numpy as np
from scipy import special

from validation.borrowing.models import Data

KINDS = ("mixture", "robust set", "meta_analysis", "lognormal")
FAMILIES = ("binomial", "poisson", "exponential", "normal")


def kind_of(index: int) -> str:
    return KINDS[index % len(KINDS)]


class _Draw:
    """z is the logit or log of the statistic's expectation. A normal's is in units of `unit`."""

    def __init__(self, rng: np.random.Generator, family: str) -> None:
        self.rng, self.family = rng, family
        self.unit = self.log_uniform(1e-6, 1e6) if family == "normal" else 1.0
        self.z = {"binomial": rng.uniform(-5, 2), "normal": rng.uniform(-3, 3)}.get(
            family, rng.uniform(-14, 14)
        )
        self.sign = (
            -1 if family == "exponential" and rng.random() < 0.5 else 1
        )  # of the parameter's link in z

    def log_uniform(self, low: float, high: float) -> float:
        return float(np.exp(self.rng.uniform(np.log(low), np.log(high))))

    def y(self, z: float) -> float:
        return float(
            {"binomial": special.expit, "normal": lambda z: z * self.unit}.get(self.family, np.exp)(z)
        )

    def parameter(self, z: float) -> float:
        return self.y(self.sign * z)

    def maybe_range(self, low: float, high: float) -> float | list[float]:
        return [low, high] if self.rng.random() < 0.6 else low

    def n0(self, events: float, z: float) -> float:
        """The strength that gives about this many events, of either kind."""
        y = self.y(z)
        return {"binomial": events / min(y, 1 - y), "poisson": events / y}.get(self.family, events)

    def data(self, events: float, z: float) -> Data:
        rng, size, y = self.rng, self.n0(events, self.z), self.y(z)
        match self.family:
            case "binomial":
                return {"successes": int(rng.binomial(int(size) + 1, y)), "trials": int(size) + 1}
            case "poisson":
                return {"events": int(rng.poisson(size * y)), "exposure": size}
            case "exponential":
                time = events * self.y(self.z)
                return {"failures": int(rng.poisson(time / y)), "time": time}
        se = self.unit / np.sqrt(events)
        return {"estimate": float(rng.normal(y, se)), "se": float(se)}

    def part(self, most: float) -> Data:
        z = self.z + self.rng.normal(0, 0.7)
        return {"n0": self.n0(self.log_uniform(0.7, most), z), "y0": self.y(z)}

    def mixture(self) -> Data:
        weights = self.rng.dirichlet(np.ones(self.rng.integers(2, 5)))
        return {"mixture": [{"weight": float(weight), **self.part(300)} for weight in weights]}

    def rectangle(self) -> Data:
        n0, reach = self.n0(self.log_uniform(2, 40), self.z), self.rng.uniform(0.1, 1)
        y0 = self.maybe_range(self.y(self.z - reach), self.y(self.z + reach))
        return {"n0": self.maybe_range(n0, n0 * self.rng.uniform(1.5, 8)), "y0": y0}

    def lognormal(self) -> Data:
        value, factor = self.parameter(self.z), self.log_uniform(1.3, 15)
        location = self.maybe_range(value / self.rng.uniform(1.2, 10), value)
        stated = {str(self.rng.choice(["mean", "median"])): location}
        return {"lognormal": stated | {"error_factor": self.maybe_range(factor, factor * 3)}}

    def meta_analysis(self) -> Data:
        rng, spread, events = self.rng, self.rng.choice([0, 0.3, 1]), self.log_uniform(0.5, 15)
        count = rng.integers(2, 8)
        rows = [
            self.data(events * self.log_uniform(0.3, 3), rng.normal(self.z, spread)) for _ in range(count)
        ]
        stated: Data = {role: [row[role] for row in rows] for role in rows[0]}
        scale = self.log_uniform(0.15, 1) * self.unit
        stated["heterogeneity"] = self.maybe_range(scale, scale * rng.uniform(1.2, 2.5))
        outcomes = next(iter(stated.values()))
        if rng.random() < 0.3 or not any(outcomes) or outcomes == stated.get("trials"):
            stated["centre"] = {"mean": (self.sign * self.z + rng.normal()) * self.unit, "sd": 2 * self.unit}
        return {"meta_analysis": stated}


def generate(seed: int, index: int) -> Data:
    rng, kind = np.random.default_rng([seed, index]), kind_of(index)
    family = str(rng.choice(FAMILIES[:3] if kind == "lognormal" else FAMILIES))
    draw = _Draw(rng, family)
    prior = dict(zip(KINDS, (draw.mixture, draw.rectangle, draw.meta_analysis, draw.lognormal), strict=True))[
        kind
    ]()
    if kind == "robust set" or rng.random() < 0.5:
        low, high = sorted(rng.choice([0, 1, *rng.random(4)], 2, replace=False).tolist())
        prior["robust"] = {"weight": draw.maybe_range(low, high), **draw.part(2)}
    z = draw.z + rng.normal() * rng.choice([0.3, 1, 2.5])
    future: Data = {"at_most": draw.y(z)}
    if family in ("binomial", "poisson"):
        size = int(rng.choice([1, 20, 500]))
        expected = size * draw.y(z) if family == "binomial" else size
        future = {"trials": size} if family == "binomial" else {"exposure": size / draw.y(z)}
        future["at_most"] = int(expected)
    middle = (z + draw.z) / 2
    low, high = sorted(draw.parameter(middle + offset) for offset in (-0.2, 0.2))
    scenario: Data = {
        "family": family,
        "level": float(rng.choice([0.8, 0.95, 0.99])),
        "priors": {"p": prior},
        "datasets": {"d": draw.data(draw.log_uniform(0.3, 300), z)},
        "questions": {
            "below": {"parameter": {"below": high}},
            "within": {"parameter": {"above": low, "below": high}},
            "next": {"next": future},
        },
    }
    if family == "exponential":
        scenario["parameter"] = "mean" if draw.sign > 0 else "rate"
    if family == "normal":
        scenario["known"] = {"sd": draw.unit}
    return scenario
