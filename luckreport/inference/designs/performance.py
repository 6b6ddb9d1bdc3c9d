"""All that is reported of a rule at one size."""

from typing import Any, NamedTuple

import numpy as np

from luckreport import progress
from luckreport.inference.designs.boundary import Boundary
from luckreport.inference.designs.curves import Curve, curve_truths
from luckreport.inference.designs.drift import (
    Drift,
    control_range,
    drift,
    null_pairs,
    room_with_looks,
    scan_of,
)
from luckreport.inference.designs.looks import Monitoring
from luckreport.inference.designs.null import one_arm_nulls, possible
from luckreport.inference.designs.one_arm import OneArm
from luckreport.inference.designs.outcomes import Sizes, Verdicts, check_summable, likely_range, outcomes
from luckreport.inference.designs.paths import Stage
from luckreport.inference.designs.region import EVERYWHERE, Region
from luckreport.inference.designs.trial import Rule, Trial, check_work, drawn_from, trial_of
from luckreport.inference.verdict import Verdict
from luckreport.numerics.arrays import Array, array, thinned
from luckreport.posteriors import PosteriorSet

EFFICACY, FUTILITY = "efficacy", "futility"  # in place of a verdict, at a look


class Plan(NamedTuple):
    """A design, apart from its final size. Its sizes include the rule's data so far."""

    rule: Rule
    truths: Array  # a row per listed truth, a column per arm; there may be none
    monitoring: Monitoring = Monitoring()
    assurance: tuple[PosteriorSet[Any], ...] = ()  # per arm, what the truth is drawn from
    smallest: Sizes = ()  # of the listed sizes, which sets the range of the curves; without it there are none


class VerdictRange(NamedTuple):
    """A range of τ, in arm a, that gives a verdict. For two arms it holds where arm b has `tau_b`."""

    tau_b: float
    verdict: str
    tau_from: float
    tau_to: float


class Analysis(NamedTuple):
    """A look or the final analysis, with the totals at which the trial ends there, data so far included."""

    sizes: Sizes
    regions: list[VerdictRange]
    possible: tuple[float, float]  # the least and the greatest total in arm a
    typical_b: float  # the median total in arm b under the first truth; nan for one arm

    def ranges(self, met: bool, tau_b: float = np.nan) -> list[VerdictRange]:
        """Those that end it as met, or as not met; at one total in arm b, if that is given."""
        kinds = (Verdict.MET, EFFICACY) if met else (Verdict.NOT_MET, FUTILITY)
        return [
            own for own in self.regions if own.verdict in kinds and (np.isnan(tau_b) or own.tau_b == tau_b)
        ]


class Look(NamedTuple):
    analysis: Analysis
    p_efficacy: Array  # of stopping at just this look, by truth
    p_futility: Array


class Performance(NamedTuple):
    verdicts: Verdicts
    final: Analysis
    risk: float  # the largest type I error; nan if no truth on the boundary is possible
    risk_at: float  # the truth at which it occurs; for two arms, the control's
    drift: Drift | None  # for two arms
    looks: list[Look]
    expected_n: Array  # both arms together, by truth
    assurance: Array | None  # (lower, upper)
    curves: list[Curve]

    @property
    def analyses(self) -> list[Analysis]:
        return [*(look.analysis for look in self.looks), self.final]


def _to_come(rule: Rule, sizes: Sizes) -> Sizes:
    return tuple(float(n - so_far.n) for n, so_far in zip(sizes, rule.so_far, strict=True))


