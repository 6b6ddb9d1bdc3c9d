"""A design: its keys in a scenario file, and its checked form."""

from typing import Annotated, Any, NamedTuple

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator

from luckreport.families import Family
from luckreport.fields import Named, Number, Share, Text, as_list, parse_number


def _arms(value: Any) -> tuple[float, ...]:
    return tuple(map(parse_number, as_list(value)))


def _risk(value: float) -> float:
    if not 0 < value <= 1:
        hint = f" For a percentage, write {value:g}% or {value / 100:g}." if 1 < value < 100 else ""
        raise ValueError(f"Found {value:g}, but a type I error must be above 0 and at most 1.{hint}")
    return value


PerArm = Annotated[
    tuple[float, ...], PlainValidator(_arms, json_schema_input_type=Number | tuple[Number, Number])
]
PerArmList = Annotated[
    list[PerArm],
    BeforeValidator(as_list, json_schema_input_type=Number | list[PerArm]),
    Field(min_length=1, max_length=200),
]


class DesignSpec(Named):
    question: Text | None = None
    prior: Text | None = None
    """With `question`; by default the primary prior."""
    contrast: Text | None = None
    n: PerArmList
    """Sample sizes; pairs for a contrast."""
    truth: PerArmList
    """True values of the reported parameter; pairs for a contrast."""
    power: Share | None = None
    """Report the least n at which the chance of `met` reaches this, with a type I error within `alpha`."""
    alpha: Annotated[Number, AfterValidator(_risk)] | None = None
    """The largest acceptable type I error. By default 2 × (1 − threshold), at most 0.5; 1 accepts any."""


class Design(NamedTuple):
    family: Family
    question: str  # one of these two is empty
    contrast: str
    prior: str
    sizes: list[tuple[float, ...]]  # one entry per arm
    truths: list[tuple[float, ...]]
    power: float | None
    alpha: float  # the limit on the type I error
