"""Reads a scenario and everything that it refers to."""

import json
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np

from luckreport import families, limits
from luckreport.datasets.read import read_dataset
from luckreport.datasets.sample import Dataset
from luckreport.families import BaseFamily, Registry
from luckreport.fields import Span, only_column
from luckreport.hashes import of_file
from luckreport.numerics.arrays import no_float_warnings
from luckreport.posteriors import posterior_set
from luckreport.priors.form import Context
from luckreport.priors.region import PriorSet
from luckreport.priors.space import PriorSpace, prior_space
from luckreport.scenario.designs import Stated, design
from luckreport.scenario.document import YamlFile, data_files, read_document
from luckreport.scenario.items import Quantile, Question, Scenario
from luckreport.scenario.overlap import refuse_shared_rows
from luckreport.scenario.pairing import only_for_assurance, pair_priors
from luckreport.scenario.problems import Problems
from luckreport.scenario.questions import contrast, question
from luckreport.scenario.rows import POOL, RowIndex
from luckreport.scenario.spec import ConfigSpec, ScenarioSpec, WordsSpec
from luckreport.scenario.unit import Unit

T = TypeVar("T")
_SECTIONS = ("priors", "datasets", "questions", "contrasts", "designs")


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


class Opened(NamedTuple):
    """A scenario whose keys are yet to be checked."""

    problems: Problems
    name: str
    folder: Path
    own_hash: dict[str, str]  # if it is a file

    def hashes(self) -> dict[str, str]:
        files = data_files(self.problems.document.data)
        return self.own_hash | {_public(file): of_file(self.folder / file) for file in dict.fromkeys(files)}

    def source(self) -> dict[str, Any]:
        return dict(_without_folders(self.problems.document.data))


def opened(source: Path | Mapping[str, Any]) -> Opened:
    if isinstance(source, Path):
        problems = Problems(source.name, read_document(source))
        return Opened(problems, source.stem, source.parent, {source.name: of_file(source)})
    return Opened(Problems("scenario", YamlFile(as_plain(source))), "scenario", Path(), {})


def load_scenario(
    source: Path | Mapping[str, Any], config: ConfigSpec, plugins: Registry | None = None
) -> Scenario:
    """Raises one `LuckError` that lists every fault found."""
    return build(opened(source), config, plugins)


def as_plain(source: Mapping[str, Any]) -> Any:
    """With lists for arrays, Series and DataFrames of one column, as a YAML file would hold them."""

    def plain(value: Any) -> Any:
        value = only_column(value)
        return value.tolist() if hasattr(value, "tolist") else str(value)

    return json.loads(json.dumps(source, default=plain))


@no_float_warnings
def build(file: Opened, config: ConfigSpec, plugins: Registry | None) -> Scenario:
    problems, name, folder, _ = file
    spec, raw = problems.validate(ScenarioSpec), problems.document.data
    names = {key: list(raw[key]) if isinstance(raw.get(key), dict) else [] for key in _SECTIONS}
    family = _family(problems, spec, plugins)
    if not names["priors"]:
        problems.add(("priors",), "Give at least one prior, such as wide: {n0: [1, 8], y0: [0.2, 0.4]}.")
    if (pairs := len(spec.priors) * max(len(spec.datasets), 1)) > limits.PRIORS_BY_DATASETS:
        problems.add(
            ("priors",), f"Priors × datasets is {pairs:,}; the limit is {limits.PRIORS_BY_DATASETS:,}."
        )
        raise problems.error()

    def each(section: str, make: Callable[[Any], T]) -> dict[str, T]:
        made = {}
        for key, item in getattr(spec, section).items():
            with problems.at(section, key):
                made[key] = make(item)
        return made

    datasets = each("datasets", lambda item: read_dataset(item, family, folder))
    context = Context(family, _space(problems, spec, family, datasets), folder, partial(medians, family))
    categories = context.space.categories
    rows = (
        len(spec.priors) * sum(len(data.group_names) for data in datasets.values()) * max(len(categories), 1)
    )
    if rows > limits.PRIORS_BY_GROUPS:
        problems.add(("datasets",), f"Priors × groups is {rows:,}; the limit is {limits.PRIORS_BY_GROUPS:,}.")
    priors = each("priors", lambda item: item.build(context))
    asked = each("questions", lambda item: question(item, family, categories))
    questions = {name: own for name, own in asked.items() if isinstance(own, Question)}
    quantiles = {name: own for name, own in asked.items() if isinstance(own, Quantile)}
    names["questions"] = [name for name in names["questions"] if name not in quantiles]  # none can be a rule
    contrasts = each("contrasts", lambda item: contrast(item, family, names, datasets))
    stated = Stated(names, priors, datasets, questions, contrasts)
    designs = each("designs", lambda item: design(item, family, stated))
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
    levels = list(dict.fromkeys(spec.level or config.level))
    alpha = spec.conflict_alpha or config.conflict_alpha
    interval = spec.interval or config.interval
    items = {(section, key): item for section in _SECTIONS for key, item in getattr(spec, section).items()}
    resolved = file.source() | {
        "parameter": family.parameter_name,
        "level": levels,
        "interval": interval,
        "conflict_alpha": alpha,
    }
    return Scenario(
        id=name,
        title=spec.title or name,
        description=spec.description,
        family=family,
        unit=spec.unit,
        levels=levels,
        alpha=alpha,
        interval=interval,
        detail=spec.detail or config.detail,
        categories=categories,
        units={prior: _unit(prior, family, priors[prior], index) for prior in priors},
        hopes=hopes,
        datasets=datasets,
        questions=questions,
        quantiles=quantiles,
        contrasts=contrasts,
        designs=designs,
        rows=index,
        labels={key: item.label for key, item in items.items()},
        notes={key: item.note for key, item in items.items()},
        source=resolved,
        hashes=file.hashes() | family.plugin,
    )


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


def _family(problems: Problems, spec: ScenarioSpec, plugins: Registry | None) -> BaseFamily:
    with problems.at():
        families.find(spec.family, plugins)
        if not problems.touches("known", "parameter"):
            histories = [history for form in spec.priors.values() for history in form.histories()]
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


def _public(file: str) -> str:
    """A report shows relative paths as written, and no folder of an absolute one."""
    path = PureWindowsPath(file)
    return path.name if path.anchor else file


def _without_folders(data: Any) -> Any:
    if isinstance(data, dict):
        inner = {key: _without_folders(item) for key, item in data.items()}
        return inner | {"file": _public(data["file"])} if isinstance(data.get("file"), str) else inner
    return [_without_folders(item) for item in data] if isinstance(data, list) else data
