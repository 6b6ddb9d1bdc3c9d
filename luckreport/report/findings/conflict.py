"""The finding on prior-data conflict, which names where it is."""

from typing import NamedTuple

import numpy as np

from luckreport.analysis import groups
from luckreport.analysis.fit import Fit, Interval
from luckreport.analysis.groups import Overview
from luckreport.analysis.plane import Plane
from luckreport.analysis.shown import Case, telling
from luckreport.inference.conflict import Conflict, Grade
from luckreport.priors.density import DensityPriors
from luckreport.priors.sets import PriorSet
from luckreport.report.blocks import Finding, Inline, Text, joined
from luckreport.report.context import CLASHES, TONES, ReportContext
from luckreport.report.findings.lifetimes import has_unknown_shape, shape_conflict
from luckreport.report.findings.weights import weight_sentence
from luckreport.report.language import label
from luckreport.scenario.rows import BEFORE_DATA
from luckreport.wording import rounding

_SPELLED_OUT = 2  # conflicts; the others are named
_NAMED = 3  # datasets


class Meeting(NamedTuple):
    """One prior or set with one dataset."""

    case: Case
    prior: str
    fit: Fit

    @property
    def grade(self) -> str:
        return str(self.fit.grade[self.case.row])

    @property
    def surprise(self) -> float:
        return float(self.fit.surprise[self.case.row])


def meetings(ctx: ReportContext) -> list[Meeting]:
    return [Meeting(case, prior, fit) for _, fit, case, prior in ctx.pairs() if case.has_data]


def _firmer_than(ctx: ReportContext, prior: PriorSet, strength: float) -> Text:
    """Rounded up, so that every prior that it describes is surprised."""
    full, worth = prior.undiscounted, ctx.size(rounding.up(strength))
    if not prior.regions[0].has_y0:
        return ctx.say("conflict.firmer.share", share=f"{rounding.up(100 * strength)}%")
    if ctx.family.missing_sd:
        return ctx.say(
            "conflict.firmer.share", share=f"{rounding.up(100 * strength / (full or prior).n0.upper)}%"
        )
    if full and full.n0.lower == full.n0.upper:
        return ctx.say(
            "conflict.firmer.both", worth=worth, share=f"{rounding.up(100 * strength / full.n0.upper)}%"
        )
    return ctx.say("conflict.firmer.worth", worth=worth)


def _extent(ctx: ReportContext, prior: PriorSet, conflict: Conflict) -> Text:
    """Which priors of the set the data contradict."""
    if conflict.grade == Grade.STRONG:
        chance = rounding.probability(conflict.tail_upper, threshold=ctx.scenario.alpha)
        return ctx.say("conflict.extent.single" if prior.is_single else "conflict.extent.all", chance=chance)
    if isinstance(prior, DensityPriors):
        return ctx.say("conflict.extent.some_spreads", spread=prior.spread_name.replace("_", " "))
    if len(prior.regions) > 1:
        return ctx.say("conflict.extent.union")
    if np.isnan(conflict.surprised_above):
        return ctx.say("conflict.extent.weak")
    key = "firm_and_weak" if conflict.surprised_from < conflict.surprised_above else "firm"
    return ctx.say(f"conflict.extent.{key}", firmer=_firmer_than(ctx, prior, float(conflict.surprised_above)))


def _gap(ctx: ReportContext, plane: Plane, row: int) -> Text:
    """What was expected and what was seen, where both exist."""
    if not plane.conflict.distance[row] > 0 or len(plane.prior.regions) > 1:
        return []
    guesses = ctx.guesses
    seen, expected = guesses.of(plane.sample.mean[row]), guesses.of(np.array(plane.prior.y0))
    written = guesses.amounts.number(seen, 10 * np.abs(expected - seen).min())
    return ctx.say("conflict.gap", guess=guesses.between(plane.prior.y0), seen=written)


def _expected(ctx: ReportContext, fit: Fit, row: int, key: str = "expected") -> Text:
    """As `_gap`, for priors that have no best guess."""
    lowest, highest = fit.intervals[Interval.CENTRAL][0].take(BEFORE_DATA).ends
    if lowest < fit.mle[row] < highest and fit.fits_no_part(row):
        return ctx.say("conflict.between_parts", seen=ctx.amounts.number(fit.mle[row]))
    if not np.isfinite(fit.mle[row]):
        return []
    medians = fit.estimates["median"].take(BEFORE_DATA).ends
    medians = np.where(np.abs(medians) < 1e-12 * np.abs(fit.mle[row]), 0.0, medians)  # rounding error
    seen = ctx.amounts.number(fit.mle[row], 10 * np.abs(medians - fit.mle[row]).min())
    return ctx.say(f"conflict.{key}", median=ctx.amounts.span(medians[0], medians[1], np.inf), seen=seen)


