"""A design: its keys in a scenario file, and its checked form."""

from typing import Annotated, Any, NamedTuple

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator

from luckreport import limits
from luckreport.families import Family
from luckreport.fields import Named, Number, Share, Spec, Text, Texts, as_list, parse_number


def _arms(value: Any) -> tuple[float, ...]:
    return tuple(map(parse_number, as_list(value)))


def _risk(value: float) -> float:
    if not 0 < value <= 1:
        hint = f" For a percentage, write {value:g}% or {value / 100:g}." if 1 < value < 100 else ""
        raise ValueError(f"Found {value:g}, but a type I error must be above 0 and at most 1.{hint}")
    return value


class GivenData(NamedTuple):
    dataset: str
    group: str = ""


class _GivenGroup(Spec):
    dataset: Text
    group: Text = ""


def _given(value: Any) -> GivenData:
    stated = _GivenGroup.model_validate(value if isinstance(value, dict) else {"dataset": value})
    return GivenData(stated.dataset, stated.group)


Sizes = tuple[float, ...]  # one per arm
PerArm = Annotated[Sizes, PlainValidator(_arms, json_schema_input_type=Number | tuple[Number, Number])]
PerArmList = Annotated[
    list[PerArm],
    BeforeValidator(as_list, json_schema_input_type=Number | list[PerArm]),
    Field(min_length=1, max_length=limits.DESIGN_ENTRIES),
]
Criteria = Annotated[Texts, Field(min_length=1, max_length=limits.DESIGN_CRITERIA)]
Given = Annotated[GivenData, PlainValidator(_given, json_schema_input_type=Text | _GivenGroup)]


class FutilitySpec(Spec):
    posterior: Share | None = None
    """Stop if the upper probability of the event is below this."""
    predictive: Share | None = None
    """Stop if the upper predictive probability of `met` at the full size is below this."""


def _futility(value: Any) -> Any:
    if not isinstance(value, dict):
        raise ValueError(
            f"Say which probability is meant: {{posterior: {value}}} or {{predictive: {value}}}."
        )
    return value


class DesignSpec(Named):
    question: Criteria | None = None
    """The rule, or several that must all be met."""
    prior: Text | None = None
    """With `question`; by default the primary prior."""
    contrast: Criteria | None = None
    """The rule for two arms, or several that must all be met."""
    n: PerArmList
    """Sample sizes; pairs for a contrast."""
    truth: PerArmList | None = None
    """True values of the reported parameter; pairs for a contrast."""
    power: Share | None = None
    """Report the least n at which the chance of `met` reaches this, with a type I error within `alpha`."""
    alpha: Annotated[Number, AfterValidator(_risk)] | None = None
    """The largest acceptable type I error. By default 2 × (1 − threshold), at most 0.5; 1 accepts any."""
    looks: PerArmList | None = None
    """The sizes reached at the interim looks; pairs for a contrast."""
    efficacy: Share | None = None
    """At a look, stop as `met` if the lower probability of the event is at least this."""
    futility: Annotated[FutilitySpec, BeforeValidator(_futility)] | None = None
    """At a look, when to stop as `not_met`."""
    assurance: Texts | None = None
    """The prior from which the truth is drawn; a pair for a contrast."""
    given: (
        Annotated[list[Given], BeforeValidator(as_list, json_schema_input_type=Given | list[Given])] | None
    ) = None
    """The dataset observed so far, which counts toward n; a pair for a contrast."""


class Design(NamedTuple):
    family: Family
    questions: tuple[str, ...]  # one of these two is empty
    contrasts: tuple[str, ...]
    leading: str  # the first of them with the highest threshold
    prior: str  # empty for contrasts
    sizes: list[Sizes]
    truths: list[tuple[float, ...]]  # may be empty, given `assurance`
    power: float | None
    alpha: float  # the limit on the type I error
    looks: tuple[Sizes, ...]
    efficacy: float | None
    futility: float | None
    predictive: bool  # whether `futility` is a predictive probability
    assurance: tuple[str, ...]  # these two have an entry per arm, or none
    given: tuple[GivenData, ...]

    @property
    def question(self) -> str:
        return self.leading if self.questions else ""

    @property
    def contrast(self) -> str:
        return self.leading if self.contrasts else ""