def performance(plan: Plan, sizes: Sizes) -> Performance | None:
    """None if some likely outcome leaves the posterior improper."""
    rule, listed, looks = plan.rule, plan.truths, plan.monitoring.looks
    to_come = _to_come(rule, sizes)
    monitoring = plan.monitoring._replace(looks=tuple(_to_come(rule, look) for look in looks))
    first_sizes = (*monitoring.looks, to_come)[0]
    hopes = drawn_from(rule, to_come, monitoring, listed, list(plan.assurance)) if plan.assurance else None
    drawn = hopes.truths if hopes else listed[:0]
    anchors = listed if len(listed) else drawn[1:2]
    check_work(rule, to_come, monitoring, anchors, drawn)
    if not rule.has_verdict(first_sizes, anchors):
        return None

    lines = curve_truths(rule, to_come, _to_come(rule, plan.smallest), anchors) if plan.smallest else []
    detailed = np.vstack([anchors, *(line for line in lines if rule.has_verdict(first_sizes, line))])
    if isinstance(rule, OneArm):
        nulls, drawn = one_arm_nulls(rule)[:, None], drawn[possible(rule.family, drawn[:, 0])]
        if rule.family.discrete:
            check_summable(likely_range(rule.family, to_come[0], nulls))
        nulls = nulls if rule.has_verdict(first_sizes, nulls) else nulls[:0]
        trial = trial_of(rule, to_come, monitoring, np.vstack([detailed, nulls, drawn]), detailed)
        risks, risk, risk_at = None, *_largest(trial.met(nulls) if len(nulls) else array([]), nulls[:, 0])
    else:
        room = room_with_looks(rule.family, [*monitoring.looks, to_come]) if looks else np.inf
        span = control_range(rule, to_come, anchors[:, 1], room)
        nulls = null_pairs(rule, np.append(anchors[:, 1], scan_of(rule, span)))
        if not rule.has_verdict(first_sizes, covered := np.vstack([detailed, nulls, drawn])):
            return None
        trial = trial_of(rule, to_come, monitoring, covered, detailed)
        risks = drift(rule, trial.met, anchors[:, 1], span)
        risk, risk_at = _largest(risks.risks, risks.controls)

    verdicts, efficacy, futility = trial.chances(anchors)
    rows = slice(len(listed))
    stops, saved = (efficacy + futility)[:, rows], sum(sizes) - array([sum(look) for look in looks])
    *interim, final = (
        _analysis(rule, stage, anchors, stage is trial.stages[-1], bool(looks)) for stage in trial.stages
    )
    with progress.step("assurance"):
        assurance = trial.assurance(hopes) if hopes else None
    return Performance(
        Verdicts(*(chance[rows] for chance in verdicts)),
        final,
        risk=risk,
        risk_at=risk_at,
        drift=risks,
        looks=[Look(look, efficacy[i, rows], futility[i, rows]) for i, look in enumerate(interim)],
        expected_n=sum(sizes) - saved @ stops,
        assurance=assurance,
        curves=[_curve(trial, line) for line in lines if rule.has_verdict(first_sizes, line)],
    )


def _curve(trial: Trial, truths: Array) -> Curve:
    met, undecided, _ = trial.chances(truths).verdicts
    return Curve(truths, met, undecided)


def _largest(risks: Array, truths: Array) -> tuple[float, float]:
    if np.isnan(risks).all():
        return np.nan, np.nan
    return float(np.nanmax(risks)), float(truths[np.nanargmax(risks)])


def _analysis(rule: Rule, stage: Stage, truths: Array, is_final: bool, has_looks: bool) -> Analysis:
    """A monitoring committee needs every likely count in arm b. Without looks, a hundred are enough."""
    family, n = rule.family, stage.sizes[0]
    tau_b, typical, so_far_b = array([np.nan]), np.nan, float(rule.so_far[-1].tau)
    if not isinstance(rule, OneArm):
        typical = float(family.sampling(family.y_of(truths[0, 1]), stage.sizes[1]).quantile(0.5))
        most = 101 if family.discrete else 41 if has_looks else 9
        tau_b = np.unique(outcomes(family, stage.sizes[1], np.unique(truths[:, 1]), most).tau)
        if not (has_looks and family.discrete):
            tau_b = tau_b[thinned(len(tau_b), most)]
        tau_b = np.union1d(tau_b, typical)

    def by_control(region: Region | Boundary | None, otherwise: Region) -> list[Region | None]:
        if isinstance(region, Boundary):
            return region.regions(tau_b)
        return [otherwise if region is None else region] * len(tau_b)

    passes, viable = by_control(stage.passes, ~EVERYWHERE), by_control(stage.viable, EVERYWHERE)
    fails = [
        None if own is None else ~own & ~(other or ~EVERYWHERE)
        for own, other in zip(viable, passes, strict=True)
    ]
    names = (Verdict.MET.value, Verdict.NOT_MET.value) if is_final else (EFFICACY, FUTILITY)
    (lowest, highest), so_far = n * array(family.y_domain) if n else (0.0, 0.0), float(rule.so_far[0].tau)
    ranges = []
    for name, regions in zip(names, (passes, fails), strict=True):
        for control, region in zip(tau_b, regions, strict=True):
            for start, end in region.ranges() if region else []:
                first, last = max(start, lowest), min(end - family.discrete, highest)
                if first <= last and start < end:
                    ranges.append(VerdictRange(control + so_far_b, name, first + so_far, last + so_far))
    sizes = tuple(float(own + data.n) for own, data in zip(stage.sizes, rule.so_far, strict=True))
    return Analysis(sizes, ranges, (lowest + so_far, highest + so_far), typical + so_far_b)
