"""The contrasts of a scenario."""

from typing import NamedTuple

import numpy as np

from luckreport.analysis.axes import padded
from luckreport.analysis.study import Block, Study
from luckreport.inference.bounds import Member, verdict
from luckreport.inference.contrast import Pair
from luckreport.numerics.arrays import Array
from luckreport.scenario.items import Contrast


class Answer(NamedTuple):
    """Each entry is (lower, upper)."""

    probability: Array
    members: list[Member]  # per arm
    mean: Array
    central: list[Array]  # per level
    verdict: str


def pair_of(study: Study, contrast: Contrast) -> Pair:
    a, b = (study.fit(arm.prior).model(study.row(arm.dataset, arm.group)) for arm in contrast[:2])
    return Pair(a, b, contrast.ratio)


def answers(study: Study) -> dict[str, Answer]:
    found = {}
    for name, contrast in study.scenario.contrasts.items():
        pair = pair_of(study, contrast)
        probability, members = pair.probability(contrast.event)
        central = [pair.central(level) for level in study.scenario.levels]
        found[name] = Answer(
            probability,
            members,
            pair.mean(),
            central,
            str(verdict(probability[0], probability[1], contrast.threshold)),
        )
    return found


def reversed_groups(study: Study) -> dict[str, Array]:
    """By contrast that is met for two pooled arms: their common groups whose estimates lie outside its event.

    They are rows of arm a, the farthest outside first.
    """
    found = {}
    for name, contrast in study.scenario.contrasts.items():
        a, b = contrast.a, contrast.b
        pooled = all(arm.dataset in study.groups and not arm.group for arm in (a, b))
        if not pooled or study.get(answers)[name].verdict != "met":
            continue
        rows_a, rows_b = study.groups[a.dataset], study.groups[b.dataset]
        _, in_a, in_b = np.intersect1d(study.group[rows_a], study.group[rows_b], return_indices=True)
        estimate_a, estimate_b = study.fit(a.prior).mle[rows_a[in_a]], study.fit(b.prior).mle[rows_b[in_b]]
        estimate = estimate_a / estimate_b if contrast.ratio else estimate_a - estimate_b
        outside = np.fmax(contrast.event.lower - estimate, estimate - contrast.event.upper)
        farthest_first = np.argsort(-outside, kind="stable")[: np.count_nonzero(outside > 0)]
        if len(farthest_first):
            found[name] = rows_a[in_a][farthest_first]
    return found


def contrasts(study: Study) -> list[Block]:
    blocks = []
    for name, answer in study.get(answers).items():
        intervals = [
            ("central", level, ends)
            for level, ends in zip(study.scenario.levels, answer.central, strict=True)
        ]
        for quantity, level, ends in [
            ("probability", np.nan, answer.probability),
            ("mean", np.nan, answer.mean),
            *intervals,
        ]:
            blocks.append(
                {"contrast": name, "quantity": quantity, "level": level, "lower": ends[0], "upper": ends[1]}
            )
        first = blocks[-2 - len(intervals)]
        first |= {"threshold": study.scenario.contrasts[name].threshold or np.nan, "verdict": answer.verdict}
        for i, side in enumerate(("lower", "upper")):
            for arm, member in zip("ab", answer.members, strict=True):
                first |= {f"{side}_n0_{arm}": member.n0[i], f"{side}_y0_{arm}": member.y0[i]}
    return blocks


def contrast_cdf(study: Study) -> list[Block]:
    blocks = []
    for name, contrast in study.scenario.contrasts.items():
        if np.isnan(ends := study.get(answers)[name].central[0]).any():
            continue
        lower, upper = study.family.parameter.domain
        marks = [*ends, *contrast.event[:2]]
        if contrast.ratio:
            x = np.exp(np.linspace(*padded(np.log(np.clip(marks, 0, None)), (-300, 300), 0.2), 25))
        else:
            x = np.linspace(*padded(marks, (lower - upper, upper - lower), 0.2), 25)
        band = pair_of(study, contrast).cdf(x)
        blocks.append({"contrast": name, "x": x, "lower": band[0], "upper": band[1]})
    return blocks
