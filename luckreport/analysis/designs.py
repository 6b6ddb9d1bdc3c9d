"""The operating characteristics of a scenario's designs."""

from typing import NamedTuple

from luckreport import progress
from luckreport.analysis.fit import Interval
from luckreport.analysis.study import Study
from luckreport.datasets.sample import NO_DATA
from luckreport.errors import InputError
from luckreport.inference.designs.estimation import Estimation, Intervals, estimation
from luckreport.inference.designs.looks import Monitoring
from luckreport.inference.designs.null import event_true
from luckreport.inference.designs.one_arm import Criterion, OneArm
from luckreport.inference.designs.outcomes import Sizes
from luckreport.inference.designs.performance import Performance, Plan, performance
from luckreport.inference.designs.recommend import Recommendation, SizeCurve, between_listed, recommend
from luckreport.inference.designs.sizes import Requirement
from luckreport.inference.designs.trial import Rule
from luckreport.inference.designs.two_arm import Comparison, TwoArm
from luckreport.numerics.arrays import Array, array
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


def _rule(study: Study, design: Design) -> Rule:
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
    rule = _rule(study, design)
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
    operating = performance(plan, sizes)
    # Stopping early, and data so far, both change how an estimate behaves.
    is_estimated = design.truths and not design.looks and not design.given
    if not (operating and is_estimated and isinstance(plan.rule, OneArm)):
        return AtSize(sizes, operating, None)
    intervals, alpha = (
        Intervals(study.scenario.levels[0], study.interval is Interval.HDI),
        study.scenario.alpha,
    )
    return AtSize(sizes, operating, estimation(plan.rule, sizes[0], plan.truths[:, 0], intervals, alpha))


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
