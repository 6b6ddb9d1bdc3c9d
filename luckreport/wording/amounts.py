"""Values of one quantity, written alike throughout a report: with their unit, or as percentages."""

import math
from collections.abc import Callable
from typing import NamedTuple, SupportsFloat

import numpy as np

from luckreport.analysis import overall
from luckreport.analysis.study import Study
from luckreport.families import BaseFamily
from luckreport.families.words import Noun, is_rate
from luckreport.numerics.arrays import Array, Values, array
from luckreport.wording import rounding

NO_UNIT = Noun("", "")
_LEAST_PERCENTAGE = 0.02  # smaller chances are known in their fields as decimals or powers of ten


class Amounts(NamedTuple):
    """Its methods are those of `rounding`, and take values and widths in the scenario's own numbers."""

    unit: Noun = NO_UNIT
    factor: float = 1.0
    sign: str = ""  # follows each number, where the unit only follows the last

    @property
    def bare(self) -> "Amounts":
        """For a table or an axis whose heading gives the unit."""
        return self._replace(unit=NO_UNIT)

    @property
    def is_percent(self) -> bool:
        return self.sign == "%"

    def of_difference(self) -> "Amounts":
        return Amounts(Noun.of("percentage point"), self.factor) if self.is_percent else self

    def _written(self, write: Callable[..., str], *values: SupportsFloat) -> str:
        text = write(*(self.factor * float(value) for value in values))
        if text == rounding.MISSING:
            return text
        return self.unit.after(" to ".join(end + self.sign for end in text.split(" to ")))

    def exact(self, value: SupportsFloat) -> str:
        """An input. A fraction such as 7/17 gets six digits."""
        is_typed = float(value) == float(f"{float(value):.12g}")
        return self._written(lambda x: rounding.exact(x, 12 if is_typed else 6), value)

    def brief(self, value: SupportsFloat, width: SupportsFloat = math.inf) -> str:
        to_whole = 10 * abs(1 - float(value)) if self.is_percent else math.inf  # 99.996% is not 100%
        return self._written(rounding.brief, value, min(float(width), to_whole or math.inf))

    def number(self, value: SupportsFloat, width: SupportsFloat = math.inf) -> str:
        return self._written(rounding.number, value, width)

    def down(self, value: SupportsFloat, width: SupportsFloat = math.inf) -> str:
        return self._written(rounding.down, value, width)

    def up(self, value: SupportsFloat, width: SupportsFloat = math.inf) -> str:
        return self._written(rounding.up, value, width)

    def span(self, lower: SupportsFloat, upper: SupportsFloat, width: SupportsFloat | None = None) -> str:
        if width is None:
            return self._written(rounding.span, lower, upper)
        return self._written(rounding.span, lower, upper, width)

    def stated(self, lower: SupportsFloat, upper: SupportsFloat) -> str:
        return self._written(rounding.stated, lower, upper)


PLAIN = Amounts()
PERCENT = Amounts(factor=100.0, sign="%")


def unit_of(family: BaseFamily, power: int) -> Noun:
    """The scenario's unit, raised to this power."""
    unit = family.unit
    if not unit.plural or not power:
        return NO_UNIT
    if power == 1 or (power < 0 and is_rate(unit.plural)):
        return unit
    if power < 0:
        text = f"per {unit.singular}"
    else:
        text = f"{unit.plural}²" if unit.plural.isalpha() else f"({unit.plural})²"
    return Noun(text, text)


def of_parameter(study: Study) -> Amounts:
    """A chance is a percentage unless it is small, which also sets it apart from a rule's probability."""
    parameter = study.family.parameter
    highest = max((hull.means.upper for hull in study.get(overall.hulls).values() if hull), default=1.0)
    if parameter.domain == (0, 1) and highest >= _LEAST_PERCENTAGE:
        return PERCENT
    return Amounts(unit_of(study.family, parameter.unit_power))


def of_statistic(study: Study) -> Amounts:
    """For y."""
    if study.family.y_domain == (0, 1):
        return study.get(of_parameter)
    return Amounts(unit_of(study.family, study.family.y_unit_power))


class Guesses(NamedTuple):
    """How priors' best guesses are written."""

    words: str
    amounts: Amounts
    of: Callable[[Values], Array]
    rising: bool  # with y0

    def between(self, y0: tuple[float, float]) -> str:
        return self.amounts.stated(*np.sort(self.of(array(y0))))


def guesses(study: Study) -> Guesses:
    family = study.family
    if not family.y_fixes_parameter:
        return Guesses(family.y_words, of_statistic(study), family.guess_of, rising=True)
    parameter = family.parameter
    return Guesses(parameter.words, study.get(of_parameter), family.guess_of, parameter.direction > 0)
