"""The operating characteristics of a scenario's designs, and their tables."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from luckreport import progress
from luckreport.analysis.study import Study
from luckreport.datasets.sample import NO_DATA
from luckreport.errors import InputError
from luckreport.inference.designs.estimation import Estimation, estimation
from luckreport.inference.designs.looks import Monitoring
from luckreport.inference.designs.null import event_true
from luckreport.inference.designs.one_arm import Criterion, OneArm
from luckreport.inference.designs.outcomes import Sizes
from luckreport.inference.designs.performance import (
    Analysis,
    Performance,
    Plan,
    VerdictRange,
    performance,
)
from luckreport.inference.designs.recommend import Recommendation, SizeCurve, between_listed, recommend
from luckreport.inference.designs.sizes import Requirement
from luckreport.inference.designs.trial import Rule
from luckreport.inference.designs.two_arm import Comparison, TwoArm
from luckreport.numerics.arrays import Array, Values, array
from luckreport.posteriors import posterior_set
from luckreport.scenario.design_spec import Design


class AtSize(NamedTuple):
    sizes: Sizes
    performance: Performance | None  # None where the rule has no verdict
    estimation: Estimation | None  # for one arm


class Expectation(NamedTuple):
    """What a set of priors says of the truth. Each is (lower, upper)."""

    median: Array
    interval: Array


class Evaluation(NamedTuple):
    """All that is computed for one design."""

    truths: Array  # a row per listed truth, a column per arm
    event_true: Array
    listed: list[AtSize]
    recommended: dict[tuple[float, ...], Recommendation]  # by truth, where the event is true
    by_size: SizeCurve | None
    drawn_from: list[Expectation]  # per arm, for assurance

    @property
    def largest(self) -> Performance | None:
        """At the largest listed size that has a verdict."""
        sized = {entry.sizes: entry.performance for entry in self.listed if entry.performance}
        return sized[max(sized)] if sized else None


def rule_of(study: Study, design: Design) -> Rule:
    scenario, priors = study.scenario, study.scenario.priors
    so_far = tuple(study.rows.sample.take(study.rows.of(*data)) for data in design.given)
    if design.questions:
        asked = (scenario.questions[name] for name in design.questions)
        criteria = tuple(Criterion(own.event, own.size, own.threshold or 0.0) for own in asked)
        return OneArm(design.family, priors[design.prior], criteria, so_far or (NO_DATA,))
    comparisons = tuple(
        Comparison((priors[own.a.prior], priors[own.b.prior]), own.scale, own.event, own.threshold or 0.0)
        for own in (scenario.contrasts[name] for name in design.contrasts)
    )
    return TwoArm(design.family, comparisons, so_far or (NO_DATA, NO_DATA))


def _plan(study: Study, design: Design) -> Plan:
    rule = rule_of(study, design)
    drawn_priors = study.scenario.priors | study.scenario.hopes
    drawn_from = zip(design.assurance, rule.so_far, strict=False)
    return Plan(
        rule,
        truths=array(design.truths).reshape(-1, len(rule.so_far)),
        monitoring=Monitoring(design.looks, design.efficacy, design.futility, design.predictive),
        assurance=tuple(
            posterior_set(drawn_priors[name], design.family, data).component() for name, data in drawn_from
        ),
        smallest=min(design.sizes),
    )


def _at_size(study: Study, design: Design, plan: Plan, sizes: Sizes) -> AtSize:
    operating, estimates = performance(plan, sizes), None
    # Stopping early, and data so far, both change how an estimate behaves.
    if (
        operating
        and isinstance(plan.rule, OneArm)
        and design.truths
        and not design.looks
        and not design.given
    ):
        level, alpha = study.scenario.levels[0], study.scenario.alpha
        estimates = estimation(plan.rule, sizes[0], plan.truths[:, 0], level, alpha)
    return AtSize(sizes, operating, estimates)


def _evaluate(study: Study, design: Design) -> Evaluation:
    plan = _plan(study, design)
    listed = [_at_size(study, design, plan, sizes) for sizes in progress.counted(design.sizes, "size")]
    holds = event_true(plan.rule, plan.truths)
    recommended: dict[tuple[float, ...], Recommendation] = {}
    if design.power is not None:
        requirement = Requirement(design.power, design.alpha)
        targets = dict.fromkeys(truth for truth, true in zip(design.truths, holds, strict=True) if true)
        for truth in progress.counted(targets, "the least size for truth"):
            is_first = not recommended
            recommended[truth] = recommend(plan.rule, array(truth), design.sizes[0], requirement, is_first)
    by_size = next((advice.curve for advice in recommended.values()), None)
    is_plain = not (design.looks or design.given or recommended)
    if is_plain and isinstance(plan.rule, OneArm) and len(set(design.sizes)) > 2 and holds.any():
        by_size = between_listed(plan.rule, plan.truths[holds][0], design.sizes)
    level = study.scenario.levels[0]
    drawn_from = [Expectation(own.quantile(0.5).ends, own.central(level).ends) for own in plan.assurance]
    return Evaluation(plan.truths, holds, listed, recommended, by_size, drawn_from)


def evaluations(study: Study) -> dict[str, Evaluation]:
    by_name = {}
    for name, design in study.scenario.designs.items():
        try:
            with progress.step(f"design {name}"):
                by_name[name] = _evaluate(study, design)
        except InputError as error:
            raise InputError(f"designs.{name}: {error}") from None
    return by_name


def _per_arm(column: str, values: Array | tuple[float, ...]) -> dict[str, Values]:
    """A column for arm a, and one for arm b."""
    return {column: values[0], f"{column}_b": values[1] if len(values) > 1 else np.nan}


class Boundaries(NamedTuple):
    """The totals in arm a at which a trial stops at a look; for two arms, if b has `tau_b`. nan is none."""

    tau_b: float
    efficacy_from: float
    efficacy_to: float
    futility_at_most: float
    futility_at_least: float

    @classmethod
    def of(cls, look: Analysis) -> "Boundaries":
        efficacy, futility = (look.ranges(met, look.typical_b) for met in (True, False))
        lowest = look.possible[0]
        return cls(
            look.typical_b,
            *((efficacy[0].tau_from, efficacy[0].tau_to) if efficacy else (np.nan, np.nan)),
            next((region.tau_to for region in futility if region.tau_from <= lowest), np.nan),
            next((region.tau_from for region in futility[::-1] if region.tau_from > lowest), np.nan),
        )


class DesignRows(NamedTuple):
    design: str
    sizes: dict[str, Values]
    truths: dict[str, Values]
    event_true: Array
    p_met: Values
    p_undecided: Values
    p_not_met: Values
    estimation: Estimation | None
    expected_n: Values


class LookRows(NamedTuple):
    design: str
    sizes: dict[str, Values]
    truths: dict[str, Values]
    look: dict[str, Values]
    p_efficacy: Values
    p_futility: Values
    boundaries: Boundaries


class AssuranceRow(NamedTuple):
    design: str
    sizes: dict[str, Values]
    lower: float
    upper: float


class CurveRows(NamedTuple):
    design: str
    sizes: dict[str, Values]
    truths: dict[str, Values]
    p_met: Array
    p_undecided: Array


class PowerRows(NamedTuple):
    design: str
    truths: dict[str, Values]
    n: Array
    p_met: Array
    type_1_error: Array


class RiskRows(NamedTuple):
    design: str
    sizes: dict[str, Values]
    truth_b: Values
    type_1_error: Values


class BoundaryRow(NamedTuple):
    design: str
    sizes: dict[str, Values]
    verdict_range: VerdictRange
    look: dict[str, Values] | None = None


class SizeRow(NamedTuple):
    design: str
    power: float | None
    alpha: float
    truths: dict[str, Values]
    sizes: dict[str, Values]
    type_1_error: float
    largest_type_1_error: float
    n_stable: float
    first_breach: float
    limited_by: str
    n_for_power: float


def designs(study: Study) -> list[DesignRows]:
    records = []
    for name, evaluation in study.get(evaluations).items():
        truths = _per_arm("truth", evaluation.truths.T)
        for sizes, operating, estimates in evaluation.listed if len(evaluation.truths) else []:
            met, undecided, not_met = operating.verdicts if operating else (np.nan, np.nan, np.nan)
            n, holds = _per_arm("n", sizes), evaluation.event_true
            expected_n = operating.expected_n if operating else np.nan
            records.append(DesignRows(name, n, truths, holds, met, undecided, not_met, estimates, expected_n))
    return records


def _performances(study: Study) -> Iterator[tuple[str, dict[str, Values], Performance]]:
    """Each design and listed size that has a verdict."""
    for name, evaluation in study.get(evaluations).items():
        for sizes, operating, _ in evaluation.listed:
            if operating:
                yield name, _per_arm("n", sizes), operating


def design_looks(study: Study) -> list[LookRows]:
    """A design without truths has only its boundaries here."""
    records = []
    for name, n, operating in _performances(study):
        truths = study.get(evaluations)[name].truths
        for look in operating.looks:
            at, chances = _per_arm("truth", truths.T), (look.p_efficacy, look.p_futility)
            if not len(truths):
                at, chances = _per_arm("truth", (np.nan,)), (array(np.nan), array(np.nan))
            records.append(
                LookRows(
                    name, n, at, _per_arm("look", look.analysis.sizes), *chances, Boundaries.of(look.analysis)
                )
            )
    return records


def assurance(study: Study) -> list[AssuranceRow]:
    rows = []
    for name, evaluation in study.get(evaluations).items():
        for sizes, operating, _ in evaluation.listed if study.scenario.designs[name].assurance else []:
            ends = operating.assurance if operating and operating.assurance is not None else (np.nan, np.nan)
            rows.append(AssuranceRow(name, _per_arm("n", sizes), *ends))
    return rows


def design_power(study: Study) -> list[PowerRows]:
    return [
        PowerRows(name, _per_arm("truth", curve.truth), curve.n, curve.power, curve.risk)
        for name, evaluation in study.get(evaluations).items()
        if (curve := evaluation.by_size)
    ]


def design_curves(study: Study) -> list[CurveRows]:
    return [
        CurveRows(name, n, _per_arm("truth", curve.truths.T), curve.met, curve.undecided)
        for name, n, operating in _performances(study)
        for curve in operating.curves
    ]


def design_risks(study: Study) -> list[RiskRows]:
    """The type I error at each listed size; for two arms, by the control's truth."""
    records = []
    for name, evaluation in study.get(evaluations).items():
        for sizes, operating, _ in evaluation.listed:
            if operating and operating.drift:
                records.append(
                    RiskRows(name, _per_arm("n", sizes), operating.drift.controls, operating.drift.risks)
                )
            else:
                records.append(
                    RiskRows(name, _per_arm("n", sizes), np.nan, operating.risk if operating else np.nan)
                )
    return records


