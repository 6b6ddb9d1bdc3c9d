"""Reads a scenario of components, or an ordinary one whose priors name columns."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from luckreport import limits
from luckreport.datasets.read import read_dataset
from luckreport.datasets.sample import NO_DATA, Dataset
from luckreport.errors import InputError
from luckreport.families import Registry
from luckreport.numerics.arrays import no_float_warnings
from luckreport.posteriors import posterior_set
from luckreport.priors.form import Context
from luckreport.scenario import load
from luckreport.scenario.column_priors import ColumnPrior, columns_in
from luckreport.scenario.components import (
    SUCCESS_KEYS,
    as_failures,
    components_of,
    context_of,
    counts_successes,
    data_of,
)
from luckreport.scenario.items import Scenario
from luckreport.scenario.opening import Opened, opened
from luckreport.scenario.overlap import refuse_shared_rows
from luckreport.scenario.plant import Component, Plant
from luckreport.scenario.plant_spec import ColumnPriorsSpec, ComponentSpec, PlantSpec
from luckreport.scenario.problems import Problems
from luckreport.scenario.questions import known
from luckreport.scenario.rows import POOL
from luckreport.scenario.spec import ConfigSpec
from luckreport.scenario.structures import system
from luckreport.systems.failures import Failures, failures_of


def load_any(
    source: Path | Mapping[str, Any], config: ConfigSpec, plugins: Registry | None = None
) -> Scenario | Plant:
    """A scenario of either kind. Raises one `LuckError` that lists every fault found."""
    file = opened(source)
    raw = file.problems.document.data
    if isinstance(raw, dict) and ("components" in raw or "systems" in raw):
        return _of_components(file, config, plugins)
    if isinstance(raw, dict) and _has_column_priors(raw):
        return _of_groups(file, config, plugins)
    return load.build(file, config, plugins)


def _has_column_priors(raw: Mapping[str, Any]) -> bool:
    def entries(section: str) -> list[dict[str, Any]]:
        listed = raw[section].values() if isinstance(raw.get(section), dict) else ()
        return [entry for entry in listed if isinstance(entry, dict)]

    has_groups = any(data.get("file") and data.get("by") for data in entries("datasets"))
    return has_groups and any(map(columns_in, entries("priors")))


@no_float_warnings
def _of_components(file: Opened, config: ConfigSpec, plugins: Registry | None) -> Plant:
    problems = file.problems
    spec = problems.validate(PlantSpec)
    if not spec.components and not problems.faults:
        problems.add(("components",), "Give at least one component, with its family and its prior.")
    plant = Plant(**vars(file.heading(spec, config)))
    by_name: dict[str, Component] = {}
    for name, entry in spec.components.items():
        with problems.at("components", name):
            for component in _of_entry(problems, plant, name, entry, file.folder, plugins):
                if (other := by_name.setdefault(component.name, component)) is not component:
                    advice = "Rename one, or give each entry its own rows with where."
                    raise InputError(f"'{other.dataset}' has a component '{component.name}' too. {advice}")
    plant.components = list(by_name.values())
    _check_count(problems, plant, "components")
    problems.check()  # a system would only add that a faulty component is unknown

    @cache
    def failures(name: str) -> Failures:
        own = by_name[name]
        posteriors = posterior_set(own.prior, own.family, own.sample or NO_DATA).component()
        try:
            if not posteriors.proper():
                raise InputError("Its prior is improper, and the data do not mend that. Give a proper prior.")
            return failures_of(own.family, posteriors)
        except InputError as error:
            raise InputError(f"'{name}' cannot be part of a system. {error}") from None

    for name, stated in spec.systems.items():
        with problems.at("systems", name):
            plant.systems[name] = system(stated, by_name, failures)
    return _finished(problems, plant)


def _of_entry(
    problems: Problems, plant: Plant, name: str, entry: ComponentSpec, folder: Path, plugins: Registry | None
) -> list[Component]:
    keys = set(entry.model_fields_set)
    family = load.family_of(entry, plant.unit, keys, plugins)
    if is_turned := counts_successes(family, keys):
        keys -= SUCCESS_KEYS
        of_failures = entry.words.model_copy(
            update={"event": [], "parameter": []}
        )  # its own are of successes
        entry = entry.model_copy(update={"words": of_failures})
    if family.y_domain == (0, 1):  # here always the chance to fail
        family = load.family_of(entry, plant.unit, keys | {"failures"}, plugins)
    elif family.discrete and not entry.words.event:  # so that a rate of events is one of failures
        of_failures = entry.words.model_copy(update={"event": ["failure"]})
        family = load.family_of(entry.model_copy(update={"words": of_failures}), plant.unit, keys, plugins)
    context = context_of(family, folder)
    if data := data_of(entry, family, folder):
        plant.datasets[name] = data
        if is_turned:
            as_failures(data)
            plant.from_successes.append(name)
    components = list(components_of(name, entry.prior, name, entry, data, context))
    histories = components[0].form.histories()
    if any(counts_successes(family, history.model_fields_set) for history in histories):
        raise InputError(
            "A component's parameter is its chance to fail. Count the earlier failures.", "prior"
        )
    own_data = {name: data} if data else {}
    refuse_shared_rows(
        problems, context, {name: histories}, own_data, {}, {(name, POOL): [name]}, "components"
    )
    return components


@no_float_warnings
def _of_groups(file: Opened, config: ConfigSpec, plugins: Registry | None) -> Plant:
    problems = file.problems
    spec = problems.validate(ColumnPriorsSpec)
    for section in (section for section in ("contrasts", "designs") if getattr(spec, section)):
        advice = "State the priors that they need with numbers, in a scenario of their own."
        problems.add((section,), f"With a prior from columns, a scenario takes no {section}. {advice}")
    problems.check()
    plant = Plant(**vars(file.heading(spec, config)), priors=list(spec.priors))
    family = load.shared_family(problems, spec, plugins)
    with problems.at():
        context = context_of(family, file.folder)
    problems.check()
    for name, data in spec.datasets.items():
        with problems.at("datasets", name):
            plant.datasets[name] = read_dataset(data, family, file.folder)
            plant.components += _under_priors(problems, spec, name, plant.datasets[name], context)
    _check_count(problems, plant, "datasets")
    plant.questions, plant.quantiles = load.read_questions(problems, spec, family, [])
    return _finished(problems, plant)


def _under_priors(
    problems: Problems, spec: ColumnPriorsSpec, name: str, data: Dataset, context: Context
) -> list[Component]:
    """By group, with its primary prior first. Data that are not in rows of a file meet no column."""
    stated = spec.datasets[name]
    has_columns = stated.file and stated.by is not None
    usable = [key for key, prior in spec.priors.items() if has_columns or not isinstance(prior, ColumnPrior)]
    by_group: dict[str, list[Component]] = {}
    for key in dict.fromkeys(stated.priors or usable or spec.priors):
        prior = spec.priors[known(key, "prior", spec.priors, "priors")]
        try:
            components = list(components_of(key, prior, name, stated, data, context))
        except InputError as error:
            if error.key[:1] != ("prior",):
                raise
            problems.add(("priors", key, *error.key[1:]), str(error))
            continue
        histories = {key: components[0].form.histories()}
        refuse_shared_rows(problems, context, histories, {name: data}, {}, {(name, POOL): [key]})
        for component in components:
            by_group.setdefault(component.group, []).append(component)
    return [component for own in by_group.values() for component in own]


def _check_count(problems: Problems, plant: Plant, section: str) -> None:
    if (count := len(plant.components)) > limits.COMPONENTS:
        problems.add(
            (section,), f"Found {count:,} priors with data of their own; the limit is {limits.COMPONENTS:,}."
        )


def _finished(problems: Problems, plant: Plant) -> Plant:
    problems.check()
    for data in plant.datasets.values():
        data.footprint = None
    plant.source |= {"level": plant.levels, "conflict_alpha": plant.alpha}
    for family in {component.family for component in plant.components}:
        plant.hashes |= family.plugin
    return plant
