"""The tables of a scenario's designs."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from luckreport.analysis.designs import evaluations
from luckreport.analysis.study import Study
from luckreport.inference.designs.estimation import Estimation
from luckreport.inference.designs.performance import Analysis, Performance, VerdictRange
from luckreport.numerics.arrays import Array, Values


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


class _Listed(NamedTuple):
    """A design at one of its listed sizes."""

    design: str
    sizes: dict[str, Values]
    performance: Performance | None  # None where the rule has no verdict
    estimation: Estimation | None


def _listed(study: Study) -> Iterator[_Listed]:
    for name, evaluation in study.get(evaluations).items():
        for at in evaluation.listed:
            yield _Listed(name, _per_arm("n", at.sizes), at.performance, at.estimation)


def designs(study: Study) -> list[DesignRows]:
    records = []
    for name, n, operating, estimates in _listed(study):
        evaluation = study.get(evaluations)[name]
        if len(evaluation.truths):
            truths, holds = _per_arm("truth", evaluation.truths.T), evaluation.event_true
            met, undecided, not_met = operating.verdicts if operating else (np.nan, np.nan, np.nan)
            expected_n = operating.expected_n if operating else np.nan
            records.append(DesignRows(name, n, truths, holds, met, undecided, not_met, estimates, expected_n))
    return records


def design_looks(study: Study) -> list[LookRows]:
    """A design without truths has only its boundaries here."""
    records = []
    for name, n, operating, _ in _listed(study):
        listed = study.get(evaluations)[name].truths
        truths = _per_arm("truth", listed.T if len(listed) else (np.nan,))
        for look in operating.looks if operating else []:
            efficacy, futility = (look.p_efficacy, look.p_futility) if len(listed) else (np.nan, np.nan)
            reached, boundaries = _per_arm("look", look.analysis.sizes), Boundaries.of(look.analysis)
            records.append(LookRows(name, n, truths, reached, efficacy, futility, boundaries))
    return records


def assurance(study: Study) -> list[AssuranceRow]:
    rows = []
    for name, n, operating, _ in _listed(study):
        if study.scenario.designs[name].assurance:
            ends = operating.assurance if operating and operating.assurance is not None else (np.nan, np.nan)
            rows.append(AssuranceRow(name, n, *ends))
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
        for name, n, operating, _ in _listed(study)
        if operating
        for curve in operating.curves
    ]


def design_risks(study: Study) -> list[RiskRows]:
    """The type I error at each listed size; for two arms, by the control's truth."""
    records = []
    for name, n, operating, _ in _listed(study):
        if operating and operating.drift:
            records.append(RiskRows(name, n, operating.drift.controls, operating.drift.risks))
        else:
            records.append(RiskRows(name, n, np.nan, operating.risk if operating else np.nan))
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