def design_boundaries(study: Study) -> list[BoundaryRow]:
    """The values of the statistic (in arm a) that give each verdict, at listed and recommended sizes."""
    records = []
    for name, evaluation in study.get(evaluations).items():
        by_size = {entry.sizes: entry.performance for entry in evaluation.listed}
        for advice in evaluation.recommended.values():
            by_size.setdefault(advice.sizes, advice.performance)
        for sizes, operating in by_size.items():
            n = _per_arm("n", sizes)
            for look in operating.analyses[:-1] if operating else []:
                records += [BoundaryRow(name, n, own, _per_arm("look", look.sizes)) for own in look.regions]
            records += [BoundaryRow(name, n, own) for own in (operating.final.regions if operating else [])]
    return records


def design_sizes(study: Study) -> list[SizeRow]:
    """The least size with the power and an acceptable risk, for each truth that makes the event true."""
    return [
        SizeRow(
            design=name,
            power=study.scenario.designs[name].power,
            alpha=study.scenario.designs[name].alpha,
            truths=_per_arm("truth", truth),
            sizes=_per_arm("n", advice.sizes),
            type_1_error=advice.risk,
            largest_type_1_error=advice.performance.risk if advice.performance else np.nan,
            n_stable=advice.stable[0],
            first_breach=advice.first_breach[0],
            limited_by=advice.search.obstacle.value,
            n_for_power=advice.for_power[0],
        )
        for name, evaluation in study.get(evaluations).items()
        for truth, advice in evaluation.recommended.items()
    ]
