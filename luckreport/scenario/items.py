"""A checked scenario, with every name resolved."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from luckreport.datasets.sample import Dataset
from luckreport.families import Family
from luckreport.numerics.events import Event
from luckreport.priors.region import PriorSet
from luckreport.scenario.design_spec import Design

Pairing = dict[tuple[str, str | None], list[str]]  # the priors of each (dataset, group), the primary first
POOL = None  # in place of a group: the dataset as a whole
OTHERS = ""  # in place of a group: each group that has no entry of its own


class Question(NamedTuple):
    event: Event
    size: float | None  # of the future sample; None for a question about the parameter
    categories: tuple[int, ...]
    threshold: float | None


class ArmChoice(NamedTuple):
    prior: str
    dataset: str  # empty: the prior alone
    group: str


class Contrast(NamedTuple):
    a: ArmChoice
    b: ArmChoice
    ratio: bool
    event: Event
    threshold: float | None

    @property
    def has_data(self) -> bool:
        return bool(self.a.dataset or self.b.dataset)


@dataclass
class Scenario:
    id: str
    title: str
    description: str
    family: Family
    unit: str
    levels: list[float]
    alpha: float
    categories: list[str]
    priors: dict[str, PriorSet]
    datasets: dict[str, Dataset]
    questions: dict[str, Question]
    contrasts: dict[str, Contrast]
    designs: dict[str, Design]
    pairing: Pairing
    labels: dict[tuple[str, str], str]  # by (section, name)
    notes: dict[tuple[str, str], str]
    source: dict[str, Any]  # as written, with aliases expanded and defaults filled in
    hashes: dict[str, str]  # of the input files, by file name

    def label(self, section: str, name: str) -> str:
        return self.labels.get((section, name)) or name
