"""luckreport's public tables against the reference.

A bound is *too narrow* by as much as some member of the set lies outside it. It is *not attained* by
as much as it differs from the reference's value at the prior that the table names, which must belong
to the set; where the table names none, from the reference's own extreme.
"""

import math
import warnings
from collections.abc import Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

import luckreport
from validation.cores import Array
from validation.model import Priors
from validation.reference import Bound, Key, Quantity, Reference
from validation.samples import Spec

TOLERANCE = 1e-6
TINY = 1e-280  # smaller numbers count as 0, and those above its reciprocal as infinite
TABLES = ("bounds", "conflict", "estimates", "intervals", "probabilities", "evidence")
SIDES = {-1: "lower", 1: "upper"}
TOO_NARROW, NOT_ATTAINED, FAULT = "too narrow", "not attained", "fault"

Row = Mapping[Any, Any]
Tables = Mapping[str, pd.DataFrame]


@dataclass(frozen=True)
class Finding:
    quantity: str
    measure: str
    error: float
    detail: str

    @property
    def failed(self) -> bool:
        return not self.error <= TOLERANCE


def relative_error(found: float, wanted: Bound) -> float:
    """Positive where `found` is the larger."""
    x, y = (math.copysign(min(abs(v), 1 / TINY), v) if abs(v) >= TINY else 0.0 for v in (found, wanted.value))
    if math.isnan(found) or math.isnan(wanted.value):
        return math.nan
    if x == y or max(abs(found), abs(wanted.value)) < TINY * (1 + TOLERANCE):
        return 0.0
    return (x - y) / max(abs(x), abs(y), wanted.yardstick)


def _named_prior(row: Row, side: str) -> Priors | None:
    n0, tau0, y0, sd0 = (row.get(f"{side}_{name}", math.nan) for name in ("n0", "tau0", "y0", "sd0"))
    if math.isnan(n0 + tau0) or (n0 > 0 and not math.isclose(n0 * y0, tau0, rel_tol=1e-12)):
        return None
    return Priors(float(n0), float(tau0), float(sd0))


def _attained(q: Quantity, sign: int, found: float, prior: Priors, places: list[Array | None]) -> Bound:
    """The reference at the named prior or, where the quantity jumps, at a member within rounding of it."""
    best = q.at(Priors(*(np.array([x]) for x in prior)), sign)
    if not q.jumps or abs(relative_error(found, best)) <= TOLERANCE:
        return best
    nearby = [best]
    for region, place in zip(q.regions, places, strict=True):
        if place is not None:
            steps = 1e-10 * np.vstack([np.eye(len(place)), -np.eye(len(place))])
            nearby += [q.at(region.at(np.clip(place + step, 0, 1)[None, :]), sign) for step in steps]
    return min(nearby, key=lambda bound: abs(relative_error(found, bound)))


def _check(q: Quantity, row: Row, label: str) -> Iterator[Finding]:
    where = " ".join(filter(None, (q.key.stage, q.key.quantity, q.key.component)))
    prefix = f"{q.key.quantity}_" if q.key.table in ("bounds", "conflict") else ""
    found = {sign: float(row.get(prefix + side, math.nan)) for sign, side in SIDES.items()}
    missing = [math.isnan(value) for value in found.values()]
    if q.lower is None:
        if not all(missing):
            yield Finding(label, FAULT, math.inf, f"{where}: {list(found.values())} for an improper stage")
        return
    if any(missing):
        wanted = [bound.value for bound in q.bounds().values()]
        yield Finding(label, FAULT, math.inf, f"{where}: missing or NaN, reference {wanted}")
        return
    priors = {sign: _named_prior(row, side) if q.named else None for sign, side in SIDES.items()}
    places = {sign: [r.locate(p) if p else None for r in q.regions] for sign, p in priors.items()}
    bounds = q.bounds()
    for sign, side in SIDES.items():
        said = f"{where} {side}: {found[sign]!r}"
        error = -sign * relative_error(found[sign], bounds[sign])
        yield Finding(label, TOO_NARROW, max(error, 0.0), f"{said}, reference {bounds[sign].value!r}")
        if not q.named:
            yield Finding(label, NOT_ATTAINED, max(-error, 0.0), f"{said}, reference {bounds[sign].value!r}")
        elif (prior := priors[sign]) is None or all(place is None for place in places[sign]):
            yield Finding(label, NOT_ATTAINED, math.inf, f"{said} names no member of the set: {prior}")
        else:
            wanted_there = _attained(q, sign, found[sign], prior, places[sign])
            error = abs(relative_error(found[sign], wanted_there))
            yield Finding(label, NOT_ATTAINED, error, f"{said}, reference {wanted_there.value!r} at {prior}")


def _matches(row: Row, key: Key) -> bool:
    wanted = {"component": key.component, "stage": key.stage, "quantity": key.quantity}
    return all(row.get(column, value) == value for column, value in wanted.items())


def _label(key: Key, scenario: Spec) -> str:
    if key.table == "probabilities":
        return "P(next)" if "next" in scenario["questions"][key.quantity] else "P(parameter)"
    return "evidence" if key.table == "evidence" else key.quantity


def compare(scenario: Spec, tables: Tables) -> list[Finding]:
    rows = {name: tables[name].to_dict("records") for name in TABLES if name in tables}
    findings: list[Finding] = []
    with np.errstate(all="ignore"):
        for q in Reference(scenario).quantities():
            label = _label(q.key, scenario)
            matching = [row for row in rows.get(q.key.table, []) if _matches(row, q.key)]
            if len(matching) > 1:
                findings.append(Finding(label, FAULT, math.inf, f"{len(matching)} rows for {q.key}"))
            try:
                findings += _check(q, matching[0] if matching else {}, label)
            except ArithmeticError as error:
                findings.append(Finding(label, FAULT, math.inf, f"{q.key}: {error}"))
    return findings


def engine_tables(scenario: Spec) -> Tables:
    tables = luckreport.analyse(deepcopy(scenario)).tables
    return {name: tables[name] for name in TABLES if name in tables}


def check(scenario: Spec) -> list[Finding]:
    """Run luckreport and compare. A refusal, a crash or a warning is a failure too."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            tables = engine_tables(scenario)
        except Exception as error:
            return [Finding("run", FAULT, math.inf, f"{type(error).__name__}: {error}")]
    messages = sorted({f"{w.category.__name__}: {w.message} ({w.filename}:{w.lineno})" for w in caught})
    return [Finding("run", FAULT, math.inf, message) for message in messages] + compare(scenario, tables)
