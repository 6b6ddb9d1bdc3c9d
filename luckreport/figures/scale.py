"""An axis: its range, its ticks, and where a value falls on it."""

import math
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from luckreport.figures.text import width
from luckreport.numerics.arrays import Array, array
from luckreport.wording.amounts import PLAIN, Amounts
from luckreport.wording.rounding import exact

HUGE = 1e290  # larger values stand for infinity


@dataclass(frozen=True)
class Scale:
    label: str
    lower: float
    upper: float
    log: bool = False
    whole: bool = False  # ticks at whole numbers only
    bare: bool = False  # no ticks
    tick_range: tuple[float, float] = (-math.inf, math.inf)
    amounts: Amounts = PLAIN

    def showing(self, amounts: Amounts) -> "Scale":
        """With ticks that are written as these are, but without the unit."""
        return replace(self, amounts=amounts.bare)

    def tick_label(self, value: float) -> str:
        text = exact(self.amounts.factor * value, 14).replace("\u00a0", "")
        return text.removeprefix("1×") + self.amounts.sign

    @classmethod
    def around(
        cls, label: str, values: ArrayLike, log_beyond: float = math.inf, pad: float = 0.04
    ) -> "Scale":
        """Covers the finite values; logarithmic if they are positive and span more than this ratio."""
        finite = array(values)[np.abs(array(values)) < HUGE]
        lower, upper = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 1.0)
        if lower > 0 and upper > lower * log_beyond:
            factor = math.exp(pad * (math.log(upper) - math.log(lower)))
            return cls(label, lower / factor, upper * factor, log=True)
        margin = pad * (upper - lower) if upper - lower > 1e-13 * abs(upper) else 0.1 * abs(upper) or 1.0
        return cls(label, lower - margin, upper + margin)

    def share(self, values: ArrayLike) -> Array:
        """0 at the lower end and 1 at the upper. Far values are pulled in to where drawing is safe."""
        x, lower, upper = array(values), self.lower, self.upper
        if self.log:
            x, lower, upper = np.log(np.maximum(x, 1e-320)), np.log(lower), np.log(upper)
        return array(np.minimum(np.maximum((x - lower) / ((upper - lower) or 1.0), -20), 21))

    def value(self, share: float) -> float:
        """The inverse of `share`."""
        if self.log:
            return math.exp((1 - share) * math.log(self.lower) + share * math.log(self.upper))
        return self.lower + share * (self.upper - self.lower)

    def _candidates(self, count: int) -> list[float]:
        if self.log:
            first, last = math.floor(math.log10(self.lower)), math.ceil(math.log10(self.upper))
            decades = math.log10(self.upper) - math.log10(self.lower)
            leads = (1, 2, 5) if 3 * decades <= count + 1 else (1,)
            powers = range(first, last + 1, max(1, math.ceil(decades / count)))
            return [float(f"{lead}e{power}") for power in powers for lead in leads]
        rough = max((self.upper - self.lower) / count, 1.0 if self.whole else 1e-300)
        power = math.floor(math.log10(rough))
        step = next(s for lead in (1, 2, 5, 10) if (s := Decimal(lead).scaleb(power)) >= rough * (1 - 1e-9))
        first = math.floor(self.lower / float(step))
        return [float(step * i) for i in range(first, first + count + 2)]

    def ticks(self, length: float, upright: bool = False) -> dict[float, str]:
        """As many round values as fit along `length` points."""
        return _ticks(self, length, upright)


@lru_cache(maxsize=256)  # panels share their scales, and so do figures
def _ticks(scale: Scale, length: float, upright: bool) -> dict[float, str]:
    least, most = scale.tick_range
    for count in range(0 if scale.bare else max(3, int(length / (13 if upright else 28))), 0, -1):
        candidates = scale._candidates(count)
        places = {
            value: share * length
            for value, share in zip(candidates, scale.share(candidates).tolist(), strict=True)
            if -1e-9 <= share <= 1 + 1e-9 and least <= value <= most
        }
        labels = {value: scale.tick_label(value) for value in places}
        gap = min((second - first for first, second in pairwise(places.values())), default=length)
        if gap > (10 if upright else max(map(width, labels.values()), default=0) + 6):
            return labels
    return {}


CHANCE = Scale("Probability", -0.02, 1.02)
