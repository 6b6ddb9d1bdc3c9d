"""Case `index` of a seeded sweep: one prior, one inline dataset, one level and a few questions.

Cases take the families in turn, and whole rounds alternate between ordinary and extreme ranges.
"""

import math

import numpy as np

from validation.counts import Count
from validation.draw import Draw, Setting, digits, draw_setting, rounded
from validation.draw_data import draw_counts, draw_dataset
from validation.draw_prior import draw_prior
from validation.families import ALIASES, PARAMETERS
from validation.laws import Law, Parameter
from validation.reference import Reference
from validation.samples import Spec

FAMILIES = list(PARAMETERS)
MOST_TRIALS = 1e7


def family_of(index: int) -> str:
    return FAMILIES[index % len(FAMILIES)]


def _point(d: Draw, law: Law) -> float:
    """Mostly in the bulk of the law, sometimes far out in a tail."""
    p = d.size((1e-6, 0.01), (1e-30, 0.01)) if d.chance(0.15) else d.rng.uniform(0.01, 0.5)
    if isinstance(law, Count):
        return float(law.quantile(max(p, 1e-6), d.chance(0.5))[0])
    x = float(law.quantile(p, d.chance(0.5))[0])
    spread = float(law.quantile(0.25, True)[0] - law.quantile(0.25)[0])
    return rounded(x, min(spread, abs(x)) * 1e-4) if math.isfinite(x) else x


def _event(d: Draw, law: Law, domain: tuple[float, float], fallback: float) -> Spec:
    points = [_point(d, law), _point(d, law)]
    if isinstance(law, Count):
        low, high = sorted(int(min(k, 1e13)) for k in points)
        sides = [{"at_least": max(high, 1)}, {"above": low}, {"at_most": low}, {"below": max(high, 1)}]
        bands = [{"at_least": low, "at_most": high}] + [{"above": low, "at_most": high}] * (low < high)
        return d.pick([d.pick(sides), d.pick(sides), d.pick(bands), {"equals": d.pick([low, high])}])
    if isinstance(law, Parameter) and domain[0] < (mean := digits(law.mean().item(), 9)) < domain[1]:
        fallback = mean
    points = sorted({x if domain[0] < x < domain[1] else fallback for x in points})
    above, below = d.pick(["above", "at_least"]), d.pick(["below", "at_most"])
    if len(points) == 2 and d.chance(0.4):
        return {above: points[0], below: points[1]}
    return {d.pick([above, below]): d.pick(points)}


def _domain(s: Setting, kind: str) -> tuple[tuple[float, float], float]:
    """Where an event's ends may lie, and a point there for laws whose quantiles leave the doubles."""
    if kind == "parameter":
        if s.parameter == "probability":
            return (1e-100, 1.0), 0.3
        real = bool(s.sd) and s.parameter in ("mean", "mu")
    else:
        if s.family == "pareto":
            return (s.known["minimum"], 1e100), 2 * s.known["minimum"]
        real = s.family.startswith("normal")
    return (-1e100 if real else 1e-100, 1e100), 1.0


def _question(d: Draw, s: Setting, reference: Reference, kind: str) -> Spec:
    """The event is placed by the distribution of one member of the set, usually after the data."""
    extras: Spec = {}
    if names := reference.names:
        several = d.rng.choice(names, d.rng.integers(1, len(names)), replace=False).tolist()
        extras["category"] = several if d.chance(0.5) else d.pick(names)
    if kind == "next" and s.unit_interval and d.chance(0.8):
        extras["trials"] = d.count((1, 50), (1, MOST_TRIALS))
    if kind == "next" and s.family == "poisson" and d.chance(0.8):
        extras["exposure"] = d.size((0.2, 20), (1e-3, s.largest_size(1e9)))
    problem = reference.problem(extras.get("category", ""))
    stages = [sample for _, sample in problem.stages() if problem.proper(sample)]
    if not stages:
        return {}
    sample, region = stages[-1 if d.chance(0.75) else 0], d.pick(problem.regions)
    member = region.at(d.rng.uniform(0.02, 0.98, (1, len(region.axes()))))
    size = extras.get("trials") or extras.get("exposure", 1)
    law = (
        s.model.parameter(member, sample) if kind == "parameter" else s.model.predictive(member, sample, size)
    )
    return {kind: extras | _event(d, law, *_domain(s, kind))}


def _level(d: Draw) -> float:
    return (
        d.pick([0.5, 0.8, 0.9, 0.95, 0.99]) if d.chance(0.4) else 1 - digits(d.size((0.01, 0.5), (1e-4, 0.5)))
    )


def generate(seed: int, index: int) -> Spec:
    d = Draw(np.random.default_rng([seed, index]), extreme=index // len(FAMILIES) % 2 == 1)
    with np.errstate(all="ignore"):
        s = draw_setting(d, family_of(index))
        names = list("abcd"[: d.pick([2, 3, 3, 4])]) if s.family == "categorical" else []
        scenario: Spec = {"family": s.family, "parameter": s.parameter, "level": round(_level(d), 8)}
        alias = {family: alias for alias, family in ALIASES.items()}.get(s.family)
        if alias and s.known.get("r", 1) == 1 and d.chance(0.3):
            scenario["family"] = alias
        elif s.known:
            scenario["known"] = s.known
        prior = draw_prior(d, s, names)
        scenario["priors"] = {"p": prior}
        if names:  # a preset takes its categories from the counts
            scenario["datasets"] = {"d": draw_counts(d, s, names, "preset" not in prior and d.chance(0.2))}
        elif d.chance(0.98):
            scenario["datasets"] = {"d": draw_dataset(d, s)}
        reference = Reference(scenario)
        questions = [
            _question(d, s, reference, k) for k in ("parameter", "next", d.pick(["parameter", "next"]))
        ]
        return scenario | {
            "questions": {f"q{i}": question for i, question in enumerate(questions) if question}
        }
