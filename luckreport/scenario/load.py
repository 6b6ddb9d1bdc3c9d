"""Reads a scenario and everything that it refers to."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from luckreport import families, limits
from luckreport.datasets.read import read_dataset
from luckreport.datasets.sample import Dataset
from luckreport.families import BaseFamily, Registry
from luckreport.fields import Span
from luckreport.numerics.arrays import no_float_warnings
from luckreport.posteriors import posterior_set
from luckreport.priors.form import Context, Form
from luckreport.priors.sets import PriorSet
from luckreport.priors.space import PriorSpace, prior_space
from luckreport.scenario.designs import Stated, design
from luckreport.scenario.document import YamlFile, read_document
from luckreport.scenario.items import Quantile, Question, Scenario
from luckreport.scenario.opening import SECTIONS, Opened, opened
from luckreport.scenario.overlap import refuse_shared_rows
from luckreport.scenario.pairing import only_for_assurance, pair_priors
from luckreport.scenario.problems import Problems
from luckreport.scenario.questions import contrast, question
from luckreport.scenario.rows import POOL, RowIndex
from luckreport.scenario.spec import ConfigSpec, ScenarioSpec, WordsSpec
from luckreport.scenario.unit import Unit


def load_config(paths: Sequence[Path], overrides: Mapping[str, Any] | None = None) -> ConfigSpec:
    """The project's settings. A key in a later file, or in `overrides`, replaces the earlier one."""
    given: dict[str, Any] = {}
    sources = [(path.name, read_document(path)) for path in paths]
    for name, document in [*sources, ("the configuration", YamlFile(dict(overrides or {})))]:
        problems = Problems(name, document)
        problems.validate(ConfigSpec)
        problems.check()
        given |= document.data or {}
    return ConfigSpec.model_validate(given)


def load_scenario(
    source: Path | Mapping[str, Any], config: ConfigSpec, plugins: Registry | None = None
) -> Scenario:
    """Raises one `LuckError` that lists every fault found."""
    return build(opened(source), config, plugins)


@no_float_warnings
def build(file: Opened, config: ConfigSpec, plugins: Registry | None) -> Scenario:
    problems, folder = file.problems, file.folder
    spec, raw = problems.validate(ScenarioSpec), problems.document.data
    names = {key: list(raw[key]) if isinstance(raw.get(key), dict) else [] for key in SECTIONS}
    family = shared_family(problems, spec, plugins)
    if not names["priors"]:
        problems.add(("priors",), "Give at least one prior, such as wide: {n0: [1, 8], y0: [0.2, 0.4]}.")
    if (pairs := len(spec.priors) * max(len(spec.datasets), 1)) > limits.PRIORS_BY_DATASETS:
        problems.add(
            ("priors",), f"Priors × datasets is {pairs:,}; the limit is {limits.PRIORS_BY_DATASETS:,}."
        )
        raise problems.error()

    datasets = problems.each("datasets", spec.datasets, lambda item: read_dataset(item, family, folder))
    context = Context(family, _space(problems, spec, family, datasets), folder, partial(medians, family))
    categories = context.space.categories
    rows = (
        len(spec.priors) * sum(len(data.group_names) for data in datasets.values()) * max(len(categories), 1)
    )
    if rows > limits.PRIORS_BY_GROUPS:
        problems.add(("datasets",), f"Priors × groups is {rows:,}; the limit is {limits.PRIORS_BY_GROUPS:,}.")
    priors = problems.each("priors", spec.priors, lambda item: item.build(context))
    questions, quantiles = read_questions(problems, spec, family, categories)
    names["questions"] = [name for name in names["questions"] if name not in quantiles]  # none can be a rule
    contrasts = problems.each(
        "contrasts", spec.contrasts, lambda item: contrast(item, family, names, datasets)
    )
    stated = Stated(names, priors, datasets, questions, contrasts)
    designs = problems.each("designs", spec.designs, lambda item: design(item, family, stated))
    for shared in sorted(questions.keys() & contrasts.keys()):
        problems.add(("contrasts", shared), f"A question is also named '{shared}'. Rename one.")
    pairing = pair_priors(problems, spec, names, contrasts, designs)
    for (dataset, group), own in pairing.items():
        for prior in own if group is POOL and dataset in datasets else ():
            with problems.at("priors", prior):
                if prior in priors:
                    context.space.check_data(priors[prior], dataset, datasets[dataset].pooled)
    histories = {name: spec.priors[name].histories() for name in priors}
    refuse_shared_rows(problems, context, histories, datasets, contrasts, pairing)
    problems.check()
    for data in datasets.values():
        data.footprint = None

    hopes = {prior: priors.pop(prior) for prior in sorted(only_for_assurance(spec, contrasts, designs))}
    index = RowIndex(datasets, list(priors), pairing, len(categories))
    heading, interval = file.heading(spec, config), spec.interval or config.interval
    heading.source |= {
        "parameter": family.parameter_name,
        "level": heading.levels,
        "interval": interval,
        "conflict_alpha": heading.alpha,
    }
    heading.hashes |= family.plugin
    return Scenario(
        **vars(heading),
        family=family,
        interval=interval,
        categories=categories,
        units={prior: _unit(prior, family, priors[prior], index) for prior in priors},
        hopes=hopes,
        datasets=datasets,
        questions=questions,
        quantiles=quantiles,
        contrasts=contrasts,
        designs=designs,
        rows=index,
    )


