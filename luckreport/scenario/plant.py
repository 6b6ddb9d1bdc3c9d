"""A checked scenario in which each component has its own prior, and nothing is pooled."""

from dataclasses import dataclass, field
from typing import NamedTuple

from luckreport.datasets.sample import Dataset, Sample
from luckreport.families import BaseFamily
from luckreport.priors.form import Form
from luckreport.priors.sets import PriorSet
from luckreport.scenario.items import Heading, Quantile, Question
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
class Plant(Heading):
    components: list[Component] = field(default_factory=list)
    priors: list[str] = field(default_factory=list)  # that each group is under, in an ordinary scenario
    datasets: dict[str, Dataset] = field(default_factory=dict)
    from_successes: list[str] = field(
        default_factory=list
    )  # datasets whose successes were turned into failures
    systems: dict[str, System] = field(default_factory=dict)
    questions: dict[str, Question] = field(default_factory=dict)
    quantiles: dict[str, Quantile] = field(default_factory=dict)
