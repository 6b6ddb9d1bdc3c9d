"""The size that a rule needs for one truth, and how the rule behaves there."""

from typing import NamedTuple

import numpy as np

from luckreport.inference.designs.null import one_arm_nulls
from luckreport.inference.designs.one_arm import OneArm
from luckreport.inference.designs.one_arm_sizes import OneArmSurveyor
from luckreport.inference.designs.outcomes import Sizes
from luckreport.inference.designs.performance import Performance, Plan, VerdictRange, performance
from luckreport.inference.designs.sizes import Requirement, SizeSearch, Surveyor, search_sizes, tolerant
from luckreport.inference.designs.trial import Rule
from luckreport.inference.designs.two_arm_sizes import TwoArmSurveyor
from luckreport.numerics.arrays import Array


class SizeCurve(NamedTuple):
    """For a figure: the chances by the size of arm a, so close together in part that their teeth show."""

    truth: tuple[float, ...]
    needed: float  # nan if no size was sought, or none found
    n: Array
    power: Array
    risk: Array


class Recommendation(NamedTuple):
    """Sizes have an entry per arm. They are nan if there is none, and 0 where any exposure will do."""

    search: SizeSearch
    sizes: Sizes
    stable: Sizes
    for_power: Sizes
    first_breach: Sizes
    searched_to: Sizes
    largest: Sizes
    risk: float  # for two arms, with the control at its listed truth
    performance: Performance | None
    met: list[VerdictRange]  # for two arms, at the control's median outcome
    curve: SizeCurve | None


def recommend(
    rule: Rule, truth: Array, listed_sizes: Sizes, requirement: Requirement, with_curve: bool
) -> Recommendation:
    """`truth` has an entry per arm. Two arms keep the allocation of `listed_sizes`."""
    if isinstance(rule, OneArm):
        return _search(
            rule, truth, OneArmSurveyor(rule, truth[0], one_arm_nulls(rule)), requirement, with_curve
        )
    surveyor = TwoArmSurveyor(rule, truth, listed_sizes[1] / listed_sizes[0], requirement)
    advice = _search(rule, truth, surveyor, requirement, with_curve)
    # The chances at the size found come from the whole sets, and so test the shortlists once more.
    needed = tolerant(requirement, rule.family)
    if advice.performance and (
        advice.performance.verdicts.met[0] < needed.power or advice.risk > needed.alpha
    ):
        surveyor.drop_shortlists()
        return _search(rule, truth, surveyor, requirement, with_curve)
    return advice


def _curve(surveyor: Surveyor, truth: Array, first: float, centre: float, last: float) -> SizeCurve:
    """A sketch from `first` to `last`, with close sizes about `centre`: many if they are cheap."""
    points, whole = 3 * max(surveyor.branches, 6), surveyor.family.whole_n
    near = centre + (np.arange(points) - points // 3) * (1.0 if whole else 1.5 * centre / points)
    sizes = np.append(np.linspace(first, last, points // 2), near[(near >= first) & (near <= last)])
    sizes = np.unique(np.ceil(sizes) if whole else sizes)
    survey = surveyor.survey(sizes)
    return SizeCurve(tuple(truth), np.nan, sizes, survey.power.at, survey.risk.at)


def _around_answer(surveyor: Surveyor, truth: Array, search: SizeSearch) -> SizeCurve | None:
    centre = search.n_for_power if np.isnan(search.n) else search.n
    if not centre > surveyor.smallest:
        return None
    last = max(1.5 * centre, np.fmin(1.1 * search.n_stable, 3 * centre), 10 * surveyor.family.whole_n)
    return _curve(surveyor, truth, centre / 3, centre, min(last, surveyor.largest))._replace(needed=search.n)


def between_listed(rule: OneArm, truth: Array, sizes: list[Sizes]) -> SizeCurve:
    (first,), (last,) = min(sizes), max(sizes)
    return _curve(
        OneArmSurveyor(rule, truth[0], one_arm_nulls(rule)), truth, first, first + (last - first) / 3, last
    )


def _search(
    rule: Rule, truth: Array, surveyor: Surveyor, requirement: Requirement, with_curve: bool
) -> Recommendation:
    def per_arm(n: float) -> Sizes:
        return surveyor.sizes(0.0 if n == surveyor.smallest and not rule.family.whole_n else n)

    search = search_sizes(surveyor, requirement)
    sizes = surveyor.sizes(search.n)
    at_n = None if np.isnan(search.n) else performance(Plan(rule, truth[None]), sizes)
    risk = at_n.risk if at_n else np.nan
    met = at_n.final.ranges(True, at_n.final.typical_b) if at_n else []
    if at_n and at_n.drift:
        risk = float(at_n.drift.risks[at_n.drift.controls == truth[1]][0])
    return Recommendation(
        search=search,
        sizes=per_arm(search.n),
        stable=per_arm(search.n_stable),
        for_power=per_arm(search.n_for_power),
        first_breach=per_arm(search.first_breach),
        searched_to=per_arm(search.searched_to),
        largest=per_arm(search.largest),
        risk=risk,
        performance=at_n,
        met=met,
        curve=_around_answer(surveyor, truth, search) if with_curve else None,
    )
