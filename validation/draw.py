"""Random numbers for one case, and the setting (family, constants, scale) that its parts share."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from scipy import special

from validation.families import PARAMETERS, make_model
from validation.model import Model
from validation.samples import Spec

T = TypeVar("T")

# Limits of doubles themselves: past them, rounding the scenario's own numbers moves a far tail
# probability by more than the tolerance, whatever computes it.
MOST_EVENTS = 1e12  # in a count, real or pseudo
MOST_OFFSET = 300  # of a location from 0, in sds, where n may reach 1e9
NEAREST_TO_ONE = 1e-7  # of a y0 that is not 1 itself


def digits(x: float, count: int = 4) -> float:
    return float(f"{x:.{count}g}")


def rounded(x: float, step: float) -> float:
    """x without the digits that are finer than `step`."""
    return round(float(x), -math.floor(math.log10(step))) if step > 0 else float(x)


@dataclass(frozen=True)
class Draw:
    rng: np.random.Generator
    extreme: bool

    def chance(self, p: float) -> bool:
        return bool(self.rng.random() < p)

    def pick(self, options: Sequence[T]) -> T:
        return options[int(self.rng.integers(len(options)))]

    def size(self, ordinary: tuple[float, float], extreme: tuple[float, float] | None = None) -> float:
        """Log-uniform, now and then at an end of the range."""
        low, high = extreme if extreme and self.extreme else ordinary
        if self.chance(0.06):
            return self.pick([low, high])
        return digits(math.exp(self.rng.uniform(math.log(low), math.log(high))))

    def count(self, ordinary: tuple[float, float], extreme: tuple[float, float] | None = None) -> int:
        return round(self.size(ordinary, extreme))


@dataclass(frozen=True)
class Setting:
    family: str
    parameter: str
    known: Spec
    model: Model
    centre: float  # a typical y
    sd: float = 0.0  # of one observation, where y lies on the real line

    @property
    def unit_interval(self) -> bool:
        return self.family in ("binomial", "categorical")

    @property
    def counts(self) -> bool:
        return self.family in ("poisson", "negative_binomial")

    def y(self, shift: float) -> float:
        """The centre, moved in sds, logits or logs, which keeps it inside the domain."""
        if self.sd:
            return rounded(self.centre + self.sd * shift, self.sd * 1e-5)
        if self.unit_interval:
            p = min(special.expit(special.logit(self.centre) + shift), 1 - NEAREST_TO_ONE)
            return rounded(p, min(p, 1 - p) * 1e-5)
        return digits(self.centre * math.exp(shift), 6)

    def largest_size(self, limit: float) -> float:
        return min(limit, digits(MOST_EVENTS / self.centre)) if self.counts else limit


def draw_setting(d: Draw, family: str) -> Setting:
    parameter = d.pick(PARAMETERS[family])
    scale = d.size((0.1, 100), (1e-12, 1e12))
    offset = rounded(scale * d.pick([-1, 0, 1]) * d.size((0.1, 20), (0.1, MOST_OFFSET)), scale * 1e-3)
    known: Spec = {}
    centre, sd = scale, 0.0
    match family:
        case "binomial" | "categorical":
            centre = d.size((0.03, 0.5), (1e-12, 0.5))
            if d.chance(0.4):
                centre = 1 - d.size((0.03, 0.5), (NEAREST_TO_ONE, 0.5))
        case "normal" | "normal_unknown_sd":
            known, centre, sd = {"sd": scale} if family == "normal" else {}, offset, scale
        case "lognormal":
            sd = d.size((0.2, 2), (0.1, 10))
            known, centre = {"sigma": sd}, math.log(scale)
        case "gamma":
            known = {"shape": d.size((0.5, 10), (0.02, 300))}
        case "weibull":
            known = {"shape": d.size((0.5, 4), (0.2, 10))}
            centre = scale ** known["shape"]
        case "pareto":
            known, centre = {"minimum": scale}, d.size((0.2, 2), (1e-4, 20))
        case "normal_variance":
            known, centre = {"mean": offset}, scale**2
        case "negative_binomial":
            known = {"r": 1 if d.chance(0.3) else d.count((1, 8), (1, 50))}
    return Setting(family, parameter, known, make_model(family, parameter, known), centre, sd)
