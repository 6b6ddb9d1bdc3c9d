"""Pairs each row's prior with that row's data."""

from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path

from luckreport import limits
from luckreport.datasets.read import read_dataset
from luckreport.datasets.sample import Dataset, Sample
from luckreport.datasets.spec import DatasetSpec
from luckreport.errors import InputError, faults_under
from luckreport.families import BaseFamily
from luckreport.priors.form import Context, Form
from luckreport.priors.sets import PriorSet
from luckreport.priors.space import prior_space
from luckreport.scenario.column_priors import ColumnPrior, Stated, priors_by_group
from luckreport.scenario.load import medians
from luckreport.scenario.plant import Component

SUCCESS_KEYS = frozenset({"successes", "success"})
_OF_A_SOURCE = ("file", "sheet", "where", "decimal", "by")


def context_of(family: BaseFamily, folder: Path) -> Context:
    if family.value_kind == "label":
        raise InputError(
            f"A component has one parameter, and the {family.name} family has several. For one category "
            "against the rest, use binomial.",
            "family",
        )
    return Context(family, prior_space(family), folder, partial(medians, family))


def data_of(spec: DatasetSpec, family: BaseFamily, folder: Path) -> Dataset | None:
    """None for an entry that has only a prior, or only names its components."""
    stated = {key for key in DatasetSpec.model_fields if key in spec.model_fields_set} - {"label", "note"}
    if not stated or (spec.file and spec.by is not None and stated <= set(_OF_A_SOURCE)):
        return None
    return read_dataset(spec, family, folder)


def counts_successes(family: BaseFamily, keys: Collection[str]) -> bool:
    return family.y_domain == (0, 1) and not SUCCESS_KEYS.isdisjoint(keys)


def as_failures(data: Dataset) -> None:
    """Of successes in trials."""

    def turned(sample: Sample) -> Sample:
        return sample._replace(tau=sample.n - sample.tau)

    data.pooled, data.groups = turned(data.pooled), turned(data.groups)
    if data.trend:
        data.trend = data.trend._replace(z=-data.trend.z)


def components_of(
    prior_name: str,
    prior: Form | ColumnPrior,
    dataset: str,
    spec: DatasetSpec,
    data: Dataset | None,
    context: Context,
) -> Iterator[Component]:
    """One for each group, or else one named after the dataset. A fault of the prior is under "prior"."""
    samples = {"": data.pooled.take(0)} if data else {}
    if data and data.group_names:
        samples = {group: data.groups.take(place) for place, group in enumerate(data.group_names)}
    if len(samples) > limits.COMPONENTS:
        raise InputError(f"Found {len(samples):,} groups; the limit is {limits.COMPONENTS:,}.", "by")

    def build(form: Form) -> PriorSet:
        with faults_under("prior"):
            built = form.build(context)
            if data:
                context.space.check_data(built, dataset, data.pooled)
            return built

    if spec.file and spec.by is not None:
        by_group = priors_by_group(prior, spec, context, build)
    elif isinstance(prior, ColumnPrior):
        place, column = next(iter(prior.places.items()))
        advice = "If it is a column, add file, and by with the column that names each row."
        raise InputError(f"{column} is not a number. {advice}", "prior", *place)
    else:
        by_group = dict.fromkeys(samples or [""], Stated(prior, build(prior)))
    columns = prior.columns if isinstance(prior, ColumnPrior) else []
    for group, (form, built) in by_group.items():
        yield Component(
            name=group or dataset,
            label=group or spec.label or dataset,
            prior_name=prior_name,
            dataset=dataset,
            group=group,
            family=context.family,
            form=form,
            prior=built,
            columns=columns,
            sample=samples.get(group),
        )