def _of_robust(ctx: ReportContext, fit: Fit, borrowed: Fit, row: int) -> list[Text]:
    """The borrowed part is what claims something, and its weight shows what came of the conflict."""
    alpha = ctx.scenario.alpha

    def surprise(key: str, whose: Fit, tail: float) -> Text:
        kind = "single" if whose.prior.is_single else "set"
        return ctx.say(f"conflict.robust.{key}.{kind}", chance=rounding.probability(tail, threshold=alpha))

    if fit.grade[row] == Grade.STRONG:
        extent = surprise("strong", fit, fit.conflict.tail_upper[row])
    elif borrowed.surprise[row] < alpha:
        extent = surprise("borrowed", borrowed, borrowed.surprise[row])
    else:
        extent = ctx.say("conflict.robust.some")
    gap = _expected(ctx, borrowed, row, "robust.expected") if borrowed.conflict.grade[row] in CLASHES else []
    return [gap, extent, weight_sentence(ctx, fit, row)]


def _details(ctx: ReportContext, meeting: Meeting) -> list[Text]:
    fit, row = meeting.fit, meeting.case.row
    if fit.borrowed:
        return _of_robust(ctx, fit, fit.borrowed, row)
    if not (plane := fit.plane):
        conflict, in_shape = fit.conflict.take(row), shape_conflict(ctx, fit, row)
        if in_shape and conflict.grade != meeting.grade:
            return [ctx.say("lifetimes.conflict.only_shape"), in_shape]
        # A life that rests on the shape can be far from its guess for that reason alone.
        gap = [] if has_unknown_shape(ctx) else _expected(ctx, fit, row)
        return [gap, _extent(ctx, fit.prior, conflict), in_shape]
    conflict = plane.conflict.take(row)
    spread = plane.conflicts["spread"].take(row) if "spread" in plane.conflicts else None
    if spread and conflict.grade != meeting.grade:
        return [ctx.say("conflict.only_in_spread"), _extent(ctx, plane.prior, spread)]
    said = [_gap(ctx, plane, row), _extent(ctx, plane.prior, conflict)]
    if plane.conflict_term[row] > 0:
        said.append(ctx.say("conflict.widened"))
    if spread and spread.grade in CLASHES:
        said.append(ctx.say("conflict.also_in_spread", grade=str(spread.grade)))
    elif spread and spread.grade:
        said.append(ctx.say("conflict.not_in_spread"))
    return said


def _name(ctx: ReportContext, case: Case, priors: list[str]) -> Text:
    key = "priors" if ctx.is_only(case.row, case.component) else "priors_and_data"
    return ctx.say(f"conflict.name.{key}", priors=ctx.prior_names(priors), data=ctx.case_name(case))


def named(ctx: ReportContext, some: list[Meeting]) -> Text:
    """Those of one dataset together."""
    by_case: dict[Case, list[str]] = {}
    for meeting in some:
        by_case.setdefault(meeting.case, []).append(meeting.prior)
    names = [_name(ctx, case, priors) for case, priors in by_case.items()]
    if len(names) > _NAMED:
        names[_NAMED:] = [ctx.say("conflict.name.more", count=f"{len(names) - _NAMED:,}")]
    return joined(names, "; ")


def _clashes(ctx: ReportContext, clashes: list[Meeting]) -> list[Text]:
    clashes = sorted(clashes, key=lambda meeting: (meeting.grade != Grade.STRONG, meeting.surprise))
    spelled, paragraphs = telling([meeting.grade for meeting in clashes], _SPELLED_OUT), []
    for meeting in (clashes[place] for place in spelled):
        case, prior = meeting.case, ctx.prior_name(meeting.prior)
        key = "opening" if ctx.is_only(case.row, case.component) else "opening_with_data"
        opening = ctx.say(f"conflict.{key}", grade=meeting.grade, prior=prior, data=ctx.case_name(case))
        paragraphs.append(joined([opening, *_details(ctx, meeting)]))
    others = [meeting for place, meeting in enumerate(clashes) if place not in spelled]
    more = [
        ctx.say("conflict.others", grade=grade, names=named(ctx, own))
        for grade in CLASHES
        if (own := [meeting for meeting in others if meeting.grade == grade])
    ]
    return [*paragraphs, joined(more)] if more else paragraphs


