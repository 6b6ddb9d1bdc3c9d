"""Components in batches. Each batch is an ordinary study of one array of sets, with a group for each."""

from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from luckreport.analysis import evidence
from luckreport.analysis.fit import Interval
from luckreport.analysis.study import Remembering, Study
from luckreport.datasets.sample import NO_DATA, Dataset, Sample
from luckreport.numerics.arrays import Array
from luckreport.priors.stack import likeness, stacked
from luckreport.scenario.items import Scenario
from luckreport.scenario.plant import Component, Plant
from luckreport.scenario.rows import OTHERS, POOL, RowIndex
from luckreport.scenario.unit import Unit
from luckreport.search.bounds import Bounds

_NAME = "batch"  # of its one prior and its one dataset


class ComponentKeys(NamedTuple):
    """In place of a record's `Keys`, since a batch may hold several named priors."""

    prior: Array
    dataset: Array
    group: Array
    component: str = ""


class Batch:
    """Each component has a row `before` its data and one `after`. Without data, the two are equal."""

    def __init__(self, plant: Plant, places: Sequence[int]) -> None:
        self.places = np.array(places)  # among the plant's components
        self.components = [plant.components[place] for place in places]
        count, first = len(places), self.components[0]
        samples = [own.sample or NO_DATA for own in self.components] + [NO_DATA] * count
        groups = Sample(*map(np.array, zip(*samples, strict=True)))
        nothing = groups.take([-1])
        data = Dataset(nothing, groups, [str(row) for row in range(2 * count)], nothing, [], in_order=False)
        rows = RowIndex({_NAME: data}, [_NAME], {(_NAME, POOL): [_NAME], (_NAME, OTHERS): [_NAME]})
        self.after, self.before = np.split(rows.groups[_NAME], 2)
        owner = np.zeros(len(rows), int)
        owner[self.after] = owner[self.before] = np.arange(count)
        prior = stacked([own.prior for own in self.components]).take(owner)
        self.study = Study(
            Scenario(
                id=plant.id,
                title=plant.title,
                description="",
                family=first.family,
                unit=plant.unit,
                levels=plant.levels,
                alpha=plant.alpha,
                interval=Interval.CENTRAL,
                detail=plant.detail,
                categories=[],
                units={_NAME: Unit(_NAME, first.family, prior, rows.sample, np.arange(len(rows)))},
                datasets={_NAME: data},
                questions=plant.questions,
                quantiles=plant.quantiles,
                contrasts={},
                designs={},
                hopes={},
                rows=rows,
                labels=plant.labels,
                notes={},
                source={},
                hashes={},
            )
        )
        self.fit = self.study.fit(_NAME)
        self.has_data = np.array([own.sample is not None for own in self.components])

    def answer(self, question: str) -> Bounds:
        return self.study.answers[_NAME, question]

    def quantile(self, question: str) -> Bounds:
        return self.study.quantiles[_NAME, question]

    def log_occam(self) -> Bounds:
        return self.study.get(evidence.log_occam)[_NAME]

    def keys(self, chosen: Array, after_data: bool) -> ComponentKeys:
        """Of some components in the usual tables. Before data, only a prior from columns names its group."""
        own = [self.components[place] for place in chosen]
        prior, dataset, group = np.empty((3, len(own)), dtype=object)
        prior[:] = [each.prior_name for each in own]
        dataset[:] = [each.dataset if after_data else "" for each in own]
        group[:] = [each.group if after_data or each.columns else "" for each in own]
        return ComponentKeys(prior, dataset, group)

    @cached_property
    def ess(self) -> Bounds:
        """Of the `distinct_priors`."""
        return self.fit.posteriors(self.before[self.distinct_priors]).ess()

    @cached_property
    def distinct_priors(self) -> Array:
        """The first component that has each."""
        first = {_prior_key(own): place for place, own in reversed(list(enumerate(self.components)))}
        return np.sort(list(first.values()))


def _prior_key(component: Component) -> tuple[str, ...]:
    return (component.prior_name, component.dataset, component.group)[: 3 if component.columns else 1]


class PlantStudy(Remembering):
    def __init__(self, scenario: Plant) -> None:
        super().__init__()
        self.scenario = scenario

    @cached_property
    def batches(self) -> list[Batch]:
        alike: dict[Hashable, list[int]] = {}
        for place, own in enumerate(self.scenario.components):
            family = own.family
            model = type(family), family.parameter_name, tuple(family.known.items())
            records = None if family.has_statistic else family  # only it knows what its samples hold
            alike.setdefault((model, records, likeness(own.prior)), []).append(place)
        return [Batch(self.scenario, places) for places in alike.values()]

    def gathered(self, by_batch: Sequence[Array]) -> Array:
        """In the order of the components, along the last axis."""
        order = np.argsort(np.concatenate([batch.places for batch in self.batches]))
        return np.concatenate(by_batch, axis=-1)[..., order]
