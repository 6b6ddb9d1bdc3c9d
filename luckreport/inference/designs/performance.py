"""All that is reported of a rule at one size."""

from typing import NamedTuple

import numpy as np

from luckreport.inference.designs.boundary import Boundary
from luckreport.inference.designs.drift import Drift, control_range, drift, null_pairs, scan_of
from luckreport.inference.designs.null import one_arm_nulls
from luckreport.inference.designs.one_arm import OneArm
from luckreport.inference.designs.outcomes import Verdicts, outcomes
from luckreport.inference.designs.two_arm import Sizes, TwoArm
from luckreport.inference.verdict import Verdict
from luckreport.numerics.arrays import Array, array, thinned
from luckreport.numerics.roots import Crossings

Rule = OneArm | TwoArm


class VerdictRange(NamedTuple):
    """A range of τ, in arm a, that gives a verdict. For two arms it holds where arm b has `tau_b`."""

    tau_b: float
    verdict: str
    tau_from: float
    tau_to: float


class Performance(NamedTuple):
    verdicts: Verdicts
    regions: list[VerdictRange]
    risk: float  # the largest type I error; nan if no truth on the boundary is possible
    risk_at: float  # the truth at which it occurs; for two arms, the control's
    drift: Drift | None  # for two arms


def performance(rule: Rule, sizes: Sizes, truths: Array) -> Performance | None:
    """`truths` has a column per arm. None if some likely outcome leaves the posterior improper."""
    if isinstance(rule, OneArm):
        return _one_arm(rule, sizes[0], truths[:, 0])
    return _two_arms(rule, sizes, truths)


def _largest(risks: Array, truths: Array) -> tuple[float, float]:
    if np.isnan(risks).all():
        return np.nan, np.nan
    return float(np.nanmax(risks)), float(truths[np.nanargmax(risks)])


def _one_arm(rule: OneArm, n: float, truths: Array) -> Performance | None:
    nulls = one_arm_nulls(rule)
    if not rule.has_verdict(n, truths):
        return None
    if not rule.has_verdict(n, nulls):
        nulls = np.empty(0)
    boundaries = rule.boundaries(n, np.append(truths, nulls))
    regions = [
        *_one_arm_regions(rule, n, boundaries.by_all, Verdict.MET.value, holds=True),
        *_one_arm_regions(rule, n, boundaries.by_some, Verdict.NOT_MET.value, holds=False),
    ]
    risk, risk_at = _largest(rule.chance(n, nulls, boundaries.by_all), nulls)
    return Performance(rule.verdicts(n, truths, boundaries), regions, risk, risk_at, None)


def _one_arm_regions(
    rule: OneArm, n: float, changes: Crossings, verdict: str, holds: bool
) -> list[VerdictRange]:
    step = float(rule.family.discrete)
    cuts = [n * rule.family.y_domain[0], *changes.x, n * rule.family.y_domain[1] + step]
    first = 0 if changes.starts_true[0] == holds else 1
    return [
        VerdictRange(np.nan, verdict, cuts[i], cuts[i + 1] - step) for i in range(first, len(cuts) - 1, 2)
    ]


def _two_arms(rule: TwoArm, sizes: Sizes, truths: Array) -> Performance | None:
    listed = truths[:, 1]
    span = control_range(rule, sizes, listed)
    covered = np.vstack([truths, null_pairs(rule, np.append(listed, scan_of(rule, span)))])
    if not rule.has_verdict(sizes, covered):
        return None
    by_all = Boundary(rule, sizes, covered)
    by_some = by_all if rule.is_single else Boundary(rule, sizes, truths, by_some=True)
    tau_b = np.unique(outcomes(rule.family, sizes[1], listed, 9).tau)
    tau_b = tau_b[thinned(len(tau_b), 101 if rule.family.discrete else 9)]
    tau_b = np.union1d(tau_b, median_outcome(rule, sizes, listed[0]))
    regions = [
        *_two_arm_regions(by_all, tau_b, Verdict.MET.value),
        *_two_arm_regions(by_some, tau_b, Verdict.NOT_MET.value),
    ]
    risks = drift(rule, by_all, listed, span)
    verdicts = Verdicts.of(by_all.chance(truths), by_some.chance(truths))
    return Performance(verdicts, regions, *_largest(risks.risks, risks.controls), risks)


def median_outcome(rule: Rule, sizes: Sizes, control: float) -> float:
    """Of arm b."""
    return float(rule.family.sampling(rule.family.y_of(control), sizes[1]).quantile(0.5))


def _two_arm_regions(boundary: Boundary, tau_b: Array, verdict: str) -> list[VerdictRange]:
    axis, discrete = boundary.axis, boundary.family.discrete
    position = boundary.critical(tau_b)
    if verdict == Verdict.NOT_MET:  # it ends just before some prior reaches the threshold
        position = position - discrete
    tau, (first, last) = axis.tau(position), boundary.edge.span
    lowest, highest = boundary.sizes[0] * array(boundary.family.y_domain)
    # At the end of a span that stops short of the domain, the true boundary is not known.
    at_domain_end = ((tau == lowest) | (tau == highest)) & (position >= first) & (position <= last)
    known = ((position > first) & (position < last)) | at_domain_end
    upwards = (axis.direction > 0) == (verdict == Verdict.MET)
    return [
        VerdictRange(b, verdict, a, highest) if upwards else VerdictRange(b, verdict, lowest, a)
        for a, b in zip(tau[known], tau_b[known], strict=True)
    ]
