"""Each system's chance of failure, and what drives it."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from luckreport import progress
from luckreport.analysis.plant.study import PlantStudy
from luckreport.fields import Span
from luckreport.inference.verdict import verdict_at_most
from luckreport.numerics.arrays import Array, array
from luckreport.systems.draws import Draws
from luckreport.systems.extremes import TOLERANCE, Extremes, extremes
from luckreport.systems.system import System

TRIAL_BETA = 0.1  # what redundant units without a common cause are also shown with
RARE = 0.1  # the greatest chance of a unit's failure for which the beta factor's formula is close
_CURVE_POINTS = 9
_FEW_COMPONENTS = 30  # a system with more has a curve of fewer points
_CURVE_TOLERANCE = 0.01  # of the bounds at times that only a figure shows


class Chances(NamedTuple):
    """Ranges have the shape (2, times)."""

    times: Array  # a single nan, if the system has no mission
    failure: Array
    attained: Array  # equal to `failure`, unless that errs wide
    central: Array


class Drivers(NamedTuple):
    """At the longest mission, by component."""

    components: list[str]
    risk_share: Array  # of the upper bound, which would go if the component never failed
    prior_share: Array  # of the range, with `beta_share` adding up to 1; nan if there is no range
    beta_share: Array
    is_necessary: Array  # without its failures, the system cannot fail


class Trial(NamedTuple):
    """With `TRIAL_BETA` for the redundant components that have no common cause, at the longest mission."""

    components: list[str]
    failure: Array
    attained: Array


class Outcome(NamedTuple):
    missions: Chances
    is_central_accurate: Array  # by end and mission
    verdicts: Array
    curve: Chances | None
    drivers: Drivers
    trial: Trial | None
    # Where βq and (1 - β)q, which split a rare failure's chance in two, fall well short of making up q:
    frequent: list[str]  # among the components with a stated beta factor
    frequent_unguarded: list[str]  # among the redundant ones without


def _drivers(components: list[str], found: Extremes) -> Drivers:
    lower, upper = found.attained[:, -1]
    swings = array([found.prior_swing[:, -1].sum(axis=0), found.beta_swing[:, -1].sum(axis=0)])
    shares = swings / swings.sum() if upper - lower > TOLERANCE * upper else np.full(swings.shape, np.nan)
    without, (of_priors, of_betas) = found.without[1, -1], shares
    return Drivers(components, np.maximum(1 - without / upper, 0), of_priors, of_betas, without == 0)


def _unguarded(system: System, found: Extremes) -> list[str]:
    """The redundant components that have no common cause."""
    redundant = zip(system.failures, found.is_redundant[1, -1], strict=True)
    return [name for name, is_redundant in redundant if is_redundant and name not in system.common_cause]


def _frequent(system: System, components: Iterable[str], time: Array) -> list[str]:
    """Those whose units are not `RARE` to fail by then, under some prior."""
    own = (name for name in components if name in system.failures)
    return [name for name in own if system.failures[name].greatest_chance(time) > RARE]


def _trial(system: System, unguarded: list[str], time: Array) -> Trial | None:
    if not unguarded:
        return None
    members = system.members(system.common_cause | dict.fromkeys(unguarded, Span(TRIAL_BETA, TRIAL_BETA)))
    tried = extremes(system.diagram, members, time, array([TOLERANCE]))
    return Trial(unguarded, tried.bounds[:, 0], tried.attained[:, 0])


def _outcome(system: System, level: float) -> Outcome:
    missions = array(system.missions or [np.nan])
    times, changes = missions, any(own.needs_mission for own in system.failures.values())
    points = _CURVE_POINTS if len(system.failures) <= _FEW_COMPONENTS else _CURVE_POINTS // 2 + 1
    if changes and len(missions) < points:
        earliest = min(missions[-1] / 100, missions[missions > 0][0])
        times = np.union1d(missions, np.geomspace(earliest, missions[-1], points)[:-1])
    is_mission = np.isin(times, missions) | np.isnan(times)
    members = system.members(system.common_cause)
    found = extremes(system.diagram, members, times, np.where(is_mission, TOLERANCE, _CURVE_TOLERANCE))
    draws, band = Draws(system.diagram, system.nodes, members, level), np.empty((2, len(times)))
    central = draws.central(missions if changes else missions[-1:])
    band[:, is_mission] = central.ends
    if not is_mission.all():
        band[:, ~is_mission] = draws.sketch(times[~is_mission])
    curve = Chances(times, found.bounds, found.attained, band)
    at_missions = Chances(*(part[..., is_mission] for part in curve))
    unguarded, longest = _unguarded(system, found), missions[-1:]
    trial, frequent_unguarded = _trial(system, unguarded, longest), _frequent(system, unguarded, longest)
    if trial and frequent_unguarded and (trial.failure < at_missions.failure[:, -1]).any():
        trial = None  # it would show the formula's error as a gain
    return Outcome(
        missions=at_missions,
        is_central_accurate=np.broadcast_to(central.is_accurate, (2, len(missions))),
        verdicts=verdict_at_most(at_missions.failure[0], at_missions.failure[1], system.at_most),
        curve=curve if changes else None,
        drivers=_drivers(list(members), found),
        trial=trial,
        frequent=_frequent(system, system.common_cause, longest),
        frequent_unguarded=frequent_unguarded,
    )


def outcomes(study: PlantStudy) -> dict[str, Outcome]:
    named = progress.counted(study.scenario.systems.items(), "system")
    return {name: _outcome(system, study.scenario.levels[0]) for name, system in named}


class SystemRows(NamedTuple):
    system: str
    mission: Array
    quantity: str
    lower: Array
    upper: Array
    verdict: Array | str
    at_most: float
    level: float
    errs_wide: Array  # by more than the quantity's accuracy
    attained_lower: Array | float = np.nan
    attained_upper: Array | float = np.nan


def _failure_rows(
    name: str, system: System, quantity: str, times: Array, bounds: Array, attained: Array
) -> SystemRows:
    (lower, upper), most = bounds, system.at_most
    verdicts, errs_wide = verdict_at_most(lower, upper, most), (bounds != attained).any(axis=0)
    return SystemRows(
        name, times, quantity, lower, upper, verdicts, most or np.nan, np.nan, errs_wide, *attained
    )


def systems(study: PlantStudy) -> list[SystemRows]:
    records, level = [], study.scenario.levels[0]
    for name, outcome in study.get(outcomes).items():
        system, (times, failure, attained, (lower, upper)) = study.scenario.systems[name], outcome.missions
        records.append(_failure_rows(name, system, "failure", times, failure, attained))
        errs_wide = ~np.asarray(outcome.is_central_accurate.all(axis=0))
        records.append(SystemRows(name, times, "central", lower, upper, "", np.nan, level, errs_wide))
        if trial := outcome.trial:
            ranges = trial.failure[:, None], trial.attained[:, None]
            records.append(_failure_rows(name, system, "failure_if_common_cause", times[-1:], *ranges))
    return records


class CurveRows(NamedTuple):
    system: str
    time: Array
    failure_lower: Array
    failure_upper: Array
    central_lower: Array
    central_upper: Array


def system_curves(study: PlantStudy) -> list[CurveRows]:
    curves = {name: outcome.curve for name, outcome in study.get(outcomes).items() if outcome.curve}
    return [CurveRows(name, curve.times, *curve.failure, *curve.central) for name, curve in curves.items()]


class DriverRows(NamedTuple):
    system: str
    mission: float
    component: Array
    units: Array
    risk_share: Array
    prior_share: Array
    beta_share: Array


def system_drivers(study: PlantStudy) -> list[DriverRows]:
    records = []
    for name, outcome in study.get(outcomes).items():
        components, *shares, _ = outcome.drivers
        units = array([study.scenario.systems[name].diagram.unit_counts[own] for own in components])
        records.append(
            DriverRows(name, outcome.missions.times[-1], np.array(components, object), units, *shares)
        )
    return records
