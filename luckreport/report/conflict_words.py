"""The finding on prior-data conflict."""

from typing import NamedTuple

import numpy as np

from luckreport.analysis.plane import Plane
from luckreport.analysis.shown import Case
from luckreport.inference.conflict import Conflict, Grade
from luckreport.priors.region import PriorSet
from luckreport.report.context import ReportContext
from luckreport.wording import phrases, rounding

_SPELLED_OUT = 2  # conflicts; the others are named
_NAMED = 4


class _Pair(NamedTuple):
    case: Case
    prior: str
    plane: Plane

    @property
    def grade(self) -> str:
        return str(self.plane.grade[self.case.row])


def _firmer_than(ctx: ReportContext, prior: PriorSet, strength: float) -> str:
    """Rounded up, so that every prior that it describes is surprised."""
    full = prior.undiscounted
    if not prior.regions[0].has_y0:
        return f"that borrows more than {rounding.up(100 * strength)}% of its full strength"
    words = f"that is worth more than {rounding.up(strength)} {ctx.family.n_words}"
    if full and full.n0.lower == full.n0.upper:
        words += f" ({rounding.up(100 * strength / full.n0.upper)}% of its full strength)"
    return words


def _extent(ctx: ReportContext, prior: PriorSet, conflict: Conflict) -> str:
    """Which priors of the set the data contradict."""
    if conflict.grade == Grade.STRONG:
        if prior.is_single:
            chance = rounding.probability(conflict.tail_upper, threshold=ctx.scenario.alpha)
            return f"The data contradict this prior (tail probability {chance})."
        chance = rounding.probability(conflict.tail_lower, conflict.tail_upper, ctx.scenario.alpha)
        return f"The data contradict every prior of this set (tail probability {chance})."
    if len(prior.regions) > 1:
        return "The data contradict part of this union."
    if np.isnan(conflict.surprised_above):
        return "The data contradict all priors of this set at some weak strengths, but not at the firmest."
    firmer = _firmer_than(ctx, prior, float(conflict.surprised_above))
    text = f"The data contradict every prior of this set {firmer}"
    if conflict.surprised_from < conflict.surprised_above:
        return f"{text}, and some weaker ones too."
    return f"{text}, but not all weaker ones."


def _gap(ctx: ReportContext, pair: _Pair, distance: float) -> str:
    """What was expected and what was seen, where both exist."""
    if not distance > 0 or len(pair.plane.prior.regions) > 1:
        return ""
    seen = rounding.number(pair.plane.sample.mean[pair.case.row], 10 * distance)
    expected = rounding.stated(*pair.plane.prior.y0)
    return f" The observed {phrases.observed_words(ctx.scenario)} is {seen}, against an expected {expected}."


def _name(ctx: ReportContext, pair: _Pair) -> str:
    return f"{phrases.case_name(ctx.study, pair.case)} under {ctx.prior_name(pair.prior)}"


def _spelled_out(ctx: ReportContext, pair: _Pair) -> str:
    plane, row = pair.plane, pair.case.row
    conflict, lead = plane.conflict.take(row), f"{pair.grade.capitalize()} for {_name(ctx, pair)}"
    spread = plane.conflicts["spread"].take(row) if "spread" in plane.conflicts else None
    if spread and conflict.grade != pair.grade:
        return f"{lead}, in the standard deviation. {_extent(ctx, plane.prior, spread)}"
    text = f"{lead}.{_gap(ctx, pair, float(conflict.distance))} {_extent(ctx, plane.prior, conflict)}"
    if spread and spread.grade in (Grade.STRONG, Grade.PARTIAL):
        text += f" There is also a {spread.grade} conflict in the standard deviation."
    return text


def _priors(ctx: ReportContext, pairs: list[_Pair], word: str = "and") -> str:
    return phrases.listing(list(dict.fromkeys(ctx.prior_name(pair.prior) for pair in pairs)), word=word)


def _scope(ctx: ReportContext) -> str:
    """Where groups have results that this finding does not cover, what it does cover."""
    study = ctx.study
    if any(study.rows.pooled[name] in study.rows.leading for name in study.rows.groups):
        return " for the pooled data"
    return " in the arms that are compared" if set(study.rows.listed) - set(study.rows.leading) else ""


def _without_conflict(ctx: ReportContext, pairs: list[_Pair]) -> str:
    graded = [pair for pair in pairs if pair.grade]
    ungraded = [pair for pair in pairs if not pair.grade]
    if not graded:
        return "Not graded: no prior here claims enough for the data to contradict it."
    surprised = [
        pair for pair in graded if pair.plane.conflict.tail_lower[pair.case.row] < ctx.scenario.alpha
    ]
    text = f"There is none{_scope(ctx)}."
    if surprised:
        names = _priors(ctx, surprised)
        text += f" Some priors within {names} are surprised, but the data contradict no set as a whole."
    else:
        text += f" The data do not contradict {_priors(ctx, graded, 'or')}."
    if ungraded:
        text += f" Not graded, for claiming next to nothing: {_priors(ctx, ungraded)}."
    return text


def conflict_sentence(ctx: ReportContext) -> str:
    pairs = [_Pair(case, prior, plane) for _, plane, case, prior in ctx.planes()]
    if not pairs:
        return ""
    clashes = [pair for pair in pairs if pair.grade in (Grade.STRONG, Grade.PARTIAL)]
    if not clashes:
        return _without_conflict(ctx, pairs)
    clashes.sort(key=lambda pair: (pair.grade != Grade.STRONG, pair.plane.surprise[pair.case.row]))
    spelled = phrases.telling([pair.grade for pair in clashes], _SPELLED_OUT)
    said = [_spelled_out(ctx, clashes[place]) for place in spelled]
    for grade in (Grade.STRONG, Grade.PARTIAL):
        others = [pair for place, pair in enumerate(clashes) if pair.grade == grade and place not in spelled]
        if others:
            names = [_name(ctx, pair) for pair in others[:_NAMED]]
            more = f"; and for {len(others) - _NAMED:,} more" if len(others) > _NAMED else ""
            said.append(f"Also {grade} for {'; for '.join(names)}{more}.")
    return " ".join(said)
