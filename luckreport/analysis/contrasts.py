"""The contrasts of a scenario."""

from typing import NamedTuple

import numpy as np

from luckreport.analysis.axes import padded
from luckreport.analysis.study import Study
from luckreport.inference.contrast import Pair
from luckreport.inference.verdict import Verdict, verdict
from luckreport.numerics.arrays import Array, array
from luckreport.scenario.items import Contrast
from luckreport.search.bounds import Member


class Answer(NamedTuple):
    """Each entry is (lower, upper)."""

    probability: Array
    members: list[Member]  # per arm
    mean: Array
    median: Array
    central: list[Array]  # per level
    verdict: Verdict


class ContrastRow(NamedTuple):
    contrast: str
    quantity: str
    level: float
    lower: float
    upper: float
    threshold: float | None = None
    verdict: str | None = None
    attained_at: dict[str, Array] | None = None  # lower_n0_a, upper_y0_b and so on


class ContrastBand(NamedTuple):
    contrast: str
    x: Array
    lower: Array
    upper: Array


def pair_of(study: Study, contrast: Contrast) -> Pair:
    a, b = (
        study.fit(arm.prior).posteriors(study.rows.of(arm.dataset, arm.group))
        for arm in contrast.arms.values()
    )
    return Pair(a, b, contrast.scale)


def answers(study: Study) -> dict[str, Answer]:
    by_name = {}
    for name, contrast in study.scenario.contrasts.items():
        pair = pair_of(study, contrast)
        probability, members = pair.probability(contrast.event)
        median, *central = pair.central(array([0.0, *study.scenario.levels]))
        by_name[name] = Answer(
            probability,
            members,
            pair.mean(),
            median,
            central,
            Verdict(verdict(probability[0], probability[1], contrast.threshold).item()),
        )
    return by_name


def reversed_groups(study: Study) -> dict[str, Array]:
    """By contrast that is met for two pooled arms: their common groups whose estimates lie outside its event.

    They are rows of arm a, the farthest outside first.
    """
    by_name = {}
    for name, contrast in study.scenario.contrasts.items():
        a, b = contrast.a, contrast.b
        pooled = all(arm.dataset in study.rows.groups and not arm.group for arm in (a, b))
        if not pooled or study.get(answers)[name].verdict != Verdict.MET:
            continue
        rows_a, rows_b = study.rows.groups[a.dataset], study.rows.groups[b.dataset]
        _, in_a, in_b = np.intersect1d(
            study.rows.group[rows_a], study.rows.group[rows_b], return_indices=True
        )
        estimate_a, estimate_b = study.fit(a.prior).mle[rows_a[in_a]], study.fit(b.prior).mle[rows_b[in_b]]
        estimate = contrast.scale.of(estimate_a, estimate_b)
        outside = np.fmax(contrast.event.lower - estimate, estimate - contrast.event.upper)
        farthest_first = np.argsort(-outside, kind="stable")[: np.count_nonzero(outside > 0)]
        if len(farthest_first):
            by_name[name] = rows_a[in_a][farthest_first]
    return by_name


def _attained_at(answer: Answer) -> dict[str, Array]:
    """The two leading coordinates of each arm's prior."""
    return {
        f"{side}_{name}_{arm}": member[name][place]
        for place, side in enumerate(("lower", "upper"))
        for arm, member in zip("ab", answer.members, strict=True)
        for name in member.names[:2]
    }


def contrasts(study: Study) -> list[ContrastRow]:
    rows = []
    for name, answer in study.get(answers).items():
        threshold = study.scenario.contrasts[name].threshold or np.nan
        decided = ContrastRow(name, "probability", np.nan, *answer.probability)
        rows.append(
            decided._replace(
                threshold=threshold, verdict=answer.verdict.value, attained_at=_attained_at(answer)
            )
        )
        rows.append(ContrastRow(name, "mean", np.nan, *answer.mean))
        rows.append(ContrastRow(name, "median", np.nan, *answer.median))
        for level, ends in zip(study.scenario.levels, answer.central, strict=True):
            rows.append(ContrastRow(name, "central", level, *ends))
    return rows


def contrast_cdf(study: Study) -> list[ContrastBand]:
    bands = []
    for name, contrast in study.scenario.contrasts.items():
        if np.isnan(ends := study.get(answers)[name].central[0]).any():
            continue
        marks = [*ends, *contrast.event.ends]
        if contrast.scale.is_ratio:
            x = np.exp(np.linspace(*padded(np.log(np.clip(marks, 0, None)), (-300, 300), 0.2), 25))
        else:
            x = np.linspace(*padded(marks, contrast.scale.domain(*study.family.parameter.domain), 0.2), 25)
        bands.append(ContrastBand(name, x, *pair_of(study, contrast).cdf(x)))
    return bands
