"""The operating characteristics of a scenario's designs."""

import numpy as np

from luckreport.analysis.study import Block, Study
from luckreport.inference.one_arm import OneArm, outcomes
from luckreport.inference.two_arm import TwoArm
from luckreport.numerics.arrays import Array, array, thinned
from luckreport.scenario.design_spec import Design

_CHANCES = dict.fromkeys(("p_met", "p_undecided", "p_not_met"), np.nan)


def rule_of(study: Study, design: Design) -> OneArm | TwoArm:
    scenario = study.scenario
    if design.question:
        asked = scenario.questions[design.question]
        return OneArm(
            study.family, scenario.priors[design.prior], asked.event, asked.size, asked.threshold or 0.0
        )
    contrast = scenario.contrasts[design.contrast]
    priors = (scenario.priors[contrast.a.prior], scenario.priors[contrast.b.prior])
    return TwoArm(study.family, priors, contrast.ratio, contrast.event, contrast.threshold or 0.0)


def _per_arm(name: str, values: Array | tuple[float, ...]) -> Block:
    return {name: values[0], f"{name}_b": values[1] if len(values) > 1 else np.nan}


def designs(study: Study) -> list[Block]:
    blocks = []
    for name, design in study.scenario.designs.items():
        rule, truths = rule_of(study, design), array(design.truths)
        for sizes in design.sizes:
            if isinstance(rule, OneArm):
                found = rule.behaviour(sizes[0], truths[:, 0], study.scenario.levels[0], study.scenario.alpha)
            else:
                found = rule.behaviour(sizes, truths)
            blocks.append(
                {"design": name} | _per_arm("n", sizes) | _per_arm("truth", truths.T) | _CHANCES | found
            )
    return blocks


def _one_arm_ranges(rule: OneArm, n: float, truths: Array) -> list[Block]:
    blocks, step = [], rule.family.discrete
    ends = [n * end for end in rule.family.y_domain]
    for side, changes in enumerate(rule.boundaries(n, truths)):
        cuts = [ends[0], *changes.x, ends[1] + step]
        for i in range(int(changes.starts_true[0] == side), len(cuts) - 1, 2):
            blocks.append(
                {"verdict": ("met", "not_met")[side], "tau_from": cuts[i], "tau_to": cuts[i + 1] - step}
            )
    return blocks


def _two_arm_ranges(rule: TwoArm, sizes: tuple[float, ...], truths: Array) -> list[Block]:
    family, step = rule.family, rule.family.discrete
    likely_a, likely_b = (outcomes(family, n, truth, 9)[0] for n, truth in zip(sizes, truths.T, strict=True))
    tau_b = np.unique(likely_b)
    tau_b = tau_b[thinned(len(tau_b), 101 if step else 9)]
    ends = array([sizes[0] * end for end in family.y_domain])
    span = np.where(np.isfinite(ends) & step, ends, [likely_a.min(), likely_a.max()])
    blocks = []
    for side, edge in enumerate(rule.boundary(sizes, span, tau_b)):
        edge = (
            edge - side * step * rule.direction
        )  # `not_met` ends just before some prior reaches the threshold
        above = (rule.direction > 0) != side
        # At the end of a span that stops short of the domain, the true boundary is not known.
        known = ((edge > span[0]) | (edge == ends[0])) & ((edge < span[1]) | (edge == ends[1]))
        first, last = (edge[known], ends[1]) if above else (ends[0], edge[known])
        blocks.append(
            {"tau_b": tau_b[known], "verdict": ("met", "not_met")[side], "tau_from": first, "tau_to": last}
        )
    return blocks


def design_boundaries(study: Study) -> list[Block]:
    """The values of the statistic (in arm a) that give each verdict."""
    blocks = []
    computed = iter(study.get(designs))
    for name, design in study.scenario.designs.items():
        rule, truths = rule_of(study, design), array(design.truths)
        for sizes in design.sizes:
            if not np.isnan(next(computed)["p_met"]).any():
                ranges = (
                    _one_arm_ranges(rule, sizes[0], truths[:, 0])
                    if isinstance(rule, OneArm)
                    else _two_arm_ranges(rule, sizes, truths)
                )
                blocks += [
                    {"design": name} | _per_arm("n", sizes) | {"tau_b": np.nan} | block for block in ranges
                ]
    return blocks


def event_holds(study: Study, design: Design) -> Array | None:
    """For each truth, whether the event is true. None for an event about future data."""
    rule, truths = rule_of(study, design), array(design.truths)
    if isinstance(rule, OneArm) and rule.size is not None:
        return None
    value = truths[:, 0]
    if isinstance(rule, TwoArm):
        value = value / truths[:, 1] if rule.ratio else value - truths[:, 1]
    value = array([float(f"{v:.12g}") for v in value])  # 0.4 - 0.3 is not above 0.1
    return (value > rule.event.lower) & (value < rule.event.upper)


def design_sizes(study: Study) -> list[Block]:
    """The smallest size that reaches the target power, for each truth under which the event is true."""
    blocks = []
    for name, design in study.scenario.designs.items():
        if design.power is not None:
            rule, holds = rule_of(study, design), event_holds(study, design)
            truths = array(design.truths)[slice(None) if holds is None else holds]
            if isinstance(rule, OneArm):
                found: list[tuple[float, ...]] = [
                    (rule.smallest_n(truth, design.power),) for truth in truths[:, 0]
                ]
            else:
                found = [*rule.smallest_sizes(design.sizes[0], truths, design.power)] if len(truths) else []
            for truth, sizes in zip(truths, found, strict=True):
                blocks.append(
                    {"design": name, "power": design.power} | _per_arm("truth", truth) | _per_arm("n", sizes)
                )
    return blocks
