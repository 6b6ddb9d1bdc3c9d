"""The names and numbers of components and systems, as plain text."""

import numpy as np

from luckreport.analysis.plant.components import failures_and_exposure
from luckreport.families import BaseFamily
from luckreport.families.words import Noun, is_rate
from luckreport.numerics.arrays import Array
from luckreport.scenario.plant import Component, Plant
from luckreport.wording import rounding
from luckreport.wording.amounts import NO_UNIT, Amounts, unit_of
from luckreport.wording.phrases import with_unit


def amounts_of(family: BaseFamily) -> Amounts:
    """Never percentages, so that all components read alike."""
    return Amounts(unit_of(family, family.parameter.unit_power))


def quantity_of(family: BaseFamily) -> str:
    """Such as "failure rate (per hour)"."""
    return with_unit(family.parameter.words, amounts_of(family).unit.plural)


def group_of(plant: Plant, component: Component) -> str:
    """In an ordinary scenario: with its dataset, if there are several."""
    if component.group and len(plant.datasets) > 1:
        return f"{plant.label('datasets', component.dataset)}: {component.label}"
    return component.label


def name_of(plant: Plant, component: Component) -> str:
    """In an ordinary scenario, with whatever else tells it from the others."""
    name = group_of(plant, component) if plant.priors else component.label
    return f"{name} ({plant.label('priors', component.prior_name)})" if len(plant.priors) > 1 else name


def record_of(component: Component, in_full: bool = False) -> str:
    """Such as "4 in 420 demands", or in full "4 failures in 420 demands"; empty without data."""
    family, sample = component.family, component.sample
    if not sample:
        return ""
    failures, exposure = failures_and_exposure(family, float(sample.n), float(sample.tau))
    if np.isnan(exposure):
        return family.size_noun.after(rounding.exact(sample.n, 7))
    noun = family.unit if family.censoring else family.size_noun
    amount = rounding.exact(exposure, 7)
    size = noun.after(amount) if noun.plural else f"a time of {amount}"
    count = rounding.exact(failures)
    return f"{family.event.after(count) if in_full else count} in {size}"


def time_unit(plant: Plant) -> Noun:
    return NO_UNIT if is_rate(plant.unit) else Noun.of_unit(plant.unit)


def mission(plant: Plant, time: float) -> str:
    """Such as "24 hours", or "a time of 24"."""
    unit, number = time_unit(plant), rounding.exact(time, 7)
    return unit.after(number) if unit.plural else f"a time of {number}"


def chance(ends: Array | tuple[float, float], at_most: float | None = None) -> str:
    """A chance of failure. Close to its requirement, it has the digits that show on which side it lies."""
    lower, upper = map(float, ends)
    gap = min(abs(end - at_most) for end in (lower, upper)) if at_most else np.inf
    if at_most and 1e-9 * at_most < gap < 0.1 * at_most:
        return rounding.span(lower, upper, min(upper, 100 * gap))
    return "0" if upper == 0 else rounding.probability(lower, upper)


def share_at_most(value: float) -> str:
    return f"{rounding.up(100 * value)}%"


def share(value: float) -> str:
    if 0 < value < 0.005 or 0.995 <= value < 1:
        return "under 1%" if value < 0.5 else "over 99%"
    return f"{100 * value:.0f}%"
