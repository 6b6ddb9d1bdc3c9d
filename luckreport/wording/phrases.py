"""The names of things, as plain text: axes, cases and verdicts."""

from luckreport.analysis.shown import Case
from luckreport.analysis.study import Study
from luckreport.families import BaseFamily
from luckreport.families.words import LifetimeWords
from luckreport.inference.verdict import Verdict
from luckreport.numerics.scales import ContrastScale
from luckreport.scenario.design_spec import Design
from luckreport.scenario.items import Contrast, Scenario
from luckreport.scenario.rows import BEFORE_DATA
from luckreport.wording import amounts
from luckreport.wording.rounding import exact

NO_DATA_YET = "Before any data"
VERDICTS: dict[str, str] = {
    Verdict.MET: "met",
    Verdict.NOT_MET: "not met",
    Verdict.UNDECIDED: "depends on the prior",
    Verdict.NONE: "",
}
_CONTRAST_AXES = {
    ContrastScale.DIFFERENCE: "{parameter}: {a} minus {b}",
    ContrastScale.RATIO: "{parameter}: {a} divided by {b}",
    ContrastScale.ODDS_RATIO: "odds ratio: {a} against {b}",
    ContrastScale.EFFICACY: "efficacy: {a} against {b}",
}


def verdict(word: str, of_system: bool = False) -> str:
    """A system's range may be due to its beta factors, and to no prior."""
    if of_system and word == Verdict.UNDECIDED:
        return "depends on the assumptions"
    return VERDICTS.get(word, word)


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def with_unit(words: str, unit: str) -> str:
    return f"{words} ({unit})" if unit else words


def axis(words: str, unit: str) -> str:
    return capital(with_unit(words, unit))


def parameter_axis(scenario: Scenario) -> str:
    parameter = scenario.family.parameter
    return axis(parameter.words, amounts.unit_of(scenario.family, parameter.unit_power).plural)


def y_axis(scenario: Scenario) -> str:
    family = scenario.family
    return axis(family.y_words, amounts.unit_of(family, family.y_unit_power).plural)


def observed_words(scenario: Scenario) -> str:
    """What τ / n is. With censoring it is no mean of observed lifetimes, and may exceed them all."""
    family = scenario.family
    if not family.y_is_readable:
        return "value"
    censored = any(data.pooled.timed.any() for data in scenario.datasets.values())
    return f"{family.total_words} per {family.event.singular}" if censored else family.y_words


def observed_axis(scenario: Scenario) -> str:
    family = scenario.family
    return axis(observed_words(scenario), amounts.unit_of(family, family.y_unit_power).plural)


def reliability_words(family: BaseFamily) -> str:
    """What the chance of no event yet is called."""
    return "Reliability" if family.event == LifetimeWords.event else "Survival"


def next_sample(scenario: Scenario, size: float) -> str:
    """Such as "the next 12 games", or "the next game"."""
    noun = scenario.family.size_noun
    return f"the next {noun.singular if size == 1 else noun.after(exact(size, 6))}"


def future(scenario: Scenario, size: float) -> str:
    """What a prediction is about."""
    family = scenario.family
    if family.predicts_mean and size != 1:
        return f"the mean of {next_sample(scenario, size)}"
    return f"{family.next_words} in {next_sample(scenario, size)}" if family.size_key else family.next_words


def future_axis(scenario: Scenario, size: float) -> str:
    family = scenario.family
    return axis(future(scenario, size).removeprefix("the "), "" if family.discrete else family.unit.plural)


def data_name(study: Study, row: int) -> str:
    """A group, or a dataset with all of its groups."""
    label = study.scenario.label("datasets", study.rows.dataset[row])
    return f"{label}: {study.rows.group[row]}" if study.rows.group[row] else label


def row_name(study: Study, row: int) -> str:
    if row == BEFORE_DATA:
        return NO_DATA_YET
    is_pool = study.rows.dataset[row] in study.rows.groups and not study.rows.group[row]
    return f"{data_name(study, row)}, pooled" if is_pool else data_name(study, row)


def case_name(study: Study, case: Case) -> str:
    return row_name(study, case.row) + (f": {case.component}" if case.component else "")


def arm_names(scenario: Scenario, contrast: Contrast) -> dict[str, str]:
    """By arm: its group, dataset or prior, whichever is the first to tell the two apart."""
    arms = contrast.arms
    datasets = {key: arm.dataset and scenario.label("datasets", arm.dataset) for key, arm in arms.items()}
    priors = {key: scenario.label("priors", arm.prior) for key, arm in arms.items()}
    groups = {key: arm.group for key, arm in arms.items()}
    if contrast.a.dataset != contrast.b.dataset:
        groups = {key: ": ".join(filter(None, [datasets[key], groups[key]])) for key in arms}
    for names in ({key: groups[key] or priors[key] for key in arms}, priors):
        if names["a"] != names["b"]:
            return names
    return {key: f"arm {key}" for key in arms}


def design_arms(scenario: Scenario, design: Design) -> dict[str, str]:
    """Those of its contrast, whose data so far may name them."""
    return arm_names(scenario, scenario.contrasts[design.contrast].with_data(design.given))


def sizes(scenario: Scenario, per_arm: tuple[float, ...]) -> str:
    """Such as "24 and 6 patients"."""
    return scenario.family.size_noun.after(" and ".join(exact(n, 6) for n in per_arm))


def outcome_axis(scenario: Scenario, arm: str = "") -> str:
    """What a design's boundaries are stated in: a count, or the mean of measurements."""
    family, whose = scenario.family, f" for {arm}" if arm else ""
    if family.discrete:
        return capital(family.event.plural if family.size_key else "total count") + whose
    return axis(f"observed {family.y_words}{whose}", amounts.unit_of(family, family.y_unit_power).plural)


def contrast_amounts(study: Study, contrast: Contrast) -> amounts.Amounts:
    if contrast.scale is ContrastScale.DIFFERENCE:
        return study.get(amounts.of_parameter).of_difference()
    return amounts.PLAIN if contrast.scale.is_ratio else amounts.PERCENT


def contrast_axis(study: Study, contrast: Contrast) -> str:
    names = arm_names(study.scenario, contrast)
    words = _CONTRAST_AXES[contrast.scale].format(parameter=study.family.parameter.words, **names)
    return axis(words, contrast_amounts(study, contrast).unit.plural)
