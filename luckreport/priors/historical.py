"""A prior from earlier data."""

import numpy as np

from luckreport.datasets.read import read_dataset
from luckreport.datasets.spec import DatasetSpec
from luckreport.datasets.studies import Studies, rows_are_studies, rows_used
from luckreport.errors import InputError, faults_under
from luckreport.priors.form import Context, Form
from luckreport.priors.region import Rectangle
from luckreport.priors.sets import PriorSet


class HistoricalForm(Form):
    """n0 is the earlier data's size and y0 their mean. With `by`, y0 spans the groups' means."""

    keys = ("historical",)
    for_categories = True

    historical: DatasetSpec

    def histories(self) -> list[DatasetSpec]:
        return [self.historical]

    def shape(self, context: Context) -> PriorSet:
        family, spec = context.family, self.historical
        with faults_under("historical"):
            data = read_dataset(spec, family, context.folder, by_row=rows_are_studies(spec))
            data.align(context.space.categories)
        studies = (
            Studies.of(data, named=spec.by is not None) if data.group_names and not data.categories else None
        )
        if spec.by is None:  # then its rows are pooled
            data.group_names = []
        n0 = float(data.pooled.n[0])
        groups = data.groups if data.group_names else data.pooled
        if n0 == 0 and data.pooled.tau.sum() > 0 and not data.group_names:  # time on test, with no failure
            return PriorSet(
                (Rectangle.point(0.0, float(data.pooled.tau[0])),), f"Earlier data, {data.source}"
            )
        if n0 == 0 or ((groups.n == 0) & (groups.tau.reshape(len(groups.n), -1).sum(axis=1) > 0)).any():
            which = "A group of the earlier data has" if n0 else "The earlier data have"
            raise InputError(
                f"{which} no {family.n_words}, and so no mean. Pool it with others.", "historical"
            )
        groups = groups.take(groups.n > 0)
        means = (groups.tau.T / groups.n).T
        lower, upper = means.min(axis=0), means.max(axis=0)
        if np.any((lower == upper) & np.isin(lower, family.y_domain)):
            raise InputError(
                "The earlier data never saw one of the outcomes, so alone they would make it impossible. "
                + context.space.with_jeffreys(data.pooled),
                "historical",
            )
        region = context.space.spanning(n0, means, groups)
        spanning = f", spanning the means of {len(means):,} groups" if data.group_names else ""
        return PriorSet((region,), f"Earlier data, {data.source}{spanning}", rows_used(data), studies=studies)