def _partly_surprised(ctx: ReportContext, every: list[Meeting]) -> list[str]:
    """The sets that hold a prior which the data surprise."""
    graded = (meeting for meeting in every if meeting.grade)
    return [each.prior for each in graded if each.fit.conflict.tail_lower[each.case.row] < ctx.scenario.alpha]


def _without_conflict(ctx: ReportContext, every: list[Meeting]) -> Text:
    surprised, said = _partly_surprised(ctx, every), []
    if surprised:
        said.append(ctx.say("conflict.none.some_surprised", priors=ctx.prior_names(surprised)))
    if others := [meeting.prior for meeting in every if meeting.grade and meeting.prior not in surprised]:
        rows = ctx.study.rows
        key = "pooled" if any(rows.pooled[name] in rows.leading for name in rows.groups) else "plain"
        said.append(ctx.say(f"conflict.none.{key}", priors=ctx.prior_names(others, "or")))
    if ungraded := [meeting.prior for meeting in every if not meeting.grade]:
        said.append(ctx.say("conflict.none.ungraded", priors=ctx.prior_names(ungraded)))
    return joined(said)


def groups_in_conflict(ctx: ReportContext, overview: Overview) -> list[int]:
    """Apart from those that the summary treats as datasets."""
    rows = (int(row) for tally in overview.tallies.values() for row in (*tally.strong, *tally.partial))
    return [row for row in dict.fromkeys(rows) if row not in ctx.study.rows.leading]


def group_tallies(ctx: ReportContext, overview: Overview, most: int) -> Text:
    """Which groups conflict with which prior, beside what chance gives."""
    said, expected = [], 0.0
    for (prior, component), tally in overview.tallies.items():
        grades = {
            grade: rows
            for grade, rows in zip(CLASHES, (tally.strong, tally.partial), strict=True)
            if len(rows)
        }
        if grades:
            slots: dict[str, Inline] = {
                grade: ctx.say("conflict.groups.some", count=f"{len(rows):,}", groups=ctx.group_names(rows))
                for grade, rows in grades.items()
            }
            name = joined([ctx.prior_name(prior), label(component)], ": ")
            key = f"conflict.groups.{'_and_'.join(grades)}"
            said.append(ctx.say(key, prior=name, count=f"{tally.graded:,}", **slots))
            expected = max(expected, tally.graded * ctx.scenario.alpha)
    if not said:
        return ctx.say("conflict.groups.none") if overview.tallies else []
    if len(said) > most:
        said[most:] = [ctx.say("conflict.groups.more")]
    if expected >= 0.5:
        said.append(ctx.say("conflict.groups.chance", average=rounding.exact(expected, 2)))
    return joined(said)


def conflict_finding(ctx: ReportContext) -> Finding:
    every = meetings(ctx)
    clashes = [meeting for meeting in every if meeting.grade in CLASHES]
    paragraphs = _clashes(ctx, clashes) if clashes else [_without_conflict(ctx, every)]
    in_groups = [
        ctx.say(
            "common.about",
            name=ctx.named("datasets", name),
            text=group_tallies(ctx, overview, 2),
        )
        for name, overview in ctx.study.get(groups.overviews).items()
        if groups_in_conflict(ctx, overview)
    ]
    grades = {meeting.grade for meeting in every}
    if clashes:
        answer = str(next(grade for grade in CLASHES if grade in grades))
    elif in_groups:
        answer = "in_groups"
    elif _partly_surprised(ctx, every):
        answer = "some_surprised"
    else:
        answer = "none" if any(grades) else "ungraded"
    tone = "warn" if answer == "in_groups" else TONES.get(answer, "")
    opening = [run._replace(tone=tone) for run in ctx.say(f"conflict.answer.{answer}")]
    paragraphs[0] = joined([opening, paragraphs[0]])
    several = len(ctx.scenario.priors) > 1 or not every[0].fit.prior.is_single
    return Finding(
        f"Do the data contradict the prior{'s' if several else ''}?", paragraphs + in_groups[:3], tone
    )
