"""Checks what a scenario asks: its questions and contrasts."""

import math
from collections.abc import Collection, Mapping

from luckreport import limits
from luckreport.datasets.sample import Dataset
from luckreport.errors import InputError, suggest
from luckreport.families import BaseFamily, ConjugateFamily, Family
from luckreport.families.base import check_within
from luckreport.numerics.events import Event
from luckreport.numerics.scales import ContrastScale
from luckreport.scenario.items import ArmChoice, Contrast, Quantile, Question
from luckreport.scenario.spec import ArmSpec, ContrastSpec, NextEvent, QuestionSpec

Names = Mapping[str, Collection[str]]  # by section; entries with errors of their own count too


def known(name: str, what: str, names: Collection[str], *key: str) -> str:
    if name not in names:
        raise InputError(f"There is no {what} '{name}'. {suggest(name, names)}", *key)
    return name


def one_of(spec: object, *keys: str) -> str:
    given = [key for key in keys if getattr(spec, key) is not None]
    if len(given) != 1:
        first, last = ", ".join(keys[:-1]), keys[-1]
        raise InputError(f"Give {'either' if len(keys) == 2 else 'one of'} {first} or {last}.")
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


def _check_size_key(family: BaseFamily, name: str, key: str) -> None:
    taken = "n" if family.predicts_mean else family.size_key
    if name != taken:
        advice = f"Give the size as {taken}." if taken else "It predicts one observation at a time."
        raise InputError(f"The {family.name} family takes no {name} here. {advice}", key, name)


def question(spec: QuestionSpec, family: BaseFamily, categories: list[str]) -> Question | Quantile:
    if spec.quantile and not (spec.parameter or spec.next):
        spec = spec.model_copy(update={"next": NextEvent()})
    key = one_of(spec, "parameter", "next")
    asked = getattr(spec, key)
    has_event = any(map(math.isfinite, asked.event().ends))
    if spec.quantile and (has_event or spec.threshold):
        raise InputError(
            "A quantile is of future data, and has no event or threshold. Write {next: {exposure: 8760}, "
            "quantile: 95%}, and ask for a probability in a question of its own.",
            "quantile",
        )
    if not spec.quantile and not has_event:
        raise InputError("Give above, at_least, below, at_most or equals, or add quantile beside next.", key)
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
        family.require_observations("A prediction", key)
        size, most = 1.0, math.inf
        for name in ("trials", "exposure", "n"):
            if (given := getattr(asked, name)) is not None:
                _check_size_key(family, name, key)
                size = float(given)
        if asked.n is not None:
            check_within(size, (1, limits.FUTURE_TRIALS), "n", key, "n", closed=True)
        if family.size_key == "trials":
            check_within(size, (1, limits.FUTURE_TRIALS), "trials", key, "trials", closed=True)
            most = size
        if spec.quantile:
            return Quantile(spec.quantile, size, tuple(sorted(chosen)))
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
    if not family.has_statistic:
        raise InputError(
            f"{what.capitalize()} need exact failure times and, for a Weibull, a known shape. Plan the "
            "test in a scenario of its own, with known: {shape: ...} and without after and before."
        )
    if not isinstance(family, Family):
        raise InputError(f"The {family.name} family has a vector parameter; {what} need a single one.")
    return family


def _check_scale(scale: ContrastScale, family: BaseFamily) -> None:
    parameter = family.parameter
    if scale is ContrastScale.ODDS_RATIO and parameter.domain != (0, 1):
        others = "difference" if parameter.domain[0] < 0 else "difference, ratio or efficacy"
        message = f"The {parameter.words} is not a probability, so it has no odds ratio. Use {others}."
        raise InputError(message, scale.value)
    if scale is not ContrastScale.DIFFERENCE and parameter.domain[0] < 0:
        message = f"The {parameter.words} can be negative, so it has no {scale.words}. Use difference."
        raise InputError(message, scale.value)


def contrast(
    spec: ContrastSpec, family: BaseFamily, names: Names, datasets: Mapping[str, Dataset]
) -> Contrast:
    if not isinstance(family, ConjugateFamily):
        raise InputError(f"The {family.name} family has a vector parameter; contrasts need a single one.")
    scale = ContrastScale(one_of(spec, *ContrastScale))
    _check_scale(scale, family)
    key = scale.value
    event, domain = getattr(spec, key).event(), scale.domain(*family.parameter.domain)
    if scale is ContrastScale.EFFICACY and (beyond := [end for end in event.ends if 1 < end < math.inf]):
        hint = f" For a percentage, write {beyond[0]:g}% or {beyond[0] / 100:g}." if beyond[0] <= 100 else ""
        raise InputError(f"Found {beyond[0]:g}, but an efficacy is at most 1.{hint}", key)
    _check_event(event, domain, f"the {scale.words}", key)
    a, b = _arm(spec.a, "a", names, datasets), _arm(spec.b, "b", names, datasets)
    if a.dataset and a.dataset == b.dataset and (a.group == b.group or not (a.group and b.group)):
        raise InputError(
            "Both arms use the same observations, but arms are independent. Give each its own.", "b"
        )
    return Contrast(a, b, scale, event, spec.threshold)
