"""Checks what a scenario asks: its questions and contrasts."""

import math
from collections.abc import Collection, Mapping

from luckreport import limits
from luckreport.datasets.sample import Dataset
from luckreport.errors import InputError, suggest
from luckreport.families import BaseFamily, Family
from luckreport.families.base import check_within
from luckreport.numerics.events import Event
from luckreport.scenario.items import ArmChoice, Contrast, Question
from luckreport.scenario.spec import ArmSpec, ContrastSpec, QuestionSpec

Names = Mapping[str, Collection[str]]  # by section; entries with errors of their own count too


def known(name: str, what: str, names: Collection[str], *key: str) -> str:
    if name not in names:
        raise InputError(f"There is no {what} '{name}'. {suggest(name, names)}", *key)
    return name


def one_of(spec: object, first: str, second: str) -> str:
    given = [key for key in (first, second) if getattr(spec, key) is not None]
    if len(given) != 1:
        raise InputError(f"Give either {first} or {second}.")
    return given[0]


def _check_event(
    event: Event, domain: tuple[float, float], what: str, key: str, discrete: bool = False
) -> None:
    if event.lower == event.upper and not discrete:
        raise InputError(
            f"{what.capitalize()} is continuous, so one value has probability 0. Ask for a range.", key
        )
    for end in filter(math.isfinite, event.ends):
        check_within(end, domain, what, key, closed=True)
    if discrete and event.counts()[0] > event.counts()[1]:
        raise InputError(f"The event holds no whole number, but {what} is a count.", key)


def question(spec: QuestionSpec, family: BaseFamily, categories: list[str]) -> Question:
    key = one_of(spec, "parameter", "next")
    asked = getattr(spec, key)
    if bool(asked.category) != bool(categories):
        advice = "Add category." if categories else "category is for the categorical family. Remove it."
        raise InputError(advice, key)
    chosen = {
        categories.index(known(name, "category", categories, key, "category")) for name in asked.category
    }
    event, size = asked.event(), None
    if spec.next is None:
        _check_event(event, family.parameter.domain, f"the {family.parameter.words}", key)
    else:
        size, most = 1.0, math.inf
        for name in ("trials", "exposure"):
            if (given := getattr(asked, name)) is not None:
                if name != family.size_key:
                    raise InputError(f"The {family.name} family takes no {name} here. Remove it.", key, name)
                size = float(given)
        if family.size_key == "trials":
            check_within(size, (1, limits.FUTURE_TRIALS), "trials", key, "trials", closed=True)
            most = size
        if 1 < most < math.inf and (share := next((end for end in event.ends if 0 < end < 1), None)):
            advice = f"For that share of {size:g} trials, write {share * size:g}."
            raise InputError(f"Found {share:g}, but the event is about a count. {advice}", key)
        if beyond := [end for end in event.ends if most < end < math.inf]:
            advice = f"With trials: {size:g}, it is at most {size:g}. Add or raise trials."
            raise InputError(f"Found {beyond[0]:g} for {family.next_words}. {advice}", key)
        _check_event(
            event, (0.0 if family.discrete else -math.inf, math.inf), family.next_words, key, family.discrete
        )
    return Question(event, size, tuple(sorted(chosen)), spec.threshold)


def _arm(spec: ArmSpec, key: str, names: Names, datasets: Mapping[str, Dataset]) -> ArmChoice:
    known(spec.prior, "prior", names["priors"], key, "prior")
    if spec.dataset is not None:
        known(spec.dataset, "dataset", names["datasets"], key, "dataset")
    elif spec.group is not None:
        raise InputError("A group belongs to a dataset. Add dataset.", key, "group")
    if spec.group is not None and spec.dataset and spec.dataset in datasets:
        known(spec.group, "group", datasets[spec.dataset].group_names, key, "group")
    return ArmChoice(spec.prior, spec.dataset or "", spec.group or "")


def with_one_parameter(family: BaseFamily, what: str) -> Family:
    if not isinstance(family, Family):
        raise InputError(f"The {family.name} family has a vector parameter; {what} need a single one.")
    return family


def contrast(
    spec: ContrastSpec, family: BaseFamily, names: Names, datasets: Mapping[str, Dataset]
) -> Contrast:
    with_one_parameter(family, "contrasts")
    key = one_of(spec, "difference", "ratio")
    lower, upper = family.parameter.domain
    if key == "ratio" and lower < 0:
        raise InputError(
            f"The {family.parameter.words} can be negative, so it has no ratio. Use difference.", key
        )
    event = getattr(spec, key).event()
    _check_event(
        event, (0, math.inf) if key == "ratio" else (lower - upper, upper - lower), f"the {key}", key
    )
    a, b = _arm(spec.a, "a", names, datasets), _arm(spec.b, "b", names, datasets)
    if a.dataset and a.dataset == b.dataset and (a.group == b.group or not (a.group and b.group)):
        raise InputError(
            "Both arms use the same observations, but arms are independent. Give each its own.", "b"
        )
    return Contrast(a, b, key == "ratio", event, spec.threshold)
