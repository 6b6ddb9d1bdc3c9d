"""The names of things: axes, cases, events and verdicts."""

import math
from collections.abc import Iterable, Sequence

from luckreport.analysis.fit import Interval
from luckreport.analysis.shown import Case
from luckreport.analysis.study import Study
from luckreport.inference.verdict import Verdict
from luckreport.numerics.events import Event
from luckreport.scenario.items import ArmChoice, Contrast, Question, Scenario
from luckreport.scenario.rows import BEFORE_DATA
from luckreport.wording.rounding import exact

NO_DATA_YET = "Before any data"
VERDICTS: dict[str, str] = {
    Verdict.MET: "met",
    Verdict.NOT_MET: "not met",
    Verdict.UNDECIDED: "depends on the prior",
    Verdict.NONE: "",
}
INTERVALS = {Interval.HDI: "HDI", Interval.CENTRAL: "central interval"}


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def listing(items: Sequence[str], most: int = 4, word: str = "and") -> str:
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1:,} more"]
    return f"{', '.join(items[:-1])} {word} {items[-1]}" if len(items) > 1 else "".join(items)


def telling(kinds: Sequence[object], most: int) -> list[int]:
    """The places of the first few items, with the first of each kind always among them."""
    first_of_each = {kind: place for place, kind in reversed(list(enumerate(kinds)))}.values()
    places = dict.fromkeys([*first_of_each, *range(len(kinds))])
    return sorted(list(places)[: max(most, len(first_of_each))])


def counted(count: float, plural: str) -> str:
    """Such as "1 trial" or "2.5 units of exposure"."""
    first, *rest = plural.split(" ")
    return " ".join([exact(count, 6), first.removesuffix("s") if count == 1 else first, *rest])


def unit_of(scenario: Scenario, power: int) -> str:
    unit = scenario.unit
    if not unit or not power:
        return ""
    if power < 0:
        return unit if unit.startswith("per ") or "/" in unit or " per " in unit else f"1/{unit}"
    return unit if power == 1 else f"({unit})²" if not unit.isalpha() else f"{unit}²"


def _axis(words: str, unit: str) -> str:
    return capital(words) + (f" ({unit})" if unit else "")


def parameter_axis(scenario: Scenario) -> str:
    parameter = scenario.family.parameter
    return _axis(parameter.words, unit_of(scenario, parameter.unit_power))


def y_axis(scenario: Scenario) -> str:
    return _axis(scenario.family.y_words, unit_of(scenario, scenario.family.y_unit_power))


def observed_words(scenario: Scenario) -> str:
    """What τ / n is. With censoring it is no mean of observed lifetimes, and may exceed them all."""
    censored = any(data.pooled.timed.any() for data in scenario.datasets.values())
    return f"{scenario.family.total_words} per failure" if censored else scenario.family.y_words


def observed_axis(scenario: Scenario) -> str:
    return _axis(observed_words(scenario), unit_of(scenario, scenario.family.y_unit_power))


def future(scenario: Scenario, size: float) -> str:
    """What a prediction is about."""
    family = scenario.family
    if family.predicts_mean and size != 1:
        return f"the mean of the next {counted(size, family.n_words)}"
    return (
        f"{family.next_words} in the next {counted(size, family.n_words)}".replace("next 1 ", "next ")
        if family.size_key
        else family.next_words
    )


def future_axis(scenario: Scenario, size: float) -> str:
    return _axis(
        future(scenario, size).removeprefix("the "), "" if scenario.family.discrete else scenario.unit
    )


def data_name(study: Study, row: int) -> str:
    """A group, or a dataset with all of its groups."""
    label = study.scenario.label("datasets", study.rows.dataset[row])
    return f"{label}: {study.rows.group[row]}" if study.rows.group[row] else label


def row_name(study: Study, row: int) -> str:
    if row == BEFORE_DATA:
        return NO_DATA_YET
    is_pool = study.rows.dataset[row] in study.rows.groups and not study.rows.group[row]
    return f"{data_name(study, row)}, pooled" if is_pool else data_name(study, row)


def group_names(study: Study, rows: Iterable[int]) -> str:
    return listing([f"“{study.rows.group[row]}”" for row in rows])


def case_name(study: Study, case: Case) -> str:
    return row_name(study, case.row) + (f": {case.component}" if case.component else "")


def event_words(event: Event, unit: str = "") -> str:
    if event.lower == event.upper:
        return f"exactly {exact(event.lower)}"
    ends = [
        (event.lower, "at least" if event.includes_lower else "above"),
        (event.upper, "at most" if event.includes_upper else "below"),
    ]
    words = " and ".join(f"{word} {exact(end)}" for end, word in ends if math.isfinite(end))
    return f"{words} {f'({unit})' if unit.startswith('1/') else unit}".strip()


def question_words(scenario: Scenario, asked: Question) -> str:
    """A clause that says whether the event is about the parameter or about future data."""
    family = scenario.family
    names = listing([scenario.categories[i] for i in asked.categories], 6, "or")
    if asked.size is None:
        subject = f"the probability of {names}" if names else f"the {family.parameter.words}"
        return f"{subject} is {event_words(asked.event, unit_of(scenario, family.parameter.unit_power))}"
    subject = future(scenario, asked.size) + (f" that fall in {names}" if names else "")
    return f"{subject} is {event_words(asked.event, '' if family.discrete else scenario.unit)}"


def arm_words(scenario: Scenario, arm: ArmChoice) -> str:
    prior = scenario.label("priors", arm.prior)
    return f"{arm.group or scenario.label('datasets', arm.dataset)} under {prior}" if arm.dataset else prior


def contrast_axis(scenario: Scenario, contrast: Contrast) -> str:
    parameter = scenario.family.parameter
    if contrast.scale != "difference":
        return f"{contrast.scale.words.capitalize()} of the {parameter.words}, {contrast.scale.formula}"
    return _axis(f"difference in the {parameter.words}, a − b", unit_of(scenario, parameter.unit_power))


def contrast_words(scenario: Scenario, contrast: Contrast) -> str:
    parameter = scenario.family.parameter
    if contrast.scale != "difference":
        return f"the {contrast.scale.words}, {contrast.scale.formula}, is {event_words(contrast.event)}"
    unit = unit_of(scenario, parameter.unit_power)
    return f"the {parameter.words} in arm a minus that in arm b is {event_words(contrast.event, unit)}"
