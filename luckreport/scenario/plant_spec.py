"""The keys of a scenario in which each component has a prior of its own."""

from typing import Annotated, Any, Literal

from pydantic import Field

from luckreport import limits
from luckreport.datasets.spec import DatasetSpec
from luckreport.fields import Named, Number, Numbers, Parsed, Range, Share, Text, Texts
from luckreport.scenario.column_priors import PriorOrColumns
from luckreport.scenario.spec import Levels, Name, ScenarioSpec, SharedKeys, WordsSpec

# `structures.py` reads these, with messages that name the place of a fault inside them.
Tree = Annotated[Any, Parsed(lambda value: value, written=Text | dict[str, Any])]
Chains = Annotated[Any, Parsed(lambda value: value, written=list[list[Text]])]


class ComponentSpec(DatasetSpec):
    """One component or, with `by`, one for each group. The data may be left out."""

    family: Text
    parameter: Text | None = None
    known: dict[Text, Number] = {}
    words: WordsSpec = Field(default_factory=WordsSpec)
    prior: PriorOrColumns
    """Of any form. With `file` and `by`, any number in it may be the name of a column."""


class SystemSpec(Named):
    """A name is one physical unit wherever it appears."""

    works: Tree = None
    """A block diagram: series, parallel, and at_least with of."""
    fails: Tree = None
    """A fault tree: any, all, and at_least with of."""
    network: Chains = None
    """Chains of directed edges. It works if working units join `in` to `out`."""
    units: dict[Text, Texts] = {}
    """By component, the names of its units."""
    mission: Annotated[Numbers, Field(min_length=1, max_length=limits.MISSIONS)] | None = None
    """One or more times, in the scenario's unit."""
    common_cause: dict[Text, Range] = {}
    """By component, a beta factor or a range of them."""
    at_most: Share | None = None
    """A requirement on the chance of failure."""


Systems = Annotated[dict[Name, SystemSpec], Field(max_length=limits.SYSTEMS)]


class PlantSpec(SharedKeys):
    level: Levels = [0.9]
    interval: Literal["central"] = "central"
    components: dict[Name, ComponentSpec]
    systems: Systems = {}


class ColumnPriorsSpec(ScenarioSpec):
    """An ordinary scenario, one of whose priors names columns."""

    priors: dict[Name, PriorOrColumns]


class AnySpec(ScenarioSpec):
    """A luckreport scenario."""

    components: dict[Name, ComponentSpec] = {}
    """In place of family, priors and datasets: each has its own."""
    systems: Systems = {}
    """Built of the components."""
