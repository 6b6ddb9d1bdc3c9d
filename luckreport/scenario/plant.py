"""A checked scenario in which each component has its own prior, and nothing is pooled."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from luckreport.datasets.sample import Dataset, Sample
from luckreport.families import BaseFamily
from luckreport.priors.form import Form
from luckreport.priors.region import PriorSet
from luckreport.scenario.items import Quantile, Question
from luckreport.systems.system import System


class Component(NamedTuple):
    """One prior with one sample. In an ordinary scenario, a group is one under each of its priors."""

    name: str
    label: str
    prior_name: str  # this and the next two are its keys in the usual tables
    dataset: str
    group: str
    family: BaseFamily
    form: Form
    prior: PriorSet
    columns: list[str]  # of its row, that its prior takes numbers from
    sample: Sample | None


@dataclass
class Plant:
    id: str
    title: str
    description: str
    unit: str
    levels: list[float]
    alpha: float
    detail: str
    components: list[Component]
    priors: list[str]  # that each group is under, in an ordinary scenario; otherwise empty
    datasets: dict[str, Dataset]
    from_successes: list[str]  # datasets that count successes, which were turned into failures
    systems: dict[str, System]
    questions: dict[str, Question]
    quantiles: dict[str, Quantile]
    labels: dict[tuple[str, str], str]  # by (section, name)
    notes: dict[tuple[str, str], str]
    source: dict[str, Any]
    hashes: dict[str, str]

    def label(self, section: str, name: str) -> str:
        return self.labels.get((section, name)) or name
