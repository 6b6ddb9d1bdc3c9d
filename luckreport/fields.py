"""The value types of configuration files, with messages that say what would be right."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import Annotated, Any, NamedTuple

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    GetJsonSchemaHandler,
    TypeAdapter,
    WithJsonSchema,
    model_validator,
)
from pydantic_core import CoreSchema, core_schema

_DECIMAL = r"[+-]?(?:[0-9]+(?:_[0-9]{3})*\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_NUMBER = re.compile(rf"({_DECIMAL})(?:\s*(%)|\s*/\s*({_DECIMAL}))?")
_MISTAKES = {
    r"[+-]?\d[\d.]*(,\s?[\d.]+)+%?": "Write decimals with a point and no thousands comma, as in 1250.5; "
    "write a range as [lower, upper].",
    r"[\d.]+\s*:\s*[\d.]+": "Write a range as [1, 10], and a fraction as 1/10.",
    r"[\d.]+\s*(-|–|\.\.|to)\s*[\d.]+": "Write a range as [lower, upper].",
}


def shown(value: Any) -> str:
    """A value as a message quotes it."""
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(shown, value[:6]))}{', ...' if len(value) > 6 else ''}]"
    if isinstance(value, dict):
        return "a mapping"
    if isinstance(value, float):
        return f"{value:.12g}"
    return "nothing" if value is None else str(value)[:80]


class NotANumberError(ValueError):
    """It keeps the value, which may be the name of a column."""

    def __init__(self, value: Any, hint: str) -> None:
        super().__init__(
            f"{shown(value)} is not a number. {hint or 'Write one such as 0.5, 1e-6, 1/40 or 5%.'}"
        )
        self.value = value
        self.may_be_a_name = isinstance(value, str) and not hint and any(map(str.isalpha, value))


def parse_number(value: Any) -> float:
    """A finite number, which text may write as 1e-6, 1/40 or 5%."""
    number, text = math.nan, ""
    if isinstance(value, str):
        text = value.strip().replace("−", "-")
        if match := _NUMBER.fullmatch(text):
            first, percent, divisor = match.groups()
            number = float(first) / (float(divisor or 1) or math.nan)
            number = float(f"{number / 100:.15g}") if percent else number
    elif isinstance(value, Real) and not isinstance(value, bool):
        number = float(value)
    if not math.isfinite(number):
        hints = (hint for pattern, hint in _MISTAKES.items() if re.fullmatch(pattern, text))
        raise NotANumberError(value, next(hints, ""))
    if number and not 1e-140 <= abs(number) <= 1e140:
        raise ValueError(f"{shown(value)} lies outside 1e-140 to 1e140 in size. Use another unit.")
    return number


def is_number(text: str) -> bool:
    try:
        parse_number(text)
    except ValueError:
        return False
    return True


class Span(NamedTuple):
    lower: float
    upper: float

    def __str__(self) -> str:
        return " to ".join(f"{end:.7g}" for end in dict.fromkeys(self))


def parse_range(value: Any) -> Span:
    ends = value if isinstance(value, list | tuple) else [value]
    if len(ends) not in (1, 2):
        hint = " Write decimals with a point, not a comma." if len(ends) > 2 else ""
        raise ValueError(f"{shown(value)} is not a range. Write [lower, upper] or one number.{hint}")
    span = Span(parse_number(ends[0]), parse_number(ends[-1]))
    if span.lower > span.upper:
        raise ValueError(f"The range {shown(value)} is reversed. Write {shown(span[::-1])}.")
    return span


def positive(value: Any) -> Any:
    if (value.lower if isinstance(value, Span) else value) <= 0:
        raise ValueError(
            f"Found {value if isinstance(value, Span) else shown(value)}, but it must be above 0."
        )
    return value


def _from_zero(value: Span) -> Span:
    if value.lower < 0 or value.upper <= 0:
        raise ValueError(f"Found {value}, but it must be above 0. A range may start at 0, as in [0, 1].")
    return value


def _share(value: float) -> float:
    if not 0 < value < 1:
        hint = f" For a percentage, write {value:g}% or {value / 100:g}." if 1 < value < 100 else ""
        raise ValueError(f"Found {shown(value)}, but it must lie strictly between 0 and 1.{hint}")
    return value


def _whole(value: Any) -> int:
    number = parse_number(value)
    if number < 0 or number % 1:
        raise ValueError(f"Found {shown(value)}, but it must be a whole number, 0 or more.")
    return int(number)


def printable(text: str) -> str:
    """Control characters have no glyph, and SVG cannot hold them."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff\ufffe\uffff]", " ", text)


def _text(value: Any) -> str:
    if value is None or isinstance(value, dict | list | tuple):
        raise ValueError(f"Found {shown(value)}, but text is needed. Quote text that starts with [ or {{.")
    return printable(str(value))


def as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


@dataclass(frozen=True, eq=False)
class Parsed:
    """Marks a type whose values `parse` reads, from input of the type `written`.

    Pydantic's `PlainValidator` would build that type too, though only the JSON Schema needs it.
    """

    parse: Callable[[Any], Any]
    written: Any

    def __get_pydantic_core_schema__(self, *_: Any) -> CoreSchema:
        return core_schema.no_info_plain_validator_function(self.parse)

    def __get_pydantic_json_schema__(self, _: CoreSchema, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        return handler(TypeAdapter(self.written).core_schema)


Number = Annotated[float, Parsed(parse_number, written=float | str)]
Positive = Annotated[Number, AfterValidator(positive)]
_SHARE_SCHEMA = {
    "anyOf": [{"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1}, {"type": "string"}]
}
Share = Annotated[Number, AfterValidator(_share), WithJsonSchema(_SHARE_SCHEMA)]
Whole = Annotated[int, Parsed(_whole, written=int | str)]
Range = Annotated[Span, Parsed(parse_range, written=Number | tuple[Number, Number])]
PositiveRange = Annotated[Range, AfterValidator(positive)]
RangeFromZero = Annotated[Range, AfterValidator(_from_zero)]
Text = Annotated[str, Parsed(_text, written=str | float | bool)]
Numbers = Annotated[list[Number], BeforeValidator(as_list, json_schema_input_type=Number | list[Number])]
Shares = Annotated[list[Share], BeforeValidator(as_list, json_schema_input_type=Share | list[Share])]
Texts = Annotated[list[Text], BeforeValidator(as_list, json_schema_input_type=Text | list[Text])]


def adapter(kind: Any) -> TypeAdapter[Any]:
    """Validates a value outside a `Spec`. Like those, it is built when it is first used."""
    return TypeAdapter(kind, config=ConfigDict(defer_build=True))


class UnknownKey(NamedTuple):
    """Takes the place of an unknown key's value, so that the error can list the valid keys."""

    valid: tuple[str, ...]


class Spec(BaseModel):
    """A mapping in a configuration file. A key left empty counts as absent.

    The string below a field is its description in the JSON Schema.
    """

    model_config = ConfigDict(extra="forbid", defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _mark_unknown(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        valid = tuple(field.alias or name for name, field in cls.model_fields.items())
        marked = {str(key): value if key in valid else UnknownKey(valid) for key, value in data.items()}
        return {key: value for key, value in marked.items() if value is not None}


class Named(Spec):
    label: Text = ""
    """The name shown in reports."""
    note: Text = ""
    """Where it comes from, or anything else that readers should know."""
