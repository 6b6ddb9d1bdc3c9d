"""A family's reported parameter and known constants.

Everything else is stated for the sufficient statistic: `y` is its expectation per unit of `n`.
"""

import math
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from luckreport.errors import InputError, suggest
from luckreport.families.words import Noun, Words
from luckreport.numerics.arrays import Array, Values, array


class Constant(NamedTuple):
    """A key of `known`."""

    meaning: str
    default: float | None = None
    positive: bool = True
    whole: bool = False


class Parameter(NamedTuple):
    words: str
    unit_power: int = 1  # of the scenario's unit; 0 for a pure number
    domain: tuple[float, float] = (0.0, math.inf)
    direction: int = 1  # the sign of its slope in y


class Parameters(Words):
    constants: ClassVar[dict[str, Constant]] = {}
    parameters: ClassVar[dict[str, Parameter]]  # the first is the default
    more_parameters: ClassVar[str] = ""  # a sentence about those that only `parameter_named` knows
    y_domain: ClassVar[tuple[float, float]] = (0.0, math.inf)
    missing_sd = ""  # its key, if all data are estimates and it is left out; n then counts no observations

    def __init__(self, parameter: str | None = None, known: Mapping[str, float] | None = None) -> None:
        self.parameter_name = parameter or next(iter(self.parameters))
        if not (named := self.parameter_named(self.parameter_name)):
            choices = f"{suggest(self.parameter_name, self.parameters)} {self.more_parameters}".strip()
            raise InputError(f"The {self.name} family has no parameter '{parameter}'. {choices}", "parameter")
        self.parameter = named
        known = known or {}
        for key in sorted(known.keys() - self.constants.keys()):
            choices = suggest(key, self.constants)
            raise InputError(f"The {self.name} family has no constant '{key}'. {choices}", "known", key)
        self.known = {key: self._constant(key, known.get(key)) for key in self.constants}
        self.known_shape = np.broadcast_shapes(*map(np.shape, self.known.values()))

    @classmethod
    def for_known(cls, known: Mapping[str, float]) -> type[Any]:
        """This family, or the variant of it for a scenario that knows just these constants."""
        return cls

    @classmethod
    def parameter_named(cls, name: str) -> Parameter | None:
        return cls.parameters.get(name)

    def speak_of(self, observation: list[str], event: list[str], parameter: list[str], unit: str) -> None:
        """Take a scenario's own nouns. Each is empty, one form, or its singular and plural."""
        self.observation = Noun.of(*observation) if observation else self.observation
        self.event = Noun.of(*event) if event else self.event
        self.unit = Noun.of_unit(unit)
        words = parameter[0] if parameter else self.default_parameter_words
        self.parameter = self.parameter._replace(words=words)

    @property
    def default_parameter_words(self) -> str:
        return self.parameter.words

    def _constant(self, key: str, given: float | None) -> float:
        constant = self.constants[key]
        value = constant.default if given is None else given
        if value is None:
            raise InputError(f"Add known: {{{key}: ...}}, which is {constant.meaning}.", "known")
        if np.any(constant.positive & (value <= 0)) or np.any(constant.whole and value % 1):
            kind = "a whole number" if constant.whole else "a number"
            raise InputError(f"Found {value}, but {key} must be {kind} above 0.", "known", key)
        return value

    def variants(self, shape: tuple[int, ...]) -> Iterator[tuple[Self, Array]]:
        """Where constants are arrays: a family for each distinct choice, and its flat indices in `shape`."""
        table = np.array([np.broadcast_to(value, shape).ravel() for value in self.known.values()])
        choices, which = np.unique(table, axis=1, return_inverse=True)
        for i, choice in enumerate(choices.T):
            known = dict(zip(self.known, choice, strict=True))
            yield type(self)(self.parameter_name, known), np.flatnonzero(which == i)

    def y_of(self, theta: Values) -> Array:
        """The statistic's expectation, given the reported parameter; nan if that does not fix it."""
        return array(theta)

    def theta_of(self, y: Values) -> Array:
        return array(y)

    def require_observations(self, what: str, *key: str | int) -> None:
        """Refuses `what`, which is measured in observations, if the size of one is unknown."""
        if self.missing_sd:
            raise InputError(
                f"{what} needs the standard deviation of one observation, which estimates alone do not give. "
                f"Add known: {{{self.missing_sd}: ...}}.",
                *key,
            )

    @property
    def y_fixes_parameter(self) -> bool:
        return not np.isnan(self.y_of(0.5)).any()

    def guess_of(self, y0: Values) -> Array:
        """A prior's *best guess*: its y0 on the scale of the reported parameter, where y0 fixes that."""
        return self.theta_of(y0) if self.y_fixes_parameter else array(y0)

    def y_of_guess(self, guess: Values) -> Array:
        return self.y_of(guess) if self.y_fixes_parameter else array(guess)

    def check_parameter(self, value: float, *key: str | int, closed: bool = False) -> None:
        check_within(value, self.parameter.domain, f"the {self.parameter.words}", *key, closed=closed)


def check_within(
    value: float, domain: tuple[float, float], what: str, *key: str | int, closed: bool = False
) -> None:
    lower, upper = domain
    if lower < value < upper or (closed and value in domain):
        return
    if math.isinf(upper):
        rule = f"be {lower:g} or more" if closed else f"be above {lower:g}"
    else:
        rule = f"lie {'' if closed else 'strictly '}between {lower:g} and {upper:g}"
    hint = f" For a percentage, write {value:g}% or {value / 100:g}." if upper == 1 < value <= 100 else ""
    raise InputError(f"Found {value:.12g}, but {what} must {rule}.{hint}", *key)
