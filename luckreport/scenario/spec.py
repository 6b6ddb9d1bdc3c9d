"""The keys of a scenario file and of the project's configuration."""

import math
import re
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from luckreport.datasets.spec import DatasetSpec
from luckreport.fields import (
    Named,
    Number,
    Positive,
    Share,
    Shares,
    Spec,
    Text,
    Texts,
    Whole,
    as_list,
    shown,
)
from luckreport.numerics.events import Event
from luckreport.priors import PriorSpec
from luckreport.scenario.design_spec import DesignSpec


def _name(name: str) -> str:
    if not name.strip() or len(name) > 200:
        raise ValueError("A name has 1 to 200 characters. Put longer text in label or note.")
    return name


def _folder_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w .-]{0,80}", name):
        raise ValueError(f"'{name}' names a folder. Use letters, digits, spaces, dots, - and _.")
    return name


Name = Annotated[Text, AfterValidator(_name)]


class EventSpec(Spec):
    may_be_empty: ClassVar[bool] = False

    above: Number | None = None
    at_least: Number | None = None
    below: Number | None = None
    at_most: Number | None = None
    equals: Number | None = None

    def _given(self, *keys: str) -> list[float]:
        return [value for key in keys if (value := getattr(self, key)) is not None]

    @model_validator(mode="after")
    def _one_range(self) -> Self:
        lower, upper = self._given("above", "at_least", "equals"), self._given("below", "at_most", "equals")
        if not (lower + upper or self.may_be_empty) or len(lower) > 1 or len(upper) > 1:
            raise ValueError(
                "Give above, at_least, below, at_most or equals, or one lower end with one upper end."
            )
        if lower and upper and (lower > upper or (lower == upper and self._given("above", "below"))):
            raise ValueError(f"The event is empty: it runs from {shown(lower[0])} to {shown(upper[0])}.")
        return self

    def event(self) -> Event:
        lower, upper = self._given("above", "at_least", "equals"), self._given("below", "at_most", "equals")
        return Event(
            max(lower, default=-math.inf),
            min(upper, default=math.inf),
            self.above is None,
            self.below is None,
        )


class ParameterEvent(EventSpec):
    category: Texts = []
    """One category, or several whose probabilities are added."""


class NextEvent(ParameterEvent):
    may_be_empty = True  # beside a quantile

    trials: Whole | None = None
    exposure: Positive | None = None
    n: Whole | None = None
    """The event is about the mean of this many future measurements."""


class QuestionSpec(Named):
    parameter: ParameterEvent | None = None
    """An event for the reported parameter."""
    next: NextEvent | None = None
    """An event for the next observation."""
    threshold: Share | None = None
    """The probability that the event must reach for the verdict `met`."""
    quantile: Share | None = None
    """In place of an event: asks for the value that future data stay within with this probability."""


class ArmSpec(Spec):
    prior: Text
    dataset: Text | None = None
    group: Text | None = None


class ContrastSpec(Named):
    a: ArmSpec
    b: ArmSpec
    difference: EventSpec | None = None
    """An event for a - b."""
    ratio: EventSpec | None = None
    """An event for a / b."""
    odds_ratio: EventSpec | None = None
    """An event for the odds in arm a over those in arm b."""
    efficacy: EventSpec | None = None
    """An event for 1 - a / b."""
    threshold: Share | None = None


class AnalysedDatasetSpec(DatasetSpec):
    """Observations: typed in, summarised, read from a file or simulated."""

    priors: Annotated[Texts, Field(min_length=1)] | None = None
    """The priors that these data update; the first is their primary one."""


def _forms(given: list[str]) -> list[str]:
    forms = [form.strip() for form in given]
    if len(forms) not in (1, 2) or not all(0 < len(form) <= 60 for form in forms):
        raise ValueError("Give a noun of at most 60 characters, or both its forms, as in [child, children].")
    return forms


NounForms = Annotated[Texts, AfterValidator(_forms)]
IntervalKind = Literal["hdi", "central"]
Format = Literal["html", "pdf", "docx"]
Formats = Annotated[list[Format], BeforeValidator(as_list, json_schema_input_type=Format | list[Format])]
FigureFormat = Literal["svg", "pdf", "png"]
FigureFormats = Annotated[
    list[FigureFormat], BeforeValidator(as_list, json_schema_input_type=FigureFormat | list[FigureFormat])
]
Levels = Annotated[Shares, Field(min_length=1, max_length=10)]
Detail = Literal["full", "summary"]


class WordsSpec(Spec):
    """The nouns of the report. Each is a singular, or [singular, plural]."""

    observation: NounForms = []
    """What is observed, such as patient."""
    event: NounForms = []
    """What is counted or waited for, such as response."""
    parameter: NounForms = []
    """What is estimated, such as response rate."""


class SharedKeys(Spec):
    """Those of a scenario of either kind."""

    title: Text = ""
    description: Text = ""
    """Markdown. Raw HTML stays text."""
    unit: Text = ""
    """Of the observations, or of exposure."""
    level: Levels | None = None
    """One credible level or several; the first leads in the report."""
    detail: Detail | None = None
    """With `summary`, the report has only its summary, inputs and provenance."""
    conflict_alpha: Share | None = None


class ScenarioSpec(SharedKeys):
    """A luckreport scenario."""

    family: Text
    parameter: Text | None = None
    """Which of the family's parameters is reported; by default its first."""
    known: dict[Text, Number] = {}
    """The family's constants, such as {sd: 2}."""
    words: WordsSpec = Field(default_factory=WordsSpec)
    interval: IntervalKind | None = None
    """The intervals that lead in the report: highest-density, or equal-tailed."""
    priors: dict[Name, PriorSpec]
    """The first is the primary prior."""
    datasets: dict[Name, AnalysedDatasetSpec] = {}
    questions: dict[Name, QuestionSpec] = Field({}, max_length=100)
    contrasts: dict[Name, ContrastSpec] = Field({}, max_length=100)
    designs: dict[Name, DesignSpec] = Field({}, max_length=100)


class ComparisonSpec(Spec):
    title: Text = ""
    description: Text = ""
    scenarios: list[Text] = Field(min_length=1)


def _scenarios_alone(value: Any) -> Any:
    return {"scenarios": value} if isinstance(value, list | tuple) else value


Comparison = Annotated[
    ComparisonSpec, BeforeValidator(_scenarios_alone, json_schema_input_type=ComparisonSpec | list[str])
]


class ConfigSpec(Spec):
    """A luckreport project."""

    title: Text = ""
    author: Text = ""
    level: Levels = [0.95]
    interval: IntervalKind = "hdi"
    detail: Detail = "full"
    conflict_alpha: Share = 0.05
    formats: Annotated[Formats, Field(min_length=1)] = ["html", "pdf"]
    figure_formats: FigureFormats = []
    """Copies of each figure, beside its SVG."""
    scenarios: Texts = ["config/scenarios"]
    """Folders, files or globs."""
    comparisons: dict[Annotated[Name, AfterValidator(_folder_name)], Comparison] = {}
    """Each is a list of scenarios, or a mapping with a title too. The first scenario is the baseline."""
    plugins: Texts = []
    """Python files that define families."""