def read_questions(
    problems: Problems, spec: ScenarioSpec, family: BaseFamily, categories: list[str]
) -> tuple[dict[str, Question], dict[str, Quantile]]:
    asked = problems.each("questions", spec.questions, lambda item: question(item, family, categories))
    questions = {name: own for name, own in asked.items() if isinstance(own, Question)}
    return questions, {name: own for name, own in asked.items() if isinstance(own, Quantile)}


def medians(family: BaseFamily, prior: PriorSet) -> Span:
    return Span(*posterior_set(prior, family).component().quantile(0.5).ends)


def _unit(name: str, family: BaseFamily, prior: PriorSet, index: RowIndex) -> Unit:
    rows = index.updating(name, np.arange(len(index)))
    sample = index.sample if len(rows) == len(index) else index.sample.take(rows)  # shared, to save memory
    return Unit(name, family, prior, sample, rows)


class StatesFamily(Protocol):
    family: str
    parameter: str | None
    known: dict[str, float]
    words: WordsSpec


def family_of(spec: StatesFamily, unit: str, keys: Collection[str], plugins: Registry | None) -> BaseFamily:
    """For data that have these keys."""
    kind = families.find(spec.family, plugins).for_data(keys).for_known(spec.known)
    family: BaseFamily = kind(spec.parameter, spec.known)
    family.speak_as_data_do(keys)
    family.speak_of(spec.words.observation, spec.words.event, spec.words.parameter, unit)
    return family


def shared_family(problems: Problems, spec: ScenarioSpec, plugins: Registry | None) -> BaseFamily:
    """The one of all the scenario's data, with those in its priors. Nothing can be checked without it."""
    with problems.at():
        families.find(spec.family, plugins)
        if not problems.touches("known", "parameter"):
            forms = (prior for prior in spec.priors.values() if isinstance(prior, Form))
            histories = [history for form in forms for history in form.histories()]
            keys = {key for data in (*spec.datasets.values(), *histories) for key in data.model_fields_set}
            return family_of(spec, spec.unit, keys, plugins)
    raise problems.error()


def _space(
    problems: Problems, spec: ScenarioSpec, family: BaseFamily, datasets: Mapping[str, Dataset]
) -> PriorSpace:
    """Its categories are those of the first prior that names any; otherwise those in the data."""
    named = next(filter(None, (form.categories() for form in spec.priors.values())), [])
    in_data = list(dict.fromkeys(name for data in datasets.values() for name in data.categories))
    with problems.at("priors"):
        space = prior_space(family, named or in_data)
        for name, data in datasets.items():
            with problems.at("datasets", name):
                data.align(space.categories)
        return space
    raise problems.error()
