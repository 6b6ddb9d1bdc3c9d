"""The operating characteristics of a scenario's designs, and their tables."""

from typing import NamedTuple

import numpy as np

from luckreport.analysis.study import Block, Study
from luckreport.inference.designs.estimation import Estimation, estimation
from luckreport.inference.designs.null import event_true
from luckreport.inference.designs.one_arm import OneArm
from luckreport.inference.designs.performance import Performance, Rule, performance
from luckreport.inference.designs.recommend import Recommendation, recommend
from luckreport.inference.designs.sizes import Requirement
from luckreport.inference.designs.two_arm import Sizes, TwoArm
from luckreport.numerics.arrays import Array, array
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


def rule_of(study: Study, design: Design) -> Rule:
    scenario = study.scenario
    if design.question:
        asked = scenario.questions[design.question]
        return OneArm(
            study.family, scenario.priors[design.prior], asked.event, asked.size, asked.threshold or 0.0
        )
    contrast = scenario.contrasts[design.contrast]
    priors = (scenario.priors[contrast.a.prior], scenario.priors[contrast.b.prior])
    return TwoArm(study.family, priors, contrast.ratio, contrast.event, contrast.threshold or 0.0)


def _evaluate(study: Study, design: Design) -> Evaluation:
    rule, truths = rule_of(study, design), array(design.truths)
    listed = []
    for sizes in design.sizes:
        found, estimates = performance(rule, sizes, truths), None
        if found and isinstance(rule, OneArm):
            estimates = estimation(
                rule, sizes[0], truths[:, 0], study.scenario.levels[0], study.scenario.alpha
            )
        listed.append(AtSize(sizes, found, estimates))
    holds, recommended = event_true(rule, truths), {}
    if design.power is not None:
        requirement = Requirement(design.power, design.alpha)
        for truth in np.unique(truths[holds], axis=0):
            recommended[tuple(truth)] = recommend(rule, truth, design.sizes[0], requirement)
    in_listed_order = {truth: recommended[truth] for truth in design.truths if truth in recommended}
    return Evaluation(truths, holds, listed, in_listed_order)


def evaluations(study: Study) -> dict[str, Evaluation]:
    return {name: _evaluate(study, design) for name, design in study.scenario.designs.items()}


def _per_arm(name: str, values: Array | tuple[float, ...]) -> Block:
    return {name: values[0], f"{name}_b": values[1] if len(values) > 1 else np.nan}


def designs(study: Study) -> list[Block]:
    blocks = []
    for name, evaluation in study.get(evaluations).items():
        for sizes, found, estimates in evaluation.listed:
            met, undecided, not_met = found.verdicts if found else (np.nan, np.nan, np.nan)
            blocks.append(
                {"design": name}
                | _per_arm("n", sizes)
                | _per_arm("truth", evaluation.truths.T)
                | {"event_true": evaluation.event_true}
                | {"p_met": met, "p_undecided": undecided, "p_not_met": not_met}
                | (estimates._asdict() if estimates else {})
            )
    return blocks


def design_risks(study: Study) -> list[Block]:
    """The type I error at each listed size; for two arms, by the control's truth."""
    blocks = []
    for name, evaluation in study.get(evaluations).items():
        for sizes, found, _ in evaluation.listed:
            if found and found.drift:
                risks: Block = {"truth_b": found.drift.controls, "type_1_error": found.drift.risks}
            else:
                risks = {"truth_b": np.nan, "type_1_error": found.risk if found else np.nan}
            blocks.append({"design": name} | _per_arm("n", sizes) | risks)
    return blocks


def design_boundaries(study: Study) -> list[Block]:
    """The values of the statistic (in arm a) that give each verdict, at listed and recommended sizes."""
    blocks = []
    for name, evaluation in study.get(evaluations).items():
        by_size = {entry.sizes: entry.performance for entry in evaluation.listed}
        for advice in evaluation.recommended.values():
            by_size.setdefault(advice.sizes, advice.performance)
        for sizes, found in by_size.items():
            for region in found.regions if found else []:
                blocks.append({"design": name} | _per_arm("n", sizes) | region._asdict())
    return blocks


def design_sizes(study: Study) -> list[Block]:
    """The least size with the power and an acceptable risk, for each truth that makes the event true."""
    blocks = []
    for name, evaluation in study.get(evaluations).items():
        design = study.scenario.designs[name]
        for truth, advice in evaluation.recommended.items():
            largest_risk = advice.performance.risk if advice.performance else np.nan
            blocks.append(
                {"design": name, "power": design.power, "alpha": design.alpha}
                | _per_arm("truth", truth)
                | _per_arm("n", advice.sizes)
                | {"type_1_error": advice.risk, "largest_type_1_error": largest_risk}
                | {"n_stable": advice.stable[0], "first_breach": advice.first_breach[0]}
                | {"limited_by": advice.search.obstacle.value, "n_for_power": advice.for_power[0]}
            )
    return blocks
