"""The operating characteristics of a scenario's designs, and their tables."""

from typing import NamedTuple

import numpy as np

from luckreport.analysis.study import Study
from luckreport.errors import LuckError
from luckreport.inference.designs.estimation import Estimation, estimation
from luckreport.inference.designs.null import event_true
from luckreport.inference.designs.one_arm import OneArm
from luckreport.inference.designs.performance import Performance, Rule, VerdictRange, performance
from luckreport.inference.designs.recommend import Recommendation, recommend
from luckreport.inference.designs.sizes import Requirement
from luckreport.inference.designs.two_arm import Sizes, TwoArm
from luckreport.numerics.arrays import Array, Values, array
from luckreport.priors.region import PriorSet
from luckreport.scenario.design_spec import Design


class AtSize(NamedTuple):
    sizes: Sizes
    performance: Performance | None  # None where the rule has no verdict
    estimation: Estimation | None  # for one arm


class Evaluation(NamedTuple):
    """All that is computed for one design."""

    truths: Array  # a row per listed truth, a column per arm
    event_true: Array
    listed: list[AtSize]
    recommended: dict[tuple[float, ...], Recommendation]  # by truth, where the event is true


def _conjugate(study: Study, name: str) -> PriorSet:
    if not (prior := study.scenario.priors[name]).is_conjugate:
        raise LuckError(f"A design needs conjugate priors, and '{name}' is of another kind.")
    return prior


def rule_of(study: Study, design: Design) -> Rule:
    scenario = study.scenario
    if design.question:
        asked = scenario.questions[design.question]
        return OneArm(
            design.family, _conjugate(study, design.prior), asked.event, asked.size, asked.threshold or 0.0
        )
    contrast = scenario.contrasts[design.contrast]
    priors = (_conjugate(study, contrast.a.prior), _conjugate(study, contrast.b.prior))
    return TwoArm(design.family, priors, contrast.scale, contrast.event, contrast.threshold or 0.0)


def _evaluate(study: Study, design: Design) -> Evaluation:
    rule, truths = rule_of(study, design), array(design.truths)
    listed = []
    for sizes in design.sizes:
        operating, estimates = performance(rule, sizes, truths), None
        if operating and isinstance(rule, OneArm):
            estimates = estimation(
                rule, sizes[0], truths[:, 0], study.scenario.levels[0], study.scenario.alpha
            )
        listed.append(AtSize(sizes, operating, estimates))
    holds, recommended = event_true(rule, truths), {}
    if design.power is not None:
        requirement = Requirement(design.power, design.alpha)
        for truth in np.unique(truths[holds], axis=0):
            recommended[tuple(truth)] = recommend(rule, truth, design.sizes[0], requirement)
    in_listed_order = {truth: recommended[truth] for truth in design.truths if truth in recommended}
    return Evaluation(truths, holds, listed, in_listed_order)


def evaluations(study: Study) -> dict[str, Evaluation]:
    return {name: _evaluate(study, design) for name, design in study.scenario.designs.items()}


def _per_arm(column: str, values: Array | tuple[float, ...]) -> dict[str, Values]:
    """A column for arm a, and one for arm b."""
    return {column: values[0], f"{column}_b": values[1] if len(values) > 1 else np.nan}


class DesignRows(NamedTuple):
    design: str
    sizes: dict[str, Values]
    truths: dict[str, Values]
    event_true: Array
    p_met: Values
    p_undecided: Values
    p_not_met: Values
    estimation: Estimation | None


class RiskRows(NamedTuple):
    design: str
    sizes: dict[str, Values]
    truth_b: Values
    type_1_error: Values


class BoundaryRow(NamedTuple):
    design: str
    sizes: dict[str, Values]
    verdict_range: VerdictRange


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
        for sizes, operating, estimates in evaluation.listed:
            met, undecided, not_met = operating.verdicts if operating else (np.nan, np.nan, np.nan)
            n, holds = _per_arm("n", sizes), evaluation.event_true
            records.append(DesignRows(name, n, truths, holds, met, undecided, not_met, estimates))
    return records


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
            for verdict_range in operating.regions if operating else []:
                records.append(BoundaryRow(name, _per_arm("n", sizes), verdict_range))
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
