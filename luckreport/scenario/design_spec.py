"""A design: its keys in a scenario file, and its checked form."""

from typing import Annotated, Any, NamedTuple

from pydantic import BeforeValidator, Field, PlainValidator

from luckreport.fields import Named, Number, Share, Text, as_list, parse_number


def _arms(value: Any) -> tuple[float, ...]:
    return tuple(map(parse_number, as_list(value)))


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
    """Report the smallest n at which the chance of `met` reaches this."""


class Design(NamedTuple):
    question: str  # one of these two is empty
    contrast: str
    prior: str
    sizes: list[tuple[float, ...]]  # one entry per arm
    truths: list[tuple[float, ...]]
    power: float | None
