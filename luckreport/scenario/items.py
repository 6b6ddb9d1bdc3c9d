"""A checked scenario, with every name resolved."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from luckreport.datasets.sample import Dataset
from luckreport.families import BaseFamily
from luckreport.numerics.events import Event
from luckreport.numerics.scales import ContrastScale
from luckreport.priors.sets import PriorSet
from luckreport.scenario.design_spec import Design, GivenData
from luckreport.scenario.rows import RowIndex
from luckreport.scenario.unit import Unit


class Question(NamedTuple):
    event: Event
    size: float | None  # of the future sample; None for a question about the parameter
    categories: tuple[int, ...]
    threshold: float | None


class Quantile(NamedTuple):
    """A question that asks for a value which future data stay within."""

    share: float
    size: float
    categories: tuple[int, ...]


class ArmChoice(NamedTuple):
    prior: str
    dataset: str  # empty: the prior alone
    group: str


class Contrast(NamedTuple):
    a: ArmChoice
    b: ArmChoice
    scale: ContrastScale
    event: Event
    threshold: float | None

    @property
    def arms(self) -> dict[str, ArmChoice]:
        return {"a": self.a, "b": self.b}

    def with_data(self, given: tuple[GivenData, ...]) -> "Contrast":
        """With a design's data so far in its arms, if there are any."""
        if not given:
            return self
        return self._replace(a=ArmChoice(self.a.prior, *given[0]), b=ArmChoice(self.b.prior, *given[1]))

    @property
    def has_data(self) -> bool:
        return bool(self.a.dataset or self.b.dataset)


@dataclass
class Heading:
    """What a scenario of any kind says of itself."""

    id: str
    title: str
    description: str
    unit: str
    levels: list[float]
    alpha: float
    detail: str  # full or summary
    labels: dict[tuple[str, str], str]  # by (section, name)
    notes: dict[tuple[str, str], str]
    source: dict[str, Any]  # as written, with aliases expanded and defaults filled in
    hashes: dict[str, str]  # of the input files, by file name

    def label(self, section: str, name: str) -> str:
        return self.labels.get((section, name)) or name


@dataclass
class Scenario(Heading):
    family: BaseFamily
    interval: str  # hdi or central
    categories: list[str]
    units: dict[str, Unit]  # by the name of the prior
    hopes: dict[str, PriorSet]  # the priors that only serve as assurance, and analyse nothing
    datasets: dict[str, Dataset]
    questions: dict[str, Question]
    quantiles: dict[str, Quantile]
    contrasts: dict[str, Contrast]
    designs: dict[str, Design]
    rows: RowIndex

    @cached_property
    def priors(self) -> dict[str, PriorSet]:
        return {name: unit.prior for name, unit in self.units.items()}
