"""Demonstration plans: how long a test must run for each number of failures that it allows."""

from typing import NamedTuple

import numpy as np

from luckreport.analysis.study import Study
from luckreport.datasets.sample import Sample
from luckreport.families import Family
from luckreport.inference.verdict import margin
from luckreport.numerics.arrays import Array, array
from luckreport.numerics.roots import crossings, first_count
from luckreport.posteriors import posterior_set
from luckreport.scenario.design_spec import Design
from luckreport.scenario.items import Question

_ALLOWED = np.arange(6.0)
_DECADES = np.log(10) * np.array([-9, -3, -1, 0, 0.5, 1, 1.5, 2, 3, 5, 9])  # around one expected failure


class Plans(NamedTuple):
    """A test passes if it runs its length with no more failures than are allowed."""

    design: str
    failures: Array
    length: Array  # the shortest after which that many still give `met`; inf if none does
    consumer_risk: Array  # the chance to pass, at the limit that is to be shown
    truth: float
    producer_risk: Array  # the chance to fail, at this truth


def _question(study: Study, design: Design) -> Question | None:
    """The rule, if it is one that few events meet, in a test of a fixed length."""
    family = design.family
    if len(design.questions) != 1 or design.looks or design.given:
        return None
    asked = study.scenario.questions[design.question]
    of_counts = family.discrete and bool(family.size_key)
    of_times = family.censoring and family.y_unit_power == 1
    # Few events make y low for counts, and high for times.
    side = asked.event.side * family.parameter.direction
    return asked if asked.size is None and ((of_counts and side < 0) or (of_times and side > 0)) else None


def _sample(family: Family, failures: Array, length: Array) -> Sample:
    n, tau = (length, failures) if family.discrete else (failures, length)
    return Sample.of(n, tau, timed=family.censoring)


def _lengths(study: Study, design: Design, asked: Question, limit: float) -> Array:
    family, prior = design.family, study.scenario.priors[design.prior]

    def lead(length: Array, failures: Array) -> Array:
        posteriors = posterior_set(prior, family, _sample(family, failures, length)).component()
        return margin(np.nan_to_num(posteriors.probability(asked.event).lower), asked.threshold or 0.0)

    y = float(family.y_of(limit))
    grid = _DECADES + np.log(1 / y if family.discrete else y)
    if family.discrete and family.whole_n:
        longest = np.ceil(np.exp(grid[-1]))
        least = first_count(lambda n, k: lead(n, k) >= 0, np.maximum(_ALLOWED, 1) - 1, longest, _ALLOWED)
        return np.where(least < longest, least, np.inf)
    roots = crossings(lambda z, k: lead(np.exp(z), k), np.tile(grid, (len(_ALLOWED), 1)), _ALLOWED)
    lengths = np.where(roots.starts_true, 0.0, np.inf)
    lengths[roots.row] = np.exp(roots.x)
    return lengths


def _chance(family: Family, truth: float, lengths: Array, passing: bool) -> Array:
    """Few failures are a low total for counts, and a long time for lifetimes."""
    data = _sample(
        family, _ALLOWED + (not passing), np.where(np.isinf(lengths), 1.0, lengths)
    ).without_prior()
    chance = family.sampling_tail(family.y_of(truth), data, upper=passing != family.discrete)
    return np.select([np.isinf(lengths), lengths == 0], [np.nan, float(passing)], chance)


def demonstration(study: Study) -> list[Plans]:
    """For each listed truth that meets the requirement."""
    records = []
    for name, design in study.scenario.designs.items():
        if not (asked := _question(study, design)):
            continue
        family, event = design.family, asked.event
        limit = event.lower if event.side > 0 else event.upper
        if not family.y_domain[0] < family.y_of(limit) < family.y_domain[1]:
            continue
        lengths = _lengths(study, design, asked, limit)
        consumer = _chance(family, limit, lengths, passing=True)
        for truth in [truth for (truth,) in design.truths if (truth - limit) * event.side > 0] or [np.nan]:
            producer = array(np.nan) * lengths if np.isnan(truth) else _chance(family, truth, lengths, False)
            records.append(Plans(name, _ALLOWED, lengths, consumer, truth, producer))
    return records
